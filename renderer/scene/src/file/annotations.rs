//! Measurements, notes and sections in a scene file. A point names its object, so that objects can be added or reordered by hand.

use std::collections::BTreeMap;

use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, Value};

use super::fields::{Fields, Read, array, count};
use super::write::{camera, point, present, single, step, text};
use crate::world::error::require_point;
use crate::{Annotations, Gauge, Note, Object, Pin, Plane, Quantity, Sections, Unit};

/// The indices of the objects that have each name, ascending.
type Named<'a> = BTreeMap<&'a str, Vec<usize>>;

/// A scene may have millions of objects, so they are filed only if they are needed.
fn named(objects: &[Object], is_needed: bool) -> Named<'_> {
    let mut named = Named::new();
    for (index, object) in objects.iter().enumerate().take_while(|_| is_needed) {
        named.entry(&object.name).or_default().push(index);
    }
    named
}

pub(super) fn read(top: Fields, objects: &[Object]) -> Read<Annotations> {
    let named = named(objects, top.has("measurement") || top.has("note"));
    let gauges = top.tables("measurement", "[[measurement]]")?.into_iter().map(|fields| read_gauge(fields, &named));
    let planes = top.tables("section", "[[section]]")?.into_iter().map(read_plane).collect::<Read<_>>()?;
    let mut sections = Sections { planes, clip_box: None };
    if let Some(fields) = top.table("clip_box", "[clip_box]")? {
        let min = fields.only(&["min", "max"])?.need("min", Fields::point)?;
        sections.clip_box = Some([min, fields.need("max", Fields::point)?]);
    }
    sections.check().map_err(|error| top.refuse(error))?;
    let notes = top.tables("note", "[[note]]")?.into_iter().map(|fields| read_note(fields, &named));
    let symbols = format!("one of {}", Unit::all().map(Unit::symbol).collect::<Vec<_>>().join(", "));
    let unit = top.get("unit", &symbols, |it| Unit::from_symbol(it.as_str()?))?;
    Ok(Annotations { gauges: gauges.collect::<Read<_>>()?, notes: notes.collect::<Read<_>>()?, sections, unit })
}

fn read_note(fields: Fields, named: &Named) -> Read<Note> {
    let text = fields.only(&["text", "point", "camera"])?.text("text")?.unwrap_or_default();
    let pin = read_pin(fields.need("point", |fields, key| fields.table(key, "a note's point"))?, named)?;
    require_point(pin.at, "at").map_err(|error| fields.refuse(error))?;
    let camera = fields.need("camera", |fields, key| fields.table(key, "a note's camera"))?;
    Ok(Note { text, pin, camera: super::camera(camera.only(&["eye", "target", "up", "fov", "ortho"])?)? })
}

fn read_gauge(fields: Fields, named: &Named) -> Read<Gauge> {
    let kinds = Quantity::ALL.map(|kind| format!("\"{}\"", kind.word())).join(" or ");
    let kind = |it: &Value| {
        Quantity::ALL.into_iter().find(|kind| it.as_str().is_some_and(|word| word.eq_ignore_ascii_case(kind.word())))
    };
    // A later kind may have other keys, so the kind comes first.
    let kind = fields.need("kind", |fields, key| fields.get(key, &kinds, kind))?;
    let name = fields.only(&["kind", "name", "points"])?.text("name")?.unwrap_or_default();
    let points = fields.tables("points", "[[measurement.points]]")?.into_iter().map(|fields| read_pin(fields, named));
    let gauge = Gauge { name, kind, points: points.collect::<Read<_>>()? };
    gauge.check().map(|()| gauge).map_err(|error| fields.refuse(error))
}

fn read_pin(fields: Fields, named: &Named) -> Read<Pin> {
    let name = fields.only(&["object", "nth", "copy", "part", "part_nth", "at"])?.need("object", Fields::text)?;
    let ordinal = |key: &str| fields.get(key, "a whole number from 1", |it| count(it).filter(|&nth| nth > 0));
    let (nth, part_nth) = (ordinal("nth")?.unwrap_or(1), ordinal("part_nth")?.unwrap_or(1));
    let Some(&object) = named.get(name.as_str()).and_then(|all| all.get(nth as usize - 1)) else {
        let number = if nth > 1 { format!(" number {nth}") } else { String::new() };
        let name = name.escape_debug();
        return Err(fields.fault("object", format_args!("'object' names '{name}'{number}, which is not in the scene")));
    };
    Ok(Pin {
        object,
        copy: fields.get("copy", "three whole numbers, as in [2, 0, 1]", |it| array(it, count))?.unwrap_or_default(),
        part: fields.text("part")?.map(|name| (name, part_nth)),
        at: fields.need("at", Fields::point)?,
    })
}

fn read_plane(fields: Fields) -> Read<Plane> {
    let point = fields.only(&["point", "normal"])?.need("point", Fields::point)?;
    let plane = Plane { point, normal: fields.need("normal", Fields::point)?.as_vec3() };
    plane.check().map(|()| plane).map_err(|error| fields.refuse(error))
}

pub(super) fn write(all: &Annotations, objects: &[Object], document: &mut DocumentMut) {
    let (Annotations { gauges, notes, sections, .. }, named) = (all, named(objects, all.has_pins()));
    let note = |note: &Note| -> Table {
        present([
            ("text", text(&note.text)),
            ("point", write_pin(&note.pin, objects, &named).map(Value::from)),
            ("camera", Some(camera("", &note.camera).into_inline_table().into())),
        ])
    };
    let gauge = |gauge: &Gauge| -> Table {
        let pins = gauge.points.iter().filter_map(|pin| write_pin(pin, objects, &named));
        let mut points: Array = pins.map(|pin| Value::from(pin).decorated("\n    ", "")).collect();
        points.set_trailing_comma(true);
        points.set_trailing("\n");
        present([("kind", text(gauge.kind.word())), ("name", text(&gauge.name)), ("points", Some(points.into()))])
    };
    let plane = |plane: &Plane| {
        let normal: Value = plane.normal.to_array().into_iter().map(single).collect();
        Table::from_iter([("point", point(plane.point)), ("normal", normal)])
    };
    document["measurement"] = Item::ArrayOfTables(gauges.iter().map(gauge).collect());
    document["note"] = Item::ArrayOfTables(notes.iter().map(note).collect());
    document["section"] = Item::ArrayOfTables(sections.planes.iter().map(plane).collect());
    if let Some([min, max]) = sections.clip_box {
        document["clip_box"] = Item::Table(Table::from_iter([("min", point(min)), ("max", point(max))]));
    }
}

/// `None` if its object is not there, which leaves a measurement that saving refuses.
fn write_pin(pin: &Pin, objects: &[Object], named: &Named) -> Option<InlineTable> {
    let name = objects.get(pin.object)?.name.as_str();
    let ordinal = |nth: i64| (nth != 1).then(|| nth.into());
    Some(present([
        ("object", Some(name.into())),
        ("nth", ordinal(named[name].partition_point(|&index| index <= pin.object) as i64)),
        ("copy", (pin.copy != [0; 3]).then(|| step(pin.copy))),
        ("part", pin.part.as_ref().map(|(name, _)| name.into())),
        ("part_nth", pin.part.as_ref().and_then(|&(_, nth)| ordinal(nth.into()))),
        ("at", Some(point(pin.at))),
    ]))
}
