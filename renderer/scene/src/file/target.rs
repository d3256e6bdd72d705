//! Which files a scene may be saved over, and who may then read it.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use vgeo_container::Location;
use vgeo_container::output::check_writable;

use super::read::TOP_KEYS;
use super::{SceneFile, fields, pieces, text};
use crate::Object;

pub(super) fn check(path: &Path) -> io::Result<()> {
    check_writable(path)?;
    if !path.exists() || text::read_text(path, SceneFile::MAX_MIB).is_ok_and(|text| is_scene(&text, path)) {
        return Ok(());
    }
    Err(io::Error::other("it exists and is not a scene, so remove it or choose another name"))
}

/// Whether objects have a URL with secrets that the scene now at `path` does not have.
pub(super) fn gains_secrets(path: &Path, objects: &[Object]) -> bool {
    let secrets = |objects: &[Object]| -> BTreeSet<Location> {
        let sources: BTreeSet<&str> = objects.iter().map(|object| object.source.as_str()).collect();
        sources.into_iter().map(Location::new).filter(Location::has_secrets).collect()
    };
    let new = secrets(objects);
    !new.is_empty() && !SceneFile::load(path).is_ok_and(|old| new.is_subset(&secrets(&old.objects)))
}

/// A scene with a slip in it is still a scene, and saving over it is a way to mend it.
fn is_scene(text: &str, path: &Path) -> bool {
    let Ok((_, rest)) = pieces::cut(text) else { return false };
    let (rest, is_named_so) = (rest.text(text), path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")));
    let keys = fields::top_keys(&rest);
    let (has_objects, is_valid) =
        (keys.iter().any(|key| key == "object" || key == "terrain"), fields::document(&rest).is_ok());
    // A slip can hide all that follows it, and a recipe has a version too.
    let says_its_kind = is_valid || is_named_so && keys.iter().any(|key| key != "version");
    says_its_kind && (has_objects || keys.iter().all(|key| TOP_KEYS.contains(&&**key)))
}
