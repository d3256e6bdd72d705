//! The objects that are terrains, and the models and instances that they make and drop.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use glam::{DAffine3, DMat3, DVec3};
use vgeo_container::{Container, Mesh};

use super::bounds::union;
use super::place::place_mesh;
use super::{Instance, MAX_INSTANCES, Model, ModelId, Object, ObjectId, World};
use crate::{Camera, Horizon, Part, Settings, Survey, TerrainReport, Tiling, Viewer, frustum, terrain_of};

/// A terrain that has been drawn.
pub(super) struct Ground {
    tiling: Box<dyn Tiling>,
    models: BTreeSet<ModelId>,
    /// Of its object, when its instances were placed.
    source: (Option<ModelId>, Option<Survey>),
    position: DVec3,
}

/// A terrain's way to change its own models and instances.
#[doc(hidden)]
pub struct Parts<'a> {
    world: &'a mut World,
    object: ObjectId,
    models: &'a mut BTreeSet<ModelId>,
}

impl Parts<'_> {
    pub fn add_model(&mut self, container: Arc<Container>) -> ModelId {
        let world: &mut World = self.world;
        // Tiles come and go without end, so theirs are the only ids that are given out again.
        let id: ModelId = world.free_models.pop().unwrap_or_else(|| {
            world.models.push(None);
            ModelId(world.models.len() as u32 - 1)
        });
        world.models[id.index()] = Some(Model { container, magnitude: 0.0, root_clusters: 0, is_generated: true });
        world.models_version += 1;
        self.models.insert(id);
        id
    }

    /// Its instances must have been removed.
    pub fn remove_model(&mut self, id: ModelId) {
        self.models.remove(&id);
        self.world.models[id.index()] = None;
        self.world.free_models.push(id);
        self.world.models_version += 1;
    }

    /// Adds an instance of a mesh, or nothing if the world is full. `place` is in the terrain's own space.
    pub fn add(&mut self, model: ModelId, mesh: u32, mut place: DAffine3, part: Part) -> Option<u32> {
        let world: &mut World = self.world;
        let record = &world.model(model)?.meshes()[mesh as usize];
        let offset: DVec3 = world.object(self.object)?.position;
        let step: f64 = grid_step(record, part);
        place.translation += on_grid(offset, step);
        let (mut instance, _) = place_mesh((self.object, model, mesh), record, place, step);
        let root_clusters: u64 = record.root_clusters.into();
        if world.instance_count() == MAX_INSTANCES {
            return None;
        }
        (instance.part, instance.placement) = (Some(part), world.instances_of(self.object).len() as u32);
        let index: u32 = world.cells.insert(instance);
        world.entry_mut(self.object).instances.push(index);
        world.root_clusters += root_clusters;
        world.topology_version += 1;
        Some(index)
    }

    pub fn remove(&mut self, index: u32) {
        let world: &mut World = self.world;
        let old: Instance = world.cells.instances[index as usize].expect("a terrain removes only what it added");
        let container: &Container = world.model(old.model).expect("a model outlives its instances");
        world.root_clusters -= u64::from(container.meshes()[old.mesh as usize].root_clusters);
        let listed: &mut Vec<u32> = &mut world.entry_mut(self.object).instances;
        listed.swap_remove(old.placement as usize);
        if let Some(moved) = listed.get(old.placement as usize).copied() {
            world.cells.instances[moved as usize].as_mut().expect("it is listed").placement = old.placement;
        }
        world.cells.remove(index);
        world.topology_version += 1;
    }
}

impl World {
    /// Whether any object is a terrain.
    #[doc(hidden)]
    pub fn has_terrain(&self) -> bool {
        !self.terrains.is_empty()
    }

    /// Whether a model is a terrain's tile or scatter, which the world adds and removes by itself.
    pub fn is_generated(&self, id: ModelId) -> bool {
        self.models.get(id.index()).and_then(Option::as_ref).is_some_and(|model| model.is_generated)
    }

    /// Of each terrain that has been drawn and is not hidden.
    pub fn terrain_reports(&self) -> impl Iterator<Item = (ObjectId, &TerrainReport)> {
        self.shown_grounds().map(|(id, _, tiling)| (id, tiling.report()))
    }

    /// Brings every terrain's tiles up to date for these views. They share the slots evenly.
    /// While frozen, only those never drawn are started.
    #[doc(hidden)]
    pub fn follow_terrain(&mut self, viewers: &[Viewer], settings: &Settings, afresh: bool, is_frozen: bool) {
        let before: (u64, u64) = (self.topology_version, self.models_version);
        let settings =
            &Settings { stream_slots: settings.stream_slots / self.terrains.len().max(1) as u32, ..*settings };
        let mut next: Option<ObjectId> = self.terrains.keys().next().copied();
        while let Some(id) = next {
            next = self.terrains.range(ObjectId(id.0 + 1)..).next().map(|(&id, _)| id);
            let is_due: bool = !is_frozen || self.terrains[&id].is_none();
            if is_due && !self.rules(id).hidden {
                self.follow_one(id, viewers, settings, afresh);
            }
        }
        if before != (self.topology_version, self.models_version) {
            self.change(|_| ());
        }
    }

    /// Sleeps until the tiles that are being made have come, or for `timeout`. With none, it returns at once.
    pub fn wait_for_terrain(&self, timeout: Duration) {
        self.shown_grounds().for_each(|(_, _, tiling)| tiling.wait(timeout));
    }

    /// How far off the haze hides all; `None` with no terrain.
    #[doc(hidden)]
    pub fn haze_range(&self, camera: &Camera) -> Option<f64> {
        self.shown_grounds().map(|(_, at, tiling)| tiling.haze_range(&moved(camera, at))).reduce(f64::max)
    }

