//! Named cameras, and flights from one to the next.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};

use crate::world::error::require;
use crate::{Camera, Projection, SceneError};

/// Two stops share a target if their eyes are this many times as far apart as their targets.
const SHARED_TARGET: f64 = 4.0;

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
    /// The seconds from each stop to the next. There are [`Self::leg_count`] of them.
    pub legs: Vec<f64>,
    /// Whether a last leg leads back to the first stop.
    pub is_loop: bool,
}

impl CameraPath {
    /// The time from one stop to the next, where a scene gives none.
    #[doc(hidden)]
    pub const SECONDS_PER_LEG: f64 = 2.0;

    /// A path whose legs all take the usual time.
    pub fn through(name: String, cameras: Vec<String>, is_loop: bool) -> Self {
        let mut path = Self { name, cameras, legs: Vec::new(), is_loop };
        path.fit_legs();
        path
    }

    /// A path of one stop has a leg too, in which it stands still.
    pub fn leg_count(&self) -> usize {
        self.cameras.len().saturating_sub((!self.is_loop).into()).max(1)
    }

    /// After its stops have changed: drops the last legs, or adds some of the usual time.
    pub fn fit_legs(&mut self) {
        self.legs.resize(self.leg_count(), Self::SECONDS_PER_LEG);
    }

    /// Takes out a stop, and the leg that leaves it.
    pub fn leave_out(&mut self, stop: usize) {
        self.cameras.remove(stop);
        self.legs.remove(stop.min(self.legs.len() - 1));
        self.fit_legs();
    }

    /// The time of all its legs.
    pub fn seconds(&self) -> f64 {
        self.legs.iter().sum()
    }

    /// Names the field that could not be flown or saved.
    pub fn check(&self) -> Result<(), SceneError> {
        require(self.legs.len() == self.leg_count(), "seconds", "must be one number, or one for each leg")?;
        require(self.legs.iter().all(|&leg| leg > 0.0), "seconds", "must be above 0 for each leg")?;
        // The sum of the legs may round past a total that was at the limit.
        require((0.999_999e-3..=1.000_001e9).contains(&self.seconds()), "seconds", "must be from 0.001 to 1e9")
    }

    /// Its flight, or the first name that is not among `cameras`.
    pub fn flight(&self, cameras: &[NamedCamera]) -> Result<Flight, &str> {
        let by_name: BTreeMap<&String, Camera> = cameras.iter().map(|named| (&named.name, named.camera)).collect();
        let stops = self.cameras.iter().map(|name| by_name.get(name).copied().ok_or(name.as_str()));
        let (mut stops, mut legs) = (stops.collect::<Result<Vec<_>, _>>()?, self.legs.clone());
        let start = if self.is_loop { legs[legs.len() - 1] } else { 0.0 };
        if self.is_loop {
            // A leg more at each end makes the join as smooth as any other stop.
            stops = stops.iter().cycle().skip(stops.len() - 1).take(stops.len() + 3).copied().collect();
            legs = [&[start], &legs[..], &legs[..1]].concat();
        }
        let ends = legs.iter().scan(-start, |time, leg| {
            *time += leg;
            Some(*time)
        });
        Ok(Flight { stops, times: [-start].into_iter().chain(ends).collect(), seconds: self.seconds() })
    }
}

/// Where a path's camera is at each time.
#[derive(Clone, Debug)]
pub struct Flight {
    stops: Vec<Camera>,
    /// When it is at each.
    times: Vec<f64>,
    seconds: f64,
}

impl Flight {
    /// So long after the first stop. Its speed changes smoothly between legs of different times.
    pub fn at(&self, seconds: f64) -> Option<Camera> {
        let seconds = seconds.clamp(0.0, self.seconds);
        let leg = self.times.partition_point(|&time| time <= seconds).clamp(1, self.times.len() - 1) - 1;
        let length = |leg: usize| Some(self.times.get(leg + 1)? - self.times[leg]);
        let own = length(leg)?;
        let [before, after] =
            [leg.checked_sub(1), Some(leg + 1)].map(|other| Some(DVec3::splat(own / length(other?)?)));
        let along = leg as f64 + glide(before, DVec3::ONE, after, (seconds - self.times[leg]) / own).x;
        // A time that rounds just short of a stop still gives that stop's own camera.
        fly(&self.stops, if (along - along.round()).abs() < 1e-12 { along.round() } else { along })
    }
}

