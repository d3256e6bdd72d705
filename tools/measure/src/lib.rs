//! Opening, rendering, exporting and touring vgeo scenes: one implementation for the editor and the command.

#![forbid(unsafe_code)]

//FRAME mod command;
mod error;
mod export;
mod load;
//FRAME mod measurement;
mod picture;
mod scene;
mod stops;
mod summary;
mod surface;
//FRAME mod tour;

//FRAME pub use command::render_command;
pub use error::MeasureError;
pub use export::{ClusterOfInstance, MeshFormat, export_cut};
pub use load::{Loaded, Progress, Watcher, is_scene, open_source};
//FRAME pub use measurement::{Measurement, Timing, drawn_cut};
pub use picture::{save_depth, save_png};
pub use scene::Scene;
pub use stops::standard_stops;
pub use summary::{summarise, summary_json};
pub use surface::cast_ray;
//FRAME pub use tour::{Route, Tour};
