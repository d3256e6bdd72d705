//! Everything that there is to draw: models, the objects that place them, and the instances that a renderer reads.

mod bounds;
mod cells;
mod changes;
mod edit;
mod entries;
pub(crate) mod error;
mod levels;
mod materials;
mod models;
mod object;
mod overrides;
mod parts;
mod place;
mod sizes;
mod terrains;
mod widenings;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use glam::{DAffine3, DVec3};
use vgeo_container::Container;

pub use bounds::{corners, transformed, union};
pub use cells::{BLOCK_INSTANCES, Block, Instance};
pub use changes::Changes;
pub use error::SceneError;
pub use materials::MaterialEdit;
pub use object::{Grid, ModelId, Object, ObjectId};
pub use overrides::{CustomBounds, Hold, Layer, Level, Overrides, Rules, UpdatePolicy, VisibilityCallback};
pub use parts::{PartEdit, Shown};
pub use terrains::TerrainParts;

use crate::{Camera, Environment, Horizon, Model, TerrainReport, frustum};
use cells::Cells;
use entries::Entries;
use levels::{Levels, RuleTable};
use models::Models;
use terrains::{Terrains, moved};
use widenings::Widenings;

/// The most instances in a world.
pub const MAX_INSTANCES: u32 = 1 << 24;

/// Models and the objects that place them. A change recomputes only what it touches, and a renderer uploads only that.
///
/// Coordinates are f64. Instances are filed in the cells of a spatial hash, whose size follows their size and spacing,
/// and carry f32 bounds relative to their cell.
// Each part keeps itself true. This file reads them, and `edit` keeps them in step with each other.
pub struct World {
    models: Models,
    entries: Entries,
    cells: Cells,
    levels: Levels,
    rules: RuleTable,
    /// Of the objects that edit any part.
    edited: BTreeMap<ObjectId, parts::Edited>,
    terrains: Terrains,
    widenings: Widenings,
    environment: Option<Arc<Environment>>,
    clock: Clock,
    update_policy: UpdatePolicy,
    id: u64,
    version: AtomicU64,
    takes: u64,
    /// Room for one copy's instances, kept so that moving an object allocates nothing.
    one_copy: Vec<Instance>,
}

/// The time, and the objects that it moves.
#[derive(Default)]
struct Clock {
    seconds: f64,
    moving: BTreeSet<ObjectId>,
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl World {
    /// A world with nothing in it.
    pub fn new() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Self {
            models: Models::default(),
            entries: Entries::default(),
            cells: Cells::default(),
            levels: Levels::default(),
            rules: RuleTable::default(),
            edited: BTreeMap::new(),
            terrains: Terrains::default(),
            widenings: Widenings::default(),
            environment: None,
            clock: Clock::default(),
            update_policy: UpdatePolicy::default(),
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            version: AtomicU64::new(0),
            takes: 0,
            one_copy: Vec::new(),
        }
    }

    /// Every model of any kind, by ascending id.
    pub fn kinds(&self) -> impl Iterator<Item = (ModelId, &Model)> {
        self.models.iter()
    }

    /// A model of any kind, unless it was removed.
    pub fn kind(&self, id: ModelId) -> Option<&Model> {
        self.models.get(id).map(|slot| &slot.model)
    }

    /// Every model that is a container, by ascending id. A terrain is none, but its tiles and what it scatters are.
    pub fn models(&self) -> impl Iterator<Item = (ModelId, &Arc<Container>)> {
        self.models.iter().filter_map(|(id, model)| Some((id, model.container()?)))
    }

    /// A model that is a container, as that of every [`Instance`] is.
    pub fn model(&self, id: ModelId) -> Option<&Arc<Container>> {
        self.models.container(id)
    }

    /// Whether a model is a terrain's tile or scatter, which the world adds and removes by itself.
    pub fn is_generated(&self, id: ModelId) -> bool {
        self.models.get(id).is_some_and(|slot| slot.is_generated)
    }

