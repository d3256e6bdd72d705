//! The settings that a scene has until someone chooses others, and choices that are kept under a name.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::{Lighting, Object, Setting, Settings};

/// Three quarters of these hold all the tiles that `terrain.memory_mib` allows by default.
const TERRAIN_SLOTS: u32 = 8192;
/// A view of terrain reaches to the horizon, and has a dozen shadow views where a model has two.
const TERRAIN_SHADOW_TEXEL: f32 = 3.0;
/// The pool grows by so many slots at a time, so that adding one file does not move it.
const ROOTS_STEP: u32 = 256;

/// The settings in which a preset differs from its scene's defaults, each with its value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Preset(pub(crate) BTreeMap<&'static str, String>);

impl Preset {
    /// What was [chosen](Settings::chosen) in some settings.
    pub fn of(settings: &Settings, defaults: &Settings) -> Self {
        Self(settings.chosen(defaults).map(|setting| (setting.key, setting.get(settings))).collect())
    }

    /// The defaults, with its values.
    pub fn over(&self, mut defaults: Settings) -> Settings {
        // A value that is out of range is no choice.
        self.0.iter().for_each(|(key, value)| _ = defaults.set(key, value));
        defaults
    }
}

impl Settings {
    /// The defaults of a scene of these objects. With a terrain among them it lies under the sun, has more slots and
    /// coarser shadows. A scene of many files has more slots too, as the root of each takes a slot for good.
    pub fn defaults_for<'a>(objects: impl IntoIterator<Item = &'a Object>) -> Self {
        let (mut defaults, mut sources) = (Self::default(), FxHashSet::default());
        for object in objects {
            sources.insert(&object.source);
            if object.terrain.is_some() {
                (defaults.shade_lighting, defaults.stream_slots) = (Lighting::Sun, TERRAIN_SLOTS);
                defaults.shadow_texel = TERRAIN_SHADOW_TEXEL;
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
    pub fn with_choices(self, other: &Self, defaults: &Self) -> Self {
        Preset::of(other, defaults).over(self)
    }
}
