//! The state folder. What is in it may hold the secrets of URLs, which the editor needs in order to open them again.

use std::path::{Path, PathBuf};
use std::{fs, io};

pub(super) const REMEMBERED: &str = "editor.json";
pub(super) const RECOVERY: &str = "recovery";
/// Holds the scenes that copied commands name.
pub const VIEWS: &str = "views";

/// `$VGEO_STATE`, or `vgeo` in the user's state folder. On Windows the local data folder is the cache's, which users delete.
pub fn state_folder() -> PathBuf {
    let named: Option<PathBuf> = std::env::var_os("VGEO_STATE").filter(|value| !value.is_empty()).map(PathBuf::from);
    named.unwrap_or_else(|| dirs::state_dir().or_else(dirs::data_dir).unwrap_or_else(std::env::temp_dir).join("vgeo"))
}

/// Leaves what earlier runs kept readable by its owner alone. The error is a sentence about a file that is not.
pub fn make_private(state: &Path) -> Result<(), String> {
    let folders = [RECOVERY, VIEWS].into_iter().flat_map(|folder| fs::read_dir(state.join(folder)));
    let entries = folders.flatten().flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    let scenes = entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|end| end == "toml"));
    let files = scenes.chain([state.join(REMEMBERED)]).filter(|path| path.is_file());
    let failures = files.filter_map(|path| {
        shut_out_others(&path).err().map(|cause| format!("{}: it cannot be made private: {cause}", path.display()))
    });
    failures.last().map_or(Ok(()), Err)
}

#[cfg(unix)]
fn shut_out_others(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = fs::metadata(path)?.permissions().mode();
    if mode & 0o077 == 0 { Ok(()) } else { fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700)) }
}

/// Elsewhere, the user's own folders already shut others out.
#[cfg(not(unix))]
fn shut_out_others(_: &Path) -> io::Result<()> {
    Ok(())
}
