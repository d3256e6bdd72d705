//! From the far cells and instances to the visibility buffer.

use vgeo_gpu::{GpuError, Graph};
use vgeo_scene::Mode;
use vgeo_shaders::constants::{ARGS_FAR_CELLS, ARGS_FAR_INSTANCES, ARGS_TRACED_PIXELS};
use vgeo_shaders::kernels::{draw_impostors, sort_far_cells, trace_far_cells};

use super::cut::Clusters;
use super::pipelines::{Compiled, indirect};
use super::raster::Visibility;
use super::{Pipelines, SceneInputs, Setup};

pub(crate) struct Kernels {
    sort: Compiled<sort_far_cells::Variant>,
    instances: Compiled<draw_impostors::Variant>,
    cells: Compiled<trace_far_cells::Variant>,
}

impl Kernels {
    pub fn new(pipelines: &mut Pipelines, setup: &Setup) -> Self {
        let counts_overdraw = setup.mode == Mode::Overdraw;
        Self {
            sort: pipelines.get(sort_far_cells::Variant {}),
            instances: pipelines.get(draw_impostors::Variant { counts_overdraw }),
            cells: pipelines.get(trace_far_cells::Variant { counts_overdraw }),
        }
    }
}

/// Tests the far cells against the HZB, and chooses how each is drawn.
pub(super) fn sort_far_cells(graph: &mut Graph, scene: &SceneInputs<'_>, cut: &Clusters<'_>) -> Result<(), GpuError> {
    let (view, lists) = (cut.view(), &cut.view().buffers.cull);
    let Some(kernels) = &view.kernels.far else { return Ok(()) };
    let inputs = sort_far_cells::Inputs {
        blocks: scene.blocks,
        members: scene.members,
        instances: scene.instances,
        cut: &view.uniforms.cut,
        view: cut.camera,
        cut_counts: cut.counts,
        hzb: view.buffers.raster.hzb.get(),
        far_cells: lists.far_cells.buffer(),
        cull_counts: cut.instances.counts,
        far_args: lists.far_args.buffer(),
        traced_pixels: lists.traced_pixels.buffer(),
        far_instances: lists.far_instances.buffer(),
    };
    graph.pass(c"far");
    kernels.sort.dispatch(graph, indirect(inputs.far_args, ARGS_FAR_CELLS), inputs)
}

/// Comes after the solids, so that no impostor behind them is listed.
pub(super) fn draw_impostors(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    cut: &Clusters<'_>,
    Visibility(visibility): Visibility<'_>,
) -> Result<(), GpuError> {
    let &SceneInputs { blocks, members, instances, objects, meshes, impostors, sprites, page_table, .. } = scene;
    let (view, lists) = (cut.view(), &cut.view().buffers.cull);
    let Some((kernels, sprites)) = view.kernels.far.as_ref().zip(sprites) else { return Ok(()) };
    macro_rules! inputs {
        ($kernel:ident over $list:ident) => {
            $kernel::Inputs {
                $list: lists.$list.buffer(),
                blocks,
                members,
                instances,
                objects,
                meshes,
                impostors,
                sprites,
                page_table,
                cut: &view.uniforms.cut,
                view: cut.camera,
                cut_counts: cut.counts,
                cull_counts: cut.instances.counts,
                visible_instances: cut.instances.list,
                visible_clusters: cut.list,
                visibility,
                overdraw: view.buffers.raster.overdraw.get(),
                seen: view.buffers.cut.seen.get(),
            }
        };
    }
    let args = lists.far_args.buffer();
    graph.pass(c"far");
    kernels.instances.dispatch(
        graph,
        indirect(args, ARGS_FAR_INSTANCES),
        inputs!(draw_impostors over far_instances),
    )?;
    kernels.cells.dispatch(graph, indirect(args, ARGS_TRACED_PIXELS), inputs!(trace_far_cells over traced_pixels))
}
