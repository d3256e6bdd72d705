//! The logical device, its one queue and its allocator: vgeo's own, or the caller's.

use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use ash::ext::{debug_utils, mesh_shader};
use ash::khr::pipeline_executable_properties as executables;
use ash::vk;
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use crate::instance::Instance;
use crate::pipeline_cache::PipelineCache;
use crate::{DeviceInfo, Features, GpuError, lock, physical};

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
    /// Has the driver keep its statistics of each pipeline, if it can.
    #[doc(hidden)]
    pub statistics: bool,
    /// Treats the device as full once this many bytes of buffers and images exist, to leave room for others.
    pub memory_limit_bytes: Option<u64>,
}

/// A device that the caller has created, for [`Gpu::from_raw`].
pub struct RawDevice<'a> {
    /// An instance of Vulkan 1.3 or later.
    pub instance: &'a ash::Instance,
    /// What the device was created from.
    pub physical_device: vk::PhysicalDevice,
    /// The device.
    pub device: &'a ash::Device,
    /// What the device was created with.
    pub features: &'a Features,
    /// A queue for graphics and compute, to which every frame is submitted.
    pub queue: vk::Queue,
    /// The queue's family.
    pub queue_family: u32,
    /// An allocator with `buffer_device_address` on. Without one, vgeo makes its own.
    pub allocator: Option<Arc<Mutex<Allocator>>>,
}

/// An open device. Clones share it. One that vgeo created closes after the last object made from it.
#[derive(Clone)]
pub struct Gpu(pub(crate) Arc<Device>);

pub(crate) struct Device {
    pub raw: ash::Device,
    pub info: DeviceInfo,
    pub queue: Mutex<vk::Queue>,
    pub allocator: ManuallyDrop<Arc<Mutex<Allocator>>>,
    pub pipeline_cache: PipelineCache,
    pub debug: Option<debug_utils::Device>,
    pub mesh: Option<mesh_shader::Device>,
    pub statistics: Option<executables::Device>,
    pub allocated_bytes: AtomicU64,
    pub allocations: AtomicU64,
    pub memory_limit_bytes: u64,
    /// `None` if the device is the caller's.
    pub instance: Option<Arc<Instance>>,
}

impl GpuOptions {
    pub(crate) fn validates(&self) -> bool {
        self.validate || std::env::var_os("VGEO_VALIDATE").is_some_and(|value| value == "1")
    }
}

impl Gpu {
    /// Opens a device for drawing with no window.
    pub fn new(options: &GpuOptions) -> Result<Self, GpuError> {
        let instance = Arc::new(Instance::new(options.validates(), None)?);
        let info = physical::ranked(&instance, options.device.as_deref())?.remove(0);
        Self::open(instance, info, options, false)
    }

    /// Draws with the caller's device. An error names any feature that vgeo needs and that it was created without.
    ///
    /// vgeo uses the queue only in the calls that say that they submit or wait, and when a renderer is dropped with
    /// frames in flight.
    ///
    /// # Safety
    /// The description is true. The device outlives the result and all that is made from it. No other thread uses the
    /// queue while vgeo does.
    pub unsafe fn from_raw(raw: RawDevice<'_>) -> Result<Self, GpuError> {
        // SAFETY: as the caller promises.
        let (mut info, families) = unsafe {
            let families = raw.instance.get_physical_device_queue_family_properties(raw.physical_device);
            (physical::describe(raw.instance, 0, raw.physical_device), families)
        };
        info.check()?;
        let family =
            families.get(raw.queue_family as usize).filter(|it| it.queue_flags.contains(physical::QUEUE_FLAGS));
        info.missing
            .extend(raw.features.missing().chain(family.is_none().then_some("graphics or compute on this queue")));
        info.check()?;
        info.atomics_64 &= raw.features.has_atomics_64();
        info.mesh_shaders &= raw.features.has_mesh_shaders();
        info.block_compression &= raw.features.core.texture_compression_bc == vk::TRUE;
        info.anisotropy &= raw.features.core.sampler_anisotropy == vk::TRUE;
        (info.queue_family, info.timestamp_bits) = (raw.queue_family, family.map_or(0, |it| it.timestamp_valid_bits));
        Ok(Self(Arc::new(Device::new(raw, info)?)))
    }

