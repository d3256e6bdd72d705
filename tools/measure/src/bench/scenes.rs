//! The benchmark's scenes, each with a camera and a closed path for it.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec3;
use vgeo_container::Container;
use vgeo_scene::{Camera, Grid, Model, Object, ObjectId};

use crate::{MeasureError, Scene, Watcher};

/// A scene of the benchmark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BenchScene {
    /// The panel from so near that it fills the picture.
    Close,
    /// All of the panel.
    Whole,
    /// 15×15×15 panels.
    Crowd,
    /// 1,000×1,000 urns, from just above them.
    Million,
    /// The island, from its shore.
    Terrain,
    /// 100×100 urns, from the place of [`Self::Million`].
    TenThousand,
    /// The mouth of the demo's cave, which is also edited.
    Caves,
    /// The same in blocks.
    Blocks,
}

/// A scene that is ready to draw.
pub(super) struct Set {
    pub scene: Scene,
    pub camera: Camera,
    /// The radius of the camera's path.
    sway: f64,
}

impl BenchScene {
    /// All of them, in the order that they run.
    pub const ALL: &[Self] = &[
        Self::Close,
        Self::Whole,
        Self::Crowd,
        Self::Million,
        Self::Terrain,
        Self::TenThousand,
        Self::Caves,
        Self::Blocks,
    ];

    /// Its name on the command line and in JSON.
    pub fn word(self) -> &'static str {
        match self {
            Self::Close => "close",
            Self::Whole => "whole",
            Self::Crowd => "crowd",
            Self::Million => "million",
            Self::Terrain => "terrain",
            Self::TenThousand => "ten-thousand",
            Self::Caves => "caves",
            Self::Blocks => "blocks",
        }
    }

    /// Whether it repeats the [`model`](super::Bench::model), if there is one.
    pub fn takes_a_model(self) -> bool {
        matches!(self, Self::Crowd | Self::Million | Self::TenThousand)
    }
}

impl Set {
    pub fn close(panel: Arc<Container>) -> Result<Self, MeasureError> {
        Self::of(panel.into(), [1; 3], 1.0, [[0.065, 0.035, 0.085], [0.065, 0.035, 0.0]], 0.1)
    }

    pub fn whole(panel: Arc<Container>) -> Result<Self, MeasureError> {
        Self::of(panel.into(), [1; 3], 1.0, [[0.0, 0.0, 1.98], [0.0; 3]], 0.3)
    }

    pub fn crowd(model: Model) -> Result<Self, MeasureError> {
        Self::of(model, [15; 3], 1.25, [[1.2, 1.6, 12.0], [0.0; 3]], 1.5)
    }

    pub fn field(model: Model, side: u32) -> Result<Self, MeasureError> {
        Self::of(model, [side, 1, side], 1.6, [[0.2, 2.0, 0.4], [6.0, -0.4, -40.0]], 3.0)
    }

    pub fn terrain(source: &str, camera: &str, watcher: Watcher<'_>) -> Result<Self, MeasureError> {
        let scene: Scene = Scene::open(&[source], watcher)?;
        Ok(Self { camera: scene.camera(camera)?, scene, sway: 10.0 })
    }

    /// Copies that lie `spacing` times the model's longest side apart. The camera is in those steps, from their middle.
    fn of(model: Model, count: [u32; 3], spacing: f64, camera: [[f64; 3]; 2], sway: f64) -> Result<Self, MeasureError> {
        let (mut scene, name): (Scene, String) = (Scene::default(), model.name().to_owned());
        let refused = |cause| MeasureError::Refused { place: name.clone(), cause };
        let one: Object = Object::new(scene.world.add_model(model));
        let id: ObjectId = scene.world.add(one.clone()).map_err(refused)?;
        let empty = || MeasureError::Impossible(format!("{name}: only a mesh or a container can be repeated"));
        let [lower, upper]: [DVec3; 2] = scene.world.bounds().ok_or_else(empty)?;
        let step: f64 = spacing * (upper - lower).max_element();
        let grid = Grid { count, spacing: DVec3::splat(step) };
        scene.world.replace(id, Object { grid, ..one }).map_err(refused)?;
        let [eye, target]: [DVec3; 2] = camera.map(|point| lower.midpoint(upper) + DVec3::from(point) * step);
        Ok(Self { scene, camera: Camera::looking_at(eye, target), sway: sway * step })
    }

    /// The path, for fractions of a lap: the eye swings to each side, and the target half as far, so that the view
    /// both slides and turns.
    pub fn path(&self) -> impl Fn(f64) -> Camera + use<> {
        let (camera, right): (Camera, DVec3) = (self.camera, self.camera.basis().x_axis * self.sway);
        move |lap: f64| {
            let aside: DVec3 = right * (lap * TAU).sin();
            Camera { eye: camera.eye + aside, target: camera.target + aside / 2.0, ..camera }
        }
    }
}
