//! Settings that a scene keeps under a name.

use egui::{Button, Id, TextEdit, Ui};
use egui_phosphor::regular as icons;
use vgeo_scene::Preset;

use crate::command::Commands;
use crate::state::State;
use crate::ui::{choice, edited_text, icon, row};

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    let document = state.document();
    let (id, meaning) = (Id::new("new preset"), "Type a name, to keep these settings under it in the scene.\n--preset");
    let typed = edited_text(ui, id, "", |ui, text| {
        row(ui, "Keep as preset", meaning, |ui, label| {
            ui.add(TextEdit::singleline(text).id(id).hint_text("a name").desired_width(f32::INFINITY))
                .labelled_by(label.id)
        })
    });
    if let Some(name) = typed {
        out.edit("Keep a preset", |it| _ = it.presets.insert(name, Preset::of(&it.settings, &it.defaults)));
    }
    if document.presets.is_empty() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for (name, preset) in &document.presets {
            let settings = preset.over(document.defaults);
            let chosen = settings.chosen(&document.defaults).map(|it| format!("\n{}={}", it.key, it.get(&settings)));
            let tip = format!("Applies the preset.{}", chosen.collect::<String>());
            if ui.add(Button::new(name).selected(settings == document.settings).truncate()).on_hover_text(tip).clicked()
            {
                out.edit(format!("Apply {name}"), move |document| document.settings = settings);
            }
            if icon(ui, icons::X, &format!("Remove the preset {name}")).clicked() {
                let name = name.clone();
                out.edit("Remove a preset", move |document| _ = document.presets.remove(&name));
            }
        }
    });
}

/// A list of them, if there are any, and the one that was chosen from it.
pub fn choose<'a>(ui: &mut Ui, name: &str, shown: &str, state: &'a State) -> Option<&'a Preset> {
    let presets = Some(&state.document().presets).filter(|presets| !presets.is_empty())?;
    let words: Vec<_> = presets.keys().map(String::as_str).collect();
    presets
        .values()
        .nth(row(ui, name, "One that the Settings panel has kept.", |ui, label| choice(ui, label, shown, &words))?)
}
