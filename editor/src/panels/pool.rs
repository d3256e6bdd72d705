//! A square for each slot of the page pool.

use egui::{Color32, Mesh, Rect, Sense, Ui, Vec2, vec2};
use vgeo_frame::ResidentPage;

use crate::state::State;
use crate::ui::{heat, hint, ramp, swatch, thousands};

const KEY_WIDTH: f32 = 170.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Colouring {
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

pub fn show(ui: &mut Ui, state: &State, colouring: &mut Colouring) {
    let slots: &[Option<ResidentPage>] = state.frame.as_ref().map_or(&[], |frame| &frame.slots);
    let Some(last) = slots.iter().rposition(Option::is_some) else { return hint(ui, "The pool is empty.") };
    let all: usize = state.document().settings.stream_slots as usize;
    let shown: usize = (last + 1).next_power_of_two().max(256).min(all.max(last + 1));
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| {
            ui.set_width(KEY_WIDTH);
            key(ui, colouring);
            let used: u64 = slots.iter().flatten().count() as u64;
            ui.label(format!("{} of {} slots in use", thousands(used), thousands(all as u64)));
            if shown < all {
                hint(ui, &format!("Those past the first {} are free.", thousands(shown as u64)));
            }
        });
        map(ui, slots, shown, *colouring);
    });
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

fn map(ui: &mut Ui, slots: &[Option<ResidentPage>], shown: usize, colouring: Colouring) {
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
        let page: Option<&ResidentPage> = slots.get(slot).and_then(Option::as_ref);
        mesh.add_colored_rect(cell(slot), page.map_or(ui.visuals().extreme_bg_color, |page| colouring.of(page)));
        if page.is_some_and(|page| page.pinned) {
            mesh.add_colored_rect(cell(slot).shrink(side * 0.3), Color32::WHITE);
        }
    }
    ui.painter().add(mesh);
    let under = response.hover_pos().map(|at| (at - rect.min) / side).filter(|at| (at.x as usize) < across);
    let slot: Option<usize> = under.map(|at| at.y as usize * across + at.x as usize);
    if let Some((slot, page)) = slot.and_then(|slot| Some((slot, slots.get(slot)?.as_ref()?))) {
        let (model, id, level): (usize, u32, u16) = (page.model.index(), page.page.0, page.level);
        let times: String = format!("Installed {:.1} s ago, wanted {:.1} s ago", page.age_seconds, page.idle_seconds);
        response.on_hover_text_at_pointer(format!("Slot {slot}: page {id} of model {model}, level {level}\n{times}"));
    }
}
