//! Keeps a world equal to a document, changing only what differs.

use std::collections::{BTreeSet, HashMap};

use glam::DVec3;
use vgeo_scene::{Model, ModelId, Object, ObjectId, SceneError, World};

use super::Stage;
use crate::document::Key;

#[derive(Default)]
pub struct Mirror {
    pub world: World,
    pub bounds: Option<[DVec3; 2]>,
    stage: Stage,
    /// By key.
    ids: Vec<Option<ObjectId>>,
    /// By id.
    pub keys: Vec<Key>,
    /// How many objects show each model, by id.
    users: Vec<usize>,
    models: HashMap<Model, ModelId>,
}

impl Mirror {
    pub fn id(&self, key: Key) -> Option<ObjectId> {
        *self.ids.get(key.0)?
    }

    pub fn key(&self, id: ObjectId) -> Key {
        self.keys[id.index()]
    }

    /// Follows a stage, and gives a sentence for each thing that the world refused.
    pub fn follow(&mut self, stage: &Stage) -> Vec<String> {
        if *stage == self.stage {
            return Vec::new();
        }
        let old: Stage = std::mem::replace(&mut self.stage, stage.clone());
        let (before, now) = (&old.document, &stage.document);
        let mut refused: Vec<String> = Vec::new();
        for name in before.layers.keys().chain(now.layers.keys()) {
            if self.world.layers().get(name) != now.layers.get(name) {
                refused
                    .extend(self.world.set_layer(name, now.layers.get(name).cloned()).err().map(|why| why.to_string()));
            }
        }
        if before.overrides != now.overrides {
            refused.extend(self.world.set_scene_overrides(now.overrides.clone()).err().map(|why| why.to_string()));
        }
        if before.panorama != now.panorama {
            self.world.set_environment(now.panorama.clone().and_then(|panorama| panorama.light.ok()));
        }
        let mut changed: BTreeSet<Key> = now.objects.differences(&before.objects).collect();
        if old.sources != stage.sources
            || old.isolated != stage.isolated
            || old.isolated_member != stage.isolated_member
        {
            changed.extend(now.objects.iter().map(|(key, _)| key));
        }
        // What goes makes room for what comes.
        let gone = changed.iter().filter(|&&key| now.objects.get(key).is_none());
        gone.for_each(|&key| self.remove(key));
        for (key, object) in changed.iter().filter_map(|&key| Some((key, now.objects.get(key)?))) {
            if let Err(why) = self.place(key, object) {
                self.remove(key);
                refused.push(format!("'{}' is not drawn: {why}", object.name));
            }
        }
        let unused = self.models.extract_if(|_, id| self.users[id.index()] == 0);
        self.world.remove_unused_models(unused.map(|(_, id)| id).collect());
        self.world.set_time(stage.seconds);
        self.bounds = stage.sources.bounds_of(now.objects.iter(), stage.seconds);
        refused
    }

    fn place(&mut self, key: Key, object: &Object) -> Result<(), SceneError> {
        let model: Option<ModelId> = self.stage.sources.get(&object.source).cloned().map(|source| self.model(source));
        let object = Object { model, ..self.stage.shown(key, object) };
        match self.id(key) {
            Some(id) if self.world.object(id) == Some(&object) => return Ok(()),
            Some(id) => self.world.replace(id, object).map(|old| self.release(&old))?,
            None => {
                let id: ObjectId = self.world.add(object)?;
                self.ids.resize(self.ids.len().max(key.0 + 1), None);
                self.keys.resize(self.keys.len().max(id.index() + 1), key);
                (self.ids[key.0], self.keys[id.index()]) = (Some(id), key);
            }
        }
        model.inspect(|model| self.users[model.index()] += 1);
        Ok(())
    }

    fn remove(&mut self, key: Key) {
        if let Some(old) = self.ids.get_mut(key.0).and_then(Option::take).and_then(|id| self.world.remove(id)) {
            self.release(&old);
        }
    }

    fn release(&mut self, object: &Object) {
        object.model.inspect(|model| self.users[model.index()] -= 1);
    }

    fn model(&mut self, model: Model) -> ModelId {
        *self.models.entry(model).or_insert_with_key(|model| {
            let id: ModelId = self.world.add_model(model.clone());
            self.users.resize(id.index() + 1, 0);
            id
        })
    }
}
