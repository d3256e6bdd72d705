//! Containers that are built on first use and kept in the user's cache folder.
//!
//! An entry is a container and a record beside it. The record lists the files that the container was made from, is
//! locked by whoever checks or builds the entry, and has the time of the entry's last use as its own.

mod limit;
mod record;
mod sewn;
mod state;
#[cfg(test)]
mod tests;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, thread};

use vgeo_container::Container;
use vgeo_import::IMPORT_REVISION;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::Fault;
use crate::journal::Journal;
use crate::source::sink::Sink;
use crate::store::open_to_update;
use crate::{BuildError, BuildOptions, Built, Progress, Watcher, build_file, build_with, demo};
use limit::Limit;
use record::{Record, survey};
pub use sewn::{Copies, cached_sewn};
pub(crate) use state::stamp;

/// Stands for the way that this builder builds: it is the content hash of one small build, and a test holds it to that.
pub(crate) const FINGERPRINT: u64 = 0x925c_31f5_955d_c262;
/// Also marks the entries as the cache's own, in a folder that may hold other containers.
const RECORD_EXTENSION: &str = "vgeo-sources";
const DEFAULT_LIMIT_MIB: u64 = 8192;

/// The container of a mesh file, which is built if the cache lacks it, or if the mesh, a file that it names or the
/// builder has changed. The build's warnings are in the container's summary.
///
/// The cache is `$VGEO_CACHE`, or `vgeo` in the user's cache folder. Past `$VGEO_CACHE_LIMIT_MIB`, or 8 GiB, the
/// entries that have gone unused for longest are removed.
pub fn cached(mesh: &Path, watcher: Watcher) -> Result<PathBuf, BuildError> {
    Cache::of_user()?.mesh(mesh, watcher)
}

/// The container of the demo, which is generated and built on first use, and kept as [`cached`] keeps a mesh's.
pub fn cached_demo(watcher: Watcher) -> Result<PathBuf, BuildError> {
    let build = |output: &Path| build_with("demo", demo::generate, output, &BuildOptions::default(), watcher);
    Cache::of_user()?.entry("demo", None, watcher, build)
}

/// The container of one of [`PROPS`](crate::PROPS), kept as [`cached_demo`] keeps the demo's, in an entry that is named
/// for what the generator makes. Nothing for any other name.
pub fn cached_prop(name: &str, watcher: Watcher) -> Option<Result<PathBuf, BuildError>> {
    let prop: demo::Prop = demo::Prop::named(name)?;
    let entry: String = format!("{name}_{:016x}", prop.digest());
    let build = |output: &Path| build_with(name, |sink| prop.generate(sink), output, &BuildOptions::default(), watcher);
    Some(Cache::of_user().and_then(|cache| cache.entry(&entry, None, watcher, build)))
}

/// A coarse copy of a mesh file, to show until [`cached`] has built it. Nothing if the cache has its container, or if it
/// is too small to need one.
pub fn preview(mesh: &Path, watcher: Watcher) -> Result<Option<Container>, BuildError> {
    let Some(folder) = Cache::of_user()?.lacking(&stem(mesh), Some(mesh))? else { return Ok(None) };
    let read = |sink: &mut Sink| Ok(vgeo_import::read(mesh, sink)?);
    crate::preview::build(&mesh.display().to_string(), read, &folder, watcher)
}

/// As [`preview`], for [`cached_demo`].
pub fn preview_demo(watcher: Watcher) -> Result<Option<Container>, BuildError> {
    let Some(folder) = Cache::of_user()?.lacking("demo", None)? else { return Ok(None) };
    crate::preview::build("demo", |sink| demo::generate(sink).map_err(Fault::from), &folder, watcher)
}

struct Cache {
    folder: PathBuf,
    limit: Limit,
}

impl Cache {
    fn of_user() -> Result<Self, BuildError> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let folder = variable("VGEO_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("vgeo")));
        let refusal = |cause: &str| BuildError::Unbuildable { name: "into the cache".into(), cause: cause.into() };
        let limit_mib =
            variable("VGEO_CACHE_LIMIT_MIB").map_or(Some(DEFAULT_LIMIT_MIB), |text| text.to_str()?.parse().ok());
        let limit_mib: u64 = limit_mib.ok_or_else(|| refusal("VGEO_CACHE_LIMIT_MIB is not a whole number"))?;
        Ok(Self {
            folder: folder.ok_or_else(|| refusal("this user has no cache folder, so name one in VGEO_CACHE"))?,
            limit: Limit { bytes: limit_mib.saturating_mul(1 << 20), process: std::process::id().into() },
        })
    }

    fn mesh(&self, mesh: &Path, watcher: Watcher) -> Result<PathBuf, BuildError> {
        self.entry(&stem(mesh), Some(mesh), watcher, |output| {
            build_file(mesh, output, &BuildOptions { allowed: crate::Allowed::Anywhere, ..Default::default() }, watcher)
        })
    }

    /// The folder to spill into, unless the entry is ready. It waits for no one who is building it.
    fn lacking(self, name: &str, mesh: Option<&Path>) -> Result<Option<PathBuf>, BuildError> {
        let container = self.folder.join(entry_name(name, mesh));
        if is_ready(&container, mesh) {
            return Ok(None);
        }
        fs::create_dir_all(&self.folder).map_err(|cause| self.unwritable(cause))?;
        Ok(Some(self.folder))
    }

