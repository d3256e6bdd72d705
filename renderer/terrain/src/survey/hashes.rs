//! Hashes that tell whether two runs, or two machines, find the same world.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use crate::field::{Dice, mix};
use crate::ground::{Ground, Grown};
use crate::tiles::Key;
use crate::{Column, Feature, Field, Recipe};

/// The hashes named `recipe`, `plan`, `field` and `meshes`. The number of threads makes no difference to them.
pub fn hashes(field: &Field, recipe: &Recipe) -> Vec<(&'static str, u64)> {
    let half: f64 = recipe.home()[1].x;
    let features: Vec<Feature> = super::features_about_home(field, half);
    of_world(field, recipe, half, &features).into_iter().chain([("meshes", meshes(recipe, half, &features))]).collect()
}

/// The first three, which no release changes.
pub(super) fn of_world(field: &Field, recipe: &Recipe, half: f64, features: &[Feature]) -> [(&'static str, u64); 3] {
    [
        ("recipe", recipe.hash()),
        ("plan", plan(field, recipe, half, features)),
        ("field", samples(field, half, features)),
    ]
}

/// Points along each cave, and on each lake and river.
pub(super) fn works(field: &Field) -> impl Iterator<Item = DVec3> {
    let caves = field.caves.each.iter().flat_map(|cave| cave.path.iter().copied());
    let cavern = field.caves.cavern.iter().map(|it| DVec3::new(it.centre.x, it.heights[0], it.centre.y));
    let rivers = field.waters.rivers.iter().flat_map(|(line, _)| line.iter().copied());
    caves.chain(cavern).chain(field.waters.lakes.iter().map(|lake| lake.0)).chain(rivers)
}

fn add(hasher: &mut Xxh3, numbers: impl IntoIterator<Item = f64>) {
    // Adding zero turns -0 into 0, between which `min` and `max` may choose freely.
    numbers.into_iter().for_each(|number| hasher.update(&(number + 0.0).to_le_bytes()));
}

/// The sites of biomes, the features, the ends of the route, the caves and the water.
fn plan(field: &Field, recipe: &Recipe, half: f64, features: &[Feature]) -> u64 {
    let mut hasher: Xxh3 = Xxh3::new();
    let squares: i64 = ((half / recipe.land.climate.cell) as i64 + 1).min(64);
    for square in (-squares..squares).flat_map(|row| (-squares..squares).map(move |column| [column, row])) {
        let (site, biome) = field.site(square);
        add(&mut hasher, [site.x, site.y, biome as f64]);
    }
    for feature in features {
        hasher.update(&feature.id.to_le_bytes());
        add(&mut hasher, feature.bounds.iter().flat_map(DVec3::to_array));
    }
    add(&mut hasher, recipe.course.ends.iter().flatten().flat_map(DVec2::to_array));
    add(&mut hasher, works(field).flat_map(|at| at.to_array()));
    hasher.digest()
}

/// Heights, biomes, colours and intervals, about home and far from it, and densities in each feature.
fn samples(field: &Field, half: f64, features: &[Feature]) -> u64 {
    let columns = (0..256_u64).into_par_iter().map(|batch| {
        let (mut hasher, mut dice): (Xxh3, Dice) = (Xxh3::new(), Dice(batch));
        let half: f64 = if batch % 8 == 0 { 1e7 } else { half };
        for nth in 0..256 {
            let (x, z): (f64, f64) = (dice.between(-half, half), dice.between(-half, half));
            let column: Column = field.column(x, z);
            let colour: Vec3 = field.paint(&column, x, z, dice.between(0.5, 1.0));
            add(&mut hasher, [column.height, column.biome as f64].into_iter().chain(colour.as_dvec3().to_array()));
            if nth % 16 == 0 {
                let low: DVec3 = DVec3::new(x, column.height, z);
                add(&mut hasher, field.interval([low, low + dice.between(0.0, 64.0)]));
            }
        }
        hasher.digest()
    });
    let rocks = features.par_iter().map(|Feature { id, bounds: [low, high], .. }| {
        let (mut hasher, mut dice): (Xxh3, Dice) = (Xxh3::new(), Dice(*id));
        add(&mut hasher, (0..16).map(|_| field.density(dice.inside([*low, *high]))));
        hasher.digest()
    });
    let works = works(field).map(|at| (field.density(at + 1.5) + 0.0).to_bits());
    columns.chain(rocks).collect::<Vec<u64>>().into_iter().chain(works).fold(0, mix)
}

/// The pages of the tiles of every level over some points about home, and over some features, caves and waters.
fn meshes(recipe: &Recipe, half: f64, features: &[Feature]) -> u64 {
    let grown: Grown = Grown::new(recipe.clone(), Vec::new());
    let mut dice: Dice = Dice(0);
    let points: [DVec2; 12] = std::array::from_fn(|_| DVec2::new(dice.between(-half, half), dice.between(-half, half)));
    let points = points.into_iter().chain(features.iter().take(4).map(|feature| feature.anchor));
    let works: Vec<_> = works(&grown.field).map(|at| at.xz()).collect();
    let (points, layout) =
        (points.chain(works.iter().copied().step_by(works.len().div_ceil(8).max(1))), grown.layout());
    let keys: Vec<Key> = points.flat_map(|at| (0..=layout.top).map(move |level| layout.key_at(at, level))).collect();
    let hashes = keys
        .into_par_iter()
        .map(|key| grown.tile(key, &Default::default()).container.map_or(0, |it| it.content_hash()));
    hashes.collect::<Vec<u64>>().into_iter().fold(0, mix)
}
