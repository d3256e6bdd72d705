//! A range of bytes that lies in a file or in memory, and is read a window at a time.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use crate::error::{Result, malformed};

#[derive(Clone)]
enum Store {
    /// Opened for each read: a model may have more buffers than a process may have open files.
    File(Arc<Path>),
    Memory(Arc<Vec<u8>>),
}

#[derive(Clone)]
pub(crate) struct Bytes {
    store: Store,
    start: u64,
    length: u64,
}

impl Bytes {
    pub fn of_file(path: &Path) -> Result<Self> {
        Ok(Self { store: Store::File(path.into()), start: 0, length: path.metadata()?.len() })
    }

    pub fn len(&self) -> u64 {
        self.length
    }

    /// A part of the range, refused if it claims more than there is.
    pub fn part(&self, start: u64, length: u64) -> Result<Self> {
        if start.saturating_add(length) > self.length {
            return Err(malformed!("{length} bytes are claimed at offset {start}, but there are only {}", self.length));
        }
        Ok(Self { store: self.store.clone(), start: self.start + start, length })
    }

    pub fn read_all(&self) -> Result<Cow<'_, [u8]>> {
        self.read(0, self.length)
    }

    pub fn read(&self, start: u64, length: u64) -> Result<Cow<'_, [u8]>> {
        let start = self.part(start, length)?.start;
        match &self.store {
            Store::Memory(bytes) => Ok(Cow::Borrowed(&bytes[start as usize..][..length as usize])),
            Store::File(path) => {
                let (mut file, mut bytes) = (File::open(path)?, vec![0; length as usize]);
                file.seek(SeekFrom::Start(start))?;
                file.read_exact(&mut bytes)?;
                Ok(Cow::Owned(bytes))
            }
        }
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self { start: 0, length: bytes.len() as u64, store: Store::Memory(Arc::new(bytes)) }
    }
}

/// The same range of the same store. Contents are never compared.
impl PartialEq for Bytes {
    fn eq(&self, other: &Self) -> bool {
        (self.start, self.length) == (other.start, other.length)
            && match (&self.store, &other.store) {
                (Store::File(a), Store::File(b)) => a == b,
                (Store::Memory(a), Store::Memory(b)) => Arc::ptr_eq(a, b),
                _ => false,
            }
    }
}

impl Eq for Bytes {}

impl Hash for Bytes {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.start.hash(state);
        match &self.store {
            Store::File(path) => path.hash(state),
            Store::Memory(bytes) => Arc::as_ptr(bytes).hash(state),
        }
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} bytes", self.length)
    }
}
