//! A MagicaVoxel file as a terrain. Each coarser level has cells twice as wide.

use std::io;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec3};
use vgeo_scene::{
    BlockKind, Camera, Edits, NamedCamera, Origin, Stroke, Survey, Terrain, TerrainSource, Tiling, Voxel, source_of,
};

use super::{Ground, Layout};
use crate::TerrainError;
use crate::blocks::{self, Stored, Volume, read_vox};
use crate::tiles::{Key, QUADS, Tile, Tiler};

/// Cells beyond its blocks in which more can be placed, at least.
const ROOM: i64 = 64;
/// The haze closes at this many times its diagonal.
const VIEW_DIAGONALS: f64 = 40.0;

struct Vox {
    bytes: Vec<u8>,
    stored: Stored,
    warnings: Vec<String>,
    layout: Layout,
}

/// A `.vox` as a model for a [`World`](vgeo_scene::World), at one unit for each voxel and with Y up.
pub fn open_vox(path: &Path) -> Result<Terrain, TerrainError> {
    let (bytes, stored, warnings) = read_vox(path).map_err(|cause| TerrainError::unusable(path, cause))?;
    let [low, high] = stored.bounds;
    let tiles = ((-low).max(high).with_y(0).max_element() + ROOM) as u64;
    let layout = Layout {
        step: DVec2::ONE,
        top: tiles.div_ceil(QUADS as u64).next_power_of_two().ilog2() as u8,
        last: None,
        is_centred: true,
        view_distance: (high - low).as_dvec3().length() * VIEW_DIAGONALS,
        heights: [low.y as f64, high.y as f64],
        sea_level: None,
        has_holes: true,
    };
    let hash = xxhash_rust::xxh3::xxh3_64(&bytes);
    Ok(Terrain::new(&source_of(path), hash, Shared(Arc::new(Vox { bytes, stored, warnings, layout }))))
}

impl Ground for Vox {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    /// It has no ground that an eye must keep above.
    fn height(&self, _: DVec2) -> f64 {
        f64::NAN
    }

    fn tile(&self, key: Key, edits: &Edits) -> Tile {
        let tile = blocks::tile(&self.stored, &self.layout, key, edits);
        let error = if tile.is_void { 0.0 } else { self.layout.step_at(key.level) };
        if key.level == 0 { tile } else { tile.standing_for_blocks(&self.layout, edits, error) }
    }
}

struct Shared(Arc<Vox>);

impl TerrainSource for Shared {
    fn bounds(&self, _: &Survey) -> [DVec3; 2] {
        self.0.stored.bounds.map(|corner| corner.as_dvec3())
    }

    fn surveyed(&self, _: &Survey) -> Option<Survey> {
        None
    }

    fn warnings(&self, _: &Survey) -> Vec<String> {
        self.0.warnings.clone()
    }

    fn describe(&self, _: &Survey) -> String {
        let I64Vec3 { x, y, z } = self.0.stored.bounds[1] - self.0.stored.bounds[0];
        format!("a block volume of {x}×{y}×{z} cells")
    }

    fn cameras(&self) -> &[NamedCamera] {
        &[]
    }

    fn walk(&self) -> Result<Vec<Camera>, String> {
        Err("only a recipe has a route".into())
    }

    fn origin(&self) -> io::Result<Origin> {
        Ok(Origin { bytes: self.0.bytes.clone(), extension: "vox", models: Vec::new() })
    }

    fn surface(&self, _: &Survey, x: f64, z: f64) -> Option<f64> {
        let at = DVec2::new(x, z).floor().as_i64vec2();
        self.0.stored.cells([at, at + 1], 0, &[]).top(at).map(|top| top as f64)
    }

    fn is_water(&self, _: &Survey, _: f64, _: f64) -> bool {
        false
    }

    fn start(&self, _: &Survey) -> Box<dyn Tiling> {
        Box::new(Tiler::start(self.0.clone()))
    }

    fn cell_size(&self) -> Option<f64> {
        Some(1.0)
    }

    fn palette(&self) -> &[BlockKind] {
        self.0.stored.palette()
    }

    fn set_blocks(&self, edits: &mut Edits, stroke: &Stroke, voxel: Voxel) -> Result<(), String> {
        blocks::set(&self.0.stored, &self.0.layout, edits, stroke, voxel)
    }
}
