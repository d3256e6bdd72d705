//! What each mode's colours mean. A test holds these colours against the renderer's pictures.

use egui::{Align, Color32, Label, Layout, Mesh, Rect, RichText, Sense, Ui, vec2};
use vgeo_scene::{Mode, Settings};

use super::number;

pub const BLUE: Color32 = Color32::from_rgb(51, 115, 242);
pub const ORANGE: Color32 = Color32::from_rgb(255, 153, 38);
pub const RED: Color32 = Color32::from_rgb(235, 46, 41);
const PURPLE: Color32 = Color32::from_rgb(173, 82, 230);
const GREEN: Color32 = Color32::from_rgb(77, 204, 77);
const GREY: Color32 = Color32::from_gray(184);
const HEAT: [Color32; 5] = [BLUE, Color32::from_rgb(38, 204, 217), GREEN, Color32::from_rgb(250, 217, 51), RED];

/// From blue at 0 to red at 1.
pub fn heat(part: f32) -> Color32 {
    let at: f32 = part.clamp(0.0, 1.0) * 4.0;
    let below: usize = (at as usize).min(3);
    HEAT[below].lerp_to_gamma(HEAT[below + 1], at - below as f32)
}

pub fn opaque([red, green, blue, _]: [u8; 4]) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn legend(ui: &mut Ui, mode: Mode, settings: &Settings) {
    let swatches =
        |ui: &mut Ui, all: &[(Color32, &str)]| all.iter().for_each(|(colour, name)| swatch(ui, *colour, name));
    let cooling = |part: f32| heat(1.0 - part);
    match mode {
        Mode::Level => ramp(ui, heat, "level 0", "12 and above"),
        Mode::Error => ramp(ui, heat, "0 px", &format!("{} px", number(f64::from(settings.lod_threshold) * 2.0))),
        Mode::TriangleSize => ramp(ui, cooling, "0.25 px²", "1,024 px²"),
        Mode::Overdraw => ramp(ui, heat, "1 surface", "9 and above"),
        Mode::PageAge => ramp(ui, cooling, "new", "10 s and older"),
        Mode::Depth | Mode::Hzb => ramp(ui, |part| Color32::WHITE.lerp_to_gamma(Color32::BLACK, part), "front", "back"),
        Mode::Normals => swatches(
            ui,
            &[
                (Color32::from_rgb(255, 128, 128), "+X"),
                (Color32::from_rgb(128, 255, 128), "+Y"),
                (Color32::from_rgb(128, 128, 255), "+Z"),
            ],
        ),
        Mode::Rasteriser => {
            swatches(ui, &[(BLUE, "compute rasteriser"), (ORANGE, "graphics pipeline"), (GREEN, "impostor")])
        }
        Mode::TextureMip => ramp(ui, heat, "mip 0", "8 and above"),
        Mode::TileLevel => ramp(ui, heat, "finest", "level 10 and above"),
        Mode::Ownership => {
            swatches(ui, &[(ORANGE, "near: from the 3D field"), (BLUE, "far: from heights"), (GREY, "no tile")])
        }
        Mode::Phase => swatches(ui, &[(BLUE, "first phase"), (ORANGE, "second phase")]),
        Mode::Clamped => swatches(ui, &[(RED, "waits for a finer page"), (GREY, "as fine as asked")]),
        Mode::Culled => {
            swatches(
                ui,
                &[
                    (GREY, "drawn"),
                    (RED, "sphere test"),
                    (ORANGE, "box test"),
                    (PURPLE, "back face"),
                    (BLUE, "occlusion"),
                    (GREEN, "horizon"),
                ],
            );
        }
        _ => _ = ui.add(Label::new(RichText::new(mode.meaning()).small()).wrap()),
    }
}

pub fn swatch(ui: &mut Ui, colour: Color32, name: &str) {
    ui.horizontal_top(|ui| {
        let (rect, _) = ui.allocate_exact_size(vec2(10.0, 13.0), Sense::hover());
        ui.painter().rect_filled(rect.shrink2(vec2(0.0, 1.5)), 2.0, colour);
        ui.add(Label::new(RichText::new(name).small()).wrap());
    });
}

pub fn ramp(ui: &mut Ui, colour: impl Fn(f32) -> Color32, low: &str, high: &str) {
    const STEPS: u32 = 16;
    let width: f32 = ui.available_width().clamp(1.0, 220.0);
    let rect: Rect = ui.allocate_exact_size(vec2(width, 8.0), Sense::hover()).0;
    let mut mesh: Mesh = Mesh::default();
    for step in 0..=STEPS {
        let part: f32 = step as f32 / STEPS as f32;
        [0.0, 1.0].into_iter().for_each(|down| mesh.colored_vertex(rect.lerp_inside([part, down]), colour(part)));
    }
    (0..2 * STEPS).for_each(|first| mesh.add_triangle(first, first + 1, first + 2));
    ui.painter().add(mesh);
    ui.allocate_ui_with_layout(vec2(width, 13.0), Layout::left_to_right(Align::Min), |ui| {
        ui.small(low);
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| ui.small(high));
    });
}
