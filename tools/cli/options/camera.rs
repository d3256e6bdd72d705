//! Where to look from.

use clap::Args;
use glam::DVec3;
use vgeo_measure::{MeasureError, Scene};
use vgeo_scene::{Camera, Projection};

use super::values;
use crate::output::WrongCall;

/// A camera by name or by pose. With neither, the whole input is framed.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "View (with none, the whole input is framed)")]
pub struct CameraArgs {
    /// One of the scene's cameras
    #[arg(long, value_name = "NAME", conflicts_with_all = ["eye", "target", "up", "fov", "ortho"])]
    camera: Option<String>,
    /// Where the camera stands
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true, requires = "target")]
    eye: Option<DVec3>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true, requires = "eye")]
    target: Option<DVec3>,
    /// Which way is up [default: 0,1,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    up: Option<DVec3>,
    /// The vertical field of view [default: 50]
    #[arg(long, value_name = "DEGREES", value_parser = values::number, allow_hyphen_values = true)]
    fov: Option<f64>,
    /// Look orthographically, at a picture this many world units high
    #[arg(long, value_name = "HEIGHT", value_parser = values::number, allow_hyphen_values = true, conflicts_with = "fov")]
    ortho: Option<f64>,
}

impl CameraArgs {
    /// Reads a camera's name, or its flags as one word: `eye=X,Y,Z:target=X,Y,Z[:up=X,Y,Z][:fov=50|:ortho=HEIGHT]`.
    pub fn parse_word(text: &str) -> Result<Self, String> {
        if !text.starts_with("eye=") {
            return Ok(Self { camera: Some(text.to_owned()), ..Self::default() });
        }
        let mut pose: Self = Self::default();
        for part in text.split(':') {
            match part.split_once('=') {
                Some(("eye", value)) => pose.eye = Some(values::point(value)?),
                Some(("target", value)) => pose.target = Some(values::point(value)?),
                Some(("up", value)) => pose.up = Some(values::point(value)?),
                Some(("fov", value)) => pose.fov = Some(values::number(value)?),
                Some(("ortho", value)) => pose.ortho = Some(values::number(value)?),
                _ => return Err(format!("'{part}' is none of eye=, target=, up=, fov= and ortho=")),
            }
        }
        if pose.target.is_none() || pose.fov.and(pose.ortho).is_some() {
            return Err("a pose takes eye= and target=, and at most one of fov= and ortho=".into());
        }
        pose.check().map_err(|wrong| wrong.to_string())?;
        Ok(pose)
    }

    /// What reports call it.
    pub fn name(&self) -> &str {
        self.camera.as_deref().unwrap_or(if self.eye.is_some() { "given" } else { "framed" })
    }

    /// Refuses a pose that gives no picture, which needs no input to be opened.
    pub fn check(&self) -> Result<(), WrongCall> {
        self.pose().check().map_err(WrongCall::new)
    }

    /// The camera, for a picture of this size.
    pub fn camera(&self, scene: &Scene, [width, height]: [u32; 2]) -> Result<Camera, MeasureError> {
        if let Some(name) = &self.camera {
            return scene.camera(name);
        }
        let pose: Camera = self.pose();
        Ok(match scene.world.extent().filter(|_| self.eye.is_none()) {
            Some(bounds) => {
                Camera { projection: pose.projection, ..pose.framed(bounds, f64::from(width) / f64::from(height)) }
            }
            None => pose,
        })
    }

    /// With no eye, it looks from the front, a little above and to the right, whichever way is up.
    fn pose(&self) -> Camera {
        let up: DVec3 = self.up.unwrap_or(DVec3::Y);
        let usual: Camera = Camera::framing([DVec3::NEG_ONE, DVec3::ONE], 1.0);
        let turned: DVec3 = glam::DQuat::from_rotation_arc(DVec3::Y, up.normalize_or(DVec3::Y)) * usual.eye;
        let projection: Projection = match (self.fov, self.ortho) {
            (Some(fov_degrees), _) => Projection::Perspective { fov_degrees },
            (_, Some(height)) => Projection::Orthographic { height },
            _ => Projection::default(),
        };
        Camera { eye: self.eye.unwrap_or(turned), target: self.target.unwrap_or(usual.target), up, projection }
    }
}
