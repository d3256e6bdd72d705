//! Spreads input that arrived in one slow frame over as many frames as it needs to act in its order.
//!
//! egui sees the pointer and the modifiers only as they are at the end of a frame, and a frame's keys go to whatever had
//! the focus before it. Unpaced, a click would miss its widget, a drag would be lost or go on past its release, and
//! Delete would remove what was clicked after it. A field gives up what was typed only as it is left, so it is left in a
//! frame of its own, before the click that leaves it acts.

use egui::accesskit::Action;
use egui::{Context, Event, Modifiers, MouseWheelUnit, Plugin, Pos2, RawInput, Rect, TouchPhase, Ui, Vec2};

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
    /// This frame takes the keys from a field.
    is_leaving: bool,
    /// The wheel turned in the last frame.
    has_turned: bool,
}

/// Whether an event is a click on something other than the `field` that is being typed in.
fn leaves(field: Option<Rect>, event: &Event) -> bool {
    field.is_some_and(|field| match event {
        Event::PointerButton { pos, pressed: true, .. } => !field.contains(*pos),
        Event::AccessKitActionRequest(request) => request.action == Action::Click,
        _ => false,
    })
}

/// Whether what lies at a place takes drags but no clicks, as a slider does.
fn takes_only_drags(context: &Context, at: Pos2) -> bool {
    context.viewport(|viewport| {
        viewport.prev_pass.widgets.layers().any(|(_, widgets)| {
            let top = widgets.iter().rfind(|it| it.sense.interactive() && it.interact_rect.contains(at));
            top.is_some_and(|it| !it.sense.senses_click())
        })
    })
}

fn wheel(phase: TouchPhase, modifiers: Modifiers) -> Event {
    Event::MouseWheel { unit: MouseWheelUnit::Point, delta: Vec2::ZERO, phase, modifiers }
}

impl Pacer {
    /// How many of the waiting events this frame takes.
    fn share(&self, context: &Context, field: Option<Rect>) -> usize {
        let (start, mut modifiers) = context.input(|last| (last.pointer.latest_pos(), last.modifiers));
        let is_far = |from: Option<Pos2>, to: Pos2| from.is_some_and(|from| from.distance(to) > SHAKE_POINTS);
        // `acted_at` is where a button or the wheel has acted in this frame.
        let (mut at, mut acted_at, mut has_moved, mut has_keys) = (start, None, false, self.keys_wait);
        for (index, event) in self.waiting.iter().enumerate() {
            match *event {
                _ if leaves(field, event) => return index,
                Event::PointerMoved(to) if is_far(acted_at, to) => return index,
                Event::PointerMoved(to) => (at, has_moved) = (Some(to), has_moved || is_far(start, to)),
                Event::PointerGone if acted_at.is_some() => return index,
                // X11 repeats the modifiers round each button, and that must not cost a click a frame.
                Event::ModifiersChanged(new) if new != modifiers && acted_at.is_some() => return index,
                Event::ModifiersChanged(new) => modifiers = new,
                Event::PointerButton { pos, .. } if has_keys || is_far(self.released_at, pos) => return index,
                // A drag starts only in a frame that ends with its button down.
                Event::PointerButton { pressed: false, .. } if has_moved && acted_at.is_none() => return index,
                Event::PointerButton { pos, pressed: false, .. }
                    if acted_at.is_some() && takes_only_drags(context, pos) =>
                {
                    return index;
                }
                Event::PointerButton { pos, .. } => acted_at = Some(pos),
                Event::MouseWheel { .. } if has_keys => return index,
                Event::MouseWheel { .. } => acted_at = acted_at.or(at),
                _ if is_typed(event) && acted_at.or(self.released_at).is_some() => return index,
                _ => has_keys |= is_typed(event),
            }
        }
        self.waiting.len()
    }

    /// Makes each turn of the wheel a touch, which egui applies at once and whole. It would otherwise spread the turn over
    /// later frames, when the pointer may be elsewhere. A touch's end drops its frame's turns, so it comes in the next.
    fn hand_over(&mut self, share: usize, events: &mut Vec<Event>) {
        events.extend(std::mem::take(&mut self.has_turned).then(|| wheel(TouchPhase::End, Modifiers::NONE)));
        for event in self.waiting.drain(..share) {
            match event {
                Event::MouseWheel { phase: TouchPhase::Move, modifiers, .. } => {
                    events.extend([wheel(TouchPhase::Start, modifiers), event]);
                    self.has_turned = true;
                }
                Event::MouseWheel { .. } => {}
                _ => events.push(event),
            }
        }
    }
}

impl Plugin for Pacer {
    fn debug_name(&self) -> &'static str {
        "Pacer"
    }

    fn input_hook(&mut self, context: &Context, input: &mut RawInput) {
        self.waiting.append(&mut input.events);
        // A dialog's field takes the keys straight back, so it is left only once for each click.
        let focused =
            context.memory(|memory| memory.focused()).filter(|_| !self.is_leaving && context.text_edit_focused());
        let field = focused.and_then(|id| context.viewport(|it| Some(it.prev_pass.widgets.get(id)?.rect)));
        let share = if self.is_held { 0 } else { self.share(context, field) };
        self.hand_over(share, &mut input.events);
        let has_keys = self.keys_wait || input.events.iter().any(is_typed);
        self.is_leaving = !has_keys && self.waiting.first().is_some_and(|next| leaves(field, next));
        self.released_at = input.events.iter().rev().find_map(|event| match *event {
            Event::PointerButton { pos, pressed: false, .. } => Some(pos),
            _ => None,
        });
    }

    fn on_begin_pass(&mut self, ui: &mut Ui) {
        if self.is_leaving {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
    }

    fn on_end_pass(&mut self, ui: &mut Ui) {
        if self.has_turned || !self.waiting.is_empty() && !self.is_held {
            ui.request_repaint();
        }
    }
}
