//! The objects of a scene that lie side by side, and whose shared borders have to stay closed.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::DAffine3;
use vgeo_builder::{Copies, Tile, adjoining, cached_sewn};
use vgeo_container::{Container, Location};
use vgeo_scene::{Model, Object, is_demo};

use crate::{MeasureError, Progress, Watcher};

#[derive(Clone)]
struct Placed {
    source: Location,
    container: Arc<Container>,
    world_from_model: DAffine3,
}

impl PartialEq for Placed {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.container, &other.container)
            && (&self.source, self.world_from_model) == (&other.source, other.world_from_model)
    }
}

fn as_tiles(placed: &[Placed]) -> Vec<Tile<'_>> {
    placed
        .iter()
        .map(|placed| Tile {
            name: placed.source.public(),
            container: &placed.container,
            world_from_model: placed.world_from_model,
        })
        .collect()
}

/// Sets of files that are each shown once and at rest, and whose boxes touch.
#[derive(Clone, Default, PartialEq)]
pub struct Tiles(Vec<Vec<Placed>>);

/// What sewing has made of [`Tiles`].
#[derive(Default)]
pub struct Sewn {
    /// What to show in place of each source that shares a border with another.
    pub models: BTreeMap<String, Model>,
    /// Sentences that name those that could not be sewn.
    pub warnings: Vec<String>,
}

impl Tiles {
    /// Finds them by their boxes alone. `model` gives what a source has led to.
    pub fn among<'a>(objects: impl Iterator<Item = &'a Object>, model: impl Fn(&str) -> Option<&'a Model>) -> Self {
        let mut only_users = HashMap::new();
        for object in objects {
            only_users.entry(&object.source).and_modify(|only| *only = None).or_insert(Some(object));
        }
        let tile = |object @ Object { source, .. }: &Object| {
            let is_fixed = object.grid.copies() == 1 && object.motion.is_still() && !is_demo(source);
            let container = model(source).and_then(Model::container).filter(|_| is_fixed)?.clone();
            Some(Placed { source: Location::new(source), container, world_from_model: object.world_from_model(0.0) })
        };
        let mut all: Vec<_> = only_users.into_values().flatten().filter_map(tile).collect();
        // By content, so that moving the files to other folders changes nothing.
        all.sort_by_cached_key(|tile| {
            (tile.container.content_hash(), tile.world_from_model.to_cols_array().map(f64::to_bits))
        });
        // Two names of one file share their model.
        let mut uses = HashMap::<_, usize>::new();
        all.iter().for_each(|tile| *uses.entry(Arc::as_ptr(&tile.container)).or_default() += 1);
        all.retain(|tile| uses[&Arc::as_ptr(&tile.container)] == 1);
        let sets = adjoining(&as_tiles(&all)).into_iter();
        Self(sets.map(|set| set.into_iter().map(|nth| all[nth].clone()).collect()).collect())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Makes, or finds in the cache, copies that meet at every level. It fails only if it is cancelled.
    pub fn sew(&self, watcher: Watcher<'_>) -> Result<Sewn, MeasureError> {
        let mut sewn = Sewn::default();
        for set in &self.0 {
            let source = &format!("{} tiles", set.len());
            let hear = |vgeo_builder::Progress { stage, fraction, .. }| watcher(Progress { source, stage, fraction });
            let Copies { containers, warnings } = cached_sewn(&as_tiles(set), &hear).ok_or(MeasureError::Cancelled)?;
            let model = |(tile, copy): (usize, Container)| (set[tile].source.expose_secrets().to_owned(), copy.into());
            sewn.models.extend(containers.into_iter().map(model));
            sewn.warnings.extend(warnings);
        }
        Ok(sewn)
    }
}
