//! From the bins to the visibility buffers.

use std::mem::offset_of;

use arrayvec::ArrayVec;
use bytemuck::Zeroable;
use vgeo_container::MAX_CLUSTER_TRIANGLES;
use vgeo_gpu::{Attachments, Buffer, Draw, GpuError, Graph, Groups, Primitives};
use vgeo_scene::Mode;
use vgeo_shaders::constants::*;
use vgeo_shaders::kernels::{clear, raster_compute, raster_hardware, write_indices};
use vgeo_shaders::layout::{DispatchArgs, IndexArgs};

use super::cut::Clusters;
use super::pipelines::{Compiled, NO_WORK, indirect};
use super::{Pipelines, SceneInputs, Setup, Tuning, ViewInputs};
use crate::scene::store::Store;

pub(crate) struct Kernels {
    clear: Compiled<clear::Variant>,
    indices: Option<Compiled<write_indices::Variant>>,
    /// By class.
    compute: [Option<Compiled<raster_compute::Variant>>; 3],
    hardware: [Option<Compiled<raster_hardware::Variant>>; 3],
}

impl Kernels {
    pub fn new(pipelines: &mut Pipelines, setup: &Setup) -> Self {
        use raster_hardware::Source::{Indexed, IndexedInTwoPasses, Mesh, MeshInTwoPasses};
        let source = if setup.depth_target.is_some() { clear::Source::Occluders } else { clear::Source::Empty };
        let mut kernels = Self {
            clear: pipelines.get(clear::Variant { source }),
            indices: pipelines.get_if(!setup.has_mesh_shaders, write_indices::Variant {}),
            compute: Default::default(),
            hardware: Default::default(),
        };
        for class in (CLASS_OPAQUE..=CLASS_BLENDED).filter(|&class| setup.has_class(class)) {
            let (counts_overdraw, has_sections) =
                (setup.mode == Mode::Overdraw, setup.has_sections && class != CLASS_OPAQUE);
            let source = match setup.tuning {
                Tuning::Gpu => raster_compute::Source::Gpu,
                Tuning::Software => raster_compute::Source::Software,
            };
            let has_textures = setup.has_textures && class != CLASS_OPAQUE;
            let texturing =
                if has_textures { setup.texturing & !(TEXTURING_DATA_MAPS | TEXTURING_NORMAL_MAPS) } else { 0 };
            let workgroup_size = setup.tuning.raster_workgroup(class);
            let compute = raster_compute::Variant {
                source,
                class,
                counts_overdraw,
                has_sections,
                has_textures,
                texturing,
                workgroup_size,
            };
            kernels.compute[class as usize] = pipelines.get_if(setup.compute_edge_px > 0.0, compute);
            let source = match (setup.has_mesh_shaders, setup.has_atomics_64) {
                (true, true) => Mesh,
                (true, false) => MeshInTwoPasses,
                (false, true) => Indexed,
                (false, false) => IndexedInTwoPasses,
            };
            let hardware =
                raster_hardware::Variant { source, class, counts_overdraw, has_sections, has_textures, texturing };
            kernels.hardware[class as usize] = Some(pipelines.get(hardware));
        }
        kernels
    }
}

/// A visibility buffer.
#[derive(Clone, Copy)]
pub(super) struct Visibility<'a>(pub &'a Buffer);

/// All that a view has rasterised.
pub(super) struct Layers<'a> {
    pub cut: Clusters<'a>,
    pub opaque: Visibility<'a>,
    /// The nearest blended surfaces. Those behind them are in the view's lists of fragments.
    pub blended: Option<Visibility<'a>>,
    pub culled: Option<Visibility<'a>>,
}

/// The opaque layer, made ready for a set of clusters: empty, or with the caller's depth in it.
pub(super) fn clear_opaque<'a>(graph: &mut Graph, cut: &Clusters<'a>) -> Result<Visibility<'a>, GpuError> {
    let view = cut.view();
    // The caller's depth is seen through the picture's camera, and says nothing of a frozen cut's.
    if view.depth_target.is_some() && (!view.setup.is_frozen || cut.set == DRAW_REBINNED) {
        let [x, y] = view.setup.tiles();
        return clear_by_kernel(graph, view, Groups::Direct(x, y));
    }
    Ok(emptied(graph, view, view.buffers.raster.opaque.buffer()))
}

/// The opaque layer as the first phase left it, unless that phase's cut has had to be thrown away.
pub(super) fn clear_if_failed<'a>(graph: &mut Graph, cut: &Clusters<'a>) -> Result<Visibility<'a>, GpuError> {
    clear_by_kernel(graph, cut.view(), indirect(cut.draw_args, ARGS_CLEAR))
}

