//! Boxes that survive the step from f64 to f32, and transforms of them.

use glam::{DMat3, DVec3};
use vgeo_container::Aabb;

/// Rounds away from the middle, so that no face moves inside what the box must contain.
pub(super) fn round_outward([min, max]: [DVec3; 2]) -> Aabb {
    // Stepping even where the cast was exact also covers the rounding of the f64 sum that gave the value.
    Aabb {
        min: min.to_array().map(|value| (value as f32).next_down()),
        max: max.to_array().map(|value| (value as f32).next_up()),
    }
}

/// A box's least and greatest corner.
pub fn corners(aabb: &Aabb) -> [DVec3; 2] {
    [aabb.min, aabb.max].map(|corner| DVec3::from_array(corner.map(f64::from)))
}

/// The smallest box round two boxes.
pub fn union(one: [DVec3; 2], other: [DVec3; 2]) -> [DVec3; 2] {
    [one[0].min(other[0]), one[1].max(other[1])]
}

/// The smallest box round a box that was turned and scaled.
pub fn transformed(linear: DMat3, [min, max]: [DVec3; 2]) -> [DVec3; 2] {
    let centre: DVec3 = linear * ((min + max) / 2.0);
    let half: DVec3 = linear.abs() * ((max - min) / 2.0);
    [centre - half, centre + half]
}

/// The most that a matrix lengthens any vector: its largest singular value, rounded up.
pub(super) fn largest_stretch(linear: DMat3) -> f32 {
    // The largest root of the characteristic cubic of the Gram matrix, by the cosine formula.
    let gram: DMat3 = linear.transpose() * linear;
    let mean: f64 = (gram.x_axis.x + gram.y_axis.y + gram.z_axis.z) / 3.0;
    let uneven: DMat3 = gram - DMat3::from_diagonal(DVec3::splat(mean));
    let spread: f64 = (uneven.to_cols_array().iter().map(|entry| entry * entry).sum::<f64>() / 6.0).sqrt();
    let cosine: f64 = if spread <= mean * 1e-12 {
        1.0
    } else {
        (((uneven * spread.recip()).determinant() / 2.0).clamp(-1.0, 1.0).acos() / 3.0).cos()
    };
    (((mean + 2.0 * spread * cosine).sqrt() * (1.0 + 1e-7)) as f32).next_up()
}
