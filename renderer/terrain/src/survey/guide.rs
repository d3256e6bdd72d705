//! A coarse map of the effort left to a walk's end. It leads the search round mountains and bays, which a straight
//! line would lead it into.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, IVec2};
use rayon::prelude::*;

use crate::Field;

/// Nodes from the walk's end to each edge of the map.
const REACH: i32 = 150;
const SIDE: i32 = 2 * REACH + 1;
/// Nodes between the walk's ends, unless that would put them closer than `LEAST_SPACING`.
const BETWEEN: f64 = 90.0;
const LEAST_SPACING: f64 = 4.0;
/// What a metre of water or cliff counts as. It is finite, since a way may lead between the nodes.
const BARRED: f64 = 40.0;

pub(super) struct Guide {
    end: DVec2,
    spacing: f64,
    left: Vec<f64>,
}

/// The place of a node in the map, or of the nearest that is on it.
fn index(node: IVec2) -> usize {
    let node: IVec2 = node.clamp(IVec2::splat(-REACH), IVec2::splat(REACH)) + REACH;
    (node.y * SIDE + node.x) as usize
}

/// A node and the eight about it.
pub(super) fn about(node: IVec2) -> impl Iterator<Item = IVec2> {
    (0..9).map(move |nth| node + IVec2::new(nth % 3 - 1, nth / 3 - 1))
}

impl Guide {
    /// `grade` is the greatest rise for each metre.
    pub fn new(field: &Field, [start, end]: [DVec2; 2], grade: f64) -> Self {
        let spacing: f64 = (start.distance(end) / BETWEEN).max(LEAST_SPACING);
        let nodes = || (0..SIDE * SIDE).into_par_iter().map(|nth| IVec2::new(nth % SIDE, nth / SIDE) - REACH);
        let heights: Vec<f64> =
            nodes().map(|node| end + node.as_dvec2() * spacing).map(|at| field.height(at.x, at.y)).collect();
        let toll = |node: IVec2| {
            let height: f64 = heights[index(node)];
            let rise =
                |by: IVec2| (heights[index(node + by)] - height).abs().max((heights[index(node - by)] - height).abs());
            // Bumps between the nodes bar ground whose mean slope is well under the limit.
            let steep: f64 = DVec2::new(rise(IVec2::X), rise(IVec2::Y)).length() / (spacing * grade);
            let excess: f64 = (steep - 0.6).max(0.0);
            let is_wet = field.sea_level().is_some_and(|level| height < level)
                || field.waters.at(end + node.as_dvec2() * spacing).is_some_and(|water| water.inland < spacing / 2.0);
            if is_wet { BARRED } else { (1.0 + 0.5 * steep * steep + 60.0 * excess * excess).min(BARRED) }
        };
        let tolls: Vec<f64> = nodes().map(toll).collect();

        let mut left: Vec<f64> = vec![f64::INFINITY; tolls.len()];
        // Costs are never negative, so their bits sort as they do.
        let mut open: BinaryHeap<Reverse<(u64, [i32; 2])>> = BinaryHeap::from([Reverse((0, [0, 0]))]);
        left[index(IVec2::ZERO)] = 0.0;
        while let Some(Reverse((cost, node))) = open.pop() {
            let (cost, node): (f64, IVec2) = (f64::from_bits(cost), node.into());
            if cost > left[index(node)] {
                continue;
            }
            for next in about(node).filter(|next| next.abs().max_element() <= REACH) {
                let run: f64 = (next - node).as_dvec2().length() * spacing;
                let cost: f64 = cost + run * (tolls[index(node)] + tolls[index(next)]) / 2.0;
                if cost < left[index(next)] {
                    left[index(next)] = cost;
                    open.push(Reverse((cost.to_bits(), next.into())));
                }
            }
        }
        Self { end, spacing, left }
    }

    /// About the effort from a place to the end, in metres of level ground.
    pub fn left(&self, at: DVec2) -> f64 {
        let at: DVec2 = (at - self.end) / self.spacing;
        let (node, part): (IVec2, DVec2) = (at.floor().as_ivec2(), at - at.floor());
        let row = |node: IVec2| self.left[index(node)] * (1.0 - part.x) + self.left[index(node + IVec2::X)] * part.x;
        let beyond: f64 = (at.abs().max_element() - f64::from(REACH)).max(0.0) * self.spacing;
        row(node) * (1.0 - part.y) + row(node + IVec2::Y) * part.y + beyond
    }
}
