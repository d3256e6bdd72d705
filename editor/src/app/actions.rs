//! What each action does.

use std::collections::BTreeSet;
use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use vgeo_scene::{Camera, DEMO};

use super::editing::{edit, forget_what_is_gone};
use crate::action::Action;
use crate::command::{Command, Commands};
use crate::document::{Document, Key, Placement, Sources};
use crate::measuring::Job;
use crate::panels::Pane;
use crate::render::Lines;
use crate::state::{Dialog, Next, Severity, State};
use crate::view::navigate;
use crate::viewing::Viewing;

/// These take a size, or a point to turn about, from the camera's target.
const NEED_A_TARGET: [Action; 12] = {
    use Action::*;
    [Front, Back, Right, Left, Top, Bottom, Orthographic, SaveCamera, Split, FreezeCut, FreezeCulling, FreezeLod]
};

pub fn perform(state: &mut State, action: Action, out: &mut Commands) {
    let selection: Arc<BTreeSet<Key>> = state.viewing.selection.clone();
    if NEED_A_TARGET.contains(&action) {
        state.viewing.look_through(navigate::refocused(state));
    }
    if matches!(action, Action::Undo | Action::Redo) {
        state.forget_refusal();
    }
    let (camera, before): (Camera, Arc<Document>) = (state.viewing.camera(), state.document().clone());
    let viewing: &mut Viewing = &mut state.viewing;
    match action {
        Action::New => out.push(Command::OnceSaved(Next::Show(Arc::default()))),
        Action::Open => out.push(Command::Dialog(Some(Dialog::Open))),
        Action::Add => out.push(Command::Dialog(Some(Dialog::Add))),
        Action::OpenDemo => out.push(Command::Open(vec![DEMO.to_owned()])),
        Action::OpenDemoScene => out.push(Command::Open(vec![vgeo_measure::DEMO_SCENE.to_owned()])),
        Action::WalkRoute => out.push(Command::WalkRoute),
        Action::Save => out.push(Command::Save(Next::Nothing)),
        Action::SaveAs => out.push(Command::Dialog(Some(Dialog::SaveAs(Next::Nothing)))),
        Action::CopyCommand => out.push(Command::Copy),
        Action::Quit => out.push(Command::OnceSaved(Next::Quit)),
        Action::Help => out.push(Command::Dialog(Some(Dialog::Help))),

        Action::Undo => state.history.undo(),
        Action::Redo => state.history.redo(),
        Action::Duplicate => {
            let width: f64 = state.selection_bounds().map_or(0.0, |[min, max]| max.x - min.x);
            edit(state, action.label(), |document| document.duplicate(&selection, DVec3::X * width * 1.1));
        }
        Action::MakeGrid => {
            let sources: Sources = state.sources.clone();
            edit(state, action.label(), |document| document.make_grid(&selection, &sources));
        }
        Action::Upright => stand_upright(state),
        Action::Drop => out.push(Command::Place(Placement::Drop)),
        Action::Scatter => out.push(Command::Place(Placement::Scatter(viewing.scatter))),
        Action::Lock => {
            let locked = state.primary().is_some_and(|(_, object)| !object.locked);
            edit(state, if locked { "Lock" } else { "Unlock" }, |document| {
                document.each(&selection, |it| it.locked = locked)
            });
        }
        Action::Snap => viewing.snap.is_on ^= true,
        Action::Delete => {
            let named = viewing.selected_camera.and_then(|index| before.cameras.get(index));
            edit(state, action.label(), |document| {
                named.inspect(|named| document.remove_camera(&named.name));
                document.remove_objects(&selection);
            });
        }
        Action::Hide => match viewing.member {
            Some(member) => {
                let found = member.find(&before, &state.sources);
                found
                    .into_iter()
                    .for_each(|(object, container)| out.hide_member(member, !member.is_hidden(object, container)));
            }
            None => {
                let hidden: bool = state.primary().is_some_and(|(_, object)| !object.hidden);
                edit(state, action.label(), |document| document.each(&selection, |object| object.hidden = hidden));
            }
        },
        Action::Isolate => {
            viewing.isolated = viewing.isolated.is_none().then_some(selection);
            viewing.isolated_member = viewing.member;
        }
        Action::Deselect if state.history.cancel_drag() => {}
        Action::Deselect => {
            viewing.select([]);
            (viewing.walk, viewing.draft) = (None, Vec::new());
            (state.inspection, state.banner) = (None, None);
        }

        Action::FrameSelection => frame_box(state, state.selection_bounds().or_else(|| shown_bounds(state))),
        Action::FrameAll => frame_box(state, shown_bounds(state)),
        Action::Front => viewing.look_through(navigate::from_side(camera, DVec3::Z)),
        Action::Back => viewing.look_through(navigate::from_side(camera, DVec3::NEG_Z)),
        Action::Right => viewing.look_through(navigate::from_side(camera, DVec3::X)),
        Action::Left => viewing.look_through(navigate::from_side(camera, DVec3::NEG_X)),
        Action::Top => viewing.look_through(navigate::from_side(camera, DVec3::Y)),
        Action::Bottom => viewing.look_through(navigate::from_side(camera, DVec3::NEG_Y)),
        Action::Orthographic => viewing.look_through(navigate::with_other_lens(camera)),
        Action::SaveCamera => {
            let mut name: String = String::new();
            edit(state, action.label(), |document| name = document.add_camera("camera 1", camera));
            state.say(Severity::Note, format!("Kept this view as '{name}'."));
        }
        Action::Split => {
            let other: Camera = navigate::orbit(camera, camera.target, [FRAC_PI_2, 0.0]);
            (viewing.split, viewing.active, viewing.cameras) = (!viewing.split, 0, [camera, other]);
            viewing.comparing = false;
        }
        Action::FreezeCut => {
            let frozen: Option<Camera> = (!action.is_on(viewing)).then_some(camera);
            (viewing.frozen_culling, viewing.frozen_lod) = (frozen, frozen);
            viewing.lines.insert(Lines::Frusta);
        }
        Action::FreezeCulling | Action::FreezeLod => {
            let frozen =
                if action == Action::FreezeLod { &mut viewing.frozen_lod } else { &mut viewing.frozen_culling };
            *frozen = frozen.is_none().then_some(camera);
            viewing.lines.insert(Lines::Frusta);
        }
        Action::FreezeStreaming => viewing.frozen_streaming ^= true,

        Action::SelectTool
        | Action::MoveTool
        | Action::TurnTool
        | Action::ScaleTool
        | Action::PlaceTool
        | Action::BrushTool
        | Action::MeasureTool
        | Action::NoteTool
        | Action::CutTool
        | Action::ExplainTool
        | Action::LightTool => {
            viewing.tool = action.tool().unwrap_or(viewing.tool);
            viewing.draft.retain(|_| action == Action::MeasureTool);
            let pane = [
                (Action::MeasureTool, Pane::Measure),
                (Action::CutTool, Pane::Sections),
                (Action::PlaceTool, Pane::Place),
                (Action::BrushTool, Pane::Brush),
            ];
            out.0.extend(pane.into_iter().filter(|it| it.0 == action).map(|it| Command::Reveal(it.1)));
        }
        Action::Compare => out.measure(Job::Compare),
        Action::Audit => out.measure(Job::Audit),
        Action::Capture => out.measure(Job::Capture),
        Action::Restart => out.push(Command::RestartRenderer),
        Action::Animate => viewing.animating ^= true,
    }
    forget_what_is_gone(state, &before);
}

