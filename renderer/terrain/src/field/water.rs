//! Lakes and rivers. Each reshapes the ground into a bed with a bank, so that its water always meets one.
//!
//! All are made of reaches: a lake is one, and a river a chain. The level at a place is that of the nearest, unless a lower
//! one is near enough to pull it down a cone. That keeps the level continuous, and the cone is the face of a fall.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::exact::{direction, mix};
use super::ground::Ground;
use super::noise::{Octave, bands};
use super::real::Real;
use crate::recipe::{LakeRule, Land, RiverRule};

/// The width of a bank, and its rise for each metre.
const BANK: (f64, f64) = (3.0, 0.2);
/// The drop of a fall for each metre.
const STEEP: f64 = 3.0;
/// That of a river between its falls.
const GENTLE: f64 = 0.02;
/// No reach counts from farther than this beyond its shore.
const REACH: f64 = 64.0;
/// The side of the squares by which reaches are filed.
const SQUARE: f64 = 32.0;
/// The share of its radius by which a lake's shore wanders, and so the most that its distance overstates the true one.
const RAGGED: (f64, f64) = (0.3, 1.7);
/// The most that a river is carried above the ground.
const HIGHEST_LEVEE: f64 = 15.0;

#[derive(Clone, Debug)]
struct Reach {
    /// Each y is the level there.
    ends: [DVec3; 2],
    half_width: f64,
    depth: f64,
    /// The width of the ground that is blended into its bank.
    valley: f64,
    /// Of a lake.
    outline: Option<Octave>,
}

impl Reach {
    /// How far a place is from its shore, negative in the water, and its level there.
    fn shore(&self, at: DVec2) -> (f64, f64) {
        let nearest = self.ends[0] + (self.ends[1] - self.ends[0]) * along(self.ends.map(|end| end.xz()), at);
        let ragged = self.outline.map_or(0.0, |outline| RAGGED.0 * outline.noise::<f64>(at.into()));
        (nearest.xz().distance(at) - self.half_width * (1.0 + ragged), nearest.y)
    }

    fn area(&self, beyond: f64) -> [DVec2; 2] {
        let ([from, to], out) = (self.ends.map(|end| end.xz()), self.half_width * (1.0 + RAGGED.0) + beyond);
        [from.min(to) - out, from.max(to) + out]
    }
}

/// The share of the way along a line at which it is nearest to a place.
pub(super) fn along([from, to]: [DVec2; 2], at: DVec2) -> f64 {
    ((at - from).dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0)
}

/// The lakes and rivers at or near a place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Water {
    pub level: f64,
    /// About the distance to the shore, negative in the water.
    pub inland: f64,
    /// The height of the bed or the bank over the level.
    profile: f64,
    /// The share of the ground's height that this decides.
    weight: f64,
}

