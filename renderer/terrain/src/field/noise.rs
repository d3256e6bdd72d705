//! Noises from -1 to 1, each with a bound on how fast it can change.

use std::f64::consts::SQRT_2;

use glam::{DVec2, DVec3};

use super::exact::{Dice, direction, mix, split};
use super::real::{Real, Single, reach};

const STRIDES: [u64; 3] = [0x9E37_79B9_7F4A_7C15, 0xC2B2_AE3D_27D4_EB4F, 0x1656_67B1_9E37_79F9];
const UNIT: [f64; 2] = [-1.0, 1.0];

/// The greatest slope and curvature of gradient noise on the unit lattice, whatever its gradients.
const SLOPE: f64 = 3.0;
const CURVATURE: f64 = 13.3;

/// The greatest slope of [`solid`], each of whose three derivatives is at most 3.
pub(super) const SOLID_SLOPE: f64 = 5.2;
/// The greatest slope of [`bands`].
pub(super) const BANDS_SLOPE: f64 = 3.0;

/// Their length makes the noise's greatest value 1.
static GRADIENTS: [DVec2; 64] = {
    let mut gradients: [DVec2; 64] = [DVec2::ZERO; 64];
    let mut nth: usize = 0;
    while nth < 64 {
        let unit: DVec2 = direction((nth as f64 - 31.5) * (360.0 / 64.0));
        gradients[nth] = DVec2::new(unit.x * SQRT_2, unit.y * SQRT_2);
        nth += 1;
    }
    gradients
};

