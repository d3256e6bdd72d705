//! Where a recipe's models stand on a tile.
//!
//! Each rule has one candidate in each square of a lattice. A coarser tile keeps one square of every four, by a choice
//! that all levels share, so it shows only what its finer tiles show too.
//!
//! A dense rule must thin while its models are still large. Each of those has its own distance, short of that at which the
//! tiles would drop it, so their number falls smoothly with no step at a tile's edge.

use std::cell::LazyCell;
use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use vgeo_container::Container;

use super::sight::gap;
use super::{Key, QUADS};
use crate::field::{Dice, column_of, direction, mix};
use crate::ground::{Ground, Grown, Vertex, density};
use crate::recipe::ScatterRule;
use crate::survey::CAPSULE_RADIUS;
use crate::{Column, Feature};

/// The most squares along a tile's side that one rule looks at.
const MOST_SQUARES: f64 = 64.0;
/// This many levels above the one at which a rule's models are a few pixels high, they are under one and none is kept.
const FADING_LEVELS: i32 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plant {
    pub rule: usize,
    pub at: DVec2,
    pub scale: f64,
    pub radians: f64,
    /// The coarsest level that shows it.
    pub last_level: i32,
    /// A step between that level's and the next one's; infinite unless its rule is dense.
    pub grain: f64,
}

/// A place where a plant may stand, and the numbers that it has left to draw.
struct Candidate {
    square: I64Vec2,
    at: DVec2,
    dice: Dice,
}

pub(super) fn plants(grown: &Grown, key: Key) -> Vec<Plant> {
    let (mut plants, sea): (Vec<Plant>, f64) = (Vec::new(), grown.field.sea_level().unwrap_or(0.0));
    let [low, high]: [DVec2; 2] = grown.layout().area(key);
    let [lowest, highest]: [f64; 2] = grown.field.height_interval([low, high]).map(|height| height - sea);
    let features: LazyCell<Vec<Feature>, _> = LazyCell::new(|| grown.field.features_over([low, high]));
    let is_clear = |at: DVec2| features.iter().all(|it| gap(it.bounds.map(|corner| corner.xz()), at) > 0.0);
    let has_caves = !grown.field.sculpt(&[], column_of([low, high])).is_empty();
    let is_firm = |at: DVec2| !has_caves || density(grown, &[], at.extend(grown.height(at) - 0.3).xzy()) > 0.25;
    for (nth, (rule, model)) in grown.recipe.scatter().iter().zip(&grown.models).enumerate() {
        let Ok(model) = model else { continue };
        let ([full, last_level], [least, most]) = (levels(grown, rule, model), model.summary().bounds);
        let is_dense = full < 0 || full + 1 < last_level - FADING_LEVELS;
        let thinnings: i32 = (i32::from(key.level) - full).max(0);
        if i32::from(key.level) > last_level || highest < rule.height[0] || lowest > rule.height[1] {
            continue;
        }
        // A route stays clear of the widest that a model may be.
        let way = least.xz().abs().max(most.xz().abs()).max_element() * rule.scale[1] + 2.0 * CAPSULE_RADIUS;
        let walks = grown.recipe.routes(&grown.field).iter().flat_map(|walk| &walk.feet).flatten();
        let feet: Vec<&DVec3> = walks.step_by(2).filter(|foot| gap([low, high], foot.xz()) < way).collect();
        let is_off_routes = |at: DVec2| {
            !feet.iter().any(|foot| foot.xz().distance_squared(at) < way * way && foot.y > grown.height(at) - 2.0 - way)
        };
        let [first, last] = [low, high].map(|at| (at / rule.spacing).floor().as_i64vec2() >> thinnings);
        let candidate = |wide: I64Vec2| {
            let square: I64Vec2 = (1..=thinnings).rev().fold(wide, |square, depth| kept(rule, square, depth));
            let mut dice = Dice(hash(rule, square, 0));
            let at: DVec2 =
                (square.as_dvec2() + DVec2::new(dice.between(0.1, 0.9), dice.between(0.1, 0.9))) * rule.spacing;
            let is_here: bool = at.cmpge(low).all() && at.cmplt(high).all();
            (is_here && dice.between(0.0, 1.0) < rule.chance).then_some(Candidate { square, at, dice })
        };
        let wides = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| I64Vec2::new(x, z)));
        for Candidate { square, at, mut dice } in suited(grown, rule, wides.filter_map(candidate).collect(), sea) {
            if is_clear(at) && is_firm(at) && is_off_routes(at) {
                let survives = |depth: &i32| kept(rule, square >> *depth, *depth) == square >> (*depth - 1);
                let last_level = full + (1..=last_level - full).take_while(survives).count() as i32;
                let step = grown.recipe.finest_step() * f64::from(last_level).exp2();
                plants.push(Plant {
                    rule: nth,
                    at,
                    scale: dice.between(rule.scale[0], rule.scale[1]),
                    radians: dice.between(0.0, std::f64::consts::TAU),
                    last_level,
                    grain: if is_dense { step / dice.between(0.25, 1.0).sqrt() } else { f64::INFINITY },
                });
            }
        }
    }
    plants
}

