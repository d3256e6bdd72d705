//! Everything that there is to draw: models, the objects that place them, and the instances that a renderer reads.

mod bounds;
mod cells;
mod changes;
mod edit;
pub(crate) mod error;
mod grounds;
mod levels;
mod object;
mod overrides;
mod place;
mod sizes;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::DVec3;
use vgeo_container::Container;

pub use bounds::{transformed, union};
pub use cells::{BLOCK_INSTANCES, Block, Instance};
pub use changes::Changes;
pub use error::SceneError;
pub use grounds::Parts;
pub use object::{Grid, ModelId, Object, ObjectId};
pub use overrides::{CustomBounds, Hold, Layer, Level, Overrides, Rules, UpdatePolicy, VisibilityCallback};

use cells::Cells;
use changes::Marks;

/// The most instances in a world.
pub const MAX_INSTANCES: u32 = 1 << 24;
/// Objects whose bounds are cached together, so that one move does not revisit them all.
const BOUNDS_RUN: usize = 256;

struct Model {
    container: Arc<Container>,
    /// See [`place::magnitude`].
    magnitude: f64,
    /// Of all its placements together.
    root_clusters: u64,
    is_generated: bool,
}

struct Entry {
    object: Object,
    /// For each copy in turn, an instance for each placement.
    instances: Vec<u32>,
    bounds: Option<[DVec3; 2]>,
    /// The custom bounds that its instances were given.
    custom: Option<Box<CustomBounds>>,
    /// What it adds to [`World::holds`] and [`World::root_clusters`].
    counted: (Option<(ModelId, Hold)>, u64),
}

