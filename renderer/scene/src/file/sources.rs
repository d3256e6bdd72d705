//! Sources are absolute in memory, and relative to the scene in its file.

use std::path::{Component, Path, PathBuf};

use vgeo_container::is_url;

use super::{path_of, source_of};

/// The source that names the built-in model.
pub const DEMO: &str = "demo";

/// Whether a source is built in: [`DEMO`], or `demo:` and a name.
pub fn is_demo(source: &str) -> bool {
    source.strip_prefix(DEMO).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
}

/// The folder of a file with every link resolved, so that `..` from it means what it seems to.
pub fn folder_of(file: &Path) -> PathBuf {
    let folder: &Path = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    dunce::canonicalize(folder).or_else(|_| std::path::absolute(folder)).unwrap_or_else(|_| folder.to_owned())
}

/// A source as [`Object::source`](crate::Object::source) holds it: a path is made absolute from the working folder.
pub fn absolute_source(source: &str) -> String {
    resolve(source, &folder_of(Path::new("")))
}

/// `resolve` for a scene's source, in which `\` parts folders too, unless a file has that very name.
pub fn resolve_typed(source: &str, folder: &Path) -> String {
    let is_windows: bool = source.contains('\\') && !is_url(source) && !folder.join(path_of(source)).exists();
    if is_windows { resolve(&source.replace('\\', "/"), folder) } else { resolve(source, folder) }
}

fn resolve(source: &str, folder: &Path) -> String {
    if is_demo(source) || is_url(source) {
        return source.to_owned();
    }
    let mut path: PathBuf = folder.to_owned();
    // Past the first name, `..` may come back out of a link, and has to stay.
    let mut leading: bool = true;
    for component in path_of(source).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if leading => _ = path.pop(),
            _ => {
                leading = false;
                path.push(component);
            }
        }
    }
    source_of(&path)
}

/// A source as a file in this folder names it.
pub fn relative_source(source: &str, folder: &Path) -> String {
    if is_demo(source) || is_url(source) {
        return source.to_owned();
    }
    let absolute: String = if Path::new(source).is_absolute() { source.to_owned() } else { absolute_source(source) };
    // Windows takes a name in any letter case, and the folder has its true one.
    let spelled = cfg!(windows).then(|| dunce::canonicalize(&absolute).ok()).flatten();
    let absolute = spelled.map_or(absolute, |path| source_of(&path));
    let relative: String = pathdiff::diff_paths(path_of(&absolute), folder).map_or(absolute, |path| source_of(&path));
    match relative.as_str() {
        name if name.is_empty() || is_demo(name) || is_url(name) => format!("./{relative}"),
        _ => relative.replace(std::path::MAIN_SEPARATOR, "/"),
    }
}
