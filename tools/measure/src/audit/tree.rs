//! A hierarchy of boxes, searched for the least of some measure.

use glam::{DVec3, Vec3};

pub(super) type Bounds = [Vec3; 2];

const LEAF_ITEMS: usize = 4;
const NOTHING: Bounds = [Vec3::INFINITY, Vec3::NEG_INFINITY];

/// Its items are halved at each level, so a node's run of them follows from its place: the children of node `n` are
/// `2n + 1` and `2n + 2`.
#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<Bounds>,
    items: Vec<u32>,
}

pub(super) fn round(boxes: impl IntoIterator<Item = Bounds>) -> Bounds {
    boxes.into_iter().fold(NOTHING, |[min, max], [lower, upper]| [min.min(lower), max.max(upper)])
}

/// The squared distance from a point to a box; 0 inside it.
pub(super) fn squared_to_box(point: DVec3, [min, max]: [DVec3; 2]) -> f64 {
    (min - point).max(point - max).max(DVec3::ZERO).length_squared()
}

impl Tree {
    pub fn new(boxes: &[Bounds]) -> Self {
        let leaves: usize = boxes.len().div_ceil(LEAF_ITEMS).next_power_of_two();
        let mut tree = Self { nodes: vec![NOTHING; 2 * leaves - 1], items: (0..boxes.len() as u32).collect() };
        split(&mut tree.nodes, 0, &mut tree.items, boxes);
        tree
    }

    /// The least of `best` and of what `value` gives for an item. `value` is told the least so far, and `bound` gives
    /// a number that no item in a box is under.
    pub fn least<E>(
        &self,
        mut best: f64,
        bound: &impl Fn([DVec3; 2]) -> f64,
        value: &mut impl FnMut(usize, f64) -> Result<f64, E>,
    ) -> Result<f64, E> {
        let at_least = |node: usize| bound(self.nodes[node].map(|corner| corner.as_dvec3()));
        if !self.items.is_empty() && at_least(0) < best {
            self.search(0, &self.items, &mut best, &at_least, value)?;
        }
        Ok(best)
    }

    fn search<E>(
        &self,
        node: usize,
        items: &[u32],
        best: &mut f64,
        at_least: &impl Fn(usize) -> f64,
        value: &mut impl FnMut(usize, f64) -> Result<f64, E>,
    ) -> Result<(), E> {
        if items.len() <= LEAF_ITEMS {
            return items.iter().try_for_each(|&item| value(item as usize, *best).map(|found| *best = best.min(found)));
        }
        let (lower, upper) = items.split_at(items.len() / 2);
        let mut halves =
            [(2 * node + 1, lower), (2 * node + 2, upper)].map(|(child, items)| (at_least(child), child, items));
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (bound, child, items) in halves {
            if bound < *best {
                self.search(child, items, best, at_least, value)?;
            }
        }
        Ok(())
    }
}

fn split(nodes: &mut [Bounds], node: usize, items: &mut [u32], boxes: &[Bounds]) {
    nodes[node] = round(items.iter().map(|&item| boxes[item as usize]));
    if items.len() > LEAF_ITEMS {
        let (axis, half): (usize, usize) = ((nodes[node][1] - nodes[node][0]).max_position(), items.len() / 2);
        let middle = |&item: &u32| boxes[item as usize][0][axis] + boxes[item as usize][1][axis];
        items.select_nth_unstable_by(half, |one, other| middle(one).total_cmp(&middle(other)));
        let (lower, upper) = items.split_at_mut(half);
        split(nodes, 2 * node + 1, lower, boxes);
        split(nodes, 2 * node + 2, upper, boxes);
    }
}
