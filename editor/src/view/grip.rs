//! A drag of a gizmo's handle. It is measured from where it began, so that it can snap.

use std::sync::Arc;

use egui::Pos2;
use glam::DVec3;

use super::gizmo::{Gizmo, Handle};
use crate::command::Commands;
use crate::document::{Change, Key};
use crate::state::State;

pub struct Grip {
    gizmo: Gizmo,
    handle: Handle,
    pressed_at: Pos2,
    /// Of each selected object.
    pivots: Arc<[(Key, DVec3)]>,
    /// What a move brings onto the grid.
    position: DVec3,
    done: Option<Change>,
}

impl Grip {
    pub fn new(gizmo: Gizmo, handle: Handle, pressed_at: Pos2, state: &State) -> Self {
        let shared = state.shared_pivot();
        let pivots =
            state.selected().map(|(key, object)| (key, shared.unwrap_or_else(|| state.pivot_of(object)))).collect();
        let whole = state.primary().filter(|_| state.viewing.member.is_none());
        Self { gizmo, handle, pressed_at, pivots, position: whole.map_or(gizmo.pivot, |it| it.1.position), done: None }
    }

    pub fn drag_to(&mut self, at: Pos2, state: &State, out: &mut Commands) {
        let whole = self
            .gizmo
            .dragged(self.handle, self.pressed_at, at)
            .map(|it| it.snapped(state.viewing.snap, self.position));
        let Some(whole) = whole.filter(|&whole| Some(whole) != self.done) else { return };
        let (change, seconds) = (whole.after(self.done.replace(whole)), state.viewing.seconds);
        if let Some(member) = state.viewing.member {
            let about = self.gizmo.pivot;
            return out.edit_member(change.label(), member, move |object, container| match container.part_count() {
                1 => change.apply(object, about),
                _ => change.apply_to_part(
                    object,
                    container,
                    member.part,
                    object.world_from_model(seconds).matrix3.inverse(),
                ),
            });
        }
        let (pivots, camera) = (self.pivots.clone(), state.viewing.selected_camera);
        out.edit(change.label(), move |document| {
            pivots.iter().for_each(|&(key, about)| _ = document.objects.get_mut(key).map(|it| change.apply(it, about)));
            if let Some(named) = camera.and_then(|index| document.cameras.get_mut(index)) {
                change.apply_to_camera(&mut named.camera);
            }
        });
    }
}
