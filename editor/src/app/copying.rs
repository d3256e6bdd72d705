//! Copies the view as a `vgeo render` line.

use std::path::PathBuf;
use std::time::SystemTime;

use vgeo_measure::render_command;

use super::Editor;
use crate::state::Severity;

impl Editor {
    /// A world that no file holds yet is written to one in the state folder, for the command to read.
    pub(super) fn copy_command(&mut self) {
        let state = &self.state;
        let (document, stage, seconds) = (state.document(), state.stage(), state.viewing.seconds);
        let view = state.viewing.options(state.viewing.active, state.size(), document.settings);
        let copy = |editor: &mut Self, line: String| {
            editor.state.say(Severity::Note, format!("Copied: {line}"));
            editor.context.copy_text(line);
        };
        if stage.isolated.is_none() && state.findings.reopened.is_none() && document.has_same_world(&state.saved) {
            let line: String = render_command(&state.inputs, &state.saved.settings, &view, seconds, "view.png");
            return copy(self, line);
        }
        let (folder, post) = (self.folder.join("views"), self.post.clone());
        self.disk.push(move || {
            let file = stage.to_file();
            let path: PathBuf =
                folder.join(format!("{}.toml", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis()));
            // If the folder cannot be made, saving says why.
            _ = std::fs::create_dir_all(&folder);
            let line = file
                .save(&path)
                .map(|()| render_command(&[path.to_string_lossy()], &file.settings, &view, seconds, "view.png"));
            post.send(move |editor| match line {
                Ok(line) => copy(editor, line),
                Err(error) => editor.state.say(Severity::Error, error.to_string()),
            });
        });
    }
}
