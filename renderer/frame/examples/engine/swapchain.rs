//! The window's surface, and the images that are made again for each of its sizes.

use std::rc::Rc;

use ash::vk::{self, Format, ImageUsageFlags as Usage};
use ash::{khr, prelude::VkResult};
use vgeo_gpu::{Gpu, Image, RawImage};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::Window;

use super::attachment::{Attachment, describe};
use super::device::Device;
use super::instance::{Instance, Result};

pub const DEPTH_FORMAT: Format = Format::D32_SFLOAT;

pub struct Surface {
    raw: vk::SurfaceKHR,
    calls: khr::surface::Instance,
    pub window: Window,
    pub instance: Rc<Instance>,
}

impl Surface {
    pub fn new(window: Window, validate: bool) -> Result<Self> {
        let (display, handle) = (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
        let instance = Rc::new(Instance::new(ash_window::enumerate_required_extensions(display)?, validate)?);
        // SAFETY: the window is dropped after the surface.
        let raw = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) }?;
        Ok(Self { raw, calls: khr::surface::Instance::new(&instance.entry, &instance.raw), window, instance })
    }

    pub fn is_served_by(&self, physical: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: the device is of this instance, and has this family.
        unsafe { self.calls.get_physical_device_surface_support(physical, queue_family, self.raw) == Ok(true) }
    }

    pub fn srgb_format(&self, device: &Device) -> Result<Format> {
        // SAFETY: the device can present to the surface.
        let formats = unsafe { self.calls.get_physical_device_surface_formats(device.physical, self.raw) }?;
        let is_srgb = |format: &Format| matches!(*format, Format::B8G8R8A8_SRGB | Format::R8G8B8A8_SRGB);
        Ok(formats.iter().map(|it| it.format).find(is_srgb).ok_or("the window takes no sRGB format")?)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: its swapchain has been dropped.
        unsafe { self.calls.destroy_surface(self.raw, None) };
    }
}

/// An image as vgeo knows it, and as the program does.
pub struct Lent {
    pub image: Image,
    pub own: Attachment,
}

/// Drop it only when the queue is idle.
pub struct Swapchain {
    pub colours: Vec<Lent>,
    pub depth: Lent,
    /// For each colour image, what its frame signals and its presentation waits for.
    pub drawn: Vec<vk::Semaphore>,
    raw: vk::SwapchainKHR,
    calls: khr::swapchain::Device,
    device: Rc<Device>,
}

impl Swapchain {
    /// `None` while the window has no area.
    pub fn new(device: &Rc<Device>, gpu: &Gpu, surface: &Surface) -> Result<Option<Self>> {
        // SAFETY: the device can present to the surface.
        let limits = unsafe { surface.calls.get_physical_device_surface_capabilities(device.physical, surface.raw) }?;
        let size = match limits.current_extent {
            vk::Extent2D { width: u32::MAX, .. } => surface.window.inner_size().into(),
            vk::Extent2D { width, height } => [width, height],
        };
        if size.contains(&0) {
            return Ok(None);
        }
        let colour = describe(size, surface.srgb_format(device)?, Usage::COLOR_ATTACHMENT);
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count(limits.min_image_count)
            .image_format(colour.format)
            .image_usage(colour.usage)
            .image_extent(vk::Extent2D { width: size[0], height: size[1] })
            .image_array_layers(1)
            .pre_transform(limits.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(vk::PresentModeKHR::FIFO);
        let calls = khr::swapchain::Device::new(&device.instance.raw, &device.raw);
        // SAFETY: the surface has no other swapchain, and each frame is given its images afresh.
        unsafe {
            let lend = |raw| -> Result<Lent> {
                let own = Attachment::new(device, raw)?;
                Ok(Lent { image: own.lend(gpu)?, own })
            };
            // vgeo reads the depth image, to be hidden and culled by it.
            let depth = lend(describe(size, DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED))?;
            let raw = calls.create_swapchain(&info, None)?;
            let images = calls.get_swapchain_images(raw)?;
            let colours = images.iter().map(|&image| lend(RawImage { image, ..colour })).collect::<Result<_>>()?;
            let drawn = images.iter().map(|_| device.raw.create_semaphore(&Default::default(), None));
            let drawn = drawn.collect::<VkResult<_>>()?;
            Ok(Some(Self { colours, depth, drawn, raw, calls, device: device.clone() }))
        }
    }

    /// The next image's index, or `None` if the swapchain no longer fits its window.
    pub fn acquire(&self, acquired: vk::Semaphore) -> VkResult<Option<usize>> {
        // SAFETY: the semaphore's last frame has finished.
        match unsafe { self.calls.acquire_next_image(self.raw, u64::MAX, acquired, vk::Fence::null()) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok(None),
            result => result.map(|(index, _)| Some(index as usize)),
        }
    }

    /// False if the swapchain no longer fits its window.
    pub fn present(&self, index: usize) -> VkResult<bool> {
        let (waits, swapchains, indices) = ([self.drawn[index]], [self.raw], [index as u32]);
        let info = vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains);
        // SAFETY: the image was acquired, and its frame has been submitted.
        match unsafe { self.calls.queue_present(self.device.queue, &info.image_indices(&indices)) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok(false),
            result => result.map(|is_suboptimal| !is_suboptimal),
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.colours.clear();
        // SAFETY: the queue is idle.
        unsafe {
            self.drawn.iter().for_each(|&semaphore| self.device.raw.destroy_semaphore(semaphore, None));
            self.calls.destroy_swapchain(self.raw, None);
        }
    }
}
