//! Host memory that carries one frame's uploads.

use crate::{Buffer, Gpu, GpuError, Memory};

/// Uploads are cut into pieces of at most this, so that any chunk can take any piece.
pub(crate) const CHUNK_BYTES: usize = 2 << 20;

#[derive(Default)]
pub(crate) struct Staging {
    chunks: Vec<Buffer>,
    current: usize,
    used: usize,
}

impl Staging {
    /// Copies a piece in, and says where it lies.
    pub fn put(&mut self, gpu: &Gpu, piece: &[u8]) -> Result<(&Buffer, u64), GpuError> {
        if self.used + piece.len() > CHUNK_BYTES {
            (self.current, self.used) = (self.current + 1, 0);
        }
        if self.current == self.chunks.len() {
            self.chunks.push(Buffer::new(gpu, "uploads", CHUNK_BYTES as u64, Memory::Host)?);
        }
        let offset: u64 = self.used as u64;
        self.chunks[self.current].write(offset, piece);
        self.used += piece.len().next_multiple_of(16);
        Ok((&self.chunks[self.current], offset))
    }

    /// Starts again once the frame has finished, keeping only the chunks that it needed.
    pub fn reset(&mut self) {
        self.chunks.truncate(self.current + 1);
        (self.current, self.used) = (0, 0);
    }
}
