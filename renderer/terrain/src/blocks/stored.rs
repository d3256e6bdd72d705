//! A volume whose cubes are all in memory, with coarser copies of itself.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::{I64Vec2, I64Vec3};
use vgeo_scene::{BlockKind, CUBE, Stroke, Voxel};

use super::{Cells, Volume};

/// By x, z and y. A cell's number is y + 16 x + 256 z.
#[derive(Default)]
pub(super) struct Cubes(BTreeMap<[i64; 3], Box<[u8; 4096]>>);

impl Cubes {
    pub fn set(&mut self, cell: I64Vec3, block: u8) {
        let (cube, inside): (I64Vec3, I64Vec3) = (cell >> 4, cell & 15);
        let cells = self.0.entry([cube.x, cube.z, cube.y]).or_insert_with(|| Box::new([0; 4096]));
        cells[(inside.y + 16 * inside.x + 256 * inside.z) as usize] = block;
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The blocks of the cubes that reach over an area. Those of one column of cells come upwards.
    fn over(&self, [low, high]: [I64Vec2; 2]) -> impl Iterator<Item = (I64Vec3, u8)> {
        let rows = (low.x >> 4..=high.x >> 4).map(move |x| [x, low.y >> 4, i64::MIN]..=[x, high.y >> 4, i64::MAX]);
        rows.flat_map(|row| self.0.range(row)).flat_map(|(&[x, z, y], cells)| {
            let blocks = (0_i64..).zip(cells.iter().copied()).filter(|it| it.1 != 0);
            blocks.map(move |(nth, block)| {
                (I64Vec3::new(x, y, z) * CUBE + I64Vec3::new(nth >> 4 & 15, nth & 15, nth >> 8), block)
            })
        })
    }
}

pub(crate) struct Stored {
    /// Round its blocks.
    pub bounds: [I64Vec3; 2],
    palette: Vec<BlockKind>,
    /// From the finest. A coarser cell has a block if any of its eight has, so nothing thin is lost.
    levels: [OnceLock<Cubes>; 16],
}

impl Stored {
    pub(super) fn new(cubes: Cubes, bounds: [I64Vec3; 2], palette: Vec<BlockKind>) -> Self {
        let mut levels: [OnceLock<Cubes>; 16] = Default::default();
        levels[0] = cubes.into();
        Self { bounds, palette, levels }
    }

    fn level(&self, level: u8) -> &Cubes {
        self.levels[usize::from(level)].get_or_init(|| {
            let (mut coarser, area) = (Cubes::default(), self.bounds.map(|it| I64Vec2::new(it.x, it.z) >> (level - 1)));
            self.level(level - 1).over(area).for_each(|(cell, block)| coarser.set(cell >> 1, block));
            coarser
        })
    }
}

impl Volume for Stored {
    fn palette(&self) -> &[BlockKind] {
        &self.palette
    }

    fn cells(&self, area: [I64Vec2; 2], level: u8, _: &[Stroke]) -> Cells {
        let blocks = || self.level(level).over([area[0], area[1] - 1]);
        let first = blocks().next().map_or(self.bounds[0].y >> level, |(cell, _)| cell.y);
        let layers = blocks().fold(first..first, |all, (cell, _)| all.start.min(cell.y)..all.end.max(cell.y));
        // Light passes round it over and under its layers.
        let mut cells = Cells::of_air(area, layers.start - 2..layers.end + 3, Voxel::AIR);
        blocks().for_each(|(cell, block)| cells.set(cell, Voxel(block.into())));
        cells
    }

    fn is_open(&self, _: [I64Vec2; 2], _: &[Stroke]) -> bool {
        false
    }

    /// Its cells may be of any size, so 15 of them do not tell how far light goes.
    fn least_daylight(&self) -> f32 {
        0.7
    }
}
