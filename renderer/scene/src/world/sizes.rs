//! The median size of a changing set of instances, at constant cost.

use vgeo_container::Aabb;

const MANTISSA_BITS: u32 = 23;

/// A histogram of diagonals by power of two. Its sums are integers, so removing undoes adding exactly.
pub(super) struct Sizes {
    counts: [u32; 256],
    bit_sums: [u64; 256],
}

impl Default for Sizes {
    fn default() -> Self {
        Self { counts: [0; 256], bit_sums: [0; 256] }
    }
}

impl Sizes {
    pub(super) fn add(&mut self, diagonal: f32) {
        let bin: usize = (diagonal.to_bits() >> MANTISSA_BITS) as usize;
        self.counts[bin] += 1;
        self.bit_sums[bin] += u64::from(diagonal.to_bits());
    }

    pub(super) fn remove(&mut self, diagonal: f32) {
        let bin: usize = (diagonal.to_bits() >> MANTISSA_BITS) as usize;
        self.counts[bin] -= 1;
        self.bit_sums[bin] -= u64::from(diagonal.to_bits());
    }

    /// The mean of the diagonals that share the median's power of two; 1 when there are none.
    pub(super) fn typical(&self) -> f32 {
        let mut left: u32 = self.counts.iter().sum::<u32>().div_ceil(2);
        for (&count, &bit_sum) in self.counts.iter().zip(&self.bit_sums) {
            if count > 0 && count >= left {
                return f32::from_bits((bit_sum / u64::from(count)) as u32);
            }
            left -= count;
        }
        1.0
    }
}

/// A box's diagonal, kept within what [`exponent`] can tell apart.
pub(super) fn diagonal(aabb: &Aabb) -> f32 {
    let [min, max] = super::bounds::corners(aabb);
    (min.distance(max) as f32).clamp(1e-30, 1e30)
}

/// The least n for which 2ⁿ is more than `length`.
pub(super) fn exponent(length: f32) -> i32 {
    (length.to_bits() >> MANTISSA_BITS) as i32 - 126
}
