//! The renderer, on the real Vulkan driver with validation on.

mod cut;
mod engine;
mod engine_rig;
mod engine_targets;
mod far;
mod frame;
mod land;
mod limits;
mod materials;
mod models;
mod occlusion;
mod pressure;
mod raster;
mod rays;
mod rig;
mod shared_data;
mod streaming;
mod terrain;
mod textures;
mod tiles;
mod variants;
mod views;
mod world;
