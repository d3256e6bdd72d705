//! What each cull saves or costs.

use egui::{Label, RichText, Ui};
use vgeo_measure::{Saving, Shares};

use super::planning::{STALE, form_and_findings, job_button, sentence_in, viewpoints};
use crate::action::Action;
use crate::command::Commands;
use crate::measuring::Job;
use crate::state::State;
use crate::ui::{GOOD, WARNING, cells, counted, hint, signed};

const HEADINGS: [(&str, &str); 5] = [
    ("Cull", "The setting that was switched off."),
    ("Triangles", "What it removes from those that the culls above it leave. They add up to the last row's."),
    ("Saves, ms", "The median of what a frame takes without it over one with it, by turns."),
    ("Spread", "The least and the greatest of those."),
    ("", ""),
];

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    form_and_findings(ui, state, out, [&form, &findings]);
}

fn form(ui: &mut Ui, state: &State, out: &mut Commands) {
    ui.horizontal_wrapped(|ui| {
        let meaning = "Times frames with each cull and without it, by turns.";
        job_button(ui, ("Profile the culls", meaning), Action::Audit.is_enabled(state).then_some(Job::Profile), out);
        let meaning = "Writes every frame's passes into the Capture panel's folder, for Perfetto or chrome://tracing.";
        job_button(ui, ("Save the trace", meaning), state.findings.profiled.as_ref().map(|_| Job::SaveTrace), out);
    });
    viewpoints(ui, state, out);
    hint(
        ui,
        "The view shares the device, so leave it still while frames are timed. The Settings panel keeps what you choose as a preset.",
    );
}

fn findings(ui: &mut Ui, state: &State, _: &mut Commands) {
    let Some(profiled) = &state.findings.profiled else {
        return hint(
            ui,
            "A profile says what each cull removes, and whether that saves time. Along a path, it gives the means.",
        );
    };
    if !profiled.fits(state) {
        hint(ui, STALE);
    }
    profiled.doubts.iter().for_each(|doubt| sentence_in(ui, WARNING, doubt));
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.spacing_mut().interact_size.y = 15.0;
    line(ui, HEADINGS.map(|(heading, _)| RichText::new(heading).weak()));
    profiled.profile.culls.iter().for_each(|cull| line(ui, texts(cull, &profiled.profile.shares)));
    hint(ui, &format!("With no cull: {}.", counted(profiled.profile.shares.unculled, "triangle")));
}

fn texts(cull: &Saving, shares: &Shares) -> [RichText; 5] {
    let verdict = match RichText::new(cull.verdict()) {
        text if cull.is_within_noise() => text.weak(),
        text => text.color(if cull.saved_ms > 0.0 { GOOD } else { WARNING }),
    };
    let (triangles, [least, most]) = (signed(-shares.of(cull.setting).unwrap_or(0)), cull.spread_ms);
    let decimals = 2 - (most.abs().max(least.abs()).log10() as usize).min(2);
    [
        cull.setting.into(),
        triangles.into(),
        format!("{:.decimals$}", cull.saved_ms).into(),
        format!("{least:.decimals$} to {most:.decimals$}").into(),
        verdict,
    ]
}

fn line(ui: &mut Ui, texts: [RichText; 5]) {
    cells(ui, (ui.available_width().min(640.0), 15.0), &[0.2, 0.18, 0.15, 0.23, 0.24], 1, |ui, nth| {
        let label = ui.add(Label::new(texts[nth].clone().size(12.0)).truncate());
        (nth < 4).then(|| label.on_hover_text(HEADINGS[nth].1));
    });
}
