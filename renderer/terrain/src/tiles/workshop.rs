//! The threads that make tiles, and what they have made.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use glam::Vec3Swizzles;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use vgeo_scene::{CUBE, Edits};

use super::plan::{Cost, Goal, Plan, Tiles};
use super::scatter::{Plant, plants};
use super::sight::gap;
use super::{Key, Tile};
use crate::field::{column_of, meets, reach_of};
use crate::ground::{Ground, Layout};

/// Tiles after which a worker plans again, since each may show that more is needed.
const PLAN_EVERY: u64 = 24;
/// Tiles after which it wakes those who wait, at the latest. Waking every thread costs a tenth of a tile.
pub(super) const WAKE_EVERY: u64 = 8;
const MOST_WORKERS: usize = 16;

/// Each has threads of its own, so that neither fine tiles keep a root waiting, nor scatter any tile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Lane {
    Roots,
    Tiles,
    Scatter,
}

#[derive(Default)]
pub(super) struct TileCache {
    pub goal: Goal,
    pub plan: Plan,
    pub tiles: Tiles,
    /// Those that every tile is made with.
    pub edits: Arc<Edits>,
    pub plants: FxHashMap<Key, Arc<[Plant]>>,
    /// The splits that are on show.
    pub shown: FxHashSet<Key>,
    /// The planned splits that are not, and whose tiles are being made or have been.
    pub transitions: usize,
    pub built: u64,
    pub cancelled: u64,
    /// For each level, the tiles made and the time that they took.
    pub times: Vec<(u32, Duration)>,
    pub scatter_time: Duration,
    /// By lane, most urgent first.
    queues: [VecDeque<Key>; 3],
    running: FxHashSet<(Lane, Key)>,
    is_closed: bool,
    /// A worker met a bug, so its job will never end.
    has_panicked: bool,
}

impl TileCache {
    /// Plans again, and replaces the queues: a job that the new plan lacks is cancelled.
    pub fn replan(&mut self, ground: &dyn Ground) {
        let layout: &Layout = ground.layout();
        self.plan = Plan::new(ground, &self.goal, &self.tiles, &self.plan.needed);
        let coming = self.plan.splits.iter().filter(|key| !self.shown.contains(key)).take(self.goal.transitions);
        self.transitions = coming.clone().count();
        let is_due = |lane: Lane, key: &Key| !self.tiles.contains_key(key) && !self.running.contains(&(lane, *key));
        let is_bare = |key: &Key| !self.plants.contains_key(key) && !self.running.contains(&(Lane::Scatter, *key));
        let has_scatter: bool = ground.grown().is_some_and(|grown| grown.models.iter().any(Result::is_ok));
        let queues: [VecDeque<Key>; 3] = [
            self.plan.roots.iter().map(|&(root, _)| root).filter(|key| is_due(Lane::Roots, key)).collect(),
            coming.flat_map(|key| key.children()).filter(|key| layout.has(*key) && is_due(Lane::Tiles, key)).collect(),
            self.plan.leaves.iter().copied().filter(|key| has_scatter && is_bare(key)).collect(),
        ];
        let [roots, tiles, _] = std::mem::replace(&mut self.queues, queues);
        self.cancelled += roots.into_iter().chain(tiles).filter(|&key| !self.plan.has(layout, key)).count() as u64;
    }

    /// Drops the tiles that are neither planned nor shown, the farthest for their size first, until the rest fit.
    pub fn trim(&mut self, layout: &Layout) {
        let mut cost = self.cost();
        if cost.exceeds(self.goal.budget).is_none() {
            return;
        }
        let remoteness = |key: Key| {
            let gaps = self.goal.viewers.iter().map(|viewer| gap(layout.area(key), viewer.camera.eye.xz()));
            gaps.fold(f64::INFINITY, f64::min) / layout.step_at(key.level)
        };
        let spare =
            self.tiles.keys().filter(|&&key| !self.plan.has(layout, key) && !self.shown.contains(&key.parent()));
        let mut spare: Vec<(f64, Key)> = spare.map(|&key| (remoteness(key), key)).collect();
        spare.sort_by(|one, other| one.0.total_cmp(&other.0));
        while let Some((_, key)) = spare.pop().filter(|_| cost.exceeds(self.goal.budget).is_some()) {
            cost = self.tiles.remove(&key).map_or(cost, |tile| cost.plus(Cost::of(&tile), -1));
            self.plants.remove(&key);
        }
    }

    pub fn cost(&self) -> Cost {
        self.tiles.values().fold(Cost::default(), |cost, tile| cost.plus(Cost::of(tile), 1))
    }

    /// Takes other edits. The tiles that these change are dropped, and those of them that `is_shown` are made again at
    /// once, so that no frame has old and new side by side.
    pub fn edit(&mut self, ground: &dyn Ground, edits: &Arc<Edits>, is_shown: impl Fn(&Key) -> bool) {
        let (layout, old) = (ground.layout(), std::mem::replace(&mut self.edits, edits.clone()));
        let changes = changes(&old, edits, layout.step.x);
        let is_stale = |tile: &Tile| changes.iter().any(|&change| meets(change, column_of(tile.reach(layout))));
        let stale: Vec<_> =
            self.tiles.extract_if(|_, tile| is_stale(tile)).map(|(key, _)| key).filter(is_shown).collect();
        self.built += stale.len() as u64;
        self.tiles
            .par_extend(stale.into_par_iter().with_max_len(1).map(|key| (key, Arc::new(ground.tile(key, edits)))));
        self.plants.retain(|key, _| self.tiles.contains_key(key));
    }

