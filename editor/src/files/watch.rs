//! Says when files have changed and then been left alone for a moment.
//!
//! Folders are watched, not files, since a file that is saved by rename is another file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use vgeo_container::is_url;
use vgeo_scene::{is_demo, path_of};

/// A file that is written in pieces is read once no piece has come for this long.
const QUIET: Duration = Duration::from_millis(300);
/// Mesh formats that name other files, and the kinds of file that they name.
const WITH_COMPANIONS: [&str; 3] = ["gltf", "glb", "obj"];
const COMPANIONS: [&str; 11] = ["bin", "mtl", "png", "jpg", "jpeg", "webp", "bmp", "tga", "tif", "tiff", "exr"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Watched {
    Scene(String),
    Source(String),
    /// The buffers, materials and textures that lie beside a source, which it may or may not use.
    Beside(String),
    Shaders(PathBuf),
}

enum Heard {
    Watch(BTreeSet<Watched>),
    Changed(Vec<PathBuf>),
    Stop,
}

pub struct Watcher(Sender<Heard>);

/// Where something watched lies, with the links to its folder resolved.
struct Place {
    watched: Watched,
    folder: PathBuf,
    file: PathBuf,
}

fn is_one_of(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|each| found.eq_ignore_ascii_case(each)))
}

impl Place {
    /// For a link, both its own place and its target's.
    fn all_of(watched: &Watched) -> Vec<Self> {
        let file: &Path = match watched {
            Watched::Shaders(folder) => &folder.join("*"),
            Watched::Beside(source) if !is_one_of(Path::new(source), &WITH_COMPANIONS) => return Vec::new(),
            Watched::Scene(name) | Watched::Source(name) | Watched::Beside(name) if !is_demo(name) && !is_url(name) => {
                &path_of(name)
            }
            _ => return Vec::new(),
        };
        let place = |file: &Path| {
            let folder: PathBuf = file.parent()?.canonicalize().ok()?;
            Some(Self { watched: watched.clone(), file: folder.join(file.file_name()?), folder })
        };
        [place(file), file.canonicalize().ok().and_then(|target| place(&target))].into_iter().flatten().collect()
    }

    fn is_touched_by(&self, path: &Path) -> bool {
        match self.watched {
            Watched::Scene(_) | Watched::Source(_) => path == self.file,
            Watched::Beside(_) => path.parent() == Some(&self.folder) && is_one_of(path, &COMPANIONS),
            Watched::Shaders(_) => path.starts_with(&self.folder) && is_one_of(path, &["glsl", "comp", "vert", "frag"]),
        }
    }
}

impl Watcher {
    /// `tell` hears what changed, or why something cannot be watched.
    pub fn start(tell: impl Fn(Result<Watched, String>) + Send + 'static) -> Self {
        let (sender, heard) = channel::<Heard>();
        let events: Sender<Heard> = sender.clone();
        std::thread::spawn(move || listen(&heard, &events, &tell));
        Self(sender)
    }

    /// Replaces what is watched.
    pub fn watch(&self, all: BTreeSet<Watched>) {
        _ = self.0.send(Heard::Watch(all));
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.0.send(Heard::Stop);
    }
}

fn listen(heard: &Receiver<Heard>, events: &Sender<Heard>, tell: &dyn Fn(Result<Watched, String>)) {
    let mut places: Vec<Place> = Vec::new();
    let mut due: BTreeMap<Watched, Instant> = BTreeMap::new();
    let mut _watcher: Option<RecommendedWatcher> = None;
    loop {
        let wait: Duration =
            due.values().min().map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
        match heard.recv_timeout(wait) {
            Ok(Heard::Watch(all)) => {
                places = all.iter().flat_map(Place::all_of).collect();
                due.retain(|watched, _| all.contains(watched));
                let started = watch(&places, events.clone());
                _watcher =
                    started.map_err(|error| tell(Err(format!("changed files will not be reloaded: {error}")))).ok();
            }
            Ok(Heard::Changed(paths)) => {
                let touched = places.iter().filter(|place| paths.iter().any(|path| place.is_touched_by(path)));
                due.extend(touched.map(|place| (place.watched.clone(), Instant::now() + QUIET)));
            }
            Ok(Heard::Stop) | Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {}
        }
        due.extract_if(.., |_, at| *at <= Instant::now()).for_each(|(watched, _)| tell(Ok(watched)));
    }
}

fn watch(places: &[Place], events: Sender<Heard>) -> notify::Result<RecommendedWatcher> {
    let mut watcher: RecommendedWatcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if let Some(event) = event.ok().filter(|event| event.kind.is_create() || event.kind.is_modify()) {
            _ = events.send(Heard::Changed(event.paths));
        }
    })?;
    let mut folders: BTreeMap<&Path, bool> = BTreeMap::new();
    for place in places {
        *folders.entry(&place.folder).or_default() |= matches!(place.watched, Watched::Shaders(_));
    }
    for (folder, deep) in folders {
        watcher.watch(folder, if deep { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive })?;
    }
    Ok(watcher)
}
