//! The caller's images, which a view draws into.

use vgeo_gpu::ash::vk::{Format, ImageUsageFlags as Usage};
use vgeo_gpu::{Gpu, Image};

use super::projector::Projector;
use super::{Output, ViewOptions};
use crate::RenderError;
use crate::passes::HDR_FORMAT;

/// Every device can blend into these.
const COLOUR_FORMATS: [Format; 6] = [
    Format::B8G8R8A8_SRGB,
    Format::R8G8B8A8_SRGB,
    Format::B8G8R8A8_UNORM,
    Format::R8G8B8A8_UNORM,
    Format::A2B10G10R10_UNORM_PACK32,
    HDR_FORMAT,
];
const DEPTH_FORMATS: [Format; 6] = [
    Format::D32_SFLOAT,
    Format::D32_SFLOAT_S8_UINT,
    Format::X8_D24_UNORM_PACK32,
    Format::D24_UNORM_S8_UINT,
    Format::D16_UNORM,
    Format::D16_UNORM_S8_UINT,
];

/// Images of the caller's, each of the view's size. Start from the default.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Target {
    /// The picture is blended over what this holds. An image of `R16G16B16A16_SFLOAT` gets linear light, with no tone
    /// map, anti-aliasing or outlines; any other gets the finished picture.
    pub colour: Option<Image>,
    /// What this holds hides and culls the world, whose opaque surfaces are then written into it.
    pub depth: Option<DepthTarget>,
    /// Paints the backdrop where neither the world nor the depth image has a surface.
    pub backdrop: bool,
}

/// A depth image, and how the caller's projection fills it. Its camera is the view's.
#[derive(Clone)]
pub struct DepthTarget {
    /// It was created to be both an attachment and sampled, and has been cleared to the far plane's depth.
    pub image: Image,
    /// The distance to the near plane.
    pub near: f64,
    /// The distance to the far plane, which in perspective may be infinite.
    pub far: f64,
    /// Whether depth is 1 at the near plane and 0 at the far one, and not the other way round.
    pub reversed: bool,
}

impl Target {
    pub(super) fn formats(target: Option<&Self>) -> [Option<Format>; 2] {
        let (colour, depth) = target.map_or((None, None), |it| (it.colour.as_ref(), it.depth.as_ref()));
        [colour.map(Image::format), depth.map(|depth| depth.image.format())]
    }

    pub(crate) fn check(&self, options: &ViewOptions, gpu: &Gpu) -> Result<(), RenderError> {
        let check = |role: &str, image: &Image, formats: &[Format], usage: Usage| {
            let ([width, height], [view_width, view_height]) = (image.size(), options.size);
            let fault = if !image.is_of(gpu) {
                "belongs to another Gpu".to_owned()
            } else if image.size() != options.size {
                format!("is {width}x{height}, and the view {view_width}x{view_height}")
            } else if !formats.contains(&image.format()) {
                format!("has the format {:?}, which is none of {formats:?}", image.format())
            } else if !image.usage().contains(usage) {
                format!("was created without the usage {:?}", usage & !image.usage())
            } else {
                return Ok(());
            };
            Err(RenderError::Target(format!("the {role} image {fault}")))
        };
        if let Some(colour) = &self.colour {
            if options.output == Output::Depth {
                return Err(RenderError::Target("it has a colour image, and the view makes depth alone".to_owned()));
            }
            check("colour", colour, &COLOUR_FORMATS, Usage::COLOR_ATTACHMENT)?;
        }
        let Some(DepthTarget { image, near, far, .. }) = &self.depth else { return Ok(()) };
        check("depth", image, &DEPTH_FORMATS, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED)?;
        let is_bounded = if options.camera.is_orthographic() { far.is_finite() } else { *near > 0.0 };
        let fault =
            || RenderError::Target(format!("this camera cannot have its near and far planes at {near} and {far}"));
        (near.is_finite() && far > near && is_bounded).then_some(()).ok_or_else(fault)
    }
}

impl DepthTarget {
    /// `ViewUniforms::target_depth`. Under either projection, the caller's depth is an affine function of a sample's.
    pub(super) fn mapping(&self, projector: &Projector) -> [f32; 3] {
        let (near, far, scale) = (self.near, self.far, projector.depth_scale());
        let [offset, slope] = match (projector.camera.is_orthographic(), self.reversed) {
            (true, false) => [scale - near, -scale].map(|term| term / (far - near)),
            (true, true) => [far - scale, scale].map(|term| term / (far - near)),
            (false, false) => [1.0, -near / scale].map(|term| term / (1.0 - near / far)),
            (false, true) => [-near / far, near / scale].map(|term| term / (1.0 - near / far)),
        };
        [offset as f32, slope as f32, f32::from(!self.reversed)]
    }
}
