//! The selected object, by numbers.

use egui::{Id, Ui};
use glam::{DQuat, DVec3, EulerRot};
use vgeo_container::Location;
use vgeo_scene::{Grid, Model, Object};

use crate::action::Action;
use crate::command::{Command, Commands};
use crate::document::Key;
use crate::state::{State, file_name};
use crate::ui::{ERROR, action_button, bits, choice, counted, drag, fact, hint, row, section, text_field, vector};
use crate::viewing::Pivot;

const NO_LAYER: &str = "(none)";
const PIVOTS: [(Pivot, &str); 4] = [
    (Pivot::Centre, "its centre"),
    (Pivot::Base, "its base"),
    (Pivot::Origin, "its origin"),
    (Pivot::Selection, "the selection's centre"),
];

fn set(out: &mut Commands, label: &str, key: Key, change: impl FnOnce(&mut Object) + 'static) {
    out.edit(label, move |document| _ = document.objects.get_mut(key).map(change));
}

/// What some values have in common, with NaN on each axis along which they differ.
fn common(values: impl Iterator<Item = DVec3>) -> DVec3 {
    values.reduce(|all, next| DVec3::select(all.cmpeq(next), all, DVec3::NAN)).unwrap_or_default()
}

/// What was typed, with an object's own value on each axis that was left mixed.
fn merged(typed: DVec3, own: DVec3) -> DVec3 {
    DVec3::select(typed.is_nan_mask(), own, typed)
}

/// Turns or scales each selected object about its pivot, as the gizmo does.
fn reshape(out: &mut Commands, label: &str, state: &State, change: impl Fn(&mut Object)) {
    let shared = state.shared_pivot().filter(|_| state.viewing.selection.len() > 1);
    let pose = |(key, old): (Key, &Object)| {
        let (mut new, seconds) = (old.clone(), state.viewing.seconds);
        change(&mut new);
        let carried = new.world_from_model(seconds) * old.world_from_model(seconds).inverse();
        let pivot = shared.unwrap_or_else(|| state.pivot_of(old));
        (key, (new.position + pivot - carried.transform_point3(pivot), new.rotation, new.scale))
    };
    let poses: Vec<_> = state.selected().map(pose).collect();
    out.edit(label, |document| {
        for (key, pose) in poses {
            _ = document.objects.get_mut(key).map(|it| (it.position, it.rotation, it.scale) = pose);
        }
    });
}

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    let Some((key, object)) = state.primary() else { return hint(ui, "Click an object in the view or the outliner.") };
    if let Some(member) = state.viewing.member {
        hint(ui, "One instance is selected. Click its object's row to change the whole.");
        return super::part::show(ui, member, state, out);
    }
    if state.viewing.selection.len() > 1 {
        hint(
            ui,
            &format!(
                "{} are selected. A place, turn or scale that is typed holds for all.",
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
    let mut locked = object.locked;
    if ui.checkbox(&mut locked, "Locked").on_hover_text(Action::Lock.meaning()).changed() {
        out.act(Action::Lock);
    }
    let (keys, shown) = (state.viewing.selection.clone(), common(state.selected().map(|(_, it)| it.position)));
    if let Some(typed) = vector(ui, "Position", "Where the model's origin lies in the world.", shown, speed) {
        out.edit("Move", move |document| document.each(&keys, |it| it.position = merged(typed, it.position)));
    }
    if let Some(terrain) = state.sources.get(&object.source).and_then(Model::terrain) {
        fact(ui, "Source", Location::new(&object.source).public(), file_name(&object.source));
        return super::terrain::show(ui, (key, object), terrain, state, out);
    }
    if let Some(typed) = angles(ui, "Rotation", state.selected().map(|(_, it)| it.rotation)) {
        reshape(out, "Turn", state, |it| it.rotation = rotation_of(merged(typed, degrees_of(it.rotation))));
    }
    let (shown, meaning) =
        (common(state.selected().map(|(_, it)| it.scale)), "Along the model's own axes; negative mirrors it.");
    if let Some(typed) = vector(ui, "Scale", meaning, shown, object.scale.abs().max_element() / 200.0) {
        reshape(out, "Scale", state, |it| it.scale = merged(typed, it.scale));
    }
    let largest = |object: &Object| object.scale[object.scale.abs().max_position()];
    let shown = common(state.selected().map(|(_, it)| DVec3::splat(largest(it)))).x;
    let meaning = "The largest of the three scales. The others follow it in proportion.";
    if let Some(new) =
        row(ui, "Uniform scale", meaning, |ui, _| drag(ui, "Scale on all axes", shown, largest(object).abs() / 200.0))
    {
        reshape(out, "Scale", state, |it| it.scale = it.scale / largest(it) * new);
    }
    let (words, meaning) = (PIVOTS.map(|(_, word)| word), "What it turns and scales about, by gizmo and by number.");
    if let Some(index) =
        row(ui, "Pivot", meaning, |ui, label| choice(ui, label, words[state.viewing.pivot as usize], &words))
    {
        out.view(move |viewing| viewing.pivot = PIVOTS[index].0);
    }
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
            let spacing =
                if object.grid.spacing == DVec3::ZERO { DVec3::splat(speed * 300.0) } else { object.grid.spacing };
            let grid = Grid { count: count.to_array().map(|count| count.round().max(1.0) as u32), spacing };
            resize_grid(out, key, grid, state);
        }
        if let Some(spacing) = vector(ui, "Spacing", "From one copy to the next.", object.grid.spacing, speed) {
            set(out, "Set the grid", key, move |object| object.grid.spacing = spacing);
        }
        let gaps = (object.grid.copies() - object.copies()) as u64;
        let meaning = "Puts a copy back in each place that one has left.";
        if gaps > 0 && ui.button(format!("Fill {}", counted(gaps, "gap"))).on_hover_text(meaning).clicked() {
            set(out, "Fill the gaps", key, |object| object.gaps.clear());
        }
    });
    fact(ui, "Source", Location::new(&object.source).public(), file_name(&object.source));
    fact(
        ui,
        "Makes",
        "One instance for each copy and each part of its model.",
        counted(state.sources.parts(object) as u64, "instance"),
    );
    let meaning = "Bits, in hexadecimal. A view draws the object if its mask shares one.";
    if let Some(category) = bits(ui, "Category", meaning, object.category) {
        set(out, "Set the category", key, move |object| object.category = category);
    }
}

