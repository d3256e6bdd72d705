//! Holding a view to its promises: that culling changes no pixel, that the error is within the threshold, and that the
//! picture looks like the source's.

mod alignment;
mod culls;
mod deviation;
mod distance;
mod patches;
mod picture;
mod sampling;
mod shadows;
mod surfaces;
mod tree;

use serde_json::{Map, Value, json};
use vgeo_frame::ViewOptions;
use vgeo_scene::{Metric, Mode};

pub use alignment::Alignment;
pub use deviation::Deviation;
pub use distance::{BoundCheck, TrueError};
pub use picture::PictureError;
pub use shadows::ShadowCheck;

use crate::difference::heat;
use crate::measurement::shortest;
use crate::progress::tell;
use crate::{Folder, MeasureError, Measurement, Shot, Stage, Watcher};

/// What an audit found.
#[derive(Clone, Debug)]
pub struct Audit {
    /// The view with its culls: shaded, with no anti-aliasing, shadows or ambient occlusion.
    pub shot: Shot,
    /// The same view with the lossless culls off.
    pub unculled: Measurement,
    /// Pixels that the lossless culls change. It is 0, and means nothing, unless [`Self::is_at_one_threshold`].
    pub wrongly_culled_pixels: usize,
    /// The setting of each cull that changes some of those by itself, with how many, most first.
    pub at_fault: Vec<(&'static str, usize)>,
    /// The same for its shadow views, if it has shadows.
    pub shadows: Option<ShadowCheck>,
    /// Pixels that the distance cull changes, as it was asked to.
    pub lossy_pixels: usize,
    /// Pixels at which the unculled picture alone shows a sliver that faces away.
    pub sliver_pixels: usize,
    /// Pixels that show an impostor, whose error is measured from the point that it drew.
    pub stand_in_pixels: usize,
    /// The distances between the cut and the finest level.
    pub error: TrueError,
    /// The difference between its picture and the finest level's.
    pub picture: PictureError,
    /// The greatest `off_share` that passes, under either metric. Without one, only `appearance` is held to a limit.
    pub max_off_share: Option<f64>,
    wrong: Vec<bool>,
}

/// For each pixel of the threshold. It is twice what ordinary models keep to, since a grille is off more often.
const USUAL_OFF_SHARE: f64 = 0.04;
/// Of the pixels on an outline. One sample more or less puts such a pixel off, and a shift far under the threshold does that.
const OUTLINE_OFF_SHARE: f64 = 1.0 / 3.0;

impl Audit {
    /// Audits a view; one whose culling is frozen, from the camera that culls.
    pub fn take(stage: &mut Stage, options: &ViewOptions, watcher: Watcher<'_>) -> Result<Self, MeasureError> {
        let mut options: ViewOptions = options.clone();
        options.camera = options.cull_camera.take().unwrap_or(options.camera);
        // Each pixel's colour must follow from its own surfaces alone.
        (options.mode, options.settings.shade_antialias, options.outlined) = (Mode::Shaded, false, Vec::new());
        (options.samples, options.settings.shade_ambient_occlusion, options.settings.overlay_shadow_view) =
            (1, false, 0);
        tell(watcher, "drawing", "with culls", [0, 2])?;
        let has_shadows = std::mem::take(&mut options.settings.shade_shadows);
        let (_, shot) = stage.shoot(&options)?;

        let mut options = stage.with_room(&options);
        options.settings.lod_threshold = shot.measurement.threshold_used.min(10_000.0);
        tell(watcher, "drawing", "without culls", [1, 2])?;
        let (view, unculled) = stage.shoot_untimed(&culls::with_only(&options, None))?;
        let (cut, impostors) = (stage.renderer.read_cut(&view)?, stage.renderer.read_impostors(&view)?);
        let mut audit = Self {
            unculled: unculled.measurement.clone(),
            wrongly_culled_pixels: 0,
            at_fault: Vec::new(),
            shadows: None,
            lossy_pixels: 0,
            sliver_pixels: 0,
            stand_in_pixels: impostors.len(),
            error: TrueError::default(),
            picture: PictureError::default(),
            max_off_share: None,
            wrong: vec![false; shot.depth.len()],
            shot,
        };
        if audit.is_at_one_threshold() {
            audit.wrong = culls::differing(&audit.shot, &unculled);
            audit.sliver_pixels = culls::forgive_slivers(stage, &view, &mut audit.wrong)?;
            audit.wrongly_culled_pixels = culls::count(&audit.wrong);
        }
        drop(view);
        if audit.wrongly_culled_pixels > 0 {
            audit.at_fault = culls::blame(stage, &options, &unculled, &audit.wrong, watcher)?;
        }
        if culls::has_distances(&stage.scene.world, &options.settings) {
            let mut all_distances: ViewOptions = options.clone();
            all_distances.settings.cull_distance = false;
            audit.lossy_pixels = culls::count(&culls::differing(&audit.shot, &stage.shoot_untimed(&all_distances)?.1));
        }
        if has_shadows {
            audit.shadows = Some(ShadowCheck::take(stage, &options, watcher)?);
        }
        audit.error = TrueError::measure(&stage.scene.world, &options, (cut, &impostors), &audit.wrong, watcher)?;
        audit.picture = PictureError::measure(stage, &options, watcher)?;
        Ok(audit)
    }

