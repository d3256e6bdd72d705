//! Keeps the recovery file up to date with unsaved work.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use egui::Context;
use vgeo_scene::Camera;

use super::delay::Delay;
use super::jobs::{Jobs, Message};
use super::saving::Saving;
use crate::document::Document;
use crate::files::{Orphan, Recovery, Unsaved};
use crate::state::{Severity, State};

pub struct Recovering {
    file: Arc<Mutex<Recovery>>,
    /// The unsaved document that the file holds, and the camera.
    held: Option<(Arc<Document>, Camera)>,
    /// Writes that are under way. A large scene takes longer to write than to edit again.
    writes: usize,
    delay: Delay,
}

/// Why the file is written.
enum Reason {
    Edit,
    /// It takes the place of a dead editor's.
    Adoption(Arc<Orphan>),
    /// Something failed, as this sentence says.
    Rescue(String),
}

/// A write that has ended.
pub struct Recovered {
    reason: Reason,
    written: Result<PathBuf, String>,
}

impl Recovering {
    pub fn new(state_folder: &Path) -> Self {
        Self { file: Arc::new(Mutex::new(Recovery::new(state_folder))), held: None, writes: 0, delay: Delay::default() }
    }

    /// Writes or removes the file, a moment after it falls behind.
    pub fn follow(&mut self, state: &State, saving: &Saving, jobs: &Jobs, context: &Context) {
        let unsaved = to_hold(state);
        if self.delay.has_passed(unsaved != self.held, context) {
            match unsaved {
                None => self.clear(jobs),
                Some(_) if self.writes == 0 => self.write(state, saving, jobs, Reason::Edit),
                Some(_) => {}
            }
        }
    }

    pub fn clear(&mut self, jobs: &Jobs) {
        self.held = None;
        let file = self.file.clone();
        jobs.write(move || {
            file.lock().unwrap_or_else(PoisonError::into_inner).clear();
            None
        });
    }

    /// Makes a dead editor's work, which is on show, this one's. It is still unsaved.
    pub fn adopt(&mut self, state: &mut State, saving: &Saving, jobs: &Jobs, orphan: Arc<Orphan>) {
        (state.saved, state.file) = (Arc::default(), orphan.file.clone());
        let own_file = orphan.file.as_deref().map(|file| vec![vgeo_scene::source_of(file)]);
        state.inputs = own_file.unwrap_or_else(|| orphan.inputs.clone()).into_iter().map(Into::into).collect();
        orphan.camera.into_iter().for_each(|camera| state.viewing.look_through(camera));
        state.say(Severity::Note, "Recovered the scene. It is not saved yet.");
        saving.known.set(orphan.stamp.clone());
        self.write(state, saving, jobs, Reason::Adoption(orphan));
    }

    /// Writes the file now, and says so along with why.
    pub fn rescue(&mut self, state: &mut State, saving: &Saving, jobs: &Jobs, why: String) {
        if state.document().objects.is_empty() && !state.is_unsaved() {
            return state.say(Severity::Error, why);
        }
        self.write(state, saving, jobs, Reason::Rescue(why));
    }

    /// The same, for an editor that cannot go on: it waits for the file, and gives the sentence.
    pub fn rescue_and_wait(&self, state: &State, saving: &Saving, jobs: &mut Jobs, why: &str) -> String {
        jobs.wait_for_writes();
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        rescued(why, file.write(to_write(state, saving)))
    }

    pub fn finish(&mut self, state: &mut State, Recovered { reason, written }: Recovered) {
        self.writes -= 1;
        match (reason, written) {
            (Reason::Rescue(why), written) => state.say(Severity::Error, rescued(&why, written)),
            (Reason::Adoption(orphan), Ok(_)) => orphan.discard(),
            (Reason::Edit, Ok(_)) => {}
            (_, Err(why)) => state.say(Severity::Warning, why),
        }
    }

    fn write(&mut self, state: &State, saving: &Saving, jobs: &Jobs, reason: Reason) {
        let (unsaved, file) = (to_write(state, saving), self.file.clone());
        self.held = to_hold(state);
        self.writes += 1;
        jobs.write(move || {
            let written = file.lock().unwrap_or_else(PoisonError::into_inner).write(unsaved);
            Some(Message::Recovered(Recovered { reason, written }))
        });
    }
}

fn to_hold(state: &State) -> Option<(Arc<Document>, Camera)> {
    Some((state.unsaved()?, state.viewing.camera()))
}

fn to_write(state: &State, saving: &Saving) -> Unsaved {
    Unsaved {
        document: state.document().clone(),
        file: state.file.clone(),
        stamp: saving.known.get(),
        inputs: state.inputs.iter().map(|input| input.public().to_owned()).collect(),
        camera: state.viewing.camera(),
    }
}

fn rescued(why: &str, written: Result<PathBuf, String>) -> String {
    match written {
        Ok(path) => format!("{why}; the scene is safe in the recovery file {}", path.display()),
        Err(cause) => format!("{why}; {cause}"),
    }
}
