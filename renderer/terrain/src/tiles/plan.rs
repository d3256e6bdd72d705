//! Which tiles should be split. Neighbours differ by at most one level, which is what bounds the depth of a skirt.

use std::collections::BinaryHeap;
use std::sync::Arc;

use glam::{DVec2, I64Vec2};
use rustc_hash::{FxHashMap, FxHashSet};
use vgeo_container::PAGE_BYTES;
use vgeo_scene::{Settings, Viewer};

use super::sight::{Sight, Urge, buries, gap};
use super::{Key, Tile};
use crate::ground::{Ground, Layout};

/// A page counts once for its slot on the GPU, and once for the host's copy.
const PAGE_COST: u64 = 2 * PAGE_BYTES as u64;
/// What a scattered model takes on the host and the GPU: its instance, its place in a cell, and its entry in a tile's list.
const PLANT_COST: u64 = 384;
/// Roots are made this many times as far out as they are seen, so that they are split in time.
const AHEAD: f64 = 1.25;

pub(super) type Tiles = FxHashMap<Key, Arc<Tile>>;

/// All that a plan follows from, beside the tiles that have been made.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Goal {
    pub viewers: Vec<Viewer>,
    pub hysteresis: f32,
    pub transitions: usize,
    pub uploads: u32,
    pub budget: Cost,
}

/// What tiles take of the pool, and of memory with their scatter.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Cost {
    pages: u64,
    pub bytes: u64,
}

impl Cost {
    pub fn of(tile: &Tile) -> Self {
        Self::new(tile.pages(), tile.plants[0])
    }

    fn new(pages: u32, plants: u32) -> Self {
        Self { pages: pages.into(), bytes: u64::from(pages) * PAGE_COST + u64::from(plants) * PLANT_COST }
    }

    /// With so many more of another, or fewer.
    pub fn plus(self, other: Self, times: i64) -> Self {
        let sum = |own: u64, more: u64| own.saturating_add_signed(more as i64 * times);
        Self { pages: sum(self.pages, other.pages), bytes: sum(self.bytes, other.bytes) }
    }

    /// The setting that it is over, if any.
    pub fn exceeds(self, budget: Self) -> Option<&'static str> {
        (self.bytes > budget.bytes)
            .then_some("terrain.memory_mib")
            .or((self.pages > budget.pages).then_some("stream.slots"))
    }
}

impl Goal {
    pub fn new(viewers: &[Viewer], settings: &Settings) -> Self {
        let bytes = (f64::from(settings.terrain_memory_mib) * 1_048_576.0) as u64;
        // Every page of a tile is a root, which no other page can put out of the pool.
        let pages = u64::from(settings.stream_slots * 3 / 4);
        Self {
            viewers: viewers.to_vec(),
            hysteresis: settings.terrain_hysteresis,
            transitions: settings.terrain_transitions as usize,
            uploads: settings.terrain_uploads,
            budget: Cost { pages, bytes },
        }
    }
}

#[derive(Default)]
pub(super) struct Plan {
    /// Nearest first, each with whether a view reaches it.
    pub roots: Vec<(Key, bool)>,
    /// Most urgent first, and each after those that it needs.
    pub splits: Vec<Key>,
    /// The tiles that have been made and are not to be split, most urgent first.
    pub leaves: Vec<Key>,
    /// The greatest error over the threshold among the tiles in view that the budget keeps from being split, or 0.
    pub starved_px: f64,
    /// The splits that a view asked for itself, to which hysteresis applies next time.
    pub needed: FxHashSet<Key>,
    /// The setting that it first came up against.
    pub limit: Option<&'static str>,
    split: FxHashSet<Key>,
    cost: Cost,
}

