//! What a scene keeps of an inspection: measurements and notes that are pinned to its objects, and the planes that cut it open.

use std::ops::RangeInclusive;

use glam::{DAffine3, DVec3, Vec3};
use vgeo_container::Container;

use crate::world::error::{require, require_point};
use crate::{Camera, Object, PartEdit, SceneError, Unit};

/// A point that stays on an object as that is moved, turned and scaled.
#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    /// The index of its object, among those of whatever holds the pin.
    pub object: usize,
    /// Which copy of the object's grid, from 0 along each axis. Past the grid's end, it is the last.
    pub copy: [u32; 3],
    /// The name and the `nth` of the part that it also follows, as in a [`PartEdit`].
    pub part: Option<(String, u32)>,
    /// In the model's space, with that part where the model has it.
    pub at: DVec3,
}

impl Pin {
    /// The index of its part, if the model has that.
    pub fn part_in(&self, container: &Container) -> Option<u32> {
        let (name, nth) = self.part.clone()?;
        PartEdit { name, nth, ..PartEdit::default() }.part_in(container)
    }

    /// What takes [`Self::at`] into the world at a time. `container` is its object's model.
    pub fn world_from_model(&self, object: &Object, container: Option<&Container>, seconds: f64) -> DAffine3 {
        let step = [0, 1, 2].map(|axis| self.copy[axis].min(object.grid.count[axis].saturating_sub(1)));
        let moved = container.and_then(|container| {
            let part = self.part_in(container)?;
            let edit = object.part(container, part);
            let unmoved = PartEdit::default().placed(container, part);
            Some(edit.placed(container, part) * unmoved.inverse()).filter(DAffine3::is_finite)
        });
        DAffine3::from_translation(object.grid.offset(step))
            * object.world_from_model(seconds)
            * moved.unwrap_or_default()
    }
}

/// What a measurement finds from its points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quantity {
    /// The distance between two points.
    Length,
    /// The angle at the second of three points.
    Angle,
    /// The area inside three or more points, in the plane that fits them best.
    Area,
}

impl Quantity {
    /// All of them.
    pub const ALL: [Self; 3] = [Self::Length, Self::Angle, Self::Area];

    /// Its `kind` in a scene file.
    pub fn word(self) -> &'static str {
        ["length", "angle", "area"][self as usize]
    }

    /// How many points it takes.
    pub fn points(self) -> RangeInclusive<usize> {
        match self {
            Self::Length => 2..=2,
            Self::Angle => 3..=3,
            Self::Area => 3..=usize::MAX,
        }
    }

    /// Its value for as many points as it takes: in the world's units, or in degrees.
    pub fn of(self, points: &[DVec3]) -> f64 {
        match self {
            Self::Length => points[0].distance(points[1]),
            Self::Angle => {
                let [one, other] = [0, 2].map(|end| points[end] - points[1]);
                one.cross(other).length().atan2(one.dot(other)).to_degrees()
            }
            Self::Area => {
                let slices = points[1..].windows(2).map(|edge| (edge[0] - points[0]).cross(edge[1] - points[0]));
                slices.sum::<DVec3>().length() / 2.0
            }
        }
    }
}

/// A measurement that a scene keeps. Its value is not stored, as it follows from where its points now are.
#[derive(Clone, Debug, PartialEq)]
pub struct Gauge {
    /// What users call it. It may be empty.
    pub name: String,
    /// What it finds.
    pub kind: Quantity,
    /// As many as its kind takes.
    pub points: Vec<Pin>,
}

impl Gauge {
    pub(crate) fn check(&self) -> Result<(), SceneError> {
        let rule = "must be two for a length, three for an angle, and at least three for an area";
        require(self.kind.points().contains(&self.points.len()), "points", rule)?;
        self.points.iter().try_for_each(|pin| require_point(pin.at, "at"))
    }
}

/// Words that are pinned to a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// It may have several lines.
    pub text: String,
    /// What it is about.
    pub pin: Pin,
    /// The view that shows that. It is in the same space as the pin's point, and so follows the object too.
    pub camera: Camera,
}

/// A plane of the world, which keeps what lies on one side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// A point on it.
    pub point: DVec3,
    /// Points to the side that is kept.
    pub normal: Vec3,
}

