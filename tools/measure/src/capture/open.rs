//! Opening a capture or a comparison again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};
use vgeo_container::{Container, Location};
use vgeo_frame::ViewOptions;
use vgeo_scene::{Model, Object, SceneFile, folder_of, path_of, resolve_typed, source_of};

use super::record::{FILE, Input, Record, StoredScene, StoredShot};
use super::{file_hash, hex};
use crate::source::open_within;
use crate::{Loaded, MeasureError, Scene, Watcher, open_environment, terrain};

/// A capture's folder, with its inputs open.
#[non_exhaustive]
pub struct Capture {
    /// One for a capture; for a comparison, one for each side.
    pub scenes: Vec<Scene>,
    /// At least one; for a comparison, its sides.
    pub views: Vec<CapturedView>,
    /// Whether it is a comparison.
    pub is_comparison: bool,
    /// Whether it is a comparison that was taken in motion. Its views are then the worst step, at rest.
    pub was_moving: bool,
    /// A sentence for each input that is not what it was, and for another version of vgeo.
    pub differences: Vec<String>,
}

/// One picture of a [`Capture`].
#[derive(Clone, Debug)]
pub struct CapturedView {
    /// Its pose's name, or its side.
    pub name: String,
    /// An index into [`Capture::scenes`].
    pub scene: usize,
    /// The world's time.
    pub seconds: f64,
    /// What was drawn, every setting included.
    pub options: ViewOptions,
    /// The file of its picture.
    pub picture: PathBuf,
    pub(super) depth: PathBuf,
    pub(super) report: Map<String, Value>,
}

impl Capture {
    /// Whether a path names a capture's folder, or the record in it.
    pub fn is_at(path: &Path) -> bool {
        record_path(path).is_file()
    }

    /// Opens a folder, or the record in it. An input is taken from the bundle if there is one; else from its place
    /// relative to the folder, as when they have moved together; else from where it was.
    pub fn open(path: &Path, watcher: Watcher<'_>) -> Result<Self, MeasureError> {
        Self::open_signed(path, &[], None, watcher)
    }

    /// The same with whole URLs, each for the input that was saved without its query or password, and with a
    /// limit on each wait for a server.
    pub fn open_signed(
        path: &Path,
        urls: &[Location],
        timeout: Option<Duration>,
        watcher: Watcher<'_>,
    ) -> Result<Self, MeasureError> {
        let path: PathBuf = record_path(path);
        let (record, folder): (Record, &Path) = (Record::read(&path)?, path.parent().unwrap_or(Path::new("")));
        let inputs = || record.scenes.iter().flat_map(|scene| &scene.inputs);
        if let Some(url) = urls.iter().find(|url| inputs().all(|input| !is_address_of(url, input))) {
            return Err(MeasureError::Impossible(format!("{}: it has no input {url}", path.display())));
        }
        let view = |StoredShot { name, picture, depth, scene, time, view, report }: StoredShot| {
            let options: ViewOptions = view.options().map_err(MeasureError::unreadable(&path))?;
            let (picture, depth): (PathBuf, PathBuf) = (folder.join(picture), folder.join(depth));
            Ok(CapturedView { name, scene, seconds: time, options, picture, depth, report })
        };
        let views: Vec<CapturedView> = record.shots.into_iter().map(view).collect::<Result<_, MeasureError>>()?;
        let mut differences: Vec<String> = Vec::new();
        if record.vgeo != env!("CARGO_PKG_VERSION") {
            differences.push(format!("vgeo was {} and is {}", record.vgeo, env!("CARGO_PKG_VERSION")));
        }
        let open = |source: &str| open_within(source, timeout, watcher);
        let scenes =
            record.scenes.iter().map(|stored| open_scene(folder, stored, urls, &mut differences, &open, watcher));
        let scenes: Vec<Scene> = scenes.collect::<Result<_, _>>()?;
        differences.dedup();
        let was_moving: bool = record.comparison.as_ref().is_some_and(|comparison| comparison["moving"] == true);
        Ok(Self { scenes, views, is_comparison: record.comparison.is_some(), was_moving, differences })
    }
}

fn record_path(path: &Path) -> PathBuf {
    if path.ends_with(FILE) { path.to_owned() } else { path.join(FILE) }
}

fn is_address_of(url: &Location, input: &Input) -> bool {
    url.public() == Location::new(&input.source).public()
}

fn whereabouts(folder: &Path, input: &Input) -> String {
    let moved = input.relative.as_ref().and_then(|relative| dunce::canonicalize(folder.join(path_of(relative))).ok());
    moved.map_or_else(|| input.source.clone(), |path| source_of(&path))
}

