//! Where a container's bytes come from.

mod file;
#[cfg(feature = "http")]
mod http;

pub use file::FileSource;
#[cfg(feature = "http")]
pub(crate) use http::open_url;

/// Bytes that can be read in ranges, from several threads at once.
pub trait PageSource: Send + Sync {
    /// How many there were when it was opened.
    fn size(&self) -> u64;
    /// Fills all of `into` from `offset` on.
    fn read(&self, offset: u64, into: &mut [u8]) -> Result<(), SourceError>;
}

/// Why a source gave no bytes. It displays as the part of a sentence that follows the source's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// A failure that may pass: a time-out, a dropped connection, a busy server.
    #[error("{0}")]
    Unavailable(String),
    /// A failure that asking again will not mend.
    #[error("{0}")]
    Failed(String),
    /// It is no longer the file that was opened.
    #[error("the file has changed since it was opened")]
    Changed,
    /// The server answered a request for a range with the whole file.
    #[error("the server ignores Range requests, which streaming needs, so download the file or use another host")]
    RangeIgnored,
}

#[cfg(not(feature = "http"))]
pub(crate) fn open_url(
    _: &crate::Location,
    _: Option<std::time::Duration>,
    _: &dyn Fn() -> bool,
) -> Result<crate::Container, crate::Cause> {
    Err(SourceError::Failed("this program was built without the feature that opens URLs".into()).into())
}
