//! The program's own colour and depth images, and how they are lent to vgeo.

use std::rc::Rc;

use ash::vk::{self, ImageAspectFlags as Aspect, ImageLayout as Layout, ImageUsageFlags as Usage};
use vgeo_gpu::gpu_allocator::MemoryLocation;
use vgeo_gpu::gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use vgeo_gpu::{Gpu, GpuError, Image, RawImage};

use super::device::Device;
use super::instance::Result;

/// An image with a view. Drop it only when no frame that uses it is in flight.
pub struct Attachment {
    pub raw: RawImage,
    view: vk::ImageView,
    /// `None` for an image of the swapchain.
    allocation: Option<Allocation>,
    device: Rc<Device>,
}

/// An image with no handle yet, which vgeo is to find and leave in an attachment's layout.
pub fn describe(size: [u32; 2], format: vk::Format, usage: Usage) -> RawImage {
    let is_depth = usage.contains(Usage::DEPTH_STENCIL_ATTACHMENT);
    let layout = if is_depth { Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL } else { Layout::COLOR_ATTACHMENT_OPTIMAL };
    RawImage { image: vk::Image::null(), format, size, usage, samples: vk::SampleCountFlags::TYPE_1, layout }
}

fn whole(format: vk::Format) -> vk::ImageSubresourceRange {
    let aspect_mask = match format {
        vk::Format::D16_UNORM | vk::Format::D32_SFLOAT => Aspect::DEPTH,
        vk::Format::D24_UNORM_S8_UINT | vk::Format::D32_SFLOAT_S8_UINT => Aspect::DEPTH | Aspect::STENCIL,
        _ => Aspect::COLOR,
    };
    vk::ImageSubresourceRange { aspect_mask, level_count: 1, layer_count: 1, ..Default::default() }
}

impl Attachment {
    /// Makes the image that is described, unless the description has a handle already.
    pub fn new(device: &Rc<Device>, mut raw: RawImage) -> Result<Self> {
        let RawImage { format, size: [width, height], usage, samples, .. } = raw;
        let mut allocation = None;
        // SAFETY: the infos point to nothing, and the memory meets the image's requirements.
        let view = unsafe {
            if raw.image == vk::Image::null() {
                let (image_type, extent) = (vk::ImageType::TYPE_2D, vk::Extent3D { width, height, depth: 1 });
                let info = vk::ImageCreateInfo { image_type, extent, format, usage, samples, ..Default::default() };
                raw.image = device.raw.create_image(&info.mip_levels(1).array_layers(1), None)?;
                let memory = allocation.insert(device.allocator.lock().unwrap().allocate(&AllocationCreateDesc {
                    name: "attachment",
                    requirements: device.raw.get_image_memory_requirements(raw.image),
                    location: MemoryLocation::GpuOnly,
                    linear: false,
                    allocation_scheme: AllocationScheme::GpuAllocatorManaged,
                })?);
                device.raw.bind_image_memory(raw.image, memory.memory(), memory.offset())?;
            }
            let info = vk::ImageViewCreateInfo::default().view_type(vk::ImageViewType::TYPE_2D).image(raw.image);
            device.raw.create_image_view(&info.format(format).subresource_range(whole(format)), None)?
        };
        Ok(Self { raw, view, allocation, device: device.clone() })
    }

    /// # Safety
    /// No frame is recorded with the result once the attachment has been dropped.
    pub unsafe fn lend(&self, gpu: &Gpu) -> std::result::Result<Image, GpuError> {
        // SAFETY: this is how the image was created.
        unsafe { Image::from_raw(gpu, self.raw) }
    }

    /// Changes its layout, after all earlier commands and before all later ones.
    pub fn transition(&self, commands: vk::CommandBuffer, from: Layout, to: Layout) {
        let any = vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE;
        let barriers = [vk::ImageMemoryBarrier2 {
            src_stage_mask: vk::PipelineStageFlags2::ALL_COMMANDS,
            dst_stage_mask: vk::PipelineStageFlags2::ALL_COMMANDS,
            src_access_mask: any,
            dst_access_mask: any,
            old_layout: from,
            new_layout: to,
            image: self.raw.image,
            subresource_range: whole(self.raw.format),
            ..Default::default()
        }];
        let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        // SAFETY: the command buffer is recording.
        unsafe { self.device.raw.cmd_pipeline_barrier2(commands, &info) };
    }
}

/// Clears both images, and lets `draw` draw into them.
pub fn render_pass(
    commands: vk::CommandBuffer,
    (colour, float32): (&Attachment, [f32; 4]),
    (depth, farthest): (&Attachment, f32),
    draw: impl FnOnce(vk::Rect2D),
) {
    let cleared = |it: &Attachment, value| {
        it.transition(commands, Layout::UNDEFINED, it.raw.layout);
        let info = vk::RenderingAttachmentInfo::default().image_view(it.view).image_layout(it.raw.layout);
        info.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(value)
    };
    let depth_stencil = vk::ClearDepthStencilValue { depth: farthest, stencil: 0 };
    let depth = cleared(depth, vk::ClearValue { depth_stencil });
    let colours = [cleared(colour, vk::ClearValue { color: vk::ClearColorValue { float32 } })];
    let area = vk::Extent2D { width: colour.raw.size[0], height: colour.raw.size[1] }.into();
    let info = vk::RenderingInfo::default().render_area(area).layer_count(1);
    // SAFETY: the command buffer is recording, and the images are of one size.
    unsafe {
        colour.device.raw.cmd_begin_rendering(commands, &info.color_attachments(&colours).depth_attachment(&depth));
        draw(area);
        colour.device.raw.cmd_end_rendering(commands);
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        // SAFETY: no frame uses it.
        unsafe {
            self.device.raw.destroy_image_view(self.view, None);
            if let Some(allocation) = self.allocation.take() {
                self.device.raw.destroy_image(self.raw.image, None);
                self.device.allocator.lock().unwrap().free(allocation).expect("it is this allocator's");
            }
        }
    }
}
