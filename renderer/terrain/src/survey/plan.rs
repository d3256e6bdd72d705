//! A world's plan as a file: its features, caves, water and routes, with the hashes that tie them to their recipe.

use std::path::{Path, PathBuf};

use glam::DVec3;
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};
use vgeo_scene::fields::{Fault, Fields, Read, count, document, list, point};
use vgeo_scene::text::read_text;
use vgeo_scene::{folder_of, path_of, relative_source, resolve_typed};
use xxhash_rust::xxh3::Xxh3;

use super::Walk;
use super::capsule::sweep;
use super::hashes::of_world;
use crate::{Field, Recipe, TerrainError};

const VERSION: u32 = 1;
const MAX_MIB: u64 = 64;
const LISTS: [&str; 5] = ["feature", "cave", "lake", "river", "route"];
const HASHES: [&str; 3] = ["recipe", "plan", "field"];

/// A plan that was read, and found whole.
pub struct Plan {
    path: PathBuf,
    /// The recipe's file, or the name of one that is built in.
    pub source: String,
    hashes: [u64; 3],
    routes: Vec<Walk>,
}

fn hashes(field: &Field, recipe: &Recipe) -> (Vec<crate::Feature>, [(&'static str, u64); 3]) {
    let half = recipe.home()[1].x;
    let features = super::features_about_home(field, half);
    let hashes = of_world(field, recipe, half, &features);
    (features, hashes)
}

impl Plan {
    /// Whether a path ends in `.plan`, in any letter case.
    pub fn is_path(path: &Path) -> bool {
        path.extension().is_some_and(|found| found.eq_ignore_ascii_case("plan"))
    }

    /// The text of a recipe's plan, for a file at `path`. The error says which route cannot be found or walked.
    pub fn text(recipe: &Recipe, source: &str, path: &Path) -> Result<String, String> {
        let field = Field::new(recipe);
        let ((features, hashes), hex) = (hashes(&field, recipe), |hash: u64| Value::from(format!("{hash:016x}")));
        let line = |points: &[DVec3]| points.iter().map(|point| Value::from_iter(point.to_array())).collect::<Value>();
        let features =
            features.iter().map(|it| [("id", hex(it.id)), ("kind", it.kind().into()), ("bounds", line(&it.bounds))]);
        let caves = field.caves.each.iter().map(|it| [("bounds", line(&it.bounds)), ("path", line(&it.path))]);
        let lakes = field
            .waters
            .lakes
            .iter()
            .map(|(at, radius)| [("at", Value::from_iter(at.to_array())), ("radius", (*radius).into())]);
        let rivers =
            field.waters.rivers.iter().map(|(points, width)| [("width", (*width).into()), ("surface", line(points))]);
        let route = |walk: &Walk| {
            let feet = walk.feet.clone()?;
            match sweep(&field, &feet, recipe.course.max_slope).first {
                Some(at) => Err(format!("the route '{}' cannot be walked at {at:.1}", walk.name)),
                None => Ok(Table::from_iter([("name", (&walk.name).into()), ("points", line(&feet))])),
            }
        };
        let lists = [
            features.map(Table::from_iter).collect(),
            caves.map(Table::from_iter).collect(),
            lakes.map(Table::from_iter).collect(),
            rivers.map(Table::from_iter).collect(),
            recipe.routes(&field).iter().map(route).collect::<Result<_, String>>()?,
        ];
        let mut file = DocumentMut::new();
        file["version"] = i64::from(VERSION).into();
        file["recipe"] = relative_source(source, &folder_of(path)).into();
        file["hashes"] = Table::from_iter(hashes.map(|(name, hash)| (name, hex(hash)))).into();
        LISTS.into_iter().zip(lists).for_each(|(key, list)| file[key] = Item::ArrayOfTables(list));
        file["hashes"]["contents"] = hex(contents(file.as_table())).into();
        Ok(format!("# vgeo plan. `vgeo terrain plan` writes it, and only 'recipe' may be changed by hand.\n{file}"))
    }

    /// Reads a file, and opens no recipe.
    pub fn load(path: &Path) -> Result<Self, TerrainError> {
        let text = read_text(path, MAX_MIB).map_err(|cause| TerrainError::unusable(path, cause))?;
        Self::parse(&text, path).map_err(|fault| TerrainError::at_line(path, &text, fault))
    }

    fn parse(text: &str, path: &Path) -> Read<Self> {
        let file = document(text)?;
        let top = Fields::unchecked(file.as_table(), "the plan", 0);
        let version = top.need("version", |top, key| top.get(key, "a whole number", count))?;
        if version != VERSION {
            return Err(
                top.fault("version", format_args!("'version' is {version}, and this vgeo reads version {VERSION}"))
            );
        }
        let stated = top
            .only(&[&["version", "recipe", "hashes"][..], &LISTS].concat())?
            .need("hashes", |top, key| top.table(key, "[hashes]"))?;
        let hash = |key: &str| {
            stated.need(key, |it, key| {
                it.get(key, "16 hexadecimal digits", |it| u64::from_str_radix(it.as_str()?, 16).ok())
            })
        };
        let walk = |fields: Fields| {
            let is_a_walk = |feet: &Vec<DVec3>| {
                feet.len() > 1 && feet.windows(2).all(|it| it[0].distance(it[1]) < 5.0 && it[0].length() < 2e9)
            };
            let feet = fields.need("points", |it, key| {
                it.get(key, "points a stride apart", |it| list(it, point).filter(is_a_walk))
            })?;
            Ok::<_, Fault>(Walk { name: fields.need("name", Fields::text)?, feet: Ok(feet) })
        };
        // They are read before the hash is checked, so that a fuzzer reaches them.
        let routes = top.tables("route", "[[route]]").and_then(|routes| routes.into_iter().map(walk).collect());
        if hash("contents")? != contents(file.as_table()) {
            return Err(stated.fault("contents", "the plan is damaged: it no longer has the hash 'contents'"));
        }
        Ok(Self {
            path: path.to_owned(),
            source: resolve_typed(&top.need("recipe", Fields::text)?, &folder_of(path)),
            hashes: [hash(HASHES[0])?, hash(HASHES[1])?, hash(HASHES[2])?],
            routes: routes?,
        })
    }

    /// Its recipe, with its routes; or an error if that no longer makes this world.
    pub fn recipe(self) -> Result<Recipe, TerrainError> {
        let (source, refuse) = (path_of(&self.source), |cause: String| TerrainError::unusable(&self.path, cause));
        if Self::is_path(&source) {
            return Err(refuse("its 'recipe' names a plan".into()));
        }
        let recipe = Recipe::open(&source).map_err(|cause| refuse(format!("its recipe cannot be opened: {cause}")))?;
        let (_, now) = hashes(&Field::new(&recipe), &recipe);
        if let Some(((name, now), then)) = now.into_iter().zip(self.hashes).find(|(now, then)| now.1 != *then) {
            return Err(refuse(format!(
                "it does not match {}, whose '{name}' hash is now {now:016x} and was {then:016x}; `vgeo terrain plan` makes a new plan",
                self.source
            )));
        }
        recipe.routes.get_or_init(|| self.routes);
        Ok(recipe)
    }
}

/// A hash of the values of all its tables, whatever their spacing, their order and the case of their keys.
fn contents(file: &Table) -> u64 {
    fn add(hasher: &mut Xxh3, value: &Value) {
        match value {
            Value::Array(values) => values.iter().for_each(|value| add(hasher, value)),
            Value::String(text) => hasher.update(text.value().as_bytes()),
            _ => hasher.update(&vgeo_scene::fields::number(value).unwrap_or(f64::NAN).to_le_bytes()),
        }
        hasher.update(b",");
    }
    let of_table = |name: &str, table: &dyn TableLike| {
        let entries = table.iter().filter(|(key, _)| !key.eq_ignore_ascii_case("contents"));
        let hash = |(key, item): (&str, &Item)| {
            let mut hasher = Xxh3::new();
            hasher.update(format!("{name}.{key}").to_lowercase().as_bytes());
            item.as_value().into_iter().for_each(|value| add(&mut hasher, value));
            hasher.digest()
        };
        entries.map(hash).fold(0, u64::wrapping_add)
    };
    let of_item = |(name, item): (&str, &Item)| match item {
        Item::ArrayOfTables(tables) => tables.iter().map(|table| of_table(name, table)).fold(0, crate::field::mix),
        _ => item.as_table_like().map_or(0, |table| of_table(name, table)),
    };
    file.iter().map(of_item).fold(0, u64::wrapping_add)
}
