//! A coconut palm: a leaning, ringed trunk under a head of arching fronds.

use std::f32::consts::PI;

use glam::{Vec3, vec3};

use super::super::ramp;
use super::super::shell::{Point, Shell};
use super::solid::{ball, heading, limb, scatter};
use super::{FOOTING, GOLDEN_ANGLE};

/// Where the fronds start.
const HEAD: Vec3 = vec3(1.1, 6.9, 0.25);
const FRONDS: usize = 19;
/// Steps along a frond. Every second one is the tip of a leaflet.
const FROND_STEPS: usize = 28;
const TRUNK_RINGS: usize = 41;
const NUTS: usize = 5;

const BARK: Vec3 = vec3(0.52, 0.45, 0.35);
const HUSK: Vec3 = vec3(0.33, 0.29, 0.13);
const YOUNG: Vec3 = vec3(0.35, 0.47, 0.21);
const MATURE: Vec3 = vec3(0.24, 0.38, 0.17);
const WITHERED: Vec3 = vec3(0.46, 0.42, 0.20);

pub(super) fn grow() -> Vec<Shell> {
    [trunk()].into_iter().chain((0..FRONDS).map(frond)).chain((0..NUTS).map(nut)).collect()
}

fn trunk() -> Shell {
    let spine = |along: f32| {
        let height: f32 = (HEAD.y + 0.15 + FOOTING) * along - FOOTING;
        (HEAD * ramp(-0.3, HEAD.y + 1.0, height)).with_y(height)
    };
    let skin = |along: f32, _: f32| {
        let scar: f32 = (PI * along * (TRUNK_RINGS - 1) as f32).cos();
        let sheath: f32 = ramp(0.88, 0.96, along);
        let radius: f32 = 0.19 - 0.06 * along + 0.17 * ramp(0.22, 0.0, along) + 0.08 * sheath;
        (radius * (1.0 + 0.05 * scar), BARK.lerp(HUSK, sheath) * (0.9 + 0.11 * scar))
    };
    limb([TRUNK_RINGS, 9], spine, skin)
}

/// A thin solid, folded like a roof along its rib. The first are young and upright, and the last hang.
fn frond(index: usize) -> Shell {
    let age: f32 = index as f32 / (FRONDS - 1) as f32;
    let outward: Vec3 = heading(GOLDEN_ANGLE * index as f32 + 0.15 * scatter(index, 6));
    let side: Vec3 = Vec3::Y.cross(outward);
    let length: f32 = 2.9 + 0.8 * (PI * age).sin() + 0.2 * scatter(index, 7);
    let green: Vec3 = YOUNG.lerp(MATURE, ramp(0.0, 0.65, age)).lerp(WITHERED, ramp(0.85, 1.05, age));
    let mut rib: Vec3 = HEAD;
    let mut rings: Vec<Vec<Point>> = vec![vec![(rib, HUSK)]];
    for step in 1..FROND_STEPS {
        let along: f32 = step as f32 / FROND_STEPS as f32;
        let pitch: f32 = 1.4 - 1.6 * age - (1.55 - 0.5 * age) * along.powf(1.5);
        let forward: Vec3 = outward * pitch.cos() + Vec3::Y * pitch.sin();
        let up: Vec3 = forward.cross(side);
        rib += forward * length / FROND_STEPS as f32;

        let is_tip: bool = step % 2 == 0;
        let blade: f32 = ramp(0.06, 0.32, along) * (1.0 - along.powi(3)).powf(0.8);
        let leaflet: f32 = if is_tip { 0.58 + 0.07 * scatter(index * FROND_STEPS + step, 8) } else { 0.3 };
        let width: f32 = 0.03 + blade * leaflet;
        let edge: Vec3 = rib + forward * 0.3 * width - up * (0.3 + 0.35 * age) * width;
        let thickness: Vec3 = up * (0.05 - 0.03 * along);
        let colour: Vec3 = HUSK.lerp(green, ramp(0.0, 0.25, along)) * (0.75 + 0.25 * ramp(0.1, 0.6, along));
        let edge_colour: Vec3 = colour * if is_tip { 1.05 } else { 0.85 };
        // Each edge is two vertices, so that the upper and the lower face keep their own normals and colours.
        rings.push(vec![
            (edge + side * width, edge_colour),
            (rib, colour * vec3(1.25, 1.12, 1.0)),
            (edge - side * width, edge_colour),
            (edge - side * width - 0.3 * thickness, edge_colour),
            (rib - thickness, colour * 0.9),
            (edge + side * width - 0.3 * thickness, edge_colour),
        ]);
        if step + 1 == FROND_STEPS {
            rings.push(vec![(rib + forward * 0.3, colour)]);
        }
    }
    Shell(rings)
}

fn nut(index: usize) -> Shell {
    let middle: Vec3 = HEAD + heading(GOLDEN_ANGLE * index as f32) * 0.28 - Vec3::Y * (0.32 + 0.04 * index as f32);
    ball(5, |direction| (middle + direction * vec3(0.14, 0.17, 0.14), HUSK * (0.95 + 0.2 * direction.y)))
}
