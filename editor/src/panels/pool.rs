//! A square for each slot of the pool of pages, or of the pools of textures.

use egui::{Color32, Mesh, Rect, Sense, Ui, Vec2, vec2};
use vgeo_frame::{ResidentPage, ResidentTile};

use crate::state::State;
use crate::ui::{heat, hint, ramp, swatch, thousands};

const KEY_WIDTH: f32 = 170.0;

/// Which pool the panel shows, and how.
#[derive(Default)]
pub struct Shown {
    is_textures: bool,
    colouring: Colouring,
}

/// A slot that is in use.
struct Square {
    colour: Color32,
    has_dot: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Colouring {
    #[default]
    Level,
    Age,
    Idle,
}

impl Colouring {
    /// On the scales of the level and page-age modes.
    fn of(self, page: &ResidentPage) -> Color32 {
        heat(match self {
            Self::Level => f32::from(page.level) / 12.0,
            Self::Age => 1.0 - page.age_seconds / 10.0,
            Self::Idle => 1.0 - page.idle_seconds / 10.0,
        })
    }
}

pub fn show(ui: &mut Ui, state: &State, shown: &mut Shown) {
    let Some(frame) = state.frame.as_ref().filter(|frame| frame.slots.iter().any(Option::is_some)) else {
        return hint(ui, "The pool is empty.");
    };
    shown.is_textures &= !frame.texture_slots.is_empty();
    let (used, all) = match shown.is_textures {
        true => (in_use(&frame.texture_slots), frame.texture_slots.len()),
        false => (in_use(&frame.slots), state.document().settings.stream_slots as usize),
    };
    let end = used.last().map_or(0, |last| last + 1);
    let (count, is_textures) = (end.next_power_of_two().max(256).min(all.max(end)), shown.is_textures);
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| {
            ui.set_width(KEY_WIDTH);
            if !frame.texture_slots.is_empty() {
                ui.horizontal(|ui| {
                    ui.selectable_value(&mut shown.is_textures, false, "Geometry");
                    ui.selectable_value(&mut shown.is_textures, true, "Textures");
                });
            }
            if is_textures {
                ramp(ui, heat, "mip 0", "8 and above");
                swatch(ui, Color32::WHITE, "dot: in view");
            } else {
                key(ui, &mut shown.colouring);
            }
            ui.label(format!("{} of {} slots in use", thousands(used.len() as u64), thousands(all as u64)));
            if count < all {
                hint(ui, &format!("Those past the first {} are free.", thousands(count as u64)));
            }
        });
        if is_textures {
            let square = |tile: &ResidentTile| Square { colour: heat(tile.mip as f32 / 8.0), has_dot: tile.is_wanted };
            map(ui, &frame.texture_slots, count, square, describe_tile);
        } else {
            let square = |page: &ResidentPage| Square { colour: shown.colouring.of(page), has_dot: page.pinned };
            map(ui, &frame.slots, count, square, describe_page);
        }
    });
}

fn in_use<T>(slots: &[Option<T>]) -> Vec<usize> {
    (0..slots.len()).filter(|&slot| slots[slot].is_some()).collect()
}

fn describe_page(page: &ResidentPage) -> String {
    let times = format!("Installed {:.1} s ago, wanted {:.1} s ago", page.age_seconds, page.idle_seconds);
    format!("page {} of model {}, level {}\n{times}", page.page.0, page.model.index(), page.level)
}

fn describe_tile(tile: &ResidentTile) -> String {
    let format = if tile.is_compressed { "BC7" } else { "RGBA8" };
    format!("tile {} of model {}\nTexture {}, mip {}, {format}", tile.tile, tile.model.index(), tile.texture, tile.mip)
}

fn key(ui: &mut Ui, colouring: &mut Colouring) {
    ui.horizontal(|ui| {
        ui.selectable_value(colouring, Colouring::Level, "By level").on_hover_text("The lowest level in each page.");
        ui.selectable_value(colouring, Colouring::Age, "Age")
            .on_hover_text("Time since it was installed, at the last frame.");
        ui.selectable_value(colouring, Colouring::Idle, "Idle")
            .on_hover_text("Time since a view wanted it, at the last frame.");
    });
    match colouring {
        Colouring::Level => ramp(ui, heat, "level 0", "12 and above"),
        Colouring::Age => ramp(ui, |part| heat(1.0 - part), "new", "10 s and older"),
        Colouring::Idle => ramp(ui, |part| heat(1.0 - part), "wanted", "10 s and longer"),
    }
    swatch(ui, Color32::WHITE, "dot: never evicted");
}

fn map<T>(ui: &mut Ui, slots: &[Option<T>], shown: usize, square: impl Fn(&T) -> Square, describe: fn(&T) -> String) {
    let (rect, response) = ui.allocate_exact_size(ui.available_size().max(Vec2::splat(1.0)), Sense::hover());
    let fit = |side: f32| (rect.width() / side) as usize * (rect.height() / side) as usize >= shown;
    let side: f32 = (1..=28).rev().map(|side| side as f32).find(|&side| fit(side)).unwrap_or(0.5);
    let across: usize = ((rect.width() / side) as usize).max(1);
    let cell = |slot: usize| {
        let corner = rect.min + vec2((slot % across) as f32, (slot / across) as f32) * side;
        Rect::from_min_size(corner, Vec2::splat(if side > 3.0 { side - 1.0 } else { side }))
    };
    let mut mesh: Mesh = Mesh::default();
    for slot in 0..shown {
        let square = slots.get(slot).and_then(Option::as_ref).map(&square);
        mesh.add_colored_rect(cell(slot), square.as_ref().map_or(ui.visuals().extreme_bg_color, |it| it.colour));
        if square.is_some_and(|it| it.has_dot) {
            mesh.add_colored_rect(cell(slot).shrink(side * 0.3), Color32::WHITE);
        }
    }
    ui.painter().add(mesh);
    let under = response.hover_pos().map(|at| (at - rect.min) / side).filter(|at| (at.x as usize) < across);
    let slot: Option<usize> = under.map(|at| at.y as usize * across + at.x as usize);
    if let Some((slot, held)) = slot.and_then(|slot| Some((slot, slots.get(slot)?.as_ref()?))) {
        response.on_hover_text_at_pointer(format!("Slot {slot}: {}", describe(held)));
    }
}
