//! What each cull saves, by drawing a view with it and without it by turns.

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};
use vgeo_container::output::replace_file;
use vgeo_frame::{Output, View, ViewOptions};
use vgeo_scene::Settings;

use crate::measurement::{median, spread};
use crate::pose::require_poses;
use crate::progress::tell;
use crate::{MeasureError, Measurement, Pose, Stage, Stopwatch, Watcher};

/// The last switches them all off. The sphere and the box stand in for each other, so only it shows what the frustum saves.
const CULLS: [&str; 8] = [
    "cull.sphere",
    "cull.box",
    "cull.backface",
    "cull.occlusion",
    "cull.distance",
    "cull.horizon",
    "far.enabled",
    "cull.enabled",
];

/// What a view costs without one cull, over what it costs with them all. Along a path, these are means.
#[derive(Clone, Debug)]
pub struct Saving {
    /// The setting that was switched off.
    pub setting: &'static str,
    /// The median over the pairs of frames; negative if the cull costs time.
    pub saved_ms: f64,
    /// The least and the greatest of those.
    pub spread_ms: [f64; 2],
    /// Triangles that are not drawn, in the picture and its shadow views.
    pub saved_triangles: i64,
}

impl Saving {
    /// Whether some pairs of frames went one way and some the other, or there was only one.
    pub fn is_within_noise(&self) -> bool {
        let [least, most] = self.spread_ms;
        least * most <= 0.0 || least == most
    }

    /// What the times show, in a few words.
    pub fn verdict(&self) -> &'static str {
        match self.is_within_noise() {
            true => "within the noise",
            false if self.saved_ms < 0.0 => "costs time",
            false => "saves time",
        }
    }
}

/// The triangles of a picture that each cull removes from those that the culls before it leave. They add up.
#[derive(Clone, Debug)]
pub struct Shares {
    /// With no cull. Along a path, these are means.
    pub unculled: u64,
    /// For each cull that is on, in the order in which they were switched on.
    pub removed: Vec<(&'static str, i64)>,
}

impl Shares {
    /// Draws the view from each pose with no cull, and then with one more each time.
    pub fn count(
        stage: &mut Stage,
        options: &ViewOptions,
        poses: &[Pose],
        watcher: Watcher<'_>,
    ) -> Result<Self, MeasureError> {
        let mut options = stage.with_room(options);
        (options.output, options.samples) = (Output::Depth, 1);
        let on: Vec<_> = culls_that_are_on(options.settings).filter(|&(key, _)| key != "cull.enabled").collect();
        on.iter().for_each(|(key, _)| switch(&mut options.settings, key, "off"));
        let mut drawn = vec![0; on.len() + 1];
        for (nth, triangles) in drawn.iter_mut().enumerate() {
            for (step, pose) in poses.iter().enumerate() {
                tell(watcher, "counting", "the culls", [nth * poses.len() + step, (on.len() + 1) * poses.len()])?;
                let mut view = View::new(stage.go_to(pose, &options));
                stage.renderer.settle(&mut stage.scene.world, &mut [&mut view], stage.timing.timeout)?;
                *triangles += view.report().counters.triangles_drawn;
            }
            on.get(nth).into_iter().for_each(|(key, _)| switch(&mut options.settings, key, "on"));
        }
        drawn.iter_mut().for_each(|triangles| *triangles /= poses.len().max(1) as u64);
        let removed = on.iter().zip(drawn.windows(2)).map(|(&(key, _), pair)| (key, pair[0] as i64 - pair[1] as i64));
        Ok(Self { unculled: drawn[0], removed: removed.collect() })
    }

