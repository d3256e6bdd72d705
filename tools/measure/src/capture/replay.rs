//! Drawing a capture again, and naming what differs.

use serde_json::{Value, json};
use vgeo_gpu::Gpu;
use vgeo_scene::Mode;

use super::{Capture, CapturedView};
use crate::measurement::{OF_HISTORY, shortest};
use crate::picture::{read_depth, read_png};
use crate::progress::tell;
use crate::{Difference, Folder, MeasureError, Measurement, Shot, Stage, Timing, Watcher};

/// Counters that follow how instances lie in cells, which for a terrain follows the order in which its tiles came.
const OF_CELLS: &[&str] =
    &["instances_far", "cells_far", "instances_outside", "instances_occluded", "culled_occlusion"];

/// How a capture came out when it was drawn again.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replay {
    /// A sentence for each input, device, counter and picture that differs.
    pub differences: Vec<String>,
    /// In the capture's order.
    pub shots: Vec<ReplayedShot>,
}

/// One picture, drawn again.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReplayedShot {
    /// Its pose's name, or its side.
    pub name: String,
    /// Its counters and times now.
    pub measurement: Measurement,
    /// Pixels of another colour.
    pub changed_pixels: usize,
    /// Pixels of another depth.
    pub changed_depths: usize,
    /// The mean FLIP between then and now.
    pub flip_mean: f64,
}

impl Capture {
    /// Draws every picture again. `folder`, if given, gets those that differ as they now are, with their heat maps.
    pub fn replay(
        self,
        gpu: &Gpu,
        timing: Timing,
        mut folder: Option<Folder>,
        watcher: Watcher<'_>,
    ) -> Result<Replay, MeasureError> {
        let mut replay = Replay { differences: self.differences, shots: Vec::new() };
        for (index, scene) in self.scenes.into_iter().enumerate() {
            let mut stage: Stage = Stage::new(gpu, scene)?;
            stage.timing = timing;
            for view in self.views.iter().filter(|view| view.scene == index) {
                tell(watcher, "drawing", &view.name, [replay.shots.len(), self.views.len()])?;
                stage.scene.world.set_time(view.seconds);
                let (_, shot) = stage.shoot(&view.options)?;
                replay.add(view, shot, folder.as_mut())?;
            }
        }
        folder.map(Folder::finish).transpose()?;
        Ok(replay)
    }
}

impl Replay {
    /// Whether every pixel's colour and depth came out as it was.
    pub fn is_same(&self) -> bool {
        self.shots.iter().all(|shot| shot.changed_pixels == 0 && shot.changed_depths == 0)
    }

    /// The object that `vgeo replay --json` prints.
    pub fn json(&self, device: &str) -> Value {
        let shots = self.shots.iter().map(|shot| {
            let mut json: Value = shot.measurement.json(device);
            json["name"] = shot.name.as_str().into();
            json["changed_pixels"] = shot.changed_pixels.into();
            json["changed_depths"] = shot.changed_depths.into();
            json["flip_mean"] = shot.flip_mean.into();
            json
        });
        json!({
            "same": self.is_same(),
            "changed_pixels": self.shots.iter().map(|shot| shot.changed_pixels).sum::<usize>(),
            "differences": self.differences,
            "shots": shots.collect::<Value>(),
        })
    }

    fn add(&mut self, was: &CapturedView, now: Shot, folder: Option<&mut Folder>) -> Result<(), MeasureError> {
        let (name, size): (&str, [u32; 2]) = (&was.name, was.options.size);
        let device: &str = was.report.get("device").and_then(Value::as_str).unwrap_or("unknown");
        let other_device: String = format!("the device was {device} and is {}", now.device);
        if device != now.device && !self.differences.contains(&other_device) {
            self.differences.push(other_device);
        }
        let measured: &Measurement = &now.measurement;
        let counters = measured.counters.iter().filter(|(key, _)| !OF_HISTORY.contains(key));
        let counters = counters.filter(|(key, _)| measured.counter("tiles_shown") == 0 || !OF_CELLS.contains(key));
        let counters =
            counters.map(|&(key, count)| (key, was.report.get("counters").and_then(|all| all.get(key)), json!(count)));
        let states =
            [("settled", json!(measured.settled)), ("threshold_used", json!(shortest(measured.threshold_used)))];
        for (key, before, after) in
            states.map(|(key, after)| (key, was.report.get(key), after)).into_iter().chain(counters)
        {
            if let Some(before) = before.filter(|&before| *before != after) {
                self.differences.push(format!("{name}: {key} was {before} and is {after}"));
            }
        }

        let picture: Vec<u8> = read_png(&was.picture, size)?;
        let difference: Difference = Difference::between(size, &picture, &now.picture)?;
        let depth: Vec<f32> = read_depth(&was.depth, size)?;
        let mut report = |what: &str, changed: Vec<bool>| {
            let count: usize = changed.iter().filter(|&&changed| changed).count();
            if let Some(first) = changed.iter().position(|&changed| changed) {
                let [x, y]: [usize; 2] = [first % size[0] as usize, first / size[0] as usize];
                self.differences.push(format!("{name}: pixels that differ in {what}: {count}, the first at {x},{y}"));
            }
            count
        };
        let changed_pixels: usize = report("colour", crate::difference::changed(&picture, &now.picture).collect());
        let changed_depths: usize =
            report("depth", depth.iter().zip(&now.depth).map(|(was, now)| was != now).collect());
        if changed_pixels > 0 && was.options.mode == Mode::PageAge {
            let depth: &str = if changed_depths == 0 { "; the depth is as it was" } else { "" };
            self.differences
                .push(format!("{name}: the mode page-age colours by the clock, so it never repeats{depth}"));
        }
        if let Some(folder) = folder.filter(|_| changed_pixels > 0) {
            let stem = was.picture.file_stem().unwrap_or_default().to_string_lossy();
            folder.write_png(&format!("{stem}.png"), size, &now.picture)?;
            folder.write_png(&format!("{stem}.flip.png"), size, &difference.heat_map())?;
        }
        let (name, measurement, flip_mean) = (name.to_owned(), now.measurement, difference.flip_mean);
        self.shots.push(ReplayedShot { name, measurement, changed_pixels, changed_depths, flip_mean });
        Ok(())
    }
}
