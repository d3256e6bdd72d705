//! Where all bulk data waits between stages: in memory up to a budget, and in unnamed temporary files past it.
//!
//! No stage can tell which, so the budget never changes the output.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use bytemuck::Pod;

/// A file is closed to new blobs at this size, so that its space comes back when its last blob is dropped.
const FILE_BYTES: u64 = 1 << 29;

pub(crate) struct Store {
    folder: PathBuf,
    budget_bytes: u64,
    free_bytes: Arc<AtomicUsize>,
    /// The file being filled, and its length.
    open: Mutex<Option<(Arc<Mutex<File>>, u64)>>,
}

/// Bytes in a [`Store`]. Dropping it frees them.
pub(crate) enum Blob {
    Memory { bytes: Box<[u8]>, free_bytes: Arc<AtomicUsize> },
    Disk { file: Arc<Mutex<File>>, offset: u64, length: usize },
}

impl Store {
    pub fn new(folder: &Path, budget_bytes: usize) -> Self {
        Self {
            folder: folder.into(),
            budget_bytes: budget_bytes as u64,
            free_bytes: Arc::new(budget_bytes.into()),
            open: Mutex::new(None),
        }
    }

    /// What its blobs may take in memory.
    pub fn budget_bytes(&self) -> u64 {
        self.budget_bytes
    }

    pub fn put(&self, bytes: &[u8]) -> io::Result<Blob> {
        let take = |free: usize| free.checked_sub(bytes.len());
        if self.free_bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).is_ok() {
            return Ok(Blob::Memory { bytes: bytes.into(), free_bytes: self.free_bytes.clone() });
        }
        let (file, offset) = {
            let mut open = lock(&self.open);
            let (file, end) = match open.take().filter(|&(_, end)| end < FILE_BYTES) {
                Some(roomy) => roomy,
                None => (Arc::new(Mutex::new(tempfile::tempfile_in(&self.folder)?)), 0),
            };
            *open = Some((file.clone(), end + bytes.len() as u64));
            (file, end)
        };
        seek(&file, offset)?.write_all(bytes)?;
        Ok(Blob::Disk { file, offset, length: bytes.len() })
    }
}

impl Blob {
    pub fn len(&self) -> usize {
        match self {
            Self::Memory { bytes, .. } => bytes.len(),
            Self::Disk { length, .. } => *length,
        }
    }

    pub fn read(&self) -> io::Result<Cow<'_, [u8]>> {
        self.read_part(0, self.len())
    }

    pub fn read_part(&self, start: usize, length: usize) -> io::Result<Cow<'_, [u8]>> {
        match self {
            Self::Memory { bytes, .. } => Ok(Cow::Borrowed(&bytes[start..start + length])),
            Self::Disk { file, offset, .. } => {
                let mut bytes = vec![0; length];
                seek(file, offset + start as u64)?.read_exact(&mut bytes)?;
                Ok(Cow::Owned(bytes))
            }
        }
    }
}

impl Drop for Blob {
    fn drop(&mut self) {
        if let Self::Memory { bytes, free_bytes } = self {
            free_bytes.fetch_add(bytes.len(), Ordering::Relaxed);
        }
    }
}

/// Opens a file to read and write, and makes it if there is none.
pub(crate) fn open_to_update(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it holds the store")
}

pub(crate) fn seek(file: &Mutex<File>, offset: u64) -> io::Result<MutexGuard<'_, File>> {
    let mut file = lock(file);
    file.seek(SeekFrom::Start(offset))?;
    Ok(file)
}

/// Appends an array, after its length, to the bytes of a blob.
pub(crate) fn put_array<T: Pod>(bytes: &mut Vec<u8>, items: &[T]) {
    bytes.extend_from_slice(&(items.len() as u32).to_ne_bytes());
    bytes.extend_from_slice(bytemuck::cast_slice(items));
}

/// Takes from the front of `bytes` what [`put_array`] appended.
pub(crate) fn take_array<T: Pod>(bytes: &mut &[u8]) -> Vec<T> {
    let count = item::<u32>(bytes, 0) as usize;
    let (items, rest) = bytes[4..].split_at(count * size_of::<T>());
    *bytes = rest;
    bytemuck::pod_collect_to_vec(items)
}

/// One item of a blob that holds a bare array.
pub(crate) fn item<T: Pod>(bytes: &[u8], index: usize) -> T {
    bytemuck::pod_read_unaligned(&bytes[index * size_of::<T>()..][..size_of::<T>()])
}
