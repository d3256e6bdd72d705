//! Says when files have changed and then been left alone for a moment.
//!
//! Folders are watched, not files, since a file that is saved by rename is another file. A folder that is deleted or
//! moved takes its watch with it, so the folders are also looked at now and then.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant, SystemTime};

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use vgeo_container::is_url;
use vgeo_scene::{is_demo, path_of};

use super::is_one_of;

/// A file that is written in pieces is read once no piece has come for this long.
const QUIET: Duration = Duration::from_millis(300);
/// How often the folders are looked at.
const ROUND: Duration = Duration::from_secs(1);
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
    Removed(Vec<PathBuf>),
    Stop,
}

pub struct Watcher(Sender<Heard>);

/// Where something watched lies, with the links to its folder resolved.
struct Place {
    watched: Watched,
    folder: PathBuf,
    file: PathBuf,
}

impl Watched {
    /// `None` if it is on no disk.
    fn file(&self) -> Option<PathBuf> {
        match self {
            Self::Shaders(folder) => Some(folder.join("*")),
            Self::Beside(source) if !is_one_of(Path::new(source), &WITH_COMPANIONS) => None,
            Self::Scene(name) | Self::Source(name) | Self::Beside(name) => {
                (!is_demo(name) && !is_url(name)).then(|| path_of(name))
            }
        }
    }

    /// The folder that it is named in, and for a link its target's. Either may be missing.
    fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let file = self.file();
        let target = file.as_ref().and_then(|link| Some(link.parent()?.join(link.read_link().ok()?)));
        file.into_iter().chain(target).filter_map(|file| Some(file.parent()?.to_owned()))
    }
}

/// Where a folder's name leads, and when that was made. `None` while it is missing.
type Identity = Option<(PathBuf, Option<SystemTime>)>;

fn identity(folder: &Path) -> Identity {
    Some((folder.canonicalize().ok()?, folder.metadata().ok()?.created().ok()))
}

impl Place {
    /// For a link, both its own place and its target's.
    fn all_of(watched: &Watched) -> Vec<Self> {
        let Some(file) = &watched.file() else { return Vec::new() };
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

/// What the watcher's thread knows.
struct Listener<'a> {
    events: &'a Sender<Heard>,
    tell: &'a dyn Fn(Result<Watched, String>),
    all: BTreeSet<Watched>,
    places: Vec<Place>,
    /// As they were when the watches were set.
    folders: BTreeMap<PathBuf, Identity>,
    due: BTreeMap<Watched, Instant>,
    watcher: Option<RecommendedWatcher>,
}

impl Listener<'_> {
    fn set_watches(&mut self) {
        let folders: BTreeSet<_> = self.all.iter().flat_map(Watched::folders).collect();
        self.folders = folders.into_iter().map(|folder| (folder.clone(), identity(&folder))).collect();
        self.places = self.all.iter().flat_map(Place::all_of).collect();
        let refused = |error| (self.tell)(Err(format!("changed files will not be reloaded: {error}")));
        self.watcher = watch(&self.places, self.events.clone()).map_err(refused).ok();
    }

    /// Watches afresh if a folder has gone or come, and has what is in one that came read again. One that was `removed`
    /// may be back already, and look the same.
    fn look_at_folders(&mut self, removed: &[PathBuf]) {
        let has_changed = |folder: &Path, known: &Identity| {
            known.as_ref().is_some_and(|(place, _)| removed.contains(place)) || identity(folder) != *known
        };
        let changed = self.folders.iter().filter(|(folder, known)| has_changed(folder, known));
        let changed: BTreeSet<_> = changed.map(|(folder, _)| folder.clone()).collect();
        if changed.is_empty() {
            return;
        }
        self.set_watches();
        for gone in changed.iter().filter(|folder| !folder.exists()) {
            (self.tell)(Err(format!("{} is gone; its files will be read again when it is back", gone.display())));
        }
        let is_back = |watched: &&Watched| match watched {
            Watched::Shaders(folder) => folder.exists(),
            Watched::Beside(_) => false,
            _ => watched.file().is_some_and(|file| file.exists()),
        };
        let touched = self.all.iter().filter(|watched| watched.folders().any(|folder| changed.contains(&folder)));
        self.due.extend(touched.filter(is_back).map(|watched| (watched.clone(), Instant::now() + QUIET)));
    }
}

fn listen(heard: &Receiver<Heard>, events: &Sender<Heard>, tell: &dyn Fn(Result<Watched, String>)) {
    let (all, places, folders, due) = Default::default();
    let (mut known, mut next_round) =
        (Listener { events, tell, all, places, folders, due, watcher: None }, Instant::now());
    loop {
        let wake_at = known.due.values().copied().fold(next_round, Instant::min);
        match heard.recv_timeout(wake_at.saturating_duration_since(Instant::now())) {
            Ok(Heard::Watch(all)) => {
                known.look_at_folders(&[]);
                known.due.retain(|watched, _| all.contains(watched));
                known.all = all;
                known.set_watches();
            }
            Ok(Heard::Changed(paths)) => {
                let touched = known.places.iter().filter(|place| paths.iter().any(|path| place.is_touched_by(path)));
                known.due.extend(touched.map(|place| (place.watched.clone(), Instant::now() + QUIET)));
            }
            Ok(Heard::Removed(paths)) if known.places.iter().any(|place| paths.contains(&place.folder)) => {
                known.look_at_folders(&paths)
            }
            Ok(Heard::Stop) | Err(RecvTimeoutError::Disconnected) => return,
            Ok(Heard::Removed(_)) | Err(RecvTimeoutError::Timeout) => {}
        }
        if next_round <= Instant::now() {
            known.look_at_folders(&[]);
            next_round = Instant::now() + ROUND;
        }
        known.due.extract_if(.., |_, at| *at <= Instant::now()).for_each(|(watched, _)| tell(Ok(watched)));
    }
}

fn watch(places: &[Place], events: Sender<Heard>) -> notify::Result<RecommendedWatcher> {
    let mut watcher: RecommendedWatcher =
        notify::recommended_watcher(move |event: notify::Result<notify::Event>| match event {
            Ok(event) if event.kind.is_create() || event.kind.is_modify() => {
                _ = events.send(Heard::Changed(event.paths))
            }
            Ok(event) if event.kind.is_remove() => _ = events.send(Heard::Removed(event.paths)),
            _ => {}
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
