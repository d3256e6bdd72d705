//! Tools for reading a scan: the ruler, section planes, the clip box and the raking light.

use egui::{Button, Checkbox, Slider, Ui};
use egui_phosphor::regular as icons;
use glam::{DVec3, Vec3};
use vgeo_frame::Section;

use super::settings;
use crate::action::Action;
use crate::command::Commands;
use crate::state::State;
use crate::ui::{action_button, fact, hint, icon, number, point, section, vector};

const LIMIT: &str = "A view takes eight planes, and the clip box is six of them.";

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    ui.horizontal_wrapped(|ui| {
        [Action::MeasureTool, Action::LightTool].map(|action| action_button(ui, action, state, out))
    });
    if let &[from, to] = &state.viewing.ruler[..] {
        fact(ui, "Distance", "Between the two points, in the world's units.", number(from.distance(to)));
        fact(ui, "Along X, Y, Z", "From the first point to the second.", point(to - from));
        if ui.button("Clear the ruler").clicked() {
            out.view(|viewing| viewing.ruler.clear());
        }
    } else {
        hint(ui, "With Measure on, click two points of the surface.");
    }
    ["shade.light_azimuth", "shade.light_elevation"].into_iter().for_each(|key| settings::by_key(ui, key, state, out));
    let Some(bounds) = state.bounds() else { return };
    section(ui, "Section planes", |ui| planes(ui, bounds, state, out));
    clip_box(ui, bounds, state, out);
}

fn planes(ui: &mut Ui, [min, max]: [DVec3; 2], state: &State, out: &mut Commands) {
    let middle: DVec3 = min.midpoint(max);
    ui.horizontal_wrapped(|ui| {
        ui.weak("Cut across");
        let back: Vec3 = state.viewing.camera().basis().z_axis.as_vec3();
        for (name, axis) in [("X", Vec3::X), ("Y", Vec3::Y), ("Z", Vec3::Z), ("the view", back)] {
            let button =
                ui.add_enabled(state.viewing.spare_planes() > 0, Button::new(name)).on_disabled_hover_text(LIMIT);
            if button.on_hover_text("Adds a plane through the middle, and removes the side nearer the eye.").clicked() {
                out.view(move |viewing| {
                    viewing.planes.push(Section { point: middle, normal: -axis * axis.dot(back).signum() })
                });
            }
        }
    });
    for (index, plane) in state.viewing.planes.iter().enumerate() {
        ui.horizontal(|ui| {
            let normal: DVec3 = plane.normal.as_dvec3();
            let (mut offset, reach): (f64, f64) = (normal.dot(plane.point - middle), normal.abs().dot(max - min) / 2.0);
            let label = ui.weak(format!("Plane {}", index + 1));
            ui.spacing_mut().slider_width = (ui.available_width() - 66.0).max(10.0);
            let slider = ui.add(
                Slider::new(&mut offset, -reach..=reach)
                    .show_value(false)
                    .smart_aim(false)
                    .clamping(egui::SliderClamping::Edits),
            );
            let flip: bool = icon(ui, icons::SWAP, &format!("Keep the other side of plane {}", index + 1)).clicked();
            if slider.labelled_by(label.id).on_hover_text("Slides the plane through the scene.").changed() || flip {
                let moved = Section {
                    point: middle + normal * offset,
                    normal: if flip { -plane.normal } else { plane.normal },
                };
                out.view(move |viewing| _ = viewing.planes.get_mut(index).map(|plane| *plane = moved));
            }
            if icon(ui, icons::TRASH, &format!("Remove plane {}", index + 1)).clicked() {
                out.view(move |viewing| _ = viewing.planes.remove(index));
            }
        });
    }
}

fn clip_box(ui: &mut Ui, [least, most]: [DVec3; 2], state: &State, out: &mut Commands) {
    let mut on: bool = state.viewing.clip_box.is_some();
    let switch = ui
        .add_enabled(on || state.viewing.spare_planes() >= 6, Checkbox::new(&mut on, "Clip box"))
        .on_disabled_hover_text(LIMIT);
    if switch.on_hover_text("Draws only what lies inside a box.").changed() {
        out.view(move |viewing| viewing.clip_box = on.then(|| [least.lerp(most, 0.15), most.lerp(least, 0.15)]));
    }
    if let Some([min, max]) = state.viewing.clip_box {
        let speed: f64 = least.distance(most) / 400.0;
        let from: DVec3 =
            vector(ui, "Clip from", "The box's least corner.", min, speed).map_or(min, |from| from.min(max));
        let to: DVec3 = vector(ui, "Clip to", "The box's greatest corner.", max, speed).map_or(max, |to| to.max(min));
        if [from, to] != [min, max] {
            out.view(move |viewing| viewing.clip_box = Some([from, to]));
        }
    }
}
