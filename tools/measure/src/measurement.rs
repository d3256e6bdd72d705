//! Letting a view settle, and what its frame then costs.

use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use vgeo_frame::{Renderer, Report, Settled, ShadowReport, View};
use vgeo_scene::{Camera, World};

use crate::capture::StoredCamera;
use crate::{ClusterOfInstance, MeasureError};

/// Counters that tell of the pool or of uploads, or count from the renderer's start, and so depend on what was drawn before.
pub const OF_HISTORY: &[&str] = &[
    "dispatches",
    "barriers",
    "bytes_read_back",
    "pages_resident",
    "pages_fetched",
    "pages_evicted",
    "pages_installed",
    "pages_failed",
    "installs_refused",
    "bytes_uploaded",
    "requests_cancelled",
    "pages_idle",
    "pages_preloaded",
    "texture_bytes",
    "texture_tiles_wanted",
    "texture_tiles_resident",
    "texture_tiles_fetched",
    "texture_tiles_failed",
    "instances_uploaded",
    "tiles_built",
    "tiles_cancelled",
    "terrain_bytes",
    "shadow_views_drawn",
    "shadow_clusters",
    "shadow_triangles",
];

/// The counters that are given for each shadow view.
const OF_A_CUT: &[&str] = &[
    "clusters_drawn",
    "triangles_drawn",
    "instances_drawn",
    "clamped",
    "culled_sphere",
    "culled_box",
    "culled_occlusion",
    "culled_distance",
    "instances_outside",
    "instances_far",
    "clusters_compute",
    "clusters_hardware",
    "pages_needed",
    "rescues",
];

const UNFINISHED: &str =
    "tiles were still being made, so the picture depends on how fast they came, and differs from run to run";

/// How long to wait, and how much to time.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The longest wait for streaming to settle.
    pub timeout: Duration,
    /// Frames to time after that; at least one is.
    pub frames: u32,
}