/// An empty layer for the culled clusters, if the view shows them in one.
pub(super) fn clear_culled<'a>(graph: &mut Graph, view: &ViewInputs<'a>) -> Option<Visibility<'a>> {
    view.buffers.raster.culled.get().map(|layer| emptied(graph, view, layer))
}

fn emptied<'a>(graph: &mut Graph, view: &ViewInputs<'_>, layer: &'a Buffer) -> Visibility<'a> {
    graph.pass(c"clear");
    graph.fill_start(layer, layer.size().min(view.setup.samples() * size_of::<u64>() as u64), 0);
    let counts = [&view.buffers.raster.overdraw, &view.buffers.raster.windings];
    counts.into_iter().filter_map(Store::get).for_each(|counts| graph.fill(counts, 0));
    Visibility(layer)
}

fn clear_by_kernel<'a>(
    graph: &mut Graph,
    view: &ViewInputs<'a>,
    groups: Groups<'_>,
) -> Result<Visibility<'a>, GpuError> {
    let (visibility, overdraw) = (view.buffers.raster.opaque.buffer(), view.buffers.raster.overdraw.get());
    graph.pass(c"clear");
    let (occluders, windings) = (view.depth_target, view.buffers.raster.windings.get());
    let inputs = clear::Inputs { view: &view.uniforms.seeing, occluders, visibility, overdraw, windings };
    view.kernels.raster.clear.dispatch(graph, groups, inputs).map(|()| Visibility(visibility))
}

/// Draws the opaque and masked clusters of a set.
pub(super) fn raster(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    cut: &Clusters<'_>,
    into: Visibility<'_>,
) -> Result<(), GpuError> {
    graph.pass(c"raster");
    for class in [CLASS_OPAQUE, CLASS_MASKED] {
        write_class_indices(graph, scene, cut, class)?;
        draw_class(graph, scene, cut, class, Layer { into, opaque: None })?;
    }
    Ok(())
}

/// Draws the blended clusters in front of the opaque ones: the nearest into a layer, and all into the lists of fragments.
pub(super) fn raster_blended<'a>(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    cut: &Clusters<'a>,
    opaque: Visibility<'a>,
) -> Result<Option<Visibility<'a>>, GpuError> {
    let buffers = &cut.view().buffers.raster;
    let Some(nearest) = buffers.blended.get() else { return Ok(None) };
    graph.pass(c"blend");
    write_class_indices(graph, scene, cut, CLASS_BLENDED)?;
    [nearest].into_iter().chain(buffers.fragment_lists.get()).for_each(|buffer| graph.fill(buffer, 0));
    buffers.fragment_args.get().map(|args| graph.upload(args, 0, bytemuck::bytes_of(&NO_WORK))).transpose()?;
    draw_class(graph, scene, cut, CLASS_BLENDED, Layer { into: Visibility(nearest), opaque: Some(opaque.0) })?;
    Ok(Some(Visibility(nearest)))
}

/// The layer that is drawn, and the one that it lies in front of.
#[derive(Clone, Copy)]
struct Layer<'a> {
    into: Visibility<'a>,
    opaque: Option<&'a Buffer>,
}

fn index_args_offset(cut: &Clusters<'_>, bin: u32) -> u64 {
    u64::from(cut.set * BINS + bin) * size_of::<IndexArgs>() as u64
}

fn write_class_indices(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    cut: &Clusters<'_>,
    class: u32,
) -> Result<(), GpuError> {
    let (view, buffers) = (cut.view(), &cut.view().buffers.raster);
    let Some(kernel) = &view.kernels.raster.indices else { return Ok(()) };
    for bin in view.setup.hardware_bins().filter(|bin| bin / BINS_IN_CLASS == class) {
        let inputs = write_indices::Inputs {
            draw_set: cut.set,
            bin,
            index_room: buffers.index_room,
            pool: scene.pool,
            cut: &view.uniforms.cut,
            view: cut.camera,
            visible_instances: cut.instances.list,
            visible_clusters: cut.list,
            cut_counts: cut.counts,
            bins: cut.bins,
            index_args: buffers.index_args.buffer(),
            indices: buffers.indices.buffer(),
        };
        kernel.dispatch(graph, indirect(cut.draw_args, cut.set * BINS + bin), inputs)?;
    }
    Ok(())
}

