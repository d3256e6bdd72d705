//! Checks intervals by brute force, where they are most likely to be wrong.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::field::{Dice, mix};
use crate::{Feature, Field, Recipe};

const BOXES: u64 = 600;
/// Columns along each side of a box, of which the outer ones are on its faces.
const COLUMNS: u32 = 5;
const TILE_CELLS: f64 = 32.0;
const LEVELS: u64 = 12;

/// What was found in some boxes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// How many were checked.
    pub boxes: u64,
    /// Points at which the density was taken.
    pub samples: u64,
    /// Points whose density lay outside their box's interval.
    pub violations: u64,
    /// Boxes whose interval proved them empty.
    pub empty: u64,
    /// Boxes whose interval proved them solid.
    pub solid: u64,
    /// The first box with a violation.
    pub first: Option<[DVec3; 2]>,
}

impl Tally {
    fn plus(self, other: Self) -> Self {
        Self {
            boxes: self.boxes + other.boxes,
            samples: self.samples + other.samples,
            violations: self.violations + other.violations,
            empty: self.empty + other.empty,
            solid: self.solid + other.solid,
            first: self.first.or(other.first),
        }
    }
}

/// The result of [`audit`].
#[derive(Clone, Debug, PartialEq)]
pub struct Audit {
    /// By name. One that the world lacks, as a world of one biome lacks borders, has no boxes.
    pub categories: Vec<(&'static str, Tally)>,
    /// The same check of a false bound: that of a box half the size.
    pub control: Tally,
    /// What is thinner than the finest tiles' step, and so may be drawn in pieces or not at all; each with its thickness.
    pub thin: Vec<(String, f64)>,
}

impl Audit {
    /// All the categories together.
    pub fn total(&self) -> Tally {
        self.categories.iter().fold(Tally::default(), |sum, (_, tally)| sum.plus(*tally))
    }

    /// Why it failed, if it did.
    pub fn failure(&self) -> Option<String> {
        match self.total() {
            Tally { first: Some([low, high]), violations, .. } => {
                Some(format!("{violations} samples lie outside their intervals, the first in the box {low} to {high}"))
            }
            _ if self.control.violations == 0 => Some("the audit did not catch its own false bound".into()),
            _ => None,
        }
    }
}

/// Chooses boxes.
struct Places {
    field: Field,
    recipe: Recipe,
    half: f64,
    features: Vec<Feature>,
    /// Points of caves and of water.
    works: Vec<DVec3>,
}

type Choice = fn(&Places, &mut Dice, u64) -> Option<[DVec3; 2]>;

/// Compares the field's intervals with its density at many points. The boxes are the same on every run.
pub fn audit(field: &Field, recipe: &Recipe) -> Audit {
    let half: f64 = recipe.home()[1].x;
    let features: Vec<Feature> = super::features_about_home(field, half);
    let places = Places {
        field: field.clone(),
        recipe: recipe.clone(),
        half,
        features,
        works: super::hashes::works(field).collect(),
    };
    let choices: [(&str, Choice); 7] = [
        ("biome_borders", Places::biome_border),
        ("cliffs", Places::cliff),
        ("features", Places::feature),
        ("tile_seams", Places::seam),
        ("negative_coordinates", Places::negative),
        ("levels", Places::level),
        ("caves_and_water", Places::work),
    ];
    let tally = |seed: u64, choose: Choice, scale: f64| {
        let one = |nth: u64| {
            let mut dice = Dice(mix(seed, nth));
            let [low, high] = choose(&places, &mut dice, nth)?;
            let inset: DVec3 = (high - low) * ((1.0 - scale) / 2.0);
            Some(check(field, [low, high], field.interval([low + inset, high - inset]), &mut dice))
        };
        (0..BOXES).into_par_iter().filter_map(one).reduce(Tally::default, Tally::plus)
    };
    Audit {
        categories: (0..)
            .zip(choices)
            .take(if places.works.is_empty() { 6 } else { 7 })
            .map(|(seed, (name, choose))| (name, tally(seed, choose, 1.0)))
            .collect(),
        control: tally(0, Places::level, 0.5),
        thin: thicknesses(field, &places.features).filter(|it| it.1 < recipe.finest_step()).collect(),
    }
}

fn thicknesses<'a>(field: &'a Field, features: &'a [Feature]) -> impl Iterator<Item = (String, f64)> + 'a {
    let features = features.iter().map(|it| (format!("the {} at {:.0}", it.kind(), it.anchor), it.thickness));
    let caves = (1..).zip(&field.caves.each).map(|(nth, cave)| (format!("cave {nth}"), cave.thickness));
    features.chain(caves).chain((1..).zip(&field.waters.rivers).map(|(nth, river)| (format!("river {nth}"), river.1)))
}

fn check(field: &Field, bounds: [DVec3; 2], [least, most]: [f64; 2], dice: &mut Dice) -> Tally {
    let [low, high] = bounds;
    let mut tally = Tally { boxes: 1, empty: (most < 0.0).into(), solid: (least > 0.0).into(), ..Tally::default() };
    for nth in 0..COLUMNS * COLUMNS {
        let part: DVec3 = DVec3::new((nth % COLUMNS).into(), 0.0, (nth / COLUMNS).into()) / f64::from(COLUMNS - 1);
        let column: DVec3 = low + (high - low) * part;
        for at in [column, column.with_y(high.y), dice.inside(bounds)] {
            tally.samples += 1;
            if !(least..=most).contains(&field.density(at.clamp(low, high))) {
                (tally.violations, tally.first) = (tally.violations + 1, Some(bounds));
            }
        }
    }
    tally
}

impl Places {
    fn anywhere(&self, dice: &mut Dice) -> DVec2 {
        DVec2::new(dice.between(-self.half, self.half), dice.between(-self.half, self.half))
    }

