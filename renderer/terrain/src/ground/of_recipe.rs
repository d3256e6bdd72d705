//! A recipe as a terrain.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, I64Vec2, Vec3, Vec3Swizzles};
use vgeo_container::Container;
use vgeo_scene::{
    BlockKind, Camera, Edits, NamedCamera, Origin, Stroke, Survey, Terrain, TerrainSource, Tiling, Voxel,
};

use super::{Ground, Layout, Relief, Vertex};
use crate::blocks::{self, Strata};
use crate::field::mix;
use crate::tiles::{Key, QUADS, SIDE, Tile, Tiler};
use crate::{Field, Recipe};

/// There are at least nine levels, however short the view.
const LEAST_TOP: u8 = 8;

/// A recipe with its field and the models that it scatters.
pub(crate) struct Grown {
    pub recipe: Recipe,
    pub field: Field,
    /// For each scatter rule, or why it is missing.
    pub models: Vec<Result<Arc<Container>, String>>,
    /// What its finest level is made of, if that is blocks.
    pub blocks: Option<Strata>,
    layout: Layout,
    home: OnceLock<[DVec3; 2]>,
}

/// A recipe as a model for a [`World`](vgeo_scene::World); an object of it is a terrain. `open` is given each scatter
/// rule's number and source. A source that it cannot open is left out, with a warning.
pub fn open_recipe(
    name: &str,
    recipe: Recipe,
    mut open: impl FnMut(usize, &str) -> Result<Arc<Container>, String>,
) -> Terrain {
    let models: Vec<_> = recipe.scatter().iter().enumerate().map(|(nth, rule)| open(nth, &rule.source)).collect();
    let hash: u64 = models.iter().flatten().fold(recipe.hash(), |hash, model| mix(hash, model.content_hash()));
    Terrain::new(name, hash, Shared(Arc::new(Grown::new(recipe, models))))
}

impl Grown {
    pub fn new(recipe: Recipe, models: Vec<Result<Arc<Container>, String>>) -> Self {
        let field: Field = Field::new(&recipe);
        let [lowest, highest]: [f64; 2] = field.height_interval([DVec2::splat(-1e9), DVec2::splat(1e9)]);
        let tiles: f64 = recipe.view_distance() / (recipe.finest_step() * QUADS as f64);
        let layout = Layout {
            step: DVec2::splat(recipe.finest_step()),
            top: (tiles.log2().ceil() as u8).max(LEAST_TOP),
            last: None,
            is_centred: false,
            view_distance: recipe.view_distance(),
            heights: [
                lowest.min(field.caves.lowest()),
                field.sea_level().map_or(highest, |level| highest.max(level)) + field.largest_feature(),
            ],
            sea_level: field.sea_level(),
            has_holes: false,
        };
        Self {
            blocks: recipe.has_blocks.then(|| Strata::new(&recipe, field.clone())),
            recipe,
            field,
            models,
            layout,
            home: OnceLock::new(),
        }
    }
}

impl Ground for Grown {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn height(&self, at: DVec2) -> f64 {
        self.field.height(at.x, at.y)
    }

    fn heights(&self, places: &[DVec2]) -> Vec<f64> {
        self.field.columns(places).iter().map(|column| column.height).collect()
    }

    fn tile(&self, key: Key, edits: &Edits) -> Tile {
        match &self.blocks {
            Some(strata) if key.level == 0 => blocks::tile(strata, &self.layout, key, edits),
            // A block's top is up to half a cell from the ground.
            Some(_) => {
                Tile::of_relief(self, key, edits).standing_for_blocks(&self.layout, edits, self.layout.step.x / 2.0)
            }
            None => Tile::of_relief(self, key, edits),
        }
    }

    fn grown(&self) -> Option<&Grown> {
        Some(self)
    }
}

impl Relief for Grown {
    fn vertices(&self, key: Key) -> Vec<Vertex> {
        let columns = |samples: &[I64Vec2]| {
            self.field.columns(&Vec::from_iter(samples.iter().map(|it| it.as_dvec2() * self.layout.step)))
        };
        // Steps shade each other, so a slope of blocks is darker than a smooth one.
        let shade = |up: f64| if self.blocks.is_some() { (up * up).max(0.7) as f32 } else { 1.0 };
        self.layout.grid(
            key,
            columns,
            |it| it.height,
            |column, at, up| self.field.paint(column, at.x, at.z, up) * shade(up),
        )
    }

