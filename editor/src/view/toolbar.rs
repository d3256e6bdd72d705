//! The row of tools above the view.

use egui::{ComboBox, Ui};
use egui_phosphor::regular as icons;
use vgeo_scene::Mode;

use crate::action::Action;
use crate::command::Commands;
use crate::state::State;
use crate::ui::{action_icon, sentence};

const GROUPS: [&[(Action, &str)]; 3] = [
    &[
        (Action::SelectTool, icons::CURSOR),
        (Action::MoveTool, icons::ARROWS_OUT_CARDINAL),
        (Action::TurnTool, icons::ARROW_CLOCKWISE),
        (Action::ScaleTool, icons::RESIZE),
        (Action::PlaceTool, icons::ARROW_LINE_DOWN),
        (Action::Snap, icons::MAGNET),
        (Action::BrushTool, icons::SHOVEL),
        (Action::MeasureTool, icons::RULER),
        (Action::NoteTool, icons::PUSH_PIN),
        (Action::LightTool, icons::SUN_HORIZON),
        (Action::ExplainTool, icons::QUESTION),
    ],
    &[
        (Action::FrameSelection, icons::CORNERS_OUT),
        (Action::Upright, icons::ARROW_LINE_UP),
        (Action::Orthographic, icons::CUBE),
        (Action::Split, icons::COLUMNS),
        (Action::SaveCamera, icons::CAMERA_PLUS),
    ],
    &[
        (Action::FreezeCut, icons::SNOWFLAKE),
        (Action::Compare, icons::SQUARE_HALF),
        (Action::Capture, icons::APERTURE),
        (Action::CopyCommand, icons::TERMINAL_WINDOW),
    ],
];

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let label = ui.label("Mode ");
        let modes = ComboBox::from_id_salt("mode")
            .width(110.0)
            .height(520.0)
            .selected_text(sentence(state.viewing.mode.word()));
        let modes = modes.show_ui(ui, |ui| {
            for &mode in Mode::ALL {
                if ui
                    .selectable_label(mode == state.viewing.mode, sentence(mode.word()))
                    .on_hover_text(mode.meaning())
                    .clicked()
                {
                    out.view(move |viewing| viewing.mode = mode);
                }
            }
        });
        modes.response.labelled_by(label.id).on_hover_text(state.viewing.mode.meaning());
        ui.spacing_mut().button_padding.x = 3.0;
        for group in GROUPS {
            ui.separator();
            group.iter().for_each(|&(action, icon)| action_icon(ui, action, icon, state, out));
        }
        if state.frame.as_ref().is_some_and(|frame| frame.has_motion) {
            action_icon(ui, Action::Animate, icons::PLAY, state, out);
        }
    });
}
