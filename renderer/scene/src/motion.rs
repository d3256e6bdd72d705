//! Objects that spin, or follow a path.

use glam::{DQuat, DVec3};

use crate::SceneError;
use crate::path::cubic;
use crate::world::error::{require, require_point};

/// How an object leaves its own position and rotation as time passes. Those stay as they were set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Motion {
    /// A steady turn.
    pub spin: Option<Spin>,
    /// A loop to travel.
    pub path: Option<Circuit>,
}

/// A steady turn of each copy about its model's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spin {
    /// In the world's axes, of any length but zero.
    pub axis: DVec3,
    /// Counter-clockwise, seen from the axis's tip.
    pub degrees_per_second: f64,
}

/// A smooth closed loop.
#[derive(Clone, Debug, PartialEq)]
pub struct Circuit {
    /// What it passes through, at equal times, as offsets from the object's position.
    pub points: Vec<DVec3>,
    /// The time for one lap.
    pub seconds: f64,
}

impl Motion {
    /// Whether time changes nothing.
    pub fn is_still(&self) -> bool {
        self.spin.is_none() && self.path.is_none()
    }

    pub(crate) fn turn(&self, seconds: f64) -> DQuat {
        self.spin.map_or(DQuat::IDENTITY, |spin| {
            DQuat::from_axis_angle(spin.axis.normalize(), (spin.degrees_per_second * seconds % 360.0).to_radians())
        })
    }

    pub(crate) fn offset(&self, seconds: f64) -> DVec3 {
        let Some(Circuit { points, seconds: lap }) = self.path.as_ref().filter(|path| !path.points.is_empty()) else {
            return DVec3::ZERO;
        };
        let along: f64 = (seconds / lap).rem_euclid(1.0) * points.len() as f64;
        let before: usize = along as usize + points.len() - 1;
        let [before, from, to, after] = [0, 1, 2, 3].map(|step| points[(before + step) % points.len()]);
        from + cubic((to - before) / 2.0, to - from, (after - from) / 2.0, along.fract())
    }

    pub(crate) fn check(&self) -> Result<(), SceneError> {
        if let Some(spin) = self.spin {
            require((1e-12..=1e12).contains(&spin.axis.length()), "axis", "must be a direction, neither zero nor NaN")?;
            require(spin.degrees_per_second.abs() <= 1e9, "speed", "must be within ±1e9 degrees a second")?;
        }
        if let Some(path) = &self.path {
            require(path.points.len() >= 2, "points", "must hold at least two points")?;
            path.points.iter().try_for_each(|&point| require_point(point, "points"))?;
            require((1e-3..=1e9).contains(&path.seconds), "seconds", "must be from 0.001 to 1e9")?;
        }
        Ok(())
    }
}
