//! Descriptor sets that last for one frame.

use ash::vk;

use crate::{Gpu, GpuError};

const SETS_IN_POOL: u32 = 128;
/// The most descriptors of each type that one pipeline binds.
const MOST_BOUND: [(vk::DescriptorType, u32); 4] = [
    (vk::DescriptorType::STORAGE_BUFFER, 16),
    (vk::DescriptorType::UNIFORM_BUFFER, 8),
    (vk::DescriptorType::STORAGE_IMAGE, 4),
    (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, 5),
];

pub(super) struct Descriptors {
    gpu: Gpu,
    pools: Vec<vk::DescriptorPool>,
    taken: u32,
}

impl Descriptors {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), pools: Vec::new(), taken: 0 }
    }

    pub fn take(&mut self, layout: vk::DescriptorSetLayout) -> Result<vk::DescriptorSet, GpuError> {
        let device: &ash::Device = &self.gpu.0.raw;
        let pool: usize = (self.taken / SETS_IN_POOL) as usize;
        if pool == self.pools.len() {
            let sizes =
                MOST_BOUND.map(|(ty, most)| vk::DescriptorPoolSize { ty, descriptor_count: SETS_IN_POOL * most });
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_IN_POOL).pool_sizes(&sizes);
            // SAFETY: all that `info` points to outlives the call.
            self.pools.push(unsafe { device.create_descriptor_pool(&info, None) }?);
            self.gpu.label(self.pools[pool], "frame descriptors");
        }
        self.taken += 1;
        let layouts: [vk::DescriptorSetLayout; 1] = [layout];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pools[pool]).set_layouts(&layouts);
        let mut set = vk::DescriptorSet::null();
        // SAFETY: the pool has room, and one set is asked for. ash's own wrapper would allocate a Vec on every call.
        unsafe { (device.fp_v1_0().allocate_descriptor_sets)(device.handle(), &info, &mut set) }.result()?;
        Ok(set)
    }

    /// Takes all the sets back, once their frame has finished.
    pub fn reset(&mut self) -> Result<(), GpuError> {
        self.taken = 0;
        // SAFETY: no command that uses these sets is still to run.
        let reset =
            |pool: &vk::DescriptorPool| unsafe { self.gpu.0.raw.reset_descriptor_pool(*pool, Default::default()) };
        Ok(self.pools.iter().try_for_each(reset)?)
    }
}

impl Drop for Descriptors {
    fn drop(&mut self) {
        for pool in &self.pools {
            // SAFETY: the owner waits for its frame before it drops this.
            unsafe { self.gpu.0.raw.destroy_descriptor_pool(*pool, None) };
        }
    }
}
