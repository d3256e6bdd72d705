//! From TOML to one object or terrain, and to the overrides that layers and scenes have too.

use std::collections::BTreeSet;
use std::path::Path;

use glam::{DQuat, DVec3};

use super::fields::{Fields, Read, array, count, list, number, point};
use super::sources;
use crate::{Circuit, CustomBounds, Grid, MaterialEdit, Motion, Object, Overrides, PartEdit, Spin, Survey};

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

pub(super) fn object(fields: Fields, folder: &Path, is_terrain: bool) -> Read<Object> {
    fields.only(if is_terrain { TERRAIN_KEYS } else { OBJECT_KEYS })?;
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

pub(super) fn overrides(owner: Fields) -> Read<Overrides> {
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
