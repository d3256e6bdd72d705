//! Showing pictures in a window.

mod screen;
mod swapchain;

pub use screen::Screen;
