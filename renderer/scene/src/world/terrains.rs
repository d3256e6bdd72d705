//! The objects that are terrains, and the models and instances that they make and drop.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};
use vgeo_container::{Container, Mesh};

use super::bounds::union;
use super::cells::Cells;
use super::entries::Entries;
use super::levels::RuleTable;
use super::models::Models;
use super::place::place_mesh;
use super::{Instance, MAX_INSTANCES, ModelId, Object, ObjectId};
use crate::{Camera, Edits, Settings, Survey, Terrain, TerrainPart, Tiling, Viewer};

/// The parts of a world in which tiles are put.
pub(super) struct Tables<'a> {
    pub models: &'a mut Models,
    pub cells: &'a mut Cells,
    pub entries: &'a mut Entries,
}

/// What a terrain has put in the world, beside its object's instances.
#[derive(Default)]
struct Made {
    models: BTreeSet<ModelId>,
    root_clusters: u64,
}

/// An object that is a terrain.
struct Site {
    terrain: Arc<Terrain>,
    survey: Survey,
    edits: Arc<Edits>,
    position: DVec3,
    /// Relative to `position`.
    bounds: [DVec3; 2],
    /// `None` until it is first drawn.
    tiling: Option<Box<dyn Tiling>>,
    made: Made,
}

/// Whether tiles follow the views.
#[derive(Clone, Copy)]
pub(super) struct Following {
    /// No hysteresis applies.
    pub afresh: bool,
    /// Only terrains that were never drawn are started.
    pub is_frozen: bool,
}

#[derive(Default)]
pub(super) struct Terrains(BTreeMap<ObjectId, Site>);

impl Terrains {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn root_clusters(&self) -> u64 {
        self.0.values().map(|site| site.made.root_clusters).sum()
    }

    /// The tiles of a terrain that has been drawn, and where it lies.
    pub fn tiling(&self, id: ObjectId) -> Option<(&dyn Tiling, DVec3)> {
        let site = self.0.get(&id)?;
        Some((site.tiling.as_deref()?, site.position))
    }

    /// The same of each that has been drawn and is not hidden.
    pub fn shown<'a>(&'a self, rules: &'a RuleTable) -> impl Iterator<Item = (ObjectId, &'a dyn Tiling, DVec3)> {
        let shown = self.0.iter().filter(|&(&id, _)| !rules.get(id).hidden);
        shown.filter_map(|(&id, site)| Some((id, site.tiling.as_deref()?, site.position)))
    }

    /// Makes an object a terrain, or puts one where it now is. A terrain that has only moved keeps its tiles.
    pub fn place(&mut self, id: ObjectId, terrain: Arc<Terrain>, tables: &mut Tables<'_>) {
        let Object { position, terrain: survey, .. } = tables.entries.live(id).object;
        let (survey, edits) =
            (survey.unwrap_or_default(), tables.entries.live(id).object.edits.clone().unwrap_or_default());
        match self.0.get_mut(&id).filter(|site| Arc::ptr_eq(&site.terrain, &terrain) && site.survey == survey) {
            Some(site) => {
                site.edits = edits;
                (position != site.position).then(|| site.move_to(position, id, tables));
            }
            None => {
                self.remove(id, tables);
                tables.cells.truncate(&mut tables.entries.live(id).instances, 0);
                let bounds = terrain.bounds(&survey);
                self.0
                    .insert(id, Site { terrain, survey, edits, position, bounds, tiling: None, made: Made::default() });
            }
        }
        tables.entries.set_bounds(id, Some(self.0[&id].world_bounds()));
    }

    /// Drops all that an object made as a terrain, if it was one.
    pub fn remove(&mut self, id: ObjectId, tables: &mut Tables<'_>) {
        if let Some(site) = self.0.remove(&id) {
            tables.cells.truncate(&mut tables.entries.live(id).instances, 0);
            site.made.models.into_iter().for_each(|model| tables.models.remove(model));
        }
    }

    /// Brings the tiles of each terrain that is not hidden up to date. The terrains share the slots evenly.
    pub fn follow(
        &mut self,
        viewers: &[Viewer],
        settings: &Settings,
        Following { afresh, is_frozen }: Following,
        rules: &RuleTable,
        tables: &mut Tables<'_>,
    ) {
        let settings = Settings { stream_slots: settings.stream_slots / self.0.len().max(1) as u32, ..*settings };
        for (&id, site) in &mut self.0 {
            if rules.get(id).hidden || is_frozen && site.tiling.is_some() {
                continue;
            }
            let tiling = site.tiling.get_or_insert_with(|| site.terrain.start(&site.survey));
            let local = viewers.iter().map(|viewer| Viewer { camera: moved(&viewer.camera, site.position), ..*viewer });
            let mut parts = TerrainParts {
                object: id,
                position: site.position,
                instances: &mut tables.entries.live(id).instances,
                models: tables.models,
                cells: tables.cells,
                made: &mut site.made,
            };
            tiling.edit(&site.edits);
            tiling.follow(&mut parts, &local.collect::<Vec<_>>(), &settings, afresh);
            site.bounds = union(site.terrain.bounds(&site.survey), tiling.extent());
            tables.entries.set_bounds(id, Some(site.world_bounds()));
        }
    }
}

