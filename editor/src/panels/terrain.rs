//! What the Object panel shows of a terrain.

use std::time::Duration;

use egui::Ui;
use vgeo_scene::{Object, Survey, Terrain, TerrainReport};

use crate::action::Action;
use crate::command::Commands;
use crate::document::Key;
use crate::state::State;
use crate::ui::{action_button, counted, drag, fact, number, row, section};

pub fn show(ui: &mut Ui, (key, object): (Key, &Object), terrain: &Terrain, state: &State, out: &mut Commands) {
    let given: Survey = object.terrain.unwrap_or_default();
    match terrain.surveyed(&given) {
        Some(used) => {
            let [low, high] = terrain.bounds(&given);
            if let Some(survey) = raster(ui, given, used, low.y.midpoint(high.y)) {
                // Another spacing makes it another size altogether, and would leave the camera under it or far off.
                if survey.spacing != given.spacing {
                    let (bounds, aspect) =
                        (terrain.bounds(&survey).map(|corner| corner + object.position), state.aspect());
                    out.view(move |viewing| viewing.look_through(viewing.camera().framed(bounds, aspect)));
                }
                out.edit("Set the terrain's scale", move |document| {
                    document.objects.get_mut(key).into_iter().for_each(|object| object.terrain = Some(survey));
                });
            }
        }
        None => action_button(ui, Action::WalkRoute, state, out),
    }
    let reports = state.frame.iter().flat_map(|frame| &frame.terrains);
    if let Some((_, report)) = reports.into_iter().find(|(known, _)| *known == key) {
        section(ui, "Tiles", |ui| tiles(ui, report));
    }
}

/// `used` is `given` with what the file supplies filled in.
fn raster(ui: &mut Ui, given: Survey, used: Survey, middle: f64) -> Option<Survey> {
    let (spacing, [low, high]): (f64, [f64; 2]) = (used.spacing?, used.height_range?);
    let (speed, mut survey): (f64, Survey) = ((high - low).abs() / 500.0, given);
    let mut field = |name: &str, meaning: &str, value: f64, speed: f64| {
        row(ui, name, meaning, |ui, _| drag(ui, name, value, speed))
    };
    survey.spacing = field("Spacing", "World units between samples.", spacing, spacing / 200.0).or(given.spacing);
    let new_low: Option<f64> = field(
        "Height of 0",
        "The y of an unsigned image's 0; for signed or float data, of its least sample.",
        low,
        speed,
    );
    let new_high: Option<f64> = field(
        "Height of top",
        "The y of the greatest value that it could hold, such as 65535; or of its greatest sample.",
        high,
        speed,
    );
    survey.height_range =
        new_low.or(new_high).map(|_| [new_low.unwrap_or(low), new_high.unwrap_or(high)]).or(given.height_range);
    let sea_level: Option<f64> =
        given.sea_level.and_then(|level| field("Sea level", "The height of the water.", level, speed));
    let mut has_sea: bool = given.sea_level.is_some();
    ui.checkbox(&mut has_sea, "Flood it").on_hover_text("Lays flat water over all that is under a sea level.");
    survey.sea_level = has_sea.then(|| sea_level.or(given.sea_level).unwrap_or(middle));
    (survey != given).then_some(survey)
}

fn tiles(ui: &mut Ui, report: &TerrainReport) {
    let ms = |time: Duration| format!("{:.0} ms", time.as_secs_f64() * 1e3);
    let after = |time: Option<Duration>| time.map_or("not yet".to_owned(), ms);
    fact(ui, "Shown", "Tiles that own ground, in view or not.", counted(report.shown.into(), "tile"));
    fact(ui, "Covered", "From opening until all the ground was first drawn.", after(report.covered_after));
    fact(ui, "Complete", "From opening until it was first at full detail.", after(report.complete_after));
    for &(step, count, time) in &report.levels {
        let made: String = format!("{} in {}", counted(count.into(), "tile"), ms(time));
        fact(ui, &format!("Step {}", number(step)), "The tiles made at this step since it was opened.", made);
    }
}
