//! What floats over the view: errors, what is unusual about the picture, legends and the axes.

use egui::{
    Align, Align2, Color32, FontId, Frame, Label, Layout, Pos2, Rect, RichText, ScrollArea, Stroke, Ui, UiBuilder, vec2,
};
use vgeo_scene::Mode;

use super::lens::Lens;
use super::{Half, maps};
use crate::action::Action;
use crate::command::{Command, Commands};
use crate::state::{State, file_name};
use crate::ui::{self, AXES, ERROR, FROZEN, WARNING, sentence};
use crate::viewing::Tool;

fn card(ui: &mut Ui, edge: Color32, contents: impl FnOnce(&mut Ui)) {
    let frame: Frame = Frame::new().fill(ui.visuals().panel_fill).stroke(Stroke::new(1.0, edge)).corner_radius(5);
    frame.inner_margin(vec2(8.0, 5.0)).show(ui, contents);
}

fn badge(ui: &mut Ui, colour: Color32, text: impl Into<String>) {
    card(ui, Color32::TRANSPARENT, |ui| _ = ui.add(Label::new(RichText::new(text).color(colour)).wrap()));
}

pub fn notices(ui: &mut Ui, rect: Rect, state: &State, out: &mut Commands) {
    let ui: &mut Ui = &mut ui.new_child(UiBuilder::new().id_salt("notices").max_rect(rect.shrink(8.0)));
    if let Some(why) = &state.stopped {
        card(ui, ERROR, |ui| {
            ui.label(sentence(state.banner.as_ref().unwrap_or(why)));
            ui::action_button(ui, Action::Restart, state, out);
        });
    } else if let Some(text) = &state.banner {
        card(ui, ERROR, |ui| {
            ui.label(text);
            if ui.button("Dismiss").clicked() {
                out.push(Command::DismissBanner);
            }
        });
    }
    if let Some(error) = &state.shader_error {
        card(ui, ERROR, |ui| {
            ui.colored_label(ERROR, "A shader does not compile; the last good ones are running.");
            ScrollArea::vertical().max_height(140.0).show(ui, |ui| ui.monospace(error.trim()));
        });
    }
    missing_sources(ui, state);
    previews(ui, state);
    if state.drawing && state.bounds().is_none() && !state.document().objects.is_empty() {
        let text: &str = "Preparing the first picture. Compiling the shaders for this device can take some seconds.";
        badge(ui, ui.visuals().text_color(), text);
    }
    state.undrawn.iter().for_each(|why| badge(ui, ERROR, format!("This view cannot be drawn: {why}")));
    let (plain, viewing) = (ui.visuals().text_color(), &state.viewing);
    if let Some(frame) = state.frame.as_ref().filter(|frame| frame.reduction > 1) {
        badge(ui, plain, format!("1/{} resolution while moving, as this device is slow", frame.reduction));
    }
    if let Some(report) = state.report().filter(|_| state.stopped.is_none()) {
        report.warnings().iter().for_each(|warning| badge(ui, WARNING, format!("Coarser than asked: {warning}")));
        match (report.counters.clamped, viewing.frozen_streaming) {
            (0, _) => {}
            (clamped, true) => badge(ui, WARNING, format!("Coarser than asked: {clamped} clusters lack finer pages")),
            (clamped, false) if !report.settled => {
                badge(ui, plain, format!("Streaming: {clamped} clusters wait for finer pages"))
            }
            _ => {}
        }
    }
    if let Some([width, height]) = viewing.fixed_size {
        card(ui, Color32::TRANSPARENT, |ui| {
            ui.horizontal(|ui| {
                ui.colored_label(FROZEN, format!("Drawn at {width}×{height}, as captured"));
                if ui.small_button("Fill the view").clicked() {
                    out.view(|viewing| viewing.fixed_size = None);
                }
            });
        });
    }
    state.guide().into_iter().for_each(|[width, height]| badge(ui, FROZEN, format!("Shaped as {width}×{height}")));
    let frozen =
        [(Action::FreezeCulling, "culling"), (Action::FreezeLod, "LOD"), (Action::FreezeStreaming, "streaming")];
    let frozen: Vec<&str> =
        frozen.into_iter().filter(|(action, _)| action.is_on(viewing)).map(|(_, name)| name).collect();
    if !frozen.is_empty() {
        badge(ui, FROZEN, format!("Frozen: {}", frozen.join(", ")));
    }
    viewing.isolated.iter().for_each(|shown| {
        let noun = if viewing.isolated_member.is_some() { "instance" } else { "object" };
        badge(ui, FROZEN, format!("Isolated: {}", ui::counted(shown.len() as u64, noun)))
    });
}

fn previews(ui: &mut Ui, state: &State) {
    let waiting = state.sources.waiting().count() as u64;
    if waiting > 0 {
        card(ui, WARNING, |ui| {
            _ = ui.colored_label(WARNING, format!("{} still to open", ui::counted(waiting, "file")))
        });
    }
    let names: Vec<_> = state.sources.previewed().map(file_name).collect();
    if !names.is_empty() {
        card(ui, WARNING, |ui| {
            ui.colored_label(WARNING, format!("Coarse preview of {}, until the build ends", names.join(", ")));
        });
    }
}

/// Stays for as long as an object lacks its source.
fn missing_sources(ui: &mut Ui, state: &State) {
    let is_used = |source: &str| state.document().objects.iter().any(|(_, object)| object.source == source);
    let mut missing =
        state.sources.names().filter_map(|source| state.sources.why_missing(source).filter(|_| is_used(source)));
    let Some(why) = missing.next() else { return };
    card(ui, WARNING, |ui| {
        ui.colored_label(WARNING, "A source is missing, so its objects are not drawn.");
        ui.label(why);
        if missing.next().is_some() {
            ui.weak("So are others: the outliner shows their objects in red.");
        }
    });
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
    ui.label("Drop a mesh, a container, a scene or a terrain here, or paste its path or URL.");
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
