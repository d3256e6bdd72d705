//! Images, vgeo's own and the caller's.

use std::sync::{Arc, Mutex};

use ash::vk::{self, Format, ImageAspectFlags as Aspect, ImageLayout as Layout, ImageUsageFlags as Usage};

use crate::memory::{Memory, Request};
use crate::{Gpu, GpuError, Location};

/// A 2D image with one sample for each pixel. Clones share it.
#[derive(Clone)]
pub struct Image(pub(crate) Arc<Inner>);

/// An image that the caller made, as it was created. vgeo uses its first mip and layer.
#[derive(Clone, Copy, Debug)]
pub struct RawImage {
    /// Its handle.
    pub image: vk::Image,
    /// Its format.
    pub format: Format,
    /// Its width and height.
    pub size: [u32; 2],
    /// What it was created for.
    pub usage: Usage,
    /// Its samples for each pixel.
    pub samples: vk::SampleCountFlags,
    /// The layout that it is in where vgeo's commands start, and in which they leave it.
    pub layout: Layout,
}

pub(crate) struct Inner {
    pub gpu: Gpu,
    pub raw: vk::Image,
    pub view: vk::ImageView,
    /// Of an sRGB texture, one that gives its bytes as they are. Otherwise null.
    pub undecoded_view: vk::ImageView,
    format: Format,
    size: [u32; 2],
    usage: Usage,
    /// The layout that the last recorded frame left it in.
    pub layout: Mutex<Layout>,
    /// The layout that every frame leaves it in, if commands other than a graph's use it.
    pub rests_in: Option<Layout>,
    is_owned: bool,
    memory: Option<Memory>,
}

impl Image {
    /// Makes an image, whose contents start undefined. Each frame that uses it leaves it in the layout `rests_in`.
    #[doc(hidden)]
    pub fn new(
        gpu: &Gpu,
        label: &'static str,
        size: [u32; 2],
        format: Format,
        usage: Usage,
        rests_in: Option<Layout>,
    ) -> Result<Self, GpuError> {
        assert!(size.iter().all(|side| (1..=gpu.info().max_picture_side).contains(side)), "the size was checked");
        let device = &gpu.0.raw;
        let is_srgb_texture = format == Format::R8G8B8A8_SRGB && usage == Usage::SAMPLED | Usage::TRANSFER_DST;
        let info = vk::ImageCreateInfo::default()
            .flags(if is_srgb_texture { vk::ImageCreateFlags::MUTABLE_FORMAT } else { Default::default() })
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent(&size))
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        // SAFETY: the size is within the device's limit.
        let raw = unsafe { device.create_image(&info, None) }?;
        let (gpu, view, layout) = (gpu.clone(), vk::ImageView::null(), Mutex::new(Layout::UNDEFINED));
        // From here on, dropping `inner` undoes all that has been done.
        let mut inner = Inner {
            gpu,
            raw,
            view,
            undecoded_view: view,
            format,
            size,
            usage,
            layout,
            rests_in,
            is_owned: true,
            memory: None,
        };
        // SAFETY: the image is live.
        let requirements = unsafe { device.get_image_memory_requirements(raw) };
        let request = Request { label, requirements, location: Location::Device, is_buffer: false };
        let allocation = &inner.memory.insert(Memory::new(&inner.gpu, request)?).allocation;
        // SAFETY: the allocation meets the image's requirements, and is freed only with it.
        unsafe { device.bind_image_memory(raw, allocation.memory(), allocation.offset()) }?;
        inner.gpu.label(raw, label);
        if is_srgb_texture {
            inner.undecoded_view = inner.new_view(Format::R8G8B8A8_UNORM)?;
        }
        inner.with_view()
    }

    /// Lends an image of the caller's to vgeo. Do this once for each image, and keep the result as long as the image.
    ///
    /// # Safety
    /// The description is true, and the image belongs to this device and has its memory. It outlives the result and
    /// every frame that used it.
    pub unsafe fn from_raw(gpu: &Gpu, raw: RawImage) -> Result<Self, GpuError> {
        let RawImage { image, format, size, usage, samples, layout } = raw;
        let attachment = Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT;
        let fault = [
            (samples != vk::SampleCountFlags::TYPE_1, "it has several samples for each pixel"),
            (!usage.intersects(attachment), "it was not created for use as an attachment"),
            (matches!(layout, Layout::UNDEFINED | Layout::PREINITIALIZED), "no frame can leave it in the layout given"),
        ];
        if let Some((_, why)) = fault.into_iter().find(|(holds, _)| *holds) {
            return Err(GpuError::Image(why));
        }
        let (gpu, view, rests_in, layout) = (gpu.clone(), vk::ImageView::null(), Some(layout), Mutex::new(layout));
        Inner {
            gpu,
            raw: image,
            view,
            undecoded_view: view,
            format,
            size,
            usage,
            layout,
            rests_in,
            is_owned: false,
            memory: None,
        }
        .with_view()
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        self.0.size
    }

    /// Its format.
    pub fn format(&self) -> Format {
        self.0.format
    }

    /// What it was created for.
    pub fn usage(&self) -> Usage {
        self.0.usage
    }

    /// Whether it was made on, or lent to, this device.
    pub fn is_of(&self, gpu: &Gpu) -> bool {
        Arc::ptr_eq(&self.0.gpu.0, &gpu.0)
    }

    /// A view of its colour or depth, which lives as long as it does.
    #[doc(hidden)]
    pub fn view(&self) -> vk::ImageView {
        self.0.view
    }
}

impl Inner {
    fn with_view(mut self) -> Result<Image, GpuError> {
        self.view = self.new_view(self.format)?;
        Ok(Image(Arc::new(self)))
    }

    fn new_view(&self, format: Format) -> Result<vk::ImageView, GpuError> {
        let range = self.whole();
        let info = vk::ImageViewCreateInfo::default()
            .image(self.raw)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(format)
            .subresource_range(range.aspect_mask(range.aspect_mask & !Aspect::STENCIL));
        // SAFETY: the image is live, can be viewed in this format, and has its memory.
        Ok(unsafe { self.gpu.0.raw.create_image_view(&info, None) }?)
    }

    pub fn whole(&self) -> vk::ImageSubresourceRange {
        let aspects = match self.format {
            Format::D16_UNORM | Format::X8_D24_UNORM_PACK32 | Format::D32_SFLOAT => Aspect::DEPTH,
            Format::D16_UNORM_S8_UINT | Format::D24_UNORM_S8_UINT | Format::D32_SFLOAT_S8_UINT => {
                Aspect::DEPTH | Aspect::STENCIL
            }
            _ => Aspect::COLOR,
        };
        vk::ImageSubresourceRange::default().aspect_mask(aspects).level_count(1).layer_count(1)
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        // SAFETY: each frame that used the image held it until the frame had finished.
        unsafe {
            self.gpu.0.raw.destroy_image_view(self.view, None);
            self.gpu.0.raw.destroy_image_view(self.undecoded_view, None);
            if self.is_owned {
                self.gpu.0.raw.destroy_image(self.raw, None);
            }
        }
    }
}

pub(crate) fn extent(&[width, height]: &[u32; 2]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth: 1 }
}

pub(crate) const COLOUR: vk::ImageSubresourceLayers = vk::ImageSubresourceLayers {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    mip_level: 0,
    base_array_layer: 0,
    layer_count: 1,
};
