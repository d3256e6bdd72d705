//! Between linear light and the sRGB bytes in which vertex colours and colour textures are stored.

use std::sync::LazyLock;

/// Steps of linear light in the table. The darkest sRGB bytes are five steps apart.
const STEPS: usize = 1 << 14;

static BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let encode = |value: f64| if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    (0..=STEPS).map(|step| (encode(step as f64 / STEPS as f64) * 255.0).round() as u8).collect()
});

/// A value outside 0..1 gives the nearer end.
#[inline]
pub fn linear_to_srgb(value: f32) -> u8 {
    BYTES[((value * STEPS as f32 + 0.5) as usize).min(STEPS)]
}

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    let decode = |value: f32| if value <= 0.040_45 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    std::array::from_fn(|byte| decode(byte as f32 / 255.0))
});

/// The inverse of [`linear_to_srgb`].
#[inline]
pub fn srgb_to_linear(byte: u8) -> f32 {
    LINEAR[usize::from(byte)]
}
