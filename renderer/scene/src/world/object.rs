//! A model placed in the world, once or as a grid of copies.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};

use super::error::{require, require_point};
use super::{MAX_INSTANCES, MaterialEdit, Overrides, PartEdit, SceneError};
use crate::{Edits, Model, Motion, Survey};

/// Names a model of a [`World`](super::World). Only those of a terrain's tiles are given out twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModelId(pub(super) u32);

impl ModelId {
    /// Its place among the world's models.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names an object of a [`World`](super::World). Once the object is removed, a later one may be given its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(super) u32);

impl ObjectId {
    /// Its place among the world's objects.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The id with this [`index`](Self::index), as [`Changes`](super::Changes) lists them.
    #[doc(hidden)]
    pub fn from_index(index: u32) -> Self {
        Self(index)
    }
}

/// Copies in rows along the world's axes, centred on the object's position. Each turns and scales where it stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// Copies along each axis.
    pub count: [u32; 3],
    /// World units from one copy to the next.
    pub spacing: DVec3,
}

impl Default for Grid {
    fn default() -> Self {
        Self { count: [1; 3], spacing: DVec3::ZERO }
    }
}

impl Grid {
    /// How many copies it makes.
    pub fn copies(&self) -> u128 {
        self.count.iter().map(|&count| u128::from(count)).product()
    }

    /// How far the outermost copies lie from the centre.
    #[doc(hidden)]
    pub fn half_span(&self) -> DVec3 {
        (self.middle() * self.spacing).abs()
    }

    /// Where the copy lies that is so many steps along each axis, from 0.
    pub fn offset(&self, step: [u32; 3]) -> DVec3 {
        (DVec3::from_array(step.map(f64::from)) - self.middle()) * self.spacing
    }

    /// Whether it reaches so far.
    pub fn has(&self, step: [u32; 3]) -> bool {
        (0..3).all(|axis| step[axis] < self.count[axis])
    }

    fn steps(&self) -> impl Iterator<Item = [u32; 3]> + use<> {
        let [across, up, deep] = self.count;
        (0..deep).flat_map(move |z| (0..up).flat_map(move |y| (0..across).map(move |x| [x, y, z])))
    }

    fn middle(&self) -> DVec3 {
        (DVec3::from_array(self.count.map(f64::from)) - 1.0) / 2.0
    }
}

/// A model in the world. It makes one instance for each copy of its grid and each placement in its container, and
/// one more for each way in which it moves merged parts.
///
/// Make one from `..Object::new(model)`, as it will gain fields. The same goes for its [`Overrides`], [`Motion`] and
/// [`Survey`], which have defaults.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// What users call it.
    pub name: String,
    /// What it shows; `None` while its source is missing.
    pub model: Option<ModelId>,
    /// The path or URL that its model comes from, or `demo`. The world only keeps it, for saving.
    pub source: String,
    /// Where the model's origin lies.
    pub position: DVec3,
    /// Its turn about that origin, of any length but zero.
    pub rotation: DQuat,
    /// Its scale along the model's axes, which may be uneven or negative.
    pub scale: DVec3,
    /// Its copies; one by default.
    pub grid: Grid,
    /// The places of its grid that have no copy, from 0 along each axis.
    pub gaps: BTreeSet<[u32; 3]>,
    /// The name of its layer, or empty.
    pub layer: String,
    /// A view draws it when this shares a bit with the view's mask.
    pub category: u32,
    /// Whether it is left out of every view.
    pub hidden: bool,
    /// Whether an editor refuses to move or delete it.
    pub locked: bool,
    /// What it sets for itself, ahead of its layer and its scene.
    pub overrides: Overrides,
    /// How it moves as the world's time passes.
    pub motion: Motion,
    /// The parts of its model that it hides or moves. An edit of a part that the model lacks does nothing.
    pub parts: Vec<PartEdit>,
    /// The materials of its model to which it gives other values.
    pub materials: Vec<MaterialEdit>,
    /// Set if it is a terrain, which can be moved but not turned, scaled or repeated.
    pub terrain: Option<Survey>,
    /// What it changes of its terrain.
    pub edits: Option<Arc<Edits>>,
}

impl Default for Object {
    fn default() -> Self {
        Self {
            name: String::new(),
            model: None,
            source: String::new(),
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            scale: DVec3::ONE,
            grid: Grid::default(),
            gaps: BTreeSet::new(),
            locked: false,
            materials: Vec::new(),
            layer: String::new(),
            category: 1,
            hidden: false,
            overrides: Overrides::default(),
            motion: Motion::default(),
            parts: Vec::new(),
            terrain: None,
            edits: None,
        }
    }
}

impl Object {
    /// One copy of a model, where its source put it.
    pub fn new(model: ModelId) -> Self {
        Self { model: Some(model), ..Self::default() }
    }