    /// What a cull removed; for `cull.enabled`, what all did but the impostors.
    pub fn of(&self, setting: &str) -> Option<i64> {
        let is_counted = |key: &str| key == setting || setting == "cull.enabled" && key.starts_with("cull.");
        self.removed.iter().filter(|(key, _)| is_counted(key)).map(|&(_, count)| count).reduce(|sum, more| sum + more)
    }
}

fn switch(settings: &mut Settings, key: &str, to: &str) {
    settings.set(key, to).expect("it is a switch");
}

/// Each with the settings that lack it.
fn culls_that_are_on(all: Settings) -> impl Iterator<Item = (&'static str, Settings)> {
    CULLS.into_iter().filter_map(move |key| {
        let mut settings = all;
        switch(&mut settings, key, "off");
        (settings != all && (all.cull_enabled || key == "far.enabled")).then_some((key, settings))
    })
}

/// A profile of the culls.
#[derive(Clone, Debug)]
pub struct Profile {
    /// For each cull that is on.
    pub culls: Vec<Saving>,
    /// Of the same.
    pub shares: Shares,
    /// Every view that was timed. The first has all the culls.
    pub measurements: Vec<Measurement>,
    events: Vec<Value>,
    began: Instant,
}

impl Profile {
    /// Profiles a view from each of some poses.
    pub fn take(
        stage: &mut Stage,
        options: &ViewOptions,
        poses: &[Pose],
        watcher: Watcher<'_>,
    ) -> Result<Self, MeasureError> {
        require_poses(poses)?;
        let (shares, mut options) = (Shares::count(stage, options, poses, watcher)?, stage.with_room(options));
        // A frame of many samples costs what one of one does.
        options.samples = 1;
        let culls: Vec<_> = culls_that_are_on(options.settings).collect();
        let mut profile =
            Self { culls: Vec::new(), shares, measurements: Vec::new(), events: Vec::new(), began: Instant::now() };
        profile.name_track(0, "all culls");
        for (nth, &(setting, settings)) in culls.iter().enumerate() {
            profile.name_track(nth + 1, &format!("{setting}=off"));
            let (mut saved, mut triangles) = (vec![0.0; stage.timing.frames.max(1) as usize], 0);
            for (step, pose) in poses.iter().enumerate() {
                tell(watcher, "timing", setting, [nth * poses.len() + step, culls.len() * poses.len()])?;
                let mut views = [(); 2].map(|()| View::new(stage.go_to(pose, &options)));
                views[1].options.settings = settings;
                let [with, without] = profile.by_turns(stage, &mut views, nth + 1, &mut saved)?;
                let drawn =
                    |side: &Measurement| (side.counter("triangles_drawn") + side.counter("shadow_triangles")) as i64;
                triangles += drawn(&without) - drawn(&with);
                profile.measurements.extend([with, without]);
            }
            saved.iter_mut().for_each(|ms| *ms /= poses.len() as f64);
            let spread_ms = spread(&saved);
            let saved_triangles = triangles / poses.len() as i64;
            profile.culls.push(Saving { setting, saved_ms: median(saved), spread_ms, saved_triangles });
        }
        Ok(profile)
    }

    /// Adds to each of `saved` what a frame of the second view took over one of the first.
    fn by_turns(
        &mut self,
        stage: &mut Stage,
        views: &mut [View; 2],
        track: usize,
        saved: &mut [f64],
    ) -> Result<[Measurement; 2], MeasureError> {
        let Stage { renderer, scene, timing, .. } = stage;
        // Every frame draws its shadows, or their culls would seem to save nothing.
        views.iter_mut().for_each(|view| view.options.settings.shadow_cache = false);
        let settled = renderer.settle(&mut scene.world, &mut views.each_mut(), timing.timeout)?;
        // A view alone may run other kernels than two together, and its first frame compiles them.
        views.iter_mut().try_for_each(|view| Stopwatch::default().time(renderer, &mut scene.world, view).map(drop))?;
        let mut clocks = [Stopwatch::default(), Stopwatch::default()];
        for (round, side) in (0..saved.len()).flat_map(|round| [(round, round % 2), (round, 1 - round % 2)]) {
            let start = self.began.elapsed().as_secs_f64() * 1e3;
            let ms = clocks[side].time(renderer, &mut scene.world, &mut views[side])?;
            saved[round] += if side == 0 { -ms } else { ms };
            self.note("frame", side * track, [start, ms]);
            // The passes of one name are timed together, so they are laid end to end, up to the frame's end.
            let passes = &views[side].report().passes;
            let mut at = start + (ms - passes.iter().map(|(_, ms)| f64::from(*ms)).sum::<f64>()).max(0.0);
            for &(pass, length) in passes {
                let length = f64::from(length).min(start + ms - at);
                self.note(pass, side * track, [at, length]);
                at += length;
            }
        }
        Ok([0, 1].map(|side| clocks[side].read(renderer, &views[side], settled.settled, settled.frames)))
    }

    fn name_track(&mut self, track: usize, name: &str) {
        self.events.push(
            json!({ "name": "thread_name", "ph": "M", "ts": 0, "pid": 1, "tid": track, "args": { "name": name } }),
        );
    }

    fn note(&mut self, name: &str, track: usize, [start_ms, ms]: [f64; 2]) {
        self.events
            .push(json!({ "name": name, "ph": "X", "ts": start_ms * 1e3, "dur": ms * 1e3, "pid": 1, "tid": track }));
    }

    /// The object that `vgeo profile --json` prints.
    pub fn json(&self, device: &str) -> Value {
        let culls = self.culls.iter().map(|cull| {
            json!({
                "setting": cull.setting, "saved_ms": cull.saved_ms, "saved_triangles": cull.saved_triangles,
                "removed_triangles": self.shares.of(cull.setting),
                "spread_ms": { "min": cull.spread_ms[0], "max": cull.spread_ms[1] }, "within_noise": cull.is_within_noise(),
            })
        });
        let view = self.measurements.first().map(|first| first.json(device));
        json!({ "culls": culls.collect::<Value>(), "unculled_triangles": self.shares.unculled, "view": view })
    }

    /// Writes every frame that was timed in Chrome's trace format, with a track for each cull.
    pub fn save_trace(&self, path: &Path) -> Result<(), MeasureError> {
        replace_file(path, |out| self.write_trace(out)).map_err(MeasureError::writing(path))
    }

    /// The same into a stream.
    pub fn write_trace(&self, out: impl Write) -> io::Result<()> {
        Ok(serde_json::to_writer(out, &json!({ "traceEvents": self.events, "displayTimeUnit": "ms" }))?)
    }
}
