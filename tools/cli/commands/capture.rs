//! `vgeo capture`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use vgeo_gpu::GpuOptions;
use vgeo_measure::{Captured, FILM, Folder, Pose, Reel, capture, film};

use crate::options::{CompanionArgs, PictureArgs, PoseArgs, values};
use crate::output::Outcome;
use crate::progress::watched;
use crate::stage::{conclude, describe, open_view};
use crate::text::{count, counted, plain, table};

/// Save a picture with all that is needed to repeat it
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo capture demo --size 3840x2160 -o poster
  vgeo capture demo:scene --path walk --steps 3 -o walk
  vgeo capture demo --turntable 8 --video --fps 30 --samples 8 -o film
  vgeo capture statue.vgeo --eye 3,2,4 --target 0,2,0 --bundle -o bug")]
pub struct Capture {
    /// The folder to write, which must be new or empty
    #[arg(short, long, value_name = "DIR", value_parser = values::path())]
    output: PathBuf,
    /// Pack in the pages and textures that the pictures need, so that it replays without its inputs
    #[arg(long)]
    bundle: bool,
    /// Write a film of --path or --turntable, as video.mp4, in place of its pictures
    #[arg(long, requires = "flight", conflicts_with = "bundle")]
    video: bool,
    /// Its frames in each second
    #[arg(long, value_name = "N", default_value = "30", requires = "video", value_parser = clap::value_parser!(u32).range(1..=120))]
    fps: u32,
    /// Draw the scene's measurements and notes into it, and a scale bar
    #[arg(long, requires = "video")]
    measurements: bool,
    #[command(flatten)]
    companions: CompanionArgs,
    #[command(flatten)]
    poses: PoseArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

impl Capture {
    pub fn run(self, gpu: &GpuOptions) -> anyhow::Result<Outcome> {
        let folder: Folder = Folder::create(&self.output)?;
        let (mut stage, options) = open_view(&self.poses.one, &self.picture, gpu)?;
        if self.video {
            let poses = self.poses.frames(&stage.scene, options.camera, self.fps)?;
            let reel = Reel { poses: &poses, fps: self.fps, is_labelled: self.measurements };
            let frames = watched(|watcher| film(&mut stage, &options, reel, folder, watcher))?;
            let settled = frames.iter().all(|frame| frame.settled);
            let json = json!({ "device": stage.gpu().info().name, "settled": settled, "video": FILM, "frames": frames.len(), "fps": self.fps });
            let text = format!(
                "Wrote {}, {}\n",
                plain(&self.output.join(FILM).display().to_string()),
                counted(frames.len() as u64, "frame")
            );
            return Ok(conclude(stage.gpu(), &self.picture.inputs, &frames, Outcome::new(json, text)));
        }
        let poses: Vec<Pose> = self.poses.poses(&stage.scene, options.camera)?;
        let bundle = self.bundle.then(|| self.companions.allowed());
        let shots: Vec<Captured> =
            watched(|watcher| capture(&mut stage, &options, &poses, bundle.as_ref(), folder, watcher))?;

        let listed = shots.iter().map(|shot| {
            let mut json: Value = shot.json.clone();
            (json["name"], json["picture"]) = (shot.name.as_str().into(), shot.picture.as_str().into());
            json
        });
        let (listed, headline): (Value, String) = (listed.collect(), format!("Wrote {}", self.output.display()));
        let outcome: Outcome = if let [only] = &shots[..] {
            let mut json: Value = only.json.clone();
            json["shots"] = listed;
            describe(&headline, &only.measurement, json)
        } else {
            let settled: bool = shots.iter().all(|shot| shot.measurement.settled);
            let json: Value = json!({ "device": stage.gpu().info().name, "settled": settled, "shots": listed });
            Outcome::new(json, format!("{}\n{}", plain(&headline), list(&shots)))
        };
        let empty = shots.iter().find(|shot| shot.empty).map(|shot| {
            let picture: PathBuf = self.output.join(&shot.picture);
            format!("{}: the picture is empty, as {}", picture.display(), shot.measurement.why_empty())
        });
        Ok(conclude(stage.gpu(), &self.picture.inputs, shots.iter().map(|shot| &shot.measurement), outcome)
            .failing(empty))
    }
}

fn list(shots: &[Captured]) -> String {
    let mut rows: Vec<[String; 4]> = vec![["Picture", "Triangles", "Pages", "Time, ms"].map(String::from)];
    rows.extend(shots.iter().map(|Captured { picture, measurement, .. }| {
        let [triangles, pages] = ["triangles_drawn", "pages_needed"].map(|name| count(measurement.counter(name)));
        [picture.clone(), triangles, pages, format!("{:.2}", measurement.frame_ms())]
    }));
    table(&rows)
}
