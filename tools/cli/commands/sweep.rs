//! `vgeo sweep`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use vgeo_gpu::GpuOptions;
use vgeo_measure::{Cost, Folder, Pose, Variation};

use crate::options::{PictureArgs, PoseArgs, TIMED_FRAMES, values};
use crate::output::{Outcome, WrongCall, warn};
use crate::progress::watched;
use crate::stage::{conclude, open_view};
use crate::text::{count, plain, table};

/// Plot picture quality against cost over the values of one or two settings
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo sweep statue.vgeo --vary lod.threshold=0.5,1,2,4 --max-flip 0.01 -o thresholds
  vgeo sweep demo --vary lod.threshold=1,2 --vary lod.metric=appearance,distance -o both")]
pub struct Sweep {
    /// The folder to write, which must be new or empty
    #[arg(short, long, value_name = "DIR", value_parser = values::path())]
    output: PathBuf,
    /// A setting and its values; once or twice
    #[arg(long, value_name = "KEY=V1,V2,…", required = true, value_parser = values::variation)]
    vary: Vec<Variation>,
    /// Recommend the cheapest values whose mean FLIP against the finest picture is within this
    #[arg(long, value_name = "FLIP", default_value = "0.02", value_parser = values::flip, allow_hyphen_values = true)]
    max_flip: f64,
    /// Also keep its mean over the pixels that show a surface within this
    #[arg(long, value_name = "FLIP", value_parser = values::flip, allow_hyphen_values = true)]
    max_flip_covered: Option<f64>,
    /// What is to be cheapest
    #[arg(long, value_enum, default_value_t = CostName::Time, ignore_case = true)]
    cost: CostName,
    #[command(flatten)]
    poses: PoseArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

/// In the order of [`Cost::ALL`].
#[derive(Clone, Copy, ValueEnum)]
enum CostName {
    Time,
    Triangles,
    Pages,
}

impl Sweep {
    pub fn run(self, gpu: &GpuOptions) -> anyhow::Result<Outcome> {
        vgeo_measure::Sweep::check(&self.vary).map_err(WrongCall::new)?;
        let (folder, cost): (Folder, Cost) = (Folder::create(&self.output)?, Cost::ALL[self.cost as usize]);
        let (mut stage, options) = open_view(&self.poses.one, &self.picture, gpu)?;
        stage.timing = self.picture.timing(TIMED_FRAMES);
        let poses: Vec<Pose> = self.poses.poses(&stage.scene, options.camera)?;
        let mut sweep =
            watched(|watcher| vgeo_measure::Sweep::take(&mut stage, &options, &poses, &self.vary, watcher))?;
        sweep.max_flip_covered = self.max_flip_covered;
        sweep.save(self.max_flip, cost, folder)?;
        sweep.warnings.iter().for_each(|warning| warn(warning));

        let mut rows: Vec<[String; 8]> =
            vec![["Settings", "FLIP", "Of covered", "Time, ms", "Spread", "Triangles", "Pages", ""].map(String::from)];
        rows.extend(sweep.points.iter().map(|point| {
            let [triangles, pages] = [Cost::Triangles, Cost::Pages].map(|cost| count(point.cost(cost) as u64));
            let (flip, ms) = (format!("{:.5}", point.flip_mean), format!("{:.2}", point.cost(Cost::Time)));
            [
                point.label(),
                flip,
                format!("{:.5}", point.flip_covered),
                ms,
                point.spread(Cost::Time).map(|ms| format!("{ms:.2}")).join(" to "),
                triangles,
                pages,
                if sweep.is_best(point, cost) { "best trade-off" } else { "" }.into(),
            ]
        }));
        let advice: String = match sweep.nearest(self.max_flip, cost) {
            Some(point) => format!(
                "none; the nearest is {}, at {:.5}, and {:.5} of covered pixels",
                point.label(),
                point.flip_mean,
                point.flip_covered
            ),
            None => sweep.verdict(self.max_flip, cost).unwrap_or_default(),
        };
        let name: String = plain(&self.output.display().to_string());
        let covered = self.max_flip_covered.map(|most| format!(", and {most} of covered pixels")).unwrap_or_default();
        let text: String =
            format!("Wrote {name}\n{}Cheapest within a FLIP of {}{covered}: {advice}\n", table(&rows), self.max_flip);
        let outcome =
            conclude(stage.gpu(), &self.picture.inputs, [], Outcome::new(sweep.json(self.max_flip, cost), text));
        let unsettled = (!sweep.settled)
            .then(|| format!("{name}: streaming did not settle, so some pictures are coarser than asked"));
        Ok(outcome
            .failing(unsettled)
            .failing(sweep.empty.then(|| format!("{name}: the pictures are empty, as no surface is in view"))))
    }
}
