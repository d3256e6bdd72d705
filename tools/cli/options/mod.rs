//! Flags that several commands share, and the values that they take.

mod camera;
mod companions;
mod inputs;
mod light;
mod picture;
mod poses;
pub mod values;

pub use camera::CameraArgs;
pub use companions::CompanionArgs;
pub use inputs::Inputs;
pub use light::LightArgs;
pub use picture::PictureArgs;
pub use poses::PoseArgs;

/// The help for every command's inputs.
pub const INPUT: &str = "A container (a path or an http(s) URL), a mesh (glTF, GLB, OBJ, PLY, STL), a scene or terrain recipe (.toml), \
     an elevation raster (PNG, GeoTIFF), a .plan, a .vox, `demo`, `demo:island`, `demo:caves`, `demo:blocks` or `demo:scene`";

/// Frames that are timed where times are held against each other.
pub const TIMED_FRAMES: u32 = vgeo_measure::Timing::COMPARED_FRAMES;
