//! A file on a static host or object store as a page source, read by HTTP range requests.

use std::io::Read;
use std::time::Duration;

use ureq::http::Response;
use ureq::{Agent, Body};

use super::{PageSource, SourceError};
use crate::header::HEADER_BYTES;

/// Idle connections that are kept: one for each of the most workers that a renderer is likely to run.
const KEPT_CONNECTIONS: usize = 32;
/// A body must arrive at this rate on average, so that a server cannot hold a worker by trickling.
const SLOWEST_BYTES_PER_SECOND: f64 = 8192.0;

/// How patient an [`HttpSource`] is.
#[derive(Clone, Copy, Debug)]
pub struct HttpOptions {
    /// The longest wait for a connection, or for the server's next byte.
    pub timeout: Duration,
    /// How many times a request is repeated after a failure that may pass.
    pub retries: u32,
    /// The pause before the first retry. It doubles for each later one.
    pub pause: Duration,
}

impl Default for HttpOptions {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(5), retries: 2, pause: Duration::from_millis(100) }
    }
}

/// A remote file. Connections are reused, and each answer must be for the range and the file that were asked for.
pub struct HttpSource {
    client: Client,
    size: u64,
    /// The container's header, which the first request brought. Its hash follows from the whole file.
    header: Vec<u8>,
    /// The last entity tag or date that is known to name the file that was opened.
    version: std::sync::Mutex<Option<String>>,
}

impl HttpSource {
    /// Learns the file's size, and that the server serves ranges, with one request.
    pub fn open(url: &str, options: HttpOptions) -> Result<Self, SourceError> {
        _ = rustls::crypto::ring::default_provider().install_default();
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .user_agent(concat!("vgeo/", env!("CARGO_PKG_VERSION")))
            .max_idle_connections(KEPT_CONNECTIONS)
            .max_idle_connections_per_host(KEPT_CONNECTIONS)
            .timeout_resolve(Some(options.timeout))
            .timeout_connect(Some(options.timeout))
            .timeout_per_write(Some(options.timeout))
            .timeout_per_read(Some(options.timeout));
        let client = Client { agent: config.build().into(), url: url.to_owned(), options };
        let mut header = vec![0; HEADER_BYTES];
        let Answer { size, version } = client.get(0, &mut header, None)?;
        header.truncate(size.min(HEADER_BYTES as u64) as usize);
        Ok(Self { client, size, header, version: version.into() })
    }

    /// A new tag may only mean that the file was touched, or that a mirror answered; its header tells.
    fn confirm(&self, version: Option<String>) -> Result<(), SourceError> {
        let known = || self.version.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if *known() == version {
            return Ok(());
        }
        let mut header = vec![0; self.header.len()];
        let answer = self.client.get(0, &mut header, Some(self.size))?;
        if header != self.header {
            return Err(SourceError::Changed);
        }
        *known() = answer.version;
        Ok(())
    }
}

impl PageSource for HttpSource {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<(), SourceError> {
        if into.is_empty() || (offset == 0 && into.len() <= self.header.len()) {
            into.copy_from_slice(&self.header[..into.len()]);
            return Ok(());
        }
        if offset.saturating_add(into.len() as u64) > self.size {
            return Err(SourceError::Failed("a range past the end of the file was asked for".into()));
        }
        self.confirm(self.client.get(offset, into, Some(self.size))?.version)
    }
}

struct Client {
    agent: Agent,
    url: String,
    options: HttpOptions,
}

/// What an answer says of the whole file.
struct Answer {
    size: u64,
    version: Option<String>,
}

impl Client {
    /// Fills `into`, up to the end of the file. `known_size` is none only while the file is being opened.
    fn get(&self, offset: u64, into: &mut [u8], known_size: Option<u64>) -> Result<Answer, SourceError> {
        let mut pause = self.options.pause;
        for _ in 0..self.options.retries {
            match self.attempt(offset, into, known_size) {
                Err(SourceError::Unavailable(_)) => std::thread::sleep(pause),
                settled => return settled,
            }
            pause = pause.saturating_mul(2);
        }
        self.attempt(offset, into, known_size)
    }

