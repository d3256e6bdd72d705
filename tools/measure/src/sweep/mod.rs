//! Picture quality against cost, over the values of one or two settings.

mod plot;

use std::io::{self, Write};

use serde_json::{Map, Value, json};
use vgeo_frame::ViewOptions;
use vgeo_scene::Settings;

use crate::measurement::shortest;
use crate::progress::tell;
use crate::stage::require_poses;
use crate::{Difference, Folder, MeasureError, Measurement, Pose, Stage, Watcher};

/// A setting's key, and the values that it is to take.
pub type Variation = (String, Vec<String>);

/// What quality is paid for in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cost {
    /// Milliseconds for a frame.
    #[default]
    Time,
    /// Triangles drawn.
    Triangles,
    /// Pages needed.
    Pages,
}

impl Cost {
    /// All three, in order.
    pub const ALL: [Self; 3] = [Self::Time, Self::Triangles, Self::Pages];

    /// Its name in the JSON and the CSV.
    pub fn key(self) -> &'static str {
        ["frame_ms", "triangles_drawn", "pages_needed"][self as usize]
    }

    /// Its name on an axis.
    pub fn label(self) -> &'static str {
        ["Frame time, ms", "Triangles drawn", "Pages needed"][self as usize]
    }
}

/// One combination of values. Along a path its FLIP, time and triangles are means, and its pages the most.
#[derive(Clone, Debug, Default)]
pub struct SweepPoint {
    /// Each varied setting's key and value.
    pub settings: Vec<(String, String)>,
    /// The mean FLIP against the finest picture.
    pub flip_mean: f64,
    /// The same over the pixels that either covers.
    pub flip_covered: f64,
    /// The highest threshold that it was drawn at.
    pub threshold_used: f32,
    costs: [f64; 3],
}

impl SweepPoint {
    /// What it costs.
    pub fn cost(&self, cost: Cost) -> f64 {
        self.costs[cost as usize]
    }

    /// Its settings as `KEY=VALUE`, with spaces between.
    pub fn label(&self) -> String {
        self.settings.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<String>>().join(" ")
    }
}

/// The points of a sweep.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// With the last setting changing fastest.
    pub points: Vec<SweepPoint>,
    /// The error that the finest picture was left with, in pixels: 0, unless its pages or its tiles did not fit.
    pub reference_threshold: f32,
    /// A limit on `flip_covered` that a recommended point must also keep.
    pub max_flip_covered: Option<f64>,
    /// Whether every picture settled.
    pub settled: bool,
    /// Whether the finest picture shows nothing from any pose.
    pub empty: bool,
    /// The renderer's faults, and why a picture was coarser than asked; a sentence each.
    pub warnings: Vec<String>,
    view: String,
    device: String,
}

impl Sweep {
    /// The most combinations in a sweep.
    const MAX_POINTS: usize = 1024;

    /// Draws every combination of values from each pose, and holds it against `options` at `lod.threshold` 0.
    pub fn take(
        stage: &mut Stage,
        options: &ViewOptions,
        poses: &[Pose],
        varied: &[Variation],
        watcher: Watcher<'_>,
    ) -> Result<Self, MeasureError> {
        require_poses(poses)?;
        let view: String = if let [only] = poses { only.name.clone() } else { format!("{} poses", poses.len()) };
        let (points, device) = (Self::plan(varied)?, stage.gpu().info().name.clone());
        let mut sweep = Self {
            points,
            reference_threshold: 0.0,
            max_flip_covered: None,
            settled: true,
            empty: true,
            warnings: stage.scene.warnings(),
            view,
            device,
        };
        let (count, share): (usize, f64) = (sweep.points.len(), 1.0 / poses.len() as f64);
        for (nth, pose) in poses.iter().enumerate() {
            tell(watcher, "drawing", "the finest picture", [nth * count, poses.len() * count])?;
            let mut finest: ViewOptions = stage.go_to(pose, options);
            finest.settings.lod_threshold = 0.0;
            finest.settings.stream_slots = finest.settings.stream_slots.max(stage.roomy_slots());
            let (_, finest) = stage.shoot_untimed(&finest)?;
            // A terrain that is short of memory leaves its tiles coarse, whatever the threshold of the cut.
            let tiles = stage.scene.world.terrain_reports().map(|(_, report)| report.starved_px);
            sweep.reference_threshold =
                tiles.chain([finest.measurement.threshold_used]).fold(sweep.reference_threshold, f32::max);
            sweep.empty &= finest.is_empty();
            sweep.note("the finest picture", &finest.measurement);
            for index in 0..count {
                let point: &mut SweepPoint = &mut sweep.points[index];
                let label: String = point.label();
                tell(watcher, "drawing", &label, [nth * count + index, poses.len() * count])?;
                let mut options: ViewOptions = stage.go_to(pose, options);
                point.settings.iter().try_for_each(|(key, value)| options.settings.set(key, value))?;
                let (_, shot) = stage.shoot(&options)?;
                let (measured, [ms, triangles, pages]) = (&shot.measurement, &mut point.costs);
                let difference = Difference::between(options.size, &finest.picture, &shot.picture)?;
                point.flip_mean += share * difference.flip_mean;
                point.flip_covered += share * difference.flip_covered([&finest.depth, &shot.depth]);
                point.threshold_used = point.threshold_used.max(measured.threshold_used);
                *ms += share * measured.frame_ms();
                *triangles += share * measured.counter("triangles_drawn") as f64;
                *pages = pages.max(measured.counter("pages_needed") as f64);
                sweep.note(&label, measured);
            }
        }
        sweep.points.iter_mut().for_each(|point| point.costs[1] = point.costs[1].round());
        Ok(sweep)
    }

