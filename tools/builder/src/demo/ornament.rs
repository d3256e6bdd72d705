//! The patterns that are carved on the urn. Each gives a height, mostly within 0..1, for a point of one repeat,
//! where x runs round the urn and y up it, both from -1 to 1.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec2, vec2};

use super::ramp;

/// A half circle over -1..1.
fn round(across: f32) -> f32 {
    (1.0 - across * across).max(0.0).sqrt()
}

/// Takes any number into -1..1, with a period of 2.
fn repeated(value: f32) -> f32 {
    (value + 1.0).rem_euclid(2.0) - 1.0
}

pub(super) fn plain(_: Vec2) -> f32 {
    0.0
}

pub(super) fn beads(at: Vec2) -> f32 {
    round(at.length() / 1.02)
}

pub(super) fn rope(at: Vec2) -> f32 {
    round(repeated(at.x + 1.6 * at.y)) * round(at.y)
}

/// Grooves with rounded ends, and a flat fillet between one and the next.
pub(super) fn flutes(at: Vec2) -> f32 {
    -round(vec2(at.x / 0.8, (at.y.abs() - 0.76).max(0.0) / 0.16).length())
}

pub(super) fn egg_and_dart(at: Vec2) -> f32 {
    let oval = vec2(at.x / 0.84, (at.y + 0.75) / 1.7).length();
    let (egg, shell) = (1.15 * round(oval / 0.68), 0.75 * round((oval - 0.9) / 0.12));
    let from_dart = 1.0 - at.x.abs();
    let dart_width = if at.y > 0.35 { 0.55 * (0.95 - at.y) } else { 0.08 };
    let dart = 0.7 * ramp(0.0, 0.1, dart_width - from_dart);
    egg.max(shell).max(dart) * ramp(-1.0, -0.7, at.y)
}

/// The Greek key, from a drawing of one repeat.
pub(super) fn meander(at: Vec2) -> f32 {
    const ROWS: [u8; 11] = [255, 0, 0xfe, 0x82, 0xba, 0xa2, 0xbe, 0x80, 255, 0, 255];
    let cell = (vec2(at.x, -at.y) + 1.0) * vec2(4.0, 5.5);
    f32::from(ROWS[(cell.y as usize).min(10)] >> (cell.x as u32).min(7) & 1) - 1.0
}

/// Rows of scales, each lapping over the row below.
pub(super) fn scales<const ROWS: u8>(at: Vec2) -> f32 {
    let up = (at.y + 1.0) * 0.5 * f32::from(ROWS);
    let scale = |row: f32| {
        let (across, down) = (repeated(at.x + row), (row + 1.7 - up) / 1.7);
        let inside = ramp(1.0, 0.88, vec2(across, down.max(0.0)).length());
        let rib = 0.14 * ramp(0.22, 0.0, across.abs());
        inside * (0.1 + down.max(0.0) * (0.9 - 0.3 * across * across + rib))
    };
    scale(up.floor()).max(scale(up.floor() - 1.0)) * ramp(1.0, 0.9, at.y.abs())
}

/// A pointed leaf with a groove down its middle, that grows from `stalk` and curls to its left by `curl`.
fn leaf(at: Vec2, stalk: Vec2, angle: f32, length: f32, width: f32, curl: f32) -> f32 {
    if at.distance_squared(stalk) > 1.3 * length * length {
        return 0.0;
    }
    let local = Vec2::from_angle(-angle).rotate(at - stalk) / length;
    if !(0.0..1.0).contains(&local.x) {
        return 0.0;
    }
    let half_width = width * (PI * local.x.powf(1.25)).sin().max(1e-4).powf(0.75);
    let across = (local.y - curl * local.x * local.x).abs() / half_width;
    ramp(1.0, 0.72, across) * (0.55 + 0.45 * local.x) * (0.62 + 0.38 * ramp(0.0, 0.7, across))
}

