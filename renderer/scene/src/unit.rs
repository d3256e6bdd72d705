//! Units of length, and numbers as people read them.

/// What one unit of a world is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit(usize);

/// Each one's symbol, and its length in metres.
const UNITS: [(&str, f64); 7] =
    [("µm", 1e-6), ("mm", 1e-3), ("cm", 1e-2), ("m", 1.0), ("km", 1e3), ("in", 0.0254), ("ft", 0.3048)];

impl Unit {
    /// All of them.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..UNITS.len()).map(Self)
    }

    /// The one with this symbol, in any letter case. `um` stands for `µm`.
    pub fn from_symbol(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase().replace(['u', 'μ'], "µ");
        Self::all().find(|unit| unit.symbol() == text)
    }

    /// As in `mm`.
    pub fn symbol(self) -> &'static str {
        UNITS[self.0].0
    }

    /// Its length.
    pub fn metres(self) -> f64 {
        UNITS[self.0].1
    }
}

/// To four figures, or to three places where that is finer, as survey coordinates need.
pub fn readable(value: f64) -> String {
    if value != 0.0 && !(1e-4..1e12).contains(&value.abs()) {
        return format!("{value:.3e}");
    }
    let places = if value == 0.0 { 1 } else { (3.0 - value.abs().log10().floor()).clamp(3.0, 7.0) as usize };
    format!("{:.places$}", value + 0.0).trim_end_matches('0').trim_end_matches('.').to_owned()
}
