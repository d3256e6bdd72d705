//! What the measuring tools lay over the picture: the other side of a comparison, heat maps and the magnifier.

use std::time::Duration;

use egui::{Align2, Color32, CursorIcon, FontId, Painter, Pos2, Rect, Sense, Stroke, StrokeKind, TextureId, Ui};
use egui::{Vec2, WidgetInfo, pos2, vec2};

use super::paint_picture;
use crate::command::Commands;
use crate::measuring::{AuditMap, Display};
use crate::render::{Compared, Frame, pixel_at};
use crate::state::State;

/// How long flickering shows each side.
const FLICKER_SECONDS: f64 = 0.5;
/// The magnifier shows this many pixels on each side of the pointer's, each so many points wide.
const REACH: i32 = 5;
const CELL: f32 = 9.0;

fn comparison(state: &State) -> Option<(&Frame, &Compared)> {
    let frame: &Frame = state.frame.as_ref().filter(|_| state.viewing.comparing)?;
    Some((frame, frame.compared.as_ref()?))
}

fn tag(ui: &Ui, at: Pos2, align: Align2, text: &str) {
    let words = ui.painter().layout_no_wrap(text.to_owned(), FontId::proportional(13.0), ui.visuals().text_color());
    let place: Rect = align.anchor_size(at, words.size() + vec2(14.0, 6.0));
    ui.painter().rect_filled(place, 4.0, ui.visuals().panel_fill);
    ui.painter().galley(place.min + vec2(7.0, 3.0), words, Color32::WHITE);
}

/// `shown` is where the picture lies, and `place` is 1 in the right half of the view.
pub fn cover(ui: &Ui, shown: Rect, place: usize, state: &State, out: &mut Commands) {
    let is_explained: bool = state.findings.explained.as_ref().is_some_and(|explained| explained.fits(state));
    cover_with_pictures(ui, shown, place, state, out);
    if let Some(at) = state.findings.asked_at.filter(|_| is_explained && place == state.viewing.active) {
        for (width, colour) in [(3.5, Color32::BLACK), (1.5, Color32::WHITE)] {
            ui.painter().circle_stroke(shown.lerp_inside(at), 7.0, Stroke::new(width, colour));
        }
    }
}

fn cover_with_pictures(ui: &Ui, shown: Rect, place: usize, state: &State, out: &mut Commands) {
    let name = |text: &str| tag(ui, ui.max_rect().center_bottom() - vec2(0.0, 8.0), Align2::CENTER_BOTTOM, text);
    let Some((_, compared)) = comparison(state) else {
        let audited = state.findings.audited.as_ref().filter(|_| place == state.viewing.active);
        if let Some((audited, map)) = audited.and_then(|audited| Some((audited, audited.shown(state)?))) {
            paint_picture(ui.painter(), map.id(), shown);
            name(&match state.plan.audit_map {
                AuditMap::Picture => "Pixels that are off. Click one to have it explained".to_owned(),
                AuditMap::Distance => {
                    format!("True error: black is 0, and pale yellow {} px", audited.audit.threshold_px())
                }
            });
        }
        return;
    };
    // In the order of `Frame::images`.
    let show = |image: usize, text: &str| {
        state.textures.get(image).into_iter().for_each(|&texture| paint_picture(ui.painter(), texture, shown));
        name(text);
    };
    match state.plan.display {
        Display::SideBySide => name(["a", "b"][place]),
        Display::Wipe => state.textures.get(1).into_iter().for_each(|&b| wipe(ui, shown, b, state.plan.wipe, out)),
        Display::Flicker => {
            let beats: f64 = ui.input(|input| input.time) / FLICKER_SECONDS;
            let side: usize = beats as usize % 2;
            show(side, ["a", "b"][side]);
            ui.ctx().request_repaint_after(Duration::from_secs_f64((1.0 - beats.fract()) * FLICKER_SECONDS));
        }
        _ if compared.maps.is_none() => name("a"),
        Display::Difference => show(2, "The difference, 8 times as bright"),
        Display::Flip => show(3, "FLIP: black is 0, and pale yellow 1"),
    }
}

