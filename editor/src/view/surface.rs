//! The surface under the pointer: from the picture's depth if that was read back, and else from the GPU, by a pick.
//!
//! The place that the pointer hovers over is probed in every frame, so a press nearly always finds its answer there.

use std::time::{Duration, Instant};

use egui::{Context, Pos2};
use glam::DVec3;

use super::Half;
use crate::command::{Command, Commands};
use crate::state::State;

/// The longest that input waits for a pick. After that, the pointer is taken to be over no surface.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Surface {
    /// The half and the place that were last asked about, and when.
    asked: Option<(usize, [f32; 2], Instant)>,
    is_awaited: bool,
}

/// The GPU has been asked, and has yet to answer.
pub(super) struct Awaited;

impl Surface {
    /// Whether anything in this frame had to be put off for want of an answer.
    pub fn take_awaited(&mut self) -> bool {
        std::mem::take(&mut self.is_awaited)
    }

    /// Asks about a place, so that the answer is there when it is needed.
    pub(super) fn ask(&mut self, half: &Half<'_>, at: Pos2, out: &mut Commands) {
        let (index, at) = (half.index, half.drawn.fraction(at));
        let lacks_depth = half.picture.is_some_and(|picture| picture.depth.is_empty());
        if lacks_depth && self.asked.is_none_or(|(half, place, _)| (half, place) != (index, at)) {
            self.asked = Some((index, at, Instant::now()));
            out.push(Command::Probe { half: index, at });
        }
    }

    /// The point of the surface at a place, if there is one there.
    pub(super) fn at(
        &mut self,
        half: &Half<'_>,
        at: Pos2,
        context: &Context,
        state: &State,
        out: &mut Commands,
    ) -> Result<Option<DVec3>, Awaited> {
        let fraction = half.drawn.fraction(at);
        let Some(picture) = half.picture else { return Ok(None) };
        if !picture.depth.is_empty() {
            return Ok(picture.point_at(fraction));
        }
        self.ask(half, at, out);
        if let Some(probed) = state.probed.filter(|probed| (probed.half, probed.at) == (half.index, fraction)) {
            return Ok(probed.point);
        }
        match self.asked.and_then(|(.., since)| PATIENCE.checked_sub(since.elapsed())) {
            Some(left) if state.stopped.is_none() => {
                self.is_awaited = true;
                context.request_repaint_after(left);
                Err(Awaited)
            }
            _ => {
                self.asked = None;
                Ok(None)
            }
        }
    }
}
