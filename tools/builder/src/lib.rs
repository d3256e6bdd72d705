//! Builds meshes into `.vgeo` containers. `docs/projects.md` is the guide.
//!
//! Each mesh is put on a grid, welded, and cut into clusters. About twelve neighbours make a group, whose edges collapse,
//! with its shared points locked, until half of its triangles are left. Those are cut into the next level's clusters, down
//! to a root of one cluster for each material. If several levels in a row hardly shrink, groups are simplified with nothing
//! locked, which can crack, and are listed as stuck. About 40% of a build's time goes to proving each level's bound.

#![forbid(unsafe_code)]
#![cfg_attr(feature = "baseline", allow(dead_code))]

#[cfg(feature = "baseline")]
mod baseline;
mod bounds;
mod boxes;
mod cache;
mod demo;
mod distance;
mod error;
mod files;
mod focus;
mod gather;
mod group;
mod hierarchy;
mod join;
mod journal;
mod layers;
mod leaves;
mod limits;
mod log;
mod look;
mod pages;
mod partition;
mod patch;
mod pipeline;
mod plan;
mod preview;
mod progress;
mod seams;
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
pub use cache::{Copies, cached, cached_demo, cached_prop, cached_sewn, preview, preview_demo};
#[doc(hidden)]
pub use demo::PROPS;
pub use error::BuildError;
use error::Fault;
#[doc(hidden)]
pub use join::{Tile, adjoining};
use pipeline::Input;
pub use progress::{Progress, Watcher};
use source::sink::Sink;
use vgeo_container::output::refuse_inputs;
pub use vgeo_container::{Codec, TextureStorage};
pub use vgeo_import::{
    Allowed, ImportError, MeshSink, Model, Placement, Smoothing, Vertices, check_companions, named_files,
};
#[doc(hidden)]
pub use vgeo_import::{EXTENSIONS, is_mesh_path, refuse_lfs_pointer};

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
    /// How many meshes or containers it read.
    pub files: usize,
    /// Whether it went on from where an earlier one had stopped.
    pub resumed: bool,
}

/// Builds a mesh file into a container. If it fails or is cancelled, whatever was at `output` is still there.
pub fn build_file(mesh: &Path, output: &Path, options: &BuildOptions, watcher: Watcher) -> Result<Built, BuildError> {
    build_files(&[mesh.into()], output, options, watcher)
}

/// Builds mesh files, or folders of them, into one container, as [`build_file`] builds one. Given containers instead, it
/// joins them, and simplifies again only what lies along their seams.
///
/// A long build that is killed or cancelled leaves a folder beside the output, from which the same call resumes.
pub fn build_files(
    paths: &[PathBuf],
    output: &Path,
    options: &BuildOptions,
    watcher: Watcher,
) -> Result<Built, BuildError> {
    let (name, files::Expanded { ref files, warning }) = (&files::name_of(paths), files::expand(paths, output)?);
    let refused = |cause| BuildError::Io { path: output.into(), cause };
    // Listing the named files can take a pass over the mesh, and a new output needs none.
    if output.exists() {
        refuse_inputs(output, files.iter().flat_map(|file| named_files(file).into_iter().chain([file.clone()])))
            .map_err(refused)?;
    }
    let (is_one_file, counted) =
        (matches!(paths, [only] if !only.is_dir()), |built| Built { files: files.len(), ..built });
    if !is_one_file && files.iter().all(|file| files::is_container_path(file)) {
        return join::join(name, files, output, options, watcher).map(counted);
    }
    if let Some(container) = files.iter().find(|file| !is_one_file && files::is_container_path(file)) {
        let cause = format!("{} is a container, so build the meshes first and then join all", container.display());
        return Err(BuildError::Unbuildable { name: name.clone(), cause });
    }
    limits::check_disk_for(files, output).map_err(refused)?;
    let read = |sink: &mut Sink| {
        let mut model = files::read(files, &options.allowed, sink)?;
        // It comes first, and is not lost among very many.
        model.warnings.splice(..0, warning);
        limits::check_cap(options.memory_bytes, sink.meshes.iter().map(|mesh| mesh.triangles).sum())?;
        Ok(model)
    };
    let stamp = Some(files::stamp(files.iter().map(|file| Some(file.as_path()))));
    pipeline::build(Input { name, read, stamp }, output, options, watcher).map(counted)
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
    pipeline::build(Input { name, read, stamp: None }, output, options, watcher)
}
