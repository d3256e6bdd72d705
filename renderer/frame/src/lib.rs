//! The vgeo renderer, for an engine to embed: give a [`Renderer`] a [`World`](vgeo_scene::World) and some [`View`]s.
//!
//! `docs/embedding.md` is the guide, and `examples/embed.rs` a whole program.

#![forbid(unsafe_code)]

mod error;
mod far;
mod faults;
mod feedback;
mod floor;
mod instances;
mod limits;
mod loader;
mod materials;
mod models;
mod options;
mod passes;
mod pipelines;
mod probe;
mod projector;
mod readback;
mod renderer;
mod report;
mod residency;
mod setup;
mod stock;
mod store;
mod targets;
mod textures;
mod tuning;
mod uniforms;
mod view;

pub use error::RenderError;
pub use options::{Section, ViewOptions};
#[doc(hidden)]
pub use probe::{Answer, Clearance, Facing, Occlusion, Question};
pub use readback::{DrawnCluster, Pick};
pub use renderer::{Renderer, Settled};
pub use report::{Counters, Report};
pub use residency::ResidentPage;
pub use view::View;