impl Plane {
    pub(crate) fn check(&self) -> Result<(), SceneError> {
        require_point(self.point, "point")?;
        require(self.normal.try_normalize().is_some(), "normal", "must be a direction, neither zero nor NaN")
    }
}

/// What cuts a scene open.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sections {
    /// Single planes.
    pub planes: Vec<Plane>,
    /// The least and greatest corner of a box that holds all that is drawn.
    pub clip_box: Option<[DVec3; 2]>,
}

impl Sections {
    /// The most planes that a view takes.
    pub const MAX_PLANES: usize = 8;

    /// The single planes, and then the box's six.
    pub fn all(&self) -> impl Iterator<Item = Plane> {
        let faces = |&[min, max]: &[DVec3; 2]| {
            Vec3::AXES.map(|axis| [Plane { point: min, normal: axis }, Plane { point: max, normal: -axis }])
        };
        self.planes.iter().copied().chain(self.clip_box.iter().flat_map(faces).flatten())
    }

    /// How many more planes a view can take.
    pub fn spare_planes(&self) -> usize {
        Self::MAX_PLANES.saturating_sub(self.all().count())
    }

    pub(crate) fn check(&self) -> Result<(), SceneError> {
        let rule = "is given too often: a view takes eight planes, and a clip box is six of them";
        require(self.all().count() <= Self::MAX_PLANES, "section", rule)?;
        if let Some([min, max]) = self.clip_box {
            require_point(min, "min").and(require_point(max, "max"))?;
            require(min.cmple(max).all(), "max", "cannot be less than 'min' on any axis")?;
        }
        self.planes.iter().try_for_each(Plane::check)
    }
}

/// A scene's measurements, notes and sections.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// In the order in which they were made.
    pub gauges: Vec<Gauge>,
    /// The same.
    pub notes: Vec<Note>,
    /// For every view of the scene.
    pub sections: Sections,
    /// What one unit of the world is, if that is known.
    pub unit: Option<Unit>,
}

impl Annotations {
    /// Gives each pin the new index of its object. A measurement or a note goes if one of its objects has none.
    pub fn renumber(&mut self, index_of: impl Fn(usize) -> Option<usize>) {
        let follows = |pin: &mut Pin| index_of(pin.object).map(|index| pin.object = index).is_some();
        self.gauges.retain_mut(|gauge| gauge.points.iter_mut().all(follows));
        self.notes.retain_mut(|note| follows(&mut note.pin));
    }

    /// Those of the measurements and of the notes.
    pub fn pins_mut(&mut self) -> impl Iterator<Item = &mut Pin> {
        let of_notes = self.notes.iter_mut().map(|note| &mut note.pin);
        self.gauges.iter_mut().flat_map(|gauge| &mut gauge.points).chain(of_notes)
    }

    /// Whether anything is pinned to an object.
    pub fn has_pins(&self) -> bool {
        !self.gauges.is_empty() || !self.notes.is_empty()
    }

    /// These, for a list that holds only the objects with these indices, which ascend.
    pub fn among(&self, indices: impl Iterator<Item = usize>) -> Self {
        let mut kept = self.clone();
        if kept.has_pins() {
            let indices: Vec<_> = indices.collect();
            kept.renumber(|old| indices.binary_search(&old).ok());
        }
        kept
    }

    /// Takes in another scene's measurements and notes, and its sections and its unit if there are none here.
    pub fn append(&mut self, mut other: Self, index_of: impl Fn(usize) -> Option<usize>) {
        other.renumber(index_of);
        self.gauges.append(&mut other.gauges);
        self.notes.append(&mut other.notes);
        self.unit = self.unit.or(other.unit);
        if self.sections == Sections::default() {
            self.sections = other.sections;
        }
    }

    /// Names the first field that could not be drawn or saved.
    pub fn check(&self) -> Result<(), SceneError> {
        for note in &self.notes {
            require_point(note.pin.at, "at")?;
            require(note.camera.check().is_ok(), "camera", "of a note must give a picture")?;
        }
        self.gauges.iter().try_for_each(Gauge::check).and_then(|()| self.sections.check())
    }
}
