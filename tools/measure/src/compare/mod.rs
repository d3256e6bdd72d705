//! Two settings, or two inputs, from one camera.

mod report;
mod summary;

use serde_json::{Value, json};
use vgeo_frame::{View, ViewOptions};
use vgeo_scene::Settings;

use crate::capture::Writer;
use crate::measurement::Stopwatch;
use crate::pose::require_poses;
use crate::progress::tell;
use crate::{Alignment, Deviation, Difference, Folder, MeasureError, Measurement, Pose, Shot, Stage, Watcher};

const SIDES: [&str; 2] = ["a", "b"];

/// One side of a comparison. It has a renderer of its own, so that neither side loads pages for the other.
pub struct Side {
    /// What it draws, and with what.
    pub stage: Stage,
    /// How; the camera comes from each pose.
    pub options: ViewOptions,
}

/// Two sides, drawn from each of some poses.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// For each pose, in order.
    pub steps: Vec<Step>,
    /// The index of the step with the greatest FLIP, which the pictures are of.
    pub worst: usize,
    /// Both sides at that step.
    pub shots: [Shot; 2],
    /// Between those.
    pub difference: Difference,
    /// Whether the frames were drawn in motion, with no wait for pages.
    pub moving: bool,
    /// From side a's surface to side b's, once [`Self::measure_deviation`] has been called.
    pub deviation: Option<Deviation>,
    /// How side b was laid on side a, if it was.
    pub alignment: Option<Alignment>,
    /// The width and height of `summary.png`.
    pub summary_size: [u32; 2],
    pose: Pose,
}

/// Both sides at one pose.
#[derive(Clone, Debug)]
pub struct Step {
    /// The pose's name.
    pub name: String,
    /// The mean FLIP between them.
    pub flip_mean: f64,
    /// The same over the pixels that either covers.
    pub flip_covered: f64,
    /// Pixels whose colours are not equal.
    pub changed_pixels: usize,
    /// Their counters and times. In motion, the times are those of all frames so far.
    pub sides: [Measurement; 2],
    /// What this frame took on each side: the median, or in motion the one frame.
    pub frame_ms: [f64; 2],
}

/// A row of the table of what changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// A setting's key, a counter's name, or a pass with its unit.
    pub name: String,
    /// The value on each side.
    pub values: [String; 2],
    /// How much greater the second is, as a percentage, where that has a meaning.
    pub percent: Option<f64>,
}

impl Change {
    /// Its name, both values and the percentage, as a table shows them.
    pub fn cells(&self) -> [String; 4] {
        let ([a, b], percent) = (self.values.clone(), self.percent.map(|percent| format!("{percent:+.1}%")));
        [self.name.clone(), a, b, percent.unwrap_or_default()]
    }
}

struct Run {
    view: View,
    stopwatch: Stopwatch,
    settled: bool,
    frames_to_settle: u32,
}

impl Side {
    fn settle(&mut self, pose: &Pose) -> Result<Run, MeasureError> {
        let mut view: View = View::new(self.stage.go_to(pose, &self.options));
        let Stage { renderer, scene, timing, .. } = &mut self.stage;
        let settled = renderer.settle(&mut scene.world, &mut [&mut view], timing.timeout)?;
        Ok(Run { view, stopwatch: Stopwatch::default(), settled: settled.settled, frames_to_settle: settled.frames })
    }

    fn read(&mut self, run: &Run) -> Result<Shot, MeasureError> {
        let measurement = run.stopwatch.read(&mut self.stage.renderer, &run.view, run.settled, run.frames_to_settle);
        self.stage.read(&run.view, measurement)
    }
}

impl Comparison {
    /// Unless another is asked for.
    pub const SUMMARY_SIZE: [u32; 2] = [1600, 1000];

