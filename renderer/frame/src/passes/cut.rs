//! From the visible instances to the visible clusters, in their bins.

use vgeo_gpu::{Buffer, GpuError, Graph};
use vgeo_scene::Traversal;
use vgeo_shaders::constants::*;
use vgeo_shaders::kernels::{carry, rebin, retest, seed, select, walk};
use vgeo_shaders::layout::{DispatchArgs, ViewUniforms};

use super::cull::VisibleInstances;
use super::pipelines::{Compiled, NO_WORK, STRIDING, indirect};
use super::{PerView, Pipelines, SceneInputs, Setup, ViewInputs};

pub(crate) struct Kernels {
    carry: Option<Compiled<carry::Variant>>,
    seed: Compiled<seed::Variant>,
    walk: Compiled<walk::Variant>,
    select: Compiled<select::Variant>,
    retest: Option<Compiled<retest::Variant>>,
    rebin: Option<Compiled<rebin::Variant>>,
}

impl Kernels {
    pub fn new(pipelines: &mut Pipelines, setup: &Setup) -> Self {
        let several_views = setup.is_one_of_several;
        let (seed, walk) = match setup.traversal {
            Traversal::Descent => (seed::Source::Descent, walk::Source::Descent),
            Traversal::Frontier => (seed::Source::Frontier, walk::Source::Frontier),
            _ => (seed::Source::Bvh, walk::Source::Bvh),
        };
        Self {
            carry: pipelines.get_if(setup.traversal == Traversal::Frontier, carry::Variant { several_views }),
            seed: pipelines.get(seed::Variant { source: seed, several_views }),
            walk: pipelines.get(walk::Variant { source: walk, several_views }),
            select: pipelines.get(select::Variant { several_views }),
            retest: pipelines.get_if(setup.has_occlusion, retest::Variant { several_views }),
            rebin: pipelines.get_if(setup.is_frozen || setup.has_culled_layer(), rebin::Variant {}),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// Takes what the last frame's HZB does not hide, or with no occlusion, all.
    Early = PHASE_EARLY as isize,
    /// Tests what that held back against this frame's HZB.
    Late = PHASE_LATE as isize,
}

/// One set of a view's visible clusters, binned and ready to be rasterised.
#[derive(Clone, Copy)]
pub(super) struct Clusters<'a> {
    pub instances: VisibleInstances<'a>,
    pub list: &'a Buffer,
    pub counts: &'a Buffer,
    pub bins: &'a Buffer,
    pub draw_args: &'a Buffer,
    /// One of the `DRAW_` constants.
    pub set: u32,
    /// The camera that they were binned for.
    pub camera: &'a ViewUniforms,
}

impl<'a> Clusters<'a> {
    pub fn view(&self) -> &'a ViewInputs<'a> {
        self.instances.view
    }
}

pub(super) fn cut<'a>(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    instances: &[VisibleInstances<'a>],
    phase: Phase,
) -> Result<PerView<Clusters<'a>>, GpuError> {
    let is_last = phase == Phase::Late || !instances[0].view.setup.has_occlusion;
    let cuts = instances.iter().map(|&instances| {
        let buffers = &instances.view.buffers.cut;
        Clusters {
            instances,
            list: buffers.visible_clusters.buffer(),
            counts: buffers.counts.buffer(),
            bins: buffers.bins.buffer(),
            draw_args: buffers.draw_args.buffer(),
            set: if is_last { DRAW_FINAL } else { DRAW_EARLY },
            camera: &instances.view.uniforms.culling,
        }
    });
    let cuts: PerView<_> = cuts.collect();
    if phase == Phase::Early {
        graph.pass(c"upload");
        cuts.iter().try_for_each(|cut| reset(graph, cut))?;
    }
    graph.pass(c"cut");
    seed_queue(graph, scene, &cuts, phase)?;
    (1..=instances[0].view.setup.dispatches).try_for_each(|queue| walk_queue(graph, scene, &cuts, phase, queue))?;
    select_clusters(graph, scene, &cuts, phase)?;
    if phase == Phase::Late {
        retest_clusters(graph, scene, &cuts)?;
    }
    Ok(cuts)
}

