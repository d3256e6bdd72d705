//! Hiding and moving the part that was clicked.

use egui::{Label, RichText, Ui};
use glam::DVec3;
use vgeo_scene::PartEdit;

use crate::command::Commands;
use crate::document::Key;
use crate::inspect::Subject;
use crate::state::State;
use crate::ui::{section, vector};

/// Replaces what an object changes about one part.
pub fn set(out: &mut Commands, label: &str, key: Key, edit: PartEdit) {
    out.edit(label, move |document| document.objects.get_mut(key).into_iter().for_each(|it| it.set_part(edit.clone())));
}

pub fn show(ui: &mut Ui, &Subject { key, part, ref container, .. }: &Subject, state: &State, out: &mut Commands) {
    let Some((object, part)) = state.document().objects.get(key).zip(part).filter(|_| container.part_count() > 1)
    else {
        return;
    };
    let (edit, [min, max]) = (object.part(container, part), container.summary().bounds);
    section(ui, "Part", |ui| {
        ui.add(Label::new(RichText::new(format!("#{part} {}", edit.name).trim_end()).strong()).truncate());
        let mut hidden = edit.hidden;
        if ui.checkbox(&mut hidden, "Hide the part").on_hover_text("The outliner shows it again.").changed() {
            set(out, "Hide a part", key, PartEdit { hidden, ..edit.clone() });
        }
        let (meaning, speed) = ("How far it is moved, along its model's axes.", DVec3::distance(min, max) / 1000.0);
        if let Some(offset) = vector(ui, "Offset", meaning, edit.offset, speed) {
            set(out, "Move a part", key, PartEdit { offset, ..edit.clone() });
        }
        if let Some(rotation) = super::object::angles(ui, "Turn", edit.rotation) {
            set(out, "Turn a part", key, PartEdit { rotation, ..edit.clone() });
        }
    });
}
