//! What tiles are made of: a recipe's field, a raster or a `.vox`, behind one face.

mod of_raster;
mod of_recipe;
mod of_vox;

use glam::{DVec2, DVec3, I64Vec2, Vec3, Vec3Swizzles};
use vgeo_scene::{Edits, Stroke};

pub use of_raster::open_raster;
pub(crate) use of_recipe::Grown;
pub use of_recipe::open_recipe;
pub use of_vox::open_vox;

use crate::field::{Sculpt, Spot, shore};
use crate::tiles::{Key, QUADS, SIDE, Tile};

/// How a terrain is cut into tiles. Sample (column, row) lies at x = column × step.x, z = row × step.y.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub step: DVec2,
    /// The level of the roots.
    pub top: u8,
    /// The last sample, if there is one; the first is then (0, 0).
    pub last: Option<I64Vec2>,
    /// It is just the four roots that meet at the origin.
    pub is_centred: bool,
    /// How far from the eye it is drawn.
    pub view_distance: f64,
    /// No ground is lower or higher.
    pub heights: [f64; 2],
    pub sea_level: Option<f64>,
    pub has_holes: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Vertex {
    /// Its y is NaN where there is no data.
    pub position: DVec3,
    pub normal: Vec3,
    /// Linear.
    pub colour: Vec3,
    /// The share of that colour that the sun and the sky light. The rest shows by light that is baked in.
    pub daylit: f32,
}

impl Vertex {
    /// One that is out in the open.
    pub fn new(position: DVec3, normal: Vec3, colour: Vec3) -> Self {
        Self { position, normal, colour, daylit: 1.0 }
    }

    /// With a share of the daylight, and some light of another colour.
    pub fn lit(self, daylight: f32, other: Vec3) -> Self {
        let colour = (self.colour * (daylight + other)).min(Vec3::ONE);
        Self { colour, daylit: daylight / (daylight + other.y).max(1e-6), ..self }
    }
}

pub(crate) trait Ground: Send + Sync {
    fn layout(&self) -> &Layout;
    /// At a point between the samples, as the finest tiles would have it or better. NaN where there is no data.
    fn height(&self, at: DVec2) -> f64;
    /// The same at many points.
    fn heights(&self, places: &[DVec2]) -> Vec<f64> {
        places.iter().map(|&at| self.height(at)).collect()
    }
    fn tile(&self, key: Key, edits: &Edits) -> Tile;
    /// The recipe's world, if it is one.
    fn grown(&self) -> Option<&Grown> {
        None
    }
}

/// Ground that has a height at each sample.
pub(crate) trait Relief: Ground {
    /// A tile's vertices, row by row.
    fn vertices(&self, key: Key) -> Vec<Vertex>;
    /// How far a tile's triangles are from the ground, where that is above the sea.
    fn error(&self, key: Key, vertices: &[Vertex]) -> f64;
    /// The linear colour of rock that a cave or an edit lays bare.
    fn bare_rock(&self, at: DVec3) -> Vec3;
}

/// The ground's caves and some strokes, as far as they reach into a box.
pub(crate) fn sculpt<'a>(ground: &'a dyn Ground, strokes: &'a [Stroke], region: [DVec3; 2]) -> Sculpt<'a> {
    Sculpt::new(ground.grown().map(|grown| &*grown.field.caves), strokes, region)
}

/// Positive in rock, with caves and strokes but no features.
pub(crate) fn density(ground: &dyn Ground, strokes: &[Stroke], at: DVec3) -> f64 {
    let (height, water) = (ground.height(at.xz()), ground.grown().and_then(|grown| grown.field.waters.at(at.xz())));
    let spot = Spot { at, depth: height - at.y, shore: shore(height, ground.layout().sea_level, water) };
    sculpt(ground, strokes, [at; 2]).density(spot)
}

impl Layout {
    /// Between the vertices of a level; the longer, if the two differ.
    pub fn step_at(&self, level: u8) -> f64 {
        self.step.max_element() * f64::from(1_u32 << level)
    }

    /// The grid that a level's vertices lie on. At 2¹⁶ steps to a tile, an f32 holds it exactly for 256 tiles' distance.
    pub fn grid_step(&self, level: u8) -> f64 {
        let relief: f64 = self.heights[1] - self.heights[0];
        // Ground that is very steep for its spacing needs a coarser one to fit a cluster's 23 bits.
        let least: f64 = if self.last.is_some() { relief / f64::from(1 << 19) } else { relief / f64::from(1 << 23) };
        // So does ground that is very high for it, since heights are rounded to the grid in an f64.
        let least: f64 = least.max(self.heights[0].abs().max(self.heights[1].abs()) / (1_u64 << 48) as f64);
        (self.step_at(level) * QUADS as f64 / 65_536.0).max(least).log2().ceil().exp2()
    }

    /// The sample of a tile's vertex, which may be one outside the tile.
    pub fn sample(&self, key: Key, vertex: I64Vec2) -> I64Vec2 {
        let sample: I64Vec2 = (key.at * QUADS as i64 + vertex) << key.level;
        self.last.map_or(sample, |last| sample.clamp(I64Vec2::ZERO, last))
    }

