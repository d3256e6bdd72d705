//! Proves how far a simplified surface is from the source, in both directions.
//!
//! Every triangle of one surface is cut into convex pieces, and each piece is given to one triangle of the other. The
//! distance to a triangle is a convex function, so over a piece it is greatest at a corner: the corners bound every
//! point. That holds however the pieces are cut and given, so the search for good ones affects only tightness. By the
//! triangle inequality, adding the older triangle's own bound gives one against the source.
//!
//! The sums are in `f32`, and their margin for rounding is chosen, not derived. So the tests check the bound with a search
//! that shares no code with this. The bound is about twice the distance that an audit finds, and says nothing of shading.

mod cover;
mod piece;

use std::ops::Range;

use glam::Vec3A;

use crate::shape::Shape;
use crate::surface::Surface;
use cover::Cover;
use piece::Piece;

/// Where to start looking, on the other surface, for each triangle.
pub(crate) struct Kin {
    /// For each old triangle, a new one or [`NONE`](crate::surface::NONE).
    pub heirs: Vec<u32>,
    /// For each new triangle, an old one.
    pub origins: Vec<u32>,
}

/// A convex part of an old triangle, and the new triangle that stands for it.
pub(crate) struct Overlap {
    pub old: usize,
    pub new: usize,
    /// No point of it is farther than this from the new triangle.
    distance: f32,
    corners: Range<u32>,
}

/// A surface cut up by the simpler one that was made of it.
pub(crate) struct Overlay<'a> {
    pub old: &'a Shape,
    pub new: Shape,
    pub kin: Kin,
    pub overlaps: Vec<Overlap>,
    corners: Vec<Vec3A>,
    expected: f32,
    rounding: f32,
}

impl<'a> Overlay<'a> {
    /// `expected` is a guess at the distance between the two.
    pub fn new(old: &'a Shape, new: Shape, kin: Kin, expected: f32) -> Self {
        let extent = old.positions.iter().chain(&new.positions).map(|p| p.abs().max_element()).fold(1.0, f32::max);
        // Several times what rounding can move a corner of a piece, or change its distance from a plane.
        let rounding = extent / (1 << 19) as f32;
        let (mut overlaps, mut corners) =
            (Vec::with_capacity(4 * kin.heirs.len()), Vec::with_capacity(16 * kin.heirs.len()));
        let mut cover = Cover::new(&new, expected, rounding);
        for (index, &heir) in kin.heirs.iter().enumerate() {
            cover.triangle(old.corners(index), heir, &mut |piece: &Piece, new: u32, distance: f32| {
                let first = corners.len() as u32;
                piece.append_to(&mut corners);
                overlaps.push(Overlap {
                    old: index,
                    new: new as usize,
                    distance,
                    corners: first..corners.len() as u32,
                });
            });
        }
        Self { old, new, kin, overlaps, corners, expected, rounding }
    }

    pub fn corners(&self, overlap: &Overlap) -> &[Vec3A] {
        &self.corners[overlap.corners.start as usize..overlap.corners.end as usize]
    }

    /// Whether the two triangles face the same way. If not, the piece has been given to the other side of a thin sheet.
    pub fn is_alike(&self, overlap: &Overlap) -> bool {
        self.old.normals[overlap.old].dot(self.new.normals[overlap.new]) > 0.0
    }

    /// Sets the distances of `new`'s triangles from the source, from those of `old`'s.
    pub fn bound(&self, old: &Surface, new: &mut Surface) {
        for overlap in &self.overlaps {
            let bound = &mut new.triangles[overlap.new].bound.from_source;
            *bound = bound.max(old.triangles[overlap.old].bound.from_source + overlap.distance);
        }
        let mut cover = Cover::new(self.old, self.expected, self.rounding);
        for (index, (triangle, &start)) in new.triangles.iter_mut().zip(&self.kin.origins).enumerate() {
            let bound = &mut triangle.bound.to_source;
            cover.triangle(self.new.corners(index), start, &mut |_: &Piece, near: u32, distance: f32| {
                *bound = bound.max(old.triangles[near as usize].bound.to_source + distance);
            });
        }
    }
}
