//! Where to look from, for the commands that can take several pictures.

use std::time::Duration;

use clap::Args;
use vgeo_measure::{MeasureError, Pose, Scene};
use vgeo_scene::Camera;

use super::{CameraArgs, values};

const OF_ONE_CAMERA: [&str; 6] = ["camera", "eye", "target", "up", "fov", "ortho"];

#[derive(Args)]
pub struct PoseArgs {
    #[command(flatten)]
    pub one: CameraArgs,
    /// Look from each of the scene's cameras
    #[arg(long, conflicts_with_all = OF_ONE_CAMERA, conflicts_with = "path")]
    all_cameras: bool,
    /// Look from even steps along one of the scene's paths, as its time passes
    #[arg(long, value_name = "NAME", group = "flight", conflicts_with_all = OF_ONE_CAMERA)]
    path: Option<String>,
    /// Look from even steps once round the camera's target, in this time
    #[arg(long, value_name = "SECONDS", conflicts_with = "all_cameras", group = "flight", value_parser = values::duration)]
    turntable: Option<Duration>,
    /// Steps along that path or round [default: 12 from each camera to the next; 36 round]
    #[arg(long, value_name = "N", requires = "flight", value_parser = clap::value_parser!(u32).range(1..=Pose::MAX_STEPS.into()))]
    steps: Option<u32>,
}

impl PoseArgs {
    /// `camera` is the one that [`Self::one`] gives.
    pub fn poses(&self, scene: &Scene, camera: Camera) -> Result<Vec<Pose>, MeasureError> {
        self.poses_in(scene, camera, self.steps)
    }

    /// The same for a film, which has a step for each of its frames unless `--steps` says otherwise.
    pub fn frames(&self, scene: &Scene, camera: Camera, fps: u32) -> Result<Vec<Pose>, MeasureError> {
        let of_path = self.path.as_ref().map(|name| scene.path(name)).transpose()?.map(|path| path.seconds());
        let seconds = of_path.or(self.turntable.map(|time| time.as_secs_f64())).unwrap_or(0.0);
        let frames = self.steps.map_or_else(|| Pose::frames_in(seconds, fps), Ok)?;
        self.poses_in(scene, camera, Some(frames))
    }

    fn poses_in(&self, scene: &Scene, camera: Camera, steps: Option<u32>) -> Result<Vec<Pose>, MeasureError> {
        match (&self.path, self.turntable) {
            (Some(path), _) => Pose::along(scene, path, steps),
            (_, Some(time)) => Ok(Pose::round(&camera, [scene.world.time(), time.as_secs_f64()], steps.unwrap_or(36))),
            _ if self.all_cameras => Ok(Pose::of_cameras(scene)),
            _ => Ok(vec![Pose { name: self.one.name().to_owned(), camera, seconds: scene.world.time() }]),
        }
    }
}
