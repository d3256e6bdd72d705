//! Finds the files that a model names. Only plain files on this machine are ever opened.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::error::quoted;
use crate::model::Model;
use crate::texture::Image;

impl Model {
    /// Finds the file that `referrer` calls `reference`, and notes where it looked.
    ///
    /// Models move between machines, so `\` separates folders, letter case may differ, and a path or address that
    /// leads nowhere is tried as a bare name beside the referrer.
    pub(crate) fn find(&mut self, referrer: &Path, reference: &str) -> Option<PathBuf> {
        let folder = referrer.parent().unwrap_or(Path::new(""));
        let reference = reference.replace('\\', "/");
        let bare_name = reference.rsplit('/').next().filter(|name| *name != reference);
        let whole = (!is_remote(&reference)).then_some(reference.as_str());
        whole.into_iter().chain(bare_name).filter(|name| !name.is_empty()).find_map(|name| {
            let exact = folder.join(name);
            self.depend_on(&exact);
            let found = if exact.is_file() { exact } else { in_any_case(folder, Path::new(name))? };
            self.depend_on(&found);
            Some(found)
        })
    }

    /// Finds an image, or warns that the model goes without it.
    pub(crate) fn find_image(&mut self, referrer: &Path, reference: &str) -> Option<Image> {
        let found = self.find(referrer, reference);
        if found.is_none() {
            self.warn(format!("the texture {} {}, so it is left out", quoted(reference), why_absent(reference)));
        }
        found.map(Image::File)
    }

    /// Adds a warning, once.
    pub(crate) fn warn(&mut self, warning: String) {
        /// More than anyone reads, and each is stored in the container.
        const MOST: usize = 100;
        if self.warnings.len() < MOST && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        } else if self.warnings.len() == MOST {
            self.warnings.push("further warnings are not shown".into());
        }
    }

    fn depend_on(&mut self, path: &Path) {
        self.companions.push(path.to_owned());
    }
}

/// An address with a scheme, or a Windows share, which the system would reach over the network.
fn is_remote(reference: &str) -> bool {
    reference.contains("://") || reference.starts_with("//") || reference.starts_with("/??/")
}

/// Ends a sentence about a reference that [`Model::find`] did not find.
pub(crate) fn why_absent(reference: &str) -> &'static str {
    if is_remote(&reference.replace('\\', "/")) { "is a network address, which is never fetched" } else { "is missing" }
}

fn in_any_case(folder: &Path, relative: &Path) -> Option<PathBuf> {
    let mut path = if folder.as_os_str().is_empty() { PathBuf::from(".") } else { folder.to_owned() };
    for component in relative.components() {
        match component {
            Component::Normal(name) if !path.join(name).exists() => {
                let wanted = name.to_string_lossy().to_lowercase();
                let names = fs::read_dir(&path).ok()?.flatten().map(|entry| entry.file_name());
                path.push(names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min()?);
            }
            _ => path.push(component),
        }
    }
    path.is_file().then_some(path)
}