impl Timing {
    /// Frames to time, unless asked otherwise, where times are held against each other.
    pub const COMPARED_FRAMES: u32 = 7;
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
    /// Its shadow views, from the nearest.
    pub shadow_views: Vec<ShadowReport>,
    /// Median milliseconds: `frame`, by the wall clock with the GPU's work finished, then each pass.
    pub ms: Vec<(&'static str, f64)>,
    /// The fastest and the slowest of the frames that were timed.
    pub frame_spread_ms: [f64; 2],
    /// The renderer's faults since it was last asked, and why the picture is coarser than asked; a sentence each.
    pub warnings: Vec<String>,
}

/// The times of a view's frames, by pass.
#[derive(Default)]
pub struct Stopwatch(Vec<(&'static str, Vec<f64>)>);

impl Stopwatch {
    /// Draws one frame to its end, and gives the milliseconds that it took.
    pub fn time(&mut self, renderer: &mut Renderer, world: &mut World, view: &mut View) -> Result<f64, MeasureError> {
        let start: Instant = Instant::now();
        renderer.render(world, &mut [&mut *view])?;
        renderer.finish(&mut [&mut *view])?;
        let wall_ms: f64 = start.elapsed().as_secs_f64() * 1e3;
        let mut frame: Vec<(&'static str, f64)> = vec![("frame", wall_ms)];
        view.report().passes.iter().for_each(|&(pass, ms)| *entry(&mut frame, pass) += f64::from(ms));
        frame.into_iter().for_each(|(name, ms)| entry(&mut self.0, name).push(ms));
        Ok(wall_ms)
    }

    /// The view's last frame, with the times so far. At least one frame must have been timed.
    pub fn read(&self, renderer: &mut Renderer, view: &View, settled: bool, frames_to_settle: u32) -> Measurement {
        let (report, frames): (&Report, &[f64]) = (view.report(), &self.0[0].1);
        Measurement {
            camera: view.options.camera,
            settled,
            frames_to_settle,
            threshold_used: report.threshold_used,
            counters: report.counters.entries().collect(),
            shadow_views: report.shadow_views.clone(),
            ms: self.0.iter().map(|(name, times)| (*name, median(times.clone()))).collect(),
            frame_spread_ms: spread(frames),
            warnings: renderer
                .messages()
                .into_iter()
                .chain(report.warnings())
                .chain((report.counters.tiles_pending > 0).then(|| UNFINISHED.to_owned()))
                .collect(),
        }
    }
}

impl Measurement {
    /// Draws a view until it settles, then times it. The view is left holding the finished picture.
    pub fn take(
        renderer: &mut Renderer,
        world: &mut World,
        view: &mut View,
        timing: Timing,
    ) -> Result<Self, MeasureError> {
        let Settled { settled, frames, .. } = renderer.settle(world, &mut [&mut *view], timing.timeout)?;
        let mut stopwatch: Stopwatch = Stopwatch::default();
        for _ in 0..timing.frames.max(1) {
            stopwatch.time(renderer, world, view)?;
        }
        Ok(stopwatch.read(renderer, view, settled, frames))
    }

    /// The median milliseconds of a frame.
    pub fn frame_ms(&self) -> f64 {
        self.ms[0].1
    }

    /// Those of a pass, if the frame has it.
    pub fn pass_ms(&self, pass: &str) -> Option<f64> {
        self.ms.iter().find(|(known, _)| *known == pass).map(|&(_, ms)| ms)
    }

    /// A counter by its name; 0 if there is none.
    pub fn counter(&self, name: &str) -> u64 {
        self.counters.iter().find(|(known, _)| *known == name).map_or(0, |&(_, count)| count)
    }

    /// [`Self::threshold_used`] for people, with its unit.
    pub fn threshold_text(&self) -> String {
        match self.threshold_used {
            f32::MAX => "unbounded".into(),
            px => format!("{} px", rounded_to(px, 3)),
        }
    }

    /// Why this frame drew nothing, if it did not: the end of a sentence.
    pub fn why_empty(&self) -> &'static str {
        match (self.settled, self.counter("pages_failed")) {
            (_, 1..) => "pages could not be read",
            (false, _) => "its pages did not arrive in time",
            _ if self.counter("pages_needed") > self.counter("pages_resident") => "stream.slots cannot hold the roots",
            _ => "no surface is in view",
        }
    }

    /// The object that `vgeo render --json` prints.
    pub fn json(&self, device: &str) -> Value {
        let shadow = |&ShadowReport { size, texel, threshold_used, counters, .. }: &ShadowReport| {
            let counters: Vec<_> = counters.entries().filter(|(name, _)| OF_A_CUT.contains(name)).collect();
            json!({ "size": size, "texel": texel, "threshold_used": shortest(threshold_used), "counters": object(&counters) })
        };
        json!({
            "device": device,
            "settled": self.settled,
            "frames_to_settle": self.frames_to_settle,
            "threshold_used": shortest(self.threshold_used),
            "camera": StoredCamera::from(self.camera),
            "counters": object(&self.counters),
            "shadow_views": self.shadow_views.iter().map(shadow).collect::<Value>(),
            "ms": object(&self.ms),
            "frame_spread_ms": { "min": self.frame_spread_ms[0], "max": self.frame_spread_ms[1] },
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

/// A number for people, with at most so many significant digits.
pub(crate) fn rounded_to(number: f32, digits: usize) -> String {
    let rounded: f64 = format!("{number:.*e}", digits - 1).parse().unwrap_or(f64::NAN);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

pub(crate) fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    (times[times.len() / 2] + times[(times.len() - 1) / 2]) / 2.0
}

/// The least and the greatest of at least one.
pub(crate) fn spread(times: &[f64]) -> [f64; 2] {
    [f64::min, f64::max].map(|pick| times.iter().copied().fold(times[0], pick))
}
