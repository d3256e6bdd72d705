//! The slow half of opening inputs: reading scenes, building meshes and opening containers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use vgeo_builder::{BuildError, cached, cached_demo, cached_prop, is_mesh_path, refuse_lfs_pointer};
use vgeo_container::{Cause, Container, is_url};
use vgeo_scene::{DEMO, Object, SceneFile, Survey, absolute_source, is_demo, terrain_of};

use crate::MeasureError;
use crate::secrets::public;
use crate::terrain;

/// The input that names the built-in scene: a court of the demo's urns, off the island's beach.
pub const DEMO_SCENE: &str = "demo:scene";

/// How far a job, or the opening of one source, has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The path or URL, or the name of what is being drawn.
    pub source: &'a str,
    /// What is being done to it.
    pub stage: &'static str,
    /// Of all the work on this source or job, from 0 to 1.
    pub fraction: f32,
}

/// Hears progress, from any thread, and returns false to cancel.
pub type Watcher<'a> = &'a (dyn Fn(Progress<'_>) -> bool + Sync);

/// Tells a watcher that the next of `count` steps begins, and gives its wish to cancel as an error.
pub(crate) fn tell(
    watcher: Watcher<'_>,
    stage: &'static str,
    source: &str,
    [done, count]: [usize; 2],
) -> Result<(), MeasureError> {
    watcher(Progress { source, stage, fraction: done as f32 / count as f32 })
        .then_some(())
        .ok_or(MeasureError::Cancelled)
}

/// Inputs with their sources open, for [`Scene::add`](crate::Scene::add). It can be made on another thread.
pub struct Loaded {
    /// Each input as it was given, and as a scene.
    pub(crate) inputs: Vec<(String, SceneFile)>,
    /// Each source, or why it is missing.
    pub(crate) sources: BTreeMap<String, Result<Arc<Container>, String>>,
}

/// Whether an input names a scene file.
pub fn is_scene(input: &str) -> bool {
    !is_url(input) && has_extension(Path::new(input), "toml") && !terrain::is_recipe(Path::new(input))
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// What two names of one source have in common.
pub(crate) fn identity(source: &str) -> PathBuf {
    let path: &Path = Path::new(source);
    if is_demo(source) || is_url(source) { path.into() } else { path.canonicalize().unwrap_or_else(|_| path.into()) }
}

/// Opens a container by path or URL, a recipe or a raster, or a mesh or `demo` through the cache, building it if need be.
pub fn open_source(source: &str, watcher: Watcher<'_>) -> Result<Arc<Container>, MeasureError> {
    let cancelled: AtomicBool = AtomicBool::new(false);
    let report = |stage: &'static str, fraction: f32| {
        let go_on: bool = watcher(Progress { source, stage, fraction });
        !cancelled.fetch_or(!go_on, Ordering::Relaxed) && go_on
    };
    let building = |progress: vgeo_builder::Progress| report(progress.stage, progress.fraction);
    let path: &Path = Path::new(source);
    let open = || -> Result<Container, MeasureError> {
        Ok(if is_url(source) {
            Container::open(source)?
        } else if source == DEMO {
            Container::open_path(&cached_demo(&building)?)?
        } else if source == DEMO_SCENE || is_scene(source) && SceneFile::load(path).is_ok() {
            return Err(MeasureError::NestedScene(source.to_owned()));
        } else if terrain::is_terrain(source) {
            refuse_lfs_pointer(path).map_err(BuildError::from)?;
            terrain::open(source, watcher)?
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
        })
    };
    match report("opening", 0.0).then(open) {
        Some(opened) if !cancelled.load(Ordering::Relaxed) => opened.map(Arc::new),
        _ => Err(MeasureError::Cancelled),
    }
}

impl Loaded {
    /// A scene whose sources are open already. `open` gives each one's container, or why it is missing.
    pub fn of(scene: SceneFile, open: impl Fn(&str) -> Result<Arc<Container>, String>) -> Self {
        let sources = scene.objects.iter().map(|object| (object.source.clone(), open(&object.source))).collect();
        Self { inputs: vec![("the scene".into(), scene)], sources }
    }

    /// Opens inputs of any kind, and each source once. An input that cannot be read is an error; a source of a scene
    /// that cannot be read is only missing.
    pub fn open(inputs: &[impl AsRef<str>], watcher: Watcher<'_>) -> Result<Self, MeasureError> {
        // Scenes are read first, so that a slip in one does not wait for a build.
        let read = |input: &str| match input {
            DEMO_SCENE => SceneFile::parse(include_str!("../demo.toml"), Path::new(input)).map(Some),
            _ => is_scene(input).then(|| SceneFile::load(Path::new(input))).transpose(),
        };
        let scenes: Vec<Option<SceneFile>> =
            inputs.iter().map(|input| read(input.as_ref())).collect::<Result<_, _>>()?;
        let mut opened: BTreeMap<PathBuf, Arc<Container>> = BTreeMap::new();
        let mut open = |source: &str| match opened.get(&identity(source)) {
            Some(container) => Ok(container.clone()),
            None => {
                open_source(source, watcher).inspect(|container| _ = opened.insert(identity(source), container.clone()))
            }
        };
        let mut sources: BTreeMap<String, Result<Arc<Container>, String>> = BTreeMap::new();
        let as_scene = |(input, scene): (&str, Option<SceneFile>)| -> Result<(String, SceneFile), MeasureError> {
            let scene: SceneFile = match scene {
                Some(scene) => scene,
                None => {
                    let container: Arc<Container> = open(input)?;
                    let scene: SceneFile = alone(input, &container);
                    sources.insert(scene.objects[0].source.clone(), Ok(container));
                    scene
                }
            };
            Ok((input.to_owned(), scene))
        };
        let inputs: Vec<(String, SceneFile)> =
            inputs.iter().map(AsRef::as_ref).zip(scenes).map(as_scene).collect::<Result<_, _>>()?;
        for Object { source, .. } in inputs.iter().flat_map(|(_, scene)| &scene.objects) {
            if !sources.contains_key(source) {
                match open(source) {
                    Err(MeasureError::Cancelled) => return Err(MeasureError::Cancelled),
                    container => sources.insert(source.clone(), container.map_err(|error| error.to_string())),
                };
            }
        }
        Ok(Self { inputs, sources })
    }
}

/// A scene of one object, named after its source.
fn alone(source: &str, container: &Container) -> SceneFile {
    let shown: String = public(source.strip_prefix("demo:").unwrap_or(source));
    let name: String = Path::new(&shown).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let terrain = terrain_of(container);
    let object = Object {
        name,
        source: absolute_source(source),
        terrain: terrain.map(|_| Survey::default()),
        ..Object::default()
    };
    let cameras = terrain.map(|terrain| terrain.cameras().to_vec()).unwrap_or_default();
    let scene = SceneFile { objects: vec![object], cameras, ..SceneFile::default() };
    SceneFile { settings: scene.usual_settings(), ..scene }
}
