//! Puts the tiles that are ready into the world. A split shows its four children in the frame that hides their parent,
//! and a parent stays on the GPU meanwhile, so every column of ground has one owner on every frame.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};
use vgeo_scene::{ModelId, TerrainPart, TerrainParts, Viewer};

use super::scatter::Plant;
use super::sight::shows;
use super::workshop::TileCache;
use super::{Key, Tile};
use crate::ground::{Ground, Grown, Layout};

/// A tile that the GPU holds. It has instances only while it owns its ground.
pub(super) struct Held {
    pub tile: Arc<Tile>,
    pub is_owner: bool,
    model: Option<ModelId>,
    bodies: Vec<u32>,
    skirts: [Vec<u32>; 4],
    plants: Vec<u32>,
    /// The plants of dense rules, each with its instances while it is near enough to show.
    fading: Vec<(Plant, DVec3, Vec<u32>)>,
    /// Its plants are its own, and not borrowed from another level while those are found.
    is_planted: bool,
}

impl Held {
    /// Its ground, water, features and skirts.
    pub fn instances(&self) -> impl Iterator<Item = u32> {
        self.bodies.iter().chain(self.skirts.iter().flatten()).copied()
    }

    fn hide(&mut self, parts: &mut TerrainParts<'_>) {
        let skirts = std::mem::take(&mut self.skirts).into_iter().flatten();
        self.bodies.drain(..).chain(skirts).for_each(|index| parts.remove(index));
        self.uproot(parts);
        (self.is_owner, self.is_planted) = (false, false);
    }

    fn uproot(&mut self, parts: &mut TerrainParts<'_>) {
        let fading = self.fading.drain(..).flat_map(|(.., instances)| instances);
        self.plants.drain(..).chain(fading).for_each(|index| parts.remove(index));
    }

