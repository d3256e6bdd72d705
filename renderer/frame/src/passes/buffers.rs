//! The buffers and images that a view draws with and into. Each exists only while its frames use it.

use vgeo_gpu::ash::vk::{Format, ImageUsageFlags as Usage};
use vgeo_gpu::{Gpu, GpuError, Graph, Image, Location};
use vgeo_scene::{Mode, Traversal};
use vgeo_shaders::constants::*;
use vgeo_shaders::layout::{
    Accumulated, CullCounts, CutCounts, Demand, DispatchArgs, Fragment, IndexArgs, VisibleInstance, WalkCounts,
};

use super::{HDR_FORMAT, Setup};
use crate::scene::store::{Store, room_for};

#[derive(Default)]
pub(crate) struct ViewBuffers {
    pub cull: CullBuffers,
    pub cut: CutBuffers,
    pub raster: RasterBuffers,
    pub colour: ColourBuffers,
}

/// `shaders/src/resources.rs` says what each of these holds.
#[derive(Default)]
pub(crate) struct CullBuffers {
    pub counts: Store,
    pub live_blocks: Store,
    pub visible_instances: Store,
    pub history: Store,
    pub vetoed: Store,
    pub horizon_culled: Store,
    pub far_args: Store,
    pub far_cells: Store,
    pub traced_pixels: Store,
    pub far_instances: Store,
}

#[derive(Default)]
pub(crate) struct CutBuffers {
    /// The first view of a dispatch lends its own to all.
    pub args: Store,
    pub walk_counts: Store,
    pub counts: Store,
    pub queues: [Store; 2],
    pub claims: Store,
    pub last_frontier: Store,
    pub frontier: Store,
    pub deferred: Store,
    pub deferred_clusters: Store,
    pub groups: Store,
    pub visible_clusters: Store,
    pub bins: Store,
    pub draw_args: Store,
    pub demand: Store,
    pub seen: Store,
}

#[derive(Default)]
pub(crate) struct RasterBuffers {
    /// Clusters that each bin's indices have room for.
    pub index_room: u32,
    pub index_args: Store,
    pub indices: Store,
    pub opaque: Store,
    /// The nearest blended surfaces.
    pub blended: Store,
    pub fragments: Store,
    pub fragment_lists: Store,
    pub fragment_args: Store,
    pub culled: Store,
    pub overdraw: Store,
    pub windings: Store,
    pub hzb: Store,
    pub texture_demand: Store,
    pub depth_range: Store,
}

#[derive(Default)]
pub(crate) struct TileList {
    pub args: Store,
    pub tiles: Store,
}

#[derive(Default)]
pub(crate) struct ColourBuffers {
    /// Of all layers, and of the blended one at hand.
    pub tiles: [TileList; 2],
    pub outlined: Store,
    pub noisy_ambient: Store,
    pub ambient: Store,
    pub past: Store,
    pub accumulated: Store,
    pub backdrop: Option<Image>,
    pub hdr: Option<Image>,
    pub aliased: Option<Image>,
    pub picture: Option<Image>,
}

impl ViewBuffers {
    /// Gives each the size that a frame needs. `index_room` is in clusters.
    pub fn fit(&mut self, graph: &mut Graph, setup: &Setup, index_room: u32) -> Result<(), GpuError> {
        self.cull.fit(graph, setup)?;
        self.cut.fit(graph, setup)?;
        self.raster.fit(graph.gpu(), setup, index_room)?;
        self.colour.fit(graph, setup)
    }
}

/// Gives a store room for `count` elements if it is used, and frees it if not.
fn fit<T>(gpu: &Gpu, store: &mut Store, label: &'static str, is_used: bool, count: u64) -> Result<(), GpuError> {
    store.fit(gpu, label, u64::from(is_used) * count * size_of::<T>() as u64, Location::Device)
}

impl CullBuffers {
    fn fit(&mut self, graph: &mut Graph, setup: &Setup) -> Result<(), GpuError> {
        self.history.reserve::<u32>(graph, "instance history", setup.instances as usize)?;
        self.horizon_culled.reserve::<u32>(graph, "the horizon's bits", setup.instances.div_ceil(32) as usize)?;
        self.vetoed.reserve::<u32>(graph, "vetoed objects", setup.objects.div_ceil(32) as usize)?;
        let (gpu, is_far) = (graph.gpu(), setup.has_impostors());
        let [blocks, instances] = [setup.blocks, setup.instance_room].map(|count| room_for(count as usize) as u64);
        fit::<CullCounts>(gpu, &mut self.counts, "counters", true, 1)?;
        fit::<u32>(gpu, &mut self.live_blocks, "live blocks", true, blocks)?;
        fit::<VisibleInstance>(gpu, &mut self.visible_instances, "visible instances", true, instances)?;
        fit::<DispatchArgs>(gpu, &mut self.far_args, "indirect arguments", is_far, FAR_ARGS.into())?;
        fit::<u32>(gpu, &mut self.far_cells, "far cells", is_far, blocks)?;
        fit::<u32>(gpu, &mut self.traced_pixels, "far cells", is_far, blocks * u64::from(MOST_TRACED_PIXELS))?;
        fit::<u32>(gpu, &mut self.far_instances, "far instances", is_far, instances)
    }
}

