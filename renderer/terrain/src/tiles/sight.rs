//! What one view makes of a tile.

use glam::{DVec2, DVec3, DVec4, Vec3Swizzles};
use vgeo_scene::{Camera, Stroke, Viewer, frustum};

use super::Tile;
use crate::ground::{Ground, Layout, density};

/// What is out of view is kept this much less fine, so that a turn of the head finds something near to right.
const UNSEEN: f64 = 0.25;
/// Open sea has nothing to show between its vertices, and its quads may be this much larger.
const OPEN_SEA: f64 = 4.0;
/// From on high the view reaches farther, up to this many times as far.
const FARTHEST: f64 = 4.0;

pub(super) struct Frustum {
    eye: DVec3,
    planes: [DVec4; 5],
}

impl Frustum {
    pub fn new(camera: &Camera, size: [u32; 2]) -> Self {
        Self { eye: camera.eye, planes: frustum::planes(camera, size, 0.0).map(|plane| plane.as_dvec4()) }
    }

    pub fn meets(&self, [low, high]: [DVec3; 2]) -> bool {
        let farthest = |plane: &DVec4| DVec3::select(plane.truncate().cmpgt(DVec3::ZERO), high, low) - self.eye;
        self.planes.iter().all(|plane| plane.dot(farthest(plane).extend(1.0)) >= 0.0)
    }
}

pub(super) struct Sight {
    viewer: Viewer,
    frustum: Frustum,
    focal: f64,
    /// The ground is drawn within `range` of this.
    pub centre: DVec2,
    pub range: f64,
}

/// Why a tile might be split.
#[derive(Clone, Copy, Default)]
pub(super) struct Urge {
    /// Over 1 if it is too coarse.
    pub need: f64,
    /// The size of its quads on screen, by which splits take their turns: coarse before fine, and near before far.
    pub priority: f64,
    /// Its error in pixels, if it is in view.
    pub error_px: f64,
}

/// How far from a camera the ground is drawn.
pub(super) fn range(layout: &Layout, camera: &Camera) -> f64 {
    let altitude: f64 = (camera.eye.y - layout.sea_level.unwrap_or(layout.heights[0])).max(0.0);
    let outside: f64 = layout.bounds().map_or(0.0, |bounds| gap(bounds, camera.eye.xz()));
    (layout.view_distance + 8.0 * altitude).min(FARTHEST * layout.view_distance) + 1.5 * outside
}

/// Whether an eye that is in the air may be in a tile's coarser rock, and would see sky below it.
pub(super) fn buries(ground: &dyn Ground, tile: &Tile, camera: &Camera) -> bool {
    let (at, y): (DVec2, f64) = (camera.eye.xz(), camera.eye.y);
    let is_over: bool =
        !camera.is_orthographic() && tile.key.level > 0 && gap(ground.layout().area(tile.key), at) == 0.0;
    let is_under_ground = || ground.height(at) < y && tile.height(at) > y.midpoint(ground.height(at));
    // The cell round the eye is sure to be empty only if it is well clear of the walls.
    let is_in_a_lost_cave = |strokes: &Vec<Stroke>| {
        let clearance = -density(ground, strokes, camera.eye);
        ground.height(at) >= y && clearance > 0.0 && clearance < 2.0 * ground.layout().step_at(tile.key.level)
    };
    is_over && (is_under_ground() || tile.strokes.as_ref().is_some_and(is_in_a_lost_cave))
}

pub(super) fn gap([low, high]: [DVec2; 2], point: DVec2) -> f64 {
    point.clamp(low, high).distance(point)
}

impl Sight {
    pub fn new(layout: &Layout, viewer: &Viewer) -> Self {
        let camera: &Camera = &viewer.camera;
        let (centre, range): (DVec3, f64) = match camera.is_orthographic() {
            true => (camera.target, FARTHEST * layout.view_distance),
            false => (camera.eye, range(layout, camera)),
        };
        let (frustum, focal): (Frustum, f64) = (Frustum::new(camera, viewer.size), camera.focal_px(viewer.size[1]));
        Self { viewer: *viewer, frustum, focal, centre: centre.xz(), range }
    }

    /// `slack` is the hysteresis of a tile that is split already, which also keeps it in view for a little longer.
    pub fn urge(&self, layout: &Layout, tile: &Tile, slack: f64) -> Urge {
        let Viewer { camera, threshold_px, quad_px, .. } = &self.viewer;
        let (step, aside): (f64, f64) = (layout.step_at(tile.key.level), gap(layout.area(tile.key), self.centre));
        // The ground between its vertices may lie outside their box by as much as its error.
        let [low, high]: [DVec3; 2] = [tile.seen[0] - DVec3::Y * tile.error, tile.seen[1] + DVec3::Y * tile.error];
        let distance: f64 =
            if camera.is_orthographic() { 1.0 } else { camera.eye.clamp(low, high).distance(camera.eye).max(step) };
        let margin: f64 = slack * distance * f64::from(self.viewer.size[1]) / self.focal;
        let is_seen: bool = self.frustum.meets([low.min(tile.bounds[0]) - margin, high + margin]);
        let is_beyond = layout.bounds().is_none() && aside * (1.0 - slack) > self.range;
        if tile.is_void || is_beyond || (camera.is_orthographic() && !is_seen) {
            return Urge::default();
        }
        let px: f64 = self.focal / distance * if is_seen { 1.0 } else { UNSEEN };
        let quad: f64 = step * px / if tile.is_open_sea { OPEN_SEA } else { 1.0 };
        Urge {
            need: (tile.error * px / f64::from(*threshold_px)).max(quad / f64::from(*quad_px)) / (1.0 - slack),
            priority: step * px / (1.0 + 1e-6 * aside / step),
            error_px: if is_seen { tile.error * px } else { 0.0 },
        }
    }
}

/// Whether a model of a dense rule shows to a view: only while a quad of its `grain` there would be too wide.
pub(super) fn shows(viewer: &Viewer, foot: DVec3, grain: f64) -> bool {
    let distance = if viewer.camera.is_orthographic() { 1.0 } else { viewer.camera.eye.distance(foot) };
    grain * viewer.camera.focal_px(viewer.size[1]) >= f64::from(viewer.quad_px) * distance
}

impl Urge {
    pub fn max(self, other: Self) -> Self {
        let (need, priority): (f64, f64) = (self.need.max(other.need), self.priority.max(other.priority));
        Self { need, priority, error_px: self.error_px.max(other.error_px) }
    }
}
