//! The Vulkan instance, with validation if it is asked for.

use std::ffi::{c_char, c_void};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::{ext, khr, vk};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// Counts the validation layer's messages, which go to standard error.
    pub complaints: Arc<AtomicU32>,
}

impl Instance {
    pub fn new(extensions: &[*const c_char], validate: bool) -> Result<Self> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let mut extensions = extensions.to_vec();
        // SAFETY: the loader is kept as long as the instance.
        let entry = unsafe { ash::Entry::load() }?;
        // SAFETY: a query with no arguments.
        let known = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        if known.iter().any(|it| it.extension_name_as_c_str() == Ok(khr::portability_enumeration::NAME)) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        if validate {
            extensions.extend([ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()]);
            info = info.enabled_layer_names(&layers).push_next(&mut checks);
        }
        // SAFETY: all that `info` points to outlives the call.
        let raw = unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) }?;

        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type};
        let (debug, complaints) = (ext::debug_utils::Instance::new(&entry, &raw), Arc::<AtomicU32>::default());
        let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .user_data(Arc::as_ptr(&complaints).cast_mut().cast())
            .pfn_user_callback(Some(complain))
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .message_severity(Severity::WARNING | Severity::ERROR);
        // SAFETY: the counter outlives the messenger.
        let messenger = validate.then(|| unsafe { debug.create_debug_utils_messenger(&listener, None) }).transpose()?;
        Ok(Self { entry, raw, messenger, complaints })
    }
}

unsafe extern "system" fn complain(
    _severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _kind: vk::DebugUtilsMessageTypeFlagsEXT,
    message: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    complaints: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes a valid message, and the address that it was given.
    unsafe {
        eprintln!("{}", (*message).message_as_c_str().unwrap_or_default().to_string_lossy());
        (*complaints.cast::<AtomicU32>()).fetch_add(1, Ordering::Relaxed);
    }
    vk::FALSE
}

impl Drop for Instance {
    fn drop(&mut self) {
        let debug = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: the device and the surface hold the instance, so they are gone.
        unsafe {
            self.messenger.into_iter().for_each(|messenger| debug.destroy_debug_utils_messenger(messenger, None));
            self.raw.destroy_instance(None);
        }
    }
}
