//! Builds meshes into `.vgeo` containers. `docs/building.md` describes the method, its promises and its limits.

#![forbid(unsafe_code)]
#![cfg_attr(feature = "baseline", allow(dead_code))]

#[cfg(feature = "baseline")]
mod baseline;
mod boxes;
mod cache;
mod demo;
mod distance;
mod error;
mod focus;
mod group;
mod hierarchy;
mod layers;
mod leaves;
mod look;
mod memory;
mod pages;
mod partition;
mod patch;
mod pipeline;
mod preview;
mod progress;
mod shape;
mod simplify;
mod source;
mod sphere;
mod split;
mod store;
mod surface;
mod textures;
mod topology;
mod wedge;

use std::path::{Path, PathBuf};

#[doc(hidden)]
pub use cache::{cached, cached_demo, cached_prop, preview, preview_demo};
#[doc(hidden)]
pub use demo::PROPS;
pub use error::BuildError;
use error::Fault;
pub use progress::{Progress, Watcher};
use source::sink::Sink;
use vgeo_container::output::refuse_inputs;
pub use vgeo_container::{Codec, TextureStorage};
pub use vgeo_import::{
    Allowed, ImportError, MeshSink, Model, Placement, Smoothing, Vertices, check_companions, named_files,
};
#[doc(hidden)]
pub use vgeo_import::{EXTENSIONS, IMPORT_REVISION, is_mesh_path, locate, refuse_lfs_pointer};

/// How to build: take the default, and set what should differ. Only `precision`, `codec` and `textures` change the container.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BuildOptions {
    /// By default, one for each core.
    pub threads: Option<usize>,
    /// The most that a vertex may move on to the grid, in its mesh's units. By default, that follows the detail.
    pub precision: Option<f64>,
    /// How pages and exact tiles of textures are packed.
    pub codec: Codec,
    /// How textures are stored.
    pub textures: TextureStorage,
    /// What to keep the build's memory under, by spilling to temporary files beside the output. By default, 2 GB.
    /// [`build_file`] refuses a cap that is too low for the mesh, and names the least.
    pub memory_bytes: Option<u64>,
    /// Where the files that a mesh names may lie. [`build_file`] stops at any other.
    pub allowed: Allowed,
}

/// What a build has to say beside its container.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Built {
    /// What was skipped or assumed, a sentence each. The container holds them too.
    pub warnings: Vec<String>,
    /// The other files that were read or looked for.
    pub companions: Vec<PathBuf>,
}

/// Builds a mesh file into a container. If it fails or is cancelled, whatever was at `output` is still there.
pub fn build_file(mesh: &Path, output: &Path, options: &BuildOptions, watcher: Watcher) -> Result<Built, BuildError> {
    let name = mesh.display().to_string();
    // Listing the named files can take a pass over the mesh, and a new output needs none.
    if output.exists() {
        refuse_inputs(output, named_files(mesh).iter().map(PathBuf::as_path).chain([mesh]))
            .map_err(|cause| BuildError::Io { path: output.into(), cause })?;
    }
    let read = |sink: &mut Sink| {
        let model = vgeo_import::read_within(mesh, &options.allowed, sink)?;
        memory::check_cap(options.memory_bytes, sink.meshes.iter().map(|mesh| mesh.triangles).sum())?;
        Ok(model)
    };
    pipeline::build(&name, read, output, options, watcher)
}

/// Builds the model that `produce` generates, as [`build_file`] builds a file's. `name` stands for it in errors.
pub fn build_with(
    name: &str,
    produce: impl FnOnce(&mut dyn MeshSink) -> std::io::Result<Model>,
    output: &Path,
    options: &BuildOptions,
    watcher: Watcher,
) -> Result<Built, BuildError> {
    let read = |sink: &mut Sink| produce(sink).map_err(|cause| Fault::Unbuildable(cause.to_string()));
    pipeline::build(name, read, output, options, watcher)
}
