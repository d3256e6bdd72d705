//! Where to look from, for the commands that can take several pictures.

use clap::Args;
use vgeo_measure::{MeasureError, Pose, Scene};
use vgeo_scene::Camera;

use super::CameraArgs;

const OF_ONE_CAMERA: [&str; 6] = ["camera", "eye", "target", "up", "fov", "ortho"];

#[derive(Args)]
pub struct PoseArgs {
    #[command(flatten)]
    pub one: CameraArgs,
    /// Look from each of the scene's cameras
    #[arg(long, conflicts_with_all = OF_ONE_CAMERA, conflicts_with = "path")]
    all_cameras: bool,
    /// Look from even steps along one of the scene's paths, as its time passes
    #[arg(long, value_name = "NAME", conflicts_with_all = OF_ONE_CAMERA)]
    path: Option<String>,
    /// Steps along that path [default: 12 from each camera to the next]
    #[arg(long, value_name = "N", requires = "path", value_parser = clap::value_parser!(u32).range(1..=Pose::MAX_STEPS.into()))]
    steps: Option<u32>,
}

impl PoseArgs {
    /// `camera` is the one that [`Self::one`] gives.
    pub fn poses(&self, scene: &Scene, camera: Camera) -> Result<Vec<Pose>, MeasureError> {
        match &self.path {
            Some(path) => Pose::along(scene, path, self.steps),
            None if self.all_cameras => Ok(Pose::of_cameras(scene)),
            None => Ok(vec![Pose { name: self.one.name().to_owned(), camera, seconds: scene.world.time() }]),
        }
    }
}
