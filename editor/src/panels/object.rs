//! The selected object, by numbers.

use egui::{DragValue, Id, Ui};
use glam::{DQuat, DVec3, EulerRot};
use vgeo_container::Location;
use vgeo_scene::{Model, Object};

use crate::action::Action;
use crate::command::Commands;
use crate::document::Key;
use crate::state::{State, file_name};
use crate::ui::{ERROR, action_button, choice, counted, drag, fact, hint, row, section, text_field, vector};

const NO_LAYER: &str = "(none)";

fn set(out: &mut Commands, label: &str, key: Key, change: impl FnOnce(&mut Object) + 'static) {
    out.edit(label, move |document| _ = document.objects.get_mut(key).map(change));
}

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    let Some((key, object)) = state.primary() else { return hint(ui, "Click an object in the view or the outliner.") };
    if state.viewing.selection.len() > 1 {
        hint(
            ui,
            &format!(
                "{} are selected. The numbers are those of the first.",
                counted(state.viewing.selection.len() as u64, "object")
            ),
        );
    }
    if let Some(name) =
        text_field(ui, "Name", "What the outliner and `vgeo explain --object` call it.", Id::new(key), &object.name)
    {
        set(out, "Rename", key, |object| object.name = name);
    }
    state.sources.why_missing(&object.source).map(|why| ui.colored_label(ERROR, why));
    let layers: Vec<&str> = [NO_LAYER].into_iter().chain(state.document().layers.keys().map(String::as_str)).collect();
    let shown: &str = if object.layer.is_empty() { NO_LAYER } else { &object.layer };
    if let Some(index) =
        row(ui, "Layer", "The outliner makes new layers.", |ui, label| choice(ui, label, shown, &layers))
    {
        let (keys, layer) = (state.viewing.selection.clone(), if index == 0 { "" } else { layers[index] }.to_owned());
        out.edit("Set the layer", move |document| document.each(&keys, |object| object.layer.clone_from(&layer)));
    }
    let size: f64 = state
        .sources
        .get(&object.source)
        .map_or(1.0, |it| it.bounds(object.terrain)[0].distance(it.bounds(object.terrain)[1]));
    let speed: f64 = size * object.scale.abs().max_element() / 300.0;
    if let Some(position) =
        vector(ui, "Position", "Where the model's origin lies in the world.", object.position, speed)
    {
        set(out, "Move", key, move |object| object.position = position);
    }
    if let Some(terrain) = state.sources.get(&object.source).and_then(Model::terrain) {
        fact(ui, "Source", Location::new(&object.source).public(), file_name(&object.source));
        return super::terrain::show(ui, (key, object), terrain, state, out);
    }
    if let Some(rotation) = angles(ui, "Rotation", object.rotation) {
        set(out, "Turn", key, move |object| object.rotation = rotation);
    }
    if let Some(scale) = vector(
        ui,
        "Scale",
        "Along the model's own axes; negative mirrors it.",
        object.scale,
        object.scale.abs().max_element() / 200.0,
    ) {
        set(out, "Scale", key, move |object| object.scale = scale);
    }
    uniform_scale(ui, key, object, out);
    ui.horizontal_wrapped(|ui| {
        for action in [Action::Upright, Action::Duplicate, Action::MakeGrid, Action::Delete] {
            action_button(ui, action, state, out);
        }
    });
    section(ui, "Grid", |ui| {
        let count: DVec3 = object.grid.count.map(f64::from).into();
        if let Some(count) =
            vector(ui, "Copies", "Copies along each of the world's axes, centred on the position.", count, 0.1)
        {
            set(out, "Set the grid", key, move |object| {
                object.grid.count = count.to_array().map(|count| count.round().max(1.0) as u32);
                if object.grid.spacing == DVec3::ZERO {
                    object.grid.spacing = DVec3::splat(speed * 300.0);
                }
            });
        }
        if let Some(spacing) = vector(ui, "Spacing", "From one copy to the next.", object.grid.spacing, speed) {
            set(out, "Set the grid", key, move |object| object.grid.spacing = spacing);
        }
    });
    fact(ui, "Source", Location::new(&object.source).public(), file_name(&object.source));
    fact(
        ui,
        "Makes",
        "One instance for each copy and each part of its model.",
        counted(state.sources.parts(object) as u64, "instance"),
    );
    row(ui, "Category", "Bits, in hexadecimal. A view draws the object if its mask shares one.", |ui, label| {
        let mut category: u32 = object.category;
        let field = DragValue::new(&mut category).hexadecimal(1, false, false).speed(0.05).update_while_editing(false);
        if ui.add(field).labelled_by(label.id).changed() {
            set(out, "Set the category", key, move |object| object.category = category);
        }
    });
}

/// Shows the largest of the three scales, and keeps their proportions.
fn uniform_scale(ui: &mut Ui, key: Key, object: &Object, out: &mut Commands) {
    let old: f64 = object.scale[object.scale.abs().max_position()];
    let meaning: &str = "The largest of the three scales. The others follow it in proportion.";
    if let Some(new) = row(ui, "Uniform scale", meaning, |ui, _| drag(ui, "Scale on all axes", old, old.abs() / 200.0))
    {
        set(out, "Scale", key, move |object| object.scale = object.scale / old * new);
    }
}

/// Many triples of angles give one rotation, so the one that was typed is shown for as long as it holds.
pub(super) fn angles(ui: &mut Ui, name: &str, rotation: DQuat) -> Option<DQuat> {
    let of_degrees = |angles: DVec3| {
        DQuat::from_euler(EulerRot::ZYX, angles.z.to_radians(), angles.y.to_radians(), angles.x.to_radians())
    };
    let id: Id = ui.id().with("angles");
    let typed: Option<DVec3> = ui.data(|data| data.get_temp(id)).filter(|&typed| of_degrees(typed) == rotation);
    let (z, y, x): (f64, f64, f64) = rotation.normalize().to_euler(EulerRot::ZYX);
    let angles: DVec3 = typed.unwrap_or(DVec3::new(x, y, z).map(|angle| (angle.to_degrees() * 1e6).round() / 1e6));
    let angles = vector(ui, name, "Degrees about X, then Y, then Z.", angles, 0.5)?;
    ui.data_mut(|data| data.insert_temp(id, angles));
    Some(of_degrees(angles))
}