/// Opens an input that is in no bundle, and says where it was found. Of several URLs for it, that with its content wins.
fn open_input(
    folder: &Path,
    input: &Input,
    urls: &[Location],
    open_source: &dyn Fn(&str) -> Result<Model, MeasureError>,
) -> Result<(String, Model), MeasureError> {
    let mut places: Vec<String> =
        urls.iter().filter(|url| is_address_of(url, input)).map(|url| url.expose_secrets().to_owned()).collect();
    let remedy: String = match &input.relative {
        Some(relative) => format!(
            "put it back there or at {}, as only a capture taken with --bundle replays without its inputs",
            folder.join(relative).display()
        ),
        None if input.redacted && places.is_empty() => {
            "its query or password was not saved, so give the whole address to `vgeo replay` with --url".into()
        }
        None => "only a capture taken with --bundle replays without its inputs".into(),
    };
    let open = |place: String| match open_source(&place) {
        Ok(container) => Ok((place, container)),
        Err(MeasureError::Cancelled) => Err(MeasureError::Cancelled),
        Err(cause) => {
            let capture = folder.display();
            Err(MeasureError::Impossible(format!(
                "{capture}: an input of the capture cannot be opened: {cause}; {remedy}"
            )))
        }
    };
    let last: String = places.pop().unwrap_or_else(|| whereabouts(folder, input));
    for place in places {
        let opened: (String, Model) = open(place)?;
        if Some(hex(opened.1.content_hash())) == input.content_hash {
            return Ok(opened);
        }
    }
    open(last)
}

fn open_terrain(folder: &Path, name: &str, input: &Input) -> Result<Model, MeasureError> {
    let mut opened: BTreeMap<&str, Arc<Container>> = BTreeMap::new();
    for part in input.scatter.iter().flatten().collect::<BTreeSet<&String>>() {
        opened.insert(part, Arc::new(Container::open_excerpt(&folder.join(part))?));
    }
    let model = |nth: usize, source: &str| {
        let found: Option<&Arc<Container>> = input.scatter.get(nth).and_then(|part| opened.get(part.as_deref()?));
        found.cloned().ok_or_else(|| format!("{}: it was missing when the capture was taken", Location::new(source)))
    };
    terrain::open_with(&source_of(&folder.join(name)), model).map(Model::from)
}

fn open_scene(
    folder: &Path,
    stored: &StoredScene,
    urls: &[Location],
    differences: &mut Vec<String>,
    open_source: &dyn Fn(&str) -> Result<Model, MeasureError>,
    watcher: Watcher<'_>,
) -> Result<Scene, MeasureError> {
    let path: PathBuf = folder.join(&stored.file);
    let mut file: SceneFile = SceneFile::load(&path)?;
    if let Some(original) = &stored.original {
        let place: String = whereabouts(folder, original);
        if file_hash(&path_of(&place)).is_some_and(|hash| Some(hash) != original.content_hash) {
            differences
                .push(format!("the input {place} has changed, and the capture's own copy of that scene is drawn"));
        }
    }
    let mut sources: BTreeMap<String, Result<Model, String>> = BTreeMap::new();
    let mut hashes = Vec::new();
    for input in &stored.inputs {
        let named = resolve_typed(&input.source, &folder_of(&path));
        let (source, opened): (String, Result<Model, MeasureError>) = match &input.bundle {
            Some(name) if terrain::is_terrain(name) => (named, Ok(open_terrain(folder, name, input)?)),
            Some(name) => (named, Ok(Container::open_excerpt(&folder.join(name))?.into())),
            None if input.content_hash.is_none() => {
                let missing = format!("{}: it was missing when the capture was taken", Location::new(&input.source));
                (named, Err(MeasureError::Impossible(missing)))
            }
            None => open_input(folder, input, urls, open_source).map(|(place, container)| (place, Ok(container)))?,
        };
        // Two URLs may have differed only in their queries.
        let source: String = if sources.contains_key(&source) { format!("{source}#{}", sources.len()) } else { source };
        for &nth in &input.objects {
            file.objects.get_mut(nth).into_iter().for_each(|object| object.source.clone_from(&source));
        }
        hashes.extend(input.content_hash.as_ref().map(|was| (source.clone(), was)));
        sources.insert(source, opened.map_err(|error| error.to_string()));
    }
    if let Some(Object { source, .. }) = file.objects.iter().find(|object| !sources.contains_key(&object.source)) {
        return Err(MeasureError::unreadable(&path)(format!(
            "it shows {}, which the record does not list",
            Location::new(source)
        )));
    }
    let changes = |loaded: &Loaded| {
        let changed = hashes.iter().filter_map(|(source, was)| {
            let now = Some(hex(loaded.sources[source].as_ref().ok()?.content_hash())).filter(|now| now != *was)?;
            Some(format!("the input {} has changed: its content hash was {was} and is {now}", Location::new(source)))
        });
        changed.collect::<Vec<_>>()
    };
    let mut loaded = Loaded {
        inputs: vec![(path.display().to_string(), file)],
        sources,
        file: None,
        warnings: Vec::new(),
        panorama: None,
    };
    if let Some(input) = &stored.environment {
        let place =
            input.bundle.as_ref().map_or_else(|| whereabouts(folder, input), |name| source_of(&folder.join(name)));
        let light = open_environment(&place)?;
        if Some(hex(light.content_hash())) != input.content_hash {
            differences.push(format!("the environment {place} has changed"));
        }
        loaded.panorama = Some(light.into());
    }
    // The hash of a tile that was sewn is that of its copy. A bundle holds such copies.
    if !changes(&loaded).is_empty() && stored.inputs.iter().all(|input| input.bundle.is_none()) {
        loaded = loaded.sewn(watcher)?;
    }
    differences.extend(changes(&loaded));
    Scene::of(loaded)
}
