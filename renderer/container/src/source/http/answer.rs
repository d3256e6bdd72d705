//! What the head of an answer says. No message repeats a server's text, which may echo the URL.

use std::ops::Range;
use std::time::{Duration, SystemTime};

use reqwest::header::{self, HeaderName};
use reqwest::{Response, StatusCode};

use crate::SourceError;

const COMPRESSIONS: [&str; 5] = ["gzip", "br", "zstd", "deflate", "compress"];

/// Something that is sent in place of the file's own bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Disguise {
    WebPage,
    Compressed(&'static str),
}

impl Disguise {
    pub fn of(response: &Response) -> Option<Self> {
        let says = |name, word: &str| text(response, name).is_some_and(|value| value.to_lowercase().contains(word));
        let compression = COMPRESSIONS.into_iter().find(|name| says(header::CONTENT_ENCODING, name));
        says(header::CONTENT_TYPE, "html").then_some(Self::WebPage).or(compression.map(Self::Compressed))
    }

    /// From the first bytes, for a page that is not labelled as one.
    pub fn of_start(bytes: &[u8]) -> Option<Self> {
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]).to_lowercase();
        (start.contains("<!doctype html") || start.contains("<html")).then_some(Self::WebPage)
    }
}

impl From<Disguise> for SourceError {
    fn from(disguise: Disguise) -> Self {
        Self::Failed(match disguise {
            Disguise::WebPage => {
                "the server sent a web page, such as a sign-in page, in place of the file: use a direct or signed link"
                    .into()
            }
            Disguise::Compressed(name) => format!(
                "the server compresses the file (Content-Encoding: {name}), so its ranges cannot be read: serve it \
                 uncompressed"
            ),
        })
    }
}

pub(super) fn refusal(response: &Response) -> String {
    let status = response.status();
    let advice = match status {
        StatusCode::UNAUTHORIZED => ": it wants a sign-in, so give the right user and password in the URL",
        StatusCode::FORBIDDEN => ": a sign-in may be needed, or the URL's signature may have expired",
        StatusCode::PROXY_AUTHENTICATION_REQUIRED => ", so the proxy's URL needs the right user and password",
        StatusCode::NETWORK_AUTHENTICATION_REQUIRED => ", so open the network's sign-in page in a browser",
        _ => "",
    };
    format!("the server answered {status}{advice}")
}

pub(super) fn version(response: &Response) -> Option<String> {
    text(response, header::ETAG).or(text(response, header::LAST_MODIFIED)).map(str::to_owned)
}

/// The range that was sent, and the size of the file if the server knows it.
pub(super) fn content_range(response: &Response) -> Option<(Range<u64>, Option<u64>)> {
    let (unit, rest) = text(response, header::CONTENT_RANGE)?.split_once([' ', '='])?;
    let (range, size) = rest.split_once('/')?;
    let (first, last) = range.split_once('-')?;
    let number = |text: &str| text.trim().parse::<u64>().ok();
    let size = if size.trim() == "*" { None } else { Some(number(size)?) };
    unit.eq_ignore_ascii_case("bytes").then_some((number(first)?..number(last)?.checked_add(1)?, size))
}

/// A date is held against the server's own clock, where it gives that.
pub(super) fn retry_after(response: &Response) -> Option<Duration> {
    let date = |name| httpdate::parse_http_date(text(response, name)?).ok();
    let seconds = text(response, header::RETRY_AFTER)?.parse().ok();
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(|| {
        let now = date(header::DATE).unwrap_or_else(SystemTime::now);
        Some(date(header::RETRY_AFTER)?.duration_since(now).unwrap_or_default())
    })
}

fn text(response: &Response, name: HeaderName) -> Option<&str> {
    Some(response.headers().get(name)?.to_str().ok()?.trim())
}
