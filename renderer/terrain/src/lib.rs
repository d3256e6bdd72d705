//! Terrain for vgeo: recipes and their fields, elevation rasters, block volumes, and the tiles that are drawn of each. Nothing here
//! needs Vulkan. `docs/terrain.md` is the guide.

#![forbid(unsafe_code)]

mod blocks;
mod error;
mod field;
mod ground;
mod raster;
mod recipe;
#[doc(hidden)]
pub mod survey;
mod tiles;

pub use error::TerrainError;
pub use field::{Column, Feature, Field};
pub use ground::{open_raster, open_recipe, open_vox};
#[doc(hidden)]
pub use raster::{RASTER_EXTENSIONS, Raster, is_raster_path};
pub use recipe::Recipe;