/// Starts the indexed draws of a view's frame empty, each bin with a part of the index buffer.
pub(super) fn reset_indices(graph: &mut Graph, view: &ViewInputs<'_>) -> Result<(), GpuError> {
    let Some(index_args) = view.buffers.raster.index_args.get() else { return Ok(()) };
    graph.pass(c"upload");
    let unindexed_vertices = 3 * MAX_CLUSTER_TRIANGLES as u32;
    let mut args = [IndexArgs { instance_count: 1, unindexed_vertices, ..IndexArgs::zeroed() }; BINS as usize];
    for (nth, bin) in (0..).zip(view.setup.hardware_bins()) {
        args[bin as usize].first_index = nth * view.buffers.raster.indices_in_bin();
    }
    graph.upload(index_args, 0, bytemuck::cast_slice(&[args; DRAW_RESCUE as usize]))
}

fn draw_class(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    cut: &Clusters<'_>,
    class: u32,
    Layer { into: Visibility(visibility), opaque }: Layer<'_>,
) -> Result<(), GpuError> {
    let &SceneInputs { pool, materials, edited_parts, textures, texture_slots, byte_pool, block_pool, .. } = scene;
    let (view, buffers, kernels) = (cut.view(), &cut.view().buffers.raster, &cut.view().kernels.raster);
    let texture_demand = buffers.texture_demand.get();
    let [fragments, fragment_lists, fragment_args] =
        [&buffers.fragments, &buffers.fragment_lists, &buffers.fragment_args]
            .map(|store| store.get().filter(|_| class == CLASS_BLENDED));
    if let Some(kernel) = &kernels.compute[class as usize] {
        let bin = class * BINS_IN_CLASS + BIN_COMPUTE;
        let inputs = raster_compute::Inputs {
            draw_set: cut.set,
            bin,
            pool,
            materials,
            edited_parts,
            textures,
            texture_slots,
            byte_pool,
            block_pool,
            texture_demand,
            cut: &view.uniforms.cut,
            view: cut.camera,
            visible_instances: cut.instances.list,
            visible_clusters: cut.list,
            cut_counts: cut.counts,
            bins: cut.bins,
            opaque,
            fragment_room: view.setup.fragment_room,
            fragments,
            fragment_lists,
            fragment_args,
            visibility,
            overdraw: buffers.overdraw.get(),
            windings: buffers.windings.get(),
        };
        kernel.dispatch(graph, indirect(cut.draw_args, cut.set * BINS + bin), inputs)?;
    }
    let Some(kernel) = &kernels.hardware[class as usize] else { return Ok(()) };
    let spare = graph.gpu().info().max_viewport_side.saturating_sub(cut.camera.size[0].max(cut.camera.size[1]));
    let guard_band = MAX_COMPUTE_EDGE.min(spare / 2);
    for names_triangles in 0..=u32::from(!view.setup.has_atomics_64 && !view.setup.is_shadow()) {
        for bin in view.setup.hardware_bins().filter(|bin| bin / BINS_IN_CLASS == class) {
            for (primitives, first_unindexed) in draws_of(cut, bin) {
                let inputs = raster_hardware::Inputs {
                    draw_set: cut.set,
                    bin,
                    first_unindexed,
                    guard_band,
                    names_triangles,
                    pool,
                    materials,
                    edited_parts,
                    textures,
                    texture_slots,
                    byte_pool,
                    block_pool,
                    texture_demand,
                    cut: &view.uniforms.cut,
                    view: cut.camera,
                    visible_instances: cut.instances.list,
                    visible_clusters: cut.list,
                    cut_counts: cut.counts,
                    bins: cut.bins,
                    opaque,
                    fragment_room: if names_triangles == 0 { view.setup.fragment_room } else { 0 },
                    fragments,
                    fragment_lists,
                    fragment_args,
                    visibility,
                    overdraw: buffers.overdraw.get(),
                    windings: buffers.windings.get(),
                };
                let (attachments, culls_back_faces) =
                    (Attachments::None(cut.camera.size), bin % BINS_IN_CLASS == BIN_ONE_SIDED);
                kernel.draw(graph, Draw { primitives, attachments, guard_band, culls_back_faces }, inputs)?;
            }
        }
    }
    Ok(())
}

/// The draws of a bin, each with its first cluster if it has no indices.
fn draws_of<'a>(cut: &Clusters<'a>, bin: u32) -> ArrayVec<(Primitives<'a>, u32), 2> {
    let buffers = &cut.view().buffers.raster;
    let Some((args, indices)) = buffers.index_args.get().zip(buffers.indices.get()) else {
        let offset = u64::from(cut.set * BINS + bin) * size_of::<DispatchArgs>() as u64;
        return [(Primitives::Mesh(cut.draw_args, offset), NONE)].into_iter().collect();
    };
    let indexed = index_args_offset(cut, bin);
    let unindexed = indexed + offset_of!(IndexArgs, unindexed_vertices) as u64;
    [(Primitives::Indexed(args, indexed, indices), NONE), (Primitives::Unindexed(args, unindexed), buffers.index_room)]
        .into()
}
