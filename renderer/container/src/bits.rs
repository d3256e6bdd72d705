//! Fields of up to 32 bits, packed from the low end of little-endian words.

/// The fewest bits that hold `value`.
pub(crate) fn width_of(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

/// The field of `width` bits that starts `at` bits into `bytes`. Bits past the end read as zero.
#[inline]
pub(crate) fn field(bytes: &[u8], at: usize, width: u32) -> u32 {
    let rest = bytes.get(at / 8..).unwrap_or_default();
    let window = rest.first_chunk::<8>().copied().unwrap_or_else(|| {
        let mut window = [0; 8];
        window[..rest.len()].copy_from_slice(rest);
        window
    });
    ((u64::from_le_bytes(window) >> (at % 8)) & !(u64::MAX << width)) as u32
}

/// Appends fields to a buffer.
pub(crate) struct BitWriter<'a> {
    bytes: &'a mut Vec<u8>,
    pending: u64,
    filled: u32,
}

impl<'a> BitWriter<'a> {
    pub fn new(bytes: &'a mut Vec<u8>) -> Self {
        Self { bytes, pending: 0, filled: 0 }
    }

    /// `value` must fit in `width` bits.
    #[inline]
    pub fn put(&mut self, value: u32, width: u32) {
        self.pending |= u64::from(value) << self.filled;
        self.filled += width;
        if self.filled >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.filled -= 32;
        }
    }

    /// Pads with zeros to a whole word.
    pub fn finish(mut self) {
        self.put(0, (32 - self.filled) % 32);
    }
}
