//! A world's objects, by id, and the box round them all.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use glam::DVec3;

use super::bounds::union;
use super::{CustomBounds, Object, ObjectId, SceneError};

/// Objects whose bounds are cached together, so that one move does not revisit them all.
const BOUNDS_RUN: usize = 256;

/// An object, with what was made of it.
pub(super) struct Entry {
    pub object: Object,
    /// Those of each copy in turn.
    pub instances: Vec<u32>,
    /// The custom bounds that its instances were given.
    pub custom: Option<Box<CustomBounds>>,
    bounds: Option<[DVec3; 2]>,
    root_clusters: u64,
}

#[derive(Default)]
pub(super) struct Entries {
    slots: Vec<Option<Entry>>,
    free: BTreeSet<ObjectId>,
    run_bounds: Vec<OnceLock<Option<[DVec3; 2]>>>,
    bounds: OnceLock<Option<[DVec3; 2]>>,
    root_clusters: u64,
}

impl Entries {
    pub fn get(&self, id: ObjectId) -> Option<&Entry> {
        self.slots.get(id.index())?.as_ref()
    }

    /// The entry of an id that is known to be live.
    pub fn live(&mut self, id: ObjectId) -> &mut Entry {
        self.slots[id.index()].as_mut().expect("the id was checked")
    }

    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.slots.iter().zip(0..).filter_map(|(entry, index)| Some((ObjectId(index), &entry.as_ref()?.object)))
    }

    pub fn count(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub fn slot_count(&self) -> u32 {
        self.slots.len() as u32
    }

    /// The id that the next object gets: the lowest that is free.
    pub fn next_id(&mut self) -> ObjectId {
        if self.free.is_empty() {
            self.free.insert(ObjectId(self.slot_count()));
            self.slots.push(None);
            self.run_bounds.resize_with(self.slots.len().div_ceil(BOUNDS_RUN), OnceLock::new);
        }
        *self.free.first().expect("one was just made")
    }

    pub fn insert(&mut self, id: ObjectId, object: Object) -> Result<(), SceneError> {
        if !self.free.remove(&id) {
            return Err(SceneError::IdInUse(id));
        }
        let entry = Entry { object, instances: Vec::new(), custom: None, bounds: None, root_clusters: 0 };
        self.slots[id.index()] = Some(entry);
        Ok(())
    }

    /// Its instances must have been removed.
    pub fn remove(&mut self, id: ObjectId) {
        self.set_bounds(id, None);
        self.set_root_clusters(id, 0);
        self.slots[id.index()] = None;
        self.free.insert(id);
    }

    pub fn bounds_of(&self, id: ObjectId) -> Option<[DVec3; 2]> {
        self.get(id)?.bounds
    }

    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        let of_run = |run: &[Option<Entry>]| run.iter().flatten().filter_map(|entry| entry.bounds).reduce(union);
        *self.bounds.get_or_init(|| {
            let runs = self.run_bounds.iter().zip(self.slots.chunks(BOUNDS_RUN));
            runs.filter_map(|(cached, run)| *cached.get_or_init(|| of_run(run))).reduce(union)
        })
    }

    pub fn set_bounds(&mut self, id: ObjectId, bounds: Option<[DVec3; 2]>) {
        if std::mem::replace(&mut self.live(id).bounds, bounds) != bounds {
            self.run_bounds[id.index() / BOUNDS_RUN].take();
            self.bounds.take();
        }
    }

    /// Of the instances that containers' placements make.
    pub fn root_clusters(&self) -> u64 {
        self.root_clusters
    }

    pub fn with_most_root_clusters(&self) -> Option<&Object> {
        self.slots.iter().flatten().max_by_key(|entry| entry.root_clusters).map(|entry| &entry.object)
    }

    pub fn set_root_clusters(&mut self, id: ObjectId, count: u64) {
        let old = std::mem::replace(&mut self.live(id).root_clusters, count);
        self.root_clusters = self.root_clusters - old + count;
    }
}
