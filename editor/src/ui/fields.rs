//! Fields that show a value, and return a new one when the user has given it.

use std::ops::RangeInclusive;

use egui::{ComboBox, Context, DragValue, Id, Key, Response, Slider, SliderClamping, TextEdit, Ui, WidgetInfo};
use glam::DVec3;

use super::{AXES, number, row};

const MIXED: &str = "mixed";

/// Why what was typed into a field in this frame was not taken.
pub fn take_complaint(context: &Context) -> Option<String> {
    context.data_mut(|data| data.remove_temp(Id::new("complaint")))
}

/// Adds a field whose typing counts once it is confirmed, so that a number is one step to undo. Text that `parse` does not
/// take leaves a complaint.
fn add_parsed(
    ui: &mut Ui,
    field: DragValue<'_>,
    (name, wanted): (&str, &str),
    parse: impl Fn(&str) -> Option<f64>,
) -> Response {
    let (context, escaped) = (ui.ctx().clone(), ui.next_auto_id().with("escaped"));
    // egui confirms the text once more in the frame after the field is left, even if that was by Escape.
    let is_dropped = ui.data_mut(|data| data.remove_temp(escaped)).unwrap_or(false);
    let response = ui.add(field.update_while_editing(false).custom_parser(|text| {
        let text = Some(text.trim()).filter(|text| !text.is_empty() && !is_dropped)?;
        let value = parse(text);
        if value.is_none() {
            context.data_mut(|data| {
                data.insert_temp(Id::new("complaint"), format!("{name} takes {wanted}, not '{text}'."))
            });
        }
        value
    }));
    if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
        ui.data_mut(|data| data.insert_temp(escaped, true));
    }
    response
}

/// A comma is a decimal mark, except where it could as well part thousands, as in 1,500.
fn parse_number(text: &str) -> Option<f64> {
    let is_thousands = |(whole, rest): (&str, &str)| rest.len() == 3 && whole.contains(|it| ('1'..='9').contains(&it));
    let number = text.replacen(',', ".", 1).replace('−', "-").parse().ok();
    number.filter(|number: &f64| number.is_finite() && !text.split_once(',').is_some_and(is_thousands))
}

/// `name` is what a screen reader calls it. NaN stands for several values that differ.
pub fn drag(ui: &mut Ui, name: &str, value: f64, speed: f64) -> Option<f64> {
    // egui drops the text of a field whose value is unequal to itself.
    let value = if value.is_nan() { f64::INFINITY } else { value };
    let (mut new, shown): (f64, String) = (value, number(value));
    let field = DragValue::new(&mut new)
        .speed(speed)
        .custom_formatter(|value, _| if value.is_finite() { number(value) } else { MIXED.to_owned() });
    // The text is rounded, so leaving it as it is must not round the value.
    let parse = |text: &str| if text == shown || text == MIXED { Some(value) } else { parse_number(text) };
    add_parsed(ui, field, (name, "a number such as 1500 or 0.5"), parse)
        .widget_info(|| WidgetInfo { label: Some(name.to_owned()), ..WidgetInfo::drag_value(true, value) });
    (new != value && new.is_finite()).then_some(new)
}

/// A row of 32 bits, in hexadecimal.
pub fn bits(ui: &mut Ui, name: &str, meaning: &str, value: u32) -> Option<u32> {
    let mut new = value;
    row(ui, name, meaning, |ui, label| {
        let field = DragValue::new(&mut new).hexadecimal(1, false, false).speed(0.05);
        let parse = |text: &str| u32::from_str_radix(text.trim_start_matches("0x"), 16).ok().map(f64::from);
        add_parsed(ui, field, (name, "up to eight hexadecimal digits"), parse).labelled_by(label.id);
    });
    (new != value).then_some(new)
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

/// A name, and under it a field for each axis. An axis that is NaN stays so until it is typed.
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
    (new.to_array().map(f64::to_bits) != value.to_array().map(f64::to_bits)).then_some(new)
}

/// A row with one number, kept within a range.
pub fn amount(
    ui: &mut Ui,
    (name, meaning): (&str, &str),
    value: f64,
    speed: f64,
    range: RangeInclusive<f64>,
) -> Option<f64> {
    row(ui, name, meaning, |ui, _| drag(ui, name, value, speed)).map(|new| new.clamp(*range.start(), *range.end()))
}

/// A width and a height in pixels, whose names start with `prefix`.
pub fn pixel_size(ui: &mut Ui, prefix: &str, mut size: [u32; 2], range: RangeInclusive<u32>) -> Option<[u32; 2]> {
    let old = size;
    for (side, name) in size.iter_mut().zip(["Width", "Height"]) {
        let new = drag(ui, &format!("{prefix}{name}"), (*side).into(), 4.0);
        *side = new.map_or(*side, |new| (new.round() as u32).clamp(*range.start(), *range.end()));
    }
    (size != old).then_some(size)
}

/// The text is given once the field is left, unless by Escape. `subject` tells apart the things that it may name.
pub fn text_field(ui: &mut Ui, name: &str, meaning: &str, subject: Id, value: &str) -> Option<String> {
    edited_text(ui, subject, value, |ui, text| {
        row(ui, name, meaning, |ui, label| {
            ui.add(TextEdit::singleline(text).id(subject).desired_width(f32::INFINITY)).labelled_by(label.id)
        })
    })
}

/// The same for the field that `add` makes, which must have `subject` as its id.
pub fn edited_text(
    ui: &mut Ui,
    subject: Id,
    value: &str,
    add: impl FnOnce(&mut Ui, &mut String) -> Response,
) -> Option<String> {
    let mut text: String = ui.data(|data| data.get_temp(subject)).unwrap_or_else(|| value.to_owned());
    let response = add(ui, &mut text);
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
        // Only a pointer's click closes it by itself.
        clicked.map(|(index, _)| index).fold(None, |_, index| Some(index)).inspect(|_| ui.close())
    });
    combo.response.labelled_by(label.id);
    combo.inner.flatten()
}
