//! What one touch of the brush does to a terrain.

use glam::DVec3;
use vgeo_scene::{Edits, Shape, Stroke, Terrain, Voxel};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tip {
    Sphere,
    /// It runs along the line of sight, so it bores a tunnel.
    Capsule,
    Box,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brush {
    pub tip: Tip,
    /// Otherwise it carves, or removes blocks.
    pub fills: bool,
    /// Across it, in the world's units.
    pub size: f64,
    /// The same in a block volume, in cells.
    pub cells: u32,
    /// What it places there.
    pub voxel: Voxel,
}

impl Default for Brush {
    fn default() -> Self {
        Self { tip: Tip::Sphere, fills: false, size: 4.0, cells: 1, voxel: Voxel(1) }
    }
}

/// Where a ray met a terrain, in that terrain's own space.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub point: DVec3,
    pub normal: DVec3,
    /// Of the ray, of unit length.
    pub direction: DVec3,
}

impl Brush {
    /// A capsule's length, in its widths.
    const BORE: f64 = 2.0;

    fn stroke(&self, at: DVec3, size: f64, direction: DVec3) -> Stroke {
        let shape = match self.tip {
            Tip::Sphere => Shape::Sphere(size / 2.0),
            Tip::Capsule => {
                Shape::Capsule(at + direction * size * if self.fills { -Self::BORE } else { Self::BORE }, size / 2.0)
            }
            Tip::Box => Shape::Box(DVec3::splat(size)),
        };
        Stroke { at, shape, fills: self.fills }
    }

    /// Gives the stroke that it made.
    pub fn apply(
        &self,
        terrain: &Terrain,
        edits: &mut Edits,
        Touch { point, normal, direction }: Touch,
    ) -> Result<Stroke, String> {
        let Some(cell) = terrain.cell_size() else {
            // Millimetres keep the scene's file short.
            let stroke = self.stroke((point * 1e3).round() / 1e3, self.size, (direction * 1e3).round() / 1e3);
            edits.strokes.push(stroke);
            return Ok(stroke);
        };
        // A block goes in the cell before the face, and is taken from the one behind it.
        let touched = (point / cell + normal * if self.fills { 0.5 } else { -0.01 }).floor();
        let middle = touched + if self.cells.is_multiple_of(2) { 0.0 } else { 0.5 };
        let stroke = self.stroke(middle * cell, f64::from(self.cells) * cell, direction);
        terrain.set_blocks(edits, &stroke, if self.fills { self.voxel } else { Voxel::AIR }).map(|()| stroke)
    }
}
