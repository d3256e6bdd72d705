//! Lays out caves: a tunnel that winds down from its mouth through chambers, with side passages, shafts and pillars.

use glam::{DVec2, DVec3, Vec2Swizzles, Vec3Swizzles};
use vgeo_scene::union;

use super::body::{Body, Role};
use super::exact::{Dice, direction, mix};
use super::noise::bands;
use super::place::slope;
use super::real::{Real, Span};
use super::sculpt::{Spot, lining, meets};
use super::water::along;
use crate::recipe::{CaveRule, Cavern, Recipe};

/// Between the stations of a tunnel, and the most that its floor drops from one to the next.
const STRIDE: (f64, f64) = (5.0, 1.3);
/// Height over width, of a tunnel and of a chamber.
const SQUASH: (f64, f64) = (0.8, 0.55);
/// The most degrees by which a tunnel turns from its heading, which keeps it from crossing itself.
const WINDING: f64 = 65.0;
/// What a pillar leaves free on each side of a route.
const WAY: f64 = 2.0;
/// How far another cave may cut into a floor, which a walker steps over.
const DIP: f64 = 0.3;

type Height<'a> = &'a dyn Fn(DVec2) -> f64;
/// How a point lies to the ground.
type Locate<'a> = &'a dyn Fn(DVec3) -> Spot;

#[derive(Debug, Default)]
pub(crate) struct Caves {
    pub each: Vec<Cave>,
    pub cavern: Option<Cavern>,
    pub(super) seed: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Cave {
    /// The middle of the tunnel's floor, from its mouth to its end.
    pub path: Vec<DVec3>,
    /// The middle of each one's floor, and its radius.
    pub chambers: Vec<(DVec3, f64)>,
    pub bounds: [DVec3; 2],
    /// Of its narrowest passage or pillar.
    pub thickness: f64,
    /// Why it cannot be walked to its end, if it cannot.
    pub fault: Option<String>,
    /// Where daylight comes in: the ends of a line, and a radius.
    pub(super) openings: Vec<([DVec3; 2], f64)>,
    pub(super) bodies: Vec<Body>,
}

impl Caves {
    pub(super) fn new(recipe: &Recipe, height: Height<'_>, locate: Locate<'_>) -> Self {
        let mut each = Vec::new();
        for rule in &recipe.caves {
            each.push(Cave::aimed(rule, &each, height, locate));
        }
        let paths: Vec<_> = each.iter().map(|cave| cave.path.clone()).collect();
        for (cave, rule) in each.iter_mut().zip(&recipe.caves) {
            cave.raise_pillars(rule, &paths);
            recipe.cavern.iter().for_each(|_| cave.lay_causeway());
            cave.bound();
        }
        Self { each, cavern: recipe.cavern.clone(), seed: mix(recipe.land.seed, 0xCA7E) }
    }

