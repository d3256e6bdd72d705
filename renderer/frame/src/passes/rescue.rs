//! A coarser cut in the same frame, in place of one that overflowed a list or did not finish. The host would hear of
//! the failure only frames later, so it records these two dispatches in every frame, and they are empty unless needed.

use vgeo_gpu::{GpuError, Graph};
use vgeo_shaders::constants::ARGS_RESCUE;
use vgeo_shaders::kernels::{rescue_count, rescue_emit};

use super::cut::Clusters;
use super::pipelines::{Compiled, indirect};
use super::{Pipelines, SceneInputs, Setup};

pub(crate) struct Kernels {
    count: Compiled<rescue_count::Variant>,
    emit: Compiled<rescue_emit::Variant>,
}

impl Kernels {
    pub fn new(pipelines: &mut Pipelines, setup: &Setup) -> Self {
        let several_views = setup.is_one_of_several;
        Self {
            count: pipelines.get(rescue_count::Variant { several_views }),
            emit: pipelines.get(rescue_emit::Variant { several_views }),
        }
    }
}

pub(super) fn rescue_overflow(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    cuts: &[Clusters<'_>],
) -> Result<(), GpuError> {
    let &SceneInputs { pool, nodes, materials, page_table, .. } = scene;
    let (kernels, groups) = (&cuts[0].view().kernels.rescue, indirect(cuts[0].instances.cut_args, ARGS_RESCUE));
    graph.pass(c"rescue");
    let of_views = cuts.iter().map(|cut| rescue_count::ViewInputs {
        cut: &cut.view().uniforms.cut,
        view: cut.camera,
        cull_counts: cut.instances.counts,
        visible_instances: cut.instances.list,
        cut_counts: cut.counts,
        draw_args: cut.draw_args,
        frontier: cut.view().buffers.cut.frontier.get(),
    });
    kernels.count.dispatch_views(
        graph,
        groups,
        rescue_count::Inputs { pool, nodes, materials, page_table },
        of_views,
    )?;
    let of_views = cuts.iter().map(|cut| rescue_emit::ViewInputs {
        cut: &cut.view().uniforms.cut,
        view: cut.camera,
        cull_counts: cut.instances.counts,
        visible_instances: cut.instances.list,
        cut_counts: cut.counts,
        visible_clusters: cut.list,
        bins: cut.bins,
        draw_args: cut.draw_args,
        demand: cut.view().buffers.cut.demand.buffer(),
        seen: cut.view().buffers.cut.seen.get(),
    });
    kernels.emit.dispatch_views(graph, groups, rescue_emit::Inputs { pool, nodes, materials, page_table }, of_views)
}