fn wipe(ui: &Ui, shown: Rect, b: TextureId, part: f32, out: &mut Commands) {
    let room: Rect = ui.max_rect();
    let x: f32 = room.lerp_inside([part, 0.0]).x;
    paint_picture(&ui.painter().with_clip_rect(room.with_min_x(x)), b, shown);
    ui.painter().vline(x, room.y_range(), Stroke::new(1.5, Color32::WHITE));
    ui.painter().circle(pos2(x, room.center().y), 7.0, Color32::WHITE, Stroke::new(1.0, Color32::BLACK));
    tag(ui, pos2(x - 6.0, room.max.y - 8.0), Align2::RIGHT_BOTTOM, "a");
    tag(ui, pos2(x + 6.0, room.max.y - 8.0), Align2::LEFT_BOTTOM, "b");
    let handle =
        ui.interact(Rect::from_x_y_ranges(x - 7.0..=x + 7.0, room.y_range()), ui.id().with("wipe"), Sense::DRAG);
    handle.widget_info(|| WidgetInfo::slider(true, part.into(), "The wipe"));
    if let Some(at) = handle.on_hover_cursor(CursorIcon::ResizeHorizontal).interact_pointer_pos() {
        let part: f32 = ((at.x - room.min.x) / room.width()).clamp(0.01, 0.99);
        out.plan(move |plan| plan.wipe = part);
    }
}

/// Shows both sides' pixels round a fraction of the width and height, over all of `room`.
pub fn magnify(ui: &Ui, room: Rect, at: [f32; 2], state: &State) {
    let is_still: bool = !ui.input(|input| input.pointer.any_down());
    let Some((frame, compared)) = comparison(state).filter(|_| state.plan.magnifier && is_still) else { return };
    let Some([x, y]) = pixel_at(frame.pictures[0].options.size, at) else { return };
    let side: f32 = (2 * REACH + 1) as f32 * CELL;
    let card = Rect::from_min_size(room.min, vec2(2.0 * side + 18.0, side + 46.0));
    let (painter, font, ink): (Painter, FontId, Color32) =
        (ui.painter().clone(), FontId::proportional(11.0), ui.visuals().text_color());
    painter.rect_filled(room.union(card).expand(3.0), 0.0, ui.visuals().panel_fill);
    let mut said: Vec<String> = Vec::new();
    for (nth, (name, picture)) in ["a", "b"].into_iter().zip(&frame.pictures).enumerate() {
        let middle: Pos2 = card.min + vec2(6.0 + (side + 6.0) * nth as f32, 6.0) + Vec2::splat(side / 2.0);
        let cell = |across: i32, down: i32| {
            Rect::from_center_size(middle + vec2(across as f32, down as f32) * CELL, Vec2::splat(CELL))
        };
        let colour = |across: i32, down: i32| {
            let [x, y]: [usize; 2] = [x.checked_add_signed(across)? as usize, y.checked_add_signed(down)? as usize];
            picture.image().filter(|image| x < image.width() && y < image.height()).map(|image| image[(x, y)])
        };
        for (across, down) in (-REACH..=REACH).flat_map(|across| (-REACH..=REACH).map(move |down| (across, down))) {
            painter.rect_filled(cell(across, down), 0.0, colour(across, down).unwrap_or_default());
        }
        painter.rect_stroke(cell(0, 0), 0.0, Stroke::new(1.0, Color32::RED), StrokeKind::Outside);
        let [red, green, blue, _]: [u8; 4] = colour(0, 0).unwrap_or_default().to_array();
        said.push(format!("{name}: {red}, {green}, {blue}"));
        painter.text(middle + vec2(0.0, side / 2.0 + 3.0), Align2::CENTER_TOP, &said[nth], font.clone(), ink);
    }
    let index: usize = y as usize * frame.pictures[0].options.size[0] as usize + x as usize;
    let flip = compared.maps.as_ref().map(|maps| format!(", FLIP {:.3}", maps.difference.flip[index]));
    said.push(format!("Pixel {x},{y}{}", flip.unwrap_or_default()));
    painter.text(card.center_bottom() - vec2(0.0, 5.0), Align2::CENTER_BOTTOM, &said[2], font, ink);
    let described = ui.interact(card, ui.id().with("magnifier"), Sense::hover());
    described.widget_info(|| WidgetInfo::labeled(egui::WidgetType::Image, true, said.join("; ")));
}
