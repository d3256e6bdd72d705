//! A folder of results that appears whole or not at all, and never in the place of another.

mod anonymous;
mod spool;

use std::collections::BTreeSet;
use std::fs::{self, DirEntry, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use serde::Serialize;
use tempfile::TempDir;
use vgeo_container::output::Naming;
use xxhash_rust::xxh3::xxh3_64;

use crate::MeasureError;
use crate::picture::write_png;
use spool::Spool;

/// Starts the name of the folder in which the finished files gather for a moment.
const STAGING: &str = ".vgeo-";

/// Where a tool's files go. Until the tool has finished they have no names, so that however it ends they are not left.
pub struct Folder {
    /// As it was given, for messages.
    name: PathBuf,
    /// With its links resolved.
    target: PathBuf,
    spool: Spool,
    written: BTreeSet<String>,
}

impl Folder {
    /// Claims a path that is free or is an empty folder. Call it before the work, so that a refusal comes at once.
    pub fn create(path: &Path) -> Result<Self, MeasureError> {
        let (existing, target) = resolve(path).map_err(MeasureError::writing(path))?;
        if !is_vacant(&target) {
            return Err(MeasureError::Exists(path.to_owned()));
        }
        let spool = Spool::new(existing).map_err(MeasureError::writing(path))?;
        Ok(Self { name: path.to_owned(), target, spool, written: BTreeSet::new() })
    }

    /// Where the folder will be.
    pub(crate) fn path(&self) -> &Path {
        &self.target
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.written.contains(name)
    }

    pub(crate) fn write(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> Result<(), MeasureError> {
        self.written.insert(name.to_owned());
        self.spool.push(name, fill).map_err(MeasureError::writing(&self.name.join(name)))
    }

    pub(crate) fn write_text(&mut self, name: &str, text: &str) -> Result<(), MeasureError> {
        self.write(name, |out| out.write_all(text.as_bytes()))
    }

    /// Results are passed on, so their warnings name files without their folders.
    pub(crate) fn write_json(&mut self, name: &str, value: &impl Serialize) -> Result<(), MeasureError> {
        self.write(name, |out| {
            let mut json = serde_json::to_value(value)?;
            anonymous::warnings(&mut json);
            serde_json::to_writer_pretty(&mut *out, &json)?;
            writeln!(out)
        })
    }

    pub(crate) fn write_png(&mut self, name: &str, size: [u32; 2], rgba: &[u8]) -> Result<(), MeasureError> {
        self.write(name, |out| write_png(out, size, rgba))
    }

    /// Finishes it with one picture.
    pub fn keep_picture(mut self, name: &str, size: [u32; 2], rgba: &[u8]) -> Result<(), MeasureError> {
        self.write_png(name, size, rgba).and_then(|()| self.finish())
    }

    /// Finishes it with one file.
    pub fn keep(mut self, name: &str, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), MeasureError> {
        self.write(name, |out| fill(out)).and_then(|()| self.finish())
    }

    /// Puts the files in place, unless others have come there meanwhile.
    pub(crate) fn finish(mut self) -> Result<(), MeasureError> {
        let naming = Naming::begin().map_err(MeasureError::writing(&self.name))?;
        let staging = self.stage().map_err(MeasureError::writing(&self.name))?;
        // The lock tells this folder from one that a killed run left.
        let _lock = File::open(staging.path()).inspect(|folder| _ = folder.try_lock());
        while let Some((name, moved)) = self.spool.pop_into(staging.path()) {
            moved.and_then(|()| naming.go_on()).map_err(MeasureError::writing(&self.name.join(name)))?;
        }
        if !is_vacant(&self.target) {
            return Err(MeasureError::Exists(self.name));
        }
        let staging = staging.path();
        let moved = match self.target.is_dir() {
            true => self.written.iter().try_for_each(|name| fs::rename(staging.join(name), self.target.join(name))),
            false => fs::rename(staging, &self.target),
        };
        moved.map_err(MeasureError::writing(&self.name))
    }

    /// Makes the staging folder, and removes any that an earlier run for the same target was killed in.
    fn stage(&self) -> io::Result<TempDir> {
        // An empty folder that is there may be a mount point or someone's working folder, so it stays.
        let home = self.target.parent().filter(|_| !self.target.is_dir()).unwrap_or(&self.target);
        fs::create_dir_all(home)?;
        let prefix = format!("{STAGING}{:016x}-", xxh3_64(self.target.as_os_str().as_encoded_bytes()));
        for old in fs::read_dir(home).into_iter().flatten().flatten().filter(|entry| is_folder_named(entry, &prefix)) {
            if File::open(old.path()).is_ok_and(|folder| folder.try_lock().is_ok()) {
                _ = fs::remove_dir_all(old.path());
            }
        }
        TempDir::with_prefix_in(prefix, home)
    }
}

fn is_folder_named(entry: &DirEntry, prefix: &str) -> bool {
    entry.file_name().to_string_lossy().starts_with(prefix) && entry.file_type().is_ok_and(|kind| kind.is_dir())
}

fn is_vacant(target: &Path) -> bool {
    let is_staging = |entry: io::Result<DirEntry>| entry.is_ok_and(|entry| is_folder_named(&entry, STAGING));
    target.symlink_metadata().is_err() || fs::read_dir(target).is_ok_and(|mut entries| entries.all(is_staging))
}

/// The longest start of a path that exists, and the whole path, both with their links resolved.
fn resolve(path: &Path) -> io::Result<(PathBuf, PathBuf)> {
    let mut whole = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        match component {
            Component::ParentDir => _ = whole.pop(),
            Component::Normal(name) => {
                whole = dunce::canonicalize(whole.join(name)).unwrap_or_else(|_| whole.join(name))
            }
            root => whole.push(root),
        }
    }
    Ok((whole.ancestors().find(|start| start.exists()).unwrap_or(&whole).to_owned(), whole))
}
