//! What caves are made of: capsules that taper, are flattened, and are roughened by one noise.

use glam::DVec3;

use super::noise::{BANDS_SLOPE, SOLID_SLOPE, bands, solid};
use super::real::{Real, Single, Span};

/// The wavelength and amplitude of each octave of the noise, and of the ribs that hard layers leave.
const OCTAVES: [[f64; 2]; 3] = [[8.0, 0.52], [3.1, 0.28], [1.2, 0.11]];
const RIBS: [f64; 2] = [0.8, 0.09];
/// The share of a body's roughness that its floor has, so that it can be walked on.
const FLOOR: f64 = 0.06;
/// How far outside its surface a body still counts.
const MARGIN: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Air,
    /// Rock that stands in any air.
    Pillar,
    /// Rock that stands only in the cavern's, to carry a route across.
    Causeway,
}

#[derive(Clone, Debug)]
pub(super) struct Body {
    pub role: Role,
    /// It counts only in this box.
    pub bounds: [DVec3; 2],
    ends: [DVec3; 2],
    radii: [f64; 2],
    /// Its height over its width.
    squash: f64,
    /// It is cut off flat under this y.
    floor: f64,
    roughness: f64,
}

impl Body {
    pub fn new(role: Role, ends: [DVec3; 2], radii: [f64; 2], squash: f64, roughness: f64) -> Self {
        let out = DVec3::new(1.0, squash, 1.0) * (radii[0].max(radii[1]) + (roughness + MARGIN) / squash);
        let bounds = [ends[0].min(ends[1]) - out, ends[0].max(ends[1]) + out];
        Self { role, bounds, ends, radii, squash, floor: f64::NEG_INFINITY, roughness }
    }

    pub fn with_floor(mut self, floor: f64) -> Self {
        self.bounds[0].y = floor - MARGIN;
        Self { floor, ..self }
    }

    pub fn thickness(&self) -> f64 {
        2.0 * self.radii[0].min(self.radii[1]) * self.squash
    }

    /// Bounds on how far inside it any point within `reach` of one is.
    #[inline]
    pub fn around(&self, at: DVec3, reach: f64, noise: Span) -> Span {
        let rounded = DVec3::new(1.0, 1.0 / self.squash, 1.0);
        let (from, axis) = ((at - self.ends[0]) * rounded, (self.ends[1] - self.ends[0]) * rounded);
        let (squared, taper) = (axis.length_squared().max(1e-12), self.radii[1] - self.radii[0]);
        let along = (from.dot(axis) / squared).within(0.0, 1.0);
        let (out, radius) = (from - axis * along, self.radii[0] + taper * along);
        let (inside, rough) = ((radius - out.length()) * self.squash, noise * self.roughness);
        let walls = if reach == 0.0 {
            let height = ((out.y + radius) * self.squash).min(at.y - self.floor);
            rough * (FLOOR + (1.0 - FLOOR) * height.step(0.2, 2.6)) + inside
        } else {
            let slack = reach * (1.0 + taper.abs() / squared.sqrt());
            rough * Span(FLOOR, 1.0) + Span(inside - slack, inside + slack)
        };
        walls.min(noise * 0.1 + Span(-reach, reach) + (at.y - self.floor))
    }
}

/// Bounds on the noise within `reach` of a point.
#[inline]
pub(super) fn roughness(seed: u64, at: DVec3, reach: f64) -> Span {
    let term = |noise: f64, slope: f64, [wavelength, amplitude]: [f64; 2]| {
        Span::near(noise, reach * slope / wavelength, [-1.0, 1.0]) * amplitude
    };
    let (mut sum, mut turned) = (term(bands(seed, (at.y + 0.07 * at.x) / RIBS[0]), BANDS_SLOPE * 1.01, RIBS), at);
    for (nth, octave) in (0..).zip(OCTAVES) {
        turned = DVec3::new(0.8 * turned.z + 0.6 * turned.y, turned.x, 0.8 * turned.y - 0.6 * turned.z);
        // Folding the noise leaves sharp edges between scallops.
        sum =
            sum + term(2.0 * solid(seed.wrapping_add(nth), turned / octave[0]).abs() - 1.0, 2.0 * SOLID_SLOPE, octave);
    }
    sum
}
