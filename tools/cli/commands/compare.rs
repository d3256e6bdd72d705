//! `vgeo compare`.

use std::path::PathBuf;

use anyhow::bail;
use clap::Args;
use vgeo_frame::ViewOptions;
use vgeo_gpu::GpuOptions;
use vgeo_measure::{Alignment, Change, Comparison, Folder, Pose, Scene, Side, Stage};

use crate::options::{PictureArgs, PoseArgs, TIMED_FRAMES, values};
use crate::output::{Outcome, WrongCall};
use crate::progress::watched;
use crate::stage::{conclude, open, open_drawable};
use crate::text::{count, plain, table};

/// Capture two settings, or two inputs, from one camera, with their difference
#[derive(Args)]
#[command(after_help = "\
With two inputs, the first is side a and the second side b. Cameras and paths are those of the first.

Examples:
  vgeo compare statue.vgeo --a lod.threshold=0 --b lod.threshold=2 lod.metric=distance -o detail
  vgeo compare statue.vgeo survey.vgeo --max-flip 0.05 -o rebuilt
  vgeo compare design.stl scan.ply --align --deviation -o deviation
  vgeo compare demo:scene --path walk --steps 3 --moving --b stream.preload=15 -o preload")]
pub struct Compare {
    /// The folder to write, which must be new or empty
    #[arg(short, long, value_name = "DIR", value_parser = values::path())]
    output: PathBuf,
    /// Settings of side a alone
    #[arg(long, value_name = "KEY=VALUE", num_args = 1.., value_parser = values::setting)]
    a: Vec<(String, String)>,
    /// Settings of side b alone
    #[arg(long, value_name = "KEY=VALUE", num_args = 1.., value_parser = values::setting)]
    b: Vec<(String, String)>,
    /// Exit with 1 if the mean FLIP of any picture is over this
    #[arg(long, value_name = "FLIP", value_parser = values::flip, allow_hyphen_values = true)]
    max_flip: Option<f64>,
    /// The same for its mean over the pixels that show a surface
    #[arg(long, value_name = "FLIP", value_parser = values::flip, allow_hyphen_values = true)]
    max_flip_covered: Option<f64>,
    /// The size of summary.png [default: 1600x1000]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    summary_size: Option<[u32; 2]>,
    /// Also measure the signed distance from the first input's surface to the second's
    #[arg(long)]
    deviation: bool,
    /// The distance at which its colours end [default: the 99th percentile]
    #[arg(long, value_name = "DISTANCE", requires = "deviation", value_parser = values::length)]
    deviation_range: Option<f64>,
    /// First move and turn the second input so that it lies on the first
    #[arg(long)]
    align: bool,
    /// Draw one frame at each step of --path, with no wait for pages
    #[arg(long, requires = "path")]
    moving: bool,
    #[command(flatten)]
    poses: PoseArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

impl Compare {
    pub fn run(self, gpu: &GpuOptions) -> anyhow::Result<Outcome> {
        let inputs = &self.picture.inputs.each;
        if inputs.len() > 2 {
            bail!(WrongCall::new("compare takes one input, or one for each side; a scene file gathers several"));
        }
        if (self.deviation || self.align) && inputs.len() < 2 {
            bail!(WrongCall::new("--deviation and --align take two inputs"));
        }
        self.poses.one.check()?;
        let folder: Folder = Folder::create(&self.output)?;
        let first: Stage = open(&inputs[..1], &self.picture, gpu)?;
        let mut other: Scene =
            if inputs.len() == 2 { open_drawable(&inputs[1..], &self.picture)? } else { first.scene.duplicate()? };
        let align = || watched(|watcher| Alignment::find([&first.scene.world, &other.world], watcher));
        let alignment = self.align.then(align).transpose()?;
        alignment.iter().try_for_each(|alignment| other.carry(alignment.motion))?;
        let second: Stage = Stage::new(first.gpu(), other)?;
        let shared: ViewOptions =
            self.picture.options(&first.scene, self.poses.one.camera(&first.scene, self.picture.size)?)?;
        let poses: Vec<Pose> = self.poses.poses(&first.scene, shared.camera)?;
        if self.moving && poses.len() < 2 {
            bail!(WrongCall::new("--moving needs a --path of at least two steps"));
        }
        let side = |mut stage: Stage, own: &[(String, String)]| -> anyhow::Result<Side> {
            let mut options: ViewOptions = shared.clone();
            options.settings = self.picture.settings(&stage.scene)?;
            own.iter().try_for_each(|(key, value)| options.settings.set(key, value))?;
            stage.timing = self.picture.timing(TIMED_FRAMES);
            Ok(Side { stage, options })
        };
        let mut sides: [Side; 2] = [side(first, &self.a)?, side(second, &self.b)?];
        let mut comparison = watched(|watcher| Comparison::take(&mut sides, &poses, self.moving, watcher))?;
        if self.deviation {
            watched(|watcher| comparison.measure_deviation(&mut sides, self.deviation_range, watcher))?;
        }
        comparison.alignment = alignment;
        comparison.summary_size = self.summary_size.unwrap_or(comparison.summary_size);
        comparison.save(&mut sides, folder)?;

        let (name, flip) = (self.output.display(), comparison.difference.flip_mean);
        let outcome: Outcome = Outcome::new(comparison.json(), self.text(&comparison));
        let over = self.max_flip.filter(|&most| flip > most);
        let over = over.map(|most| format!("{name}: the mean FLIP is {flip:.5}, which is over --max-flip {most}"));
        let covered = comparison.flip_covered();
        let over = over.or(self.max_flip_covered.filter(|&most| covered > most).map(|most| {
            format!(
                "{name}: the mean FLIP of the covered pixels is {covered:.5}, which is over --max-flip-covered {most}"
            )
        }));
        let empty = comparison.shots.iter().all(|shot| shot.is_empty());
        let why: &str = comparison.shots[0].measurement.why_empty();
        let empty = empty.then(|| format!("{name}: both pictures are empty, as {why}"));
        let partial = self
            .max_flip
            .or(self.max_flip_covered)
            .and(sides.iter().flat_map(|side| side.stage.scene.lacking()).next());
        let partial =
            partial.map(|missing| format!("{name}: --max-flip cannot be checked, as a source is missing: {missing}"));
        let measurements = comparison.steps.iter().flat_map(|step| &step.sides);
        Ok(conclude(sides[0].stage.gpu(), &self.picture.inputs, measurements, outcome)
            .failing(partial)
            .failing(empty)
            .failing(over))
    }

    fn text(&self, comparison: &Comparison) -> String {
        let Comparison { steps, worst, difference, .. } = comparison;
        let mut rows: Vec<[String; 4]> = vec![["", "a", "b", "Change"].map(String::from)];
        rows.extend(comparison.table().iter().map(Change::cells));
        let which: String = match steps.len() {
            1 => String::new(),
            all => format!(", at '{}', the worst of {all} steps", plain(&steps[*worst].name)),
        };
        let deviation = comparison.deviation.as_ref().map_or(String::new(), |it| {
            format!("Deviation: min {:.4e}, median {:.4e}, p99 {:.4e}, max {:.4e}\n", it.min, it.median, it.p99, it.max)
        });
        let aligned = comparison.alignment.map_or(String::new(), |Alignment { medians: [before, after], .. }| {
            format!("Aligned: the median distance went from {before:.4e} to {after:.4e}\n")
        });
        format!(
            "Wrote {}\nMean FLIP {:.5}, of covered pixels {:.5}, changed pixels {}{which}\n{aligned}{deviation}\n{}",
            plain(&self.output.join("report.html").display().to_string()),
            difference.flip_mean,
            steps[*worst].flip_covered,
            count(difference.changed_pixels as u64),
            table(&rows)
        )
    }
}
