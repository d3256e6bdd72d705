//! A terrain as a quadtree of tiles that follows the views. Each tile is a small container, so it is culled, drawn,
//! picked and audited as any mesh is.
//!
//! A frame waits in only two cases, since it would show a hole otherwise: a root is not made yet, or coarse ground lies above
//! an eye that is above the true ground or in a cave. Such a frame may pass `terrain.transitions` and `terrain.uploads`.

mod carver;
mod clusters;
mod contours;
mod horizon;
mod key;
mod plan;
mod pools;
mod relief;
mod scatter;
mod sheets;
mod show;
mod sight;
mod solid;
mod tile;
mod workshop;

use std::sync::{Arc, MutexGuard};
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, Vec3Swizzles};
use vgeo_scene::{CUBE, Camera, Edits, Horizon, Settings, TerrainParts, TerrainReport, Tiling, Viewer};

pub(crate) use clusters::{GROUND, Grid, WATER, materials};
pub(crate) use key::{Key, QUADS, SIDE};
pub(crate) use sheets::{RECIPE_OPAQUE_DEPTH, water_colour};
pub(crate) use tile::{Tile, meshes_of};

use crate::ground::{self, Ground, Layout};
use plan::Goal;
use show::{Held, Show};
use sight::Frustum;
use workshop::{TileCache, Workshop};

/// The longest that a frame waits for the tiles without which it would show a hole.
const PATIENCE: Duration = Duration::from_secs(5);
/// The near plane is taken to be clear of ground that lies this many times its distance under the eye.
const NEAR_CLEARANCE: f64 = 16.0;

pub(crate) struct Tiler {
    ground: Arc<dyn Ground>,
    workshop: Workshop,
    show: Show,
    started: Instant,
    report: TerrainReport,
    area: [DVec2; 2],
    edits: Arc<Edits>,
    /// The least and the greatest, with the edits.
    heights: [f64; 2],
}

impl Tiler {
    pub fn start(ground: Arc<dyn Ground>) -> Self {
        let (workshop, started): (Workshop, Instant) = (Workshop::start(ground.clone()), Instant::now());
        Self {
            heights: ground.layout().heights,
            edits: Arc::default(),
            ground,
            workshop,
            show: Show::default(),
            started,
            report: TerrainReport::default(),
            area: [DVec2::ZERO; 2],
        }
    }

    fn owners(&self) -> impl Iterator<Item = &Held> {
        self.show.held.values().filter(|held| held.is_owner)
    }
}

fn lacks_roots(cache: &TileCache) -> bool {
    cache.plan.roots.iter().any(|(root, is_reached)| *is_reached && !cache.tiles.contains_key(root))
}

impl Tiling for Tiler {
    fn edit(&mut self, edits: &Arc<Edits>) {
        if Arc::ptr_eq(edits, &self.edits) || *std::mem::replace(&mut self.edits, edits.clone()) == **edits {
            return;
        }
        self.workshop.lock().edit(&*self.ground, edits, |key| self.show.held.contains_key(key));
        self.report.pending += 1;
        let Layout { heights, step, .. } = *self.ground.layout();
        let cubes =
            edits.cubes.keys().flat_map(|cube| [cube[1], cube[1] + 1]).map(|layer| (layer * CUBE) as f64 * step.x);
        let all = edits.strokes.iter().flat_map(|stroke| stroke.bounds()).map(|corner| corner.y).chain(cubes);
        self.heights = all.fold(heights, |[least, most], y| [least.min(y), most.max(y)]);
    }