    /// No air is lower.
    pub fn lowest(&self) -> f64 {
        let floors = self.cavern.iter().map(|cavern| cavern.bounds()[0].y);
        self.each.iter().map(|cave| cave.bounds[0].y).chain(floors).fold(f64::INFINITY, f64::min)
    }
}

fn distance_from(path: &[DVec3], at: DVec2) -> f64 {
    let to = |ends: [DVec2; 2]| ends[0].lerp(ends[1], along(ends, at)).distance(at);
    path.windows(2).map(|ends| to([ends[0].xz(), ends[1].xz()])).fold(f64::INFINITY, f64::min)
}

/// Places along one stride of a path.
fn steps(ends: &[DVec3]) -> [DVec3; 4] {
    [0.25, 0.5, 0.75, 1.0].map(|part| ends[0].lerp(ends[1], part))
}

/// The first place where a floor stands in the air, or where the rock that holds water in leaves no way.
fn fault_along(path: &[DVec3], locate: Locate<'_>) -> Option<String> {
    path.windows(2).flat_map(steps).map(locate).find_map(|spot| {
        let is_walled = (0..4).any(|nth| {
            lining(Span::exactly(spot.depth - 0.3 - 0.5 * f64::from(nth)), Span::exactly(spot.shore)).0 > 0.0
        });
        let what =
            if spot.depth < -0.5 { Some("would leave the ground") } else { is_walled.then_some("would meet water") };
        what.map(|what| format!("this cave {what} at [{:.0}, {:.0}]", spot.at.x, spot.at.z))
    })
}

fn lowest_round(height: Height<'_>, at: DVec2, radius: f64) -> f64 {
    (0..6).map(|nth| height(at + direction(f64::from(nth) * 60.0) * radius)).fold(height(at), f64::min)
}

fn tunnel(floors: [DVec3; 2], radii: [f64; 2]) -> Body {
    let ends = [0, 1].map(|end| floors[end] + DVec3::Y * radii[end] * SQUASH.0);
    Body::new(Role::Air, ends, radii, SQUASH.0, 0.36 * radii[0].min(radii[1]).min(6.0))
}

/// The height of a chamber's roof, at a share of its radius from the middle.
fn roof(radius: f64, out: f64) -> f64 {
    radius * SQUASH.1 * (0.25 + (1.0 - out * out).sqrt())
}

impl Cave {
    /// With no heading it sets out uphill, or as near to that as lets it and the `earlier` caves be walked.
    fn aimed(rule: &CaveRule, earlier: &[Self], height: Height<'_>, locate: Locate<'_>) -> Self {
        let towards = |forward: DVec2| {
            let cave = Self::dug(rule, forward, height);
            Self { fault: fault_along(&cave.path, locate).or_else(|| cave.crossing(earlier)), ..cave }
        };
        if let Some(heading) = rule.heading {
            return towards(direction(heading).yx());
        }
        let uphill = slope(rule.mouth, 10.0, height).normalize_or(DVec2::X);
        let first = towards(uphill);
        if first.fault.is_none() {
            return first;
        }
        let turns = (1..=6).flat_map(|nth| [30.0, -30.0].map(|by| by * f64::from(nth)));
        turns.map(|turn| towards(uphill.rotate(direction(turn)))).find(|cave| cave.fault.is_none()).unwrap_or(first)
    }

    /// The first place where it takes away another cave's floor, or loses its own to one.
    fn crossing(&self, others: &[Self]) -> Option<String> {
        let mut near = (1..).zip(others).filter(|(_, other)| meets(self.bounds, other.bounds));
        near.find_map(|(nth, other)| {
            let at = self.undermines(&other.path).or_else(|| other.undermines(&self.path))?;
            Some(format!("this cave would cross cave {nth} at [{:.0}, {:.0}], and cut a floor", at.x, at.z))
        })
    }

    fn undermines(&self, path: &[DVec3]) -> Option<DVec3> {
        let under = path.windows(2).flat_map(steps).map(|at| at - DVec3::Y * DIP);
        under.filter(|&at| meets(self.bounds, [at; 2])).find(|&at| {
            let mut near = self.bodies.iter().filter(|body| meets(body.bounds, [at; 2]));
            near.any(|body| body.around(at, 0.0, Span(-1.0, 1.0)).1 > 0.0)
        })
    }

    fn bound(&mut self) {
        self.bounds = self.bodies.iter().map(|body| body.bounds).reduce(union).expect("a cave has a tunnel");
    }

