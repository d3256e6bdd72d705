//! The urn's body: a profile turned about Y, with a pattern carved into each of its bands.

use std::f32::consts::TAU;

use glam::{Vec2, vec2, vec3};
use rayon::prelude::*;

use super::ornament::{acanthus, beads, egg_and_dart, flutes, meander, plain, rope, scales, vine};
use super::shell::Shell;
use super::{EDGE, bezier, evenly_spaced, ramp, stone};

/// The carving repeats this many times round the urn, so only one sector of it is worked out.
const SECTORS: usize = 6;
/// Samples of the carving across a sector: about one for each vertex where the urn is widest.
const COLUMNS: usize = 240;

/// A stretch of the profile, which starts where the one below ends.
struct Band {
    /// The rest of a Bézier curve, as radius and height.
    curve: [[f32; 2]; 3],
    pattern: fn(Vec2) -> f32,
    repeats_in_sector: u8,
    depth: f32,
}

const fn band(curve: [[f32; 2]; 3], pattern: fn(Vec2) -> f32, repeats_in_sector: u8, depth: f32) -> Band {
    Band { curve, pattern, repeats_in_sector, depth }
}

/// From the middle of the underside to the tip of the lid.
const BANDS: &[Band] = &[
    // The foot.
    band([[0.2, 0.0], [0.4, 0.0], [0.64, 0.0]], plain, 1, 0.0),
    band([[0.675, 0.0], [0.675, 0.03], [0.65, 0.03]], plain, 1, 0.0),
    band([[0.65, 0.09], [0.65, 0.14], [0.65, 0.2]], meander, 5, 0.012),
    band([[0.68, 0.2], [0.68, 0.23], [0.57, 0.23]], plain, 1, 0.0),
    band([[0.6, 0.25], [0.57, 0.33], [0.5, 0.33]], rope, 5, 0.028),
    band([[0.5, 0.35], [0.49, 0.355], [0.47, 0.355]], plain, 1, 0.0),
    band([[0.3, 0.38], [0.2, 0.46], [0.19, 0.62]], flutes, 4, 0.022),
    band([[0.23, 0.62], [0.24, 0.64], [0.22, 0.645]], plain, 1, 0.0),
    band([[0.225, 0.67], [0.225, 0.69], [0.22, 0.715]], beads, 3, 0.036),
    band([[0.25, 0.73], [0.17, 0.75], [0.27, 0.785]], plain, 1, 0.0),
    // The bowl.
    band([[0.66, 0.84], [0.95, 1.1], [0.985, 1.55]], acanthus, 2, 0.052),
    band([[1.035, 1.55], [1.04, 1.575], [1.015, 1.58]], plain, 1, 0.0),
    band([[1.015, 1.6], [1.015, 1.615], [1.015, 1.635]], beads, 18, 0.028),
    band([[1.05, 1.64], [1.045, 1.665], [0.985, 1.665]], plain, 1, 0.0),
    band([[0.995, 1.84], [0.995, 2.01], [0.985, 2.185]], vine, 1, 0.052),
    band([[1.045, 2.185], [1.05, 2.21], [1.025, 2.21]], plain, 1, 0.0),
    band([[1.035, 2.23], [1.03, 2.25], [1.02, 2.265]], rope, 16, 0.022),
    band([[1.02, 2.28], [1.0, 2.28], [0.975, 2.28]], plain, 1, 0.0),
    // The shoulder and the neck.
    band([[0.95, 2.36], [0.88, 2.42], [0.79, 2.445]], egg_and_dart, 5, 0.042),
    band([[0.8, 2.485], [0.77, 2.485], [0.75, 2.47]], plain, 1, 0.0),
    band([[0.55, 2.5], [0.46, 2.58], [0.5, 2.75]], flutes, 6, 0.024),
    band([[0.53, 2.78], [0.6, 2.765], [0.595, 2.8]], plain, 1, 0.0),
    band([[0.595, 2.815], [0.595, 2.83], [0.595, 2.848]], beads, 12, 0.025),
    // The lid, and a pine cone.
    band([[0.63, 2.86], [0.6, 2.88], [0.55, 2.88]], plain, 1, 0.0),
    band([[0.46, 3.03], [0.22, 3.04], [0.11, 3.11]], scales::<5>, 4, 0.026),
    band([[0.04, 3.16], [0.15, 3.17], [0.075, 3.195]], plain, 1, 0.0),
    band([[0.17, 3.25], [0.09, 3.39], [0.025, 3.44]], scales::<7>, 2, 0.02),
    band([[0.02, 3.45], [0.01, 3.455], [0.0, 3.455]], plain, 1, 0.0),
];

