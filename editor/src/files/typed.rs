//! Paths as people type and paste them.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use vgeo_scene::{path_of, source_of};

/// An input for each line, without its quotes, with `~` and `file://` resolved.
pub fn inputs_of(text: &str) -> Vec<String> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(input_of).collect()
}

/// Adds `.toml` to any other name, so that no mesh or container is ever written over.
pub fn scene_path(input: &str) -> PathBuf {
    if vgeo_measure::is_scene(input) { path_of(input) } else { path_of(&format!("{input}.toml")) }
}

/// Whether it ends in one of these, in any letter case.
pub fn is_one_of(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|each| found.eq_ignore_ascii_case(each)))
}

fn input_of(line: &str) -> String {
    let line: &str =
        ['"', '\''].iter().find_map(|&quote| line.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(line);
    if let Some(path) = line.strip_prefix("file://") {
        let path: &str = path.strip_prefix("localhost").unwrap_or(path);
        // A URL has a slash before a drive's letter.
        let path: &str = path.strip_prefix('/').filter(|rest| Path::new(rest).is_absolute()).unwrap_or(path);
        return percent_decode_str(path).decode_utf8_lossy().into_owned();
    }
    match line.strip_prefix('~').and_then(|rest| rest.strip_prefix(std::path::is_separator)).zip(dirs::home_dir()) {
        Some((rest, home)) => source_of(&home.join(rest)),
        None => line.to_owned(),
    }
}
