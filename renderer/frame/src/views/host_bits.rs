//! What the host decides for a view and uploads as bits: tiles below the horizon, and vetoed and outlined objects.

use vgeo_gpu::{GpuError, Graph};
use vgeo_scene::{Horizon, World};

use super::ViewOptions;
use crate::passes::ViewBuffers;

#[derive(Default)]
pub(super) struct HostBits {
    pub horizon: Horizon,
    /// A bit for each object.
    vetoed: Vec<u32>,
    bits: Vec<u32>,
}

impl HostBits {
    /// Finds the tiles that the ground hides, and uploads which instances those are.
    pub fn find_horizon(
        &mut self,
        graph: &mut Graph,
        options: &ViewOptions,
        world: &World,
        buffers: &ViewBuffers,
    ) -> Result<(), GpuError> {
        self.horizon = Horizon::default();
        // A section may cut away the very ground that hides a tile.
        if options.settings.cull_enabled && options.settings.cull_horizon && options.sections.is_empty() {
            world.find_horizon(options.culling_camera(), options.size, &mut self.horizon);
        }
        if self.horizon.tiles == 0 {
            return Ok(());
        }
        let instances = world.instances().len() as u32;
        set_bits(&mut self.bits, instances, |add| self.horizon.instances.iter().for_each(|&at| add(at as usize)));
        buffers.cull.horizon_culled.write(graph, 0, &self.bits)
    }

    /// Uploads which objects are vetoed and which are outlined. True if the vetoes are not those of the last frame.
    pub fn upload_object_bits(
        &mut self,
        graph: &mut Graph,
        options: &ViewOptions,
        world: &World,
        buffers: &ViewBuffers,
    ) -> Result<bool, GpuError> {
        if !options.outlined.is_empty() {
            set_bits(&mut self.bits, world.object_slots(), |add| {
                options.outlined.iter().for_each(|id| add(id.index()))
            });
            buffers.colour.outlined.write(graph, 0, &self.bits)?;
        }
        if !world.has_callbacks() {
            return Ok(false);
        }
        set_bits(&mut self.bits, world.object_slots(), |add| {
            world.vetoed(options.ruling_camera(), |id| add(id.index()))
        });
        std::mem::swap(&mut self.bits, &mut self.vetoed);
        buffers.cull.vetoed.write(graph, 0, &self.vetoed)?;
        Ok(self.bits != self.vetoed)
    }
}

/// Makes `count` bits, and sets those that `list` names.
fn set_bits(bits: &mut Vec<u32>, count: u32, list: impl FnOnce(&mut dyn FnMut(usize))) {
    bits.clear();
    bits.resize(count.div_ceil(32) as usize, 0);
    list(&mut |at| bits.get_mut(at / 32).into_iter().for_each(|word| *word |= 1 << (at % 32)));
}