    /// Shows just those plants of dense rules that a view is near enough to.
    fn fade(&mut self, parts: &mut TerrainParts<'_>, grown: &Grown, models: &[Option<ModelId>], viewers: &[Viewer]) {
        for (plant, foot, instances) in &mut self.fading {
            if !viewers.iter().any(|viewer| shows(viewer, *foot, plant.grain)) {
                instances.drain(..).for_each(|index| parts.remove(index));
            } else if instances.is_empty() {
                stand(parts, grown, models[plant.rule], plant, *foot, instances);
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Show {
    pub held: FxHashMap<Key, Held>,
    /// Tiles given to the GPU in this frame.
    pub uploads: u32,
    /// For each scatter rule.
    models: Vec<Option<ModelId>>,
}

impl Show {
    /// The tile that owns the ground at a point.
    pub fn owner(&self, layout: &Layout, at: DVec2) -> Option<&Tile> {
        let mut levels = (0..=layout.top).filter_map(|level| self.held.get(&layout.key_at(at, level)));
        levels.find(|held| held.is_owner).map(|held| &*held.tile)
    }

    /// Shows as much of the plan as is ready, with at most `most_uploads` new tiles beside the roots.
    pub fn update(
        &mut self,
        parts: &mut TerrainParts<'_>,
        ground: &dyn Ground,
        cache: &mut TileCache,
        most_uploads: u32,
    ) {
        let layout: &Layout = ground.layout();
        cache.shown = ready_splits(layout, cache, (most_uploads as usize / 4).min(cache.goal.transitions));
        let roots = cache.plan.roots.iter().map(|&(root, _)| root);
        let keys = roots.chain(cache.shown.iter().flat_map(|split| split.children()));
        let keys: FxHashSet<Key> = keys.filter(|key| cache.tiles.contains_key(key)).collect();
        let is_gone = |key: &Key, held: &mut Held| !keys.contains(key) || !Arc::ptr_eq(&held.tile, &cache.tiles[key]);
        for (_, mut gone) in self.held.extract_if(is_gone) {
            gone.hide(parts);
            gone.model.into_iter().for_each(|model| parts.remove_model(model));
        }
        if let Some(grown) = ground.grown().filter(|_| self.models.is_empty()) {
            self.add_models(parts, grown);
        }
        for &key in &keys {
            let held: &mut Held = self.held.entry(key).or_insert_with(|| {
                let tile: Arc<Tile> = cache.tiles[&key].clone();
                let model: Option<ModelId> = tile.container.clone().map(|container| parts.add_model(container));
                self.uploads += 1;
                Held {
                    tile,
                    model,
                    is_owner: false,
                    bodies: Vec::new(),
                    skirts: Default::default(),
                    fading: Vec::new(),
                    plants: Vec::new(),
                    is_planted: false,
                }
            });
            if cache.shown.contains(&key) {
                held.hide(parts);
                continue;
            }
            let part =
                TerrainPart::Tile { level: key.level, is_near: held.tile.is_near, has_grain: ground.grown().is_some() };
            let (model, place) = (held.model, DAffine3::from_translation(held.tile.origin));
            let is_new: bool = !std::mem::replace(&mut held.is_owner, true);
            held.bodies.extend(
                (0..held.tile.bodies).filter(|_| is_new).filter_map(|mesh| parts.add(model?, mesh, place, part)),
            );
            for (side, other) in key.neighbours().into_iter().enumerate() {
                let is_alike: bool = keys.contains(&other) && !cache.shown.contains(&other);
                if is_alike || cache.plan.root_of(layout, other).is_none() {
                    held.skirts[side].drain(..).for_each(|index| parts.remove(index));
                } else if held.skirts[side].is_empty() {
                    held.skirts[side]
                        .extend(held.tile.skirts[side].clone().filter_map(|mesh| parts.add(model?, mesh, place, part)));
                }
            }
            let has_plants: bool = cache.plants.contains_key(&key);
            if let Some(grown) = ground.grown().filter(|_| is_new || has_plants && !held.is_planted) {
                held.uproot(parts);
                for plant in best_plants(layout, cache, key) {
                    match DVec3::new(plant.at.x, held.tile.height(plant.at), plant.at.y) {
                        foot if foot.is_nan() => {}
                        foot if plant.grain.is_finite() => held.fading.push((plant, foot, Vec::new())),
                        foot => stand(parts, grown, self.models[plant.rule], &plant, foot, &mut held.plants),
                    }
                }
                held.is_planted = has_plants;
            }
            ground.grown().into_iter().for_each(|grown| held.fade(parts, grown, &self.models, &cache.goal.viewers));
        }
    }

    /// Rules that share a container share a model.
    fn add_models(&mut self, parts: &mut TerrainParts<'_>, grown: &Grown) {
        for container in &grown.models {
            let model = container.as_ref().ok().map(|container| {
                let is_same = |other: &Result<_, _>| other.as_ref().is_ok_and(|other| Arc::ptr_eq(other, container));
                let known = grown.models.iter().zip(&self.models).find(|(other, _)| is_same(other));
                known.and_then(|(_, &model)| model).unwrap_or_else(|| parts.add_model(container.clone()))
            });
            self.models.push(model);
        }
    }
}

/// The planned splits whose children are made and whose neighbours are of their own level, with at most `most` new ones.
fn ready_splits(layout: &Layout, cache: &TileCache, mut most: usize) -> FxHashSet<Key> {
    let mut splits: FxHashSet<Key> = FxHashSet::default();
    for &key in &cache.plan.splits {
        let exists = |key: Key| {
            if key.level == layout.top { cache.tiles.contains_key(&key) } else { splits.contains(&key.parent()) }
        };
        // A root that no view reaches yet is behind the haze, and must not hold back its neighbours.
        let is_matched = |other: Key| exists(other) || cache.plan.root_of(layout, other) != Some(true);
        let is_made = |child: Key| !layout.has(child) || cache.tiles.contains_key(&child);
        let is_new: bool = !cache.shown.contains(&key);
        if exists(key)
            && key.neighbours().into_iter().all(is_matched)
            && key.children().into_iter().all(is_made)
            && (!is_new || most > 0)
        {
            most -= usize::from(is_new);
            splits.insert(key);
        }
    }
    splits
}

/// A tile's own plants or, until those are found, the ones that a coarser or finer tile knows of.
fn best_plants(layout: &Layout, cache: &TileCache, key: Key) -> Vec<Plant> {
    let [low, high]: [DVec2; 2] = layout.area(key);
    let own = cache.plants.get(&key).map(|plants| plants.to_vec());
    let finer = || {
        let lists = key.children().map(|child| cache.plants.get(&child));
        let plants = lists.iter().flatten().flat_map(|plants| plants.iter());
        let is_whole: bool = lists.iter().all(Option::is_some);
        is_whole.then(|| plants.filter(|plant| plant.last_level >= key.level.into()).copied().collect())
    };
    let coarser = || {
        let plants = (key.level + 1..=layout.top).find_map(|level| cache.plants.get(&key.above(level)))?;
        Some(plants.iter().filter(|plant| plant.at.cmpge(low).all() && plant.at.cmplt(high).all()).copied().collect())
    };
    own.or_else(|| (key.level > 0).then(finer).flatten()).or_else(coarser).unwrap_or_default()
}

fn stand(
    parts: &mut TerrainParts<'_>,
    grown: &Grown,
    model: Option<ModelId>,
    plant: &Plant,
    foot: DVec3,
    instances: &mut Vec<u32>,
) {
    let Some((model, container)) = model.zip(grown.models[plant.rule].as_ref().ok()) else { return };
    let place = DAffine3::from_scale_rotation_translation(
        DVec3::splat(plant.scale),
        DQuat::from_rotation_y(plant.radians),
        foot,
    );
    let placements = container.placements().iter();
    instances.extend(
        placements.filter_map(|it| parts.add(model, it.mesh, place * it.world_from_mesh, TerrainPart::Scatter)),
    );
}
