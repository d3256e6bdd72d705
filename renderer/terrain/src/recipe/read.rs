//! From TOML to a recipe: each key with its unit, range and default.

use std::cell::RefCell;
use std::path::Path;

use glam::DVec2;
use toml_edit::Document;
use vgeo_scene::fields::{Fault, Fields, Read, count, document};
use vgeo_scene::{Camera, NamedCamera, Projection, read_camera};
use xxhash_rust::xxh3::Xxh3;

use super::rules::{NEEDS_SEA, features, scatter};
use super::table::{DEGREES, METRES, RATIO, Table};
use super::*;

const TOP_KEYS: &[&str] = &[
    "version",
    "world",
    "coast",
    "beach",
    "cliffs",
    "relief",
    "mountains",
    "climate",
    "biome",
    "paint",
    "feature",
    "scatter",
    "cave",
    "cavern",
    "lake",
    "river",
    "route",
    "camera",
];
const COAST_KEYS: &[&str] = &["radius", "wavelength", "raggedness", "land", "shelf_width", "shelf_depth", "depth"];
const BIOME_KEYS: &[&str] = &["name", "temperature", "moisture", "lift", "hills", "roughness", "colour", "patches"];
const PAINT_KEYS: &[&str] = &["sand", "rock", "strata", "alpine", "snow", "rock_slope", "tree_line", "snow_line"];

/// Reads a recipe whose sources are relative to `folder`.
pub(super) fn recipe(text: &str, folder: &Path) -> Read<Recipe> {
    let document: Document<&str> = document(text)?;
    let (hasher, empty): (RefCell<Xxh3>, toml_edit::Table) = Default::default();
    let top = Table { fields: Fields::unchecked(document.as_table(), "the recipe", 0), hasher: &hasher };
    check_heading(top.fields)?;
    top.note(Recipe::VERSION.into());
    let table = |key: &str, title: &'static str, keys: &[&str]| top.table(key, title, keys, &empty);

    let world: Table = table("world", "[world]", &["seed", "step", "view_distance", "sea_level", "ceiling", "blocks"])?;
    let has_blocks = world.fields.switch("blocks")?.unwrap_or(false);
    has_blocks.then(|| world.note_text("blocks"));
    let step: f64 = world.number("step", RATIO, 0.0625..=16.0, if has_blocks { 1.0 } else { 0.25 })?;
    if !((step * 65_536.0) as u32).is_power_of_two() {
        return Err(world.fields.fault("step", "'step' must be a power of two, as 0.25, 0.5 and 1 are"));
    }
    let sea_level: Option<f64> = world.optional("sea_level", METRES, -10_000.0..=10_000.0)?;
    let ceiling: Option<f64> = world.optional("ceiling", METRES, -10_000.0..=20_000.0)?;
    if ceiling.zip(sea_level).is_some_and(|(ceiling, sea_level)| ceiling <= sea_level) {
        return Err(world.fields.fault("ceiling", "'ceiling' must be above 'sea_level'"));
    }
    let coast: Option<Coast> = match sea_level {
        None => top.without(&["coast", "beach", "cliffs"], NEEDS_SEA).map(|()| None)?,
        Some(sea_level) => Some(coast(
            sea_level,
            table("coast", "[coast]", COAST_KEYS)?,
            table("beach", "[beach]", &["width", "height"])?,
            table("cliffs", "[cliffs]", &["share", "height", "width"])?,
        )?),
    };
    let land = Land {
        seed: world.seed()?,
        ceiling,
        coast,
        relief: relief(table("relief", "[relief]", &["wavelength", "detail", "rise"])?)?,
        mountains: mountains(table(
            "mountains",
            "[mountains]",
            &["height", "wavelength", "inland", "cover", "erosion"],
        )?)?,
        climate: climate(table("climate", "[climate]", &["cell", "warp", "blend", "wavelength"])?)?,
        biomes: biomes(top, &empty)?,
    };
    let mut recipe = Recipe {
        hash: 0,
        text: text.to_owned(),
        step,
        view_distance: world.number("view_distance", METRES, 100.0..=100_000.0, 8000.0)?,
        palette: palette(table("paint", "[paint]", PAINT_KEYS)?)?,
        features: features(top, &land)?,
        scatter: scatter(top, &land, folder)?,
        course: course(table("route", "[route]", &["from", "to", "max_slope"])?)?,
        cameras: cameras(top)?,
        caves: works::caves(top, &land)?,
        cavern: works::cavern(top)?,
        waters: Arc::new(works::waters(top, &land)?),
        routes: Arc::default(),
        has_blocks,
        land,
    };
    recipe.hash = hasher.borrow().digest();
    works::check_caves(top, &recipe)?;
    Ok(recipe)
}

