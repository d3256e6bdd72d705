//! A terrain's edits in a scene file.

use std::collections::BTreeMap;
use std::sync::Arc;

use toml_edit::{Item, Table, Value};

use super::fields::{Fields, Read, array, count, list};
use super::write::{number, point, present};
use crate::{Edits, Shape, Stroke, Voxel};

pub(super) fn read(terrain: Fields) -> Read<Option<Arc<Edits>>> {
    let strokes = terrain.tables("edit", "[[terrain.edit]]")?.into_iter().map(stroke).collect::<Read<_>>()?;
    let (mut edits, mut total) = (Edits { strokes, cubes: BTreeMap::new() }, 0);
    for fields in terrain.tables("cube", "[[terrain.cube]]")? {
        let place =
            |fields: Fields, key: &str| fields.get(key, "three whole numbers", |it| array(it, Value::as_integer));
        let (at, cells) = (fields.only(&["at", "cells"])?.need("at", place)?, cells(fields)?);
        total += cells.len();
        if edits.cubes.insert(at, Arc::new(cells)).is_some() {
            return Err(fields.fault("at", "'at' names a cube that is given twice"));
        } else if total > Edits::MAX_CELLS {
            break;
        }
    }
    Ok((edits != Edits::default()).then(|| Arc::new(edits)))
}

fn stroke(fields: Fields) -> Read<Stroke> {
    let word = fields.need("shape", Fields::text)?.trim().to_lowercase();
    let only = |own: &[&str]| fields.only(&[&["shape", "at", "fill"], own].concat());
    let shape = match word.as_str() {
        "sphere" => Shape::Sphere(only(&["radius"])?.need("radius", Fields::number)?),
        "capsule" => {
            Shape::Capsule(only(&["to", "radius"])?.need("to", Fields::point)?, fields.need("radius", Fields::number)?)
        }
        "box" => Shape::Box(only(&["size"])?.need("size", Fields::per_axis)?),
        _ => return Err(fields.fault("shape", "'shape' must be sphere, capsule or box")),
    };
    let stroke =
        Stroke { at: fields.need("at", Fields::point)?, shape, fills: fields.switch("fill")?.unwrap_or(false) };
    stroke.check().map(|()| stroke).map_err(|error| fields.refuse(error))
}

fn cells(fields: Fields) -> Read<BTreeMap<u16, Voxel>> {
    let run = |it: &Value| array(it, |it| u16::try_from(count(it)?).ok());
    let are_in_order = |runs: &Vec<[u16; 3]>| {
        let starts = runs.iter().skip(1).map(|run| run[0]).chain([4096]);
        runs.iter().zip(starts).all(|(run, next)| run[0].saturating_add(run[1]) <= next)
    };
    let expected = "a list of [first, count, block], in order and within the 4096 cells of a cube";
    let runs =
        fields.need("cells", |fields, key| fields.get(key, expected, |it| list(it, run).filter(are_in_order)))?;
    Ok(runs
        .into_iter()
        .flat_map(|[first, count, block]| (first..first + count).map(move |at| (at, Voxel(block))))
        .collect())
}

pub(super) fn write(edits: &Edits, terrain: &mut Table) {
    let stroke = |stroke: &Stroke| {
        let (word, to, radius, size) = match stroke.shape {
            Shape::Sphere(radius) => ("sphere", None, Some(radius), None),
            Shape::Capsule(to, radius) => ("capsule", Some(to), Some(radius), None),
            Shape::Box(size) => ("box", None, None, Some(size)),
        };
        present([
            ("shape", Some(word.into())),
            ("fill", stroke.fills.then(|| true.into())),
            ("at", Some(point(stroke.at))),
            ("to", to.map(point)),
            ("radius", radius.map(number)),
            ("size", size.map(point)),
        ])
    };
    let cube = |(at, cells): (&[i64; 3], &Arc<BTreeMap<u16, Voxel>>)| {
        let cells: Vec<_> = cells.iter().map(|(&number, voxel)| [number, voxel.0].map(i64::from)).collect();
        let runs = cells.chunk_by(|one, next| [one[0] + 1, one[1]] == *next);
        let runs = runs.map(|run| Value::from_iter([run[0][0], run.len() as i64, run[0][1]]));
        Table::from_iter([("at", Value::from_iter(*at)), ("cells", runs.collect())])
    };
    terrain["edit"] = Item::ArrayOfTables(edits.strokes.iter().map(stroke).collect());
    terrain["cube"] = Item::ArrayOfTables(edits.cubes.iter().map(cube).collect());
}
