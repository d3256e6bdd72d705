//! Why a world refused a change.

use thiserror::Error;

use super::{MAX_INSTANCES, ModelId, ObjectId};

/// Why a change was refused. The world is then as it was.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum SceneError {
    /// A field holds something that cannot be drawn.
    #[error("'{key}' {rule}")]
    Value {
        /// The field, named as in the scene file.
        key: &'static str,
        /// What it must be.
        rule: &'static str,
    },
    /// The world would pass [`MAX_INSTANCES`].
    #[error("the scene would hold {0} instances, and the limit is {MAX_INSTANCES}")]
    TooManyInstances(u128),
    /// The object was removed, or belongs to another world.
    #[error("there is no object {}", .0.index())]
    NoObject(ObjectId),
    /// Another object has the id.
    #[error("object {} cannot be restored, as its id is not free", .0.index())]
    IdInUse(ObjectId),
    /// The model was removed, or belongs to another world.
    #[error("there is no model {}", .0.index())]
    NoModel(ModelId),
}

/// Refuses `key` for breaking `rule`, unless it `holds`.
pub(crate) fn require(holds: bool, key: &'static str, rule: &'static str) -> Result<(), SceneError> {
    if holds { Ok(()) } else { Err(SceneError::Value { key, rule }) }
}

/// Refuses a point that is NaN, infinite, or so far out that f64 no longer holds an eighth of a unit.
pub(crate) fn require_point(point: glam::DVec3, key: &'static str) -> Result<(), SceneError> {
    require(point.is_finite() && point.abs().max_element() <= 1e15, key, "must be within ±1e15, and not NaN")
}
