//! Handles that move, turn and scale.

use std::f64::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2};
use glam::{DQuat, DVec3};

use super::lens::Lens;
use crate::document::Change;
use crate::state::State;
use crate::ui::AXES;
use crate::viewing::Tool;

/// The length of an arm, and how near the pointer must come to a handle, in points.
const ARM: f64 = 80.0;
const REACH: f32 = 9.0;
const RING_STEPS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    Axis(usize),
    Middle,
}

#[derive(Clone, Copy)]
pub struct Gizmo {
    lens: Lens,
    tool: Tool,
    pub pivot: DVec3,
    centre: Pos2,
    axes: [DVec3; 3],
}

impl Gizmo {
    /// At the selected camera's eye, or the pivot of the first selected object. What is locked has none.
    pub fn of_selection(state: &State, lens: Lens) -> Option<Self> {
        let tool: Tool =
            Some(state.viewing.tool).filter(|tool| matches!(tool, Tool::Move | Tool::Turn | Tool::Scale))?;
        let (pivot, rotation): (DVec3, DQuat) = match state.viewing.selected_camera {
            Some(index) => (state.document().cameras.get(index)?.camera.eye, DQuat::IDENTITY),
            None => {
                let (_, object) = state.primary().filter(|_| state.selected().all(|(_, object)| !object.locked))?;
                let member = state.viewing.member.and_then(|member| member.find(state.document(), &state.sources));
                if tool == Tool::Scale && member.is_some_and(|(_, container)| container.part_count() > 1) {
                    return None;
                }
                (state.shared_pivot().unwrap_or_else(|| state.pivot_of(object)), object.rotation.normalize())
            }
        };
        let axes: [DVec3; 3] = DVec3::AXES.map(|axis| if tool == Tool::Scale { rotation * axis } else { axis });
        Some(Self { lens, tool, pivot, centre: lens.point(pivot)?, axes })
    }

    /// An axis's arm or ring on the screen. An arm that points at the eye has none, as it could not be dragged.
    fn outline(&self, axis: usize) -> Vec<Pos2> {
        let arm: f64 = self.lens.unit_at(self.pivot) * ARM;
        if self.tool == Tool::Turn {
            let [first, second]: [DVec3; 2] = [1, 2].map(|step| self.axes[(axis + step) % 3] * arm);
            let angles = (0..=RING_STEPS).map(|step| step as f64 / RING_STEPS as f64 * TAU);
            return angles
                .filter_map(|angle| self.lens.point(self.pivot + first * angle.cos() + second * angle.sin()))
                .collect();
        }
        let tip: Option<Pos2> = self.lens.point(self.pivot + self.axes[axis] * arm);
        tip.filter(|tip| tip.distance(self.centre) > 1.5 * REACH).map_or(Vec::new(), |tip| vec![self.centre, tip])
    }

    pub fn handle_at(&self, at: Pos2) -> Option<Handle> {
        if self.tool != Tool::Turn && at.distance(self.centre) <= REACH {
            return Some(Handle::Middle);
        }
        let to_segment = |ends: &[Pos2]| {
            let along: Vec2 = ends[1] - ends[0];
            at.distance(ends[0] + along * ((at - ends[0]).dot(along) / along.length_sq().max(1e-6)).clamp(0.0, 1.0))
        };
        let gaps = (0..3).map(|axis| (self.outline(axis).windows(2).map(to_segment).fold(f32::MAX, f32::min), axis));
        gaps.filter(|(gap, _)| *gap <= REACH)
            .min_by(|one, other| one.0.total_cmp(&other.0))
            .map(|(_, axis)| Handle::Axis(axis))
    }

    /// What dragging a handle from one place to another does.
    pub fn dragged(&self, handle: Handle, from: Pos2, to: Pos2) -> Option<Change> {
        let (lens, about, moved): (&Lens, DVec3, Vec2) = (&self.lens, self.pivot, to - from);
        let growth = |points: f32| (f64::from(points) / ARM).exp();
        Some(match (self.tool, handle) {
            (Tool::Move, Handle::Middle) => Change::Move(lens.beside(to, about) - lens.beside(from, about)),
            (Tool::Move, Handle::Axis(axis)) => {
                Change::Move(self.axes[axis] * (self.along(axis, to)? - self.along(axis, from)?))
            }
            (Tool::Scale, Handle::Middle) => Change::Scale(DVec3::splat(growth(moved.x - moved.y))),
            (Tool::Scale, Handle::Axis(axis)) => {
                let outwards: Vec2 = (*self.outline(axis).last()? - self.centre).normalized();
                Change::Scale(DVec3::ONE + DVec3::AXES[axis] * (growth(moved.dot(outwards)) - 1.0))
            }
            (Tool::Turn, Handle::Axis(axis)) => {
                let clockwise: f64 = f64::from((to - self.centre).angle() - (from - self.centre).angle());
                let away: f64 = self.axes[axis].dot(lens.ray(self.centre).1).signum();
                Change::Turn(self.axes[axis] * clockwise * away)
            }
            _ => return None,
        })
    }

    /// How far along an axis its nearest approach to the pointer's ray lies.
    fn along(&self, axis: usize, at: Pos2) -> Option<f64> {
        let (origin, direction): (DVec3, DVec3) = self.lens.ray(at);
        let across: DVec3 = self.axes[axis].reject_from(direction);
        (across.length_squared() > 1e-3).then(|| (origin - self.pivot).dot(across) / across.length_squared())
    }

    pub fn paint(&self, painter: &Painter, lit: Option<Handle>) {
        for (axis, colour) in AXES.into_iter().enumerate() {
            let colour: Color32 = if lit == Some(Handle::Axis(axis)) { Color32::WHITE } else { colour };
            let outline: Vec<Pos2> = self.outline(axis);
            let Some(&tip) = outline.last() else { continue };
            painter.line(outline.clone(), Stroke::new(4.5, Color32::from_black_alpha(140)));
            painter.line(outline, Stroke::new(2.5, colour));
            let out: Vec2 = (tip - self.centre).normalized() * 6.0;
            match self.tool {
                Tool::Move => {
                    let head: Vec<Pos2> = vec![tip + out * 1.6, tip - out - out.rot90(), tip - out + out.rot90()];
                    painter.add(Shape::convex_polygon(head, colour, Stroke::NONE))
                }
                Tool::Scale => painter.rect_filled(Rect::from_center_size(tip, Vec2::splat(10.0)), 1.0, colour),
                _ => continue,
            };
        }
        if self.tool != Tool::Turn {
            let fill: Color32 = if lit == Some(Handle::Middle) { Color32::WHITE } else { Color32::from_gray(170) };
            painter.circle(self.centre, 5.0, fill, Stroke::new(1.0, Color32::BLACK));
        }
    }
}
