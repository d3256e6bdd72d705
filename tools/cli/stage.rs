//! What every command that draws starts with: its inputs, a device and a renderer.

use std::thread;

use serde_json::Value;
use vgeo_frame::{Renderer, View};
use vgeo_gpu::{Gpu, GpuOptions};
use vgeo_measure::{Measurement, Scene};

use crate::options::{CameraArgs, PictureArgs};
use crate::output::{Outcome, warn};
use crate::progress::open_scene;
use crate::text::{count, plain, table};

pub struct Stage {
    pub scene: Scene,
    pub renderer: Renderer,
    gpu: Gpu,
}

impl Stage {
    /// The device opens while the inputs do. If both fail, the input's error is the one given.
    pub fn open(picture: &PictureArgs, options: &GpuOptions) -> anyhow::Result<Self> {
        picture.check()?;
        let start = || -> anyhow::Result<(Renderer, Gpu)> {
            let gpu: Gpu = Gpu::new(options)?;
            Ok((Renderer::new(&gpu)?, gpu))
        };
        let (scene, started) = thread::scope(|scope| {
            let starting = scope.spawn(start);
            (open_scene(&picture.inputs), starting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (mut scene, (renderer, gpu)) = (scene?, started?);
        scene.world.set_time(picture.time);
        Ok(Self { scene, renderer, gpu })
    }

    pub fn device(&self) -> &str {
        &self.gpu.info().name
    }

    /// Draws one still view until it settles.
    pub fn draw(&mut self, camera: &CameraArgs, picture: &PictureArgs) -> anyhow::Result<(View, Measurement)> {
        let mut view: View = View::new(picture.options(&self.scene, camera.camera(&self.scene, picture.size)?)?);
        let measured = Measurement::take(&mut self.renderer, &mut self.scene.world, &mut view, picture.timing())?;
        Ok((view, measured))
    }

    /// Gives a measurement's warnings, and fails if it did not settle or the validation layer spoke.
    pub fn conclude(&self, picture: &PictureArgs, measured: &Measurement, json: Value, text: String) -> Outcome {
        measured.warnings.iter().for_each(|warning| warn(warning));
        let unsettled: Option<String> = (!measured.settled).then(|| {
            let cause: String = match measured.counter("pages_failed") {
                0 => format!("within --timeout {}", picture.timing().timeout.as_secs_f64()),
                _ => "as pages could not be read".into(),
            };
            format!("{}: streaming did not settle {cause}, so the result is coarser than asked", picture.inputs.join(", "))
        });
        let messages: usize = self.gpu.validation_messages().len();
        let invalid: Option<String> = (messages > 0).then(|| format!("messages from the validation layer: {messages}"));
        Outcome::new(json, text).failing(unsettled).failing(invalid)
    }

    /// A still view's main numbers, for people.
    pub fn describe(&self, headline: &str, measured: &Measurement) -> String {
        let counters = |names: &[(&str, &str)]| -> String {
            let parts = names.iter().map(|(key, label)| format!("{} {label}", count(measured.counter(key))));
            parts.collect::<Vec<String>>().join(", ")
        };
        let times: Vec<String> = measured.ms.iter().map(|(name, ms)| format!("{name} {ms:.2}")).collect();
        let drawn = [("triangles_drawn", "triangles"), ("clusters_drawn", "clusters"), ("instances_drawn", "instances")];
        let culled = [
            ("culled_sphere", "by sphere"),
            ("culled_box", "by box"),
            ("culled_backface", "by back face"),
            ("culled_occlusion", "by occlusion"),
            ("culled_distance", "by distance"),
        ];
        let pages = [("pages_needed", "needed"), ("pages_resident", "resident"), ("pages_fetched", "fetched")];
        let rows: [(&str, String); 6] = [
            ("Device", self.device().into()),
            ("Threshold", format!("{} px", measured.threshold_used)),
            ("Drawn", counters(&drawn)),
            ("Culled", counters(&culled)),
            ("Pages", counters(&pages)),
            ("Time, ms", times.join(", ")),
        ];
        format!("{}\n{}", plain(headline), table(&rows.map(|(name, value)| [name.to_owned(), value])))
    }
}
