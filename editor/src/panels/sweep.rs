//! A sweep's settings, and the plot of its points.

use egui::{Color32, Id, Pos2, RichText, Ui};
use egui_plot::{GridMark, HLine, Line, Plot, PlotPoint, Points};
use vgeo_measure::{Cost, Sweep, SweepPoint};
use vgeo_scene::{Kind, Setting, Settings};

use super::planning::{STALE, choose_setting, form_and_findings, job_button, sentence_in, viewpoints};
use crate::action::Action;
use crate::command::Commands;
use crate::measuring::Job;
use crate::state::State;
use crate::ui::{ACCENT, GOOD, SELECTED, WARNING, choice, drag, hint, number, row, text_field};

/// How near to a point, in points of the screen, the pointer takes it.
const GRASP: f32 = 14.0;

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    form_and_findings(ui, state, out, [&form, &findings]);
}

fn form(ui: &mut Ui, state: &State, out: &mut Commands) {
    let plan = &state.plan;
    ui.horizontal_wrapped(|ui| {
        let meaning: &str = "Draws every combination of the values, and holds each against the finest picture.";
        job_button(ui, ("Run the sweep", meaning), Action::Audit.is_enabled(state).then_some(Job::Sweep), out);
        let meaning: &str = "Writes the CSV, the JSON and the plot into the Capture panel's folder.";
        job_button(ui, ("Save the sweep", meaning), state.findings.swept.as_ref().map(|_| Job::SaveSweep), out);
        if plan.varied.len() == 2 && ui.button("Vary only the first").clicked() {
            out.plan(|plan| plan.varied.truncate(1));
        }
    });
    let keys: Vec<&str> = plan.varied.iter().map(|(key, _)| *key).collect();
    for (nth, (name, values)) in [("Vary", "Values"), ("And vary", "Its values")].into_iter().enumerate() {
        if let Some(setting) = choose_setting(ui, name, keys.get(nth).unwrap_or(&"nothing else"), &keys) {
            let varied = (setting.key, usual_values(setting, &state.document().settings));
            out.plan(move |plan| _ = plan.varied.splice(nth..plan.varied.len().min(nth + 1), [varied]));
        }
        let Some((key, text)) = plan.varied.get(nth) else { continue };
        if let Some(text) = text_field(ui, values, "With commas or spaces between.", Id::new(("values", key)), text) {
            out.plan(move |plan| _ = plan.varied.get_mut(nth).map(|varied| varied.1 = text));
        }
    }
    viewpoints(ui, state, out);
    let meaning: &str = "The cheapest point whose mean FLIP is within this is recommended.";
    if let Some(most) = row(ui, "Most FLIP", meaning, |ui, _| drag(ui, "Most FLIP", plan.max_flip, 0.0005)) {
        out.plan(move |plan| plan.max_flip = most.clamp(0.0, 1.0));
    }
    let costs: [&str; 3] = Cost::ALL.map(Cost::label);
    if let Some(index) =
        row(ui, "Cost", "What is to be cheapest.", |ui, label| choice(ui, label, plan.cost.label(), &costs))
    {
        out.plan(move |plan| plan.cost = Cost::ALL[index]);
    }
}

/// Every value of a switch or a choice, or a number's half and double.
fn usual_values(setting: &Setting, settings: &Settings) -> String {
    let value: f64 = setting.get(settings).parse().unwrap_or(1.0);
    let mut values: Vec<String> = match setting.kind {
        Kind::Choice(words) => return words.join(", "),
        Kind::Number(least, most) => {
            [0.5, 1.0, 2.0].map(|times| ((value * times) as f32).clamp(least, most).to_string()).into()
        }
        Kind::Count(least, most) => {
            [0.5, 1.0, 2.0].map(|times| ((value * times) as u32).clamp(least, most).to_string()).into()
        }
        _ => return "on, off".to_owned(),
    };
    values.dedup();
    values.join(", ")
}

fn apply(point: &SweepPoint, out: &mut Commands) {
    let settings: Vec<(String, String)> = point.settings.clone();
    // The sweep has drawn with these, so each is taken.
    let set = move |all: &mut Settings| settings.iter().for_each(|(key, value)| _ = all.set(key, value));
    out.edit(format!("Set {}", point.label()), move |document| set(&mut document.settings));
}

fn is_applied(point: &SweepPoint, settings: &Settings) -> bool {
    let has =
        |(key, value): &(String, String)| Settings::TABLE.iter().any(|it| it.key == key && it.get(settings) == *value);
    point.settings.iter().all(has)
}

fn describe(point: &SweepPoint, cost: Cost) -> String {
    let rounded = |value: f64| number((value * 100.0).round() / 100.0);
    let unit = match cost {
        Cost::Time => format!("ms ({})", point.spread(cost).map(rounded).join(" to ")),
        Cost::Triangles => "triangles".to_owned(),
        Cost::Pages => "pages".to_owned(),
    };
    format!("{}: FLIP {:.5}, {} {unit}", point.label(), point.flip_mean, rounded(point.cost(cost)))
}

