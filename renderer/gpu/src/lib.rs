//! The Vulkan layer of vgeo: device, memory, images, pipelines, barriers and timers. It knows nothing of geometry.
//!
//! An application needs only [`Gpu`]. One with a device of its own also needs [`Features`], [`Image`] and
//! [`CommandBuffer`]. The rest serves vgeo's other crates, is hidden here, and may change.

// Objects are counted handles. A `Graph` keeps a handle to all that its commands touch until it is told that the GPU
// has run them, so dropping an object at any time is safe. Barriers follow from what each pipeline declares.
#![allow(unsafe_code)]

mod buffer;
mod device;
mod error;
mod features;
mod graph;
mod image;
mod inputs;
mod instance;
mod memory;
mod physical;
mod pipeline;
mod pipeline_cache;
mod sampler;
mod submit;
mod window;

pub use device::{Gpu, GpuOptions, RawDevice};
pub use error::GpuError;
pub use features::Features;
pub use graph::{CommandBuffer, InFlight};
pub use image::{Image, RawImage};
pub use physical::{DeviceInfo, devices};
pub use {ash, gpu_allocator};
#[doc(hidden)]
pub use {
    buffer::Buffer,
    graph::{Attachments, Draw, Graph, Groups, Patch, Primitives, Recorded},
    inputs::{Access, Binding, Input, Inputs, MAX_ADDRESSES, MAX_PARAMETERS, MAX_VIEWS, Use},
    memory::Location,
    pipeline::{Pipeline, Program, ShaderStage, Statistic},
    sampler::Sampler,
    submit::{FRAMES_IN_FLIGHT, Submitter},
    window::{Paint, Screen, Upload},
};

/// Locks a mutex whose contents stay valid even if a holder panicked.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
