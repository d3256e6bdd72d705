//! `vgeo profile`.

use std::path::PathBuf;

use clap::Args;
use vgeo_container::output::FileKind;
use vgeo_gpu::GpuOptions;
use vgeo_measure::{Saving, Shares, check_output};

use crate::options::{PictureArgs, PoseArgs, TIMED_FRAMES, values};
use crate::output::Outcome;
use crate::progress::watched;
use crate::stage::{conclude, open_view};
use crate::text::table;

/// Time a view with each cull and without it, by turns
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo profile statue.vgeo --eye 0,1,2 --target 0,1,0
  vgeo profile yard.toml --path walk --steps 3 -o trace.json")]
pub struct Profile {
    /// Also write every frame's passes, for Perfetto or chrome://tracing
    #[arg(short, long, value_name = "TRACE.json", value_parser = values::file("json"))]
    output: Option<PathBuf>,
    #[command(flatten)]
    poses: PoseArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

impl Profile {
    pub fn run(self, gpu: &GpuOptions) -> anyhow::Result<Outcome> {
        self.output.iter().try_for_each(|path| check_output(path, FileKind::Trace, &self.picture.files()))?;
        let (mut stage, options) = open_view(&self.poses.one, &self.picture, gpu)?;
        stage.timing = self.picture.timing(TIMED_FRAMES);
        let poses = self.poses.poses(&stage.scene, options.camera)?;
        let profile = watched(|watcher| vgeo_measure::Profile::take(&mut stage, &options, &poses, watcher))?;
        self.output.iter().try_for_each(|path| profile.save_trace(path))?;
        let headings = ["Cull", "Removes", "More without it", "Saves, ms", "From", "To", ""].map(String::from);
        let rows: Vec<_> =
            [headings].into_iter().chain(profile.culls.iter().map(|cull| row(cull, &profile.shares))).collect();
        let outcome = Outcome::new(profile.json(&stage.gpu().info().name), table(&rows));
        Ok(conclude(stage.gpu(), &self.picture.inputs, &profile.measurements, outcome))
    }
}

fn row(cull: &Saving, shares: &Shares) -> [String; 7] {
    let [ms, least, most] = [cull.saved_ms, cull.spread_ms[0], cull.spread_ms[1]].map(|ms| format!("{ms:.2}"));
    let [removed, saved] = [shares.of(cull.setting).unwrap_or(0), cull.saved_triangles].map(|count| count.to_string());
    [cull.setting.to_owned(), removed, saved, ms, least, most, cull.verdict().to_owned()]
}
