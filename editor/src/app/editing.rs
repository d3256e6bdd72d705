//! The one way in which the document changes.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use crate::command::MemberEdit;
use crate::document::{Document, Key, Member};
use crate::state::State;

/// Makes an edit unless its result could not be drawn or saved, and selects the objects that it adds.
pub fn edit(state: &mut State, label: &str, edit: impl FnOnce(&mut Document)) -> bool {
    let before = state.document().clone();
    let mut after = Document::clone(&before);
    edit(&mut after);
    if after.objects.len() != before.objects.len() {
        after.follow_defaults();
    }
    if let Err(why) = after.check(&before, &state.sources) {
        state.refuse(format!("{label} was refused: {why}"));
        return false;
    }
    if after != *before {
        state.forget_refusal();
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

/// Edits one instance. What pointed at it follows it out of its grid.
pub fn edit_member(state: &mut State, label: &str, old: Member, change: MemberEdit) {
    let (sources, mut new) = (state.sources.clone(), old);
    let before = state.document().clone();
    let Some((_, container)) = old.find(&before, &sources) else { return };
    let is_made = edit(state, label, |document| {
        new = document.detach(old);
        _ = document.objects.get_mut(new.key).map(|object| change(object, container));
    });
    if is_made && new != old && new.find(state.document(), &sources).is_some() {
        state.viewing.select_member(new);
        if state.viewing.isolated_member == Some(old) {
            (state.viewing.isolated, state.viewing.isolated_member) =
                (Some(state.viewing.selection.clone()), Some(new));
        }
        if state.primary().is_some_and(|(_, object)| sources.parts(object) == 1) {
            (state.viewing.member, state.viewing.isolated_member) = (None, None);
        }
        if let Some(inspection) =
            state.inspection.as_mut().and_then(Arc::get_mut).filter(|it| it.subject.member() == Some(old))
        {
            (inspection.subject.key, inspection.subject.copy) = (new.key, new.copy);
        }
    }
}

/// Scales the selection, or else everything, so that a measurement has a length. The view keeps its picture.
pub fn rescale(state: &mut State, gauge: usize, length: f64) {
    let document = state.document().clone();
    let Some(pins) = document.annotations.gauges.get(gauge).map(|gauge| &gauge.points) else { return };
    let places: Vec<_> =
        pins.iter().filter_map(|pin| document.place_of(pin, &state.sources, state.viewing.seconds)).collect();
    let keys = state.selection_or_all();
    if !pins.iter().all(|pin| keys.contains(&Key(pin.object))) {
        return state.refuse("That length is not of the selection. Select its object, or nothing to scale everything.");
    }
    let factor = length / places[0].distance(places[1]);
    if !(factor.is_normal() && factor > 0.0) {
        return state.refuse("A true length must be above 0, and so must the one that was measured.");
    }
    let about = if keys.len() == document.objects.len() { DVec3::ZERO } else { places[0] };
    let by = DAffine3::from_translation(about * (1.0 - factor)) * DAffine3::from_scale(DVec3::splat(factor));
    if edit(state, "Scale to a length", |document| document.enlarge(&keys, by)) {
        state.viewing.look_through(state.viewing.camera().carried(by));
    }
}

/// Drops whatever pointed at something that `before` had and the document now lacks.
pub fn forget_what_is_gone(state: &mut State, before: &Document) {
    let now = state.document().clone();
    let viewing = &mut state.viewing;
    if now.objects.len() < before.objects.len() {
        Arc::make_mut(&mut viewing.selection).retain(|&key| now.objects.get(key).is_some());
        viewing.isolated.take_if(|shown| shown.iter().all(|&key| now.objects.get(key).is_none()));
    }
    viewing.member.take_if(|member| member.find(&now, &state.sources).is_none());
    viewing.isolated_member.take_if(|_| viewing.isolated.is_none());
    viewing.draft.retain(|pin| now.objects.get(Key(pin.object)).is_some());
    viewing.selected_camera.take_if(|_| now.cameras.len() < before.cameras.len());
    viewing.playhead.take_if(|_| now.paths.len() < before.paths.len());
}
