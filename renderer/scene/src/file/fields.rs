//! Typed values out of TOML tables, with the place of each fault. Scenes and terrain recipes share it.

#![allow(missing_docs, reason = "it is public only for vgeo's own crates")]

use std::ops::Range;

use glam::DVec3;
use toml_edit::{Document, Item, TableLike, Value};

use crate::SceneError;

/// What is wrong, and at which byte of the file.
pub struct Fault {
    pub at: usize,
    pub message: String,
}

pub type Read<T> = Result<T, Fault>;

/// A table whose keys are all known. They match in any letter case.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    table: &'a dyn TableLike,
    /// What messages call it.
    title: &'static str,
    /// Where it starts.
    pub at: usize,
}

/// The one of `known` that is most like `word`.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // A comparison takes the product of the two lengths, in time and in memory.
    let start = |text: &str| text.chars().take(64).flat_map(char::to_lowercase).collect::<String>();
    let word: String = start(word);
    known.into_iter().min_by_key(|known| {
        let known: String = start(known);
        let abbreviated: bool = word.len() >= 3 && (known.starts_with(&word) || word.starts_with(&known));
        (!abbreviated, strsim::damerau_levenshtein(&known, &word))
    })
}

pub fn document(text: &str) -> Read<Document<&str>> {
    Document::parse(text).map_err(|error| {
        let at: usize = start(error.span(), 0);
        let line: &str = text.get(..at).and_then(|before| before.rsplit('\n').next()).unwrap_or_default();
        let cause: String = match line.contains('"') && line.contains('\\') {
            true => format!("{}; write a path with / or in 'single quotes'", error.message().trim()),
            false => error.message().trim().to_owned(),
        };
        Fault { at, message: format!("this is not valid TOML: {}", cause.replace('\n', "; ")) }
    })
}

/// The keys at the top of a document. The parser goes on after a slip, so a broken file still shows what kind it is.
pub fn top_keys(text: &str) -> Vec<String> {
    let (table, _) = toml::de::DeTable::parse_recoverable(text);
    table.get_ref().keys().map(|key| key.get_ref().to_ascii_lowercase()).collect()
}

fn start(span: Option<Range<usize>>, otherwise: usize) -> usize {
    span.map_or(otherwise, |span| span.start)
}

impl<'a> Fields<'a> {
    /// A table whose keys have not been looked at.
    pub fn unchecked(table: &'a dyn TableLike, title: &'static str, at: usize) -> Self {
        Self { table, title, at }
    }

    /// Refuses a key that is not among `known`, or is there twice.
    pub fn only(self, known: &[&str]) -> Read<Self> {
        for (nth, (key, _)) in self.table.iter().enumerate() {
            let message: String = if !known.iter().any(|known| known.eq_ignore_ascii_case(key)) {
                let nearest: &str = nearest(key, known.iter().copied()).unwrap_or_default();
                let (key, title, known) = (key.escape_debug(), self.title, known.join(", "));
                format!("unknown key '{key}' in {title}; did you mean '{nearest}'? Its keys are {known}")
            } else if self.table.iter().take(nth).any(|(earlier, _)| earlier.eq_ignore_ascii_case(key)) {
                format!("'{key}' is given twice in {}", self.title)
            } else {
                continue;
            };
            return Err(Fault { at: self.place_of(key), message });
        }
        Ok(self)
    }

    /// Every key as it is written, with its value and place.
    pub fn entries(self) -> impl Iterator<Item = (&'a str, &'a Item, usize)> {
        self.table.iter().map(move |(key, item)| (key, item, self.place_of(key)))
    }

    pub fn has(self, key: &str) -> bool {
        self.find(key).is_some()
    }

    /// A fault at a key of this table, or else of a table inside it, or else at its start.
    pub fn fault(self, key: &str, message: impl ToString) -> Fault {
        Fault { at: self.search(key).unwrap_or(self.at), message: message.to_string() }
    }

    pub fn refuse(self, error: SceneError) -> Fault {
        match error {
            SceneError::Value { key, .. } => self.fault(key, error),
            _ => self.fault("count", format_args!("'count' is too large: {error}")),
        }
    }