/// The camera part of the way along a smooth flight, which is at `stops[n]` when `along` is n. `None` with no stops.
///
/// Between stops that share a target, it keeps its aim on that, and goes round it unless it mostly comes closer or
/// draws back. Otherwise the eye stays within the box that a leg's two stops span, while the view turns by the
/// shortest arc.
pub fn fly(stops: &[Camera], along: f64) -> Option<Camera> {
    let last: usize = stops.len().checked_sub(1)?;
    let along: f64 = if along > 0.0 { along.min(last as f64) } else { 0.0 };
    let (leg, part): (usize, f64) = (along as usize, along.fract());
    if part == 0.0 {
        return Some(stops[leg]);
    }
    let (from, to): (&Camera, &Camera) = (&stops[leg], &stops[leg + 1]);
    let near = [leg.checked_sub(1), Some(leg), Some(leg + 1), Some(leg + 2)].map(|at| stops.get(at?));
    let travelled = |step: fn(&Camera, &Camera) -> DVec3| {
        let [before, after] = [0, 2].map(|at| Some(step(near[at]?, near[at + 1]?)));
        glide(before, step(from, to), after, part)
    };
    let turn = DQuat::from_scaled_axis(travelled(swing)) * DQuat::from_mat3(&from.basis());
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
    let eye = from.eye + travelled(|from, to| to.eye - from.eye);
    let target = from.target + travelled(|from, to| to.target - from.target);
    let range = reach(from) * travelled(|from, to| DVec3::splat((reach(to) / reach(from)).ln())).x.exp();
    let (back, up) = (turn * DVec3::Z, turn * DVec3::Y);

    let shares_target = from.target.distance(to.target) * SHARED_TARGET < from.eye.distance(to.eye);
    let keeps_range = (0.5..=2.0).contains(&(reach(to) / reach(from)));
    Some(if !shares_target {
        Camera { eye, target: eye - back * range, up, projection }
    } else if keeps_range || from.basis().z_axis.dot(to.basis().z_axis) < 0.5 {
        Camera { eye: target + back * range, target, up, projection }
    } else {
        // `up` is square to another line of sight than this one, and would tilt the horizon.
        Camera { eye, target, up: if from.up == to.up { from.up } else { up }, projection }
    })
}

fn reach(camera: &Camera) -> f64 {
    camera.eye.distance(camera.target)
}

/// The shortest turn from one view to another, as its axis times its angle.
fn swing(from: &Camera, to: &Camera) -> DVec3 {
    let turn = DQuat::from_mat3(&to.basis()) * DQuat::from_mat3(&from.basis()).inverse();
    if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis()
}

/// How much of a `step` has been made, on a cubic that joins those of the steps before and after it smoothly.
///
/// Its slope at a stop is the harmonic mean of the two steps there, or zero where they turn back. That is at most twice
/// the smaller, so no coordinate passes either end (Fritsch and Butland's monotone cubic).
fn glide(before: Option<DVec3>, step: DVec3, after: Option<DVec3>, part: f64) -> DVec3 {
    let slope = |other: Option<DVec3>| {
        let other = other.unwrap_or(step);
        DVec3::select((step * other).cmpgt(DVec3::ZERO), 2.0 * step * other / (step + other), DVec3::ZERO)
    };
    cubic(slope(before), step, slope(after), part)
}

/// The Hermite curve from the origin to `chord`, with these slopes at its ends.
pub(crate) fn cubic(leaving: DVec3, chord: DVec3, arriving: DVec3, part: f64) -> DVec3 {
    part * (leaving + part * (3.0 * chord - 2.0 * leaving - arriving + part * (leaving + arriving - 2.0 * chord)))
}
