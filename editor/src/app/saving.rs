//! Saving, and keeping unsaved work from being lost.

use std::path::PathBuf;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use vgeo_measure::render_command;

use super::Editor;
use crate::document::Document;
use crate::files::{KnownFile, NotSaved, Orphan, Remembered, Stamp};
use crate::state::{Dialog, Next, Severity, file_name};

/// How long a change may go unkept.
const KEEP_WITHIN: Duration = Duration::from_secs(1);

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

    /// Makes a dead editor's work this one's, still unsaved.
    pub(super) fn adopt(&mut self, orphan: Arc<Orphan>) {
        let state = &mut self.state;
        (state.saved, state.file) = (Arc::default(), orphan.file.clone());
        state.inputs = orphan.file.iter().map(|file| file.to_string_lossy().into_owned()).collect();
        state.say(Severity::Note, "Recovered the scene. It is not saved yet.");
        self.known_file.set(orphan.stamp.clone());
        self.watch();
        self.write_recovery(move |_, written| _ = written.map(|_| orphan.discard()));
    }

    /// Writes the recovery file now, and says so along with why.
    pub fn rescue(&mut self, why: String) {
        if self.state.document().objects.is_empty() && !self.state.is_unsaved() {
            return self.state.say(Severity::Error, why);
        }
        self.write_recovery(move |editor, written| {
            editor.state.say(Severity::Error, Self::rescued(&why, written));
        });
    }

    /// The same, for an editor that cannot go on: it waits for the file, and gives the sentence.
    pub fn rescue_and_wait(&mut self, why: &str) -> String {
        self.disk = crate::files::Queue::start();
        let mut recovery = self.recovery.lock().unwrap_or_else(PoisonError::into_inner);
        Self::rescued(why, recovery.write(self.state.document(), self.state.file.clone(), self.known_file.get()))
    }

    fn rescued(why: &str, written: Result<PathBuf, String>) -> String {
        match written {
            Ok(path) => format!("{why}; the scene is safe in the recovery file {}", path.display()),
            Err(cause) => format!("{why}; {cause}"),
        }
    }

    fn write_recovery(&mut self, then: impl FnOnce(&mut Self, Result<PathBuf, String>) + Send + 'static) {
        let (document, file): (Arc<Document>, Option<PathBuf>) =
            (self.state.document().clone(), self.state.file.clone());
        let (recovery, post, stamp) = (self.recovery.clone(), self.post.clone(), self.known_file.get());
        self.recoverable = self.unsaved();
        self.recovery_writes += 1;
        self.disk.push(move || {
            let written = recovery.lock().unwrap_or_else(PoisonError::into_inner).write(&document, file, stamp);
            post.send(|editor| {
                editor.recovery_writes -= 1;
                then(editor, written);
            });
        });
    }

    fn unsaved(&self) -> Option<Arc<Document>> {
        self.state.is_unsaved().then(|| self.state.document().clone())
    }

    fn to_remember(&self) -> Remembered {
        let mut now: Remembered = self.remembered.clone();
        (now.window, now.zoom) = (self.window, self.context.zoom_factor());
        (now.layout, now.recent) = (self.dock.layout(), self.state.recent.clone());
        now
    }

    /// Brings the recovery file and the remembered state up to date, a moment after either falls behind.
    pub(super) fn keep_soon(&mut self) {
        let unsaved: Option<Arc<Document>> = self.unsaved();
        if self.closed || unsaved == self.recoverable && self.to_remember() == self.remembered {
            return self.keep_at = None;
        }
        let due: Instant = *self.keep_at.get_or_insert_with(|| Instant::now() + KEEP_WITHIN);
        match due.checked_duration_since(Instant::now()) {
            Some(wait) => self.context.request_repaint_after(wait + Duration::from_millis(30)),
            None => self.keep(unsaved),
        }
    }

    fn keep(&mut self, unsaved: Option<Arc<Document>>) {
        self.keep_at = None;
        if unsaved.is_none() && (self.recoverable.take().is_some() || self.closed) {
            let recovery = self.recovery.clone();
            self.disk.push(move || recovery.lock().unwrap_or_else(PoisonError::into_inner).clear());
        } else if unsaved != self.recoverable && self.recovery_writes == 0 {
            self.write_recovery(|editor, written| _ = written.map_err(|why| editor.state.say(Severity::Warning, why)));
        }
        let now: Remembered = self.to_remember();
        if std::mem::replace(&mut self.remembered, now.clone()) != now {
            let (folder, post) = (self.folder.clone(), self.post.clone());
            self.disk.push(move || {
                if let Err(cause) = now.write(&folder) {
                    let why: String = format!("{}: the layout cannot be remembered: {cause}", folder.display());
                    post.send(|editor| editor.state.say(Severity::Warning, why));
                }
            });
        }
    }

    /// A world that no file holds yet is written to one in the state folder, for the command to read.
    pub(super) fn copy_command(&mut self) {
        let state = &self.state;
        let (document, isolated, seconds) =
            (state.document().clone(), state.viewing.isolated.clone(), state.viewing.seconds);
        let view = state.viewing.options(state.viewing.active, state.size(), document.settings);
        let copy = |editor: &mut Self, line: String| {
            editor.state.say(Severity::Note, format!("Copied: {line}"));
            editor.context.copy_text(line);
        };
        if isolated.is_none() && state.findings.reopened.is_none() && document.has_same_world(&state.saved) {
            let line: String = render_command(&state.inputs, &state.saved.settings, &view, seconds, "view.png");
            return copy(self, line);
        }
        let (folder, post) = (self.folder.join("views"), self.post.clone());
        self.disk.push(move || {
            let mut file = document.to_file();
            for (object, (key, _)) in file.objects.iter_mut().zip(document.objects.iter()) {
                object.hidden = isolated.as_ref().map_or(object.hidden, |shown| !shown.contains(&key));
            }
            let path: PathBuf =
                folder.join(format!("{}.toml", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis()));
            // If the folder cannot be made, saving says why.
            _ = std::fs::create_dir_all(&folder);
            let line = file
                .save(&path)
                .map(|()| render_command(&[path.to_string_lossy()], &file.settings, &view, seconds, "view.png"));
            post.send(move |editor| match line {
                Ok(line) => copy(editor, line),
                Err(error) => editor.state.say(Severity::Error, error.to_string()),
            });
        });
    }
}
