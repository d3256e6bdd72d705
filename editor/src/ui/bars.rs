//! The menus, and the status bar.

use std::time::Duration;

use egui::{Align, Button, Color32, Frame, Label, Layout, MenuBar, Panel, ProgressBar, RichText, Sense, Ui, vec2};

use super::{Dock, ERROR, WARNING, counted};
use crate::action::Action;
use crate::command::{Command, Commands};
use crate::panels::Pane;
use crate::state::{Severity, State, file_name};

/// Actions that start a new group in their menu.
const AFTER_A_LINE: [Action; 12] = [
    Action::Save,
    Action::Quit,
    Action::Duplicate,
    Action::Drop,
    Action::Hide,
    Action::Front,
    Action::Orthographic,
    Action::FreezeCut,
    Action::MeasureTool,
    Action::ExplainTool,
    Action::Restart,
    Action::CopyCommand,
];

fn bar(ui: &Ui) -> Frame {
    Frame::new().fill(ui.visuals().extreme_bg_color).inner_margin(vec2(8.0, 3.0))
}

pub fn menu_bar(ui: &mut Ui, state: &State, dock: &mut Dock, out: &mut Commands) {
    Panel::top("menus").frame(bar(ui)).show(ui, |ui| {
        MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 6.0;
            for &(menu, actions) in Action::MENUS {
                if menu == "Help" {
                    ui.menu_button("Panels", |ui| panels(ui, dock));
                }
                ui.menu_button(menu, |ui| actions.iter().for_each(|&action| item(ui, action, state, out)));
            }
        });
    });
}

fn item(ui: &mut Ui, action: Action, state: &State, out: &mut Commands) {
    if AFTER_A_LINE.contains(&action) {
        ui.separator();
    }
    let step: Option<&str> = match action {
        Action::Undo => state.history.undo_label(),
        Action::Redo => state.history.redo_label(),
        _ => None,
    };
    let label: String = step.map_or(action.label().to_owned(), |step| format!("{}: {step}", action.label()));
    let keys: String = action.shortcut().map_or(String::new(), |keys| ui.ctx().format_shortcut(&keys));
    let button: Button<'_> = Button::new(label).shortcut_text(keys).selected(action.is_on(&state.viewing));
    if ui.add_enabled(action.is_enabled(state), button).on_hover_text(action.meaning()).clicked() {
        out.act(action);
    }
    if action == Action::Add {
        ui.add_enabled_ui(!state.recent.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| {
                for input in state
                    .recent
                    .iter()
                    .filter(|input| ui.button(file_name(input.public())).on_hover_text(input.public()).clicked())
                {
                    out.push(Command::Open(vec![input.expose_secrets().to_owned()]));
                }
            });
        });
    }
}

fn panels(ui: &mut Ui, dock: &mut Dock) {
    for pane in Pane::ALL {
        let mut open: bool = dock.has(pane);
        if ui.checkbox(&mut open, format!("{pane:?}")).on_hover_text(pane.meaning()).changed() {
            if open { dock.reveal(pane) } else { dock.close(pane) }
        }
    }
    ui.separator();
    if ui.button("Reset the layout").clicked() {
        *dock = Dock::new(&super::Layout::default());
    }
    egui::gui_zoom::zoom_menu_buttons(ui);
}

pub fn status_bar(ui: &mut Ui, state: &State, out: &mut Commands) {
    Panel::bottom("status").frame(bar(ui)).show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let device: &str = state.device.split(" (").next().unwrap_or_default();
                ui.weak(device).on_hover_text(format!("The device that draws: {}", state.device));
                if let Some((frame, report)) =
                    state.frame.as_ref().zip(state.report()).filter(|(frame, _)| frame.bounds.is_some())
                {
                    ui.separator();
                    ui.label(format!("{:.1} ms", frame.ms())).on_hover_text(match frame.wall_ms {
                        Some(_) => "The last frame, by the clock, with the GPU's work finished.",
                        None => "The GPU's time for the passes of the last frame.",
                    });
                    ui.separator();
                    let noun: &str = if state.sources.has_previews() { "preview triangle" } else { "triangle" };
                    ui.label(counted(report.counters.triangles_drawn, noun))
                        .on_hover_text("Triangles drawn in the last frame.");
                }
                if state.drawing {
                    ui.weak("drawing…").on_hover_text("The picture is not yet the one that was asked for.");
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    tasks(ui, state);
                    last_message(ui, state, out);
                });
            });
        });
    });
}

fn tasks(ui: &mut Ui, state: &State) {
    let running: Vec<_> = state.tasks.iter().filter(|task| !task.is_cancelled()).collect();
    if let Some(task) = running.first() {
        let (text, fraction): (String, f32) = task.progress();
        ui.visuals_mut().extreme_bg_color = ui.visuals().widgets.inactive.bg_fill;
        ui.add(ProgressBar::new(fraction).desired_width(140.0).desired_height(8.0).corner_radius(3));
        if ui.small_button("Cancel").on_hover_text("Stops this job.").clicked() {
            task.cancel();
        }
        let more: String = if running.len() > 1 { format!(", and {} more", running.len() - 1) } else { String::new() };
        ui.add(Label::new(format!("{text}, {:.0}%{more}", fraction * 100.0)).truncate());
        ui.ctx().request_repaint_after(Duration::from_millis(500));
    }
}

fn last_message(ui: &mut Ui, state: &State, out: &mut Commands) {
    if let Some(message) = state.messages.back().filter(|_| state.tasks.iter().all(|task| task.is_cancelled())) {
        let colour: Color32 = match message.severity {
            Severity::Note => ui.visuals().weak_text_color(),
            Severity::Warning => WARNING,
            Severity::Error => ERROR,
        };
        let line: &str = message.text.lines().next().unwrap_or_default();
        if ui.add(Label::new(RichText::new(line).color(colour)).truncate().sense(Sense::click())).clicked() {
            out.push(Command::Reveal(Pane::Messages));
        }
    }
}
