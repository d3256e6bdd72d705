//! Tells whether a scene file still holds what the editor last read or wrote.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use vgeo_scene::{SceneFile, SceneFileError};
use xxhash_rust::xxh3::Xxh3;

/// A file, with the bytes that it had at one time.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    pub path: PathBuf,
    /// A recovery file keeps it, so it must not vary with the compiler.
    pub(super) hash: u64,
}

impl Stamp {
    /// `None` if there is no such file. What cannot be read of it is left out of the hash.
    pub fn of(path: &Path) -> Option<Self> {
        if !path.is_file() {
            return None;
        }
        let mut hasher: Xxh3 = Xxh3::new();
        if let Ok(mut reader) = File::open(path).map(BufReader::new) {
            while let Ok(bytes @ [_, ..]) = reader.fill_buf() {
                hasher.update(bytes);
                let count: usize = bytes.len();
                reader.consume(count);
            }
        }
        Some(Self { path: path.to_owned(), hash: hasher.digest() })
    }
}

pub enum NotSaved {
    /// Saving would replace this, which the user has not seen.
    InTheWay(Stamp),
    Failed(SceneFileError),
}

/// The one file that saving may replace unasked. Copies share it, so that each of a queue of saves knows the last.
#[derive(Clone, Default)]
pub struct KnownFile(Arc<Mutex<Option<Stamp>>>);

impl KnownFile {
    pub fn new(stamp: Option<Stamp>) -> Self {
        Self(Arc::new(Mutex::new(stamp)))
    }

    pub fn get(&self) -> Option<Stamp> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set(&self, stamp: Option<Stamp>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = stamp;
    }

    /// Writes where there is no file, or over the known one, or over the one that the user has `agreed` to replace.
    /// A file that is read-only or no scene is refused, and not asked about.
    pub fn save(&self, scene: &SceneFile, path: &Path, agreed: Option<Stamp>) -> Result<(), NotSaved> {
        SceneFile::check_target(path).map_err(NotSaved::Failed)?;
        let replaceable: [Option<Stamp>; 2] = [self.get(), agreed];
        if let Some(found) = Stamp::of(path).filter(|found| !replaceable.iter().flatten().any(|it| it == found)) {
            return Err(NotSaved::InTheWay(found));
        }
        scene.save(path).map_err(NotSaved::Failed)?;
        self.set(Stamp::of(path));
        Ok(())
    }
}
