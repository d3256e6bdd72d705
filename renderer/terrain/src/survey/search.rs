//! Finds a walk, by A* on a grid that has a node at each end. An edge is walked in short strides only when the search
//! comes to take it, since most edges are never taken.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::capsule::{CAPSULE_HEIGHT, CAPSULE_RADIUS, lift};
use super::guide::{Guide, about};
use crate::field::{Spot, direction};
use crate::{Feature, Field};

const MAX_DISTANCE: f64 = 20_000.0;
/// The grid's spacing, which grows for a walk of more than `MAX_CELLS` of it.
const CELL: f64 = 2.0;
const MAX_CELLS: f64 = 1500.0;
/// The search gives up after this many heights, which bounds its time and memory.
const MAX_SAMPLES: usize = 4_000_000;
/// Overrating the effort left gives a slightly longer walk much sooner.
const HASTE: f64 = 1.3;
/// The side of the squares by which features are remembered.
const BLOCK: f64 = 128.0;

/// The bits of its estimate, which is positive and so sorts as they do; the node it leads to; and the one before.
type Edge = (u64, [i32; 2], [i32; 2]);

struct Walker<'a> {
    field: &'a Field,
    max_slope: f64,
    /// The greatest rise for each metre.
    grade: f64,
    features: FxHashMap<[i64; 2], Vec<Feature>>,
    samples: usize,
}

impl Walker<'_> {
    fn foot(&mut self, at: DVec2) -> DVec3 {
        self.samples += 1;
        DVec3::new(at.x, self.field.height(at.x, at.y), at.y)
    }

    /// Why one cannot stand at `foot`, facing `ahead` on ground that rises by `rise` for each metre that way.
    fn obstacle(&mut self, foot: DVec3, ahead: DVec2, rise: f64) -> Option<&'static str> {
        let is_inland_water = self.field.waters.at(foot.xz()).is_some_and(|water| water.inland < 2.0 * CAPSULE_RADIUS);
        if is_inland_water || self.field.sea_level().is_some_and(|level| foot.y < level) {
            return Some("under water");
        }
        let (under, sculpt) = (foot - DVec3::Y * 0.5, self.field.sculpt(&[], [foot - 1.0, foot + 1.0]));
        if !sculpt.is_empty() && sculpt.density(Spot { at: under, depth: 2.0, shore: Spot::DRY }) < 1.0 {
            return Some("at the mouth of a cave");
        }
        let sides: [f64; 2] = [-CAPSULE_RADIUS, CAPSULE_RADIUS].map(|by| self.foot(foot.xz() + ahead.perp() * by).y);
        let tilt: f64 = (sides[0] - foot.y).abs().max((sides[1] - foot.y).abs()) / CAPSULE_RADIUS;
        if rise * rise + tilt * tilt > self.grade * self.grade {
            return Some("too steep");
        }
        let (field, block): (&Field, DVec2) = (self.field, (foot.xz() / BLOCK).floor());
        let near = self.features.entry([block.x as i64, block.y as i64]);
        let near: &[Feature] =
            near.or_insert_with(|| field.features_over([block * BLOCK - 1.0, (block + 1.0) * BLOCK + 1.0]));
        let girth: DVec3 = DVec3::new(CAPSULE_RADIUS, 0.0, CAPSULE_RADIUS);
        let [low, high] = [foot - girth, foot + girth + DVec3::Y * (CAPSULE_HEIGHT + lift(self.max_slope))];
        let touches = |it: &Feature| {
            low.cmple(it.bounds[1]).all() && high.cmpge(it.bounds[0]).all() && it.interval([low, high])[1] > 0.0
        };
        near.iter().any(touches).then_some("against a feature's rock")
    }

    /// The places of the feet after `from`, at most a capsule's radius apart, if each can be stood on.
    fn stride(&mut self, from: DVec3, to: DVec2) -> Option<Vec<DVec3>> {
        let length: f64 = from.xz().distance(to);
        let (strides, ahead): (f64, DVec2) = ((length / CAPSULE_RADIUS).ceil(), (to - from.xz()) / length);
        let mut last: f64 = from.y;
        let step = |nth: u32| {
            let foot: DVec3 = self.foot(to.lerp(from.xz(), 1.0 - f64::from(nth) / strides));
            let rise: f64 = (foot.y - std::mem::replace(&mut last, foot.y)) * strides / length;
            self.obstacle(foot, ahead, rise).is_none().then_some(foot)
        };
        (1..=strides as u32).map(step).collect()
    }
}

