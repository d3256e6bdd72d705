//! Opening, adding and reloading. A load that fails or is cancelled leaves the scene as it was.

use std::path::Path;
use std::sync::Arc;

use vgeo_container::Location;
use vgeo_measure::{MeasureError, Panorama, open_environment, open_source, route_path};
use vgeo_scene::{Camera, Model};

use super::actions::frame_box;
use super::arriving::Arriving;
use super::editing::{edit, forget_what_is_gone};
use super::jobs::{Jobs, Message};
use super::saving::Saving;
use crate::command::{Command, Commands};
use crate::document::{Document, History};
use crate::files::{Opened, Orphan, Purpose, Task};
use crate::measuring::OtherInput;
use crate::state::{Dialog, Next, Severity, State, file_name};
use crate::viewing::{Viewing, Walk};

/// What a load has read.
pub enum Loaded {
    /// To take the scene's place.
    Scene(Opened),
    Addition(Opened),
    SideB(Opened),
    /// The scene's inputs, read again while `saved` was what they were known to hold.
    Reloaded {
        opened: Opened,
        saved: Arc<Document>,
        differs: bool,
    },
    /// A source, read again. `itself` is false if only a file beside it changed, which it may not use.
    Source {
        source: String,
        model: Model,
        itself: bool,
    },
    /// The scene's environment, read again.
    Panorama(Panorama),
    /// A recipe's route.
    Route(Walk),
}

/// Starts loads, and takes in what they bring.
pub struct Loader<'a> {
    pub state: &'a mut State,
    pub jobs: &'a mut Jobs,
}

impl Loader<'_> {
    pub fn open(&mut self, inputs: Vec<String>, orphan: Option<Arc<Orphan>>) {
        self.start(Task::new(Some(Purpose::Open), &inputs[0]), move |task| {
            Ok(Loaded::Scene(Opened { orphan, ..Opened::read_soon(&inputs, task)? }))
        });
    }

    pub fn add(&mut self, inputs: Vec<String>) {
        self.start(Task::new(None, &inputs[0]), move |task| Opened::read_soon(&inputs, task).map(Loaded::Addition));
    }

    pub fn open_side_b(&mut self, input: String) {
        self.start(Task::new(Some(Purpose::SideB), &input), move |task| {
            Opened::read(&[input], task)?.sewn(task).map(Loaded::SideB)
        });
    }

    pub fn reload_source(&mut self, source: String, itself: bool) {
        self.start(Task::new(Some(Purpose::ReloadSource(source.clone())), &source), move |task| {
            let model = open_source(&source, &|progress| task.hear(progress))?;
            Ok(Loaded::Source { source, model, itself })
        });
    }

    pub fn reload_panorama(&mut self, source: String) {
        self.start(Task::new(Some(Purpose::ReloadSource(source.clone())), &source), move |_| {
            Ok(Loaded::Panorama(open_environment(&source)?.into()))
        });
    }

    pub fn reload_scene(&mut self) {
        let inputs: Vec<_> = self.state.inputs.iter().map(|input| input.expose_secrets().to_owned()).collect();
        let (Some(first), saved) = (inputs.first(), self.state.saved.clone()) else { return };
        self.start(Task::new(Some(Purpose::ReloadScene), first), move |task| {
            let opened = Opened::read(&inputs, task)?;
            let text = |document: &Document| document.to_file().to_text(Path::new(&inputs[0]));
            Ok(Loaded::Reloaded { differs: text(&opened.document) != text(&saved), opened, saved })
        });
    }

    /// Plans the selected recipe's route, to start along it.
    pub fn walk_route(&mut self) {
        let Some((_, object)) = self.state.primary() else { return };
        let Some(terrain) = self.state.sources.get(&object.source).and_then(Model::terrain).cloned() else { return };
        let position = object.position;
        self.start(Task::new(Some(Purpose::Route), &object.source), move |_| {
            let (stops, seconds) = route_path(&terrain, position)?;
            Ok(Loaded::Route(Walk { stops: stops.into(), seconds, done: 0.0 }))
        });
    }

    fn start(&mut self, task: Task, job: impl FnOnce(&Task) -> Result<Loaded, MeasureError> + Send + 'static) {
        self.jobs.start(self.state, task, job, Message::Loaded);
    }
}