/// A later version may have other keys, so the version comes first.
fn check_heading(top: Fields) -> Read<()> {
    if let Some(version) = top.get("version", "a whole number", count)?.filter(|&it| it != Recipe::VERSION) {
        let reads: u32 = Recipe::VERSION;
        return Err(top.fault("version", format_args!("'version' is {version}, and this vgeo reads version {reads}")));
    }
    if !top.has("world") && (top.has("object") || top.has("terrain")) {
        return Err(Fault { at: 0, message: "this is a scene, not a recipe: it has no table 'world'".into() });
    }
    top.only(TOP_KEYS)?.need("world", |top, key| top.table(key, "[world]")).map(|_| ())
}

fn coast(sea_level: f64, coast: Table, beach: Table, cliffs: Table) -> Read<Coast> {
    if coast.fields.has("radius") {
        coast.without(&["land"], "is for continents, and a coast with a 'radius' is an island")?;
    }
    Ok(Coast {
        sea_level,
        radius: coast.optional("radius", METRES, 50.0..=100_000.0)?,
        wavelength: coast.number("wavelength", METRES, 50.0..=100_000.0, 2000.0)?,
        raggedness: coast.number("raggedness", RATIO, 0.0..=1.0, 0.5)?,
        land: coast.number("land", RATIO, 0.0..=1.0, 0.6)?,
        shelf_width: coast.number("shelf_width", METRES, 1.0..=10_000.0, 200.0)?,
        shelf_depth: coast.number("shelf_depth", METRES, 0.1..=1000.0, 5.0)?,
        depth: coast.number("depth", METRES, 0.0..=5000.0, 40.0)?,
        beach_width: beach.number("width", METRES, 1.0..=1000.0, 40.0)?,
        beach_height: beach.number("height", METRES, 0.1..=100.0, 2.5)?,
        cliff_share: cliffs.number("share", RATIO, 0.0..=1.0, 0.4)?,
        cliff_height: cliffs.number("height", METRES, 0.0..=500.0, 30.0)?,
        cliff_width: cliffs.number("width", METRES, 2.0..=500.0, 40.0)?,
    })
}

fn relief(table: Table) -> Read<Relief> {
    Ok(Relief {
        wavelength: table.number("wavelength", METRES, 10.0..=100_000.0, 450.0)?,
        detail: table.number("detail", METRES, 4.0..=1000.0, 32.0)?,
        rise: table.number("rise", METRES, 1.0..=100_000.0, 400.0)?,
    })
}

fn mountains(table: Table) -> Read<Mountains> {
    let mountains = Mountains {
        height: table.number("height", METRES, 0.0..=9000.0, 0.0)?,
        wavelength: table.number("wavelength", METRES, 50.0..=100_000.0, 1500.0)?,
        inland: table.span("inland", METRES, 0.0..=100_000.0, [200.0, 1800.0])?,
        cover: table.number("cover", RATIO, 0.0..=1.0, 1.0)?,
        erosion: table.number("erosion", RATIO, 0.0..=1.0, 0.5)?,
    };
    if mountains.inland[1] - mountains.inland[0] < 1.0 {
        return Err(table.fields.fault("inland", "'inland' must be two distances at least 1 apart"));
    }
    Ok(mountains)
}

