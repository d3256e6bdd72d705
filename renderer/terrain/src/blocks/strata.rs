//! A recipe's field as blocks: a cell is solid where the density at its centre is positive.

use glam::{DVec2, DVec3, I64Vec2, I64Vec3, Vec3, Vec3Swizzles};
use vgeo_scene::{BlockKind, Stroke, Voxel};

use super::light::FULL;
use super::{Cells, Volume};
use crate::field::{Sculpt, Spot, Zone, column_of, mix};
use crate::recipe::linear;
use crate::{Column, Field, Recipe};

/// Saved edits name blocks by their numbers, so these never move. Each biome then has two.
const STONE: Voxel = Voxel(1);
const LAYERED: Voxel = Voxel(2);
const SAND: Voxel = Voxel(3);
const SNOW: Voxel = Voxel(4);
const ALPINE: Voxel = Voxel(5);
const SOIL: Voxel = Voxel(6);
const LAMP: Voxel = Voxel(7);
const FIRST_BIOME: u16 = 10;
/// Layers under the lowest ground that a cap closes.
const CAPPED: i64 = 8;
/// Cells along the side of the blocks that an interval may settle at once.
const PRUNED: i64 = 4;

pub(crate) struct Strata {
    pub palette: Vec<BlockKind>,
    field: Field,
    cell: f64,
}

impl Strata {
    pub fn new(recipe: &Recipe, field: Field) -> Self {
        let paint = &recipe.palette;
        let own = [
            ("stone", paint.rock),
            ("strata", paint.strata),
            ("sand", paint.sand),
            ("snow", paint.snow),
            ("alpine", paint.alpine),
        ];
        let fixed = [("soil", 0x79_5a_3c), ("lamp", 0xff_e2_a6), ("wood", 0xa9_80_4f), ("brick", 0xa2_4b_38)];
        let named = own
            .into_iter()
            .chain(fixed.map(|(name, srgb)| (name, linear(srgb))))
            .map(|(name, it)| (name.to_owned(), it));
        let biomes = recipe
            .land
            .biomes
            .iter()
            .flat_map(|it| [(it.name.clone(), it.colours[0]), (format!("{} patches", it.name), it.colours[1])]);
        let mut palette: Vec<_> =
            named.chain(biomes).map(|(name, colour)| BlockKind { name, colour, light: 0 }).collect();
        palette[usize::from(LAMP.0) - 1].light = FULL;
        Self { palette, field, cell: recipe.finest_step() }
    }

    fn centre(&self, cell: I64Vec3) -> DVec3 {
        (cell.as_dvec3() + 0.5) * self.cell
    }

    /// The first layer whose centre is not under a height.
    fn layer(&self, y: f64) -> i64 {
        (y / self.cell - 0.5).ceil() as i64
    }

    fn region(&self, area: [I64Vec2; 2]) -> [DVec2; 2] {
        area.map(|corner| corner.as_dvec2() * self.cell)
    }

    fn rock(layer: i64) -> Voxel {
        if mix(7, layer as u64).is_multiple_of(3) { LAYERED } else { STONE }
    }

    /// The block whose colour is nearest to the ground's, so that far tiles look alike.
    fn cover(&self, column: &Column, at: DVec2, up: f64) -> Voxel {
        let (colour, biome) = (self.field.paint(column, at.x, at.y, up), FIRST_BIOME + 2 * column.biome as u16);
        let root = |colour: Vec3| colour.map(f32::sqrt);
        let apart = |voxel: &Voxel| root(self.palette[usize::from(voxel.0) - 1].colour).distance_squared(root(colour));
        let kinds = [Voxel(biome), Voxel(biome + 1), STONE, LAYERED, SAND, SNOW];
        let alpine = self.field.is_above_trees(column).then_some(ALPINE);
        kinds.into_iter().chain(alpine).min_by(|one, other| apart(one).total_cmp(&apart(other))).unwrap_or(STONE)
    }

    fn lay_ground(&self, cells: &mut Cells, column: &impl Fn(I64Vec2) -> Column) {
        let bottom = cells.first.y;
        let rocks: Vec<_> = cells.layers().map(Self::rock).collect();
        for at in cells.places() {
            let own = column(at);
            let rise = DVec2::from([I64Vec2::X, I64Vec2::Y].map(|on| column(at + on).height - column(at - on).height));
            let up = 1.0 / (1.0 + (rise / (2.0 * self.cell)).length_squared()).sqrt();
            let cover = self.cover(&own, (at.as_dvec2() + 0.5) * self.cell, up);
            let [top, water] =
                [0.0, self.field.depth_over(&own)].map(|over| (self.layer(own.height + over) - bottom) as usize);
            let voxels = cells.column_mut(at);
            voxels[..top].copy_from_slice(&rocks[..top]);
            if ![STONE, LAYERED].contains(&cover) {
                voxels[top - 3..top].fill(if cover == SAND { SAND } else { SOIL });
                voxels[top - 1] = cover;
            }
            voxels[top..water].fill(Voxel::SOURCE);
            // A river pours in from the highest water beside it.
            let is_in_a_river = |column: &Column| column.water.is_some_and(|water| water.inland < 0.0);
            let beside = [I64Vec2::X, I64Vec2::Y, I64Vec2::NEG_X, I64Vec2::NEG_Y].map(|on| column(at + on));
            let tops = beside.iter().filter(|it| is_in_a_river(it) && is_in_a_river(&own));
            let tops = tops.map(|it| (self.layer(it.height + self.field.depth_over(it)) - bottom) as usize);
            voxels[water..tops.fold(water + 1, usize::max) - 1].fill(Voxel::FALLING);
        }
    }

