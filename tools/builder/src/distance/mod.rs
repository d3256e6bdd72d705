//! Proves how far a simplified surface is from the source, in both directions.
//!
//! Every triangle of one surface is cut into convex pieces, and each piece is given to one triangle of the other. The
//! distance to a triangle is a convex function, so over a piece it is greatest at a corner: the corners bound every
//! point. That holds however the pieces are cut and given, so the search for good ones affects only tightness. By the
//! triangle inequality, adding the older triangle's own bound gives one against the source.

mod boxes;
mod cover;
mod piece;

use glam::IVec3;

use crate::shape::Shape;
use crate::surface::Surface;
use cover::Cover;

/// Where to start looking, on the other surface, for each triangle.
pub(crate) struct Kin {
    /// For each old triangle, a new one or [`NONE`](crate::surface::NONE).
    pub heirs: Vec<u32>,
    /// For each new triangle, an old one.
    pub origins: Vec<u32>,
}

/// Sets the bounds of `new`'s triangles from those of `old`'s, and returns a bound on the distance between the two.
/// `expected` is a guess at that distance.
pub(crate) fn bound(
    (old, old_shape): (&Surface, &Shape),
    new: &mut Surface,
    origin: IVec3,
    kin: &Kin,
    expected: f32,
) -> f32 {
    let new_shape = Shape::new(new, origin);
    let extent =
        old_shape.positions.iter().chain(&new_shape.positions).map(|p| p.abs().max_element()).fold(1.0, f32::max);
    // Several times what rounding can move a corner of a piece, or change its distance from a plane.
    let rounding = extent / (1 << 19) as f32;
    let mut between = 0.0_f32;

    let mut cover = Cover::new(&new_shape, expected, rounding);
    for (index, (triangle, &heir)) in old.triangles.iter().zip(&kin.heirs).enumerate() {
        for &(nearest, distance) in cover.triangle(old_shape.corners(index), heir) {
            let bound = &mut new.triangles[nearest as usize].bound.from_source;
            *bound = bound.max(triangle.bound.from_source + distance);
            between = between.max(distance);
        }
    }
    let mut cover = Cover::new(old_shape, expected, rounding);
    for (index, (triangle, &start)) in new.triangles.iter_mut().zip(&kin.origins).enumerate() {
        for &(nearest, distance) in cover.triangle(new_shape.corners(index), start) {
            let bound = &mut triangle.bound.to_source;
            *bound = bound.max(old.triangles[nearest as usize].bound.to_source + distance);
            between = between.max(distance);
        }
    }
    between
}
