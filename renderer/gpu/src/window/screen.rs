//! A window that shows what egui painted.

use std::any::Any;
use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stages};
use egui::{ClippedPrimitive, TexturesDelta};
use egui_ash_renderer::allocator::DefaultAllocator;
use egui_ash_renderer::{DynamicRendering, Options, RenderMode, Renderer, RendererError};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::swapchain::{Image, Swapchain, WHOLE_IMAGE};
use crate::instance::Instance;
use crate::submit::Submission;
use crate::{Gpu, GpuError, GpuOptions, lock, physical};

/// A window that shows what egui painted. It opens a device of its own, so that it never queues behind other work.
pub struct Screen {
    // Dropped in this order: `frame` waits for the GPU, and the window outlives its surface.
    frame: Submission,
    painter: Renderer<DefaultAllocator>,
    swapchain: Swapchain,
    uploads: vk::CommandPool,
    gpu: Gpu,
    _window: Arc<dyn Any>,
}

fn failure(error: RendererError) -> GpuError {
    match error {
        RendererError::Vulkan(result) => result.into(),
        _ => GpuError::Vulkan(vk::Result::ERROR_UNKNOWN),
    }
}

impl Screen {
    /// Opens a device for a window, which it keeps.
    pub fn new(
        options: &GpuOptions,
        window: Arc<impl HasDisplayHandle + HasWindowHandle + Any>,
    ) -> Result<Self, GpuError> {
        let gone = |_| GpuError::Vulkan(vk::Result::ERROR_SURFACE_LOST_KHR);
        let (display, handle) =
            (window.display_handle().map_err(gone)?.as_raw(), window.window_handle().map_err(gone)?);
        let instance = Arc::new(Instance::new(options.validates(), Some(display))?);
        let mut usable = physical::ranked(&instance, options.device.as_deref())?;
        let best = usable.iter().position(|info| info.has_swapchain).unwrap_or(0);
        let gpu = Gpu::open(instance.clone(), usable.remove(best), options, true)?;
        // SAFETY: the window is kept until after the swapchain is dropped.
        let swapchain: Swapchain = unsafe { Swapchain::new(&gpu, display, handle.as_raw()) }?;
        let mode = RenderMode::DynamicRendering(DynamicRendering {
            color_attachment_format: swapchain.format,
            depth_attachment_format: None,
            stencil_attachment_format: None,
        });
        let options = Options { srgb_framebuffer: swapchain.is_srgb(), ..Options::default() };
        let painter = Renderer::with_default_allocator(&instance.raw, gpu.info().raw, gpu.0.raw.clone(), mode, options)
            .map_err(failure)?;
        let frame = Submission::new(&gpu)?;
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.info().queue_family);
        // SAFETY: the queue family is the device's.
        let uploads: vk::CommandPool = unsafe { gpu.0.raw.create_command_pool(&pool, None) }?;
        gpu.label(uploads, "window uploads");
        Ok(Self { frame, painter, swapchain, uploads, gpu, _window: window })
    }

    /// Applies the changes to textures, and shows the primitives in a window of `size` pixels, which may be empty.
    /// It returns false if the window changed meanwhile and must be painted again.
    pub fn paint(
        &mut self,
        size: [u32; 2],
        pixels_per_point: f32,
        primitives: &[ClippedPrimitive],
        textures: &TexturesDelta,
    ) -> Result<bool, GpuError> {
        // With one frame in flight, textures and vertices can be replaced where they lie.
        self.frame.wait(u64::MAX)?;
        for (id, deltas) in &textures.set {
            let queue = lock(&self.gpu.0.queue);
            let mut deltas = deltas.iter();
            deltas.try_for_each(|delta| self.painter.set_texture(*queue, self.uploads, *id, delta)).map_err(failure)?;
        }
        if let Some(image) = self.swapchain.acquire(size)? {
            self.draw(image, pixels_per_point, primitives)?;
            self.swapchain.present(image)?;
        }
        for id in &textures.free {
            self.frame.wait(u64::MAX)?;
            self.painter.free_texture(*id).map_err(failure)?;
        }
        Ok(!self.swapchain.is_stale())
    }

    fn draw(&mut self, image: Image, pixels_per_point: f32, primitives: &[ClippedPrimitive]) -> Result<(), GpuError> {
        const OUTPUT: Stages = Stages::COLOR_ATTACHMENT_OUTPUT;
        let (device, commands) = (&self.gpu.0.raw, self.frame.begin()?);
        let barrier = vk::ImageMemoryBarrier2::default().image(image.raw).subresource_range(WHOLE_IMAGE);
        let barrier = barrier.src_stage_mask(OUTPUT).dst_stage_mask(OUTPUT);
        let drawing: Flags = Flags::COLOR_ATTACHMENT_READ | Flags::COLOR_ATTACHMENT_WRITE;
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
            let drawn = self.painter.cmd_draw(commands, self.swapchain.extent, pixels_per_point, primitives);
            device.cmd_end_rendering(commands);
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&after));
            drawn.map_err(failure)?;
        }
        let at_output = |semaphore| [vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(OUTPUT)];
        self.frame.submit(&at_output(self.swapchain.acquired), &at_output(image.drawn))
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // SAFETY: each upload waited for its own commands.
        unsafe { self.gpu.0.raw.destroy_command_pool(self.uploads, None) };
    }
}
