//! From TOML to a scene.

use std::collections::BTreeSet;
use std::path::Path;

use glam::{DQuat, DVec3};
use toml_edit::{Document, Item, Value};

use super::fields::{Fault, Fields, Read, array, count, document, list, nearest, number, point};
use super::pieces::{self, Piece};
use super::{SceneFile, VERSION, annotations, sources};
use crate::{Camera, CameraError, CameraPath, Circuit, CustomBounds, Grid, Layer, MAX_INSTANCES, Motion, NamedCamera};
use crate::{MaterialEdit, Object, Overrides, PartEdit, Preset, Projection, SceneError, Settings, Spin, Survey};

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
const OBJECT_KEYS: &[&str] = &[
    "name",
    "source",
    "position",
    "rotation",
    "scale",
    "grid",
    "layer",
    "category",
    "hidden",
    "overrides",
    "spin",
    "path",
    "part",
    "material",
    "gaps",
    "locked",
];
const TERRAIN_KEYS: &[&str] = &[
    "name",
    "source",
    "position",
    "spacing",
    "height_range",
    "sea_level",
    "layer",
    "category",
    "hidden",
    "overrides",
    "locked",
    "edit",
    "cube",
];
const OVERRIDE_KEYS: &[&str] = &[
    "always_visible",
    "never_unload",
    "pinned",
    "culling",
    "streaming",
    "protected",
    "min_distance",
    "max_distance",
    "preload",
    "bounds",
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
            let object =
                object(fields.only(if is_terrain { TERRAIN_KEYS } else { OBJECT_KEYS })?, self.folder, is_terrain)?;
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

fn object(fields: Fields, folder: &Path, is_terrain: bool) -> Read<Object> {
    let source: String = fields.need("source", Fields::text)?;
    if source.is_empty() {
        return Err(fields.fault("source", "'source' cannot be empty"));
    }
    let category =
        fields.get("category", "a whole number from 0 to 0xFFFFFFFF", |it| it.as_integer()?.try_into().ok())?;
    let gaps = fields.get("gaps", "a list of places, as in [[2, 0, 1]]", |it| list(it, |gap| array(gap, count)))?;
    let object = Object {
        name: fields.text("name")?.unwrap_or_default(),
        model: None,
        source: sources::resolve_typed(&source, folder),
        position: fields.point("position")?.unwrap_or_default(),
        rotation: rotation(fields)?,
        scale: fields.per_axis("scale")?.unwrap_or(DVec3::ONE),
        grid: fields.table("grid", "a grid")?.map(grid).transpose()?.unwrap_or_default(),
        gaps: gaps.into_iter().flatten().collect(),
        locked: fields.switch("locked")?.unwrap_or(false),
        materials: materials(fields)?,
        layer: fields.text("layer")?.unwrap_or_default(),
        category: category.unwrap_or(1),
        hidden: fields.switch("hidden")?.unwrap_or(false),
        overrides: overrides(fields)?,
        motion: Motion {
            spin: fields.table("spin", "a spin")?.map(spin).transpose()?,
            path: fields.table("path", "an object's path")?.map(circuit).transpose()?,
        },
        parts: parts(fields)?,
        edits: super::edits::read(fields)?,
        terrain: is_terrain.then(|| survey(fields)).transpose()?,
    };
    object.check().map_err(|error| fields.refuse(error))?;
    Ok(object)
}

fn rotation(fields: Fields) -> Read<DQuat> {
    let numbers = fields.get("rotation", "a quaternion of four numbers, as in [0, 0, 0, 1]", |it| array(it, number))?;
    Ok(numbers.map_or(DQuat::IDENTITY, DQuat::from_array))
}

fn parts(owner: Fields) -> Read<Vec<PartEdit>> {
    let mut taken = BTreeSet::new();
    let part = |fields: Fields| {
        let edit = PartEdit {
            name: fields.only(&["name", "nth", "hidden", "offset", "rotation"])?.text("name")?.unwrap_or_default(),
            nth: fields.get("nth", "a whole number", count)?.unwrap_or(1),
            hidden: fields.switch("hidden")?.unwrap_or(false),
            offset: fields.point("offset")?.unwrap_or_default(),
            rotation: rotation(fields)?,
        };
        edit.check().map_err(|error| fields.refuse(error))?;
        match taken.insert((edit.name.clone(), edit.nth)) {
            true => Ok(edit),
            false => Err(fields.fault("name", format_args!("the part '{}' is given twice", edit.name.escape_debug()))),
        }
    };
    owner.tables("part", "[[object.part]]")?.into_iter().map(part).collect()
}

fn materials(owner: Fields) -> Read<Vec<MaterialEdit>> {
    let mut taken = BTreeSet::new();
    let material = |fields: Fields| {
        fields.only(&["name", "nth", "base_colour", "alpha", "metallic", "roughness", "emissive"])?;
        let single = |key: &str| fields.number(key).map(|number| number.map(|it| it as f32));
        let colour = |key: &str| fields.point(key).map(|colour| colour.map(|it| it.as_vec3().to_array()));
        let edit = MaterialEdit {
            name: fields.text("name")?.unwrap_or_default(),
            nth: fields.get("nth", "a whole number", count)?.unwrap_or(1),
            base_colour: colour("base_colour")?,
            alpha: single("alpha")?,
            metallic: single("metallic")?,
            roughness: single("roughness")?,
            emissive: colour("emissive")?,
        };
        edit.check().map_err(|error| fields.refuse(error))?;
        match taken.insert((edit.name.clone(), edit.nth)) {
            true => Ok(edit),
            false => {
                Err(fields.fault("name", format_args!("the material '{}' is given twice", edit.name.escape_debug())))
            }
        }
    };
    owner.tables("material", "[[object.material]]")?.into_iter().map(material).collect()
}

fn survey(fields: Fields) -> Read<Survey> {
    let height_range = fields.get("height_range", "two numbers, as in [0, 1200]", |it| array(it, number))?;
    Ok(Survey { spacing: fields.number("spacing")?, height_range, sea_level: fields.number("sea_level")? })
}

fn grid(fields: Fields) -> Read<Grid> {
    let counts =
        |fields: Fields, key: &str| fields.get(key, "three whole numbers, as in [4, 1, 4]", |it| array(it, count));
    let count: [u32; 3] = fields.only(&["count", "spacing"])?.need("count", counts)?;
    Ok(Grid { count, spacing: fields.need("spacing", Fields::per_axis)? })
}

fn spin(fields: Fields) -> Read<Spin> {
    let axis: DVec3 = fields.only(&["axis", "speed"])?.point("axis")?.unwrap_or(DVec3::Y);
    Ok(Spin { axis, degrees_per_second: fields.need("speed", Fields::number)? })
}

fn circuit(fields: Fields) -> Read<Circuit> {
    let expected: &str = "a list of points, as in [[0, 0, 0], [1, 0, 0]]";
    let points = |fields: Fields, key: &str| fields.get(key, expected, |it| list(it, point));
    let points: Vec<DVec3> = fields.only(&["points", "seconds"])?.need("points", points)?;
    Ok(Circuit { points, seconds: fields.need("seconds", Fields::number)? })
}

fn overrides(owner: Fields) -> Read<Overrides> {
    let Some(fields) = owner.table("overrides", "overrides")? else { return Ok(Overrides::default()) };
    let single = |key: &str| fields.number(key).map(|number| number.map(|number| number as f32));
    let overrides = Overrides {
        always_visible: fields.only(OVERRIDE_KEYS)?.switch("always_visible")?,
        never_unload: fields.switch("never_unload")?,
        pinned: fields.switch("pinned")?,
        culling: fields.switch("culling")?,
        streaming: fields.switch("streaming")?,
        protected: fields.switch("protected")?,
        min_distance: single("min_distance")?,
        max_distance: single("max_distance")?,
        preload_degrees: single("preload")?,
        bounds: fields.table("bounds", "bounds")?.map(bounds).transpose()?,
        visible_if: None,
    };
    overrides.check().map_err(|error| fields.refuse(error))?;
    Ok(overrides)
}

fn bounds(fields: Fields) -> Read<CustomBounds> {
    let is_box: bool = fields.only(&["centre", "radius", "min", "max"])?.has("min") || fields.has("max");
    if !is_box {
        let centre: DVec3 = fields.point("centre")?.unwrap_or_default();
        Ok(CustomBounds::Sphere { centre, radius: fields.need("radius", Fields::number)? })
    } else if fields.has("centre") || fields.has("radius") {
        Err(fields.fault("radius", "'bounds' is a sphere ('centre', 'radius') or a box ('min', 'max'), not both"))
    } else {
        Ok(CustomBounds::Box { min: fields.need("min", Fields::point)?, max: fields.need("max", Fields::point)? })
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
