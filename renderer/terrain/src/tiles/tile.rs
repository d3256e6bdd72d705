//! One tile, whatever it is made from.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use vgeo_container::{Container, Material, PackedCluster};
use vgeo_scene::{Edits, Stroke, union};

use super::clusters::Grid;
use super::sheets::PATCH;
use super::{Key, QUADS, SIDE};
use crate::ground::{Layout, within_quad};

/// Patches along a tile's side.
pub(super) const PATCHES: usize = QUADS / PATCH;
/// At their largest, so many clusters fill a page.
const MESH_CLUSTERS: usize = 15;

pub(crate) type Mesh = Vec<PackedCluster>;

/// Divides clusters into meshes that each fit a page.
pub(crate) fn meshes_of(clusters: &[PackedCluster]) -> impl Iterator<Item = Mesh> {
    clusters.chunks(MESH_CLUSTERS).map(<[PackedCluster]>::to_vec)
}

pub(crate) struct Tile {
    pub key: Key,
    /// `None` if it has nothing to draw.
    pub container: Option<Arc<Container>>,
    /// Where the origin of its meshes lies.
    pub origin: DVec3,
    /// Its first meshes, which are drawn whenever it is.
    pub bodies: u32,
    /// The meshes that close each side.
    pub skirts: [Range<u32>; 4],
    /// Round all that it can draw.
    pub bounds: [DVec3; 2],
    /// Round what can be seen of it, from above the water.
    pub seen: [DVec3; 2],
    pub error: f64,
    pub is_open_sea: bool,
    /// Part of it is meshed from the 3D field, or from blocks.
    pub is_near: bool,
    /// No finer tile has anything to draw either.
    pub is_void: bool,
    /// It is made of blocks.
    pub is_stepped: bool,
    /// If caves or edits reach it, the strokes among those.
    pub strokes: Option<Vec<Stroke>>,
    /// A ray can get under its ground without meeting it.
    pub is_breached: bool,
    /// About how many models are scattered on it, and on its four children.
    pub plants: [u32; 2],
    /// The area of each patch, and the height that all its ground is above.
    pub floors: [([DVec2; 2], f64); PATCHES * PATCHES],
    /// Of its vertices as they are drawn: x along the first row, and z down the first column.
    pub lines: [DVec2; SIDE],
    /// The highest surface at each, from `origin`.
    pub heights: Vec<f32>,
}

impl Tile {
    /// One with these meshes, and no heights yet.
    pub fn new(
        key: Key,
        grid: Grid,
        mut meshes: Vec<Mesh>,
        skirts: [Vec<PackedCluster>; 4],
        materials: Vec<Material>,
        seen: [DVec3; 2],
    ) -> Self {
        let bodies = meshes.len() as u32;
        let skirts = skirts.map(|clusters| {
            let first = meshes.len() as u32;
            meshes.extend(meshes_of(&clusters).filter(|_| bodies > 0));
            first..meshes.len() as u32
        });
        let name = format!("tile {},{} of level {}", key.at.x, key.at.y, key.level);
        let container =
            (bodies > 0).then(|| Arc::new(Container::generated(&name, grid.step as f32, &meshes, materials)));
        let bounds = container.as_ref().map_or(seen, |it| it.summary().bounds.map(|corner| corner + grid.origin));
        Self {
            key,
            container,
            origin: grid.origin,
            bodies,
            skirts,
            // A tile is placed for an eye that is rounded to its grid.
            bounds: [bounds[0] - 2.0 * grid.step, bounds[1] + 2.0 * grid.step],
            seen,
            error: 0.0,
            is_open_sea: false,
            is_near: false,
            is_void: false,
            is_stepped: false,
            strokes: None,
            is_breached: false,
            plants: [0; 2],
            floors: [([DVec2::ZERO; 2], f64::MIN); PATCHES * PATCHES],
            lines: [DVec2::ZERO; SIDE],
            heights: Vec::new(),
        }
    }

    /// A coarser tile of a block volume is off by some more `error`, and shows none of the cells that were changed.
    pub fn standing_for_blocks(mut self, layout: &Layout, edits: &Edits, error: f64) -> Self {
        let cell = layout.step.x;
        let changed = edits.cells_over(layout.area(self.key).map(|corner| (corner / cell).as_i64vec2()));
        self.error += error;
        if let Some([low, high]) =
            changed.map(|(at, _)| [at, at + 1].map(|corner| corner.as_dvec3() * cell)).reduce(union)
        {
            self.error = self.error.max((high - low).max_element().min(32.0 * cell));
            (self.seen, self.is_void) = (union(self.seen, [low, high]), false);
        }
        self
    }

    /// What it counts for in the budget.
    pub fn pages(&self) -> u32 {
        self.container.as_ref().map_or(1, |container| container.page_count())
    }

    /// The area in which an edit may change it.
    pub fn reach(&self, layout: &Layout) -> [DVec2; 2] {
        let margin = layout.step_at(self.key.level) * if self.is_stepped { 17.0 } else { 4.0 };
        [self.seen[0].xz() - margin, self.seen[1].xz() + margin]
    }

    /// The height of its highest surface as drawn; NaN where it has none, or where an edit has left none to stand on.
    pub fn height(&self, at: DVec2) -> f64 {
        let quad = |axis: usize| self.lines.partition_point(|line| line[axis] < at[axis]).clamp(1, QUADS) - 1;
        let (column, row): (usize, usize) = (quad(0), quad(1));
        let [low, high]: [DVec2; 2] = [0, 1].map(|on| DVec2::new(self.lines[column + on].x, self.lines[row + on].y));
        let corners: [f64; 4] = [0, 1, SIDE, SIDE + 1].map(|on| self.heights[row * SIDE + column + on].into());
        self.origin.y + if self.is_stepped { corners[0] } else { within_quad(corners, (at - low) / (high - low)) }
    }
}
