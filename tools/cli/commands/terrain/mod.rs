//! `vgeo terrain`.

mod report;

use std::io::Write;
use std::path::PathBuf;

use anyhow::anyhow;
use clap::{Args, Subcommand};
use glam::{DVec2, DVec3};
use serde_json::json;
use vgeo_container::Location;
use vgeo_container::output::{FileKind, replace_file};
use vgeo_measure::{check_output, is_scene, recipe_of_plan};
use vgeo_scene::{Object, SceneFile, absolute_source, path_of, source_of};
use vgeo_terrain::survey::{self, Plan};
use vgeo_terrain::{Field, Recipe};

use crate::options::values;
use crate::output::Outcome;
use crate::text::plain;

/// Check or ask about the field of a terrain recipe, with no GPU
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo terrain audit demo:island
  vgeo terrain hash demo:island --threads 8 --json
  vgeo terrain query demo:island --at -1062,1872 --at 0,300,0
  vgeo terrain route demo:island --from -800,1700 --to -600,1200 --max-slope 25
  vgeo terrain plan demo:caves -o caves.plan")]
pub struct Terrain {
    #[command(subcommand)]
    job: Job,
    /// Threads to use, which never change the result [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Args)]
struct Source {
    /// A recipe, its plan, `demo:island`, `demo:caves` or `demo:blocks`; for `route`, also a scene with edits of one
    #[arg(value_name = "RECIPE.toml", value_parser = values::path())]
    recipe: PathBuf,
}

#[derive(Subcommand)]
enum Job {
    /// Check the field's intervals by brute force, with a false bound as a control
    #[command(after_help = "Example:\n  vgeo terrain audit demo:island")]
    Audit(Source),
    /// Print hashes of the recipe and of what it makes
    #[command(after_help = "Example:\n  vgeo terrain hash demo:island --threads 8 --json")]
    Hash(Source),
    /// Give the height, density, biome, water and features at points, or the interval over boxes
    #[command(after_help = "Example:\n  vgeo terrain query demo:island --at -1062,1872 --box 0,0,0:64,64,64")]
    Query {
        #[command(flatten)]
        source: Source,
        /// A point, or with X,Z the ground there; may be repeated [default: 0,0]
        #[arg(long, value_name = "X,Y,Z|X,Z", allow_hyphen_values = true, value_parser = spot)]
        at: Vec<(DVec2, Option<f64>)>,
        /// Opposite corners of a box over which to bound the density; may be repeated
        #[arg(long = "box", value_name = "X,Y,Z:X,Y,Z", allow_hyphen_values = true, value_parser = values::corners)]
        boxes: Vec<[DVec3; 2]>,
    },
    /// Sweep a capsule along each route, through the field and the drawn mesh, for clearance and support
    #[command(after_help = "Example:\n  vgeo terrain route demo:island --from -800,1700 --to -600,1200 --max-slope 25")]
    Route {
        #[command(flatten)]
        source: Source,
        /// Where it starts [default: the recipe's]
        #[arg(long, value_name = "X,Z", requires = "to", allow_hyphen_values = true, value_parser = place)]
        from: Option<DVec2>,
        /// Where it ends [default: the recipe's]
        #[arg(long, value_name = "X,Z", requires = "from", allow_hyphen_values = true, value_parser = place)]
        to: Option<DVec2>,
        /// The steepest ground to walk on, from 1 to 60 [default: the recipe's]
        #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = slope)]
        max_slope: Option<f64>,
    },
    /// Save the features, caves, water and routes with their hashes, as a file that opens as this world
    #[command(after_help = "Example:\n  vgeo terrain plan demo:caves -o caves.plan")]
    Plan {
        #[command(flatten)]
        source: Source,
        /// The file to write
        #[arg(short, long, value_name = "OUT.plan", value_parser = values::file("plan"))]
        output: PathBuf,
    },
}

fn place(text: &str) -> Result<DVec2, String> {
    let (x, z) = text.split_once(',').filter(|(_, z)| !z.contains(',')).ok_or("a place is X,Z, as in -120,45.5")?;
    Ok(DVec2::new(values::number(x)?, values::number(z)?))
}

fn spot(text: &str) -> Result<(DVec2, Option<f64>), String> {
    match text.split(',').count() {
        2 => Ok((place(text)?, None)),
        3 => values::point(text).map(|at| (DVec2::new(at.x, at.z), Some(at.y))),
        _ => Err("it takes X,Y,Z or X,Z, as in -120,45.5".into()),
    }
}

fn slope(text: &str) -> Result<f64, String> {
    Some(values::number(text)?).filter(|it| (1.0..=60.0).contains(it)).ok_or_else(|| "it must be from 1 to 60".into())
}

impl Terrain {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let (Job::Audit(source)
        | Job::Hash(source)
        | Job::Query { source, .. }
        | Job::Route { source, .. }
        | Job::Plan { source, .. }) = &self.job;
        if vgeo_terrain::is_raster_path(&source.recipe) {
            anyhow::bail!("{}: `vgeo terrain` takes a recipe; `vgeo info` describes a raster", source.recipe.display());
        }
        let mut terrain = Object { source: absolute_source(&source_of(&source.recipe)), ..Object::default() };
        let is_edited = matches!(self.job, Job::Route { .. }) && is_scene(&terrain.source);
        if let Some(scene) = is_edited.then(|| SceneFile::load(&source.recipe)).transpose()? {
            let first = scene.objects.into_iter().find(|object| object.terrain.is_some());
            terrain = first.ok_or_else(|| anyhow!("{}: the scene has no [[terrain]]", source.recipe.display()))?;
        }
        if let Job::Plan { output, .. } = &self.job {
            check_output(output, FileKind::Plan, &[Location::new(&terrain.source)])?;
        }
        let recipe = Recipe::open(&if is_edited { path_of(&terrain.source) } else { source.recipe.clone() })?;
        let field: Field = Field::new(&recipe);
        let work = || match &self.job {
            Job::Audit(_) => Ok(report::audit(&survey::audit(&field, &recipe))),
            Job::Hash(_) => Ok(report::hash(&survey::hashes(&field, &recipe))),
            Job::Query { at, boxes, .. } => Ok(report::query(&field, &recipe, at, boxes)),
            Job::Route { from, to, max_slope, .. } => {
                let edits = terrain.edits.clone().unwrap_or_default();
                survey::routes(&recipe, &edits, from.zip(*to).map(Into::into), *max_slope)
                    .map(|found| report::routes(&found))
            }
            Job::Plan { output, .. } => {
                let text =
                    Plan::text(&recipe, &recipe_of_plan(&terrain.source).unwrap_or(terrain.source.clone()), output)?;
                replace_file(output, |out| out.write_all(text.as_bytes()))
                    .map_err(|why| format!("{}: {why}", output.display()))?;
                Ok(Outcome::new(
                    json!({ "bytes": text.len() }),
                    format!("Wrote {}\n", plain(&output.display().to_string())),
                ))
            }
        };
        let outcome: Result<Outcome, String> = survey::with_threads(self.threads.map(usize::from), work).flatten();
        outcome.map_err(|why| anyhow!("{}: {why}", source.recipe.display()))
    }
}
