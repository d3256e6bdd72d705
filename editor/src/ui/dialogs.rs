//! The questions that hold the editor until they are answered, and the help sheet.

use std::path::Path;
use std::sync::Arc;

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Button, Context, Frame, Id, Key, Layout, Modal, ScrollArea, TextEdit, Ui};

use super::{ERROR, ago, hint};
use crate::action::Action;
use crate::command::{Command, Commands};
use crate::files::{Opened, Orphan, Stamp, inputs_of, scene_path};
use crate::measuring::Job;
use crate::state::{Dialog, Next, State, file_name};

const MOUSE: [(&str, &str); 10] = [
    ("Select and inspect", "Click"),
    ("Add to the selection", "Ctrl+click"),
    ("Orbit the point pressed", "Drag"),
    ("Pan", "Middle or Shift+drag"),
    ("Zoom to the pointer", "Wheel"),
    ("Look round", "Right drag"),
    ("Fly; faster with Shift", "Right+WASD, Q, E"),
    ("Open a path or URL", "Ctrl+V"),
    ("Add a file", "Shift+drop, except on Wayland"),
    ("Scale the panels", "Ctrl+Plus, Minus"),
];

pub fn dialog(context: &Context, state: &State, out: &mut Commands) {
    let Some(dialog) = &state.dialog else { return };
    let frame: Frame = Frame::popup(&context.global_style()).inner_margin(16);
    let modal = Modal::new(Id::new(("dialog", std::mem::discriminant(dialog)))).frame(frame).show(context, |ui| {
        let width: f32 = if matches!(dialog, Dialog::Help) { 800.0 } else { 480.0 };
        ui.set_width(width.min(context.content_rect().width() - 60.0).max(100.0));
        ui.spacing_mut().item_spacing.y = 8.0;
        match dialog {
            Dialog::Open => choose_inputs(ui, "Open", Command::Open, state, out),
            Dialog::Add => choose_inputs(ui, "Add", Command::Add, state, out),
            Dialog::SaveAs(next) => choose_output(ui, None, next, state, out),
            Dialog::SaveAgain { why, next, .. } => choose_output(ui, Some(why), next, state, out),
            Dialog::Replace(found, next) => replace(ui, found, next, state, out),
            Dialog::Changed(opened) => changed(ui, opened, out),
            Dialog::Unsaved(next) => {
                ui.heading("Save the changes first?");
                ui.label("This scene has changes that are not saved.");
                answers(
                    ui,
                    [("Save changes", Command::Save(next.clone())), ("Discard", Command::Proceed(next.clone()))],
                    "Cancel",
                    out,
                );
            }
            Dialog::Working(next) => working(ui, next, state, out),
            Dialog::Recover(orphan) => recover(ui, orphan, out),
            Dialog::Outside { mesh, file } => outside(ui, mesh, file, out),
            Dialog::Help => help(ui, out),
        }
    });
    if modal.should_close() {
        out.push(Command::Dialog(None));
    }
}

/// Buttons that close the dialog. Enter gives the first.
fn answers<const N: usize>(ui: &mut Ui, all: [(&str, Command); N], decline: &str, out: &mut Commands) {
    buttons(ui, all, true, decline, out);
}

/// Where the first answer gives up work or privacy, no stray Enter may choose it.
fn buttons<const N: usize>(ui: &mut Ui, all: [(&str, Command); N], by_enter: bool, decline: &str, out: &mut Commands) {
    let entered: bool =
        by_enter && ui.input(|input| input.key_pressed(Key::Enter)) && ui.memory(|memory| memory.focused().is_none());
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().button_padding = [12.0, 4.0].into();
            for (index, (label, command)) in all.into_iter().enumerate() {
                if ui.add(Button::new(label).selected(index == 0 && by_enter)).clicked() || index == 0 && entered {
                    out.push(Command::Dialog(None));
                    out.push(command);
                }
            }
            if ui.button(decline).clicked() {
                out.push(Command::Dialog(None));
            }
        });
    });
}

/// Returns the text as it now stands.
fn path_field(ui: &mut Ui, state: &State, out: &mut Commands) -> String {
    let mut text: String = state.typed.clone();
    ui.horizontal(|ui| {
        let label = ui.label("Path");
        let mut field = TextEdit::singleline(&mut text).desired_width(ui.available_width() - 90.0).show(ui);
        if ui.memory(|memory| memory.focused().is_none()) && !ui.input(|input| input.key_pressed(Key::Enter)) {
            field.response.request_focus();
            field
                .state
                .cursor
                .set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(state.typed.chars().count()))));
            field.state.store(ui.ctx(), field.response.id);
        }
        field.response.response.clone().labelled_by(label.id);
        if ui.button("Browse…").on_hover_text("Looks through the folders.").clicked() {
            out.push(Command::Browse);
        }
    });
    if text != state.typed {
        out.push(Command::Type(text.clone()));
    }
    text
}

fn choose_inputs(ui: &mut Ui, verb: &str, command: fn(Vec<String>) -> Command, state: &State, out: &mut Commands) {
    ui.heading(format!("{verb} a file or URL"));
    hint(ui, "A mesh (glTF, GLB, OBJ, PLY, STL), a .vgeo container or its URL, a .toml scene, or the word demo.");
    let inputs: Vec<String> = inputs_of(&path_field(ui, state, out));
    answers(ui, [(verb, command(inputs))], "Cancel", out);
}

