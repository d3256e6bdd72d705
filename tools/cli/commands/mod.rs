//! One module for each command: its arguments, and a `run` that gives an [`Outcome`](crate::output::Outcome).

pub mod audit;
pub mod bench;
pub mod build;
pub mod capture;
pub mod compare;
pub mod completions;
pub mod devices;
pub mod edit;
pub mod explain;
pub mod export;
pub mod info;
pub mod parts;
pub mod profile;
pub mod render;
pub mod replay;
pub mod settings;
pub mod shaders;
pub mod sweep;
pub mod terrain;
pub mod tour;
pub mod validate;
