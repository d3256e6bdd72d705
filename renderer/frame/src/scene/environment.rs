//! The GPU's copy of the world's environment.

use std::sync::Arc;

use vgeo_gpu::ash::vk::{Filter, Format, ImageUsageFlags as Usage};
use vgeo_gpu::{GpuError, Graph, Image, Patch, Sampler};
use vgeo_scene::{Environment, Texels};
use vgeo_shaders::constants::{GLOSSY_MAPS, MATT_SIDE, MIRROR_SIDE};

const _: () = assert!(
    MIRROR_SIDE == vgeo_scene::MIRROR_SIDE
        && MATT_SIDE == vgeo_scene::MATT_SIDE
        && GLOSSY_MAPS == vgeo_scene::GLOSSY_MAPS
);
/// Rows that go up in one copy.
const BAND: u32 = 16;

pub(crate) struct GpuEnvironment {
    pub source: Option<Arc<Environment>>,
    pub radiance: Image,
    pub panorama: Image,
    pub sampler: Sampler,
}

impl GpuEnvironment {
    /// With no source each image is one black texel, since a kernel must be given one.
    pub fn new(graph: &mut Graph, source: Option<&Arc<Environment>>) -> Result<Self, GpuError> {
        let black = Texels { size: [1, 1], words: vec![0] };
        Ok(Self {
            source: source.cloned(),
            radiance: upload(graph, source.map_or(&black, |it| &it.radiance))?,
            panorama: upload(graph, source.map_or(&black, |it| &it.panorama))?,
            sampler: Sampler::new(graph.gpu(), Filter::LINEAR)?,
        })
    }
}

fn upload(graph: &mut Graph, &Texels { size, ref words }: &Texels) -> Result<Image, GpuError> {
    let usage = Usage::SAMPLED | Usage::TRANSFER_DST;
    let image = Image::new(graph.gpu(), "the environment", size, Format::E5B9G9R9_UFLOAT_PACK32, usage, None)?;
    let bands = (0..).step_by(BAND as usize).zip(words.chunks((BAND * size[0]) as usize));
    let patch = |(top, band)| Patch {
        corner: [0, top],
        size: [size[0], BAND.min(size[1] - top)],
        bytes: bytemuck::cast_slice::<u32, u8>(band),
    };
    graph.upload_image(&image, bands.map(patch)).map(|()| image)
}
