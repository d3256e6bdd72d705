//! The slow half of opening inputs: reading scene files, and opening each of their sources once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use vgeo_container::Location;
use vgeo_scene::{Model, Object, SceneFile, Settings, Survey, absolute_source, path_of};

use crate::source::identity;
use crate::{DEMO_SCENE, MeasureError, Panorama, Sewn, Tiles, Watcher, is_panorama, is_scene, open_environment};

/// Stands for the cause of a source that is missing only because [`Loaded::open_some`] left it for later.
pub const WAITING: &str = "it has not been opened yet";

/// Inputs with their sources open, for [`Scene::add`](crate::Scene::add). It can be made on another thread.
pub struct Loaded {
    /// Each input as messages name it, and as a scene.
    pub(crate) inputs: Vec<(String, SceneFile)>,
    /// Each source, or why it is missing.
    pub(crate) sources: BTreeMap<String, Result<Model, String>>,
    /// The only input, if that was a scene file.
    pub(crate) file: Option<PathBuf>,
    pub(crate) warnings: Vec<String>,
    /// The last that an input is or names.
    pub panorama: Option<Panorama>,
}

impl Loaded {
    /// A scene whose sources are open already. `open` gives each one's model, or why it is missing.
    pub fn of(scene: SceneFile, open: impl Fn(&str) -> Result<Model, String>) -> Self {
        let sources = scene.objects.iter().map(|object| (object.source.clone(), open(&object.source))).collect();
        Self { inputs: vec![("the scene".into(), scene)], sources, file: None, warnings: Vec::new(), panorama: None }
    }

    /// Puts copies that meet without cracks in the place of tiles that share borders.
    pub fn sewn(mut self, watcher: Watcher<'_>) -> Result<Self, MeasureError> {
        let objects = self.inputs.iter().flat_map(|(_, scene)| &scene.objects);
        let Sewn { models, warnings } =
            Tiles::among(objects, |source| self.sources.get(source)?.as_ref().ok()).sew(watcher)?;
        self.sources.extend(models.into_iter().map(|(source, model)| (source, Ok(model))));
        Ok(Self { warnings, ..self })
    }

    /// Reads inputs of any kind, and calls `open_source` once for each source.
    pub fn open(
        inputs: &[impl AsRef<str>],
        mut open_source: impl FnMut(&str) -> Result<Model, MeasureError>,
    ) -> Result<Self, MeasureError> {
        Self::open_some(inputs, |source| open_source(source).map(Some))
    }

    /// The same, where `open_source` may leave a mesh or a container [`WAITING`].
    pub fn open_some(
        inputs: &[impl AsRef<str>],
        mut open_source: impl FnMut(&str) -> Result<Option<Model>, MeasureError>,
    ) -> Result<Self, MeasureError> {
        // Scenes are read first, so that a slip in one does not wait for a build.
        let read = |input: &str| match input {
            DEMO_SCENE => SceneFile::parse(vgeo_assets::DEMO_SCENE, Path::new(input)).map(Some),
            _ if is_panorama(input) => Ok(Some(SceneFile::default())),
            _ => is_scene(input).then(|| SceneFile::load(&path_of(input))).transpose(),
        };
        let scenes: Vec<Option<SceneFile>> =
            inputs.iter().map(|input| read(input.as_ref())).collect::<Result<_, _>>()?;
        let file: Option<PathBuf> = match (inputs, &scenes[..]) {
            ([only], [Some(_)]) if only.as_ref() != DEMO_SCENE && !is_panorama(only.as_ref()) => {
                std::path::absolute(path_of(only.as_ref())).ok()
            }
            _ => None,
        };
        let mut panoramas = inputs.iter().map(AsRef::as_ref).zip(&scenes).rev().filter_map(|(input, scene)| {
            let named = || Some(Ok(Panorama::open(scene.as_ref()?.environment.as_ref()?)));
            if is_panorama(input) { Some(open_environment(input).map(Panorama::from)) } else { named() }
        });
        let panorama = panoramas.next().transpose()?;
        let mut opened: BTreeMap<PathBuf, Option<Model>> = BTreeMap::new();
        let mut open = |source: &str| match opened.get(&identity(source)) {
            Some(model) => Ok(model.clone()),
            None => open_source(source).inspect(|model| _ = opened.insert(identity(source), model.clone())),
        };
        let mut sources: BTreeMap<String, Result<Model, String>> = BTreeMap::new();
        let as_scene = |(input, scene): (&str, Option<SceneFile>)| -> Result<(String, SceneFile), MeasureError> {
            let scene: SceneFile = match scene {
                Some(scene) => scene,
                None => {
                    let model = open(input)?;
                    let scene = alone(input, model.as_ref());
                    sources.insert(scene.objects[0].source.clone(), model.ok_or_else(|| WAITING.into()));
                    scene
                }
            };
            Ok((Location::new(input).to_string(), scene))
        };
        let inputs: Vec<(String, SceneFile)> =
            inputs.iter().map(AsRef::as_ref).zip(scenes).map(as_scene).collect::<Result<_, _>>()?;
        for Object { source, .. } in inputs.iter().flat_map(|(_, scene)| &scene.objects) {
            if !sources.contains_key(source) {
                match open(source) {
                    Err(MeasureError::Cancelled) => return Err(MeasureError::Cancelled),
                    Err(error) => sources.insert(source.clone(), Err(error.to_string())),
                    Ok(model) => sources.insert(source.clone(), model.ok_or_else(|| WAITING.into())),
                };
            }
        }
        Ok(Self { inputs, sources, file, warnings: Vec::new(), panorama })
    }
}

/// A scene of one object, named after its source.
fn alone(source: &str, model: Option<&Model>) -> SceneFile {
    let shown = path_of(Location::new(source.strip_prefix("demo:").unwrap_or(source)).public());
    let name: String = shown.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let terrain = model.and_then(Model::terrain);
    let object = Object {
        name,
        source: absolute_source(source),
        terrain: terrain.map(|_| Survey::default()),
        ..Object::default()
    };
    let cameras = terrain.map(|terrain| terrain.cameras().to_vec()).unwrap_or_default();
    let scene = SceneFile { objects: vec![object], cameras, ..SceneFile::default() };
    SceneFile { settings: Settings::defaults_for(&scene.objects), ..scene }
}
