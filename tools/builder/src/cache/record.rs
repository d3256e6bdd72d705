//! What an entry was made from: a line for the mesh, a line for each file that it names, and the word `end`.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The record of a build that is under way.
pub(super) struct Draft<'a> {
    home: &'a Path,
    began: SystemTime,
    text: String,
}

impl<'a> Draft<'a> {
    /// Empties the record, so that a build that dies leaves no entry.
    pub fn begin(record: &mut File, mesh: Option<&'a Path>) -> io::Result<Self> {
        record.set_len(0).and_then(|()| record.rewind())?;
        Ok(Self { home: home(mesh), began: SystemTime::now(), text: first_line(mesh) })
    }

    pub fn finish(mut self, record: &mut File, companions: &[PathBuf]) -> io::Result<()> {
        for companion in companions {
            // One that changed during the build may have been read before the change.
            let changed: bool = modified(companion).is_some_and(|time| (self.began..SystemTime::now()).contains(&time));
            let stamp: String = if changed { "unknown".into() } else { stamp(companion) };
            self.text += &format!("{stamp}\t{}\n", companion.strip_prefix(self.home).unwrap_or(companion).display());
        }
        record.write_all((self.text + "end").as_bytes())
    }
}

/// The folder that companions are named from.
fn home(mesh: Option<&Path>) -> &Path {
    mesh.and_then(Path::parent).unwrap_or(Path::new(""))
}

fn first_line(mesh: Option<&Path>) -> String {
    mesh.map(stamp).unwrap_or_default() + "\n"
}

/// Whether a record is whole, and every file in it is as it was.
pub(super) fn is_current(record: &mut File, mesh: Option<&Path>) -> bool {
    let mut text = String::new();
    let is_unchanged =
        |line: &str| line.split_once('\t').is_some_and(|(old, path)| old == stamp(&home(mesh).join(path)));
    record.read_to_string(&mut text).is_ok()
        && (text.strip_prefix(&first_line(mesh)).and_then(|text| text.strip_suffix("end")))
            .is_some_and(|companions| companions.lines().all(is_unchanged))
}

/// Differs once a file has changed, appeared or gone, at no cost in reading it.
fn stamp(path: &Path) -> String {
    let Ok(metadata) = path.metadata() else { return "absent".into() };
    let time = metadata.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    format!("{} {}", metadata.len(), time.unwrap_or_default().as_nanos())
}

pub(super) fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}
