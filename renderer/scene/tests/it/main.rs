//! Worlds, scene files and paths, through the public interface.

mod cells;
mod file;
mod models;
mod motion;
mod overrides;
mod world;
