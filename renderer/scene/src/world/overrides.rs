//! What objects, layers, the scene and the application may each set, and what comes of it.

use std::fmt;
use std::sync::Arc;

use glam::DVec3;

use super::error::{require, require_point};
use super::{Object, ObjectId, SceneError};
use crate::Camera;

/// Where an override is set. The first that sets one wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// On the object.
    Object,
    /// On its layer.
    Layer,
    /// For the scene, and saved with it.
    Scene,
    /// By the application, and not saved.
    Global,
}

/// What stands for each copy of an object when instances are culled, in its model's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CustomBounds {
    /// A ball.
    Sphere {
        /// Its centre.
        centre: DVec3,
        /// Its radius.
        radius: f64,
    },
    /// A box along the model's axes.
    Box {
        /// The least corner.
        min: DVec3,
        /// The greatest corner.
        max: DVec3,
    },
}

type Decide = dyn Fn(ObjectId, &Object, &Camera) -> bool + Send + Sync;

/// Says, for each view of each frame, whether an object may be drawn.
#[derive(Clone)]
pub struct VisibilityCallback(pub(super) Arc<Decide>);

impl VisibilityCallback {
    /// Wraps a function that returns false to leave the object out.
    pub fn new(visible: impl Fn(ObjectId, &Object, &Camera) -> bool + Send + Sync + 'static) -> Self {
        Self(Arc::new(visible))
    }
}

impl fmt::Debug for VisibilityCallback {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("VisibilityCallback")
    }
}

impl PartialEq for VisibilityCallback {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// What one [`Level`] sets. `None` leaves a matter to the next level.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    /// No test removes its instances; their clusters are still culled.
    pub always_visible: Option<bool>,
    /// Its pages stay once loaded.
    pub never_unload: Option<bool>,
    /// All its pages are loaded, and stay.
    pub pinned: Option<bool>,
    /// False switches every cull off for it.
    pub culling: Option<bool>,
    /// False keeps it from asking for pages.
    pub streaming: Option<bool>,
    /// It needs updating on every tick, seen or not.
    pub protected: Option<bool>,
    /// It is not drawn nearer than this.
    pub min_distance: Option<f32>,
    /// It is not drawn farther than this, which may be infinite.
    pub max_distance: Option<f32>,
    /// Stands for the setting `stream.preload`.
    pub preload_degrees: Option<f32>,
    /// Stands for the bounds of its geometry.
    pub bounds: Option<CustomBounds>,
    /// Asked whether it may be drawn. A scene file cannot hold one.
    pub visible_if: Option<VisibilityCallback>,
}

impl Overrides {
    /// Names the first field that is out of range.
    pub fn check(&self) -> Result<(), SceneError> {
        let least: f32 = self.min_distance.unwrap_or(0.0);
        let greatest: f32 = self.max_distance.unwrap_or(f32::INFINITY);
        require(least.is_finite() && least >= 0.0, "min_distance", "must be a finite number, 0 or more")?;
        require(greatest >= least, "max_distance", "must be a number, no less than 0 or than 'min_distance'")?;
        let preload: f32 = self.preload_degrees.unwrap_or(0.0);
        require((0.0..=90.0).contains(&preload), "preload", "must be from 0 to 90 degrees")?;
        match self.bounds {
            Some(CustomBounds::Sphere { centre, radius }) => {
                require_point(centre, "centre")?;
                require((0.0..=1e15).contains(&radius), "radius", "must be from 0 to 1e15")
            }
            Some(CustomBounds::Box { min, max }) => {
                require_point(min, "min")?;
                require_point(max, "max")?;
                require(min.cmple(max).all(), "max", "cannot be less than 'min' on any axis")
            }
            None => Ok(()),
        }
    }
}

/// What the objects that name a layer share.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layer {
    /// Hides them all.
    pub hidden: bool,
    /// Applies where an object sets nothing itself.
    pub overrides: Overrides,
}

/// How an object is culled and streamed, with every override resolved. The fields are those of [`Overrides`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    /// Its category bits.
    pub category: u32,
    /// It or its layer is hidden.
    pub hidden: bool,
    /// No test removes its instances.
    pub always_visible: bool,
    /// Whether it is culled at all.
    pub culling: bool,
    /// Whether it asks for pages.
    pub streaming: bool,
    /// Its pages stay once loaded.
    pub never_unload: bool,
    /// All its pages are loaded, and stay.
    pub pinned: bool,
    /// Its least distance.
    pub min_distance: f32,
    /// Its greatest distance; infinite by default.
    pub max_distance: f32,
    /// Its preload margin; `None` follows the setting.
    pub preload_degrees: Option<f32>,
}

impl Default for Rules {
    fn default() -> Self {
        Self::resolve(1, false, &[])
    }
}

impl Rules {
    pub(super) fn resolve(category: u32, hidden: bool, levels: &[&Overrides]) -> Self {
        Self {
            category,
            hidden,
            always_visible: levels.iter().find_map(|level| level.always_visible).unwrap_or(false),
            culling: levels.iter().find_map(|level| level.culling).unwrap_or(true),
            streaming: levels.iter().find_map(|level| level.streaming).unwrap_or(true),
            never_unload: levels.iter().find_map(|level| level.never_unload).unwrap_or(false),
            pinned: levels.iter().find_map(|level| level.pinned).unwrap_or(false),
            min_distance: levels.iter().find_map(|level| level.min_distance).unwrap_or(0.0),
            max_distance: levels.iter().find_map(|level| level.max_distance).unwrap_or(f32::INFINITY),
            preload_degrees: levels.iter().find_map(|level| level.preload_degrees),
        }
    }

    pub(super) fn hold(&self) -> Option<Hold> {
        if self.pinned { Some(Hold::Pinned) } else { self.never_unload.then_some(Hold::NeverUnload) }
    }

    pub(super) fn escapes_culling(&self) -> bool {
        self.always_visible || !self.culling
    }

    /// Whether a view of these categories draws it.
    pub fn is_shown(&self, categories: u32) -> bool {
        !self.hidden && (self.always_visible || self.category & categories != 0)
    }
}

/// Why a model's pages are not evicted. Its objects share its pages, so the strongest of their holds counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hold {
    /// Pages stay once a view has wanted them.
    NeverUnload,
    /// Every page is loaded, wanted or not.
    Pinned,
}

/// How often an application need update the objects that no view saw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpdatePolicy {
    /// On every tick.
    #[default]
    Always,
    /// Once in this many ticks, spread over the ticks by id.
    Every(std::num::NonZeroU32),
    /// Not until they are seen.
    Never,
}

impl UpdatePolicy {
    pub(super) fn is_due(self, id: ObjectId, tick: u64) -> bool {
        match self {
            Self::Always => true,
            Self::Every(ticks) => tick.wrapping_add(u64::from(id.0)).is_multiple_of(u64::from(ticks.get())),
            Self::Never => false,
        }
    }
}