/// The coarsest level that shows all of a rule's models, past which they are a few pixels high or too many for one tile,
/// and the coarsest that shows any.
fn levels(grown: &Grown, rule: &ScatterRule, model: &Container) -> [i32; 2] {
    let size: f64 = (model.summary().bounds[1] - model.summary().bounds[0]).max_element() * rule.scale[1];
    let level = |step: f64| (step / grown.recipe.finest_step()).log2().floor() as i32;
    let by_size: i32 = level(2.0 * size).clamp(0, u8::MAX.into());
    [by_size.min(level(MOST_SQUARES * rule.spacing / QUADS as f64)), by_size + FADING_LEVELS]
}

/// About how many stand on a tile's area at some level, by its vertices.
pub(super) fn expected_plants(grown: &Grown, key: Key, level: u8, vertices: &[Vertex]) -> u32 {
    let (width, sea) = (grown.layout().step_at(key.level) * QUADS as f64, grown.field.sea_level().unwrap_or(0.0));
    let of_rule = |(rule, model): (&ScatterRule, &Result<Arc<Container>, String>)| {
        let [full, _] = Some(levels(grown, rule, model.as_ref().ok()?)).filter(|it| i32::from(level) <= it[1])?;
        let (samples, [gentlest, steepest]) =
            (vertices.iter().step_by(13), rule.slope.map(|it| direction(it).x as f32));
        let suits = |it: &&Vertex| {
            (rule.height[0]..=rule.height[1]).contains(&(it.position.y - sea))
                && (steepest..=gentlest).contains(&it.normal.y)
        };
        let biomes =
            if rule.biomes.is_empty() { 1.0 } else { rule.biomes.len() as f64 / grown.recipe.land.biomes.len() as f64 };
        let squares = width / rule.spacing / f64::from((i32::from(level) - full).max(0)).exp2();
        Some(
            squares * squares * rule.chance * biomes * samples.clone().filter(suits).count() as f64
                / samples.len() as f64,
        )
    };
    grown.recipe.scatter().iter().zip(&grown.models).filter_map(of_rule).sum::<f64>() as u32
}

fn hash(rule: &ScatterRule, square: I64Vec2, depth: i32) -> u64 {
    [square.x, square.y, depth.into()].into_iter().fold(rule.seed, |hash, value| mix(hash, value as u64))
}

/// The quarter of a wide square that outlasts the other three.
fn kept(rule: &ScatterRule, wide: I64Vec2, depth: i32) -> I64Vec2 {
    let choice: i64 = (hash(rule, wide, depth) >> 62) as i64;
    wide * 2 + I64Vec2::new(choice & 1, choice >> 1)
}

/// Those whose ground suits a rule. It asks the field, and not a tile, so that every level finds the same.
fn suited(grown: &Grown, rule: &ScatterRule, candidates: Vec<Candidate>, sea: f64) -> Vec<Candidate> {
    let columns = grown.field.columns(&Vec::from_iter(candidates.iter().map(|it| it.at)));
    let suits = |(_, column): &(Candidate, Column)| {
        (rule.biomes.is_empty() || rule.biomes.contains(&column.biome))
            && (rule.height[0]..=rule.height[1]).contains(&(column.height - sea))
            && column.water.is_none_or(|water| water.inland > 1.0)
    };
    let left: Vec<_> = candidates.into_iter().zip(columns).filter(suits).collect();
    let beside = grown.heights(&Vec::from_iter(left.iter().flat_map(|(it, _)| DVec2::AXES.map(|axis| it.at + axis))));
    let with_slope = |((candidate, column), &beside): ((Candidate, Column), &[f64; 2])| {
        let slope = (DVec2::from(beside) - column.height).length().atan().to_degrees();
        (rule.slope[0]..=rule.slope[1]).contains(&slope).then_some(candidate)
    };
    left.into_iter().zip(beside.as_chunks().0).filter_map(with_slope).collect()
}