    pub(crate) fn open(
        instance: Arc<Instance>,
        mut info: DeviceInfo,
        options: &GpuOptions,
        presents: bool,
    ) -> Result<Self, GpuError> {
        info.atomics_64 &= !options.without_atomics_64;
        let keeps_statistics = options.statistics && info.has_statistics;
        let mut features = Features::for_device(&info);
        features.extensions.extend(presents.then_some(ash::khr::swapchain::NAME));
        features.extensions.extend(keeps_statistics.then_some(executables::NAME));
        let device = features.with_create_info(|create| {
            let queues =
                [vk::DeviceQueueCreateInfo::default().queue_family_index(info.queue_family).queue_priorities(&[1.0])];
            let mut statistics =
                vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
            let create = create.queue_create_infos(&queues);
            let create = if keeps_statistics { create.push_next(&mut statistics) } else { create };
            // SAFETY: the device has each feature, and the queue family.
            unsafe { instance.raw.create_device(info.raw, &create, None) }
        })?;
        let raw = RawDevice {
            instance: &instance.raw,
            physical_device: info.raw,
            device: &device,
            features: &features,
            // SAFETY: the device was created with this queue.
            queue: unsafe { device.get_device_queue(info.queue_family, 0) },
            queue_family: info.queue_family,
            allocator: None,
        };
        let mut opened = Device::new(raw, info)?;
        opened.debug = instance.has_debug_utils.then(|| debug_utils::Device::new(&instance.raw, &device));
        opened.statistics = keeps_statistics.then(|| executables::Device::new(&instance.raw, &device));
        opened.memory_limit_bytes = options.memory_limit_bytes.unwrap_or(u64::MAX);
        opened.instance = Some(instance);
        Ok(Self(Arc::new(opened)))
    }

    /// The device's name and properties.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// Bytes in all of vgeo's buffers and images.
    pub fn allocated_bytes(&self) -> u64 {
        self.0.allocated_bytes.load(Ordering::Relaxed)
    }

    /// How many buffers and images vgeo has made.
    pub fn allocations(&self) -> u64 {
        self.0.allocations.load(Ordering::Relaxed)
    }

    /// Every message of the validation layer so far, on a device that vgeo created. Each went to standard error too.
    pub fn validation_messages(&self) -> Vec<String> {
        self.0.instance.as_ref().map_or_else(Vec::new, |instance| instance.messages())
    }

    /// Waits until the queue has run all that was submitted. A lost device runs nothing more, which is as good.
    pub(crate) fn wait_idle(&self) {
        // SAFETY: the lock guards the queue.
        let _ = unsafe { self.0.raw.queue_wait_idle(*lock(&self.0.queue)) };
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

impl Device {
    fn new(raw: RawDevice<'_>, info: DeviceInfo) -> Result<Self, GpuError> {
        let own_allocator = || {
            let allocator = Allocator::new(&AllocatorCreateDesc {
                instance: raw.instance.clone(),
                device: raw.device.clone(),
                physical_device: raw.physical_device,
                debug_settings: Default::default(),
                buffer_device_address: true,
                allocation_sizes: AllocationSizes::new(64 << 20, 16 << 20),
            });
            allocator.map(|it| Arc::new(Mutex::new(it))).map_err(|_| vk::Result::ERROR_INITIALIZATION_FAILED)
        };
        Ok(Self {
            allocator: ManuallyDrop::new(raw.allocator.clone().map_or_else(own_allocator, Ok)?),
            pipeline_cache: PipelineCache::load(raw.device, &info)?,
            debug: None,
            mesh: info.mesh_shaders.then(|| mesh_shader::Device::new(raw.instance, raw.device)),
            statistics: None,
            queue: Mutex::new(raw.queue),
            allocated_bytes: AtomicU64::new(0),
            allocations: AtomicU64::new(0),
            memory_limit_bytes: u64::MAX,
            raw: raw.device.clone(),
            info,
            instance: None,
        })
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: every object holds the device, and a graph waits for its frames, so nothing is left or running.
        unsafe {
            self.pipeline_cache.save_and_destroy(&self.raw);
            ManuallyDrop::drop(&mut self.allocator);
            if self.instance.is_some() {
                self.raw.destroy_device(None);
            }
        }
    }
}
