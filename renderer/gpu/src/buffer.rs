//! Buffers and their memory.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use crate::barrier::History;
use crate::{Gpu, GpuError, lock};

/// Where a buffer lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// On the device, out of the host's sight.
    Device,
    /// In the host's memory, where the device copies from it or writes to it.
    Host,
}

/// A buffer for any use, whose contents start undefined. Clones share it.
#[derive(Clone)]
pub struct Buffer(pub(crate) Arc<Inner>);

pub(crate) struct Inner {
    gpu: Gpu,
    pub raw: vk::Buffer,
    pub address: vk::DeviceAddress,
    pub memory: Memory,
    size: u64,
    allocation: Mutex<Allocation>,
    pub history: Mutex<History>,
}

impl Buffer {
    /// Makes a buffer of at least `bytes`, rounded up to a multiple of 16.
    pub fn new(gpu: &Gpu, label: &'static str, bytes: u64, memory: Memory) -> Result<Self, GpuError> {
        let device = &gpu.0;
        let size: u64 = bytes.max(1).next_multiple_of(16);
        let full = || GpuError::OutOfMemory { what: label, bytes };
        if size > device.info.max_allocation_bytes || gpu.buffer_bytes() + size > device.memory_limit_bytes {
            return Err(full());
        }
        let usage: Usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::INDIRECT_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::SHADER_DEVICE_ADDRESS;
        // SAFETY: the size is not zero, and is within the device's limit.
        let raw = unsafe { device.raw.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None) }
            .map_err(|_| full())?;
        device.buffer_bytes.fetch_add(size, Ordering::Relaxed);
        // From here on, dropping `inner` undoes all that has been done.
        let mut inner = Inner {
            gpu: gpu.clone(),
            raw,
            address: 0,
            memory,
            size,
            allocation: Mutex::default(),
            history: Mutex::default(),
        };
        // SAFETY: the buffer is live.
        let mut requirements: vk::MemoryRequirements = unsafe { device.raw.get_buffer_memory_requirements(raw) };
        requirements.alignment = requirements.alignment.max(64);
        let request = AllocationCreateDesc {
            name: label,
            requirements,
            location: if memory == Memory::Device { MemoryLocation::GpuOnly } else { MemoryLocation::GpuToCpu },
            linear: true,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let allocation: Allocation = lock(&device.allocator).allocate(&request).map_err(|_| full())?;
        // SAFETY: the allocation meets the buffer's requirements, and is freed only with it.
        inner.address = unsafe {
            let (block, offset): (vk::DeviceMemory, u64) = (allocation.memory(), allocation.offset());
            inner.allocation = Mutex::new(allocation);
            device.raw.bind_buffer_memory(raw, block, offset)?;
            device.raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw))
        };
        gpu.label(raw, label);
        Ok(Self(Arc::new(inner)))
    }

    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// Lends the bytes of a [`Memory::Host`] buffer. They mean something once the frame that wrote them has finished.
    pub fn read<T>(&self, reader: impl FnOnce(&[u8]) -> T) -> T {
        reader(&lock(&self.0.allocation).mapped_slice().expect("only host buffers are read")[..self.0.size as usize])
    }

    pub(crate) fn write(&self, offset: u64, bytes: &[u8]) {
        let mut allocation = lock(&self.0.allocation);
        let mapped: &mut [u8] = allocation.mapped_slice_mut().expect("only host buffers are written");
        mapped[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        let device = &self.gpu.0;
        // SAFETY: each frame that used the buffer held it until the frame had finished.
        unsafe { device.raw.destroy_buffer(self.raw, None) };
        device.buffer_bytes.fetch_sub(self.size, Ordering::Relaxed);
        let _ = lock(&device.allocator).free(std::mem::take(&mut *lock(&self.allocation)));
    }
}
