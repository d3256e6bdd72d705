//! Memory for one buffer or image, counted against the device's limit.

use std::sync::atomic::Ordering;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use crate::{Gpu, GpuError, lock};

/// Where a buffer lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// On the device, out of the host's sight.
    Device,
    /// In the host's memory, where the device copies from it or writes to it.
    Host,
    /// As near to the device as the host can write, for what shaders read in place.
    Shared,
}

pub(crate) struct Memory {
    gpu: Gpu,
    pub allocation: Allocation,
}

pub(crate) struct Request {
    pub label: &'static str,
    pub requirements: vk::MemoryRequirements,
    pub location: Location,
    pub is_buffer: bool,
}

impl Memory {
    pub fn new(gpu: &Gpu, request: Request) -> Result<Self, GpuError> {
        let Request { label, requirements, location, is_buffer } = request;
        let full = || GpuError::OutOfMemory { what: label, bytes: requirements.size };
        if gpu.allocated_bytes() + requirements.size > gpu.0.memory_limit_bytes {
            return Err(full());
        }
        let description = AllocationCreateDesc {
            name: label,
            requirements,
            location: match location {
                Location::Device => MemoryLocation::GpuOnly,
                Location::Host => MemoryLocation::GpuToCpu,
                Location::Shared => MemoryLocation::CpuToGpu,
            },
            linear: is_buffer,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let allocation = lock(&gpu.0.allocator).allocate(&description).map_err(|_| full())?;
        gpu.0.allocated_bytes.fetch_add(allocation.size(), Ordering::Relaxed);
        gpu.0.allocations.fetch_add(1, Ordering::Relaxed);
        Ok(Self { gpu: gpu.clone(), allocation })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.gpu.0.allocated_bytes.fetch_sub(self.allocation.size(), Ordering::Relaxed);
        let _ = lock(&self.gpu.0.allocator).free(std::mem::take(&mut self.allocation));
    }
}
