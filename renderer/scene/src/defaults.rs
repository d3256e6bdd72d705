//! The settings that a scene has until someone chooses others.

use rustc_hash::FxHashSet;

use crate::{Lighting, Object, Setting, Settings};

/// Three quarters of these hold all the tiles that `terrain.memory_mib` allows by default.
const TERRAIN_SLOTS: u32 = 8192;
/// The pool grows by so many slots at a time, so that adding one file does not move it.
const ROOTS_STEP: u32 = 256;

impl Settings {
    /// The defaults of a scene of these objects. With a terrain among them it lies under the sun, and has more slots.
    /// So has one of many files, as the root of each takes a slot for good.
    pub fn defaults_for<'a>(objects: impl IntoIterator<Item = &'a Object>) -> Self {
        let (mut defaults, mut sources) = (Self::default(), FxHashSet::default());
        for object in objects {
            sources.insert(&object.source);
            if object.terrain.is_some() {
                (defaults.shade_lighting, defaults.stream_slots) = (Lighting::Sun, TERRAIN_SLOTS);
            }
        }
        let roots = sources.len() as u32 / ROOTS_STEP * ROOTS_STEP;
        Self { stream_slots: (defaults.stream_slots + roots).min(u16::MAX.into()), ..defaults }
    }

    /// The settings that someone has chosen: those in which these differ from their scene's `defaults`.
    pub fn chosen<'a>(&'a self, defaults: &'a Self) -> impl Iterator<Item = &'static Setting> + 'a {
        Self::TABLE.iter().filter(|setting| setting.get(self) != setting.get(defaults))
    }

    /// These settings, with those that were [chosen](Self::chosen) in `other` over its `defaults`.
    pub fn with_choices(mut self, other: &Self, defaults: &Self) -> Self {
        for setting in other.chosen(defaults) {
            // A value that is out of range is no choice.
            _ = self.set(setting.key, &setting.get(other));
        }
        self
    }
}
