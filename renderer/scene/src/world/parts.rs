//! Hiding and moving single parts of a model.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3};
use vgeo_container::{Aabb, Container, Part};

use super::bounds::corners;
use super::error::require;
use super::object::check_transform;
use super::{Object, SceneError};

/// What an object changes about one [part](Container::parts) of its model, in each of its copies.
#[derive(Clone, Debug, PartialEq)]
pub struct PartEdit {
    /// The part's name, which may be empty.
    pub name: String,
    /// Which of the parts with that name, from 1.
    pub nth: u32,
    /// Whether it is left out of every view.
    pub hidden: bool,
    /// How far it is moved, in the model's space.
    pub offset: DVec3,
    /// Its turn about the centre of its box, of any length but zero.
    pub rotation: DQuat,
}

impl Default for PartEdit {
    fn default() -> Self {
        Self { name: String::new(), nth: 1, hidden: false, offset: DVec3::ZERO, rotation: DQuat::IDENTITY }
    }
}

impl PartEdit {
    /// An edit of this part that changes nothing yet.
    pub fn of(container: &Container, part: u32) -> Self {
        let name = container.part(part).name;
        let nth = container.parts_named(name).partition_point(|&other| other <= part) as u32;
        Self { name: name.into(), nth, ..Self::default() }
    }

    /// The index of its part, if the model has that.
    pub fn part_in(&self, container: &Container) -> Option<u32> {
        container.parts_named(&self.name).get(self.nth.checked_sub(1)? as usize).copied()
    }

    /// `model_from_mesh` of its part, which has this index.
    pub fn placed(&self, container: &Container, part: u32) -> DAffine3 {
        let part = container.part(part);
        let (placed, [min, max]) =
            (container.placements()[part.placement as usize].world_from_mesh, corners(&part.aabb));
        let (centre, rotation) = (placed.transform_point3(min.midpoint(max)), self.rotation.normalize());
        DAffine3::from_rotation_translation(rotation, self.offset + (centre - rotation * centre)) * placed
    }

    fn is_idle(&self) -> bool {
        !self.hidden && self.offset == DVec3::ZERO && self.rotation == DQuat::IDENTITY
    }

    fn key(&self) -> (&str, u32) {
        (&self.name, self.nth)
    }

    pub(crate) fn check(&self) -> Result<(), SceneError> {
        require(self.nth >= 1, "nth", "must be at least 1")?;
        super::error::require_point(self.offset, "offset")?;
        check_transform(DVec3::ZERO, self.rotation, DVec3::ONE)
    }
}

impl Object {
    /// What it changes about a part of its model, which may be nothing.
    pub fn part(&self, container: &Container, part: u32) -> PartEdit {
        let idle = PartEdit::of(container, part);
        self.parts.iter().rfind(|edit| edit.key() == idle.key()).cloned().unwrap_or(idle)
    }

    /// Replaces what it changes about one part.
    pub fn set_part(&mut self, edit: PartEdit) {
        self.parts.retain(|other| other.key() != edit.key());
        self.parts.extend((!edit.is_idle()).then_some(edit));
    }
}

/// Which of its mesh's triangles an instance draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    /// All of them.
    Whole,
    /// Those of the parts that its object neither hides nor moves.
    Rest,
    /// Those of some parts that move alike: the first of them, and the last.
    Only([u32; 2]),
}

/// What an object does to the parts of its model.
#[derive(Default)]
pub(super) struct Edited {
    /// Each part that is edited. One that is not hidden has the first of those that move with it.
    pub firsts: BTreeMap<u32, Option<u32>>,
    /// By their first part.
    pub moved: BTreeMap<u32, Moved>,
}

/// Parts of one placement that move alike, as a lifted storey does. They are one instance.
pub(super) struct Moved {
    pub last: u32,
    pub model_from_mesh: DAffine3,
    pub reach: Aabb,
}

pub(super) fn edited(object: &Object, container: &Container) -> Edited {
    let edits = object.parts.iter().filter(|edit| !edit.is_idle());
    let edits: BTreeMap<_, _> = edits.filter_map(|edit| Some((edit.part_in(container)?, edit))).collect();
    let (mut edited, mut known) = (Edited::default(), BTreeMap::new());
    for (index, edit) in edits {
        let first = (!edit.hidden).then(|| {
            let (Part { placement, reach, .. }, model_from_mesh) =
                (container.part(index), edit.placed(container, index));
            let first = *known.entry((placement, model_from_mesh.to_cols_array().map(f64::to_bits))).or_insert(index);
            let moved = edited.moved.entry(first).or_insert(Moved { last: index, model_from_mesh, reach });
            (moved.last, moved.reach) = (index, moved.reach.union(&reach));
            first
        });
        edited.firsts.insert(index, first);
    }
    edited
}