    /// Whether both pictures settled at the same threshold, without which they cannot be held against each other.
    pub fn is_at_one_threshold(&self) -> bool {
        let (culled, unculled): (&Measurement, &Measurement) = (&self.shot.measurement, &self.unculled);
        culled.threshold_used == unculled.threshold_used && culled.settled && unculled.settled
    }

    /// The threshold of the cut whose error was measured.
    pub fn threshold_px(&self) -> f64 {
        shortest(self.unculled.threshold_used)
    }

    /// Whether that is above `lod.threshold`, because the view did not fit the pool or the lists.
    pub fn is_threshold_raised(&self) -> bool {
        self.unculled.threshold_used > self.shot.options.settings.lod_threshold
    }

    /// Whether the error is what the metric promises: all of it within the threshold for `distance`, and 99% for
    /// `appearance`, which is only an estimate.
    fn is_within_threshold(&self) -> bool {
        let is_bound: bool = self.shot.options.settings.lod_metric == Metric::Distance;
        // Two rays that meet one triangle agree only to rounding.
        (if is_bound { self.error.max } else { self.error.p99 }) <= self.threshold_px() + 1e-3
    }

    /// Why the view does not pass, a sentence each. Empty if it does.
    pub fn faults(&self) -> Vec<String> {
        let (mut faults, culled): (Vec<String>, &Measurement) = (Vec::new(), &self.shot.measurement);
        if !culled.settled || !self.unculled.settled {
            faults.push(
                "streaming did not settle, so the view cannot be drawn at one threshold with and without culls".into(),
            );
        } else if !self.is_at_one_threshold() {
            faults.push(format!(
                "the view cannot be drawn at one threshold: it is {} with culls and {} without, so raise stream.slots, \
                 cut.list_limit or lod.threshold",
                culled.threshold_text(),
                self.unculled.threshold_text()
            ));
        }
        if self.error.samples == 0 && self.shot.is_empty() && self.wrongly_culled_pixels == 0 {
            faults.push(format!("there is nothing to audit: the picture is empty, as {}", culled.why_empty()));
        }
        if self.wrongly_culled_pixels > 0 {
            let blamed: Vec<String> = self.at_fault.iter().map(|(key, pixels)| format!("{key} ({pixels})")).collect();
            let by: String =
                if blamed.is_empty() { "the culls together, and none alone".into() } else { blamed.join(", ") };
            faults.push(format!("pixels are wrongly culled: {}, by {by}", self.wrongly_culled_pixels));
        }
        faults.extend(self.shadows.and_then(|shadows| shadows.fault()));
        if let Some(BoundCheck {
            cluster: (instance, page, cluster),
            pixel: [x, y],
            measured,
            promised,
            is_broken: true,
        }) = self.error.tightest
        {
            faults.push(format!(
                "a stored error is too small: at pixel {x},{y}, page {}, cluster {cluster} of instance {instance} is \
                 {measured:.3e} from the finest level, and its self_distance is {promised:.3e}",
                page.0
            ));
        }
        faults.extend(self.excess().filter(|_| self.shot.options.settings.lod_metric == Metric::Distance));
        faults.extend(self.mismatch().filter(|_| self.judges_picture()));
        faults
    }

    /// What does not fail the audit but should be known, a sentence each.
    pub fn warnings(&self) -> Vec<String> {
        let excess = self.excess().filter(|_| self.shot.options.settings.lod_metric != Metric::Distance);
        let raised = self.is_threshold_raised().then(|| {
            format!(
                "the error was held against a threshold of {}, which pressure raised from the {} px of lod.threshold",
                self.unculled.threshold_text(),
                self.shot.options.settings.lod_threshold
            )
        });
        let mismatch = self.mismatch().filter(|_| !self.judges_picture());
        let unsettled =
            (!self.picture.settled).then(|| "streaming did not settle, so the picture's error may be wrong".into());
        raised
            .into_iter()
            .chain(excess)
            .chain(mismatch)
            .chain(unsettled)
            .chain(self.shadows.and_then(|it| it.warning()))
            .collect()
    }