/// Models and the objects that place them. A change recomputes only what it touches, and a renderer uploads only that.
///
/// Coordinates are f64. Instances are filed in the cells of a spatial hash, whose size follows their size and spacing,
/// and carry f32 bounds relative to their cell.
pub struct World {
    id: u64,
    models: Vec<Option<Model>>,
    /// The ids that tiles have left.
    free_models: Vec<ModelId>,
    /// `None` until it is first drawn.
    terrains: BTreeMap<ObjectId, Option<grounds::Ground>>,
    entries: Vec<Option<Entry>>,
    /// Beside `entries`.
    rules: Vec<Rules>,
    free_objects: BTreeSet<ObjectId>,
    cells: Cells,
    layers: BTreeMap<String, Layer>,
    scene_overrides: Overrides,
    global_overrides: Overrides,
    update_policy: UpdatePolicy,
    seconds: f64,
    moving: BTreeSet<ObjectId>,
    with_callback: BTreeSet<ObjectId>,
    /// How many objects hold each model in each way.
    holds: BTreeMap<(ModelId, Hold), u32>,
    held_models: OnceLock<Vec<(ModelId, Hold)>>,
    root_clusters: u64,
    run_bounds: Vec<OnceLock<Option<[DVec3; 2]>>>,
    bounds: OnceLock<Option<[DVec3; 2]>>,
    /// What [`Self::widen`] was asked for, relative to each instance's position.
    widenings: Mutex<BTreeMap<u32, [DVec3; 2]>>,
    changed_objects: Marks,
    version: AtomicU64,
    topology_version: u64,
    models_version: u64,
    takes: u64,
    /// Room for one copy's instances, kept so that moving an object allocates nothing.
    parts: Vec<Instance>,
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
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            models: Vec::new(),
            free_models: Vec::new(),
            terrains: BTreeMap::new(),
            entries: Vec::new(),
            rules: Vec::new(),
            free_objects: BTreeSet::new(),
            cells: Cells::default(),
            layers: BTreeMap::new(),
            scene_overrides: Overrides::default(),
            global_overrides: Overrides::default(),
            update_policy: UpdatePolicy::default(),
            seconds: 0.0,
            moving: BTreeSet::new(),
            with_callback: BTreeSet::new(),
            holds: BTreeMap::new(),
            held_models: OnceLock::new(),
            root_clusters: 0,
            run_bounds: Vec::new(),
            bounds: OnceLock::new(),
            widenings: Mutex::default(),
            changed_objects: Marks::default(),
            version: AtomicU64::new(0),
            topology_version: 0,
            models_version: 0,
            takes: 0,
            parts: Vec::new(),
        }
    }

    /// Every model, by ascending id.
    pub fn models(&self) -> impl Iterator<Item = (ModelId, &Arc<Container>)> {
        self.models.iter().zip(0..).filter_map(|(model, index)| Some((ModelId(index), &model.as_ref()?.container)))
    }

    /// A model's container, unless it was removed.
    pub fn model(&self, id: ModelId) -> Option<&Arc<Container>> {
        Some(&self.models.get(id.index())?.as_ref()?.container)
    }

    /// Every object, by ascending id.
    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.entries.iter().zip(0..).filter_map(|(entry, index)| Some((ObjectId(index), &entry.as_ref()?.object)))
    }

    /// An object, unless it was removed.
    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.entry(id).map(|entry| &entry.object)
    }

    /// How many objects there are.
    pub fn object_count(&self) -> usize {
        self.entries.len() - self.free_objects.len()
    }

    /// One past the largest index that an object has had.
    #[doc(hidden)]
    pub fn object_slots(&self) -> u32 {
        self.entries.len() as u32
    }

    /// An object's indices into [`Self::instances`]: for each copy in turn, one for each placement.
    pub fn instances_of(&self, id: ObjectId) -> &[u32] {
        self.entry(id).map_or(&[], |entry| &entry.instances)
    }

    /// The box round an object's geometry as it now stands, with all its copies.
    pub fn object_bounds(&self, id: ObjectId) -> Option<[DVec3; 2]> {
        self.entry(id)?.bounds
    }

    /// The box round all geometry, hidden or not. It is worked out once after each change.
    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        let of_run = |run: &[Option<Entry>]| run.iter().flatten().filter_map(|entry| entry.bounds).reduce(union);
        *self.bounds.get_or_init(|| {
            let runs = self.run_bounds.iter().zip(self.entries.chunks(BOUNDS_RUN));
            runs.filter_map(|(cached, run)| *cached.get_or_init(|| of_run(run))).reduce(union)
        })
    }

    /// The box to frame an object by. It is tighter than [`Self::object_bounds`] where a model's meshes are turned, and
    /// holds the source's vertices but perhaps not those of coarser levels.
    pub fn object_extent(&self, id: ObjectId) -> Option<[DVec3; 2]> {
        let Entry { object, bounds, .. } = self.entry(id)?;
        if self.terrains.contains_key(&id) {
            return self.terrain_bounds(object);
        }
        let (world_from_model, [min, max]) = (object.world_from_model(self.seconds), (*bounds)?);
        let [lower, upper] = transformed(world_from_model.matrix3, self.model(object.model?)?.summary().bounds);
        let (centre, span): (DVec3, DVec3) = (world_from_model.translation, object.grid.half_span());
        Some([centre + lower - span, centre + upper + span].map(|corner| corner.max(min).min(max)))
    }

    /// The same for all objects. It visits each of them.
    pub fn extent(&self) -> Option<[DVec3; 2]> {
        self.objects().filter_map(|(id, _)| self.object_extent(id)).reduce(union)
    }

    /// About the median diagonal of an instance; 1 when there are none.
    #[doc(hidden)]
    pub fn typical_size(&self) -> f64 {
        f64::from(self.cells.sizes.typical())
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
        self.root_clusters
    }

    /// Every instance, at an index that stays while it lives.
    pub fn instances(&self) -> &[Option<Instance>] {
        &self.cells.instances
    }

    /// The blocks, which between them list each instance once.
    #[doc(hidden)]
    pub fn blocks(&self) -> &[Block] {
        &self.cells.blocks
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
        self.topology_version
    }

    /// Rises when models come or go.
    #[doc(hidden)]
    pub fn models_version(&self) -> u64 {
        self.models_version
    }

    /// Widens an instance's bounds to hold a box of the world, until its object next moves.
    ///
    /// Any number of threads may call this at once, and no widening is lost. They take effect, on the instance and its
    /// block, at the next change or frame.
    pub fn widen(&self, instance: u32, bounds: [DVec3; 2]) -> Result<(), SceneError> {
        bounds.into_iter().try_for_each(|corner| error::require_point(corner, "bounds"))?;
        let Some(Some(Instance { position, .. })) = self.cells.instances.get(instance as usize) else {
            return error::require(false, "instance", "must be the index of a live instance");
        };
        let reach: [DVec3; 2] = bounds.map(|corner| corner - position);
        let mut widenings = self.widenings.lock().unwrap_or_else(PoisonError::into_inner);
        widenings.entry(instance).and_modify(|wide| *wide = union(*wide, reach)).or_insert(reach);
        self.version.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }

    /// How often [`Self::take_changes`] has been called, by which a renderer knows that another took some.
    #[doc(hidden)]
    pub fn takes(&self) -> u64 {
        self.takes
    }

    /// Replaces `into` with what changed since the last call. It allocates nothing when nothing did.
    #[doc(hidden)]
    pub fn take_changes(&mut self, into: &mut Changes) {
        self.takes += 1;
        self.apply_widenings();
        self.cells.changed_instances.take(&mut into.instances);
        self.cells.changed_blocks.take(&mut into.blocks);
        self.changed_objects.take(&mut into.objects);
    }

    fn apply_widenings(&mut self) {
        let widenings = self.widenings.get_mut().unwrap_or_else(PoisonError::into_inner);
        while let Some((index, wide)) = widenings.pop_first() {
            let mut instance: Instance = self.cells.instances[index as usize].expect("widenings precede any removal");
            instance.reach = instance.reach.union(&bounds::round_outward(wide));
            self.cells.update(index, instance);
        }
        self.cells.refit(&self.rules);
    }

    /// Makes a change, and leaves the blocks true.
    fn change<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        self.apply_widenings();
        let result: T = change(self);
        self.cells.refit(&self.rules);
        *self.version.get_mut() += 1;
        result
    }

    fn set_bounds(&mut self, id: ObjectId, bounds: Option<[DVec3; 2]>) {
        if std::mem::replace(&mut self.entry_mut(id).bounds, bounds) != bounds {
            self.run_bounds[id.index() / BOUNDS_RUN].take();
            self.bounds.take();
        }
    }

    fn entry(&self, id: ObjectId) -> Option<&Entry> {
        self.entries.get(id.index())?.as_ref()
    }

    fn entry_mut(&mut self, id: ObjectId) -> &mut Entry {
        self.entries[id.index()].as_mut().expect("the id was checked")
    }
}
