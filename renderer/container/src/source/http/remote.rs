//! Getting one range whole before a deadline, in as many requests as the server makes it take.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use reqwest::{Client, Response, Url};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::answer::{self, Disguise};
use super::{client, request};
use crate::SourceError;
use crate::header::Header;

/// Keeps sums of times from overflowing.
pub(super) const LONGEST_WAIT: Duration = Duration::from_hours(24 * 365);
/// With no timeout given, a read has this long, and more for each byte that comes.
const USUAL_TIMEOUT: Duration = Duration::from_mins(1);
const SLOWEST_BYTES_PER_SECOND: u32 = 8192;
/// A connection that is silent for this long, or for a third of the timeout, may be dead.
const SUSPECT_SILENCE: Duration = Duration::from_secs(10);
/// How many times a request is repeated after a failure that may pass, if the server names no time to wait.
const RETRIES: u32 = 2;
/// The pause before the first retry. It doubles for each later one.
const FIRST_PAUSE: Duration = Duration::from_millis(100);

pub(super) fn timed_out(timeout: Duration) -> SourceError {
    SourceError::Unavailable(format!("the server did not answer in time ({:.0} s)", timeout.as_secs_f64()))
}

pub(super) struct Remote {
    url: Url,
    timeout: Option<Duration>,
    pace: Mutex<Pace>,
}

/// What all reads of one file learn from each other.
#[derive(Default)]
struct Pace {
    /// Until when the server has asked to be left alone, and its refusal.
    embargo: Option<(Instant, String)>,
    /// How long the last answer took to begin.
    latency: Duration,
}

/// What opening the file showed.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub size: u64,
    /// A wrong label that the server puts on the true bytes.
    pub disguise: Option<Disguise>,
}

#[derive(Default)]
pub(super) struct Fetched {
    pub bytes: Vec<u8>,
    pub size: Option<u64>,
    pub version: Option<String>,
    pub disguise: Option<Disguise>,
}

impl Remote {
    pub fn new(url: Url, timeout: Option<Duration>) -> Self {
        Self { url, timeout, pace: Mutex::default() }
    }

    /// All of `range`. While the file is being opened nothing is known, and then the range stops at the file's end.
    pub fn fetch(self: &Arc<Self>, range: Range<u64>, known: Option<Known>) -> Result<Fetched, SourceError> {
        let timeout = self.timeout.unwrap_or(USUAL_TIMEOUT);
        let silence = SUSPECT_SILENCE.min(timeout / 3).max(self.pace().latency * 2);
        client::run(|client| {
            let (remote, began, fetched) = (self.clone(), Instant::now(), Fetched::default());
            Transfer { remote, client, missing: range, known, began, timeout, silence, fetched }.finish()
        })
    }

    fn pace(&self) -> MutexGuard<'_, Pace> {
        self.pace.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Transfer {
    remote: Arc<Remote>,
    client: Client,
    missing: Range<u64>,
    known: Option<Known>,
    began: Instant,
    timeout: Duration,
    /// How long a silence is borne before another connection is tried. It doubles each time.
    silence: Duration,
    fetched: Fetched,
}

/// Why a request left bytes missing, other than by being short or slow.
enum Setback {
    /// Worth a few more tries.
    Passing(SourceError),
    Final(SourceError),
}

impl From<SourceError> for Setback {
    fn from(error: SourceError) -> Self {
        if matches!(error, SourceError::Unavailable(_)) { Self::Passing(error) } else { Self::Final(error) }
    }
}

impl Transfer {
    async fn finish(mut self) -> Result<Fetched, SourceError> {
        let mut retries = 0;
        while !self.missing.is_empty() {
            self.sit_out_embargo().await?;
            match self.attempt().await {
                Ok(()) => {}
                Err(Setback::Passing(error)) => {
                    let again = Instant::now() + FIRST_PAUSE * (1 << retries);
                    if retries == RETRIES || again >= self.deadline() {
                        return Err(error);
                    }
                    retries += 1;
                    sleep_until(again).await;
                }
                Err(Setback::Final(error)) => return Err(error),
            }
        }
        Ok(self.fetched)
    }

    fn deadline(&self) -> Instant {
        let earned = Duration::from_secs(self.fetched.bytes.len() as u64) / SLOWEST_BYTES_PER_SECOND;
        self.began + self.timeout + if self.remote.timeout.is_some() { Duration::ZERO } else { earned }
    }

    async fn sit_out_embargo(&self) -> Result<(), SourceError> {
        let embargo = self.remote.pace().embargo.clone();
        match embargo.filter(|(end, _)| *end > Instant::now()) {
            Some((end, refusal)) if end >= self.deadline() => Err(SourceError::Unavailable(format!(
                "{refusal}, and its Retry-After ends past the timeout of {:.0} s",
                self.timeout.as_secs_f64()
            ))),
            Some((end, _)) => {
                sleep_until(end).await;
                Ok(())
            }
            None => Ok(()),
        }
    }

