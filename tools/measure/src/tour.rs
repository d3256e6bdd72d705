//! Flying from stop to stop, and measuring each.

use serde_json::{Value, json};
use vgeo_frame::{Renderer, View};
use vgeo_scene::{Camera, CameraPath, NamedCamera, World, fly};

use crate::measurement::{OF_HISTORY, entry, object, shortest};
use crate::stops::standard_stops;
use crate::{MeasureError, Measurement, Scene, Timing};

/// Counters that are a level, not an amount of work, so that their sum would mean nothing.
const GAUGES: &[&str] = &[
    "pages_needed",
    "pages_resident",
    "pages_loading",
    "instances_total",
    "texture_bytes",
    "texture_tiles_wanted",
    "texture_tiles_resident",
    "tiles_shown",
    "tiles_pending",
    "shadow_views",
    "shadow_texels",
];

/// Where a tour goes.
#[derive(Clone, Debug)]
pub struct Route {
    /// In order.
    pub stops: Vec<NamedCamera>,
    /// The world's time that passes from each stop to the next.
    pub legs: Vec<f64>,
    /// Frames drawn on the way from one stop to the next, with no wait for pages.
    pub frames_per_leg: u32,
}

impl Route {
    /// The usual [`Self::frames_per_leg`].
    pub const FRAMES_PER_LEG: u32 = 12;

    /// A scene's path of this name, or else the standard tour.
    pub fn of(scene: &Scene, path: Option<&str>) -> Result<Self, MeasureError> {
        let (stops, legs) = match path.map(|name| scene.path(name)).transpose()? {
            None => standard_stops(&scene.world).map(|it| (it.clone(), vec![CameraPath::SECONDS_PER_LEG; it.len()]))?,
            Some(CameraPath { cameras, legs, is_loop, .. }) => {
                let stop = |name: &String| scene.camera(name).map(|camera| NamedCamera { name: name.clone(), camera });
                let names = cameras.iter().chain(cameras.first().filter(|_| *is_loop));
                (names.map(stop).collect::<Result<_, _>>()?, legs.clone())
            }
        };
        Ok(Self { stops, legs, frames_per_leg: Self::FRAMES_PER_LEG })
    }
}

/// What each stop of a tour measured.
#[derive(Clone, Debug)]
pub struct Tour {
    /// By the stop's name, in order.
    pub stops: Vec<(String, Measurement)>,
}

impl Tour {
    /// Flies a route. `arrived` hears of each stop, and returns false to cancel.
    pub fn fly(
        renderer: &mut Renderer,
        world: &mut World,
        view: &mut View,
        route: &Route,
        timing: Timing,
        mut arrived: impl FnMut(&str, &Measurement) -> bool,
    ) -> Result<Self, MeasureError> {
        let cameras: Vec<Camera> = route.stops.iter().map(|stop| stop.camera).collect();
        let mut arrival = world.time();
        let mut stops: Vec<(String, Measurement)> = Vec::new();
        for (nth, stop) in route.stops.iter().enumerate() {
            let leg = if nth == 0 { 0.0 } else { route.legs[nth - 1] };
            arrival += leg;
            for frames_left in (1..=if nth == 0 { 0 } else { route.frames_per_leg }).rev() {
                let along: f64 = nth as f64 - f64::from(frames_left) / (f64::from(route.frames_per_leg) + 1.0);
                view.options.camera = fly(&cameras, along).unwrap_or(stop.camera);
                world.set_time(arrival - (nth as f64 - along) * leg);
                renderer.render(world, &mut [&mut *view])?;
            }
            view.options.camera = stop.camera;
            world.set_time(arrival);
            let measurement: Measurement = Measurement::take(renderer, world, view, timing)?;
            if !arrived(&stop.name, &measurement) {
                return Err(MeasureError::Cancelled);
            }
            stops.push((stop.name.clone(), measurement));
        }
        Ok(Self { stops })
    }

    /// The stops as one: counts and times summed, the highest threshold, the last camera, and each warning once.
    /// Counters that run from the start keep their last value, and gauges their highest. `None` with no stops.
    pub fn total(&self) -> Option<Measurement> {
        let mut stops = self.stops.iter().map(|(_, stop)| stop);
        let mut total: Measurement = stops.next()?.clone();
        for stop in stops {
            total.camera = stop.camera;
            total.settled &= stop.settled;
            total.frames_to_settle += stop.frames_to_settle;
            total.threshold_used = total.threshold_used.max(stop.threshold_used);
            for &(name, count) in &stop.counters {
                let sum: &mut u64 = entry(&mut total.counters, name);
                // What runs from the start is highest at the end.
                *sum =
                    if GAUGES.contains(&name) || OF_HISTORY.contains(&name) { count.max(*sum) } else { *sum + count };
            }
            stop.ms.iter().for_each(|&(name, ms)| *entry(&mut total.ms, name) += ms);
            for warning in &stop.warnings {
                if !total.warnings.contains(warning) {
                    total.warnings.push(warning.clone());
                }
            }
        }
        Some(total)
    }

    /// The object that `vgeo tour --json` prints.
    pub fn json(&self, device: &str) -> Value {
        let stops = self.stops.iter().map(|(name, stop)| {
            let mut stop: Value = stop.json(device);
            stop["name"] = name.as_str().into();
            stop
        });
        let total = self.total().map(|total| {
            json!({
                "frames_to_settle": total.frames_to_settle,
                "threshold_used": shortest(total.threshold_used),
                "counters": object(&total.counters),
                "ms": object(&total.ms),
            })
        });
        let settled: bool = self.stops.iter().all(|(_, stop)| stop.settled);
        json!({ "device": device, "settled": settled, "stops": stops.collect::<Value>(), "total": total })
    }
}
