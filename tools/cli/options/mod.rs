//! Flags that several commands share, and the values that they take.

mod camera;
mod picture;
mod poses;
pub mod values;

use std::path::Path;

use anyhow::bail;
use vgeo_measure::Folder;

pub use camera::CameraArgs;
pub use picture::PictureArgs;
pub use poses::PoseArgs;

/// The help for every command's inputs.
pub const INPUT: &str = "A container (a path or an http(s) URL), a mesh (glTF, GLB, OBJ, PLY, STL), a scene or terrain recipe (.toml), \
     an elevation raster (PNG, GeoTIFF), `demo`, `demo:island` or `demo:scene`";

/// Frames that are timed where times are held against each other.
pub const TIMED_FRAMES: u32 = vgeo_measure::Timing::COMPARED_FRAMES;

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

/// Claims a folder for results, which a failure or Ctrl-C then leaves no trace of.
pub fn claim_folder(path: &Path) -> anyhow::Result<Folder> {
    crate::interrupt::defer()?;
    Ok(Folder::create(path)?)
}
