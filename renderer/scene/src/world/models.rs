//! A world's models, by id.

use std::sync::Arc;

use vgeo_container::Container;

use super::place::magnitude;
use super::{ModelId, SceneError};
use crate::Model;

/// A model, with what follows from it.
pub(super) struct Slot {
    pub model: Model,
    /// See [`magnitude`].
    pub magnitude: f64,
    /// Of all its placements together.
    pub root_clusters: u64,
    /// It is a terrain's tile or scatter, which no object may show.
    pub is_generated: bool,
}

impl Slot {
    pub fn new(model: Model) -> Self {
        let (magnitude, root_clusters) = model.container().map_or((0.0, 0), |container| {
            let meshes = container.placements().iter().map(|placement| &container.meshes()[placement.mesh as usize]);
            (magnitude(container), meshes.map(|mesh| u64::from(mesh.root_clusters)).sum())
        });
        Self { model, magnitude, root_clusters, is_generated: false }
    }
}

#[derive(Default)]
pub(super) struct Models {
    slots: Vec<Option<Slot>>,
    /// Tiles come and go without end, so theirs are the only ids that are given out again.
    free: Vec<ModelId>,
    version: u64,
}

impl Models {
    pub fn get(&self, id: ModelId) -> Option<&Slot> {
        self.slots.get(id.index())?.as_ref()
    }

    /// A model that objects may show.
    pub fn shown(&self, id: ModelId) -> Result<&Slot, SceneError> {
        self.get(id).filter(|slot| !slot.is_generated).ok_or(SceneError::NoModel(id))
    }

    pub fn container(&self, id: ModelId) -> Option<&Arc<Container>> {
        self.get(id)?.model.container()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ModelId, &Model)> {
        self.slots.iter().zip(0..).filter_map(|(slot, index)| Some((ModelId(index), &slot.as_ref()?.model)))
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn add(&mut self, slot: Slot) -> ModelId {
        let id = self.free.pop_if(|_| slot.is_generated).unwrap_or_else(|| {
            self.slots.push(None);
            ModelId(self.slots.len() as u32 - 1)
        });
        self.slots[id.index()] = Some(slot);
        self.version += 1;
        id
    }

    pub fn add_generated(&mut self, container: Arc<Container>) -> ModelId {
        self.add(Slot { model: container.into(), magnitude: 0.0, root_clusters: 0, is_generated: true })
    }

    pub fn remove(&mut self, id: ModelId) {
        if self.slots[id.index()].take().is_some_and(|slot| slot.is_generated) {
            self.free.push(id);
        }
        self.version += 1;
    }
}
