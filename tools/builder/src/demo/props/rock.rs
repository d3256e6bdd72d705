//! A boulder: a ball split along planes, with its edges worn and lichen on top.

use glam::{Vec3, vec3};

use super::super::shell::Shell;
use super::super::{ramp, stone::noise};
use super::solid::{ball, heading, scatter};
use super::{FOOTING, GOLDEN_ANGLE};

const HEIGHT: f32 = 1.5;
const RADII: Vec3 = vec3(1.3, (HEIGHT + FOOTING) / 2.0, 1.05);
const FACES: usize = 20;
/// The higher, the sharper the edges between faces.
const SHARPNESS: i32 = 70;

const STONE: Vec3 = vec3(0.49, 0.49, 0.46);
const STAIN: Vec3 = vec3(0.46, 0.43, 0.36);
const LICHEN: Vec3 = vec3(0.43, 0.47, 0.30);

pub(super) fn weather() -> Shell {
    let faces: Vec<Vec3> = (0..FACES).map(face).collect();
    ball(40, |direction| {
        // A smooth least of the distances to the faces.
        let nearness: f32 = faces.iter().map(|face| face.dot(direction).max(0.0).powi(SHARPNESS)).sum();
        let split: Vec3 = direction * RADII * nearness.powf(-1.0 / SHARPNESS as f32);
        let seam: f32 = ramp(0.16, 0.0, noise(split * vec3(0.7, 1.9, 0.7) + split.x * 0.6 + 4.3).abs());
        let grain: f32 = noise(split * 17.0);
        let relief: f32 = 0.025 * noise(split * 2.6) + 0.018 * noise(split * 6.0) + 0.007 * grain - 0.045 * seam;
        let position: Vec3 = split + direction * relief + Vec3::Y * (RADII.y - FOOTING);
        let lichen: f32 = ramp(0.1, 0.5, noise(split * 3.1) + 0.4 * grain) * ramp(0.0, 0.7, direction.y);
        let colour: Vec3 = STONE.lerp(STAIN, ramp(-0.3, 0.8, noise(split * 1.4 + 9.0))).lerp(LICHEN, 0.8 * lichen);
        (position, colour * (1.0 + 0.13 * grain - 0.3 * seam) * (0.62 + 0.38 * ramp(-0.2, 0.7, position.y)))
    })
}

/// A face's normal over its distance from the middle. The first is the top and the last the base, both level.
fn face(index: usize) -> Vec3 {
    let up: f32 = 1.0 - 2.0 * index as f32 / (FACES - 1) as f32;
    let level: f32 = (1.0 - up * up).max(0.0).sqrt();
    let normal: Vec3 = heading(GOLDEN_ANGLE * index as f32 + 0.4 * scatter(index, 9)) * level + Vec3::Y * up;
    normal / (1.0 - level * (0.1 + 0.13 * scatter(index, 10)))
}