    /// Nothing if the silence outlasts what is borne.
    async fn unless_silent<T>(&mut self, wait: impl Future<Output = T>) -> Result<Option<T>, SourceError> {
        let (now, deadline) = (Instant::now(), self.deadline());
        if now >= deadline {
            return Err(timed_out(self.timeout));
        }
        let heard = timeout_at(deadline.min(now + self.silence), wait).await.ok();
        if heard.is_none() {
            self.silence *= 2;
        }
        Ok(heard)
    }

    /// A slow server cannot be told from a dead connection, so a silent request stays open while another is tried.
    async fn first_answer(&mut self) -> Result<Response, SourceError> {
        let mut requests = JoinSet::new();
        loop {
            let request = request::follow(self.client.clone(), self.remote.url.clone(), self.missing.clone());
            let sent = Instant::now();
            requests.spawn(async move { (request.await, sent.elapsed()) });
            if let Some(Some(joined)) = self.unless_silent(requests.join_next()).await? {
                let (answer, latency) = joined.map_err(|_| SourceError::Failed("the request stopped".into()))?;
                self.remote.pace().latency = latency;
                return answer;
            }
        }
    }

    async fn attempt(&mut self) -> Result<(), Setback> {
        let response = self.first_answer().await?;
        let refusal = answer::refusal(&response);
        match (response.status().as_u16(), self.known) {
            (206, _) => {
                let (sent, size) = answer::content_range(&response)
                    .ok_or_else(|| SourceError::Failed("the server's Content-Range does not give a range".into()))?;
                self.take(response, sent, size).await
            }
            // A file that lies wholly inside the range may fairly be sent whole.
            (200, None) if let Some(size) = response.content_length().filter(|&size| size <= self.missing.end) => {
                self.take(response, 0..size, Some(size)).await
            }
            (200, _) => Err(Setback::Passing(self.why_whole(response).await)),
            (416, None) => {
                (self.missing.end, self.fetched.size) = (self.missing.start, Some(self.missing.start));
                Ok(())
            }
            (416, Some(_)) => Err(SourceError::Changed.into()),
            (408 | 429 | 500..=599, _) if let Some(wait) = answer::retry_after(&response) => {
                self.remote.pace().embargo = Some((Instant::now() + wait.clamp(FIRST_PAUSE, LONGEST_WAIT), refusal));
                Ok(())
            }
            // A file that was there may be in the middle of being uploaded again.
            (404, Some(_)) | (408 | 429 | 500..=599, _) => Err(SourceError::Unavailable(refusal).into()),
            _ => Err(SourceError::Failed(refusal).into()),
        }
    }

    /// Explains a 200, as a CDN sends on a miss. Dropping it closes the connection with the rest of the body unread.
    async fn why_whole(&mut self, mut response: Response) -> SourceError {
        let label = Disguise::of(&response);
        let start = self.unless_silent(response.chunk()).await.ok().flatten().and_then(Result::ok).flatten();
        let start = start.unwrap_or_default();
        let is_container = !start.is_empty() && Header::has_magic(&start);
        match label.or_else(|| Disguise::of_start(&start)).filter(|_| !is_container) {
            Some(disguise) => disguise.into(),
            None if self.known.is_none() => SourceError::RangeIgnored,
            // It has served ranges before, and may again.
            None => SourceError::Unavailable(SourceError::RangeIgnored.to_string()),
        }
    }

    /// Keeps the missing bytes of a body that holds `sent`, of a file of `size` bytes.
    async fn take(&mut self, mut response: Response, sent: Range<u64>, size: Option<u64>) -> Result<(), Setback> {
        let disguise = Disguise::of(&response);
        match self.known {
            Some(known) if let Some(disguise) = disguise.filter(|_| disguise != known.disguise) => {
                return Err(Setback::Passing(disguise.into()));
            }
            Some(known) if size.is_some_and(|size| size != known.size) => return Err(SourceError::Changed.into()),
            Some(_) => {}
            None => self.missing.end = self.missing.end.min(size.unwrap_or(u64::MAX)),
        }
        (self.fetched.size, self.fetched.disguise) = (size, disguise);
        self.fetched.version = answer::version(&response);
        if !self.missing.is_empty() && !sent.contains(&self.missing.start) {
            return Err(SourceError::Failed("the server sent another range than was asked for".into()).into());
        }
        let (mut at, before) = (sent.start, self.missing.start);
        // Reading on to the end hands the connection back to the pool.
        while at < self.missing.end.min(sent.end) || at == sent.end {
            match self.unless_silent(response.chunk()).await?.transpose() {
                Ok(Some(Some(chunk))) => {
                    let wanted = [self.missing.start, self.missing.end.min(sent.end)];
                    let [from, to] = wanted.map(|end| end.saturating_sub(at).min(chunk.len() as u64) as usize);
                    let kept = chunk.get(from..to).unwrap_or_default();
                    self.fetched.bytes.extend_from_slice(kept);
                    self.missing.start += kept.len() as u64;
                    at = at.saturating_add(chunk.len() as u64);
                }
                _ if self.missing.is_empty() => break,
                Ok(Some(None)) if self.missing.start == before => {
                    return Err(SourceError::Unavailable("the server sent none of the range".into()).into());
                }
                // It has ended or stalled, and what is missing is asked for again.
                Ok(_) => break,
                Err(error) => return Err(request::explain(error).into()),
            }
        }
        Ok(())
    }
}
