//! The models that objects' sources have led to, and where they put an object's geometry.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use vgeo_container::Container;
use vgeo_measure::{Scene, Tiles, WAITING};
use vgeo_scene::{Model, ModelId, Object, transformed, union};

use super::{Key, Objects};

#[derive(Clone)]
enum Source {
    Open(Model),
    /// A tile, with the copy that is drawn so that it meets its neighbours.
    Sewn {
        own: Model,
        copy: Model,
    },
    /// One of many, whose turn has not come.
    Waiting,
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
            Err(WAITING) => Source::Waiting,
            Err(why) => Source::Missing(why.to_owned()),
        };
        Self(Arc::new(scene.sources().map(|(name, model)| (name.to_owned(), source(model))).collect()))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn has(&self, source: &str) -> bool {
        self.0.contains_key(source)
    }

    /// What is drawn for a source.
    pub fn get(&self, source: &str) -> Option<&Model> {
        match self.0.get(source)? {
            Source::Open(model) | Source::Preview(model) | Source::Sewn { copy: model, .. } => Some(model),
            Source::Missing(_) | Source::Waiting => None,
        }
    }

    /// What its own file has led to.
    pub fn own(&self, source: &str) -> Option<&Model> {
        if let Source::Sewn { own, .. } = self.0.get(source)? { Some(own) } else { self.get(source) }
    }

    pub fn tiles(&self, objects: &Objects) -> Tiles {
        Tiles::among(objects.iter().map(|(_, object)| object), |source| self.own(source))
    }

    /// Draws these `copies`, and every other source as it is. A copy that is drawn already stays, with its pages.
    pub fn set_sewn(&mut self, mut copies: BTreeMap<String, Model>) {
        let change = |(name, source): (&String, &Source)| {
            let new = match (source, copies.remove(name)) {
                (Source::Sewn { copy, .. }, Some(new)) if copy.content_hash() == new.content_hash() => return None,
                (Source::Open(own) | Source::Sewn { own, .. }, Some(copy)) => Source::Sewn { own: own.clone(), copy },
                (Source::Sewn { own, .. }, None) => Source::Open(own.clone()),
                _ => return None,
            };
            Some((name.clone(), new))
        };
        for (name, source) in self.0.iter().filter_map(change).collect::<Vec<_>>() {
            Arc::make_mut(&mut self.0).insert(name, source);
        }
    }

    pub fn why_missing(&self, source: &str) -> Option<&str> {
        if let Source::Missing(why) = self.0.get(source)? { Some(why) } else { None }
    }

    /// The sources that only a preview stands for.
    pub fn previewed(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, source)| matches!(source, Source::Preview(_))).map(|(name, _)| name.as_str())
    }

    /// Those whose turn to be opened has not come.
    pub fn waiting(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, source)| matches!(source, Source::Waiting)).map(|(name, _)| name.as_str())
    }

    pub fn is_waiting(&self, source: &str) -> bool {
        matches!(self.0.get(source), Some(Source::Waiting))
    }

    /// Whether what is drawn is only a preview of the scene: coarse, or not all there.
    pub fn has_previews(&self) -> bool {
        self.previewed().chain(self.waiting()).next().is_some()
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
            let is_kept = |old: &Model| other.own(name).is_none_or(|new| new.content_hash() == old.content_hash());
            if !self.own(name).is_some_and(is_kept) {
                Arc::make_mut(&mut self.0).insert(name.clone(), source.clone());
            }
        }
    }

    pub fn instances(&self, object: &Object) -> u128 {
        self.get(&object.source).map_or(0, |model| object.instances_in(model))
    }

    /// In all its copies.
    pub fn parts(&self, object: &Object) -> u128 {
        let container = self.get(&object.source).and_then(Model::container);
        object.copies() * container.map_or(0, |container| u128::from(container.part_count()))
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

/// Where one of an object's copies is in its grid, from 0 along each axis.
pub fn grid_step(object: &Object, copy: usize) -> [u32; 3] {
    let [across, up, _] = object.grid.count.map(|count| count as usize);
    [copy % across, copy / across % up, copy / across / up].map(|step| step as u32)
}

/// The number of the nth of an object's copies, among all the places of its grid.
pub fn nth_copy(object: &Object, nth: usize) -> usize {
    let [across, up, _] = object.grid.count.map(|count| count as usize);
    let gaps = object.gaps.iter().filter(|&&gap| object.grid.has(gap));
    let gaps: BTreeSet<_> = gaps.map(|&[x, y, z]| (z as usize * up + y as usize) * across + x as usize).collect();
    gaps.into_iter().fold(nth, |copy, gap| copy + usize::from(gap <= copy))
}

/// `world_from_mesh` of a part in one of an object's copies.
pub fn part_transform(
    object: &Object,
    container: &Container,
    (copy, part): (usize, u32),
    seconds: f64,
) -> Option<DAffine3> {
    let offset = object.grid.offset(grid_step(object, copy));
    let placed = DAffine3::from_translation(offset) * object.world_from_model(seconds);
    ((copy as u128) < object.grid.copies()).then(|| placed * object.part(container, part).placed(container, part))
}
