//! Edits the terrain that the brush has touched.

use std::sync::Arc;

use vgeo_scene::{Edits, Model};

use super::editing::edit;
use super::jobs::{Jobs, Message};
use crate::document::{Brush, Key, Touch};
use crate::state::{Severity, State};
use crate::ui::sentence;

pub fn apply(state: &mut State, jobs: &mut Jobs, brush: Brush, touched: Option<(Key, Touch)>) {
    let Some((key, touch)) = touched else {
        return state.refuse("The brush needs a terrain or a block volume under it.");
    };
    let Some(object) = state.document().objects.get(key) else { return };
    let Some(terrain) = state.sources.get(&object.source).and_then(Model::terrain).cloned() else { return };
    let mut edits = Edits::clone(&object.edits.clone().unwrap_or_default());
    let label = match (terrain.cell_size(), brush.fills) {
        (None, false) => "Carve",
        (None, true) => "Fill",
        (_, false) => "Remove blocks",
        (_, true) => "Place blocks",
    };
    let stroke = match brush.apply(&terrain, &mut edits, touch) {
        Ok(stroke) => stroke,
        Err(why) => return state.refuse(format!("{label} was refused: {why}")),
    };
    let edits = Arc::new(edits);
    let kept = Some(edits.clone()).filter(|edits| **edits != Edits::default());
    if edit(state, label, |document| _ = document.objects.get_mut(key).map(|object| object.edits = kept)) {
        jobs.spawn(move || {
            Some(Message::Say(Severity::Warning, sentence(terrain.blocked_routes(&edits, stroke.bounds()).first()?)))
        });
    }
}
