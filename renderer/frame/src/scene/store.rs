//! Buffers whose size follows what they must hold.

use bytemuck::Pod;
use vgeo_gpu::{Buffer, Gpu, GpuError, Graph, Location};

/// A buffer that exists only while something needs it.
#[derive(Default)]
pub(crate) struct Store(Option<Buffer>);

impl Store {
    pub fn get(&self) -> Option<&Buffer> {
        self.0.as_ref()
    }

    /// The buffer, where the caller has given it a size.
    pub fn buffer(&self) -> &Buffer {
        self.get().expect("the store was given a size")
    }

    /// Makes it this size, or nothing for 0. A change loses its contents.
    pub fn fit(&mut self, gpu: &Gpu, label: &'static str, bytes: u64, location: Location) -> Result<(), GpuError> {
        if self.get().map_or(0, Buffer::size) == bytes.next_multiple_of(16) {
            return Ok(());
        }
        self.0 = None;
        self.0 = (bytes > 0).then(|| Buffer::new(gpu, label, bytes, location)).transpose()?;
        Ok(())
    }

    /// Makes room for `count` elements, keeping those that it has. New ones are zero.
    pub fn reserve<T>(&mut self, graph: &mut Graph, label: &'static str, count: usize) -> Result<(), GpuError> {
        if self.get().is_some_and(|buffer| buffer.size() >= (count * size_of::<T>()) as u64) {
            return Ok(());
        }
        let larger = Buffer::new(graph.gpu(), label, (room_for(count) * size_of::<T>()) as u64, Location::Device)?;
        graph.fill(&larger, 0);
        if let Some(old) = self.get() {
            graph.copy((old, 0), (&larger, 0), old.size());
        }
        self.0 = Some(larger);
        Ok(())
    }

    /// Writes elements from index `first` on.
    pub fn write<T: Pod>(&self, graph: &mut Graph, first: usize, elements: &[T]) -> Result<(), GpuError> {
        graph.upload(self.buffer(), (first * size_of::<T>()) as u64, bytemuck::cast_slice(elements))
    }

    pub fn replace(&mut self, buffer: Buffer) {
        self.0 = Some(buffer);
    }
}

/// A count rounded up to one of four steps in each doubling, so that a growing table is seldom moved.
pub(crate) fn room_for(count: usize) -> usize {
    count.max(1).next_multiple_of((count.next_power_of_two() / 8).max(64))
}
