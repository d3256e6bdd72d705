//! `vgeo export`.

use std::path::PathBuf;

use clap::Args;
use serde_json::Value;
use vgeo_frame::View;
use vgeo_gpu::GpuOptions;
use vgeo_measure::{ClusterOfInstance, Measurement, MeshFormat, check_output, drawn_cut, export_cut};

use crate::options::{CameraArgs, PictureArgs, values};
use crate::output::{Outcome, WrongCall};
use crate::stage::{conclude, describe, open_view};

/// Write the triangles that the GPU drew for a view, in world space
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo export demo --eye 0,1,4 --target 0,1,0 -o seen.ply
  vgeo export statue.vgeo --set cull.enabled=off --set lod.threshold=4 -o whole.glb")]
pub struct Export {
    /// The mesh to write, a .ply or a .glb
    #[arg(short, long, value_name = "OUT.ply", value_parser = values::path())]
    output: PathBuf,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

impl Export {
    pub fn run(self, gpu: &GpuOptions) -> anyhow::Result<Outcome> {
        let name = self.output.display();
        let format: MeshFormat = MeshFormat::of(&self.output)
            .ok_or_else(|| WrongCall::new(format_args!("{name}: the name must end in .ply or .glb")))?;
        check_output(&self.output, format.kind(), &self.picture.inputs.each)?;
        let (mut stage, mut options) = open_view(&self.camera, &self.picture, gpu)?;
        // An impostor has no triangles to write.
        options.settings.far_enabled = false;
        let mut view: View = View::new(options);
        let mut measured = Measurement::take(&mut stage.renderer, &mut stage.scene.world, &mut view, stage.timing)?;
        let cut: Vec<ClusterOfInstance> = drawn_cut(&mut stage.renderer, &view)?;
        let triangles: u64 = export_cut(&stage.scene.world, &cut, format, &self.output)?;
        if triangles == 0 {
            measured.warnings.push(format!("{name}: the mesh is empty, as {}", measured.why_empty()));
        }
        let mut json: Value = measured.json(&stage.gpu().info().name);
        json["triangles_written"] = triangles.into();
        json["empty"] = (triangles == 0).into();
        let outcome: Outcome = describe(&format!("Wrote {name}"), &measured, json);
        Ok(conclude(stage.gpu(), &self.picture.inputs, [&measured], outcome))
    }
}
