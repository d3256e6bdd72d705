//! Writing a file so that a failure spares the old one.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

/// Runs `write` on a temporary file beside `path`, and renames it to `path` only if all went well.
/// A link is written through, and a file that is replaced keeps its permissions.
pub fn replace_file<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<T, E>,
) -> Result<T, E> {
    let target: PathBuf = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let old: Option<Metadata> = fs::metadata(&target).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it exists and is not a plain file").into());
    }
    let folder: PathBuf = super::sources::folder_of(&target);
    let temporary = tempfile::Builder::new().prefix(".vgeo-").make_in(folder, |path| File::create_new(path))?;
    let mut out: BufWriter<&File> = BufWriter::new(temporary.as_file());
    let result: T = write(&mut out)?;
    let file: &File = out.into_inner().map_err(io::IntoInnerError::into_error)?;
    if let Some(old) = old {
        file.set_permissions(old.permissions())?;
    }
    file.sync_all()?;
    temporary.persist(target).map_err(io::Error::from)?;
    Ok(result)
}
