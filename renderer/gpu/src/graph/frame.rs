//! All that one frame must keep until the GPU has run it.

use super::descriptors::Descriptors;
use super::staging::Staging;
use super::timers::Timers;
use crate::{Buffer, Gpu, GpuError, Image, Location, Pipeline, Sampler};

/// Uploads are cut into pieces of at most this, so that any chunk can take any piece.
pub(super) const UPLOAD_CHUNK_BYTES: usize = 2 << 20;
const UNIFORM_CHUNK_BYTES: usize = 256 << 10;
/// No device asks for more of a uniform block's offset.
const UNIFORM_ALIGNMENT: usize = 256;

#[expect(dead_code, reason = "each is only kept alive")]
pub(super) enum Held {
    Buffer(Buffer),
    Image(Image),
    Sampler(Sampler),
    Pipeline(Pipeline),
}

pub(super) struct Frame {
    pub number: u64,
    pub descriptors: Descriptors,
    pub uploads: Staging,
    pub uniforms: Staging,
    pub timers: Timers,
    pub held: Vec<Held>,
}

impl Frame {
    pub fn new(gpu: &Gpu, number: u64) -> Result<Self, GpuError> {
        Ok(Self {
            number,
            descriptors: Descriptors::new(gpu),
            uploads: Staging::new(gpu, Location::Host, UPLOAD_CHUNK_BYTES, 16)?,
            uniforms: Staging::new(gpu, Location::Shared, UNIFORM_CHUNK_BYTES, UNIFORM_ALIGNMENT)?,
            timers: Timers::new(gpu)?,
            held: Vec::new(),
        })
    }

    /// Makes it ready for other commands. Its last ones have finished, or were never recorded.
    pub fn restart(&mut self, number: u64) -> Result<(), GpuError> {
        self.number = number;
        self.uploads.reset();
        self.uniforms.reset();
        self.held.clear();
        self.descriptors.reset()
    }
}
