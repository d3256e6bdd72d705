//! Why a build fails.

use std::io;
use std::path::{Path, PathBuf};

use vgeo_container::ContainerError;
use vgeo_import::ImportError;

use crate::progress::Reporter;

/// Why a build failed, in one sentence that names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The mesh file could not be read.
    #[error(transparent)]
    Import(#[from] ImportError),
    /// One of several files could not be looked at.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A container could not be written, or one that is joined could not be read.
    #[error(transparent)]
    Container(#[from] ContainerError),
    /// The model was read, but no container can be made of it.
    #[error("cannot build {name}: {cause}")]
    Unbuildable {
        /// The mesh file, or the name of a generated model.
        name: String,
        /// What is wrong with the model or the options.
        cause: String,
    },
    /// A folder or a temporary file could not be used.
    #[error("{}: it cannot be written: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A long build met a full or failing disk.
    #[error("{cause}; the same command goes on from the {} MB of work in {}", bytes.div_ceil(1_000_000), folder.display())]
    Resumable {
        /// What went wrong.
        cause: Box<BuildError>,
        /// Where its finished work is.
        folder: PathBuf,
        /// What that takes.
        bytes: u64,
    },
    /// The watcher asked to stop.
    #[error("the build was cancelled")]
    Cancelled,
}

/// Names for a sentence, of which only the first few are given.
pub(crate) fn listed(names: impl IntoIterator<Item = impl ToString>) -> String {
    const MOST: usize = 4;
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(MOST).map(|name| name.to_string()).collect();
    shown.extend(Some(names.count()).filter(|&more| more > 0).map(|more| format!("{more} more")));
    match shown.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// A failure inside the builder, which does not know the names of its files.
#[derive(Debug)]
pub(crate) enum Fault {
    Unbuildable(String),
    Spill(io::Error),
    Named(BuildError),
}

pub(crate) type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    /// The error of the model called `name`, whose files were being written at `path`.
    pub fn named(self, name: &str, path: &Path, reporter: &Reporter) -> BuildError {
        match self {
            _ if reporter.cancelled() => BuildError::Cancelled,
            Self::Unbuildable(cause) => BuildError::Unbuildable { name: name.into(), cause },
            Self::Spill(cause) => BuildError::Io { path: path.into(), cause },
            Self::Named(error) => error,
        }
    }
}

impl From<ImportError> for Fault {
    fn from(cause: ImportError) -> Self {
        Self::Named(cause.into())
    }
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        Self::Spill(cause)
    }
}

impl From<ContainerError> for Fault {
    fn from(cause: ContainerError) -> Self {
        Self::Named(cause.into())
    }
}