    fn sculpt(&self, cells: &mut Cells, sculpt: &Sculpt<'_>, column: &impl Fn(I64Vec2) -> Column) {
        let (first, end) = (cells.first.xz(), cells.first.xz() + cells.size.xz().as_i64vec2());
        for start in cells.places().filter(|at| (at - first) % PRUNED == I64Vec2::ZERO) {
            let last = (start + PRUNED).min(end) - 1;
            let near = sculpt.within(column_of([start, last].map(|at| (at.as_dvec2() + 0.5) * self.cell)));
            let Some(heights) = near.heights() else { continue };
            let places = (start.y..=last.y).flat_map(|z| (start.x..=last.x).map(move |x| I64Vec2::new(x, z)));
            let columns: Vec<_> = places.map(|at| (at, column(at))).collect();
            let layers = self.layer(heights[0]).max(cells.first.y)..self.layer(heights[1]).min(cells.layers().end);
            for layer in layers.step_by(PRUNED as usize) {
                let all = || {
                    columns
                        .iter()
                        .flat_map(|(at, column)| (layer..layer + PRUNED).map(move |y| (at.extend(y).xzy(), column)))
                };
                let spots: Vec<_> =
                    all().map(|(cell, column)| (cell, self.field.spot(column, self.centre(cell)))).collect();
                let range = |of: fn(&Spot) -> f64| {
                    spots.iter().fold([f64::MAX, f64::MIN], |all, it| [all[0].min(of(&it.1)), all[1].max(of(&it.1))])
                };
                let bounds = [spots[0].1.at, spots[spots.len() - 1].1.at];
                let block = near.within(bounds);
                let [least, most] =
                    block.bounds(&Zone { bounds, depth: range(|it| it.depth), shore: range(|it| it.shore) });
                for (cell, spot) in spots {
                    let is_rock = least > 0.0 || most >= 0.0 && block.density(spot) > 0.0;
                    if is_rock != (spot.depth > 0.0) {
                        cells.set(cell, if is_rock { Self::rock(cell.y) } else { Voxel::AIR });
                    }
                }
            }
        }
    }

    /// Lamps are set into the floors of the caves, along their paths and round their chambers.
    fn light_caves(&self, cells: &mut Cells) {
        for cave in &self.field.caves.each {
            let round = |&(middle, radius): &(DVec3, f64)| {
                [DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z].map(|way| middle + way * 0.6 * radius)
            };
            for at in cave.path.iter().copied().skip(3).step_by(3).chain(cave.chambers.iter().flat_map(round)) {
                let over = ((at + DVec3::Y * 1.5) / self.cell).floor().as_i64vec3();
                if (over - cells.first).xz().min_element() >= 0
                    && (over - cells.first).xz().cmplt(cells.size.xz().as_i64vec2()).all()
                {
                    let floor = (0..(4.0 / self.cell) as i64 + 2)
                        .map(|down| over - I64Vec3::Y * down)
                        .find(|&it| cells.get(it).is_solid());
                    floor.into_iter().for_each(|floor| cells.set(floor, LAMP));
                }
            }
        }
    }
}

impl Volume for Strata {
    fn palette(&self) -> &[BlockKind] {
        &self.palette
    }

    fn cells(&self, area @ [low, high]: [I64Vec2; 2], _: u8, strokes: &[Stroke]) -> Cells {
        let wide = Cells::of_air([low - 1, high + 1], 0..0, STONE);
        let columns: Vec<_> =
            self.field.columns(&Vec::from_iter(wide.places().map(|at| (at.as_dvec2() + 0.5) * self.cell)));
        let column = |at: I64Vec2| columns[((at.y - low.y + 1) * i64::from(wide.size.x) + at.x - low.x + 1) as usize];
        let (sculpt, features) =
            (self.field.sculpt(strokes, column_of(self.region(area))), self.field.features_over(self.region(area)));

        let ground = columns.iter().flat_map(|column| [column.height, column.height + self.field.depth_over(column)]);
        let [lowest, highest] = ground.fold([f64::MAX, f64::MIN], |all, y| [all[0].min(y), all[1].max(y)]);
        let others =
            sculpt.heights().into_iter().chain(features.iter().map(|it| it.bounds.map(|corner| corner.y))).flatten();
        let reach = super::cells::EDIT_LAYERS as f64 * self.cell;
        let [least, most] = others
            .fold([lowest, highest], |all, y| [all[0].min(y.max(lowest - reach)), all[1].max(y.min(highest + reach))]);
        let mut cells = Cells::of_air(area, self.layer(least) - CAPPED..self.layer(most) + 2, STONE);

        self.lay_ground(&mut cells, &column);
        self.sculpt(&mut cells, &sculpt, &column);
        for feature in &features {
            let [first, last] = feature.bounds.map(|corner| (corner / self.cell).floor().as_i64vec3());
            for at in cells.places().filter(|at| at.cmpge(first.xz()).all() && at.cmple(last.xz()).all()) {
                for cell in (first.y..=last.y).map(|y| at.extend(y).xzy()) {
                    let centre = self.centre(cell);
                    if !cells.get(cell).is_solid() && sculpt.carve(feature.density(centre), centre) > 0.0 {
                        cells.set(cell, Self::rock(cell.y));
                    }
                }
            }
        }
        self.light_caves(&mut cells);
        cells
    }

    fn is_open(&self, area: [I64Vec2; 2], strokes: &[Stroke]) -> bool {
        let region = self.region(area);
        self.field.sculpt(strokes, column_of(region)).is_empty() && self.field.features_over(region).is_empty()
    }

    fn least_daylight(&self) -> f32 {
        0.0
    }
}
