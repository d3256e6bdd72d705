//! What a view is asked to show.

use glam::{DVec3, Vec3};
use vgeo_gpu::DeviceInfo;
use vgeo_scene::{Camera, Mode, ObjectId, Settings, Viewer};
use vgeo_shaders::constants::MAX_SECTIONS;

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
        }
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
        let pixels: u64 = device.max_binding_bytes.min(device.max_allocation_bytes) / size_of::<u64>() as u64;
        if self.size.iter().any(|length| !(1..=side).contains(length)) || self.pixels() > pixels {
            return Err(RenderError::Size { size: self.size, side, pixels });
        }
        let is_plane = |section: &Section| section.point.is_finite() && section.normal.try_normalize().is_some();
        if self.sections.len() > MAX_SECTIONS as usize || !self.sections.iter().all(is_plane) {
            return Err(RenderError::Sections);
        }
        Ok(())
    }
}
