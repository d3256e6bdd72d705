//! Telling whether a file holds what it held. Its bytes decide; its metadata only saves reading them.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::Xxh3;

/// The coarsest clock of any file system. A file that changed this lately may change again and keep its stamp.
const TICK: Duration = Duration::from_secs(2);

/// A file as it was seen. Neither field has a NUL in it.
#[derive(Clone, PartialEq)]
pub(super) struct State {
    /// Its size and hash, or why it has none.
    pub content: String,
    /// While the file has this stamp, it has that content. Empty if no stamp can promise so.
    pub stamp: String,
}

impl State {
    /// `known` spares reading a file that still has its stamp. Stamps of another `era` are not believed.
    pub fn of(path: Option<&Path>, era: u64, known: Option<&Self>) -> Self {
        let unread = |why: &str| Self { content: why.into(), stamp: String::new() };
        // Opening a pipe would wait for its writer.
        let Some(path) = path.filter(|path| path.is_file()) else { return unread("absent") };
        let read = || -> io::Result<Self> {
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            let is_settled = last_change(&metadata).is_some_and(|time| time.elapsed().is_ok_and(|age| age > TICK));
            let stamp = if is_settled { format!("{era} {}", stamp(&metadata)) } else { String::new() };
            match known {
                Some(known) if is_settled && known.stamp == stamp => Ok(known.clone()),
                _ => Ok(Self { content: format!("{} {:032x}", metadata.len(), hash(file)?), stamp }),
            }
        };
        read().unwrap_or_else(|_| unread("unreadable"))
    }
}

fn hash(file: File) -> io::Result<u128> {
    let (mut reader, mut hasher) = (BufReader::with_capacity(1 << 18, file), Xxh3::new());
    while !reader.fill_buf()?.is_empty() {
        hasher.update(reader.buffer());
        reader.consume(reader.buffer().len());
    }
    Ok(hasher.digest128())
}

/// Differs once a file has been written, replaced or given other permissions.
pub(crate) fn stamp(metadata: &Metadata) -> String {
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(metadata);
    #[cfg(not(unix))]
    let inode = 0;
    format!("{inode} {} {:?} {:?}", metadata.len(), metadata.modified().ok(), last_change(metadata))
}

/// The time of change, which no program can set back as it can the time of modification.
#[cfg(unix)]
fn last_change(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let since_epoch = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since_epoch)
}

#[cfg(not(unix))]
fn last_change(_: &Metadata) -> Option<SystemTime> {
    None
}
