//! The system's file dialog.

use std::mem::discriminant;
use std::path::Path;

use vgeo_builder::EXTENSIONS;

use super::Editor;
use crate::files::scene_path;
use crate::state::{Dialog, Severity};

impl Editor {
    /// Asks the system for a file. With no desktop portal nothing comes back, and the dialog stays for typing.
    pub(super) fn browse(&mut self) {
        let dialog: Option<Dialog> = self.state.dialog.clone();
        let picker = rfd::FileDialog::new();
        let picker =
            match self.state.recent.first().and_then(|input| Path::new(input).parent()).filter(|it| it.is_absolute()) {
                Some(folder) => picker.set_directory(folder),
                None => picker,
            };
        let saving: bool = matches!(dialog, Some(Dialog::SaveAs(_) | Dialog::SaveAgain { .. }));
        let choose = move || match saving {
            true => {
                picker.add_filter("Scene", &["toml"]).set_file_name("scene.toml").save_file().map(|path| vec![path])
            }
            false => picker
                .add_filter(
                    "Meshes, containers, scenes and terrain",
                    &[EXTENSIONS, vgeo_terrain::RASTER_EXTENSIONS, &["vgeo", "toml"]].concat(),
                )
                .pick_files(),
        };
        self.spawn(choose, move |editor, paths| {
            let Some(paths) = paths.filter(|paths| !paths.is_empty()) else {
                return editor
                    .state
                    .say(Severity::Note, "No file was chosen. If no file dialog appeared, type the path.");
            };
            let inputs: Vec<String> = paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
            if editor.state.dialog.as_ref().map(discriminant) == dialog.as_ref().map(discriminant) {
                editor.state.dialog = None;
            }
            match dialog {
                Some(Dialog::SaveAs(next) | Dialog::SaveAgain { next, .. }) => {
                    editor.save_as(scene_path(&inputs[0]), None, next)
                }
                Some(Dialog::Add) => editor.add(inputs),
                _ => editor.open(inputs, None),
            }
        });
    }
}
