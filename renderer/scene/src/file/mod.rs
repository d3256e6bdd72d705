//! The scene file. `docs/scenes.md` describes its keys.

mod annotations;
mod bytes;
mod edits;
pub mod fields;
mod object;
mod pieces;
mod read;
mod sources;
mod target;
pub mod text;
mod write;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use thiserror::Error;
use vgeo_container::output::{replace_file, replace_private_file};

pub use bytes::{path_of, source_of};
pub use fields::nearest;
pub use read::camera;
pub use sources::{DEMO, absolute_source, folder_of, is_demo, relative_source, resolve_typed};

use crate::{Annotations, CameraPath, Layer, NamedCamera, Object, Overrides, Preset, Settings, World};

const VERSION: u32 = 1;

/// Why a scene file could not be read or written. It displays as one sentence that starts with the file.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum SceneFileError {
    /// Its text could not be had.
    #[error("{}: the scene cannot be read: {cause}", .path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// It was not written, and any older file is as it was.
    #[error("{}: the scene cannot be written: {cause}", .path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said, or what would keep the scene from loading again.
        cause: io::Error,
    },
    /// Something in it is wrong.
    #[error("{}, line {line}: {message}", .path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// The key, and what is wrong with it.
        message: String,
    },
}

/// What a scene file holds. Its objects name their sources, and have no models until those are opened.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SceneFile {
    /// In the file's order, with paths made absolute.
    pub objects: Vec<Object>,
    /// The line on which each object starts, where the scene was read from text.
    #[doc(hidden)]
    pub object_lines: Vec<usize>,
    /// By name.
    pub layers: BTreeMap<String, Layer>,
    /// For the whole scene.
    pub overrides: Overrides,
    /// The panorama that lights it, with its path made absolute.
    pub environment: Option<String>,
    /// With names that differ.
    pub cameras: Vec<NamedCamera>,
    /// Through those cameras.
    pub paths: Vec<CameraPath>,
    /// Its measurements and notes, whose pins index `objects`, and its sections.
    pub annotations: Annotations,
    /// The defaults, with what the file sets.
    pub settings: Settings,
    /// Other settings that it keeps, by name.
    pub presets: BTreeMap<String, Preset>,
}

impl SceneFile {
    /// About two million objects.
    #[doc(hidden)]
    pub const MAX_MIB: u64 = 256;

    /// A world's objects, layers, overrides and environment. An object with no `source` is given its model's name.
    pub fn of_world(world: &World) -> Self {
        let objects = world.objects().map(|(_, object)| {
            let model = object.model.and_then(|model| world.kind(model)).filter(|_| object.source.is_empty());
            let source: String = model.map_or_else(|| object.source.clone(), |found| absolute_source(found.source()));
            Object { model: None, source, ..object.clone() }
        });
        let (layers, overrides) = (world.layers().clone(), world.scene_overrides().clone());
        let environment = world.environment().map(|panorama| absolute_source(panorama.name()));
        Self { objects: objects.collect(), layers, overrides, environment, ..Self::default() }
    }

    /// Reads a file. No source is opened, so one that is missing is no error.
    pub fn load(path: &Path) -> Result<Self, SceneFileError> {
        let read = || -> io::Result<String> {
            let text: String = text::read_text(path, Self::MAX_MIB)?;
            if text.trim().is_empty() { Err(io::Error::other("the file is empty")) } else { Ok(text) }
        };
        Self::parse(&read().map_err(|cause| SceneFileError::Read { path: path.to_owned(), cause })?, path)
    }

    /// Reads the text of a scene that lies at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, SceneFileError> {
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line_of = |at: usize| line_ends.partition_point(|&end| end < at) + 1;
        read::scene(text, &sources::folder_of(path), line_of).map_err(|fault| SceneFileError::Invalid {
            path: path.to_owned(),
            line: line_of(fault.at),
            message: fault.message,
        })
    }

    /// The text of this scene for a file at `path`, with sources relative to it.
    pub fn to_text(&self, path: &Path) -> String {
        write::scene(self, &sources::folder_of(path))
    }

    /// Refuses a path at which [`Self::save`] would: a file that is read-only, or is not a scene.
    #[doc(hidden)]
    pub fn check_target(path: &Path) -> Result<(), SceneFileError> {
        target::check(path).map_err(|cause| SceneFileError::Write { path: path.to_owned(), cause })
    }

    /// Writes a file, through a temporary one. It replaces only a scene, and refuses one that would not load again.
    ///
    /// A URL is kept whole, so a file that gains a password or a query becomes readable by its owner alone.
    pub fn save(&self, path: &Path) -> Result<(), SceneFileError> {
        Self::check_target(path)?;
        let text: String = self.to_text(path);
        let saved: io::Result<()> = match read::scene(&text, Path::new(""), |at| at) {
            Err(fault) => Err(io::Error::other(fault.message)),
            Ok(_) => text::check_size(text.len() as u64, Self::MAX_MIB).and_then(|()| {
                match target::gains_secrets(path, &self.objects) {
                    true => replace_private_file(path, |out| out.write_all(text.as_bytes())),
                    false => replace_file(path, |out| out.write_all(text.as_bytes())),
                }
            }),
        };
        saved.map_err(|cause| SceneFileError::Write { path: path.to_owned(), cause })
    }
}
