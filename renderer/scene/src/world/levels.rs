//! Layers and overrides: setting them, and finding which one an object follows.

use std::collections::{BTreeMap, BTreeSet};

use super::{CustomBounds, Hold, Layer, Level, ModelId, Object, ObjectId, Overrides, Rules, SceneError};
use super::{UpdatePolicy, World};
use crate::Camera;

static NO_OVERRIDES: Overrides = Overrides {
    always_visible: None,
    never_unload: None,
    pinned: None,
    culling: None,
    streaming: None,
    protected: None,
    min_distance: None,
    max_distance: None,
    preload_degrees: None,
    bounds: None,
    visible_if: None,
};

impl World {
    /// The layers that have been set. An object may name any other, which then sets nothing.
    pub fn layers(&self) -> &BTreeMap<String, Layer> {
        &self.layers
    }

    /// Sets a layer, or with `None` forgets it, and gives back what it was.
    pub fn set_layer(&mut self, name: &str, layer: Option<Layer>) -> Result<Option<Layer>, SceneError> {
        super::error::require(!name.is_empty(), "name", "cannot be empty")?;
        let old: Option<Layer> = match layer {
            Some(layer) => layer.overrides.check().map(|()| self.layers.insert(name.to_owned(), layer))?,
            None => self.layers.remove(name),
        };
        self.refresh_where(|object| object.layer == name);
        Ok(old)
    }

    /// What the scene sets for all its objects.
    pub fn scene_overrides(&self) -> &Overrides {
        &self.scene_overrides
    }

    /// Sets the overrides that come after a layer's.
    pub fn set_scene_overrides(&mut self, overrides: Overrides) -> Result<(), SceneError> {
        overrides.check()?;
        self.scene_overrides = overrides;
        self.refresh_where(|_| true);
        Ok(())
    }

    /// What the application sets for all objects.
    pub fn global_overrides(&self) -> &Overrides {
        &self.global_overrides
    }

    /// Sets the overrides that come last.
    pub fn set_global_overrides(&mut self, overrides: Overrides) -> Result<(), SceneError> {
        overrides.check()?;
        self.global_overrides = overrides;
        self.refresh_where(|_| true);
        Ok(())
    }

    /// The value that an object follows for one override, and the level that sets it, as in
    /// `world.resolve(id, |overrides| overrides.pinned)`. `None` means that no level does.
    pub fn resolve<'a, T>(&'a self, id: ObjectId, field: impl Fn(&'a Overrides) -> Option<T>) -> Option<(T, Level)> {
        let levels = [Level::Object, Level::Layer, Level::Scene, Level::Global].into_iter();
        levels.zip(self.levels(self.object(id)?)).find_map(|(level, overrides)| Some((field(overrides)?, level)))
    }

    /// How an object is culled and streamed; the defaults where there is no such object.
    #[doc(hidden)]
    pub fn rules(&self, id: ObjectId) -> Rules {
        self.rules.get(id.index()).copied().unwrap_or_default()
    }

    /// The models whose pages must stay, by ascending id.
    #[doc(hidden)]
    pub fn held_models(&self) -> &[(ModelId, Hold)] {
        self.held_models.get_or_init(|| {
            // A model's stronger hold comes later, and replaces its weaker one.
            self.holds.keys().copied().collect::<BTreeMap<ModelId, Hold>>().into_iter().collect()
        })
    }

    /// Whether any object has a visibility callback.
    #[doc(hidden)]
    pub fn has_callbacks(&self) -> bool {
        !self.with_callback.is_empty()
    }

    /// Calls `each` with the objects whose callback refuses this camera, by ascending id.
    #[doc(hidden)]
    pub fn vetoed(&self, camera: &Camera, mut each: impl FnMut(ObjectId)) {
        for &id in &self.with_callback {
            let callback = self.resolve(id, |overrides| overrides.visible_if.as_ref());
            if callback.zip(self.object(id)).is_some_and(|((callback, _), object)| !callback.0(id, object, camera)) {
                each(id);
            }
        }
    }

