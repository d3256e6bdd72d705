//! What a view is asked to show.

use glam::{DVec3, Vec3, Vec4};
use vgeo_gpu::DeviceInfo;
use vgeo_scene::{Camera, Mode, ObjectId, Settings, Viewer, frustum};
use vgeo_shaders::constants::MAX_SECTIONS;

use super::shadows::Caster;
use crate::RenderError;

/// A tile's corner is two 16-bit numbers, and the HZB has at most 16 mips.
const MAX_SIDE: u32 = 32_768;

/// A plane that cuts the scene open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    /// A point on it.
    pub point: DVec3,
    /// Points to the side that is kept.
    pub normal: Vec3,
}

/// All that decides a view's picture, beside the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViewOptions {
    /// The camera that the picture is seen through.
    pub camera: Camera,
    /// The picture's width and height.
    pub size: [u32; 2],
    /// Those under `stream.` and `terrain.` are taken from the first view of a frame, except `stream.preload` and
    /// `terrain.quad`.
    pub settings: Settings,
    /// The shaded picture, or an overlay.
    pub mode: Mode,
    /// Makes the cut for this camera instead, which freezes it for inspection from outside.
    pub cull_camera: Option<Camera>,
    /// Chooses detail for this camera instead of the one that culls.
    pub lod_camera: Option<Camera>,
    /// Whether the view asks for pages. Without, it draws what other views have brought in.
    pub streams: bool,
    /// The categories that are drawn.
    pub category_mask: u32,
    /// Whether [`View::seen`](crate::View::seen) is kept up.
    pub track_seen: bool,
    /// At most eight.
    pub sections: Vec<Section>,
    /// Objects whose visible parts get an outline.
    pub outlined: Vec<ObjectId>,
    /// What the view makes.
    pub output: Output,
    /// What lies behind the world.
    pub background: Background,
    /// The samples of each pixel, from 1 to [`Self::MAX_SAMPLES`]. A view that rests takes one in each frame, and is
    /// settled once it has them all. With `shade.temporal`, one that moves keeps what it can of them.
    pub samples: u32,
    /// The cut is a shadow view's.
    pub(crate) caster: Option<Caster>,
}

/// What lies behind the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Background {
    /// The studio's wall, the sky or the panorama.
    #[default]
    Scene,
    /// Nothing: the picture's alpha is 0 there.
    Transparent,
    /// Red, green and blue, in sRGB.
    Colour([u8; 3]),
}

impl std::fmt::Display for Background {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Scene => out.write_str("scene"),
            Self::Transparent => out.write_str("transparent"),
            Self::Colour([red, green, blue]) => write!(out, "#{red:02x}{green:02x}{blue:02x}"),
        }
    }
}

impl std::str::FromStr for Background {
    type Err = &'static str;

    /// Reads what it displays, in any letter case. A shell takes `#` for a comment, so that may be left out.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_lowercase();
        let digits = text.strip_prefix('#').unwrap_or(&text);
        let is_colour = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        match (text.as_str(), u32::from_str_radix(digits, 16).map(u32::to_be_bytes)) {
            ("scene", _) => Ok(Self::Scene),
            ("transparent", _) => Ok(Self::Transparent),
            (_, Ok([_, red, green, blue])) if is_colour => Ok(Self::Colour([red, green, blue])),
            _ => Err("a background is transparent, scene, or a colour as in '#ffffff'"),
        }
    }
}

/// What a view makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// A picture and its depth.
    Picture,
    /// Depth alone, as for a shadow. It has no colour image, and no pass shades it.
    Depth,
}

impl ViewOptions {
    /// The most samples of a pixel.
    pub const MAX_SAMPLES: u32 = 256;

    /// A shaded picture of every category, with the default settings.
    pub fn new(camera: Camera, size: [u32; 2]) -> Self {
        Self {
            camera,
            size,
            settings: Settings::default(),
            mode: Mode::Shaded,
            cull_camera: None,
            lod_camera: None,
            streams: true,
            category_mask: u32::MAX,
            track_seen: false,
            sections: Vec::new(),
            outlined: Vec::new(),
            output: Output::Picture,
            background: Background::Scene,
            samples: 1,
            caster: None,
        }
    }

