//! The vgeo renderer, for an engine to embed: give a [`Renderer`] a [`World`](vgeo_scene::World) and some [`View`]s.
//!
//! `docs/embedding.md` is the guide. `examples/embed.rs` is a whole program with no device of its own, and
//! `examples/engine` one that has its own device, window and geometry.

#![forbid(unsafe_code)]

mod error;
mod renderer;

// Each of these uses only those above it.
mod scene;

mod streaming;

mod passes;

mod views;

pub use error::RenderError;
pub use renderer::{Renderer, Settled};
pub use streaming::residency::ResidentPage;
pub use streaming::textures::ResidentTile;
#[doc(hidden)]
pub use views::Covering;
pub use views::{
    Background, Counters, DepthTarget, DrawnCluster, Output, Pick, Picked, Report, Section, ShadowReport, Target, View,
    ViewOptions,
};
#[doc(hidden)]
pub use {
    passes::{CompiledKernel, compile_kernels},
    views::{Answer, Clearance, Facing, Occlusion, Question},
};
