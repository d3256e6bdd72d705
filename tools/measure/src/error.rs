//! What can keep a job from being done.

use std::io;
use std::path::{Path, PathBuf};

use thiserror::Error;
use vgeo_builder::{BuildError, EXTENSIONS, ImportError};
use vgeo_container::ContainerError;
use vgeo_scene::{SceneError, SceneFileError, SettingError};

/// Why a job failed. It displays as one sentence, with the file where there is one.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum MeasureError {
    /// A mesh could not be built.
    #[error(transparent)]
    Build(#[from] BuildError),
    /// A bundle would have held a file from outside its mesh's folders.
    #[error(transparent)]
    Unshareable(ImportError),
    /// A container could not be read.
    #[error(transparent)]
    Container(#[from] ContainerError),
    /// A scene file could not be read or written.
    #[error(transparent)]
    SceneFile(#[from] SceneFileError),
    /// A recipe or a raster could not be read.
    #[error(transparent)]
    Terrain(#[from] vgeo_terrain::TerrainError),
    /// An HDR or EXR file could not be read.
    #[error("{name}: the panorama cannot be read: {cause}")]
    Panorama {
        /// The file.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A source starts with `demo:`, and names nothing that is built in.
    #[error("{0}: what is built in is demo, demo:scene, demo:island, demo:caves, demo:blocks and demo:{props}", props = vgeo_builder::PROPS.join(", demo:"))]
    UnknownDemo(String),
    /// The GPU could not draw.
    #[error(transparent)]
    Render(#[from] vgeo_frame::RenderError),
    /// The world refused something of an input.
    #[error("{place}: {cause}")]
    Refused {
        /// The file, and the line where there is one.
        place: String,
        /// What was refused.
        cause: SceneError,
    },
    /// Rasters that were opened together cannot be laid side by side.
    #[error(
        "{input}: its coordinate system is not that of {other}; reproject one, as gdalwarp -t_srs does, or give each a \
         position in a scene"
    )]
    OtherMap {
        /// The later raster.
        input: String,
        /// One that came before it.
        other: String,
    },
    /// The file is of no kind that is read.
    #[error("{0}: this is not a container (.vgeo), a scene or recipe (.toml), an elevation raster (.png, .tif) or a mesh (.{meshes})", meshes = EXTENSIONS.join(", ."))]
    UnknownKind(String),
    /// An object's source is a scene.
    #[error("{0}: a scene cannot be the source of an object")]
    NestedScene(String),
    /// The scene has no camera, path, preset or object of this name.
    #[error("there is no {kind} '{name}'; {hint}")]
    UnknownName {
        /// `camera`, `path`, `preset` or `object`.
        kind: &'static str,
        /// What was asked for.
        name: String,
        /// What there is.
        hint: String,
    },
    /// There is nothing to fly round.
    #[error("the input has no visible surface to tour")]
    NoSurface,
    /// An output was not written, and any older file is as it was.
    #[error("{}: the file cannot be written: {cause}", .path.display())]
    Write {
        /// The output.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// A folder of results is never written over another.
    #[error("{}: it exists and is not an empty folder, so remove it or choose another name", .0.display())]
    Exists(PathBuf),
    /// A capture cannot be opened.
    #[error("{}: the capture cannot be read: {cause}", .path.display())]
    Capture {
        /// The file at fault.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A setting was refused.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// What was asked for cannot be done, whatever the device.
    #[error("{0}")]
    Impossible(String),
    /// The watcher asked for the job to stop.
    #[error("cancelled")]
    Cancelled,
}

impl MeasureError {
    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }

    pub(crate) fn unreadable<Cause: ToString>(path: &Path) -> impl FnOnce(Cause) -> Self {
        move |cause| Self::Capture { path: path.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn unknown_name(kind: &'static str, name: &str, known: &[&str]) -> Self {
        let hint: String = match vgeo_scene::nearest(name, known.iter().copied()) {
            Some(nearest) if known.len() > 20 => format!("did you mean '{nearest}'?"),
            Some(nearest) => format!("did you mean '{nearest}'? The {kind}s are {}", known.join(", ")),
            None => format!("the input has none, and a scene file gives them as [[{kind}]]"),
        };
        Self::UnknownName { kind, name: name.to_owned(), hint }
    }
}
