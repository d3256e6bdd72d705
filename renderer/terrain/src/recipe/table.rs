//! Reads a table's values into fixed point, and hashes them as it goes.
//!
//! The hash takes each value in the order in which the program asks for it, defaults included, so nothing about how
//! the file is written can reach it.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use glam::{DVec2, Vec3};
use toml_edit::Value;
use vgeo_scene::fields::{Fields, Read, array, list, number};
use xxhash_rust::xxh3::Xxh3;

/// How many fixed-point units make one.
#[derive(Clone, Copy)]
pub(super) struct Unit(f64);

pub(super) const METRES: Unit = Unit(1000.0);
pub(super) const DEGREES: Unit = Unit(1000.0);
pub(super) const WHOLE: Unit = Unit(1.0);
pub(super) const RATIO: Unit = Unit(65_536.0);

/// How far from the origin a recipe may name a place.
const MAX_PLACE: f64 = 1e9;

type Range = RangeInclusive<f64>;

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub fields: Fields<'a>,
    pub hasher: &'a RefCell<Xxh3>,
}

impl<'a> Table<'a> {
    /// The table under `key`. One that is left out reads as `empty` does.
    pub fn table(self, key: &str, title: &'static str, keys: &[&str], empty: &'a toml_edit::Table) -> Read<Self> {
        let fields: Fields = self.fields.table(key, title)?.unwrap_or(Fields::unchecked(empty, title, 0));
        Ok(Self { fields: fields.only(keys)?, ..self })
    }

    /// The tables under `[[key]]`, of which there may be `most`.
    pub fn tables(self, key: &str, title: &'static str, keys: &[&str], most: usize) -> Read<Vec<Self>> {
        let all: Vec<Fields> = self.fields.tables(key, title)?;
        if let Some(extra) = all.get(most) {
            return Err(extra.fault("", format_args!("'{key}' is given {} times, and the most is {most}", all.len())));
        }
        self.note(all.len() as i64);
        all.into_iter().map(|fields| Ok(Self { fields: fields.only(keys)?, ..self })).collect()
    }

    /// The same, where having none leaves the hash as it is.
    pub fn tables_if_any(self, key: &str, title: &'static str, keys: &[&str], most: usize) -> Read<Vec<Self>> {
        if self.fields.tables(key, title)?.is_empty() {
            return Ok(Vec::new());
        }
        self.note_text(key);
        self.tables(key, title, keys, most)
    }

    pub fn note(self, value: i64) {
        self.hasher.borrow_mut().update(&value.to_le_bytes());
    }

    pub fn note_text(self, text: &str) {
        self.note(text.len() as i64);
        self.hasher.borrow_mut().update(text.as_bytes());
    }

    fn fix(self, value: f64, Unit(per_one): Unit) -> f64 {
        let fixed: i64 = (value * per_one).round() as i64;
        self.note(fixed);
        fixed as f64 / per_one
    }

    fn within(self, key: &str, range: Range) -> Read<Option<f64>> {
        let expected: String = format!("a number from {} to {}", range.start(), range.end());
        self.fields.get(key, &expected, |value| number(value).filter(|it| range.contains(it)))
    }

    pub fn number(self, key: &str, unit: Unit, range: Range, default: f64) -> Read<f64> {
        Ok(self.fix(self.within(key, range)?.unwrap_or(default), unit))
    }

    pub fn optional(self, key: &str, unit: Unit, range: Range) -> Read<Option<f64>> {
        self.note(self.fields.has(key).into());
        Ok(self.within(key, range)?.map(|value| self.fix(value, unit)))
    }

    /// A least and a greatest, or one number for both.
    pub fn span(self, key: &str, unit: Unit, range: Range, default: [f64; 2]) -> Read<[f64; 2]> {
        let expected: String = format!("[least, greatest] or one number, from {} to {}", range.start(), range.end());
        let parse = |value: &Value| {
            let span: [f64; 2] = array(value, number).or(number(value).map(|both| [both; 2]))?;
            (span[0] <= span[1] && span.iter().all(|end| range.contains(end))).then_some(span)
        };
        Ok(self.fields.get(key, &expected, parse)?.unwrap_or(default).map(|end| self.fix(end, unit)))
    }

