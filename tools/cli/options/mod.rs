//! Flags that several commands share, and the values that they take.

//FRAME mod camera;
//FRAME mod picture;
pub mod values;

use std::path::Path;

use anyhow::bail;

//FRAME pub use camera::CameraArgs;
//FRAME pub use picture::PictureArgs;

/// The help for every command's inputs.
pub const INPUT: &str = "A container (a path or an http(s) URL), a mesh (glTF, GLB, OBJ, PLY, STL), a scene (.toml) or `demo`";

/// Refuses, before any work is done, an output that has no folder to go in or would replace one of `inputs`.
pub fn check_output<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a str>) -> anyhow::Result<()> {
    if let Some(folder) = output.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        bail!("{}: the file cannot be written: there is no folder {}", output.display(), folder.display());
    }
    if let Ok(existing) = output.canonicalize()
        && inputs.into_iter().any(|input| Path::new(input).canonicalize().is_ok_and(|input| input == existing))
    {
        bail!("{}: the output would overwrite an input", output.display());
    }
    Ok(())
}
