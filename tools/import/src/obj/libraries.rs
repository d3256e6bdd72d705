//! The MTL files of an OBJ file, and the definitions in them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::for_each_statement;
use super::mtl::{Definition, read_library};
use crate::allowed::Kind;
use crate::companion::Companions;
use crate::error::Result;
use crate::input::{Input, Words};
use crate::model::Model;
use crate::reference::{Reference, folded};

pub(super) struct Libraries<'a> {
    obj: &'a Path,
    pub definitions: Vec<Definition>,
    /// The last definition of each name, as it is written and in any letter case.
    exact: HashMap<Vec<u8>, usize>,
    any_case: HashMap<Vec<u8>, usize>,
    /// Some exporters name the library again for each object.
    named: HashSet<Vec<u8>>,
    read: HashSet<PathBuf>,
    has_all: bool,
    is_any_missing: bool,
}

impl<'a> Libraries<'a> {
    pub fn of(obj: &'a Path) -> Self {
        let (definitions, exact, any_case, named, read) = Default::default();
        Self { obj, definitions, exact, any_case, named, read, has_all: false, is_any_missing: false }
    }

    /// Follows an `mtllib` statement: one name with spaces in it, or several names.
    pub fn add(&mut self, model: &mut Model, companions: &mut Companions, line: &[u8]) -> Result<()> {
        if line.is_empty() || !self.named.insert(line.to_vec()) {
            return Ok(());
        }
        let mut find = |name: &[u8]| companions.find(self.obj, &Reference::written(name), Kind::Look);
        let mut paths = Vec::from_iter(find(line)?);
        if paths.is_empty() {
            // Every second part lies between quotes.
            for (nth, part) in line.split(|&byte| byte == b'"').enumerate() {
                for name in if nth % 2 == 1 { vec![part] } else { Words(part).collect() } {
                    paths.extend(find(name)?);
                }
            }
        }
        if paths.is_empty() {
            model.warn(format!("the material file {}, so its materials are plain", Reference::written(line).absence()));
            self.is_any_missing = true;
        }
        let first = self.definitions.len();
        for path in paths {
            if self.read.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                read_library(model, &path, &mut self.definitions);
            }
        }
        for (index, definition) in self.definitions.iter().enumerate().skip(first) {
            self.exact.insert(definition.name.clone(), index);
            self.any_case.insert(folded(&definition.name), index);
        }
        Ok(())
    }

    /// Follows every `mtllib` statement of the file.
    pub fn add_all(&mut self, model: &mut Model, companions: &mut Companions) -> Result<()> {
        self.has_all = true;
        for_each_statement(&mut Input::open(self.obj)?, |mut words, _| {
            // Nearly every line fails the first test, which is the cheaper.
            if matches!(words.0, [b'm' | b'M', ..]) && words.keyword().bytes() == b"mtllib" {
                self.add(model, companions, words.rest())?;
            }
            Ok(())
        })
    }

    /// The index of a name's definition. Its library may be named further on in the file.
    pub fn find(&mut self, model: &mut Model, companions: &mut Companions, name: &[u8]) -> Result<Option<usize>> {
        let found = self.exact.get(name).or_else(|| self.any_case.get(&folded(name))).copied();
        if found.is_some() || name.is_empty() {
            return Ok(found);
        }
        if !self.has_all {
            self.add_all(model, companions)?;
            return self.find(model, companions, name);
        }
        if !self.is_any_missing && !self.named.is_empty() {
            model.warn(format!("no material file defines {}, so it is plain", crate::error::quoted(name)));
        }
        Ok(None)
    }
}
