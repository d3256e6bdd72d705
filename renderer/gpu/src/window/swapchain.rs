//! A window's surface, and the images that are shown on it.

use ash::khr;
use ash::vk::{self, Format};
use raw_window_handle::{RawDisplayHandle, RawWindowHandle};

use crate::{DeviceInfo, Gpu, GpuError, lock};

/// Best first. An sRGB format shows a picture's bytes as they are.
const FORMATS: [Format; 4] =
    [Format::B8G8R8A8_SRGB, Format::R8G8B8A8_SRGB, Format::B8G8R8A8_UNORM, Format::R8G8B8A8_UNORM];

/// The longest wait for an image. A compositor may keep them all while the window is hidden.
const ACQUIRE_NANOSECONDS: u64 = 100_000_000;

pub(crate) fn cannot_present(device: &DeviceInfo) -> GpuError {
    GpuError::Unusable(format!("{} cannot show a window on this display", device.name))
}

#[derive(Clone, Copy)]
pub(crate) struct Image {
    index: u32,
    pub raw: vk::Image,
    pub view: vk::ImageView,
    /// One for each image, since only acquiring the image again shows that its last presentation has used it.
    pub drawn: vk::Semaphore,
}

pub(crate) struct Swapchain {
    gpu: Gpu,
    surfaces: khr::surface::Instance,
    chains: khr::swapchain::Device,
    surface: vk::SurfaceKHR,
    raw: vk::SwapchainKHR,
    images: Vec<Image>,
    /// The size that the images were made for; `None` once they no longer suit the surface.
    made_for: Option<[u32; 2]>,
    /// The last wait for an image ran out.
    is_starved: bool,
    mode: vk::PresentModeKHR,
    pub acquired: vk::Semaphore,
    pub format: Format,
    pub extent: vk::Extent2D,
}

impl Swapchain {
    /// # Safety
    /// The window and its display must outlive the result.
    pub unsafe fn new(
        gpu: &Gpu,
        display: RawDisplayHandle,
        window: RawWindowHandle,
        size: [u32; 2],
    ) -> Result<Self, GpuError> {
        let (instance, info) = (gpu.0.instance.as_ref().expect("vgeo created the device"), gpu.info());
        // SAFETY: the caller vouches for the handles, and the device was opened for this display.
        unsafe {
            let mut chain = Self {
                gpu: gpu.clone(),
                surfaces: khr::surface::Instance::new(&instance.entry, &instance.raw),
                chains: khr::swapchain::Device::new(&instance.raw, &gpu.0.raw),
                surface: ash_window::create_surface(&instance.entry, &instance.raw, display, window, None)?,
                raw: vk::SwapchainKHR::null(),
                images: Vec::new(),
                made_for: None,
                is_starved: false,
                mode: vk::PresentModeKHR::FIFO,
                acquired: vk::Semaphore::null(),
                format: Format::UNDEFINED,
                extent: vk::Extent2D::default(),
            };
            let unusable = || cannot_present(info);
            if !chain.surfaces.get_physical_device_surface_support(info.raw, info.queue_family, chain.surface)? {
                return Err(unusable());
            }
            let known = chain.surfaces.get_physical_device_surface_formats(info.raw, chain.surface)?;
            let is_known = |&format: &Format| {
                known.contains(&vk::SurfaceFormatKHR { format, color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR })
            };
            chain.format = FORMATS.into_iter().find(is_known).ok_or_else(unusable)?;
            chain.acquired = gpu.0.raw.create_semaphore(&Default::default(), None)?;
            gpu.label(chain.acquired, "window image acquired");
            // On Wayland, presenting in FIFO mode waits for a compositor that may never show the window.
            let modes = chain.surfaces.get_physical_device_surface_present_modes(info.raw, chain.surface)?;
            if matches!(display, RawDisplayHandle::Wayland(_)) && modes.contains(&vk::PresentModeKHR::MAILBOX) {
                chain.mode = vk::PresentModeKHR::MAILBOX;
            }
            // Some drivers say that they can present, and fail only here.
            chain.rebuild(size)?;
            Ok(chain)
        }
    }

    pub fn is_srgb(&self) -> bool {
        FORMATS[..2].contains(&self.format)
    }

    /// Whether the last image failed to reach the window as it now is.
    pub fn is_due(&self) -> bool {
        self.made_for.is_none() || self.is_starved
    }

