//! From the world's cells to each view's visible instances.

use vgeo_gpu::{Buffer, GpuError, Graph};
use vgeo_shaders::constants::{ARGS_BLOCKS, ARGS_RESCUE, CUT_ARGS, FAR_ARGS};
use vgeo_shaders::kernels::{cull_cells, cull_instances};
use vgeo_shaders::layout::DispatchArgs;

use super::pipelines::{Compiled, NO_WORK, indirect, over};
use super::{PerView, Pipelines, SceneInputs, Setup, ViewInputs};

pub(crate) struct Kernels {
    cells: Compiled<cull_cells::Variant>,
    instances: Compiled<cull_instances::Variant>,
}

impl Kernels {
    pub fn new(pipelines: &mut Pipelines, setup: &Setup) -> Self {
        let several_views = setup.is_one_of_several;
        Self {
            cells: pipelines.get(cull_cells::Variant { several_views }),
            instances: pipelines.get(cull_instances::Variant { several_views }),
        }
    }
}

/// The instances that passed a view's culls.
#[derive(Clone, Copy)]
pub(super) struct VisibleInstances<'a> {
    pub view: &'a ViewInputs<'a>,
    pub list: &'a Buffer,
    pub counts: &'a Buffer,
    /// The sizes of the cut's dispatches, which the views share.
    pub cut_args: &'a Buffer,
}

pub(super) fn cull_instances<'a>(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    views: &'a [ViewInputs<'a>],
) -> Result<PerView<VisibleInstances<'a>>, GpuError> {
    let (kernels, item_count, cut_args) =
        (&views[0].kernels.cull, views[0].setup.blocks, views[0].buffers.cut.args.buffer());
    let visible = views.iter().map(|view| VisibleInstances {
        view,
        list: view.buffers.cull.visible_instances.buffer(),
        counts: view.buffers.cull.counts.buffer(),
        cut_args,
    });
    let visible: PerView<_> = visible.collect();

    graph.pass(c"upload");
    let mut args = [DispatchArgs { z: views.len() as u32, ..NO_WORK }; CUT_ARGS as usize];
    args[ARGS_RESCUE as usize].z = 0;
    graph.upload(cut_args, 0, bytemuck::cast_slice(&args))?;
    for VisibleInstances { view, counts, .. } in &visible {
        graph.fill(counts, 0);
        if let Some(far_args) = view.buffers.cull.far_args.get() {
            graph.upload(far_args, 0, bytemuck::cast_slice(&[NO_WORK; FAR_ARGS as usize]))?;
        }
    }

    graph.pass(c"instances");
    let &SceneInputs { blocks, members, instances, objects, meshes, solids, impostors, page_table, .. } = scene;
    let of_views = visible.iter().map(|VisibleInstances { view, counts, .. }| cull_cells::ViewInputs {
        cut: &view.uniforms.cut,
        view: &view.uniforms.culling,
        cull_counts: counts,
        vetoed: view.buffers.cull.vetoed.get(),
        live_blocks: view.buffers.cull.live_blocks.buffer(),
        far_args: view.buffers.cull.far_args.get(),
        far_cells: view.buffers.cull.far_cells.get(),
    });
    let shared = cull_cells::Inputs { item_count, blocks, impostors, cut_args };
    kernels.cells.dispatch_views(graph, over(item_count), shared, of_views)?;

    let of_views = visible.iter().map(|VisibleInstances { view, list, counts, .. }| cull_instances::ViewInputs {
        cut: &view.uniforms.cut,
        view: &view.uniforms.culling,
        cull_counts: counts,
        live_blocks: view.buffers.cull.live_blocks.buffer(),
        vetoed: view.buffers.cull.vetoed.get(),
        horizon_culled: view.buffers.cull.horizon_culled.get(),
        hzb: view.buffers.raster.hzb.get(),
        history: view.buffers.cull.history.buffer(),
        visible_instances: list,
        far_args: view.buffers.cull.far_args.get(),
        far_instances: view.buffers.cull.far_instances.get(),
    });
    let shared =
        cull_instances::Inputs { blocks, members, instances, objects, meshes, solids, impostors, page_table, cut_args };
    kernels.instances.dispatch_views(graph, indirect(cut_args, ARGS_BLOCKS), shared, of_views)?;
    Ok(visible)
}
