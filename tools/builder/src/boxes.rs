//! Finds the boxes of a list that pass a test.

use glam::{DVec3, Vec3A};

use crate::bounds::Bounds;
use crate::split::widest_axis;

/// Boxes in a box of the next tier.
const BRANCHES: usize = 8;

/// A box's least and greatest corner.
pub(crate) type Extent = [Vec3A; 2];

pub(crate) fn extent_of([a, b, c]: [Vec3A; 3]) -> Extent {
    [a.min(b).min(c), a.max(b).max(c)]
}

/// A box in `f32` that holds these bounds, about a point.
pub(crate) fn about(bounds: Bounds, centre: DVec3) -> Extent {
    [(bounds.min - centre).as_vec3a().map(f32::next_down), (bounds.max - centre).as_vec3a().map(f32::next_up)]
}

pub(crate) fn overlap([low, high]: Extent, [other_low, other_high]: Extent) -> bool {
    (low.cmple(other_high) & other_low.cmple(high)).all()
}

/// Puts things in the order that [`Boxes`] need.
pub(crate) fn sort_spatially<T>(all: &mut [T], place: &impl Fn(&T) -> Vec3A) {
    if all.len() > BRANCHES {
        let (axis, half) = (widest_axis(all.iter().map(place)), all.len().next_power_of_two() / 2);
        all.select_nth_unstable_by(half, |one, other| place(one)[axis].total_cmp(&place(other)[axis]));
        let (below, above) = all.split_at_mut(half);
        sort_spatially(below, place);
        sort_spatially(above, place);
    }
}

/// Tiers of boxes, from the list's own up. Those that follow each other share a box, so the list must be in spatial
/// order, as a group's triangles and a mesh's patches are.
pub(crate) struct Boxes(Vec<Vec<Extent>>);

impl Boxes {
    pub fn new(list: impl Iterator<Item = Extent>) -> Self {
        let union = |boxes: &[Extent]| boxes.iter().fold(boxes[0], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let above = |tier: &Vec<_>| (tier.len() > BRANCHES).then(|| tier.chunks(BRANCHES).map(union).collect());
        Self(std::iter::successors(Some(list.collect()), above).collect())
    }

    /// Calls `each` with the index of every box that passes, in order. A box must pass if one inside it does.
    pub fn each(&self, passes: impl Fn(Extent) -> bool, mut each: impl FnMut(usize)) {
        self.descend(self.0.len() - 1, 0, &passes, &mut each);
    }

    fn descend(&self, tier: usize, first: usize, passes: &impl Fn(Extent) -> bool, each: &mut impl FnMut(usize)) {
        for (index, &extent) in self.0[tier].iter().enumerate().skip(first).take(BRANCHES) {
            if passes(extent) {
                if tier == 0 { each(index) } else { self.descend(tier - 1, index * BRANCHES, passes, each) }
            }
        }
    }
}
