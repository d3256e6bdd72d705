//! Every change to a world, each of which keeps its parts in step.

use std::collections::BTreeSet;

use glam::{DQuat, DVec3};

use super::error::require;
use super::models::Slot;
use super::object::{check_terrain_pose, check_transform};
use super::parts::edited;
use super::place::{Standing, place};
use super::terrains::{Following, Tables};
use super::{Changes, Layer, MAX_INSTANCES, ModelId, Object, ObjectId, Overrides, SceneError, UpdatePolicy, World};
use crate::{Model, Settings, Viewer};

/// The square of a placed model's size must fit an f32.
const MAX_MAGNITUDE: f64 = 1e18;

impl World {
    /// Adds a container or a terrain for objects to show. Nothing is drawn until one does.
    pub fn add_model(&mut self, model: impl Into<Model>) -> ModelId {
        self.change(|world| world.models.add(Slot::new(model.into())))
    }

    /// Removes those of these models that no object shows, in one pass over the objects.
    #[doc(hidden)]
    pub fn remove_unused_models(&mut self, mut ids: BTreeSet<ModelId>) {
        if !ids.is_empty() {
            self.objects().filter_map(|(_, object)| object.model).for_each(|shown| _ = ids.remove(&shown));
            ids.retain(|&id| self.models.shown(id).is_ok());
            self.change(|world| ids.into_iter().for_each(|id| world.models.remove(id)));
        }
    }

    /// Removes a model. Its objects stay, as missing.
    pub fn remove_model(&mut self, id: ModelId) {
        if self.models.shown(id).is_ok() {
            self.hand_over(id, None);
        }
    }

    /// Puts another model in a model's place, as when its file has changed, and returns the new id.
    pub fn replace_model(&mut self, id: ModelId, model: impl Into<Model>) -> Result<ModelId, SceneError> {
        self.models.shown(id)?;
        let slot = Slot::new(model.into());
        let (mut freed, mut added) = (0, 0);
        for (user, object) in self.objects().filter(|(_, object)| object.model == Some(id)) {
            check_size(slot.magnitude, object.scale)?;
            object.check_kind(&slot.model)?;
            freed += self.instances_of(user).len() as u128;
            added += object.instances_in(&slot.model);
        }
        self.check_room(freed, added)?;
        let new = self.models.add(slot);
        self.hand_over(id, Some(new));
        Ok(new)
    }

    /// Adds an object, and an instance for each of its copies and placements.
    pub fn add(&mut self, object: Object) -> Result<ObjectId, SceneError> {
        self.admit(&object, 0)?;
        let id = self.entries.next_id();
        self.occupy(id, object).map(|()| id)
    }

    /// Undoes [`Self::remove`], under the same id.
    pub fn restore(&mut self, id: ObjectId, object: Object) -> Result<(), SceneError> {
        self.admit(&object, 0)?;
        self.occupy(id, object)
    }

    /// Removes an object and gives it back.
    pub fn remove(&mut self, id: ObjectId) -> Option<Object> {
        self.entries.get(id)?;
        self.change(|world| {
            let object = std::mem::take(&mut world.entries.live(id).object);
            world.refresh(id, true);
            world.entries.remove(id);
            world.rules.remove(id);
            Some(object)
        })
    }

