//! Finds the boxes of a list that pass a test.

use glam::Vec3A;

/// Boxes in a box of the next tier.
const BRANCHES: usize = 8;

/// A box's least and greatest corner.
pub(crate) type Extent = [Vec3A; 2];

pub(crate) fn extent_of([a, b, c]: [Vec3A; 3]) -> Extent {
    [a.min(b).min(c), a.max(b).max(c)]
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
