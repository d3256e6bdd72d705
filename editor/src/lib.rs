//! The vgeo editor. `docs/editor.md` is its guide.
//!
//! The `vgeo` command starts it. The crate has no interface of its own, and what it exports may change in any release.

#![forbid(unsafe_code)]

mod action;
mod app;
mod command;
mod document;
mod files;
mod inspect;
mod measuring;
mod panels;
mod render;
mod state;
#[cfg(test)]
mod tests;
mod ui;
mod view;
mod viewing;
mod window;

use std::path::PathBuf;

use thiserror::Error;
use vgeo_gpu::{GpuError, GpuOptions};
use vgeo_scene::{SettingError, Settings};

/// What the editor starts with.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Launch {
    /// Containers, URLs, meshes, scenes or `demo`, opened as one scene. With none, the scene is empty; the
    /// `vgeo` command passes `demo:scene` then.
    pub inputs: Vec<String>,
    /// Which device draws.
    pub gpu: GpuOptions,
    /// A folder of GLSL to draw with, which is compiled again whenever it changes.
    pub shaders: Option<PathBuf>,
    /// Keys and values, set over those of the inputs.
    pub settings: Vec<(String, String)>,
    /// The samples of each pixel that a view gathers at rest; 16 by default.
    pub samples: Option<u32>,
    /// Where the layout, recent files and recovery files are kept. By default `$VGEO_STATE`, or `vgeo` in the user's
    /// state folder.
    pub state: Option<PathBuf>,
}

/// Why the editor could not start, or had to stop. It displays as one sentence.
#[derive(Debug, Error)]
#[non_exhaustive]
#[doc(hidden)]
pub enum EditorError {
    /// There is nowhere to open a window.
    #[error("there is no display to open the editor on ({0}); `vgeo render INPUT -o OUT.png` draws without one")]
    NoDisplay(String),
    /// No device can draw the window.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// A setting to start with was refused.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// The window could not go on. The sentence says why, and where the scene's recovery file is.
    #[error("{0}")]
    Stopped(String),
}

/// Opens the editor's window, and returns when it closes.
#[doc(hidden)]
pub fn run(launch: Launch) -> Result<(), EditorError> {
    launch.settings.iter().try_for_each(|(key, value)| Settings::default().set(key, value))?;
    window::run(launch)
}
