//! A document as it is drawn: with its sources, at one time, and as isolation leaves it.

use std::collections::BTreeSet;
use std::sync::Arc;

use vgeo_measure::{Loaded, MeasureError, Scene};
use vgeo_scene::{Object, SceneFile};

use crate::document::{Document, Key, Member, Sources};

/// What there is to draw.
#[derive(Clone, Default)]
pub struct Stage {
    pub document: Arc<Document>,
    pub sources: Sources,
    pub isolated: Option<Arc<BTreeSet<Key>>>,
    pub isolated_member: Option<Member>,
    pub seconds: f64,
}

impl Stage {
    /// One of the document's objects, as isolation leaves it.
    pub fn shown(&self, key: Key, object: &Object) -> Object {
        let alone = self.isolated_member.filter(|only| only.key == key);
        alone.and_then(|only| only.alone(&self.document, &self.sources)).unwrap_or_else(|| Object {
            hidden: self.isolated.as_ref().map_or(object.hidden, |shown| !shown.contains(&key)),
            ..object.clone()
        })
    }

    /// The document, with whatever isolation leaves out hidden.
    pub fn to_file(&self) -> SceneFile {
        let mut file: SceneFile = self.document.to_file();
        if self.isolated.is_some() {
            file.objects = self.document.objects.iter().map(|(key, object)| self.shown(key, object)).collect();
        }
        file
    }

    /// The same as a scene of its own, for a job that draws beside the view.
    pub fn to_scene(&self) -> Result<Scene, MeasureError> {
        let missing = |source: &str| self.sources.why_missing(source).unwrap_or(source).to_owned();
        let mut loaded =
            Loaded::of(self.to_file(), |source| self.sources.get(source).cloned().ok_or_else(|| missing(source)));
        loaded.panorama.clone_from(&self.document.panorama);
        let mut scene = Scene::of(loaded)?;
        scene.world.set_time(self.seconds);
        Ok(scene)
    }
}

impl PartialEq for Stage {
    fn eq(&self, other: &Self) -> bool {
        self.document.objects.is_same(&other.document.objects)
            && self.document.has_same_world(&other.document)
            && self.document.panorama == other.document.panorama
            && self.isolated_member == other.isolated_member
            && (&self.sources, &self.isolated, self.seconds) == (&other.sources, &other.isolated, other.seconds)
    }
}