/// A ring of the urn before it is carved.
struct Ring {
    profile: Vec2,
    band: &'static Band,
    /// From -1 at the bottom of the band to 1 at its top.
    up: f32,
}

type Row = [f32; COLUMNS];

pub(super) fn carve() -> Shell {
    let rings = rings();
    let relief: Vec<Row> = rings.par_iter().map(relief_of).collect();
    let relief = blurred(&rings, &relief, 1.25 * EDGE);
    let surroundings = blurred(&rings, &relief, 0.035);
    let carve_ring = |(index, ring): (usize, &Ring)| {
        let neighbour = |offset: isize| rings[index.saturating_add_signed(offset).min(rings.len() - 1)].profile;
        let outward = (neighbour(-2) - neighbour(2)).perp().normalize();
        // The profile has hollows of its own, between its mouldings.
        let groove = ((-8..=8).map(neighbour).sum::<Vec2>() / 17.0 - ring.profile).dot(outward);
        let is_pole = index == 0 || index == rings.len() - 1;
        let count = if is_pole { 1 } else { SECTORS * (TAU * ring.profile.x / EDGE / SECTORS as f32).ceil() as usize };
        let point = |step: usize| {
            let column = (step * SECTORS % count * COLUMNS) as f32 / count as f32;
            let sample = |row: &Row| {
                let (left, right) = (row[column as usize], row[(column as usize + 1) % COLUMNS]);
                left + (right - left) * column.fract()
            };
            let height = sample(&relief[index]);
            let (sine, cosine) = (TAU * step as f32 / count as f32).sin_cos();
            let turned = |flat: Vec2| vec3(flat.x * sine, flat.y, flat.x * cosine);
            let ideal = turned(ring.profile + outward * height);
            let hollow = ramp(-0.005, 0.022, sample(&surroundings[index]) - height + 1.3 * groove);
            (ideal + turned(outward) * stone::chisel_marks(ideal), stone::colour(ideal, 0.9 * hollow))
        };
        (0..count).map(point).collect()
    };
    Shell(rings.par_iter().enumerate().map(carve_ring).collect())
}

fn rings() -> Vec<Ring> {
    let mut rings = vec![Ring { profile: Vec2::ZERO, band: &BANDS[0], up: -1.0 }];
    for band in BANDS {
        let [b, c, d] = band.curve.map(Vec2::from);
        let start = rings[rings.len() - 1].profile;
        let points = evenly_spaced(|at| bezier([start, b, c, d], at));
        let up = |index: usize| 2.0 * index as f32 / (points.len() - 1) as f32 - 1.0;
        rings.extend((1..points.len()).map(|index| Ring { profile: points[index], band, up: up(index) }));
    }
    rings
}

fn relief_of(ring: &Ring) -> Row {
    /// Samples in a column, so that the walls of the carving show no steps.
    const SAMPLES: usize = 3;
    let band = ring.band;
    let height = |column: f32| {
        let across = (column / COLUMNS as f32 * f32::from(band.repeats_in_sector) + 0.5).fract();
        (band.pattern)(vec2(2.0 * across - 1.0, ring.up))
    };
    std::array::from_fn(|column| {
        let heights = (0..SAMPLES).map(|sample| height(column as f32 + (sample as f32 - 1.0) / SAMPLES as f32));
        band.depth * heights.sum::<f32>() / SAMPLES as f32
    })
}

/// A tent filter that reaches a little over `radius` along the surface.
fn blurred(rings: &[Ring], rows: &[Row], radius: f32) -> Vec<Row> {
    fn mean(reach: f32, value: impl Fn(isize) -> f32) -> f32 {
        let weight = |offset: isize| reach + 0.75 - offset.abs() as f32;
        let offsets = -((reach + 0.75) as isize)..=(reach + 0.75) as isize;
        offsets.clone().map(|offset| weight(offset) * value(offset)).sum::<f32>() / offsets.map(weight).sum::<f32>()
    }
    let blur_row = |(index, ring): (usize, &Ring)| {
        let row = |offset: isize| &rows[index.saturating_add_signed(offset).min(rows.len() - 1)];
        let upright: Row = std::array::from_fn(|column| mean(radius / EDGE, |offset| row(offset)[column]));
        let reach = (radius * (SECTORS * COLUMNS) as f32 / (TAU * ring.profile.x)).min(COLUMNS as f32 / 4.0);
        std::array::from_fn(|column| {
            mean(reach, |offset| upright[(column as isize + offset).rem_euclid(COLUMNS as isize) as usize])
        })
    };
    rings.par_iter().enumerate().map(blur_row).collect()
}
