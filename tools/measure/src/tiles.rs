//! The objects of a scene that lie side by side, and whose shared borders have to stay closed.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::DVec3;
use vgeo_builder::{BuildError, Tile, adjoining, cached_sewn};
use vgeo_container::{Container, is_url};
use vgeo_scene::{Model, Object, is_demo};

use crate::{MeasureError, Progress, Watcher};

#[derive(Clone)]
struct Placed {
    source: String,
    container: Arc<Container>,
    shift: DVec3,
}

impl PartialEq for Placed {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.container, &other.container) && (&self.source, self.shift) == (&other.source, other.shift)
    }
}

fn as_tiles(placed: &[Placed]) -> Vec<Tile<'_>> {
    placed.iter().map(|placed| Tile { container: &placed.container, shift: placed.shift }).collect()
}

/// Sets of local files that are each shown once, at rest, turned and scaled alike, and whose boxes touch.
#[derive(Clone, Default, PartialEq)]
pub struct Tiles(Vec<Vec<Placed>>);

/// What sewing has made of [`Tiles`].
#[derive(Default)]
pub struct Sewn {
    /// What to show in place of each source that shares a border with another.
    pub models: BTreeMap<String, Model>,
    /// A sentence for each set that could not be sewn.
    pub warnings: Vec<String>,
}

impl Tiles {
    /// Finds them by their boxes alone. `model` gives what a source has led to.
    pub fn among<'a>(objects: impl Iterator<Item = &'a Object>, model: impl Fn(&str) -> Option<&'a Model>) -> Self {
        let mut only_users = HashMap::new();
        for object in objects {
            only_users.entry(&object.source).and_modify(|only| *only = None).or_insert(Some(object));
        }
        let mut alike = BTreeMap::<_, Vec<Placed>>::new();
        for object @ Object { source, .. } in only_users.into_values().flatten() {
            let is_fixed = object.grid.copies() == 1 && object.motion.is_still() && !is_url(source) && !is_demo(source);
            if let Some(container) = model(source).and_then(Model::container).filter(|_| is_fixed) {
                let placed = object.world_from_model(0.0);
                let shift = placed.matrix3.inverse() * placed.translation;
                let tile = Placed { source: source.clone(), container: container.clone(), shift };
                alike.entry(placed.matrix3.to_cols_array().map(|it| (it + 0.0).to_bits())).or_default().push(tile);
            }
        }
        let sets = alike.into_values().flat_map(|mut all| {
            // By content, so that moving the files to other folders changes nothing.
            all.sort_by_cached_key(|tile| (tile.container.content_hash(), tile.shift.to_array().map(f64::to_bits)));
            // Two names of one file share their model.
            let mut uses = HashMap::<_, usize>::new();
            all.iter().for_each(|tile| *uses.entry(Arc::as_ptr(&tile.container)).or_default() += 1);
            all.retain(|tile| uses[&Arc::as_ptr(&tile.container)] == 1);
            adjoining(&as_tiles(&all)).into_iter().map(move |set| set.into_iter().map(|nth| all[nth].clone()).collect())
        });
        Self(sets.collect())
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
            let opened = cached_sewn(&as_tiles(set), &hear).and_then(|paths| {
                let each = set.iter().zip(paths).filter_map(|(tile, path)| Some((tile.source.clone(), path?)));
                each.map(|(source, path)| Ok((source, Container::open_path(&path)?.into())))
                    .collect::<Result<Vec<_>, _>>()
            });
            match opened {
                Ok(models) => sewn.models.extend(models),
                Err(BuildError::Cancelled) => return Err(MeasureError::Cancelled),
                Err(error) => {
                    sewn.warnings.push(format!("{source} touch, and may crack if they share borders: {error}"))
                }
            }
        }
        Ok(sewn)
    }
}
