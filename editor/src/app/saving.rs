//! Saving the scene to its file.

use std::path::PathBuf;
use std::sync::Arc;

use super::Editor;
use crate::document::Document;
use crate::files::{KnownFile, NotSaved, Stamp};
use crate::state::{Dialog, Next, Severity, file_name};

impl Editor {
    pub(super) fn proceed(&mut self, next: Next) {
        match next {
            Next::Nothing => {}
            Next::Show(opened) => self.show(&opened),
            Next::Quit => {
                self.closed = true;
                self.keep(None);
            }
        }
    }

    pub(super) fn save(&mut self, next: Next) {
        match self.state.file.clone() {
            Some(path) => self.save_as(path, None, next),
            None => self.show_dialog(Some(Dialog::SaveAs(next))),
        }
    }

    /// Asks before it replaces anything but the scene's own file as it was last read or written, or what was `agreed`.
    pub(super) fn save_as(&mut self, path: PathBuf, agreed: Option<Stamp>, next: Next) {
        let path: PathBuf = vgeo_scene::absolute_source(&path.to_string_lossy()).into();
        let (document, post, inputs) = (self.state.document().clone(), self.post.clone(), self.state.inputs.clone());
        let (known, replaces): (KnownFile, bool) = (self.known_file.clone(), agreed.is_some());
        self.saves += 1;
        self.disk.push(move || {
            let written: Result<(), NotSaved> = known.save(&document.to_file(), &path, agreed);
            post.send(move |editor| {
                editor.saves -= 1;
                let question: Dialog = match written {
                    Ok(()) => {
                        editor.note_saved(path, document, &inputs);
                        // These banners are about the file that has just gone, or the recovery file that is about to.
                        editor.state.banner.take_if(|_| replaces || editor.state.stopped.is_some());
                        return editor.when_free(|editor| editor.once_saved(next));
                    }
                    Err(NotSaved::InTheWay(found)) => Dialog::Replace(found, next),
                    Err(NotSaved::Failed(error)) => {
                        editor.state.say(Severity::Warning, error.to_string());
                        Dialog::SaveAgain { path, why: error.to_string(), next }
                    }
                };
                editor.when_free(|editor| editor.show_dialog(Some(question)));
            });
        });
    }

    fn note_saved(&mut self, path: PathBuf, document: Arc<Document>, inputs: &[String]) {
        let input: String = path.to_string_lossy().into_owned();
        self.state.say(Severity::Note, format!("Saved {}.", file_name(&input)));
        self.note_recent(&input);
        // Another scene may have been opened while this one was written.
        if self.state.inputs == inputs || self.state.file.as_ref() == Some(&path) {
            (self.state.saved, self.state.inputs, self.state.file) = (document, vec![input], Some(path));
            self.watch();
        }
    }
}
