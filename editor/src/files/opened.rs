//! Inputs, read and built, and ready to be shown.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec3;
use vgeo_measure::{MeasureError, Scene, is_scene};
use vgeo_scene::absolute_source;

use super::{Orphan, Stamp, Task};
use crate::document::{Document, Sources};

#[derive(Default)]
pub struct Opened {
    pub inputs: Vec<String>,
    pub file: Option<PathBuf>,
    /// Of `file`, from before it was read, so that a change made meanwhile is not taken for known.
    pub stamp: Option<Stamp>,
    pub document: Arc<Document>,
    pub sources: Sources,
    pub bounds: Option<[DVec3; 2]>,
    pub warnings: Vec<String>,
    /// The recovery file that it came from.
    pub orphan: Option<Arc<Orphan>>,
}

impl Opened {
    pub fn read(inputs: &[String], task: &Task) -> Result<Self, MeasureError> {
        let stamp: Option<Stamp> = match inputs {
            [only] if is_scene(only) => Stamp::of(Path::new(&absolute_source(only))),
            _ => None,
        };
        let scene: Scene = Scene::open(inputs, &|progress| task.hear(progress))?;
        let mut document: Document = scene.to_file().into();
        // A layer that objects only name has a row in the outliner too.
        for (_, object) in document.objects.iter().filter(|(_, object)| !object.layer.is_empty()) {
            if !document.layers.contains_key(&object.layer) {
                document.layers.insert(object.layer.clone(), Default::default());
            }
        }
        let sources: Sources = Sources::of_scene(&scene);
        let shown = document.objects.iter().filter(|(_, object)| !object.hidden && !document.hides_layer_of(object));
        Ok(Self {
            bounds: sources.bounds_of(shown, 0.0).or_else(|| sources.bounds_of(document.objects.iter(), 0.0)),
            inputs: inputs.iter().map(|input| absolute_source(input)).collect(),
            file: scene.file.clone(),
            stamp,
            document: Arc::new(document),
            sources,
            warnings: scene.warnings(),
            orphan: None,
        })
    }
}
