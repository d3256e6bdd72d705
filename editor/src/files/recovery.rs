//! A copy of unsaved work, which outlives a crash.
//!
//! It is a scene file, with a note beside it that names the scene's own file, and has the camera.
//! A running editor holds a lock on its note,
//! so a note that can be locked was left by one that died.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use vgeo_container::output::replace_private_file;
use vgeo_measure::StoredCamera;
use vgeo_scene::{Camera, path_of, source_of};

use super::Stamp;
use super::folder::RECOVERY;
use crate::document::Document;

const VERSION: u32 = 1;

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Note {
    version: u32,
    file: Option<String>,
    /// Of that file, as the editor knew it.
    hash: Option<u64>,
    #[serde(default)]
    inputs: Vec<String>,
    camera: Option<StoredCamera>,
}

/// Work, with how it was opened and looked at.
pub struct Unsaved {
    pub document: Arc<Document>,
    pub file: Option<PathBuf>,
    pub stamp: Option<Stamp>,
    /// Without the secrets of URLs.
    pub inputs: Vec<String>,
    pub camera: Camera,
}

/// This editor's recovery file.
pub struct Recovery {
    scene: PathBuf,
    /// What its note says, and the lock on that.
    note: Option<(Note, File)>,
    /// What the scene file holds.
    written: Option<Arc<Document>>,
}

/// The recovery file of an editor that died. No other editor offers it while this is held.
pub struct Orphan {
    pub scene: PathBuf,
    /// Where the scene was to be saved.
    pub file: Option<PathBuf>,
    pub stamp: Option<Stamp>,
    pub inputs: Vec<String>,
    pub camera: Option<Camera>,
    /// When the scene was last changed.
    pub time: Option<SystemTime>,
    _note: File,
}

fn remove(scene: &Path) {
    // One that stays is only offered again.
    _ = fs::remove_file(scene).and_then(|()| fs::remove_file(scene.with_extension("json")));
}

impl Recovery {
    pub fn new(state: &Path) -> Self {
        let now: u128 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        Self {
            scene: state.join(RECOVERY).join(format!("{now}-{}.toml", std::process::id())),
            note: None,
            written: None,
        }
    }

    /// Writes the copy, and says where it is.
    pub fn write(&mut self, Unsaved { document, file, stamp, inputs, camera }: Unsaved) -> Result<PathBuf, String> {
        let (file, hash) = (file.as_deref().map(source_of), stamp.map(|it| it.hash));
        let noted = self.write_note(Note { version: VERSION, file, hash, inputs, camera: Some(camera.into()) });
        noted.map_err(|cause| format!("{}: the recovery file cannot be written: {cause}", self.scene.display()))?;
        // A move of the camera changes only the note.
        if !(self.written.as_ref().is_some_and(|written| Arc::ptr_eq(written, &document)) && self.scene.exists()) {
            document.to_file().save(&self.scene).map_err(|error| error.to_string())?;
            self.written = Some(document);
        }
        Ok(self.scene.clone())
    }

    pub fn clear(&mut self) {
        if let Some(_locked) = self.note.take() {
            remove(&self.scene);
        }
    }

    fn write_note(&mut self, note: Note) -> io::Result<()> {
        let path = self.scene.with_extension("json");
        if self.note.as_ref().is_some_and(|(written, _)| *written == note) && path.exists() {
            return Ok(());
        }
        self.scene.parent().map_or(Ok(()), fs::create_dir_all)?;
        // Windows replaces no file that is open.
        self.note.take_if(|_| cfg!(windows));
        // The new note is locked before it has its name, so it never looks like a dead editor's.
        let locked = replace_private_file(&path, |out| {
            let file = out.get_ref().try_clone()?;
            file.lock()?;
            out.write_all(&serde_json::to_vec(&note)?).map(|()| file)
        })?;
        self.note = Some((note, locked));
        Ok(())
    }
}

impl Orphan {
    /// The newest that no running editor holds.
    pub fn find(state: &Path) -> Option<Self> {
        let entries = fs::read_dir(state.join(RECOVERY)).ok()?.flatten().map(|entry| entry.path());
        let mut scenes: Vec<PathBuf> =
            entries.filter(|path| path.extension().is_some_and(|end| end == "toml")).collect();
        scenes.sort();
        scenes.into_iter().rev().find_map(|scene| {
            // NFS gives an exclusive lock only on a file that is open for writing.
            let path = scene.with_extension("json");
            let mut held = File::options().read(true).write(true).open(&path).or_else(|_| File::open(&path)).ok()?;
            held.try_lock().ok()?;
            let mut text: String = String::new();
            let note: Option<Note> = held.read_to_string(&mut text).ok().and_then(|_| serde_json::from_str(&text).ok());
            let Note { file, hash, inputs, camera, .. } =
                note.filter(|note| note.version == VERSION).unwrap_or_default();
            let file = file.as_deref().map(path_of);
            let stamp: Option<Stamp> = file.clone().zip(hash).map(|(path, hash)| Stamp { path, hash });
            let time = scene.metadata().and_then(|it| it.modified()).ok();
            Some(Self { scene, file, stamp, inputs, camera: camera.map(Into::into), time, _note: held })
        })
    }

    pub fn discard(&self) {
        remove(&self.scene);
    }
}
