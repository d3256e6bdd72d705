//! Fields that show a value, and return a new one when the user has given it.

use std::ops::RangeInclusive;

use egui::{ComboBox, DragValue, Id, Key, Response, Slider, SliderClamping, TextEdit, Ui, WidgetInfo};
use glam::DVec3;

use super::{AXES, number, row};

/// `name` is what a screen reader calls it. Typing counts once it is confirmed, so a number is one step to undo.
pub fn drag(ui: &mut Ui, name: &str, value: f64, speed: f64) -> Option<f64> {
    let (mut new, shown): (f64, String) = (value, number(value));
    let field =
        DragValue::new(&mut new).speed(speed).update_while_editing(false).custom_formatter(|value, _| number(value));
    // The text is rounded, so leaving it as it is must not round the value.
    let field = field.custom_parser(|text| if text == shown { Some(value) } else { text.trim().parse().ok() });
    ui.add(field).widget_info(|| WidgetInfo { label: Some(name.to_owned()), ..WidgetInfo::drag_value(true, value) });
    (new != value && new.is_finite()).then_some(new)
}

/// A rail over the usual range, and a field that takes any number. A wide range is logarithmic.
pub fn slider(ui: &mut Ui, name: &str, meaning: &str, value: f64, range: RangeInclusive<f64>) -> Option<f64> {
    let (mut new, span): (f64, f64) = (value, range.end() - range.start());
    let is_wide: bool = *range.start() >= 0.0 && span > 20.0;
    ui.spacing_mut().interact_size.x = if span >= 1e6 { 66.0 } else { 48.0 };
    ui.spacing_mut().slider_width =
        (ui.available_size_before_wrap().x - ui.spacing().interact_size.x - 8.0).clamp(10.0, 220.0);
    let rail = Slider::new(&mut new, range).logarithmic(is_wide).smallest_positive(0.1).clamping(SliderClamping::Edits);
    let rail: Response = ui.add(rail.show_value(false)).on_hover_text(meaning);
    rail.widget_info(|| WidgetInfo::slider(true, value, format!("{name} slider")));
    drag(ui, name, value, if is_wide { value.max(1.0) / 50.0 } else { span / 200.0 }).or((new != value).then_some(new))
}

/// A name, and under it a field for each axis.
pub fn vector(ui: &mut Ui, name: &str, meaning: &str, value: DVec3, speed: f64) -> Option<DVec3> {
    let mut new: DVec3 = value;
    let width: f32 = ui.available_width();
    ui.weak(name).on_hover_text(meaning);
    ui.add_space(-3.0);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().button_padding.x = 3.0;
        ui.spacing_mut().interact_size.x = ((width - 10.0) / 3.0).floor().clamp(20.0, 120.0);
        for (axis, letter) in ["X", "Y", "Z"].into_iter().enumerate() {
            let id: Id = ui.next_auto_id();
            new[axis] = drag(ui, &format!("{name} {letter}"), value[axis], speed).unwrap_or(value[axis]);
            if let Some(field) = ui.ctx().read_response(id) {
                ui.painter().rect_filled(
                    field.rect.with_max_x(field.rect.min.x + 2.0).shrink2([0.0, 3.0].into()),
                    1.0,
                    AXES[axis],
                );
            }
        }
    });
    (new != value).then_some(new)
}

/// The text is given once the field is left, unless by Escape. `subject` tells apart the things that it may name.
pub fn text_field(ui: &mut Ui, name: &str, meaning: &str, subject: Id, value: &str) -> Option<String> {
    let mut text: String = ui.data(|data| data.get_temp(subject)).unwrap_or_else(|| value.to_owned());
    let response: Response = row(ui, name, meaning, |ui, label| {
        ui.add(TextEdit::singleline(&mut text).id(subject).desired_width(f32::INFINITY)).labelled_by(label.id)
    });
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(subject, text.clone()));
    } else {
        ui.data_mut(|data| data.remove::<String>(subject));
    }
    let confirmed: bool = response.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape));
    (confirmed && text.trim() != value).then(|| text.trim().to_owned())
}

/// The index of the word that was chosen.
pub fn choice(ui: &mut Ui, label: &Response, shown: &str, words: &[&str]) -> Option<usize> {
    let width: f32 = ui.available_size_before_wrap().x.min(150.0);
    let combo = ComboBox::from_id_salt("choice").width(width).truncate().selected_text(shown).show_ui(ui, |ui| {
        let clicked =
            words.iter().enumerate().filter(|(_, word)| ui.selectable_label(**word == shown, **word).clicked());
        clicked.map(|(index, _)| index).fold(None, |_, index| Some(index))
    });
    combo.response.labelled_by(label.id);
    combo.inner.flatten()
}
