//! The maps of costs and of deviation that lie over the picture, and their legends.

use egui::{Rect, Ui};
use vgeo_measure::{CostMap, Deviation};
use vgeo_scene::Quantity;

use super::paint_picture;
use crate::measuring::{Heat, TABLES};
use crate::panels::cost_text;
use crate::render::pixel_at;
use crate::state::State;
use crate::ui::{opaque, ramp};

fn heat(state: &State) -> Option<&Heat> {
    state.findings.heat.as_ref().filter(|heat| heat.is_shown(state))
}

/// `shown` is where the picture lies.
pub fn cover(ui: &Ui, shown: Rect, state: &State) {
    let map = state.deviation().map(|deviated| &deviated.map).or(heat(state).map(|heat| &heat.texture));
    map.into_iter().for_each(|map| paint_picture(ui.painter(), map.id(), shown));
}

pub fn has_legend(state: &State) -> bool {
    state.shows_deviation() || state.plan.costs.shows_heat && !state.viewing.comparing
}

/// `pointed` is where the pointer is, as a fraction of the picture.
pub fn legend(ui: &mut Ui, pointed: Option<[f32; 2]>, state: &State) {
    let (costs, length) =
        (state.plan.costs, |value: f64| state.document().annotations.text_of(Quantity::Length, value));
    if state.shows_deviation() {
        ui.strong("Deviation");
        let Some((deviation, shot)) = state.deviation().map(|deviated| &*deviated.measured) else {
            return drop(ui.small("It is measured once the view rests."));
        };
        let colour = |part: f32| opaque(Deviation::colour(f64::from(part) * 2.0 - 1.0));
        ramp(ui, colour, &length(-deviation.range), &length(deviation.range));
        let pixel = pointed.and_then(|at| pixel_at(shot.options.size, at));
        let here = pixel.and_then(|[x, y]| deviation.at(y as usize * shot.options.size[0] as usize + x as usize));
        ui.small(here.map_or("Red where the scan lies in front.".to_owned(), |value| {
            format!("At the pointer: {}", length(value))
        }));
    } else if has_legend(state) {
        ui.strong(format!("{}: {}", TABLES[costs.table], costs.column.heading().to_lowercase()));
        let Some(heat) = heat(state) else { return drop(ui.small("It is counted once the view rests.")) };
        let [least, most] = heat.range.map(|value| cost_text(costs.column, value));
        ramp(ui, |part| opaque(CostMap::colour(part)), &least, &most);
    }
}
