//! Cameras, instances, settings, scene files and the reference cut of vgeo. Nothing here needs Vulkan.

#![forbid(unsafe_code)]

mod annotations;
mod camera;
mod choice;
mod defaults;
mod edits;
mod environment;
mod file;
mod foreshortening;
#[doc(hidden)]
pub mod frustum;
mod labels;
mod mode;
mod model;
mod motion;
mod path;
mod query;
mod reference;
mod settings;
#[doc(hidden)]
pub mod surface;
mod terrain;
mod unit;
mod world;

pub use annotations::{Annotations, Gauge, Note, Pin, Plane, Quantity, Sections};
pub use camera::{Camera, CameraError, Projection};
pub use defaults::Preset;
pub use edits::{Edits, Shape, Stroke, Voxel};
pub use environment::Environment;
pub use file::{SceneFile, SceneFileError};
/// The vector types of this interface.
pub use glam;
pub use mode::Mode;
pub use model::Model;
pub use motion::{Circuit, Motion, Spin};
pub use path::{CameraPath, Flight, NamedCamera, fly};
pub use query::{Hit, Query};
pub use settings::{
    DeviceTuning, Eviction, Kind, Lighting, Metric, RasterMode, Setting, SettingError, Settings, Traversal,
};
pub use terrain::{Survey, Terrain, TerrainPart, TerrainReport};
pub use unit::Unit;
pub use world::{
    CustomBounds, Grid, Instance, Layer, Level, MAX_INSTANCES, MaterialEdit, ModelId, Object, ObjectId, Overrides,
    PartEdit, SceneError, Shown, UpdatePolicy, VisibilityCallback, World,
};
// For vgeo's own crates. They may change in any release.
#[doc(hidden)]
pub use {
    edits::{BlockKind, CUBE},
    environment::{GLOSSY_MAPS, MATT_SIDE, MIRROR_SIDE, Texels},
    file::{DEMO, absolute_source, folder_of, is_demo, path_of, relative_source, resolve_typed, source_of},
    file::{camera as read_camera, fields, nearest, text},
    foreshortening::Foreshortening,
    labels::Label,
    reference::{CutCluster, reference_cut},
    terrain::{HORIZON_BINS, Horizon, Origin, Site, Surroundings, TerrainSource, Tiling, Viewer},
    unit::readable,
    world::{BLOCK_INSTANCES, Block, Changes, Hold, Rules, TerrainParts, transformed, union},
};
