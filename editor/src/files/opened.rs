//! Inputs, read and built, and ready to be shown.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::DVec3;
use vgeo_container::Location;
use vgeo_frame::ViewOptions;
use vgeo_measure::{
    Capture, Loaded, MeasureError, Scene, Sewn, is_toml, may_wait, open_source, planes_of, preview_source,
};
use vgeo_scene::{Model, Plane, Sections, absolute_source, path_of};

use super::{Orphan, Stamp, Task};
use crate::document::{Document, Sources};
use crate::measuring::{OtherInput, Reopened};

/// A scene is shown once so many of its sources are open, or after so long once a few are.
const OPENED_AT_ONCE: usize = 64;
const PATIENCE: Duration = Duration::from_secs(2);
const OPENED_HOWEVER_SLOW: usize = 4;

#[derive(Default)]
pub struct Opened {
    pub inputs: Vec<Location>,
    pub file: Option<PathBuf>,
    /// Of `file`, from before it was read, so that a change made meanwhile is not taken for known.
    pub stamp: Option<Stamp>,
    pub document: Arc<Document>,
    pub sources: Sources,
    pub bounds: Option<[DVec3; 2]>,
    pub warnings: Vec<String>,
    /// The recovery file that it came from.
    pub orphan: Option<Arc<Orphan>>,
    /// The capture that it came from.
    pub capture: Option<Arc<Reopened>>,
}

impl Opened {
    /// Waits for every build.
    pub fn read(inputs: &[String], task: &Task) -> Result<Self, MeasureError> {
        Self::read_with(inputs, task, false)
    }

    /// Takes a preview of each large mesh that has yet to be built, and of many sources opens only the first.
    pub fn read_soon(inputs: &[String], task: &Task) -> Result<Self, MeasureError> {
        Self::read_with(inputs, task, true)
    }

    /// The same with its tiles sewn, for a scene that is not edited.
    pub fn sewn(mut self, task: &Task) -> Result<Self, MeasureError> {
        let Sewn { models, warnings } =
            self.sources.tiles(&self.document.objects).sew(&|progress| task.hear(progress))?;
        self.sources.set_sewn(models);
        self.warnings.extend(warnings);
        Ok(self)
    }

    fn read_with(inputs: &[String], task: &Task, hurries: bool) -> Result<Self, MeasureError> {
        let stamp: Option<Stamp> = match inputs {
            [only] if Capture::is_at(&path_of(only)) || path_of(only).is_dir() => {
                return Self::read_capture(inputs, task);
            }
            [only] if is_toml(only) => Stamp::of(&path_of(&absolute_source(only))),
            _ => None,
        };
        let (mut previews, began, mut count) = (Vec::new(), Instant::now(), 0);
        let open = |source: &str| {
            count += 1;
            let most = if began.elapsed() < PATIENCE { OPENED_AT_ONCE } else { OPENED_HOWEVER_SLOW };
            if hurries && count > most && may_wait(source) {
                return Ok(None);
            }
            let preview = if hurries { preview_source(source, &|progress| task.hear(progress))? } else { None };
            previews.extend(preview.as_ref().map(Model::content_hash));
            preview.map_or_else(|| open_source(source, &|progress| task.hear(progress)), Ok).map(Some)
        };
        let scene: Scene = Scene::of(Loaded::open_some(inputs, open)?)?;
        // A recipe is not the scene's own file, which saving may replace.
        Ok(Self { stamp: stamp.filter(|_| scene.file.is_some()), ..Self::of_scene(inputs, &scene, &previews) })
    }

    fn read_capture(inputs: &[String], task: &Task) -> Result<Self, MeasureError> {
        let Capture { mut scenes, views, is_comparison, was_moving, differences, .. } =
            Capture::open(&path_of(&inputs[0]), &|progress| task.hear(progress))?;
        scenes[0].settings = views[0].options.settings;
        cut_as(&mut scenes[0].annotations.sections, &views[0].options);
        let mut opened: Self = Self::of_scene(inputs, &scenes[0], &[]);
        let second: Option<Self> = scenes.get(1).map(|scene| Self::of_scene(inputs, scene, &[]));
        let other: Option<OtherInput> = second.filter(|it| !it.document.has_same_world(&opened.document)).map(|it| {
            let names: Vec<_> = it.sources.names().map(|name| Location::new(name).to_string()).collect();
            OtherInput::scene(names.join(", ").into(), it.document, it.sources)
        });
        let at_rest: &str =
            "This comparison was taken in motion. Its worst step is shown at rest, so its FLIP differs.";
        opened.warnings.extend(was_moving.then(|| at_rest.to_owned()));
        opened.warnings.extend(differences);
        let path: PathBuf = path_of(opened.inputs[0].public());
        opened.capture = Some(Arc::new(Reopened { path, views, is_comparison, other }));
        Ok(opened)
    }

    fn of_scene(inputs: &[String], scene: &Scene, previews: &[u64]) -> Self {
        let mut document = Document { panorama: scene.panorama(), ..scene.to_file().into() };
        // A layer that objects only name has a row in the outliner too.
        for (_, object) in document.objects.iter().filter(|(_, object)| !object.layer.is_empty()) {
            if !document.layers.contains_key(&object.layer) {
                document.layers.insert(object.layer.clone(), Default::default());
            }
        }
        let sources: Sources = Sources::of_scene(scene, previews);
        let shown = document.objects.iter().filter(|(_, object)| !object.hidden && !document.hides_layer_of(object));
        Self {
            bounds: sources.bounds_of(shown, 0.0).or_else(|| sources.bounds_of(document.objects.iter(), 0.0)),
            inputs: inputs.iter().map(|input| absolute_source(input).into()).collect(),
            file: scene.file.clone(),
            stamp: None,
            document: Arc::new(document),
            sources,
            warnings: scene.warnings(),
            orphan: None,
            capture: None,
        }
    }
}

/// Makes a scene's sections those of a captured view. A clip box that gave them stays a box.
pub fn cut_as(sections: &mut Sections, view: &ViewOptions) {
    if planes_of(sections) != view.sections {
        let planes = view.sections.iter().map(|it| Plane { point: it.point, normal: it.normal }).collect();
        *sections = Sections { planes, clip_box: None };
    }
}
