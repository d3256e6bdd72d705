//! What each action does.

use std::collections::BTreeSet;
use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use vgeo_scene::{Camera, DEMO};

use super::Editor;
use crate::action::Action;
use crate::document::{Document, Key, Sources};
use crate::measuring::Job;
use crate::render::Lines;
use crate::state::{Dialog, Next, Severity};
use crate::view::navigate;
use crate::viewing::Viewing;

impl Editor {
    pub(super) fn perform(&mut self, action: Action) {
        let selection: Arc<BTreeSet<Key>> = self.state.viewing.selection.clone();
        let (camera, before): (Camera, Arc<Document>) = (self.state.viewing.camera(), self.state.document().clone());
        let viewing: &mut Viewing = &mut self.state.viewing;
        match action {
            Action::New => self.once_saved(Next::Show(Arc::default())),
            Action::Open => self.show_dialog(Some(Dialog::Open)),
            Action::Add => self.show_dialog(Some(Dialog::Add)),
            Action::OpenDemo => self.open(vec![DEMO.to_owned()], None),
            Action::OpenDemoScene => self.open(vec![vgeo_measure::DEMO_SCENE.to_owned()], None),
            Action::WalkRoute => self.walk_route(),
            Action::Save => self.save(Next::Nothing),
            Action::SaveAs => self.show_dialog(Some(Dialog::SaveAs(Next::Nothing))),
            Action::CopyCommand => self.copy_command(),
            Action::Quit => self.once_saved(Next::Quit),
            Action::Help => self.show_dialog(Some(Dialog::Help)),

            Action::Undo => self.state.history.undo(),
            Action::Redo => self.state.history.redo(),
            Action::Duplicate => {
                let width: f64 = self.state.selection_bounds().map_or(0.0, |[min, max]| max.x - min.x);
                self.edit(action.label(), |document| document.duplicate(&selection, DVec3::X * width * 1.1));
            }
            Action::MakeGrid => {
                let sources: Sources = self.state.sources.clone();
                self.edit(action.label(), |document| document.make_grid(&selection, &sources));
            }
            Action::Upright => self.stand_upright(),
            Action::Delete => {
                let named = viewing.selected_camera.and_then(|index| before.cameras.get(index));
                self.edit(action.label(), |document| {
                    named.inspect(|named| document.remove_camera(&named.name));
                    selection.iter().for_each(|&key| document.objects.remove(key));
                });
            }
            Action::Hide => {
                let hidden: bool = self.state.primary().is_some_and(|(_, object)| !object.hidden);
                self.edit(action.label(), |document| document.each(&selection, |object| object.hidden = hidden));
            }
            Action::Isolate => viewing.isolated = viewing.isolated.is_none().then_some(selection),
            Action::Deselect => {
                viewing.select([]);
                viewing.walk = None;
                (self.state.inspection, self.state.banner) = (None, None);
            }

            Action::FrameSelection => self.frame_box(self.state.selection_bounds().or_else(|| self.shown_bounds())),
            Action::FrameAll => self.frame_box(self.shown_bounds()),
            Action::Front => viewing.look_through(navigate::from_side(camera, DVec3::Z)),
            Action::Back => viewing.look_through(navigate::from_side(camera, DVec3::NEG_Z)),
            Action::Right => viewing.look_through(navigate::from_side(camera, DVec3::X)),
            Action::Left => viewing.look_through(navigate::from_side(camera, DVec3::NEG_X)),
            Action::Top => viewing.look_through(navigate::from_side(camera, DVec3::Y)),
            Action::Bottom => viewing.look_through(navigate::from_side(camera, DVec3::NEG_Y)),
            Action::Orthographic => viewing.look_through(navigate::with_other_lens(camera)),
            Action::SaveCamera => {
                let mut name: String = String::new();
                self.edit(action.label(), |document| name = document.add_camera("camera 1", camera));
                self.state.say(Severity::Note, format!("Kept this view as '{name}'."));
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
            | Action::MeasureTool
            | Action::ExplainTool
            | Action::LightTool => viewing.tool = action.tool().unwrap_or(viewing.tool),
            Action::Compare => self.measure(Job::Compare),
            Action::Audit => self.measure(Job::Audit),
            Action::Capture => self.measure(Job::Capture),
            Action::Restart => self.restart_renderer(),
            Action::Animate => viewing.animating ^= true,
        }
        self.forget_what_is_gone(&before);
    }

    pub(super) fn frame_box(&mut self, bounds: Option<[DVec3; 2]>) {
        if let Some(bounds) = bounds {
            self.state.viewing.look_through(self.state.viewing.camera().framed(bounds, self.state.aspect()));
        }
    }

    /// The box round the objects that are not hidden by their eye, their layer, isolation or their category.
    fn shown_bounds(&self) -> Option<[DVec3; 2]> {
        let (document, viewing): (&Document, &Viewing) = (self.state.document(), &self.state.viewing);
        let shown = document.objects.iter().filter(|(key, object)| {
            viewing.isolated.as_ref().map_or(!object.hidden, |shown| shown.contains(key))
                && !document.hides_layer_of(object)
                && object.category & viewing.categories != 0
        });
        self.state.sources.bounds_of(shown, viewing.seconds)
    }

    /// Turns each object about its origin. A whole scene could swing out of sight, so its centre is kept in place.
    fn stand_upright(&mut self) {
        let before: Arc<Document> = self.state.document().clone();
        let everything = || Arc::new(before.objects.iter().map(|(key, _)| key).collect());
        let keys: Arc<BTreeSet<Key>> =
            self.state.primary().map_or_else(everything, |_| self.state.viewing.selection.clone());
        let turn: DQuat = DQuat::from_rotation_x(-FRAC_PI_2);
        let (sources, seconds): (Sources, f64) = (self.state.sources.clone(), self.state.viewing.seconds);
        let centre = |document: &Document| {
            sources.bounds_of(document.objects.iter(), seconds).map_or(DVec3::ZERO, |[min, max]| min.midpoint(max))
        };
        self.edit(Action::Upright.label(), |document| {
            document.each(&keys, |object| object.rotation *= turn);
            if keys.len() == before.objects.len() {
                let back: DVec3 = centre(&before) - centre(document);
                document.each(&keys, |object| object.position += back);
            }
        });
    }
}
