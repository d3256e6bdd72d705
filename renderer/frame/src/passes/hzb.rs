//! From a visibility buffer to its HZB.

use vgeo_gpu::{GpuError, Graph, Groups};
use vgeo_shaders::kernels::build_hzb::{Inputs, Source, Variant};

use super::pipelines::Compiled;
use super::raster::Visibility;
use super::{Pipelines, Setup, Tuning, ViewInputs};

pub(crate) struct Kernels {
    from_pixels: Option<Compiled<Variant>>,
    from_mip: Option<Compiled<Variant>>,
}

impl Kernels {
    pub fn new(pipelines: &mut Pipelines, setup: &Setup) -> Self {
        let source = if setup.tuning == Tuning::Software { Source::Software } else { Source::Gpu };
        Self {
            from_pixels: pipelines.get_if(setup.has_hzb(), Variant { source, from_pixels: true }),
            from_mip: pipelines.get_if(setup.has_hzb(), Variant { source, from_pixels: false }),
        }
    }
}

/// Replaces the view's HZB, which this frame's second phase and the next frame's first one read.
pub(super) fn build_hzb(graph: &mut Graph, view: &ViewInputs<'_>, from: Visibility<'_>) -> Result<(), GpuError> {
    let (mips_at_once, workgroup_side) = if view.setup.tuning == Tuning::Software { (2, 8) } else { (6, 16) };
    graph.pass(c"hzb");
    for mip in (0..view.setup.mips()).step_by(mips_at_once) {
        let kernel = if mip == 0 { &view.kernels.hzb.from_pixels } else { &view.kernels.hzb.from_mip };
        let [x, y] = view.setup.mip_size(mip + 1).map(|side| side.div_ceil(workgroup_side));
        let (uniforms, hzb) = (view.uniforms, view.buffers.raster.hzb.buffer());
        let inputs = Inputs { mip, cut: &uniforms.cut, view: &uniforms.culling, visibility: from.0, hzb };
        kernel.as_ref().expect("the setup asks for it").dispatch(graph, Groups::Direct(x, y), inputs)?;
    }
    Ok(())
}
