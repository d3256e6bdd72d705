//! What a gizmo does.

use glam::{DMat3, DQuat, DVec3};
use vgeo_container::Container;
use vgeo_scene::{Camera, Object};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Move(DVec3),
    /// As an axis times an angle.
    Turn(DVec3),
    /// Along each object's own axes.
    Scale(DVec3),
}

/// The steps in which a gizmo may move, turn and scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snap {
    pub is_on: bool,
    pub length: f64,
    pub degrees: f64,
    pub factor: f64,
}

impl Default for Snap {
    fn default() -> Self {
        Self { is_on: false, length: 1.0, degrees: 15.0, factor: 0.1 }
    }
}

impl Change {
    pub fn label(self) -> &'static str {
        match self {
            Self::Move(_) => "Move",
            Self::Turn(_) => "Turn",
            Self::Scale(_) => "Scale",
        }
    }

    /// The nearest change that is in whole steps. A move brings `position` onto the world's grid, along the axes that it has.
    pub fn snapped(self, snap: Snap, position: DVec3) -> Self {
        let rounded = |value: DVec3, step: f64| (value / step).round() * step;
        match self {
            _ if !snap.is_on => self,
            Self::Move(by) => {
                Self::Move(DVec3::select(by.cmpeq(DVec3::ZERO), by, rounded(position + by, snap.length) - position))
            }
            Self::Turn(by) => Self::Turn(rounded(by, snap.degrees.to_radians())),
            Self::Scale(by) => Self::Scale(
                Some(1.0 + rounded(by - 1.0, snap.factor)).filter(|it| it.min_element() > 1e-9).unwrap_or(by),
            ),
        }
    }

    /// What is left of it after an earlier change by the same handle.
    pub fn after(self, done: Option<Self>) -> Self {
        match (self, done) {
            (Self::Move(by), Some(Self::Move(done))) => Self::Move(by - done),
            (Self::Turn(by), Some(Self::Turn(done))) => Self::Turn(by - done),
            (Self::Scale(by), Some(Self::Scale(done))) => Self::Scale(by / done),
            _ => self,
        }
    }

    pub fn apply(self, object: &mut Object, about: DVec3) {
        match self {
            Self::Move(by) => object.position += by,
            Self::Turn(by) => {
                object.position = about + DQuat::from_scaled_axis(by) * (object.position - about);
                object.rotation = (DQuat::from_scaled_axis(by) * object.rotation).normalize();
            }
            Self::Scale(by) => {
                let rotation = object.rotation.normalize();
                object.position = about + rotation * (by * (rotation.inverse() * (object.position - about)));
                object.scale *= by;
            }
        }
    }

    /// One part of several turns about its own centre, and cannot be scaled.
    pub fn apply_to_part(self, object: &mut Object, container: &Container, part: u32, model_from_world: DMat3) {
        let mut edit = object.part(container, part);
        match self {
            Self::Move(by) => edit.offset += model_from_world * by,
            Self::Turn(by) => {
                let axis = (model_from_world * by).normalize_or_zero() * model_from_world.determinant().signum();
                edit.rotation = (DQuat::from_scaled_axis(axis * by.length()) * edit.rotation).normalize();
            }
            Self::Scale(_) => {}
        }
        object.set_part(edit);
    }

    /// Scaling a camera moves its target along the line of sight.
    pub fn apply_to_camera(self, camera: &mut Camera) {
        let sight = camera.target - camera.eye;
        match self {
            Self::Move(by) => (camera.eye, camera.target) = (camera.eye + by, camera.target + by),
            Self::Turn(by) => camera.target = camera.eye + DQuat::from_scaled_axis(by) * sight,
            Self::Scale(by) => camera.target = camera.eye + sight * by.element_sum() / 3.0,
        }
    }
}
