//! The numbers that a cut starts from, which the renderer and the reference cut must round alike.

use glam::{DMat3, DVec3, Vec3, Vec4};

use crate::{Camera, World};

/// The depth of the near plane. With reversed depth a small one costs no precision.
pub fn near(camera: &Camera, world: &World) -> f64 {
    if camera.is_orthographic() { 0.0 } else { 1e-4 * camera.eye.distance(camera.target).min(world.typical_size()) }
}

/// Left, right, top, bottom and near, about the eye, with unit normals that point inwards.
pub fn planes(camera: &Camera, size: [u32; 2], near: f64) -> [Vec4; 5] {
    let basis: DMat3 = camera.basis();
    let [across, up]: [f64; 2] = size.map(|side| f64::from(side) / 2.0 / camera.focal_px(size[1]));
    let side = |inwards: DVec3, half: f64| match camera.is_orthographic() {
        true => inwards.extend(half),
        false => (inwards - basis.z_axis * half).normalize().extend(0.0),
    };
    let (x, y): (DVec3, DVec3) = (basis.x_axis, basis.y_axis);
    [side(x, across), side(-x, across), side(-y, up), side(y, up), (-basis.z_axis).extend(-near)]
        .map(|plane| plane.as_vec4())
}

/// The range at which an error of 1 projects to exactly the threshold.
pub fn reach(focal_px: f64, threshold_px: f32) -> f32 {
    (focal_px / f64::from(threshold_px)).min(1e30) as f32
}

/// Three terms, largest first, that add up to a position exactly.
pub fn split(position: DVec3) -> [Vec3; 3] {
    let mut rest: DVec3 = position;
    [(); 3].map(|()| {
        let term: Vec3 = rest.as_vec3();
        rest -= term.as_dvec3();
        term
    })
}
