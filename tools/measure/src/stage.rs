//! A scene with a renderer of its own, and the pictures taken of it.

use serde_json::Value;
use vgeo_frame::{Renderer, View, ViewOptions};
use vgeo_gpu::Gpu;
use vgeo_scene::Camera;

use crate::{MeasureError, Measurement, Scene, Timing};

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

/// Where and when a picture is taken.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    /// What reports call it.
    pub name: String,
    /// Where it looks from.
    pub camera: Camera,
    /// The world's time.
    pub seconds: f64,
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

impl Pose {
    /// The most poses along a path.
    pub const MAX_STEPS: u32 = 100_000;
    /// Steps from each of a path's cameras to the next, unless a number is asked for.
    const STEPS_PER_LEG: usize = 12;

    /// Each of a scene's cameras, at its present time.
    pub fn of_cameras(scene: &Scene) -> Vec<Self> {
        let seconds: f64 = scene.world.time();
        scene.cameras.iter().map(|named| Self { name: named.name.clone(), camera: named.camera, seconds }).collect()
    }

    /// Poses at even times along a scene's path, from its first camera to its last, starting at the present time.
    /// In a loop the last stops a step short of the first.
    pub fn along(scene: &Scene, path: &str, steps: Option<u32>) -> Result<Vec<Self>, MeasureError> {
        let path = scene.path(path)?;
        let flight = path.flight(&scene.cameras).map_err(|name| MeasureError::unknown_name("camera", name, &[]))?;
        let (legs, last) = (path.cameras.len().saturating_sub((!path.is_loop).into()), usize::from(!path.is_loop));
        let steps =
            steps.map_or(legs * Self::STEPS_PER_LEG + last, |steps| steps as usize).min(Self::MAX_STEPS as usize);
        let pose = |step: usize| {
            let seconds = path.seconds() * step as f64 / (steps - last).max(1) as f64;
            Some(Self {
                name: format!("{step:05}"),
                camera: flight.at(seconds)?,
                seconds: scene.world.time() + seconds,
            })
        };
        Ok((0..steps).filter_map(pose).collect())
    }

    /// The frames of a film that lasts so long.
    pub fn frames_in(seconds: f64, fps: u32) -> Result<u32, MeasureError> {
        match ((seconds * f64::from(fps)).round() as u32).max(1) {
            frames @ ..=Self::MAX_STEPS => Ok(frames),
            frames => {
                Err(MeasureError::Impossible(format!("a film has at most {} frames, not {frames}", Self::MAX_STEPS)))
            }
        }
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

pub(crate) fn require_poses(poses: &[Pose]) -> Result<(), MeasureError> {
    let none =
        || MeasureError::Impossible("there is no camera to look from; a scene file gives them as [[camera]]".into());
    (!poses.is_empty()).then_some(()).ok_or_else(none)
}
