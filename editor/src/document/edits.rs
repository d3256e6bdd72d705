//! The edits that take more than setting a field.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DQuat, DVec3};
use vgeo_scene::{Camera, CameraPath, Grid, NamedCamera, Object, Overrides};

use super::{Document, Key, Sources};

/// One step of a gizmo's drag.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    Move(DVec3),
    Turn {
        about: DVec3,
        by: DQuat,
    },
    /// Along each object's own axes.
    Scale {
        about: DVec3,
        by: DVec3,
    },
}

impl Change {
    pub fn label(self) -> &'static str {
        match self {
            Self::Move(_) => "Move",
            Self::Turn { .. } => "Turn",
            Self::Scale { .. } => "Scale",
        }
    }

    pub fn apply(self, object: &mut Object) {
        match self {
            Self::Move(by) => object.position += by,
            Self::Turn { about, by } => {
                object.position = about + by * (object.position - about);
                object.rotation = (by * object.rotation).normalize();
            }
            Self::Scale { about, by } => {
                let rotation: DQuat = object.rotation.normalize();
                object.position = about + rotation * (by * (rotation.inverse() * (object.position - about)));
                object.scale *= by;
            }
        }
    }

    /// Scaling a camera moves its target along the line of sight.
    pub fn apply_to_camera(self, camera: &mut Camera) {
        match self {
            Self::Move(by) => (camera.eye, camera.target) = (camera.eye + by, camera.target + by),
            Self::Turn { by, .. } => camera.target = camera.eye + by * (camera.target - camera.eye),
            Self::Scale { by, .. } => {
                camera.target = camera.eye + (camera.target - camera.eye) * by.element_sum() / 3.0
            }
        }
    }
}

/// `wanted`, or if that is taken, its stem with the first number that is free.
pub fn unused_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem: &str =
        wanted.rsplit_once(' ').filter(|(_, end)| end.parse::<u32>().is_ok()).map_or(wanted, |(stem, _)| stem);
    let mut names = std::iter::once(wanted.to_owned()).chain((2_u64..).map(|number| format!("{stem} {number}")));
    names.find(|name| !is_taken(name)).expect("there are more numbers than names")
}

impl Document {
    pub fn each(&mut self, keys: &BTreeSet<Key>, mut change: impl FnMut(&mut Object)) {
        keys.iter().for_each(|&key| self.objects.get_mut(key).into_iter().for_each(&mut change));
    }

    /// Adds a copy of each object, `offset` from it.
    pub fn duplicate(&mut self, keys: &BTreeSet<Key>, offset: DVec3) {
        for &key in keys {
            if let Some(object) = self.objects.get(key).cloned() {
                let name: String = format!("{} copy", object.name.trim_end_matches(" copy")).trim_start().to_owned();
                self.objects.push(Object { name, position: object.position + offset, ..object });
            }
        }
    }

    /// Makes each object a floor of 3 by 3 copies that stand clear of each other.
    pub fn make_grid(&mut self, keys: &BTreeSet<Key>, sources: &Sources) {
        self.each(keys, |object| {
            object.grid = Grid::default();
            let size: DVec3 = sources.bounds(object, 0.0).map_or(DVec3::ONE, |[min, max]| max - min);
            object.grid = Grid { count: [3, 1, 3], spacing: size.max(DVec3::splat(size.max_element() / 4.0)) * 1.25 };
        });
    }

    pub fn add_camera(&mut self, name: &str, camera: Camera) -> String {
        let name: String = unused_name(name, |name| self.cameras.iter().any(|named| named.name == name));
        self.cameras.push(NamedCamera { name: name.clone(), camera });
        name
    }

    pub fn rename_camera(&mut self, index: usize, name: &str) {
        let Some(named) = self.cameras.get_mut(index) else { return };
        let old: String = std::mem::replace(&mut named.name, name.to_owned());
        let stops = self.paths.iter_mut().flat_map(|path| &mut path.cameras);
        stops.filter(|stop| **stop == old).for_each(|stop| name.clone_into(stop));
    }

    /// Also takes it out of every path, and removes those that are left empty.
    pub fn remove_camera(&mut self, name: &str) {
        self.cameras.retain(|named| named.name != name);
        self.paths.iter_mut().for_each(|path| path.cameras.retain(|stop| stop != name));
        self.paths.retain(|path| !path.cameras.is_empty());
    }

    pub fn add_path(&mut self, path: CameraPath) {
        let name: String = unused_name(&path.name, |name| self.paths.iter().any(|path| path.name == name));
        self.paths.push(CameraPath { name, ..path });
    }

    /// Renames a layer, or with `None` removes it. Its objects follow.
    pub fn rename_layer(&mut self, old: &str, new: Option<&str>) {
        if let (Some(layer), Some(new)) = (self.layers.remove(old), new) {
            self.layers.entry(new.to_owned()).or_insert(layer);
        }
        let members = self.objects.iter().filter(|(_, object)| object.layer == old).map(|(key, _)| key).collect();
        self.each(&members, |object| new.unwrap_or_default().clone_into(&mut object.layer));
    }

    /// Names what another document sets, and [`Self::append`] would leave as it is here.
    pub fn not_taken_from(&self, other: &Self) -> Vec<String> {
        let chosen = other.settings.chosen(&other.defaults);
        let settings = chosen.filter(|setting| setting.get(&self.settings) != setting.get(&other.settings));
        let overrides: bool = other.overrides != self.overrides && other.overrides != Overrides::default();
        let layers =
            other.layers.iter().filter(|(name, layer)| self.layers.get(*name).is_some_and(|own| own != *layer));
        (settings.map(|setting| setting.key.to_owned()))
            .chain(overrides.then(|| "scene overrides".to_owned()))
            .chain(layers.map(|(name, _)| format!("rules for the layer '{name}'")))
            .collect()
    }

    /// Takes in another document's objects, layers, cameras and paths. Nothing that is here already changes.
    pub fn append(&mut self, other: &Self) {
        other.objects.iter().for_each(|(_, object)| self.objects.push(object.clone()));
        for (name, layer) in &other.layers {
            self.layers.entry(name.clone()).or_insert_with(|| layer.clone());
        }
        let cameras = other.cameras.iter().map(|named| (&named.name, self.add_camera(&named.name, named.camera)));
        let renamed: BTreeMap<&String, String> = cameras.collect();
        for path in &other.paths {
            let cameras: Vec<String> = path.cameras.iter().filter_map(|name| renamed.get(name).cloned()).collect();
            self.add_path(CameraPath { cameras, ..path.clone() });
        }
    }
}
