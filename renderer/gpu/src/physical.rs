//! The devices of a machine, what each lacks, and which is best.

use std::ffi::{CStr, FromBytesUntilNulError};

use ash::vk;

use crate::instance::Instance;
use crate::{Features, GpuError};

/// Storage buffers that one shader may bind.
const STORAGE_BUFFERS: u32 = 16;
pub(crate) const QUEUE_FLAGS: vk::QueueFlags =
    vk::QueueFlags::from_raw(vk::QueueFlags::GRAPHICS.as_raw() | vk::QueueFlags::COMPUTE.as_raw());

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
    /// Whether it has mesh shaders.
    pub mesh_shaders: bool,
    /// Whether it samples BC7.
    pub block_compression: bool,
    /// Whether its samplers are anisotropic with the derivatives that a shader gives, which lavapipe's ignore.
    pub anisotropy: bool,
    /// Invocations that run in step.
    pub subgroup_size: u32,
    /// The most bytes of a buffer that a shader can bind.
    pub max_binding_bytes: u64,
    /// The most bytes in one allocation.
    pub max_allocation_bytes: u64,
    /// The most pixels on either side of a picture.
    pub max_picture_side: u32,
    /// The most pixels on either side of a viewport. It is no less than a picture's.
    pub max_viewport_side: u32,
    /// The most workgroups in one draw of a mesh shader.
    pub max_mesh_workgroups: u32,
    /// Whether it is Mesa's software driver.
    pub is_lavapipe: bool,
    pub(crate) is_portability_subset: bool,
    pub(crate) has_swapchain: bool,
    pub(crate) has_statistics: bool,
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

    pub(crate) fn check(&self) -> Result<(), GpuError> {
        let lacks = || GpuError::Lacks { device: self.name.clone(), missing: self.missing.join(", ") };
        self.missing.is_empty().then_some(()).ok_or_else(lacks)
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
    // SAFETY: the instance is live, and each device is one of its own.
    let all: Vec<_> = unsafe {
        let found = instance.raw.enumerate_physical_devices().unwrap_or_default();
        found.into_iter().enumerate().map(|(index, raw)| describe(&instance.raw, index, raw)).collect()
    };
    if all.is_empty() { Err(GpuError::NoDriver) } else { Ok(all) }
}

/// The usable devices that `asked` matches by index or by part of the name, best first. There is at least one.
pub(crate) fn ranked(instance: &Instance, asked: Option<&str>) -> Result<Vec<DeviceInfo>, GpuError> {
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
    let mut usable: Vec<_> = matching.iter().copied().filter(|device| device.missing.is_empty()).cloned().collect();
    usable.sort_by_key(|device| KINDS.iter().position(|(_, kind)| *kind == device.kind));
    if usable.is_empty() {
        let lacks = matching.iter().filter_map(|device| device.check().err()).map(|lacks| lacks.to_string());
        return Err(GpuError::Unusable(lacks.collect::<Vec<_>>().join("; ")));
    }
    Ok(usable)
}

/// # Safety
/// The device is one of the instance's, which is of Vulkan 1.3 or later.
pub(crate) unsafe fn describe(instance: &ash::Instance, index: usize, raw: vk::PhysicalDevice) -> DeviceInfo {
    // SAFETY: as the caller promises.
    let (properties, families, extensions) = unsafe {
        (
            instance.get_physical_device_properties(raw),
            instance.get_physical_device_queue_family_properties(raw),
            instance.enumerate_device_extension_properties(raw).unwrap_or_default(),
        )
    };
    let has = |name: &CStr| extensions.iter().any(|known| known.extension_name_as_c_str() == Ok(name));
    let is_recent = properties.api_version >= vk::API_VERSION_1_3;
    let mut properties_11 = vk::PhysicalDeviceVulkan11Properties::default();
    let mut properties_12 = vk::PhysicalDeviceVulkan12Properties::default();
    let mut mesh_properties = vk::PhysicalDeviceMeshShaderPropertiesEXT::default();
    let mut features = Features::default();
    if is_recent {
        let mut all_properties =
            vk::PhysicalDeviceProperties2::default().push_next(&mut properties_11).push_next(&mut properties_12);
        let mut all_features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut features.vulkan_12)
            .push_next(&mut features.vulkan_13);
        if has(ash::ext::mesh_shader::NAME) {
            features.extensions.push(ash::ext::mesh_shader::NAME);
            all_properties = all_properties.push_next(&mut mesh_properties);
            all_features = all_features.push_next(&mut features.mesh_shader);
        }
        // SAFETY: the device knows each structure in the chains.
        unsafe {
            instance.get_physical_device_properties2(raw, &mut all_properties);
            instance.get_physical_device_features2(raw, &mut all_features);
        }
        features.core = all_features.features;
    }
    let limits = properties.limits;
    let family = families.iter().position(|family| family.queue_flags.contains(QUEUE_FLAGS));
    let operations = vk::SubgroupFeatureFlags::BALLOT | vk::SubgroupFeatureFlags::ARITHMETIC;
    let needs = [
        (family.is_some(), "a queue for graphics and compute"),
        (properties_11.subgroup_supported_operations.contains(operations), "subgroup ballots and arithmetic"),
        (limits.max_per_stage_descriptor_storage_buffers >= STORAGE_BUFFERS, "16 storage buffers in a shader"),
        (limits.max_compute_work_group_invocations >= 256, "workgroups of 256 invocations"),
    ];
    let unmet = needs.into_iter().filter_map(|(met, need)| (!met).then_some(need)).chain(features.missing());
    let text = |text: Result<&CStr, FromBytesUntilNulError>| text.unwrap_or_default().to_string_lossy().into_owned();
    let is_lavapipe = properties_12.driver_id == vk::DriverId::MESA_LLVMPIPE;
    DeviceInfo {
        index,
        name: text(properties.device_name_as_c_str()),
        driver: format!(
            "{} {}",
            text(properties_12.driver_name_as_c_str()),
            text(properties_12.driver_info_as_c_str())
        ),
        kind: KINDS.iter().find(|(kind, _)| *kind == properties.device_type).map_or("other", |(_, name)| name),
        missing: if is_recent { unmet.collect() } else { vec!["Vulkan 1.3"] },
        atomics_64: features.has_atomics_64(),
        mesh_shaders: features.has_mesh_shaders(),
        block_compression: features.core.texture_compression_bc == vk::TRUE,
        anisotropy: features.core.sampler_anisotropy == vk::TRUE && !is_lavapipe,
        subgroup_size: properties_11.subgroup_size,
        max_binding_bytes: limits.max_storage_buffer_range.into(),
        max_allocation_bytes: properties_11.max_memory_allocation_size,
        max_picture_side: limits
            .max_framebuffer_width
            .min(limits.max_framebuffer_height)
            .min(limits.max_image_dimension2_d),
        max_viewport_side: limits.max_viewport_dimensions[0].min(limits.max_viewport_dimensions[1]),
        max_mesh_workgroups: mesh_properties.max_mesh_work_group_total_count,
        is_lavapipe,
        is_portability_subset: has(ash::khr::portability_subset::NAME),
        has_swapchain: has(ash::khr::swapchain::NAME),
        has_statistics: has(ash::khr::pipeline_executable_properties::NAME),
        raw,
        queue_family: family.unwrap_or(0) as u32,
        timestamp_ns: limits.timestamp_period,
        timestamp_bits: family.map_or(0, |family| families[family].timestamp_valid_bits),
        cache_id: properties.pipeline_cache_uuid,
    }
}
