//! The cards at the top of the view: errors, and what is unusual about the picture.

use egui::{Color32, Label, Rect, RichText, ScrollArea, Ui, UiBuilder};

use super::hud::card;
use crate::action::Action;
use crate::command::{Command, Commands};
use crate::state::{State, file_name};
use crate::ui::{self, ERROR, FROZEN, WARNING, sentence};

fn badge(ui: &mut Ui, colour: Color32, text: impl Into<String>) {
    card(ui, Color32::TRANSPARENT, |ui| _ = ui.add(Label::new(RichText::new(text).color(colour)).wrap()));
}

pub fn show(ui: &mut Ui, rect: Rect, state: &State, out: &mut Commands) {
    let ui: &mut Ui = &mut ui.new_child(UiBuilder::new().id_salt("notices").max_rect(rect.shrink(8.0)));
    if let Some(why) = &state.stopped {
        card(ui, ERROR, |ui| {
            ui.label(sentence(state.banner.as_ref().unwrap_or(why)));
            ui::action_button(ui, Action::Restart, state, out);
        });
    } else if let Some(text) = &state.banner {
        card(ui, ERROR, |ui| {
            ui.label(text);
            if ui.button("Dismiss").clicked() {
                out.push(Command::DismissBanner);
            }
        });
    }
    if let Some(error) = &state.shader_error {
        card(ui, ERROR, |ui| {
            ui.colored_label(ERROR, "A shader does not compile; the last good ones are running.");
            ScrollArea::vertical().max_height(140.0).show(ui, |ui| ui.monospace(error.trim()));
        });
    }
    missing_sources(ui, state);
    previews(ui, state);
    if state.drawing && state.bounds().is_none() && !state.document().objects.is_empty() {
        let text: &str = "Preparing the first picture. Compiling the shaders for this device can take some seconds.";
        badge(ui, ui.visuals().text_color(), text);
    }
    state.undrawn.iter().for_each(|why| badge(ui, ERROR, format!("This view cannot be drawn: {why}")));
    let (plain, viewing) = (ui.visuals().text_color(), &state.viewing);
    if let Some(frame) = state.frame.as_ref().filter(|frame| frame.reduction > 1) {
        badge(ui, plain, format!("1/{} resolution while moving, as this device is slow", frame.reduction));
    }
    if let Some(report) = state.report().filter(|_| state.stopped.is_none()) {
        report.warnings().iter().for_each(|warning| badge(ui, WARNING, format!("Coarser than asked: {warning}")));
        match (report.counters.clamped, viewing.frozen_streaming) {
            (0, _) => {}
            (clamped, true) => badge(ui, WARNING, format!("Coarser than asked: {clamped} clusters lack finer pages")),
            (clamped, false) if !report.settled => {
                badge(ui, plain, format!("Streaming: {clamped} clusters wait for finer pages"))
            }
            _ => {}
        }
    }
    if let Some([width, height]) = viewing.fixed_size {
        card(ui, Color32::TRANSPARENT, |ui| {
            ui.horizontal(|ui| {
                ui.colored_label(FROZEN, format!("Drawn at {width}×{height}, as captured"));
                if ui.small_button("Fill the view").clicked() {
                    out.view(|viewing| viewing.fixed_size = None);
                }
            });
        });
    }
    state.guide().into_iter().for_each(|[width, height]| badge(ui, FROZEN, format!("Shaped as {width}×{height}")));
    let frozen =
        [(Action::FreezeCulling, "culling"), (Action::FreezeLod, "LOD"), (Action::FreezeStreaming, "streaming")];
    let frozen: Vec<&str> =
        frozen.into_iter().filter(|(action, _)| action.is_on(viewing)).map(|(_, name)| name).collect();
    if !frozen.is_empty() {
        badge(ui, FROZEN, format!("Frozen: {}", frozen.join(", ")));
    }
    viewing.isolated.iter().for_each(|shown| {
        let noun = if viewing.isolated_member.is_some() { "instance" } else { "object" };
        badge(ui, FROZEN, format!("Isolated: {}", ui::counted(shown.len() as u64, noun)))
    });
}

fn previews(ui: &mut Ui, state: &State) {
    let waiting = state.sources.waiting().count() as u64;
    if waiting > 0 {
        card(ui, WARNING, |ui| {
            _ = ui.colored_label(WARNING, format!("{} still to open", ui::counted(waiting, "file")))
        });
    }
    let names: Vec<_> = state.sources.previewed().map(file_name).collect();
    if !names.is_empty() {
        card(ui, WARNING, |ui| {
            ui.colored_label(WARNING, format!("Coarse preview of {}, until the build ends", names.join(", ")));
        });
    }
}

/// Stays for as long as an object lacks its source.
fn missing_sources(ui: &mut Ui, state: &State) {
    let is_used = |source: &str| state.document().objects.iter().any(|(_, object)| object.source == source);
    let mut missing =
        state.sources.names().filter_map(|source| state.sources.why_missing(source).filter(|_| is_used(source)));
    let Some(why) = missing.next() else { return };
    card(ui, WARNING, |ui| {
        ui.colored_label(WARNING, "A source is missing, so its objects are not drawn.");
        ui.label(why);
        if missing.next().is_some() {
            ui.weak("So are others: the outliner shows their objects in red.");
        }
    });
}
