//! Answers a shader's includes, each only once, and notes the inputs that they ask for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glslang::include::{IncludeHandler, IncludeResult, IncludeType};

use super::declarations;
use crate::resources::{Declared, RESOURCES, Usage};

/// The inputs that one shader asks for, by resource. None has a slot yet.
#[derive(Default)]
pub struct Wishes(pub BTreeMap<usize, Declared>);

impl Wishes {
    pub fn add(&mut self, wish: Declared) {
        let known = self.0.entry(wish.resource).or_insert(wish);
        known.usage = if known.usage == wish.usage { wish.usage } else { Usage::Writes };
        known.is_optional &= wish.is_optional;
    }

    pub fn serves_several_views(&self) -> bool {
        self.0.keys().any(|&resource| RESOURCES[resource].name == "several_views")
    }
}

pub struct Includes<'a> {
    folder: &'a Path,
    declarations: String,
    given: BTreeSet<String>,
    pub wishes: Wishes,
}

impl IncludeHandler for Includes<'_> {
    fn include(&mut self, _: IncludeType, name: &str, _: &str, _: usize) -> Option<IncludeResult> {
        let data = match name.split_once('/') {
            _ if !self.given.insert(name.to_owned()) => String::new(),
            Some(("shared", "layouts")) => declarations::layouts(),
            Some(("shared", "inputs")) => self.declarations.clone(),
            Some(("reads" | "parameter" | "constant" | "shared", input)) => self.wish(input, Usage::Reads)?,
            Some(("atomics", input)) => self.wish(input, Usage::Atomics)?,
            Some(("writes", input)) => self.wish(input, Usage::Writes)?,
            _ => std::fs::read_to_string(self.folder.join(name)).ok()?,
        };
        Some(IncludeResult { name: name.to_owned(), data: data + "\n" })
    }
}

impl<'a> Includes<'a> {
    pub fn new(folder: &'a Path, declarations: String) -> Self {
        Self { folder, declarations, given: BTreeSet::new(), wishes: Wishes::default() }
    }

    /// The include itself gives no text: all the declarations come together, in the prelude.
    fn wish(&mut self, input: &str, usage: Usage) -> Option<String> {
        let resource = RESOURCES.iter().position(|resource| resource.name == input.trim_end_matches('?'))?;
        self.wishes.add(Declared { resource, usage, is_optional: input.ends_with('?'), slot: None });
        Some(String::new())
    }
}
