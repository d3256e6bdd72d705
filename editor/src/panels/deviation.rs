//! Aligns a scan on a reference, and shows how far apart they are.

use std::sync::Arc;

use egui::{Align2, Button, FontId, Rect, Sense, Ui, WidgetInfo, WidgetType, vec2};
use vgeo_measure::Deviation;
use vgeo_scene::Quantity;

use super::planning::{form_and_findings, job_button};
use crate::action::Action;
use crate::command::Commands;
use crate::document::{Key, name_of};
use crate::measuring::Job;
use crate::state::State;
use crate::ui::{action_button, amount, choice, hint, opaque, row};

/// Objects that a list offers: the selected ones, and then the scene's first.
const MOST_OFFERED: usize = 100;

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    let Some(pair) = state.scan_pair() else {
        hint(ui, "Add a second scan to this scene, to align it on the first and see how far apart they are.");
        return action_button(ui, Action::Add, state, out);
    };
    form_and_findings(ui, state, out, [&|ui, state, out| form(ui, pair.keys, state, out), &findings]);
}

fn isolate(out: &mut Commands, reference: Option<Key>) {
    out.plan(move |plan| plan.scans.shows_deviation = reference.is_some());
    out.view(move |viewing| {
        (viewing.isolated, viewing.isolated_member) = (reference.map(|key| Arc::new([key].into())), None);
        viewing.comparing = false;
        viewing.select([]);
    });
}

fn form(ui: &mut Ui, keys: [Key; 2], state: &State, out: &mut Commands) {
    let is_shown = state.shows_deviation();
    ui.horizontal_wrapped(|ui| {
        let meaning = "Moves and turns the scan so that it lies on the reference. If they overlap little, bring them close first.";
        job_button(ui, ("Align", meaning), Some(Job::Align), out);
        let meaning = "Shows the reference alone, coloured by how far the scan lies from it.\nvgeo compare --deviation";
        if ui.add(Button::new("Show the deviation").selected(is_shown)).on_hover_text(meaning).clicked() {
            isolate(out, (!is_shown).then_some(keys[0]));
        }
        let meaning = "Writes the picture, with its legend and histogram, and the figures into the Capture panel's folder.";
        job_button(ui, ("Save it", meaning), state.deviation().map(|_| Job::SaveDeviation), out);
    });
    let objects = &state.document().objects;
    let others = objects.iter().filter(|(key, _)| !state.viewing.selection.contains(key));
    let models: Vec<_> =
        state.selected().chain(others).filter(|(_, it)| it.terrain.is_none()).take(MOST_OFFERED).collect();
    let names: Vec<_> = models.iter().map(|(_, object)| name_of(object)).collect();
    let words: Vec<_> = names.iter().map(|name| &**name).collect();
    for (side, (name, meaning)) in
        [("Reference", "It stays where it is, and takes the colours."), ("Scan", "It is moved.")]
            .into_iter()
            .enumerate()
    {
        let shown = objects.get(keys[side]).map(name_of).unwrap_or_default();
        if let Some(nth) = row(ui, name, meaning, |ui, label| choice(ui, label, &shown, &words)) {
            let mut new = if models[nth].0 == keys[1 - side] { [keys[1], keys[0]] } else { keys };
            new[side] = models[nth].0;
            out.plan(move |plan| plan.scans.chosen = Some(new));
            is_shown.then(|| isolate(out, Some(new[0])));
        }
    }
    let range =
        state.plan.scans.range.or(state.findings.deviated.as_ref().map(|it| it.measured.0.range)).unwrap_or(0.0);
    let label = ("Colours to ±", "The distance that gets the strongest colour. 0 takes the 99th percentile.");
    if let Some(range) = amount(ui, label, range, range / 100.0, 0.0..=1e15) {
        out.plan(move |plan| plan.scans.range = (range > 0.0).then_some(range));
    }
}

fn findings(ui: &mut Ui, state: &State, _: &mut Commands) {
    let Some((deviation, _)) =
        state.findings.deviated.as_ref().filter(|_| state.shows_deviation()).map(|it| &*it.measured)
    else {
        return hint(
            ui,
            "The deviation is the signed distance from each point of the reference to the scan, at their finest levels.",
        );
    };
    let length = |value: f64| state.document().annotations.text_of(Quantity::Length, value);
    let [min, median, p99, max] = [deviation.min, deviation.median, deviation.p99, deviation.max].map(length);
    ui.label(format!("Median {median}, p99 {p99}; from {min} to {max}"))
        .on_hover_text("By area, over all of the reference.");
    let height = (ui.clip_rect().height() - 40.0).clamp(70.0, 260.0);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width().min(760.0), height), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, "The histogram"));
    let (bins, floor) = (deviation.histogram.len() as f32, rect.max.y - 22.0);
    let (step, tallest) = (rect.width() / bins, deviation.histogram.iter().copied().fold(f64::MIN_POSITIVE, f64::max));
    let share = |nth: f32| f64::from(nth / bins) * 2.0 - 1.0;
    for (nth, area) in (0_u16..).map(f32::from).zip(&deviation.histogram) {
        let (left, colour) = (rect.min.x + nth * step, opaque(Deviation::colour(share(nth + 0.5))));
        let top = floor - (area / tallest) as f32 * (floor - rect.min.y);
        ui.painter().rect_filled(Rect::from_x_y_ranges(left..=left + step - 1.0, top..=floor), 0.0, colour);
        ui.painter().rect_filled(Rect::from_x_y_ranges(left..=left + step, floor + 2.0..=floor + 7.0), 0.0, colour);
    }
    let ends = [
        (Align2::LEFT_BOTTOM, format!("{}, behind", length(-deviation.range))),
        (Align2::CENTER_BOTTOM, "0".to_owned()),
    ];
    for (align, text) in
        ends.into_iter().chain([(Align2::RIGHT_BOTTOM, format!("in front, {}", length(deviation.range)))])
    {
        ui.painter().text(align.pos_in_rect(&rect), align, text, FontId::proportional(11.0), ui.visuals().text_color());
    }
    if let Some(nth) = response.hover_pos().map(|at| ((at.x - rect.min.x) / step).floor().clamp(0.0, bins - 1.0)) {
        let [from, to] = [nth, nth + 1.0].map(|edge| length(share(edge) * deviation.range));
        response.on_hover_text_at_pointer(format!(
            "{from} to {to}: {:.1}% of the area",
            100.0 * deviation.histogram[nth as usize]
        ));
    }
}
