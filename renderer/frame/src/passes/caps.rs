//! Fills the cuts that sections make through solids. `shaders/common/caps.glsl` has the method.

use vgeo_gpu::{GpuError, Graph, Groups};
use vgeo_shaders::kernels::{close_caps, paint_caps};

use super::pipelines::Compiled;
use super::raster::Visibility;
use super::{Pipelines, ViewInputs};

pub(crate) struct Kernels {
    close: Compiled<close_caps::Variant>,
    paint: Compiled<paint_caps::Variant>,
}

impl Kernels {
    pub fn new(pipelines: &mut Pipelines) -> Self {
        Self { close: pipelines.get(close_caps::Variant {}), paint: pipelines.get(paint_caps::Variant {}) }
    }
}

/// Gives the opaque layer the caps' depths.
pub(super) fn close(graph: &mut Graph, view: &ViewInputs<'_>, opaque: Visibility<'_>) -> Result<(), GpuError> {
    let Some(kernels) = &view.kernels.caps else { return Ok(()) };
    let ([x, y], windings) = (view.setup.tiles(), view.buffers.raster.windings.buffer());
    graph.pass(c"caps");
    let inputs = close_caps::Inputs { view: &view.uniforms.seeing, visibility: opaque.0, windings };
    kernels.close.dispatch(graph, Groups::Direct(x, y), inputs)
}

/// Gives them their colour, once that layer has been shaded.
pub(super) fn paint(graph: &mut Graph, view: &ViewInputs<'_>) -> Result<(), GpuError> {
    let Some((kernels, hdr)) = view.kernels.caps.as_ref().zip(view.buffers.colour.hdr.as_ref()) else { return Ok(()) };
    let ([x, y], windings) = (view.setup.tiles(), view.buffers.raster.windings.buffer());
    graph.pass(c"caps");
    kernels.paint.dispatch(
        graph,
        Groups::Direct(x, y),
        paint_caps::Inputs { view: &view.uniforms.seeing, windings, hdr },
    )
}