fn reset(graph: &mut Graph, cut: &Clusters<'_>) -> Result<(), GpuError> {
    let (buffers, [x, y]) = (&cut.view().buffers.cut, cut.view().setup.tiles());
    let mut args = [NO_WORK; DRAW_ARGS as usize];
    args[ARGS_CLEAR as usize] = DispatchArgs { x, y, z: 0, count: 0 };
    graph.upload(cut.draw_args, 0, bytemuck::cast_slice(&args))?;
    [cut.counts, buffers.walk_counts.buffer()].into_iter().chain(buffers.seen.get()).for_each(|it| graph.fill(it, 0));
    cut.view().buffers.raster.texture_demand.get().into_iter().for_each(|demand| graph.fill(demand, 0));
    buffers.claims.get().into_iter().for_each(|claims| graph.fill(claims, NONE));
    buffers.frontier.get().map_or(Ok(()), |frontier| graph.upload(frontier, 0, &[0; 8]))
}

fn seed_queue(graph: &mut Graph, scene: &SceneInputs<'_>, cuts: &[Clusters<'_>], phase: Phase) -> Result<(), GpuError> {
    let &SceneInputs { pool, nodes, page_table, .. } = scene;
    let (kernels, cut_args) = (&cuts[0].view().kernels.cut, cuts[0].instances.cut_args);
    let each = || cuts.iter().map(|cut| (cut, cut.view(), &cut.view().buffers.cut));
    if let Some(carry) = kernels.carry.as_ref().filter(|_| phase == Phase::Early) {
        let of_views = each().map(|(cut, view, lists)| carry::ViewInputs {
            cut: &view.uniforms.cut,
            view: cut.camera,
            cull_counts: cut.instances.counts,
            visible_instances: cut.instances.list,
            history: view.buffers.cull.history.buffer(),
            hzb: view.buffers.raster.hzb.get(),
            last_frontier: lists.last_frontier.buffer(),
            frontier: lists.frontier.buffer(),
            claims: lists.claims.buffer(),
            walk_counts: lists.walk_counts.buffer(),
            cut_counts: cut.counts,
            queue_out: lists.queues[0].buffer(),
            groups: lists.groups.buffer(),
            deferred: lists.deferred.get(),
            demand: lists.demand.buffer(),
        });
        let shared = carry::Inputs { phase: phase as u32, queue: 0, pool, page_table, cut_args };
        carry.dispatch_views(graph, STRIDING, shared, of_views)?;
    }
    let of_views = each().map(|(cut, view, lists)| seed::ViewInputs {
        cut: &view.uniforms.cut,
        view: cut.camera,
        cull_counts: cut.instances.counts,
        visible_instances: cut.instances.list,
        hzb: view.buffers.raster.hzb.get(),
        frontier: lists.frontier.get(),
        claims: lists.claims.get(),
        walk_counts: lists.walk_counts.buffer(),
        cut_counts: cut.counts,
        queue_out: lists.queues[0].buffer(),
        groups: lists.groups.buffer(),
        deferred: lists.deferred.get(),
        demand: lists.demand.buffer(),
    });
    let shared = seed::Inputs { phase: phase as u32, queue: 0, pool, nodes: Some(nodes), page_table, cut_args };
    kernels.seed.dispatch_views(graph, indirect(cut_args, ARGS_SEED + phase as u32), shared, of_views)
}

