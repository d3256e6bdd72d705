//! Samplers.

use std::sync::Arc;

use ash::vk;

use crate::{Gpu, GpuError};

/// A sampler that clamps to the edge. Clones share it.
#[derive(Clone)]
pub struct Sampler {
    inner: Arc<SamplerInner>,
    pub(crate) decodes_srgb: bool,
}

struct SamplerInner {
    gpu: Gpu,
    raw: vk::Sampler,
}

impl Sampler {
    /// Makes one.
    pub fn new(gpu: &Gpu, filter: vk::Filter) -> Result<Self, GpuError> {
        Self::with(gpu, vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter))
    }

    /// Makes one that is linear and takes up to so many probes. If the device has no
    /// [`anisotropy`](crate::DeviceInfo::anisotropy), it takes one, and its coordinates are in texels.
    pub fn anisotropic(gpu: &Gpu, probes: u32) -> Result<Self, GpuError> {
        let linear = vk::SamplerCreateInfo::default().mag_filter(vk::Filter::LINEAR).min_filter(vk::Filter::LINEAR);
        if !gpu.info().anisotropy {
            return Self::with(gpu, linear.unnormalized_coordinates(true));
        }
        // Some devices take no probes unless a level of detail can be above 0, or is blended.
        let with_mips = linear.max_lod(vk::LOD_CLAMP_NONE).mipmap_mode(vk::SamplerMipmapMode::LINEAR);
        Self::with(gpu, with_mips.anisotropy_enable(true).max_anisotropy(probes as f32))
    }

    /// The same, but it filters the bytes of an sRGB texture as they are. It reads no other image.
    pub fn without_srgb_decoding(self) -> Self {
        Self { decodes_srgb: false, ..self }
    }

    fn with(gpu: &Gpu, info: vk::SamplerCreateInfo<'static>) -> Result<Self, GpuError> {
        let info = info
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE);
        // SAFETY: `info` points to nothing.
        let raw = unsafe { gpu.0.raw.create_sampler(&info, None) }?;
        Ok(Self { inner: Arc::new(SamplerInner { gpu: gpu.clone(), raw }), decodes_srgb: true })
    }

    /// Its handle, which lives as long as it does.
    pub fn raw(&self) -> vk::Sampler {
        self.inner.raw
    }
}

impl Drop for SamplerInner {
    fn drop(&mut self) {
        // SAFETY: each frame that used the sampler held it until the frame had finished.
        unsafe { self.gpu.0.raw.destroy_sampler(self.raw, None) };
    }
}