    /// Adds to `horizon` what each terrain hides of itself.
    #[doc(hidden)]
    pub fn find_horizon(&self, camera: &Camera, size: [u32; 2], horizon: &mut Horizon) {
        for (id, at, tiling) in self.shown_grounds() {
            // Ground that is left out for being near hides nothing.
            if !self.rules(id).escapes_culling() && self.rules(id).min_distance == 0.0 {
                tiling.find_horizon(&moved(camera, at), size, frustum::near(camera, self), horizon);
            }
        }
    }

    /// How far a point is from the true surface of a terrain that has been drawn.
    #[doc(hidden)]
    pub fn distance_from_terrain(&self, id: ObjectId, point: DVec3) -> Option<f64> {
        Some(self.terrains.get(&id)?.as_ref()?.tiling.distance(point - self.object(id)?.position))
    }

    /// The box to frame an object by, if it is a terrain.
    pub(super) fn terrain_bounds(&self, object: &Object) -> Option<[DVec3; 2]> {
        let bounds: [DVec3; 2] = terrain_of(self.model(object.model?)?)?.bounds(&object.terrain.unwrap_or_default());
        Some(bounds.map(|corner| corner + object.position))
    }

    /// Moves the instances of a terrain that has changed in nothing else. False if it is no such thing.
    pub(super) fn move_terrain(&mut self, id: ObjectId) -> bool {
        let Some(Object { model, terrain, position, .. }) = self.object(id).cloned() else { return false };
        let same =
            self.terrains.get_mut(&id).and_then(Option::as_mut).filter(|ground| ground.source == (model, terrain));
        let Some(old) = same.map(|ground| std::mem::replace(&mut ground.position, position)) else { return false };
        for index in self.instances_of(id).to_vec() {
            let instance: Instance = self.cells.instances[index as usize].expect("objects list only live instances");
            let mesh: &Mesh =
                &self.model(instance.model).expect("a model outlives its instances").meshes()[instance.mesh as usize];
            let step: f64 = instance.part.map_or(0.0, |part| grid_step(mesh, part));
            let position: DVec3 = instance.position - on_grid(old, step) + on_grid(position, step);
            self.cells.update(index, Instance { position, ..instance });
        }
        let bounds = self.object_bounds(id).map(|bounds| bounds.map(|corner| corner - old + position));
        self.set_bounds(id, bounds);
        true
    }

    /// Drops all that an object made as a terrain, and notes whether it is one now.
    pub(super) fn restart_terrain(&mut self, id: ObjectId) -> Option<[DVec3; 2]> {
        if let Some(Some(Ground { mut models, .. })) = self.terrains.remove(&id) {
            let mut parts = Parts { world: self, object: id, models: &mut models };
            while let Some(&index) = parts.world.instances_of(id).last() {
                parts.remove(index);
            }
            while let Some(&model) = parts.models.first() {
                parts.remove_model(model);
            }
        }
        self.terrain_bounds(self.object(id)?).inspect(|_| _ = self.terrains.insert(id, None))
    }

    fn follow_one(&mut self, id: ObjectId, viewers: &[Viewer], settings: &Settings, afresh: bool) {
        let started: Option<Ground> = self.terrains.get_mut(&id).and_then(Option::take);
        let object: &Object = self.object(id).expect("a terrain is an object");
        let (position, home): (DVec3, Option<[DVec3; 2]>) = (object.position, self.terrain_bounds(object));
        let mut ground: Ground = started.unwrap_or_else(|| {
            let terrain = object.model.and_then(|model| terrain_of(self.model(model)?)).expect("it is a terrain");
            Ground {
                tiling: terrain.start(&object.terrain.unwrap_or_default()),
                models: BTreeSet::new(),
                source: (object.model, object.terrain),
                position,
            }
        });
        let local = viewers.iter().map(|viewer| Viewer { camera: moved(&viewer.camera, position), ..*viewer });
        self.apply_widenings();
        let mut parts = Parts { world: self, object: id, models: &mut ground.models };
        ground.tiling.follow(&mut parts, &local.collect::<Vec<Viewer>>(), settings, afresh);
        let bounds = home.map(|home| union(home, ground.tiling.extent().map(|corner| corner + position)));
        self.set_bounds(id, bounds);
        self.terrains.insert(id, Some(ground));
    }

    fn shown_grounds(&self) -> impl Iterator<Item = (ObjectId, DVec3, &dyn Tiling)> {
        let shown = self.terrains.iter().filter(|&(&id, _)| !self.rules(id).hidden);
        shown.filter_map(|(&id, ground)| Some((id, self.object(id)?.position, &*ground.as_ref()?.tiling)))
    }
}

impl Instance {
    /// `world_from_mesh`, if it is part of a terrain and so follows from no placement.
    #[doc(hidden)]
    pub fn place_as_part(&self) -> Option<DAffine3> {
        let linear: DMat3 = self.linear.as_dmat3();
        self.part.map(|_| DAffine3::from_mat3_translation(linear, self.position))
    }
}

fn moved(camera: &Camera, origin: DVec3) -> Camera {
    Camera { eye: camera.eye - origin, target: camera.target - origin, ..*camera }
}

/// Neighbouring tiles meet exactly only while all their vertices stay on one grid. Scatter needs none.
fn grid_step(mesh: &Mesh, part: Part) -> f64 {
    if part == Part::Scatter { 0.0 } else { mesh.step.into() }
}

fn on_grid(offset: DVec3, step: f64) -> DVec3 {
    if step > 0.0 { (offset / step).round() * step } else { offset }
}
