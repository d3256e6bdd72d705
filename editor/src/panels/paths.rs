//! Flights through the scene's cameras.

use egui::{Align, Button, CollapsingHeader, Id, Layout, Slider, Ui};
use egui_phosphor::regular as icons;
use vgeo_scene::CameraPath;

use crate::command::Commands;
use crate::measuring::Viewpoints;
use crate::state::State;
use crate::ui::{amount, counted, drag, icon, text_field};
use crate::view::navigate;
use crate::viewing::Playhead;

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    let document = state.document();
    for (index, path) in document.paths.iter().enumerate() {
        ui.push_id(index, |ui| {
            let title: String = format!("{}: {}", path.name, counted(path.cameras.len() as u64, "stop"));
            CollapsingHeader::new(title).id_salt("stops").show(ui, |ui| edit(ui, index, path, state, out));
            transport(ui, index, path, state, out);
        });
    }
    let join = ui.add_enabled(document.cameras.len() > 1, Button::new("Join the cameras into a path"));
    if join
        .on_hover_text("A smooth flight through them all, in order.")
        .on_disabled_hover_text("Save two cameras first.")
        .clicked()
    {
        out.edit("New path", |document| {
            let cameras: Vec<String> = document.cameras.iter().map(|named| named.name.clone()).collect();
            document.add_path(CameraPath::through("path 1".to_owned(), cameras, false));
        });
    }
}

fn transport(ui: &mut Ui, index: usize, path: &CameraPath, state: &State, out: &mut Commands) {
    let start = Playhead { path: index, seconds: 0.0, playing: false };
    let mut head: Playhead = state.viewing.playhead.filter(|head| head.path == index).unwrap_or(start);
    ui.horizontal(|ui| {
        let (glyph, verb): (&str, &str) = if head.playing { (icons::PAUSE, "Pause") } else { (icons::PLAY, "Play") };
        let pressed: bool = icon(ui, glyph, &format!("{verb} {}", path.name)).clicked();
        ui.spacing_mut().slider_width = (ui.available_width() - 46.0).max(10.0);
        let slider = ui.add(Slider::new(&mut head.seconds, 0.0..=path.seconds()).show_value(false).smart_aim(false));
        slider.widget_info(|| egui::WidgetInfo::slider(true, head.seconds, format!("Scrub {}", path.name)));
        ui.weak(format!("{:.1} s", head.seconds));
        if pressed || slider.on_hover_text("Drag to scrub along the path.").changed() {
            head.playing = pressed && !head.playing;
            head.seconds = if head.playing && head.seconds >= path.seconds() { 0.0 } else { head.seconds };
            let camera = navigate::on_path(state.document(), head);
            out.view(move |viewing| {
                viewing.playhead = Some(head);
                camera.into_iter().for_each(|camera| viewing.look_through(camera));
            });
        }
    });
}

fn edit(ui: &mut Ui, index: usize, old: &CameraPath, state: &State, out: &mut Commands) {
    let mut path: CameraPath = old.clone();
    path.name = text_field(ui, "Path name", "What `vgeo tour --path` calls it.", Id::new(("path", index)), &old.name)
        .unwrap_or(path.name);
    if let Some(seconds) =
        amount(ui, ("Seconds", "Of all its legs, which keep their shares."), old.seconds(), 0.05, 0.01..=1e6)
    {
        path.legs.iter_mut().for_each(|leg| *leg = *leg / old.seconds() * seconds);
    }
    ui.checkbox(&mut path.is_loop, "Loop")
        .on_hover_text("Flies on from the last stop to the first, so that a film repeats smoothly.");
    for (stop, name) in old.cameras.iter().enumerate() {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            if ui
                .add_enabled_ui(stop > 0, |ui| icon(ui, icons::ARROW_UP, &format!("Visit {name} sooner")))
                .inner
                .clicked()
            {
                path.cameras.swap(stop - 1, stop);
            }
            if icon(ui, icons::X, &format!("Leave {name} out")).clicked() {
                path.leave_out(stop);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if let Some(leg) = path.legs.get_mut(stop) {
                    ui.weak(" s").on_hover_text("Seconds from this stop to the next.");
                    *leg = drag(ui, &format!("Seconds of leg {}", stop + 1), *leg, 0.02)
                        .map_or(*leg, |it| it.clamp(0.01, 1e6));
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(egui::Label::new(name).truncate()));
            });
        });
    }
    ui.horizontal_wrapped(|ui| {
        ui.menu_button("Add a stop", |ui| {
            let chosen = state.document().cameras.iter().filter(|named| ui.button(&named.name).clicked());
            path.cameras.extend(chosen.map(|named| named.name.clone()));
        });
        if ui.button("Delete the path").clicked() {
            path.cameras.clear();
        }
    });
    path.fit_legs();
    if path.name != old.name {
        let (old, new) = (old.name.clone(), path.name.clone());
        out.plan(move |plan| {
            let from = if let Viewpoints::Path(name) = &mut plan.from { Some(name) } else { None };
            from.into_iter()
                .chain(&mut plan.present.path)
                .filter(|name| **name == old)
                .for_each(|it| it.clone_from(&new));
        });
    }
    if path != *old {
        out.edit("Change a path", move |document| {
            document.paths.get_mut(index).into_iter().for_each(|old| old.clone_from(&path));
            document.paths.retain(|path| !path.cameras.is_empty());
        });
    }
}
