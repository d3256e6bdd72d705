//! Showing pictures in a window.

mod screen;
mod swapchain;
mod textures;
#[cfg(all(unix, not(target_vendor = "apple")))]
mod xcb;

pub use screen::{Paint, Screen};
pub use textures::Upload;
