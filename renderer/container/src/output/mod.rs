//! How vgeo writes files: each appears whole or not at all, and none takes the place of a file that it would harm.

mod ending;
mod guard;
mod staged;

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

pub use ending::{Naming, end_writing};
pub use guard::{FileKind, check_writable, refuse_inputs};
pub(crate) use staged::{Readers, StagedFile};

/// Runs `write` on a file that has no name, and puts that at `path` only if all went well.
///
/// A link is written through. A file that is replaced keeps its permissions and, where the system allows, its owner.
/// One that is read-only is refused.
pub fn replace_file<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<T, E>,
) -> Result<T, E> {
    fill(StagedFile::create(path, Readers::AsBefore)?, write)
}

/// [`replace_file`] for secrets: only its owner can read the file, at any time.
pub fn replace_private_file<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<T, E>,
) -> Result<T, E> {
    fill(StagedFile::create(path, Readers::Owner)?, write)
}

fn fill<T, E: From<io::Error>>(
    mut staged: StagedFile,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<T, E>,
) -> Result<T, E> {
    let mut out = BufWriter::new(&staged.file);
    let result = write(&mut out)?;
    out.into_inner().map_err(io::IntoInnerError::into_error)?;
    staged.commit()?;
    Ok(result)
}
