//! Tools for reading a scan: its unit, the ruler and the raking light.

use egui::{Button, Id, Ui};
use egui_phosphor::regular as icons;
use vgeo_scene::{Gauge, Quantity, Unit};

use super::planning::job_button;
use super::{remove, settings};
use crate::action::Action;
use crate::command::{Command, Commands};
use crate::measuring::Job;
use crate::state::State;
use crate::ui::{action_button, choice, drag, fact, hint, icon, point, row, section, sentence, text_field};
use crate::viewing::Tool;

const NO_UNIT: &str = "not known";

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    let (viewing, annotations) = (&state.viewing, &state.document().annotations);
    ui.horizontal_wrapped(|ui| {
        for kind in Quantity::ALL {
            let button =
                Button::new(sentence(kind.word())).selected(viewing.tool == Tool::Measure && viewing.quantity == kind);
            if ui.add(button).on_hover_text(how(kind)).clicked() {
                out.view(move |viewing| {
                    (viewing.tool, viewing.quantity, viewing.draft) = (Tool::Measure, kind, Vec::new())
                });
            }
        }
        action_button(ui, Action::LightTool, state, out);
    });
    if viewing.tool == Tool::Measure {
        hint(ui, how(viewing.quantity));
    }
    let words: Vec<_> = [NO_UNIT].into_iter().chain(Unit::all().map(Unit::symbol)).collect();
    let (shown, meaning) =
        (annotations.unit.map_or(NO_UNIT, Unit::symbol), "What one unit of the world is. It scales nothing.");
    if let Some(nth) = row(ui, "Unit", meaning, |ui, label| choice(ui, label, shown, &words)) {
        let unit = Unit::from_symbol(words[nth]);
        out.edit("Set the unit", move |document| document.annotations.unit = unit);
    }
    if !annotations.gauges.is_empty() {
        section(ui, "Measurements", |ui| {
            for (index, it) in annotations.gauges.iter().enumerate().rev() {
                ui.push_id(index, |ui| gauge(ui, index, it, state, out));
            }
            save_button(ui, state, out);
        });
    }
    ["shade.light_azimuth", "shade.light_elevation"].into_iter().for_each(|key| settings::by_key(ui, key, state, out));
}

pub fn save_button(ui: &mut Ui, state: &State, out: &mut Commands) {
    let meaning = "Writes the measurements and the notes as CSV into the Capture panel's folder.";
    job_button(
        ui,
        ("Save as a table", meaning),
        state.document().annotations.has_pins().then_some(Job::SaveGauges),
        out,
    );
}

fn how(kind: Quantity) -> &'static str {
    match kind {
        Quantity::Length => "Click two points of the surface.",
        Quantity::Angle => "Click three points. The angle is at the second.",
        _ => "Click each corner, and then the first again.",
    }
}

fn gauge(ui: &mut Ui, index: usize, Gauge { name, kind, points }: &Gauge, state: &State, out: &mut Commands) {
    let document = state.document();
    let places = points.iter().map(|pin| document.place_of(pin, &state.sources, state.viewing.seconds));
    let Some(places) = places.collect::<Option<Vec<_>>>() else { return };
    if let Some(name) = text_field(ui, "Called", "Its name in the scene file.", Id::new(("gauge", index)), name) {
        out.edit("Rename a measurement", move |it| _ = it.annotations.gauges.get_mut(index).map(|it| it.name = name));
    }
    let (title, value) =
        (if *kind == Quantity::Length { "Distance".to_owned() } else { sentence(kind.word()) }, kind.of(&places));
    row(ui, &title, "Of the points as they now lie.", |ui, _| {
        ui.strong(document.annotations.text_of(*kind, value));
        if icon(ui, icons::TRASH, &format!("Remove {name}")).clicked() {
            out.edit("Remove a measurement", move |document| remove(&mut document.annotations.gauges, index));
        }
    });
    if *kind == Quantity::Area {
        let round = places.iter().zip(places.iter().cycle().skip(1)).map(|(from, to)| from.distance(*to)).sum();
        fact(ui, "Perimeter", "The length of all its sides.", document.annotations.text_of(Quantity::Length, round));
    } else if *kind == Quantity::Length {
        fact(ui, "Along X, Y, Z", "From the first point to the second.", point(places[1] - places[0]));
        let meaning = "Type what it really is, to scale the selection, or else everything, so that it measures that.";
        let typed = row(ui, "True length", meaning, |ui, _| drag(ui, &format!("True length of {name}"), value, 0.0));
        out.0.extend(typed.map(|length| Command::Rescale(index, length)));
    }
    ui.add_space(4.0);
}