    /// Refuses what [`Self::take`] would, whatever the scene: a wrong key or value, or too many of them.
    pub fn check(varied: &[Variation]) -> Result<(), MeasureError> {
        Self::plan(varied).map(drop)
    }

    /// Whether no other point is as good and as cheap as this one, and better or cheaper.
    pub fn is_best(&self, point: &SweepPoint, cost: Cost) -> bool {
        let place = |point: &SweepPoint| (point.flip_mean, point.cost(cost));
        let (flip, paid): (f64, f64) = place(point);
        !self.points.iter().map(place).any(|other| other.0 <= flip && other.1 <= paid && other != (flip, paid))
    }

    /// The cheapest point whose FLIP is within `max_flip`, and [`Self::max_flip_covered`].
    pub fn recommend(&self, max_flip: f64, cost: Cost) -> Option<&SweepPoint> {
        let within = self.points.iter().filter(|point| self.excess(point, max_flip) <= 0.0);
        within.min_by(|one, other| {
            one.cost(cost).total_cmp(&other.cost(cost)).then(one.flip_mean.total_cmp(&other.flip_mean))
        })
    }

    /// If no point is within `max_flip`, the one that comes nearest; of equals, the cheapest.
    pub fn nearest(&self, max_flip: f64, cost: Cost) -> Option<&SweepPoint> {
        let nearest = self.points.iter().min_by(|one, other| {
            let [own, its] = [one, other].map(|point| self.excess(point, max_flip));
            own.total_cmp(&its).then(one.cost(cost).total_cmp(&other.cost(cost)))
        });
        nearest.filter(|point| self.excess(point, max_flip) > 0.0)
    }

    /// By how much a point passes its limits.
    fn excess(&self, point: &SweepPoint, max_flip: f64) -> f64 {
        (point.flip_mean - max_flip).max(point.flip_covered - self.max_flip_covered.unwrap_or(f64::INFINITY))
    }

    /// The object that `vgeo sweep --json` prints.
    pub fn json(&self, max_flip: f64, cost: Cost) -> Value {
        let describe = |point: &SweepPoint| {
            let settings = point.settings.iter().map(|(key, value)| (key.clone(), value.as_str().into()));
            let best = Cost::ALL.into_iter().filter(|&cost| self.is_best(point, cost));
            json!({
                "settings": settings.collect::<Map<String, Value>>(),
                "flip_mean": point.flip_mean,
                "flip_covered": point.flip_covered,
                "frame_ms": point.cost(Cost::Time),
                "triangles_drawn": point.cost(Cost::Triangles) as u64,
                "pages_needed": point.cost(Cost::Pages) as u64,
                "threshold_used": shortest(point.threshold_used),
                "best_for": best.map(Cost::key).collect::<Value>(),
            })
        };
        json!({
            "device": self.device,
            "view": self.view,
            "settled": self.settled,
            "reference_threshold": shortest(self.reference_threshold),
            "points": self.points.iter().map(describe).collect::<Value>(),
            "max_flip": max_flip,
            "max_flip_covered": self.max_flip_covered,
            "cost": cost.key(),
            "recommended": self.recommend(max_flip, cost).map(describe),
            "nearest": self.nearest(max_flip, cost).map(describe),
            "warnings": self.warnings,
        })
    }

