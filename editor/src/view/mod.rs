//! The view: the renderer's pictures, what is drawn over them, and the pointer's work in them.

mod compared;
mod gizmo;
mod grip;
mod hud;
mod lens;
mod maps;
mod marks;
pub mod navigate;
mod notices;
mod pointer;
mod surface;
mod toolbar;

use egui::emath::GuiRounding;
use egui::{
    Color32, Frame, Mesh, Painter, Pos2, Rect, Response, Sense, Stroke, StrokeKind, TextureId, Ui, UiBuilder,
    WidgetInfo, WidgetType, pos2, vec2,
};

use vgeo_frame::Background;

use crate::command::{Command, Commands};
use crate::measuring::Display;
use crate::panels::Scratch;
use crate::render::Picture;
use crate::state::State;
use crate::ui::ACCENT;
pub use compared::magnify;
use gizmo::Gizmo;
use grip::Grip;
use lens::Lens;
use marks::Marks;
use pointer::Gesture;
use surface::Surface;

#[derive(Default)]
pub struct ViewScratch {
    /// The half that is being dragged in, what the drag does, and where the pointer last was.
    gesture: Option<(usize, Gesture, Pos2)>,
    /// Of the last handle that was pressed.
    grip: Option<Grip>,
    /// The wheel has just moved a camera.
    pub zoomed: bool,
    /// The wheel's turn that waits to hear what lies under the pointer, as the logarithm of its factor.
    zoom: f64,
    /// Where the pointer is, as a fraction of the picture, until the magnifier has shown that.
    pub pointed: Option<[f32; 2]>,
    pub surface: Surface,
}

/// One camera's part of the view.
struct Half<'a> {
    index: usize,
    picture: Option<&'a Picture>,
    /// Of the camera as it is now.
    live: Lens,
    /// Of the picture, which lags behind; lines use this one, so that they stay on the surface.
    drawn: Lens,
}

pub fn show(ui: &mut Ui, state: &State, scratch: &mut Scratch, out: &mut Commands) {
    Frame::new().fill(ui.visuals().panel_fill).inner_margin(vec2(8.0, 4.0)).show(ui, |ui| {
        ui.take_available_width();
        toolbar::show(ui, state, out);
    });
    let scale: f32 = ui.pixels_per_point();
    let mut whole: Rect = ui.available_rect_before_wrap();
    whole.min.y -= ui.spacing().item_spacing.y;
    let rects: Vec<Rect> = match whole.split_left_right_at_fraction(0.5) {
        (left, right)
            if state.viewing.split || state.viewing.comparing && state.plan.display == Display::SideBySide =>
        {
            vec![left.with_max_x(left.max.x - 1.0), right.with_min_x(right.min.x + 1.0)]
        }
        _ => vec![whole],
    };
    let fixed: Option<[u32; 2]> = state.viewing.fixed_size;
    // A guide has the shape of its size, and is as large as there is room for.
    let shape = fixed.map(|size| (size, scale)).or(state.guide().map(|size| (size, 1e-4)));
    let fit = |rect: Rect| shape.map_or(rect, |(size, scale)| fitted(size, rect, scale)).round_to_pixels(scale);
    let rects: Vec<Rect> = rects.into_iter().map(fit).collect();
    let sizes =
        rects.iter().map(|rect| [rect.width(), rect.height()].map(|side| (side * scale).round().max(1.0) as u32));
    let sizes: Vec<[u32; 2]> =
        sizes.map(|size| fixed.unwrap_or(size)).take(1 + usize::from(state.viewing.split)).collect();
    if sizes != state.sizes {
        out.push(Command::Resize(sizes));
    }
    if !rects.iter().all(Rect::is_positive) {
        return;
    }
    if state.document().objects.is_empty() || state.frame.is_none() || shape.is_some() {
        ui.painter().rect_filled(whole, 0.0, ui.visuals().extreme_bg_color);
    }
    scratch.view.pointed = None;
    if state.document().objects.is_empty() {
        hud::welcome(ui, whole, state, out);
    } else {
        for (index, &rect) in rects.iter().enumerate() {
            let ui: &mut Ui = &mut ui.new_child(UiBuilder::new().id_salt(index).max_rect(rect));
            ui.shrink_clip_rect(rect);
            scratch.view.pointed = show_half(ui, index, state, scratch, out).or(scratch.view.pointed);
        }
        hud::legends(ui, whole, scratch.view.pointed, state);
    }
    notices::show(ui, whole, state, out);
    if !ui.input(|input| input.pointer.any_down()) {
        scratch.view.gesture = None;
    }
}

