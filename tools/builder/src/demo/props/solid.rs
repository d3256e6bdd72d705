//! The shapes that the props are made of.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, vec3};

use super::super::shell::{Point, Shell};
use super::super::stone::noise;

/// The level direction at an angle, anticlockwise as seen from above.
pub(super) fn heading(angle: f32) -> Vec3 {
    vec3(angle.sin(), 0.0, angle.cos())
}

/// A steady number in -1..1 for each part and each use.
pub(super) fn scatter(part: usize, purpose: usize) -> f32 {
    noise(vec3(part as f32, purpose as f32, 17.0))
}

/// A ball of about `2.5 * rings²` even triangles, each of whose directions `point` moves and colours.
pub(super) fn ball(rings: usize, point: impl Fn(Vec3) -> Point) -> Shell {
    let ring = |index: usize| {
        let (radius, down): (f32, f32) = (PI * index as f32 / rings as f32).sin_cos();
        let count: usize = ((2.0 * rings as f32 * radius).round() as usize).max(1);
        let angle = |step: usize| TAU * (step as f32 + 0.5 * (index % 2) as f32) / count as f32;
        (0..count).map(|step| point(heading(angle(step)) * radius - Vec3::Y * down)).collect()
    };
    Shell((0..=rings).map(ring).collect())
}

/// A trunk or a branch along `spine`, which runs over 0..1 and never straight down. For a place along it and an angle
/// round it, `skin` gives the radius and the colour.
pub(super) fn limb(
    [rings, sides]: [usize; 2],
    spine: impl Fn(f32) -> Vec3,
    skin: impl Fn(f32, f32) -> (f32, Vec3),
) -> Shell {
    let ring = |index: usize| {
        let along: f32 = index as f32 / (rings - 1) as f32;
        let forward: Vec3 = (spine((along + 0.01).min(1.0)) - spine((along - 0.01).max(0.0))).normalize();
        let limb_from_upright: Quat = Quat::from_rotation_arc(Vec3::Y, forward);
        let point = |step: usize| {
            let angle: f32 = TAU * step as f32 / sides as f32;
            let (radius, colour): (f32, Vec3) = skin(along, angle);
            (spine(along) + limb_from_upright * heading(angle) * radius, colour)
        };
        (0..sides).map(point).collect()
    };
    let end = |along: f32| vec![(spine(along), skin(along, 0.0).1)];
    Shell([end(0.0)].into_iter().chain((0..rings).map(ring)).chain([end(1.0)]).collect())
}

/// Furrows that run up a trunk: -1 in their depths and 1 on their ridges.
pub(super) fn furrows(height: f32, angle: f32) -> f32 {
    noise(heading(angle) * 3.7 + Vec3::Y * height * 0.9)
}
