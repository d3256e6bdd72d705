//! The edits that take more than setting a field.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3};
use vgeo_scene::{Camera, CameraPath, Grid, NamedCamera, Object, Overrides, Sections};

use super::{Document, Key, Member, Sources, grid_step, name_of};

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

    /// Their measurements go with them.
    pub fn remove_objects(&mut self, keys: &BTreeSet<Key>) {
        keys.iter().for_each(|&key| self.objects.remove(key));
        self.annotations.renumber(|index| (!keys.contains(&Key(index))).then_some(index));
    }

    /// Adds a copy of each object, `offset` from it.
    pub fn duplicate(&mut self, keys: &BTreeSet<Key>, offset: DVec3) {
        for &key in keys {
            if let Some(object) = self.objects.get(key).cloned() {
                let name: String = format!("{} copy", object.name.trim_end_matches(" copy")).trim_start().to_owned();
                self.objects.push(Object { name, position: object.position + offset, locked: false, ..object });
            }
        }
    }

    /// Makes each object a floor of 3 by 3 copies that stand clear of each other.
    pub fn make_grid(&mut self, keys: &BTreeSet<Key>, sources: &Sources) {
        self.each(keys, |object| {
            object.grid = Grid::default();
            object.gaps.clear();
            let size: DVec3 = sources.bounds(object, 0.0).map_or(DVec3::ONE, |[min, max]| max - min);
            object.grid = Grid { count: [3, 1, 3], spacing: size.max(DVec3::splat(size.max_element() / 4.0)) * 1.25 };
        });
    }

    /// Takes an instance's copy out of its grid, as an object of its own with what was pinned to it. Gives the instance's
    /// new name.
    pub fn detach(&mut self, member: Member) -> Member {
        let key = self.objects.next_key();
        let Some(grid) = self.objects.get_mut(member.key).filter(|object| object.copies() > 1) else { return member };
        let (step, name) = (grid_step(grid, member.copy), format!("{} #{}", name_of(grid), member.copy));
        let position = grid.position + grid.grid.offset(step);
        let alone = Object { name, position, grid: Grid::default(), gaps: BTreeSet::new(), ..grid.clone() };
        grid.gaps.insert(step);
        self.objects.push(alone);
        for pin in self.annotations.pins_mut().filter(|pin| (pin.object, pin.copy) == (member.key.0, step)) {
            (pin.object, pin.copy) = (key.0, [0; 3]);
        }
        Member { key, copy: 0, ..member }
    }

    /// Makes some objects larger as one, about a point. If they are all, the cameras and sections follow.
    pub fn enlarge(&mut self, keys: &BTreeSet<Key>, by: DAffine3) {
        let factor = by.matrix3.x_axis.x;
        self.each(keys, |object| {
            (object.position, object.scale) = (by.transform_point3(object.position), object.scale * factor);
            object.grid.spacing *= factor;
            object.motion.path.iter_mut().flat_map(|path| &mut path.points).for_each(|point| *point *= factor);
        });
        if keys.len() == self.objects.len() {
            self.cameras.iter_mut().for_each(|named| named.camera = named.camera.carried(by));
            let Sections { planes, clip_box } = &mut self.annotations.sections;
            let points = planes.iter_mut().map(|plane| &mut plane.point).chain(clip_box.iter_mut().flatten());
            points.for_each(|point| *point = by.transform_point3(*point));
        }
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
        for path in &mut self.paths {
            while let Some(stop) = path.cameras.iter().position(|stop| stop == name) {
                path.leave_out(stop);
            }
        }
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
        let is_lit_otherwise = !other.objects.is_empty()
            && self.panorama.as_ref().zip(other.panorama.as_ref()).is_some_and(|(own, new)| own != new);
        let overrides: bool = other.overrides != self.overrides && other.overrides != Overrides::default();
        let layers =
            other.layers.iter().filter(|(name, layer)| self.layers.get(*name).is_some_and(|own| own != *layer));
        let [own, new] = [self, other].map(|it| &it.annotations.sections);
        let is_cut_otherwise = own != new && ![own, new].contains(&&Sections::default());
        let units = self.annotations.unit.zip(other.annotations.unit);
        let presets = other.presets.iter().filter(|(name, new)| self.presets.get(*name).is_some_and(|own| own != *new));
        (settings.map(|setting| setting.key.to_owned()))
            .chain(is_lit_otherwise.then(|| "environment".to_owned()))
            .chain(is_cut_otherwise.then(|| "sections".to_owned()))
            .chain(units.filter(|(own, new)| own != new).map(|(_, new)| format!("unit ({})", new.symbol())))
            .chain(presets.map(|(name, _)| format!("preset '{name}'")))
            .chain(overrides.then(|| "scene overrides".to_owned()))
            .chain(layers.map(|(name, _)| format!("rules for the layer '{name}'")))
            .collect()
    }

    /// Takes in another document's objects, layers, presets, cameras, paths and annotations. Nothing that is here already
    /// changes, but that a panorama by itself takes the place of the environment.
    pub fn append(&mut self, other: &Self) {
        if other.panorama.is_some() && (self.panorama.is_none() || other.objects.is_empty()) {
            self.panorama.clone_from(&other.panorama);
        }
        let (first, annotations) =
            (self.objects.next_key().0, other.annotations.among(other.objects.iter().map(|(key, _)| key.0)));
        self.annotations.append(annotations, |nth| Some(first + nth));
        other.objects.iter().for_each(|(_, object)| self.objects.push(object.clone()));
        for (name, layer) in &other.layers {
            self.layers.entry(name.clone()).or_insert_with(|| layer.clone());
        }
        other.presets.iter().for_each(|(name, it)| _ = self.presets.entry(name.clone()).or_insert_with(|| it.clone()));
        let cameras = other.cameras.iter().map(|named| (&named.name, self.add_camera(&named.name, named.camera)));
        let renamed: BTreeMap<&String, String> = cameras.collect();
        for path in &other.paths {
            let cameras: Vec<String> = path.cameras.iter().filter_map(|name| renamed.get(name).cloned()).collect();
            self.add_path(CameraPath { cameras, ..path.clone() });
        }
    }
}
