//! Reads the tables that place things: `[[feature]]` and `[[scatter]]`.

use std::path::Path;

use toml_edit::Value;
use vgeo_scene::fields::{Read, list};
use vgeo_scene::{nearest, resolve_typed};

use super::table::{DEGREES, METRES, RATIO, Table};
use super::{Biome, FeatureRule, Kind, Land, Lattice, Place, ScatterRule};
use crate::field::mix;

const LATTICE_KEYS: &[&str] = &["spacing", "chance", "shore", "cliffs", "height", "slope"];
const SCATTER_KEYS: &[&str] = &["source", "biomes", "spacing", "chance", "slope", "height", "scale", "seed"];
const ANY_HEIGHT: [f64; 2] = [-20_000.0, 20_000.0];
pub(super) const NEEDS_SEA: &str = "needs a sea: give [world] a 'sea_level'";

pub(super) fn features(top: Table, land: &Land) -> Read<Vec<FeatureRule>> {
    const MAX_LATTICES: usize = 8;
    let keys: Vec<&str> = [&["kind", "size", "heading", "seed", "position"], LATTICE_KEYS].concat();
    let (mut rules, mut lattices): (Vec<FeatureRule>, Vec<Kind>) = Default::default();
    for table in top.tables("feature", "[[feature]]", &keys, 256)? {
        let word: &str = table.text("kind", 64)?;
        let kind: Option<Kind> = Kind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(word));
        let kind: Kind = kind.ok_or_else(|| table.fields.fault("kind", "'kind' must be arch, ledge or stack"))?;
        table.note(kind as i64);
        // A seed depends on no rule of another kind, so that adding one moves nothing else.
        let seed: u64 = mix(mix(land.seed, 0xFEA7 + kind as u64), table.seed()?);
        let (place, seed): (Place, u64) = if let Some(at) = table.place("position")? {
            table.without(LATTICE_KEYS, "is for features placed by rule, and this one has a 'position'")?;
            if rules.iter().any(|rule| rule.kind == kind && matches!(rule.place, Place::At(other) if other == at)) {
                return Err(table.fields.fault("position", "'position' already has a feature of this kind"));
            }
            (Place::At(at), mix(mix(seed, at.x.to_bits()), at.y.to_bits()))
        } else if lattices.len() < MAX_LATTICES {
            lattices.push(kind);
            (Place::Lattice(lattice(table, land)?), mix(seed, lattices.iter().filter(|&&it| it == kind).count() as u64))
        } else {
            return Err(table.fields.fault("", format_args!("at most {MAX_LATTICES} features may lack a 'position'")));
        };
        let size: [f64; 2] = table.span("size", METRES, 4.0..=40.0, [14.0, 28.0])?;
        rules.push(FeatureRule {
            kind,
            size,
            heading: table.optional("heading", DEGREES, -360.0..=360.0)?,
            seed,
            place,
        });
    }
    Ok(rules)
}

fn lattice(table: Table, land: &Land) -> Read<Lattice> {
    if land.coast.is_none() {
        table.without(&["shore", "cliffs"], NEEDS_SEA)?;
    }
    let has_shore: bool = table.fields.has("shore");
    table.note(has_shore.into());
    Ok(Lattice {
        spacing: table.number("spacing", METRES, 64.0..=100_000.0, 300.0)?,
        chance: table.number("chance", RATIO, 0.0..=1.0, 0.5)?,
        shore: Some(table.span("shore", METRES, -10_000.0..=10_000.0, [0.0; 2])?).filter(|_| has_shore),
        cliffs: table.switch("cliffs")?,
        height: table.span("height", METRES, ANY_HEIGHT[0]..=ANY_HEIGHT[1], [-12.0, ANY_HEIGHT[1]])?,
        slope: table.span("slope", DEGREES, 0.0..=90.0, [0.0, 90.0])?,
    })
}

pub(super) fn scatter(top: Table, land: &Land, folder: &Path) -> Read<Vec<ScatterRule>> {
    let rule = |(nth, table): (usize, Table)| {
        let source: &str = table.text("source", 4096)?;
        table.note_text(source.replace('\\', "/").trim_start_matches("./"));
        let lowest: f64 = if land.coast.is_some() { 0.0 } else { ANY_HEIGHT[0] };
        Ok(ScatterRule {
            source: resolve_typed(source, folder),
            biomes: named_biomes(table, &land.biomes)?,
            spacing: table.number("spacing", METRES, 1.0..=10_000.0, 12.0)?,
            chance: table.number("chance", RATIO, 0.0..=1.0, 1.0)?,
            slope: table.span("slope", DEGREES, 0.0..=90.0, [0.0, 35.0])?,
            height: table.span("height", METRES, ANY_HEIGHT[0]..=ANY_HEIGHT[1], [lowest, ANY_HEIGHT[1]])?,
            scale: table.span("scale", RATIO, 0.001..=1000.0, [0.8, 1.2])?,
            seed: mix(mix(mix(land.seed, 0x5CA7), nth as u64), table.seed()?),
        })
    };
    top.tables("scatter", "[[scatter]]", SCATTER_KEYS, 16)?.into_iter().enumerate().map(rule).collect()
}

fn named_biomes(table: Table, known: &[Biome]) -> Read<Vec<usize>> {
    let names = |value: &Value| list(value, |name| name.as_str().map(str::to_owned));
    let mut chosen: u32 = 0;
    for name in table.fields.get("biomes", "a list of biomes' names", names)?.unwrap_or_default() {
        let Some(index) = known.iter().position(|biome| biome.name.eq_ignore_ascii_case(&name)) else {
            let hint: &str = nearest(&name, known.iter().map(|biome| biome.name.as_str())).unwrap_or_default();
            let (name, hint) = (name.escape_debug(), hint.escape_debug());
            let message: String = format!("'biomes' names '{name}', which is no biome; did you mean '{hint}'?");
            return Err(table.fields.fault("biomes", message));
        };
        chosen |= 1 << index;
    }
    table.note(chosen.into());
    Ok((0..known.len()).filter(|index| chosen >> index & 1 == 1).collect())
}
