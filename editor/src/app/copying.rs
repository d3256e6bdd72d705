//! Copies the view as a `vgeo render` line.

use std::path::Path;
use std::time::SystemTime;

use egui::Context;
use vgeo_container::Location;
use vgeo_measure::render_command;
use vgeo_scene::source_of;

use super::jobs::{Jobs, Message};
use crate::files::VIEWS;
use crate::state::{Severity, State};

/// The line names a copy of the scene in the state folder if no file holds the world yet, or if an input has secrets,
/// which that file keeps and the line must not.
pub fn copy_command(state: &mut State, jobs: &Jobs, state_folder: &Path, context: &Context) {
    let (document, stage, seconds) = (state.document(), state.stage(), state.viewing.seconds);
    let view = state.options();
    let is_as_opened =
        stage.isolated.is_none() && state.findings.reopened.is_none() && document.has_same_world(&state.saved);
    if is_as_opened && !state.inputs.iter().any(Location::has_secrets) {
        let inputs: Vec<_> = state.inputs.iter().map(Location::public).collect();
        let line = render_command(&inputs, &state.saved.settings, &view, seconds, "view.png");
        return copy(state, line, context);
    }
    let folder = state_folder.join(VIEWS);
    jobs.write(move || {
        let file = stage.to_file();
        let path = folder.join(format!("{}.toml", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis()));
        // If the folder cannot be made, saving says why.
        _ = std::fs::create_dir_all(&folder);
        Some(match file.save(&path) {
            Ok(()) => Message::Copied(render_command(&[source_of(&path)], &file.settings, &view, seconds, "view.png")),
            Err(error) => Message::Say(Severity::Error, error.to_string()),
        })
    });
}

pub fn copy(state: &mut State, line: String, context: &Context) {
    state.say(Severity::Note, format!("Copied: {line}"));
    context.copy_text(line);
}
