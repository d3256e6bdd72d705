//! The Vulkan layer of vgeo: device, memory, pipelines, barriers and timers. It knows nothing of geometry.
//!
//! An application needs only [`Gpu`]. The rest serves vgeo's other crates, is hidden here, and may change.

// Objects are counted handles. A `Recorder` keeps a handle to all that its commands touch until the GPU has run them,
// so dropping an object at any time is safe. Barriers follow from what each pipeline declares that it reads and writes.
#![allow(unsafe_code)]

mod barrier;
mod buffer;
mod descriptors;
mod device;
mod error;
mod frames;
mod instance;
mod physical;
mod pipeline;
mod pipeline_cache;
mod recorder;
#[cfg(feature = "window")]
mod screen;
mod staging;
#[cfg(feature = "window")]
mod swapchain;
mod timers;

pub use device::{Gpu, GpuOptions};
pub use error::GpuError;
pub use physical::{DeviceInfo, devices};
#[cfg(feature = "window")]
#[doc(hidden)]
pub use screen::Screen;
#[doc(hidden)]
pub use {
    buffer::{Buffer, Memory},
    frames::{FRAMES_IN_FLIGHT, Frames},
    pipeline::{Pipeline, Route, Use},
    recorder::{Groups, Recorder},
};

/// Locks a mutex whose contents stay valid even if a holder panicked.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
