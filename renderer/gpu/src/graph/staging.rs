//! Mapped memory that carries one frame's uploads or uniforms.

use crate::{Buffer, Gpu, GpuError, Location};

pub(super) struct Staging {
    location: Location,
    chunk_bytes: usize,
    alignment: usize,
    chunks: Vec<Buffer>,
    current: usize,
    used: usize,
}

impl Staging {
    pub fn new(location: Location, chunk_bytes: usize, alignment: usize) -> Self {
        Self { location, chunk_bytes, alignment, chunks: Vec::new(), current: 0, used: 0 }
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

    /// Starts again once the frame has finished, keeping only the chunks that it needed.
    pub fn reset(&mut self) {
        self.chunks.truncate(self.current + 1);
        (self.current, self.used) = (0, 0);
    }
}