    fn follow(&mut self, parts: &mut TerrainParts<'_>, viewers: &[Viewer], settings: &Settings, afresh: bool) {
        let (ground, layout): (&dyn Ground, &Layout) = (&*self.ground, self.ground.layout());
        let (goal, mut cache): (Goal, MutexGuard<TileCache>) = (Goal::new(viewers, settings), self.workshop.lock());
        (self.show.uploads, self.report.uploads) = (0, 0);
        if goal == cache.goal && self.report.pending == 0 && !afresh {
            return;
        }
        if afresh {
            cache.plan.needed.clear();
        }
        let (most_uploads, began): (u32, Instant) = (goal.uploads, Instant::now());
        cache.goal = goal;
        cache.replan(ground);
        if lacks_roots(&cache) {
            cache = self.workshop.wait(cache, PATIENCE, |cache| lacks_roots(cache));
            cache.replan(ground);
        }
        loop {
            self.show.update(parts, ground, &mut cache, most_uploads);
            cache.replan(ground);
            let is_buried = |camera: &Camera| {
                self.show.owner(layout, camera.eye.xz()).is_some_and(|tile| sight::buries(ground, tile, camera))
            };
            let is_whole: bool = !viewers.iter().any(|viewer| is_buried(&viewer.camera));
            if is_whole || cache.transitions == 0 || began.elapsed() > PATIENCE {
                break;
            }
            let awaited = (cache.built + 1).next_multiple_of(workshop::WAKE_EVERY);
            cache = self.workshop.wait(cache, PATIENCE, |cache| cache.is_building() && cache.built < awaited);
            cache.replan(ground);
        }
        cache.trim(layout);

        let roots = || cache.plan.roots.iter().map(|&(root, _)| root);
        self.area =
            roots().map(|root| layout.area(root)).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
        let unmade: usize = roots().filter(|root| !cache.tiles.contains_key(root)).count();
        let report: &mut TerrainReport = &mut self.report;
        report.shown = self.show.held.values().filter(|held| held.is_owner).count() as u32;
        report.pending = (unmade + cache.plan.splits.len() - cache.shown.len() + cache.scatter_jobs()) as u32;
        (report.transitions, report.uploads) = (cache.transitions as u32, self.show.uploads);
        (report.built, report.cancelled, report.scatter_time) = (cache.built, cache.cancelled, cache.scatter_time);
        report.bytes = cache.cost().bytes;
        report.starved_by = cache.plan.limit.filter(|_| cache.plan.starved_px > 0.0);
        report.starved_px = (cache.plan.starved_px as f32).min(f32::MAX);
        report.levels =
            (0..).zip(&cache.times).map(|(level, &(count, time))| (layout.step_at(level), count, time)).collect();
        report.covered_after = report.covered_after.or((!lacks_roots(&cache)).then(|| self.started.elapsed()));
        report.complete_after = report.complete_after.or((report.pending == 0).then(|| self.started.elapsed()));
        drop(self.workshop.wait(cache, Duration::ZERO, |_| false));
    }

    fn wait(&self, timeout: Duration) {
        // Scatter is waited for only when it is all that is left, so that it holds up no frame that has ground to show.
        let is_busy =
            |cache: &mut TileCache| cache.is_building() || (cache.transitions == 0 && cache.scatter_jobs() > 0);
        drop(self.workshop.wait(self.workshop.lock(), timeout, is_busy));
    }

    fn report(&self) -> &TerrainReport {
        &self.report
    }

    fn extent(&self) -> [DVec3; 2] {
        [0, 1].map(|end| DVec3::new(self.area[end].x, self.heights[end], self.area[end].y))
    }

    fn haze_range(&self, camera: &Camera) -> f64 {
        sight::range(self.ground.layout(), camera)
    }

    fn find_horizon(&self, camera: &Camera, size: [u32; 2], near: f64, horizon: &mut Horizon) {
        let (layout, at): (&Layout, DVec2) = (self.ground.layout(), camera.eye.xz());
        let slack = |level: u8| 2.0 * layout.grid_step(level);
        let lens: f64 = f64::from(size[0].max(size[1])) / camera.focal_px(size[1]);
        let is_above = |tile: &Tile| {
            let clearance: f64 = near * NEAR_CLEARANCE * lens.max(1.0) + slack(tile.key.level);
            sight::gap(layout.area(tile.key), at) == 0.0 && camera.eye.y > tile.height(at) + clearance
        };
        // A ray could get under the ground unseen through a hole, or from beside a raster.
        if camera.is_orthographic() || layout.has_holes || !self.show.owner(layout, at).is_some_and(is_above) {
            return;
        }
        let frustum: Frustum = Frustum::new(camera, size);
        let in_view: Vec<&Held> = self
            .owners()
            .filter(|held| {
                frustum.meets(if held.tile.is_breached {
                    vgeo_scene::union(held.tile.bounds, held.tile.seen)
                } else {
                    held.tile.bounds
                })
            })
            .collect();
        horizon::cull(&in_view, camera.eye, slack, horizon);
    }

    fn distance(&self, point: DVec3) -> f64 {
        match self.show.owner(self.ground.layout(), point.xz()) {
            // Blocks are the model itself, and wider ones hold it within their error.
            Some(tile) if tile.is_stepped => tile.error,
            _ => ground::distance(&*self.ground, &self.edits.strokes, point),
        }
    }
}
