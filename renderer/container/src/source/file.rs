//! A local file as a page source.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::{PageSource, SourceError};

/// A file that is held open, so that it reads as before when another is renamed over it.
#[derive(Debug)]
pub struct FileSource {
    file: File,
    size: u64,
}

impl FileSource {
    /// Opens a plain file.
    pub fn open(path: &Path) -> Result<Self, SourceError> {
        let failed = |error: io::Error| match error.kind() {
            ErrorKind::NotFound => SourceError::Failed("there is no such file".into()),
            _ => SourceError::Failed(format!("the file cannot be opened: {error}")),
        };
        // Opening a pipe would wait for its writer.
        if !std::fs::metadata(path).map_err(failed)?.is_file() {
            return Err(SourceError::Failed("this is not a plain file".into()));
        }
        let file = File::open(path).map_err(failed)?;
        Ok(Self { size: file.metadata().map_err(failed)?.len(), file })
    }
}

impl PageSource for FileSource {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<(), SourceError> {
        read_at(&self.file, offset, into).map_err(|error| match error.kind() {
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