    /// Sets how [`Self::needs_update`] answers for unseen objects.
    pub fn set_update_policy(&mut self, policy: UpdatePolicy) {
        self.update_policy = policy;
    }

    /// Whether the application should update an object on this tick, given whether any view saw it.
    /// An object that was seen, or is protected, always needs it.
    pub fn needs_update(&self, id: ObjectId, seen: bool, tick: u64) -> bool {
        let due: bool = match self.update_policy {
            UpdatePolicy::Always => true,
            UpdatePolicy::Every(ticks) => tick.wrapping_add(u64::from(id.0)).is_multiple_of(u64::from(ticks.get())),
            UpdatePolicy::Never => false,
        };
        seen || due || self.resolve(id, |overrides| overrides.protected).is_some_and(|(protected, _)| protected)
    }

    fn levels<'a>(&'a self, object: &'a Object) -> [&'a Overrides; 4] {
        let layer: &Overrides = self.layers.get(&object.layer).map_or(&NO_OVERRIDES, |layer| &layer.overrides);
        [&object.overrides, layer, &self.scene_overrides, &self.global_overrides]
    }

    fn refresh_where(&mut self, affected: impl Fn(&Object) -> bool) {
        self.change(|world| {
            for id in (0..world.object_slots()).map(ObjectId) {
                if world.object(id).is_some_and(&affected) {
                    world.refresh(id, false);
                }
            }
        });
    }

    /// Brings all that follows from an object up to date. Its instances stay as they are unless they must change.
    pub(super) fn refresh(&mut self, id: ObjectId, moved: bool) {
        let object: &Object = self.object(id).expect("the id was checked");
        let levels: [&Overrides; 4] = self.levels(object);
        let hidden: bool = object.hidden || self.layers.get(&object.layer).is_some_and(|layer| layer.hidden);
        let rules: Rules = Rules::resolve(object.category, hidden, &levels);
        let custom: Option<CustomBounds> = levels.iter().find_map(|level| level.bounds);
        let has_callback: bool = levels.iter().any(|level| level.visible_if.is_some());
        let moves: bool = object.model.is_some() && !object.motion.is_still();
        let model = object.model.and_then(|model| self.models[model.index()].as_ref());
        let root_clusters: u64 = model.map_or(0, |model| model.root_clusters * object.grid.copies() as u64);
        let hold: Option<(ModelId, Hold)> = object.model.zip(rules.hold());

        include(&mut self.with_callback, id, has_callback);
        include(&mut self.moving, id, moves);
        let (old_hold, old_root_clusters) = std::mem::replace(&mut self.entry_mut(id).counted, (hold, root_clusters));
        self.root_clusters = self.root_clusters - old_root_clusters + root_clusters;
        if hold != old_hold {
            self.exchange_hold(old_hold, hold);
        }
        let old: Rules = std::mem::replace(&mut self.rules[id.index()], rules);
        if old != rules {
            self.changed_objects.mark(id.0);
        }
        let entry = self.entries[id.index()].as_mut().expect("the id was checked");
        if moved || entry.custom.as_deref() != custom.as_ref() {
            entry.custom = custom.map(Box::new);
            self.place(id);
        } else if old != rules {
            entry.instances.iter().for_each(|&index| self.cells.touch(index));
        }
    }

    fn exchange_hold(&mut self, old: Option<(ModelId, Hold)>, new: Option<(ModelId, Hold)>) {
        if let Some(new) = new {
            *self.holds.entry(new).or_default() += 1;
        }
        if let Some(old) = old {
            self.holds.entry(old).and_modify(|count| *count -= 1);
            self.holds.retain(|_, count| *count > 0);
        }
        self.held_models.take();
    }
}

fn include(set: &mut BTreeSet<ObjectId>, id: ObjectId, member: bool) {
    if member {
        set.insert(id);
    } else {
        set.remove(&id);
    }
}
