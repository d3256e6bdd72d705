//! What can be wrong with a container.

use std::fmt;

use crate::header::FORMAT_VERSION;
use crate::{Location, PageId, SourceError};

/// A container could not be read or written. It displays as one sentence with the file and the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{name}: {cause}")]
#[non_exhaustive]
pub struct ContainerError {
    /// The container's path, or its URL without secrets.
    pub name: String,
    /// What went wrong.
    pub cause: Cause,
}

impl ContainerError {
    /// An error about the container called `name`.
    #[doc(hidden)]
    pub fn new(name: impl fmt::Display, cause: impl Into<Cause>) -> Self {
        Self { name: Location::new(name.to_string()).to_string(), cause: cause.into() }
    }

    /// Whether the same request is worth making again later.
    pub fn is_transient(&self) -> bool {
        matches!(self.cause, Cause::Source(SourceError::Unavailable(_)))
    }

    /// Whether the caller asked for the writing or the opening to stop.
    pub fn is_cancelled(&self) -> bool {
        matches!(self.cause, Cause::Cancelled)
    }
}

/// Why a container could not be read or written.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// Its bytes could not be had.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// It has no bytes.
    #[error("the file is empty")]
    Empty,
    /// It does not start with vgeo's magic.
    #[error("this is not a vgeo container (another engine's .vgeo cannot be read: build one from the mesh)")]
    Foreign,
    /// It needs a reader of this version.
    #[error("the container needs format version {0} and this vgeo reads version {FORMAT_VERSION}, so update vgeo")]
    Newer(u32),
    /// It needs these feature flags.
    #[error("the container needs features that this vgeo lacks (flags {0:#x}), so update vgeo")]
    Features(u32),
    /// It is shorter than its header says.
    #[error("the file is truncated: it has {found} bytes and needs {expected}")]
    Truncated {
        /// The bytes that it has.
        found: u64,
        /// The bytes that it should have.
        expected: u64,
    },
    /// It breaks a rule of the format.
    #[error("the container is damaged ({0})")]
    Damaged(#[from] Defect),
    /// The caller asked for something that it does not hold.
    #[error("the container has no {0}")]
    Absent(String),
    /// What was to be written cannot be stored in the format.
    #[error("the container cannot be written: {0}")]
    Unfit(String),
    /// The file system refused.
    #[error("the file cannot be written: {0}")]
    Write(String),
    /// The caller asked for the writing or the opening to stop.
    #[error("it was cancelled")]
    Cancelled,
}

impl Cause {
    /// The failure of a write to the container or to a temporary file beside it.
    #[doc(hidden)]
    pub fn write(error: std::io::Error) -> Self {
        Self::Write(error.to_string())
    }
}

/// One broken rule, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Defect {
    /// The page, unless the defect lies outside the pages.
    pub page: Option<PageId>,
    /// The cluster's index in that page.
    pub cluster: Option<u16>,
    /// The rule's name in `docs/format.md`.
    pub rule: &'static str,
    /// What was found.
    pub detail: String,
}

impl Defect {
    pub(crate) fn new(rule: &'static str, detail: impl Into<String>) -> Self {
        Self { page: None, cluster: None, rule, detail: detail.into() }
    }

    pub(crate) fn in_page(self, page: PageId) -> Self {
        Self { page: Some(page), ..self }
    }

    pub(crate) fn in_cluster(self, cluster: usize) -> Self {
        Self { cluster: u16::try_from(cluster).ok(), ..self }
    }
}

impl fmt::Display for Defect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(page) = self.page {
            write!(f, "page {}, ", page.0)?;
        }
        if let Some(cluster) = self.cluster {
            write!(f, "cluster {cluster}, ")?;
        }
        write!(f, "rule {}: {}", self.rule, self.detail)
    }
}

impl std::error::Error for Defect {}

/// Returns a [`Defect`] of the rule unless the condition holds.
macro_rules! require {
    ($condition:expr, $rule:literal, $($detail:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Defect::new($rule, format!($($detail)+)).into());
        }
    };
}
pub(crate) use require;