    fn dug(rule: &CaveRule, forward: DVec2, height: Height<'_>) -> Self {
        let (last, mut dice) = ((rule.length / STRIDE.0).round() as usize, Dice(rule.seed));
        let places: Vec<_> = winding(rule.mouth, forward, rule.seed).take(last + 1).collect();
        let radius = |nth: usize| {
            let width =
                rule.width[0] + (rule.width[1] - rule.width[0]) * (0.5 + 0.5 * bands(!rule.seed, nth as f64 / 4.0));
            (width + (1.2 * rule.width[1] - width) * (1.0 - (nth as f64).step(3.0, 9.0))) / 2.0
        };
        let size =
            |nth: usize| (last * nth / rule.chambers, dice.between(rule.chamber_size[0], rule.chamber_size[1]) / 2.0);
        let halls: Vec<_> = (1..=rule.chambers).map(size).collect();

        // Each floor is first as low as it wants to be, and then as near to that as a walk allows.
        let wanted = |nth: usize| {
            let tube = (radius(nth), 2.0 * SQUASH.0 * radius(nth));
            let (wide, tall) = halls.iter().find(|it| it.0 == nth).map_or(tube, |&(_, it)| (0.7 * it, roof(it, 0.0)));
            let covered = lowest_round(height, places[nth], wide) - rule.cap - 1.2 * tall;
            covered.min(height(rule.mouth) - rule.depth * nth as f64 / last as f64)
        };
        let is_level =
            |nth: usize| halls.iter().any(|&(at, it)| (nth as f64 + 0.5 - at as f64).abs() * STRIDE.0 < 1.2 * it + 6.0);
        let (drop, mut floors) =
            (|nth| if is_level(nth) { 0.0 } else { STRIDE.1 }, (0..=last).map(wanted).collect::<Vec<_>>());
        (0..last).rev().for_each(|nth| floors[nth] = floors[nth].min(floors[nth + 1] + drop(nth)));
        floors[0] = height(rule.mouth);
        (0..last).for_each(|nth| floors[nth + 1] = floors[nth + 1].clamp(floors[nth] - drop(nth), floors[nth]));

        let path: Vec<_> = places.iter().zip(floors).map(|(at, y)| at.extend(y).xzy()).collect();
        let chambers = halls.iter().map(|&(nth, radius)| (path[nth], radius)).collect();
        let bodies = (0..last).map(|nth| tunnel([path[nth], path[nth + 1]], [radius(nth), radius(nth + 1)])).collect();
        let mut cave = Self { path, chambers, bodies, thickness: rule.width[0] * SQUASH.0, ..Self::default() };
        let tubes = cave.path.iter().enumerate().map(|(nth, &at)| (at, radius(nth), 2.0 * SQUASH.0 * radius(nth)));
        let breaches = tubes.chain(cave.chambers.iter().map(|&(at, radius)| (at, radius / 2.0, roof(radius, 0.0))));
        let breaches = breaches.filter(|&(at, _, tall)| at.y + tall > height(at.xz()));
        cave.openings = breaches.map(|(at, radius, tall)| ([at, at + DVec3::Y * tall], radius)).collect();
        for &(at, radius) in &cave.chambers {
            let middle = at + DVec3::Y * (0.25 * SQUASH.1 * radius);
            cave.bodies.push(
                Body::new(Role::Air, [middle; 2], [radius; 2], SQUASH.1, (0.13 * radius).min(3.0)).with_floor(at.y),
            );
        }
        (0..rule.shafts).for_each(|nth| cave.sink_shaft(nth, rule, height, &mut dice));
        (0..rule.branches * cave.chambers.len().min(1)).for_each(|nth| cave.branch(nth, rule, forward, height));
        cave.bound();
        cave
    }

    /// The first go through the roofs of the chambers, and the rest through the tunnel's.
    fn sink_shaft(&mut self, nth: usize, rule: &CaveRule, height: Height<'_>, dice: &mut Dice) {
        let (aside, station) =
            (direction(dice.between(-180.0, 180.0)), dice.between(0.4, 1.0) * (self.path.len() - 1) as f64);
        let (foot, radius) = match self.chambers.get(nth) {
            Some(&(at, radius)) => (at + aside.extend(0.0).xzy() * 0.25 * radius, (0.2 * radius).max(2.0)),
            None => (self.path[station as usize], 0.4 * rule.width[0]),
        };
        let bottom = foot + DVec3::Y * (radius + 2.0);
        let top = foot.with_y((height(foot.xz()) + 3.0 * radius).max(bottom.y + radius));
        self.bodies.push(Body::new(Role::Air, [bottom, top], [1.1 * radius, radius], 1.0, 0.35 * radius));
        self.openings.push(([foot, top], radius));
    }

