//! Every choice that differs between a software device and a GPU. None changes which pixels are covered.

use vgeo_gpu::DeviceInfo;
use vgeo_shaders::constants::{MAX_COMPUTE_EDGE, TILE};

#[derive(Clone, Copy)]
pub(crate) struct Tuning {
    /// The longest edge, in pixels, that `raster.mode=auto` gives the compute rasteriser.
    pub compute_edge_px: u32,
    /// The height of a workgroup that takes a tile; each invocation goes down the rest of its column.
    tile_workgroup_height: u32,
    /// Invocations that share a cluster.
    raster_workgroup: u32,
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
                raster_workgroup: device.subgroup_size,
                raster_block: [4, 8],
            }
        } else {
            // It needs many short invocations to hide its loads, and whole subgroups in a workgroup.
            Self {
                compute_edge_px: 32,
                tile_workgroup_height: TILE,
                raster_workgroup: device.subgroup_size.max(64),
                raster_block: [2, 2],
            }
        }
    }

    /// A pipeline's specialisation constants: its variant's three, and then the device's.
    pub fn constants(&self, [first, second, third]: [u32; 3]) -> [u32; 7] {
        let [width, height]: [u32; 2] = self.raster_block;
        [first, second, third, self.tile_workgroup_height, self.raster_workgroup, width, height]
    }
}
