//! A bronze handle: a reeded strap that rises from the bowl and winds into a volute on the shoulder.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};

use super::shell::Shell;
use super::{EDGE, bezier, evenly_spaced, ramp, stone};

const BRONZE: Vec3 = vec3(0.83, 0.64, 0.36);
const PATINA: Vec3 = vec3(0.20, 0.29, 0.25);

/// The middle of the strap, in the XY plane: a small scroll, a rising curve, and the volute.
fn spine(at: f32) -> Vec2 {
    let scroll = |turns: f32| vec2(1.17, 1.42) + Vec2::from_angle(TAU * (0.5 + turns)) * 0.15 * (-1.1 * turns).exp();
    let volute = |turns: f32| vec2(1.1, 2.63) + Vec2::from_angle(TAU * turns) * 0.42 * (-0.82 * turns).exp();
    match 3.0 * at {
        part @ ..1.0 => scroll(1.5 * (1.0 - part)),
        part @ ..2.0 => bezier([scroll(0.0), vec2(0.95, 1.85), vec2(1.595, 2.08), volute(0.0)], part - 1.0),
        part => volute(2.6 * (part - 2.0)),
    }
}

/// The handle on the +X side if `side` is 1, and on the other if it is -1.
pub(super) fn cast(side: f32) -> Shell {
    let spine = evenly_spaced(spine);
    let last = spine.len() - 1;
    let ring = |index: usize| {
        let along = index as f32 / last as f32;
        let outward = (spine[index.saturating_sub(1)] - spine[(index + 1).min(last)]).perp().normalize();
        let from_end = index.min(last - index) as f32 * EDGE;
        let rounding = (1.0 - (1.0 - from_end / 0.03).max(0.0).powi(2)).sqrt();
        let thickness = rounding * (0.022 + 0.036 * ramp(0.0, 0.35, along) * ramp(1.05, 0.5, along));
        let width = rounding * (0.085 + 0.07 * ramp(0.2, 1.0, along));
        let count = if from_end == 0.0 { 1 } else { 126 };
        let point = |step: usize| {
            let angle = TAU * step as f32 / count as f32;
            let (sine, cosine) = angle.sin_cos();
            let reed = (7.0 * angle + index as f32 * EDGE * 16.0).sin().abs().powf(0.7);
            let swell = 0.011 * rounding * (reed - 0.7);
            let flat = spine[index] + outward * (thickness + swell) * cosine;
            let position = vec3(side * flat.x, flat.y, -side * (width + swell) * sine);
            let wear = 0.15 * stone::noise(position * 14.0);
            (position, PATINA.lerp(BRONZE, ramp(0.1, 0.85, reed + wear)))
        };
        (0..count).map(point).collect()
    };
    Shell((0..=last).map(ring).collect())
}
