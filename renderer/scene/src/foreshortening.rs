//! How much larger a perspective shows a length away from its axis.
//!
//! At range r and at an angle a from the axis, a length shows as large as it would on the axis at r cos² a. The cut needs a
//! bound on that with no division, that changes slowly enough for nested spheres to stay in order. It is the greatest of
//! two tangents of cos² a, and of its value at the picture's corner.

use glam::{DVec2, DVec3, Vec3};

use crate::{Camera, Settings};

/// A camera's, for one size of picture.
#[derive(Clone, Copy, Debug)]
pub struct Foreshortening {
    /// The way that the camera looks.
    pub ahead: Vec3,
    /// The cosine of the angle to the picture's corner.
    corner: f64,
}

impl Foreshortening {
    /// With `lod.off_axis` off, there is none.
    pub fn new(camera: &Camera, size: [u32; 2], settings: &Settings) -> Self {
        let tangent = DVec2::from(size.map(f64::from)).length() / 2.0 / camera.focal_px(size[1]);
        match settings.lod_off_axis && !camera.is_orthographic() {
            true => Self { ahead: -camera.basis().z_axis.as_vec3(), corner: tangent.hypot(1.0).recip() },
            false => Self { ahead: Vec3::ZERO, corner: 1.0 },
        }
    }

    /// Twice the cosine at which the second tangent touches, and its square; the square of the corner's; and the most that
    /// the bound changes over a unit of length.
    pub fn terms(&self) -> [f32; 4] {
        let (touch, least) = (self.corner.powf(0.6), self.corner.powi(2));
        [2.0 * touch, touch * touch, least, (3.0 - 2.0 * least).sqrt()].map(|term| term as f32)
    }

    /// At most the range on the axis at which a length shows as large as it does in this sphere about the eye.
    pub fn range(&self, centre: DVec3, radius: f64) -> f64 {
        let [twice, square, least, slope] = self.terms().map(f64::from);
        let (range, depth) = (centre.length(), centre.dot(self.ahead.as_dvec3()));
        (least * range).max(2.0 * depth - range).max(twice * depth - square * range) - slope * radius
    }
}
