//! What a world knows of terrain: a model whose instances are made as the views need them. `vgeo-terrain` makes them.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use glam::{DVec2, DVec3, UVec2};
use vgeo_container::Container;

use crate::world::error::require;
use crate::{BlockKind, Camera, Edits, NamedCamera, SceneError, Settings, Stroke, TerrainParts, Voxel};

/// Azimuths round the eye at which the horizon is kept.
pub const HORIZON_BINS: usize = 256;

/// How a raster's samples lie in the world. What is `None` comes from the file, and a recipe takes none of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Survey {
    /// World units between samples.
    pub spacing: Option<f64>,
    /// The heights of a 16-bit image's 0 and 65535.
    pub height_range: Option<[f64; 2]>,
    /// The height of the water.
    pub sea_level: Option<f64>,
}

impl Survey {
    pub(crate) fn check(&self) -> Result<(), SceneError> {
        let is_height = |height: f64| height.abs() <= 1e9;
        require(self.spacing.is_none_or(|it| (1e-6..=1e9).contains(&it)), "spacing", "must be from 1e-6 to 1e9")?;
        let is_range = |[low, high]: [f64; 2]| is_height(low) && is_height(high) && low != high;
        require(
            self.height_range.is_none_or(is_range),
            "height_range",
            "must be two heights that differ, within ±1e9",
        )?;
        require(self.sea_level.is_none_or(is_height), "sea_level", "must be within ±1e9")
    }
}

/// What an instance of a terrain is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TerrainPart {
    /// Ground, water, a skirt or a feature of a tile.
    Tile {
        /// 0 at the finest step, and one more for each doubling.
        level: u8,
        /// The tile is meshed from the 3D field or from blocks, and not from heights alone.
        is_near: bool,
        /// It is shaded with detail finer than its vertices, which a raster's never is.
        has_grain: bool,
    },
    /// A model that stands on a tile.
    Scatter,
}

/// How far a terrain's tiles have come, and what they cost.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TerrainReport {
    /// Tiles that own ground now.
    pub shown: u32,
    /// Splits and lists of scatter that are wanted and not yet shown.
    pub pending: u32,
    /// Splits that are under way.
    pub transitions: u32,
    /// Tiles first given to the GPU in the last frame.
    pub uploads: u32,
    /// Since the start.
    pub built: u64,
    /// Jobs dropped because no view wanted them any more, since the start.
    pub cancelled: u64,
    /// What its tiles count for against `terrain.memory_mib`.
    pub bytes: u64,
    /// The setting that keeps a tile in view from being split, though its error is over the threshold.
    pub starved_by: Option<&'static str>,
    /// The greatest error of such a tile, in pixels; 0 if there is none.
    pub starved_px: f32,
    /// From the start until all the ground was first covered.
    pub covered_after: Option<Duration>,
    /// From the start until nothing was first pending.
    pub complete_after: Option<Duration>,
    /// For each level from the finest: its step, the tiles built since the start, and the time that they took.
    pub levels: Vec<(f64, u32, Duration)>,
    /// The time spent on scatter since the start.
    pub scatter_time: Duration,
}

/// A view for which tiles are chosen, in the terrain's own space.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer {
    pub camera: Camera,
    pub size: [u32; 2],
    pub threshold_px: f32,
    pub quad_px: f32,
}

/// What the ground hides from one eye.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct Horizon {
    /// The instances of the tiles that are hidden.
    pub instances: Vec<u32>,
    pub tiles: u32,
    /// For each bin of atan2(z, x) from -π, the rise over run below which the ground is sure to be met.
    pub slopes: [f32; HORIZON_BINS],
}

impl Default for Horizon {
    fn default() -> Self {
        Self { instances: Vec::new(), tiles: 0, slopes: [f32::MIN; HORIZON_BINS] }
    }
}

/// All that a terrain was read from, for a capture to keep.
#[doc(hidden)]
pub struct Origin {
    pub bytes: Vec<u8>,
    pub extension: &'static str,
    /// For each scatter rule, unless it is missing.
    pub models: Vec<Option<Arc<Container>>>,
}

/// Where a raster lies on a map, whose coordinates run east and north.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// The same for all rasters of one coordinate system.
    pub system: u64,
    /// Its north-western sample.
    pub corner: DVec2,
    /// From one column, and from one row, to the next.
    pub step: DVec2,
    pub size: [u32; 2],
    /// Metres in the map's units, at its middle.
    pub metres: DVec2,
    /// Its least and its greatest.
    pub heights: [f64; 2],
}

impl Site {
    /// Whether a point of the map lies among its samples.
    pub fn spans(&self, at: DVec2) -> bool {
        let sample = (at - self.corner) / self.step;
        sample.abs_diff_eq(sample.clamp(DVec2::ZERO, UVec2::from(self.size).as_dvec2() - 1.0), 0.01)
    }
}

