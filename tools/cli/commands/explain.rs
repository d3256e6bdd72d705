//! `vgeo explain`.

use anyhow::bail;
use clap::{ArgGroup, Args};
use serde_json::Value;
use vgeo_container::PageId;
use vgeo_frame::View;
use vgeo_gpu::GpuOptions;
use vgeo_measure::{Explanation, Measurement, Subject, explain};

use crate::options::{CameraArgs, PictureArgs, values};
use crate::output::{Outcome, WrongCall};
use crate::stage::{conclude, open_view};
use crate::text::plain;

/// Say what was drawn or culled at a pixel, or of an object, and by which test
#[derive(Args)]
#[command(group = ArgGroup::new("subject").required(true).args(["pixel", "object", "cluster"]))]
#[command(after_help = "\
Examples:
  vgeo explain demo --pixel 640,300
  vgeo explain demo:scene --camera aisle --object satellite
  vgeo explain demo:scene --camera aisle --cull-camera carving --pixel 200,410")]
pub struct Explain {
    /// A pixel, counted from 0,0 at the top left
    #[arg(long, value_name = "X,Y", value_parser = values::indices::<2>, allow_hyphen_values = true)]
    pixel: Option<[u32; 2]>,
    /// The objects of this name; a container or a mesh is named after its file
    #[arg(long, value_name = "NAME")]
    object: Option<String>,
    /// One cluster, as another explanation or an audit names it
    #[arg(long, value_name = "INSTANCE,PAGE,CLUSTER", value_parser = values::indices::<3>)]
    cluster: Option<[u32; 3]>,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

impl Explain {
    pub fn run(self, gpu: &GpuOptions) -> anyhow::Result<Outcome> {
        let [width, height]: [u32; 2] = self.picture.size;
        if let Some([x, y]) = self.pixel.filter(|&[x, y]| x >= width || y >= height) {
            bail!(WrongCall::new(format_args!("pixel {x},{y} is outside a picture of {width}x{height}")));
        }
        let (mut stage, options) = open_view(&self.camera, &self.picture, gpu)?;
        let subject: Subject = match (self.pixel, self.cluster) {
            (Some(pixel), _) => Subject::Pixel(pixel),
            (_, Some([instance, page, cluster])) => {
                Subject::Cluster((instance, PageId(page), cluster.try_into().unwrap_or(u16::MAX)))
            }
            _ => Subject::Objects(stage.scene.objects_named(self.object.as_deref().unwrap_or_default())?),
        };
        let mut view: View = View::new(options);
        let measured = Measurement::take(&mut stage.renderer, &mut stage.scene.world, &mut view, stage.timing)?;
        let explanation: Explanation = explain(&mut stage.renderer, &stage.scene.world, &view, &subject)?;

        let mut text: String = plain(&explanation.summary) + "\n";
        for chain in &explanation.chains {
            text += &format!("\n{}: {}\n", plain(&chain.title), chain.outcome());
            text.extend(
                chain
                    .decisions
                    .iter()
                    .map(|it| format!("  {}  {}\n", if it.passed { "pass" } else { "STOP" }, it.sentence)),
            );
        }
        let mut json: Value = explanation.json();
        json["view"] = measured.json(&stage.gpu().info().name);
        Ok(conclude(stage.gpu(), &self.picture.inputs, [&measured], Outcome::new(json, text)))
    }
}
