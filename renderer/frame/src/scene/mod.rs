//! The GPU scene: its copy of a world's models and instances, which all views share.

pub(crate) mod environment;
pub(crate) mod impostors;
pub(crate) mod instances;
pub(crate) mod limits;
pub(crate) mod materials;
pub(crate) mod models;
mod solids;
pub(crate) mod store;
pub(crate) mod touched;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use vgeo_gpu::Graph;
use vgeo_scene::{ModelId, World};

use crate::RenderError;
use environment::GpuEnvironment;
use instances::Instances;
use models::{Features, Model, Models};

pub(crate) struct GpuScene {
    /// No other has it.
    pub id: u64,
    /// The world's id, and the version of its models.
    pub world: Option<(u64, u64)>,
    pub models: Models,
    pub instances: Instances,
    /// From the first update on.
    pub environment: Option<GpuEnvironment>,
}

/// The models that one update took out and put in.
#[derive(Default)]
pub(crate) struct ModelChanges {
    pub removed: Vec<Model>,
    pub added: Vec<ModelId>,
}

impl GpuScene {
    pub fn new() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let id = MADE.fetch_add(1, Ordering::Relaxed) + 1;
        Self { id, world: None, models: Models::new(), instances: Instances::default(), environment: None }
    }

    /// Uploads what has changed in the world.
    pub fn update(&mut self, graph: &mut Graph, world: &mut World) -> Result<ModelChanges, RenderError> {
        limits::check_instances(world)?;
        let mut changes = ModelChanges::default();
        if self.world.replace((world.id(), world.models_version())) != self.world {
            limits::check_models(world)?;
            changes = self.exchange_models(graph, world)?;
        }
        self.instances.update(graph, world, &mut self.models)?;
        if self.environment.as_ref().is_none_or(|known| known.source.as_ref() != world.environment()) {
            self.environment = Some(GpuEnvironment::new(graph, world.environment())?);
        }
        Ok(changes)
    }

    fn exchange_models(&mut self, graph: &mut Graph, world: &World) -> Result<ModelChanges, RenderError> {
        let is_kept = |model: &Model| world.model(model.id).is_some_and(|kept| Arc::ptr_eq(kept, &model.container));
        let (removed, mut added) = (self.models.retain(is_kept), Vec::new());
        removed.iter().try_for_each(|gone| self.instances.impostors.remove_model(graph, gone))?;
        self.models.reserve(graph)?;
        for (id, container) in world.models() {
            if self.models.get(id).is_none() {
                self.models.add(graph, id, container)?;
                added.push(id);
            }
        }
        Ok(ModelChanges { removed, added })
    }

    pub fn features(&self) -> Features {
        Features {
            impostor_entries: self.instances.impostors.entries_for_a_root(),
            edited_parts: !self.instances.edited.is_empty(),
            ..self.models.features
        }
    }
}
