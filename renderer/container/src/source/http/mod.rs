//! A file on a static host or object store as a page source, read by HTTP range requests.

mod answer;
mod client;
mod remote;
mod request;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{PageSource, SourceError};
use crate::header::{HEADER_BYTES, Header};
use crate::{Cause, Container, Location};
use answer::Disguise;
use remote::{Fetched, Known, Remote};

/// Less would fail sound servers, and a timeout of 0 asks for one frame, not for a failure.
const SHORTEST_TIMEOUT: Duration = Duration::from_secs(1);
/// How often the caller is asked whether to go on waiting.
const POLL: Duration = Duration::from_millis(50);

/// Opens it on a thread of its own, which is left to end by itself if the caller stops waiting.
pub(crate) fn open_url(
    url: &Location,
    timeout: Option<Duration>,
    keep_waiting: &dyn Fn() -> bool,
) -> Result<Container, Cause> {
    let timeout = timeout.map(|given| given.clamp(SHORTEST_TIMEOUT, remote::LONGEST_WAIT));
    let (url, began, (send, receive)) = (url.clone(), Instant::now(), mpsc::channel());
    let open = move || Container::read(url.clone(), Box::new(HttpSource::open(&url, timeout)?));
    std::thread::spawn(move || _ = send.send(open()));
    loop {
        match (receive.recv_timeout(POLL), timeout) {
            (Ok(opened), _) => return opened,
            (Err(RecvTimeoutError::Disconnected), _) => {
                return Err(SourceError::Failed("the opening stopped".into()).into());
            }
            _ if !keep_waiting() => return Err(Cause::Cancelled),
            // A read that runs out of time has a moment to say why.
            (_, Some(timeout)) if began.elapsed() > timeout + POLL => return Err(remote::timed_out(timeout).into()),
            _ => {}
        }
    }
}

/// A remote file. Connections are reused, and each answer must be for the range and the file that were asked for.
struct HttpSource {
    remote: Arc<Remote>,
    known: Known,
    /// The container's header, which the first request brought. Its hash follows from the whole file.
    header: Vec<u8>,
    /// The last entity tag or date that is known to name the file that was opened.
    version: Mutex<Option<String>>,
}

impl HttpSource {
    /// Learns the file's size, and that the server serves ranges, with one request.
    fn open(url: &Location, timeout: Option<Duration>) -> Result<Self, SourceError> {
        let remote = Arc::new(Remote::new(request::parse(url)?, timeout));
        let Fetched { bytes: header, size, version, disguise } = remote.fetch(0..HEADER_BYTES as u64, None)?;
        if !Header::has_magic(&header)
            && let Some(disguise) = disguise.or_else(|| Disguise::of_start(&header))
        {
            return Err(disguise.into());
        }
        let stated = Header::stated_size(&header);
        let known = Known { size: size.or(stated).unwrap_or(header.len() as u64), disguise };
        // Where the server gives no size, the header's is right if the file's last byte is there.
        if let (None, Some(stated)) = (size, stated) {
            remote.fetch(stated - 1..stated, Some(known)).map_err(|error| match error {
                SourceError::Changed => SourceError::Failed(format!("the file is truncated: it needs {stated} bytes")),
                other => other,
            })?;
        }
        Ok(Self { remote, known, header, version: version.into() })
    }

    /// A new tag may only mean that the file was touched, or that a mirror answered; its header tells.
    fn confirm(&self, version: Option<String>) -> Result<(), SourceError> {
        let last = || self.version.lock().unwrap_or_else(PoisonError::into_inner);
        if *last() == version {
            return Ok(());
        }
        let header = self.remote.fetch(0..self.header.len() as u64, Some(self.known))?;
        if header.bytes != self.header {
            return Err(SourceError::Changed);
        }
        *last() = header.version;
        Ok(())
    }
}

impl PageSource for HttpSource {
    fn size(&self) -> u64 {
        self.known.size
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<(), SourceError> {
        if into.is_empty() || (offset == 0 && into.len() <= self.header.len()) {
            into.copy_from_slice(&self.header[..into.len()]);
            return Ok(());
        }
        let end = offset.saturating_add(into.len() as u64);
        if end > self.known.size {
            return Err(SourceError::Failed("a range past the end of the file was asked for".into()));
        }
        let fetched = self.remote.fetch(offset..end, Some(self.known))?;
        into.copy_from_slice(&fetched.bytes);
        self.confirm(fetched.version)
    }
}
