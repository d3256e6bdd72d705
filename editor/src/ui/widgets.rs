//! Rows, headings and buttons.

use egui::{Align, Button, CollapsingHeader, Label, Layout, Response, RichText, Ui, WidgetInfo, WidgetType, vec2};

use crate::action::Action;
use crate::command::Commands;
use crate::state::State;

pub fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.add_space(2.0);
    CollapsingHeader::new(RichText::new(title).strong()).default_open(true).show_unindented(ui, contents);
}

/// A name that explains itself in a tooltip, and beside it whatever `contents` adds, which is given the name's label.
pub fn row<T>(ui: &mut Ui, name: &str, meaning: &str, contents: impl FnOnce(&mut Ui, &Response) -> T) -> T {
    let size = vec2((ui.available_width() * 0.36).clamp(60.0, 150.0), ui.spacing().interact_size.y);
    let inner = ui.horizontal_top(|ui| {
        let label = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(Label::new(RichText::new(name).weak()).truncate()).on_hover_text(meaning)
        });
        let rest = vec2(ui.available_width().max(1.0), size.y);
        let layout: Layout = Layout::left_to_right(Align::Center).with_main_wrap(true);
        ui.allocate_ui_with_layout(rest, layout, |ui| ui.push_id(name, |ui| contents(ui, &label.inner)).inner).inner
    });
    inner.inner
}

pub fn fact(ui: &mut Ui, name: &str, meaning: &str, value: impl Into<String>) {
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 15.0;
        row(ui, name, meaning, |ui, _| ui.add(Label::new(value.into()).wrap()).on_hover_text(meaning));
    });
}

/// A row of a table, with a cell for each share of the width. All but the first `texts` are aligned to the right.
pub fn cells(
    ui: &mut Ui,
    (width, height): (f32, f32),
    shares: &[f32],
    texts: usize,
    mut cell: impl FnMut(&mut Ui, usize),
) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for (nth, share) in shares.iter().enumerate() {
            let layout =
                if nth < texts { Layout::left_to_right(Align::Center) } else { Layout::right_to_left(Align::Center) };
            ui.allocate_ui_with_layout(vec2(width * share, height), layout, |ui| {
                ui.set_min_size(vec2(width * share, height));
                cell(ui, nth);
            });
        }
    });
}

pub fn hint(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}

/// A name that fits a width. It loses its middle, as names that are alike mostly differ at the end.
pub fn elided(ui: &Ui, name: &str, width: f32) -> String {
    let (font, letters) = (egui::TextStyle::Button.resolve(ui.style()), name.chars().collect::<Vec<_>>());
    let fits =
        |text: &str| ui.painter().layout_no_wrap(text.into(), font.clone(), Default::default()).size().x <= width;
    if fits(name) {
        return name.to_owned();
    }
    let cut = |kept: usize| {
        let (head, tail) = (&letters[..kept / 3], &letters[letters.len() - (kept - kept / 3)..]);
        String::from_iter(head.iter().chain(&['…']).chain(tail))
    };
    let counts: Vec<_> = (1..letters.len()).collect();
    cut(counts.partition_point(|&kept| fits(&cut(kept))))
}

/// A button that shows a glyph, and gives its name to tooltips and screen readers.
pub fn icon(ui: &mut Ui, glyph: &str, name: &str) -> Response {
    let response: Response = ui.add(Button::new(glyph).frame_when_inactive(false));
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, name));
    response.on_hover_text(name)
}

pub fn action_icon(ui: &mut Ui, action: Action, glyph: &str, state: &State, out: &mut Commands) {
    let button: Button<'_> = Button::selectable(action.is_on(&state.viewing), RichText::new(glyph).size(16.0));
    offer(ui, action, button, state, out);
}

pub fn action_button(ui: &mut Ui, action: Action, state: &State, out: &mut Commands) {
    offer(ui, action, Button::new(action.label()).selected(action.is_on(&state.viewing)), state, out);
}

fn offer(ui: &mut Ui, action: Action, button: Button<'_>, state: &State, out: &mut Commands) {
    let keys: String =
        action.shortcut().map_or(String::new(), |keys| format!(" ({})", ui.ctx().format_shortcut(&keys)));
    let (tip, enabled): (String, bool) =
        (format!("{}{keys}\n{}", action.label(), action.meaning()), action.is_enabled(state));
    let response: Response = ui.add_enabled(enabled, button);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, enabled, action.label()));
    if response.on_hover_text(&tip).on_disabled_hover_text(&tip).clicked() {
        out.act(action);
    }
}
