//! From linear light to the picture, and from there into the caller's images.

use vgeo_gpu::ash::vk::Format;
use vgeo_gpu::{Attachments, Draw, GpuError, Graph, Groups, Image, Primitives};
use vgeo_shaders::kernels::{accumulate, fxaa, outline, tone_map, write_colour, write_depth};

use super::pipelines::{Compiled, Formats};
use super::raster::Layers;
use super::shade::{Light, Pixels};
use super::{HDR_FORMAT, Pipelines, Setup};

pub(crate) struct Kernels {
    tone_map: Option<Compiled<tone_map::Variant>>,
    /// For a view that rests, and for one that moves.
    accumulate: Option<[Compiled<accumulate::Variant>; 2]>,
    fxaa: Option<Compiled<fxaa::Variant>>,
    outline: Option<Compiled<outline::Variant>>,
    colour: Option<Compiled<write_colour::Variant>>,
    depth: Option<Compiled<write_depth::Variant>>,
}

impl Kernels {
    pub fn new(pipelines: &mut Pipelines, setup: &Setup) -> Self {
        let (tone_map, fxaa) = match setup.is_tiled() {
            true => (tone_map::Source::Tiled, fxaa::Source::Tiled),
            false => (tone_map::Source::Plain, fxaa::Source::Plain),
        };
        let colour = setup.colour_target.map(|colour| {
            let source = if colour == HDR_FORMAT { write_colour::Source::Hdr } else { write_colour::Source::Picture };
            let is_srgb = matches!(colour, Format::R8G8B8A8_SRGB | Format::B8G8R8A8_SRGB);
            pipelines.get_for(write_colour::Variant { source, is_srgb }, Formats { colour, ..Formats::default() })
        });
        let depth = setup
            .depth_target
            .map(|depth| pipelines.get_for(write_depth::Variant {}, Formats { depth, ..Formats::default() }));
        let mut accumulate = |source| pipelines.get_if(setup.accumulates, accumulate::Variant { source });
        let accumulate = accumulate(accumulate::Source::Still).zip(accumulate(accumulate::Source::Moving));
        Self {
            accumulate: accumulate.map(Into::into),
            tone_map: pipelines.get_if(setup.has_picture() && setup.has_hdr(), tone_map::Variant { source: tone_map }),
            fxaa: pipelines.get_if(setup.has_picture() && setup.antialiases, fxaa::Variant { source: fxaa }),
            outline: pipelines.get_if(setup.has_picture() && setup.outlines, outline::Variant {}),
            colour,
            depth,
        }
    }
}

/// Tone-maps, anti-aliases and outlines. `None` for a view that has no picture of bytes.
pub(super) fn picture<'a>(
    graph: &mut Graph,
    layers: &Layers<'a>,
    light: &Light<'_>,
) -> Result<Option<&'a Image>, GpuError> {
    let (view, images, kernels) =
        (layers.cut.view(), &layers.cut.view().buffers.colour, &layers.cut.view().kernels.post);
    let Some(picture) = &images.picture else { return Ok(None) };
    let (Pixels { groups, tile_args, tiles }, camera) = (light.pixels, &view.uniforms.seeing);
    let (visibility, nearer) = (layers.opaque.0, layers.blended.map(|layer| layer.0));
    let aliased = images.aliased.as_ref().unwrap_or(picture);
    if let Some((kernel, hdr)) = kernels.tone_map.as_ref().zip(light.hdr) {
        graph.pass(c"tone_map");
        kernel.dispatch(graph, groups, tone_map::Inputs { view: camera, tile_args, tiles, hdr, picture: aliased })?;
    }
    if let Some([still, moving]) = &kernels.accumulate {
        // An outline is jittered like all else, and is steady only in the mean.
        outline(graph, layers, aliased)?;
        let (past, accumulated, temporal) =
            (images.past.buffer(), images.accumulated.buffer(), &view.uniforms.temporal);
        let inputs =
            accumulate::Inputs { view: camera, temporal, visibility, nearer, past, accumulated, aliased, picture };
        let [x, y] = view.setup.tiles();
        graph.pass(c"temporal");
        if view.steps.reprojects { moving } else { still }.dispatch(graph, Groups::Direct(x, y), inputs)?;
    }
    if let Some(kernel) = kernels.fxaa.as_ref().filter(|_| view.steps.has_fxaa) {
        let (takes_all, visibility) = (view.setup.covers_all_tiles().into(), Some(visibility));
        graph.pass(c"antialias");
        if view.setup.accumulates {
            graph.copy_image(picture, aliased);
        }
        let inputs = fxaa::Inputs { takes_all, view: camera, tile_args, tiles, visibility, nearer, aliased, picture };
        kernel.dispatch(graph, groups, inputs)?;
    }
    if !view.setup.accumulates {
        outline(graph, layers, picture)?;
    }
    Ok(Some(picture))
}

fn outline(graph: &mut Graph, layers: &Layers<'_>, picture: &Image) -> Result<(), GpuError> {
    let view = layers.cut.view();
    let Some(kernel) = &view.kernels.post.outline else { return Ok(()) };
    let inputs = outline::Inputs {
        view: &view.uniforms.seeing,
        visible_instances: layers.cut.instances.list,
        visible_clusters: layers.cut.list,
        outlined: view.buffers.colour.outlined.buffer(),
        visibility: layers.opaque.0,
        nearer: layers.blended.map(|layer| layer.0),
        picture,
    };
    let [x, y] = view.setup.tiles();
    graph.pass(c"outline");
    kernel.dispatch(graph, Groups::Direct(x, y), inputs)
}

pub(super) fn write_targets(
    graph: &mut Graph,
    layers: &Layers<'_>,
    light: &Light<'_>,
    picture: Option<&Image>,
) -> Result<(), GpuError> {
    let view = layers.cut.view();
    let whole =
        |attachments| Draw { primitives: Primitives::FullScreen, attachments, guard_band: 0, culls_back_faces: false };
    graph.pass(c"target");
    if let Some((kernel, image)) = view.kernels.post.colour.as_ref().zip(view.colour_target) {
        kernel.draw(graph, whole(Attachments::Colour(image)), write_colour::Inputs { hdr: light.hdr, picture })?;
    }
    if let Some((kernel, (image, _))) = view.kernels.post.depth.as_ref().zip(view.depth_target) {
        let inputs = write_depth::Inputs { view: &view.uniforms.seeing, visibility: layers.opaque.0 };
        kernel.draw(graph, whole(Attachments::Depth(image)), inputs)?;
    }
    Ok(())
}
