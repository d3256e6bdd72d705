//! Opening scenes, and measuring what the renderer does with them: one implementation for the editor and the command.
//! `docs/measuring.md` describes the tools and their methods.

#![forbid(unsafe_code)]

mod audit;
mod bench;
mod capture;
mod command;
mod compare;
mod difference;
mod error;
mod explain;
mod export;
mod folder;
mod load;
mod measurement;
mod picture;
mod scene;
mod secrets;
mod stage;
mod stops;
mod summary;
mod surface;
mod sweep;
mod terrain;
mod tour;

pub use audit::{Audit, BoundCheck, TrueError};
pub use bench::{Bench, BenchReport, BenchRun, BenchScene};
pub use capture::{Capture, Captured, CapturedView, Replay, ReplayedShot, capture};
pub use command::render_command;
pub use compare::{Change, Comparison, Side, Step};
pub use difference::{Difference, heat};
pub use error::MeasureError;
pub use explain::{Chain, Decision, Explanation, Subject, explain};
pub use export::{ClusterOfInstance, MeshFormat, export_cut};
pub use folder::Folder;
pub use load::{DEMO_SCENE, Loaded, Progress, Watcher, is_scene, open_source};
pub use measurement::{Measurement, Stopwatch, Timing, drawn_cut};
pub use picture::{save_depth, save_png};
pub use scene::Scene;
pub use secrets::without_secrets;
pub use stage::{Pose, Shot, Stage};
pub use stops::standard_stops;
pub use summary::{summarise, summary_json};
pub use surface::cast_ray;
pub use sweep::{Cost, Sweep, SweepPoint, Variation};
pub use terrain::route_path;
pub use tour::{Route, Tour};