fn resize_grid(out: &mut Commands, key: Key, grid: Grid, state: &State) {
    if state.document().annotations.clone().pins_mut().any(|pin| pin.object == key.0 && !grid.has(pin.copy)) {
        return out.push(Command::Refuse("A measurement or a note is on a copy that would go.".to_owned()));
    }
    set(out, "Set the grid", key, move |object| {
        // A gap stays where its copy has left it.
        if !object.gaps.is_empty() {
            object.position += object.grid.offset([0; 3]) - grid.offset([0; 3]);
        }
        object.grid = grid;
    });
}

pub(super) fn rotation_of(degrees: DVec3) -> DQuat {
    DQuat::from_euler(EulerRot::ZYX, degrees.z.to_radians(), degrees.y.to_radians(), degrees.x.to_radians())
}

fn degrees_of(rotation: DQuat) -> DVec3 {
    let (z, y, x) = rotation.normalize().to_euler(EulerRot::ZYX);
    DVec3::new(x, y, z).map(|angle| (angle.to_degrees() * 1e6).round() / 1e6)
}

/// Gives degrees. Many triples of them give one rotation, so the one that was typed is shown for as long as it holds.
pub(super) fn angles(ui: &mut Ui, name: &str, rotations: impl Iterator<Item = DQuat>) -> Option<DVec3> {
    let id = ui.id().with("angles");
    let typed: Option<DVec3> = ui.data(|data| data.get_temp(id));
    let shown = rotations
        .map(|rotation| typed.filter(|&it| rotation_of(it) == rotation).unwrap_or_else(|| degrees_of(rotation)));
    let degrees = vector(ui, name, "Degrees about X, then Y, then Z.", common(shown), 0.5)?;
    ui.data_mut(|data| data.insert_temp(id, degrees));
    Some(degrees)
}
