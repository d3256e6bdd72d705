//! The renderer, on the real Vulkan driver with validation on.

mod cut;
mod materials;
mod models;
mod occlusion;
mod pressure;
mod raster;
mod rays;
mod rig;
mod shared_data;
mod streaming;
mod views;
mod world;
