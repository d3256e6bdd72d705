//! Which files a scene may be saved over.

use std::io;
use std::path::Path;

use vgeo_container::output::check_writable;

use super::read::TOP_KEYS;
use super::{SceneFile, fields, text};

pub(super) fn check(path: &Path) -> io::Result<()> {
    check_writable(path)?;
    if !path.exists() || text::read_text(path, SceneFile::MAX_MIB).is_ok_and(|text| is_scene(&text, path)) {
        return Ok(());
    }
    Err(io::Error::other("it exists and is not a scene, so remove it or choose another name"))
}

/// A scene with a slip in it is still a scene, and saving over it is a way to mend it.
fn is_scene(text: &str, path: &Path) -> bool {
    let is_among = |key: &str, keys: &[&str]| keys.iter().any(|known| key.eq_ignore_ascii_case(known));
    let keys: Vec<String> = match fields::document(text) {
        Ok(document) => document.iter().map(|(key, _)| key.to_owned()).collect(),
        Err(_) if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml")) => {
            let headers = text.lines().filter_map(|line| line.trim().strip_prefix('[')?.split_once(']'));
            let names = headers.filter_map(|(name, _)| name.trim_start_matches('[').split('.').next());
            names.map(|name| name.trim().to_owned()).collect()
        }
        Err(_) => return false,
    };
    keys.iter().any(|key| is_among(key, &["object", "terrain"])) || keys.iter().all(|key| is_among(key, TOP_KEYS))
}
