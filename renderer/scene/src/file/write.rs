//! From a scene to TOML. What has its default value is left out.

use std::path::Path;

use glam::{DQuat, DVec3};
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value};

use super::{SceneFile, VERSION, sources};
use crate::PartEdit;
use crate::{Camera, CameraPath, CustomBounds, Kind, Layer, NamedCamera, Object, Overrides, Projection, Settings};

pub(super) fn scene(scene: &SceneFile, folder: &Path) -> String {
    let mut document: DocumentMut = DocumentMut::new();
    document.insert("version", i64::from(VERSION).into());
    let plain = |table: Table| if table.is_empty() { Item::None } else { Item::Table(table) };
    let many = |tables: ArrayOfTables| Item::ArrayOfTables(tables);
    document["overrides"] = plain(overrides(&scene.overrides).map(InlineTable::into_table).unwrap_or_default());
    document["layer"] = many(scene.layers.iter().map(|(name, each)| layer(name, each)).collect());
    let mut parts: Vec<String> = vec![std::mem::take(&mut document).to_string()];
    // Objects and terrains keep their order among each other, as captures name them by it.
    for run in scene.objects.chunk_by(|one, next| one.terrain.is_some() == next.terrain.is_some()) {
        let key: &str = if run[0].terrain.is_some() { "terrain" } else { "object" };
        document[key] = many(run.iter().map(|each| object(each, folder)).collect());
        parts.push(std::mem::take(&mut document).to_string());
    }
    document["camera"] = many(scene.cameras.iter().map(camera).collect());
    document["path"] = many(scene.paths.iter().map(camera_path).collect());
    document["settings"] = plain(settings(&scene.settings, &Settings::defaults_for(&scene.objects)));
    parts.extend(Some(document.to_string()).filter(|rest| !rest.is_empty()));
    parts.join("\n")
}

fn present<T: FromIterator<(&'static str, Value)>, const N: usize>(entries: [(&'static str, Option<Value>); N]) -> T {
    entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

fn number(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() <= 1e15 { (number as i64).into() } else { number.into() }
}

/// Writes the shortest decimal of the f32, not of the f64 that it widens to.
fn single(single: f32) -> Value {
    number(single.to_string().parse().unwrap_or(f64::from(single)))
}

fn point(point: DVec3) -> Value {
    point.to_array().into_iter().map(number).collect()
}

fn text(text: &str) -> Option<Value> {
    (!text.is_empty()).then(|| text.into())
}

fn object(object: &Object, folder: &Path) -> Table {
    let (usual, survey): (Object, crate::Survey) = (Object::default(), object.terrain.unwrap_or_default());
    let counts = || object.grid.count.into_iter().map(i64::from).collect::<Value>();
    let grid = || InlineTable::from_iter([("count", counts()), ("spacing", point(object.grid.spacing))]).into();
    let spin = object.motion.spin.map(|spin| [("axis", point(spin.axis)), ("speed", number(spin.degrees_per_second))]);
    let path = object.motion.path.as_ref().map(|path| {
        [
            ("points", path.points.iter().copied().map(point).collect::<Array>().into()),
            ("seconds", number(path.seconds)),
        ]
    });
    let mut table: Table = present([
        ("name", text(&object.name)),
        ("source", Some(sources::relative(&object.source, folder).into())),
        ("position", (object.position != usual.position).then(|| point(object.position))),
        ("rotation", rotation(object.rotation)),
        ("scale", (object.scale != usual.scale).then(|| point(object.scale))),
        ("grid", (object.grid != usual.grid).then(grid)),
        ("spacing", survey.spacing.map(number)),
        ("height_range", survey.height_range.map(|range| range.map(number).iter().collect())),
        ("sea_level", survey.sea_level.map(number)),
        ("layer", text(&object.layer)),
        ("category", (object.category != usual.category).then(|| i64::from(object.category).into())),
        ("hidden", object.hidden.then(|| true.into())),
        ("overrides", overrides(&object.overrides).map(Value::from)),
        ("spin", spin.map(Value::from_iter)),
        ("path", path.map(Value::from_iter)),
    ]);
    table["part"] = Item::ArrayOfTables(object.parts.iter().map(part).collect());
    table
}

fn rotation(rotation: DQuat) -> Option<Value> {
    (rotation != DQuat::IDENTITY).then(|| rotation.to_array().map(number).iter().collect())
}

fn part(edit: &PartEdit) -> Table {
    present([
        ("name", text(&edit.name)),
        ("nth", (edit.nth != 1).then(|| i64::from(edit.nth).into())),
        ("hidden", edit.hidden.then(|| true.into())),
        ("offset", (edit.offset != DVec3::ZERO).then(|| point(edit.offset))),
        ("rotation", rotation(edit.rotation)),
    ])
}

fn overrides(overrides: &Overrides) -> Option<InlineTable> {
    let bounds = overrides.bounds.map(|bounds| match bounds {
        CustomBounds::Sphere { centre, radius } => [("centre", point(centre)), ("radius", number(radius))],
        CustomBounds::Box { min, max } => [("min", point(min)), ("max", point(max))],
    });
    let table: InlineTable = present([
        ("always_visible", overrides.always_visible.map(Value::from)),
        ("never_unload", overrides.never_unload.map(Value::from)),
        ("pinned", overrides.pinned.map(Value::from)),
        ("culling", overrides.culling.map(Value::from)),
        ("streaming", overrides.streaming.map(Value::from)),
        ("protected", overrides.protected.map(Value::from)),
        ("min_distance", overrides.min_distance.map(single)),
        ("max_distance", overrides.max_distance.map(single)),
        ("preload", overrides.preload_degrees.map(single)),
        ("bounds", bounds.map(Value::from_iter)),
    ]);
    (!table.is_empty()).then_some(table)
}

fn layer(name: &str, layer: &Layer) -> Table {
    present([
        ("name", Some(name.into())),
        ("hidden", layer.hidden.then(|| true.into())),
        ("overrides", overrides(&layer.overrides).map(Value::from)),
    ])
}

fn camera(NamedCamera { name, camera: Camera { eye, target, up, projection } }: &NamedCamera) -> Table {
    present([
        ("name", Some(name.into())),
        ("eye", Some(point(*eye))),
        ("target", Some(point(*target))),
        ("up", (*up != DVec3::Y).then(|| point(*up))),
        match *projection {
            Projection::Perspective { fov_degrees } => ("fov", Some(number(fov_degrees))),
            Projection::Orthographic { height } => ("ortho", Some(number(height))),
        },
    ])
}

fn camera_path(path: &CameraPath) -> Table {
    let cameras: Value = path.cameras.iter().collect();
    Table::from_iter([("name", Value::from(&path.name)), ("cameras", cameras), ("seconds", number(path.seconds))])
}

fn settings(settings: &Settings, usual: &Settings) -> Table {
    let changed = Settings::TABLE.iter().filter(|setting| setting.get(settings) != setting.get(usual));
    let entries = changed.map(|setting| {
        let value: String = setting.get(settings);
        match (setting.kind, value.parse()) {
            (Kind::Number(..) | Kind::Count(..), Ok(parsed)) => (setting.key, number(parsed)),
            _ => (setting.key, value.into()),
        }
    });
    entries.collect()
}
