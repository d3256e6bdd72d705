//! Numbers and words as the panels print them.

use glam::DVec3;

pub fn thousands(count: u64) -> String {
    let digits: Vec<char> = count.to_string().chars().collect();
    digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<String>>().join(",")
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count), if count == 1 { "" } else { "s" })
}

pub fn bytes(count: u64) -> String {
    match count {
        0..0x10_0000 => format!("{:.1} KiB", count as f64 / 1024.0),
        _ => format!("{:.1} MiB", count as f64 / 1_048_576.0),
    }
}

/// To four figures, or to three places where that is finer, as survey coordinates need.
pub fn number(value: f64) -> String {
    if value != 0.0 && !(1e-4..1e12).contains(&value.abs()) {
        return format!("{value:.3e}");
    }
    let places: usize = if value == 0.0 { 1 } else { (3.0 - value.abs().log10().floor()).clamp(3.0, 7.0) as usize };
    format!("{:.places$}", value + 0.0).trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub fn point(point: DVec3) -> String {
    point.to_array().map(number).join(", ")
}

/// With a capital first letter.
pub fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    match text {
        "hzb" | "lod" | "uv" => text.to_uppercase(),
        _ => letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect(),
    }
}
