//! How a setting is named, read, written and checked.

mod table;

use thiserror::Error;

pub use table::{DeviceTuning, Eviction, Lighting, Metric, RasterMode, Settings, Traversal};

/// The values that a setting takes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Kind {
    /// `on` or `off`.
    Switch,
    /// A number from the first to the second, both included.
    Number(f32, f32),
    /// A whole number from the first to the second, both included.
    Count(u32, u32),
    /// One of these words.
    Choice(&'static [&'static str]),
}

impl std::fmt::Display for Kind {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Switch => write!(out, "on or off"),
            Self::Number(least, most) => write!(out, "a number from {least} to {most}"),
            Self::Count(least, most) => write!(out, "a whole number from {least} to {most}"),
            Self::Choice(words) => write!(out, "one of {}", words.join(", ")),
        }
    }
}

/// A type that settings hold, as users type it.
pub(crate) trait Value: Sized {
    fn read(text: &str, kind: Kind) -> Option<Self>;
    fn write(self) -> String;
}

impl Value for bool {
    fn read(text: &str, _: Kind) -> Option<Self> {
        let words: [(&str, bool); 4] = [("on", true), ("off", false), ("true", true), ("false", false)];
        words.into_iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|(_, value)| value)
    }
    fn write(self) -> String {
        if self { "on" } else { "off" }.to_owned()
    }
}

impl Value for f32 {
    fn read(text: &str, kind: Kind) -> Option<Self> {
        text.parse().ok().filter(|value| matches!(kind, Kind::Number(least, most) if (least..=most).contains(value)))
    }
    fn write(self) -> String {
        self.to_string()
    }
}

impl Value for u32 {
    fn read(text: &str, kind: Kind) -> Option<Self> {
        text.parse().ok().filter(|value| matches!(kind, Kind::Count(least, most) if (least..=most).contains(value)))
    }
    fn write(self) -> String {
        self.to_string()
    }
}

/// One row of the table.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// Its name: a group, a dot and a word.
    pub key: &'static str,
    /// The values that it takes.
    pub kind: Kind,
    /// What it does, in a sentence.
    pub meaning: &'static str,
    read: fn(&mut Settings, &str) -> Option<()>,
    write: fn(&Settings) -> String,
    in_range: fn(&Settings) -> bool,
}

impl Setting {
    /// Its value in `settings`, as [`Settings::set`] reads it.
    pub fn get(&self, settings: &Settings) -> String {
        (self.write)(settings)
    }
}

/// Why a setting was refused.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum SettingError {
    /// No setting has this key.
    #[error("there is no setting '{key}'; did you mean '{nearest}'? The settings are {}", keys())]
    Unknown {
        /// What was asked for.
        key: String,
        /// The key most like it.
        nearest: &'static str,
    },
    /// The setting does not take this value.
    #[error("{key} cannot be '{value}': it takes {kind}")]
    Value {
        /// The setting.
        key: &'static str,
        /// What was asked for.
        value: String,
        /// What it takes.
        kind: Kind,
    },
}

fn keys() -> String {
    Settings::TABLE.iter().map(|setting| setting.key).collect::<Vec<&str>>().join(", ")
}

impl Settings {
    /// Sets one setting from text, ignoring letter case and surrounding spaces.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), SettingError> {
        let key: String = key.trim().to_ascii_lowercase();
        let Some(setting) = Self::TABLE.iter().find(|setting| setting.key == key) else {
            let keys = Self::TABLE.iter().map(|setting| setting.key);
            let nearest: &str = crate::nearest(&key, keys).unwrap_or_default();
            return Err(SettingError::Unknown { key, nearest });
        };
        (setting.read)(self, value.trim()).ok_or_else(|| SettingError::Value {
            key: setting.key,
            value: value.to_owned(),
            kind: setting.kind,
        })
    }

    /// Names the first field that was assigned a value outside its range.
    pub fn check(&self) -> Result<(), SettingError> {
        match Self::TABLE.iter().find(|setting| !(setting.in_range)(self)) {
            Some(setting) => {
                Err(SettingError::Value { key: setting.key, value: setting.get(self), kind: setting.kind })
            }
            None => Ok(()),
        }
    }
}
