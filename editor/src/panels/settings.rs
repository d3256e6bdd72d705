//! A row for each entry of the settings table.

use egui::{Align, Button, Checkbox, Label, Layout, Response, RichText, Ui};
use egui_phosphor::regular as icons;
use vgeo_frame::ViewOptions;
use vgeo_measure::Shares;
use vgeo_scene::{Kind, Setting, Settings};

use super::planning::job_button;
use super::presets;
use crate::action::Action;
use crate::command::Commands;
use crate::measuring::Job;
use crate::state::{State, file_name};
use crate::ui::{action_button, choice, counted, hint, icon, row, section, sentence, signed, slider};

/// The groups that are used most come first; the rest follow in the table's order.
const FIRST: [&str; 2] = ["lod", "cull"];
const REMOVED: &str =
    "Draws the view with no cull, and then with one more each time. The triangles that each removes add up.";
const RESET_WIDTH: f32 = 26.0;

fn group_of(setting: &Setting) -> &'static str {
    setting.key.split('.').next().unwrap_or_default()
}

/// What a row is called, with the unit of its number. The key itself is in the tooltip.
fn name_of(key: &str) -> String {
    let name: &str = match key {
        "lod.threshold" => "Threshold (px)",
        "lod.off_axis" => "Finer off axis",
        "cut.list_size" => "Clusters at first",
        "cut.list_limit" => "Clusters at most",
        "cull.enabled" => "All culls",
        "cull.backface" => "Back face",
        "cull.hysteresis" => "Hysteresis (ratio)",
        "far.enabled" => "Impostors",
        "far.instances" => "Least instances",
        "far.size" => "Size (px)",
        "far.hysteresis" => "Leeway (ratio)",
        "terrain.quad" => "Widest quad",
        "terrain.hysteresis" => "Slack (ratio)",
        "terrain.uploads" => "Uploads/frame",
        "terrain.memory_mib" => "Memory (MiB)",
        "raster.mode" => "Rasteriser",
        "stream.slots" => "Slots (pages)",
        "stream.loads" => "Loads at once",
        "stream.installs" => "Installs/frame",
        "stream.upload_mib" => "Upload (MiB)",
        "stream.evictions" => "Evictions/frame",
        "stream.grace" => "Grace (s)",
        "stream.preload" => "Preload (°)",
        "stream.texture_mib" => "Textures (MiB)",
        "shade.light_azimuth" => "Light azimuth (°)",
        "shade.light_elevation" => "Light elevation (°)",
        "shade.exposure" => "Exposure (stops)",
        "shade.ambient_occlusion" => "Occlusion",
        "shade.occlusion_radius" => "Its radius (ratio)",
        "shade.environment_turn" => "Panorama turn (°)",
        "shade.ground" => "Ground shadow",
        "shade.caps" => "Cap solids",
        "shade.panorama" => "Show panorama",
        "shadow.texel" => "Texel (px)",
        "shadow.threshold" => "Error (texels)",
        "shadow.size" => "Side at most",
        "shadow.cache" => "Keep views",
        "overlay.hzb_mip" => "HZB mip",
        _ => key.split_once('.').map_or(key, |(_, word)| word),
    };
    sentence(&name.replace('_', " "))
}

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    ui.horizontal_wrapped(|ui| {
        action_button(ui, Action::CopyCommand, state, out);
        let reset: Response =
            ui.add_enabled(state.document().settings != state.document().defaults, Button::new("Reset all"));
        if reset.on_hover_text("Gives every setting its default.").clicked() {
            out.edit("Reset the settings", |document| document.settings = document.defaults);
        }
    });
    presets::show(ui, state, out);
    let mut groups: Vec<&[Setting]> = Settings::TABLE.chunk_by(|one, other| group_of(one) == group_of(other)).collect();
    groups.sort_by_key(|group| !FIRST.contains(&group_of(&group[0])));
    for group in groups {
        section(ui, &sentence(group_of(&group[0])), |ui| {
            match group_of(&group[0]) {
                "shade" => environment(ui, state, out),
                "cull" => count_culls(ui, state, out),
                _ => {}
            }
            group.iter().for_each(|setting| field(ui, setting, state, out))
        });
    }
    section(ui, "Editor", |ui| {
        let mut adaptive: bool = state.viewing.adaptive;
        let tip: &str =
            "With the software tuning, draws fewer pixels until the camera stops. The view says when it does.";
        if ui.checkbox(&mut adaptive, "Lower the resolution while moving").on_hover_text(tip).changed() {
            out.view(move |viewing| viewing.adaptive = adaptive);
        }
        let (tip, most) =
            ("Of each pixel, with shade.temporal, once the camera rests.\n--samples", ViewOptions::MAX_SAMPLES.into());
        if let Some(new) =
            row(ui, "Samples", tip, |ui, _| slider(ui, "Samples", tip, state.viewing.samples.into(), 1.0..=most))
        {
            out.view(move |viewing| viewing.samples = new.round().clamp(1.0, most) as u32);
        }
    });
}