    pub fn area(&self, key: Key) -> [DVec2; 2] {
        [0, QUADS as i64].map(|vertex| self.sample(key, I64Vec2::splat(vertex)).as_dvec2() * self.step)
    }

    pub fn has(&self, key: Key) -> bool {
        let first: I64Vec2 = (key.at * QUADS as i64) << key.level;
        let is_in_a_root = || key.above(self.top).at.to_array().iter().all(|at| (-1..=0).contains(at));
        self.last.map_or(!self.is_centred || is_in_a_root(), |last| first.min_element() >= 0 && first.cmplt(last).all())
    }

    /// The area of all of it, if it ends.
    pub fn bounds(&self) -> Option<[DVec2; 2]> {
        let half = self.step * ((QUADS as u64) << self.top) as f64;
        self.last.map(|last| [DVec2::ZERO, last.as_dvec2() * self.step]).or(self.is_centred.then_some([-half, half]))
    }

    pub fn key_at(&self, at: DVec2, level: u8) -> Key {
        Key { level, at: (at / self.step / ((QUADS as u64) << level) as f64).floor().as_i64vec2() }
    }

    /// A tile's vertices. `columns` gives what is known at some samples, `height` reads that, and `paint` is also given the
    /// vertex and its normal's y.
    pub fn grid<C>(
        &self,
        key: Key,
        columns: impl Fn(&[I64Vec2]) -> Vec<C>,
        height: impl Fn(&C) -> f64,
        paint: impl Fn(&C, DVec3, f64) -> Vec3,
    ) -> Vec<Vertex> {
        // With a border of one all round, neighbours of one level find the same normals where they meet.
        const WIDE: usize = SIDE + 2;
        let sample = |nth: usize| self.sample(key, I64Vec2::new((nth % WIDE) as i64, (nth / WIDE) as i64) - 1);
        let samples: Vec<_> = (0..WIDE * WIDE).map(sample).collect();
        let columns = columns(&samples);
        let point = |(sample, column): (&I64Vec2, &C)| (sample.as_dvec2() * self.step).extend(height(column)).xzy();
        let points: Vec<_> = samples.iter().zip(&columns).map(point).collect();
        let vertex = |nth: usize| {
            let middle = (nth / SIDE + 1) * WIDE + nth % SIDE + 1;
            let position = points[middle];
            let known = |at: usize| if points[at].y.is_nan() { position } else { points[at] };
            let [along_x, along_z] = [1, WIDE].map(|apart| known(middle + apart) - known(middle - apart));
            let normal = along_z.cross(along_x).normalize_or(DVec3::Y);
            Vertex::new(position, normal.as_vec3(), paint(&columns[middle], position, normal.y))
        };
        (0..SIDE * SIDE).map(vertex).collect()
    }

    /// A height as it is seen: the water's, where the ground is under it.
    pub fn awash(&self, height: f64) -> f64 {
        self.sea_level.filter(|&level| height < level).unwrap_or(height)
    }
}

/// The height inside a quad, as its two triangles have it. The corners come row by row.
pub(crate) fn within_quad([a, b, c, d]: [f64; 4], DVec2 { x: u, y: v }: DVec2) -> f64 {
    if u + v <= 1.0 { a + u * (b - a) + v * (c - a) } else { d + (1.0 - u) * (c - d) + (1.0 - v) * (b - d) }
}

/// How far a point is from the ground, the water or a feature, at most.
pub(crate) fn distance(ground: &dyn Ground, strokes: &[Stroke], point: DVec3) -> f64 {
    let (layout, at): (&Layout, DVec2) = (ground.layout(), point.xz());
    let (rise, nudge): (f64, f64) = (ground.height(at) - point.y, layout.step.min_element() / 4.0);
    let slope =
        DVec2::from(DVec2::AXES.map(|axis| ground.height(at + axis * nudge) - ground.height(at - axis * nudge)));
    let slope: DVec2 = slope / (2.0 * nudge);
    // On a slope the nearest ground is to one side; both points are on the ground, so either bounds the distance.
    let foot: DVec2 = at - slope * rise / (1.0 + slope.length_squared());
    let aside: f64 = if foot.is_finite() { point.distance(foot.extend(ground.height(foot)).xzy()) } else { f64::NAN };
    let inland = ground.grown().and_then(|grown| grown.field.waters.at(at)).map(|water| water.level);
    let water = layout.sea_level.into_iter().chain(inland).map(|level| (point.y - level).abs());
    let carved = (!sculpt(ground, strokes, [point; 2]).is_empty()).then(|| {
        let here = density(ground, strokes, point);
        let rises = DVec3::from(DVec3::AXES.map(|axis| density(ground, strokes, point + axis * nudge) - here));
        here.abs() / (rises.length() / nudge).clamp(0.3, 3.0)
    });
    let features = ground.grown().into_iter().flat_map(|grown| grown.field.features_over([at; 2]));
    let features =
        features.map(|feature| sculpt(ground, strokes, [point; 2]).carve(feature.density(point), point).abs());
    features.chain(water).chain(carved).fold(rise.abs().min(aside), f64::min)
}
