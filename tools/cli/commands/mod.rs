//! One module for each command: its arguments, and a `run` that gives an [`Outcome`](crate::output::Outcome).

pub mod build;
pub mod completions;
pub mod devices;
pub mod edit;
//FRAME pub mod export;
pub mod info;
//FRAME pub mod render;
pub mod settings;
//FRAME pub mod tour;
pub mod validate;
