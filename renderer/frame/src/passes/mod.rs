//! The passes of a frame, in their order. Each is a function from typed inputs to typed outputs; the graph derives the
//! barriers, and lets passes that do not depend on each other share one.

mod buffers;
mod caps;
mod catalogue;
mod cull;
mod cut;
mod far;
pub(crate) mod feedback;
mod hzb;
mod inputs;
mod occlusion;
mod pipelines;
mod post;
mod raster;
mod rescue;
mod setup;
mod shade;
mod tuning;

use std::ffi::CStr;

use vgeo_gpu::{GpuError, Graph};

pub(crate) use buffers::ViewBuffers;
pub use catalogue::{CompiledKernel, compile_kernels};
use cut::{Clusters, Phase};
pub(crate) use inputs::{Kernels, PerShadow, PerView, SceneInputs, Steps, Uniforms, ViewInputs};
pub(crate) use pipelines::Pipelines;
use raster::Layers;
pub(crate) use setup::{HDR_FORMAT, Setup};
pub(crate) use tuning::Tuning;

/// Adds a frame of some views whose cuts have one shape, so that each dispatch of the cut serves them all.
pub(crate) fn frame(graph: &mut Graph, scene: &SceneInputs<'_>, views: &[ViewInputs<'_>]) -> Result<(), GpuError> {
    views.iter().try_for_each(|view| raster::reset_indices(graph, view))?;
    let instances = cull::cull_instances(graph, scene, views)?;
    let mut cuts = cut::cut(graph, scene, &instances, Phase::Early)?;
    if views[0].setup.has_occlusion {
        for early in &cuts {
            let visibility = raster::clear_opaque(graph, early)?;
            raster::raster(graph, scene, early, visibility)?;
            hzb::build_hzb(graph, early.view(), visibility)?;
        }
        cuts = cut::cut(graph, scene, &instances, Phase::Late)?;
    }
    rescue::rescue_overflow(graph, scene, &cuts)?;
    feedback::list_requests(graph, views)?;
    for cut in &cuts {
        far::sort_far_cells(graph, scene, cut)?;
        shade::paint_backdrop(graph, scene, cut.view())?;
        if cut.view().steps.is_shown {
            let layers = visibility(graph, scene, cut)?;
            let ambient = occlusion::ambient_occlusion(graph, &layers)?;
            let light = shade::shade(graph, scene, &layers, ambient)?;
            let picture = post::picture(graph, &layers, &light)?;
            post::write_targets(graph, &layers, &light, picture)?;
        }
        feedback::measure_depths(graph, cut.view())?;
        feedback::read_back(graph, cut);
    }
    Ok(())
}

/// The same for shadow views, whose passes are timed apart. They share the barriers of the frame that reads them.
pub(crate) fn shadows(graph: &mut Graph, scene: &SceneInputs<'_>, views: &[ViewInputs<'_>]) -> Result<(), GpuError> {
    let rename = |pass: &'static CStr| match pass.to_bytes() {
        b"clear" | b"raster" | b"far" => c"shadow_raster",
        b"hzb" => c"shadow_hzb",
        _ => c"shadow_cut",
    };
    graph.renamed(rename, |graph| frame(graph, scene, views))
}

/// Draws what is left of a finished cut, and all that goes over it.
fn visibility<'a>(graph: &mut Graph, scene: &SceneInputs<'_>, cut: &Clusters<'a>) -> Result<Layers<'a>, GpuError> {
    let (view, setup) = (cut.view(), cut.view().setup);
    let cut = if setup.is_frozen { cut::rebin(graph, scene, cut, cut::Which::All)? } else { *cut };
    let opaque = match setup.has_occlusion && !setup.is_frozen {
        true => raster::clear_if_failed(graph, &cut)?,
        false => raster::clear_opaque(graph, &cut)?,
    };
    raster::raster(graph, scene, &cut, opaque)?;
    far::draw_impostors(graph, scene, &cut, opaque)?;
    caps::close(graph, view, opaque)?;
    if setup.has_hzb() && !setup.has_occlusion {
        hzb::build_hzb(graph, view, opaque)?;
    }
    let blended = raster::raster_blended(graph, scene, &cut, opaque)?;
    let culled = raster::clear_culled(graph, view);
    if let Some(layer) = culled {
        let removed = cut::rebin(graph, scene, &cut, cut::Which::Culled)?;
        raster::raster(graph, scene, &removed, layer)?;
    }
    Ok(Layers { cut, opaque, blended, culled })
}