/// Where a picture of a fixed size goes: pixel for pixel if there is room, and smaller if not.
fn fitted(size: [u32; 2], room: Rect, pixels_per_point: f32) -> Rect {
    let size = vec2(size[0] as f32, size[1] as f32) / pixels_per_point;
    Rect::from_center_size(room.center(), size * (room.size() / size).min_elem().min(1.0))
}

/// `place` is 1 on the right. Both sides of a comparison have the first camera. Returns where the pointer is, as a
/// fraction of the picture.
fn show_half(ui: &mut Ui, place: usize, state: &State, scratch: &mut Scratch, out: &mut Commands) -> Option<[f32; 2]> {
    let (rect, index): (Rect, usize) = (ui.max_rect(), if state.viewing.split { place } else { 0 });
    let response: Response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, ["Picture", "Second picture"][place]));
    let picture: Option<&Picture> = state.frame.as_ref().and_then(|frame| frame.pictures.get(place));
    let live: Lens = Lens::new(state.viewing.cameras[index], rect);
    let mut drawn: Lens = live;
    if let Some((picture, &texture)) = picture.zip(state.textures.get(place)) {
        // While a resized view waits for its picture, the old one keeps its shape.
        let [width, height]: [f32; 2] = picture.options.size.map(|side| side as f32);
        let shown: Rect = Rect::from_center_size(rect.center(), vec2(rect.height() * width / height, rect.height()));
        if picture.options.background == Background::Transparent {
            paint_checks(ui.painter(), shown);
        }
        paint_picture(ui.painter(), texture, shown);
        if place == state.viewing.active {
            maps::cover(ui, shown, state);
        }
        compared::cover(ui, shown, place, state, out);
        drawn = Lens::new(picture.options.camera, shown);
    }
    let half = Half { index, picture, live, drawn };
    half.hear(ui, &response, state, &mut scratch.view, out);
    Marks { half: &half, painter: ui.painter(), state, labels: Default::default() }.paint(scratch.lit);
    if let Some(gizmo) = Gizmo::of_selection(state, drawn) {
        let lit = match scratch.view.gesture {
            Some((_, Gesture::Handle(handle), _)) => Some(handle),
            Some(_) => None,
            None => response.hover_pos().and_then(|at| gizmo.handle_at(at)),
        };
        gizmo.paint(ui.painter(), lit);
    }
    if let Some((_, Gesture::Orbit(about), _)) = scratch.view.gesture.filter(|_| response.dragged()) {
        drawn.point(about).map(|at| ui.painter().circle(at, 3.0, Color32::WHITE, Stroke::new(1.0, Color32::BLACK)));
    }
    hud::axes(ui, &live);
    hud::scale_bar(ui, &half, state);
    if state.viewing.split && state.viewing.active == index {
        ui.painter().rect_stroke(rect, 0.0, Stroke::new(1.0, ACCENT), StrokeKind::Inside);
    }
    response.hover_pos().map(|at| drawn.fraction(at))
}

/// What shows through a transparent background.
fn paint_checks(painter: &Painter, rect: Rect) {
    const SIDE: f32 = 16.0;
    let (mut mesh, [across, down]) =
        (Mesh::default(), [rect.width(), rect.height()].map(|side| (side / SIDE).ceil() as u16));
    for (x, y) in (0..down).flat_map(|y| (0..across).map(move |x| (x, y))) {
        let check = Rect::from_min_size(rect.min + vec2(x.into(), y.into()) * SIDE, vec2(SIDE, SIDE));
        mesh.add_colored_rect(check.intersect(rect), Color32::from_gray(if (x + y) % 2 == 0 { 205 } else { 180 }));
    }
    painter.add(mesh);
}

fn paint_picture(painter: &Painter, texture: TextureId, rect: Rect) {
    painter.image(texture, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
}
