//! The folder in which a long build keeps its finished work, so that it goes on from there after it is killed.
//!
//! It lies beside the output, and holds [`Log`]s. Each stage first reads what its log has, and then appends the rest.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::log::Log;
use crate::store::open_to_update;

/// Holds the key, and is locked by the build that uses the folder.
const KEY: &str = "key";
const LOG_EXTENSION: &str = "vgeo-log";

pub(crate) struct Journal {
    folder: PathBuf,
    key: File,
}

pub(crate) fn folder_of(output: &Path) -> PathBuf {
    output.with_added_extension("resume")
}

impl Journal {
    /// The journal of an output, emptied unless it has this `key`. Nothing while another build uses it, or if something
    /// else has its name.
    pub fn open(output: &Path, key: u128) -> io::Result<Option<Self>> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        if builder.recursive(false).create(folder_of(output)).is_ok() {
            File::create(folder_of(output).join(KEY))?;
        }
        let Some(mut journal) = Self::existing(output) else { return Ok(None) };
        let mut old = Vec::new();
        journal.key.read_to_end(&mut old)?;
        if old != key.to_le_bytes() {
            journal.logs().try_for_each(fs::remove_file)?;
            journal.key.rewind().and_then(|()| journal.key.write_all(&key.to_le_bytes()))?;
        }
        Ok(Some(journal))
    }

    /// The one that an earlier build left, whatever its key.
    pub fn existing(output: &Path) -> Option<Self> {
        let (folder, is_kind) = (folder_of(output), |path: &Path| path.symlink_metadata().ok());
        is_kind(&folder).filter(fs::Metadata::is_dir)?;
        is_kind(&folder.join(KEY)).filter(|key| key.is_file() && [0, 16].contains(&key.len()))?;
        let key = File::options().read(true).write(true).open(folder.join(KEY)).ok()?;
        (!matches!(key.try_lock(), Err(TryLockError::WouldBlock))).then_some(Self { folder, key })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name).with_extension(LOG_EXTENSION)
    }

    fn logs(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|extension| extension == LOG_EXTENSION))
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.logs().filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()))
    }

    /// What its logs take on the disk.
    pub fn bytes(&self) -> u64 {
        self.logs().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum()
    }

    pub fn log(&self, name: &str) -> io::Result<Log> {
        Log::new(open_to_update(&self.path(name))?)
    }

    /// Its blobs stay readable.
    pub fn discard(&self, name: &str) {
        _ = fs::remove_file(self.path(name));
    }

    /// Removes its own files, and the folder if that leaves it empty. Whatever stays is emptied by the next build.
    pub fn remove(self) {
        self.logs().chain([self.folder.join(KEY)]).for_each(|path| _ = fs::remove_file(path));
        drop(self.key);
        _ = fs::remove_dir(self.folder);
    }
}

#[cfg(test)]
mod tests;