    /// RGBA8: the error from black at 0 to pale yellow at the threshold, and wrongly culled pixels in cyan.
    pub fn heat_map(&self) -> Vec<u8> {
        let full: f32 = self.unculled.threshold_used.max(1e-3);
        let colour = |(&px, &is_wrong): (&f32, &bool)| match px {
            _ if is_wrong => [0, 255, 255, 255],
            _ if px.is_nan() => [48, 48, 48, 255],
            _ => heat(px / full),
        };
        self.error.map.iter().zip(&self.wrong).flat_map(colour).collect()
    }

    /// The object that `vgeo audit --json` prints.
    pub fn json(&self) -> Value {
        let TrueError { median, p99, max, samples, worst_pixel, tightest, .. } = &self.error;
        let tightest =
            tightest.map(|BoundCheck { cluster: (instance, page, cluster), pixel, measured, promised, is_broken }| {
                json!({
                    "instance": instance, "page": page.0, "cluster": cluster, "pixel": pixel,
                    "measured": measured, "promised": promised, "broken": is_broken,
                })
            });
        let counted = |pixels: usize| self.is_at_one_threshold().then_some(pixels);
        let blamed = self.at_fault.iter().map(|&(key, pixels)| (key.to_owned(), pixels.into()));
        json!({
            "passed": self.faults().is_empty(),
            "wrongly_culled_pixels": counted(self.wrongly_culled_pixels),
            "at_fault": blamed.collect::<Map<String, Value>>(),
            "shadows": self.shadows.map(|shadows| shadows.json()),
            "lossy_pixels": counted(self.lossy_pixels),
            "sliver_pixels": counted(self.sliver_pixels),
            "stand_in_pixels": self.stand_in_pixels,
            "error_px": { "median": median, "p99": p99, "max": max, "samples": samples, "worst_pixel": worst_pixel },
            "picture": {
                "off_share": self.picture.off_share,
                "flip_covered": self.picture.flip_covered,
                "max_off_share": self.off_share_limit(),
                "samples": self.picture.samples,
                "reference_threshold": shortest(self.picture.reference_threshold),
                "worst_pixel": self.picture.worst_pixel,
            },
            "threshold_used": self.threshold_px(),
            "threshold_raised": self.is_threshold_raised(),
            "within_threshold": self.is_within_threshold(),
            "tightest_bound": tightest,
            "faults": self.faults(),
            "warnings": self.warnings(),
            "culled": self.shot.json(),
            "unculled": self.unculled.json(&self.shot.device),
        })
    }

    /// Writes `picture.png`, the heat map `error.png`, `source.png`, the map `difference.png`, and `audit.json`.
    pub fn save(&self, mut folder: Folder) -> Result<(), MeasureError> {
        folder.write_png("picture.png", self.shot.options.size, &self.shot.picture)?;
        folder.write_png("error.png", self.shot.options.size, &self.heat_map())?;
        folder.write_png("source.png", self.shot.options.size, &self.picture.source)?;
        folder.write_png("difference.png", self.shot.options.size, &self.picture.map())?;
        folder.write_json("audit.json", &self.json())?;
        folder.finish()
    }

    fn judges_picture(&self) -> bool {
        self.max_off_share.is_some() || self.shot.options.settings.lod_metric != Metric::Distance
    }

    fn off_share_limit(&self) -> f64 {
        let threshold = f64::from(self.shot.options.settings.lod_threshold.max(1.0));
        self.max_off_share.unwrap_or(USUAL_OFF_SHARE * threshold + OUTLINE_OFF_SHARE * self.picture.outline_share)
    }

    fn mismatch(&self) -> Option<String> {
        let [x, y] = self.picture.worst_pixel.filter(|_| self.picture.off_share > self.off_share_limit())?;
        Some(format!(
            "the picture is not the source's: {:.1}% of its covered pixels are off by over {} of 255, and {:.1}% may be; \
             the worst is {x},{y}. Lower lod.threshold, or build again a container that an older vgeo made",
            100.0 * self.picture.off_share,
            picture::OFF,
            100.0 * self.off_share_limit()
        ))
    }

    fn excess(&self) -> Option<String> {
        let (TrueError { p99, max, worst_pixel, .. }, metric) =
            (&self.error, self.shot.options.settings.lod_metric.word());
        let [x, y] = worst_pixel.filter(|_| !self.is_within_threshold())?;
        let tiles: &str =
            if self.unculled.counter("tiles_shown") > 0 { ", or the terrain's tiles too coarse," } else { "" };
        Some(format!(
            "the errors stored for lod.metric={metric} are too small{tiles} for this view: at a threshold of {} the true \
             error is {p99:.2} px at the 99th percentile, and {max:.2} px at pixel {x},{y}",
            self.unculled.threshold_text()
        ))
    }
}
