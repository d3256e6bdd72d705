//! Hashing, rounding and angles that give the same bits on every machine, as the system's maths library does not.

use glam::{DVec2, DVec3};

/// Hashes a number into a seed.
#[inline]
pub(crate) const fn mix(seed: u64, value: u64) -> u64 {
    let mut bits: u64 = (seed.rotate_left(23) ^ value).wrapping_add(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

/// A seeded run of numbers.
pub(crate) struct Dice(pub u64);

impl Dice {
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = mix(self.0, 1);
        low + (high - low) * ((self.0 >> 11) as f64 / (1_u64 << 53) as f64)
    }

    pub fn inside(&mut self, [low, high]: [DVec3; 2]) -> DVec3 {
        DVec3::new(self.between(low.x, high.x), self.between(low.y, high.y), self.between(low.z, high.z))
    }
}

/// The cell of the unit lattice that holds a number, and how far across it the number is, from 0 to 1 inclusive.
///
/// Adding 1.5 × 2⁵² leaves a whole number in the low bits, which is far quicker than `floor` on baseline x86-64.
#[inline]
pub(super) fn split(value: f64) -> (u64, f64) {
    const SHIFT: f64 = (3_u64 << 51) as f64;
    let shifted: f64 = (value - 0.5) + SHIFT;
    (shifted.to_bits().wrapping_sub(SHIFT.to_bits()), value - (shifted - SHIFT))
}

/// The cosine and sine of an angle within a turn of zero, by their series.
pub(crate) const fn direction(degrees: f64) -> DVec2 {
    let angle: f64 = degrees * (std::f64::consts::PI / 180.0);
    let (mut cosine, mut sine, mut term, mut power): (f64, f64, f64, f64) = (0.0, 0.0, 1.0, 0.0);
    while power < 44.0 {
        cosine += term;
        term *= angle / (power + 1.0);
        sine += term;
        term *= -angle / (power + 2.0);
        power += 2.0;
    }
    DVec2::new(cosine, sine)
}
