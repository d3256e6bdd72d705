//! What goes back to the host: requests for pages and tiles, counters, picks and probes.

use bytemuck::{Pod, Zeroable};
use vgeo_gpu::{Buffer, Gpu, GpuError, Graph, Groups, Location};
use vgeo_shaders::kernels::{list_requests, measure_depths, pick, probe};
use vgeo_shaders::layout::{CullCounts, CutCounts, DispatchArgs, WalkCounts, Wanted};

use super::cut::Clusters;
use super::pipelines::{Compiled, over};
use super::{Pipelines, SceneInputs, Setup, Uniforms, ViewBuffers, ViewInputs};
use crate::scene::store::{Store, room_for};

pub(crate) struct Kernels {
    requests: Compiled<list_requests::Variant>,
    pick: Compiled<pick::Variant>,
    depths: Option<Compiled<measure_depths::Variant>>,
}

impl Kernels {
    pub fn new(pipelines: &mut Pipelines, setup: &Setup) -> Self {
        Self {
            requests: pipelines.get(list_requests::Variant { several_views: setup.is_one_of_several }),
            pick: pipelines.get(pick::Variant {}),
            depths: pipelines.get_if(setup.has_shadows, measure_depths::Variant {}),
        }
    }
}

/// All that one view's kernels counted.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Counts {
    pub cull: CullCounts,
    pub walk: WalkCounts,
    pub cut: CutCounts,
    /// Stale unless the frame listed any.
    pub fragments: DispatchArgs,
    /// Stale unless the frame measured it.
    pub depth_range: [u32; 2],
}

/// The host buffers that one frame of a view writes.
#[derive(Default)]
pub(crate) struct ReadBack {
    pub counts: Store,
    pub wanted: Store,
    pub seen: Store,
    pub sampled: Store,
}

impl ReadBack {
    pub fn fit(&mut self, gpu: &Gpu, setup: &Setup, buffers: &ViewBuffers) -> Result<(), GpuError> {
        let wanted = room_for(setup.pages as usize) * size_of::<Wanted>();
        self.counts.fit(gpu, "counters", size_of::<Counts>() as u64, Location::Host)?;
        self.wanted.fit(gpu, "page requests", wanted as u64, Location::Host)?;
        let sampled = buffers.raster.texture_demand.get().map_or(0, Buffer::size);
        self.sampled.fit(gpu, "texture requests", sampled, Location::Host)?;
        self.seen.fit(gpu, "seen objects", buffers.cut.seen.get().map_or(0, Buffer::size), Location::Host)
    }
}

/// Lists the pages that each cut asked for.
pub(super) fn list_requests(graph: &mut Graph, views: &[ViewInputs<'_>]) -> Result<(), GpuError> {
    let item_count = views[0].setup.pages;
    let of_views = views.iter().map(|view| list_requests::ViewInputs {
        walk_counts: view.buffers.cut.walk_counts.buffer(),
        demand: view.buffers.cut.demand.buffer(),
        wanted: view.read_back.wanted.buffer(),
    });
    graph.pass(c"requests");
    views[0].kernels.feedback.requests.dispatch_views(
        graph,
        over(item_count),
        list_requests::Inputs { item_count },
        of_views,
    )
}

/// Finds the range of the depths that have been drawn. In a frame that is not shown, those are the first phase's.
pub(super) fn measure_depths(graph: &mut Graph, view: &ViewInputs<'_>) -> Result<(), GpuError> {
    let Some(kernel) = view.kernels.feedback.depths.as_ref().filter(|_| view.steps.measures_depths) else {
        return Ok(());
    };
    let layers = &view.buffers.raster;
    let inputs = measure_depths::Inputs {
        view: &view.uniforms.seeing,
        visibility: layers.opaque.buffer(),
        nearer: layers.blended.get().filter(|_| view.steps.is_shown),
        depth_range: layers.depth_range.buffer(),
    };
    graph.pass(c"requests");
    graph.fill(inputs.depth_range, 0);
    kernel.dispatch(graph, over(view.setup.tiles().iter().product()), inputs)?;
    let to = (view.read_back.counts.buffer(), std::mem::offset_of!(Counts, depth_range) as u64);
    graph.copy((inputs.depth_range, 0), to, size_of::<[u32; 2]>() as u64);
    Ok(())
}

pub(super) fn read_back(graph: &mut Graph, cut: &Clusters<'_>) {
    let (lists, to) = (&cut.view().buffers.cut, cut.view().read_back);
    graph.pass(c"requests");
    let mut offset = 0;
    for (from, bytes) in [
        (cut.instances.counts, size_of::<CullCounts>() as u64),
        (lists.walk_counts.buffer(), size_of::<WalkCounts>() as u64),
        (cut.counts, size_of::<CutCounts>() as u64),
    ] {
        graph.copy((from, 0), (to.counts.buffer(), offset), bytes);
        offset += bytes;
    }
    if let Some(from) = cut.view().buffers.raster.fragment_args.get().filter(|_| cut.view().steps.is_shown) {
        graph.copy((from, 0), (to.counts.buffer(), offset), size_of::<DispatchArgs>() as u64);
    }
    let sampled = cut.view().buffers.raster.texture_demand.get().filter(|_| cut.view().steps.is_shown);
    for (from, to) in lists.seen.get().zip(to.seen.get()).into_iter().chain(sampled.zip(to.sampled.get())) {
        graph.copy((from, 0), (to, 0), to.size());
    }
}

/// A pixel of a view's last frame, and where the host wants to hear of it.
pub(crate) struct PickAt<'a> {
    pub pixel_index: u32,
    pub picks: &'a Buffer,
    pub slot: u32,
}

pub(crate) fn pick(
    graph: &mut Graph,
    kernels: &Kernels,
    buffers: &ViewBuffers,
    at: PickAt<'_>,
) -> Result<(), GpuError> {
    let inputs = pick::Inputs {
        pixel_index: at.pixel_index,
        slot: at.slot,
        visible_instances: buffers.cull.visible_instances.buffer(),
        visible_clusters: buffers.cut.visible_clusters.buffer(),
        visibility: buffers.raster.opaque.buffer(),
        nearer: buffers.raster.blended.get(),
        picks: at.picks,
    };
    graph.pass(c"requests");
    kernels.pick.dispatch(graph, Groups::Direct(1, 1), inputs)
}

/// Questions about a view's last frame, and room for their answers.
pub(crate) struct Probe<'a> {
    pub kernel: &'a Compiled<probe::Variant>,
    pub item_count: u32,
    pub questions: &'a Buffer,
    pub answers: &'a Buffer,
}

pub(crate) fn probe(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    uniforms: &Uniforms,
    buffers: &ViewBuffers,
    Probe { kernel, item_count, questions, answers }: Probe<'_>,
) -> Result<(), GpuError> {
    let inputs = probe::Inputs {
        item_count,
        blocks: scene.blocks,
        instances: scene.instances,
        objects: scene.objects,
        meshes: scene.meshes,
        impostors: scene.impostors,
        cut: &uniforms.cut,
        view: &uniforms.culling,
        cut_counts: buffers.cut.counts.buffer(),
        history: buffers.cull.history.buffer(),
        vetoed: buffers.cull.vetoed.get(),
        hzb: buffers.raster.hzb.get(),
        questions,
        answers,
    };
    kernel.dispatch(graph, over(item_count), inputs)
}
