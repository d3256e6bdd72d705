//! Which files a model may bring into a container. A model from elsewhere can name any file on this machine, and a
//! container is made to be shared.

use std::path::{Path, PathBuf};

use crate::error::{Cause, Result};

/// Where a model's other files may lie. Links are followed first, so a file counts where it really is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Allowed {
    /// In the model's own folder and below, in a folder of textures beside that, and in these files and folders.
    /// A hidden file or folder must be among these.
    Beside(Vec<PathBuf>),
    /// Anywhere, as for a container that is only drawn on this machine.
    Anywhere,
}

impl Default for Allowed {
    fn default() -> Self {
        Self::Beside(Vec::new())
    }
}

/// What a file is read for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// A buffer, which may be any bytes at all.
    Geometry,
    /// An image or a material library.
    Look,
}

impl Allowed {
    pub(crate) fn check(&self, model: &Path, file: &Path, kind: Kind) -> Result<()> {
        let Self::Beside(others) = self else { return Ok(()) };
        let file = file.canonicalize()?;
        // A model that is a link has two folders: the link's, and that of the file itself.
        let folders = [std::path::absolute(model)?, model.canonicalize()?];
        let mut folders = folders.iter().filter_map(|model| model.parent()?.canonicalize().ok());
        let is_near =
            folders.any(|home| is_open_below(&home, &file) || kind == Kind::Look && is_in_textures(&home, &file));
        if is_near || others.iter().any(|other| other.canonicalize().is_ok_and(|other| file.starts_with(other))) {
            Ok(())
        } else {
            Err(Cause::Outside(file).into())
        }
    }
}

/// Whether a file is under `folder`, and not hidden there as `.env` or `.ssh/key` is.
fn is_open_below(folder: &Path, file: &Path) -> bool {
    file.strip_prefix(folder).is_ok_and(|below| below.iter().all(|name| !name.as_encoded_bytes().starts_with(b".")))
}

/// Whether a file is under a folder beside `home` that is named as modelling programs and asset packs name their
/// textures' folder. `images` and `pictures` are not among them, since users keep their own there.
fn is_in_textures(home: &Path, file: &Path) -> bool {
    let mut below = home
        .parent()
        .filter(|parent| is_open_below(parent, file))
        .and_then(|parent| file.strip_prefix(parent).ok())
        .into_iter()
        .flatten();
    let (Some(folder), Some(_)) = (below.next(), below.next()) else { return false };
    let name = folder.to_string_lossy().to_lowercase();
    name.split(|letter: char| !letter.is_alphabetic()).any(|word| word.starts_with("textur"))
        || ["tex", "maps", "materials", "sourceimages"].contains(&name.as_str())
}
