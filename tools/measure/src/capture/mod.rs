//! Pictures saved with all that is needed to repeat them.

mod bundle;
mod open;
mod record;
mod replay;
mod sharing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use vgeo_builder::Allowed;
use vgeo_container::Location;
use vgeo_frame::ViewOptions;
use vgeo_scene::text::check_size;
use vgeo_scene::{Object, SceneFile, absolute_source, is_demo, path_of, resolve_typed, source_of};

pub use open::{Capture, CapturedView};
pub use record::StoredCamera;
pub use replay::{Replay, ReplayedShot};

use crate::panorama::write_bare;
use crate::picture::write_depth;
use crate::pose::require_poses;
use crate::progress::tell;
use crate::{Folder, MeasureError, Measurement, Pose, Scene, Shot, Stage, Watcher};
use bundle::Bundle;
use record::{Input, Record, StoredScene, StoredShot, StoredView};

/// One picture of a capture that has been written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Captured {
    /// Its pose's name.
    pub name: String,
    /// Its file in the folder.
    pub picture: String,
    /// Its counters and times.
    pub measurement: Measurement,
    /// Whether it shows nothing.
    pub empty: bool,
    /// What `vgeo render --json` prints of it.
    pub json: Value,
}

/// Draws `options` from each pose, once streaming has settled, and writes the pictures, their depths, the scene and a
/// record. With `bundle`, the folder also gets the pages and textures that they need, and replays without the inputs.
/// It then has no hidden source, and of the files that a mesh names only those that `bundle` allows.
pub fn capture(
    stage: &mut Stage,
    options: &ViewOptions,
    poses: &[Pose],
    bundle: Option<&Allowed>,
    mut folder: Folder,
    watcher: Watcher<'_>,
) -> Result<Vec<Captured>, MeasureError> {
    require_poses(poses)?;
    let mut smaller = if bundle.is_some() { sharing::without_hidden(stage, options)? } else { None };
    let (stage, options) = smaller.as_mut().map_or((stage, options), |(stage, options)| (stage, &*options));
    bundle.into_iter().try_for_each(|allowed| sharing::check(&stage.scene, allowed))?;
    let (mut writer, mut used): (Writer, Bundle) = Default::default();
    let mut captured: Vec<Captured> = Vec::new();
    for (nth, pose) in poses.iter().enumerate() {
        tell(watcher, "drawing", &pose.name, [nth, poses.len()])?;
        let options: ViewOptions = stage.go_to(pose, options);
        let (view, shot) = stage.shoot(&options)?;
        if bundle.is_some() {
            used.add(stage, &view);
        }
        let stem: String = if poses.len() == 1 { "picture".into() } else { file_stem(nth, &pose.name) };
        let picture: String = writer.add_shot(&mut folder, [&pose.name, &stem], (0, &stage.scene), &shot)?;
        let (empty, json): (bool, Value) = (shot.is_empty(), shot.json());
        captured.push(Captured { name: pose.name.clone(), picture, measurement: shot.measurement, empty, json });
    }
    used.write(&stage.scene.world, &mut folder)?;
    writer.add_scene(&mut folder, "scene.toml", &stage.scene, bundle.is_some())?;
    writer.finish(folder, None)?;
    Ok(captured)
}

/// A name that sorts in order, differs from the others, and is safe on any file system.
fn file_stem(nth: usize, name: &str) -> String {
    let number: String = format!("{nth:05}");
    let safe = name.chars().take(40).map(|letter| if letter.is_alphanumeric() { letter } else { '-' });
    if name == number { number } else { format!("{number}-{}", safe.collect::<String>()) }
}

fn hex(hash: u64) -> String {
    format!("{hash:016x}")
}

/// Of a scene file.
fn file_hash(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|it| it.is_file() && check_size(it.len(), SceneFile::MAX_MIB).is_ok())?;
    std::fs::read(path).ok().map(|bytes| hex(xxhash_rust::xxh3::xxh3_64(&bytes)))
}

/// Gathers a record while its files are written.
#[derive(Default)]
pub(crate) struct Writer {
    scenes: Vec<StoredScene>,
    shots: Vec<StoredShot>,
}

