//! The `vgeo` command as users run it, on the machine's Vulkan driver with validation on.

mod bad_input;
mod containers;
mod drawing;
mod manual;
mod mesh;
mod scenes;
mod server;
mod shared_data;
mod streaming;
mod support;
