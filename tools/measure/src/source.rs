//! Telling what kind of thing an input or a source names, and opening one source.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use vgeo_builder::{BuildError, cached, cached_demo, cached_prop, is_mesh_path, refuse_lfs_pointer};
use vgeo_container::{Cause, Container, Location, is_url};
use vgeo_scene::{DEMO, Model, SceneFile, is_demo, path_of};

use crate::{MeasureError, Progress, Watcher, terrain};

/// The input that names the built-in scene: a court of the demo's urns, off the island's beach.
pub const DEMO_SCENE: &str = "demo:scene";

/// Whether an input is a scene file or a recipe, by its name alone.
pub fn is_toml(input: &str) -> bool {
    !is_url(input) && has_extension(Path::new(input), "toml")
}

/// Whether an input is a scene file. It reads a TOML file, to tell it from a recipe.
pub fn is_scene(input: &str) -> bool {
    is_toml(input) && !terrain::is_recipe(&path_of(input))
}

/// Whether a source is a mesh file, by its name alone.
pub(crate) fn is_mesh(source: &str) -> bool {
    !is_url(source) && is_mesh_path(Path::new(source))
}

/// Whether a source is a mesh or a container by its name, so that a scene can be laid out before it is open.
pub fn may_wait(source: &str) -> bool {
    is_mesh(source) || has_extension(Path::new(source), "vgeo")
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// What two names of one source have in common.
pub(crate) fn identity(source: &str) -> PathBuf {
    let path = &path_of(source);
    if is_demo(source) || is_url(source) { path.into() } else { path.canonicalize().unwrap_or_else(|_| path.into()) }
}

/// Opens a container by path or URL, a recipe or a raster, or a mesh or `demo` through the cache, building it if need be.
pub fn open_source(source: &str, watcher: Watcher<'_>) -> Result<Model, MeasureError> {
    open_within(source, None, watcher)
}

/// [`open_source`], where no wait for a server is longer than `timeout`.
pub(crate) fn open_within(
    source: &str,
    timeout: Option<Duration>,
    watcher: Watcher<'_>,
) -> Result<Model, MeasureError> {
    let location = Location::new(source);
    let cancelled: AtomicBool = AtomicBool::new(false);
    let report = |stage: &'static str, fraction: f32| {
        let go_on: bool = watcher(Progress { source: location.public(), stage, fraction });
        !cancelled.fetch_or(!go_on, Ordering::Relaxed) && go_on
    };
    let building = |progress: vgeo_builder::Progress| report(progress.stage, progress.fraction);
    let path = &path_of(source);
    let open = || -> Result<Model, MeasureError> {
        let container = if location.is_url() {
            Container::open_url(&location, timeout, &|| report("opening", 0.0))?
        } else if source == DEMO {
            Container::open_path(&cached_demo(&building)?)?
        } else if source == DEMO_SCENE || is_scene(source) && SceneFile::load(path).is_ok() {
            return Err(MeasureError::NestedScene(source.to_owned()));
        } else if terrain::is_terrain(source) {
            refuse_lfs_pointer(path).map_err(BuildError::from)?;
            return Ok(terrain::open(source, timeout, watcher)?.into());
        } else if let Some(name) = source.strip_prefix("demo:") {
            let prop = cached_prop(name, &building).ok_or_else(|| MeasureError::UnknownDemo(source.to_owned()))?;
            Container::open_path(&prop?)?
        } else if is_mesh_path(path) {
            Container::open_path(&cached(path, &building)?)?
        } else {
            refuse_lfs_pointer(path).map_err(BuildError::from)?;
            Container::open_path(path).map_err(|error| match error.cause {
                Cause::Foreign if !has_extension(path, "vgeo") => MeasureError::UnknownKind(source.to_owned()),
                _ => error.into(),
            })?
        };
        Ok(container.into())
    };
    match report("opening", 0.0).then(open) {
        Some(opened) if !cancelled.load(Ordering::Relaxed) => opened,
        _ => Err(MeasureError::Cancelled),
    }
}

/// A coarse copy of a large mesh that [`open_source`] would have to build first. Nothing for any other source.
pub fn preview_source(source: &str, watcher: Watcher<'_>) -> Result<Option<Model>, MeasureError> {
    let reading = |vgeo_builder::Progress { stage, fraction, .. }| watcher(Progress { source, stage, fraction });
    let preview = match source {
        DEMO => vgeo_builder::preview_demo(&reading),
        _ if is_mesh(source) => vgeo_builder::preview(&path_of(source), &reading),
        _ => Ok(None),
    };
    match preview {
        Err(BuildError::Cancelled) => Err(MeasureError::Cancelled),
        preview => Ok(preview?.map(Model::from)),
    }
}
