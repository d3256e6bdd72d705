//! Taking captures, and going back to one.

use std::path::Path;

use egui::{Id, Slider, Ui};
use vgeo_scene::source_of;

use super::Pane;
use super::planning::{form_and_findings, job_button, outcome, sentence_in, size, switch, viewpoints};
use crate::action::Action;
use crate::command::{Command, Commands};
use crate::measuring::Job;
use crate::state::State;
use crate::ui::{WARNING, action_button, hint, text_field};

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    form_and_findings(ui, state, out, [&form, &findings]);
}

fn form(ui: &mut Ui, state: &State, out: &mut Commands) {
    ui.horizontal_wrapped(|ui| {
        action_button(ui, Action::Capture, state, out);
        let label = (
            "Bundle",
            "Packs in the pages and textures that the pictures need, so that it replays without its inputs.",
        );
        switch(ui, label, state.plan.bundle, |plan, on| plan.bundle = on, out);
    });
    for (nth, path) in state.plan.allowed.iter().enumerate() {
        ui.horizontal_wrapped(|ui| {
            sentence_in(ui, WARNING, &format!("Bundles may pack {}.", path.display()));
            if ui.button("Withdraw").on_hover_text("Asks again before a bundle packs it.").clicked() {
                out.plan(move |plan| _ = plan.allowed.remove(nth));
            }
        });
    }
    viewpoints(ui, state, out);
    size(ui, state, out);
    let folder: String = source_of(&state.results_folder());
    let meaning: &str = "All that a panel saves gets a new, numbered folder in this one.";
    if let Some(folder) = text_field(ui, "Folder", meaning, Id::new("results"), &folder) {
        out.plan(move |plan| plan.folder = folder);
    }
}

fn findings(ui: &mut Ui, state: &State, out: &mut Commands) {
    outcome(ui, Pane::Capture, state);
    let (outcome, reopened) =
        (state.findings.outcome.as_ref().filter(|it| it.pane == Pane::Capture), &state.findings.reopened);
    if let Some(outcome) = outcome {
        folder(ui, &outcome.path, outcome.markdown.as_ref(), out);
    }
    if let Some((capture, shown)) = reopened {
        if outcome.is_none_or(|outcome| outcome.path != capture.path) {
            sentence_in(ui, ui.visuals().strong_text_color(), &capture.path.display().to_string());
            folder(ui, &capture.path, None, out);
        }
        let count: usize = if capture.is_comparison { 1 } else { capture.views.len() };
        ui.horizontal_wrapped(|ui| {
            let meaning: &str = "Goes back to the camera, size and settings that were captured.";
            job_button(ui, ("As captured", meaning), Some(Job::Revisit(*shown)), out);
            let mut index: usize = *shown;
            if count > 1 && ui.add(Slider::new(&mut index, 0..=count - 1).text(&capture.views[*shown].name)).changed() {
                out.measure(Job::Revisit(index));
            }
        });
    }
    if outcome.is_none() && reopened.is_none() {
        hint(
            ui,
            "A capture is the picture and its depth, with the scene, the settings and the counters. To go back \
                  to one, or to a comparison, open its folder as you would a file.",
        );
    }
}

fn folder(ui: &mut Ui, path: &Path, markdown: Option<&String>, out: &mut Commands) {
    ui.horizontal_wrapped(|ui| {
        job_button(
            ui,
            ("Replay", "Draws it again, and names whatever differs."),
            Some(Job::Replay(path.to_owned())),
            out,
        );
        if ui.button("Reopen").on_hover_text("Opens it in place of this scene, exactly as it was.").clicked() {
            out.push(Command::Open(vec![source_of(path)]));
        }
        if ui.button("Copy the path").clicked() {
            ui.ctx().copy_text(path.display().to_string());
        }
        let meaning = "Copies summary.md, for a pull request. Drop summary.png in beside it.";
        if let Some(text) = markdown.filter(|_| ui.button("Copy the summary").on_hover_text(meaning).clicked()) {
            ui.ctx().copy_text(text.clone());
        }
    });
}
