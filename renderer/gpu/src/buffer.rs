//! Buffers.

use std::sync::{Arc, Mutex};

use ash::vk::{self, BufferUsageFlags as Usage};

use crate::memory::{Memory, Request};
use crate::{Gpu, GpuError, Location, lock};

/// A buffer for any use, whose contents start undefined. Clones share it.
#[derive(Clone)]
pub struct Buffer(pub(crate) Arc<Inner>);

pub(crate) struct Inner {
    gpu: Gpu,
    pub raw: vk::Buffer,
    pub address: vk::DeviceAddress,
    size: u64,
    memory: Mutex<Option<Memory>>,
}

impl Buffer {
    /// Makes a buffer of at least `bytes`, rounded up to a multiple of 16.
    pub fn new(gpu: &Gpu, label: &'static str, bytes: u64, location: Location) -> Result<Self, GpuError> {
        let device = &gpu.0.raw;
        let size = bytes.max(1).next_multiple_of(16);
        let full = || GpuError::OutOfMemory { what: label, bytes };
        if size > gpu.info().max_allocation_bytes {
            return Err(full());
        }
        let usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::INDIRECT_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::SHADER_DEVICE_ADDRESS;
        // SAFETY: the size is not zero, and is within the device's limit.
        let raw = unsafe { device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None) }
            .map_err(|_| full())?;
        // From here on, dropping `inner` undoes all that has been done.
        let mut inner = Inner { gpu: gpu.clone(), raw, address: 0, size, memory: Mutex::default() };
        // SAFETY: the buffer is live.
        let mut requirements = unsafe { device.get_buffer_memory_requirements(raw) };
        requirements.alignment = requirements.alignment.max(64);
        let memory = Memory::new(gpu, Request { label, requirements, location, is_buffer: true })?;
        // SAFETY: the allocation meets the buffer's requirements, and is freed only with it.
        inner.address = unsafe {
            device.bind_buffer_memory(raw, memory.allocation.memory(), memory.allocation.offset())?;
            device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw))
        };
        inner.memory = Mutex::new(Some(memory));
        gpu.label(raw, label);
        Ok(Self(Arc::new(inner)))
    }

    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// Lends the bytes of a [`Location::Host`] buffer. They mean something once the frame that wrote them has finished.
    pub fn read<T>(&self, reader: impl FnOnce(&[u8]) -> T) -> T {
        let memory = lock(&self.0.memory);
        let mapped = memory.as_ref().and_then(|memory| memory.allocation.mapped_slice());
        reader(&mapped.expect("only host buffers are read")[..self.0.size as usize])
    }

    pub(crate) fn write(&self, offset: u64, bytes: &[u8]) {
        let mut memory = lock(&self.0.memory);
        let mapped = memory.as_mut().and_then(|memory| memory.allocation.mapped_slice_mut());
        mapped.expect("only mapped buffers are written")[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        // SAFETY: each frame that used the buffer held it until the frame had finished.
        unsafe { self.gpu.0.raw.destroy_buffer(self.raw, None) };
    }
}
