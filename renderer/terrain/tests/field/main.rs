//! Recipes and their fields, against brute force.

mod blocks;
mod caves;
mod features;
mod ground;
mod kinds;
mod recipes;
mod survey;
mod water;

use std::path::Path;

use glam::DVec3;
use vgeo_terrain::{Field, Recipe};

const ISLAND: &str = vgeo_assets::ISLAND;

/// Continents with everything that the island lacks: a raised sea, a ceiling, ranges in places, and unlike biomes.
const CONTINENTS: &str = r#"
world = { seed = 3, step = 1, view_distance = 12000, sea_level = 40, ceiling = 420 }
coast = { wavelength = 2500, land = 0.62, raggedness = 0.9 }
cliffs = { share = 0.7, height = 80, width = 12 }
mountains = { height = 1200, wavelength = 2000, inland = [0, 600], cover = 0.5, erosion = 1 }
climate = { cell = 200, warp = 1, blend = 0.1, wavelength = 400 }
biome = [
    { name = "low", moisture = 0.8, lift = -20, hills = 5, roughness = 0 },
    { name = "high", moisture = 0.2, lift = 90, hills = 150, roughness = 6 },
]
feature = [
    { kind = "arch", spacing = 150, size = [4, 40] },
    { kind = "ledge", spacing = 200, size = [4, 40] },
    { kind = "stack", spacing = 250, size = [4, 40], height = [-500, 5000] },
]
"#;

/// No sea, and nothing but biomes of different heights.
const PLATEAUS: &str = r#"
world = {}
climate = { cell = 100, warp = 0, blend = 1, wavelength = 100 }
biome = [
    { name = "low", moisture = 0.7, hills = 0, roughness = 0 },
    { name = "high", moisture = 0.3, lift = 100, hills = 0, roughness = 0 },
]
"#;

/// Level ground at height 0, with whatever is added.
fn plain(more: &str) -> (Recipe, Field) {
    world(&format!("world = {{}}\nbiome = [{{ name = 'flat', hills = 0, roughness = 0 }}]\n{more}"))
}

fn world(text: &str) -> (Recipe, Field) {
    let recipe = Recipe::parse(text, Path::new("world.toml")).unwrap();
    let field = Field::new(&recipe);
    (recipe, field)
}

fn inside(random: &mut fastrand::Rng, [low, high]: [DVec3; 2]) -> DVec3 {
    low + (high - low) * DVec3::new(random.f64(), random.f64(), random.f64())
}
