//! `vgeo render`.

use std::path::PathBuf;

use clap::Args;
use serde_json::Value;
use vgeo_gpu::GpuOptions;
use vgeo_measure::{save_depth, save_png};

use crate::options::{CameraArgs, PictureArgs, check_output, values};
use crate::output::Outcome;
use crate::stage::Stage;

/// Draw a picture with no window, once streaming has settled
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo render demo -o demo.png
  vgeo render statue.vgeo --eye -1,2,3 --target 0,1,0 --mode clusters -o clusters.png
  vgeo render hall.toml --camera close --set lod.threshold=0 --depth z.exr --frames 20 --json -o close.png")]
pub struct Render {
    /// The picture to write
    #[arg(short, long, value_name = "OUT.png", value_parser = values::file("png"))]
    output: PathBuf,
    /// Also write the distance along the view axis at each pixel, 0 where nothing is, as the f32 channel Z
    #[arg(long, value_name = "OUT.exr", value_parser = values::file("exr"))]
    depth: Option<PathBuf>,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

impl Render {
    pub fn run(self, gpu: &GpuOptions) -> anyhow::Result<Outcome> {
        self.camera.check()?;
        self.depth.iter().chain([&self.output]).try_for_each(|output| check_output(output, []))?;
        let mut stage: Stage = Stage::open(&self.picture, gpu)?;
        let (view, mut measured) = stage.draw(&self.camera, &self.picture)?;
        let (size, depth): ([u32; 2], Vec<f32>) = (self.picture.size, stage.renderer.read_depth(&view)?);
        let covered: usize = depth.iter().filter(|&&depth| depth != 0.0).count();
        save_png(&self.output, size, &stage.renderer.read_picture(&view)?)?;
        if let Some(path) = &self.depth {
            save_depth(path, size, depth)?;
        }
        if covered == 0 {
            measured.warnings.push(format!("{}: the picture is empty, as no surface is in view", self.output.display()));
        }
        let mut json: Value = measured.json(stage.device());
        json["size"] = size.as_slice().into();
        json["covered_pixels"] = covered.into();
        json["empty"] = (covered == 0).into();
        let text: String = stage.describe(&format!("Wrote {}, {}x{}", self.output.display(), size[0], size[1]), &measured);
        Ok(stage.conclude(&self.picture, &measured, json, text))
    }
}
