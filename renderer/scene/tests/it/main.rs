//! Worlds, scene files and paths, through the public interface.

mod annotations;
mod cells;
mod edits;
mod file;
mod models;
mod motion;
mod overrides;
mod queries;
mod world;
