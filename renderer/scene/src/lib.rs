//! Cameras, instances, settings, scene files and the reference cut of vgeo.