    /// Its edits, to change.
    pub fn edits_mut(&mut self) -> &mut Edits {
        Arc::make_mut(self.edits.get_or_insert_default())
    }

    /// The transform of the centre of its grid at a time, in seconds.
    pub fn world_from_model(&self, seconds: f64) -> DAffine3 {
        let rotation: DQuat = self.motion.turn(seconds) * self.rotation.normalize();
        DAffine3::from_scale_rotation_translation(self.scale, rotation, self.position + self.motion.offset(seconds))
    }

    /// Moves it and turns it. A grid lies along the world's axes, and so cannot be turned as one.
    pub fn carry(&mut self, by: DAffine3) -> Result<(), SceneError> {
        require(self.grid.copies() == 1, "grid", "cannot be turned as one, as its rows lie along the world's axes")?;
        self.position = by.transform_point3(self.position);
        self.rotation = (DQuat::from_mat3(&by.matrix3) * self.rotation).normalize();
        Ok(())
    }

    /// The places of its grid that have a copy, in the order of its instances.
    pub fn steps(&self) -> impl Iterator<Item = [u32; 3]> {
        self.grid.steps().filter(|step| !self.gaps.contains(step))
    }

    /// How many those are.
    pub fn copies(&self) -> u128 {
        self.grid.copies() - self.gaps.iter().filter(|&&gap| self.grid.has(gap)).count() as u128
    }

    /// Names the first field that cannot be drawn.
    pub fn check(&self) -> Result<(), SceneError> {
        check_transform(self.position, self.rotation, self.scale)?;
        require(!self.grid.count.contains(&0), "count", "must be at least 1 on every axis")?;
        if self.grid.copies() > u128::from(MAX_INSTANCES) {
            return Err(SceneError::TooManyInstances(self.grid.copies()));
        }
        require_point(self.grid.half_span(), "spacing")?;
        require(self.copies() > 0, "gaps", "must leave at least one copy")?;
        self.materials.iter().try_for_each(MaterialEdit::check)?;
        self.overrides.check()?;
        self.parts.iter().try_for_each(PartEdit::check)?;
        self.terrain.iter().try_for_each(|survey| self.check_terrain(survey))?;
        require(self.edits.is_none() || self.terrain.is_some(), "edit", "is for a terrain")?;
        self.edits.iter().try_for_each(|edits| edits.check())?;
        self.motion.check()
    }

    /// The most instances that it makes of a model.
    #[doc(hidden)]
    pub fn instances_in(&self, model: &Model) -> u128 {
        self.copies() * (model.placements().len() + self.parts.len()) as u128
    }

    pub(super) fn check_kind(&self, model: &Model) -> Result<(), SceneError> {
        let survey: Survey = self.terrain.unwrap_or_default();
        let Some(terrain) = model.terrain() else {
            return require(
                self.terrain.is_none(),
                "source",
                "of a terrain must be a recipe, a .vox or an elevation raster",
            );
        };
        let is_raster: bool = terrain.surveyed(&survey).is_some();
        let rule: &str = "is for rasters: a recipe sets its own";
        require(is_raster || survey.spacing.is_none(), "spacing", rule)?;
        require(is_raster || survey.height_range.is_none(), "height_range", rule)?;
        require(is_raster || survey.sea_level.is_none(), "sea_level", rule)?;
        if let Some(edits) = &self.edits {
            require(edits.cubes.is_empty() || terrain.cell_size().is_some(), "cube", "is for a block volume")?;
            require(
                edits.strokes.is_empty() || is_raster || terrain.is_recipe(),
                "edit",
                "is for a recipe or a raster",
            )?;
        }
        self.check_terrain(&survey)
    }

    fn check_terrain(&self, survey: &Survey) -> Result<(), SceneError> {
        check_terrain_pose(self.rotation, self.scale)?;
        require(self.grid.copies() == 1, "grid", "cannot repeat a terrain")?;
        require(self.motion.is_still(), "spin", "and 'path' cannot move a terrain")?;
        survey.check()
    }
}

pub(super) fn check_terrain_pose(rotation: DQuat, scale: DVec3) -> Result<(), SceneError> {
    require(rotation == DQuat::IDENTITY, "rotation", "cannot turn a terrain")?;
    require(scale == DVec3::ONE, "scale", "cannot scale a terrain; a raster takes 'spacing' and 'height_range'")
}

pub(super) fn check_transform(position: DVec3, rotation: DQuat, scale: DVec3) -> Result<(), SceneError> {
    require_point(position, "position")?;
    require((1e-12..=1e12).contains(&rotation.length()), "rotation", "must be a quaternion, neither zero nor NaN")?;
    require(!scale.cmpeq(DVec3::ZERO).any(), "scale", "cannot be zero on any axis")?;
    let usable: bool = scale.to_array().iter().all(|scale| (1e-12..=1e12).contains(&scale.abs()));
    require(usable, "scale", "must be from 1e-12 to 1e12 in size, and not NaN")
}
