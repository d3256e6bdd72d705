//! What the passes of a frame start from.

use arrayvec::ArrayVec;
use vgeo_gpu::{Buffer, Image, MAX_VIEWS, Sampler};
use vgeo_shaders::constants::MAX_SHADOW_VIEWS;
use vgeo_shaders::layout::{CutUniforms, ShadingUniforms, ShadowUniforms, TemporalUniforms, ViewUniforms};

use super::{Pipelines, Setup, ViewBuffers, cull, cut, far, feedback, hzb, occlusion, post, raster, rescue, shade};
use crate::scene::GpuScene;
use crate::streaming::Streaming;

/// One for each of the views whose cuts share their dispatches.
pub(crate) type PerView<T> = ArrayVec<T, MAX_VIEWS>;

/// One for each shadow view of a picture, from the finest.
pub(crate) type PerShadow<T> = ArrayVec<T, { MAX_SHADOW_VIEWS as usize }>;

/// What the GPU holds of the world. `shaders/src/resources.rs` says what each of these is.
pub(crate) struct SceneInputs<'a> {
    pub pool: &'a Buffer,
    pub page_table: &'a Buffer,
    pub slot_times: &'a Buffer,
    pub nodes: &'a Buffer,
    pub meshes: &'a Buffer,
    pub solids: Option<&'a Buffer>,
    pub materials: &'a Buffer,
    pub instances: &'a Buffer,
    pub members: &'a Buffer,
    pub blocks: &'a Buffer,
    pub objects: &'a Buffer,
    pub edited_parts: Option<&'a Buffer>,
    pub impostors: &'a Buffer,
    pub sprites: Option<&'a Buffer>,
    pub textures: Option<&'a Buffer>,
    pub texture_slots: Option<&'a Buffer>,
    pub byte_pool: (&'a Image, &'a Sampler),
    pub block_pool: (&'a Image, &'a Sampler),
    pub data_pool: (&'a Image, &'a Sampler),
    pub radiance: (&'a Image, &'a Sampler),
    pub panorama: (&'a Image, &'a Sampler),
}

impl<'a> SceneInputs<'a> {
    /// Both have been updated.
    pub fn new(scene: &'a GpuScene, streaming: &'a Streaming) -> Self {
        let [byte_pool, block_pool, data_pool] = streaming.textures.images();
        let environment = scene.environment.as_ref().expect("it has been updated");
        Self {
            pool: streaming.residency.pool().buffer(),
            page_table: streaming.residency.page_table.buffer(),
            slot_times: streaming.residency.slot_times.buffer(),
            nodes: scene.models.nodes.buffer(),
            meshes: scene.models.meshes.buffer(),
            solids: scene.models.solids.get(),
            materials: scene.models.materials.buffer(),
            instances: scene.instances.instances.buffer(),
            members: scene.instances.members.buffer(),
            blocks: scene.instances.blocks.buffer(),
            objects: scene.instances.objects.buffer(),
            edited_parts: scene.instances.edited_parts.get(),
            impostors: scene.instances.impostors.table.buffer(),
            sprites: scene.instances.impostors.sprites.get(),
            textures: streaming.textures.table.textures.get(),
            texture_slots: streaming.textures.table.slots.get(),
            byte_pool,
            block_pool,
            data_pool,
            radiance: (&environment.radiance, &environment.sampler),
            panorama: (&environment.panorama, &environment.sampler),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Uniforms {
    pub cut: CutUniforms,
    /// Of the camera that the cut is made for.
    pub culling: ViewUniforms,
    /// Of the camera that it is seen through.
    pub seeing: ViewUniforms,
    pub shading: ShadingUniforms,
    pub shadows: ShadowUniforms,
    pub temporal: TemporalUniforms,
}

/// The passes that come and go from one frame to the next.
#[derive(Clone, Copy)]
pub(crate) struct Steps {
    /// False if only the cut's requests are wanted.
    pub is_shown: bool,
    pub paints_backdrop: bool,
    pub measures_depths: bool,
    /// The samples before this one were taken through another camera.
    pub reprojects: bool,
    pub has_fxaa: bool,
}

/// One view's part of a frame.
pub(crate) struct ViewInputs<'a> {
    pub setup: &'a Setup,
    pub kernels: &'a Kernels,
    pub uniforms: &'a Uniforms,
    pub buffers: &'a ViewBuffers,
    pub read_back: &'a feedback::ReadBack,
    pub colour_target: Option<&'a Image>,
    pub depth_target: Option<(&'a Image, &'a Sampler)>,
    pub shadow_maps: PerShadow<&'a Buffer>,
    pub steps: Steps,
}

/// Every pipeline that a view's frame runs. Recording has these and no compiler, so it cannot wait for one.
pub(crate) struct Kernels {
    pub cull: cull::Kernels,
    pub cut: cut::Kernels,
    pub rescue: rescue::Kernels,
    pub raster: raster::Kernels,
    pub caps: Option<super::caps::Kernels>,
    pub hzb: hzb::Kernels,
    pub far: Option<far::Kernels>,
    pub occlusion: Option<occlusion::Kernels>,
    pub shade: Option<shade::Kernels>,
    pub post: post::Kernels,
    pub feedback: feedback::Kernels,
}

impl Kernels {
    pub fn new(pipelines: &mut Pipelines, setup: &Setup) -> Self {
        Self {
            cull: cull::Kernels::new(pipelines, setup),
            cut: cut::Kernels::new(pipelines, setup),
            rescue: rescue::Kernels::new(pipelines, setup),
            raster: raster::Kernels::new(pipelines, setup),
            caps: setup.has_caps.then(|| super::caps::Kernels::new(pipelines)),
            hzb: hzb::Kernels::new(pipelines, setup),
            far: setup.has_impostors().then(|| far::Kernels::new(pipelines, setup)),
            occlusion: setup.has_ambient_occlusion.then(|| occlusion::Kernels::new(pipelines)),
            shade: setup.has_colour.then(|| shade::Kernels::new(pipelines, setup)),
            post: post::Kernels::new(pipelines, setup),
            feedback: feedback::Kernels::new(pipelines, setup),
        }
    }
}
