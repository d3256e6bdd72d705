//! Showing pictures in a window.

mod screen;
mod swapchain;
mod textures;

pub use screen::{Paint, Screen};
pub use textures::Upload;