    pub fn place(self, key: &str) -> Read<Option<DVec2>> {
        let place: Option<[f64; 2]> = self.fields.get(key, "[x, z], each within ±1e9", parse_place)?;
        self.note(place.is_some().into());
        Ok(place.map(|place| place.map(|it| self.fix(it, METRES)).into()))
    }

    /// A list of them, which must be there.
    pub fn places(self, key: &str, counts: RangeInclusive<usize>) -> Read<Vec<DVec2>> {
        let expected = format!("a list of {} to {} places, as in [[0, 0], [80, 40]]", counts.start(), counts.end());
        let parse = |value: &Value| list(value, parse_place).filter(|places| counts.contains(&places.len()));
        let places = self.fields.need(key, |fields, key| fields.get(key, &expected, parse))?;
        self.note(places.len() as i64);
        Ok(places.into_iter().map(|place| place.map(|it| self.fix(it, METRES)).into()).collect())
    }

    pub fn seed(self) -> Read<u64> {
        let whole =
            |value: &Value| number(value).filter(|it| it.fract() == 0.0 && (0.0..=4_294_967_295.0).contains(it));
        let seed: f64 = self.fields.get("seed", "a whole number from 0 to 4294967295", whole)?.unwrap_or(0.0);
        self.note(seed as i64);
        Ok(seed as u64)
    }

    pub fn switch(self, key: &str) -> Read<bool> {
        let switch: bool = self.fields.switch(key)?.unwrap_or(false);
        self.note(switch.into());
        Ok(switch)
    }

    /// A colour as its sRGB bytes.
    pub fn srgb(self, key: &str, default: u32) -> Read<u32> {
        let parse = |value: &Value| {
            let digits: &str = value.as_str()?.strip_prefix('#')?;
            let is_hex: bool = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
            u32::from_str_radix(digits, 16).ok().filter(|_| is_hex)
        };
        let srgb: u32 = self.fields.get(key, "an sRGB colour in quotes, as in \"#5a7d3a\"", parse)?.unwrap_or(default);
        self.note(srgb.into());
        Ok(srgb)
    }

    /// Text that must be there.
    pub fn text(self, key: &str, most_bytes: usize) -> Read<&'a str> {
        let expected: String = format!("text in quotes, of 1 to {most_bytes} bytes");
        let parse = |value: &'a Value| value.as_str().filter(|text| (1..=most_bytes).contains(&text.len()));
        let text: Option<&str> = self.fields.get(key, &expected, parse)?;
        self.fields.need(key, |_, _| Ok(text))
    }

    /// A `name` that is not among `taken`.
    pub fn name<'b>(self, mut taken: impl Iterator<Item = &'b String>) -> Read<String> {
        let name: &str = self.text("name", 64)?;
        if taken.any(|earlier| earlier.eq_ignore_ascii_case(name)) {
            let name = name.escape_debug();
            return Err(self.fields.fault("name", format_args!("'name' is '{name}', which is already taken")));
        }
        self.note_text(name);
        Ok(name.to_owned())
    }

    /// Refuses the first of `keys` that is there, since it would have no effect.
    pub fn without(self, keys: &[&str], why: &str) -> Read<()> {
        let found: Option<&&str> = keys.iter().find(|key| self.fields.has(key));
        found.map_or(Ok(()), |key| Err(self.fields.fault(key, format_args!("'{key}' {why}"))))
    }
}

fn parse_place(value: &Value) -> Option<[f64; 2]> {
    array(value, |it| number(it).filter(|it| it.abs() <= MAX_PLACE))
}

/// Decodes sRGB. The power of 2.4 is a square times its fifth root, since `powf` differs between machines.
pub(crate) fn linear(srgb: u32) -> Vec3 {
    Vec3::from_array([16, 8, 0].map(|shift| {
        let coded: f64 = f64::from(srgb >> shift & 0xFF) / 255.0;
        let base: f64 = (coded + 0.055) / 1.055;
        let square: f64 = base * base;
        let root: f64 = (0..16).fold(1.0, |root, _| (4.0 * root + square / (root * root * root * root)) / 5.0);
        (if coded <= 0.04045 { coded / 12.92 } else { square * root }) as f32
    }))
}
