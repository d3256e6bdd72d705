//! Why a terrain could not be opened.

use std::path::PathBuf;

use thiserror::Error;

/// Why a recipe or a raster was refused. It displays as one sentence that starts with the file.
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
    /// Something in a recipe is wrong.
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
