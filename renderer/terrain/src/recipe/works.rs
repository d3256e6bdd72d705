//! Reads the tables that hollow the ground or lay water on it: `[[cave]]`, `[cavern]`, `[[lake]]` and `[[river]]`.
//!
//! One that a recipe lacks adds nothing to its hash.

use glam::DVec2;
use vgeo_scene::fields::Read;

use super::table::{DEGREES, METRES, RATIO, Table, WHOLE};
use super::{Land, Recipe};
use crate::field::{Field, Waters, mix};

const CAVE_KEYS: &[&str] = &[
    "position",
    "heading",
    "length",
    "width",
    "depth",
    "cap",
    "chambers",
    "chamber_size",
    "pillars",
    "shafts",
    "branches",
    "seed",
];
const CAVERN_KEYS: &[&str] = &["floor", "roof", "cap", "wavelength", "open", "position", "radius"];
const LONGEST_RIVER: f64 = 10_000.0;

#[derive(Clone, Debug)]
pub(crate) struct CaveRule {
    pub mouth: DVec2,
    pub heading: Option<f64>,
    pub length: f64,
    pub width: [f64; 2],
    pub depth: f64,
    pub cap: f64,
    pub chambers: usize,
    pub chamber_size: [f64; 2],
    pub pillars: usize,
    pub shafts: usize,
    pub branches: usize,
    pub seed: u64,
}

/// A whole layer that is hollow but for its pillars.
#[derive(Clone, Debug)]
pub(crate) struct Cavern {
    /// Of its floor and its roof.
    pub heights: [f64; 2],
    /// The least rock between it and the ground.
    pub cap: f64,
    pub wavelength: f64,
    pub open: f64,
    pub centre: DVec2,
    pub radius: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct LakeRule {
    pub centre: DVec2,
    pub radius: f64,
    pub depth: f64,
    pub level: Option<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct RiverRule {
    pub points: Vec<DVec2>,
    pub width: f64,
    pub depth: f64,
    pub fall: f64,
    pub meander: f64,
}

pub(super) fn caves(top: Table, land: &Land) -> Read<Vec<CaveRule>> {
    let rule = |table: Table| {
        let mouth = table.fields.need("position", |_, key| table.place(key))?;
        let count = |key: &str, default: f64| table.number(key, WHOLE, 0.0..=16.0, default).map(|it| it as usize);
        Ok(CaveRule {
            mouth,
            heading: table.optional("heading", DEGREES, -360.0..=360.0)?,
            length: table.number("length", METRES, 20.0..=2000.0, 200.0)?,
            width: table.span("width", METRES, 4.0..=30.0, [5.0, 8.0])?,
            depth: table.number("depth", METRES, 0.0..=200.0, 20.0)?,
            cap: table.number("cap", METRES, 1.0..=50.0, 4.0)?,
            chambers: count("chambers", 2.0)?,
            chamber_size: table.span("chamber_size", METRES, 12.0..=80.0, [24.0, 40.0])?,
            pillars: count("pillars", 4.0)?,
            shafts: count("shafts", 1.0)?,
            branches: count("branches", 2.0)?,
            seed: [table.seed()?, mouth.x.to_bits(), mouth.y.to_bits()].into_iter().fold(mix(land.seed, 0xCA7E), mix),
        })
    };
    top.tables_if_any("cave", "[[cave]]", CAVE_KEYS, 64)?.into_iter().map(rule).collect()
}

/// Refuses a cave that cannot be walked.
pub(super) fn check_caves(top: Table, recipe: &Recipe) -> Read<()> {
    if recipe.caves.is_empty() {
        return Ok(());
    }
    for (cave, fields) in Field::new(recipe).caves.each.iter().zip(top.fields.tables("cave", "[[cave]]")?) {
        if let Some(fault) = &cave.fault {
            return Err(fields.fault("position", format_args!("{fault}; give it another position or heading")));
        }
    }
    Ok(())
}

pub(super) fn cavern(top: Table) -> Read<Option<Cavern>> {
    let Some(fields) = top.fields.table("cavern", "[cavern]")? else { return Ok(None) };
    let table = Table { fields: fields.only(CAVERN_KEYS)?, ..top };
    table.note_text("cavern");
    let height = |key: &str| fields.need(key, |_, key| table.optional(key, METRES, -10_000.0..=10_000.0));
    let heights = [height("floor")?, height("roof")?];
    if !(4.0..=200.0).contains(&(heights[1] - heights[0])) {
        return Err(fields.fault("roof", "'roof' must be from 4 to 200 above 'floor'"));
    }
    Ok(Some(Cavern {
        heights,
        cap: table.number("cap", METRES, 1.0..=1000.0, 8.0)?,
        wavelength: table.number("wavelength", METRES, 8.0..=1000.0, 24.0)?,
        open: table.number("open", RATIO, 0.0..=1.0, 0.7)?,
        centre: table.place("position")?.unwrap_or_default(),
        radius: table.optional("radius", METRES, 10.0..=100_000.0)?.unwrap_or(f64::INFINITY),
    }))
}

pub(super) fn waters(top: Table, land: &Land) -> Read<Waters> {
    let mut waters = Waters::new(land);
    for table in top.tables_if_any("lake", "[[lake]]", &["position", "radius", "depth", "level"], 64)? {
        let lake = LakeRule {
            centre: table.fields.need("position", |_, key| table.place(key))?,
            radius: table.number("radius", METRES, 5.0..=2000.0, 60.0)?,
            depth: table.number("depth", METRES, 0.5..=200.0, 5.0)?,
            level: table.optional("level", METRES, -10_000.0..=20_000.0)?,
        };
        waters.add_lake(land, &lake).map_err(|why| table.fields.fault("position", why))?;
    }
    for table in top.tables_if_any("river", "[[river]]", &["points", "width", "depth", "fall", "meander"], 16)? {
        let river = RiverRule {
            points: table.places("points", 2..=64)?,
            width: table.number("width", METRES, 1.0..=100.0, 6.0)?,
            depth: table.number("depth", METRES, 0.3..=20.0, 1.2)?,
            fall: table.number("fall", METRES, 1.0..=50.0, 6.0)?,
            meander: table.number("meander", RATIO, 0.0..=1.0, 0.5)?,
        };
        let length: f64 = river.points.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
        if !(10.0..=LONGEST_RIVER).contains(&length) {
            return Err(table.fields.fault("points", "'points' must make a river from 10 m to 10 km long"));
        }
        waters.add_river(land, &river).map_err(|why| table.fields.fault("points", why))?;
    }
    Ok(waters)
}
