//! Mesh files to plain meshes and materials, for vgeo.
//!
//! [`read`] streams a file's geometry to a [`MeshSink`] and returns the rest as a [`Model`]. It does not weld,
//! drop triangles or compute normals: the builder does.

#![forbid(unsafe_code)]

mod allowed;
mod bytes;
mod colour;
mod companion;
mod decode;
mod error;
mod gltf;
mod input;
mod inspect;
mod lfs;
mod limits;
mod listing;
mod mix;
mod model;
mod obj;
mod output;
mod ply;
mod polygon;
mod reference;
mod stl;
mod table;
mod texture;

use std::path::{Path, PathBuf};

pub use allowed::Allowed;
use companion::Companions;
pub use error::{Cause, ImportError};
use error::{Fault, malformed};
#[doc(hidden)]
pub use lfs::refuse_lfs_pointer;
#[doc(hidden)]
pub use listing::locate;
pub use model::{MeshSink, Model, Placement, Smoothing, Vertices};
pub use texture::Texture;
#[doc(hidden)]
pub use {colour::unit_to_byte, model::add_warning, reference::path_of, texture::Content};

/// The endings of the files that [`read`] takes, in lower case and with no dot.
pub const EXTENSIONS: &[&str] = &["glb", "gltf", "obj", "ply", "stl"];

/// Goes up whenever a file comes to be read differently, so that a cache can tell its older builds.
#[doc(hidden)]
pub const IMPORT_REVISION: u32 = 4;

/// Whether a file's name ends in one of [`EXTENSIONS`], in any letter case.
pub fn is_mesh_path(path: &Path) -> bool {
    EXTENSIONS.contains(&extension(path).as_str())
}

/// Reads a mesh file, whose name gives its format, and the files that it names, wherever they lie. After an error,
/// the sink may hold part of a mesh.
pub fn read(path: &Path, sink: &mut dyn MeshSink) -> Result<Model, ImportError> {
    read_within(path, &Allowed::Anywhere, sink)
}

/// As [`read`], but stops at a file that is not `allowed`, before opening it.
pub fn read_within(path: &Path, allowed: &Allowed, sink: &mut dyn MeshSink) -> Result<Model, ImportError> {
    refuse_lfs_pointer(path)?;
    read_any(path, allowed, sink).map_err(|fault| fault.in_file(path))
}

/// An error if a container of this mesh would hold a file that is not `allowed`. It reads the mesh through.
pub fn check_companions(path: &Path, allowed: &Allowed) -> Result<(), ImportError> {
    read_within(path, allowed, &mut model::Discard).map(drop)
}

/// Every file that a mesh names and that exists, whether or not it is drawn. Of a damaged mesh, those that can be told.
pub fn named_files(path: &Path) -> Vec<PathBuf> {
    let mut companions = Companions::new(path, &Allowed::Anywhere);
    _ = match extension(path).as_str() {
        _ if !path.is_file() => Ok(()),
        "glb" | "gltf" => gltf::seek_all(path, &mut companions),
        "obj" => obj::seek_all(path, &mut companions),
        "ply" => ply::seek_all(path, &mut companions),
        _ => Ok(()),
    };
    companions.into_sought().into_iter().filter(|path| path.is_file()).collect()
}

fn read_any(path: &Path, allowed: &Allowed, sink: &mut dyn MeshSink) -> error::Result<Model> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(malformed!("it is not a file"));
    }
    if metadata.len() == 0 {
        return Err(malformed!("the file is empty"));
    }
    let mut companions = Companions::new(path, allowed);
    let mut model = match extension(path).as_str() {
        "glb" | "gltf" => gltf::read(path, &mut companions, sink),
        "obj" => obj::read(path, &mut companions, sink),
        "ply" => ply::read(path, &mut companions, sink),
        "stl" => stl::read(path, sink),
        _ => Err(Cause::Unsupported("its name does not end in .glb, .gltf, .obj, .ply or .stl".into()).into()),
    }?;
    model.companions = companions.into_sought();
    sink.progress(1.0).map_err(Fault::stopped)?;
    Ok(model)
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
