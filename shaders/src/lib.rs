//! The shaders of vgeo as embedded SPIR-V, and the layouts that they share with the host.

pub mod constants;
pub mod glsl;
pub mod layout;
pub mod resources;

use resources::Resource;

/// A compiled shader.
#[derive(Clone, Copy, Debug)]
pub struct Code {
    /// Its SPIR-V.
    pub spirv: &'static [u32],
    /// The buffers that it declares, each with whether it writes them.
    pub uses: &'static [(Resource, bool)],
}

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));
