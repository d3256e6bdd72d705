//! What floats over the view: legends, the axes, the scale bar, and what an empty scene shows.

use egui::{Align, Align2, Color32, FontId, Frame, Layout, Pos2, Rect, RichText, Stroke, Ui, UiBuilder, vec2};
use vgeo_scene::Mode;

use super::lens::Lens;
use super::{Half, maps};
use crate::action::Action;
use crate::command::{Command, Commands};
use crate::state::{State, file_name};
use crate::ui::{self, AXES, sentence};
use crate::viewing::Tool;

pub fn card(ui: &mut Ui, edge: Color32, contents: impl FnOnce(&mut Ui)) {
    let frame: Frame = Frame::new().fill(ui.visuals().panel_fill).stroke(Stroke::new(1.0, edge)).corner_radius(5);
    frame.inner_margin(vec2(8.0, 5.0)).show(ui, contents);
}

pub fn legends(ui: &mut Ui, rect: Rect, pointed: Option<[f32; 2]>, state: &State) {
    const WIDTH: f32 = 190.0;
    let traced = state.frame.iter().flat_map(|frame| frame.figures.iter());
    let traced: Vec<_> = traced.filter(|figures| state.viewing.lines.contains(&figures.kind)).collect();
    if state.viewing.mode == Mode::Shaded && traced.is_empty() && !maps::has_legend(state) || rect.width() < WIDTH {
        return;
    }
    // It stands on the corner, so it is placed by the height that it had last time.
    let id = ui.id().with("legend height");
    let height: f32 = ui.data(|data| data.get_temp(id)).unwrap_or(0.0);
    let place: Rect = Align2::RIGHT_BOTTOM.align_size_within_rect(vec2(WIDTH, height), rect.shrink(8.0));
    let ui: &mut Ui = &mut ui.new_child(UiBuilder::new().id_salt("legends").max_rect(place));
    card(ui, Color32::TRANSPARENT, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 2.0;
        if state.viewing.mode != Mode::Shaded {
            ui.strong(sentence(state.viewing.mode.word()));
            ui::legend(ui, state.viewing.mode, &state.document().settings);
        }
        maps::legend(ui, pointed, state);
        for figures in traced {
            let count: String = match figures.shown.len() {
                all if all == figures.total => ui::thousands(all as u64),
                some => format!("{some} of {}", ui::thousands(figures.total as u64)),
            };
            ui::swatch(ui, ui::line_colour(figures.kind), &format!("{}: {count}", figures.kind.name()));
        }
    });
    let taken: f32 = ui.min_rect().height();
    if (taken - height).abs() > 0.5 {
        ui.data_mut(|data| data.insert_temp(id, taken));
        ui.ctx().request_repaint();
    }
}

pub fn axes(ui: &Ui, lens: &Lens) {
    let centre: Pos2 = lens.rect.left_bottom() + vec2(38.0, -38.0);
    for (axis, name) in ["X", "Y", "Z"].into_iter().enumerate() {
        let way = vec2(lens.basis.x_axis[axis] as f32, -lens.basis.y_axis[axis] as f32);
        ui.painter().line_segment([centre, centre + way * 20.0], Stroke::new(2.0, AXES[axis]));
        ui.painter().text(centre + way * 28.0, Align2::CENTER_CENTER, name, FontId::proportional(11.0), AXES[axis]);
    }
}

/// It shows once the scene has a unit, and while measuring. In perspective it holds for the surface at the centre.
pub fn scale_bar(ui: &Ui, Half { picture, drawn, .. }: &Half<'_>, state: &State) {
    let annotations = &state.document().annotations;
    let Some(picture) = picture.filter(|_| annotations.unit.is_some() || state.viewing.tool == Tool::Measure) else {
        return;
    };
    let (centre, name) = picture.point_at([0.5; 2]).map_or((drawn.camera.target, "target"), |point| (point, "centre"));
    let (length, words) = annotations.scale_bar(drawn.unit_at(centre) * 150.0);
    let words = if drawn.camera.is_orthographic() { words } else { format!("{words} at the {name}") };
    let left = ui.max_rect().left_bottom() + vec2(84.0, -14.0);
    let right = left + vec2((length / drawn.unit_at(centre)) as f32, 0.0);
    let galley = ui.painter().layout_no_wrap(words.clone(), FontId::proportional(12.0), Color32::WHITE);
    let text = Align2::LEFT_BOTTOM.anchor_size(left - vec2(0.0, 6.0), galley.size());
    let whole = text.union(Rect::from_two_pos(left, right)).expand(5.0);
    ui.painter().rect_filled(whole, 4.0, ui.visuals().panel_fill);
    ui.painter()
        .line(vec![left - vec2(0.0, 4.0), left, right, right - vec2(0.0, 4.0)], Stroke::new(1.5, Color32::WHITE));
    ui.painter().galley(text.min, galley, Color32::WHITE);
    let described = ui.interact(whole, ui.id().with("scale bar"), egui::Sense::hover());
    described.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Label, true, format!("Scale bar: {words}")));
}

/// What an empty scene shows.
pub fn welcome(ui: &mut Ui, rect: Rect, state: &State, out: &mut Commands) {
    let place: Rect = Align2::CENTER_CENTER.align_size_within_rect(vec2(rect.width().min(380.0), 250.0), rect);
    let builder: UiBuilder =
        UiBuilder::new().id_salt("welcome").max_rect(place).layout(Layout::top_down(Align::Center));
    let ui: &mut Ui = &mut ui.new_child(builder);
    ui.spacing_mut().item_spacing.y = 8.0;
    ui.label(RichText::new("vgeo").size(34.0).strong());
    if !state.tasks.is_empty() {
        return state.tasks.iter().for_each(|task| _ = ui.label(task.progress().0));
    }
    ui.label("Open a mesh, a container, a scene or a terrain, or paste its path or URL.");
    for action in [Action::OpenDemo, Action::Open] {
        let button = egui::Button::new(action.label()).min_size(vec2(150.0, 26.0)).selected(action == Action::OpenDemo);
        if ui.add(button).on_hover_text(action.meaning()).clicked() {
            out.act(action);
        }
    }
    for input in state.recent.iter().take(4) {
        if ui.link(file_name(input.public())).on_hover_text(input.public()).clicked() {
            out.push(Command::Open(vec![input.expose_secrets().to_owned()]));
        }
    }
}