    /// Reads an optional key with `parse`, which takes what `expected` describes.
    pub fn get<T>(self, key: &str, expected: &str, parse: impl Fn(&'a Value) -> Option<T>) -> Read<Option<T>> {
        let Some((item, at)) = self.find(key) else { return Ok(None) };
        let value: Option<T> = item.as_value().and_then(parse);
        value.map(Some).ok_or_else(|| Fault { at, message: format!("'{key}' must be {expected}") })
    }

    /// Reads a key that must be there.
    pub fn need<T>(self, key: &str, read: impl Fn(Self, &str) -> Read<Option<T>>) -> Read<T> {
        read(self, key)?.ok_or_else(|| Fault { at: self.at, message: format!("{} needs the key '{key}'", self.title) })
    }

    pub fn text(self, key: &str) -> Read<Option<String>> {
        self.get(key, "text in quotes", |value| value.as_str().map(str::to_owned))
    }

    pub fn switch(self, key: &str) -> Read<Option<bool>> {
        self.get(key, "true or false", Value::as_bool)
    }

    pub fn number(self, key: &str) -> Read<Option<f64>> {
        self.get(key, "a number", number)
    }

    pub fn point(self, key: &str) -> Read<Option<DVec3>> {
        self.get(key, "three numbers, as in [0, 1, 0]", point)
    }

    /// Three numbers, or one that stands for all three.
    pub fn per_axis(self, key: &str) -> Read<Option<DVec3>> {
        self.get(key, "one number or three, as in [1, 2, 1]", |value| point(value).or(number(value).map(DVec3::splat)))
    }

    pub fn table(self, key: &str, title: &'static str) -> Read<Option<Self>> {
        let Some((item, at)) = self.find(key) else { return Ok(None) };
        let table = item.as_table_like().ok_or_else(|| Fault { at, message: format!("'{key}' must be a table") })?;
        Ok(Some(Self { table, title, at }))
    }

    /// The tables under `[[key]]`, or in an array of inline ones.
    pub fn tables(self, key: &str, title: &'static str) -> Read<Vec<Self>> {
        let Some((item, at)) = self.find(key) else { return Ok(Vec::new()) };
        let inline =
            |value: &'a Value| Some(Self { table: value.as_inline_table()?, title, at: start(value.span(), at) });
        let tables: Option<Vec<Self>> = match item.as_array_of_tables() {
            Some(tables) => {
                Some(tables.iter().map(|table| Self { table, title, at: start(table.span(), at) }).collect())
            }
            None => item.as_value().and_then(|value| list(value, inline)),
        };
        tables.ok_or_else(|| Fault { at, message: format!("'{key}' must be a list of tables, each headed {title}") })
    }

    fn place_of(self, written: &str) -> usize {
        start(self.table.key(written).and_then(toml_edit::Key::span), self.at)
    }

    fn find(self, key: &str) -> Option<(&'a Item, usize)> {
        let (written, item) = self.table.iter().find(|(written, _)| written.eq_ignore_ascii_case(key))?;
        Some((item, self.place_of(written)))
    }

    fn search(self, key: &str) -> Option<usize> {
        let inside =
            |(_, item, at): (&str, &'a Item, usize)| Self { table: item.as_table_like()?, at, ..self }.search(key);
        self.find(key).map(|(_, at)| at).or_else(|| self.entries().find_map(inside))
    }
}

pub fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

/// A whole number that fits, written with or without a point. One too large for a count is still read, as the largest.
pub fn count(value: &Value) -> Option<u32> {
    number(value).filter(|number| number.fract() == 0.0 && *number >= 0.0).map(|number| number as u32)
}

pub fn point(value: &Value) -> Option<DVec3> {
    array(value, number).map(DVec3::from_array)
}

pub fn list<'a, T>(value: &'a Value, each: impl Fn(&'a Value) -> Option<T>) -> Option<Vec<T>> {
    value.as_array()?.iter().map(each).collect()
}

pub fn array<T, const N: usize>(value: &Value, each: impl Fn(&Value) -> Option<T>) -> Option<[T; N]> {
    list(value, each)?.try_into().ok()
}
