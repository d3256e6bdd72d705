//! `vgeo export`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use vgeo_container::output::FileKind;
use vgeo_frame::View;
use vgeo_gpu::GpuOptions;
use vgeo_measure::{
    ClusterOfInstance, DrawingFormat, Measurement, MeshFormat, Outlines, check_output, drawn_cut, export_cut,
};

use crate::options::{CameraArgs, PictureArgs, values};
use crate::output::{Outcome, WrongCall};
use crate::progress::watched;
use crate::stage::{conclude, describe, open_drawable, open_view};
use crate::text::{counted, plain};

/// Write the triangles that the GPU drew for a view, in world space, or the outlines of its sections
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo export demo --eye 0,1,4 --target 0,1,0 -o seen.ply
  vgeo export statue.vgeo --set cull.enabled=off --set lod.threshold=4 -o whole.glb
  vgeo export statue.vgeo --section 0,1,0:0,-1,0 -o plan.svg")]
pub struct Export {
    /// The mesh to write, a .ply or a .glb; or the outlines, a .svg or a .dxf
    #[arg(short, long, value_name = "OUT.ply", value_parser = values::path())]
    output: PathBuf,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

impl Export {
    pub fn run(self, gpu: &GpuOptions) -> anyhow::Result<Outcome> {
        if let Some(format) = DrawingFormat::of(&self.output) {
            return self.outlines(format);
        }
        let name = self.output.display();
        let format: MeshFormat = MeshFormat::of(&self.output)
            .ok_or_else(|| WrongCall::new(format_args!("{name}: the name must end in .ply, .glb, .svg or .dxf")))?;
        check_output(&self.output, format.kind(), &self.picture.files())?;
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

    /// It needs no device.
    fn outlines(&self, format: DrawingFormat) -> anyhow::Result<Outcome> {
        self.picture.check()?;
        check_output(&self.output, FileKind::Outlines, &self.picture.files())?;
        let scene = open_drawable(&self.picture.inputs.each, &self.picture)?;
        let view = self.picture.options(&scene, self.camera.camera(&scene, self.picture.size)?)?;
        let outlines = watched(|watcher| Outlines::cut(&scene.world, &view.sections, view.category_mask, watcher))?;
        outlines.save(&self.output, format, scene.annotations.unit)?;
        let text = format!(
            "Wrote {}, {}\n",
            plain(&self.output.display().to_string()),
            counted(outlines.lines.len() as u64, "outline")
        );
        Ok(Outcome::new(json!({ "outlines": outlines.json() }), text).with_warnings())
    }
}
