//! Opening and adding. A load that fails or is cancelled leaves the scene as it was.

use std::sync::Arc;

use vgeo_measure::{MeasureError, route_path};
use vgeo_scene::Camera;

use super::Editor;
use crate::document::{Document, History};
use crate::files::{KnownFile, Opened, Orphan, Task};
use crate::state::{Dialog, Next, Severity, file_name};
use crate::viewing::{Viewing, Walk};

const MOST_RECENT: usize = 10;

impl Editor {
    /// Runs a task, and `then` if it succeeds. A failure is shown.
    pub(super) fn load<T: Send + 'static>(
        &mut self,
        task: Task,
        job: impl FnOnce(&Task) -> Result<T, MeasureError> + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        self.attempt(task, job, |editor, result| match result {
            Ok(loaded) => then(editor, loaded),
            Err(MeasureError::Cancelled) => {}
            Err(error) => editor.state.say(Severity::Error, error.to_string()),
        });
    }

    /// Runs a task, and `then` however it ends.
    pub(super) fn attempt<T: Send + 'static>(
        &mut self,
        task: Task,
        job: impl FnOnce(&Task) -> Result<T, MeasureError> + Send + 'static,
        then: impl FnOnce(&mut Self, Result<T, MeasureError>) + Send + 'static,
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
                then(editor, if task.is_cancelled() { Err(MeasureError::Cancelled) } else { result });
            },
        );
    }

    pub(super) fn open(&mut self, inputs: Vec<String>, orphan: Option<Arc<Orphan>>) {
        let task: Task = Task::new(Some("open".to_owned()), &inputs[0]);
        let read = move |task: &Task| Ok(Opened { orphan, ..Opened::read_soon(&inputs, task)? });
        self.load(task, read, |editor, opened| {
            let show = |editor: &mut Self| editor.once_saved(Next::Show(Arc::new(opened)));
            // These dialogs are not about the present scene, so it may be replaced behind them.
            let is_apart = matches!(editor.state.dialog, Some(Dialog::Help | Dialog::Open | Dialog::Recover(_)));
            if is_apart && !editor.state.is_unsaved() { show(editor) } else { editor.when_free(show) }
        });
    }

    pub(super) fn add(&mut self, inputs: Vec<String>) {
        let task: Task = Task::new(None, &inputs[0]);
        self.load(
            task,
            move |task| Opened::read_soon(&inputs, task),
            |editor, opened| {
                let was_empty: bool = editor.state.document().objects.is_empty();
                let left_out: Vec<String> = editor.state.document().not_taken_from(&opened.document);
                editor.state.sources.merge(&opened.sources);
                editor.build_previewed();
                if editor.edit("Add", |document| document.append(&opened.document)) {
                    editor.frame_box(opened.bounds.filter(|_| was_empty));
                    editor.announce("Added", &opened);
                    if !left_out.is_empty() {
                        let (name, list): (&str, String) = (file_name(&opened.inputs[0]), left_out.join(", "));
                        editor.state.say(
                            Severity::Warning,
                            format!("Added {name} without its {list}; this scene keeps its own."),
                        );
                    }
                }
            },
        );
    }

    /// Plans the selected recipe's route, and starts along it.
    pub(super) fn walk_route(&mut self) {
        let Some((_, object)) = self.state.primary() else { return };
        let Some((terrain, position)) =
            self.state.sources.get(&object.source).and_then(|it| Some((it.terrain()?.clone(), object.position)))
        else {
            return;
        };
        let task: Task = Task::new(Some("route".to_owned()), &object.source);
        self.load(
            task,
            move |_| route_path(&terrain, position),
            |editor, (stops, seconds)| {
                let viewing: &mut Viewing = &mut editor.state.viewing;
                (viewing.walk, viewing.playhead) = (Some(Walk { stops: stops.into(), seconds, done: 0.0 }), None);
                // The terrain's outline would lie all over the view.
                viewing.select([]);
                editor.state.say(Severity::Note, "Walking the route. Escape stops.");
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
        self.known_file = KnownFile::new(opened.stamp.clone());
        self.reopen(opened.capture.clone());
        self.build_previewed();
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

    pub(super) fn announce(&mut self, verb: &str, opened: &Opened) {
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
}