    pub fn scatter_jobs(&self) -> usize {
        self.queues[Lane::Scatter as usize].len()
            + self.running.iter().filter(|(lane, _)| *lane == Lane::Scatter).count()
    }

    /// Whether any root or tile is queued or being made.
    pub fn is_building(&self) -> bool {
        !self.queues[0].is_empty()
            || !self.queues[1].is_empty()
            || self.running.iter().any(|(lane, _)| *lane != Lane::Scatter)
    }

    /// The next job for a thread of this lane.
    fn take(&mut self, own: Lane) -> Option<(Lane, Key)> {
        let lanes: &[Lane] = match own {
            Lane::Roots => &[Lane::Roots],
            Lane::Tiles => &[Lane::Roots, Lane::Tiles],
            Lane::Scatter if self.is_building() => &[],
            Lane::Scatter => &[Lane::Scatter],
        };
        let job = lanes.iter().find_map(|&lane| Some((lane, self.queues[lane as usize].pop_front()?)))?;
        self.running.insert(job);
        Some(job)
    }
}

/// Boxes round all that differs between two sets of edits.
fn changes(old: &Edits, new: &Edits, cell: f64) -> Vec<[glam::DVec3; 2]> {
    let same = old.strokes.iter().zip(&new.strokes).take_while(|(old, new)| old == new).count();
    let [old_rest, new_rest] = [old, new].map(|edits| &edits.strokes[same..]);
    let same_end = old_rest.iter().rev().zip(new_rest.iter().rev()).take_while(|(old, new)| old == new).count();
    let strokes = [old_rest, new_rest].into_iter().flat_map(|rest| &rest[..rest.len() - same_end]).map(reach_of);
    let cubes = old.cubes.keys().chain(new.cubes.keys()).filter(|&cube| old.cubes.get(cube) != new.cubes.get(cube));
    let corners = |&cube: &[i64; 3]| [0, 1].map(|on| ((glam::I64Vec3::from(cube) + on) * CUBE).as_dvec3() * cell);
    strokes.chain(cubes.map(corners)).collect()
}

struct Shared {
    ground: Arc<dyn Ground>,
    cache: Mutex<TileCache>,
    changed: Condvar,
}

pub(super) struct Workshop(Arc<Shared>);

impl Workshop {
    pub fn start(ground: Arc<dyn Ground>) -> Self {
        let cache =
            TileCache { times: vec![Default::default(); usize::from(ground.layout().top) + 1], ..TileCache::default() };
        let shared = Arc::new(Shared { ground, cache: Mutex::new(cache), changed: Condvar::new() });
        let cores: usize = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_WORKERS);
        for lane in [Lane::Tiles, Lane::Scatter].repeat(cores).into_iter().chain([Lane::Roots]) {
            let shared: Arc<Shared> = shared.clone();
            let thread = std::thread::Builder::new().name("vgeo terrain".into()).spawn(move || {
                if catch_unwind(AssertUnwindSafe(|| shared.serve(lane))).is_err() {
                    shared.lock().has_panicked = true;
                    shared.changed.notify_all();
                }
            });
            thread.expect("the system can start a thread");
        }
        Self(shared)
    }

    pub fn lock(&self) -> MutexGuard<'_, TileCache> {
        self.0.lock()
    }

    /// Sets the workers on what has been queued, and sleeps while `is_waiting` holds.
    pub fn wait<'a>(
        &self,
        cache: MutexGuard<'a, TileCache>,
        timeout: Duration,
        mut is_waiting: impl FnMut(&mut TileCache) -> bool,
    ) -> MutexGuard<'a, TileCache> {
        self.0.changed.notify_all();
        let waited =
            self.0.changed.wait_timeout_while(cache, timeout, |cache| !cache.has_panicked && is_waiting(cache));
        let (cache, _) = waited.unwrap_or_else(PoisonError::into_inner);
        assert!(!cache.has_panicked, "a thread that makes tiles has panicked");
        cache
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        self.lock().is_closed = true;
        self.0.changed.notify_all();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, TileCache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, own: Lane) {
        let mut cache: MutexGuard<TileCache> = self.lock();
        while !cache.is_closed {
            let Some((lane, key)) = cache.take(own) else {
                cache = self.changed.wait(cache).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            let (began, edits) = (Instant::now(), cache.edits.clone());
            drop(cache);
            let is_news = if let Some(grown) = self.ground.grown().filter(|_| lane == Lane::Scatter) {
                let found: Arc<[Plant]> = plants(grown, key).into();
                cache = self.lock();
                cache.scatter_time += began.elapsed();
                if cache.tiles.contains_key(&key) {
                    cache.plants.insert(key, found);
                }
                cache.running.remove(&(lane, key));
                cache.queues[Lane::Scatter as usize].is_empty()
            } else {
                let (tile, took): (Tile, Duration) = (self.ground.tile(key, &edits), began.elapsed());
                cache = self.lock();
                let (count, time) = &mut cache.times[usize::from(key.level)];
                (*count, *time) = (*count + 1, *time + took);
                cache.built += 1;
                let is_current = Arc::ptr_eq(&edits, &cache.edits);
                cache.tiles.extend(is_current.then(|| (key, Arc::new(tile))));
                cache.running.remove(&(lane, key));
                let replans = !is_current
                    || cache.queues[Lane::Tiles as usize].is_empty()
                    || cache.built.is_multiple_of(PLAN_EVERY);
                if replans {
                    cache.replan(&*self.ground);
                }
                replans || lane == Lane::Roots || cache.built.is_multiple_of(WAKE_EVERY)
            };
            if is_news {
                self.changed.notify_all();
            }
        }
    }
}