fn environment(ui: &mut Ui, state: &State, out: &mut Commands) {
    let tip = "An HDR or EXR panorama that lights the scene. Add one as you would a model.\n--environment";
    row(ui, "Environment", tip, |ui, _| match &state.document().panorama {
        Some(panorama) => {
            if icon(ui, icons::X, "Remove the environment").clicked() {
                out.edit("Remove the environment", |document| document.panorama = None);
            }
            let name = Label::new(file_name(&panorama.source)).truncate();
            ui.add_enabled(panorama.light.is_ok(), name).on_disabled_hover_text("It could not be read.");
        }
        None if ui.button("Choose…").on_hover_text(tip).clicked() => out.act(Action::Add),
        None => {}
    });
}

/// The row of the setting with this key.
pub fn by_key(ui: &mut Ui, key: &str, state: &State, out: &mut Commands) {
    Settings::TABLE.iter().filter(|setting| setting.key == key).for_each(|setting| field(ui, setting, state, out));
}

fn field(ui: &mut Ui, setting: &Setting, state: &State, out: &mut Commands) {
    let (key, value, usual): (&'static str, String, String) =
        (setting.key, setting.get(&state.document().settings), setting.get(&state.document().defaults));
    let tip: String = format!("{key}\n{}\nIt takes {}; the default is {usual}.", setting.meaning, setting.kind);
    row(ui, &name_of(key), &tip, |ui, label| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.scope(|ui| {
                ui.set_width(RESET_WIDTH);
                if value != usual
                    && icon(ui, icons::ARROW_COUNTER_CLOCKWISE, &format!("Reset {key} to {usual}")).clicked()
                {
                    out.set(key, &usual);
                }
            });
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                control(ui, setting, &value, label, &tip).into_iter().for_each(|new| out.set(key, new));
                let is_cull = matches!(setting.kind, Kind::Switch) && ["cull", "far"].contains(&group_of(setting));
                if let Some(count) = is_cull.then(|| shares(state)?.of(key)).flatten() {
                    ui.label(RichText::new(format!("{} triangles", signed(-count))).small().weak())
                        .on_hover_text(REMOVED);
                }
            });
        });
    });
}

pub(super) fn control(ui: &mut Ui, setting: &Setting, value: &str, label: &Response, tip: &str) -> Option<String> {
    let (least, most, whole): (f64, f64, bool) = match setting.kind {
        Kind::Switch => {
            let mut on: bool = value == "on";
            let response: Response = ui.add(Checkbox::without_text(&mut on)).on_hover_text(tip);
            response.widget_info(|| egui::WidgetInfo::selected(egui::WidgetType::Checkbox, true, on, setting.key));
            return response.changed().then(|| on.to_string());
        }
        Kind::Choice(words) => return choice(ui, label, value, words).map(|index| words[index].to_owned()),
        Kind::Number(least, most) => (least.into(), most.into(), false),
        Kind::Count(least, most) => (least.into(), most.into(), true),
        _ => {
            ui.label(value);
            return None;
        }
    };
    let old: f64 = value.parse().ok()?;
    // Thresholds past a few pixels are rare, and would crowd the useful ones; any can still be typed.
    let reach: f64 = if setting.key == "lod.threshold" { 64.0 } else { most };
    let new: f64 = slider(ui, setting.key, tip, old, least..=reach)?.clamp(least, most);
    Some(if whole { new.round().to_string() } else { (new as f32).to_string() })
}

/// Those that the culls remove from the view, if they have been counted since it last changed.
fn shares(state: &State) -> Option<&Shares> {
    state.findings.counted.as_ref().filter(|counted| counted.of.is_now(state)).map(|counted| &counted.shares)
}

fn count_culls(ui: &mut Ui, state: &State, out: &mut Commands) {
    match shares(state) {
        Some(shares) => hint(ui, &format!("With no cull: {}", counted(shares.unculled, "triangle"))),
        None => job_button(
            ui,
            ("Count what each removes", REMOVED),
            Action::Audit.is_enabled(state).then_some(Job::CountCulls),
            out,
        ),
    }
}
