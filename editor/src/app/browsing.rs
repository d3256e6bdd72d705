//! The system's file dialog.

use std::mem::discriminant;
use std::path::{Path, PathBuf};

use vgeo_builder::EXTENSIONS;
use vgeo_scene::{path_of, source_of};
use vgeo_terrain::RASTER_EXTENSIONS;

use super::jobs::{Jobs, Message};
use crate::command::{Command, Commands};
use crate::files::scene_path;
use crate::state::{Dialog, Severity, State};

/// The files that were chosen, and the dialog that they were chosen for.
pub struct Browsed {
    dialog: Option<Dialog>,
    paths: Vec<PathBuf>,
}

/// Asks the system for a file. With no desktop portal nothing comes back, and the dialog stays for typing.
pub fn browse(state: &State, jobs: &mut Jobs) {
    let (dialog, mut picker) = (state.dialog.clone(), rfd::FileDialog::new());
    let last = state.recent.first().map(|input| path_of(input.public()));
    if let Some(folder) = last.as_deref().and_then(Path::parent).filter(|folder| folder.is_absolute()) {
        picker = picker.set_directory(folder);
    }
    jobs.spawn(move || {
        let paths = if matches!(dialog, Some(Dialog::SaveAs(_) | Dialog::SaveAgain { .. })) {
            picker.add_filter("Scene", &["toml"]).set_file_name("scene.toml").save_file().map(|path| vec![path])
        } else {
            let extensions = [EXTENSIONS, RASTER_EXTENSIONS, &["vgeo", "toml"]].concat();
            picker.add_filter("Meshes, containers, scenes and terrain", &extensions).pick_files()
        };
        Some(Message::Browsed(Browsed { dialog, paths: paths.unwrap_or_default() }))
    });
}

pub fn browsed(state: &mut State, Browsed { dialog, paths }: Browsed, out: &mut Commands) {
    if paths.is_empty() {
        return state.say(Severity::Note, "No file was chosen. If no file dialog appeared, type the path.");
    }
    let inputs: Vec<_> = paths.iter().map(|path| source_of(path)).collect();
    if state.dialog.as_ref().map(discriminant) == dialog.as_ref().map(discriminant) {
        state.dialog = None;
    }
    out.push(match dialog {
        Some(Dialog::SaveAs(next) | Dialog::SaveAgain { next, .. }) => Command::SaveAs(scene_path(&inputs[0]), next),
        Some(Dialog::Add) => Command::Add(inputs),
        _ => Command::Open(inputs),
    });
}
