//! Finds a file whose name is spelt a little differently from how it was asked for.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use crate::reference::folded;

/// The coarsest clock of any file system. A folder that changed this lately may change again and keep its time.
const TICK: Duration = Duration::from_secs(2);
/// When so many listings are kept, all are forgotten.
const MOST_LISTINGS: usize = 64;

/// A folder's names as they were at its time of modification, by their folded forms.
struct Listing {
    modified: SystemTime,
    is_settled: bool,
    names: HashMap<Vec<u8>, OsString>,
}

/// Thousands of tiles, each with a texture of its own, may lie in one folder.
static LISTINGS: LazyLock<Mutex<HashMap<PathBuf, Listing>>> = LazyLock::new(Mutex::default);

/// The file that a path of [`Model::companions`](crate::Model::companions) leads to now. Models move between machines, so
/// letter case may differ, and so may the way in which Unicode composes a letter.
pub fn locate(sought: &Path) -> Option<PathBuf> {
    if sought.is_file() {
        return Some(sought.to_owned());
    }
    let mut path = PathBuf::new();
    for component in sought.components() {
        match component {
            Component::Normal(name) if !path.join(name).exists() => path.push(spelling(&path, name)?),
            _ => path.push(component),
        }
    }
    path.is_file().then_some(path)
}

fn spelling(folder: &Path, name: &OsStr) -> Option<OsString> {
    let (folder, wanted) = (std::path::absolute(folder.join(".")).ok()?, folded(name.as_encoded_bytes()));
    let modified = folder.metadata().ok()?.modified().ok()?;
    let mut listings = LISTINGS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = listings.get(&folder).filter(|known| known.modified == modified) {
        let found = known.names.get(&wanted).filter(|name| folder.join(name).exists());
        if found.is_some() || known.is_settled {
            return found.cloned();
        }
    }
    let is_settled = modified.elapsed().unwrap_or_else(|ahead| ahead.duration()) > TICK;
    let mut all: Vec<_> = fs::read_dir(&folder).ok()?.flatten().map(|entry| entry.file_name()).collect();
    all.sort_unstable();
    // Of several spellings, the least is inserted last.
    let names: HashMap<_, _> = all.into_iter().rev().map(|name| (folded(name.as_encoded_bytes()), name)).collect();
    if listings.len() == MOST_LISTINGS {
        listings.clear();
    }
    let found = names.get(&wanted).cloned();
    listings.insert(folder, Listing { modified, is_settled, names });
    found
}
