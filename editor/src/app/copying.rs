//! Copies the view as a `vgeo render` or `vgeo compare` line.

use std::path::Path;
use std::time::SystemTime;

use egui::Context;
use vgeo_container::Location;
use vgeo_measure::{compare_command, render_command};
use vgeo_scene::{SceneFile, Settings, source_of};

use super::jobs::{Jobs, Message};
use crate::files::VIEWS;
use crate::state::{Severity, State};

/// The line names a copy of the scene in the state folder if no file holds the world yet, or if an input has secrets,
/// which that file keeps and the line must not.
pub fn copy_command(state: &mut State, jobs: &Jobs, state_folder: &Path, context: &Context) {
    let (document, stage, seconds) = (state.document(), state.stage(), state.viewing.seconds);
    let (mut view, side_b) = (state.options(), state.viewing.comparing.then(|| state.plan.side_b(stage.clone())));
    view.size = state.guide().unwrap_or(view.size);
    let other = side_b.as_ref().filter(|_| state.plan.b_input.is_some()).map(|side| side.stage.clone());
    let is_labelled = state.plan.present.is_labelled && side_b.is_none();
    let is_as_opened = stage.isolated.is_none()
        && (!is_labelled || document.annotations == state.saved.annotations)
        && state.findings.reopened.is_none()
        && document.has_same_world(&state.saved)
        // Sections on the line replace the scene's, and no flag takes those away.
        && (!view.sections.is_empty() || document.annotations.sections == state.saved.annotations.sections)
        // To `compare`, a second input is side b.
        && (side_b.is_none() || other.is_none() && state.inputs.len() == 1);
    let line = move |inputs: &[String], of_inputs: &Settings| match side_b {
        Some(side) => compare_command(inputs, of_inputs, &view, &side.settings, seconds, "comparison"),
        None => {
            render_command(inputs, of_inputs, &view, seconds, "view.png")
                + if is_labelled { " --measurements" } else { "" }
        }
    };
    if is_as_opened && !state.inputs.iter().any(Location::has_secrets) {
        let inputs: Vec<_> = state.inputs.iter().map(|input| input.public().to_owned()).collect();
        let line = line(&inputs, &state.saved.settings);
        return copy(state, line, context);
    }
    let (folder, settings) = (state_folder.join(VIEWS), document.settings);
    jobs.write(move || {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        // If the folder cannot be made, saving says why.
        _ = std::fs::create_dir_all(&folder);
        let saved = [stage].into_iter().chain(other).zip(["", "-b"]).map(|(stage, side)| {
            let path = folder.join(format!("{now}{side}.toml"));
            SceneFile { settings, ..stage.to_file() }.save(&path).map(|()| source_of(&path))
        });
        Some(match saved.collect::<Result<Vec<_>, _>>() {
            Ok(inputs) => Message::Copied(line(&inputs, &settings)),
            Err(error) => Message::Say(Severity::Error, error.to_string()),
        })
    });
}

pub fn copy(state: &mut State, line: String, context: &Context) {
    state.say(Severity::Note, format!("Copied: {line}"));
    context.copy_text(line);
}
