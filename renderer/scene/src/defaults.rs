//! The settings that a scene has until someone chooses others.

use crate::{Lighting, Object, Setting, Settings};

/// Three quarters of these hold all the tiles that `terrain.memory_mib` allows by default.
const TERRAIN_SLOTS: u32 = 8192;

impl Settings {
    /// The defaults of a scene of these objects. With a terrain among them it lies under the sun, and has more slots.
    pub fn defaults_for<'a>(objects: impl IntoIterator<Item = &'a Object>) -> Self {
        if objects.into_iter().any(|object| object.terrain.is_some()) {
            Self { shade_lighting: Lighting::Sun, stream_slots: TERRAIN_SLOTS, ..Self::default() }
        } else {
            Self::default()
        }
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
