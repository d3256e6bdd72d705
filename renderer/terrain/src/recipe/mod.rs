//! Recipes: the TOML files that describe a world. `docs/recipes.md` lists every key.

mod anonymous;
mod parts;
mod read;
mod rules;
mod table;
mod works;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3};
use vgeo_scene::text::{check_size, read_text};
use vgeo_scene::{NamedCamera, fields, folder_of};

use crate::field::Waters;
use crate::survey::Walk;
use crate::{Field, TerrainError};
pub(crate) use parts::*;
pub(crate) use table::linear;
pub(crate) use works::{CaveRule, Cavern, LakeRule, RiverRule};

const OWN_TABLES: [&str; 10] =
    ["world", "coast", "mountains", "biome", "feature", "scatter", "cave", "cavern", "lake", "river"];
const MAX_MIB: u64 = 1;

/// A world without bounds, as its file describes it. Its [`Field`] gives the ground.
#[derive(Clone, Debug)]
pub struct Recipe {
    hash: u64,
    /// As it was read.
    pub(crate) text: String,
    step: f64,
    view_distance: f64,
    cameras: Vec<NamedCamera>,
    scatter: Vec<ScatterRule>,
    pub(crate) land: Land,
    pub(crate) palette: Palette,
    pub(crate) features: Vec<FeatureRule>,
    pub(crate) course: Course,
    pub(crate) caves: Vec<CaveRule>,
    pub(crate) cavern: Option<Cavern>,
    pub(crate) waters: Arc<Waters>,
    /// Planned when they are first needed, unless a saved plan has given them.
    pub(crate) routes: Arc<OnceLock<Vec<Walk>>>,
    pub(crate) has_blocks: bool,
}

impl Recipe {
    /// The source that names the built-in island.
    #[doc(hidden)]
    pub const ISLAND: &str = "demo:island";

    /// The source and the text of each that is built in.
    #[doc(hidden)]
    pub const BUILT_IN: [(&str, &str); 3] =
        [(Self::ISLAND, vgeo_assets::ISLAND), ("demo:caves", vgeo_assets::CAVES), ("demo:blocks", vgeo_assets::BLOCKS)];

    /// The version of the format that this crate reads.
    pub(crate) const VERSION: u32 = 1;

    /// The built-in island.
    pub fn island() -> Self {
        Self::parse(vgeo_assets::ISLAND, Path::new(Self::ISLAND)).expect("the island is a valid recipe")
    }

    /// One that is built in, a file, or the one that a [saved plan](crate::survey::Plan) names and matches.
    pub fn open(source: &Path) -> Result<Self, TerrainError> {
        match Self::BUILT_IN.iter().find(|(name, _)| source == Path::new(name)) {
            Some((_, text)) => Self::parse(text, source),
            None if crate::survey::Plan::is_path(source) => crate::survey::Plan::load(source)?.recipe(),
            None => Self::load(source),
        }
    }

    /// Reads a file.
    pub fn load(path: &Path) -> Result<Self, TerrainError> {
        Self::parse(&read_text(path, MAX_MIB).map_err(|cause| TerrainError::unusable(path, cause))?, path)
    }

    /// Reads the text of a recipe that lies at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, TerrainError> {
        check_size(text.len() as u64, MAX_MIB).map_err(|cause| TerrainError::unusable(path, cause))?;
        if text.trim().is_empty() {
            return Err(TerrainError::unusable(path, "the file is empty"));
        }
        read::recipe(text, &folder_of(path)).map_err(|fault| TerrainError::at_line(path, text, fault))
    }

    /// Tells a recipe, even a broken one, from a scene file: only a recipe has `[world]`, or the tables of its land.
    #[doc(hidden)]
    pub fn is_recipe(text: &str) -> bool {
        fields::top_keys(text).iter().any(|key| OWN_TABLES.contains(&key.as_str()))
    }

    /// A hash of what the recipe means. How it is written, and where its file lies, make no difference.
    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// The distance between the samples of the finest tiles: a power of two.
    pub(crate) fn finest_step(&self) -> f64 {
        self.step
    }

    /// How far from the eye the ground is drawn.
    pub fn view_distance(&self) -> f64 {
        self.view_distance
    }

    /// The box to frame: the island, or a region about the origin.
    pub fn home(&self) -> [DVec3; 2] {
        const SAMPLES: i32 = 24;
        let field: Field = Field::new(self);
        let half: f64 = match self.land.coast.as_ref().and_then(|coast| coast.radius) {
            Some(radius) => radius * 1.2,
            None => self.view_distance / 4.0,
        };
        let (mut low, mut high): (f64, f64) = (f64::INFINITY, f64::NEG_INFINITY);
        for (column, row) in (-SAMPLES..=SAMPLES).flat_map(|row| (-SAMPLES..=SAMPLES).map(move |it| (it, row))) {
            let at: DVec2 = DVec2::new(column.into(), row.into()) * half / f64::from(SAMPLES);
            let height: f64 = field.height(at.x, at.y).max(field.sea_level().unwrap_or(f64::NEG_INFINITY));
            (low, high) = (low.min(height), high.max(height));
        }
        [DVec3::new(-half, low, -half), DVec3::new(half, high.max(low + 1.0), half)]
    }

    /// The cameras that it names, in the file's order.
    pub fn cameras(&self) -> &[NamedCamera] {
        &self.cameras
    }

    /// The name of the biome that [`Column::biome`](crate::Column::biome) gives by number.
    pub fn biome_name(&self, biome: usize) -> Option<&str> {
        self.land.biomes.get(biome).map(|biome| biome.name.as_str())
    }

    /// The source of each scatter rule, with paths made absolute.
    #[doc(hidden)]
    pub fn scattered_sources(&self) -> impl Iterator<Item = &str> {
        self.scatter.iter().map(|rule| rule.source.as_str())
    }

    pub(crate) fn scatter(&self) -> &[ScatterRule] {
        &self.scatter
    }
}