pub fn take(state: &mut State, saving: &Saving, loaded: Loaded, out: &mut Commands) {
    match loaded {
        Loaded::Scene(opened) => {
            let show = Command::OnceSaved(Next::Show(Arc::new(opened)));
            // These dialogs are not about the present scene, so it may be replaced behind them.
            let is_apart = matches!(state.dialog, Some(Dialog::Help | Dialog::Open | Dialog::Recover(_)));
            if is_apart && !state.is_unsaved() && state.writer().is_none() {
                out.push(show)
            } else {
                out.when_free(show)
            }
        }
        Loaded::Addition(opened) => take_addition(state, &opened),
        Loaded::SideB(Opened { mut inputs, file, document, sources, warnings, capture, .. }) => {
            warnings.iter().for_each(|warning| state.say(Severity::Warning, warning));
            let is_model = file.is_none() && capture.is_none() && document.objects.len() == 1;
            let mut other = OtherInput::scene(inputs.remove(0), document, sources);
            if is_model && !other.stand_in(state) {
                let advice = "to put it in the place of one of this scene's models, select that and give it again";
                state.say(
                    Severity::Warning,
                    format!("Side b draws {} alone; {advice}.", file_name(other.name.public())),
                );
            }
            state.plan.compare_with(other);
        }
        Loaded::Reloaded { opened, saved, differs } => {
            state.banner.take_if(|text| opened.inputs.iter().any(|input| text.contains(input.public())));
            match (differs, state.is_unsaved()) {
                _ if !Arc::ptr_eq(&saved, &state.saved) => {}
                _ if saving.is_under_way() => out.when_free(Command::ReloadScene),
                (false, true) => {}
                (false, false) => saving.known.set(opened.stamp),
                (true, false) => take_reloaded(state, saving, &opened),
                // The answer to the open dialog may change the file, or which file it is.
                (true, true) if state.dialog.is_some() => out.when_free(Command::ReloadScene),
                (true, true) => {
                    state.saved = opened.document.clone();
                    out.push(Command::Dialog(Some(Dialog::Changed(Arc::new(opened)))));
                }
            }
        }
        Loaded::Source { source, model, itself } => take_source(state, &source, &model, itself),
        Loaded::Panorama(panorama) if state.document().is_lit_by(&panorama.source) => {
            state.say(Severity::Note, format!("Reloaded {}.", file_name(&panorama.source)));
            state.banner = None;
            edit(state, "Reload the environment", |document| document.panorama = Some(panorama));
        }
        Loaded::Panorama(_) => {}
        Loaded::Route(walk) => {
            (state.viewing.walk, state.viewing.playhead) = (Some(walk), None);
            // The terrain's outline would lie all over the view.
            state.viewing.select([]);
            state.say(Severity::Note, "Walking the route. Escape stops.");
        }
    }
}

/// Puts a scene in the place of the one that is open.
pub fn show(state: &mut State, opened: &Opened) {
    state.tasks.iter().filter(|task| task.purpose != Some(Purpose::Open)).for_each(|task| task.give_way());
    let Viewing { mode, tool, pivot, snap, leans, lines, line_opacity, adaptive, .. } =
        std::mem::take(&mut state.viewing);
    state.viewing = Viewing { mode, tool, pivot, snap, leans, lines, line_opacity, adaptive, ..Viewing::default() };
    let framing = opened.bounds.map(|bounds| Camera::framing(bounds, state.aspect()));
    let first = opened.document.cameras.first().map(|named| named.camera);
    first.or(framing).into_iter().for_each(|camera| state.viewing.look_through(camera));
    state.arriving = Arriving::of(opened, state.viewing.camera());
    (state.history, state.saved) = (History::new(opened.document.clone()), opened.document.clone());
    (state.inputs, state.file, state.sources) = (opened.inputs.clone(), opened.file.clone(), opened.sources.clone());
    (state.inspection, state.banner) = (None, None);
    state.samples.clear();
}

/// The change is a step in the history, so that Undo brings back what it replaced.
pub fn take_reloaded(state: &mut State, saving: &Saving, opened: &Opened) {
    let before = state.document().clone();
    state.sources.merge(&opened.sources);
    let mut document = opened.document.clone();
    // An environment that no longer opens leaves the last good light.
    let last = before.panorama.as_ref().map(|it| it.light.clone()).filter(Result::is_ok);
    if let Some((new, light)) = opened.document.panorama.clone().filter(|it| it.light.is_err()).zip(last) {
        Arc::make_mut(&mut document).panorama = Some(Panorama { light, ..new });
    }
    state.history.push("Reload", document, false);
    state.saved = opened.document.clone();
    saving.known.set(opened.stamp.clone());
    forget_what_is_gone(state, &before);
    announce(state, "Reloaded", opened);
}

pub fn announce(state: &mut State, verb: &str, opened: &Opened) {
    if !opened.inputs.is_empty() {
        let names: Vec<_> = opened.inputs.iter().map(Location::public).map(file_name).collect();
        state.say(Severity::Note, format!("{verb} {}.", names.join(", ")));
    }
    opened.warnings.iter().for_each(|warning| state.say(Severity::Warning, warning));
    opened.inputs.iter().for_each(|input| state.note_recent(input));
}

fn take_addition(state: &mut State, opened: &Opened) {
    let was_empty = state.document().objects.is_empty();
    let left_out = state.document().not_taken_from(&opened.document);
    state.sources.merge(&opened.sources);
    if edit(state, "Add", |document| document.append(&opened.document)) {
        frame_box(state, opened.bounds.filter(|_| was_empty));
        announce(state, "Added", opened);
        if !left_out.is_empty() {
            let (name, list) = (file_name(opened.inputs[0].public()), left_out.join(", "));
            state.say(Severity::Warning, format!("Added {name} without its {list}; this scene keeps its own."));
        }
    }
}

fn take_source(state: &mut State, source: &str, model: &Model, itself: bool) {
    let mut is_new = false;
    let of_b = state.plan.b_input.as_mut().map(|other| &mut other.sources);
    for sources in [&mut state.sources].into_iter().chain(of_b) {
        let differs = sources.own(source).is_none_or(|old| old.content_hash() != model.content_hash());
        if sources.has(source) && (itself || differs) {
            sources.set(source, model.clone());
            is_new = true;
        }
    }
    if is_new {
        state.banner = None;
        state.say(Severity::Note, format!("Reloaded {}.", file_name(source)));
    }
}
