//! What side b draws in place of the document.

use std::sync::Arc;

use vgeo_container::Location;
use vgeo_scene::{Model, Object};

use crate::document::{Document, Sources};
use crate::state::{State, file_name};

#[derive(Clone)]
pub struct OtherInput {
    pub name: Location,
    pub document: Arc<Document>,
    pub sources: Sources,
    swap: Option<Swap>,
}

/// Side b is side a's scene, with one source in the place of another.
#[derive(Clone)]
struct Swap {
    old: String,
    new: String,
    /// What side a was when side b was last made from it.
    made_from: Option<(Arc<Document>, Sources)>,
}

impl OtherInput {
    /// One that is drawn as it is.
    pub fn scene(name: Location, document: Arc<Document>, sources: Sources) -> Self {
        Self { name, document, sources, swap: None }
    }

    /// Makes its one model stand in for one of side a's, if it can tell which. Says whether it does.
    pub fn stand_in(&mut self, state: &State) -> bool {
        let Some((_, Object { source: new, .. })) = self.document.objects.iter().next() else { return false };
        let Some(model) = self.sources.own(new) else { return false };
        let stem = |source: &str| file_name(source).split('.').next().map(str::to_lowercase);
        let is_alike = |old: &Model| old.terrain().is_some() == model.terrain().is_some();
        let objects = state.document().objects.iter().map(|(_, object)| &object.source);
        let mut known: Vec<_> = objects.filter(|old| state.sources.own(old).is_some_and(is_alike)).collect();
        known.sort_unstable();
        known.dedup();
        let selected = state.primary().map(|(_, object)| &object.source);
        let signs: [&dyn Fn(&String) -> bool; 4] = [
            &|_| known.len() == 1,
            &|old| state.sources.own(old).is_some_and(|it| it.content_hash() == model.content_hash()),
            &|old| stem(old) == stem(new),
            &|old| selected == Some(old),
        ];
        let old = signs.iter().find_map(|sign| known.iter().copied().find(|old| sign(old)));
        self.swap = old.map(|old| Swap { old: old.clone(), new: new.clone(), made_from: None });
        self.follow(state.document(), &state.sources);
        self.swap.is_some()
    }

    /// Whether it has side a's objects, under their keys.
    pub fn follows_a(&self) -> bool {
        self.swap.is_some()
    }

    /// Takes on side a's edits, if it stands in.
    pub fn follow(&mut self, document: &Arc<Document>, sources: &Sources) {
        let Some(Swap { old, new, made_from }) = &mut self.swap else { return };
        if made_from.as_ref().is_some_and(|(known, of)| Arc::ptr_eq(known, document) && of == sources) {
            return;
        }
        let Some(model) = self.sources.own(new).cloned() else { return };
        if made_from.as_ref().is_none_or(|(_, of)| of != sources) {
            self.sources = sources.clone();
            self.sources.set(new, model);
        }
        let mut swapped = Document::clone(document);
        let keys = document.objects.iter().filter(|(_, object)| object.source == *old).map(|(key, _)| key).collect();
        swapped.each(&keys, |object| object.source.clone_from(new));
        (self.document, *made_from) = (Arc::new(swapped), Some((document.clone(), sources.clone())));
    }
}
