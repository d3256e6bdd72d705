//! Cameras, instances, settings, scene files and the reference cut of vgeo. Nothing here needs Vulkan.

mod camera;
mod mode;
mod settings;

pub use camera::{Camera, CameraError, Projection};
pub use mode::Mode;
pub use settings::{Eviction, Kind, Lighting, Metric, RasterMode, Setting, SettingError, Settings, Traversal};
