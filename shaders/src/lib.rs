//! The shaders of vgeo, and the layouts that they share with the host.
