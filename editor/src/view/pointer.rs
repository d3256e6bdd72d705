//! What the mouse and the flying keys do in a half of the view.

use std::f64::consts::PI;

use egui::{Key, PointerButton, Pos2, Response, Ui, Vec2};
use glam::DVec3;
use vgeo_scene::{Camera, Lighting};

use super::gizmo::{Gizmo, Handle};
use super::grip::Grip;
use super::lens::Lens;
use super::{Half, ViewScratch, navigate};
use crate::command::{Command, Commands};
use crate::document::{Brush, Placement};
use crate::measuring::Job;
use crate::render::{Aim, Lines, Question};
use crate::state::{NOT_ON_A_PREVIEW, State};
use crate::viewing::Tool;

/// Points of drag for half a turn, and of scroll for a factor of e.
const HALF_TURN: f64 = 450.0;
const ZOOM_SCROLL: f64 = 280.0;
/// Points of drag from one touch of the brush to the next.
const BRUSH_SPACING: f32 = 14.0;
const FLYING_KEYS: [(Key, DVec3); 6] = [
    (Key::W, DVec3::NEG_Z),
    (Key::S, DVec3::Z),
    (Key::A, DVec3::NEG_X),
    (Key::D, DVec3::X),
    (Key::Q, DVec3::NEG_Y),
    (Key::E, DVec3::Y),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    Orbit(DVec3),
    Pan(DVec3),
    Fly,
    Light,
    Place,
    /// Where it last touched.
    Brush(Option<Pos2>),
    Handle(Handle),
}

