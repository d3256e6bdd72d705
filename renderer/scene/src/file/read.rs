//! From TOML to a scene.

use std::collections::BTreeSet;
use std::path::Path;

use glam::DVec3;
use toml_edit::{Document, Item, Value};

use super::fields::{Fault, Fields, Read, count, document, list, nearest, number};
use super::object::{object, overrides};
use super::pieces::{self, Piece};
use super::{SceneFile, VERSION, annotations, sources};
use crate::{Camera, CameraError, CameraPath, Layer, MAX_INSTANCES, NamedCamera};
use crate::{Object, Preset, Projection, SceneError, Settings};

/// Setting a layer visits every object.
const MAX_LAYERS: usize = 4096;
pub(super) const TOP_KEYS: &[&str] = &[
    "version",
    "environment",
    "object",
    "layer",
    "overrides",
    "camera",
    "path",
    "settings",
    "terrain",
    "measurement",
    "section",
    "clip_box",
    "note",
    "unit",
    "preset",
];

/// Reads a scene whose sources are relative to `folder`. `line_of` turns a byte offset into a line.
pub(super) fn scene(text: &str, folder: &Path, line_of: impl Fn(usize) -> usize) -> Read<SceneFile> {
    let (runs, rest) = pieces::cut(text)?;
    let in_file = |piece: &Piece, fault: Fault| Fault { at: piece.place(fault.at), ..fault };
    let (mut objects, rest_text) = (Objects { folder, all: Vec::new(), copies: 0 }, rest.text(text));
    let rest_document = document(&rest_text).map_err(|fault| in_file(&rest, fault))?;
    let top = top(&rest_document).map_err(|fault| in_file(&rest, fault))?;
    for run in &runs {
        let run_text = run.text(text);
        let added =
            document(&run_text).and_then(|it| objects.add(Fields::unchecked(it.as_table(), "the scene", 0), run));
        added.map_err(|fault| in_file(run, fault))?;
    }
    objects.add(top, &rest).map_err(|fault| in_file(&rest, fault))?;
    objects.all.sort_unstable_by_key(|&(at, _)| at);
    let object_lines = objects.all.iter().map(|&(at, _)| line_of(at)).collect();
    let objects = objects.all.into_iter().map(|(_, object)| object).collect();
    others(top, folder, SceneFile { objects, object_lines, ..SceneFile::default() })
        .map_err(|fault| in_file(&rest, fault))
}

fn top<'a>(document: &'a Document<&str>) -> Read<Fields<'a>> {
    let top: Fields = Fields::unchecked(document.as_table(), "the scene", 0);
    // A later version may have other keys, so the version comes first.
    if let Some(version) = top.get("version", "a whole number", count)?.filter(|&version| version != VERSION) {
        return Err(top.fault("version", format_args!("'version' is {version}, and this vgeo reads version {VERSION}")));
    }
    top.only(TOP_KEYS)
}

/// The objects that have been read, each after its place in the file.
struct Objects<'a> {
    folder: &'a Path,
    all: Vec<(usize, Object)>,
    copies: u128,
}

impl Objects<'_> {
    fn add(&mut self, top: Fields, piece: &Piece) -> Read<()> {
        let objects = top.tables("object", "[[object]]")?.into_iter().map(|fields| (fields, false));
        let terrains = top.tables("terrain", "[[terrain]]")?.into_iter().map(|fields| (fields, true));
        let mut entries: Vec<(Fields, bool)> = objects.chain(terrains).collect();
        entries.sort_by_key(|(fields, _)| fields.at);
        for (fields, is_terrain) in entries {
            let object = object(fields, self.folder, is_terrain)?;
            self.copies += object.grid.copies();
            if self.copies > u128::from(MAX_INSTANCES) {
                return Err(fields.refuse(SceneError::TooManyInstances(self.copies)));
            }
            self.all.push((piece.place(fields.at), object));
        }
        Ok(())
    }
}

