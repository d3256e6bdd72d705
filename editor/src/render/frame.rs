//! A frame as the render thread hands it over.

use std::sync::Arc;

use egui::ColorImage;
use glam::DVec3;
use vgeo_frame::{Report, ResidentPage, ResidentTile, ViewOptions};
use vgeo_gpu::Image;
use vgeo_measure::Costs;
use vgeo_scene::TerrainReport;

use super::{Compared, Figures, Request};
use crate::document::Key;

pub enum Pixels {
    /// Its frame may still be running. Whatever is submitted later sees it whole.
    Device(Image),
    Host(Arc<ColorImage>),
}

pub struct Picture {
    /// What it was drawn with, at the size that it was drawn.
    pub options: ViewOptions,
    pub pixels: Pixels,
    /// Empty unless it was read back.
    pub depth: Vec<f32>,
    pub report: Report,
}

impl Picture {
    /// Its pixels, if they were read back.
    pub fn image(&self) -> Option<&Arc<ColorImage>> {
        if let Pixels::Host(image) = &self.pixels { Some(image) } else { None }
    }

    /// The depth at a fraction of the width and height, where something was drawn and the depth was read back.
    pub fn depth_at(&self, at: [f32; 2]) -> Option<f64> {
        let [x, y]: [u32; 2] = pixel_at(self.options.size, at)?;
        Some(f64::from(*self.depth.get(y as usize * self.options.size[0] as usize + x as usize)?))
            .filter(|&depth| depth > 0.0)
    }

    /// The point of the surface at a fraction of the width and height.
    pub fn point_at(&self, at: [f32; 2]) -> Option<DVec3> {
        let centre: [f64; 2] = pixel_at(self.options.size, at)?.map(|pixel| f64::from(pixel) + 0.5);
        let (origin, direction): (DVec3, DVec3) = self.options.camera.ray(self.options.size, centre);
        Some(origin + direction * self.depth_at(at)?)
    }
}

pub fn pixel_at(size: [u32; 2], at: [f32; 2]) -> Option<[u32; 2]> {
    let pixel = |axis: usize| ((at[axis] * size[axis] as f32) as u32).min(size[axis] - 1);
    at.iter().all(|part| (0.0..=1.0).contains(part)).then(|| [0, 1].map(pixel))
}

/// What the parts, meshes and materials cost in a frame.
pub struct Priced {
    pub costs: Costs,
    /// By the index of an object's id.
    pub keys: Vec<Key>,
    pub size: [u32; 2],
}

pub struct Frame {
    pub(super) request: Request,
    /// Of each half, or of sides a and b.
    pub pictures: Vec<Picture>,
    pub compared: Option<Compared>,
    pub priced: Option<Arc<Priced>>,
    /// Each side of a picture was divided by this, to keep up.
    pub reduction: u32,
    /// By the clock, with the GPU's work finished. A picture that stays on the device is not waited for, and has none.
    pub wall_ms: Option<f32>,
    /// False until a frame has been reported since this one was handed over.
    pub is_reported: bool,
    pub slots: Vec<Option<ResidentPage>>,
    pub texture_slots: Vec<Option<ResidentTile>>,
    pub figures: Arc<Vec<Figures>>,
    pub bounds: Option<[DVec3; 2]>,
    /// Whether time changes anything in the scene.
    pub has_motion: bool,
    pub terrains: Vec<(Key, TerrainReport)>,
}

impl Frame {
    /// By the clock, or else the sum of the GPU's passes.
    pub fn ms(&self) -> f32 {
        self.wall_ms.unwrap_or_else(|| self.pictures[0].report.passes.iter().map(|(_, ms)| ms).sum())
    }

    /// Its pictures that were read back, and then a comparison's maps.
    pub fn images(&self) -> impl Iterator<Item = Arc<ColorImage>> {
        let maps = self.compared.iter().flat_map(|compared| &compared.maps).flat_map(|maps| &maps.images);
        self.pictures.iter().filter_map(Picture::image).chain(maps).cloned()
    }
}
