//! Builds the meshes that previews stand for, one at a time, and keeps a preview from being taken for its model.

use vgeo_measure::{MeasureError, open_source};
use vgeo_scene::Model;

use super::Editor;
use crate::files::Task;
use crate::state::{NOT_ON_A_PREVIEW, Severity, file_name};

const PURPOSE: &str = "build";

impl Editor {
    pub(super) fn build_previewed(&mut self) {
        let state = &mut self.state;
        let Some(source) = state.sources.previewed().next().map(str::to_owned) else { return };
        state.viewing.comparing = false;
        if state.tasks.iter().any(|task| task.purpose.as_deref() == Some(PURPOSE)) {
            return;
        }
        let (preview, name): (Option<Model>, String) = (state.sources.get(&source).cloned(), source.clone());
        self.attempt(
            Task::new(Some(PURPOSE.to_owned()), &source),
            move |task| open_source(&name, &|progress| task.hear(progress)),
            move |editor, built| {
                // Another scene, or a reload, may have taken the preview's place.
                if editor.state.sources.get(&source) == preview.as_ref() {
                    editor.replace_preview(&source, built);
                }
                editor.build_previewed();
            },
        );
    }

    fn replace_preview(&mut self, source: &str, built: Result<Model, MeasureError>) {
        let state = &mut self.state;
        state.banner.take_if(|text| text == NOT_ON_A_PREVIEW);
        state.samples.clear();
        match built {
            Ok(container) => {
                state.say(Severity::Note, format!("Built {}.", file_name(source)));
                for warning in container.container().iter().flat_map(|built| &built.summary().warnings) {
                    state.say(Severity::Warning, format!("{source}: {warning}"));
                }
                state.sources.set(source, container);
            }
            Err(MeasureError::Cancelled) => {
                state
                    .sources
                    .set_missing(source, format!("{source}: its build was cancelled; reopen the scene to build it"));
            }
            Err(error) => state.sources.set_missing(source, error.to_string()),
        }
    }
}
