//! The Vulkan layer of vgeo.
