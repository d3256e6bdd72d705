//! Taking captures, and going back to one.

use std::path::Path;

use egui::{Id, Slider, Ui};
use vgeo_scene::source_of;

use super::planning::{form_and_findings, job_button, sentence_in, switch, viewpoints};
use crate::action::Action;
use crate::command::{Command, Commands};
use crate::measuring::Job;
use crate::state::State;
use crate::ui::{WARNING, action_button, drag, hint, row, text_field};

const MOST_SIDE: f64 = 16_384.0;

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
    row(ui, "Size", "In pixels. It may be larger than the window.", |ui, _| {
        let size: [u32; 2] = state.plan.size.unwrap_or(state.size());
        for (axis, name) in ["Width", "Height"].into_iter().enumerate() {
            if let Some(side) = drag(ui, name, size[axis].into(), 4.0) {
                let mut size: [u32; 2] = size;
                size[axis] = side.round().clamp(1.0, MOST_SIDE) as u32;
                out.plan(move |plan| plan.size = Some(size));
            }
        }
        if state.plan.size.is_some() && ui.button("The view's").clicked() {
            out.plan(|plan| plan.size = None);
        }
    });
    let folder: String = source_of(&state.results_folder());
    let meaning: &str = "Each capture, report, audit and sweep gets a new, numbered folder in this one.";
    if let Some(folder) = text_field(ui, "Folder", meaning, Id::new("results"), &folder) {
        out.plan(move |plan| plan.folder = folder);
    }
}

fn findings(ui: &mut Ui, state: &State, out: &mut Commands) {
    let (outcome, reopened) = (&state.findings.outcome, &state.findings.reopened);
    if let Some(outcome) = outcome {
        folder(ui, &outcome.path, out);
        for (is_bad, line) in &outcome.lines {
            sentence_in(ui, if *is_bad { WARNING } else { ui.visuals().text_color() }, line);
        }
    }
    if let Some((capture, shown)) = reopened {
        if outcome.as_ref().is_none_or(|outcome| outcome.path != capture.path) {
            folder(ui, &capture.path, out);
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

fn folder(ui: &mut Ui, path: &Path, out: &mut Commands) {
    sentence_in(ui, ui.visuals().strong_text_color(), &path.display().to_string());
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
    });
}