/// Walks on from the queue before `queue`, and leaves in that one what it has no steps for.
fn walk_queue(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    cuts: &[Clusters<'_>],
    phase: Phase,
    queue: u32,
) -> Result<(), GpuError> {
    let &SceneInputs { pool, nodes, page_table, .. } = scene;
    let (phase, cut_args) = (phase as u32, cuts[0].instances.cut_args);
    let of_views = cuts.iter().map(|cut| {
        let (view, lists) = (cut.view(), &cut.view().buffers.cut);
        walk::ViewInputs {
            cut: &view.uniforms.cut,
            view: cut.camera,
            visible_instances: cut.instances.list,
            hzb: view.buffers.raster.hzb.get(),
            frontier: lists.frontier.get(),
            claims: lists.claims.get(),
            walk_counts: lists.walk_counts.buffer(),
            cut_counts: cut.counts,
            queue_in: lists.queues[(queue as usize - 1) % 2].buffer(),
            queue_out: lists.queues[queue as usize % 2].buffer(),
            groups: lists.groups.buffer(),
            deferred: lists.deferred.get(),
            demand: lists.demand.buffer(),
        }
    });
    let shared = walk::Inputs { phase, queue, pool, nodes: Some(nodes), page_table, cut_args };
    let groups = indirect(cut_args, ARGS_QUEUE + phase * QUEUES + queue - 1);
    cuts[0].view().kernels.cut.walk.dispatch_views(graph, groups, shared, of_views)
}

fn select_clusters(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    cuts: &[Clusters<'_>],
    phase: Phase,
) -> Result<(), GpuError> {
    let &SceneInputs { pool, materials, page_table, .. } = scene;
    let (phase, cut_args) = (phase as u32, cuts[0].instances.cut_args);
    let of_views = cuts.iter().map(|cut| {
        let (view, lists) = (cut.view(), &cut.view().buffers.cut);
        select::ViewInputs {
            cut: &view.uniforms.cut,
            view: cut.camera,
            visible_instances: cut.instances.list,
            hzb: view.buffers.raster.hzb.get(),
            walk_counts: lists.walk_counts.buffer(),
            groups: lists.groups.buffer(),
            cut_counts: cut.counts,
            deferred_clusters: lists.deferred_clusters.get(),
            visible_clusters: cut.list,
            bins: cut.bins,
            draw_args: cut.draw_args,
            seen: lists.seen.get(),
        }
    });
    let shared = select::Inputs { phase, draw_set: cuts[0].set, pool, materials, page_table, cut_args };
    cuts[0].view().kernels.cut.select.dispatch_views(graph, indirect(cut_args, ARGS_GROUPS + phase), shared, of_views)
}

/// Tests again the clusters that the first phase selected and took to be hidden.
fn retest_clusters(graph: &mut Graph, scene: &SceneInputs<'_>, cuts: &[Clusters<'_>]) -> Result<(), GpuError> {
    let Some(kernel) = &cuts[0].view().kernels.cut.retest else { return Ok(()) };
    let (&SceneInputs { pool, materials, .. }, cut_args) = (scene, cuts[0].instances.cut_args);
    let of_views = cuts.iter().map(|cut| retest::ViewInputs {
        cut: &cut.view().uniforms.cut,
        view: cut.camera,
        visible_instances: cut.instances.list,
        hzb: cut.view().buffers.raster.hzb.get(),
        cut_counts: cut.counts,
        deferred_clusters: cut.view().buffers.cut.deferred_clusters.buffer(),
        visible_clusters: cut.list,
        bins: cut.bins,
        draw_args: cut.draw_args,
        seen: cut.view().buffers.cut.seen.get(),
    });
    let shared = retest::Inputs { phase: PHASE_LATE, pool, materials, cut_args };
    kernel.dispatch_views(graph, indirect(cut_args, ARGS_RETEST), shared, of_views)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Which {
    All,
    /// Those that a test removed, which the `culled` mode keeps in the list.
    Culled,
}

/// Bins a finished cut again, for the camera that it is seen through.
pub(super) fn rebin<'a>(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    cut: &Clusters<'a>,
    which: Which,
) -> Result<Clusters<'a>, GpuError> {
    let (view, camera) = (cut.view(), &cut.view().uniforms.seeing);
    let inputs = rebin::Inputs {
        only_culled: (which == Which::Culled).into(),
        pool: scene.pool,
        materials: scene.materials,
        cut: &view.uniforms.cut,
        view: camera,
        visible_instances: cut.instances.list,
        cut_counts: cut.counts,
        visible_clusters: cut.list,
        bins: cut.bins,
        draw_args: cut.draw_args,
    };
    graph.pass(c"raster");
    view.kernels.cut.rebin.as_ref().expect("the setup asks for it").dispatch(graph, STRIDING, inputs)?;
    Ok(Clusters { set: DRAW_REBINNED, camera, ..*cut })
}
