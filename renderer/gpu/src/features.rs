//! The features and extensions that vgeo wants of a device.

use std::ffi::CStr;

use ash::vk;

use crate::{DeviceInfo, GpuError, physical};

/// Features and extensions of a device. A caller may add its own to those that [`Features::wanted`] gives.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Features {
    /// Of Vulkan 1.0.
    pub core: vk::PhysicalDeviceFeatures,
    /// Of Vulkan 1.2.
    pub vulkan_12: vk::PhysicalDeviceVulkan12Features<'static>,
    /// Of Vulkan 1.3.
    pub vulkan_13: vk::PhysicalDeviceVulkan13Features<'static>,
    /// Of `VK_EXT_mesh_shader`, if that is among the extensions.
    pub mesh_shader: vk::PhysicalDeviceMeshShaderFeaturesEXT<'static>,
    /// The device's extensions.
    pub extensions: Vec<&'static CStr>,
}

impl Features {
    /// What vgeo needs, and what else it would use that this device has. An error names what the device lacks.
    ///
    /// # Safety
    /// The instance was created for Vulkan 1.3 or later, and the physical device is one of its own.
    pub unsafe fn wanted(instance: &ash::Instance, physical_device: vk::PhysicalDevice) -> Result<Self, GpuError> {
        // SAFETY: as the caller promises.
        let info = unsafe { physical::describe(instance, 0, physical_device) };
        info.check().map(|()| Self::for_device(&info))
    }

    pub(crate) fn for_device(info: &DeviceInfo) -> Self {
        let extensions = [
            (info.mesh_shaders, ash::ext::mesh_shader::NAME),
            (info.is_portability_subset, ash::khr::portability_subset::NAME),
        ];
        Self {
            core: vk::PhysicalDeviceFeatures::default()
                .fragment_stores_and_atomics(true)
                .shader_int64(info.atomics_64)
                .texture_compression_bc(info.block_compression)
                .sampler_anisotropy(info.anisotropy),
            vulkan_12: vk::PhysicalDeviceVulkan12Features::default()
                .buffer_device_address(true)
                .scalar_block_layout(true)
                .shader_buffer_int64_atomics(info.atomics_64),
            vulkan_13: vk::PhysicalDeviceVulkan13Features::default()
                .synchronization2(true)
                .dynamic_rendering(true)
                .maintenance4(true),
            mesh_shader: vk::PhysicalDeviceMeshShaderFeaturesEXT::default().mesh_shader(info.mesh_shaders),
            extensions: extensions.into_iter().filter_map(|(has, name)| has.then_some(name)).collect(),
        }
    }

    /// Calls `create` with a description of a device that has these features and extensions, and no queue yet.
    pub fn with_create_info<T>(&self, create: impl FnOnce(vk::DeviceCreateInfo<'_>) -> T) -> T {
        let (mut vulkan_12, mut vulkan_13, mut mesh_shader) = (self.vulkan_12, self.vulkan_13, self.mesh_shader);
        let names: Vec<_> = self.extensions.iter().map(|name| name.as_ptr()).collect();
        let info = vk::DeviceCreateInfo::default()
            .enabled_features(&self.core)
            .enabled_extension_names(&names)
            .push_next(&mut vulkan_12)
            .push_next(&mut vulkan_13);
        create(if self.has_mesh_shaders() { info.push_next(&mut mesh_shader) } else { info })
    }

    /// The names of the features that vgeo needs and that are not among these.
    pub(crate) fn missing(&self) -> impl Iterator<Item = &'static str> {
        [
            (self.core.fragment_stores_and_atomics, "fragmentStoresAndAtomics"),
            (self.vulkan_12.buffer_device_address, "bufferDeviceAddress"),
            (self.vulkan_12.scalar_block_layout, "scalarBlockLayout"),
            (self.vulkan_13.synchronization2, "synchronization2"),
            (self.vulkan_13.dynamic_rendering, "dynamicRendering"),
            (self.vulkan_13.maintenance4, "maintenance4"),
        ]
        .into_iter()
        .filter_map(|(has, name)| (has == vk::FALSE).then_some(name))
    }

    pub(crate) fn has_atomics_64(&self) -> bool {
        self.core.shader_int64 == vk::TRUE && self.vulkan_12.shader_buffer_int64_atomics == vk::TRUE
    }

    pub(crate) fn has_mesh_shaders(&self) -> bool {
        self.extensions.contains(&ash::ext::mesh_shader::NAME) && self.mesh_shader.mesh_shader == vk::TRUE
    }
}
