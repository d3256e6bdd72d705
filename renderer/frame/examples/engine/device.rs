//! The program's own device, queue and allocator, and how they are lent to vgeo.

use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use ash::vk;
use vgeo_gpu::gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use vgeo_gpu::{Features, Gpu, GpuError, RawDevice};

use super::instance::{Instance, Result};

pub struct Device {
    pub raw: ash::Device,
    pub physical: vk::PhysicalDevice,
    pub queue: vk::Queue,
    pub queue_family: u32,
    pub allocator: ManuallyDrop<Arc<Mutex<Allocator>>>,
    pub instance: Rc<Instance>,
    features: Features,
}

impl Device {
    /// Takes the first device that vgeo can use and that has a queue family which `suits`. `edit` adds the program's
    /// own features to those that vgeo wants.
    pub fn new(
        instance: Rc<Instance>,
        suits: impl Fn(vk::PhysicalDevice, u32) -> bool,
        edit: impl FnOnce(&mut Features),
    ) -> Result<Rc<Self>> {
        let consider = |physical| -> Result<_> {
            // SAFETY: the instance is of Vulkan 1.3, and has listed this device.
            let (features, families) = unsafe {
                let features = Features::wanted(&instance.raw, physical)?;
                (features, instance.raw.get_physical_device_queue_family_properties(physical))
            };
            let work = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
            let found = (0..).zip(families).find(|(nth, it)| it.queue_flags.contains(work) && suits(physical, *nth));
            Ok((physical, found.ok_or("no queue can both draw and present")?.0, features))
        };
        // SAFETY: the instance is live.
        let all = unsafe { instance.raw.enumerate_physical_devices() }?;
        let first = all.into_iter().map(consider).reduce(|first, next| first.or(next));
        let (physical, queue_family, mut features) = first.ok_or("there is no Vulkan device")??;
        edit(&mut features);

        let raw = features.with_create_info(|info| {
            let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0]);
            // SAFETY: the device has this family, and refuses a feature that it lacks.
            unsafe { instance.raw.create_device(physical, &info.queue_create_infos(&[queue]), None) }
        })?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.clone(),
            physical_device: physical,
            buffer_device_address: true,
            debug_settings: Default::default(),
            allocation_sizes: Default::default(),
        })?;
        let allocator = ManuallyDrop::new(Arc::new(Mutex::new(allocator)));
        // SAFETY: the device was created with this queue.
        let queue = unsafe { raw.get_device_queue(queue_family, 0) };
        Ok(Rc::new(Self { raw, physical, queue, queue_family, allocator, instance, features }))
    }

    /// # Safety
    /// The result, and all that is made from it, is dropped before the device.
    pub unsafe fn lend(&self) -> std::result::Result<Gpu, GpuError> {
        // SAFETY: this is how the device was created, and one thread uses its queue.
        unsafe {
            Gpu::from_raw(RawDevice {
                instance: &self.instance.raw,
                physical_device: self.physical,
                device: &self.raw,
                features: &self.features,
                queue: self.queue,
                queue_family: self.queue_family,
                allocator: Some(Arc::clone(&self.allocator)),
            })
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: each of the program's objects holds the device, and vgeo's have been dropped.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}
