//! Cameras, instances, settings, scene files and the reference cut of vgeo. Nothing here needs Vulkan.

#![forbid(unsafe_code)]

mod camera;
mod choice;
mod file;
#[doc(hidden)]
pub mod frustum;
mod mode;
mod motion;
mod path;
mod reference;
mod settings;
mod terrain;
mod world;

pub use camera::{Camera, CameraError, Projection};
pub use file::{DEMO, SceneFile, SceneFileError, absolute_source, is_demo, nearest, replace_file};
#[doc(hidden)]
pub use file::{camera as read_camera, fields, folder_of, resolve_typed};
pub use mode::Mode;
pub use motion::{Circuit, Motion, Spin};
pub use path::{CameraPath, NamedCamera, fly};
pub use reference::{CutCluster, reference_cut};
pub use settings::{Eviction, Kind, Lighting, Metric, RasterMode, Setting, SettingError, Settings, Traversal};
pub use terrain::{HORIZON_BINS, Horizon, Origin, Part, Survey, Terrain, TerrainReport, Tiling, Viewer, terrain_of};
pub use world::{
    BLOCK_INSTANCES, Block, Changes, CustomBounds, Grid, Hold, Instance, Layer, Level, MAX_INSTANCES, ModelId, Object,
    ObjectId, Overrides, Parts, Rules, SceneError, UpdatePolicy, VisibilityCallback, World, transformed, union,
};
