//! All that the editor has said, oldest first.

use egui::{Color32, Label, RichText, ScrollArea, Ui};

use crate::state::{Severity, State};
use crate::ui::{ERROR, WARNING, hint};

pub fn show(ui: &mut Ui, state: &State) {
    if state.messages.is_empty() {
        return hint(ui, "Nothing has happened yet.");
    }
    ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show(ui, |ui| {
        for message in &state.messages {
            let colour: Color32 = match message.severity {
                Severity::Note => ui.visuals().text_color(),
                Severity::Warning => WARNING,
                Severity::Error => ERROR,
            };
            ui.add(Label::new(RichText::new(&message.text).color(colour)).selectable(true));
        }
    });
}