    /// Lets both sides settle at each pose, and times their frames by turns. With `moving` they settle only at the
    /// first, and then draw one frame at each, as in flight.
    pub fn take(
        sides: &mut [Side; 2],
        poses: &[Pose],
        moving: bool,
        watcher: Watcher<'_>,
    ) -> Result<Self, MeasureError> {
        require_poses(poses)?;
        let rounds: usize = if moving { 1 } else { sides[0].stage.timing.frames.max(1) as usize };
        let (mut steps, mut flying): (Vec<Step>, Option<[Run; 2]>) = (Vec::new(), None);
        let mut worst: Option<(usize, [Shot; 2], Difference)> = None;
        for (nth, pose) in poses.iter().enumerate() {
            tell(watcher, "drawing", &pose.name, [nth, poses.len()])?;
            let mut runs: [Run; 2] = match flying.take() {
                Some(runs) => runs,
                None => [sides[0].settle(pose)?, sides[1].settle(pose)?],
            };
            let mut last_ms: [f64; 2] = [0.0; 2];
            // Each side goes first as often as the other, so that a drift in the machine's speed falls on both.
            for side in (nth..nth + rounds).flat_map(|round| [round % 2, 1 - round % 2]) {
                let (Side { stage, options }, run) = (&mut sides[side], &mut runs[side]);
                run.view.options = stage.go_to(pose, options);
                last_ms[side] = run.stopwatch.time(&mut stage.renderer, &mut stage.scene.world, &mut run.view)?;
            }
            let shots: [Shot; 2] = [sides[0].read(&runs[0])?, sides[1].read(&runs[1])?];
            let difference: Difference =
                Difference::between(shots[0].options.size, &shots[0].picture, &shots[1].picture)?;
            steps.push(Step {
                name: pose.name.clone(),
                flip_mean: difference.flip_mean,
                flip_covered: difference.flip_covered([&shots[0].depth, &shots[1].depth]),
                changed_pixels: difference.changed_pixels,
                sides: shots.each_ref().map(|shot| shot.measurement.clone()),
                frame_ms: if moving { last_ms } else { shots.each_ref().map(|shot| shot.measurement.frame_ms()) },
            });
            if worst.as_ref().is_none_or(|(.., most)| difference.flip_mean > most.flip_mean) {
                worst = Some((nth, shots, difference));
            }
            flying = moving.then_some(runs);
        }
        let (worst, mut shots, difference) = worst.expect("there is a pose");
        for (shot, last) in shots.iter_mut().zip(&steps[steps.len() - 1].sides).filter(|_| moving) {
            (shot.measurement.ms, shot.measurement.frame_spread_ms) = (last.ms.clone(), last.frame_spread_ms);
        }
        Ok(Self {
            steps,
            worst,
            shots,
            difference,
            moving,
            deviation: None,
            alignment: None,
            summary_size: Self::SUMMARY_SIZE,
            pose: poses[worst].clone(),
        })
    }

    /// Measures how far side b's surface lies from side a's, as the worst step shows them.
    pub fn measure_deviation(
        &mut self,
        sides: &mut [Side; 2],
        range: Option<f64>,
        watcher: Watcher<'_>,
    ) -> Result<(), MeasureError> {
        sides.iter_mut().for_each(|side| side.stage.scene.world.set_time(self.pose.seconds));
        let worlds = sides.each_ref().map(|side| &side.stage.scene.world);
        self.deviation = Some(Deviation::measure(worlds, &self.shots[0], range, watcher)?);
        Ok(())
    }

    /// The settings and counters that differ between two views, then the time of every pass.
    pub fn changes(settings: [&Settings; 2], sides: [&Measurement; 2]) -> Vec<Change> {
        let numbers = |name: String, values: [f64; 2], decimals: usize| Change {
            name,
            values: values.map(|value| format!("{value:.decimals$}")),
            percent: (values[0] != 0.0).then(|| (values[1] / values[0] - 1.0) * 100.0),
        };
        let setting = |each: &vgeo_scene::Setting| Change {
            name: each.key.into(),
            values: settings.map(|side| each.get(side)),
            percent: None,
        };
        let mut changes: Vec<Change> = Settings::TABLE.iter().map(setting).collect();
        changes.push(numbers("threshold_used".into(), sides.map(|side| side.threshold_used.into()), 2));
        let counter = |&(name, _): &(&str, u64)| numbers(name.into(), sides.map(|side| side.counter(name) as f64), 0);
        changes.extend(sides[0].counters.iter().map(counter));
        changes.retain(|change| change.values[0] != change.values[1]);

        let only_second = sides[1].ms.iter().filter(|(pass, _)| sides[0].pass_ms(pass).is_none());
        for &(pass, _) in sides[0].ms.iter().chain(only_second) {
            changes.push(numbers(format!("{pass}, ms"), sides.map(|side| side.pass_ms(pass).unwrap_or(0.0)), 2));
            if pass == "frame" {
                let spread =
                    |side: &Measurement| format!("{:.2} to {:.2}", side.frame_spread_ms[0], side.frame_spread_ms[1]);
                changes.push(Change { name: "spread, ms".into(), values: sides.map(spread), percent: None });
            }
        }
        changes
    }

