//! Opens any input as a [`Scene`]: containers, URLs, meshes, scene files and terrain.
//!
//! The crate also holds the measuring tools that the editor and the `vgeo` command share, which `docs/measuring.md`
//! describes. Their interface is the command's. What this documentation hides may change in any release.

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
mod guard;
mod load;
mod measurement;
mod mosaic;
mod picture;
mod progress;
mod scene;
mod source;
mod stage;
mod stops;
mod summary;
mod surface;
mod sweep;
mod terrain;
mod tiles;
mod tour;

pub use error::MeasureError;
pub use progress::{Progress, Watcher};
pub use scene::Scene;

#[doc(hidden)]
pub use {
    audit::{Audit, BoundCheck, PictureError, TrueError},
    bench::{Bench, BenchReport, BenchRun, BenchScene},
    capture::{Capture, Captured, CapturedView, Replay, ReplayedShot, capture},
    command::render_command,
    compare::{Change, Comparison, Side, Step},
    difference::{Difference, heat},
    explain::{Chain, Decision, Explanation, Subject, explain},
    export::{ClusterOfInstance, MeshFormat, export_cut},
    folder::Folder,
    guard::check_output,
    load::{Loaded, WAITING},
    measurement::{Measurement, Stopwatch, Timing, drawn_cut},
    picture::{save_depth, save_png},
    source::{DEMO_SCENE, is_scene, is_toml, may_wait, open_source, preview_source},
    stage::{Pose, Shot, Stage},
    summary::{summarise, summary_json},
    sweep::{Cost, Sweep, SweepPoint, Variation},
    terrain::route_path,
    tiles::{Sewn, Tiles},
    tour::{Route, Tour},
    vgeo_builder::Allowed,
};