    /// The size of the picture that the cut is made for.
    #[doc(hidden)]
    pub fn cut_size(&self) -> [u32; 2] {
        self.caster.map_or(self.size, |caster| caster.size)
    }

    /// The planes that the cut keeps within, about the eye that culls. A shadow view has a far one in place of the near.
    #[doc(hidden)]
    pub fn cut_planes(&self, near: f64) -> [Vec4; 5] {
        let mut planes = frustum::planes(self.culling_camera(), self.cut_size(), near);
        if self.caster.is_some() {
            planes[4] = -planes[4];
            planes.iter_mut().for_each(|plane| plane.w += self.shadow_margin().unwrap_or(0.0) as f32);
        }
        planes
    }

    /// With the frustum's culls off, a shadow view still leaves out what lies this far outside it. Its rays are parallel,
    /// so it would draw the whole world in the detail of its own few metres.
    #[doc(hidden)]
    pub fn shadow_margin(&self) -> Option<f64> {
        let culls = self.settings.cull_enabled && (self.settings.cull_sphere || self.settings.cull_box);
        self.caster.filter(|_| !culls).map(|caster| caster.texel() * f64::from(caster.room_side))
    }

    /// Whether the pool's pressure raises its threshold. A shadow view only gets the slots that are left.
    pub(crate) fn feels_pressure(&self) -> bool {
        self.streams && (self.caster.is_none() || self.output == Output::Picture)
    }

    /// The camera whose distances and callbacks decide which objects there are.
    pub(crate) fn ruling_camera(&self) -> &Camera {
        self.caster.as_ref().and_then(|caster| caster.viewer.as_ref()).unwrap_or(self.culling_camera())
    }

    /// Whether its sections are capped. That takes every face along a pixel's ray, which a frozen cut lacks. Some modes are
    /// there to show what a cap would hide.
    pub(crate) fn has_caps(&self) -> bool {
        self.settings.shade_caps
            && !self.sections.is_empty()
            && self.caster.is_none()
            && *self.culling_camera() == self.camera
            && !matches!(self.mode, Mode::Overdraw | Mode::Culled | Mode::Hzb)
    }

    pub(crate) fn culling_camera(&self) -> &Camera {
        self.cull_camera.as_ref().unwrap_or(&self.camera)
    }

    pub(crate) fn detail_camera(&self) -> &Camera {
        self.lod_camera.as_ref().unwrap_or(self.culling_camera())
    }

    pub(crate) fn viewer(&self) -> Viewer {
        let (threshold_px, quad): (f32, f32) = (self.settings.lod_threshold, self.settings.terrain_quad);
        Viewer { camera: *self.detail_camera(), size: self.size, threshold_px, quad_px: quad * threshold_px }
    }

    pub(crate) fn pixels(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    pub(crate) fn check(&self, device: &DeviceInfo) -> Result<(), RenderError> {
        [&self.camera, self.culling_camera(), self.detail_camera()].into_iter().try_for_each(Camera::check)?;
        self.settings.check()?;
        let side: u32 = device.max_picture_side.min(MAX_SIDE);
        let pixels = most_samples(device);
        if self.size.iter().any(|length| !(1..=side).contains(length)) || self.pixels() > pixels {
            return Err(RenderError::Size { size: self.size, side, pixels });
        }
        if !(1..=Self::MAX_SAMPLES).contains(&self.samples) {
            return Err(RenderError::Samples(self.samples));
        }
        let is_plane = |section: &Section| section.point.is_finite() && section.normal.try_normalize().is_some();
        if self.sections.len() > MAX_SECTIONS as usize || !self.sections.iter().all(is_plane) {
            return Err(RenderError::Sections);
        }
        Ok(())
    }
}

/// The most samples that a visibility buffer can hold on a device.
pub(super) fn most_samples(device: &DeviceInfo) -> u64 {
    device.max_binding_bytes.min(device.max_allocation_bytes) / size_of::<u64>() as u64
}