impl Site {
    fn world_bounds(&self) -> [DVec3; 2] {
        self.bounds.map(|corner| corner + self.position)
    }

    fn move_to(&mut self, new: DVec3, id: ObjectId, tables: &mut Tables<'_>) {
        let old = std::mem::replace(&mut self.position, new);
        for &index in &tables.entries.live(id).instances {
            let instance = tables.cells.live(index);
            let step = instance.in_terrain.map_or(0.0, |part| grid_step(mesh_of(tables.models, &instance), part));
            let position = instance.position - on_grid(old, step) + on_grid(new, step);
            tables.cells.update(index, Instance { position, ..instance });
        }
    }
}

/// A terrain's way to change its own models and instances.
#[doc(hidden)]
pub struct TerrainParts<'a> {
    object: ObjectId,
    position: DVec3,
    instances: &'a mut Vec<u32>,
    models: &'a mut Models,
    cells: &'a mut Cells,
    made: &'a mut Made,
}

impl TerrainParts<'_> {
    pub fn add_model(&mut self, container: Arc<Container>) -> ModelId {
        let id = self.models.add_generated(container);
        self.made.models.insert(id);
        id
    }

    /// Its instances must have been removed.
    pub fn remove_model(&mut self, id: ModelId) {
        self.made.models.remove(&id);
        self.models.remove(id);
    }

    /// Adds an instance of a mesh, or nothing if the world is full. `place` is in the terrain's own space.
    pub fn add(&mut self, model: ModelId, mesh: u32, mut place: DAffine3, part: TerrainPart) -> Option<u32> {
        if self.cells.count() == MAX_INSTANCES as usize {
            return None;
        }
        let record = &self.models.container(model)?.meshes()[mesh as usize];
        let step = grid_step(record, part);
        place.translation += on_grid(self.position, step);
        let (instance, _) = place_mesh((self.object, model, mesh), &record.aabb, place, step);
        let index =
            self.cells.insert(Instance { in_terrain: Some(part), placement: self.instances.len() as u32, ..instance });
        self.instances.push(index);
        self.made.root_clusters += u64::from(record.root_clusters);
        Some(index)
    }

    pub fn remove(&mut self, index: u32) {
        let old = self.cells.live(index);
        self.made.root_clusters -= u64::from(mesh_of(self.models, &old).root_clusters);
        self.instances.swap_remove(old.placement as usize);
        if let Some(&moved) = self.instances.get(old.placement as usize) {
            self.cells.renumber(moved, old.placement);
        }
        self.cells.remove(index);
    }
}

impl Instance {
    /// `world_from_mesh`, if it is part of a terrain and so follows from no placement.
    #[doc(hidden)]
    pub fn place_in_terrain(&self) -> Option<DAffine3> {
        let linear: DMat3 = self.linear.as_dmat3();
        self.in_terrain.map(|_| DAffine3::from_mat3_translation(linear, self.position))
    }
}

/// A camera in the space of a terrain that lies at `origin`.
pub(super) fn moved(camera: &Camera, origin: DVec3) -> Camera {
    Camera { eye: camera.eye - origin, target: camera.target - origin, ..*camera }
}

fn mesh_of<'a>(models: &'a Models, instance: &Instance) -> &'a Mesh {
    &models.container(instance.model).expect("a model outlives its instances").meshes()[instance.mesh as usize]
}

/// Neighbouring tiles meet exactly only while all their vertices stay on one grid. Scatter needs none.
fn grid_step(mesh: &Mesh, part: TerrainPart) -> f64 {
    if part == TerrainPart::Scatter { 0.0 } else { mesh.step.into() }
}

fn on_grid(offset: DVec3, step: f64) -> DVec3 {
    if step > 0.0 { (offset / step).round() * step } else { offset }
}
