//! Axis-aligned boxes: in `f64` for a source's space and the world, and in whole steps for a grid.

use glam::{DAffine3, DVec3, IVec3};

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn holds(self, point: DVec3) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    pub fn diagonal(self) -> f64 {
        self.min.distance(self.max)
    }

    pub fn widened(self, by: f64) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub fn centre(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// The box round it after a transform.
    pub fn placed(self, transform: &DAffine3) -> Self {
        let centre = transform.transform_point3(self.centre());
        let half = transform.matrix3.abs() * ((self.max - self.min) / 2.0);
        Self { min: centre - half, max: centre + half }
    }
}

/// The least and the greatest corner of the box round some points of a grid.
pub(crate) fn grid_extent(points: impl Iterator<Item = IVec3>) -> (IVec3, IVec3) {
    points.fold((IVec3::MAX, IVec3::MIN), |(low, high), point| (low.min(point), high.max(point)))
}