fn findings(ui: &mut Ui, state: &State, out: &mut Commands) {
    let Some(swept) = &state.findings.swept else {
        return hint(
            ui,
            "A sweep plots how far each value's picture is from the finest against what it costs. Click \
             a point to apply it. The view shares the device, so leave it still while frames are timed.",
        );
    };
    let (cost, settings): (Cost, &Settings) = (state.plan.cost, &state.document().settings);
    let sweep: &Sweep = &swept.sweep;
    if !swept.fits(state) {
        hint(ui, STALE);
    }
    swept.doubts().for_each(|doubt| sentence_in(ui, WARNING, &doubt));
    let colour = if sweep.recommend(state.plan.max_flip, cost).is_some() { GOOD } else { WARNING };
    match sweep.verdict(state.plan.max_flip, cost) {
        Some(verdict) => sentence_in(ui, colour, &format!("Cheapest within that FLIP: {verdict}")),
        None => sentence_in(ui, WARNING, "No point is within that FLIP."),
    }
    plot(ui, sweep, state, out);
    ui.horizontal_wrapped(|ui| {
        for (colour, name) in [
            (GOOD, "recommended"),
            (ACCENT, "best trade-offs"),
            (Color32::GRAY, "others"),
            (SELECTED, "ringed: applied"),
        ] {
            ui.label(RichText::new(name).small().color(colour));
        }
    });
    for point in &sweep.points {
        if ui.add(egui::Button::selectable(is_applied(point, settings), describe(point, cost)).truncate()).clicked() {
            apply(point, out);
        }
    }
}

fn plot(ui: &mut Ui, sweep: &Sweep, state: &State, out: &mut Commands) {
    let (cost, max_flip): (Cost, f64) = (state.plan.cost, state.plan.max_flip);
    let place = |point: &SweepPoint| [point.cost(cost), point.flip_mean];
    let mut best: Vec<[f64; 2]> = sweep.points.iter().filter(|point| sweep.is_best(point, cost)).map(place).collect();
    best.sort_by(|one, other| one[0].total_cmp(&other[0]));
    let applied = sweep.points.iter().filter(|point| is_applied(point, &state.document().settings));
    let dots = |places: Vec<[f64; 2]>, colour: Color32| Points::new("", places).radius(4.0).color(colour);
    let small = |text: &str| RichText::new(text).small();
    let height: f32 = (ui.clip_rect().height() - 46.0).clamp(100.0, 420.0);
    let plot = Plot::new("sweep").height(height).include_y(0.0).set_margin_fraction([0.08, 0.12].into());
    let plot = plot.x_axis_label(small(cost.label())).y_axis_label(small("FLIP")).show_x(false).show_y(false);
    let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
    // Marks at powers of ten are too close to be labelled in a low panel.
    let top: f64 = sweep.points.iter().map(|point| point.flip_mean).fold(max_flip, f64::max).max(1e-4);
    let plot = plot.y_grid_spacer(|_| [0.0, top / 2.0, top].map(|value| GridMark { value, step_size: top }).into());
    let plot = plot.y_axis_formatter(|mark, _| format!("{:.4}", mark.value));
    let shown = plot.allow_axis_zoom_drag(false).grid_color(Color32::from_gray(56)).show(ui, |plot| {
        plot.hline(HLine::new("", max_flip).color(GOOD).width(0.7));
        for point in sweep.points.iter().filter(|_| cost == Cost::Time) {
            let ends = point.spread(cost).map(|end| [end, point.flip_mean]);
            plot.line(Line::new("", ends.to_vec()).color(Color32::GRAY));
        }
        plot.line(Line::new("", best.clone()).color(ACCENT));
        plot.points(dots(sweep.points.iter().map(place).collect(), Color32::GRAY));
        plot.points(dots(best, ACCENT));
        plot.points(dots(sweep.recommend(max_flip, cost).map(place).into_iter().collect(), GOOD));
        plot.points(dots(applied.map(place).collect(), SELECTED).radius(7.0).filled(false));
    });
    shown.response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Image, true, "The sweep's plot"));
    let Some(pointer) = shown.response.hover_pos() else { return };
    let on_screen =
        |point: &SweepPoint| -> Pos2 { shown.transform.position_from_point(&PlotPoint::from(place(point))) };
    let gaps = sweep.points.iter().map(|point| (on_screen(point).distance(pointer), point));
    if let Some((_, point)) = gaps.filter(|(gap, _)| *gap < GRASP).min_by(|one, other| one.0.total_cmp(&other.0))
        && shown.response.on_hover_text_at_pointer(describe(point, cost)).clicked()
    {
        apply(point, out);
    }
}
