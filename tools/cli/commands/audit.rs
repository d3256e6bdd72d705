//! `vgeo audit`.

use std::path::PathBuf;

use clap::Args;
use vgeo_gpu::GpuOptions;
use vgeo_measure::{Folder, TrueError};

use crate::options::{CameraArgs, PictureArgs, values};
use crate::output::{Outcome, warn};
use crate::progress::watched;
use crate::stage::{conclude, open_view};
use crate::text::{count, counted, facts};

/// Count wrongly culled pixels, and measure how far off the surface and the picture are
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo audit statue.vgeo
  vgeo audit demo --eye 0,2,3 --target 0,2,0 --set lod.metric=distance -o audit")]
pub struct Audit {
    /// A new folder for the picture, the maps of its errors, and the JSON
    #[arg(short, long, value_name = "DIR", value_parser = values::path())]
    output: Option<PathBuf>,
    /// Fail if over this share of the covered pixels is off [default: 0.04 for each pixel of lod.threshold, plus a third of the outline]
    #[arg(long, value_name = "SHARE", value_parser = values::share, allow_hyphen_values = true)]
    max_off_share: Option<f64>,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

impl Audit {
    pub fn run(self, gpu: &GpuOptions) -> anyhow::Result<Outcome> {
        let folder: Option<Folder> = self.output.as_deref().map(Folder::create).transpose()?;
        let (mut stage, options) = open_view(&self.camera, &self.picture, gpu)?;
        let mut audit = watched(|watcher| vgeo_measure::Audit::take(&mut stage, &options, watcher))?;
        audit.max_off_share = self.max_off_share;
        folder.map(|folder| audit.save(folder)).transpose()?;
        audit.warnings().iter().for_each(|warning| warn(warning));

        let (TrueError { median, p99, max, samples, .. }, faults) = (&audit.error, audit.faults());
        let pixels = |pixels: usize| if audit.is_at_one_threshold() { count(pixels as u64) } else { "unknown".into() };
        let raised: String = match audit.is_threshold_raised() {
            true => format!(" (pressure raised it from {} px)", options.settings.lod_threshold),
            false => String::new(),
        };
        let result: &str = match (faults.is_empty(), audit.is_threshold_raised()) {
            (true, false) => "passed",
            (true, true) => "passed, but only at the raised threshold",
            (false, _) => "failed",
        };
        let in_shadows = audit.shadows.map_or("no shadows".into(), |shadows| {
            let texels = shadows.wrongly_culled_texels.map_or("unknown".into(), |texels| count(texels as u64));
            format!("{texels}, in {}", counted(shadows.views as u64, "view"))
        });
        let rows: [(&str, String); 8] = [
            ("Wrongly culled pixels", pixels(audit.wrongly_culled_pixels)),
            ("Wrongly culled shadow texels", in_shadows),
            ("Lost to distances, as asked", pixels(audit.lossy_pixels)),
            ("Slivers that face away", pixels(audit.sliver_pixels)),
            (
                "Threshold",
                format!("{}{raised}, by {}", audit.unculled.threshold_text(), options.settings.lod_metric.word()),
            ),
            (
                "True error",
                format!(
                    "median {median:.3} px, p99 {p99:.3} px, max {max:.3} px, of {}",
                    counted(*samples as u64, "sample")
                ),
            ),
            (
                "Picture",
                format!(
                    "{:.1}% of covered pixels are off, mean FLIP {:.4}",
                    100.0 * audit.picture.off_share,
                    audit.picture.flip_covered
                ),
            ),
            ("Result", result.into()),
        ];
        let failure: Option<String> =
            (!faults.is_empty()).then(|| format!("{}: {}", self.picture.inputs, faults.join("; ")));
        let outcome = Outcome::new(audit.json(), facts(rows)).failing(failure);
        Ok(conclude(stage.gpu(), &self.picture.inputs, [&audit.shot.measurement, &audit.unculled], outcome))
    }
}
