//! Why a terrain could not be opened.

use std::path::{Path, PathBuf};

use thiserror::Error;
use vgeo_scene::fields::Fault;

/// Why a recipe, a plan, a raster or a `.vox` was refused. It displays as one sentence that starts with the file.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum TerrainError {
    /// The file as a whole cannot be used.
    #[error("{}: {cause}", .path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// Something in a recipe or a plan is wrong.
    #[error("{}, line {line}: {message}", .path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// The key, and what is wrong with it.
        message: String,
    },
}

impl TerrainError {
    pub(crate) fn unusable(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn at_line(path: &Path, text: &str, Fault { at, message }: Fault) -> Self {
        Self::Invalid {
            path: path.to_owned(),
            line: text.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1,
            message,
        }
    }
}
