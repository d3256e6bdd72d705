//! The overrides that objects share, and the rules that each object is left with.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{LazyLock, OnceLock};

use super::changes::Marks;
use super::{Hold, Layer, Level, ModelId, Object, ObjectId, Overrides, Rules};

static NO_OVERRIDES: LazyLock<Overrides> = LazyLock::new(Overrides::default);

/// The levels above an object's own overrides.
#[derive(Default)]
pub(super) struct Levels {
    pub layers: BTreeMap<String, Layer>,
    pub scene: Overrides,
    pub global: Overrides,
}

impl Levels {
    /// The value that an object follows for one override, and the level that sets it.
    pub fn resolve<'a, T>(
        &'a self,
        object: &'a Object,
        field: impl Fn(&'a Overrides) -> Option<T>,
    ) -> Option<(T, Level)> {
        let levels = [Level::Object, Level::Layer, Level::Scene, Level::Global].into_iter();
        levels.zip(self.of(object)).find_map(|(level, overrides)| Some((field(overrides)?, level)))
    }

    pub fn rules(&self, object: &Object) -> Rules {
        let hidden = object.hidden || self.layers.get(&object.layer).is_some_and(|layer| layer.hidden);
        Rules::resolve(object.category, hidden, &self.of(object))
    }

    fn of<'a>(&'a self, object: &'a Object) -> [&'a Overrides; 4] {
        let layer = self.layers.get(&object.layer).map_or(&*NO_OVERRIDES, |layer| &layer.overrides);
        [&object.overrides, layer, &self.scene, &self.global]
    }
}

/// Each object's overrides, resolved, so that a frame need not go through the levels.
#[derive(Default)]
pub(super) struct RuleTable {
    /// By object.
    rules: Vec<Rules>,
    with_callback: BTreeSet<ObjectId>,
    holds: BTreeMap<ObjectId, (ModelId, Hold)>,
    held_models: OnceLock<Vec<(ModelId, Hold)>>,
    /// The objects that came or went, or whose rules changed.
    pub changed: Marks,
}

impl RuleTable {
    pub fn get(&self, id: ObjectId) -> Rules {
        self.rules.get(id.index()).copied().unwrap_or_default()
    }

    pub fn by_object(&self) -> &[Rules] {
        &self.rules
    }

    pub fn with_callback(&self) -> &BTreeSet<ObjectId> {
        &self.with_callback
    }

    /// By ascending id, each with the strongest hold of its objects.
    pub fn held_models(&self) -> &[(ModelId, Hold)] {
        self.held_models.get_or_init(|| {
            let mut strongest = BTreeMap::new();
            for &(model, hold) in self.holds.values() {
                strongest.entry(model).and_modify(|known: &mut Hold| *known = hold.max(*known)).or_insert(hold);
            }
            strongest.into_iter().collect()
        })
    }

    /// Resolves an object's overrides again, and says whether its rules changed. Only a `container` has pages to hold.
    pub fn update(&mut self, id: ObjectId, object: &Object, container: Option<ModelId>, levels: &Levels) -> bool {
        let rules = levels.rules(object);
        match levels.resolve(object, |overrides| overrides.visible_if.as_ref()) {
            Some(_) => self.with_callback.insert(id),
            None => self.with_callback.remove(&id),
        };
        self.set_hold(id, container.zip(rules.hold()));
        self.rules.resize(self.rules.len().max(id.index() + 1), Rules::default());
        let has_changed = std::mem::replace(&mut self.rules[id.index()], rules) != rules;
        if has_changed {
            self.changed.mark(id.0);
        }
        has_changed
    }

    pub fn remove(&mut self, id: ObjectId) {
        self.rules[id.index()] = Rules::default();
        self.with_callback.remove(&id);
        self.set_hold(id, None);
        self.changed.mark(id.0);
    }

    fn set_hold(&mut self, id: ObjectId, hold: Option<(ModelId, Hold)>) {
        let old = match hold {
            Some(hold) => self.holds.insert(id, hold),
            None => self.holds.remove(&id),
        };
        if old != hold {
            self.held_models.take();
        }
    }
}
