//! The buffers that a view draws with and into.

use vgeo_gpu::{Gpu, GpuError, Memory, Recorder};
use vgeo_scene::{Mode, Traversal};
use vgeo_shaders::layout::{Lens, Look, Placed, State, View};

use crate::setup::Setup;
use crate::store::{Store, room_for};

#[derive(Default)]
pub(crate) struct Targets {
    pub view: Store,
    pub culling_lens: Store,
    pub lens: Store,
    pub look: Store,
    pub state: Store,
    pub live_blocks: Store,
    pub far_cells: Store,
    pub traced_cells: Store,
    pub far_instances: Store,
    pub sunk: Store,
    pub placed: Store,
    pub memory: Store,
    pub vetoed: Store,
    pub outlined: Store,
    pub seen: Store,
    pub queues: [Store; 2],
    pub claims: Store,
    /// The last frame's, and this frame's.
    pub frontiers: [Store; 2],
    pub deferred: Store,
    pub deferred_clusters: Store,
    pub groups: Store,
    pub visible: Store,
    /// By class.
    pub bins: [Store; 3],
    pub opaque: Store,
    /// From the front.
    pub blended: [Store; 8],
    pub culled: Store,
    pub overdraw: Store,
    pub pyramid: Store,
    pub tiles: Store,
    pub backdrop: Store,
    pub shaded: Store,
    pub picture: Store,
}

impl Targets {
    /// Gives each buffer the size that a frame needs, and frees those that it does not use.
    pub fn fit(&mut self, gpu: &Gpu, frame: &mut Recorder<'_>, setup: &Setup) -> Result<(), GpuError> {
        let fit = |store: &mut Store, label: &'static str, is_used: bool, bytes: u64| {
            store.fit(gpu, label, if is_used { bytes } else { 0 }, Memory::Device).map(drop)
        };
        fit(&mut self.view, "the view", true, size_of::<View>() as u64)?;
        fit(&mut self.culling_lens, "the culling lens", setup.is_frozen, size_of::<Lens>() as u64)?;
        fit(&mut self.lens, "the lens", true, size_of::<Lens>() as u64)?;
        fit(&mut self.look, "the look", true, size_of::<Look>() as u64)?;
        fit(&mut self.state, "the cut's state", true, size_of::<State>() as u64)?;

        fit(&mut self.live_blocks, "live blocks", true, room_for(setup.blocks as usize) as u64 * 4)?;
        for (store, count) in [
            (&mut self.far_cells, setup.blocks),
            (&mut self.traced_cells, setup.blocks),
            (&mut self.far_instances, setup.instances),
        ] {
            fit(store, "the stand-ins' lists", setup.has_stand_ins(), room_for(count as usize) as u64 * 4)?;
        }
        self.sunk.reserve::<u32>(gpu, frame, "the horizon's bits", setup.instances.div_ceil(32) as usize)?;
        fit(
            &mut self.placed,
            "placed instances",
            true,
            (room_for(setup.instances as usize) * size_of::<Placed>()) as u64,
        )?;
        self.memory.reserve::<u32>(gpu, frame, "instance memory", setup.instances as usize)?;
        for bits in [&mut self.vetoed, &mut self.outlined, &mut self.seen] {
            bits.reserve::<u32>(gpu, frame, "object bits", setup.objects.div_ceil(32) as usize)?;
        }

        let list: u64 = u64::from(setup.capacity) * 8;
        for store in self.queues.iter_mut().chain([&mut self.groups]) {
            fit(store, "the cut's lists", true, list)?;
        }
        fit(&mut self.visible, "the visible list", true, u64::from(setup.visible_room()) * 8)?;
        for store in [&mut self.deferred, &mut self.deferred_clusters] {
            fit(store, "the cut's lists", setup.has_occlusion, list)?;
        }
        for store in &mut self.frontiers {
            fit(store, "the frontier", setup.traversal == Traversal::Frontier, list)?;
        }
        fit(&mut self.claims, "group claims", true, u64::from(setup.claims()) * 8)?;
        for (store, is_used) in self.bins.iter_mut().zip([true, setup.has_masks, setup.blend_layers > 0]) {
            fit(store, "cluster bins", is_used, list / 2)?;
        }

        let pixels: u64 = setup.pixels();
        fit(&mut self.opaque, "the visibility buffer", true, pixels * 8)?;
        for (layer, store) in (0..).zip(&mut self.blended) {
            fit(store, "a blended layer", layer < setup.blend_layers, pixels * 8)?;
        }
        fit(&mut self.culled, "the culled layer", setup.has_culled_layer(), pixels * 8)?;
        fit(&mut self.overdraw, "overdraw counts", setup.mode == Mode::Overdraw, pixels * 4)?;
        fit(
            &mut self.pyramid,
            "the depth pyramid",
            setup.has_pyramid(),
            u64::from(setup.texels_before(setup.mips())) * 4,
        )?;
        fit(&mut self.tiles, "tiles", true, u64::from(setup.tiles()) * 4)?;
        fit(&mut self.backdrop, "the backdrop", true, pixels * 4)?;
        fit(&mut self.shaded, "the picture", setup.antialiases, pixels * 4)?;
        fit(&mut self.picture, "the picture", true, pixels * 4)
    }
}
