//! Where a container's bytes come from.

mod file;
#[cfg(feature = "http")]
mod http;

pub use file::FileSource;
#[cfg(feature = "http")]
pub use http::{HttpOptions, HttpSource};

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

/// Whether a location is an http(s) URL rather than a path.
pub fn is_url(location: &str) -> bool {
    let scheme = location.split_once("://").map_or("", |(scheme, _)| scheme);
    scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
}

#[cfg(feature = "http")]
pub(crate) fn open_url(url: &str) -> Result<Box<dyn PageSource>, SourceError> {
    Ok(Box::new(HttpSource::open(url, HttpOptions::default())?))
}

#[cfg(not(feature = "http"))]
pub(crate) fn open_url(_: &str) -> Result<Box<dyn PageSource>, SourceError> {
    Err(SourceError::Failed("this program was built without the feature that opens URLs".into()))
}
