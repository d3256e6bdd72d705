//! Git LFS pointers: the few lines of text that a clone holds in place of a large file that it did not fetch.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Cause, ImportError};

const SIGNATURE: &[u8] = b"version https://git-lfs.github.com/spec/";

/// An error if the file is a Git LFS pointer. Any other fault is left to whoever reads it.
pub fn refuse_lfs_pointer(path: &Path) -> Result<(), ImportError> {
    let mut start = [0; SIGNATURE.len()];
    if path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == SIGNATURE
    {
        let cause = Cause::Malformed("it is a Git LFS pointer, and `git lfs pull` fetches the file itself".into());
        return Err(ImportError { path: path.to_owned(), line: None, cause });
    }
    Ok(())
}
