//! A walk that has been planned and checked, and the cameras that follow it.

use glam::{DVec2, DVec3, Vec3Swizzles};
use vgeo_scene::{Camera, Projection, fly};

use super::capsule::{Sweep, sweep};
use super::plan::plan;
use crate::{Field, Recipe};

/// How far above the ground the control's feet are.
const HOVER: f64 = 0.5;
const EYE_HEIGHT: f64 = 1.65;
/// The least that the flight between cameras keeps above the ground.
const EYE_CLEARANCE: f64 = 1.0;
const MAX_CAMERAS: usize = 200;
const CAMERA_SPACING: f64 = 4.0;

/// The result of [`route`].
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// Points on the ground from end to end, at most a capsule's radius apart as seen from above.
    pub feet: Vec<DVec3>,
    /// The slope that it was to keep under, in degrees.
    pub max_slope: f64,
    /// What the capsule met.
    pub sweep: Sweep,
    /// What it met on the same walk held up in the air, where it must find no support.
    pub control: Sweep,
}

impl Route {
    /// Along the ground.
    pub fn length(&self) -> f64 {
        self.feet.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
    }

    /// All its rises together.
    pub fn climb(&self) -> f64 {
        self.feet.windows(2).map(|pair| (pair[1].y - pair[0].y).max(0.0)).sum()
    }

    /// The slope of its steepest stride, in degrees.
    pub fn steepest(&self) -> f64 {
        let grades =
            self.feet.windows(2).map(|pair| (pair[1].y - pair[0].y).abs() / pair[0].xz().distance(pair[1].xz()));
        grades.fold(0.0, f64::max).atan().to_degrees()
    }

    /// Why it failed its check, if it did.
    pub fn failure(&self) -> Option<String> {
        match self.sweep {
            Sweep { first: Some(at), blocked, unsupported, .. } => Some(format!(
                "the capsule is blocked at {blocked} places and unsupported at {unsupported}, first at {at:.2}"
            )),
            _ if self.control.unsupported == 0 => Some("the sweep did not catch its own unsupported route".into()),
            _ => None,
        }
    }
}

/// Plans a walk on dry ground and sweeps a capsule along it. The ends, as x and z, and the greatest slope, in degrees,
/// are the recipe's unless they are given. The error says why there is no walk.
pub fn route(
    field: &Field,
    recipe: &Recipe,
    ends: Option<[DVec2; 2]>,
    max_slope: Option<f64>,
) -> Result<Route, String> {
    let (feet, max_slope) = planned(field, recipe, ends, max_slope)?;
    let hovering: Vec<DVec3> = feet.iter().map(|foot| foot + DVec3::Y * HOVER).collect();
    Ok(Route { sweep: sweep(field, &feet, max_slope), control: sweep(field, &hovering, max_slope), feet, max_slope })
}

fn planned(
    field: &Field,
    recipe: &Recipe,
    ends: Option<[DVec2; 2]>,
    max_slope: Option<f64>,
) -> Result<(Vec<DVec3>, f64), String> {
    let [from, to] = ends.or(recipe.course.ends).ok_or("the recipe has no [route] with a 'from' and a 'to'")?;
    let max_slope: f64 = max_slope.unwrap_or(recipe.course.max_slope);
    if !(1.0..=60.0).contains(&max_slope) {
        return Err(format!("the greatest slope is {max_slope}, and must be from 1 to 60 degrees"));
    }
    if !from.abs().max(to.abs()).cmple(DVec2::splat(1e9)).all() {
        return Err("the ends of a route must be within ±1e9".into());
    }
    let feet = plan(field, [from, to], max_slope)
        .map_err(|why| format!("there is no walk from {from} to {to} within {max_slope}°: {why}"))?;
    Ok((feet, max_slope))
}

impl Recipe {
    /// Cameras at eye height along the recipe's route, evenly spaced, through which a flight stays above the ground.
    #[doc(hidden)]
    pub fn walk(&self) -> Result<Vec<Camera>, String> {
        let field: Field = Field::new(self);
        let mut eyes: Vec<DVec3> = evenly(&planned(&field, self, None, None)?.0);
        eyes.iter_mut().for_each(|eye| eye.y = field.height(eye.x, eye.z) + EYE_HEIGHT);
        // Raising a stop pulls the spline down a little in the legs beyond its neighbours, so this takes a few rounds.
        for _ in 0..4 {
            let stops: Vec<Camera> = looking_ahead(&eyes);
            let lack = |leg: usize| {
                let flight = (1..16).filter_map(|part| fly(&stops, leg as f64 + f64::from(part) / 16.0));
                flight.map(|it| field.height(it.eye.x, it.eye.z) + EYE_CLEARANCE - it.eye.y).fold(0.0, f64::max)
            };
            let lacks: Vec<f64> = (0..eyes.len()).map(lack).collect();
            eyes.iter_mut().enumerate().for_each(|(nth, eye)| eye.y += lacks[nth].max(lacks[nth.saturating_sub(1)]));
        }
        Ok(looking_ahead(&eyes))
    }
}

/// Points at equal distances along a line, with both its ends.
fn evenly(line: &[DVec3]) -> Vec<DVec3> {
    let mut along: Vec<f64> = vec![0.0];
    line.windows(2).for_each(|pair| along.push(along[along.len() - 1] + pair[0].distance(pair[1])));
    let length: f64 = along[along.len() - 1];
    let legs: usize = ((length / CAMERA_SPACING) as usize).clamp(1, MAX_CAMERAS - 1);
    let point = |nth: usize| {
        let goal: f64 = length * nth as f64 / legs as f64;
        let after: usize = along.partition_point(|&it| it < goal).clamp(1, line.len() - 1);
        line[after - 1].lerp(line[after], (goal - along[after - 1]) / (along[after] - along[after - 1]))
    };
    (0..=legs).map(point).collect()
}

/// Each looks along the chord of several legs about it, so that the view does not swing with every turn of the grid.
fn looking_ahead(eyes: &[DVec3]) -> Vec<Camera> {
    let camera = |(nth, &eye): (usize, &DVec3)| {
        let chord: DVec3 = eyes[(nth + 6).min(eyes.len() - 1)] - eyes[nth.saturating_sub(3)];
        let target: DVec3 = eye + chord.normalize_or(DVec3::NEG_Z) * 20.0;
        Camera { eye, target, up: DVec3::Y, projection: Projection::default() }
    };
    eyes.iter().enumerate().map(camera).collect()
}
