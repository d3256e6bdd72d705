//! What the Object panel shows of a terrain.

use std::time::Duration;

use egui::Ui;
use glam::DVec3;
use vgeo_scene::{Object, Survey, Terrain, TerrainReport};

use crate::action::Action;
use crate::command::{Command, Commands};
use crate::document::Key;
use crate::state::State;
use crate::ui::{action_button, counted, drag, fact, number, row, section};

pub fn show(ui: &mut Ui, (key, object): (Key, &Object), terrain: &Terrain, state: &State, out: &mut Commands) {
    let given: Survey = object.terrain.unwrap_or_default();
    match terrain.surveyed(&given) {
        Some(used) => {
            let ground = |survey: Survey| terrain.bounds(&Survey { sea_level: None, ..survey });
            if let Some(survey) = raster(ui, given, used, ground(given).map(|corner| corner.y), out) {
                // Another spacing makes it another size altogether, and would leave the camera under it or far off.
                if survey.spacing != given.spacing {
                    let (bounds, aspect) =
                        (terrain.bounds(&survey).map(|corner| corner + object.position), state.aspect());
                    out.view(move |viewing| viewing.look_through(viewing.camera().framed(bounds, aspect)));
                }
                let ([from, to], [new_from, new_to]) = (ground(given), ground(survey));
                let stretch = DVec3::select(to.cmpgt(from), (new_to - new_from) / (to - from), DVec3::ONE);
                out.edit("Set the terrain's scale", move |document| {
                    document
                        .annotations
                        .pins_mut()
                        .filter(|pin| pin.object == key.0)
                        .for_each(|pin| pin.at = new_from + (pin.at - from) * stretch);
                    document.objects.get_mut(key).into_iter().for_each(|object| object.terrain = Some(survey));
                });
            }
        }
        None if terrain.is_recipe() => action_button(ui, Action::WalkRoute, state, out),
        None => {}
    }
    let reports = state.frame.iter().flat_map(|frame| &frame.terrains);
    if let Some((_, report)) = reports.into_iter().find(|(known, _)| *known == key) {
        section(ui, "Tiles", |ui| tiles(ui, report));
    }
}

/// `used` is `given` with what the file supplies filled in, and `foot` and `top` are the heights that the ground spans.
fn raster(ui: &mut Ui, given: Survey, used: Survey, [foot, top]: [f64; 2], out: &mut Commands) -> Option<Survey> {
    let (spacing, range) = (used.spacing?, used.height_range?);
    let (speed, mut survey): (f64, Survey) = ((top - foot).max(1.0) / 500.0, given);
    let mut field = |name: &str, meaning: &str, value: f64, speed: f64| {
        row(ui, name, meaning, |ui, _| drag(ui, name, value, speed))
    };
    survey.spacing = field("Spacing", "World units between samples.", spacing, spacing / 200.0).or(given.spacing);
    let new_foot = field("Height of foot", "The y of its lowest point.", foot, speed);
    let new_top = field("Height of top", "The y of its summit.", top, speed);
    let moved = |from: f64, to: f64| {
        let stretch = if top > foot { (to - from) / (top - foot) } else { 1.0 };
        Some(range.map(|end| from + (end - foot) * stretch))
    };
    match (new_foot, new_top) {
        (Some(new), _) if new < top => survey.height_range = moved(new, top),
        (Some(new), _) => survey.height_range = moved(new, new + top - foot),
        (_, Some(new)) if top == foot => survey.height_range = moved(new, new),
        (_, Some(new)) if new > foot => survey.height_range = moved(foot, new),
        (_, Some(_)) => out.push(Command::Refuse(format!("The top must be above the foot, at {}.", number(foot)))),
        (None, None) => {}
    }
    let sea_level: Option<f64> =
        given.sea_level.and_then(|level| field("Sea level", "The height of the water.", level, speed));
    let mut has_sea: bool = given.sea_level.is_some();
    ui.checkbox(&mut has_sea, "Flood it").on_hover_text("Lays flat water over all that is under a sea level.");
    survey.sea_level = has_sea.then(|| sea_level.or(given.sea_level).unwrap_or(foot.midpoint(top)));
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
