//! Conversions between sRGB bytes and linear light.

use std::sync::LazyLock;

/// The linear value of each sRGB byte.
pub(crate) static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let value = byte as f32 / 255.0;
        if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
    })
});

/// Steps of linear light in the table. The darkest sRGB bytes are five steps apart.
const STEPS: usize = 1 << 14;

static SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let encode = |value: f32| if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    (0..=STEPS).map(|step| unit_to_byte(encode(step as f32 / STEPS as f32))).collect()
});

#[inline]
pub(crate) fn linear_to_srgb(value: f32) -> u8 {
    SRGB[((value * STEPS as f32 + 0.5) as usize).min(STEPS)]
}

/// Takes 0..1 to 0..255, and anything outside to the nearer end.
#[inline]
pub(crate) fn unit_to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}
