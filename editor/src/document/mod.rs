//! The scene as the user edits it: plain data, so that undoing, saving and drawing each take a copy of their own.

mod brush;
mod change;
mod edits;
mod history;
mod member;
mod objects;
mod placing;
mod sources;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3};
use vgeo_measure::Panorama;
use vgeo_scene::{Annotations, Model, Pin, Preset};
use vgeo_scene::{CameraPath, Layer, MAX_INSTANCES, NamedCamera, Object, Overrides, SceneError, SceneFile, Settings};

use crate::state::file_name;
pub use brush::{Brush, Tip, Touch};
pub use change::{Change, Snap};
pub use edits::unused_name;
pub use history::History;
pub use member::{Member, part_name};
pub use objects::{Key, Objects};
pub use placing::{Placed, Placement, Placing, Scatter, Standing};
pub use sources::{Sources, grid_step, nth_copy, part_transform};

/// All that a scene file keeps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub objects: Objects,
    pub layers: BTreeMap<String, Layer>,
    pub overrides: Overrides,
    pub panorama: Option<Panorama>,
    pub cameras: Vec<NamedCamera>,
    pub paths: Vec<CameraPath>,
    /// Its pins hold the keys of their objects.
    pub annotations: Annotations,
    pub settings: Settings,
    pub presets: BTreeMap<String, Preset>,
    /// What its settings are if nobody chooses any. They follow from its objects.
    pub defaults: Settings,
}

impl From<SceneFile> for Document {
    fn from(
        SceneFile { objects, layers, overrides, cameras, paths, annotations, settings, presets, .. }: SceneFile,
    ) -> Self {
        let defaults = Settings::defaults_for(&objects);
        Self {
            objects: objects.into_iter().collect(),
            layers,
            overrides,
            panorama: None,
            cameras,
            paths,
            annotations,
            settings,
            presets,
            defaults,
        }
    }
}

impl Document {
    pub fn to_file(&self) -> SceneFile {
        let Self { objects, layers, overrides, panorama, cameras, paths, settings, presets, .. } = self.clone();
        let environment = panorama.map(|it| it.source);
        let annotations = self.annotations.among(objects.iter().map(|(key, _)| key.0));
        let objects: Vec<Object> = objects.iter().map(|(_, object)| object.clone()).collect();
        SceneFile {
            objects,
            layers,
            overrides,
            environment,
            cameras,
            paths,
            annotations,
            settings,
            presets,
            ..SceneFile::default()
        }
    }

    /// After objects have come or gone: the settings that nobody chose take the defaults of what the scene now holds.
    pub fn follow_defaults(&mut self) {
        let defaults = Settings::defaults_for(self.objects.iter().map(|(_, object)| object));
        self.settings = defaults.with_choices(&self.settings, &self.defaults);
        self.defaults = defaults;
    }

    /// Whether both give the same picture from one camera under the same settings.
    pub fn has_same_world(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.panorama.as_ref().map(|panorama| &panorama.source));
        self.layers == other.layers
            && self.overrides == other.overrides
            && own == others
            && self.objects == other.objects
    }

    pub fn is_lit_by(&self, source: &str) -> bool {
        self.panorama.as_ref().is_some_and(|panorama| panorama.source == source)
    }

    pub fn hides_layer_of(&self, object: &Object) -> bool {
        self.layers.get(&object.layer).is_some_and(|layer| layer.hidden)
    }

    /// Whether its own overrides, its layer's or the scene's exempt it from the mask of categories.
    pub fn is_always_visible(&self, object: &Object) -> bool {
        let of_layer = || self.layers.get(&object.layer)?.overrides.always_visible;
        object.overrides.always_visible.or_else(of_layer).or(self.overrides.always_visible).unwrap_or(false)
    }

    /// Where a pin now is in the world.
    pub fn place_of(&self, pin: &Pin, sources: &Sources, seconds: f64) -> Option<DVec3> {
        Some(self.space_of(pin, sources, seconds)?.transform_point3(pin.at))
    }

    /// What takes a pin's space into the world.
    pub fn space_of(&self, pin: &Pin, sources: &Sources, seconds: f64) -> Option<DAffine3> {
        let object = self.objects.get(Key(pin.object))?;
        let container = sources.get(&object.source).and_then(Model::container).map(|it| &**it);
        Some(pin.world_from_model(object, container, seconds))
    }

    /// Says why an edit of `before` could not be drawn or saved.
    pub fn check(&self, before: &Self, sources: &Sources) -> Result<(), String> {
        self.check_world(before, sources).map_err(|error| error.to_string())?;
        self.check_locks(before)?;
        self.paths.iter().try_for_each(CameraPath::check).map_err(|error| error.to_string())?;
        check_names("preset", self.presets.keys().map(String::as_str))?;
        self.settings.check().map_err(|error| error.to_string())?;
        self.cameras.iter().try_for_each(|named| named.camera.check()).map_err(|error| error.to_string())?;
        check_names("camera", self.cameras.iter().map(|named| named.name.as_str()))?;
        check_names("path", self.paths.iter().map(|path| path.name.as_str()))?;
        check_names("layer", self.layers.keys().map(String::as_str))
    }

    fn check_locks(&self, before: &Self) -> Result<(), String> {
        let pose = |it: &Object| {
            let moved = it.parts.iter().filter(|part| part.offset != DVec3::ZERO || !part.rotation.is_near_identity());
            let parts: Vec<_> = moved.map(|part| (part.offset, part.rotation)).collect();
            (it.position, it.rotation, it.scale, it.grid, it.gaps.clone(), it.terrain, it.edits.clone(), parts)
        };
        let locked = self.objects.differences(&before.objects).filter_map(|key| Some((key, before.objects.get(key)?)));
        match locked
            .filter(|(_, old)| old.locked)
            .find(|&(key, old)| self.objects.get(key).map(pose) != Some(pose(old)))
        {
            Some((_, old)) => Err(format!("'{}' is locked", name_of(old))),
            None => Ok(()),
        }
    }

    fn check_world(&self, before: &Self, sources: &Sources) -> Result<(), SceneError> {
        self.overrides.check()?;
        self.annotations.check()?;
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

/// An object's name, or if it has none its file's.
pub fn name_of(object: &Object) -> Cow<'_, str> {
    if object.name.is_empty() { file_name(&object.source) } else { Cow::Borrowed(&object.name) }
}

fn check_names<'a>(kind: &str, mut names: impl Iterator<Item = &'a str>) -> Result<(), String> {
    let mut taken: BTreeSet<&str> = BTreeSet::new();
    match names.find(|name| name.is_empty() || !taken.insert(name)) {
        Some("") => Err(format!("a {kind} needs a name")),
        Some(name) => Err(format!("there is already a {kind} called '{name}'")),
        None => Ok(()),
    }
}
