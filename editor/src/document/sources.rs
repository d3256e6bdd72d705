//! The models that objects' sources have led to, and where they put an object's geometry.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use vgeo_container::Container;
use vgeo_measure::Scene;
use vgeo_scene::{Model, ModelId, Object, transformed, union};

use super::Key;

#[derive(Clone)]
enum Source {
    Open(Model),
    /// A coarse copy, which is shown while the container builds.
    Preview(Model),
    /// And why.
    Missing(String),
}

/// What each source has led to. Undoing leaves them be. Copies are equal until one is changed.
#[derive(Clone, Default)]
pub struct Sources(Arc<BTreeMap<String, Source>>);

impl PartialEq for Sources {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Sources {
    /// `previews` are the content hashes of the containers that are no more than that.
    pub fn of_scene(scene: &Scene, previews: &[u64]) -> Self {
        let source = |model: Result<ModelId, &str>| match model
            .map(|model| scene.world.kind(model).expect("a scene's sources have live models").clone())
        {
            Ok(model) if previews.contains(&model.content_hash()) => Source::Preview(model),
            Ok(model) => Source::Open(model),
            Err(why) => Source::Missing(why.to_owned()),
        };
        Self(Arc::new(scene.sources().map(|(name, model)| (name.to_owned(), source(model))).collect()))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// What is drawn for a source.
    pub fn get(&self, source: &str) -> Option<&Model> {
        match self.0.get(source)? {
            Source::Open(model) | Source::Preview(model) => Some(model),
            Source::Missing(_) => None,
        }
    }

    pub fn why_missing(&self, source: &str) -> Option<&str> {
        if let Source::Missing(why) = self.0.get(source)? { Some(why) } else { None }
    }

    /// The sources that only a preview stands for.
    pub fn previewed(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, source)| matches!(source, Source::Preview(_))).map(|(name, _)| name.as_str())
    }

    pub fn has_previews(&self) -> bool {
        self.previewed().next().is_some()
    }

    pub fn set(&mut self, source: &str, model: Model) {
        Arc::make_mut(&mut self.0).insert(source.to_owned(), Source::Open(model));
    }

    pub fn set_missing(&mut self, source: &str, why: String) {
        Arc::make_mut(&mut self.0).insert(source.to_owned(), Source::Missing(why));
    }

    /// Takes in another's sources. An open model stays, with its pages, unless the other's differs from it.
    pub fn merge(&mut self, other: &Self) {
        for (name, source) in other.0.iter() {
            let is_kept = |old: &Model| other.get(name).is_none_or(|new| new.content_hash() == old.content_hash());
            if !self.get(name).is_some_and(is_kept) {
                Arc::make_mut(&mut self.0).insert(name.clone(), source.clone());
            }
        }
    }

    pub fn instances(&self, object: &Object) -> u128 {
        object.grid.copies() * self.get(&object.source).map_or(0, |model| model.placements().len() as u128)
    }

    /// The box round them all. It is tighter than the world's, which joins the boxes of turned meshes.
    pub fn bounds_of<'a>(&self, objects: impl Iterator<Item = (Key, &'a Object)>, seconds: f64) -> Option<[DVec3; 2]> {
        objects.filter_map(|(_, object)| self.bounds(object, seconds)).reduce(union)
    }

    /// The box round an object with all its copies.
    pub fn bounds(&self, object: &Object, seconds: f64) -> Option<[DVec3; 2]> {
        let placed: DAffine3 = object.world_from_model(seconds);
        let [min, max] = transformed(placed.matrix3, self.get(&object.source)?.bounds(object.terrain));
        Some([min + placed.translation - object.grid.half_span(), max + placed.translation + object.grid.half_span()])
    }
}

/// `world_from_mesh` of an object's `nth` instance, counting each placement of each copy in turn.
pub fn instance_transform(object: &Object, container: &Container, nth: usize, seconds: f64) -> Option<DAffine3> {
    let placements = container.placements();
    let (copy, [across, up, _]) = (nth.checked_div(placements.len())?, object.grid.count.map(|count| count as usize));
    let step: DVec3 =
        DVec3::from_array([copy % across, copy / across % up, copy / across / up].map(|step| step as f64));
    let offset: DVec3 = object.grid.offsets().next()? + step * object.grid.spacing;
    let placed: DAffine3 = DAffine3::from_translation(offset) * object.world_from_model(seconds);
    ((copy as u128) < object.grid.copies()).then(|| placed * placements[nth % placements.len()].world_from_mesh)
}