impl Writer {
    /// `scene` comes with its place in the order of [`Self::add_scene`]. Gives the name of the picture's file.
    pub fn add_shot(
        &mut self,
        folder: &mut Folder,
        [name, stem]: [&str; 2],
        (scene, drawn): (usize, &Scene),
        shot: &Shot,
    ) -> Result<String, MeasureError> {
        let (picture, depth): (String, String) = (format!("{stem}.png"), format!("{stem}.exr"));
        folder.write_png(&picture, shot.options.size, &shot.picture)?;
        folder.write(&depth, |out| write_depth(out, shot.options.size, shot.depth.clone()))?;
        let mut report = shot.json().as_object().cloned().unwrap_or_default();
        report.retain(|key, _| key != "camera" && key != "size");
        let (name, time, view) = (name.to_owned(), shot.seconds, StoredView::new(&shot.options, &drawn.world));
        self.shots.push(StoredShot { name, picture: picture.clone(), depth, scene, time, view, report });
        Ok(picture)
    }

    pub fn add_scene(
        &mut self,
        folder: &mut Folder,
        name: &str,
        scene: &Scene,
        bundled: bool,
    ) -> Result<(), MeasureError> {
        let mut file: SceneFile = scene.to_file();
        let home: PathBuf = folder.path().to_owned();
        let input = |source: &str, content_hash: Option<String>| {
            let location = Location::new(source);
            let has_place = !bundled && !is_demo(source) && !location.is_url();
            let relative = pathdiff::diff_paths(path_of(source), &home).filter(|_| has_place);
            Input {
                source: if bundled { sharing::name(source) } else { location.to_string() },
                relative: relative.map(|path| source_of(&path).replace(std::path::MAIN_SEPARATOR, "/")),
                content_hash,
                redacted: location.has_secrets(),
                objects: Vec::new(),
                bundle: None,
                scatter: Vec::new(),
            }
        };
        let mut inputs: BTreeMap<&str, Input> = BTreeMap::new();
        for (nth, ((_, object), Object { source, .. })) in scene.world.objects().zip(&file.objects).enumerate() {
            if !inputs.contains_key(source.as_str()) {
                let model = object.model.and_then(|model| scene.world.kind(model));
                let mut new: Input = input(source, model.map(|model| hex(model.content_hash())));
                if let Some(model) = model.filter(|_| bundled) {
                    bundle::keep_source(source, model, &mut new, folder)?;
                }
                inputs.insert(source, new);
            }
            inputs.entry(source).and_modify(|input| input.objects.push(nth));
        }
        let inputs: Vec<Input> = inputs.into_values().collect();
        let original = scene.file.as_ref().filter(|_| !bundled).and_then(|path| dunce::canonicalize(path).ok());
        let original: Option<Input> = original.map(|path| input(&source_of(&path), file_hash(&path)));
        for input in &inputs {
            let source = resolve_typed(&input.source, &home);
            input.objects.iter().for_each(|&nth| file.objects[nth].source.clone_from(&source));
        }
        let mut environment =
            scene.world.environment().map(|it| input(&absolute_source(it.name()), Some(hex(it.content_hash()))));
        if let Some((copy, lit)) = environment.as_mut().zip(scene.world.environment()).filter(|_| bundled) {
            let name = copy.bundle.insert(format!("{}.panorama.exr", hex(lit.content_hash())));
            folder.write(name, |out| write_bare(out, lit.name()))?;
        }
        file.environment =
            environment.as_ref().map(|it| resolve_typed(it.bundle.as_ref().unwrap_or(&it.source), &home));
        folder.write_text(name, &file.to_text(&folder.path().join(name)))?;
        self.scenes.push(StoredScene { file: name.to_owned(), original, inputs, environment });
        Ok(())
    }

    pub fn finish(self, mut folder: Folder, comparison: Option<Value>) -> Result<(), MeasureError> {
        let (Self { scenes, shots }, vgeo) = (self, env!("CARGO_PKG_VERSION").to_owned());
        folder.write_json(record::FILE, &Record { version: record::VERSION, vgeo, scenes, shots, comparison })?;
        folder.finish()
    }
}
