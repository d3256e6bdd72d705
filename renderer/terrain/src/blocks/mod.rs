//! Block volumes: cells in cubes of 16³, which are lit, meshed and edited alike whether a recipe or a file fills them.

mod cells;
mod faces;
mod flow;
mod light;
mod mesh;
mod stored;
mod strata;
mod vox;

use glam::I64Vec2;
use vgeo_scene::{BlockKind, Stroke};

use cells::Cells;
pub(crate) use flow::set;
pub(crate) use mesh::tile;
pub(crate) use stored::Stored;
pub(crate) use strata::Strata;
pub(crate) use vox::read_vox;

/// What fills the cells. An area runs from one x and z up to another, in cells of its level.
pub(crate) trait Volume {
    fn palette(&self) -> &[BlockKind];
    /// All the layers of an area in which anything can be seen.
    fn cells(&self, area: [I64Vec2; 2], level: u8, strokes: &[Stroke]) -> Cells;
    /// Whether nothing there overhangs or gives light, so that all its air is under the open sky.
    fn is_open(&self, area: [I64Vec2; 2], strokes: &[Stroke]) -> bool;
    /// The share of daylight that a face keeps where no skylight reaches.
    fn least_daylight(&self) -> f32;
}
