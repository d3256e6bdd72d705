//! Opening recipes, plans, rasters and `.vox` files, and what the tools say of terrain.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use glam::DVec3;
use serde_json::{Value, json};
use vgeo_container::{Container, is_url};
use vgeo_scene::text::read_text;
use vgeo_scene::{Camera, Origin, Terrain, World, path_of};
use vgeo_terrain::survey::Plan;
use vgeo_terrain::{Recipe, is_raster_path, open_raster, open_recipe, open_vox};

use crate::source::{has_extension, open_within};
use crate::{MeasureError, Watcher, is_toml};

/// More than the largest recipe.
const RECIPE_MIB: u64 = 2;
/// A brisk run, in metres each second.
const ROUTE_SPEED: f64 = 12.0;

/// Whether a TOML file is a recipe rather than a scene.
pub(crate) fn is_recipe(path: &Path) -> bool {
    read_text(path, RECIPE_MIB).is_ok_and(|text| Recipe::is_recipe(&text))
}

/// Whether a source can only be a terrain, if it is anything.
pub(crate) fn is_terrain(source: &str) -> bool {
    let (path, is_built_in) = (Path::new(source), Recipe::BUILT_IN.iter().any(|(name, _)| *name == source));
    is_built_in
        || is_toml(source)
        || !is_url(source) && (is_raster_path(path) || Plan::is_path(path) || has_extension(path, "vox"))
}

/// Opens a recipe, with the models that it scatters, or a raster.
pub(crate) fn open(source: &str, timeout: Option<Duration>, watcher: Watcher<'_>) -> Result<Terrain, MeasureError> {
    let mut opened: Vec<(String, Arc<Container>)> = Vec::new();
    open_with(source, |_, model| {
        let refusal = || format!("{model}: only a mesh or a container can be scattered");
        if is_terrain(model) {
            return Err(refusal());
        }
        let open = || {
            open_within(model, timeout, watcher)
                .map_err(|why| why.to_string())?
                .container()
                .cloned()
                .ok_or_else(refusal)
        };
        let known: Option<Arc<Container>> = opened.iter().find(|(name, _)| name == model).map(|(_, it)| it.clone());
        let container: Arc<Container> = known.map_or_else(open, Ok)?;
        opened.push((model.to_owned(), container.clone()));
        Ok(container)
    })
}

/// The same, where `model` opens each scatter rule's source.
pub(crate) fn open_with(
    source: &str,
    model: impl FnMut(usize, &str) -> Result<Arc<Container>, String>,
) -> Result<Terrain, MeasureError> {
    let path = &path_of(source);
    Ok(match source {
        _ if is_raster_path(path) => open_raster(path)?,
        _ if has_extension(path, "vox") => open_vox(path)?,
        _ => open_recipe(source, Recipe::open(path)?, model),
    })
}

/// The recipe of a terrain that was opened from `source`, with all else that it was read from. Nothing for another kind.
pub(crate) fn recipe_of(source: &str, terrain: &Terrain) -> Option<(Recipe, Origin)> {
    let origin = terrain.is_recipe().then(|| terrain.origin())?.ok()?;
    let path = path_of(&recipe_of_plan(source).unwrap_or_else(|| source.to_owned()));
    Some((Recipe::parse(&String::from_utf8_lossy(&origin.bytes), &path).ok()?, origin))
}

/// The source of the recipe that a plan names; nothing for any other source.
pub fn recipe_of_plan(source: &str) -> Option<String> {
    Plan::is_path(Path::new(source)).then(|| Plan::load(&path_of(source)).ok().map(|plan| plan.source))?
}

/// Each model that a terrain scatters, with its source.
pub(crate) fn scattered(source: &str, terrain: &Terrain) -> Vec<(String, Arc<Container>)> {
    let Some((recipe, Origin { models, .. })) = recipe_of(source, terrain) else { return Vec::new() };
    recipe.scattered_sources().zip(models).filter_map(|(source, model)| Some((source.to_owned(), model?))).collect()
}

/// Cameras at even distances along the route of a recipe that lies at `position`, and the seconds that it takes.
pub fn route_path(terrain: &Terrain, position: DVec3) -> Result<(Vec<Camera>, f64), MeasureError> {
    let walk: Vec<Camera> =
        terrain.walk().map_err(|why| MeasureError::Impossible(format!("{}: {why}", terrain.name())))?;
    let length: f64 = walk.windows(2).map(|pair| pair[0].eye.distance(pair[1].eye)).sum();
    let moved = |camera: Camera| Camera { eye: camera.eye + position, target: camera.target + position, ..camera };
    Ok((walk.into_iter().map(moved).collect(), (length / ROUTE_SPEED).max(1.0)))
}

/// For each terrain, how long its tiles took.
pub(crate) fn json(world: &World) -> Vec<Value> {
    let ms = |time: Duration| time.as_secs_f64() * 1e3;
    let reports = world.terrain_reports().map(|(id, report)| {
        let levels =
            report.levels.iter().map(|&(step, tiles, time)| json!({ "step": step, "tiles": tiles, "ms": ms(time) }));
        json!({
            "object": world.object(id).map(|object| &object.name),
            "covered_ms": report.covered_after.map(ms),
            "complete_ms": report.complete_after.map(ms),
            "scatter_ms": ms(report.scatter_time),
            "levels": levels.collect::<Value>(),
        })
    });
    reports.collect()
}
