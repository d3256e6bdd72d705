//! Keeps an output from replacing any file that a job reads.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use vgeo_builder::{is_mesh_path, named_files};
use vgeo_container::Location;
use vgeo_container::output::{FileKind, refuse_inputs};
use vgeo_scene::{SceneFile, folder_of, path_of};
use vgeo_terrain::Recipe;

use crate::{MeasureError, is_scene, is_toml, recipe_of_plan};

/// Refuses, before any work is done, an output that has no folder to go in or would harm a file: one that `inputs`
/// lead to, one of another kind, or one that is read-only.
pub fn check_output(output: &Path, kind: FileKind, inputs: &[Location]) -> Result<(), MeasureError> {
    let check = || {
        if let Some(folder) = output.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            return Err(io::Error::other(format!("there is no folder {}", folder.display())));
        }
        if output.exists() {
            refuse_inputs(output, files_of(inputs.iter().map(|input| input.public().to_owned()).collect()))?;
        }
        kind.check(output)
    };
    check().map_err(MeasureError::writing(output))
}

/// The inputs that are files, and all that they name: a scene's sources, a recipe's models, a mesh's companions.
fn files_of(mut waiting: Vec<String>) -> BTreeSet<PathBuf> {
    let (mut files, mut seen) = (BTreeSet::new(), BTreeSet::new());
    while let Some(source) = waiting.pop() {
        let path = &path_of(&source);
        // Scenes that name each other do so by ever longer paths. Names are relative to a link, not to its file.
        if !path.is_file() || !seen.insert(folder_of(path).join(path.file_name().unwrap_or_default())) {
            continue;
        }
        files.insert(path.to_owned());
        if is_scene(&source) {
            let named = |scene: SceneFile| scene.objects.into_iter().map(|it| it.source).chain(scene.environment);
            waiting.extend(SceneFile::load(path).into_iter().flat_map(named));
        } else if is_toml(&source) {
            waiting.extend(Recipe::load(path).iter().flat_map(Recipe::scattered_sources).map(str::to_owned));
        } else if is_mesh_path(path) {
            files.extend(named_files(path));
        }
        waiting.extend(recipe_of_plan(&source));
    }
    files
}
