//! From clicks on the surface to the measurements, notes and planes that the scene keeps.

use vgeo_scene::{Gauge, Model, Note, PartEdit, Pin};

use super::editing::edit;
use super::jobs::{Jobs, Message};
use crate::command::{Command, Commands};
use crate::document::{grid_step, unused_name};
use crate::inspect::{Inspection, Subject};
use crate::panels::Pane;
use crate::state::{Severity, State};
use crate::viewing::Tool;

/// Takes a click on the world as it stood at a time. Which part of a merged mesh it met is read from its page first.
pub fn clicked(state: &mut State, jobs: &mut Jobs, mut subject: Subject, seconds: f64, out: &mut Commands) {
    subject.part = subject.container.part_of(subject.placement);
    if subject.part.is_some() || subject.in_terrain.is_some() {
        return take(state, &subject, seconds, out);
    }
    jobs.spawn(move || match Inspection::read(subject) {
        Ok(inspection) => Some(Message::Pinned { subject: Box::new(inspection?.subject), seconds }),
        Err(error) => Some(Message::Say(Severity::Error, error.to_string())),
    });
}

/// Adds the point that was clicked to the ruler, or pins a note to it.
pub fn take(state: &mut State, subject: &Subject, seconds: f64, out: &mut Commands) {
    let Some(pin) = pin_at(state, subject, seconds) else { return };
    if state.viewing.tool == Tool::Note {
        return add_note(state, pin, out);
    }
    state.viewing.draft.push(pin);
    if state.viewing.draft.len() == *state.viewing.quantity.points().end() {
        close(state);
    }
}

/// Keeps what the ruler has, if that is enough.
pub fn close(state: &mut State) {
    let kind = state.viewing.quantity;
    if !kind.points().contains(&state.viewing.draft.len()) {
        return;
    }
    let points = std::mem::take(&mut state.viewing.draft);
    edit(state, "Measure", |document| {
        let gauges = &mut document.annotations.gauges;
        let name = unused_name(&format!("{} 1", kind.word()), |name| gauges.iter().any(|gauge| gauge.name == name));
        gauges.push(Gauge { name, kind, points });
    });
}

fn add_note(state: &mut State, pin: Pin, out: &mut Commands) {
    let Some(space) = state.document().space_of(&pin, &state.sources, state.viewing.seconds) else { return };
    let camera = state.viewing.camera().carried(space.inverse());
    edit(state, "Pin a note", |document| {
        let notes = &mut document.annotations.notes;
        notes.push(Note {
            text: unused_name("note 1", |text| notes.iter().any(|note| note.text == text)),
            pin,
            camera,
        });
    });
    state.viewing.tool = Tool::Select;
    out.push(Command::Reveal(Pane::Notes));
    out.push(Command::WriteNote);
}

/// Puts a section plane through the point that was clicked.
pub fn cut(state: &mut State, subject: &Subject) {
    let Some(plane) = subject.pick.map(|pick| state.viewing.across.plane(pick.position, &state.viewing.camera()))
    else {
        return;
    };
    edit(state, "Add a plane", |document| document.annotations.sections.planes.push(plane));
    state.viewing.tool = Tool::Select;
}

fn pin_at(state: &State, subject: &Subject, seconds: f64) -> Option<Pin> {
    let object = state.document().objects.get(subject.key)?;
    let container = state.sources.get(&object.source).and_then(Model::container).map(|it| &**it);
    let part = container.zip(subject.part).filter(|(it, part)| it.part_count() > 1.max(*part));
    let part = part.map(|(container, part)| PartEdit::of(container, part)).map(|edit| (edit.name, edit.nth));
    let pin = Pin { object: subject.key.0, copy: grid_step(object, subject.copy), part, at: subject.pick?.position };
    Some(Pin { at: pin.world_from_model(object, container, seconds).inverse().transform_point3(pin.at), ..pin })
}
