//! What is written unasked, so that it outlives the editor: the recovery file and the remembered state.

use std::path::PathBuf;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use super::Editor;
use crate::document::Document;
use crate::files::{Orphan, Remembered};
use crate::state::Severity;

/// How long a change may go unkept.
const KEEP_WITHIN: Duration = Duration::from_secs(1);

impl Editor {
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

    pub(super) fn keep(&mut self, unsaved: Option<Arc<Document>>) {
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
}
