//! What the editor remembers from one run to the next.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vgeo_container::Location;
use vgeo_container::output::replace_private_file;

use super::folder::REMEMBERED;
use crate::panels::Pane;
use crate::ui::Layout;

const VERSION: u32 = 1;
const MOST_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WindowPlace {
    /// In logical pixels.
    pub size: [u16; 2],
    /// In the desktop's pixels, where the system tells it.
    pub position: Option<[i32; 2]>,
    pub maximised: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remembered {
    version: u32,
    pub window: Option<WindowPlace>,
    pub zoom: f32,
    pub layout: Layout,
    /// How many kinds of panel there were. Newer ones are missing from the layout, though nobody closed them.
    #[serde(default = "panes_at_first")]
    pub panes: usize,
    /// With the secrets of URLs, so that they open again. The file is for its owner alone.
    pub recent: Vec<String>,
}

fn panes_at_first() -> usize {
    Pane::Capture as usize + 1
}

impl Default for Remembered {
    fn default() -> Self {
        Self::new(None, 1.0, Layout::default(), &[])
    }
}

impl Remembered {
    pub fn new(window: Option<WindowPlace>, zoom: f32, layout: Layout, recent: &[Location]) -> Self {
        let recent = recent.iter().map(|input| input.expose_secrets().to_owned()).collect();
        Self { version: VERSION, window, zoom, layout, panes: Pane::ALL.len(), recent }
    }

    /// The defaults where nothing was kept. The error is a sentence that says why what was kept is of no use.
    pub fn read(state: &Path) -> Result<Self, String> {
        let path: PathBuf = state.join(REMEMBERED);
        let Ok(metadata) = path.metadata() else { return Ok(Self::default()) };
        let read = || -> Result<Self, Box<dyn std::error::Error>> {
            if !metadata.is_file() || metadata.len() > MOST_BYTES {
                return Err("it is not a small file".into());
            }
            let kept: Self = serde_json::from_slice(&std::fs::read(&path)?)?;
            if kept.version != VERSION {
                return Err(format!("it is of version {}", kept.version).into());
            }
            let is_sound: bool = kept.layout.is_sound() && (0.2..=5.0).contains(&kept.zoom);
            if is_sound { Ok(kept) } else { Err("its layout cannot be shown".into()) }
        };
        read().map_err(|cause| {
            format!("{}: the saved state cannot be read, so the defaults are used: {cause}", path.display())
        })
    }

    pub fn write(&self, state: &Path) -> io::Result<()> {
        std::fs::create_dir_all(state)?;
        replace_private_file(&state.join(REMEMBERED), |out| out.write_all(&serde_json::to_vec_pretty(self)?))
    }
}
