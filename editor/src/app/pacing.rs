//! Spreads input that arrived in one slow frame over as many frames as it needs to act in its order.
//!
//! egui sees the pointer and the modifiers only as they are at the end of a frame, and a frame's keys go to whatever had
//! the focus before it. Unpaced, a click would miss its widget, a drag would be lost or go on past its release, and
//! Delete would remove what was clicked after it.

use egui::{Context, Event, Modifiers, Plugin, Pos2, RawInput, Ui};

use super::input::is_typed;

/// How far a hand may shake. Giving such moves frames of their own would make a double click too slow to count.
const SHAKE_POINTS: f32 = 3.0;

#[derive(Default)]
pub struct Pacer {
    waiting: Vec<Event>,
    /// Where the last frame released a button. A menu or a field that this opened takes input only in the frame after.
    released_at: Option<Pos2>,
    /// Keys of earlier frames have yet to act, and no button may overtake them.
    pub keys_wait: bool,
    /// A press or the wheel waits to hear what lies under the pointer, and nothing may overtake it.
    pub is_held: bool,
}

impl Pacer {
    /// How many of the waiting events this frame takes, given where the last one left the pointer and the modifiers.
    fn share(&self, start: Option<Pos2>, mut modifiers: Modifiers) -> usize {
        let is_far = |from: Option<Pos2>, to: Pos2| from.is_some_and(|from| from.distance(to) > SHAKE_POINTS);
        let (mut button_at, mut has_moved, mut has_keys): (Option<Pos2>, bool, bool) = (None, false, self.keys_wait);
        for (index, event) in self.waiting.iter().enumerate() {
            match *event {
                Event::PointerMoved(to) if is_far(button_at, to) => return index,
                Event::PointerMoved(to) => has_moved |= is_far(start, to),
                Event::PointerGone if button_at.is_some() => return index,
                // X11 repeats the modifiers round each button, and that must not cost a click a frame.
                Event::ModifiersChanged(new) if new != modifiers && button_at.is_some() => return index,
                Event::ModifiersChanged(new) => modifiers = new,
                Event::PointerButton { pos, .. } if has_keys || is_far(self.released_at, pos) => return index,
                // A drag starts only in a frame that ends with its button down.
                Event::PointerButton { pressed: false, .. } if has_moved && button_at.is_none() => return index,
                Event::PointerButton { pos, .. } => button_at = Some(pos),
                _ if is_typed(event) && button_at.or(self.released_at).is_some() => return index,
                _ => has_keys |= is_typed(event),
            }
        }
        self.waiting.len()
    }
}

impl Plugin for Pacer {
    fn debug_name(&self) -> &'static str {
        "Pacer"
    }

    fn input_hook(&mut self, context: &Context, input: &mut RawInput) {
        self.waiting.append(&mut input.events);
        let share = |last: &egui::InputState| self.share(last.pointer.latest_pos(), last.modifiers);
        let share = if self.is_held { 0 } else { context.input(share) };
        input.events.extend(self.waiting.drain(..share));
        self.released_at = input.events.iter().rev().find_map(|event| match *event {
            Event::PointerButton { pos, pressed: false, .. } => Some(pos),
            _ => None,
        });
    }

    fn on_end_pass(&mut self, ui: &mut Ui) {
        if !self.waiting.is_empty() && !self.is_held {
            ui.request_repaint();
        }
    }
}