impl Plan {
    pub fn new(ground: &dyn Ground, goal: &Goal, tiles: &Tiles, needed_before: &FxHashSet<Key>) -> Self {
        let layout: &Layout = ground.layout();
        let sights: Vec<Sight> = goal.viewers.iter().map(|viewer| Sight::new(layout, viewer)).collect();
        let mut plan = Self { roots: roots(layout, &sights), ..Self::default() };
        let roots = plan.roots.iter().map(|(root, _)| tiles.get(root).map_or(Cost::new(1, 0), |tile| Cost::of(tile)));
        plan.cost = roots.fold(Cost::default(), |all, root| all.plus(root, 1));
        let (mut waiting, mut urges): (BinaryHeap<_>, Vec<(Key, Urge)>) = Default::default();
        let mut offered: Vec<Key> = plan.roots.iter().map(|&(root, _)| root).collect();
        let mut examined: Vec<Key> = Vec::new();
        loop {
            for tile in offered.drain(..).filter_map(|key| tiles.get(&key)) {
                let slack: f64 = if needed_before.contains(&tile.key) { goal.hysteresis.into() } else { 0.0 };
                let urge: Urge =
                    sights.iter().map(|sight| sight.urge(layout, tile, slack)).fold(Urge::default(), Urge::max);
                // The bits of a float that is not negative sort as it does.
                waiting.push((urge.priority.to_bits(), tile.key.rank(), urges.len()));
                urges.push((tile.key, urge));
            }
            let Some((key, urge)) = waiting.pop().map(|(.., nth)| urges[nth]) else { break };
            examined.push(key);
            // No threshold and no budget is a reason to leave an eye under the ground.
            let is_vital: bool = goal.viewers.iter().any(|viewer| buries(ground, &tiles[&key], &viewer.camera));
            if key.level == 0 || (urge.need <= 1.0 && !is_vital) {
                continue;
            }
            let (count, cost) = (plan.splits.len(), plan.cost);
            plan.add(layout, tiles, key);
            plan.limit = plan.limit.or(plan.cost.exceeds(goal.budget));
            if plan.limit.is_some() && !is_vital && plan.splits.len() > count {
                plan.splits.drain(count..).for_each(|undone| _ = plan.split.remove(&undone));
                plan.cost = cost;
                if goal.viewers.iter().any(|viewer| urge.error_px > viewer.threshold_px.into()) {
                    plan.starved_px = plan.starved_px.max(urge.error_px);
                }
            } else {
                plan.needed.insert(key);
                offered.extend(plan.splits[count..].iter().flat_map(|split| split.children()));
            }
        }
        plan.leaves = examined.into_iter().filter(|key| !plan.split.contains(key)).collect();
        plan
    }

    /// Whether a tile is a root or the child of a split.
    pub fn has(&self, layout: &Layout, key: Key) -> bool {
        if key.level == layout.top { self.root_of(layout, key).is_some() } else { self.split.contains(&key.parent()) }
    }

    /// Whether a view reaches the root that holds a tile; `None` if there is no such tile or root.
    pub fn root_of(&self, layout: &Layout, key: Key) -> Option<bool> {
        let root: Key = key.above(layout.top);
        self.roots.iter().find(|&&(known, _)| known == root && layout.has(key)).map(|&(_, is_reached)| is_reached)
    }

    /// Splits a tile, after whatever must be split for its neighbours to be of its own level.
    fn add(&mut self, layout: &Layout, tiles: &Tiles, key: Key) {
        if self.split.contains(&key) {
            return;
        }
        for other in key.neighbours().into_iter().chain([key]).filter(|_| key.level < layout.top) {
            if !self.split.contains(&other.parent()) && self.root_of(layout, other).is_some() {
                self.add(layout, tiles, other.parent());
            }
        }
        // Half the step gives a feature four times the triangles. Going by the parent alone, the choice cannot swing
        // with what making the children reveals.
        let (pages, plants) = tiles.get(&key).map_or((1, 0), |tile| (tile.pages(), tile.plants[1]));
        self.cost = self.cost.plus(Cost::new(4 * pages, plants), 1);
        self.split.insert(key);
        self.splits.push(key);
    }
}

fn roots(layout: &Layout, sights: &[Sight]) -> Vec<(Key, bool)> {
    if layout.bounds().is_some() {
        let about_origin = [[0, 0], [-1, 0], [0, -1], [-1, -1]].map(|at| Key { level: layout.top, at: at.into() });
        return about_origin.into_iter().filter(|&key| layout.has(key)).map(|key| (key, true)).collect();
    }
    let mut found: FxHashMap<Key, f64> = FxHashMap::default();
    for Sight { centre, range, .. } in sights {
        let [first, last] = [-AHEAD, AHEAD].map(|way| layout.key_at(centre + DVec2::splat(way * range), layout.top).at);
        for at in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| I64Vec2::new(x, z))) {
            let key = Key { level: layout.top, at };
            let part: f64 = gap(layout.area(key), *centre) / range;
            found.entry(key).and_modify(|least| *least = least.min(part)).or_insert(part);
        }
    }
    let mut roots: Vec<(Key, f64)> = found.into_iter().filter(|&(_, part)| part <= AHEAD).collect();
    roots.sort_by(|one, other| one.1.total_cmp(&other.1).then(one.0.rank().cmp(&other.0.rank())));
    roots.into_iter().map(|(key, part)| (key, part <= 1.0)).collect()
}
