//! Opens any input as a [`Scene`]: containers, URLs, meshes, scene files and terrain.
//!
//! The crate also holds the measuring tools that the editor and the `vgeo` command share, which `docs/tuning.md` and
//! `docs/comparing.md` describe. Their interface is the command's. What this documentation hides may change in any release.

#![forbid(unsafe_code)]

mod audit;
mod bench;
mod capture;
mod command;
mod compare;
mod costs;
mod difference;
mod error;
mod explain;
mod export;
mod film;
mod folder;
mod gauges;
mod ground;
mod guard;
mod labels;
mod load;
mod measurement;
mod mosaic;
mod outline;
mod panorama;
mod picture;
mod pose;
mod profile;
mod progress;
mod scene;
mod sheet;
mod source;
mod stage;
mod stops;
mod summary;
mod sweep;
mod terrain;
mod tiles;
mod tour;

pub use error::MeasureError;
pub use panorama::open_environment;
pub use progress::{Progress, Watcher};
pub use scene::Scene;

#[doc(hidden)]
pub use {
    audit::{Alignment, Audit, BoundCheck, Deviation, PictureError, ShadowCheck, TrueError},
    bench::{Bench, BenchReport, BenchRun, BenchScene, EditTime},
    capture::{Capture, Captured, CapturedView, Replay, ReplayedShot, StoredCamera, capture},
    command::{compare_command, render_command},
    compare::{Change, Comparison, Side, Step},
    costs::{Column, CostMap, Costed, Costs, Example, save_costs, write_costs},
    difference::{Difference, heat},
    explain::{Chain, Decision, Explanation, Subject, explain},
    export::{ClusterOfInstance, MeshFormat, export_cut},
    film::{FILM, Reel, film},
    folder::Folder,
    ground::{Ground, Landing},
    guard::check_output,
    load::{Loaded, WAITING},
    measurement::{Measurement, OF_HISTORY, Stopwatch, Timing, drawn_cut},
    outline::{DrawingFormat, Outline, Outlines},
    panorama::{PANORAMA_EXTENSIONS, Panorama, is_panorama},
    picture::{save_depth, save_png},
    pose::Pose,
    profile::{Profile, Saving, Shares},
    progress::tell,
    scene::planes_of,
    source::{DEMO_SCENE, is_scene, is_toml, may_wait, open_source, preview_source},
    stage::{Shot, Stage},
    summary::{summarise, summary_json},
    sweep::{Cost, Sweep, SweepPoint, Variation},
    terrain::{recipe_of_plan, route_path},
    tiles::{Sewn, Tiles},
    tour::{Route, Tour},
    vgeo_builder::Allowed,
};
