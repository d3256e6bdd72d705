//! Asks the render thread, which has the world, where the selection would stand or the brush would touch, and puts the selection there.

use std::collections::HashSet;

use vgeo_scene::Object;

use super::drawing::Drawing;
use super::editing::edit;
use crate::document::{Placed, Placement, Placing, Standing, name_of, unused_name};
use crate::render::Ask;
use crate::state::{NOT_ON_A_PREVIEW, Severity, State};

/// One question is open at a time, so that a drag does not queue behind itself.
#[derive(Default)]
pub struct Placer {
    is_waiting: bool,
    next: Option<Placement>,
}

impl Placer {
    pub fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    pub fn ask(&mut self, state: &mut State, drawing: &Drawing, placement: Placement) {
        if self.is_waiting {
            return self.next = Some(placement);
        }
        if let Placement::Brush { origin, direction, brush } = placement {
            self.is_waiting = state.stopped.is_none();
            return drawing.ask(Ask::Touch { origin, direction, brush });
        }
        let models = state.selected().filter(|(_, object)| object.terrain.is_none() && state.viewing.member.is_none());
        let objects = models.filter_map(|(key, object)| {
            Some(Standing { key, object: object.clone(), bounds: state.sources.get(&object.source)?.bounds(None) })
        });
        let (objects, seed): (Vec<_>, _) = (objects.collect(), state.document().objects.next_key().0 as u64);
        if objects.is_empty() {
            return state.refuse("Select the models to place first: whole objects, and no terrain.");
        }
        if state.sources.has_previews() {
            return state.refuse(NOT_ON_A_PREVIEW);
        }
        self.is_waiting = state.stopped.is_none();
        drawing.ask(Ask::Place(Placing { placement, objects, leans: state.viewing.leans, seed }));
    }

    pub fn take(&mut self, state: &mut State, drawing: &Drawing, placed: Result<Placed, String>) {
        if !std::mem::take(&mut self.is_waiting) {
            return;
        }
        let Placed { label, moved, added, shortfall } = placed.map_err(|why| state.refuse(why)).unwrap_or_default();
        edit(state, label, |document| {
            for Standing { key, object: new, .. } in moved {
                _ = document.objects.get_mut(key).map(|it| (it.position, it.rotation) = (new.position, new.rotation));
            }
            let mut names: HashSet<_> =
                document.objects.iter().filter(|_| !added.is_empty()).map(|(_, it)| it.name.clone()).collect();
            for object in added {
                let name = unused_name(&name_of(&object), |name| names.contains(name));
                names.insert(name.clone());
                document.objects.push(Object { name, ..object });
            }
        });
        shortfall.into_iter().for_each(|text| state.say(Severity::Warning, text));
        self.next.take().into_iter().for_each(|placement| self.ask(state, drawing, placement));
    }
}
