//! Numbers and words as the panels print them.

use std::time::Duration;

use glam::DVec3;
pub use vgeo_scene::readable as number;

pub fn thousands(count: u64) -> String {
    let digits: Vec<char> = count.to_string().chars().collect();
    digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<String>>().join(",")
}

pub fn signed(count: i64) -> String {
    format!("{}{}", ["−", "", "+"][(count.signum() + 1) as usize], thousands(count.unsigned_abs()))
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count), if count == 1 { "" } else { "s" })
}

pub fn ago(age: Duration) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let unit = units.into_iter().find(|&(seconds, _)| age.as_secs() >= seconds);
    unit.map_or("less than a minute".into(), |(seconds, noun)| counted(age.as_secs() / seconds, noun)) + " ago"
}

pub fn bytes(count: u64) -> String {
    match count {
        0..0x10_0000 => format!("{:.1} KiB", count as f64 / 1024.0),
        _ => format!("{:.1} MiB", count as f64 / 1_048_576.0),
    }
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
