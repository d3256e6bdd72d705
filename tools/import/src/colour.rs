//! Colours to and from bytes.

/// Takes 0..1 to 0..255, and anything outside to the nearer end.
#[inline]
pub fn unit_to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

/// A linear colour as sRGB bytes, with a linear alpha.
pub(crate) fn rgba_to_bytes([red, green, blue, alpha]: [f64; 4], has_alpha: bool) -> [u8; 4] {
    let [red, green, blue] = [red, green, blue].map(|part| vgeo_container::linear_to_srgb(part as f32));
    [red, green, blue, if has_alpha { unit_to_byte(alpha as f32) } else { u8::MAX }]
}