    fn entry(
        &self,
        name: &str,
        mesh: Option<&Path>,
        watcher: Watcher,
        build: impl FnOnce(&Path) -> Result<Built, BuildError>,
    ) -> Result<PathBuf, BuildError> {
        let container = self.folder.join(entry_name(name, mesh));
        let record_path = container.with_extension(RECORD_EXTENSION);
        let file = match fs::create_dir_all(&self.folder).and_then(|()| lock(&record_path, watcher)) {
            Ok(file) => file.ok_or(BuildError::Cancelled)?,
            Err(_) if is_ready(&container, mesh) => return Ok(container),
            Err(cause) => return Err(self.unwritable(cause)),
        };
        let old_size = size(&container);
        let known = Record::read(&file);
        match known.as_ref().and_then(|known| known.confirmed(&container, mesh)) {
            // New stamps only spare the next asker some reading.
            Some(now) if known.as_ref() != Some(&now) => _ = now.write(&file),
            Some(_) => {}
            None => self.renew(&container, &file, mesh, build)?,
        }
        // Failing at these costs only the entry's place in the queue, and a later trim.
        _ = file.set_modified(SystemTime::now());
        _ = self.limit.apply(&self.folder, &record_path, size(&container) as i64 - old_size as i64);
        Ok(container)
    }

    /// Builds an entry whose record is locked. If that fails the old entry stays, since its sources may come back.
    fn renew(
        &self,
        container: &Path,
        record: &File,
        mesh: Option<&Path>,
        build: impl FnOnce(&Path) -> Result<Built, BuildError>,
    ) -> Result<(), BuildError> {
        // The writer replaces only a container that may be written.
        let is_read_only = container.metadata().is_ok_and(|found| found.permissions().readonly());
        if is_read_only || Container::open_path(container).is_err() {
            _ = fs::remove_file(container);
        }
        let before = survey(mesh);
        let built = build(container).inspect_err(|_| {
            if !container.exists() {
                remove(&container.with_extension(RECORD_EXTENSION));
            }
        })?;
        let made = Record::new(container, mesh, &built.companions);
        // What changed during the build may have been read before the change, so the next asker builds again.
        let saved = if survey(mesh) == before { made.write(record) } else { record.set_len(0) };
        saved.map_err(|cause| self.unwritable(cause))
    }

    fn unwritable(&self, cause: io::Error) -> BuildError {
        let advice = format!("{cause}; the cache lacks this model, so name a folder that can be written in VGEO_CACHE");
        BuildError::Io { path: self.folder.clone(), cause: io::Error::new(cause.kind(), advice) }
    }
}

/// Writes nothing and takes no lock.
fn is_ready(container: &Path, mesh: Option<&Path>) -> bool {
    let record = File::open(container.with_extension(RECORD_EXTENSION)).ok().and_then(|file| Record::read(&file));
    record.is_some_and(|record| record.confirmed(container, mesh).is_some())
}

fn size(container: &Path) -> u64 {
    container.metadata().map_or(0, |metadata| metadata.len())
}

fn stem(mesh: &Path) -> String {
    mesh.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// One name for each mesh file and each builder, so that two versions of vgeo never replace each other's entries.
fn entry_name(name: &str, mesh: Option<&Path>) -> String {
    let BuildOptions { precision, codec, .. } = BuildOptions::default();
    let builder: String =
        format!("{} {FINGERPRINT} {IMPORT_REVISION} {precision:?} {codec:?}", env!("CARGO_PKG_VERSION"));
    // The file itself may be a link, whose companions lie beside the link.
    let place = mesh.and_then(|mesh| std::path::absolute(mesh).ok()).map(|mesh| {
        mesh.parent().and_then(|folder| Some(folder.canonicalize().ok()?.join(mesh.file_name()?))).unwrap_or(mesh)
    });
    let name: String =
        name.chars().take(40).map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect();
    format!("{name}-{:016x}.vgeo", xxh3_64(format!("{builder} {place:?}").as_bytes()))
}

/// Waits for whoever is building the entry. Nothing if the watcher cancels first.
fn lock(path: &Path, watcher: Watcher) -> io::Result<Option<File>> {
    loop {
        let file = open_to_update(path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if watcher(Progress { stage: "waiting", fraction: 0.0 }) => {
                thread::sleep(Duration::from_millis(50));
            }
            Err(TryLockError::WouldBlock) => return Ok(None),
            // On a file system with no locks, two builds may run at once, and each still renames a whole file into place.
            Ok(()) | Err(TryLockError::Error(_)) => return Ok(Some(file)),
        }
    }
}

/// Removes an entry whose record the caller has locked. A container that is open elsewhere may refuse, and then it
/// keeps its record, to be tried again.
fn remove(record: &Path) {
    let container = record.with_extension("vgeo");
    Journal::existing(&container).into_iter().for_each(Journal::remove);
    if fs::remove_file(&container).is_ok() || !container.exists() {
        _ = fs::remove_file(record);
    }
}
