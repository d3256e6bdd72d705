//! Stills and films.

use egui::{Button, Ui};
use vgeo_frame::Background;

use super::planning::{job_button, outcome, size, switch};
use super::{Pane, settings};
use crate::action::Action;
use crate::command::Commands;
use crate::measuring::Job;
use crate::state::State;
use crate::ui::{amount, choice, counted, hint, row};

const SIZES: [(&str, [u32; 2]); 5] = [
    ("720p", [1280, 720]),
    ("1080p", [1920, 1080]),
    ("4K", [3840, 2160]),
    ("Square", [2048, 2048]),
    ("Portrait", [1080, 1920]),
];
const TURNTABLE: &str = "a turntable";

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    let (present, can_draw) = (&state.plan.present, Action::Capture.is_enabled(state));
    ui.horizontal_wrapped(|ui| {
        job_button(
            ui,
            ("Save a still", "Writes a PNG into the Capture panel's folder."),
            can_draw.then_some(Job::Still),
            out,
        );
        let meaning =
            "Writes an MP4 into the Capture panel's folder. The status bar shows its progress, and cancels it.";
        job_button(ui, ("Save a film", meaning), can_draw.then_some(Job::Film), out);
    });
    outcome(ui, Pane::Present, state);
    size(ui, state, out);
    ui.horizontal_wrapped(|ui| {
        for (name, size @ [width, height]) in SIZES {
            let button = Button::new(name).small().selected(state.plan.size == Some(size));
            if ui.add(button).on_hover_text(format!("{width}×{height}")).clicked() {
                out.plan(move |plan| (plan.size, plan.present.has_guide) = (Some(size), true));
            }
        }
    });
    ui.horizontal_wrapped(|ui| {
        let label = ("Guide", "Gives the view the shape of that size, so that it shows just what the picture will.");
        switch(ui, label, present.has_guide, |plan, on| plan.present.has_guide = on, out);
        let label = ("With measurements", "Draws the measurements, the notes and a scale bar into it.\n--measurements");
        switch(ui, label, present.is_labelled, |plan, on| plan.present.is_labelled = on, out);
    });
    background(ui, state.viewing.background, out);
    settings::by_key(ui, "shade.ground", state, out);
    film(ui, state, out);
}

fn background(ui: &mut Ui, old: Background, out: &mut Commands) {
    let colour = if let Background::Colour(colour) = old { Some(colour) } else { None };
    let all = [Background::Scene, Background::Transparent, Background::Colour(colour.unwrap_or([255; 3]))];
    let words = ["the scene's", "transparent", "a colour"];
    let new = row(ui, "Background", "What lies behind the scene.\n--background", |ui, label| {
        let picked = colour.and_then(|mut colour| ui.color_edit_button_srgb(&mut colour).changed().then_some(colour));
        let shown = words[all.iter().position(|it| *it == old).unwrap_or(0)];
        choice(ui, label, shown, &words).map(|nth| all[nth]).or(picked.map(Background::Colour))
    });
    new.into_iter().for_each(|new| out.view(move |viewing| viewing.background = new));
}

fn film(ui: &mut Ui, state: &State, out: &mut Commands) {
    let (present, paths) = (&state.plan.present, &state.document().paths);
    let words: Vec<_> = [TURNTABLE].into_iter().chain(paths.iter().map(|path| path.name.as_str())).collect();
    let (shown, meaning) = (
        present.path.as_deref().unwrap_or(TURNTABLE),
        "A turn round the camera's target, or a path of the Cameras panel.",
    );
    if let Some(nth) = row(ui, "Film of", meaning, |ui, label| choice(ui, label, shown, &words)) {
        let path = (nth > 0).then(|| words[nth].to_owned());
        out.plan(|plan| plan.present.path = path);
    }
    if present.path.is_none()
        && let Some(seconds) = amount(ui, ("One turn (s)", "--turntable"), present.turn_seconds, 0.05, 0.1..=3600.0)
    {
        out.plan(move |plan| plan.present.turn_seconds = seconds);
    }
    if let Some(fps) = amount(ui, ("Frames a second", "--fps"), present.fps.into(), 0.2, 1.0..=120.0) {
        out.plan(move |plan| plan.present.fps = fps.round() as u32);
    }
    let of_path = |name: &String| Some(paths.iter().find(|path| path.name == *name)?.seconds());
    let Some(seconds) = present.path.as_ref().map_or(Some(present.turn_seconds), of_path) else {
        return hint(ui, "That path is gone.");
    };
    if state.viewing.background == Background::Transparent {
        return hint(ui, "A film cannot be transparent.");
    }
    let frames = vgeo_measure::Pose::frames_in(seconds, present.fps);
    hint(
        ui,
        &frames.map_or_else(|why| why.to_string(), |frames| format!("It has {}.", counted(frames.into(), "frame"))),
    );
}