impl CutBuffers {
    fn fit(&mut self, graph: &mut Graph, setup: &Setup) -> Result<(), GpuError> {
        self.demand.reserve::<Demand>(graph, "page demand", setup.pages as usize)?;
        let (gpu, capacity) = (graph.gpu(), u64::from(setup.capacity));
        fit::<DispatchArgs>(gpu, &mut self.args, "indirect arguments", true, CUT_ARGS.into())?;
        fit::<DispatchArgs>(gpu, &mut self.draw_args, "indirect arguments", true, DRAW_ARGS.into())?;
        fit::<WalkCounts>(gpu, &mut self.walk_counts, "counters", true, 1)?;
        fit::<CutCounts>(gpu, &mut self.counts, "counters", true, 1)?;
        let ([one_queue, other_queue], has_frontier) = (&mut self.queues, setup.traversal == Traversal::Frontier);
        for (list, is_used) in [
            (one_queue, true),
            (other_queue, true),
            (&mut self.groups, true),
            (&mut self.deferred, setup.has_occlusion),
            (&mut self.deferred_clusters, setup.has_occlusion),
            (&mut self.last_frontier, has_frontier),
            (&mut self.frontier, has_frontier),
        ] {
            fit::<[u32; 2]>(gpu, list, "the cut's lists", is_used, capacity)?;
        }
        fit::<[u32; 2]>(gpu, &mut self.claims, "group claims", true, setup.claims().into())?;
        fit::<[u32; 2]>(gpu, &mut self.visible_clusters, "visible clusters", true, setup.visible_room().into())?;
        let classes = (CLASS_OPAQUE..=CLASS_BLENDED).rfind(|&class| setup.has_class(class)).map_or(0, |last| last + 1);
        fit::<u32>(gpu, &mut self.bins, "cluster bins", true, u64::from(classes * BINS_IN_CLASS) * capacity)?;
        let words = room_for(setup.objects.div_ceil(32) as usize) as u64;
        fit::<u32>(gpu, &mut self.seen, "seen objects", setup.tracks_seen, words)
    }
}

impl RasterBuffers {
    fn fit(&mut self, gpu: &Gpu, setup: &Setup, index_room: u32) -> Result<(), GpuError> {
        self.index_room = index_room;
        let (pixels, is_indexed) = (setup.pixels(), !setup.has_mesh_shaders);
        let indices = setup.hardware_bins().count() as u64 * u64::from(self.indices_in_bin());
        fit::<IndexArgs>(gpu, &mut self.index_args, "indirect arguments", is_indexed, ARGS_CLEAR.into())?;
        fit::<u32>(gpu, &mut self.indices, "indices", is_indexed, indices)?;
        let roomy = Setup { cut_size: [0, 1].map(|axis| setup.cut_size[axis].max(setup.room_size[axis])), ..*setup };
        fit::<u64>(gpu, &mut self.opaque, "the visibility buffer", true, roomy.samples())?;
        fit::<u32>(gpu, &mut self.depth_range, "counters", setup.has_shadows, 2)?;
        fit::<u64>(gpu, &mut self.blended, "the blended layer", setup.has_blending, pixels)?;
        fit::<Fragment>(gpu, &mut self.fragments, "blended fragments", true, setup.fragment_room.into())?;
        fit::<u64>(gpu, &mut self.fragment_lists, "blended fragments", setup.fragment_room > 0, pixels)?;
        fit::<DispatchArgs>(gpu, &mut self.fragment_args, "indirect arguments", setup.fragment_room > 0, 1)?;
        fit::<u64>(gpu, &mut self.culled, "the culled layer", setup.has_culled_layer(), pixels)?;
        fit::<u32>(gpu, &mut self.overdraw, "overdraw counts", setup.mode == Mode::Overdraw, setup.samples())?;
        fit::<[u32; 2]>(gpu, &mut self.windings, "the caps' windings", setup.has_caps, pixels)?;
        let words = room_for(setup.texture_tiles.div_ceil(32) as usize) as u64;
        fit::<u32>(gpu, &mut self.texture_demand, "texture demand", setup.has_textures, words)?;
        fit::<f32>(gpu, &mut self.hzb, "the HZB", setup.has_hzb(), roomy.texels_before(roomy.mips()).into())
    }

    pub fn indices_in_bin(&self) -> u32 {
        self.index_room * 3 * vgeo_container::MAX_CLUSTER_TRIANGLES as u32
    }
}

impl ColourBuffers {
    fn fit(&mut self, graph: &mut Graph, setup: &Setup) -> Result<(), GpuError> {
        self.outlined.reserve::<u32>(graph, "outlined objects", setup.objects.div_ceil(32) as usize)?;
        let gpu = graph.gpu();
        for list in &mut self.tiles {
            fit::<DispatchArgs>(gpu, &mut list.args, "indirect arguments", setup.is_tiled(), 1)?;
            fit::<u32>(gpu, &mut list.tiles, "tiles", setup.is_tiled(), setup.tiles().iter().product::<u32>().into())?;
        }
        let squares = setup.size.map(|side| u64::from(side.div_ceil(2))).iter().product();
        for store in [&mut self.noisy_ambient, &mut self.ambient] {
            fit::<u32>(gpu, store, "ambient occlusion", setup.has_ambient_occlusion, squares)?;
        }
        for store in [&mut self.past, &mut self.accumulated] {
            fit::<Accumulated>(gpu, store, "accumulated samples", setup.accumulates, setup.pixels())?;
        }
        let is_filtered = setup.has_picture() && (setup.antialiases || setup.accumulates);
        let usage = Usage::STORAGE | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        for (image, label, format, is_used) in [
            (&mut self.hdr, "linear light", HDR_FORMAT, setup.has_hdr()),
            (&mut self.backdrop, "the backdrop", Format::R8G8B8A8_UNORM, setup.is_tiled()),
            (&mut self.aliased, "the picture", Format::R8G8B8A8_UNORM, is_filtered),
            (&mut self.picture, "the picture", Format::R8G8B8A8_UNORM, setup.has_picture()),
        ] {
            image.take_if(|image| !is_used || image.size() != setup.size);
            if is_used && image.is_none() {
                *image = Some(Image::new(gpu, label, setup.size, format, usage, None)?);
            }
        }
        Ok(())
    }
}