    /// The greatest mean FLIP over covered pixels of any step.
    pub fn flip_covered(&self) -> f64 {
        self.steps.iter().map(|step| step.flip_covered).fold(0.0, f64::max)
    }

    /// [`Self::changes`] of its own two pictures.
    pub fn table(&self) -> Vec<Change> {
        let shots: [&Shot; 2] = self.shots.each_ref();
        Self::changes(shots.map(|shot| &shot.options.settings), shots.map(|shot| &shot.measurement))
    }

    /// The object that `vgeo compare --json` prints.
    pub fn json(&self) -> Value {
        let steps = self.steps.iter().map(|step| {
            let side = |side: usize| {
                let counters = crate::measurement::object(&step.sides[side].counters);
                json!({ "frame_ms": step.frame_ms[side], "counters": counters })
            };
            json!({
                "name": step.name, "flip_mean": step.flip_mean, "flip_covered": step.flip_covered,
                "changed_pixels": step.changed_pixels, "a": side(0), "b": side(1),
            })
        });
        json!({
            "flip_mean": self.difference.flip_mean,
            "flip_covered": self.flip_covered(),
            "changed_pixels": self.difference.changed_pixels,
            "a": self.shots[0].json(),
            "b": self.shots[1].json(),
            "deviation": self.deviation.as_ref().map(Deviation::json),
            "alignment": self.alignment.as_ref().map(Alignment::json),
            "moving": self.moving,
            "worst_step": self.worst,
            "steps": steps.collect::<Value>(),
        })
    }

    /// Writes both pictures, the heat map, the report, the summary, and a record that replays.
    pub fn save(&self, sides: &mut [Side; 2], mut folder: Folder) -> Result<(), MeasureError> {
        let (mut writer, size): (Writer, [u32; 2]) = (Writer::default(), self.shots[0].options.size);
        for (index, (name, Side { stage, options })) in SIDES.into_iter().zip(&mut *sides).enumerate() {
            writer.add_scene(&mut folder, &format!("{name}.toml"), &stage.scene, false)?;
            if self.moving {
                // A frame in flight depends on when its pages came, so the record holds the same view at rest.
                folder.write_png(&format!("{name}.png"), size, &self.shots[index].picture)?;
                let options: ViewOptions = stage.go_to(&self.pose, options);
                let (_, at_rest) = stage.shoot(&options)?;
                writer.add_shot(&mut folder, [name, &format!("{name}-settled")], (index, &stage.scene), &at_rest)?;
            } else {
                writer.add_shot(&mut folder, [name, name], (index, &stage.scene), &self.shots[index])?;
            }
        }
        folder.write_png("flip.png", size, &self.difference.heat_map())?;
        folder.write("report.html", |out| report::write(out, self, sides.each_ref().map(|side| &side.stage.scene)))?;
        let summary = summary::Summary::new(self, sides.each_ref().map(|side| &side.stage.scene));
        folder.write_png("summary.png", self.summary_size, &summary.picture(self.summary_size))?;
        folder.write_text("summary.md", &summary.markdown())?;
        if let Some(deviation) = &self.deviation {
            let (size, picture) = deviation.picture(&self.shots[0]);
            folder.write_png("deviation.png", size, &picture)?;
        }
        writer.finish(folder, Some(self.json()))
    }
}
