//! What lights a picture, and how finely it is sampled.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use vgeo_frame::ViewOptions;
use vgeo_measure::{MeasureError, open_environment};
use vgeo_scene::{Environment, source_of};

use super::values;

#[derive(Args, Default, PartialEq)]
pub struct LightArgs {
    /// Light the scene by an HDR or EXR panorama; `--set shade.panorama=on` shows it behind
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath, value_parser = values::path())]
    pub environment: Option<PathBuf>,
    /// Samples of each pixel, up to 256 [default: 1; in the editor, 16]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(ViewOptions::MAX_SAMPLES)))]
    pub samples: Option<u32>,
}

impl LightArgs {
    pub fn open(&self) -> Result<Option<Arc<Environment>>, MeasureError> {
        self.environment.as_deref().map(|path| open_environment(&source_of(path))).transpose()
    }
}
