//! Picture quality against cost, over the values of one or two settings.

mod plot;
mod point;

use std::io::{self, Write};

use serde_json::{Map, Value, json};
use vgeo_frame::{View, ViewOptions};
use vgeo_scene::Settings;

use crate::costs::text_cell;
use crate::measurement::shortest;
use crate::pose::require_poses;
use crate::progress::tell;
use crate::{Difference, Folder, MeasureError, Measurement, Pose, Stage, Timing, Watcher};
pub use point::{Cost, SweepPoint};

/// A setting's key, and the values that it is to take.
pub type Variation = (String, Vec<String>);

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
    /// With so many rounds, equal work has spreads that lie apart by chance in 2 of 252 sweeps. Fewer tell nothing apart.
    const LEAST_ROUNDS: usize = 5;

    /// Draws every combination of values from each pose, and holds it against `options` at `lod.threshold` 0.
    ///
    /// The points are timed by turns, a frame each in every round, so that a drift in the machine's speed falls on all.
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
        let rounds = stage.timing.frames.max(1) as usize;
        sweep.points.iter_mut().for_each(|point| point.rounds_ms = vec![0.0; rounds]);
        let mut done = 0;
        let mut step = |doing: &'static str, label: &str| {
            done += 1;
            tell(watcher, doing, label, [done - 1, poses.len() * (1 + count * (1 + rounds))])
        };
        for pose in poses {
            step("drawing", "the finest picture")?;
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
                step("drawing", &label)?;
                let options = point.set_in(&stage.go_to(pose, options))?;
                let (_, shot) = stage.shoot_untimed(&options)?;
                let (measured, [triangles, pages]) = (&shot.measurement, &mut point.counts);
                let difference = Difference::between(options.size, &finest.picture, &shot.picture)?;
                point.flip_mean += share * difference.flip_mean;
                point.flip_covered += share * difference.flip_covered([&finest.depth, &shot.depth]);
                point.threshold_used = point.threshold_used.max(measured.threshold_used);
                *triangles += share * measured.counter("triangles_drawn") as f64;
                *pages = pages.max(measured.counter("pages_needed") as f64);
                sweep.note(&label, measured);
            }
            for (round, turn) in (0..rounds).flat_map(|round| (0..count).map(move |turn| (round, turn))) {
                let point = &mut sweep.points[if round % 2 == 0 { turn } else { count - 1 - turn }];
                step("timing", &point.label())?;
                let mut view = View::new(point.set_in(&stage.go_to(pose, options))?);
                // Gathering samples would only lengthen the wait before the frame that is timed.
                view.options.samples = 1;
                let once = Timing { frames: 1, ..stage.timing };
                let measured = Measurement::take(&mut stage.renderer, &mut stage.scene.world, &mut view, once)?;
                point.rounds_ms[round] += share * measured.frame_ms();
                sweep.settled &= measured.settled;
            }
        }
        sweep.points.iter_mut().for_each(|point| point.counts[0] = point.counts[0].round());
        Ok(sweep)
    }

    /// Refuses what [`Self::take`] would, whatever the scene: a wrong key or value, or too many of them.
    pub fn check(varied: &[Variation]) -> Result<(), MeasureError> {
        Self::plan(varied).map(drop)
    }

    /// Whether no other point is as good and as cheap as this one, and better or cheaper. Times count only beyond their
    /// spreads.
    pub fn is_best(&self, point: &SweepPoint, cost: Cost) -> bool {
        !self.points.iter().any(|other| match other.is_cheaper(point, cost) {
            true => other.flip_mean <= point.flip_mean,
            false => cost != Cost::Time && other.cost(cost) == point.cost(cost) && other.flip_mean < point.flip_mean,
        })
    }

    /// The points within `max_flip` and [`Self::max_flip_covered`] that may be the cheapest. Several are left only
    /// where their times lie within each other's spreads.
    pub fn contenders(&self, max_flip: f64, cost: Cost) -> Vec<&SweepPoint> {
        let mut within: Vec<_> = self.points.iter().filter(|point| self.excess(point, max_flip) <= 0.0).collect();
        if cost == Cost::Time {
            let fastest =
                within.iter().copied().min_by(|one, other| one.spread(cost)[1].total_cmp(&other.spread(cost)[1]));
            within.retain(|point| !fastest.is_some_and(|fastest| fastest.is_cheaper(point, cost)));
            return within;
        }
        let order = |one: &&SweepPoint, other: &&SweepPoint| {
            one.cost(cost).total_cmp(&other.cost(cost)).then(one.flip_mean.total_cmp(&other.flip_mean))
        };
        within.into_iter().min_by(order).into_iter().collect()
    }

    /// The cheapest point within those limits, if one is so beyond the noise.
    pub fn recommend(&self, max_flip: f64, cost: Cost) -> Option<&SweepPoint> {
        if let [only] = self.contenders(max_flip, cost)[..] { Some(only) } else { None }
    }

    /// The cheapest point's label, or why there is no winner, as the end of a sentence. `None` if no point is within
    /// the limits.
    pub fn verdict(&self, max_flip: f64, cost: Cost) -> Option<String> {
        const NAMED: usize = 4;
        let all = self.contenders(max_flip, cost);
        let mut labels: Vec<_> = all.iter().take(NAMED).map(|point| point.label()).collect();
        labels.extend((all.len() > NAMED).then(|| format!("and {} more", all.len() - NAMED)));
        Some(match all[..] {
            [] => return None,
            [only] => only.label(),
            [first, ..] if first.rounds_ms.len() < Self::LEAST_ROUNDS => {
                format!("no winner, as fewer than {} frames of each were timed", Self::LEAST_ROUNDS)
            }
            _ => format!("no winner, as the times of these overlap: {}", labels.join("; ")),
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
            let [min, max] = point.spread(Cost::Time);
            json!({
                "settings": settings.collect::<Map<String, Value>>(),
                "flip_mean": point.flip_mean,
                "flip_covered": point.flip_covered,
                "frame_ms": point.cost(Cost::Time),
                "frame_spread_ms": { "min": min, "max": max },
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
            "contenders": self.contenders(max_flip, cost).into_iter().map(describe).collect::<Value>(),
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
            keys.chain(numbers)
                .chain(marks)
                .chain(["recommended", "view", "flip_covered", "frame_ms_min", "frame_ms_max"].map(String::from)),
        )?;
        let view = text_cell(&self.view);
        for point in &self.points {
            let values = point.settings.iter().map(|(_, value)| value.clone());
            let numbers = [point.flip_mean]
                .into_iter()
                .chain(Cost::ALL.map(|cost| point.cost(cost)))
                .chain([shortest(point.threshold_used)]);
            let is_recommended: bool = recommended.is_some_and(|recommended| std::ptr::eq(recommended, point));
            let marks = Cost::ALL.map(|cost| self.is_best(point, cost)).into_iter().chain([is_recommended]);
            let cells =
                values.chain(numbers.map(|number| number.to_string())).chain(marks.map(|mark| mark.to_string()));
            let spread = point.spread(Cost::Time).map(|ms| ms.to_string());
            csv.write_record(cells.chain([view.clone(), point.flip_covered.to_string()]).chain(spread))?;
        }
        csv.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Points of one FLIP, named by their order, with these times.
    fn timed(all: &[&[f64]]) -> Sweep {
        let point = |(nth, times): (usize, &&[f64])| SweepPoint {
            settings: vec![("point".into(), nth.to_string())],
            rounds_ms: times.to_vec(),
            ..SweepPoint::default()
        };
        Sweep {
            points: all.iter().enumerate().map(point).collect(),
            reference_threshold: 0.0,
            max_flip_covered: None,
            settled: true,
            empty: false,
            warnings: Vec::new(),
            view: String::new(),
            device: String::new(),
        }
    }

    #[test]
    fn a_winner_is_named_only_beyond_the_spreads() {
        let (fast, noisy) = ([280.0, 287.0, 290.0, 285.0, 455.0], [451.0, 460.0, 283.0, 449.0, 452.0]);
        let slow = [900.0, 910.0, 905.0, 920.0, 899.0];
        let tied = timed(&[&fast, &noisy, &slow]);
        assert!(tied.recommend(0.02, Cost::Time).is_none() && tied.json(0.02, Cost::Time)["recommended"].is_null());
        assert!(tied.verdict(0.02, Cost::Time).unwrap().ends_with("overlap: point=0; point=1"));
        assert_eq!(tied.points.iter().map(|it| tied.is_best(it, Cost::Time)).collect::<Vec<_>>(), [true, true, false]);
        assert_eq!((tied.points[0].cost(Cost::Time), tied.points[0].spread(Cost::Time)), (287.0, [280.0, 455.0]));
        assert!(plot::svg(&tied, 0.02, Cost::Time).unwrap().contains("No winner"));

        assert_eq!(timed(&[&slow, &fast]).verdict(0.02, Cost::Time).unwrap(), "point=1");
        assert!(timed(&[&slow[..2], &fast[..2]]).verdict(0.02, Cost::Time).unwrap().contains("fewer than 5"));
    }
}
