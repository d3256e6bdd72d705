//! From the visibility buffers to linear light.

use vgeo_gpu::{Buffer, GpuError, Graph, Groups, Image};
use vgeo_shaders::kernels::{blend_fragments, find_tiles, overlay, paint_backdrop, shade, shade_fragments};

use super::buffers::TileList;
use super::pipelines::{Compiled, NO_WORK, indirect, over};
use super::raster::{Layers, Visibility};
use super::{Pipelines, SceneInputs, Setup, ViewInputs, caps};

pub(crate) struct Kernels {
    opaque: LayerKernels,
    blended: Option<LayerKernels>,
    fragments: Option<FragmentKernels>,
    tiled: Option<TiledKernels>,
}

struct FragmentKernels {
    shade: Compiled<shade_fragments::Variant>,
    blend: Compiled<blend_fragments::Variant>,
}

struct LayerKernels {
    shade: Compiled<shade::Variant>,
    overlay: Option<Compiled<overlay::Variant>>,
}

struct TiledKernels {
    backdrop: Compiled<paint_backdrop::Variant>,
    of_all_layers: Compiled<find_tiles::Variant>,
    of_one_layer: Compiled<find_tiles::Variant>,
}

impl Kernels {
    pub fn new(pipelines: &mut Pipelines, setup: &Setup) -> Self {
        let (source, overlay_source) = match (setup.is_tiled(), setup.has_hdr()) {
            (true, true) => (shade::Source::Tiled, overlay::Source::Tiled),
            (true, false) => (shade::Source::TiledToneMapped, overlay::Source::Tiled),
            (false, _) => (shade::Source::Plain, overlay::Source::Plain),
        };
        let &Setup { has_textures, texturing, sky, .. } = setup;
        let (has_overlay, has_effects) = (setup.has_overlay(), setup.has_effects());
        let mut layer = |is_opaque| LayerKernels {
            shade: pipelines.get(shade::Variant { source, is_opaque, has_textures, texturing, sky, has_effects }),
            overlay: pipelines
                .get_if(has_overlay, overlay::Variant { source: overlay_source, is_opaque, has_textures, texturing }),
        };
        let has_layers = setup.has_blending || setup.has_culled_layer();
        let (opaque, blended) = (layer(true), has_layers.then(|| layer(false)));
        let mut fragments = || {
            let shade = shade_fragments::Variant { is_opaque: false, has_textures, texturing, sky, has_effects };
            let source = if setup.is_tiled() { blend_fragments::Source::Tiled } else { blend_fragments::Source::Plain };
            FragmentKernels { shade: pipelines.get(shade), blend: pipelines.get(blend_fragments::Variant { source }) }
        };
        let fragments = setup.has_blending.then(&mut fragments);
        let mut tiled = || TiledKernels {
            backdrop: pipelines.get(paint_backdrop::Variant { sky: setup.sky }),
            of_all_layers: pipelines.get(find_tiles::Variant { with_nearer: setup.has_blending }),
            of_one_layer: pipelines.get(find_tiles::Variant { with_nearer: false }),
        };
        Self { opaque, blended, fragments, tiled: setup.is_tiled().then(&mut tiled) }
    }
}

/// The pixels that a pass visits: those of some tiles, or with no list, all.
#[derive(Clone, Copy)]
pub(super) struct Pixels<'a> {
    pub groups: Groups<'a>,
    pub tile_args: Option<&'a Buffer>,
    pub tiles: Option<&'a Buffer>,
}

/// A view's shaded layers.
pub(super) struct Light<'a> {
    /// `None` if shading made the picture itself, or if the view has no colour.
    pub hdr: Option<&'a Image>,
    /// Where there is more than backdrop.
    pub pixels: Pixels<'a>,
}

