//! Finds the triangle of a shape that is nearest to a point.

use glam::Vec3A;

use crate::shape::{Shape, nearest};

/// Boxes in a box of the next tier.
const BRANCHES: usize = 8;

/// Tiers of boxes, from one for each triangle up. A group's triangles come cluster by cluster, so those that follow
/// each other are near enough to share a box with no sorting.
pub(super) struct Boxes(Vec<Vec<(Vec3A, Vec3A)>>);

impl Boxes {
    pub fn new(shape: &Shape) -> Self {
        let of_triangle = |[a, b, c]: [Vec3A; 3]| (a.min(b).min(c), a.max(b).max(c));
        let first: Vec<_> = (0..shape.triangles.len()).map(|triangle| of_triangle(shape.corners(triangle))).collect();
        let union = |boxes: &[(Vec3A, Vec3A)]| boxes.iter().fold(boxes[0], |a, b| (a.0.min(b.0), a.1.max(b.1)));
        let above = |tier: &Vec<_>| (tier.len() > BRANCHES).then(|| tier.chunks(BRANCHES).map(union).collect());
        Self(std::iter::successors(Some(first), above).collect())
    }

    /// The nearest triangle and its distance, starting from a guess.
    pub fn nearest(&self, shape: &Shape, point: Vec3A, guess: u32) -> (u32, f32) {
        let mut best = (guess, nearest(point, shape.corners(guess as usize)).squared);
        self.search(shape, point, self.0.len() - 1, 0, &mut best);
        (best.0, best.1.sqrt())
    }

    fn search(&self, shape: &Shape, point: Vec3A, tier: usize, first: usize, best: &mut (u32, f32)) {
        for (index, &(low, high)) in self.0[tier].iter().enumerate().skip(first).take(BRANCHES) {
            if point.distance_squared(point.max(low).min(high)) >= best.1 {
                continue;
            }
            if tier > 0 {
                self.search(shape, point, tier - 1, index * BRANCHES, best);
            } else {
                let squared = nearest(point, shape.corners(index)).squared;
                if squared < best.1 {
                    *best = (index as u32, squared);
                }
            }
        }
    }
}
