//! The logical device, its one queue and its allocator.

use std::ffi::{CString, c_char};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use ash::ext::debug_utils;
use ash::vk;
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use raw_window_handle::RawDisplayHandle;

use crate::instance::Instance;
use crate::pipeline_cache::PipelineCache;
use crate::{DeviceInfo, GpuError, physical};

/// How to open a device. Start from the default.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GpuOptions {
    /// An index or part of a name, as `vgeo devices` lists them. Without it the best usable device is taken.
    pub device: Option<String>,
    /// Runs the validation layer, with synchronisation checks. `VGEO_VALIDATE=1` in the environment does the same.
    pub validate: bool,
    /// Leaves 64-bit atomics unused, as on a device that lacks them.
    #[doc(hidden)]
    pub without_atomics_64: bool,
    /// Takes a software device for a GPU, so that tests with no GPU reach the variants of the shaders that one gets.
    #[doc(hidden)]
    pub as_hardware: bool,
    /// Treats the device as full once this many bytes of buffers exist, to leave room for others.
    pub memory_limit_bytes: Option<u64>,
}

/// An open device. Clones share it, and it closes after the last object made from it.
#[derive(Clone)]
pub struct Gpu(pub(crate) Arc<Device>);

pub(crate) struct Device {
    pub raw: ash::Device,
    pub info: DeviceInfo,
    pub queue: Mutex<vk::Queue>,
    pub allocator: ManuallyDrop<Mutex<Allocator>>,
    pub pipeline_cache: PipelineCache,
    pub debug: Option<debug_utils::Device>,
    pub buffer_bytes: AtomicU64,
    pub memory_limit_bytes: u64,
    pub instance: Instance,
}

impl Gpu {
    /// Opens a device for drawing with no window.
    pub fn new(options: &GpuOptions) -> Result<Self, GpuError> {
        Self::open(options, None)
    }

    /// Opens a device that can also present to windows of a display.
    #[doc(hidden)]
    pub fn for_display(options: &GpuOptions, display: RawDisplayHandle) -> Result<Self, GpuError> {
        Self::open(options, Some(display))
    }

    fn open(options: &GpuOptions, display: Option<RawDisplayHandle>) -> Result<Self, GpuError> {
        let validate: bool = options.validate || std::env::var_os("VGEO_VALIDATE").is_some_and(|value| value == "1");
        let instance = Instance::new(validate, display)?;
        let mut info: DeviceInfo = physical::choose(&instance, options.device.as_deref())?;
        info.atomics_64 &= !options.without_atomics_64;
        if options.as_hardware && info.is_software() {
            info.kind = "virtual";
        }

        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(info.queue_family).queue_priorities(&[1.0])];
        let features =
            vk::PhysicalDeviceFeatures::default().fragment_stores_and_atomics(true).shader_int64(info.atomics_64);
        let mut features_12 = vk::PhysicalDeviceVulkan12Features::default()
            .buffer_device_address(true)
            .scalar_block_layout(true)
            .shader_buffer_int64_atomics(info.atomics_64);
        let mut features_13 = vk::PhysicalDeviceVulkan13Features::default()
            .synchronization2(true)
            .dynamic_rendering(true)
            .maintenance4(true);
        let extensions: Vec<*const c_char> = display.map(|_| ash::khr::swapchain::NAME.as_ptr()).into_iter().collect();
        let create = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&features)
            .enabled_extension_names(&extensions)
            .push_next(&mut features_12)
            .push_next(&mut features_13);
        // SAFETY: `choose` checked that the device has each feature, and the queue family.
        let (raw, queue) = unsafe {
            let raw: ash::Device = instance.raw.create_device(info.raw, &create, None)?;
            let queue: vk::Queue = raw.get_device_queue(info.queue_family, 0);
            (raw, queue)
        };
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.clone(),
            physical_device: info.raw,
            debug_settings: Default::default(),
            buffer_device_address: true,
            allocation_sizes: AllocationSizes::new(64 << 20, 16 << 20),
        })
        .map_err(|_| GpuError::Vulkan(vk::Result::ERROR_INITIALIZATION_FAILED))?;
        Ok(Self(Arc::new(Device {
            pipeline_cache: PipelineCache::load(&raw, &info)?,
            debug: instance.has_debug_utils.then(|| debug_utils::Device::new(&instance.raw, &raw)),
            queue: Mutex::new(queue),
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            buffer_bytes: AtomicU64::new(0),
            memory_limit_bytes: options.memory_limit_bytes.unwrap_or(u64::MAX),
            raw,
            info,
            instance,
        })))
    }

    /// The device's name and properties.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// Bytes in all the buffers that exist.
    pub fn buffer_bytes(&self) -> u64 {
        self.0.buffer_bytes.load(Ordering::Relaxed)
    }

    /// Every message of the validation layer so far. Each was also printed to standard error.
    pub fn validation_messages(&self) -> Vec<String> {
        self.0.instance.messages()
    }

    /// Names an object for validation messages and graphics debuggers.
    pub(crate) fn label(&self, handle: impl vk::Handle, label: &str) {
        if let (Some(debug), Ok(label)) = (&self.0.debug, CString::new(label)) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&label);
            // SAFETY: the caller has just made the object on this device. A missing name does no harm.
            let _ = unsafe { debug.set_debug_utils_object_name(&info) };
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: every object holds the device, and `Frames` waits for its work, so nothing is left or running.
        unsafe {
            self.pipeline_cache.save_and_destroy(&self.raw);
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}