    /// The next image, which is ready once `acquired` is signalled; `None` if the window has changed, has no area or gives none.
    /// The frame that last waited for `acquired` must have finished.
    pub fn acquire(&mut self, size: [u32; 2]) -> Result<Option<Image>, GpuError> {
        if self.made_for != Some(size) {
            self.rebuild(size)?;
        }
        if self.images.is_empty() {
            return Ok(None);
        }
        // SAFETY: the swapchain is live, and nothing is pending on the semaphore.
        let result =
            unsafe { self.chains.acquire_next_image(self.raw, ACQUIRE_NANOSECONDS, self.acquired, vk::Fence::null()) };
        self.is_starved = matches!(result, Err(vk::Result::TIMEOUT | vk::Result::NOT_READY));
        if self.is_starved {
            return Ok(None);
        }
        Ok(self.unless_outdated(result)?.map(|(index, _)| self.images[index as usize]))
    }

    pub fn present(&mut self, image: Image) -> Result<(), GpuError> {
        let (waits, chains, indices) = ([image.drawn], [self.raw], [image.index]);
        let info = vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&chains).image_indices(&indices);
        // SAFETY: the image was acquired, a submitted frame signals its semaphore, and the lock guards the queue.
        let result = unsafe { self.chains.queue_present(*lock(&self.gpu.0.queue), &info) };
        self.unless_outdated(result).map(drop)
    }

    fn unless_outdated<T>(&mut self, result: Result<T, vk::Result>) -> Result<Option<T>, GpuError> {
        if let Err(vk::Result::ERROR_OUT_OF_DATE_KHR) = result {
            self.made_for = None;
            return Ok(None);
        }
        Ok(Some(result?))
    }

    fn rebuild(&mut self, [width, height]: [u32; 2]) -> Result<(), GpuError> {
        self.destroy_images();
        (self.made_for, self.is_starved) = (Some([width, height]), false);
        let device: &ash::Device = &self.gpu.0.raw;
        // SAFETY: the surface is live and has no swapchain, and each value is within its capabilities.
        unsafe {
            let can = self.surfaces.get_physical_device_surface_capabilities(self.gpu.info().raw, self.surface)?;
            let (least, most): (vk::Extent2D, vk::Extent2D) = (can.min_image_extent, can.max_image_extent);
            self.extent.width = width.max(least.width).min(most.width);
            self.extent.height = height.max(least.height).min(most.height);
            if [width, height, self.extent.width, self.extent.height].contains(&0) {
                return Ok(());
            }
            let alphas: u32 = can.supported_composite_alpha.as_raw();
            let info = vk::SwapchainCreateInfoKHR::default()
                .surface(self.surface)
                .min_image_count(can.min_image_count)
                .image_format(self.format)
                .image_extent(self.extent)
                .image_array_layers(1)
                .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
                .pre_transform(can.current_transform)
                // The lowest bit is the opaque mode, where there is one.
                .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alphas & alphas.wrapping_neg()))
                .present_mode(self.mode)
                .clipped(true);
            self.raw = self.chains.create_swapchain(&info, None)?;
            for (index, raw) in (0..).zip(self.chains.get_swapchain_images(self.raw)?) {
                let view = vk::ImageViewCreateInfo::default().image(raw).view_type(vk::ImageViewType::TYPE_2D);
                let view = device.create_image_view(&view.format(self.format).subresource_range(WHOLE_IMAGE), None)?;
                let drawn: vk::Semaphore = device.create_semaphore(&Default::default(), None)?;
                self.gpu.label(view, "window image");
                self.gpu.label(drawn, "window image drawn");
                self.images.push(Image { index, raw, view, drawn });
            }
        }
        Ok(())
    }

    fn destroy_images(&mut self) {
        self.gpu.wait_idle();
        let device: &ash::Device = &self.gpu.0.raw;
        // SAFETY: the queue is idle, or the device is lost and runs nothing more.
        unsafe {
            for image in self.images.drain(..) {
                device.destroy_image_view(image.view, None);
                device.destroy_semaphore(image.drawn, None);
            }
            self.chains.destroy_swapchain(std::mem::take(&mut self.raw), None);
        }
    }
}

pub(crate) const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.destroy_images();
        // SAFETY: the queue is idle, and the surface has no swapchain left.
        unsafe {
            self.gpu.0.raw.destroy_semaphore(self.acquired, None);
            self.surfaces.destroy_surface(self.surface, None);
        }
    }
}