impl Half<'_> {
    /// The `surface` under the pointer, or else the point there that is as deep as the target.
    fn grasp(&self, at: Pos2, surface: Option<DVec3>) -> DVec3 {
        surface.unwrap_or_else(|| self.live.beside(at, self.live.camera.target))
    }

    pub(super) fn hear(
        &self,
        ui: &Ui,
        response: &Response,
        state: &State,
        scratch: &mut ViewScratch,
        out: &mut Commands,
    ) {
        let (index, start): (usize, Camera) = (self.index, self.live.camera);
        let gizmo: Option<Gizmo> = Gizmo::of_selection(state, self.drawn);
        let (pointer, modifiers, scroll, pinch) =
            ui.input(|input| (input.pointer.clone(), input.modifiers, input.smooth_scroll_delta.y, input.zoom_delta()));
        if let Some(at) = response.hover_pos().filter(|_| !pointer.any_down() && !pointer.any_released()) {
            scratch.surface.ask(self, at, out);
        }
        if response.is_pointer_button_down_on()
            && scratch.gesture.is_none()
            && let Some(at) = pointer.press_origin()
            && let Ok(surface) = scratch.surface.at(self, at, ui.ctx(), state, out)
        {
            let gesture: Gesture = match gizmo.as_ref().and_then(|gizmo| gizmo.handle_at(at)) {
                _ if pointer.secondary_down() => Gesture::Fly,
                _ if pointer.middle_down() || modifiers.shift => Gesture::Pan(self.grasp(at, surface)),
                Some(handle) => Gesture::Handle(handle),
                None if state.viewing.tool == Tool::Light => Gesture::Light,
                None if state.viewing.tool == Tool::Place && state.primary().is_some() => Gesture::Place,
                None if state.viewing.tool == Tool::Brush => Gesture::Brush(None),
                None => Gesture::Orbit(surface.unwrap_or(start.target)),
            };
            if let (Gesture::Handle(handle), Some(gizmo)) = (gesture, gizmo) {
                scratch.grip = Some(Grip::new(gizmo, handle, at, state));
            }
            scratch.gesture = Some((index, gesture, at));
            out.view(move |viewing| viewing.active = index);
        }

        let mut camera: Camera = start;
        let mut on_handle: bool = false;
        if let Some((_, gesture, from)) = scratch.gesture.as_mut().filter(|(half, ..)| *half == index) {
            let drags: bool = response.dragged() || response.drag_stopped() || *gesture == Gesture::Fly;
            let to: Pos2 = pointer.latest_pos().filter(|_| drags).unwrap_or(*from);
            let from: Pos2 = std::mem::replace(from, to);
            let turn: [f64; 2] = [from.x - to.x, to.y - from.y].map(|points| f64::from(points) / HALF_TURN * PI);
            on_handle = matches!(gesture, Gesture::Handle(_));
            match *gesture {
                Gesture::Fly => {
                    camera = fly(
                        ui,
                        if from == to {
                            camera
                        } else {
                            navigate::orbit(camera, camera.eye, turn.map(|angle| angle / 2.0))
                        },
                    )
                }
                _ if from == to => {}
                Gesture::Orbit(about) => camera = navigate::orbit(navigate::focused(camera, about), about, turn),
                Gesture::Pan(held) => {
                    camera = navigate::shift(camera, self.live.beside(from, held) - self.live.beside(to, held))
                }
                Gesture::Light => self.aim_light(to, state, out),
                Gesture::Place => self.place(to, out),
                Gesture::Brush(last) if last.is_some_and(|last| last.distance(to) < BRUSH_SPACING) => {}
                Gesture::Brush(last) => {
                    let at = if last.is_some() { to } else { from };
                    self.brush(at, modifiers.command, state, out);
                    *gesture = Gesture::Brush(Some(at));
                }
                Gesture::Handle(_) => scratch.grip.iter_mut().for_each(|grip| grip.drag_to(to, state, out)),
            }
            scratch.gesture.take_if(|_| !pointer.any_down());
        }
        // The wipe's handle takes the hover, but not the wheel.
        let on_wipe: Option<Pos2> =
            pointer.hover_pos().filter(|_| state.viewing.comparing && response.contains_pointer());
        if let Some(at) = response.hover_pos().or(on_wipe) {
            scratch.zoom -= f64::from(scroll) / ZOOM_SCROLL + f64::from(pinch).ln();
            if scratch.zoom != 0.0
                && let Ok(surface) = scratch.surface.at(self, at, ui.ctx(), state, out)
            {
                camera = navigate::zoom(camera, self.grasp(at, surface), std::mem::take(&mut scratch.zoom).exp());
                scratch.zoomed = true;
            }
        }
        let clicked = response.interact_pointer_pos().filter(|_| response.clicked_by(PointerButton::Primary));
        if let Some(at) = clicked.filter(|_| !on_handle) {
            let pick = |aim: Aim| Command::Pick { half: index, at: self.drawn.fraction(at), aim };
            match state.viewing.tool {
                Tool::Measure | Tool::Note if state.sources.has_previews() => {
                    out.push(Command::Refuse(NOT_ON_A_PREVIEW.to_owned()))
                }
                Tool::Measure if self.closes_area(at, state) => out.push(Command::CloseArea),
                Tool::Measure | Tool::Note => out.push(pick(Aim::Pin)),
                Tool::Brush => self.brush(at, modifiers.command, state, out),
                Tool::Cut => out.push(pick(Aim::Cut)),
                Tool::Place if state.primary().is_some() => self.place(at, out),
                _ => self.click(at, modifiers.command || modifiers.shift, state, out),
            }
            out.view(move |viewing| viewing.active = index);
        }
        if camera != start {
            out.view(move |viewing| {
                viewing.active = index;
                viewing.playhead.iter_mut().for_each(|head| head.playing = false);
                viewing.walk = None;
                viewing.look_through(camera);
            });
        }
    }

    fn place(&self, at: Pos2, out: &mut Commands) {
        let (origin, direction) = self.drawn.ray(at);
        out.push(Command::Place(Placement::At { origin, direction }));
    }

    fn brush(&self, at: Pos2, is_reversed: bool, state: &State, out: &mut Commands) {
        let ((origin, direction), own) = (self.drawn.ray(at), state.viewing.brush);
        out.push(Command::Place(Placement::Brush {
            origin,
            direction,
            brush: Brush { fills: own.fills != is_reversed, ..own },
        }));
    }

    /// Whether a click is on the first or the last of three or more points.
    fn closes_area(&self, at: Pos2, state: &State) -> bool {
        let [first, _, .., last] = &state.viewing.draft[..] else { return false };
        [first, last]
            .into_iter()
            .filter_map(|pin| self.drawn.point(state.shown_place(pin)?))
            .any(|it| it.distance(at) < 8.0)
    }

    fn click(&self, at: Pos2, extend: bool, state: &State, out: &mut Commands) {
        let half: usize = self.index;
        let is_hit = |eye: DVec3| self.drawn.point(eye).is_some_and(|shown| shown.distance(at) < 10.0);
        let camera: Option<usize> = state.document().cameras.iter().position(|named| is_hit(named.camera.eye));
        match (state.viewing.tool, camera.filter(|_| state.viewing.lines.contains(&Lines::Frusta))) {
            (Tool::Light, _) => self.aim_light(at, state, out),
            (Tool::Explain, _) => out.measure(Job::Explain(Question::At(self.drawn.fraction(at)))),
            (_, Some(index)) => out.view(move |viewing| viewing.select_camera(index)),
            (_, None) => {
                let aim = if extend { Aim::Extend } else { Aim::Select };
                out.push(Command::Pick { half, at: self.drawn.fraction(at), aim });
                // Culling is frozen, and an audit's map is shown, in order to ask what happened.
                let is_on_map = state.findings.audited.as_ref().is_some_and(|audited| audited.shown(state).is_some());
                if is_on_map || state.viewing.frozen_culling.is_some() {
                    out.measure(Job::Explain(Question::At(self.drawn.fraction(at))));
                }
            }
        }
    }

    /// The view is a dome of directions: head-on at its middle, and grazing at the largest circle that fits in it.
    fn aim_light(&self, at: Pos2, state: &State, out: &mut Commands) {
        let Lens { rect, basis, .. } = self.live;
        let offset: Vec2 = (at - rect.center()) / (rect.size().min_elem() / 2.0);
        let (tilt, towards): (f64, Vec2) =
            (f64::from(offset.length().min(1.0)) * 88_f64.to_radians(), offset.normalized());
        let seen = DVec3::new(f64::from(towards.x) * tilt.sin(), f64::from(-towards.y) * tilt.sin(), tilt.cos());
        let light: DVec3 = if state.document().settings.shade_lighting == Lighting::Sun { basis * seen } else { seen };
        if let Some(Ok(panorama)) = state.document().panorama.as_ref().map(|it| &it.light) {
            let (own, wanted) = (panorama.light.as_dvec3(), basis * seen);
            let turn = ((wanted.x.atan2(wanted.z) - own.x.atan2(own.z)).to_degrees() + 180.0).rem_euclid(360.0) - 180.0;
            return out.set("shade.environment_turn", turn.round());
        }
        out.edit("Move the light", move |document| {
            document.settings.shade_light_azimuth = light.x.atan2(light.z).to_degrees().round() as f32;
            document.settings.shade_light_elevation = light.y.clamp(-1.0, 1.0).asin().to_degrees().round() as f32;
        });
    }
}

/// Flies the distance to the target in a second, or four times that with Shift.
fn fly(ui: &Ui, camera: Camera) -> Camera {
    let step: DVec3 = ui.input(|input| {
        let way: DVec3 = FLYING_KEYS.iter().filter(|(key, _)| input.key_down(*key)).map(|(_, way)| *way).sum();
        way * f64::from(input.stable_dt.min(0.2)) * if input.modifiers.shift { 4.0 } else { 1.0 }
    });
    navigate::shift(camera, camera.basis() * step * camera.eye.distance(camera.target))
}