    /// Changes anything about an object, and gives back what it was.
    pub fn replace(&mut self, id: ObjectId, object: Object) -> Result<Object, SceneError> {
        let entry = self.entries.get(id).ok_or(SceneError::NoObject(id))?;
        self.admit(&object, entry.instances.len())?;
        let pose = |object: &Object| (object.model, object.position, object.rotation, object.scale, object.grid);
        let moved = pose(&entry.object) != pose(&object)
            || (&entry.object.motion, entry.object.terrain) != (&object.motion, object.terrain)
            || entry.object.edits != object.edits
            || (&entry.object.parts, &entry.object.gaps) != (&object.parts, &object.gaps);
        if entry.object.materials != object.materials
            || !object.materials.is_empty() && entry.object.model != object.model
        {
            self.rules.changed.mark(id.0);
        }
        Ok(self.change(|world| {
            let old = std::mem::replace(&mut world.entries.live(id).object, object);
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
        let object = self.object(id).ok_or(SceneError::NoObject(id))?;
        if let Some(slot) = self.slot_of(object)? {
            check_size(slot.magnitude, scale)?;
            if slot.model.terrain().is_some() {
                check_terrain_pose(rotation, scale)?;
            }
        }
        if (object.position, object.rotation, object.scale) != (position, rotation, scale) {
            self.change(|world| {
                let object = &mut world.entries.live(id).object;
                (object.position, object.rotation, object.scale) = (position, rotation, scale);
                world.place(id);
            });
        }
        Ok(())
    }

    /// Puts every moving object where it is at a time. Times beyond ±1e12 seconds, and NaN, are ignored.
    pub fn set_time(&mut self, seconds: f64) {
        if seconds.abs() <= 1e12 && std::mem::replace(&mut self.clock.seconds, seconds) != seconds && self.is_moving() {
            self.change(|world| {
                let moving = std::mem::take(&mut world.clock.moving);
                moving.iter().for_each(|&id| world.place(id));
                world.clock.moving = moving;
            });
        }
    }

    /// Lets time pass for the objects that spin or follow a path.
    pub fn advance(&mut self, seconds: f64) {
        self.set_time(self.time() + seconds);
    }

    /// Sets a layer, or with `None` forgets it, and gives back what it was.
    pub fn set_layer(&mut self, name: &str, layer: Option<Layer>) -> Result<Option<Layer>, SceneError> {
        require(!name.is_empty(), "name", "cannot be empty")?;
        let old = match layer {
            Some(layer) => layer.overrides.check().map(|()| self.levels.layers.insert(name.to_owned(), layer))?,
            None => self.levels.layers.remove(name),
        };
        self.refresh_where(|object| object.layer == name);
        Ok(old)
    }

    /// Sets the overrides that come after a layer's.
    pub fn set_scene_overrides(&mut self, overrides: Overrides) -> Result<(), SceneError> {
        overrides.check()?;
        self.levels.scene = overrides;
        self.refresh_where(|_| true);
        Ok(())
    }

    /// Sets the overrides that come last.
    pub fn set_global_overrides(&mut self, overrides: Overrides) -> Result<(), SceneError> {
        overrides.check()?;
        self.levels.global = overrides;
        self.refresh_where(|_| true);
        Ok(())
    }

    /// Lights the world by a panorama, or with `None` as `shade.lighting` says.
    pub fn set_environment(&mut self, environment: Option<std::sync::Arc<crate::Environment>>) {
        self.change(|world| world.environment = environment);
    }

    /// Sets how [`Self::needs_update`] answers for unseen objects.
    pub fn set_update_policy(&mut self, policy: UpdatePolicy) {
        self.update_policy = policy;
    }

    /// For a renderer's update: brings every terrain's tiles up to date for these views. With `afresh`, no hysteresis
    /// applies. While frozen, only terrains that were never drawn are started.
    #[doc(hidden)]
    pub fn follow_terrain(&mut self, viewers: &[Viewer], settings: &Settings, afresh: bool, is_frozen: bool) {
        let before = (self.topology_version(), self.models_version());
        self.widenings.apply(&mut self.cells);
        let mut tables = Tables { models: &mut self.models, cells: &mut self.cells, entries: &mut self.entries };
        self.terrains.follow(viewers, settings, Following { afresh, is_frozen }, &self.rules, &mut tables);
        self.cells.refit(self.rules.by_object());
        *self.version.get_mut() += u64::from(before != (self.topology_version(), self.models_version()));
    }

    /// For a renderer's update: replaces `into` with what changed since the last call. It allocates nothing when
    /// nothing did.
    #[doc(hidden)]
    pub fn take_changes(&mut self, into: &mut Changes) {
        self.takes += 1;
        self.widenings.apply(&mut self.cells);
        self.cells.refit(self.rules.by_object());
        self.cells.take_changes(into);
        self.rules.changed.take(&mut into.objects);
    }

    /// Makes a change, and leaves the blocks true.
    fn change<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        self.widenings.apply(&mut self.cells);
        let result = change(self);
        self.cells.refit(self.rules.by_object());
        *self.version.get_mut() += 1;
        result
    }

    fn occupy(&mut self, id: ObjectId, object: Object) -> Result<(), SceneError> {
        self.entries.insert(id, object)?;
        self.rules.changed.mark(id.0);
        self.change(|world| world.refresh(id, true));
        Ok(())
    }

    fn hand_over(&mut self, old: ModelId, new: Option<ModelId>) {
        let users: Vec<_> = self.objects().filter(|(_, object)| object.model == Some(old)).map(|(id, _)| id).collect();
        self.change(|world| {
            for id in users {
                world.entries.live(id).object.model = new;
                world.rules.changed.mark(id.0);
                world.refresh(id, true);
            }
            world.models.remove(old);
        });
    }

    fn slot_of(&self, object: &Object) -> Result<Option<&Slot>, SceneError> {
        object.model.map(|id| self.models.shown(id)).transpose()
    }

    fn admit(&self, object: &Object, instances_freed: usize) -> Result<(), SceneError> {
        object.check()?;
        let Some(slot) = self.slot_of(object)? else { return Ok(()) };
        check_size(slot.magnitude, object.scale)?;
        object.check_kind(&slot.model)?;
        self.check_room(instances_freed as u128, object.instances_in(&slot.model))
    }

    fn check_room(&self, freed: u128, added: u128) -> Result<(), SceneError> {
        let total = u128::from(self.instance_count()) - freed + added;
        if total > u128::from(MAX_INSTANCES) { Err(SceneError::TooManyInstances(total)) } else { Ok(()) }
    }

    fn refresh_where(&mut self, affected: impl Fn(&Object) -> bool) {
        self.change(|world| {
            for id in (0..world.object_slots()).map(ObjectId) {
                if world.object(id).is_some_and(&affected) {
                    world.refresh(id, false);
                }
            }
        });
    }

    /// Brings all that follows from an object up to date. Its instances stay as they are unless they must change.
    fn refresh(&mut self, id: ObjectId, moved: bool) {
        let entry = self.entries.live(id);
        let object = &entry.object;
        let container = object.model.filter(|&model| self.models.container(model).is_some());
        let has_new_rules = self.rules.update(id, object, container, &self.levels);
        match object.model.is_some() && !object.motion.is_still() {
            true => self.clock.moving.insert(id),
            false => self.clock.moving.remove(&id),
        };
        let slot = object.model.and_then(|model| self.models.get(model));
        let mut root_clusters = slot.map_or(0, |slot| slot.root_clusters);
        self.edited.remove(&id);
        if let Some(container) = slot.and_then(|slot| slot.model.container()).filter(|_| !object.parts.is_empty()) {
            let edited = self.edited.entry(id).or_insert(edited(object, container));
            let moved = edited.moved.iter();
            let meshes = moved.map(|(&part, _)| container.placements()[container.part(part).placement as usize].mesh);
            root_clusters += meshes.map(|mesh| u64::from(container.meshes()[mesh as usize].root_clusters)).sum::<u64>();
        }
        root_clusters *= object.copies() as u64;
        let custom = self.levels.resolve(object, |overrides| overrides.bounds).map(|(bounds, _)| bounds);
        if moved || entry.custom.as_deref() != custom.as_ref() {
            entry.custom = custom.map(Box::new);
            self.place(id);
        } else if has_new_rules {
            entry.instances.iter().for_each(|&index| self.cells.touch(index));
        }
        self.entries.set_root_clusters(id, root_clusters);
    }

    /// Makes an object's instances agree with it, keeping the indices of those that it already has.
    fn place(&mut self, id: ObjectId) {
        let model = self.entries.live(id).object.model;
        let terrain = model.and_then(|model| self.kind(model)?.terrain()).cloned();
        let mut tables = Tables { models: &mut self.models, cells: &mut self.cells, entries: &mut self.entries };
        if let Some(terrain) = terrain {
            return self.terrains.place(id, terrain, &mut tables);
        }
        self.terrains.remove(id, &mut tables);
        let entry = self.entries.live(id);
        let (object, custom) = (&entry.object, entry.custom.as_deref().copied());
        self.one_copy.clear();
        let bounds = model.and_then(|model| {
            let world_from_model = object.world_from_model(self.clock.seconds);
            let (container, none) = (self.models.container(model)?, Default::default());
            let edited = self.edited.get(&id).unwrap_or(&none);
            place(&Standing { ids: (id, model), container, world_from_model, custom, edited }, &mut self.one_copy)
        });
        self.cells.fill_grid(&mut entry.instances, object, &self.one_copy);
        let span = object.grid.half_span();
        self.entries.set_bounds(id, bounds.map(|[min, max]| [min - span, max + span]));
    }
}

fn check_size(magnitude: f64, scale: DVec3) -> Result<(), SceneError> {
    require(magnitude * scale.abs().max_element() <= MAX_MAGNITUDE, "scale", "makes the model reach past 1e18")
}
