//! A local file as a page source.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{PageSource, SourceError};

/// The most files that a process holds open. The usual limit is 1,024 handles, and 256 on macOS.
const MOST_HELD: usize = 128;
static HELD: AtomicUsize = AtomicUsize::new(0);
/// The others, each with how many sources read it.
static BY_PATH: Mutex<BTreeMap<PathBuf, usize>> = Mutex::new(BTreeMap::new());

fn by_path() -> MutexGuard<'static, BTreeMap<PathBuf, usize>> {
    BY_PATH.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A file of this machine.
#[derive(Debug)]
pub struct FileSource {
    access: Access,
    size: u64,
}

#[derive(Debug)]
enum Access {
    /// It reads as before when another file is renamed over it.
    Held(File),
    /// It is opened for each read. If another file has taken its place, the hash of what is read says so.
    ByPath(PathBuf),
}

fn unopened(error: io::Error) -> SourceError {
    match error.kind() {
        ErrorKind::NotFound => SourceError::Failed("there is no such file".into()),
        _ => SourceError::Failed(format!("the file cannot be opened: {error}")),
    }
}

fn open_plain(path: &Path) -> Result<File, SourceError> {
    // Opening a pipe would wait for its writer.
    if !std::fs::metadata(path).map_err(unopened)?.is_file() {
        return Err(SourceError::Failed("this is not a plain file".into()));
    }
    File::open(path).map_err(unopened)
}

impl FileSource {
    /// Opens a plain file, and holds it open unless many are already.
    pub fn open(path: &Path) -> Result<Self, SourceError> {
        let file = open_plain(path)?;
        let size = file.metadata().map_err(unopened)?.len();
        let one_more = |held: usize| (held < MOST_HELD).then_some(held + 1);
        let access = match HELD.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more) {
            Ok(_) => Access::Held(file),
            Err(_) => {
                let path = std::path::absolute(path).map_err(unopened)?;
                *by_path().entry(path.clone()).or_default() += 1;
                Access::ByPath(path)
            }
        };
        Ok(Self { access, size })
    }

    /// Whether this process has a source that would fail if the file were removed.
    pub fn is_needed(path: &Path) -> bool {
        std::path::absolute(path).is_ok_and(|path| by_path().contains_key(&path))
    }

    /// A file that is held open in any case, and so may lose its name.
    pub fn holding(path: &Path) -> Result<Self, SourceError> {
        let file = open_plain(path)?;
        let size = file.metadata().map_err(unopened)?.len();
        HELD.fetch_add(1, Ordering::Relaxed);
        Ok(Self { access: Access::Held(file), size })
    }
}

impl Drop for FileSource {
    fn drop(&mut self) {
        match &self.access {
            Access::Held(_) => _ = HELD.fetch_sub(1, Ordering::Relaxed),
            Access::ByPath(path) => {
                let mut all = by_path();
                match all.get_mut(path) {
                    Some(readers @ 2..) => *readers -= 1,
                    _ => _ = all.remove(path),
                }
            }
        }
    }
}

impl PageSource for FileSource {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<(), SourceError> {
        let read = match &self.access {
            Access::Held(file) => read_at(file, offset, into),
            Access::ByPath(path) => read_at(&open_plain(path)?, offset, into),
        };
        read.map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => SourceError::Changed,
            _ => SourceError::Unavailable(format!("the file cannot be read: {error}")),
        })
    }
}

#[cfg(unix)]
fn read_at(file: &File, offset: u64, into: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, into, offset)
}

#[cfg(windows)]
fn read_at(file: &File, offset: u64, into: &mut [u8]) -> io::Result<()> {
    let mut done = 0;
    while done < into.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut into[done..], offset + done as u64)? {
            0 => return Err(ErrorKind::UnexpectedEof.into()),
            count => done += count,
        }
    }
    Ok(())
}
