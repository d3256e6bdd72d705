//! Colours, fonts and spacing.

use egui::{Color32, Context, CornerRadius, FontDefinitions, FontId, Stroke, Style, TextStyle, Theme, vec2};

use crate::render::Lines;

pub const ACCENT: Color32 = Color32::from_rgb(104, 164, 255);
pub const SELECTED: Color32 = Color32::from_rgb(255, 196, 64);
pub const PARENT: Color32 = Color32::from_rgb(236, 112, 224);
pub const CHILD: Color32 = Color32::from_rgb(64, 224, 176);
pub const FROZEN: Color32 = Color32::from_rgb(136, 224, 255);
pub const GOOD: Color32 = Color32::from_rgb(120, 208, 128);
pub const WARNING: Color32 = Color32::from_rgb(255, 184, 88);
pub const ERROR: Color32 = Color32::from_rgb(255, 116, 108);
pub const AXES: [Color32; 3] =
    [Color32::from_rgb(244, 92, 92), Color32::from_rgb(128, 212, 84), Color32::from_rgb(88, 148, 255)];

/// The window blends in linear light, where `gamma_multiply` would darken what it should tint.
pub fn translucent(colour: Color32, opacity: f32) -> Color32 {
    let [red, green, blue, _]: [u8; 4] = colour.gamma_multiply(opacity.powf(1.0 / 2.2)).to_array();
    Color32::from_rgba_premultiplied(red, green, blue, (f32::from(colour.a()) * opacity) as u8)
}

pub fn line_colour(lines: Lines) -> Color32 {
    match lines {
        Lines::LodSpheres => Color32::from_rgb(64, 200, 255),
        Lines::OwnBoxes => Color32::from_rgb(88, 232, 96),
        Lines::SubtreeBoxes => Color32::from_rgb(255, 144, 40),
        Lines::BvhNodes => Color32::from_rgb(216, 112, 255),
        Lines::Cells => Color32::from_rgb(255, 232, 96),
        Lines::StuckGroups => Color32::from_rgb(255, 64, 64),
        Lines::Frusta => Color32::from_rgb(225, 228, 235),
    }
}

pub fn dress(context: &Context) {
    let mut fonts: FontDefinitions = FontDefinitions::default();
    egui_phosphor::add_to_fonts(&mut fonts, egui_phosphor::Variant::Regular);
    context.set_fonts(fonts);
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style: &mut Style| {
        let grey = |level: u8| Color32::from_rgb(level, level + 2, level + 6);
        style.text_styles.insert(TextStyle::Small, FontId::proportional(11.0));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(11.5));
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.button_padding = vec2(6.0, 2.0);
        style.spacing.interact_size.y = 19.0;
        style.spacing.indent = 14.0;
        style.spacing.tooltip_width = 340.0;
        style.spacing.slider_rail_height = 4.0;
        style.spacing.scroll = egui::style::ScrollStyle { bar_width: 5.0, ..egui::style::ScrollStyle::solid() };
        style.interaction.selectable_labels = false;
        // Each step of an animation is a whole frame, which a software device feels.
        style.animation_time = 0.0;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (grey(33), grey(40));
        (visuals.extreme_bg_color, visuals.faint_bg_color) = (grey(22), grey(41));
        (visuals.hyperlink_color, visuals.warn_fg_color, visuals.error_fg_color) = (ACCENT, WARNING, ERROR);
        visuals.weak_text_color = Some(grey(150));
        visuals.window_stroke = Stroke::new(1.0, grey(66));
        visuals.selection.bg_fill = Color32::from_rgb(44, 92, 168);
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.slider_trailing_fill = true;
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = grey(56);
        widgets.noninteractive.fg_stroke.color = grey(208);
        widgets.inactive.fg_stroke.color = grey(220);
        let fills = [
            (&mut widgets.inactive, 54),
            (&mut widgets.hovered, 70),
            (&mut widgets.active, 82),
            (&mut widgets.open, 62),
        ];
        for (look, level) in fills {
            (look.bg_fill, look.weak_bg_fill) = (grey(level), grey(level));
            (look.corner_radius, look.expansion) = (CornerRadius::same(4), 0.0);
        }
    });
}
