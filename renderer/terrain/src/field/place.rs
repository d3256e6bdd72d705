//! Where features stand, and the blocks that each kind is made of.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::exact::{Dice, direction, mix};
use super::feature::{Block, Shape};
use super::{Feature, Field};
use crate::recipe::{FeatureRule, Kind, Lattice};

/// A bound on the longest side of the box of a feature of this size.
pub(super) fn longest_side(size: f64) -> f64 {
    (size * 2.2).min(64.0)
}

impl Field {
    /// The feature of one square of a rule's lattice, if it has one whose anchor is `wanted`. The anchor never leaves
    /// its square.
    pub(super) fn candidate(
        &self,
        rule: &FeatureRule,
        lattice: &Lattice,
        [column, row]: [i64; 2],
        wanted: impl Fn(DVec2) -> bool,
    ) -> Option<Feature> {
        let id: u64 = mix(mix(rule.seed, column as u64), row as u64);
        let mut dice = Dice(id);
        if dice.between(0.0, 1.0) >= lattice.chance {
            return None;
        }
        let centre: DVec2 = (DVec2::new(column as f64, row as f64) + 0.5) * lattice.spacing;
        let mut at: DVec2 = centre + DVec2::new(dice.between(-0.4, 0.4), dice.between(-0.4, 0.4)) * lattice.spacing;
        if let Some([nearest, farthest]) = lattice.shore {
            at = self.slide(at, dice.between(nearest, farthest), centre, lattice.spacing * 0.45)?;
        }
        if !wanted(at) || lattice.cliffs && self.ground.shore(at.into()).cliff < 0.8 {
            return None;
        }
        let above: f64 = self.height(at.x, at.y) - self.ground.datum();
        if above < lattice.height[0] || above > lattice.height[1] {
            return None;
        }
        let up: f64 = 1.0 / (1.0 + slope(at, 2.0, |at| self.height(at.x, at.y)).length_squared()).sqrt();
        let [gentlest, steepest] = lattice.slope.map(|degrees| direction(degrees).x);
        // It must close no cave, and dam no river.
        let is_free = |it: &Feature| {
            self.sculpt(&[], it.bounds).is_empty()
                && self.waters.narrowest(it.bounds.map(|corner| corner.xz())).is_none()
        };
        (steepest <= up && up <= gentlest).then(|| self.build(rule, id, at)).filter(is_free)
    }

    /// Moves a point to a distance inland by Newton's method, unless that takes it out of a square.
    fn slide(&self, mut at: DVec2, goal: f64, centre: DVec2, half: f64) -> Option<DVec2> {
        let inland = |at: DVec2| self.ground.shore(at.into()).inland;
        for _ in 0..6 {
            let miss: f64 = goal - inland(at);
            if miss.abs() < 1.0 {
                return Some(at);
            } else if miss.abs() > half * 4.0 {
                return None;
            }
            let rise: DVec2 = slope(at, 2.0, inland);
            at = (at + rise * (miss / rise.length_squared().max(0.05))).clamp(centre - half, centre + half);
        }
        None
    }

    pub(super) fn build(&self, rule: &FeatureRule, id: u64, anchor: DVec2) -> Feature {
        let mut size: f64 = Dice(!id).between(rule.size[0], rule.size[1]);
        let forward: DVec2 = match rule.heading.map(direction) {
            Some(heading) => DVec2::new(heading.y, heading.x),
            None => (-slope(anchor, size / 4.0, |at| self.height(at.x, at.y))).normalize_or(DVec2::X),
        };
        loop {
            let shape: Shape = self.shape(rule.kind, Dice(mix(id, 2)), anchor, forward, size);
            let [low, high] = shape.bounds();
            if (high - low).max_element() <= longest_side(rule.size[1]) {
                return Feature::new(id, rule.kind, shape, self.ground.land.ceiling, self.painter.rock);
            }
            size *= 0.95;
        }
    }

    fn shape(&self, kind: Kind, mut dice: Dice, anchor: DVec2, forward: DVec2, size: f64) -> Shape {
        let ground: f64 = self.height(anchor.x, anchor.y);
        let under = |ahead: f64, aside: f64| {
            let at: DVec2 = anchor + forward.rotate(DVec2::new(ahead, aside)) * size;
            self.height(at.x, at.y)
        };
        let spread: f64 = if kind == Kind::Arch { 0.42 } else { 0.2 };
        let lowest: f64 = [(spread, 0.15), (spread, -0.15), (-spread, 0.15), (-spread, -0.15)]
            .into_iter()
            .fold(ground, |lowest, (ahead, aside)| lowest.min(under(ahead, aside)));
        // It stands on the water where its feet can still reach the bed.
        let level: f64 = match kind {
            Kind::Ledge => ground,
            _ => self.sea_level().map_or(ground, |sea| sea.max(ground)).min(lowest + size * 0.4),
        };
        let foot: f64 = (lowest - level) / size - 0.14;
        let block = |centre: [f64; 3], half: [f64; 3], rounding: f64, pitch: f64| Block {
            centre: centre.into(),
            half: half.into(),
            rounding,
            pitch: direction(pitch),
        };
        let pillar = |x: f64, top: f64, [long, wide]: [f64; 2], pitch: f64| {
            block([x, (top + foot) / 2.0, 0.0], [long, (top - foot) / 2.0, wide], long.min(wide) * 0.55, pitch)
        };
        let mut tunnel: Option<(DVec2, f64)> = None;
        let blocks: Vec<Block> = match kind {
            Kind::Arch => {
                let (top, radius): (f64, f64) = (dice.between(0.62, 0.7), dice.between(0.25, 0.27));
                tunnel = Some((DVec2::new(0.06, top - 0.15 - radius), radius));
                vec![
                    pillar(-0.29, top, [0.14, 0.12], -9.0),
                    pillar(0.37, top - 0.25, [0.085, 0.075], 10.0),
                    block([0.0, top - 0.17, 0.0], [0.33, 0.13, 0.07], 0.07, dice.between(-13.0, -9.0)),
                    block([0.27, top - 0.25, 0.0], [0.16, 0.09, 0.065], 0.06, -48.0),
                    pillar(-0.44, top * 0.38, [0.11, 0.16], -14.0),
                ]
            }
            Kind::Stack => {
                let (top, lean): (f64, f64) = (dice.between(0.75, 0.92), dice.between(-5.0, 5.0));
                vec![
                    pillar(0.0, top, [dice.between(0.1, 0.14), 0.12], lean),
                    pillar(0.03, dice.between(0.2, 0.45), [0.2, 0.18], -lean),
                    block([-lean * 0.008, top, 0.0], [dice.between(0.18, 0.24), 0.08, 0.18], 0.06, lean * 1.5),
                ]
            }
            Kind::Ledge => {
                let wide: f64 = dice.between(0.2, 0.3);
                vec![
                    block([0.0, 0.11, 0.0], [0.48, 0.075, wide], 0.06, dice.between(10.0, 18.0)),
                    block([-0.18, -0.15, 0.0], [0.38, 0.14, wide * 0.8], 0.11, 48.0),
                ]
            }
        };
        Shape { origin: DVec3::new(anchor.x, level, anchor.y), forward, size, blocks, tunnel }
    }
}

pub(super) fn slope(at: DVec2, half: f64, function: impl Fn(DVec2) -> f64) -> DVec2 {
    let rise = |axis: DVec2| (function(at + axis * half) - function(at - axis * half)) / (2.0 * half);
    DVec2::new(rise(DVec2::X), rise(DVec2::Y))
}
