//! Modes and lines.

use egui::{Button, Ui, vec2};
use vgeo_scene::Mode;

use super::settings;
use crate::command::Commands;
use crate::render::Lines;
use crate::state::State;
use crate::ui::{line_colour, row, section, sentence, slider};

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    let viewing = &state.viewing;
    section(ui, "Colours", |ui| {
        let columns: f32 = (ui.available_width() / 90.0).floor().clamp(1.0, 5.0);
        let width: f32 = ((ui.available_width() + 3.0) / columns - 3.5).floor().max(1.0);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
            ui.spacing_mut().button_padding.x = 4.0;
            for &mode in Mode::ALL {
                let button: Button<'_> =
                    Button::new(sentence(mode.word())).selected(mode == viewing.mode).min_size(vec2(width, 0.0));
                if ui.add(button).on_hover_text(format!("{}\n--mode {}", mode.meaning(), mode.word())).clicked() {
                    out.view(move |viewing| viewing.mode = mode);
                }
            }
        });
        settings::by_key(ui, "overlay.opacity", state, out);
        settings::by_key(ui, "overlay.shadow_view", state, out);
        if viewing.mode == Mode::Hzb {
            settings::by_key(ui, "overlay.hzb_mip", state, out);
        }
    });
    section(ui, "Lines", |ui| {
        for pair in Lines::ALL.chunks(2) {
            ui.columns(2, |columns| {
                for (ui, &(kind, name, meaning)) in columns.iter_mut().zip(pair) {
                    let mut on: bool = viewing.lines.contains(&kind);
                    if ui
                        .checkbox(&mut on, egui::RichText::new(name).color(line_colour(kind)))
                        .on_hover_text(meaning)
                        .changed()
                    {
                        out.view(move |viewing| {
                            _ = if on { viewing.lines.insert(kind) } else { viewing.lines.remove(&kind) }
                        });
                    }
                }
            });
        }
        let meaning: &str = "How strongly the lines are drawn. Those behind a surface are fainter.";
        let old: f64 = viewing.line_opacity.into();
        if let Some(new) = row(ui, "line opacity", meaning, |ui, _| slider(ui, "Line opacity", meaning, old, 0.0..=1.0))
        {
            out.view(move |viewing| viewing.line_opacity = new.clamp(0.0, 1.0) as f32);
        }
    });
}
