//! The devices of a machine, what each lacks, and which is best.

use std::ffi::{CStr, FromBytesUntilNulError};

use ash::vk;

use crate::GpuError;
use crate::instance::Instance;

/// Storage buffers that one shader may bind.
const STORAGE_BUFFERS: u32 = 24;

/// A Vulkan device, and the properties that vgeo tunes itself by.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its place in the loader's list.
    pub index: usize,
    /// Its name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// `discrete`, `integrated`, `virtual`, `software` or `other`.
    pub kind: &'static str,
    /// What vgeo needs and it lacks; it is usable only if this is empty.
    pub missing: Vec<&'static str>,
    /// Whether it has 64-bit atomics on buffers, which the compute rasteriser needs.
    pub atomics_64: bool,
    /// Invocations that run in step.
    pub subgroup_size: u32,
    /// The most bytes of a buffer that a shader can bind.
    pub max_binding_bytes: u64,
    /// The most bytes in one allocation.
    pub max_allocation_bytes: u64,
    /// The most pixels on either side of a picture.
    pub max_picture_side: u32,
    pub(crate) raw: vk::PhysicalDevice,
    pub(crate) queue_family: u32,
    pub(crate) timestamp_ns: f32,
    pub(crate) timestamp_bits: u32,
    pub(crate) cache_id: [u8; vk::UUID_SIZE],
}

impl DeviceInfo {
    /// Whether it runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.kind == "software"
    }
}

/// The kinds of device, best first.
const KINDS: [(vk::PhysicalDeviceType, &str); 5] = [
    (vk::PhysicalDeviceType::DISCRETE_GPU, "discrete"),
    (vk::PhysicalDeviceType::INTEGRATED_GPU, "integrated"),
    (vk::PhysicalDeviceType::VIRTUAL_GPU, "virtual"),
    (vk::PhysicalDeviceType::OTHER, "other"),
    (vk::PhysicalDeviceType::CPU, "software"),
];

/// Lists this machine's Vulkan devices, usable or not.
pub fn devices() -> Result<Vec<DeviceInfo>, GpuError> {
    list(&Instance::new(false, None)?)
}

fn list(instance: &Instance) -> Result<Vec<DeviceInfo>, GpuError> {
    // SAFETY: the instance is live.
    match unsafe { instance.raw.enumerate_physical_devices() } {
        Ok(all) if !all.is_empty() => {
            Ok(all.into_iter().enumerate().map(|(i, raw)| describe(instance, i, raw)).collect())
        }
        _ => Err(GpuError::NoDriver),
    }
}

/// The best usable device, among those that `asked` matches by index or by part of the name.
pub(crate) fn choose(instance: &Instance, asked: Option<&str>) -> Result<DeviceInfo, GpuError> {
    let all: Vec<DeviceInfo> = list(instance)?;
    let matches = |device: &&DeviceInfo| match asked.map(|asked| (asked, asked.parse::<usize>())) {
        None => true,
        Some((_, Ok(index))) if index < all.len() || index < 10 => device.index == index,
        Some((name, _)) => device.name.to_lowercase().contains(&name.to_lowercase()),
    };
    let matching: Vec<&DeviceInfo> = all.iter().filter(matches).collect();
    if matching.is_empty() {
        let known: Vec<String> = all.iter().map(|device| format!("{} ({})", device.index, device.name)).collect();
        return Err(GpuError::NoSuchDevice { asked: asked.unwrap_or_default().to_owned(), known: known.join(", ") });
    }
    let usable = matching.iter().filter(|device| device.missing.is_empty());
    let best: Option<&&DeviceInfo> =
        usable.min_by_key(|device| KINDS.iter().position(|(_, kind)| *kind == device.kind));
    best.map(|device| (*device).clone()).ok_or_else(|| {
        let lacks = matching.iter().map(|device| format!("{} lacks {}", device.name, device.missing.join(", ")));
        GpuError::Unusable(lacks.collect::<Vec<String>>().join("; "))
    })
}

fn describe(instance: &Instance, index: usize, raw: vk::PhysicalDevice) -> DeviceInfo {
    let mut properties_11 = vk::PhysicalDeviceVulkan11Properties::default();
    let mut properties_12 = vk::PhysicalDeviceVulkan12Properties::default();
    let mut features_12 = vk::PhysicalDeviceVulkan12Features::default();
    // SAFETY: `raw` came from this instance, and the newer structures are asked only of a device that knows them.
    let (properties, features, families) = unsafe {
        let properties: vk::PhysicalDeviceProperties = instance.raw.get_physical_device_properties(raw);
        if properties.api_version >= vk::API_VERSION_1_2 {
            let chain = vk::PhysicalDeviceProperties2::default();
            instance.raw.get_physical_device_properties2(
                raw,
                &mut chain.push_next(&mut properties_11).push_next(&mut properties_12),
            );
            instance.raw.get_physical_device_features2(
                raw,
                &mut vk::PhysicalDeviceFeatures2::default().push_next(&mut features_12),
            );
        }
        (
            properties,
            instance.raw.get_physical_device_features(raw),
            instance.raw.get_physical_device_queue_family_properties(raw),
        )
    };
    let limits: vk::PhysicalDeviceLimits = properties.limits;
    let both: vk::QueueFlags = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
    let family: Option<usize> = families.iter().position(|family| family.queue_flags.contains(both));
    let needs: [(bool, &'static str); 6] = [
        (properties.api_version >= vk::API_VERSION_1_3, "Vulkan 1.3"),
        (family.is_some(), "a queue for graphics and compute"),
        (features.fragment_stores_and_atomics == vk::TRUE, "fragmentStoresAndAtomics"),
        (features_12.buffer_device_address == vk::TRUE, "bufferDeviceAddress"),
        (features_12.scalar_block_layout == vk::TRUE, "scalarBlockLayout"),
        (limits.max_per_stage_descriptor_storage_buffers >= STORAGE_BUFFERS, "24 storage buffers in a shader"),
    ];
    let text = |text: Result<&CStr, FromBytesUntilNulError>| text.unwrap_or_default().to_string_lossy().into_owned();
    DeviceInfo {
        index,
        name: text(properties.device_name_as_c_str()),
        driver: format!(
            "{} {}",
            text(properties_12.driver_name_as_c_str()),
            text(properties_12.driver_info_as_c_str())
        ),
        kind: KINDS.iter().find(|(kind, _)| *kind == properties.device_type).map_or("other", |(_, name)| name),
        missing: needs.into_iter().filter(|(met, _)| !met).map(|(_, need)| need).collect(),
        atomics_64: features.shader_int64 == vk::TRUE && features_12.shader_buffer_int64_atomics == vk::TRUE,
        subgroup_size: properties_11.subgroup_size,
        max_binding_bytes: limits.max_storage_buffer_range.into(),
        max_allocation_bytes: properties_11.max_memory_allocation_size,
        max_picture_side: limits.max_framebuffer_width.min(limits.max_framebuffer_height),
        raw,
        queue_family: family.unwrap_or(0) as u32,
        timestamp_ns: limits.timestamp_period,
        timestamp_bits: family.map_or(0, |family| families[family].timestamp_valid_bits),
        cache_id: properties.pipeline_cache_uuid,
    }
}
