//! A tile's ground and water, and the skirts that close them against a neighbour of another level.

use glam::{DVec3, Vec3, Vec3Swizzles};
use vgeo_container::PackedCluster;

use super::clusters::{GROUND, Grid, WATER};
use super::key::SIDES;
use super::{Key, QUADS, SIDE};
use crate::ground::{Ground, Vertex};

/// Quads along the side of a cluster.
pub(super) const PATCH: usize = 8;
const SHALLOWS: Vec3 = Vec3::new(0.035, 0.36, 0.34);
const DEEPS: Vec3 = Vec3::new(0.004, 0.045, 0.13);
/// The depth from which water has one colour, as a part of the deepest.
const OPAQUE_DEPTH: f64 = 0.55;
/// The same in a recipe, in metres.
pub(crate) const RECIPE_OPAQUE_DEPTH: f64 = 24.0;

/// At a share of the depth from which it has one. It takes the colour of its bed as it thins, so a shoreline that moves by
/// a quad is not seen to.
pub(crate) fn water_colour(depth: f64, bed: Vec3) -> Vec3 {
    let clear = 1.0 - depth.clamp(0.0, 1.0) as f32;
    DEEPS.lerp(SHALLOWS, clear.powi(5)).lerp(bed * 0.8, clear.powi(28))
}

/// The quads of each patch, by their first vertices.
pub(super) fn patches() -> impl Iterator<Item = impl Iterator<Item = usize> + Clone> {
    (0..(QUADS / PATCH).pow(2)).map(|patch| {
        let first: usize = (patch / (QUADS / PATCH) * SIDE + patch % (QUADS / PATCH)) * PATCH;
        (0..PATCH * PATCH).map(move |nth| first + nth / PATCH * SIDE + nth % PATCH)
    })
}

pub(super) fn halves(at: usize) -> [[usize; 3]; 2] {
    [[at, at + SIDE, at + 1], [at + 1, at + SIDE, at + SIDE + 1]]
}

/// The vertices along a side.
pub(super) fn border(side: usize) -> [usize; SIDE] {
    let (first, stride): (usize, usize) = [(0, SIDE), (QUADS, SIDE), (0, 1), (QUADS * SIDE, 1)][side];
    std::array::from_fn(|nth| first + nth * stride)
}

pub(super) struct Sheets<'a> {
    source: &'a dyn Ground,
    key: Key,
    grid: Grid,
    ground: &'a [Vertex],
    /// Empty if no vertex is under water.
    water: Vec<Vertex>,
    /// The depth from which water has one colour.
    opaque: f64,
}

impl<'a> Sheets<'a> {
    pub fn new(source: &'a dyn Ground, key: Key, grid: Grid, ground: &'a [Vertex]) -> Self {
        let level: f64 = source.layout().sea_level.unwrap_or(f64::NEG_INFINITY);
        let deepest: f64 = level - source.layout().heights[0];
        let opaque: f64 = if source.grown().is_some() { RECIPE_OPAQUE_DEPTH } else { deepest * OPAQUE_DEPTH };
        let water = |bed: &Vertex| {
            let y: f64 = if bed.position.y.is_nan() { f64::NAN } else { level };
            Vertex::new(bed.position.with_y(y), Vec3::Y, water_colour((level - bed.position.y) / opaque, bed.colour))
        };
        let is_wet: bool = ground.iter().any(|vertex| vertex.position.y < level);
        Self { source, key, grid, ground, water: ground.iter().filter(|_| is_wet).map(water).collect(), opaque }
    }

    /// Whether all that can be seen of it is water of one colour.
    pub fn is_open_sea(&self) -> bool {
        let is_deep = |(bed, water): (&Vertex, &Vertex)| water.position.y - bed.position.y > self.opaque / 2.0;
        !self.water.is_empty() && self.ground.iter().zip(&self.water).all(is_deep)
    }

    /// The water is a flat sheet over each quad that has a corner under it, so the shoreline is where the two cross.
    pub fn body(&self, is_gone: &[bool]) -> Vec<PackedCluster> {
        let mut clusters: Vec<PackedCluster> = Vec::new();
        for quads in patches() {
            // Past a raster's last sample, quads have no width.
            let has_area =
                |&at: &usize| self.ground[at].position.xz().cmplt(self.ground[at + SIDE + 1].position.xz()).all();
            let (quads, is_kept) = (quads.filter(has_area), |at: &usize| is_gone.get(*at) != Some(&true));
            clusters.extend(self.grid.pack(self.ground, quads.clone().filter(is_kept).flat_map(halves), GROUND));
            if !self.water.is_empty() {
                clusters.extend(self.grid.pack(
                    &self.water,
                    quads.flat_map(halves).filter(|corners| self.is_wet(corners)),
                    WATER,
                ));
            }
        }
        clusters
    }

    /// How deep a side's skirt is, and how far its foot leans out. The neighbour is one level finer or coarser, so its
    /// border stays within the heights that are seen here.
    pub fn hem(&self, side: usize) -> (f64, DVec3) {
        let step: f64 = self.source.layout().step_at(self.key.level);
        let line = border(side).map(|at| self.ground[at].position);
        let places: Vec<_> = line.windows(2).map(|pair| pair[0].midpoint(pair[1]).xz()).collect();
        let middles = if self.key.level == 0 { Vec::new() } else { self.source.heights(&places) };
        let rises = line.iter().zip(&middles).map(|(from, middle)| middle - from.y);
        let rises = rises.chain(line.windows(2).map(|pair| pair[1].y - pair[0].y));
        let spare = if self.source.grown().is_some_and(|grown| grown.blocks.is_some()) { step } else { step / 4.0 };
        // The two levels round to different grids. Leaning out closes that sliver from straight above too.
        let lean: DVec3 = SIDES[side].as_dvec2().extend(0.0).xzy() * (step / 64.0).max(4.0 * self.grid.step);
        (2.0 * rises.map(f64::abs).fold(0.0, f64::max) + spare, lean)
    }

    /// The water's, and the ground's if it has a `depth`.
    pub fn skirt(&self, side: usize, depth: Option<f64>, lean: DVec3) -> Vec<PackedCluster> {
        let (border, step) = (border(side), self.source.layout().step_at(self.key.level));
        let hang = |sheet: &[Vertex], depth: f64, material: u16| {
            let below = |top: Vertex| Vertex { position: top.position + lean - DVec3::Y * depth, ..top };
            let vertices: Vec<Vertex> = border.iter().flat_map(|&at| [sheet[at], below(sheet[at])]).collect();
            let quads =
                (0..QUADS).filter(|&nth| sheet[border[nth]].position.xz() != sheet[border[nth + 1]].position.xz());
            let quads = quads.filter(|&nth| material == GROUND || self.is_wet(&border[nth..=nth + 1]));
            let triangles = quads.flat_map(|nth| [[0, 1, 2], [2, 1, 3]].map(|corners| corners.map(|at| 2 * nth + at)));
            let outward = |[a, b, c]: [usize; 3]| if matches!(side, 0 | 3) { [a, b, c] } else { [a, c, b] };
            self.grid.pack(&vertices, triangles.map(outward), material)
        };
        let mut clusters: Vec<PackedCluster> = depth.map_or(Vec::new(), |depth| hang(self.ground, depth, GROUND));
        if !self.water.is_empty() {
            clusters.extend(hang(&self.water, step / 64.0, WATER));
        }
        clusters
    }

    fn is_wet(&self, corners: &[usize]) -> bool {
        corners.iter().any(|&at| self.ground[at].position.y < self.water[at].position.y)
    }
}
