static VALUES: std::sync::LazyLock<[f32; 26]> = std::sync::LazyLock::new(|| {
    std::array::from_fn(|i| {
        std::env::var(format!("T{}", (b'A' + i as u8) as char)).map_or(f32::NAN, |v| v.parse().unwrap())
    })
});
#[inline]
pub fn tune(letter: char, default: f32) -> f32 {
    let v = VALUES[letter as usize - 65];
    if v.is_nan() { default } else { v }
}
