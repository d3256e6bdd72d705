//! The one way in which the document changes.

use std::sync::Arc;

use crate::document::{Document, Key};
use crate::state::{Severity, State};

/// Makes an edit unless its result could not be drawn or saved, and selects the objects that it adds.
pub fn edit(state: &mut State, label: &str, edit: impl FnOnce(&mut Document)) -> bool {
    let before = state.document().clone();
    let mut after = Document::clone(&before);
    edit(&mut after);
    if after.objects.len() != before.objects.len() {
        after.follow_defaults();
    }
    if let Err(why) = after.check(&before, &state.sources) {
        state.say(Severity::Error, format!("{label} was refused: {why}"));
        return false;
    }
    if after != *before {
        let added = before.objects.next_key().0..after.objects.next_key().0;
        state.history.push(label, Arc::new(after), state.dragging);
        if !added.is_empty() {
            let viewing = &mut state.viewing;
            viewing.isolated.iter_mut().for_each(|shown| Arc::make_mut(shown).extend(added.clone().map(Key)));
            viewing.select(added.map(Key));
        }
        forget_what_is_gone(state, &before);
    }
    true
}

/// Drops whatever pointed at something that `before` had and the document now lacks.
pub fn forget_what_is_gone(state: &mut State, before: &Document) {
    let now = state.document().clone();
    let viewing = &mut state.viewing;
    if now.objects.len() < before.objects.len() {
        Arc::make_mut(&mut viewing.selection).retain(|&key| now.objects.get(key).is_some());
        viewing.isolated.take_if(|shown| shown.iter().all(|&key| now.objects.get(key).is_none()));
    }
    viewing.selected_camera.take_if(|_| now.cameras.len() < before.cameras.len());
    viewing.playhead.take_if(|_| now.paths.len() < before.paths.len());
}