    /// Every object, by ascending id.
    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.entries.iter()
    }

    /// An object, unless it was removed.
    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.entries.get(id).map(|entry| &entry.object)
    }

    /// How many objects there are.
    pub fn object_count(&self) -> usize {
        self.entries.count()
    }

    /// One past the largest index that an object has had.
    #[doc(hidden)]
    pub fn object_slots(&self) -> u32 {
        self.entries.slot_count()
    }

    /// An object's indices into [`Self::instances`]: those of each copy in turn.
    pub fn instances_of(&self, id: ObjectId) -> &[u32] {
        self.entries.get(id).map_or(&[], |entry| &entry.instances)
    }

    /// The parts that an object hides or moves, ascending. One that is moved has the first of those that move with it.
    #[doc(hidden)]
    pub fn edited_parts(&self, id: ObjectId) -> impl DoubleEndedIterator<Item = (u32, Option<u32>)> {
        self.edited.get(&id).into_iter().flat_map(|edited| edited.firsts.iter().map(|(&part, &first)| (part, first)))
    }

    /// The objects that hide or move any, by ascending id.
    #[doc(hidden)]
    pub fn with_edited_parts(&self) -> impl Iterator<Item = ObjectId> + Clone {
        self.edited.keys().copied()
    }

    /// Whether an instance draws a triangle of its mesh, given the triangle's part if it has one.
    #[doc(hidden)]
    pub fn shows(&self, instance: &Instance, part: Option<u32>) -> bool {
        match (instance.shown, part) {
            (Shown::Only([first, _]), Some(part)) => {
                self.edited[&instance.object].firsts.get(&part) == Some(&Some(first))
            }
            (Shown::Rest, Some(part)) => !self.edited[&instance.object].firsts.contains_key(&part),
            _ => true,
        }
    }

    /// Where an instance's mesh lies in its model. Part of a terrain has no such place.
    #[doc(hidden)]
    pub fn model_from_mesh(&self, instance: &Instance) -> Option<DAffine3> {
        match instance.shown {
            _ if instance.in_terrain.is_some() => None,
            Shown::Only([first, _]) => Some(self.edited[&instance.object].moved[&first].model_from_mesh),
            _ => Some(self.model(instance.model)?.placements()[instance.placement as usize].world_from_mesh),
        }
    }

    /// The box round an object's geometry as it now stands, with all its copies.
    pub fn object_bounds(&self, id: ObjectId) -> Option<[DVec3; 2]> {
        self.entries.bounds_of(id)
    }

    /// The box round all geometry, hidden or not. It is worked out once after each change.
    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        self.entries.bounds()
    }

    /// The box to frame an object by. It is tighter than [`Self::object_bounds`] where a model's meshes are turned, and
    /// holds the source's vertices but perhaps not those of coarser levels.
    pub fn object_extent(&self, id: ObjectId) -> Option<[DVec3; 2]> {
        let (object, [min, max]) = (self.object(id)?, self.object_bounds(id)?);
        if self.edited.contains_key(&id) {
            return Some([min, max]);
        }
        let (world_from_model, model) = (object.world_from_model(self.time()), self.kind(object.model?)?);
        let [lower, upper] = transformed(world_from_model.matrix3, model.bounds(object.terrain));
        let (centre, span) = (world_from_model.translation, object.grid.half_span());
        Some([centre + lower - span, centre + upper + span].map(|corner| corner.max(min).min(max)))
    }

    /// The same for all objects. It visits each of them.
    pub fn extent(&self) -> Option<[DVec3; 2]> {
        self.objects().filter_map(|(id, _)| self.object_extent(id)).reduce(union)
    }

    /// About the median diagonal of an instance; 1 when there are none.
    #[doc(hidden)]
    pub fn typical_size(&self) -> f64 {
        f64::from(self.cells.typical_size())
    }

    /// The edge of a cell. An instance with a longer diagonal is oversized.
    #[doc(hidden)]
    pub fn cell_size(&self) -> f64 {
        self.cells.cell_size()
    }

    /// How many instances there are.
    pub fn instance_count(&self) -> u32 {
        self.cells.count() as u32
    }

    /// The clusters of the coarsest cut that shows every instance.
    #[doc(hidden)]
    pub fn root_clusters(&self) -> u64 {
        self.entries.root_clusters() + self.terrains.root_clusters()
    }

    /// The object that has most of them.
    #[doc(hidden)]
    pub fn with_most_root_clusters(&self) -> Option<&Object> {
        self.entries.with_most_root_clusters()
    }

    /// Every instance, at an index that stays while it lives.
    pub fn instances(&self) -> &[Option<Instance>] {
        self.cells.instances()
    }

    /// The blocks, which between them list each instance once.
    #[doc(hidden)]
    pub fn blocks(&self) -> &[Block] {
        self.cells.blocks()
    }

    /// A number that no other world of this process has.
    #[doc(hidden)]
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Rises with every change.
    pub fn version(&self) -> u64 {
        self.version.load(Ordering::Relaxed)
    }

    /// Rises when instances come, go or change model.
    #[doc(hidden)]
    pub fn topology_version(&self) -> u64 {
        self.cells.topology_version()
    }

    /// Rises when models come or go.
    #[doc(hidden)]
    pub fn models_version(&self) -> u64 {
        self.models.version()
    }

    /// Widens an instance's bounds to hold a box of the world, until its object next moves.
    ///
    /// Any number of threads may call this at once, and no widening is lost. They take effect, on the instance and its
    /// block, at the next change or frame.
    pub fn widen(&self, instance: u32, bounds: [DVec3; 2]) -> Result<(), SceneError> {
        bounds.into_iter().try_for_each(|corner| error::require_point(corner, "bounds"))?;
        let Some(Some(Instance { position, .. })) = self.instances().get(instance as usize) else {
            return error::require(false, "instance", "must be the index of a live instance");
        };
        self.widenings.add(instance, bounds.map(|corner| corner - position));
        self.version.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }

    /// How often [`Self::take_changes`] has been called, by which a renderer knows that another took some.
    #[doc(hidden)]
    pub fn takes(&self) -> u64 {
        self.takes
    }

    /// The time that motions stand at, in seconds.
    pub fn time(&self) -> f64 {
        self.clock.seconds
    }

    /// Whether the passing of time changes anything.
    pub fn is_moving(&self) -> bool {
        !self.clock.moving.is_empty()
    }

    /// The layers that have been set. An object may name any other, which then sets nothing.
    pub fn layers(&self) -> &BTreeMap<String, Layer> {
        &self.levels.layers
    }

    /// The panorama that lights it in place of the studio or the sky.
    pub fn environment(&self) -> Option<&Arc<Environment>> {
        self.environment.as_ref()
    }

    /// What the scene sets for all its objects.
    pub fn scene_overrides(&self) -> &Overrides {
        &self.levels.scene
    }

    /// What the application sets for all objects.
    pub fn global_overrides(&self) -> &Overrides {
        &self.levels.global
    }

    /// The value that an object follows for one override, and the level that sets it, as in
    /// `world.resolve(id, |overrides| overrides.pinned)`. `None` means that no level does.
    pub fn resolve<'a, T>(&'a self, id: ObjectId, field: impl Fn(&'a Overrides) -> Option<T>) -> Option<(T, Level)> {
        self.levels.resolve(self.object(id)?, field)
    }

    /// How an object is culled and streamed; the defaults where there is no such object.
    #[doc(hidden)]
    pub fn rules(&self, id: ObjectId) -> Rules {
        self.rules.get(id)
    }

    /// The containers whose pages must stay, by ascending id.
    #[doc(hidden)]
    pub fn held_models(&self) -> &[(ModelId, Hold)] {
        self.rules.held_models()
    }

    /// Whether any object has a visibility callback.
    #[doc(hidden)]
    pub fn has_callbacks(&self) -> bool {
        !self.rules.with_callback().is_empty()
    }

    /// Calls `each` with the objects whose callback refuses this camera, by ascending id.
    #[doc(hidden)]
    pub fn vetoed(&self, camera: &Camera, mut each: impl FnMut(ObjectId)) {
        for &id in self.rules.with_callback() {
            let callback = self.resolve(id, |overrides| overrides.visible_if.as_ref());
            if callback.zip(self.object(id)).is_some_and(|((callback, _), object)| !callback.0(id, object, camera)) {
                each(id);
            }
        }
    }

    /// Whether the application should update an object on this tick, given whether any view saw it.
    /// An object that was seen, or is protected, always needs it.
    pub fn needs_update(&self, id: ObjectId, seen: bool, tick: u64) -> bool {
        let is_protected = || self.resolve(id, |overrides| overrides.protected).is_some_and(|(protected, _)| protected);
        seen || self.update_policy.is_due(id, tick) || is_protected()
    }

    /// Whether any object is a terrain.
    #[doc(hidden)]
    pub fn has_terrain(&self) -> bool {
        !self.terrains.is_empty()
    }

    /// Of each terrain that has been drawn and is not hidden.
    pub fn terrain_reports(&self) -> impl Iterator<Item = (ObjectId, &TerrainReport)> {
        self.terrains.shown(&self.rules).map(|(id, tiling, _)| (id, tiling.report()))
    }

    /// Sleeps until the tiles that are being made have come, or for `timeout`. With none, it returns at once.
    pub fn wait_for_terrain(&self, timeout: Duration) {
        self.terrains.shown(&self.rules).for_each(|(_, tiling, _)| tiling.wait(timeout));
    }

    /// How far off the haze hides all; `None` with no terrain.
    #[doc(hidden)]
    pub fn haze_range(&self, camera: &Camera) -> Option<f64> {
        self.terrains.shown(&self.rules).map(|(_, tiling, at)| tiling.haze_range(&moved(camera, at))).reduce(f64::max)
    }

    /// Adds to `horizon` what each terrain hides of itself.
    #[doc(hidden)]
    pub fn find_horizon(&self, camera: &Camera, size: [u32; 2], horizon: &mut Horizon) {
        for (id, tiling, at) in self.terrains.shown(&self.rules) {
            // Ground that is left out for being near hides nothing.
            if !self.rules(id).escapes_culling() && self.rules(id).min_distance == 0.0 {
                tiling.find_horizon(&moved(camera, at), size, frustum::near(camera, self), horizon);
            }
        }
    }

    /// How far a point is from the true surface of a terrain that has been drawn.
    #[doc(hidden)]
    pub fn distance_from_terrain(&self, id: ObjectId, point: DVec3) -> Option<f64> {
        self.terrains.tiling(id).map(|(tiling, at)| tiling.distance(point - at))
    }
}
