//! Arithmetic on the records' boxes and spheres.

use glam::{DVec3, Vec3};

use crate::{Aabb, Sphere};

impl Aabb {
    /// The box round nothing, from which unions start.
    #[doc(hidden)]
    pub const EMPTY: Self = Self { min: [f32::INFINITY; 3], max: [f32::NEG_INFINITY; 3] };

    /// The smallest box round both.
    #[must_use]
    #[doc(hidden)]
    pub fn union(&self, other: &Self) -> Self {
        Self {
            min: Vec3::from(self.min).min(other.min.into()).into(),
            max: Vec3::from(self.max).max(other.max.into()).into(),
        }
    }

    /// The smallest box round all of them.
    #[doc(hidden)]
    pub fn round(boxes: impl IntoIterator<Item = Self>) -> Self {
        boxes.into_iter().fold(Self::EMPTY, |all, one| all.union(&one))
    }

    /// Its middle.
    #[doc(hidden)]
    pub fn centre(&self) -> Vec3 {
        Vec3::from(self.min) * 0.5 + Vec3::from(self.max) * 0.5
    }

    pub(crate) fn is_sound(&self) -> bool {
        let (min, max) = (Vec3::from(self.min), Vec3::from(self.max));
        min.is_finite() && max.is_finite() && min.cmple(max).all()
    }
}

impl Sphere {
    /// How far from `point` its farthest part lies.
    #[doc(hidden)]
    pub fn reach_from(&self, point: [f32; 3]) -> f64 {
        widen(self.centre).distance(widen(point)) + f64::from(self.radius)
    }

    /// Whether `other` lies wholly inside it.
    #[doc(hidden)]
    pub fn contains(&self, other: &Self) -> bool {
        other.reach_from(self.centre) <= f64::from(self.radius)
    }

    pub(crate) fn is_sound(&self) -> bool {
        Vec3::from(self.centre).is_finite() && is_length(self.radius)
    }
}

/// Whether it is finite and not negative.
pub(crate) fn is_length(value: f32) -> bool {
    (0.0..=f32::MAX).contains(&value)
}

fn widen(point: [f32; 3]) -> DVec3 {
    Vec3::from(point).as_dvec3()
}
