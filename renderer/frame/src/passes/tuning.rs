//! Every choice that differs between lavapipe and a GPU. None changes which pixels are covered.
//! The software side was measured. The GPU side follows from how GPUs work, and is tested on lavapipe only for its picture.
//! Its aim on an H100 is under 1 ms of cut and raster, and 2 ms for the frame, for 3,375 dragons at 1920×1080.

use vgeo_gpu::DeviceInfo;
use vgeo_scene::DeviceTuning;
use vgeo_shaders::constants::{CLASS_OPAQUE, MAX_COMPUTE_EDGE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tuning {
    /// Many short invocations in plain loops, which need few registers and hide each other's loads.
    Gpu,
    /// lavapipe pays for each load and branch, runs a workgroup's subgroups as coroutines, and has a slow pipeline.
    Software,
}

impl Tuning {
    /// The software kernels are shaped to lavapipe's compiler, so any other driver gets the plain ones.
    pub fn of(setting: DeviceTuning, device: &DeviceInfo) -> Self {
        match setting {
            DeviceTuning::Software => Self::Software,
            DeviceTuning::Auto if device.is_lavapipe => Self::Software,
            _ => Self::Gpu,
        }
    }

    /// The longest edge, in pixels, that `raster.mode=auto` gives the compute rasteriser.
    pub fn compute_edge_px(self) -> u32 {
        match self {
            Self::Gpu => 32,
            Self::Software => MAX_COMPUTE_EDGE,
        }
    }

    /// Debian's lavapipe has none, and a later one is left to draw as that does.
    pub fn uses_mesh_shaders(self, device: &DeviceInfo) -> bool {
        self == Self::Gpu && device.mesh_shaders
    }

    /// lavapipe decodes a whole block for each texel that it reads.
    pub fn compresses_textures(self, device: &DeviceInfo) -> bool {
        self == Self::Gpu && device.block_compression
    }

    /// Invocations that share a cluster of a class.
    pub fn raster_workgroup(self, class: u32) -> u32 {
        // Fewer would be faster on lavapipe, but it silently ends an invocation's loops after 65,535 turns in all. A
        // triangle has up to some 2,600 pixels to visit, each of 5 turns at a tie, or 22 with a mask and sections.
        if self == Self::Software && class == CLASS_OPAQUE { 32 } else { 128 }
    }
}