    /// Writes `sweep.csv`, `sweep.json` and `sweep.svg`.
    pub fn save(&self, max_flip: f64, cost: Cost, mut folder: Folder) -> Result<(), MeasureError> {
        folder.write("sweep.csv", |out| self.write_csv(out, self.recommend(max_flip, cost)))?;
        folder.write_json("sweep.json", &self.json(max_flip, cost))?;
        folder.write("sweep.svg", |out| out.write_all(plot::svg(self, max_flip, cost)?.as_bytes()))?;
        folder.finish()
    }

    /// Every combination, with keys and values spelled as the table of settings spells them.
    fn plan(varied: &[Variation]) -> Result<Vec<SweepPoint>, MeasureError> {
        let count: usize = varied.iter().fold(1, |count, (_, values)| count.saturating_mul(values.len()));
        let twice: bool = matches!(varied, [(one, _), (other, _)] if one.trim().eq_ignore_ascii_case(other.trim()));
        if !(1..=2).contains(&varied.len()) || twice || !(1..=Self::MAX_POINTS).contains(&count) {
            let rule: String =
                format!("a sweep varies one or two different settings, over 1 to {} combinations", Self::MAX_POINTS);
            return Err(MeasureError::Impossible(rule));
        }
        let mut points: Vec<SweepPoint> = vec![SweepPoint::default()];
        for (key, values) in varied {
            let spell = |value: &String| -> Result<(String, String), MeasureError> {
                let mut settings: Settings = Settings::default();
                settings.set(key, value)?;
                let setting = Settings::TABLE.iter().find(|setting| setting.key.eq_ignore_ascii_case(key.trim()));
                Ok(setting.map(|setting| (setting.key.to_owned(), setting.get(&settings))).expect("it was just set"))
            };
            let pairs: Vec<(String, String)> = values.iter().map(spell).collect::<Result<_, _>>()?;
            let with = |point: &SweepPoint, pair| SweepPoint {
                settings: [&point.settings[..], &[pair]].concat(),
                ..point.clone()
            };
            points = points.iter().flat_map(|point| pairs.iter().map(move |pair| with(point, pair.clone()))).collect();
        }
        Ok(points)
    }

    fn note(&mut self, what: &str, measured: &Measurement) {
        self.settled &= measured.settled;
        for warning in &measured.warnings {
            let labelled: String = format!("{what}: {warning}");
            if !self.warnings.contains(warning) && !self.warnings.contains(&labelled) {
                self.warnings.push(labelled);
            }
        }
    }

    fn write_csv(&self, out: impl Write, recommended: Option<&SweepPoint>) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        let keys = self.points[0].settings.iter().map(|(key, _)| key.clone());
        let numbers =
            ["flip_mean"].into_iter().chain(Cost::ALL.map(Cost::key)).chain(["threshold_used"]).map(String::from);
        let marks = Cost::ALL.map(|cost| format!("best_for_{}", cost.key()));
        csv.write_record(
            keys.chain(numbers).chain(marks).chain(["recommended", "view", "flip_covered"].map(String::from)),
        )?;
        // A spreadsheet runs a cell that starts with one of these as a formula, unless a quote comes first.
        let is_formula: bool =
            self.view.starts_with(['\t', '\r']) || self.view.trim_start().starts_with(['=', '+', '-', '@']);
        let view: String = if is_formula { format!("'{}", self.view) } else { self.view.clone() };
        for point in &self.points {
            let values = point.settings.iter().map(|(_, value)| value.clone());
            let numbers = [point.flip_mean].into_iter().chain(point.costs).chain([shortest(point.threshold_used)]);
            let is_recommended: bool = recommended.is_some_and(|recommended| std::ptr::eq(recommended, point));
            let marks = Cost::ALL.map(|cost| self.is_best(point, cost)).into_iter().chain([is_recommended]);
            let cells =
                values.chain(numbers.map(|number| number.to_string())).chain(marks.map(|mark| mark.to_string()));
            csv.write_record(cells.chain([view.clone(), point.flip_covered.to_string()]))?;
        }
        csv.flush()
    }
}