    fn attempt(&self, offset: u64, into: &mut [u8], known_size: Option<u64>) -> Result<Answer, SourceError> {
        let end = offset + into.len() as u64;
        let allowed = self.options.timeout * 3 + Duration::from_secs_f64(into.len() as f64 / SLOWEST_BYTES_PER_SECOND);
        let request = self.agent.get(&self.url).config().timeout_global(Some(allowed)).build();
        let request = request.header("Range", format!("bytes={offset}-{}", end - 1));
        let mut response = request.header("Accept-Encoding", "identity").call().map_err(explain)?;

        let version = text(&response, "ETag").or(text(&response, "Last-Modified")).map(str::to_owned);
        let status = response.status();
        let refusal = format!("the server answered {status}");
        let length = text(&response, "Content-Length").and_then(|length| length.parse().ok()).unwrap_or(u64::MAX);
        let (sent, size) = match (status.as_u16(), known_size) {
            (206, _) => content_range(&response).ok_or_else(|| {
                SourceError::Failed("the server's Content-Range does not give a range and the file's size".into())
            })?,
            // A file that lies wholly inside the range may fairly be sent whole.
            (200, None) if length <= end => (0..length, length),
            // Dropping the answer closes the connection with the body unread.
            (200, _) => return Err(SourceError::RangeIgnored),
            (416, None) => return Ok(Answer { size: 0, version }),
            (416, Some(_)) => return Err(SourceError::Changed),
            // A file that was there may be in the middle of being uploaded again.
            (404, Some(_)) | (408 | 429 | 500..=599, _) => return Err(SourceError::Unavailable(refusal)),
            _ => return Err(SourceError::Failed(refusal)),
        };
        if known_size.is_some_and(|known| known != size) {
            return Err(SourceError::Changed);
        }
        if sent != (offset..end.min(size)) {
            return Err(SourceError::Failed("the server sent another range than was asked for".into()));
        }
        let mut body = response.body_mut().as_reader();
        body.read_exact(&mut into[..(sent.end - sent.start) as usize]).map_err(|error| explain(error.into()))?;
        // Reading on to the end hands the connection back to the pool.
        match body.read(&mut [0]).map_err(|error| explain(error.into()))? {
            0 => Ok(Answer { size, version }),
            _ => Err(SourceError::Failed("the server sent more than the range that was asked for".into())),
        }
    }
}

fn text<'a>(response: &'a Response<Body>, header: &str) -> Option<&'a str> {
    response.headers().get(header)?.to_str().ok()
}

/// The range that was sent, and the size of the file.
fn content_range(response: &Response<Body>) -> Option<(std::ops::Range<u64>, u64)> {
    let (unit, rest) = text(response, "Content-Range")?.split_once(' ')?;
    let (range, size) = rest.split_once('/')?;
    let (first, last) = range.split_once('-')?;
    let [first, last, size] = [first, last, size].map(|number| number.trim().parse::<u64>().ok());
    unit.eq_ignore_ascii_case("bytes").then_some((first?..last?.checked_add(1)?, size?))
}

fn explain(error: ureq::Error) -> SourceError {
    use ureq::Error::{BodyStalled, ConnectionFailed, HostNotFound, Io, Protocol, Timeout};
    match error {
        Timeout(_) => SourceError::Unavailable("the server did not answer in time".into()),
        Io(error) => SourceError::Unavailable(format!("the connection failed: {error}")),
        HostNotFound | ConnectionFailed | Protocol(_) | BodyStalled => {
            SourceError::Unavailable(format!("the connection failed: {error}"))
        }
        _ => SourceError::Failed(format!("the request failed: {error}")),
    }
}
