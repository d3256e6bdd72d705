//! What has been changed of a terrain by hand: rock carved or filled, and blocks placed or removed.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec3, I64Vec3};

use crate::SceneError;
use crate::world::error::require;

/// Cells along a side of a cube of a block volume.
pub const CUBE: i64 = 16;

/// The form of a [`Stroke`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Of this radius.
    Sphere(f64),
    /// Its other end, and its radius.
    Capsule(DVec3, f64),
    /// Of this size along the world's axes.
    Box(DVec3),
}

/// Rock that is taken away or added, in the terrain's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    /// Its centre, or one end of a capsule.
    pub at: DVec3,
    /// Its form.
    pub shape: Shape,
    /// Otherwise it carves.
    pub fills: bool,
}

impl Stroke {
    /// The least and the greatest that it may measure across.
    pub const SIZES: [f64; 2] = [1e-3, 1e5];

    /// How far inside it a point is; negative outside.
    pub fn depth(&self, point: DVec3) -> f64 {
        let from = point - self.at;
        match self.shape {
            Shape::Sphere(radius) => radius - from.length(),
            Shape::Capsule(to, radius) => {
                let axis = to - self.at;
                let along = from.dot(axis) / axis.length_squared().max(f64::MIN_POSITIVE);
                radius - from.distance(axis * along.clamp(0.0, 1.0))
            }
            Shape::Box(size) => {
                let out = from.abs() - size / 2.0;
                -out.max(DVec3::ZERO).length() - out.max_element().min(0.0)
            }
        }
    }

    /// The box round it.
    pub fn bounds(&self) -> [DVec3; 2] {
        match self.shape {
            Shape::Sphere(radius) => [self.at - radius, self.at + radius],
            Shape::Capsule(to, radius) => [self.at.min(to) - radius, self.at.max(to) + radius],
            Shape::Box(size) => [self.at - size / 2.0, self.at + size / 2.0],
        }
    }

    /// How far it is across, where that is least.
    pub fn thickness(&self) -> f64 {
        match self.shape {
            Shape::Sphere(radius) | Shape::Capsule(_, radius) => 2.0 * radius,
            Shape::Box(size) => size.min_element(),
        }
    }

    pub(crate) fn check(&self) -> Result<(), SceneError> {
        let ([low, high], key) = (self.bounds(), if let Shape::Box(_) = self.shape { "size" } else { "radius" });
        require(self.at.abs().cmple(DVec3::splat(Edits::REACH)).all(), "at", "must be within ±2e9")?;
        let ends_are_numbers = !matches!(self.shape, Shape::Capsule(to, _) if to.is_nan());
        let fits = self.thickness() >= Self::SIZES[0] && (high - low).cmple(DVec3::splat(Self::SIZES[1])).all();
        require(fits && ends_are_numbers, key, "must make an edit from 0.001 to 100,000 across")
    }
}

/// What a cell of a block volume holds: air, one of the 255 blocks of its palette, or water.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Voxel(pub u16);

impl Voxel {
    /// Nothing.
    pub const AIR: Self = Self(0);
    /// Water that has come from the cell above.
    pub const FALLING: Self = Self(264);
    /// Water that stays, and feeds the cells round it.
    pub const SOURCE: Self = Self(265);

    /// Water that has spread sideways, at a level from 1 to 7; air at 0.
    pub fn flowing(level: u16) -> Self {
        if level == 0 { Self::AIR } else { Self(256 + level.min(7)) }
    }

    /// Whether it is a block.
    pub fn is_solid(self) -> bool {
        (1..256).contains(&self.0)
    }

    /// From 1 to 7 for water that has spread, 8 for other water, and 0 for all else.
    pub fn level(self) -> u16 {
        self.0.saturating_sub(256).min(8)
    }
}

/// An entry of a block volume's palette.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct BlockKind {
    pub name: String,
    /// Linear.
    pub colour: glam::Vec3,
    /// The block light that it gives, from 0 to 15.
    pub light: u8,
}

/// All that an object changes of its terrain.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edits {
    /// Each goes over those before it.
    pub strokes: Vec<Stroke>,
    /// For each changed cube of a block volume, its changed cells. A cell's number is x + 16 z + 256 y.
    pub cubes: BTreeMap<[i64; 3], Arc<BTreeMap<u16, Voxel>>>,
}

impl Edits {
    const REACH: f64 = 2e9;
    /// The most strokes.
    pub const MAX_STROKES: usize = 10_000;
    /// The most changed cells.
    pub const MAX_CELLS: usize = 250_000;

    /// What a cell was changed to, if it was.
    pub fn cell(&self, cell: I64Vec3) -> Option<Voxel> {
        let (cube, number) = split(cell);
        self.cubes.get(&cube)?.get(&number).copied()
    }

    /// Changes a cell, or with `None` gives it back to its model.
    pub fn set_cell(&mut self, cell: I64Vec3, voxel: Option<Voxel>) {
        let (cube, number) = split(cell);
        if self.cell(cell) != voxel {
            let cells = Arc::make_mut(self.cubes.entry(cube).or_default());
            _ = if let Some(voxel) = voxel { cells.insert(number, voxel) } else { cells.remove(&number) };
            cells.is_empty().then(|| self.cubes.remove(&cube));
        }
    }

    /// The changed cells from one x and z up to another.
    pub fn cells_over(&self, [low, high]: [glam::I64Vec2; 2]) -> impl Iterator<Item = (I64Vec3, Voxel)> {
        let cubes = self.cubes.range([low.x >> 4, i64::MIN, i64::MIN]..=[high.x >> 4, i64::MAX, i64::MAX]);
        let cubes = cubes.filter(move |(cube, _)| (low.y >> 4..=high.y >> 4).contains(&cube[2]));
        let cells = cubes.flat_map(|(&cube, cells)| {
            let offset = |number: i64| I64Vec3::new(number & 15, number >> 8, number >> 4 & 15);
            cells.iter().map(move |(&number, &voxel)| (I64Vec3::from(cube) * CUBE + offset(number.into()), voxel))
        });
        cells.filter(move |(cell, _)| (low.x..high.x).contains(&cell.x) && (low.y..high.y).contains(&cell.z))
    }

    pub(crate) fn check(&self) -> Result<(), SceneError> {
        require(self.strokes.len() <= Self::MAX_STROKES, "edit", "may be given at most 10,000 times")?;
        self.strokes.iter().try_for_each(Stroke::check)?;
        let count: usize = self.cubes.values().map(|cells| cells.len()).sum();
        require(count <= Self::MAX_CELLS, "cube", "may change at most 250,000 cells in all")?;
        let is_near = self.cubes.keys().flatten().all(|at| at.unsigned_abs() <= 1 << 31);
        let mut cells = self.cubes.values().flat_map(|cells| cells.iter());
        let are_known = cells.all(|(&number, voxel)| number < 4096 && voxel.0 != 256 && *voxel <= Voxel::SOURCE);
        require(is_near && are_known, "cube", "must lie within ±2^31, and hold only air, blocks and water")
    }
}

fn split(cell: I64Vec3) -> ([i64; 3], u16) {
    let inside: I64Vec3 = cell & (CUBE - 1);
    ((cell >> 4_i64).to_array(), (inside.x + 16 * inside.z + 256 * inside.y) as u16)
}
