//! Cameras, instances, settings, scene files and the reference cut of vgeo. Nothing here needs Vulkan.

#![forbid(unsafe_code)]

mod camera;
mod choice;
mod defaults;
mod file;
mod foreshortening;
#[doc(hidden)]
pub mod frustum;
mod mode;
mod model;
mod motion;
mod path;
mod reference;
mod settings;
mod terrain;
mod world;

pub use camera::{Camera, CameraError, Projection};
pub use file::{SceneFile, SceneFileError};
/// The vector types of this interface.
pub use glam;
pub use mode::Mode;
pub use model::Model;
pub use motion::{Circuit, Motion, Spin};
pub use path::{CameraPath, NamedCamera, fly};
pub use settings::{
    DeviceTuning, Eviction, Kind, Lighting, Metric, RasterMode, Setting, SettingError, Settings, Traversal,
};
pub use terrain::{Survey, Terrain, TerrainPart, TerrainReport};
pub use world::{
    CustomBounds, Grid, Instance, Layer, Level, MAX_INSTANCES, ModelId, Object, ObjectId, Overrides, PartEdit,
    SceneError, Shown, UpdatePolicy, VisibilityCallback, World,
};
// For vgeo's own crates. They may change in any release.
#[doc(hidden)]
pub use {
    file::{DEMO, absolute_source, folder_of, is_demo, path_of, resolve_typed, source_of},
    file::{camera as read_camera, fields, nearest, text},
    foreshortening::Foreshortening,
    reference::{CutCluster, reference_cut},
    terrain::{HORIZON_BINS, Horizon, Origin, Site, Surroundings, TerrainSource, Tiling, Viewer},
    world::{BLOCK_INSTANCES, Block, Changes, Hold, Rules, TerrainParts, transformed, union},
};