pub(super) fn shade<'a>(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    layers: &Layers<'a>,
    ambient: Option<&Buffer>,
) -> Result<Light<'a>, GpuError> {
    let (view, images) = (layers.cut.view(), &layers.cut.view().buffers.colour);
    let [x, y] = view.setup.tiles();
    let all = Pixels { groups: Groups::Direct(x, y), tile_args: None, tiles: None };
    let mut light = Light { hdr: images.hdr.as_ref(), pixels: all };
    let Some(kernels) = &view.kernels.shade else { return Ok(light) };
    if let Some((tiled, backdrop)) = kernels.tiled.as_ref().zip(images.backdrop.as_ref()) {
        graph.pass(c"backdrop");
        images.aliased.iter().chain(&images.picture).for_each(|image| graph.copy_image(backdrop, image));
        let wanted = find_tiles::Inputs {
            takes_all: view.setup.covers_all_tiles().into(),
            nearer: layers.blended.map(|layer| layer.0),
            ..tiles_of(view, layers.opaque, &images.tiles[0])
        };
        light.pixels = list_tiles(graph, view, &tiled.of_all_layers, wanted)?;
    }
    shade_layer(graph, scene, layers, &kernels.opaque, layers.opaque, ambient, light.pixels)?;
    caps::paint(graph, view)?;
    let Some(kernel) = &kernels.blended else { return Ok(light) };
    let blended = layers.blended.map(|layer| (layer, kernels.fragments.as_ref()));
    for (layer, behind) in blended.into_iter().chain(layers.culled.map(|layer| (layer, None))) {
        let pixels = match &kernels.tiled {
            Some(tiled) => list_tiles(graph, view, &tiled.of_one_layer, tiles_of(view, layer, &images.tiles[1]))?,
            None => all,
        };
        behind.map_or(Ok(()), |behind| blend_behind(graph, scene, layers, behind, layer, pixels))?;
        shade_layer(graph, scene, layers, kernel, layer, None, pixels)?;
    }
    Ok(light)
}

fn shade_layer(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    layers: &Layers<'_>,
    kernels: &LayerKernels,
    Visibility(visibility): Visibility<'_>,
    ambient: Option<&Buffer>,
    Pixels { groups, tile_args, tiles }: Pixels<'_>,
) -> Result<(), GpuError> {
    let &SceneInputs {
        pool,
        materials,
        textures,
        texture_slots,
        byte_pool,
        block_pool,
        data_pool,
        instances,
        slot_times,
        ..
    } = scene;
    let (uniforms, buffers) = (layers.cut.view().uniforms, layers.cut.view().buffers);
    let (visible_instances, visible_clusters, hdr) =
        (layers.cut.instances.list, layers.cut.list, buffers.colour.hdr.as_ref());
    let texture_demand = buffers.raster.texture_demand.get();
    let inputs = shade::Inputs {
        radiance: scene.radiance,
        panorama: scene.panorama,
        shadows: &uniforms.shadows,
        shadow_maps: &layers.cut.view().shadow_maps,
        ambient,
        pool,
        materials,
        textures,
        texture_slots,
        byte_pool,
        block_pool,
        data_pool,
        texture_demand,
        view: &uniforms.seeing,
        shading: &uniforms.shading,
        visible_instances,
        visible_clusters,
        visibility,
        tile_args,
        tiles,
        hdr,
        picture: buffers.colour.aliased.as_ref().or(buffers.colour.picture.as_ref()),
    };
    graph.pass(c"shade");
    kernels.shade.dispatch(graph, groups, inputs)?;
    let Some((kernel, hdr)) = kernels.overlay.as_ref().zip(hdr) else { return Ok(()) };
    let inputs = overlay::Inputs {
        pool,
        materials,
        textures,
        texture_slots,
        byte_pool,
        block_pool,
        data_pool,
        texture_demand,
        instances,
        slot_times,
        cut: &uniforms.cut,
        view: &uniforms.seeing,
        shading: &uniforms.shading,
        visible_instances,
        visible_clusters,
        visibility,
        overdraw: buffers.raster.overdraw.get(),
        hzb: buffers.raster.hzb.get(),
        tile_args,
        tiles,
        hdr,
    };
    graph.pass(c"overlay");
    kernel.dispatch(graph, groups, inputs)
}