    /// The finest step, doubled `level` times.
    fn step(&self, level: u64) -> f64 {
        self.recipe.finest_step() * f64::from(1_u32 << (level % LEVELS))
    }

    /// A box over a place, in the ground, above it or across it. Most are small, where intervals are tightest.
    fn about(&self, at: DVec2, dice: &mut Dice, nth: u64) -> [DVec3; 2] {
        let side: f64 = self.step(nth) / 8.0;
        let centre: DVec3 = DVec3::new(at.x, self.field.height(at.x, at.y) + side * dice.between(-8.0, 8.0), at.y);
        [-1.0, 1.0].map(|sign| centre + dice.inside([DVec3::ZERO, DVec3::splat(side)]) * sign)
    }

    /// A place where `class` changes, found by halving.
    fn boundary(&self, dice: &mut Dice, class: impl Fn(DVec2) -> usize) -> Option<DVec2> {
        let mut inside: DVec2 = self.anywhere(dice);
        let own: usize = class(inside);
        let mut outside: DVec2 = (0..32).map(|_| self.anywhere(dice)).find(|&at| class(at) != own)?;
        for _ in 0..24 {
            let middle: DVec2 = inside.midpoint(outside);
            *(if class(middle) == own { &mut inside } else { &mut outside }) = middle;
        }
        Some(inside)
    }

    fn biome_border(&self, dice: &mut Dice, nth: u64) -> Option<[DVec3; 2]> {
        let at: DVec2 = self.boundary(dice, |at| self.field.column(at.x, at.y).biome)?;
        Some(self.about(at, dice, nth))
    }

    /// The steepest of some places at the height of a cliff's face.
    fn cliff(&self, dice: &mut Dice, nth: u64) -> Option<[DVec3; 2]> {
        let coast = self.recipe.land.coast.as_ref()?;
        let level: f64 = coast.sea_level + coast.cliff_height * dice.between(0.0, 0.8);
        let height = |at: DVec2| self.field.height(at.x, at.y);
        let steepness = |at: DVec2| (height(at + DVec2::X) - level).abs() + (height(at + DVec2::Y) - level).abs();
        let places = (0..4).filter_map(|_| self.boundary(dice, |at| (height(at) > level).into()));
        let at: DVec2 = places.max_by(|&one, &other| steepness(one).total_cmp(&steepness(other)))?;
        Some(self.about(at, dice, nth))
    }

    /// A box about the point nearest to a feature's surface, of several.
    fn feature(&self, dice: &mut Dice, nth: u64) -> Option<[DVec3; 2]> {
        let feature: &Feature = self.features.get(dice.between(0.0, self.features.len() as f64) as usize)?;
        let points = (0..8).map(|_| dice.inside(feature.bounds));
        let at: DVec3 =
            points.min_by(|&one, &other| feature.density(one).abs().total_cmp(&feature.density(other).abs()))?;
        Some([-1.0, 1.0].map(|sign| at + dice.inside([DVec3::ZERO, DVec3::splat(self.step(nth) / 4.0)]) * sign))
    }

    /// A box about the point nearest to a surface, of several round a cave or on water.
    fn work(&self, dice: &mut Dice, nth: u64) -> Option<[DVec3; 2]> {
        let near = *self.works.get(dice.between(0.0, self.works.len() as f64) as usize)?;
        let points = (0..8).map(|_| dice.inside([near - 12.0, near + 12.0]));
        let at =
            points.min_by(|&one, &other| self.field.density(one).abs().total_cmp(&self.field.density(other).abs()))?;
        Some([-1.0, 1.0].map(|sign| at + dice.inside([DVec3::ZERO, DVec3::splat(self.step(nth % 8) / 4.0)]) * sign))
    }

    /// A cell that touches the corner of a tile, or lies across it.
    fn seam(&self, dice: &mut Dice, nth: u64) -> Option<[DVec3; 2]> {
        let step: f64 = self.step(nth);
        let corner: DVec2 = (self.anywhere(dice) / (step * TILE_CELLS)).round() * (step * TILE_CELLS);
        let back: DVec3 = dice.inside([DVec3::ZERO, DVec3::splat(3.0)]).floor() * (step / 2.0);
        let low: DVec3 = DVec3::new(corner.x, self.field.height(corner.x, corner.y), corner.y) - back;
        Some([low, low + step])
    }

    /// Across the axes, about home, and far out.
    fn negative(&self, dice: &mut Dice, nth: u64) -> Option<[DVec3; 2]> {
        let at: DVec2 = -self.anywhere(dice).abs();
        let scale: DVec2 =
            [DVec2::X, DVec2::Y, DVec2::ONE, DVec2::ONE, DVec2::splat(1e7 / self.half)][nth as usize % 5];
        Some(self.about(at * scale, dice, nth))
    }

    /// A whole tile of some level, at the ground or one above or below.
    fn level(&self, dice: &mut Dice, nth: u64) -> Option<[DVec3; 2]> {
        let (at, side): (DVec2, f64) = (self.anywhere(dice), self.step(nth) * TILE_CELLS);
        let y: f64 = self.field.height(at.x, at.y) + side * dice.between(-1.5, 1.5);
        let low: DVec3 = (at.extend(y).xzy() / side).floor() * side;
        Some([low, low + side])
    }
}
