//! Finds the files that a model names. Only plain files on this machine are ever opened.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::allowed::{Allowed, Kind};
use crate::error::Result;
use crate::locate;
use crate::model::Model;
use crate::reference::Reference;
use crate::texture::Image;

/// The search for one model's other files.
pub(crate) struct Companions<'a> {
    model: &'a Path,
    allowed: &'a Allowed,
    /// Every path that was tried, and every file that one led to.
    sought: BTreeSet<PathBuf>,
}

impl<'a> Companions<'a> {
    pub fn new(model: &'a Path, allowed: &'a Allowed) -> Self {
        Self { model, allowed, sought: BTreeSet::new() }
    }

    /// Finds the file that `referrer` means by `reference`. It is a fault if that file is not allowed.
    pub fn find(&mut self, referrer: &Path, reference: &Reference, kind: Kind) -> Result<Option<PathBuf>> {
        for path in reference.candidates(referrer) {
            let found = locate(&path);
            self.sought.insert(path);
            if let Some(found) = found {
                self.allowed.check(self.model, &found, kind)?;
                self.sought.insert(found.clone());
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Finds an image, or warns that the model goes without it.
    pub fn find_image(&mut self, model: &mut Model, referrer: &Path, reference: &Reference) -> Result<Option<Image>> {
        let found = self.find(referrer, reference, Kind::Look)?;
        if found.is_none() {
            model.warn(format!("the texture {}, so it is left out", reference.absence()));
        }
        Ok(found.map(Image::File))
    }

    pub fn into_sought(self) -> Vec<PathBuf> {
        self.sought.into_iter().collect()
    }
}
