//! A window on a device that can present to it, and the frame that paints it.

use std::any::Any;
use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stages};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::swapchain::{self, Swapchain, WHOLE_IMAGE};
use super::textures::{Textures, Upload};
use crate::instance::Instance;
use crate::submit::Submission;
use crate::{DeviceInfo, Gpu, GpuError, GpuOptions, Image, physical};

/// A window, and the device that paints it. One frame is in flight at a time.
pub struct Screen {
    // Dropped in this order: `frame` waits for the GPU, and the window outlives its surface.
    frame: Submission,
    textures: Textures,
    swapchain: Swapchain,
    gpu: Gpu,
    is_on_best_device: bool,
    _window: Arc<dyn Any>,
}

/// What a frame of a [`Screen`] needs.
pub struct Paint<'a> {
    /// Of the window, in pixels. It may be empty.
    pub size: [u32; 2],
    /// They are made even if nothing can be shown.
    pub uploads: &'a [Upload<'a>],
    /// What the first of [`Screen::texture_sets`] sample. Each has been written, and rests in `SHADER_READ_ONLY_OPTIMAL`.
    pub textures: &'a [Image],
    /// Called when the frame is sure to be presented next.
    pub before_presenting: &'a dyn Fn(),
}

impl Screen {
    /// Opens the best device that can present to a window of this size, and keeps the window. That may be a device
    /// which the options do not name, as under VNC, where often only a software driver can.
    pub fn new(
        options: &GpuOptions,
        window: Arc<impl HasDisplayHandle + HasWindowHandle + Any>,
        size: [u32; 2],
    ) -> Result<Self, GpuError> {
        let gone = |_| GpuError::Vulkan(vk::Result::ERROR_SURFACE_LOST_KHR);
        let display = window.display_handle().map_err(gone)?.as_raw();
        let handle = window.window_handle().map_err(gone)?.as_raw();
        #[cfg(all(unix, not(target_vendor = "apple")))]
        let (display, handle) = super::xcb::in_place_of_xlib(display, handle).unwrap_or((display, handle));
        let instance = Arc::new(Instance::new(options.validates(), Some(display))?);
        let best = physical::ranked(&instance, options.device.as_deref())?.remove(0);
        let open = |info: &DeviceInfo| {
            if !info.has_swapchain {
                return Err(swapchain::cannot_present(info));
            }
            let gpu = Gpu::open(instance.clone(), info.clone(), options, true)?;
            // SAFETY: the window is kept until after the swapchain is dropped.
            let swapchain = unsafe { Swapchain::new(&gpu, display, handle, size) }?;
            let (frame, textures, _window) = (Submission::new(&gpu)?, Textures::new(&gpu)?, window.clone());
            Ok(Self { frame, textures, swapchain, gpu, is_on_best_device: info.index == best.index, _window })
        };
        open(&best).or_else(|failure| {
            let others = physical::ranked(&instance, None)?;
            others.iter().filter(|info| info.index != best.index).find_map(|info| open(info).ok()).ok_or(failure)
        })
    }

    /// Its device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Whether that is the device that [`Gpu::new`] takes with the same options.
    pub fn is_on_best_device(&self) -> bool {
        self.is_on_best_device
    }

    /// The handles of its device, for a painter's own pipeline.
    pub fn raw(&self) -> (&ash::Instance, vk::PhysicalDevice, &ash::Device) {
        let instance = self.gpu.0.instance.as_ref().expect("vgeo created the device");
        (&instance.raw, self.gpu.info().raw, &self.gpu.0.raw)
    }

    /// The format of the window's images.
    pub fn format(&self) -> vk::Format {
        self.swapchain.format
    }

    /// Whether that format encodes sRGB by itself.
    pub fn is_srgb(&self) -> bool {
        self.swapchain.is_srgb()
    }

    /// Descriptor sets of one combined image and sampler, at binding 0 of the fragment stage.
    pub fn texture_sets(&self) -> &[vk::DescriptorSet] {
        self.textures.sets()
    }

    /// Waits for the last frame, makes the uploads, and shows what `draw` records inside the rendering of the window's
    /// image. It returns false if the window changed meanwhile, or had no image to give, and must be painted again.
    pub fn paint(
        &mut self,
        paint: &Paint<'_>,
        draw: impl FnOnce(vk::CommandBuffer, vk::Extent2D) -> Result<(), GpuError>,
    ) -> Result<bool, GpuError> {
        let commands = self.frame.begin()?;
        // SAFETY: the command buffer is recording, and the last frame has finished.
        unsafe { self.textures.prepare(commands, paint.uploads, paint.textures) }?;
        let Some(image) = self.swapchain.acquire(paint.size)? else {
            return self.frame.submit(&[], &[]).map(|()| !self.swapchain.is_due());
        };

        const OUTPUT: Stages = Stages::COLOR_ATTACHMENT_OUTPUT;
        let device = &self.gpu.0.raw;
        let barrier = vk::ImageMemoryBarrier2::default().image(image.raw).subresource_range(WHOLE_IMAGE);
        let barrier = barrier.src_stage_mask(OUTPUT).dst_stage_mask(OUTPUT);
        let drawing = Flags::COLOR_ATTACHMENT_READ | Flags::COLOR_ATTACHMENT_WRITE;
        let before = [barrier.new_layout(Layout::COLOR_ATTACHMENT_OPTIMAL).dst_access_mask(drawing)];
        let after = barrier.old_layout(Layout::COLOR_ATTACHMENT_OPTIMAL).new_layout(Layout::PRESENT_SRC_KHR);
        let after = [after.src_access_mask(Flags::COLOR_ATTACHMENT_WRITE)];
        let targets = [vk::RenderingAttachmentInfo::default()
            .image_view(image.view)
            .image_layout(Layout::COLOR_ATTACHMENT_OPTIMAL)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .clear_value(vk::ClearValue { color: vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] } })];
        let rendering = vk::RenderingInfo::default().render_area(self.swapchain.extent.into()).layer_count(1);
        // SAFETY: the command buffer is recording, and the frame waits for the image before it writes any colour.
        unsafe {
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&before));
            device.cmd_begin_rendering(commands, &rendering.color_attachments(&targets));
            draw(commands, self.swapchain.extent)?;
            device.cmd_end_rendering(commands);
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&after));
        }
        let at_output = |semaphore| [vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(OUTPUT)];
        self.frame.submit(&at_output(self.swapchain.acquired), &at_output(image.drawn))?;
        (paint.before_presenting)();
        self.swapchain.present(image)?;
        Ok(!self.swapchain.is_due())
    }
}