/// A flower of radius 1: two rings of cupped petals round a seeded boss.
fn rosette(at: Vec2, petals: f32) -> f32 {
    let (radius, turn) = (at.length(), at.to_angle() / PI * petals);
    let ring = |size: f32, shift: f32| {
        let (out, across) = (radius / size, repeated(turn + shift));
        let edge = 0.68 + 0.32 * round(across);
        let cup = 0.55 + 0.45 * ramp(0.35, 0.95, out / edge) - 0.14 * ramp(0.25, 0.0, across.abs());
        ramp(edge, edge - 0.07 / size, out) * cup * (0.6 + 0.4 * ramp(1.0, 0.75, across.abs()))
    };
    let (outer, inner) = (0.85 * ring(1.0, 0.0), ring(0.64, 1.0));
    let seeds = 0.06 * (at.x * 42.0).sin() * (at.y * 42.0).sin();
    outer.max(inner + 0.3 * ramp(0.0, 0.4, inner)).max((1.5 + seeds) * round(radius / 0.23).sqrt())
}

/// A running vine: two scrolls to a repeat, one the other upside down, each ending in a flower.
pub(super) fn vine(at: Vec2) -> f32 {
    let scroll = |index: i32| {
        let is_odd = index % 2 != 0;
        let local = vec2(2.0 * (at.x - index as f32), if is_odd { -at.y } else { at.y });
        if local.x.abs() > 1.6 { 0.0 } else { vine_scroll(local, if is_odd { 6.0 } else { 8.0 }) }
    };
    (-1..=1).map(scroll).fold(0.0, f32::max) * ramp(1.0, 0.94, at.y.abs())
}

fn vine_scroll(at: Vec2, petals: f32) -> f32 {
    // The stem comes in on the left, where it leaves the scroll before, and winds clockwise.
    let radius = |wound: f32| 0.37 * (-wound * 1.5).exp() + 0.9 - 0.052 * wound;
    let wound = (PI - at.to_angle()).rem_euclid(TAU);
    let stem =
        |wound: f32| 0.62 * round((at.length() - radius(wound)) / (0.075 - 0.005 * wound)) * ramp(8.2, 7.4, wound);
    let mut height = stem(wound).max(stem(wound + TAU)).max(rosette(at / 0.53, petals));
    // Where it has wound, how far the leaf turns out from the stem, and how long it is.
    const LEAVES: [(f32, f32, f32); 8] = [
        (0.3, 0.75, 0.52),
        (0.55, 0.5, 0.45),
        (1.6, 0.05, 0.62),
        (1.95, 0.35, 0.55),
        (3.35, 0.6, 0.62),
        (3.75, 0.3, 0.52),
        (4.7, 0.3, 0.55),
        (5.5, 0.45, 0.5),
    ];
    for (wound, turn, length) in LEAVES {
        let stalk = Vec2::from_angle(PI - wound) * radius(wound);
        height = height.max(0.85 * leaf(at, stalk, FRAC_PI_2 - wound + turn, length, 0.23, 0.18));
    }
    height
}

/// An acanthus leaf, with a smooth tongue between it and the next. A repeat is about half as wide as it is tall.
pub(super) fn acanthus(at: Vec2) -> f32 {
    let half = vec2(0.5 * at.x.abs(), at.y);
    let from_tongue = vec2((1.0 - at.x.abs()) / 0.52, (at.y - 0.5).max(0.0) / 0.44).length();
    let tongue =
        (0.55 * round(from_tongue / 0.7)).max(0.32 * round((from_tongue - 0.87) / 0.13)) * ramp(-0.3, 0.5, at.y);
    let mut foliage = leaf(half, vec2(0.0, 0.35), FRAC_PI_2, 0.6, 0.17, 0.0);
    for (up, length, lean) in
        [(0.38, 0.42, 0.3), (0.08, 0.55, 0.36), (-0.24, 0.62, 0.42), (-0.58, 0.66, 0.48), (-0.92, 0.66, 0.5)]
    {
        // Each lobe has three fingers.
        for (spread, size) in [(0.0, 1.0), (-0.24, 0.86), (0.27, 0.8)] {
            let finger = leaf(half, vec2(0.0, up), FRAC_PI_2 - lean - spread, length * size, 0.13, -0.17);
            foliage = foliage.max(finger * size);
        }
    }
    let rib = 0.75 * round(half.x / (0.03 - 0.018 * at.y)) * ramp(0.7, 0.4, at.y);
    tongue.max((foliage + 0.25 * ramp(0.0, 0.3, foliage)).max(rib)) * ramp(-1.1, -0.2, at.y)
}
