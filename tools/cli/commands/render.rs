//! `vgeo render`.

use std::path::PathBuf;

use clap::Args;
use vgeo_container::output::FileKind;
use vgeo_gpu::GpuOptions;
use vgeo_measure::{check_output, save_depth, save_png};

use crate::options::{CameraArgs, PictureArgs, values};
use crate::output::Outcome;
use crate::stage::{conclude, describe, open_view};

/// Draw a picture with no window, once streaming has settled
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo render demo -o demo.png
  vgeo render statue.vgeo --eye -1,2,3 --target 0,1,0 --mode clusters -o clusters.png
  vgeo render demo:scene --camera carving --set lod.threshold=2 --depth z.exr --frames 5 --json -o carving.png")]
pub struct Render {
    /// The picture to write
    #[arg(short, long, value_name = "OUT.png", value_parser = values::file("png"))]
    output: PathBuf,
    /// Also write the distance along the view axis at each pixel, 0 where nothing is, as the f32 channel Z
    #[arg(long, value_name = "OUT.exr", value_parser = values::file("exr"))]
    depth: Option<PathBuf>,
    /// Draw the scene's measurements and notes into it, and a scale bar
    #[arg(long)]
    measurements: bool,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

impl Render {
    pub fn run(self, gpu: &GpuOptions) -> anyhow::Result<Outcome> {
        check_output(&self.output, FileKind::Png, &self.picture.files())?;
        self.depth.iter().try_for_each(|depth| check_output(depth, FileKind::Exr, &self.picture.files()))?;
        let (mut stage, options) = open_view(&self.camera, &self.picture, gpu)?;
        let (_, mut shot) = stage.shoot(&options)?;
        let (name, size) = (self.output.display(), options.size);
        if shot.is_empty() {
            let why: &str = shot.measurement.why_empty();
            shot.measurement.warnings.push(format!("{name}: the picture is empty, as {why}"));
        }
        let outcome: Outcome =
            describe(&format!("Wrote {name}, {}x{}", size[0], size[1]), &shot.measurement, shot.json());
        if self.measurements {
            shot.label(&stage.scene);
        }
        save_png(&self.output, size, &shot.picture)?;
        if let Some(path) = &self.depth {
            save_depth(path, size, shot.depth)?;
        }
        Ok(conclude(stage.gpu(), &self.picture.inputs, [&shot.measurement], outcome))
    }
}
