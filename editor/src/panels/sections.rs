//! Section planes and the clip box, and their outlines.

use egui::{Align, Button, Checkbox, CollapsingHeader, Layout, Slider, SliderClamping, Ui};
use egui_phosphor::regular as icons;
use glam::DVec3;
use vgeo_scene::{Plane, Sections};

use super::planning::{job_button, outcome};
use super::{Pane, remove, settings};
use crate::action::Action;
use crate::command::Commands;
use crate::measuring::Job;
use crate::state::State;
use crate::ui::{action_button, choice, drag, hint, icon, vector};
use crate::viewing::Across;

const LIMIT: &str = "A view takes eight planes, and the clip box is six of them.";

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    let Some(bounds) = state.focus_bounds() else { return hint(ui, "There is nothing to cut.") };
    planes(ui, bounds, state, out);
    clip_box(ui, bounds, state, out);
    settings::by_key(ui, "shade.caps", state, out);
    let is_cut = state.document().annotations.sections != Sections::default();
    let meaning = "Writes the lines in which the planes meet the finest triangles, as SVG and DXF, into the Capture panel's folder.";
    job_button(ui, ("Save the outlines", meaning), is_cut.then_some(Job::SaveOutlines), out);
    outcome(ui, Pane::Sections, state);
}

fn cut(out: &mut Commands, label: &str, change: impl FnOnce(&mut Sections) + 'static) {
    out.edit(label, |document| change(&mut document.annotations.sections));
}

fn planes(ui: &mut Ui, [min, max]: [DVec3; 2], state: &State, out: &mut Commands) {
    let (middle, sections) = (min.midpoint(max), &state.document().annotations.sections);
    ui.horizontal_wrapped(|ui| {
        ui.weak("Cut across");
        for (across, name) in Across::ALL {
            let button = ui.add_enabled(sections.spare_planes() > 0, Button::new(name)).on_disabled_hover_text(LIMIT);
            let tip = "Adds a plane through the middle of the selection, or of the scene, and removes the nearer side.";
            if button.on_hover_text(tip).clicked() {
                let plane = across.plane(middle, &state.viewing.camera());
                cut(out, "Add a plane", move |sections| sections.planes.push(plane));
            }
        }
    });
    ui.horizontal(|ui| {
        action_button(ui, Action::CutTool, state, out);
        let (label, words) = (ui.weak("across"), Across::ALL.map(|(_, name)| name));
        let shown = Across::ALL.iter().find(|it| it.0 == state.viewing.across).map_or("", |it| it.1);
        choice(ui, &label, shown, &words)
            .into_iter()
            .for_each(|nth| out.view(move |it| it.across = Across::ALL[nth].0));
    });
    for (index, &plane) in sections.planes.iter().enumerate() {
        let (name, normal) = (format!("plane {}", index + 1), plane.normal.as_dvec3().normalize());
        // The way in which it is measured does not change with the side that is kept.
        let way = normal * normal[normal.abs().max_position()].signum();
        let (old, centre, reach) = (way.dot(plane.point), way.dot(middle), way.abs().dot(max - min) / 2.0);
        let mut set =
            |label: &str, new: Plane| cut(out, label, move |it| _ = it.planes.get_mut(index).map(|it| *it = new));
        let is_removed = ui.horizontal(|ui| {
            let (label, mut place) = (ui.weak(format!("Plane {}", index + 1)), old);
            let rest = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 3.0;
                let is_removed = icon(ui, icons::TRASH, &format!("Remove {name}")).clicked();
                if icon(ui, icons::SWAP, &format!("Keep the other side of {name}")).clicked() {
                    set("Flip a plane", Plane { normal: -plane.normal + 0.0, ..plane });
                }
                // A field that grew with its number would move the rail under a drag.
                ui.spacing_mut().interact_size.x = 80.0;
                let typed = drag(ui, &format!("Place of {name}"), old, reach / 200.0);
                ui.spacing_mut().slider_width = ui.available_width().max(10.0);
                let rail = Slider::new(&mut place, centre - reach..=centre + reach).show_value(false).smart_aim(false);
                ui.add(rail.clamping(SliderClamping::Edits)).labelled_by(label.id).on_hover_text("Slides the plane.");
                if let Some(new) = typed.or((place != old).then_some(place)) {
                    set("Move a plane", Plane { point: plane.point + way * (new - old), ..plane });
                }
                is_removed
            });
            rest.inner
        });
        CollapsingHeader::new(format!("Point and normal of {name}")).show_unindented(ui, |ui| {
            let point = vector(ui, &format!("Point of {name}"), "Any point on it.", plane.point, reach / 200.0);
            let typed =
                vector(ui, &format!("Normal of {name}"), "Towards the side that is kept.", plane.normal.into(), 0.01);
            if point.or(typed).is_some() {
                set(
                    "Set a plane",
                    Plane {
                        point: point.unwrap_or(plane.point),
                        normal: typed.map_or(plane.normal, |it| it.as_vec3()),
                    },
                );
            }
        });
        if is_removed.inner {
            cut(out, "Remove a plane", move |sections| remove(&mut sections.planes, index));
        }
    }
}

fn clip_box(ui: &mut Ui, [least, most]: [DVec3; 2], state: &State, out: &mut Commands) {
    let sections = &state.document().annotations.sections;
    let mut on = sections.clip_box.is_some();
    let switch = ui
        .add_enabled(on || sections.spare_planes() >= 6, Checkbox::new(&mut on, "Clip box"))
        .on_disabled_hover_text(LIMIT);
    if switch.on_hover_text("Draws only what lies inside a box.").changed() {
        cut(out, "Switch the clip box", move |sections| {
            sections.clip_box = on.then(|| [least.lerp(most, 0.15), most.lerp(least, 0.15)])
        });
    }
    if let Some([min, max]) = sections.clip_box {
        let speed: f64 = least.distance(most) / 400.0;
        let from: DVec3 =
            vector(ui, "Clip from", "The box's least corner.", min, speed).map_or(min, |from| from.min(max));
        let to: DVec3 = vector(ui, "Clip to", "The box's greatest corner.", max, speed).map_or(max, |to| to.max(min));
        if [from, to] != [min, max] {
            cut(out, "Set the clip box", move |sections| sections.clip_box = Some([from, to]));
        }
    }
}
