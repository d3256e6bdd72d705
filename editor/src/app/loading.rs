//! Opening, adding and reloading. A load that fails or is cancelled leaves the scene as it was.

use std::path::Path;
use std::sync::Arc;

use vgeo_builder::EXTENSIONS;
use vgeo_measure::{MeasureError, open_source};
use vgeo_scene::Camera;

use super::Editor;
use crate::document::{Document, History};
use crate::files::{Opened, Orphan, Task};
use crate::state::{Dialog, Next, Severity, file_name};
use crate::viewing::Viewing;

const MOST_RECENT: usize = 10;

impl Editor {
    fn load<T: Send + 'static>(
        &mut self,
        task: Task,
        job: impl FnOnce(&Task) -> Result<T, MeasureError> + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let task: Arc<Task> = Arc::new(task);
        let replaced = self.state.tasks.iter().filter(|other| task.purpose.is_some() && other.purpose == task.purpose);
        replaced.for_each(|other| other.cancel());
        self.state.tasks.push(task.clone());
        let own: Arc<Task> = task.clone();
        self.spawn(
            move || job(&own),
            move |editor, result| {
                editor.state.tasks.retain(|other| !Arc::ptr_eq(other, &task));
                match result {
                    _ if task.is_cancelled() => {}
                    Ok(loaded) => then(editor, loaded),
                    Err(error) => editor.state.say(Severity::Error, error.to_string()),
                }
            },
        );
    }

    pub(super) fn open(&mut self, inputs: Vec<String>, orphan: Option<Arc<Orphan>>) {
        let task: Task = Task::new(Some("open".to_owned()), &inputs[0]);
        let read = move |task: &Task| Ok(Opened { orphan, ..Opened::read(&inputs, task)? });
        self.load(task, read, |editor, opened| editor.once_saved(Next::Show(Arc::new(opened))));
    }

    pub(super) fn add(&mut self, inputs: Vec<String>) {
        let task: Task = Task::new(None, &inputs[0]);
        self.load(
            task,
            move |task| Opened::read(&inputs, task),
            |editor, opened| {
                let was_empty: bool = editor.state.document().objects.is_empty();
                editor.state.sources.merge(&opened.sources);
                if editor.edit("Add", |document| document.append(&opened.document)) {
                    editor.frame_box(opened.bounds.filter(|_| was_empty));
                    editor.announce("Added", &opened);
                }
            },
        );
    }

    pub(super) fn show(&mut self, opened: &Opened) {
        let state = &mut self.state;
        state.tasks.iter().filter(|task| task.purpose.as_deref() != Some("open")).for_each(|task| task.cancel());
        let Viewing { mode, tool, lines, line_opacity, adaptive, .. } = std::mem::take(&mut state.viewing);
        state.viewing = Viewing { mode, tool, lines, line_opacity, adaptive, ..Viewing::default() };
        let framing: Option<Camera> = opened.bounds.map(|bounds| Camera::framing(bounds, state.aspect()));
        let first: Option<Camera> = opened.document.cameras.first().map(|named| named.camera);
        first.or(framing).into_iter().for_each(|camera| state.viewing.look_through(camera));
        (state.history, state.saved) = (History::new(opened.document.clone()), opened.document.clone());
        (state.inputs, state.file, state.sources) =
            (opened.inputs.clone(), opened.file.clone(), opened.sources.clone());
        (state.inspection, state.banner) = (None, None);
        state.samples.clear();
        self.scratch = Default::default();
        match &opened.orphan {
            Some(orphan) => self.adopt(orphan.clone()),
            None => self.announce("Opened", opened),
        }
        if opened.inputs
            == self.launch.inputs.iter().map(|input| vgeo_scene::absolute_source(input)).collect::<Vec<String>>()
        {
            self.apply_launch_settings();
        }
    }

    pub(super) fn apply_launch_settings(&mut self) {
        let mut document: Document = Document::clone(self.state.document());
        for (key, value) in &self.launch.settings {
            // `run` has refused those that do not apply.
            _ = document.settings.set(key, value);
        }
        self.state.history = History::new(Arc::new(document));
    }

    fn announce(&mut self, verb: &str, opened: &Opened) {
        if !opened.inputs.is_empty() {
            let names: Vec<&str> = opened.inputs.iter().map(|input| file_name(input)).collect();
            self.state.say(Severity::Note, format!("{verb} {}.", names.join(", ")));
        }
        opened.warnings.iter().for_each(|warning| self.state.say(Severity::Warning, warning));
        opened.inputs.iter().for_each(|input| self.note_recent(input));
        self.watch();
    }

    pub(super) fn note_recent(&mut self, input: &str) {
        self.state.recent.retain(|other| other != input);
        self.state.recent.insert(0, input.to_owned());
        self.state.recent.truncate(MOST_RECENT);
    }

    /// `itself` is false if only a file beside it changed, which it may not use.
    pub(super) fn reload_source(&mut self, source: String, itself: bool) {
        let (task, name): (Task, String) = (Task::new(Some(format!("reload {source}")), &source), source.clone());
        self.load(
            task,
            move |task| open_source(&name, &|progress| task.hear(progress)),
            move |editor, container| {
                let state = &mut editor.state;
                if itself || state.sources.get(&source).is_none_or(|old| old.content_hash() != container.content_hash())
                {
                    state.sources.set(&source, container);
                    state.banner = None;
                    state.say(Severity::Note, format!("Reloaded {}.", file_name(&source)));
                }
            },
        );
    }

    /// The change is a step in the history, so that no edit made here is lost to it.
    pub(super) fn reload_scene(&mut self) {
        let (inputs, saved): (Vec<String>, Arc<Document>) = (self.state.inputs.clone(), self.state.saved.clone());
        let Some(first) = inputs.first().cloned() else { return };
        let (task, known): (Task, Arc<Document>) = (Task::new(Some("reload".to_owned()), &first), saved.clone());
        let read = move |task: &Task| {
            let opened: Opened = Opened::read(&inputs, task)?;
            let text = |document: &Document| document.to_file().to_text(Path::new(&first));
            Ok((text(&opened.document) != text(&known)).then_some(opened))
        };
        self.load(task, read, move |editor, opened| {
            editor.state.banner = None;
            let Some(opened) = opened.filter(|_| Arc::ptr_eq(&saved, &editor.state.saved)) else { return };
            let (before, was_unsaved): (Arc<Document>, bool) =
                (editor.state.document().clone(), editor.state.is_unsaved());
            editor.state.sources.merge(&opened.sources);
            editor.state.history.push("Reload", opened.document.clone(), false);
            editor.state.saved = opened.document.clone();
            editor.forget_what_is_gone(&before);
            editor.announce("Reloaded", &opened);
            if was_unsaved {
                editor.state.say(
                    Severity::Error,
                    "The scene's file changed and was reloaded. Undo brings your unsaved edits back.",
                );
            }
        });
    }

    /// Asks the system for a file. With no desktop portal nothing comes back, and the dialog stays for typing.
    pub(super) fn browse(&mut self) {
        let dialog: Option<Dialog> = self.state.dialog.clone();
        let picker = rfd::FileDialog::new();
        let picker =
            match self.state.recent.first().and_then(|input| Path::new(input).parent()).filter(|it| it.is_absolute()) {
                Some(folder) => picker.set_directory(folder),
                None => picker,
            };
        let saving: bool = matches!(dialog, Some(Dialog::SaveAs(_)));
        let choose = move || match saving {
            true => {
                picker.add_filter("Scene", &["toml"]).set_file_name("scene.toml").save_file().map(|path| vec![path])
            }
            false => picker
                .add_filter("Meshes, containers and scenes", &[EXTENSIONS, &["vgeo", "toml"]].concat())
                .pick_files(),
        };
        self.spawn(choose, move |editor, paths| {
            let Some(paths) = paths.filter(|paths| !paths.is_empty()) else {
                return editor
                    .state
                    .say(Severity::Note, "No file was chosen. If no file dialog appeared, type the path.");
            };
            let inputs: Vec<String> = paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
            match dialog {
                // Another ending is made .toml, and the dialog asks before it replaces that file.
                Some(Dialog::SaveAs(_)) if !vgeo_measure::is_scene(&inputs[0]) => {
                    return editor.state.typed = inputs[0].clone();
                }
                Some(Dialog::SaveAs(next)) => editor.save_as(paths[0].clone(), next),
                Some(Dialog::Add) => editor.add(inputs),
                _ => editor.open(inputs, None),
            }
            editor.state.dialog = None;
        });
    }
}
