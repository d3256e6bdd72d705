//! The brush, and the list of a terrain's edits.

use egui::{Align, Button, Label, Layout, Ui};
use egui_phosphor::regular as icons;
use vgeo_scene::{Edits, Model, Shape, Stroke, Terrain, Voxel};

use crate::action::Action;
use crate::command::Commands;
use crate::document::{Brush, Key, Tip};
use crate::state::State;
use crate::ui::{action_button, amount, choice, counted, hint, icon, number, point, row, section};

const TIPS: [(Tip, &str); 3] = [(Tip::Sphere, "sphere"), (Tip::Capsule, "capsule"), (Tip::Box, "box")];
/// The newest so many edits are listed.
const MOST_LISTED: usize = 100;

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    let mut objects = state.selected().chain(state.document().objects.iter()).filter(|(_, it)| it.terrain.is_some());
    let found = objects.find_map(|(key, it)| Some((key, it, state.sources.get(&it.source).and_then(Model::terrain)?)));
    let Some((key, object, terrain)) = found else { return hint(ui, "The brush edits a terrain or a block volume.") };
    let mut brush = state.viewing.brush;
    form(ui, &mut brush, terrain, state, out);
    if brush != state.viewing.brush {
        out.view(move |viewing| viewing.brush = brush);
    }
    object.edits.iter().for_each(|edits| section(ui, "Edits", |ui| list(ui, key, edits, out)));
}

fn form(ui: &mut Ui, brush: &mut Brush, terrain: &Terrain, state: &State, out: &mut Commands) {
    let has_blocks = terrain.cell_size().is_some();
    ui.horizontal_wrapped(|ui| {
        action_button(ui, Action::BrushTool, state, out);
        for (fills, name) in
            [false, true].into_iter().zip(if has_blocks { ["Remove", "Add"] } else { ["Carve", "Fill"] })
        {
            brush.fills =
                if ui.add(Button::new(name).selected(brush.fills == fills)).clicked() { fills } else { brush.fills };
        }
    });
    let (words, meaning) = (TIPS.map(|it| it.1), "A capsule runs along the line of sight, so it bores a tunnel.");
    let tip = row(ui, "Shape", meaning, |ui, label| choice(ui, label, words[brush.tip as usize], &words));
    brush.tip = tip.map_or(brush.tip, |nth| TIPS[nth].0);
    if !has_blocks {
        let size =
            amount(ui, ("Width", "Of the brush, in the world's units."), brush.size, brush.size / 100.0, 0.01..=1e4);
        return brush.size = size.unwrap_or(brush.size);
    }
    let cells = amount(ui, ("Cells", "Across the brush."), brush.cells.into(), 0.1, 1.0..=20.0);
    brush.cells = cells.map_or(brush.cells, |cells| cells.round() as u32);
    let words: Vec<_> = ["water"].into_iter().chain(terrain.palette().iter().map(|kind| kind.name.as_str())).collect();
    let shown = if brush.voxel == Voxel::SOURCE { 0 } else { usize::from(brush.voxel.0) };
    let chosen = row(ui, "Block", "What is added.", |ui, label| {
        if let Some(kind) = terrain.palette().get(shown.wrapping_sub(1)) {
            egui::color_picker::show_color(
                ui,
                egui::Rgba::from_rgb(kind.colour.x, kind.colour.y, kind.colour.z),
                [16.0; 2].into(),
            );
        }
        choice(ui, label, words.get(shown).unwrap_or(&""), &words)
    });
    if let Some(nth) = chosen {
        (brush.voxel, brush.fills) = (if nth == 0 { Voxel::SOURCE } else { Voxel(nth as u16) }, true);
    }
}

fn list(ui: &mut Ui, key: Key, edits: &Edits, out: &mut Commands) {
    if !edits.cubes.is_empty() {
        let cells = edits.cubes.values().map(|cells| cells.len() as u64).sum();
        ui.label(format!("{} changed, in {}", counted(cells, "cell"), counted(edits.cubes.len() as u64, "cube")));
    }
    for (nth, stroke) in edits.strokes.iter().enumerate().rev().take(MOST_LISTED) {
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            if icon(ui, icons::TRASH, &format!("Remove edit {}", nth + 1)).clicked() {
                out.edit("Remove an edit", move |document| {
                    let Some(object) = document.objects.get_mut(key) else { return };
                    super::remove(&mut object.edits_mut().strokes, nth);
                    object.edits.take_if(|edits| **edits == Edits::default());
                });
            }
            let label = Label::new(format!("{}: {}", nth + 1, describe(stroke))).truncate();
            ui.with_layout(Layout::left_to_right(Align::Min), |ui| ui.add(label).on_hover_text(point(stroke.at)));
        });
    }
    if ui.button("Remove all edits").clicked() {
        out.edit("Remove all edits", move |document| _ = document.objects.get_mut(key).map(|it| it.edits = None));
    }
}

fn describe(stroke: &Stroke) -> String {
    let shape = match stroke.shape {
        Shape::Sphere(_) => "sphere",
        Shape::Box(_) => "box",
        _ => "capsule",
    };
    format!("{} a {shape} of {}", if stroke.fills { "fill" } else { "carve" }, number(stroke.thickness()))
}
