//! What makes no two parts of the urn alike: the chisel's marks, and the marble's clouds and veins.

use glam::{IVec3, Vec3, vec3};

use super::ramp;

/// Smooth noise in -1..1, with features about 1 across.
pub(super) fn noise(point: Vec3) -> f32 {
    let (cell, part) = (point.floor().as_ivec3(), point - point.floor());
    let part = part * part * (3.0 - 2.0 * part);
    let corner = |x, y, z| {
        let at = (cell + IVec3::new(x, y, z)).as_uvec3();
        let hash = at.x.wrapping_mul(0x8da6_b343) ^ at.y.wrapping_mul(0xd816_3841) ^ at.z.wrapping_mul(0xcb1a_b31f);
        ((hash ^ hash >> 15).wrapping_mul(0x2c1b_3c6d) >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    let mix = |a: f32, b: f32, part: f32| a + (b - a) * part;
    let edge = |y, z| mix(corner(0, y, z), corner(1, y, z), part.x);
    mix(mix(edge(0, 0), edge(1, 0), part.y), mix(edge(0, 1), edge(1, 1), part.y), part.z)
}

/// How far the surface stands out from its ideal: the sway of handwork, and shallow scoops that meet in ridges.
pub(super) fn chisel_marks(point: Vec3) -> f32 {
    let slanted = vec3(0.8 * point.x + 0.6 * point.y, 0.8 * point.y - 0.6 * point.x, point.z);
    0.002 * noise(point * 7.0) - 0.0015 * noise(slanted * vec3(52.0, 24.0, 52.0)).abs()
}

/// In sRGB. `hollow` is 0 in the open and 1 where no light or cloth reaches.
pub(super) fn colour(point: Vec3, hollow: f32) -> Vec3 {
    const IVORY: Vec3 = vec3(0.90, 0.865, 0.79);
    const HONEY: Vec3 = vec3(0.84, 0.76, 0.63);
    const VEIN: Vec3 = vec3(0.62, 0.60, 0.58);
    const UMBER: Vec3 = vec3(0.33, 0.24, 0.17);
    let cloud = noise(point * 2.3) + 0.35 * noise(point * 8.0);
    let vein = ramp(0.12, 0.0, (cloud + 0.9 * point.x - 0.7 * point.y + 1.0).sin().abs());
    IVORY.lerp(HONEY, 0.6 * ramp(-0.4, 1.0, cloud)).lerp(VEIN, 0.3 * vein).lerp(UMBER, hollow)
}
