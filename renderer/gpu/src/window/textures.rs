//! The images that a window's frame samples, and the uploads that change them.

use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stages};

use super::swapchain::WHOLE_IMAGE;
use crate::image::{COLOUR, extent};
use crate::{Buffer, Gpu, GpuError, Image, Location, Sampler, lock};

/// The most images that one frame samples.
const SETS: usize = 16;
/// Room for the glyphs that any frame adds, so that they never need an allocation.
const LEAST_STAGING_BYTES: u64 = 1 << 20;
const SAMPLED: Layout = Layout::SHADER_READ_ONLY_OPTIMAL;

/// New texels for a rectangle of an image that has four bytes to a texel, and is made for `TRANSFER_DST`.
pub struct Upload<'a> {
    /// Only a window's frames may write it.
    pub image: Image,
    /// The rectangle's top left corner.
    pub at: [u32; 2],
    /// Its width and height.
    pub size: [u32; 2],
    /// Row by row.
    pub texels: &'a [u8],
}

pub(super) struct Textures {
    gpu: Gpu,
    layout: vk::DescriptorSetLayout,
    pool: vk::DescriptorPool,
    sets: Vec<vk::DescriptorSet>,
    sampler: Sampler,
    staging: Buffer,
    /// All that the frame in flight reads or writes.
    held: Vec<Image>,
}

impl Textures {
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let mut made = Self {
            gpu: gpu.clone(),
            layout: vk::DescriptorSetLayout::null(),
            pool: vk::DescriptorPool::null(),
            sets: Vec::new(),
            sampler: Sampler::new(gpu, vk::Filter::LINEAR)?,
            staging: staging(gpu, LEAST_STAGING_BYTES)?,
            held: Vec::new(),
        };
        let (device, kind) = (&gpu.0.raw, vk::DescriptorType::COMBINED_IMAGE_SAMPLER);
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(kind).descriptor_count(1);
        let bindings = [binding.stage_flags(vk::ShaderStageFlags::FRAGMENT)];
        let sizes = [vk::DescriptorPoolSize { ty: kind, descriptor_count: SETS as u32 }];
        // SAFETY: all that the infos point to outlives the calls, and the pool has room for the sets.
        unsafe {
            let layout = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            made.layout = device.create_descriptor_set_layout(&layout, None)?;
            let pool = vk::DescriptorPoolCreateInfo::default().max_sets(SETS as u32).pool_sizes(&sizes);
            made.pool = device.create_descriptor_pool(&pool, None)?;
            let layouts = [made.layout; SETS];
            let sets = vk::DescriptorSetAllocateInfo::default().descriptor_pool(made.pool).set_layouts(&layouts);
            made.sets = device.allocate_descriptor_sets(&sets)?;
        }
        Ok(made)
    }

    pub fn sets(&self) -> &[vk::DescriptorSet] {
        &self.sets
    }

    /// Records the uploads, and points the first sets at the images that are `sampled`.
    ///
    /// # Safety
    /// The command buffer is recording, outside any rendering. The frame of the last call has finished.
    pub unsafe fn prepare(
        &mut self,
        commands: vk::CommandBuffer,
        uploads: &[Upload<'_>],
        sampled: &[Image],
    ) -> Result<(), GpuError> {
        self.held.clear();
        self.held.extend(uploads.iter().map(|upload| &upload.image).chain(sampled).cloned());
        assert!(sampled.len() <= SETS && self.held.iter().all(|image| image.is_of(&self.gpu)));
        let bytes: u64 = uploads.iter().map(|upload| upload.texels.len() as u64).sum();
        if self.staging.size() < bytes {
            self.staging = staging(&self.gpu, bytes.next_power_of_two())?;
        }
        let mut offset = 0;
        for upload in uploads {
            // SAFETY: as the caller promises.
            unsafe { self.upload(commands, upload, offset) };
            offset += upload.texels.len() as u64;
        }
        for (&set, image) in self.sets.iter().zip(sampled) {
            let (sampler, image_view) = (self.sampler.raw(), image.view());
            let images = [vk::DescriptorImageInfo { sampler, image_view, image_layout: SAMPLED }];
            let write = vk::WriteDescriptorSet::default().descriptor_type(vk::DescriptorType::COMBINED_IMAGE_SAMPLER);
            // SAFETY: no frame that uses the set is running, and the image is held until the next has finished.
            unsafe { self.gpu.0.raw.update_descriptor_sets(&[write.dst_set(set).image_info(&images)], &[]) };
        }
        Ok(())
    }

    /// # Safety
    /// As for [`Self::prepare`].
    unsafe fn upload(&self, commands: vk::CommandBuffer, Upload { image, at, size, texels }: &Upload<'_>, offset: u64) {
        let fits = |axis: usize| u64::from(at[axis]) + u64::from(size[axis]) <= image.size()[axis].into();
        assert!(fits(0) && fits(1) && texels.len() == size[0] as usize * size[1] as usize * 4);
        if texels.is_empty() {
            return;
        }
        self.staging.write(offset, texels);
        let barrier = vk::ImageMemoryBarrier2::default().image(image.0.raw).subresource_range(WHOLE_IMAGE);
        let before = [barrier
            .src_stage_mask(Stages::FRAGMENT_SHADER)
            .dst_stage_mask(Stages::ALL_TRANSFER)
            .dst_access_mask(Flags::TRANSFER_WRITE)
            .old_layout(std::mem::replace(&mut *lock(&image.0.layout), SAMPLED))
            .new_layout(Layout::TRANSFER_DST_OPTIMAL)];
        let after = [barrier
            .src_stage_mask(Stages::ALL_TRANSFER)
            .src_access_mask(Flags::TRANSFER_WRITE)
            .dst_stage_mask(Stages::FRAGMENT_SHADER)
            .dst_access_mask(Flags::SHADER_READ)
            .old_layout(Layout::TRANSFER_DST_OPTIMAL)
            .new_layout(SAMPLED)];
        let region = vk::BufferImageCopy::default()
            .buffer_offset(offset)
            .image_subresource(COLOUR)
            .image_offset(vk::Offset3D { x: at[0] as i32, y: at[1] as i32, z: 0 })
            .image_extent(extent(size));
        let (device, from) = (&self.gpu.0.raw, self.staging.0.raw);
        // SAFETY: the region lies within both the buffer and the image, which are kept until the frame has finished.
        unsafe {
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&before));
            device.cmd_copy_buffer_to_image(commands, from, image.0.raw, Layout::TRANSFER_DST_OPTIMAL, &[region]);
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&after));
        }
    }
}

fn staging(gpu: &Gpu, bytes: u64) -> Result<Buffer, GpuError> {
    Buffer::new(gpu, "the window's uploads", bytes, Location::Host)
}

impl Drop for Textures {
    fn drop(&mut self) {
        // SAFETY: the screen has waited for its frame.
        unsafe {
            self.gpu.0.raw.destroy_descriptor_pool(self.pool, None);
            self.gpu.0.raw.destroy_descriptor_set_layout(self.layout, None);
        }
    }
}
