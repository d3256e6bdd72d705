//! A conifer: tiers of drooping boughs round a straight trunk.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use super::super::shell::{Point, Shell};
use super::super::{ramp, stone::noise};
use super::solid::{furrows, heading, limb, scatter};
use super::{FOOTING, GOLDEN_ANGLE};

const HEIGHT: f32 = 14.0;
const TIERS: usize = 14;
/// Vertices across a bough: a notch, then three twigs with a nick between each and the next.
const BOUGH: [f32; 6] = [0.0, 0.72, 0.6, 1.0, 0.6, 0.72];

const BARK: Vec3 = vec3(0.39, 0.31, 0.24);
const SHADE: Vec3 = vec3(0.11, 0.18, 0.11);
const NEEDLES: Vec3 = vec3(0.17, 0.30, 0.17);
const SHOOTS: Vec3 = vec3(0.31, 0.43, 0.22);

pub(super) fn grow() -> Vec<Shell> {
    [trunk()].into_iter().chain((0..TIERS).map(tier)).collect()
}

fn trunk() -> Shell {
    // The rings crowd towards the ground, where the trunk shows.
    let height = |along: f32| 11.0 * along * along - FOOTING;
    let skin = |along: f32, angle: f32| {
        let (height, furrow): (f32, f32) = (height(along), furrows(height(along), angle));
        let radius: f32 = 0.27 - 0.02 * height + 0.16 * ramp(0.9, -0.5, height);
        (radius * (1.0 + 0.1 * furrow), BARK * (0.9 + 0.25 * furrow) * (1.0 - 0.5 * ramp(1.0, 3.0, height)))
    };
    limb([12, 14], |along| Vec3::Y * height(along), skin)
}

/// A skirt with a ragged hem, from the middle of its underside to its peak.
fn tier(index: usize) -> Shell {
    let up: f32 = index as f32 / (TIERS - 1) as f32;
    let hem_height: f32 = 2.3 + (HEIGHT - 3.4) * up * (1.15 - 0.15 * up);
    let rise: f32 = 2.1 - up;
    let reach: f32 = (0.38 + 2.6 * (1.0 - up).powf(0.95)) * (1.0 + 0.07 * scatter(index, 0));
    let boughs: usize = (11.0 - 6.0 * up).round() as usize;
    let count: usize = boughs * BOUGH.len();
    let point = |step: usize, out: f32, is_upper: bool| -> Point {
        let bough: usize = index * 16 + step / BOUGH.len();
        let tip: f32 = BOUGH[step % BOUGH.len()];
        let angle: f32 = GOLDEN_ANGLE * index as f32 + TAU * step as f32 / count as f32;
        let radius: f32 = reach * out * (0.6 + tip * (0.4 + 0.17 * scatter(bough, 1)));
        // A bough's spine stands above its sides, and each hangs at a height of its own.
        let hang: f32 = reach * out * tip * (0.09 * scatter(bough, 2) + 0.2 * (1.0 - out) - 0.08);
        let lift: f32 = rise * (1.0 - out).powf(1.25) * if is_upper { 1.0 } else { 0.4 };
        let position: Vec3 = heading(angle) * radius + Vec3::Y * (hem_height + lift + hang);
        let open: f32 = ramp(0.15 - 0.6 * up * up, 0.95, out) * (0.4 + 0.6 * tip) * if is_upper { 1.0 } else { 0.5 };
        let colour: Vec3 = SHADE.lerp(NEEDLES, ramp(0.0, 0.55, open)).lerp(SHOOTS, ramp(0.5, 1.15, open));
        (position, colour * (1.0 + 0.12 * noise(position * 1.7) + 0.06 * scatter(bough, 3)))
    };
    let ring = |(out, is_upper): (f32, bool)| {
        (0..if out == 0.0 { 1 } else { count }).map(|step| point(step, out, is_upper)).collect()
    };
    Shell(
        [(0.0, false), (0.85, false), (1.0, true), (0.88, true), (0.62, true), (0.33, true), (0.0, true)]
            .map(ring)
            .into(),
    )
}
