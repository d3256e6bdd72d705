//! From the opaque layer to how open each of its pixels is to the light from all round.

use vgeo_gpu::{Buffer, GpuError, Graph, Groups};
use vgeo_shaders::constants::TILE;
use vgeo_shaders::kernels::{blur_occlusion, find_occlusion};

use super::Pipelines;
use super::pipelines::Compiled;
use super::raster::Layers;

pub(crate) struct Kernels {
    find: Compiled<find_occlusion::Variant>,
    blur: Compiled<blur_occlusion::Variant>,
}

impl Kernels {
    pub fn new(pipelines: &mut Pipelines) -> Self {
        Self { find: pipelines.get(find_occlusion::Variant {}), blur: pipelines.get(blur_occlusion::Variant {}) }
    }
}

/// `None` for a view that has none.
pub(super) fn ambient_occlusion<'a>(graph: &mut Graph, layers: &Layers<'a>) -> Result<Option<&'a Buffer>, GpuError> {
    let (inputs, buffers) = (layers.cut.view(), &layers.cut.view().buffers.colour);
    let Some(kernels) = &inputs.kernels.occlusion else { return Ok(None) };
    let (view, shading, visibility) = (&inputs.uniforms.seeing, &inputs.uniforms.shading, layers.opaque.0);
    let (noisy_ambient, ambient) = (buffers.noisy_ambient.buffer(), buffers.ambient.buffer());
    let [x, y] = inputs.setup.size.map(|side| side.div_ceil(2 * TILE));
    let squares = Groups::Direct(x, y);
    graph.pass(c"ambient_occlusion");
    kernels.find.dispatch(graph, squares, find_occlusion::Inputs { view, shading, visibility, noisy_ambient })?;
    kernels.blur.dispatch(graph, squares, blur_occlusion::Inputs { view, shading, noisy_ambient, ambient })?;
    Ok(Some(ambient))
}