/// Shades the blended surfaces that lie behind the nearest, and blends them over the opaque light.
fn blend_behind(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    layers: &Layers<'_>,
    kernels: &FragmentKernels,
    Visibility(nearest): Visibility<'_>,
    Pixels { groups, tile_args, tiles }: Pixels<'_>,
) -> Result<(), GpuError> {
    let (&SceneInputs { pool, materials, textures, texture_slots, byte_pool, block_pool, data_pool, .. }, view) =
        (scene, layers.cut.view());
    let buffers = &view.buffers.raster;
    let (fragments, fragment_lists) = (buffers.fragments.buffer(), buffers.fragment_lists.buffer());
    let texture_demand = buffers.texture_demand.get();
    let inputs = shade_fragments::Inputs {
        radiance: scene.radiance,
        panorama: scene.panorama,
        shadows: &view.uniforms.shadows,
        shadow_maps: &view.shadow_maps,
        ambient: None,
        fragment_room: view.setup.fragment_room,
        pool,
        materials,
        textures,
        texture_slots,
        byte_pool,
        block_pool,
        data_pool,
        texture_demand,
        view: &view.uniforms.seeing,
        shading: &view.uniforms.shading,
        visible_instances: layers.cut.instances.list,
        visible_clusters: layers.cut.list,
        visibility: nearest,
        fragments,
        fragment_lists,
        fragment_args: buffers.fragment_args.buffer(),
    };
    graph.pass(c"shade");
    kernels.shade.dispatch(graph, indirect(inputs.fragment_args, 0), inputs)?;
    let hdr = view.buffers.colour.hdr.as_ref().expect("blending takes the HDR image");
    let inputs =
        blend_fragments::Inputs { view: &view.uniforms.seeing, fragments, fragment_lists, hdr, tile_args, tiles };
    graph.pass(c"blend");
    kernels.blend.dispatch(graph, groups, inputs)
}

/// Paints the image that a tiled view's pictures start from, if it is out of date.
pub(super) fn paint_backdrop(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    view: &ViewInputs<'_>,
) -> Result<(), GpuError> {
    let tiled = view.kernels.shade.as_ref().and_then(|kernels| kernels.tiled.as_ref());
    let Some((kernels, picture)) =
        tiled.zip(view.buffers.colour.backdrop.as_ref()).filter(|_| view.steps.paints_backdrop)
    else {
        return Ok(());
    };
    let [x, y] = view.setup.tiles();
    let (&SceneInputs { radiance, panorama, .. }, shading) = (scene, &view.uniforms.shading);
    let inputs = paint_backdrop::Inputs { radiance, panorama, view: &view.uniforms.seeing, shading, picture };
    graph.pass(c"backdrop");
    kernels.backdrop.dispatch(graph, Groups::Direct(x, y), inputs)
}

fn tiles_of<'a>(view: &ViewInputs<'a>, layer: Visibility<'a>, list: &'a TileList) -> find_tiles::Inputs<'a> {
    let (tile_args, tiles) = (list.args.buffer(), list.tiles.buffer());
    find_tiles::Inputs {
        takes_all: 0,
        view: &view.uniforms.seeing,
        visibility: layer.0,
        nearer: None,
        tile_args,
        tiles,
    }
}

fn list_tiles<'a>(
    graph: &mut Graph,
    view: &ViewInputs<'_>,
    kernel: &Compiled<find_tiles::Variant>,
    inputs: find_tiles::Inputs<'a>,
) -> Result<Pixels<'a>, GpuError> {
    graph.pass(c"tiles");
    graph.upload(inputs.tile_args, 0, bytemuck::bytes_of(&NO_WORK))?;
    kernel.dispatch(graph, over(view.setup.tiles().iter().product()), inputs)?;
    Ok(Pixels { groups: indirect(inputs.tile_args, 0), tile_args: Some(inputs.tile_args), tiles: Some(inputs.tiles) })
}
