//! `vgeo replay`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use vgeo_container::Location;
use vgeo_gpu::{Gpu, GpuOptions};
use vgeo_measure::{Capture, Folder, Timing};

use crate::options::values;
use crate::output::Outcome;
use crate::progress::watched;
use crate::stage::conclude;
use crate::text::plain;

/// Draw a capture or a comparison again, and say what changed
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo replay bug
  vgeo replay bug -o what-changed")]
pub struct Replay {
    /// A folder that `capture` or `compare` wrote
    #[arg(value_name = "DIR", value_parser = values::path())]
    capture: PathBuf,
    /// A new folder for the pictures that differ, as they now are, with their FLIP heat maps
    #[arg(short, long, value_name = "DIR", value_parser = values::path())]
    output: Option<PathBuf>,
    /// The whole address of an input that the capture holds without its query or password; once for each
    #[arg(long, value_name = "URL")]
    url: Vec<Location>,
    /// The longest wait for a server, and for streaming to settle
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = values::duration)]
    timeout: Duration,
}

impl Replay {
    pub fn run(self, gpu: &GpuOptions) -> anyhow::Result<Outcome> {
        let capture: Capture =
            watched(|watcher| Capture::open_signed(&self.capture, &self.url, Some(self.timeout), watcher))?;
        let folder: Option<Folder> = self.output.as_deref().map(Folder::create).transpose()?;
        let (gpu, timing) = (Gpu::new(gpu)?, Timing { timeout: self.timeout, frames: 1 });
        let replay: vgeo_measure::Replay = watched(|watcher| capture.replay(&gpu, timing, folder, watcher))?;

        let name: String = self.capture.display().to_string();
        let mut text: String = replay.differences.iter().map(|difference| plain(difference) + "\n").collect();
        if replay.is_same() {
            text += &format!("{}: every pixel is as it was; pictures drawn: {}\n", plain(&name), replay.shots.len());
        }
        let failure: Option<String> =
            (!replay.is_same()).then(|| format!("{name}: the picture is not the one that was captured"));
        let outcome: Outcome = Outcome::new(replay.json(&gpu.info().name), text).failing(failure);
        Ok(conclude(&gpu, &name, replay.shots.iter().map(|shot| &shot.measurement), outcome))
    }
}