/// The high bits of the result are good.
#[inline]
fn scramble(key: u64) -> u64 {
    (key ^ key >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

/// The hash of a cell of a plane lattice.
#[inline]
pub(super) fn cell_hash(seed: u64, column: u64, row: u64) -> u64 {
    scramble(seed.wrapping_add(column.wrapping_mul(STRIDES[0])).wrapping_add(row.wrapping_mul(STRIDES[1])))
}

/// Sixteen bits of a hash, from 0 to 1.
#[inline]
pub(super) fn fraction(hash: u64, shift: u32) -> f64 {
    f64::from((hash >> shift) as u16) * (1.0 / 65_535.0)
}

#[inline]
fn lerp(from: f64, to: f64, part: f64) -> f64 {
    from + (to - from) * part
}

#[inline]
fn cubic(part: f64) -> f64 {
    part * part * (3.0 - 2.0 * part)
}

/// A lattice with its own turn and offset, so that no two line up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Octave {
    seed: u64,
    axis: DVec2,
    frequency: f64,
    offset: DVec2,
}

impl Octave {
    pub fn new(seed: u64, wavelength: f64) -> Self {
        let mut dice = Dice(seed);
        let axis: DVec2 = direction(dice.between(-180.0, 180.0));
        let offset: DVec2 = DVec2::new(dice.between(0.0, 1.0), dice.between(0.0, 1.0));
        Self { seed, axis, frequency: 1.0 / wavelength, offset }
    }

    /// Octaves of which each is `ratio` times finer than the last.
    pub fn series<const N: usize>(seed: u64, mut wavelength: f64, ratio: f64) -> [Self; N] {
        std::array::from_fn(|nth| {
            let octave: Self = Self::new(mix(seed, nth as u64), wavelength);
            wavelength /= ratio;
            octave
        })
    }

    /// The hashes of the four corners about a point, and where it is among them.
    #[inline(always)]
    fn cell<T: Single>(&self, at: [T; 2]) -> ([u64; 4], DVec2) {
        let at: DVec2 = self.axis.rotate(DVec2::new(at[0].middle(), at[1].middle())) * self.frequency + self.offset;
        let ((column, x), (row, z)) = (split(at.x), split(at.y));
        let hash = |right: u64, up: u64| cell_hash(self.seed, column.wrapping_add(right), row.wrapping_add(up));
        ([hash(0, 0), hash(1, 0), hash(0, 1), hash(1, 1)], DVec2::new(x, z))
    }

    /// Gradient noise.
    #[inline(always)]
    pub fn noise<T: Real>(&self, at: [T; 2]) -> T {
        T::each(
            at,
            #[inline(always)]
            |at| [self.sloped_once(at)[0]],
        )[0]
    }

    /// Gradient noise, and its slope for each metre.
    #[inline(always)]
    pub fn sloped<T: Real>(&self, at: [T; 2]) -> (T, [T; 2]) {
        let [noise, slope @ ..] = T::each(
            at,
            #[inline(always)]
            |at| self.sloped_once(at),
        );
        (noise, slope)
    }

    #[inline(always)]
    fn sloped_once<T: Single>(&self, at: [T; 2]) -> [T; 3] {
        let (hashes, part) = self.cell(at);
        let gradient = |corner: usize| GRADIENTS[(hashes[corner] >> 58) as usize];
        let (value, slope) = gradient_noise([gradient(0), gradient(1), gradient(2), gradient(3)], part);
        let radius: f64 = reach(at) * self.frequency;
        let slack: f64 = radius * (slope.length() + CURVATURE / 2.0 * radius).min(SLOPE);
        let slope: DVec2 = DVec2::new(self.axis.x, -self.axis.y).rotate(slope);
        let bounded = |slope: f64| T::near(slope, CURVATURE * radius, [-SLOPE, SLOPE]) * self.frequency;
        [T::near(value, slack, UNIT), bounded(slope.x), bounded(slope.y)]
    }

    /// A wave whose crests run square to `across`, which is about 1 long, and the same wave a quarter behind. Each
    /// corner of the lattice has its own phase, which lets the direction turn from place to place.
    #[inline(always)]
    pub fn stripes<T: Real>(&self, at: [T; 2], across: [T; 2]) -> [T; 2] {
        T::each(
            [at[0], at[1], across[0], across[1]],
            #[inline(always)]
            |[x, z, across @ ..]| self.stripes_once([x, z], across),
        )
    }

    #[inline(always)]
    fn stripes_once<T: Single>(&self, at: [T; 2], across: [T; 2]) -> [T; 2] {
        const WAVES_PER_CELL: f64 = 0.7;
        let (hashes, part) = self.cell(at);
        let heading: DVec2 = self.axis.rotate(DVec2::new(across[0].middle(), across[1].middle())) * WAVES_PER_CELL;
        let wave = |corner: usize, offset: f64| {
            let phase: f64 = heading.dot(part) - offset + 0.5 * fraction(hashes[corner], 48);
            let cosine = |phase: f64| 2.0 * cubic((2.0 * split(phase).1 - 1.0).abs()) - 1.0;
            DVec2::new(cosine(phase), cosine(phase - 0.25))
        };
        let (right, up): (f64, f64) = (cubic(part.x), cubic(part.y));
        let near: DVec2 = wave(0, 0.0).lerp(wave(1, heading.x), right);
        let waves: DVec2 = near.lerp(wave(2, heading.y).lerp(wave(3, heading.x + heading.y), right), up);
        // A wave changes by 6 for each unit of phase, the weights by 3 along each axis, and the corners are at a
        // weighted mean distance of at most 0.71.
        let slack: f64 = reach(at) * self.frequency * (6.0 * heading.length() + 3.0 * SQRT_2)
            + reach(across) * (6.0 * WAVES_PER_CELL * 0.71);
        [T::near(waves.x, slack, UNIT), T::near(waves.y, slack, UNIT)]
    }
}

#[inline(always)]
fn gradient_noise([a, b, c, d]: [DVec2; 4], part: DVec2) -> (f64, DVec2) {
    let fade: DVec2 = part * part * part * (part * (part * 6.0 - 15.0) + 10.0);
    let fade_slope: DVec2 = 30.0 * (part * (part - 1.0)) * (part * (part - 1.0));
    let heights: [f64; 4] = [a.dot(part), b.dot(part - DVec2::X), c.dot(part - DVec2::Y), d.dot(part - 1.0)];
    let (near, far): (f64, f64) = (lerp(heights[0], heights[1], fade.x), lerp(heights[2], heights[3], fade.x));
    let rise: DVec2 = DVec2::new(lerp(heights[1] - heights[0], heights[3] - heights[2], fade.y), far - near);
    (lerp(near, far, fade.y), a.lerp(b, fade.x).lerp(c.lerp(d, fade.x), fade.y) + fade_slope * rise)
}

/// Value noise in space, on the unit lattice.
#[inline]
pub(super) fn solid(seed: u64, at: DVec3) -> f64 {
    let ((column, x), (layer, y), (row, z)) = (split(at.x), split(at.y), split(at.z));
    let plane = |layer: u64| {
        let seed: u64 = seed.wrapping_add(layer.wrapping_mul(STRIDES[2]));
        let value = |right, up| fraction(cell_hash(seed, column.wrapping_add(right), row.wrapping_add(up)), 48);
        lerp(lerp(value(0, 0), value(1, 0), cubic(x)), lerp(value(0, 1), value(1, 1), cubic(x)), cubic(z))
    };
    2.0 * lerp(plane(layer), plane(layer.wrapping_add(1)), cubic(y)) - 1.0
}

/// Value noise on a line.
#[inline]
pub(super) fn bands(seed: u64, at: f64) -> f64 {
    let (cell, part) = split(at);
    let value = |cell: u64| fraction(cell_hash(seed, cell, 0), 48);
    2.0 * lerp(value(cell), value(cell.wrapping_add(1)), cubic(part)) - 1.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The noise is linear in its gradients, so the worst that they can do is the sum of the worst of each.
    fn worst(measure: impl Fn([DVec2; 4]) -> f64) -> f64 {
        let alone =
            |corner, gradient| measure(std::array::from_fn(|it| if it == corner { gradient } else { DVec2::ZERO }));
        (0..4).map(|corner| alone(corner, DVec2::X).hypot(alone(corner, DVec2::Y)) * SQRT_2).sum()
    }

    #[test]
    fn no_gradients_exceed_the_bounds_of_gradient_noise() {
        let mut most = [0.0_f64; 3];
        for cell in 0..41 * 41 {
            let at = DVec2::new(f64::from(cell % 41), f64::from(cell / 41)) / 40.0;
            for along in (0..36).map(|turn| direction(f64::from(turn) * 5.0)) {
                let slope = |gradients, by: f64| gradient_noise(gradients, at + along * by).1.dot(along);
                most[0] = most[0].max(worst(|it| gradient_noise(it, at).0));
                most[1] = most[1].max(worst(|it| slope(it, 0.0)));
                most[2] = most[2].max(worst(|it| (slope(it, 1e-5) - slope(it, -1e-5)) / 2e-5));
            }
        }
        assert!(most[0] < 1.0 + 1e-12 && most[1] < SLOPE * 0.99 && most[2] < CURVATURE * 0.99, "{most:?}");
        assert!(most[1] > SLOPE * 0.8 && most[2] > CURVATURE * 0.8, "{most:?}");
    }
}
