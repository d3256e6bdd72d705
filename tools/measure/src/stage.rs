//! A scene with a renderer of its own, and the pictures taken of it.

use serde_json::Value;
use vgeo_frame::{Renderer, View, ViewOptions};
use vgeo_gpu::Gpu;

use crate::{MeasureError, Measurement, Pose, Scene, Timing};

/// What every measuring tool works on. It can be sent to another thread.
pub struct Stage {
    /// What is drawn.
    pub scene: Scene,
    /// What draws it.
    pub renderer: Renderer,
    /// How long each picture is waited for, and timed.
    pub timing: Timing,
    gpu: Gpu,
}

/// A picture, read back, with all that it came from and cost.
#[derive(Clone, Debug)]
pub struct Shot {
    /// What was asked for.
    pub options: ViewOptions,
    /// The world's time.
    pub seconds: f64,
    /// The device that drew it.
    pub device: String,
    /// Its counters and times.
    pub measurement: Measurement,
    /// For each terrain, how long its tiles took.
    pub terrain: Vec<Value>,
    /// RGBA8 in sRGB, top row first.
    pub picture: Vec<u8>,
    /// The distance along the view axis at each pixel, or 0.
    pub depth: Vec<f32>,
}

impl Stage {
    /// A stage whose pool is empty.
    pub fn new(gpu: &Gpu, scene: Scene) -> Result<Self, MeasureError> {
        Ok(Self { scene, renderer: Renderer::new(gpu)?, timing: Timing::default(), gpu: gpu.clone() })
    }

    /// The device that it draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Draws a view that has no history until it settles, times it, and reads it back.
    pub fn shoot(&mut self, options: &ViewOptions) -> Result<(View, Shot), MeasureError> {
        self.shoot_with(options, self.timing)
    }

    /// The same for a picture that is only held against others.
    pub(crate) fn shoot_untimed(&mut self, options: &ViewOptions) -> Result<(View, Shot), MeasureError> {
        self.shoot_with(options, Timing { frames: 1, ..self.timing })
    }

    fn shoot_with(&mut self, options: &ViewOptions, timing: Timing) -> Result<(View, Shot), MeasureError> {
        let mut view: View = View::new(options.clone());
        let measurement = Measurement::take(&mut self.renderer, &mut self.scene.world, &mut view, timing)?;
        self.read(&view, measurement).map(|shot| (view, shot))
    }

    /// Slots for such a picture: enough for every page of the scene, up to 1 GiB.
    pub(crate) fn roomy_slots(&self) -> u32 {
        let pages: u64 = self.scene.world.models().map(|(_, container)| u64::from(container.page_count())).sum();
        (pages + pages / 4).min(16_384) as u32
    }

    /// What is not culled needs more room. A pool whose size the user chose stays as it is.
    pub(crate) fn with_room(&self, options: &ViewOptions) -> ViewOptions {
        let mut options = options.clone();
        if options.settings.stream_slots == self.scene.default_settings().stream_slots {
            options.settings.stream_slots = options.settings.stream_slots.max(self.roomy_slots());
        }
        options
    }

    /// Puts the world at a pose's time, and gives `options` as seen from there.
    pub(crate) fn go_to(&mut self, pose: &Pose, options: &ViewOptions) -> ViewOptions {
        self.scene.world.set_time(pose.seconds);
        let mut options: ViewOptions = options.clone();
        options.camera = pose.camera;
        options
    }

    pub(crate) fn read(&mut self, view: &View, mut measurement: Measurement) -> Result<Shot, MeasureError> {
        measurement.warnings.extend(self.scene.warnings());
        Ok(Shot {
            options: view.options.clone(),
            seconds: self.scene.world.time(),
            device: self.gpu.info().name.clone(),
            measurement,
            terrain: crate::terrain::json(&self.scene.world),
            picture: self.renderer.read_picture(view)?,
            depth: self.renderer.read_depth(view)?,
        })
    }
}

impl Shot {
    /// The pixels that show a surface.
    pub(crate) fn covered_pixels(&self) -> usize {
        self.depth.iter().filter(|&&depth| depth != 0.0).count()
    }

    /// Whether it shows nothing.
    pub fn is_empty(&self) -> bool {
        self.covered_pixels() == 0
    }

    /// The object that `vgeo render --json` prints.
    pub fn json(&self) -> Value {
        let mut json: Value = self.measurement.json(&self.device);
        json["size"] = self.options.size.as_slice().into();
        json["covered_pixels"] = self.covered_pixels().into();
        json["terrain"] = self.terrain.as_slice().into();
        json["empty"] = self.is_empty().into();
        json
    }
}