/// What the rasters of one mosaic share.
#[doc(hidden)]
pub struct Surroundings<'a> {
    /// Metres in the map's units.
    pub metres: DVec2,
    /// The least and the greatest of them all.
    pub heights: [f64; 2],
    /// Given a point of the map on a raster's edge and one a step beyond, the height there, if a gap lies between.
    pub height_beyond: &'a dyn Fn(DVec2, DVec2) -> Option<f64>,
}

/// A recipe, a raster or a block volume, as a [`Model`](crate::Model). `vgeo_terrain` opens them.
pub struct Terrain {
    name: String,
    content_hash: u64,
    source: Box<dyn TerrainSource>,
}

impl Terrain {
    #[doc(hidden)]
    pub fn new(name: &str, content_hash: u64, source: impl TerrainSource + 'static) -> Self {
        Self { name: name.to_owned(), content_hash, source: Box::new(source) }
    }

    /// Its path, or the name of a built-in one.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A hash of its recipe and the models that it scatters, or of its raster.
    pub fn content_hash(&self) -> u64 {
        self.content_hash
    }
}

#[doc(hidden)]
impl Deref for Terrain {
    type Target = dyn TerrainSource;

    fn deref(&self) -> &Self::Target {
        &*self.source
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Terrain").field("name", &self.name).finish_non_exhaustive()
    }
}

/// What a [`Terrain`] is made from. Its points are relative to its object's position.
#[doc(hidden)]
pub trait TerrainSource: Send + Sync {
    /// The box to frame.
    fn bounds(&self, survey: &Survey) -> [DVec3; 2];
    /// The survey with what the file supplies filled in; `None` unless it is a raster.
    fn surveyed(&self, survey: &Survey) -> Option<Survey>;
    fn warnings(&self, survey: &Survey) -> Vec<String>;
    /// Why each model that it would scatter is missing.
    fn missing(&self) -> Vec<String> {
        Vec::new()
    }
    /// What it is, as part of a sentence.
    fn describe(&self, survey: &Survey) -> String;
    fn cameras(&self) -> &[NamedCamera];
    /// Eye-height cameras along its own route.
    fn walk(&self) -> Result<Vec<Camera>, String>;
    fn origin(&self) -> std::io::Result<Origin>;
    /// The height of the ground or of the water on it.
    fn surface(&self, survey: &Survey, x: f64, z: f64) -> Option<f64>;
    /// Whether that is the water's.
    fn is_water(&self, survey: &Survey, x: f64, z: f64) -> bool;
    fn start(&self, survey: &Survey) -> Box<dyn Tiling>;
    fn is_recipe(&self) -> bool {
        false
    }
    /// The side of its cells, if it is a block volume.
    fn cell_size(&self) -> Option<f64> {
        None
    }
    /// What a block volume's [`Voxel`]s from 1 up are.
    fn palette(&self) -> &[BlockKind] {
        &[]
    }
    /// Puts a voxel in each cell whose centre lies in a stroke, and lets water flow until it rests.
    fn set_blocks(&self, _edits: &mut Edits, _stroke: &Stroke, _voxel: Voxel) -> Result<(), String> {
        Err("it is not made of blocks".into())
    }
    /// A sentence for each of its routes that some edits close, within a box.
    fn blocked_routes(&self, _edits: &Edits, _within: [DVec3; 2]) -> Vec<String> {
        Vec::new()
    }
    /// Where it lies, if it is a raster that says.
    fn site(&self) -> Option<Site> {
        None
    }
    /// The height at a point of its site's map.
    fn height_on_map(&self, _at: DVec2) -> Option<f64> {
        None
    }
    /// The same raster as part of a mosaic, unless it is that already.
    fn joined(&self, _around: &Surroundings<'_>) -> Option<Terrain> {
        None
    }
}

/// The tiles of one terrain in one world.
#[doc(hidden)]
pub trait Tiling: Send + Sync {
    /// Makes again the tiles on show that these edits change, and forgets the other such tiles.
    fn edit(&mut self, edits: &Arc<Edits>);
    /// Shows the best tiles that are ready, and starts on better ones. With `afresh`, no hysteresis applies.
    fn follow(&mut self, parts: &mut TerrainParts<'_>, viewers: &[Viewer], settings: &Settings, afresh: bool);
    /// Sleeps until the jobs that are under way have ended.
    fn wait(&self, timeout: Duration);
    fn report(&self) -> &TerrainReport;
    /// The box round every tile that may be shown.
    fn extent(&self) -> [DVec3; 2];
    /// How far off the haze hides all, for this camera.
    fn haze_range(&self, camera: &Camera) -> f64;
    fn find_horizon(&self, camera: &Camera, size: [u32; 2], near: f64, horizon: &mut Horizon);
    /// How far a point is from the true ground, water or feature.
    fn distance(&self, point: DVec3) -> f64;
}
