//! Why a frame could not be drawn.

use thiserror::Error;
use vgeo_gpu::GpuError;
use vgeo_scene::{CameraError, SettingError};

/// Why a frame could not be drawn or read. A page that cannot be loaded is no error: see
/// [`Renderer::messages`](crate::Renderer::messages).
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The device failed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// A view's camera gives no picture.
    #[error(transparent)]
    Camera(#[from] CameraError),
    /// One of a view's settings is out of range.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// A view's picture is empty, or larger than the device can draw.
    #[error(
        "a picture cannot be {}x{}: on this device each side must be from 1 to {side} pixels, with at most {pixels} in all",
        size[0], size[1]
    )]
    Size {
        /// What was asked for.
        size: [u32; 2],
        /// The device's longest side.
        side: u32,
        /// The most pixels in one of its pictures.
        pixels: u64,
    },
    /// A view has too many section planes, or one with no direction.
    #[error("a view takes at most 8 section planes, each with a finite point and a normal that is not zero")]
    Sections,
    /// A view asks for no samples, or too many.
    #[error("a pixel takes from 1 to 256 samples, not {0}")]
    Samples(u32),
    /// The world has more of something than the renderer can index.
    #[error("the scene has too many {what} for one renderer, whose limit is {limit}")]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// The most that it takes.
        limit: u32,
    },
    /// The coarsest level of every instance does not fit a frame's lists.
    #[error(
        "the scene has too many root clusters: its instances have {count} between them, and a frame holds {limit}; \
         {worst} has the most, so use fewer copies of it, or join small meshes that share a material into one"
    )]
    TooManyRoots {
        /// Of all instances.
        count: u64,
        /// The most that a frame takes.
        limit: u32,
        /// The source of the object that has the most.
        worst: String,
    },
    /// A view cannot be drawn into its [`Target`](crate::Target).
    #[error("the view cannot be drawn into its target: {0}")]
    Target(String),
    /// A view was recorded that the last update was not given.
    #[error("the view must be updated before each time that it is recorded")]
    NotUpdated,
    /// The view has no frame of this renderer, or later frames of other views have replaced its pages.
    #[error("the view must be drawn again before it can be read")]
    NotDrawn,
    /// The view makes depth alone, or linear light for its target.
    #[error("the view has no picture to read")]
    NoPicture,
    /// Shaders given as source did not compile.
    #[error("{0}")]
    Shader(String),
}

impl RenderError {
    /// Whether the device is gone, so that nothing more can be drawn with it.
    pub fn is_device_lost(&self) -> bool {
        matches!(self, Self::Gpu(GpuError::DeviceLost))
    }
}
