//! The parts that the measuring panels share.

use egui::{Button, Checkbox, Color32, Label, RichText, ScrollArea, Ui};
use vgeo_measure::Pose;
use vgeo_scene::{Setting, Settings};

use super::Pane;
use crate::command::Commands;
use crate::measuring::{Job, Plan, Viewpoints};
use crate::state::State;
use crate::ui::{WARNING, choice, drag, pixel_size, row};

pub const STALE: &str = "This is not of the view as it is now.";

type Part<'a> = &'a dyn Fn(&mut Ui, &State, &mut Commands);

/// What a tool is to do, and what it found: side by side and scrolling apart where there is room.
pub fn form_and_findings(ui: &mut Ui, state: &State, out: &mut Commands, parts: [Part<'_>; 2]) {
    let (room, gap) = (ui.available_rect_before_wrap(), 14.0);
    if room.width() < 520.0 {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            parts[0](ui, state, out);
            ui.separator();
            parts[1](ui, state, out);
        });
        return;
    }
    let (left, right) = room.split_left_right_at_x(room.min.x + (room.width() * 0.42).min(420.0));
    for (nth, rect) in [left, right.with_min_x(right.min.x + gap)].into_iter().enumerate() {
        let ui: &mut Ui = &mut ui.new_child(egui::UiBuilder::new().id_salt(nth).max_rect(rect));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| parts[nth](ui, state, out));
    }
}

pub fn job_button(ui: &mut Ui, (label, meaning): (&str, &str), job: Option<Job>, out: &mut Commands) {
    let response =
        ui.add_enabled(job.is_some(), Button::new(label)).on_hover_text(meaning).on_disabled_hover_text(meaning);
    job.filter(|_| response.clicked()).into_iter().for_each(|job| out.measure(job));
}

pub fn switch(ui: &mut Ui, (label, meaning): (&str, &str), mut on: bool, set: fn(&mut Plan, bool), out: &mut Commands) {
    if ui.add(Checkbox::new(&mut on, label)).on_hover_text(meaning).changed() {
        out.plan(move |plan| set(plan, on));
    }
}

pub fn sentence_in(ui: &mut Ui, colour: Color32, text: &str) {
    ui.add(Label::new(RichText::new(text).color(colour)).wrap().selectable(true));
}

/// What a panel's last job wrote.
pub fn outcome(ui: &mut Ui, pane: Pane, state: &State) {
    let Some(outcome) = state.findings.outcome.as_ref().filter(|outcome| outcome.pane == pane) else { return };
    sentence_in(ui, ui.visuals().strong_text_color(), &outcome.path.display().to_string());
    for (is_bad, line) in &outcome.lines {
        sentence_in(ui, if *is_bad { WARNING } else { ui.visuals().text_color() }, line);
    }
}

/// The size of captures, stills and films.
pub fn size(ui: &mut Ui, state: &State, out: &mut Commands) {
    row(ui, "Size", "Of captures, stills and films, in pixels. It may be larger than the window.", |ui, _| {
        if let Some(size) = pixel_size(ui, "", state.plan.size.unwrap_or(state.size()), 1..=16_384) {
            out.plan(move |plan| plan.size = Some(size));
        }
        if state.plan.size.is_some() && ui.button("The view's").clicked() {
            out.plan(|plan| plan.size = None);
        }
    });
}

/// A list of the settings that are not `taken`, and the one that was chosen from it.
pub fn choose_setting(ui: &mut Ui, name: &str, shown: &str, taken: &[&str]) -> Option<&'static Setting> {
    let free: Vec<&Setting> = Settings::TABLE.iter().filter(|setting| !taken.contains(&setting.key)).collect();
    let keys: Vec<&str> = free.iter().map(|setting| setting.key).collect();
    row(ui, name, "A setting, by the key that the command line gives it.", |ui, label| choice(ui, label, shown, &keys))
        .map(|index| free[index])
}

pub fn viewpoints(ui: &mut Ui, state: &State, out: &mut Commands) {
    let paths = state.document().paths.iter().map(|path| Viewpoints::Path(path.name.clone()));
    let cameras: Option<Viewpoints> = (!state.document().cameras.is_empty()).then_some(Viewpoints::Cameras);
    let all: Vec<Viewpoints> = [Viewpoints::View].into_iter().chain(cameras).chain(paths).collect();
    let name = |from: &Viewpoints| match from {
        Viewpoints::View => "this view".to_owned(),
        Viewpoints::Cameras => "every camera".to_owned(),
        Viewpoints::Path(name) => format!("along {name}"),
    };
    let names: Vec<String> = all.iter().map(name).collect();
    let words: Vec<&str> = names.iter().map(String::as_str).collect();
    let meaning: &str = "Where captures, reports, sweeps and profiles look from.";
    if let Some(index) = row(ui, "From", meaning, |ui, label| choice(ui, label, &name(&state.plan.from), &words)) {
        let from: Viewpoints = all[index].clone();
        out.plan(move |plan| plan.from = from);
    }
    if matches!(state.plan.from, Viewpoints::Path(_)) {
        let meaning: &str = "Pictures at even times, from the path's first camera to its last.";
        if let Some(steps) = row(ui, "Steps", meaning, |ui, _| drag(ui, "Steps", state.plan.steps.into(), 0.3)) {
            out.plan(move |plan| plan.steps = (steps.round() as u32).clamp(1, Pose::MAX_STEPS));
        }
    }
}
