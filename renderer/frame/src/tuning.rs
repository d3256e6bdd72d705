//! Every choice that differs between a software device and a GPU. None changes which pixels are covered.

use vgeo_gpu::DeviceInfo;
use vgeo_shaders::constants::{CLASS_OPAQUE, MAX_COMPUTE_EDGE, TILE};

#[derive(Clone, Copy)]
pub(crate) struct Tuning {
    /// The longest edge, in pixels, that `raster.mode=auto` gives the compute rasteriser.
    pub compute_edge_px: u32,
    /// The height of a workgroup that takes a tile; each invocation goes down the rest of its column.
    tile_workgroup_height: u32,
    /// Invocations that share an opaque cluster, and one whose fragments are tested.
    raster_workgroups: [u32; 2],
    /// The pixels of a triangle's box that are tested at once: powers of two, and at most 32 in all.
    raster_block: [u32; 2],
}

impl Tuning {
    pub fn of(device: &DeviceInfo) -> Self {
        if device.is_software() {
            // It pays for each load and branch, runs a workgroup's subgroups as coroutines, and has a slow pipeline.
            Self {
                compute_edge_px: MAX_COMPUTE_EDGE,
                tile_workgroup_height: 1,
                // Fewer would be faster, but lavapipe silently ends an invocation's loops after 65,535 turns in all. A
                // triangle has up to some 2,600 pixels to visit, each of 5 turns at a tie, or 22 with a mask and sections.
                raster_workgroups: [32, 128],
                raster_block: [4, 8],
            }
        } else {
            // It needs many short invocations to hide its loads, and whole subgroups in a workgroup.
            Self {
                compute_edge_px: 32,
                tile_workgroup_height: TILE,
                raster_workgroups: [device.subgroup_size.max(64); 2],
                raster_block: [2, 2],
            }
        }
    }

    /// A pipeline's specialisation constants: its variant's three, and then the device's. A rasteriser's first is its class.
    pub fn constants(&self, [first, second, third]: [u32; 3]) -> [u32; 7] {
        let [width, height]: [u32; 2] = self.raster_block;
        let raster_workgroup: u32 = self.raster_workgroups[usize::from(first != CLASS_OPAQUE)];
        [first, second, third, self.tile_workgroup_height, raster_workgroup, width, height]
    }
}
