//! Mapped memory that carries one frame's uploads or uniforms.

use crate::{Buffer, Gpu, GpuError, Location};

/// Enough for the default `stream.upload_mib`, so that no burst of streaming allocates what an earlier one did.
const KEPT_CHUNKS: usize = 17;

pub(super) struct Staging {
    location: Location,
    chunk_bytes: usize,
    alignment: usize,
    chunks: Vec<Buffer>,
    current: usize,
    used: usize,
}

impl Staging {
    /// It starts with a chunk, so that no ordinary frame allocates.
    pub fn new(gpu: &Gpu, location: Location, chunk_bytes: usize, alignment: usize) -> Result<Self, GpuError> {
        let chunks = vec![Buffer::new(gpu, "uploads", chunk_bytes as u64, location)?];
        Ok(Self { location, chunk_bytes, alignment, chunks, current: 0, used: 0 })
    }

    /// Sets aside room for at most a chunk, and says where it lies.
    pub fn take(&mut self, gpu: &Gpu, bytes: usize) -> Result<(&Buffer, u64), GpuError> {
        if self.used + bytes > self.chunk_bytes {
            (self.current, self.used) = (self.current + 1, 0);
        }
        if self.current == self.chunks.len() {
            self.chunks.push(Buffer::new(gpu, "uploads", self.chunk_bytes as u64, self.location)?);
        }
        let offset = self.used as u64;
        self.used += bytes.next_multiple_of(self.alignment);
        Ok((&self.chunks[self.current], offset))
    }

    /// Starts again once the frame has finished, and frees what only a rare upload needs.
    pub fn reset(&mut self) {
        self.chunks.truncate(KEPT_CHUNKS.max(self.current + 1));
        (self.current, self.used) = (0, 0);
    }
}