impl Water {
    /// Its depth over ground of some height; negative past the shore, however low the ground is there.
    pub fn depth(&self, height: f64) -> f64 {
        (self.level - height).min(if self.inland < 0.0 { f64::INFINITY } else { -BANK.1 * self.inland })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Waters {
    reaches: Vec<Reach>,
    by_square: FxHashMap<[i64; 2], Vec<u32>>,
    sea_level: Option<f64>,
    /// The middle of each one's surface, and its radius.
    pub lakes: Vec<(DVec3, f64)>,
    /// The line of each one's surface, and its width.
    pub rivers: Vec<(Vec<DVec3>, f64)>,
}

fn square(at: DVec2) -> [i64; 2] {
    (at / SQUARE).floor().as_i64vec2().to_array()
}

impl Waters {
    pub fn new(land: &Land) -> Self {
        Self { sea_level: land.coast.as_ref().map(|coast| coast.sea_level), ..Self::default() }
    }

    fn near(&self, at: DVec2) -> impl Iterator<Item = &Reach> {
        let listed = (!self.reaches.is_empty()).then(|| self.by_square.get(&square(at))).flatten();
        listed.into_iter().flatten().map(|&nth| &self.reaches[nth as usize])
    }

    pub fn at(&self, at: DVec2) -> Option<Water> {
        let (mut inland, mut cone, mut bed, mut weight) = (f64::INFINITY, f64::INFINITY, 0.0_f64, 0.0_f64);
        for (reach, (out, level)) in self.near(at).map(|it| (it, it.shore(at))).filter(|it| it.1.0 <= REACH) {
            inland = inland.min(out);
            cone = cone.min(level + STEEP * (out - BANK.0).max(0.0));
            bed = bed.min(-reach.depth * (-out).ease(0.7 * reach.half_width));
            weight = weight.max(1.0 - out.step(BANK.0, BANK.0 + reach.valley));
        }
        let (level, profile) = (cone - STEEP * (inland - BANK.0).max(0.0), bed + BANK.1 * inland.clamp(0.0, BANK.0));
        inland.is_finite().then_some(Water { level, inland, profile, weight })
    }

    /// The ground's height with the bed and the bank. A river raises no bank in the sea.
    pub fn shape(&self, height: f64, water: &Water) -> f64 {
        let most = self.sea_level.map_or(f64::INFINITY, |sea| 50.0 * (water.level - sea).max(0.0));
        height + ((water.level + water.profile - height) * water.weight).min(most)
    }

    fn over(&self, [low, high]: [DVec2; 2], beyond: f64) -> impl Iterator<Item = &Reach> {
        self.reaches
            .iter()
            .filter(move |it| it.area(beyond)[0].cmple(high).all() && it.area(beyond)[1].cmpge(low).all())
    }

    /// Bounds on what they make of the ground over an area. The first is the greater if none is near.
    pub fn heights(&self, area: [DVec2; 2]) -> [f64; 2] {
        let [least, most, depth] = self.over(area, REACH).fold([f64::INFINITY, f64::NEG_INFINITY, 0.0], |all, it| {
            [all[0].min(it.ends[1].y), all[1].max(it.ends[0].y), all[2].max(it.depth)]
        });
        [least - depth, most + BANK.0 * BANK.1]
    }

    /// The width of the narrowest that may lie in an area.
    pub fn narrowest(&self, area: [DVec2; 2]) -> Option<f64> {
        self.over(area, 0.0).map(|reach| 2.0 * reach.half_width).reduce(f64::min)
    }

    fn add(&mut self, reach: Reach) {
        let [first, last] = reach.area(REACH).map(square);
        for at in (first[1]..=last[1]).flat_map(|z| (first[0]..=last[0]).map(move |x| [x, z])) {
            self.by_square.entry(at).or_default().push(self.reaches.len() as u32);
        }
        self.reaches.push(reach);
    }

    /// Unless its level is given, it lies between the lowest and the mean of the ground round it.
    pub fn add_lake(
        &mut self,
        land: &Land,
        &LakeRule { centre, radius, depth, level }: &LakeRule,
    ) -> Result<(), String> {
        let ground = Ground::new(land);
        let rim = (0..24).map(|nth| ground.point((centre + direction(f64::from(nth) * 15.0) * radius).into()).0.height);
        let natural = rim.clone().fold(f64::INFINITY, f64::min).midpoint(rim.sum::<f64>() / 24.0);
        let level = level.unwrap_or(natural.min(highest_level(land)));
        if level > highest_level(land) {
            return Err(format!("this lake's level is {level:.1}, which leaves its bank no room under 'ceiling'"));
        }
        if self.sea_level.is_some_and(|sea| level < sea + 0.1) {
            return Err(format!("this lake's level is {level:.1}, and must be above the sea's"));
        }
        let is_in_the_way = |&(other, its_radius): &(DVec3, f64)| {
            let apart = other.xz().distance(centre) - (1.0 + RAGGED.0) * (radius + its_radius);
            other.y != level && apart < BANK.0 + (other.y - level).abs() / STEEP
        };
        if let Some(nth) = self.lakes.iter().position(is_in_the_way) {
            return Err(format!(
                "this lake has no room for a bank between it and lake {}, which has another level",
                nth + 1
            ));
        }
        let middle = centre.extend(level).xzy();
        let outline = Some(Octave::new(mix(mix(land.seed, centre.x.to_bits()), centre.y.to_bits()), 1.3 * radius));
        self.add(Reach {
            ends: [middle; 2],
            half_width: radius,
            depth,
            valley: (radius / 2.0).clamp(10.0, 40.0),
            outline,
        });
        self.lakes.push((middle, radius));
        Ok(())
    }

    /// It ends where it meets the sea or an earlier river.
    pub fn add_river(&mut self, land: &Land, rule: &RiverRule) -> Result<(), String> {
        let (ground, spacing, half_width) = (Ground::new(land), (rule.width / 2.0).max(4.0), rule.width / 2.0);
        let (sea, flat) = (self.sea_level.unwrap_or(f64::NEG_INFINITY), half_width + BANK.0 + spacing);
        let mut stations = Vec::new();
        for at in course(rule, mix(land.seed, 0x817E + self.rivers.len() as u64), spacing) {
            let (height, other) = (ground.point(at.into()).0.height, self.at(at));
            let joined = other.filter(|other| other.inland < 0.0).map(|other| other.level);
            // Lower than this, it would draw the other water's edge down to it.
            let least = other.map_or(sea, |it| sea.max(it.level - STEEP * (it.inland / RAGGED.1 - flat).max(0.0)));
            stations.push(Station {
                at: at.extend(joined.unwrap_or((height - 0.4).min(highest_level(land)).max(sea))).xzy(),
                least,
                is_joined: joined.is_some(),
            });
            let is_in_a_river = self.near(at).any(|reach| reach.outline.is_none() && reach.shore(at).0 < 0.0);
            if stations.len() > 1 && (is_in_a_river || joined.is_none() && height < sea - rule.depth) {
                break;
            }
        }
        let line = descent(stations, rule.fall, spacing, flat)?;
        for ends in line.windows(2) {
            self.add(Reach {
                ends: [ends[0], ends[1]],
                half_width,
                depth: rule.depth,
                valley: 10.0 + half_width.min(30.0),
                outline: None,
            });
        }
        self.rivers.push((line, rule.width));
        Ok(())
    }
}

fn highest_level(land: &Land) -> f64 {
    land.ceiling.map_or(f64::INFINITY, |ceiling| ceiling - BANK.0 * BANK.1)
}

/// A place on a river, whose y is the level that it would have by itself.
struct Station {
    at: DVec3,
    least: f64,
    /// It lies in other water, whose level it must have.
    is_joined: bool,
}

/// Places about `spacing` apart, on a line that cuts the corners of a river's points and wanders from side to side.
fn course(rule: &RiverRule, seed: u64, spacing: f64) -> Vec<DVec2> {
    let rounded = (0..4).fold(rule.points.clone(), |line, _| {
        let cuts = line.windows(2).flat_map(|ends| [0.25, 0.75].map(|part| ends[0].lerp(ends[1], part)));
        [line[0]].into_iter().chain(cuts).chain([line[line.len() - 1]]).collect()
    });
    let even = super::evenly(&rounded.iter().map(|at| at.extend(0.0)).collect::<Vec<_>>(), spacing, usize::MAX);
    let (last, wavelength) = (even.len() - 1, 6.0 * rule.width + 20.0);
    let wandering = |nth: usize| {
        let ahead = (even[(nth + 1).min(last)] - even[nth.saturating_sub(1)]).xy().normalize_or_zero();
        let free = (nth.min(last - nth) as f64 * spacing).step(0.0, wavelength);
        even[nth].xy()
            + ahead.perp() * (bands(seed, nth as f64 * spacing / wavelength) * free * rule.meander * wavelength * 0.3)
    };
    (0..=last).map(wandering).collect()
}

/// Gives the stations levels that never rise. Where the ground is steep, the river cuts back into it at a gentle slope,
/// until it is a `fall` under it. `flat` is how far from its middle a river decides the level.
fn descent(mut stations: Vec<Station>, fall: f64, spacing: f64, flat: f64) -> Result<Vec<DVec3>, String> {
    (1..stations.len())
        .rev()
        .for_each(|nth| stations[nth - 1].least = stations[nth - 1].least.max(stations[nth].least));
    let mut level = f64::INFINITY;
    for Station { at, least, is_joined } in &mut stations {
        level = level.min(at.y).max(*least);
        if level - at.y > if *is_joined { 0.5 } else { HIGHEST_LEVEE } {
            return Err(format!(
                "this river would run uphill from [{:.0}, {:.0}], to water that lies higher",
                at.x, at.z
            ));
        }
        at.y = level;
    }
    for nth in (1..stations.len()).rev() {
        let (gentle, above) = (stations[nth].at.y + GENTLE * spacing, &mut stations[nth - 1]);
        if above.at.y - gentle < fall && gentle >= above.least {
            above.at.y = above.at.y.min(gentle);
        }
    }
    // Where it doubles back, its lower part would draw the upper down, and that must not rise again.
    let mut line: Vec<_> = stations.iter().map(|station| station.at).collect();
    for nth in 0..line.len() {
        let pulled = |(later, other): (usize, &DVec3)| {
            let apart = other.xz().distance(line[nth].xz());
            (later as f64 * spacing > 2.5 * apart + 2.0 * flat).then(|| other.y + STEEP * (apart - flat).max(0.0))
        };
        line[nth].y = line[nth..]
            .iter()
            .enumerate()
            .filter_map(pulled)
            .fold(line[nth].y.min(line[nth.saturating_sub(1)].y), f64::min);
    }
    Ok(line)
}
