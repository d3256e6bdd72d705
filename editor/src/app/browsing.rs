//! The file browser. It is drawn in the editor's own window, so it needs nothing of the desktop.

use std::path::{Path, PathBuf};

use egui::{Align2, Context};
use egui_file_dialog::{DialogState, FileDialog, Filter};
use vgeo_builder::EXTENSIONS;
use vgeo_measure::PANORAMA_EXTENSIONS;
use vgeo_scene::{path_of, source_of};
use vgeo_terrain::RASTER_EXTENSIONS;

use crate::command::{Command, Commands};
use crate::files::{inputs_of, is_one_of, scene_path};
use crate::state::{Dialog, State};

/// It takes the place of the dialog that it chooses for, which returns if it is cancelled.
#[derive(Default)]
pub struct Browser(Option<FileDialog>);

impl Browser {
    /// Starts in the folder that has been typed, or else in that of the last input.
    pub fn open(state: &State) -> Self {
        let saves = matches!(state.dialog, Some(Dialog::SaveAs(_) | Dialog::SaveAgain { .. }));
        let (kinds, extensions) = match saves {
            true => ("Scenes", vec!["toml"]),
            false => (
                "All that vgeo opens",
                [EXTENSIONS, RASTER_EXTENSIONS, PANORAMA_EXTENSIONS, &["vgeo", "toml", "plan", "vox"]].concat(),
            ),
        };
        let is_listed = move |path: &Path| is_one_of(path, &extensions);
        let mut picker = FileDialog::new().add_file_filter(kinds, Filter::new(is_listed)).default_file_filter(kinds);
        let typed = inputs_of(&state.typed).first().map(|typed| path_of(typed));
        let starts = typed.clone().into_iter().chain(state.recent.first().map(|input| path_of(input.public())));
        let folder_of = |path: PathBuf| path.ancestors().find(|it| it.is_dir()).map(Path::to_owned);
        if let Some(folder) = starts.filter_map(folder_of).next() {
            picker = picker.initial_directory(folder);
        }
        let name =
            typed.as_deref().and_then(Path::file_name).map_or("scene.toml".into(), |name| name.to_string_lossy());
        picker = picker
            .default_file_name(&name)
            .title(if saves { "Save the scene" } else { "Choose files, or a capture's folder" })
            .anchor(Align2::CENTER_CENTER, [0.0; 2]);
        if saves {
            picker.save_file()
        } else {
            picker.pick_multiple()
        }
        Self(Some(picker))
    }

    /// Draws it if it is open, and says whether it was.
    pub fn show(&mut self, context: &Context, state: &State, out: &mut Commands) -> bool {
        let Some(picker) = &mut self.0 else { return false };
        let inputs: Vec<_> = match picker.update(context).state() {
            DialogState::Open => return true,
            DialogState::Picked(path) => vec![source_of(path)],
            DialogState::PickedMultiple(paths) => paths.iter().map(|path| source_of(path)).collect(),
            DialogState::Closed | DialogState::Cancelled => Vec::new(),
        };
        self.0 = None;
        context.request_repaint();
        if !inputs.is_empty() {
            out.push(Command::Dialog(None));
            out.push(match state.dialog.clone() {
                Some(Dialog::SaveAs(next) | Dialog::SaveAgain { next, .. }) => {
                    Command::SaveAs(scene_path(&inputs[0]), next)
                }
                Some(Dialog::Add) => Command::Add(inputs),
                _ => Command::Open(inputs),
            });
        }
        true
    }
}
