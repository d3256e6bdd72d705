//! The parts of the inputs that a capture's pictures need.

use std::path::Path;
use std::sync::Arc;

use vgeo_container::Container;
use vgeo_frame::View;
use vgeo_scene::World;

use crate::{Folder, MeasureError, Stage};

#[derive(Default)]
pub(super) struct Bundle {}

pub(super) fn file_name(content_hash: u64) -> String {
    format!("{content_hash:016x}.vgeo-part")
}

pub(super) fn open(path: &Path) -> Result<Arc<Container>, MeasureError> {
    Ok(Arc::new(Container::open_path(path)?))
}

impl Bundle {
    pub fn add(&mut self, _: &mut Stage, _: &View) -> Result<(), MeasureError> {
        Err(MeasureError::Impossible("bundles are not written yet".into()))
    }

    pub fn write(&self, _: &World, _: &mut Folder) -> Result<(), MeasureError> {
        Ok(())
    }
}
