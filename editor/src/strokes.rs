//! Spreads the pointer's strokes over as many frames as egui needs to see them.
//!
//! egui looks only at where the pointer is at the end of a frame. If a slow frame brought a button and the moves after
//! it together, a click would miss its widget, and a drag would be lost or go on past its release.

use egui::{Event, Pos2};

/// Points that a hand may shake by. Giving those moves frames of their own would make a double click too slow to count.
const SHAKE: f32 = 3.0;

/// How many of the waiting events one frame may take, given where the last frame left the pointer. Never none of them.
pub fn one_frame_of(events: &[Event], start: Option<Pos2>) -> usize {
    let is_far = |from: Option<Pos2>, to: Pos2| from.is_some_and(|from| from.distance(to) > SHAKE);
    let (mut button_at, mut has_moved): (Option<Pos2>, bool) = (None, false);
    for (index, event) in events.iter().enumerate() {
        match *event {
            Event::PointerMoved(to) if is_far(button_at, to) => return index,
            Event::PointerGone if button_at.is_some() => return index,
            Event::PointerMoved(to) => has_moved |= is_far(start, to),
            // A drag starts only in a frame that ends with its button down.
            Event::PointerButton { pressed: false, .. } if has_moved && button_at.is_none() => return index,
            Event::PointerButton { pos, .. } => button_at = Some(pos),
            _ => {}
        }
    }
    events.len()
}
