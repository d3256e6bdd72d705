//! A coarse copy of a whole model, to show while its container builds. It promises nothing, and is never kept.

mod clustering;
#[cfg(test)]
mod tests;

use std::io;
use std::path::Path;

use rayon::prelude::*;
use vgeo_container::{Codec, Container, ContainerError, FileSource, Material};
use vgeo_import::{MeshSink, Model};

use crate::error::{BuildError, Result};
use crate::progress::{PREVIEWING, Reporter};
use crate::source::sink::{self, Sink, SourceMesh};
use crate::store::Store;
use crate::{BuildOptions, Progress, Watcher, build_with, pipeline};
use clustering::Coarse;

/// A smaller model is built in about a second, and is not worth reading twice.
const LEAST_TRIANGLES: u64 = 500_000;
/// What the meshes of a preview share, by their sizes.
const TRIANGLES: u64 = 1 << 17;
/// What each mesh may keep whatever its share, so that it still has a shape.
const MESH_TRIANGLES: u64 = 32;

/// Reads a model, spilling into `folder`, and builds its preview. Nothing if the container itself would come about as soon.
pub(crate) fn build(
    name: &str,
    read: impl FnOnce(&mut Sink) -> Result<Model>,
    folder: &Path,
    watcher: Watcher,
) -> std::result::Result<Option<Container>, BuildError> {
    let reporter: Reporter = Reporter::new(watcher);
    let coarse = coarsen(read, folder, &reporter).map_err(|fault| fault.named(name, folder, &reporter))?;
    let Some((meshes, model)) = coarse else { return Ok(None) };
    let scratch = tempfile::tempdir().map_err(|cause| BuildError::Io { path: std::env::temp_dir(), cause })?;
    let output = scratch.path().join("preview.vgeo");
    let send = |sink: &mut dyn MeshSink| meshes.iter().try_for_each(|mesh| mesh.send(sink)).map(|()| model);
    let options = BuildOptions { codec: Codec::None, ..BuildOptions::default() };
    match build_with(name, send, &output, &options, &|_: Progress| reporter.report(PREVIEWING, 1.0).is_ok()) {
        // The container holds its file open, and so outlives the folder.
        Ok(_) => {
            let file = FileSource::holding(&output).map_err(|cause| ContainerError::new(output.display(), cause))?;
            Ok(Some(Container::from_source(&output.display().to_string(), Box::new(file))?))
        }
        // Whether the model itself can be built is for its own build to say.
        Err(BuildError::Unbuildable { .. }) => Ok(None),
        Err(error) => Err(error),
    }
}

fn coarsen(
    read: impl FnOnce(&mut Sink) -> Result<Model>,
    folder: &Path,
    reporter: &Reporter,
) -> Result<Option<(Vec<Coarse>, Model)>> {
    let store: Store = pipeline::store(folder, pipeline::DEFAULT_MEMORY_BYTES);
    let (meshes, mut model): (Vec<SourceMesh>, Model) = sink::fill(&store, reporter, read)?;
    let all: u64 = meshes.iter().map(|mesh| mesh.triangles).sum();
    let share = |mesh: &SourceMesh| (mesh.triangles * TRIANGLES / all).max(MESH_TRIANGLES).min(mesh.triangles);
    if all < LEAST_TRIANGLES || meshes.iter().map(share).sum::<u64>() > all / 3 {
        return Ok(None);
    }
    let go_on = || reporter.report(PREVIEWING, 0.0).map_err(|_| io::Error::other("cancelled"));
    let coarse = meshes.into_par_iter().map(|mesh| Coarse::of(&mesh, share(&mesh), &go_on));
    let coarse: Vec<Coarse> = coarse.collect::<io::Result<_>>()?;

    // The model's own build gives its warnings.
    model.warnings.clear();
    // Decoding textures can take seconds, and a material's factors alone may be far from how it looks.
    model.textures.clear();
    for material in model.materials.iter_mut().filter(|material| material.textures.iter().any(Option::is_some)) {
        *material = Material::default();
    }
    Ok(Some((coarse, model)))
}
