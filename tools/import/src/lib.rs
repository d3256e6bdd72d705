//! Mesh files to plain meshes and materials, for vgeo.
//!
//! [`read`] streams a file's geometry to a [`MeshSink`] and returns the rest as a [`Model`]. It does not weld,
//! drop triangles or compute normals: the builder does.

#![forbid(unsafe_code)]

mod bytes;
mod colour;
mod companion;
mod decode;
mod error;
mod gltf;
mod input;
mod lfs;
mod limits;
mod mips;
mod model;
mod obj;
mod output;
mod ply;
mod polygon;
mod stl;
mod table;
mod texture;

use std::path::Path;

pub use error::{Cause, ImportError};
use error::{Fault, malformed};
#[doc(hidden)]
pub use lfs::refuse_lfs_pointer;
pub use mips::Mip;
pub use model::{MeshSink, Model, Placement, Vertices};
pub use texture::Texture;

/// The endings of the files that [`read`] takes, in lower case and with no dot.
pub const EXTENSIONS: &[&str] = &["glb", "gltf", "obj", "ply", "stl"];

/// Whether a file's name ends in one of [`EXTENSIONS`], in any letter case.
pub fn is_mesh_path(path: &Path) -> bool {
    EXTENSIONS.contains(&extension(path).as_str())
}

/// Reads a mesh file, whose name gives its format. After an error, the sink may hold part of a mesh.
pub fn read(path: &Path, sink: &mut dyn MeshSink) -> Result<Model, ImportError> {
    refuse_lfs_pointer(path)?;
    read_any(path, sink).map_err(|fault| fault.in_file(path))
}

fn read_any(path: &Path, sink: &mut dyn MeshSink) -> error::Result<Model> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(malformed!("it is not a file"));
    }
    if metadata.len() == 0 {
        return Err(malformed!("the file is empty"));
    }
    let mut model = match extension(path).as_str() {
        "glb" | "gltf" => gltf::read(path, sink),
        "obj" => obj::read(path, sink),
        "ply" => ply::read(path, sink),
        "stl" => stl::read(path, sink),
        _ => Err(Cause::Unsupported("its name does not end in .glb, .gltf, .obj, .ply or .stl".into()).into()),
    }?;
    model.companions.sort();
    model.companions.dedup();
    sink.progress(1.0).map_err(Fault::stopped)?;
    Ok(model)
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
