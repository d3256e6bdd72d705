//! The scene's cameras, freezing, and the view's own camera by numbers.

use egui::{Align, Button, Id, Layout, Ui, vec2};
use egui_phosphor::regular as icons;
use vgeo_scene::{Camera, NamedCamera, Projection};

use super::paths;
use crate::action::Action;
use crate::command::Commands;
use crate::state::State;
use crate::ui::{action_button, bits, drag, icon, row, section, text_field, vector};

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    ui.horizontal_wrapped(|ui| [Action::SaveCamera, Action::Split].map(|action| action_button(ui, action, state, out)));
    for (index, named) in state.document().cameras.iter().enumerate() {
        ui.push_id(index, |ui| saved(ui, index, named, state, out));
    }
    section(ui, "Paths", |ui| paths::show(ui, state, out));
    section(ui, "Freeze", |ui| {
        ui.horizontal_wrapped(|ui| {
            for (action, name) in
                [(Action::FreezeCulling, "Culling"), (Action::FreezeLod, "LOD"), (Action::FreezeStreaming, "Streaming")]
            {
                if ui.checkbox(&mut action.is_on(&state.viewing), name).on_hover_text(action.meaning()).changed() {
                    out.act(action);
                }
            }
        });
    });
    section(ui, "This view", |ui| {
        pose(ui, state.viewing.camera())
            .into_iter()
            .for_each(|camera| out.view(move |viewing| viewing.look_through(camera)));
        let meaning = "Bits, in hexadecimal. The view draws the objects whose category shares one.";
        if let Some(mask) = bits(ui, "Categories", meaning, state.viewing.categories) {
            out.view(move |viewing| viewing.categories = mask);
        }
    });
}

fn saved(ui: &mut Ui, index: usize, NamedCamera { name, camera }: &NamedCamera, state: &State, out: &mut Commands) {
    let (camera, selected): (Camera, bool) = (*camera, state.viewing.selected_camera == Some(index));
    let place = |out: &mut Commands, camera: Camera| {
        out.edit("Move a camera", move |document| {
            _ = document.cameras.get_mut(index).map(|named| named.camera = camera)
        });
    };
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 3.0;
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if icon(ui, icons::TRASH, &format!("Delete {name}")).clicked() {
                let name: String = name.clone();
                out.edit("Delete a camera", move |document| document.remove_camera(&name));
            }
            if icon(ui, icons::MAP_PIN, &format!("Move {name} to this view")).clicked() {
                place(out, state.viewing.camera());
            }
            let look: bool = icon(ui, icons::EYE, &format!("Look through {name}")).clicked();
            let button = Button::selectable(selected, name.as_str())
                .right_text(egui::Atom::default())
                .truncate()
                .min_size(vec2(ui.available_width(), 0.0));
            let response = ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(button)).inner;
            if look || response.double_clicked() {
                out.view(move |viewing| viewing.look_through(camera));
            } else if response.on_hover_text("Click to rename or move it; double-click to look through it.").clicked() {
                out.view(move |viewing| if selected { viewing.select([]) } else { viewing.select_camera(index) });
            }
        });
    });
    if selected {
        if let Some(name) = text_field(ui, "Name", "What --camera and paths call it.", Id::new(("camera", index)), name)
        {
            out.edit("Rename a camera", move |document| document.rename_camera(index, &name));
        }
        pose(ui, camera).into_iter().for_each(|camera| place(out, camera));
        ui.separator();
    }
}

fn pose(ui: &mut Ui, old: Camera) -> Option<Camera> {
    let speed: f64 = old.eye.distance(old.target) / 300.0;
    let mut camera: Camera = old;
    camera.eye = vector(ui, "Eye", "Where the camera stands.", old.eye, speed).unwrap_or(old.eye);
    camera.target =
        vector(ui, "Target", "A point at the centre of its picture.", old.target, speed).unwrap_or(old.target);
    let (name, meaning, value, speed, most): (&str, &str, &mut f64, f64, f64) = match &mut camera.projection {
        Projection::Perspective { fov_degrees } => {
            ("Fov", "The vertical field of view, in degrees.", fov_degrees, 0.2, 179.0)
        }
        Projection::Orthographic { height } => {
            ("Height", "The height of the picture, in the world's units.", height, speed, 1e15)
        }
    };
    row(ui, name, meaning, |ui, _| {
        drag(ui, name, *value, speed).filter(|new| *new > 0.0).map(|new| *value = new.min(most))
    });
    (camera != old).then_some(camera)
}
