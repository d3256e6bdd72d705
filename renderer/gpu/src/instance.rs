//! The Vulkan instance, and the validation messages that it hears.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Mutex;

use ash::ext::debug_utils;
use ash::vk;
use raw_window_handle::RawDisplayHandle;

use crate::{GpuError, lock};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

pub(crate) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    pub has_debug_utils: bool,
    messenger: Option<(debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// Boxed because the messenger holds its address.
    messages: Box<Mutex<Vec<String>>>,
}

impl Instance {
    pub fn new(validate: bool, display: Option<RawDisplayHandle>) -> Result<Self, GpuError> {
        // SAFETY: this loads the system's Vulkan loader, which is kept until the instance is destroyed.
        let entry: ash::Entry = unsafe { ash::Entry::load() }.map_err(|error| GpuError::NoLoader(error.to_string()))?;
        // SAFETY: a query with no arguments.
        let known: Vec<vk::ExtensionProperties> = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        let has = |name: &CStr| known.iter().any(|known| known.extension_name_as_c_str() == Ok(name));
        let has_debug_utils = has(debug_utils::NAME);

        let mut extensions: Vec<*const c_char> = Vec::new();
        extensions.extend(has_debug_utils.then_some(debug_utils::NAME.as_ptr()));
        if let Some(display) = display {
            for &needed in ash_window::enumerate_required_extensions(display)? {
                // SAFETY: it points to one of ash's names.
                let name = unsafe { CStr::from_ptr(needed) };
                if !has(name) {
                    let name = name.to_string_lossy();
                    return Err(GpuError::Unusable(format!("no driver has {name}, which a window needs")));
                }
                extensions.push(needed);
            }
        }
        let application = vk::ApplicationInfo::default().application_name(c"vgeo").api_version(vk::API_VERSION_1_3);
        let layers: [*const c_char; 1] = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        // The loader hides a driver such as MoltenVK from a program that does not ask for it.
        if has(ash::khr::portability_enumeration::NAME) {
            extensions.push(ash::khr::portability_enumeration::NAME.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        if validate {
            extensions.push(ash::ext::validation_features::NAME.as_ptr());
            info = info.enabled_layer_names(&layers).push_next(&mut features);
        }
        // SAFETY: all that `info` points to outlives the call.
        let raw: ash::Instance =
            match unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) } {
                Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => return Err(GpuError::NoValidationLayer),
                Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) => return Err(GpuError::NoDriver),
                result => result?,
            };
        let mut instance = Self { entry, raw, has_debug_utils, messenger: None, messages: Box::default() };
        if validate {
            instance.listen()?;
        }
        Ok(instance)
    }

    fn listen(&mut self) -> Result<(), GpuError> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type};
        let functions = debug_utils::Instance::new(&self.entry, &self.raw);
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(hear))
            .user_data(std::ptr::from_ref::<Mutex<Vec<String>>>(&self.messages).cast_mut().cast());
        // SAFETY: `messages` is boxed, and is dropped after the messenger.
        let messenger: vk::DebugUtilsMessengerEXT = unsafe { functions.create_debug_utils_messenger(&info, None) }?;
        self.messenger = Some((functions, messenger));
        Ok(())
    }

    pub fn messages(&self) -> Vec<String> {
        lock(&self.messages).clone()
    }
}

unsafe extern "system" fn hear(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the address that `listen` gave it.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Mutex<Vec<String>>>()) };
    let text: String = text.unwrap_or_default().to_string_lossy().into_owned();
    eprintln!("validation: {text}");
    lock(messages).push(text);
    vk::FALSE
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: every device made from this instance holds it, so all are gone.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
