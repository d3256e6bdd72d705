//! Shortcuts, and files that are dropped or pasted.
//!
//! One frame may bring many keys, and a key may change who should have the next: Ctrl+O opens a dialog, and Enter
//! closes it. So keys wait in a queue, and each frame takes them only as far as the first that may do so.

use std::collections::VecDeque;

use egui::{Context, Event, InputState, Key};

use super::pacing::Pacer;
use crate::action::Action;
use crate::command::{Command, Commands};
use crate::files::inputs_of;

/// egui measures a new dialog in one frame, and its field may get the focus only in the next.
const FRAMES_TO_OPEN: u8 = 2;

#[derive(Default)]
pub struct Keys {
    queue: VecDeque<Event>,
    /// Frames until a dialog that has just been opened takes keys.
    pause: u8,
    /// The window's close button was pressed while a field was being typed in.
    closing: bool,
    /// The keys went to a text field or a menu in the last frame.
    typing: bool,
}

pub fn is_typed(event: &Event) -> bool {
    matches!(event, Event::Key { .. } | Event::Text(_) | Event::Paste(_) | Event::Copy | Event::Cut | Event::Ime(_))
}

/// The first menu's actions read or replace the document, and work even while a text field has the keys.
fn is_about_files(action: Action) -> bool {
    Action::MENUS[0].1.contains(&action)
}

fn action_of(event: &Event) -> Option<Action> {
    let Event::Key { key, pressed: true, modifiers, repeat, .. } = event else { return None };
    let is_pressed = |action: &Action| {
        action.shortcut().is_some_and(|it| it.logical_key == *key && modifiers.matches_exact(it.modifiers))
    };
    let action: Option<Action> = Action::MENUS.iter().flat_map(|(_, actions)| *actions).copied().find(is_pressed);
    action.filter(|action| !repeat || matches!(action, Action::Undo | Action::Redo))
}

impl Keys {
    pub fn wait_for_dialog(&mut self) {
        self.pause = FRAMES_TO_OPEN;
    }

    /// Notes who has the keys at the end of a frame.
    pub fn note_focus(&mut self, context: &Context) {
        self.typing = context.text_edit_focused() || context.any_popup_open();
    }

    /// If a field is being typed in, quits in the next frame, once it has given up its value. Says whether it will.
    pub fn quit_after_typing(&mut self) -> bool {
        self.closing = self.typing;
        self.closing
    }

    /// Its commands run after the panels' own, so that they see the value of a field that they made give it up.
    pub fn hear(&mut self, context: &Context, has_dialog: bool) -> Commands {
        let mut out: Commands = Commands::default();
        context.input_mut(|input: &mut InputState| {
            let dropped = input.raw.dropped_files.iter().map(|file| vgeo_scene::source_of(file.path()));
            let dropped: Vec<String> = dropped.collect();
            if !dropped.is_empty() {
                out.push(if input.modifiers.shift { Command::Add(dropped) } else { Command::Open(dropped) });
            }
            self.queue.extend(input.events.extract_if(.., |event| is_typed(event)));
            if std::mem::take(&mut self.closing) {
                out.act(Action::Quit);
            } else if has_dialog && self.pause > 0 {
                self.pause -= 1;
            } else {
                // While the right button is down, the letters fly the camera.
                let shortcuts: bool = !has_dialog && !input.pointer.secondary_down();
                let passed: Vec<Event> = self.take_keys(shortcuts, &mut out);
                input.events.extend(passed);
            }
        });
        if out.0.iter().any(|command| matches!(command, Command::Act(action) if is_about_files(*action))) {
            context.memory_mut(|memory| memory.stop_text_input());
        }
        let keys_wait: bool = !self.queue.is_empty() || has_dialog && self.pause > 0;
        context.with_plugin(|pacer: &mut Pacer| pacer.keys_wait = keys_wait);
        if keys_wait {
            context.request_repaint();
        }
        out
    }

    /// Turns this frame's share of the queue into commands, and returns the keys that are for the widgets.
    fn take_keys(&mut self, shortcuts: bool, out: &mut Commands) -> Vec<Event> {
        let mut passed: Vec<Event> = Vec::new();
        while let Some(event) = self.queue.pop_front() {
            let action = action_of(&event).filter(|&action| shortcuts && (!self.typing || is_about_files(action)));
            match (action, event) {
                // The field takes what was typed before the shortcut, and is left in the next frame.
                (Some(_), event) if self.typing && !passed.is_empty() => {
                    self.queue.push_front(event);
                    break;
                }
                (Some(action), _) => {
                    out.act(action);
                    if is_about_files(action) || action == Action::Help {
                        break;
                    }
                }
                (None, Event::Paste(text)) if shortcuts && !self.typing => out.push(Command::Open(inputs_of(&text))),
                (None, event @ Event::Key { key: Key::Enter | Key::Escape, pressed: true, .. }) => {
                    passed.push(event);
                    break;
                }
                (None, event) => passed.push(event),
            }
        }
        passed
    }
}
