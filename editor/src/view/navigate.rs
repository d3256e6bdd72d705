//! The ways that a camera moves.

use glam::{DMat3, DQuat, DVec3};
use vgeo_scene::{Camera, Projection};

use crate::document::Document;
use crate::state::State;
use crate::viewing::Playhead;

/// Short of the poles, where a turntable would flip.
const STEEPEST: f64 = 89.9_f64.to_radians();

/// Turns about a point like a turntable: by radians to the right, and upwards.
pub fn orbit(camera: Camera, about: DVec3, [yaw, pitch]: [f64; 2]) -> Camera {
    let (basis, up): (DMat3, DVec3) = (camera.basis(), camera.up.normalize());
    let elevation: f64 = basis.z_axis.dot(up).clamp(-1.0, 1.0).asin();
    let rise: f64 = (elevation + pitch).clamp(-STEEPEST, STEEPEST) - elevation;
    let turn: DQuat = DQuat::from_axis_angle(up, yaw) * DQuat::from_axis_angle(basis.x_axis, -rise);
    Camera { eye: about + turn * (camera.eye - about), target: about + turn * (camera.target - about), ..camera }
}

pub fn shift(camera: Camera, by: DVec3) -> Camera {
    Camera { eye: camera.eye + by, target: camera.target + by, ..camera }
}

/// The same picture, with the target as deep as a point.
pub fn focused(camera: Camera, on: DVec3) -> Camera {
    let back: DVec3 = camera.basis().z_axis;
    let depth: f64 = (camera.eye - on).dot(back);
    if depth > 0.0 { Camera { target: camera.eye - back * depth, ..camera } } else { camera }
}

/// The active camera, with its target moved out to what it shows if it is far short of that. Zooming up to a surface
/// leaves it so once the camera has turned away or passed through.
pub fn refocused(state: &State) -> Camera {
    const SAMPLES: u8 = 9;
    const FAR_SHORT: f64 = 4.0;
    let (camera, half) = (state.viewing.camera(), state.viewing.active);
    let (back, picture) = (camera.basis().z_axis, state.frame.as_ref().and_then(|frame| frame.pictures.get(half)));
    let places = (0..SAMPLES * SAMPLES)
        .map(|nth| [nth % SAMPLES, nth / SAMPLES].map(|it| (f32::from(it) + 0.5) / f32::from(SAMPLES)));
    // A picture that stays on the device has no depth here, but the surface under the pointer is known.
    let probed = state.probed.filter(|probed| probed.half == half).and_then(|probed| probed.point);
    let seen = places.filter_map(|at| picture?.point_at(at)).chain(probed);
    let mut depths: Vec<_> = seen.map(|point| (camera.eye - point).dot(back)).collect();
    depths.sort_by(f64::total_cmp);
    let to_middle = || state.bounds().map(|[min, max]| camera.eye.distance(min.midpoint(max)));
    match depths.get(depths.len() / 2).copied().or_else(to_middle) {
        Some(depth) if !camera.is_orthographic() && depth > camera.eye.distance(camera.target) * FAR_SHORT => {
            focused(camera, camera.eye - back * depth)
        }
        _ => camera,
    }
}

/// Brings a point `factor` times as far, and keeps it where it is in the picture.
pub fn zoom(camera: Camera, towards: DVec3, factor: f64) -> Camera {
    let camera: Camera = focused(camera, towards);
    let sideways: DVec3 = (towards - camera.target) * (1.0 - factor);
    match camera.projection {
        Projection::Orthographic { height } => {
            Camera { projection: Projection::Orthographic { height: height * factor }, ..shift(camera, sideways) }
        }
        Projection::Perspective { .. } => {
            Camera { eye: towards + (camera.eye - towards) * factor, target: camera.target + sideways, ..camera }
        }
    }
}

pub fn from_side(camera: Camera, side: DVec3) -> Camera {
    Camera { eye: camera.target + side * camera.eye.distance(camera.target), up: DVec3::Y, ..camera }
}

/// Switches between perspective and orthographic, keeping the size of things at the target.
pub fn with_other_lens(camera: Camera) -> Camera {
    let height_at_one = |projection: Projection| 1.0 / Camera { projection, ..camera }.focal_px(1);
    match camera.projection {
        Projection::Perspective { .. } => {
            let height: f64 = camera.eye.distance(camera.target) * height_at_one(camera.projection);
            Camera { projection: Projection::Orthographic { height }, ..camera }
        }
        Projection::Orthographic { height } => {
            let eye: DVec3 = camera.target + camera.basis().z_axis * height / height_at_one(Projection::default());
            Camera { eye, projection: Projection::default(), ..camera }
        }
    }
}

pub fn on_path(document: &Document, head: Playhead) -> Option<Camera> {
    let path = document.paths.get(head.path)?;
    let camera = path.flight(&document.cameras).ok()?.at(head.seconds)?;
    let mut ups =
        document.cameras.iter().filter(|named| path.cameras.contains(&named.name)).map(|named| named.camera.up);
    let up = ups.next()?;
    // A flight leans its up with the view; orbiting from there should still turn about the vertical.
    Some(if ups.all(|other| other == up) { Camera { up, ..camera } } else { camera })
}
