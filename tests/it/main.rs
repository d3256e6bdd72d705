//! The `vgeo` command as users run it, on the machine's Vulkan driver with validation on.

mod audit;
mod bad_input;
mod bench;
mod captures;
mod comparisons;
mod containers;
mod drawing;
mod drivers;
mod explain;
mod files;
mod manual;
mod mesh;
mod outputs;
mod planted;
mod privacy;
mod project;
mod scenes;
mod server;
mod shared_data;
mod streaming;
mod support;
mod terrain;
mod terrain_field;
mod version_1;
mod whole;
