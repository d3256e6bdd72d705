//! Following files that change on disk.

use std::path::Path;
use std::sync::Arc;

use vgeo_measure::open_source;

use super::Editor;
use crate::document::Document;
use crate::files::{Opened, Task};
use crate::state::{Dialog, Severity, file_name};

impl Editor {
    /// `itself` is false if only a file beside it changed, which it may not use.
    pub(super) fn reload_source(&mut self, source: String, itself: bool) {
        let (task, name): (Task, String) = (Task::new(Some(format!("reload {source}")), &source), source.clone());
        self.load(
            task,
            move |task| open_source(&name, &|progress| task.hear(progress)),
            move |editor, container| {
                let state = &mut editor.state;
                let mut is_new: bool = false;
                let of_b = state.plan.b_input.as_mut().map(|other| &mut other.sources);
                for sources in [&mut state.sources].into_iter().chain(of_b) {
                    let differs = sources.get(&source).is_none_or(|old| old.content_hash() != container.content_hash());
                    if sources.names().any(|name| name == source) && (itself || differs) {
                        sources.set(&source, container.clone());
                        is_new = true;
                    }
                }
                if is_new {
                    state.banner = None;
                    state.say(Severity::Note, format!("Reloaded {}.", file_name(&source)));
                }
            },
        );
    }

    /// With unsaved edits, it keeps them and asks.
    pub(super) fn reload_scene(&mut self) {
        let (inputs, saved): (Vec<String>, Arc<Document>) = (self.state.inputs.clone(), self.state.saved.clone());
        let Some(first) = inputs.first().cloned() else { return };
        let (task, known): (Task, Arc<Document>) = (Task::new(Some("reload".to_owned()), &first), saved.clone());
        let read = move |task: &Task| {
            let opened: Opened = Opened::read(&inputs, task)?;
            let text = |document: &Document| document.to_file().to_text(Path::new(&first));
            Ok((text(&opened.document) != text(&known), opened))
        };
        self.load(task, read, move |editor, (differs, opened)| {
            editor.state.banner.take_if(|text| opened.inputs.iter().any(|input| text.contains(input)));
            match (differs, editor.state.is_unsaved()) {
                _ if !Arc::ptr_eq(&saved, &editor.state.saved) => {}
                _ if editor.saves > 0 => editor.when_free(Self::reload_scene),
                (false, true) => {}
                (false, false) => editor.known_file.set(opened.stamp),
                (true, false) => editor.take_reloaded(&opened),
                // The answer to the open dialog may change the file, or which file it is.
                (true, true) if !editor.is_free() => editor.when_free(Self::reload_scene),
                (true, true) => {
                    editor.state.saved = opened.document.clone();
                    editor.show_dialog(Some(Dialog::Changed(Arc::new(opened))));
                }
            }
        });
    }

    /// The change is a step in the history, so that Undo brings back what it replaced.
    pub(super) fn take_reloaded(&mut self, opened: &Opened) {
        let before: Arc<Document> = self.state.document().clone();
        self.state.sources.merge(&opened.sources);
        self.state.history.push("Reload", opened.document.clone(), false);
        self.state.saved = opened.document.clone();
        self.known_file.set(opened.stamp.clone());
        self.forget_what_is_gone(&before);
        self.announce("Reloaded", opened);
    }
}
