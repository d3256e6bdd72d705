//! A material of an object, and other values for it.

use egui::{Label, RichText, Ui};
use glam::Vec3;
use vgeo_container::{Alpha, Container};
use vgeo_scene::MaterialEdit;

use crate::command::Commands;
use crate::document::Key;
use crate::state::State;
use crate::ui::{fact, row, section, slider, vector};

const MAPS: [&str; 5] = ["base colour", "metallic-roughness", "normal", "occlusion", "emissive"];

pub fn show(ui: &mut Ui, key: Key, container: &Container, index: usize, state: &State, out: &mut Commands) {
    let Some((object, own)) = state.document().objects.get(key).zip(container.materials().get(index)) else { return };
    let old = object.material(container, index);
    let (now, mut new) = (old.over(own), old.clone());
    section(ui, "Material", |ui| {
        ui.horizontal(|ui| {
            let [mut colour @ .., _] = now.base_colour;
            if ui.color_edit_button_rgb(&mut colour).on_hover_text("Its base colour.").changed() {
                new.base_colour = Some(colour);
            }
            if old != old.cleared() && ui.button("Reset").on_hover_text("Gives it the model's own values.").clicked() {
                new = old.cleared();
            }
            let name = if own.name.is_empty() { format!("material {index}") } else { own.name.clone() };
            ui.add(Label::new(RichText::new(name).strong()).truncate());
        });
        let share = |ui: &mut Ui, name: &str, value: f32| {
            let meaning = "From 0 to 1, for this object. It multiplies the material's map, if that has one.";
            row(ui, name, meaning, |ui, _| slider(ui, name, meaning, value.into(), 0.0..=1.0))
                .map(|it| it.clamp(0.0, 1.0) as f32)
        };
        new.metallic = share(ui, "Metallic", now.metallic).or(new.metallic);
        new.roughness = share(ui, "Roughness", now.roughness).or(new.roughness);
        if own.alpha != Alpha::Opaque {
            new.alpha = share(ui, "Alpha", now.base_colour[3]).or(new.alpha);
        }
        egui::CollapsingHeader::new("Colours and maps").show_unindented(ui, |ui| {
            let mut colour = |name: &str, value: Vec3, most: f32| {
                let typed = vector(ui, name, "Linear red, green and blue.", value.into(), 0.005)?;
                Some(typed.as_vec3().clamp(Vec3::ZERO, Vec3::splat(most)).to_array())
            };
            new.base_colour = colour("Base colour", Vec3::from_slice(&now.base_colour), 1.0).or(new.base_colour);
            new.emissive = colour("Emissive", now.emissive.into(), 1e4).or(new.emissive);
            for (name, map) in MAPS.into_iter().zip(own.textures).filter_map(|(name, map)| Some((name, map?))) {
                let texture = &container.textures()[map.texture as usize];
                fact(ui, name, "The size of this map.", format!("{}×{}", texture.width, texture.height));
            }
            fact(ui, "Sides", "Whether its back faces are drawn.", if own.two_sided { "both" } else { "front" });
        });
    });
    if new != old {
        set(out, key, new);
    }
}

fn set(out: &mut Commands, key: Key, edit: MaterialEdit) {
    out.edit("Edit a material", move |document| _ = document.objects.get_mut(key).map(|it| it.set_material(edit)));
}
