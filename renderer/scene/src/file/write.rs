//! From a scene to TOML. What has its default value is left out.

use std::path::Path;

use glam::{DQuat, DVec3};
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value};

use super::{SceneFile, VERSION, annotations, sources};
use crate::{Camera, CameraPath, CustomBounds, Kind, Layer, Object, Overrides, Projection, Settings};
use crate::{MaterialEdit, PartEdit, Preset};

pub(super) fn scene(scene: &SceneFile, folder: &Path) -> String {
    let mut document: DocumentMut = DocumentMut::new();
    document.insert("version", i64::from(VERSION).into());
    if let Some(panorama) = &scene.environment {
        document.insert("environment", sources::relative_source(panorama, folder).into());
    }
    if let Some(unit) = scene.annotations.unit {
        document.insert("unit", unit.symbol().into());
    }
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
    document["camera"] = many(scene.cameras.iter().map(|named| camera(&named.name, &named.camera)).collect());
    document["path"] = many(scene.paths.iter().map(camera_path).collect());
    annotations::write(&scene.annotations, &scene.objects, &mut document);
    let usual = Settings::defaults_for(&scene.objects);
    let preset = |(name, preset): (&String, &Preset)| {
        Table::from_iter([("name", name.into()), ("settings", plain(settings(&preset.over(usual), &usual)))])
    };
    document["preset"] = many(scene.presets.iter().map(preset).collect());
    document["settings"] = plain(settings(&scene.settings, &usual));
    parts.extend(Some(document.to_string()).filter(|rest| !rest.is_empty()));
    parts.join("\n")
}

pub(super) fn present<T: FromIterator<(&'static str, Value)>, const N: usize>(
    entries: [(&'static str, Option<Value>); N],
) -> T {
    entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

pub(super) fn number(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() <= 1e15 { (number as i64).into() } else { number.into() }
}

/// Writes the shortest decimal of the f32, not of the f64 that it widens to.
pub(super) fn single(single: f32) -> Value {
    number(single.to_string().parse().unwrap_or(f64::from(single)))
}

pub(super) fn point(point: DVec3) -> Value {
    point.to_array().into_iter().map(number).collect()
}

pub(super) fn step(step: [u32; 3]) -> Value {
    step.into_iter().map(i64::from).collect()
}

pub(super) fn text(text: &str) -> Option<Value> {
    (!text.is_empty()).then(|| text.into())
}

fn object(object: &Object, folder: &Path) -> Table {
    let (usual, survey): (Object, crate::Survey) = (Object::default(), object.terrain.unwrap_or_default());
    let grid =
        || InlineTable::from_iter([("count", step(object.grid.count)), ("spacing", point(object.grid.spacing))]).into();
    let spin = object.motion.spin.map(|spin| [("axis", point(spin.axis)), ("speed", number(spin.degrees_per_second))]);
    let path = object.motion.path.as_ref().map(|path| {
        [
            ("points", path.points.iter().copied().map(point).collect::<Array>().into()),
            ("seconds", number(path.seconds)),
        ]
    });
    let mut table: Table = present([
        ("name", text(&object.name)),
        ("source", Some(sources::relative_source(&object.source, folder).into())),
        ("position", (object.position != usual.position).then(|| point(object.position))),
        ("rotation", rotation(object.rotation)),
        ("scale", (object.scale != usual.scale).then(|| point(object.scale))),
        ("grid", (object.grid != usual.grid).then(grid)),
        ("gaps", (!object.gaps.is_empty()).then(|| object.gaps.iter().copied().map(step).collect())),
        ("spacing", survey.spacing.map(number)),
        ("height_range", survey.height_range.map(|range| range.map(number).iter().collect())),
        ("sea_level", survey.sea_level.map(number)),
        ("layer", text(&object.layer)),
        ("category", (object.category != usual.category).then(|| i64::from(object.category).into())),
        ("hidden", object.hidden.then(|| true.into())),
        ("locked", object.locked.then(|| true.into())),
        ("overrides", overrides(&object.overrides).map(Value::from)),
        ("spin", spin.map(Value::from_iter)),
        ("path", path.map(Value::from_iter)),
    ]);
    table["part"] = Item::ArrayOfTables(object.parts.iter().map(part).collect());
    table["material"] = Item::ArrayOfTables(object.materials.iter().map(material).collect());
    object.edits.iter().for_each(|edits| super::edits::write(edits, &mut table));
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

fn material(edit: &MaterialEdit) -> Table {
    let colour = |channels: [f32; 3]| channels.into_iter().map(single).collect();
    present([
        ("name", text(&edit.name)),
        ("nth", (edit.nth != 1).then(|| i64::from(edit.nth).into())),
        ("base_colour", edit.base_colour.map(colour)),
        ("alpha", edit.alpha.map(single)),
        ("metallic", edit.metallic.map(single)),
        ("roughness", edit.roughness.map(single)),
        ("emissive", edit.emissive.map(colour)),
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

pub(super) fn camera(name: &str, Camera { eye, target, up, projection }: &Camera) -> Table {
    present([
        ("name", text(name)),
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
    let (count, total) = (path.legs.len() as f64, (path.seconds() * 1e9).round() / 1e9);
    let is_even = path.legs.iter().all(|&leg| leg == total / count);
    present([
        ("name", Some(Value::from(&path.name))),
        ("cameras", Some(cameras)),
        ("seconds", Some(if is_even { number(total) } else { path.legs.iter().copied().map(number).collect() })),
        ("loop", path.is_loop.then(|| true.into())),
    ])
}

fn settings(settings: &Settings, usual: &Settings) -> Table {
    let entries = settings.chosen(usual).map(|setting| {
        let value: String = setting.get(settings);
        match (setting.kind, value.parse()) {
            (Kind::Number(..) | Kind::Count(..), Ok(parsed)) => (setting.key, number(parsed)),
            _ => (setting.key, value.into()),
        }
    });
    entries.collect()
}