fn choose_output(ui: &mut Ui, failure: Option<&str>, next: &Next, state: &State, out: &mut Commands) {
    ui.heading("Save the scene");
    hint(ui, "A .toml file that names its meshes and containers by relative paths.");
    let typed: Vec<String> = inputs_of(&path_field(ui, state, out));
    failure.map(|why| ui.colored_label(ERROR, why));
    match typed.first() {
        Some(typed) => answers(ui, [("Save scene", Command::SaveAs(scene_path(typed), next.clone()))], "Cancel", out),
        None => answers(ui, [], "Cancel", out),
    }
}

fn replace(ui: &mut Ui, found: &Stamp, next: &Next, state: &State, out: &mut Commands) {
    let (path, is_own): (String, bool) = (found.path.display().to_string(), state.file.as_ref() == Some(&found.path));
    let why: String =
        format!("{path} {}.", if is_own { "has been changed outside the editor" } else { "exists already" });
    ui.heading(format!("Replace {}?", file_name(&path)));
    ui.label(format!("{why} Replacing it loses what it holds now."));
    let again = Dialog::SaveAgain { path: found.path.clone(), why, next: next.clone() };
    let all = [
        ("Replace", Command::Replace(found.clone(), next.clone())),
        ("Choose another name", Command::Dialog(Some(again))),
    ];
    buttons(ui, all, false, "Cancel", out);
}

fn working(ui: &mut Ui, next: &Next, state: &State, out: &mut Commands) {
    ui.heading("Wait for the files that are being written?");
    if let Some((doing, fraction)) = state.writer().map(|task| task.progress()) {
        ui.add(egui::ProgressBar::new(fraction).text(doing));
    }
    let then = if matches!(next, Next::Quit) { "closes" } else { "goes on" };
    ui.label(format!("The editor {then} once they are done. Giving up throws away what has been drawn so far."));
    buttons(ui, [("Give them up", Command::Abandon(next.clone()))], false, "Stay in this scene", out);
}

fn recover(ui: &mut Ui, orphan: &Arc<Orphan>, out: &mut Commands) {
    ui.heading("Recover unsaved work?");
    let scene = match (&orphan.file, &orphan.inputs[..]) {
        (Some(file), _) => file.display().to_string(),
        (None, []) => "a new scene".to_owned(),
        (None, [only]) => format!("a scene of {only}"),
        (None, [first, others @ ..]) => format!("a scene of {first} and {} more", others.len()),
    };
    let age = orphan.time.and_then(|time| time.elapsed().ok());
    let when = age.map(|age| format!(" It was last changed {}.", ago(age))).unwrap_or_default();
    ui.label(format!("The editor stopped without saving {scene}.{when}"));
    let all = [("Recover", Command::Recover(orphan.clone())), ("Discard", Command::DiscardRecovery(orphan.clone()))];
    answers(ui, all, "Later", out);
}

fn changed(ui: &mut Ui, opened: &Arc<Opened>, out: &mut Commands) {
    ui.heading("The scene's file has changed");
    ui.label("It was changed outside the editor, and you have edits here that are not saved.");
    hint(
        ui,
        "Reload puts the file's scene in their place. If you keep yours, saving asks before it replaces the file.",
    );
    buttons(ui, [("Reload", Command::Reload(opened.clone()))], false, "Keep mine", out);
}

fn outside(ui: &mut Ui, mesh: &Path, file: &Path, out: &mut Commands) {
    ui.heading("Pack a file from elsewhere?");
    ui.label(format!("{} names a file that is hidden, or lies outside its folder:", mesh.display()));
    ui.strong(file.display().to_string());
    hint(ui, "Whoever gets the bundle could see what that file holds. Nothing has been written yet.");
    let allow = |path: &Path| Command::Measure(Job::CaptureWith(path.to_owned()));
    let all = [("Pack this file", allow(file)), ("Allow its whole folder", allow(file.parent().unwrap_or(file)))];
    buttons(ui, all, false, "Cancel", out);
}

fn help(ui: &mut Ui, out: &mut Commands) {
    let keys = |ui: &Ui, menu: usize| -> Vec<(&str, String)> {
        let bound = Action::MENUS[menu].1.iter().filter_map(|action| Some((action.label(), action.shortcut()?)));
        bound.map(|(label, keys)| (label, ui.ctx().format_shortcut(&keys))).collect()
    };
    let list = |ui: &mut Ui, title: &str, rows: Vec<(&str, String)>| {
        ui.strong(title);
        for (label, keys) in rows {
            egui::Sides::new().height(15.0).show(ui, |ui| ui.label(label), |ui| ui.weak(keys));
        }
        ui.add_space(8.0);
    };
    ui.heading("Shortcuts");
    ScrollArea::vertical()
        .max_height(ui.ctx().content_rect().height() - 160.0)
        .min_scrolled_height(460.0_f32.min(ui.ctx().content_rect().height() - 160.0))
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing = [28.0, 3.0].into();
            ui.columns_const(|[first, second, third]| {
                list(first, "In the view", MOUSE.map(|(label, keys)| (label, keys.to_owned())).to_vec());
                for (column, menus) in [(first, &[3][..]), (second, &[0, 1]), (third, &[2, 4])] {
                    menus.iter().for_each(|&menu| list(column, Action::MENUS[menu].0, keys(column, menu)));
                }
            });
        });
    answers(ui, [], "Close", out);
}
