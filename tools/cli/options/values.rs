//! Parsers for the values of flags. Each error finishes the sentence "invalid value for the flag: …".

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{OsStringValueParser, PathBufValueParser, TypedValueParser};
use glam::DVec3;
use vgeo_container::{Location, is_url};
use vgeo_measure::{Sweep, Variation};
use vgeo_scene::{Settings, source_of};

type Parsed<T> = Result<T, String>;

/// The most pixels on either side of a picture.
const MAX_SIDE: u32 = 16_384;

pub fn number(text: &str) -> Parsed<f64> {
    let number: Option<f64> = text.trim().parse().ok().filter(|number: &f64| number.abs() <= 1e15);
    number.ok_or_else(|| format!("'{text}' is not a finite number within ±1e15"))
}

pub fn length(text: &str) -> Parsed<f64> {
    Some(number(text)?).filter(|&length| length > 0.0).ok_or_else(|| "it must be above 0".into())
}

pub fn time(text: &str) -> Parsed<f64> {
    Some(number(text)?).filter(|seconds| seconds.abs() <= 1e12).ok_or_else(|| "it must be within ±1e12".into())
}

pub fn duration(text: &str) -> Parsed<Duration> {
    let seconds: Option<f64> = Some(number(text)?).filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| "it must be from 0 to 1e9 seconds".into())
}

pub fn point(text: &str) -> Parsed<DVec3> {
    match text.split(',').collect::<Vec<&str>>()[..] {
        [x, y, z] => Ok(DVec3::new(number(x)?, number(y)?, number(z)?)),
        _ => Err("a point is three numbers, as in -1,2,0.5".into()),
    }
}

fn two_points(text: &str) -> Parsed<[DVec3; 2]> {
    let (first, second) = text.split_once(':').ok_or("it takes two points with a colon between, as in 0,0,0:1,2,3")?;
    Ok([point(first)?, point(second)?])
}

/// A point and a normal.
pub fn plane(text: &str) -> Parsed<[DVec3; 2]> {
    let plane: [DVec3; 2] = two_points(text)?;
    plane[1].try_normalize().map(|_| plane).ok_or_else(|| "the normal is zero".into())
}

/// The least and greatest corner of a box, from any two opposite ones.
pub fn corners(text: &str) -> Parsed<[DVec3; 2]> {
    two_points(text).map(|[one, other]| [one.min(other), one.max(other)])
}

pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let size: Option<[u32; 2]> =
        text.split_once(['x', 'X', '×']).and_then(|(wide, high)| Some([side(wide)?, side(high)?]));
    size.ok_or_else(|| format!("a size is WIDTHxHEIGHT, each from 1 to {MAX_SIDE}, as in 1258x646"))
}

pub fn mask(text: &str) -> Parsed<u32> {
    let text: String = text.trim().to_ascii_lowercase();
    let (digits, radix): (&str, u32) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (&text, 10),
    };
    u32::from_str_radix(digits, radix).map_err(|_| "a mask is a number of 32 bits, as in 5, 0x5 or 0b101".into())
}

pub fn bytes(text: &str) -> Parsed<u64> {
    let bytes: Option<u64> = parse_size::parse_size(text.trim()).ok().filter(|&bytes| bytes >= 1_000_000);
    bytes.ok_or_else(|| "it takes a size of 1 MB or more with its unit, as in 500MB or 2GiB".into())
}

/// A key and a value that the table of settings takes.
pub fn setting(text: &str) -> Parsed<(String, String)> {
    let (key, value) = keyed(text).ok_or("a setting is KEY=VALUE, as in lod.threshold=0.5")?;
    Settings::default().set(key, value).map_err(|error| error.to_string())?;
    Ok((key.to_owned(), value.to_owned()))
}

/// Splits `KEY=…`. A URL may look so too, and is never taken apart, since a message would quote the parts.
fn keyed(text: &str) -> Option<(&str, &str)> {
    text.split_once('=').filter(|(key, _)| !key.contains([':', '/', '?', '@', '%']))
}

/// A key and the values that a sweep gives it.
pub fn variation(text: &str) -> Parsed<Variation> {
    let (key, values) = keyed(text).ok_or("it takes KEY=V1,V2,…, as in lod.threshold=0.5,1,2")?;
    let variation: Variation = (key.to_owned(), values.split(',').map(str::to_owned).collect());
    Sweep::check(std::slice::from_ref(&variation)).map(|()| variation).map_err(|error| error.to_string())
}

pub fn flip(text: &str) -> Parsed<f64> {
    Some(number(text)?).filter(|flip| (0.0..=1.0).contains(flip)).ok_or_else(|| "a mean FLIP is from 0 to 1".into())
}

pub fn share(text: &str) -> Parsed<f64> {
    Some(number(text)?).filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| "a share is from 0 to 1".into())
}

/// Whole numbers with commas between.
pub fn indices<const N: usize>(text: &str) -> Parsed<[u32; N]> {
    let indices: Option<Vec<u32>> = text.split(',').map(|index| index.trim().parse().ok()).collect();
    indices
        .and_then(|all| all.try_into().ok())
        .ok_or_else(|| format!("it takes {N} whole numbers, with commas between"))
}

/// A parser for an input of any kind.
pub fn input() -> impl TypedValueParser<Value = Location> {
    OsStringValueParser::new().map(|text| Location::new(source_of(Path::new(&text))))
}

/// A parser for a file or a folder, which cannot be a URL.
pub fn path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        let text = path.to_string_lossy();
        if is_url(&text) && text.contains([':', '?']) { Err("it takes a path, not a URL") } else { Ok(path) }
    })
}

/// A parser for the name of a file that is written in only one format.
pub fn file(extension: &'static str) -> impl TypedValueParser<Value = PathBuf> {
    path().try_map(move |path| {
        let fits = path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension));
        if fits { Ok(path) } else { Err(format!("the name must end in .{extension}")) }
    })
}
