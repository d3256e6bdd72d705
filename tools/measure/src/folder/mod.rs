//! A folder of results that appears whole or not at all, and never in the place of another.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::TempDir;

use crate::MeasureError;
use crate::picture::write_png;

/// Where a tool's files go. Until the tool has finished they lie in a hidden folder, which goes when this is dropped.
pub struct Folder {
    /// As it was given, for messages.
    name: PathBuf,
    /// With its links resolved.
    target: PathBuf,
    staging: TempDir,
    written: Vec<String>,
}

impl Folder {
    /// Claims a path that is free or is an empty folder. Call it before the work, so that a refusal comes at once.
    pub fn create(path: &Path) -> Result<Self, MeasureError> {
        if path.symlink_metadata().is_ok() && !fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(MeasureError::Exists(path.to_owned()));
        }
        let stage = || -> io::Result<(PathBuf, TempDir)> {
            let absolute: PathBuf = std::path::absolute(path)?;
            // An empty folder that is there may be a mount point or someone's working folder, so it stays.
            let (Some(parent), Some(name), false) = (absolute.parent(), absolute.file_name(), path.exists()) else {
                return Ok((path.canonicalize()?, TempDir::with_prefix_in(".vgeo-", path)?));
            };
            fs::create_dir_all(parent)?;
            Ok((parent.canonicalize()?.join(name), TempDir::with_prefix_in(".vgeo-", parent)?))
        };
        let (target, staging) = stage().map_err(MeasureError::writing(path))?;
        Ok(Self { name: path.to_owned(), target, staging, written: Vec::new() })
    }

    /// Where the folder will be.
    pub(crate) fn path(&self) -> &Path {
        &self.target
    }

    pub(crate) fn write(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), MeasureError> {
        let written = File::create_new(self.staging.path().join(name)).and_then(|file| {
            let mut out: BufWriter<File> = BufWriter::new(file);
            fill(&mut out)?;
            out.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()
        });
        self.written.push(name.to_owned());
        written.map_err(MeasureError::writing(&self.name.join(name)))
    }

    pub(crate) fn write_text(&mut self, name: &str, text: &str) -> Result<(), MeasureError> {
        self.write(name, |out| out.write_all(text.as_bytes()))
    }

    pub(crate) fn write_json(&mut self, name: &str, value: &impl Serialize) -> Result<(), MeasureError> {
        self.write(name, |out| {
            serde_json::to_writer_pretty(&mut *out, value).map_err(io::Error::from).and_then(|()| writeln!(out))
        })
    }

    pub(crate) fn write_png(&mut self, name: &str, size: [u32; 2], rgba: &[u8]) -> Result<(), MeasureError> {
        self.write(name, |out| write_png(out, size, rgba))
    }

    /// Puts the files in place, unless others have come there meanwhile.
    pub(crate) fn finish(self) -> Result<(), MeasureError> {
        let staging: &Path = self.staging.path();
        let others = fs::read_dir(&self.target).into_iter().flatten().flatten();
        if others.into_iter().any(|other| other.file_name() != staging.file_name().unwrap_or_default()) {
            return Err(MeasureError::Exists(self.name));
        }
        let moved: io::Result<()> = match self.target.is_dir() {
            true => self.written.iter().try_for_each(|name| fs::rename(staging.join(name), self.target.join(name))),
            false => fs::rename(staging, &self.target),
        };
        moved.map_err(MeasureError::writing(&self.name))
    }
}
