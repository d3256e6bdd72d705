//! What an entry is and what it was made from.
//!
//! A record has a name, a content and a stamp for each file that was sought, then for the mesh, then for the container,
//! and last the word `end`. A NUL ends each field.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use vgeo_import::{locate, named_files, path_of};

use super::state::{State, stamp};

#[derive(PartialEq)]
pub(super) struct Record {
    /// By the path at which each was sought, from the mesh's folder.
    companions: Vec<(PathBuf, State)>,
    mesh: State,
    container: State,
}

impl Record {
    /// Of a build that has just ended.
    pub fn new(container: &Path, mesh: Option<&Path>, sought: &[PathBuf]) -> Self {
        let companion = |path: &PathBuf| {
            let name = path.strip_prefix(home(mesh)).unwrap_or(path);
            (name.to_owned(), State::of(locate(path).as_deref(), 0, None))
        };
        Self {
            companions: sought.iter().map(companion).collect(),
            mesh: State::of(mesh, 0, None),
            container: State::of(Some(container), today(), None),
        }
    }

    /// The record with today's stamps, if every file in it still holds what it held.
    pub fn confirmed(&self, container: &Path, mesh: Option<&Path>) -> Option<Self> {
        let same = |known: &State, path: Option<&Path>, era| {
            Some(State::of(path, era, Some(known))).filter(|now| now.content == known.content)
        };
        let companion = |(name, known): &(PathBuf, State)| {
            Some((name.clone(), same(known, locate(&home(mesh).join(name)).as_deref(), 0)?))
        };
        Some(Self {
            mesh: same(&self.mesh, mesh, 0)?,
            companions: self.companions.iter().map(companion).collect::<Option<_>>()?,
            container: same(&self.container, Some(container), today())?,
        })
    }

    /// Nothing unless it is whole.
    pub fn read(mut file: &File) -> Option<Self> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let fields: Vec<&[u8]> = bytes.strip_suffix(b"\0end")?.split(|&byte| byte == 0).collect();
        let (files, []) = fields.as_chunks() else { return None };
        let [companions @ .., mesh, container] = files else { return None };
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let state = |&[_, content, stamp]: &[_; 3]| State { content: text(content), stamp: text(stamp) };
        let companions = companions.iter().map(|file| (path_of(file[0]), state(file))).collect();
        Some(Self { companions, mesh: state(mesh), container: state(container) })
    }

    pub fn write(&self, mut file: &File) -> io::Result<()> {
        let companions = self.companions.iter().map(|(name, state)| (name.as_os_str().as_encoded_bytes(), state));
        let files = companions.chain([(&b"mesh"[..], &self.mesh), (b"container", &self.container)]);
        let fields = files.flat_map(|(name, state)| [name, state.content.as_bytes(), state.stamp.as_bytes()]);
        let bytes = fields.chain([&b"end"[..]]).collect::<Vec<_>>().join(&0);
        file.rewind().and_then(|()| file.write_all(&bytes)).and_then(|()| file.set_len(bytes.len() as u64))
    }
}

/// Differs once the mesh or a file that it names has changed, come or gone.
pub(super) fn survey(mesh: Option<&Path>) -> Vec<Option<String>> {
    let files = mesh.into_iter().flat_map(|mesh| named_files(mesh).into_iter().chain([mesh.to_owned()]));
    files.map(|file| file.metadata().ok().as_ref().map(stamp)).collect()
}

/// The folder that companions are named from.
fn home(mesh: Option<&Path>) -> &Path {
    mesh.and_then(Path::parent).unwrap_or(Path::new(""))
}

/// A failing disk changes no stamp, so a container's is believed only on the day that its bytes were read.
fn today() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / (24 * 60 * 60)
}
