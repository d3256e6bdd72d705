//! The scene as the user edits it: plain data, so that undoing, saving and drawing each take a copy of their own.

mod edits;
mod history;
mod objects;
mod sources;

use std::collections::{BTreeMap, BTreeSet};

use vgeo_scene::{CameraPath, Layer, MAX_INSTANCES, NamedCamera, Object, Overrides, SceneError, SceneFile, Settings};

pub use edits::{Change, unused_name};
pub use history::History;
pub use objects::{Key, Objects};
pub use sources::{Sources, part_transform};

/// All that a scene file keeps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub objects: Objects,
    pub layers: BTreeMap<String, Layer>,
    pub overrides: Overrides,
    pub cameras: Vec<NamedCamera>,
    pub paths: Vec<CameraPath>,
    pub settings: Settings,
    /// What its settings are if nobody chooses any. They follow from its objects.
    pub defaults: Settings,
}

impl From<SceneFile> for Document {
    fn from(SceneFile { objects, layers, overrides, cameras, paths, settings, .. }: SceneFile) -> Self {
        let defaults = Settings::defaults_for(&objects);
        Self { objects: objects.into_iter().collect(), layers, overrides, cameras, paths, settings, defaults }
    }
}

impl Document {
    pub fn to_file(&self) -> SceneFile {
        let Self { objects, layers, overrides, cameras, paths, settings, .. } = self.clone();
        let objects: Vec<Object> = objects.iter().map(|(_, object)| object.clone()).collect();
        SceneFile { objects, layers, overrides, cameras, paths, settings, ..SceneFile::default() }
    }

    /// After objects have come or gone: the settings that nobody chose take the defaults of what the scene now holds.
    pub fn follow_defaults(&mut self) {
        let defaults = Settings::defaults_for(self.objects.iter().map(|(_, object)| object));
        self.settings = defaults.with_choices(&self.settings, &self.defaults);
        self.defaults = defaults;
    }

    /// Whether both give the same picture from one camera under the same settings.
    pub fn has_same_world(&self, other: &Self) -> bool {
        self.layers == other.layers && self.overrides == other.overrides && self.objects == other.objects
    }

    pub fn hides_layer_of(&self, object: &Object) -> bool {
        self.layers.get(&object.layer).is_some_and(|layer| layer.hidden)
    }

    /// Says why an edit of `before` could not be drawn or saved.
    pub fn check(&self, before: &Self, sources: &Sources) -> Result<(), String> {
        self.check_world(before, sources).map_err(|error| error.to_string())?;
        self.settings.check().map_err(|error| error.to_string())?;
        self.cameras.iter().try_for_each(|named| named.camera.check()).map_err(|error| error.to_string())?;
        check_names("camera", self.cameras.iter().map(|named| named.name.as_str()))?;
        check_names("path", self.paths.iter().map(|path| path.name.as_str()))?;
        check_names("layer", self.layers.keys().map(String::as_str))
    }

    fn check_world(&self, before: &Self, sources: &Sources) -> Result<(), SceneError> {
        self.overrides.check()?;
        self.layers.values().try_for_each(|layer| layer.overrides.check())?;
        let mut grown: bool = false;
        for key in self.objects.differences(&before.objects) {
            let Some(object) = self.objects.get(key) else { continue };
            object.check()?;
            grown |= before.objects.get(key).is_none_or(|old| sources.instances(old) < sources.instances(object));
        }
        let total: u128 =
            if grown { self.objects.iter().map(|(_, object)| sources.instances(object)).sum() } else { 0 };
        if total > u128::from(MAX_INSTANCES) { Err(SceneError::TooManyInstances(total)) } else { Ok(()) }
    }
}

fn check_names<'a>(kind: &str, mut names: impl Iterator<Item = &'a str>) -> Result<(), String> {
    let mut taken: BTreeSet<&str> = BTreeSet::new();
    match names.find(|name| name.is_empty() || !taken.insert(name)) {
        Some("") => Err(format!("a {kind} needs a name")),
        Some(name) => Err(format!("there is already a {kind} called '{name}'")),
        None => Ok(()),
    }
}
