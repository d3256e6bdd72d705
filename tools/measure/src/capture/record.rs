//! `capture.json`: all that is needed to draw a folder's pictures again. `docs/json.md` lists its keys.

use std::path::Path;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use vgeo_frame::{Section, ViewOptions};
use vgeo_scene::text::read_text;
use vgeo_scene::{Camera, Mode, ObjectId, Projection, Settings, World};

use crate::MeasureError;

pub(super) const FILE: &str = "capture.json";
pub(super) const VERSION: u64 = 1;
/// Some thousands of bytes for each of the most pictures along a path.
const MAX_MIB: u64 = 1024;
/// One for each side of a comparison. Each may fill a world.
const MAX_SCENES: usize = 2;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub version: u64,
    /// The version of the program that wrote it.
    pub vgeo: String,
    pub scenes: Vec<StoredScene>,
    pub shots: Vec<StoredShot>,
    /// What `vgeo compare --json` printed, if the two shots are a comparison's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Value>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredScene {
    pub file: String,
    /// The user's scene file, of which `file` is a copy.
    pub original: Option<Input>,
    pub inputs: Vec<Input>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub environment: Option<Input>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Input {
    /// Where it was. A bundle has only a file's name.
    pub source: String,
    /// The same from the capture's folder, for a file that is in no bundle.
    pub relative: Option<String>,
    /// `None` if it was missing.
    pub content_hash: Option<String>,
    /// Whether it is a URL whose query or password is left out of `source`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub redacted: bool,
    /// The objects that show it, by their order in the scene.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<usize>,
    /// The file with the parts of it that the pictures need.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bundle: Option<String>,
    /// Of a bundled recipe: the same for each scatter rule's model, unless that was missing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scatter: Vec<Option<String>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredShot {
    pub name: String,
    pub picture: String,
    pub depth: String,
    pub scene: usize,
    pub time: f64,
    #[serde(flatten)]
    pub view: StoredView,
    /// The rest of what `vgeo render --json` prints.
    #[serde(flatten)]
    pub report: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredView {
    camera: StoredCamera,
    size: [u32; 2],
    mode: String,
    settings: Map<String, Value>,
    cull_camera: Option<StoredCamera>,
    lod_camera: Option<StoredCamera>,
    /// A point and a normal for each.
    sections: Vec<([f64; 3], [f32; 3])>,
    categories: u32,
    /// By their order in the scene.
    outlined: Vec<u32>,
    /// Of each pixel; one if it is absent.
    samples: Option<u32>,
    /// As `--background` takes it.
    background: Option<String>,
}

/// A camera as JSON holds it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct StoredCamera {
    eye: [f64; 3],
    target: [f64; 3],
    up: [f64; 3],
    #[serde(flatten)]
    lens: Lens,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Lens {
    Fov(f64),
    Ortho(f64),
}

impl From<Camera> for StoredCamera {
    fn from(Camera { eye, target, up, projection }: Camera) -> Self {
        let lens: Lens = match projection {
            Projection::Perspective { fov_degrees } => Lens::Fov(fov_degrees),
            Projection::Orthographic { height } => Lens::Ortho(height),
        };
        Self { eye: eye.into(), target: target.into(), up: up.into(), lens }
    }
}

impl From<StoredCamera> for Camera {
    fn from(StoredCamera { eye, target, up, lens }: StoredCamera) -> Self {
        let projection: Projection = match lens {
            Lens::Fov(fov_degrees) => Projection::Perspective { fov_degrees },
            Lens::Ortho(height) => Projection::Orthographic { height },
        };
        Self { eye: eye.into(), target: target.into(), up: up.into(), projection }
    }
}

impl StoredView {
    pub fn new(options: &ViewOptions, world: &World) -> Self {
        let settings = Settings::TABLE.iter().map(|each| (each.key.to_owned(), each.get(&options.settings).into()));
        let outlined = world.objects().zip(0..).filter(|((id, _), _)| options.outlined.contains(id));
        Self {
            camera: options.camera.into(),
            size: options.size,
            mode: options.mode.word().to_owned(),
            settings: settings.collect(),
            cull_camera: options.cull_camera.map(Into::into),
            lod_camera: options.lod_camera.map(Into::into),
            sections: options.sections.iter().map(|plane| (plane.point.into(), plane.normal.into())).collect(),
            categories: options.category_mask,
            outlined: outlined.map(|(_, nth)| nth).collect(),
            samples: Some(options.samples),
            background: Some(options.background.to_string()),
        }
    }

    /// The view, or what keeps it from being one. A setting that is newer than the record keeps its default,
    /// unless that would change the picture.
    pub fn options(&self) -> Result<ViewOptions, String> {
        let mut options: ViewOptions = ViewOptions::new(self.camera.into(), self.size);
        options.mode = Mode::from_word(&self.mode).ok_or_else(|| format!("there is no mode '{}'", self.mode))?;
        options.samples = self.samples.unwrap_or(1);
        options.background = self.background.as_deref().map(str::parse).transpose()?.unwrap_or_default();
        let settings = &mut options.settings;
        (settings.lod_off_axis, settings.far_instances, settings.shade_caps) = (false, 0, false);
        (settings.shade_shadows, settings.shade_ambient_occlusion, settings.shade_temporal) = (false, false, false);
        for (key, value) in &self.settings {
            let value: String = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            options.settings.set(key, &value).map_err(|error| error.to_string())?;
        }
        options.cull_camera = self.cull_camera.map(Into::into);
        options.lod_camera = self.lod_camera.map(Into::into);
        for camera in [Some(options.camera), options.cull_camera, options.lod_camera].iter().flatten() {
            camera.check().map_err(|error| error.to_string())?;
        }
        let section =
            |&(point, normal): &([f64; 3], [f32; 3])| Section { point: DVec3::from(point), normal: Vec3::from(normal) };
        options.sections = self.sections.iter().map(section).collect();
        options.category_mask = self.categories;
        options.outlined = self.outlined.iter().copied().map(ObjectId::from_index).collect();
        Ok(options)
    }
}

impl Record {
    pub fn read(path: &Path) -> Result<Self, MeasureError> {
        let read = || -> Result<Self, Box<dyn std::error::Error>> {
            let json: Value = serde_json::from_str(&read_text(path, MAX_MIB)?)?;
            // A later version may have other keys, so the version comes first.
            if json["version"] != VERSION {
                return Err(format!("its version is {}, and this vgeo reads version {VERSION}", json["version"]).into());
            }
            let record: Self = serde_json::from_value(json)?;
            record.check()?;
            Ok(record)
        };
        read().map_err(MeasureError::unreadable(path))
    }

    fn check(&self) -> Result<(), String> {
        if self.shots.is_empty() || self.shots.iter().any(|shot| shot.scene >= self.scenes.len()) {
            return Err("it needs at least one shot, and each shot's scene".into());
        }
        if self.scenes.len() > MAX_SCENES {
            return Err(format!("it has {} scenes, and the limit is {MAX_SCENES}", self.scenes.len()));
        }
        let bundles = self.scenes.iter().flat_map(|scene| scene.inputs.iter().chain(&scene.environment));
        let bundles = bundles.flat_map(|input| input.scatter.iter().flatten().chain(&input.bundle));
        let pictures = self.shots.iter().flat_map(|shot| [&shot.picture, &shot.depth]);
        let mut files = self.scenes.iter().map(|scene| &scene.file).chain(bundles).chain(pictures);
        match files.find(|&name| Path::new(name).file_name() != Some(name.as_ref())) {
            Some(name) => Err(format!("'{name}' is not the name of a file in the capture's folder")),
            None => Ok(()),
        }
    }
}
