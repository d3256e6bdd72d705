//! Letting a view settle, and what its frame then costs.

use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use vgeo_frame::{Renderer, View};
use vgeo_scene::{Camera, Projection, World};

use crate::{ClusterOfInstance, MeasureError};

/// How long to wait, and how much to time.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The longest wait for streaming to settle.
    pub timeout: Duration,
    /// Frames to time after that; at least one is.
    pub frames: u32,
}

impl Default for Timing {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(120), frames: 1 }
    }
}

/// What a still view drew, and how long it took.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// Where it looked from.
    pub camera: Camera,
    /// Whether streaming came to rest. If not, the picture is coarser than it would have become.
    pub settled: bool,
    /// Frames drawn while waiting for that.
    pub frames_to_settle: u32,
    /// The error in pixels that the cut allowed, which is above the setting under pressure.
    pub threshold_used: f32,
    /// The counters of the last frame, by name.
    pub counters: Vec<(&'static str, u64)>,
    /// Median milliseconds: `frame`, by the wall clock with the GPU's work finished, then each pass.
    pub ms: Vec<(&'static str, f64)>,
    /// The renderer's faults since it was last asked, and why the picture is coarser than asked; a sentence each.
    pub warnings: Vec<String>,
}

impl Measurement {
    /// Draws a view until it settles, then times it. The view is left holding the finished picture.
    pub fn take(renderer: &mut Renderer, world: &mut World, view: &mut View, timing: Timing) -> Result<Self, MeasureError> {
        let settled = renderer.settle(world, &mut [&mut *view], timing.timeout)?;
        let mut samples: Vec<(&'static str, Vec<f64>)> = Vec::new();
        for _ in 0..timing.frames.max(1) {
            let start: Instant = Instant::now();
            renderer.render(world, &mut [&mut *view])?;
            renderer.finish(&mut [&mut *view])?;
            let mut frame: Vec<(&'static str, f64)> = vec![("frame", start.elapsed().as_secs_f64() * 1e3)];
            view.report().passes.iter().for_each(|&(pass, ms)| *entry(&mut frame, pass) += f64::from(ms));
            frame.into_iter().for_each(|(name, ms)| entry(&mut samples, name).push(ms));
        }
        let report = view.report();
        Ok(Self {
            camera: view.options.camera,
            settled: settled.settled,
            frames_to_settle: settled.frames,
            threshold_used: report.threshold_used,
            counters: report.counters.entries().collect(),
            ms: samples.into_iter().map(|(name, times)| (name, median(times))).collect(),
            warnings: [renderer.messages(), report.warnings()].concat(),
        })
    }

    /// A counter by its name; 0 if there is none.
    pub fn counter(&self, name: &str) -> u64 {
        self.counters.iter().find(|(known, _)| *known == name).map_or(0, |&(_, count)| count)
    }

    /// The object that `vgeo render --json` prints.
    pub fn json(&self, device: &str) -> Value {
        let Camera { eye, target, up, projection } = self.camera;
        let (lens, size): (&str, f64) = match projection {
            Projection::Perspective { fov_degrees } => ("fov", fov_degrees),
            Projection::Orthographic { height } => ("ortho", height),
        };
        json!({
            "device": device,
            "settled": self.settled,
            "frames_to_settle": self.frames_to_settle,
            "threshold_used": shortest(self.threshold_used),
            "camera": { "eye": eye.to_array(), "target": target.to_array(), "up": up.to_array(), lens: size },
            "counters": object(&self.counters),
            "ms": object(&self.ms),
            "warnings": self.warnings,
        })
    }
}

/// The clusters that a view last drew, read back from the GPU, for [`export_cut`](crate::export_cut).
pub fn drawn_cut(renderer: &mut Renderer, view: &View) -> Result<Vec<ClusterOfInstance>, MeasureError> {
    Ok(renderer.read_cut(view)?.iter().map(|drawn| (drawn.instance, drawn.page, drawn.cluster)).collect())
}

/// The value under a name, added at the end if it is new.
pub(crate) fn entry<'a, T: Default>(list: &'a mut Vec<(&'static str, T)>, name: &'static str) -> &'a mut T {
    let index: usize = list.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
        list.push((name, T::default()));
        list.len() - 1
    });
    &mut list[index].1
}

pub(crate) fn object<T: Copy + Into<Value>>(list: &[(&'static str, T)]) -> Map<String, Value> {
    list.iter().map(|&(name, value)| (name.to_owned(), value.into())).collect()
}

/// The f64 with an f32's shortest decimal, so that a threshold set to 0.1 is reported as 0.1.
pub(crate) fn shortest(single: f32) -> f64 {
    single.to_string().parse().unwrap_or(f64::from(single))
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    (times[times.len() / 2] + times[(times.len() - 1) / 2]) / 2.0
}