    /// An estimate, from the middles of one quad in sixteen, and from how the tile differs from the level above it:
    /// on ground as rough as this, an error about halves with the step.
    fn error(&self, key: Key, vertices: &[Vertex]) -> f64 {
        let seen = |at: usize| self.layout.awash(vertices[at].position.y);
        let quads = |apart: usize| {
            (0..QUADS).step_by(apart).flat_map(move |row| (0..QUADS).step_by(apart).map(move |at| row * SIDE + at))
        };
        let bent = quads(2).map(|at| {
            let bend = |middle: usize, apart: usize| (seen(middle - apart) + seen(middle + apart)) / 2.0 - seen(middle);
            let bends = [bend(at + 1, 1), bend(at + SIDE, SIDE), bend(at + SIDE + 1, SIDE - 1)];
            (at, bends.iter().fold(0.0, |most, bend| f64::max(most, bend.abs() * 0.4)))
        });
        let middle = |at: usize| vertices[at + 1].position.midpoint(vertices[at + SIDE].position);
        let heights = self.heights(&Vec::from_iter(quads(4).map(|at| middle(at).xz())));
        let measured = quads(4)
            .zip(heights)
            .map(|(at, height)| (at, (self.layout.awash(height) - self.layout.awash(middle(at).y)).abs()));
        // On a slope, the distance from the ground is less than the difference in height.
        let up = |at: usize| {
            [at + 1, at + SIDE, at + SIDE + 1].map(|at| vertices[at].normal.y).into_iter().fold(0.3, f32::max)
        };
        // A river may run unseen between the vertices.
        let step = self.layout.step_at(key.level);
        let missed = self.field.waters.narrowest(self.layout.area(key)).filter(|&width| width < 2.0 * step);
        bent.chain(measured).map(|(at, rise)| rise * f64::from(up(at))).fold(missed.unwrap_or(0.0), f64::max)
    }

    fn bare_rock(&self, at: DVec3) -> Vec3 {
        self.field.bare_rock(at)
    }
}

struct Shared(Arc<Grown>);

impl TerrainSource for Shared {
    fn bounds(&self, _: &Survey) -> [DVec3; 2] {
        *self.0.home.get_or_init(|| self.0.recipe.home())
    }

    fn surveyed(&self, _: &Survey) -> Option<Survey> {
        None
    }

    fn warnings(&self, _: &Survey) -> Vec<String> {
        let missing = self.missing().into_iter();
        missing.map(|why| format!("a model is missing, and is not scattered: {why}")).collect()
    }

    fn missing(&self) -> Vec<String> {
        self.0.models.iter().filter_map(|model| model.clone().err()).collect()
    }

    fn describe(&self, _: &Survey) -> String {
        let Layout { step, top, view_distance, .. } = self.0.layout;
        let (levels, rules): (u8, usize) = (top + 1, self.0.models.len());
        let kind = if self.0.blocks.is_some() { "a recipe in blocks" } else { "a recipe" };
        format!(
            "{kind} of {levels} levels from a step of {} m, seen to {view_distance} m, with {rules} scatter rules",
            step.x
        )
    }

    fn cameras(&self) -> &[NamedCamera] {
        self.0.recipe.cameras()
    }

    fn walk(&self) -> Result<Vec<Camera>, String> {
        self.0.recipe.walk()
    }

    fn origin(&self) -> std::io::Result<Origin> {
        let models = self.0.models.iter().map(|model| model.clone().ok()).collect();
        Ok(Origin { bytes: self.0.recipe.text.as_bytes().to_vec(), extension: "toml", models })
    }

    fn surface(&self, _: &Survey, x: f64, z: f64) -> Option<f64> {
        let column = self.0.field.column(x, z);
        let inland = column.water.filter(|water| water.depth(column.height) > 0.0);
        Some(self.0.layout.awash(inland.map_or(column.height, |water| water.level)))
    }

    fn is_water(&self, survey: &Survey, x: f64, z: f64) -> bool {
        self.surface(survey, x, z) > Some(self.0.field.height(x, z))
    }

    fn start(&self, _: &Survey) -> Box<dyn Tiling> {
        Box::new(Tiler::start(self.0.clone()))
    }

    fn is_recipe(&self) -> bool {
        true
    }

    fn cell_size(&self) -> Option<f64> {
        self.0.blocks.as_ref().map(|_| self.0.layout.step.x)
    }

    fn palette(&self) -> &[BlockKind] {
        self.0.blocks.as_ref().map_or(&[], |strata| &strata.palette)
    }

    fn set_blocks(&self, edits: &mut Edits, stroke: &Stroke, voxel: Voxel) -> Result<(), String> {
        blocks::set(self.0.blocks.as_ref().ok_or("it is not made of blocks")?, &self.0.layout, edits, stroke, voxel)
    }

    fn blocked_routes(&self, edits: &Edits, within: [DVec3; 2]) -> Vec<String> {
        crate::survey::blocked_routes(&self.0, edits, within)
    }
}