pub fn frame_box(state: &mut State, bounds: Option<[DVec3; 2]>) {
    if let Some(bounds) = bounds {
        state.viewing.look_through(state.viewing.camera().framed(bounds, state.aspect()));
    }
}

fn shown_bounds(state: &State) -> Option<[DVec3; 2]> {
    let (document, seconds) = (state.document(), state.viewing.seconds);
    let alone = state.viewing.isolated_member.and_then(|only| only.bounds(document, &state.sources, seconds));
    let shown = document.objects.iter().filter(|&(key, object)| state.shows(key, object));
    alone.or_else(|| state.sources.bounds_of(shown, seconds))
}

/// Turns each object about its origin. A whole scene could swing out of sight, so its centre is kept in place.
fn stand_upright(state: &mut State) {
    let before: Arc<Document> = state.document().clone();
    let keys = state.selection_or_all();
    let turn: DQuat = DQuat::from_rotation_x(-FRAC_PI_2);
    let (sources, seconds): (Sources, f64) = (state.sources.clone(), state.viewing.seconds);
    let centre = |document: &Document| {
        sources.bounds_of(document.objects.iter(), seconds).map_or(DVec3::ZERO, |[min, max]| min.midpoint(max))
    };
    edit(state, Action::Upright.label(), |document| {
        document.each(&keys, |object| object.rotation *= turn);
        if keys.len() == before.objects.len() {
            let back: DVec3 = centre(&before) - centre(document);
            document.each(&keys, |object| object.position += back);
        }
    });
}
