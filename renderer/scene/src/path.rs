//! Named cameras, and flights from one to the next.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};

use crate::world::error::require;
use crate::{Camera, Projection, SceneError};

/// A camera that a scene keeps.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedCamera {
    /// What `--camera` and paths call it.
    pub name: String,
    /// Its pose and lens.
    pub camera: Camera,
}

/// A flight through some of a scene's cameras.
#[derive(Clone, Debug, PartialEq)]
pub struct CameraPath {
    /// What `tour --path` calls it.
    pub name: String,
    /// The names of its stops, in order.
    pub cameras: Vec<String>,
    /// The time from the first stop to the last.
    pub seconds: f64,
}

impl CameraPath {
    /// The time from one stop to the next, where a scene gives none.
    #[doc(hidden)]
    pub const SECONDS_PER_LEG: f64 = 2.0;

    /// Its stops, or the first name that is not among `cameras`.
    pub fn stops(&self, cameras: &[NamedCamera]) -> Result<Vec<Camera>, &str> {
        let by_name: BTreeMap<&String, Camera> = cameras.iter().map(|named| (&named.name, named.camera)).collect();
        self.cameras.iter().map(|name| by_name.get(name).copied().ok_or(name.as_str())).collect()
    }
}

/// The camera part of the way along a smooth flight, which is at `stops[n]` when `along` is n. `None` with no stops.
///
/// The eye follows a spline while the view turns by the shortest arc, so that it never passes through its target.
pub fn fly(stops: &[Camera], along: f64) -> Option<Camera> {
    let last: usize = stops.len().checked_sub(1)?;
    let along: f64 = if along > 0.0 { along.min(last as f64) } else { 0.0 };
    let (leg, part): (usize, f64) = (along as usize, along.fract());
    if part == 0.0 {
        return Some(stops[leg]);
    }
    let (from, to): (&Camera, &Camera) = (&stops[leg], &stops[leg + 1]);
    let eye: DVec3 = spline([leg.saturating_sub(1), leg, leg + 1, last.min(leg + 2)].map(|at| stops[at].eye), part);
    let turn: DQuat = DQuat::from_mat3(&from.basis()).slerp(DQuat::from_mat3(&to.basis()), part);
    let zoom = |from: f64, to: f64| (from * (to / from).powf(part)).clamp(from.min(to), from.max(to));
    let projection: Projection = match (from.projection, to.projection) {
        (Projection::Perspective { fov_degrees: from }, Projection::Perspective { fov_degrees: to }) => {
            Projection::Perspective { fov_degrees: zoom(from, to) }
        }
        (Projection::Orthographic { height: from }, Projection::Orthographic { height: to }) => {
            Projection::Orthographic { height: zoom(from, to) }
        }
        _ if part < 0.5 => from.projection,
        _ => to.projection,
    };
    let range: f64 = zoom(from.eye.distance(from.target), to.eye.distance(to.target));
    Some(Camera { eye, target: eye - turn * DVec3::Z * range, up: turn * DVec3::Y, projection })
}

/// The Catmull-Rom curve from the second point to the third.
pub(crate) fn spline([before, from, to, after]: [DVec3; 4], part: f64) -> DVec3 {
    let (chord, leaving, arriving) = (to - from, (to - before) / 2.0, (after - from) / 2.0);
    from + part
        * (leaving + part * (3.0 * chord - 2.0 * leaving - arriving + part * (leaving + arriving - 2.0 * chord)))
}

pub(crate) fn check_seconds(seconds: f64) -> Result<(), SceneError> {
    require((1e-3..=1e9).contains(&seconds), "seconds", "must be from 0.001 to 1e9")
}