fn climate(table: Table) -> Read<Climate> {
    Ok(Climate {
        cell: table.number("cell", METRES, 20.0..=100_000.0, 500.0)?,
        warp: table.number("warp", RATIO, 0.0..=1.0, 0.4)?,
        blend: table.number("blend", RATIO, 0.02..=1.0, 0.25)?,
        wavelength: table.number("wavelength", METRES, 20.0..=1_000_000.0, 2000.0)?,
    })
}

fn biomes<'a>(top: Table<'a>, empty: &'a toml_edit::Table) -> Read<Vec<Biome>> {
    let mut biomes: Vec<Biome> = Vec::new();
    for table in top.tables("biome", "[[biome]]", BIOME_KEYS, 32)? {
        biomes.push(biome(table, table.name(biomes.iter().map(|biome| &biome.name))?)?);
    }
    if biomes.is_empty() {
        biomes.push(biome(Table { fields: Fields::unchecked(empty, "[[biome]]", 0), ..top }, "grass".into())?);
    }
    Ok(biomes)
}

fn biome(table: Table, name: String) -> Read<Biome> {
    let colour: u32 = table.srgb("colour", 0x5f_80_3a)?;
    Ok(Biome {
        name,
        climate: DVec2::new(
            table.number("temperature", RATIO, 0.0..=1.0, 0.5)?,
            table.number("moisture", RATIO, 0.0..=1.0, 0.5)?,
        ),
        relief: [
            table.number("lift", METRES, -2000.0..=2000.0, 0.0)?,
            table.number("hills", METRES, 0.0..=2000.0, 40.0)?,
            table.number("roughness", METRES, 0.0..=50.0, 0.6)?,
        ],
        colours: [colour, table.srgb("patches", colour)?].map(linear),
    })
}

fn palette(table: Table) -> Read<Palette> {
    Ok(Palette {
        sand: linear(table.srgb("sand", 0xe0_cf_a4)?),
        rock: linear(table.srgb("rock", 0x7d_76_6c)?),
        strata: linear(table.srgb("strata", 0xa3_94_7c)?),
        alpine: linear(table.srgb("alpine", 0x7c_80_4c)?),
        snow: linear(table.srgb("snow", 0xf0_f3_f7)?),
        rock_slope: table.number("rock_slope", DEGREES, 10.0..=80.0, 42.0)?,
        tree_line: table.optional("tree_line", METRES, 0.0..=20_000.0)?,
        snow_line: table.optional("snow_line", METRES, 0.0..=20_000.0)?,
    })
}

fn course(table: Table) -> Read<Course> {
    let ends: Option<[DVec2; 2]> = match (table.place("from")?, table.place("to")?) {
        (Some(from), Some(to)) => Some([from, to]),
        _ => {
            table.without(&["from", "to"], "is one end of a route, which needs both 'from' and 'to'").map(|()| None)?
        }
    };
    Ok(Course { ends, max_slope: table.number("max_slope", DEGREES, 1.0..=60.0, 35.0)? })
}

fn cameras(top: Table) -> Read<Vec<NamedCamera>> {
    let mut cameras: Vec<NamedCamera> = Vec::new();
    for table in top.tables("camera", "[[camera]]", &["name", "eye", "target", "up", "fov", "ortho"], 256)? {
        let name: String = table.name(cameras.iter().map(|named| &named.name))?;
        let camera: Camera = read_camera(table.fields)?;
        let lens: f64 = match camera.projection {
            Projection::Perspective { fov_degrees } => fov_degrees,
            Projection::Orthographic { height } => -height,
        };
        let numbers = [camera.eye, camera.target, camera.up].into_iter().flat_map(|it| it.to_array()).chain([lens]);
        // Adding zero turns -0 into 0.
        numbers.for_each(|number| table.note((number + 0.0).to_bits() as i64));
        cameras.push(NamedCamera { name, camera });
    }
    Ok(cameras)
}
