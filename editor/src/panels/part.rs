//! Hiding and moving one instance.

use egui::{Label, RichText, Ui};
use glam::DVec3;
use vgeo_scene::PartEdit;

use super::object::{angles, rotation_of};
use crate::action::Action;
use crate::command::Commands;
use crate::document::{Member, grid_step, part_name};
use crate::state::State;
use crate::ui::{action_button, section, vector};

pub fn show(ui: &mut Ui, member: Member, state: &State, out: &mut Commands) {
    let found = member.find(state.document(), &state.sources).filter(|(object, _)| state.sources.parts(object) > 1);
    let (Some((object, container)), Member { part, copy, .. }) = (found, member) else { return };
    let (edit, [min, max]) = (object.part(container, part), container.summary().bounds);
    section(ui, "Part", |ui| {
        let nth = copy * container.part_count() as usize + part as usize;
        ui.add(
            Label::new(RichText::new(format!("#{nth} {}", part_name(container, part)).trim_end()).strong()).truncate(),
        );
        ui.horizontal_wrapped(|ui| {
            let mut hidden = member.is_hidden(object, container);
            if ui.checkbox(&mut hidden, "Hide the part").on_hover_text("The outliner shows it again.").changed() {
                out.hide_member(member, hidden);
            }
            if state.viewing.member == Some(member) {
                action_button(ui, Action::Isolate, state, out);
            } else if ui.button("Select it alone").on_hover_text("The gizmo, H and I then act on it alone.").clicked() {
                out.view(move |viewing| viewing.select_member(member));
            }
        });
        let speed = DVec3::distance(min, max) / 1000.0;
        if container.part_count() == 1 {
            let old = object.position + object.grid.offset(grid_step(object, copy));
            if let Some(position) = vector(ui, "Its position", "Where this copy's origin lies.", old, speed) {
                out.edit_member("Move a part", member, move |object, _| object.position += position - old);
            }
        } else {
            let mut set =
                |label: &'static str, edit: PartEdit| out.edit_member(label, member, |it, _| it.set_part(edit));
            if let Some(offset) =
                vector(ui, "Offset", "How far it is moved, along its model's axes.", edit.offset, speed)
            {
                set("Move a part", PartEdit { offset, ..edit.clone() });
            }
            if let Some(degrees) = angles(ui, "Turn", [edit.rotation].into_iter()) {
                set("Turn a part", PartEdit { rotation: rotation_of(degrees), ..edit.clone() });
            }
        }
        if object.copies() > 1 {
            let meaning = "Makes this copy an object of its own, as changing it does, and selects all of that.";
            if ui.button("Take its copy out of the grid").on_hover_text(meaning).clicked() {
                out.edit_member("Take a copy out", member, |_, _| {});
                out.view(|viewing| viewing.member = None);
            }
        }
    });
}
