//! What can go wrong with a device.

use ash::vk;
use thiserror::Error;

const INSTALL: &str = "install your GPU's Vulkan driver, or on Debian and Ubuntu run \
                       `sudo apt install libvulkan1 mesa-vulkan-drivers`, which includes a software one";

/// Why the GPU could not do what was asked.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum GpuError {
    /// The Vulkan loader is not installed.
    #[error("the Vulkan loader was not found ({0}); {INSTALL}")]
    NoLoader(String),
    /// The loader found no driver, or no driver found a device.
    #[error("no Vulkan driver with a device was found; {INSTALL}")]
    NoDriver,
    /// Each device lacks something.
    #[error("no Vulkan device is usable: {0}; {INSTALL}")]
    Unusable(String),
    /// One device lacks something that vgeo needs, or was created without it.
    #[error("{device} lacks {missing}")]
    Lacks {
        /// Its name.
        device: String,
        /// The features, by Vulkan's names for them.
        missing: String,
    },
    /// vgeo cannot draw into an image of the caller's.
    #[error("the image cannot be used: {0}")]
    Image(&'static str),
    /// A shader that was given as source declares an input that its pass does not have.
    #[error("a shader takes `{0}`, which its pass does not give it")]
    NoSuchInput(&'static str),
    /// The device asked for does not exist.
    #[error("no Vulkan device matches '{asked}'; the devices are {known}")]
    NoSuchDevice {
        /// The index or name asked for.
        asked: String,
        /// Those that exist.
        known: String,
    },
    /// Validation was asked for and its layer is not installed.
    #[error("the Vulkan validation layer is not installed; on Debian and Ubuntu it is in vulkan-validationlayers")]
    NoValidationLayer,
    /// An allocation failed.
    #[error("the device is out of memory for {what} ({} MiB)", bytes.div_ceil(1 << 20))]
    OutOfMemory {
        /// The label of the object.
        what: &'static str,
        /// Its size.
        bytes: u64,
    },
    /// The device was reset or removed; nothing more can be drawn with it.
    #[error("the Vulkan device was lost")]
    DeviceLost,
    /// Any other failure of a Vulkan call.
    #[error("Vulkan failed: {0}")]
    Vulkan(vk::Result),
}

impl From<vk::Result> for GpuError {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Self::NoDriver,
            other => Self::Vulkan(other),
        }
    }
}
