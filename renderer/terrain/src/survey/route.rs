//! A walk that has been planned and checked, and the cameras that follow it.

use glam::{DVec2, DVec3, Vec3Swizzles};
use vgeo_scene::{Camera, Edits, Projection, fly};

use super::capsule::{CAPSULE_RADIUS, Sweep, sweep};
use super::drawn::sweep_drawn;
use super::search::search;
use crate::field::evenly;
use crate::ground::Grown;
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
    /// `route`, or as in `cave 1`.
    pub name: String,
    /// Points on the ground from end to end, at most a capsule's radius apart as seen from above.
    pub feet: Vec<DVec3>,
    /// The slope that it was to keep under, in degrees.
    pub max_slope: f64,
    /// What the capsule met.
    pub sweep: Sweep,
    /// What it met on the same walk held up in the air, where it must find no support.
    pub control: Sweep,
    /// What it met among the triangles of the finest tiles.
    pub drawn: Sweep,
}

impl Route {
    fn swept(name: String, feet: Vec<DVec3>, max_slope: f64, grown: &Grown, edits: &Edits) -> Self {
        let hovering: Vec<DVec3> = feet.iter().map(|foot| foot + DVec3::Y * HOVER).collect();
        let [sweep, control] = [&feet, &hovering].map(|feet| sweep(&grown.field, feet, max_slope));
        Self { name, sweep, control, drawn: sweep_drawn(grown, edits, &feet, max_slope), feet, max_slope }
    }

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
        let (sweep, among) =
            if self.sweep.first.is_some() { (self.sweep, "") } else { (self.drawn, " of the drawn mesh") };
        match sweep {
            Sweep { first: Some(at), blocked, unsupported, .. } => Some(format!(
                "on '{}', the capsule is blocked at {blocked} places{among} and unsupported at {unsupported}, first at {at:.2}",
                self.name
            )),
            _ if self.control.unsupported == 0 => Some("the sweep did not catch its own unsupported route".into()),
            _ => None,
        }
    }
}

/// A way through a world: the recipe's own route, or a cave's from its mouth to its end.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Walk {
    pub name: String,
    /// Or why there is none.
    pub feet: Result<Vec<DVec3>, String>,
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
    Ok(Route::swept("route".into(), feet, max_slope, &Grown::new(recipe.clone(), Vec::new()), &Edits::default()))
}

/// Sweeps each of a world's routes, with some edits. Ends or a slope that are given make the only one.
pub fn routes(
    recipe: &Recipe,
    edits: &Edits,
    ends: Option<[DVec2; 2]>,
    max_slope: Option<f64>,
) -> Result<Vec<Route>, String> {
    let grown = Grown::new(recipe.clone(), Vec::new());
    if ends.is_some() || max_slope.is_some() || recipe.routes(&grown.field).is_empty() {
        let (feet, max_slope) = planned(&grown.field, recipe, ends, max_slope)?;
        return Ok(vec![Route::swept("route".into(), feet, max_slope, &grown, edits)]);
    }
    let swept =
        |walk: &Walk| Ok(Route::swept(walk.name.clone(), walk.feet.clone()?, recipe.course.max_slope, &grown, edits));
    recipe.routes(&grown.field).iter().map(swept).collect()
}

/// The floor along a cave's path, found by halving.
fn cave_feet(field: &Field, path: &[DVec3]) -> Vec<DVec3> {
    let on_floor = |at: DVec3| {
        let column = field.column(at.x, at.z);
        let is_rock = |y: f64| field.density_among(&[], &column, at.with_y(y)) > 0.0;
        let halved = |[low, high]: [f64; 2], _| {
            if is_rock(low.midpoint(high)) { [low.midpoint(high), high] } else { [low, low.midpoint(high)] }
        };
        at.with_y((0..12).fold([at.y - 1.5, at.y + 1.0], halved)[1])
    };
    evenly(path, 0.9 * CAPSULE_RADIUS, usize::MAX).into_iter().map(on_floor).collect()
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
    let feet = search(field, [from, to], max_slope)
        .map_err(|why| format!("there is no walk from {from} to {to} within {max_slope}°: {why}"))?;
    Ok((feet, max_slope))
}

impl Recipe {
    /// Its own route first, if it has one, and then each cave's.
    pub(crate) fn routes(&self, field: &Field) -> &[Walk] {
        self.routes.get_or_init(|| {
            let own = self
                .course
                .ends
                .map(|_| Walk { name: "route".into(), feet: planned(field, self, None, None).map(|it| it.0) });
            let caves = (1..)
                .zip(&field.caves.each)
                .map(|(nth, cave)| Walk { name: format!("cave {nth}"), feet: Ok(cave_feet(field, &cave.path)) });
            own.into_iter().chain(caves).collect()
        })
    }

    /// Cameras at eye height along its first route, evenly spaced, through which a flight stays above the ground.
    #[doc(hidden)]
    pub fn walk(&self) -> Result<Vec<Camera>, String> {
        let field: Field = Field::new(self);
        let feet = self
            .routes(&field)
            .first()
            .map_or_else(|| planned(&field, self, None, None).map(|it| it.0), |it| it.feet.clone())?;
        let mut eyes = evenly(&feet, CAMERA_SPACING, MAX_CAMERAS);
        if self.course.ends.is_none() {
            return Ok(looking_ahead(&eyes.iter().map(|foot| foot + DVec3::Y * EYE_HEIGHT).collect::<Vec<_>>()));
        }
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

/// Each looks along the chord of several legs about it, so that the view does not swing with every turn of the grid.
fn looking_ahead(eyes: &[DVec3]) -> Vec<Camera> {
    let camera = |(nth, &eye): (usize, &DVec3)| {
        let chord: DVec3 = eyes[(nth + 6).min(eyes.len() - 1)] - eyes[nth.saturating_sub(3)];
        let target: DVec3 = eye + chord.normalize_or(DVec3::NEG_Z) * 20.0;
        Camera { eye, target, up: DVec3::Y, projection: Projection::default() }
    };
    eyes.iter().enumerate().map(camera).collect()
}
