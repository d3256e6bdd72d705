//! Snapping, standing objects on the ground, and scattering copies.

use egui::Ui;

use crate::action::Action;
use crate::command::Commands;
use crate::document::Scatter;
use crate::state::State;
use crate::ui::{action_button, amount, section};

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    let (mut leans, mut snap, mut scatter) = (state.viewing.leans, state.viewing.snap, state.viewing.scatter);
    ui.horizontal_wrapped(|ui| [Action::PlaceTool, Action::Drop].map(|action| action_button(ui, action, state, out)));
    ui.checkbox(&mut leans, "Lean with the slope").on_hover_text("Otherwise what is placed keeps its tilt.");
    section(ui, "Scatter", |ui| {
        let count =
            amount(ui, ("Count", "How many copies to make."), scatter.count.into(), 0.3, 1.0..=Scatter::MOST.into());
        scatter.count = count.map_or(scatter.count, |count| count.round() as u32);
        let first = state.primary().and_then(|(_, object)| state.sources.bounds(object, 0.0));
        let radius = first.map_or(scatter.radius.unwrap_or(0.0), |bounds| scatter.radius_for(bounds));
        let typed = amount(
            ui,
            ("Radius", "Round the first selected object. 0 leaves the copies room."),
            radius,
            radius / 100.0,
            0.0..=1e12,
        );
        scatter.radius = typed.map_or(scatter.radius, |radius| (radius > 0.0).then_some(radius));
        let label = ("Size ± (%)", "The most by which a copy is larger or smaller.");
        scatter.variety =
            amount(ui, label, scatter.variety * 100.0, 0.3, 0.0..=90.0).map_or(scatter.variety, |it| it / 100.0);
        let label = ("Steepest (°)", "Steeper ground gets no copy, and nor does water.");
        scatter.steepest_degrees =
            amount(ui, label, scatter.steepest_degrees, 0.3, 0.1..=90.0).unwrap_or(scatter.steepest_degrees);
        action_button(ui, Action::Scatter, state, out);
    });
    section(ui, "Snapping", |ui| {
        action_button(ui, Action::Snap, state, out);
        let label = ("Grid step", "A gizmo moves an object's origin to multiples of this.");
        snap.length = amount(ui, label, snap.length, snap.length / 50.0, 1e-9..=1e9).unwrap_or(snap.length);
        snap.degrees = amount(ui, ("Turn step (°)", "It turns by multiples of this."), snap.degrees, 0.2, 0.01..=180.0)
            .unwrap_or(snap.degrees);
        snap.factor =
            amount(ui, ("Scale step", "It scales by 1 and multiples of this."), snap.factor, 0.002, 0.001..=10.0)
                .unwrap_or(snap.factor);
    });
    if (leans, snap, scatter) != (state.viewing.leans, state.viewing.snap, state.viewing.scatter) {
        out.view(move |viewing| (viewing.leans, viewing.snap, viewing.scatter) = (leans, snap, scatter));
    }
}
