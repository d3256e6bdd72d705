//! Saving the scene to its file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use vgeo_container::Location;
use vgeo_scene::{absolute_source, path_of, source_of};

use super::jobs::{Jobs, Message};
use crate::command::{Command, Commands};
use crate::document::Document;
use crate::files::{KnownFile, NotSaved, Stamp};
use crate::state::{Dialog, Next, Severity, State, file_name};

#[derive(Default)]
pub struct Saving {
    /// The scene's own file, as it was last read or written.
    pub known: KnownFile,
    under_way: usize,
}

/// A save that has ended.
pub struct Saved {
    path: PathBuf,
    document: Arc<Document>,
    /// Of the scene, when the save began.
    inputs: Vec<Location>,
    /// The user had agreed to replace a file.
    replaces: bool,
    has_secrets: bool,
    written: Result<(), NotSaved>,
    next: Next,
}

impl Saving {
    pub fn is_under_way(&self) -> bool {
        self.under_way > 0
    }

    /// Asks before it replaces anything but the known file, or what was `agreed`.
    pub fn start(&mut self, state: &State, jobs: &Jobs, path: PathBuf, agreed: Option<Stamp>, next: Next) {
        let path = path_of(&absolute_source(&source_of(&path)));
        let (document, inputs, known) = (state.document().clone(), state.inputs.clone(), self.known.clone());
        self.under_way += 1;
        jobs.write(move || {
            let (file, replaces) = (document.to_file(), agreed.is_some());
            let has_secrets = file.objects.iter().any(|object| Location::new(&object.source).has_secrets());
            let written = known.save(&file, &path, agreed);
            Some(Message::Saved(Saved { path, document, inputs, replaces, has_secrets, written, next }))
        });
    }

    pub fn finish(&mut self, state: &mut State, saved: Saved, out: &mut Commands) {
        let Saved { path, document, inputs, replaces, has_secrets, written, next } = saved;
        self.under_way -= 1;
        out.when_free(match written {
            Ok(()) => {
                let input = Location::new(source_of(&path));
                let name = file_name(input.public());
                state.say(Severity::Note, format!("Saved {name}."));
                if has_secrets {
                    let care =
                        "holds a URL's password or query, so only you can read it. Mind that before you share it.";
                    state.say(Severity::Warning, format!("{name} {care}"));
                }
                state.note_recent(&input);
                // Another scene may have been opened while this one was written.
                if state.inputs == inputs || state.file.as_ref() == Some(&path) {
                    (state.saved, state.inputs, state.file) = (document, vec![input], Some(path));
                }
                // These banners are about the file that has just gone, or the recovery file that is about to.
                state.banner.take_if(|_| replaces || state.stopped.is_some());
                Command::OnceSaved(next)
            }
            Err(NotSaved::InTheWay(found)) => Command::Dialog(Some(Dialog::Replace(found, next))),
            Err(NotSaved::Failed(error)) => {
                state.say(Severity::Warning, error.to_string());
                Command::Dialog(Some(Dialog::SaveAgain { path, why: error.to_string(), next }))
            }
        });
    }
}

/// Where Save As starts: the scene's own file, or else a name beside the first input.
pub fn suggested_path(state: &State) -> PathBuf {
    state.file.clone().unwrap_or_else(|| {
        let first = state.first_file();
        let beside = first.as_deref();
        let path = beside.unwrap_or(Path::new("scene")).with_extension("toml");
        // A recipe has the name that its scene would get.
        let path = if Some(&*path) == beside { path.with_extension("scene.toml") } else { path };
        std::path::absolute(&path).unwrap_or(path)
    })
}
