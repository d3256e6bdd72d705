//! What side b is, how the sides are shown, and the table of what changed.

use egui::{Align, Id, Label, Layout, RichText, Ui, vec2};
use egui_phosphor::regular as icons;
use vgeo_measure::Change;
use vgeo_scene::Settings;

use super::planning::{choose_setting, form_and_findings, job_button, switch, viewpoints};
use super::presets;
use super::settings::control;
use crate::action::Action;
use crate::command::Commands;
use crate::files::inputs_of;
use crate::measuring::{Display, Job, Viewpoints};
use crate::state::State;
use crate::ui::{action_button, cells, choice, counted, hint, icon, pixel_size, row, text_field};
use crate::view::magnify;

const DISPLAYS: [(Display, &str); 5] = [
    (Display::SideBySide, "side by side"),
    (Display::Wipe, "under a wipe"),
    (Display::Flicker, "flickering"),
    (Display::Difference, "the difference"),
    (Display::Flip, "the FLIP heat map"),
];

pub fn show(ui: &mut Ui, state: &State, pointed: Option<[f32; 2]>, out: &mut Commands) {
    // The form is not in use while the pointer is in the view, so the magnifier takes its place.
    let form = |ui: &mut Ui, state: &State, out: &mut Commands| {
        form(ui, state, out);
        let room = ui.clip_rect().intersect(ui.max_rect().union(ui.min_rect()));
        pointed.into_iter().for_each(|at| magnify(ui, room, at, state));
    };
    form_and_findings(ui, state, out, [&form, &findings]);
}

fn form(ui: &mut Ui, state: &State, out: &mut Commands) {
    let plan = &state.plan;
    ui.horizontal_wrapped(|ui| {
        action_button(ui, Action::Compare, state, out);
        let label = ("Magnifier", "Shows both sides' pixels here, while the pointer is in the view.");
        switch(ui, label, plan.magnifier, |plan, on| plan.magnifier = on, out);
        let meaning: &str = "Writes both pictures, the heat map, report.html and a summary for a pull request into the Capture panel's folder.";
        job_button(ui, ("Save a report", meaning), Action::Compare.is_enabled(state).then_some(Job::Report), out);
    });
    let (shown, words) = (DISPLAYS[plan.display as usize].1, DISPLAYS.map(|(_, word)| word));
    if let Some(index) = row(ui, "Show", "How the sides share the view.", |ui, label| choice(ui, label, shown, &words))
    {
        out.plan(move |plan| plan.display = DISPLAYS[index].0);
    }
    b_settings(ui, state, out);
    if let Some(preset) = presets::choose(ui, "Preset for b", "a preset…", state) {
        let (of_a, of_b) = (state.document().settings, preset.over(state.document().defaults));
        out.plan(move |plan| plan.b_settings = of_b.chosen(&of_a).map(|it| (it.key, it.get(&of_b))).collect());
    }
    let input: &str = plan.b_input.as_ref().map_or("", |other| other.name.public());
    let meaning: &str =
        "A path or URL for side b: another build of a model, which takes its place, or a scene. Empty is this scene.";
    match text_field(ui, "Input of b", meaning, Id::new("side b"), input).map(|text| inputs_of(&text).pop()) {
        Some(Some(input)) => out.measure(Job::CompareWith(input)),
        Some(None) => out.plan(|plan| plan.b_input = None),
        None => {}
    }
    let meaning = "The size of a report's summary.png, in pixels.";
    if let Some(size) = row(ui, "Summary", meaning, |ui, _| pixel_size(ui, "Summary ", plan.summary_size, 320..=8192)) {
        out.plan(move |plan| plan.summary_size = size);
    }
    viewpoints(ui, state, out);
    if matches!(plan.from, Viewpoints::Path(_)) {
        let label = ("Report while moving", "Draws one frame at each step, with no wait for pages.");
        switch(ui, label, plan.moving, |plan, on| plan.moving = on, out);
    }
}

fn b_settings(ui: &mut Ui, state: &State, out: &mut Commands) {
    let own = &state.plan.b_settings;
    for (setting, value) in Settings::TABLE.iter().filter_map(|setting| Some((setting, own.get(setting.key)?))) {
        let (key, of_a): (&'static str, String) = (setting.key, setting.get(&state.document().settings));
        let tip: String = format!("Side b's {key}; side a's is {of_a}.\n{}", setting.meaning);
        row(ui, &format!("b: {key}"), &tip, |ui, label| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if icon(ui, icons::X, &format!("Give side b the {key} of side a")).clicked() {
                    out.plan(move |plan| _ = plan.b_settings.remove(key));
                }
                let new =
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| control(ui, setting, value, label, &tip));
                let mut spelled: Settings = Settings::default();
                if new.inner.is_some_and(|new| spelled.set(key, &new).is_ok()) {
                    let new: String = setting.get(&spelled);
                    out.plan(move |plan| _ = plan.b_settings.insert(key, new));
                }
            });
        });
    }
    if let Some(setting) = choose_setting(ui, "Change in b", "a setting…", &own.keys().copied().collect::<Vec<&str>>())
    {
        let value: &str = &setting.get(&state.document().settings);
        let value: String =
            [("on", "off"), ("off", "on")].into_iter().find(|it| it.0 == value).map_or(value, |it| it.1).to_owned();
        out.plan(move |plan| _ = plan.b_settings.insert(setting.key, value));
    }
}

fn findings(ui: &mut Ui, state: &State, _: &mut Commands) {
    let Some(compared) = state.frame.as_ref().and_then(|frame| frame.compared.as_ref()) else {
        return hint(
            ui,
            "Side a is the scene with its settings, and side b differs as is set here. Both follow the \
             camera. Play a path to compare them in motion.",
        );
    };
    let headline = compared.maps.as_ref().map(|maps| {
        let changed: String = counted(maps.difference.changed_pixels as u64, "pixel");
        format!("Mean FLIP {:.5}; {changed} changed", maps.difference.flip_mean)
    });
    ui.strong(headline.unwrap_or("FLIP is taken once the camera stops".to_owned()));
    if let Some(frame) = state.frame.as_ref().filter(|frame| frame.reduction > 1) {
        hint(ui, &format!("These are of pictures at 1/{} of the view's resolution.", frame.reduction));
    }
    ui.spacing_mut().item_spacing = vec2(0.0, 1.0);
    let timed: String = format!("times of {} each", counted(compared.rounds.into(), "frame"));
    line(ui, [&timed, "a", "b", "Change"].map(|text| RichText::new(text).weak()));
    // What a reader looks for first comes first: the settings, the frame's time, and then the rest.
    let rank =
        |change: &&Change| !change.name.contains('.') && !["frame, ms", "spread, ms"].contains(&change.name.as_str());
    let mut changes: Vec<&Change> = compared.table.iter().collect();
    changes.sort_by_key(rank);
    for change in changes {
        line(ui, change.cells().map(RichText::new));
    }
    hint(ui, "Fetches, uploads and the pool depend on what was drawn before. A report has them, from two empty pools.");
}

fn line(ui: &mut Ui, texts: [RichText; 4]) {
    ui.spacing_mut().interact_size.y = 15.0;
    cells(ui, (ui.available_width().min(560.0), 15.0), &[0.33, 0.26, 0.26, 0.15], 1, |ui, nth| {
        ui.add(Label::new(texts[nth].clone().size(12.0)).truncate());
    });
}
