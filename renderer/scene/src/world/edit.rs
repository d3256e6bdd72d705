//! Adding, moving and removing models and objects.

use std::sync::{Arc, OnceLock};

use glam::{DQuat, DVec3};
use vgeo_container::Container;

use super::error::require;
use super::object::{check_terrain_pose, check_transform};
use super::place::{magnitude, place};
use super::{BOUNDS_RUN, Entry, Instance, MAX_INSTANCES, Model, ModelId, Object, ObjectId, Rules, SceneError, World};

/// The square of a placed model's size must fit an f32.
const MAX_MAGNITUDE: f64 = 1e18;

impl World {
    /// Adds a container for objects to show. Nothing is drawn until one does.
    pub fn add_model(&mut self, container: Arc<Container>) -> ModelId {
        let meshes = container.placements().iter().map(|placement| &container.meshes()[placement.mesh as usize]);
        let root_clusters: u64 = meshes.map(|mesh| u64::from(mesh.root_clusters)).sum();
        self.change(|world| {
            world.models.push(Some(Model {
                magnitude: magnitude(&container),
                root_clusters,
                container,
                is_generated: false,
            }));
            world.models_version += 1;
            ModelId(world.models.len() as u32 - 1)
        })
    }

    /// Removes a model. Its objects stay, as missing.
    pub fn remove_model(&mut self, id: ModelId) {
        if self.model(id).is_some() && !self.is_generated(id) {
            self.hand_over(id, None);
        }
    }

    /// Puts another container in a model's place, as when its file has changed, and returns the new id.
    pub fn replace_model(&mut self, id: ModelId, container: Arc<Container>) -> Result<ModelId, SceneError> {
        let old: usize =
            self.model(id).filter(|_| !self.is_generated(id)).ok_or(SceneError::NoModel(id))?.placements().len();
        let (mut copies, magnitude): (u128, f64) = (0, magnitude(&container));
        for (_, object) in self.objects().filter(|(_, object)| object.model == Some(id)) {
            check_size(magnitude, object.scale)?;
            object.check_kind(&container)?;
            copies += object.grid.copies();
        }
        self.check_room(copies * old as u128, copies * container.placements().len() as u128)?;
        let new: ModelId = self.add_model(container);
        self.hand_over(id, Some(new));
        Ok(new)
    }

    /// Adds an object, and an instance for each of its copies and placements.
    pub fn add(&mut self, object: Object) -> Result<ObjectId, SceneError> {
        self.admit(&object, 0)?;
        let id: ObjectId = self.free_objects.pop_first().unwrap_or_else(|| {
            self.entries.push(None);
            self.rules.push(Rules::default());
            self.run_bounds.resize_with(self.entries.len().div_ceil(BOUNDS_RUN), OnceLock::new);
            ObjectId(self.entries.len() as u32 - 1)
        });
        self.occupy(id, object);
        Ok(id)
    }

    /// Undoes [`Self::remove`], under the same id.
    pub fn restore(&mut self, id: ObjectId, object: Object) -> Result<(), SceneError> {
        self.admit(&object, 0)?;
        if !self.free_objects.remove(&id) {
            return Err(SceneError::IdInUse(id));
        }
        self.occupy(id, object);
        Ok(())
    }

    /// Removes an object and gives it back.
    pub fn remove(&mut self, id: ObjectId) -> Option<Object> {
        self.entry(id)?;
        self.change(|world| {
            let object: Object = std::mem::take(&mut world.entry_mut(id).object);
            world.refresh(id, true);
            world.entries[id.index()] = None;
            world.rules[id.index()] = Rules::default();
            world.with_callback.remove(&id);
            world.free_objects.insert(id);
            world.changed_objects.mark(id.0);
            Some(object)
        })
    }

    /// Changes anything about an object, and gives back what it was.
    pub fn replace(&mut self, id: ObjectId, object: Object) -> Result<Object, SceneError> {
        let entry: &Entry = self.entry(id).ok_or(SceneError::NoObject(id))?;
        self.admit(&object, entry.instances.len())?;
        let pose = |object: &Object| (object.model, object.position, object.rotation, object.scale, object.grid);
        let moved: bool = pose(&entry.object) != pose(&object)
            || (&entry.object.motion, entry.object.terrain) != (&object.motion, object.terrain);
        Ok(self.change(|world| {
            let old: Object = std::mem::replace(&mut world.entry_mut(id).object, object);
            world.refresh(id, moved);
            old
        }))
    }

    /// Moves, turns and scales an object.
    pub fn set_transform(
        &mut self,
        id: ObjectId,
        position: DVec3,
        rotation: DQuat,
        scale: DVec3,
    ) -> Result<(), SceneError> {
        check_transform(position, rotation, scale)?;
        let object: &Object = self.object(id).ok_or(SceneError::NoObject(id))?;
        if let Some(model) = self.model_of(object)? {
            check_size(model.magnitude, scale)?;
            if crate::terrain_of(&model.container).is_some() {
                check_terrain_pose(rotation, scale)?;
            }
        }
        if (object.position, object.rotation, object.scale) != (position, rotation, scale) {
            self.change(|world| {
                let object: &mut Object = &mut world.entry_mut(id).object;
                (object.position, object.rotation, object.scale) = (position, rotation, scale);
                world.place(id);
            });
        }
        Ok(())
    }

