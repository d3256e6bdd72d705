//! Notes that are pinned to the surface.

use egui::text::{CCursor, CCursorRange};
use egui::{Id, Key, KeyboardShortcut, Modifiers, TextEdit, Ui};
use egui_phosphor::regular as icons;
use vgeo_scene::Note;

use super::{measure, remove};
use crate::action::Action;
use crate::command::Commands;
use crate::state::State;
use crate::ui::{action_button, edited_text, hint, icon};

pub fn show(ui: &mut Ui, state: &State, writes_newest: &mut bool, out: &mut Commands) {
    ui.horizontal_wrapped(|ui| {
        action_button(ui, Action::NoteTool, state, out);
        measure::save_button(ui, state, out);
    });
    let notes = &state.document().annotations.notes;
    if notes.is_empty() {
        hint(ui, "A note stays on its object, and keeps the view in which it was pinned.");
    }
    for (index, it) in notes.iter().enumerate().rev() {
        ui.push_id(index, |ui| note(ui, index, it, std::mem::take(writes_newest), state, out));
    }
}

fn note(ui: &mut Ui, index: usize, note: &Note, takes_keys: bool, state: &State, out: &mut Commands) {
    let Some(space) = state.document().space_of(&note.pin, &state.sources, state.viewing.seconds) else { return };
    let (id, name) = (Id::new(("note", index)), format!("note {}", index + 1));
    let written = edited_text(ui, id, &note.text, |ui, text| {
        let new_line = KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter);
        let mut field =
            TextEdit::multiline(text).id(id).desired_rows(1).desired_width(f32::INFINITY).return_key(new_line).show(ui);
        ui.ctx().accesskit_node_builder(id, |node| node.set_label(format!("Text of {name}")));
        if takes_keys {
            field.response.request_focus();
            field
                .state
                .cursor
                .set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
            field.state.store(ui.ctx(), id);
        } else if ui.input(|input| input.key_pressed(Key::Enter) && !input.modifiers.shift) {
            field.response.surrender_focus();
        }
        field.response.response.on_hover_text("Enter keeps it, and Shift+Enter starts a new line.")
    });
    if let Some(text) = written {
        out.edit("Write a note", move |it| _ = it.annotations.notes.get_mut(index).map(|it| it.text = text));
    }
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        if icon(ui, icons::EYE, &format!("Go to {name}")).clicked() {
            let camera = note.camera.carried(space);
            out.view(move |viewing| viewing.look_through(camera));
        }
        if icon(ui, icons::MAP_PIN, &format!("Give {name} this view")).clicked() {
            let camera = state.viewing.camera().carried(space.inverse());
            out.edit("Move a note's camera", move |it| {
                _ = it.annotations.notes.get_mut(index).map(|it| it.camera = camera)
            });
        }
        if icon(ui, icons::TRASH, &format!("Remove {name}")).clicked() {
            out.edit("Remove a note", move |document| remove(&mut document.annotations.notes, index));
        }
    });
}
