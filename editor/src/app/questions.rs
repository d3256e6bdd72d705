//! Opening dialogs. Work that ends in the background waits its turn, and never takes the place of one.

use std::path::{Path, PathBuf};

use super::Editor;
use crate::state::{Dialog, Next};

impl Editor {
    pub(super) fn show_dialog(&mut self, dialog: Option<Dialog>) {
        self.state.typed = match (&dialog, &self.state.file, self.state.inputs.first()) {
            (Some(Dialog::SaveAgain { path: file, .. }), ..) | (Some(Dialog::SaveAs(_)), Some(file), _) => {
                file.display().to_string()
            }
            (Some(Dialog::SaveAs(_)), None, input) => {
                let beside: Option<&Path> = input.map(Path::new).filter(|input| input.is_absolute());
                let path: PathBuf = beside.unwrap_or(Path::new("scene")).with_extension("toml");
                // A recipe has the name that its scene would get.
                let path: PathBuf = if Some(&*path) == beside { path.with_extension("scene.toml") } else { path };
                std::path::absolute(&path).unwrap_or(path).display().to_string()
            }
            _ => String::new(),
        };
        self.state.dialog = dialog;
        self.keys.wait_for_dialog();
        self.context.request_repaint();
    }

    /// Whether no dialog is open, and no save under way that may open one.
    pub(super) fn is_free(&self) -> bool {
        self.state.dialog.is_none() && self.saves == 0
    }

    pub(super) fn when_free(&mut self, then: impl FnOnce(&mut Self) + Send + 'static) {
        if self.is_free() { then(self) } else { self.waiting.push_back(Box::new(then)) }
    }

    pub(super) fn do_what_waits(&mut self) {
        while self.is_free()
            && !self.closed
            && let Some(then) = self.waiting.pop_front()
        {
            then(self);
            self.context.request_repaint();
        }
    }

    /// Goes on at once, or asks first if that would lose work.
    pub(super) fn once_saved(&mut self, next: Next) {
        match next {
            Next::Nothing => {}
            _ if self.state.is_unsaved() => self.show_dialog(Some(Dialog::Unsaved(next))),
            _ => self.proceed(next),
        }
    }
}