/// The places of the feet on a walk between two points, or why there is none.
pub(super) fn search(field: &Field, [from, to]: [DVec2; 2], max_slope: f64) -> Result<Vec<DVec3>, String> {
    let distance: f64 = from.distance(to);
    if !(0.01..=MAX_DISTANCE).contains(&distance) {
        return Err(format!("its ends are {distance:.2} m apart, and must be from 0.01 to {MAX_DISTANCE} m"));
    }
    let slope: DVec2 = direction(max_slope);
    let mut walker = Walker { field, max_slope, grade: slope.y / slope.x, features: FxHashMap::default(), samples: 0 };
    for (name, end) in [("start", from), ("end", to)] {
        let [foot, beside] = [end, end + DVec2::X * CAPSULE_RADIUS].map(|at| walker.foot(at));
        if let Some(why) = walker.obstacle(foot, DVec2::X, (beside.y - foot.y) / CAPSULE_RADIUS) {
            return Err(format!("its {name} is {why}"));
        }
    }
    let goal: IVec2 = IVec2::new((distance / CELL).ceil().min(MAX_CELLS) as i32, 0);
    let axis: DVec2 = (to - from) / f64::from(goal.x);
    let place = |node: IVec2| if node == goal { to } else { from + axis.rotate(node.as_dvec2()) };

    // Each node that was reached, with the one before it, its height and the cost so far.
    let mut reached: FxHashMap<IVec2, (IVec2, f64, f64)> = FxHashMap::default();
    let mut open: BinaryHeap<Reverse<Edge>> = BinaryHeap::new();
    let mut node: IVec2 = IVec2::ZERO;
    reached.insert(node, (node, walker.foot(from).y, 0.0));
    let grade: f64 = walker.grade;
    let guide: Guide = Guide::new(field, [from, to], grade);
    let effort = |run: f64, rise: f64| run + 0.5 * rise * rise / (run * grade * grade);
    while node != goal {
        let (_, height, cost) = reached[&node];
        for next in about(node).filter(|next| !reached.contains_key(next)) {
            let (run, rise): (f64, f64) = (place(node).distance(place(next)), walker.foot(place(next)).y - height);
            if rise.abs() <= run * grade {
                let estimate: f64 = cost + effort(run, rise) + HASTE * guide.left(place(next));
                open.push(Reverse((estimate.to_bits(), next.into(), node.into())));
            }
        }
        node = loop {
            if walker.samples > MAX_SAMPLES {
                return Err(format!("none was found among the {} places that the search had time for", reached.len()));
            }
            let Reverse((_, next, before)) = open.pop().ok_or("water, rock or steep ground closes in its start")?;
            let (next, before): (IVec2, IVec2) = (next.into(), before.into());
            let (_, height, cost) = reached[&before];
            if !reached.contains_key(&next)
                && let Some(feet) = walker.stride(place(before).extend(height).xzy(), place(next))
            {
                let (run, top): (f64, f64) = (place(before).distance(place(next)), feet[feet.len() - 1].y);
                reached.insert(next, (before, top, cost + effort(run, top - height)));
                break next;
            }
        };
    }
    let back = std::iter::successors(Some(goal), |&node| (node != IVec2::ZERO).then(|| reached[&node].0));
    let mut feet: Vec<DVec3> = vec![walker.foot(from)];
    for node in back.collect::<Vec<IVec2>>().into_iter().rev().skip(1) {
        feet.extend(walker.stride(feet[feet.len() - 1], place(node)).expect("the search has walked this edge"));
    }
    Ok(feet)
}