    /// The time that motions stand at, in seconds.
    pub fn time(&self) -> f64 {
        self.seconds
    }

    /// Puts every moving object where it is at a time. Times beyond ±1e12 seconds, and NaN, are ignored.
    pub fn set_time(&mut self, seconds: f64) {
        if seconds.abs() <= 1e12 && std::mem::replace(&mut self.seconds, seconds) != seconds && self.is_moving() {
            self.change(|world| {
                let moving = std::mem::take(&mut world.moving);
                moving.iter().for_each(|&id| world.place(id));
                world.moving = moving;
            });
        }
    }

    /// Lets time pass for the objects that spin or follow a path.
    pub fn advance(&mut self, seconds: f64) {
        self.set_time(self.seconds + seconds);
    }

    /// Whether the passing of time changes anything.
    pub fn is_moving(&self) -> bool {
        !self.moving.is_empty()
    }

    fn occupy(&mut self, id: ObjectId, object: Object) {
        self.change(|world| {
            let entry = Entry { object, instances: Vec::new(), bounds: None, custom: None, counted: (None, 0) };
            world.entries[id.index()] = Some(entry);
            world.changed_objects.mark(id.0);
            world.refresh(id, true);
        });
    }

    fn hand_over(&mut self, old: ModelId, new: Option<ModelId>) {
        let users: Vec<ObjectId> =
            self.objects().filter(|(_, object)| object.model == Some(old)).map(|(id, _)| id).collect();
        self.change(|world| {
            for id in users {
                world.entry_mut(id).object.model = new;
                world.refresh(id, true);
            }
            world.models[old.index()] = None;
            world.models_version += 1;
        });
    }

    fn model_of(&self, object: &Object) -> Result<Option<&Model>, SceneError> {
        let model = |id: ModelId| {
            let found: Option<&Model> = self.models.get(id.index()).and_then(Option::as_ref);
            found.filter(|model| !model.is_generated).ok_or(SceneError::NoModel(id))
        };
        object.model.map(model).transpose()
    }

    fn admit(&self, object: &Object, instances_freed: usize) -> Result<(), SceneError> {
        object.check()?;
        let Some(model) = self.model_of(object)? else { return Ok(()) };
        check_size(model.magnitude, object.scale)?;
        object.check_kind(&model.container)?;
        self.check_room(instances_freed as u128, object.grid.copies() * model.container.placements().len() as u128)
    }

    fn check_room(&self, freed: u128, added: u128) -> Result<(), SceneError> {
        let total: u128 = u128::from(self.instance_count()) - freed + added;
        if total > u128::from(MAX_INSTANCES) { Err(SceneError::TooManyInstances(total)) } else { Ok(()) }
    }

    /// Makes an object's instances agree with it, keeping the indices of those that it already has.
    pub(super) fn place(&mut self, id: ObjectId) {
        if self.terrains.contains_key(&id) && self.move_terrain(id) {
            return;
        }
        let terrain: Option<[DVec3; 2]> = self.restart_terrain(id);
        let entry: &Entry = self.entries[id.index()].as_ref().expect("the id was checked");
        let object: &Object = &entry.object;
        self.parts.clear();
        let model = object.model.and_then(|model| Some((model, self.models[model.index()].as_ref()?)));
        let one_copy: Option<[DVec3; 2]> = model.and_then(|(model, Model { container, .. })| {
            let custom = entry.custom.as_deref().copied();
            place((id, model), container, object.world_from_model(self.seconds), custom, &mut self.parts)
        });
        let span: DVec3 = object.grid.half_span();
        self.set_bounds(id, one_copy.map(|[min, max]| [min - span, max + span]).or(terrain));
        self.fill_grid(id);
    }

    /// Gives each copy of an object the instances in `self.parts`.
    fn fill_grid(&mut self, id: ObjectId) {
        let entry: &mut Entry = self.entries[id.index()].as_mut().expect("the id was checked");
        let object: &Object = &entry.object;
        let wanted: usize = object.grid.copies() as usize * self.parts.len();
        let had: Option<&Instance> = entry.instances.first().and_then(|&at| self.cells.instances[at as usize].as_ref());
        if wanted != entry.instances.len() || had.is_some_and(|had| Some(had.model) != object.model) {
            self.topology_version += 1;
        }
        entry.instances.drain(wanted.min(entry.instances.len())..).rev().for_each(|index| self.cells.remove(index));
        if wanted == 0 {
            return;
        }
        entry.instances.reserve_exact(wanted - entry.instances.len());
        let parts: &[Instance] = &self.parts;
        let copy = |offset: DVec3| parts.iter().map(move |part| Instance { position: part.position + offset, ..*part });
        object.grid.offsets().flat_map(copy).enumerate().for_each(|(nth, instance)| match entry.instances.get(nth) {
            Some(&index) => self.cells.update(index, instance),
            None => entry.instances.push(self.cells.insert(instance)),
        });
    }
}

fn check_size(magnitude: f64, scale: DVec3) -> Result<(), SceneError> {
    require(magnitude * scale.abs().max_element() <= MAX_MAGNITUDE, "scale", "makes the model reach past 1e18")
}