/// Adds all but its objects to a scene.
fn others(top: Fields, folder: &Path, mut scene: SceneFile) -> Read<SceneFile> {
    scene.environment = top.text("environment")?.map(|typed| sources::resolve_typed(&typed, folder));
    scene.overrides = overrides(top)?;
    let mut names: BTreeSet<String> = BTreeSet::new();
    for fields in top.tables("layer", "[[layer]]")? {
        if scene.layers.len() == MAX_LAYERS {
            return Err(fields.fault("", format_args!("a scene has at most {MAX_LAYERS} layers")));
        }
        let name: String = new_name(fields.only(&["name", "hidden", "overrides"])?, &mut names)?;
        let hidden: bool = fields.switch("hidden")?.unwrap_or(false);
        scene.layers.insert(name, Layer { hidden, overrides: overrides(fields)? });
    }
    names.clear();
    for fields in top.tables("camera", "[[camera]]")? {
        let name: String = new_name(fields.only(&["name", "eye", "target", "up", "fov", "ortho"])?, &mut names)?;
        scene.cameras.push(NamedCamera { name, camera: camera(fields)? });
    }
    let cameras: BTreeSet<String> = std::mem::take(&mut names);
    for fields in top.tables("path", "[[path]]")? {
        let name: String = new_name(fields.only(&["name", "cameras", "seconds", "loop"])?, &mut names)?;
        scene.paths.push(camera_path(fields, name, &cameras)?);
    }
    scene.annotations = annotations::read(top, &scene.objects)?;
    scene.settings = Settings::defaults_for(&scene.objects);
    names.clear();
    for fields in top.tables("preset", "[[preset]]")? {
        let (name, mut own) = (new_name(fields.only(&["name", "settings"])?, &mut names)?, scene.settings);
        fields.table("settings", "[preset.settings]")?.map(|fields| settings(fields, "", &mut own)).transpose()?;
        scene.presets.insert(name, Preset::of(&own, &scene.settings));
    }
    if let Some(fields) = top.table("settings", "[settings]")? {
        settings(fields, "", &mut scene.settings)?;
    }
    Ok(scene)
}

fn new_name(fields: Fields, taken: &mut BTreeSet<String>) -> Read<String> {
    let name: String = fields.need("name", Fields::text)?;
    if name.is_empty() {
        Err(fields.fault("name", "'name' cannot be empty"))
    } else if taken.insert(name.clone()) {
        Ok(name)
    } else {
        Err(fields.fault("name", format_args!("'name' is '{}', which is already taken", name.escape_debug())))
    }
}

/// Reads the keys of a `[[camera]]`, other than its name.
pub fn camera(fields: Fields) -> Read<Camera> {
    let projection: Projection = match (fields.number("fov")?, fields.number("ortho")?) {
        (None, None) => Projection::default(),
        (Some(fov_degrees), None) => Projection::Perspective { fov_degrees },
        (None, Some(height)) => Projection::Orthographic { height },
        (Some(_), Some(_)) => return Err(fields.fault("ortho", "a camera takes 'fov' or 'ortho', not both")),
    };
    let (eye, target) = (fields.need("eye", Fields::point)?, fields.need("target", Fields::point)?);
    let camera = Camera { eye, target, up: fields.point("up")?.unwrap_or(DVec3::Y), projection };
    camera.check().map(|()| camera).map_err(|error| {
        let key: &str = match error {
            CameraError::OutOfRange(key) => key,
            CameraError::EyeOnTarget => "eye",
            CameraError::ZeroUp => "up",
            CameraError::Fov(_) => "fov",
            CameraError::Height(_) => "ortho",
        };
        fields.fault(key, error)
    })
}

fn camera_path(fields: Fields, name: String, known: &BTreeSet<String>) -> Read<CameraPath> {
    let names = |it: &Value| list(it, |name| name.as_str().map(str::to_owned)).filter(|names| !names.is_empty());
    let cameras: Vec<String> =
        fields.need("cameras", |fields, key| fields.get(key, "a list of one or more cameras' names", names))?;
    if let Some(unknown) = cameras.iter().find(|&camera| !known.contains(camera)) {
        let nearest: Option<&str> = nearest(unknown, known.iter().map(String::as_str));
        let hint: String = nearest.map(|nearest| format!("; did you mean '{nearest}'?")).unwrap_or_default();
        let unknown = unknown.escape_debug();
        return Err(fields.fault("cameras", format_args!("'cameras' names '{unknown}', which is no camera{hint}")));
    }
    let mut path = CameraPath::through(name, cameras, fields.switch("loop")?.unwrap_or(false));
    let count = path.leg_count();
    let legs = |it: &Value| list(it, number).or_else(|| Some(vec![number(it)? / count as f64; count]));
    path.legs = fields.get("seconds", "a number, or a list of one for each leg", legs)?.unwrap_or(path.legs);
    path.check().map(|()| path).map_err(|error| fields.refuse(error))
}

/// A key may be quoted whole, dotted, or split over `[settings.group]` and a word.
fn settings(fields: Fields, prefix: &str, into: &mut Settings) -> Read<()> {
    for (word, item, at) in fields.entries() {
        let key: String = format!("{prefix}{}", word.escape_debug());
        if let Some(table) = item.as_table_like() {
            settings(Fields::unchecked(table, "[settings]", at), &format!("{key}."), into)?;
            continue;
        }
        let value: String = match item {
            Item::Value(Value::String(text)) => text.value().clone(),
            Item::Value(Value::Boolean(switch)) => switch.value().to_string(),
            _ => item.as_value().and_then(number).map_or(item.type_name().to_owned(), |number| number.to_string()),
        };
        into.set(&key, &value).map_err(|error| Fault { at, message: error.to_string() })?;
    }
    Ok(())
}
