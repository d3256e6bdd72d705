//! Where and when pictures are taken: from cameras, along a path, or round a model.

use glam::DQuat;
use vgeo_scene::Camera;

use crate::{MeasureError, Scene};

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

    /// Poses once round a camera's target, about its up. The last stops a step short, so that a film of them loops.
    pub fn round(camera: &Camera, [start, seconds]: [f64; 2], steps: u32) -> Vec<Self> {
        let pose = |step: u32| {
            let part = f64::from(step) / f64::from(steps);
            let turn = DQuat::from_axis_angle(camera.up.normalize(), part * std::f64::consts::TAU);
            let camera = Camera { eye: camera.target + turn * (camera.eye - camera.target), ..*camera };
            Self { name: format!("{step:05}"), camera, seconds: start + part * seconds }
        };
        (0..steps).map(pose).collect()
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

pub(crate) fn require_poses(poses: &[Pose]) -> Result<(), MeasureError> {
    let none =
        || MeasureError::Impossible("there is no camera to look from; a scene file gives them as [[camera]]".into());
    (!poses.is_empty()).then_some(()).ok_or_else(none)
}