    /// It leaves a chamber on the level, and ends before it would break out or meet the tunnel.
    fn branch(&mut self, nth: usize, rule: &CaveRule, forward: DVec2, height: Height<'_>) {
        let ((start, wide), radius) = (self.chambers[nth % self.chambers.len()], 0.45 * rule.width[0]);
        let aside = forward.perp() * if (nth + nth / self.chambers.len()).is_multiple_of(2) { 1.0 } else { -1.0 };
        let is_free = |at: &DVec2| {
            let is_covered = lowest_round(height, *at, radius) > start.y + 2.0 * radius + rule.cap;
            at.distance(start.xz()) < wide || is_covered && distance_from(&self.path, *at) > 1.5 * rule.width[1]
        };
        let places = winding(start.xz(), aside, mix(rule.seed, nth as u64))
            .take(((wide + rule.length / 4.0) / STRIDE.0) as usize);
        let floors: Vec<_> = places.take_while(is_free).map(|at| at.extend(start.y).xzy()).collect();
        self.bodies.extend(floors.windows(2).map(|ends| tunnel([ends[0], ends[1]], [radius; 2])));
        self.thickness = self.thickness.min(2.0 * radius * SQUASH.0);
    }

    /// They keep off every cave's path. Stalactites hang between them, above a walker's head.
    fn raise_pillars(&mut self, rule: &CaveRule, paths: &[Vec<DVec3>]) {
        let mut dice = Dice(mix(rule.seed, 3));
        for &(middle, radius) in &self.chambers {
            let (mut taken, mut hanging) = (Vec::<DVec3>::new(), 0);
            for _ in 0..40 * rule.pillars {
                let (out, waist) = (dice.between(0.15, 0.8), (radius * dice.between(0.04, 0.08)).max(0.7));
                let foot = middle + direction(dice.between(-180.0, 180.0)).extend(0.0).xzy() * (out * radius);
                let (tall, long) = (roof(radius, out), dice.between(0.2, 0.45));
                let pillar = |heights: [f64; 2], radii: [f64; 2], roughness: f64| {
                    Body::new(Role::Pillar, heights.map(|height| foot + DVec3::Y * height), radii, 1.0, roughness)
                };
                if self.openings.iter().any(|([at, _], wide)| at.xz().distance(foot.xz()) < wide + 2.5 * waist) {
                    continue;
                }
                let is_free = paths.iter().all(|path| distance_from(path, foot.xz()) > 2.2 * waist + WAY)
                    && taken.iter().all(|other| other.distance(foot) > 5.0 * waist);
                if is_free && taken.len() < rule.pillars {
                    self.bodies.push(pillar([-1.0, 0.5 * tall], [2.0 * waist, waist], 0.4 * waist));
                    self.bodies.push(pillar([0.5 * tall, 1.2 * tall + 1.0], [waist, 2.4 * waist], 0.4 * waist));
                    self.thickness = self.thickness.min(1.2 * waist);
                    taken.push(foot);
                } else if hanging < 6 * rule.pillars && tall * (1.0 - long) > 2.0 * SQUASH.0 * rule.width[0] / 2.0 {
                    self.bodies.push(pillar([1.25 * tall, tall * (1.0 - long)], [0.9 * waist, 0.2], 0.12));
                    hanging += 1;
                }
            }
        }
    }

    /// Its top is a little over the tunnel's floor, which so cuts a way along it.
    fn lay_causeway(&mut self) {
        let causeway = |ends: &[DVec3]| {
            Body::new(Role::Causeway, [ends[0], ends[1]].map(|end| end - DVec3::Y * 1.2), [2.4; 2], 0.6, 0.1)
        };
        self.bodies.extend(self.path.windows(2).map(causeway));
    }
}

/// Places a stride apart, which set out straight and then wander.
fn winding(start: DVec2, forward: DVec2, seed: u64) -> impl Iterator<Item = DVec2> {
    (0..).map(f64::from).scan(start, move |at, nth| {
        let turn = WINDING * bands(seed, nth / 7.0) * nth.step(2.0, 9.0);
        Some(std::mem::replace(at, *at + forward.rotate(direction(turn)) * STRIDE.0))
    })
}
