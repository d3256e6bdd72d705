//! Shortcuts, and files that are dropped or pasted.

use egui::{Event, InputState};

use super::Editor;
use crate::action::Action;
use crate::command::{Command, Commands};
use crate::files::inputs_of;

impl Editor {
    pub(super) fn hear_input(&self, out: &mut Commands) {
        self.context.input_mut(|input: &mut InputState| {
            let dropped = input.raw.dropped_files.iter().map(|file| file.path().to_string_lossy().into_owned());
            let dropped: Vec<String> = dropped.collect();
            if !dropped.is_empty() {
                out.push(if input.modifiers.shift { Command::Add(dropped) } else { Command::Open(dropped) });
            }
            // While the right button is down, the letters fly the camera.
            if self.state.dialog.is_some() || input.pointer.secondary_down() {
                return;
            }
            // A text field keeps all keys but those of the first menu.
            let menus = &Action::MENUS[..if self.typing { 1 } else { Action::MENUS.len() }];
            input.events.retain(|event| {
                match event {
                    Event::Paste(text) if !self.typing => out.push(Command::Open(inputs_of(text))),
                    Event::Key { key, pressed: true, modifiers, repeat, .. } => {
                        let is_pressed = |action: &&Action| {
                            action
                                .shortcut()
                                .is_some_and(|it| it.logical_key == *key && modifiers.matches_exact(it.modifiers))
                        };
                        match menus.iter().flat_map(|(_, actions)| *actions).find(is_pressed) {
                            Some(action) if !repeat || matches!(action, Action::Undo | Action::Redo) => {
                                out.act(*action)
                            }
                            _ => return true,
                        }
                    }
                    _ => return true,
                }
                false
            });
        });
    }
}
