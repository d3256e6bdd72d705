//! `vgeo terrain`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::anyhow;
use clap::{Args, Subcommand};
use glam::{DVec2, DVec3};
use serde_json::{Map, Value, json};
use vgeo_container::Location;
use vgeo_container::output::{FileKind, replace_file};
use vgeo_measure::{check_output, is_scene, recipe_of_plan};
use vgeo_scene::{Object, SceneFile, absolute_source, path_of, source_of};
use vgeo_terrain::survey::{self, Audit, CAPSULE_HEIGHT, CAPSULE_RADIUS, Plan, Route, Sweep, Tally};
use vgeo_terrain::{Column, Feature, Field, Recipe};

use crate::options::values;
use crate::output::Outcome;
use crate::text::{count, plain, table};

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
            Job::Audit(_) => Ok(audit(&survey::audit(&field, &recipe))),
            Job::Hash(_) => Ok(hash(&survey::hashes(&field, &recipe))),
            Job::Query { at, boxes, .. } => Ok(query(&field, &recipe, at, boxes)),
            Job::Route { from, to, max_slope, .. } => {
                let edits = terrain.edits.clone().unwrap_or_default();
                survey::routes(&recipe, &edits, from.zip(*to).map(Into::into), *max_slope).map(|found| routes(&found))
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

fn audit(audit: &Audit) -> Outcome {
    const HEADINGS: [&str; 5] = ["boxes", "samples", "violations", "empty", "solid"];
    let numbers = |tally: &Tally| [tally.boxes, tally.samples, tally.violations, tally.empty, tally.solid];
    let object = |tally: &Tally| HEADINGS.into_iter().zip(numbers(tally)).collect::<Value>();
    let mut json: Value = object(&audit.total());
    json["categories"] = audit.categories.iter().map(|(name, tally)| (*name, object(tally))).collect();
    json["control"] = object(&audit.control);
    json["control"]["caught"] = (audit.control.violations > 0).into();
    json["passed"] = audit.failure().is_none().into();
    json["thin"] = audit.thin.iter().map(|(name, thickness)| json!({ "name": name, "thickness": thickness })).collect();

    let mut rows: Vec<Vec<String>> = vec![[""].into_iter().chain(HEADINGS).map(str::to_owned).collect()];
    for (name, tally) in audit.categories.iter().chain(&[("all", audit.total())]) {
        rows.push([name.replace('_', " ")].into_iter().chain(numbers(tally).map(count)).collect());
    }
    let (caught, samples) = (count(audit.control.violations), count(audit.control.samples));
    let text: String =
        format!("{}\nThe control, a false bound, is broken by {caught} of {samples} samples.\n", table(&rows));
    let thin = audit
        .thin
        .iter()
        .take(20)
        .map(|(name, thickness)| format!("Thinner than the step: {name}, at {thickness:.2} m\n"));
    Outcome::new(json, text + &thin.collect::<String>()).failing(audit.failure())
}

fn hash(hashes: &[(&str, u64)]) -> Outcome {
    let rows: Vec<[String; 2]> = hashes.iter().map(|(name, hash)| [name.to_string(), format!("{hash:016x}")]).collect();
    let hashes: Map<String, Value> = rows.iter().map(|[name, hash]| (name.clone(), hash.as_str().into())).collect();
    Outcome::new(json!({ "hashes": hashes }), table(&rows))
}

fn query(field: &Field, recipe: &Recipe, spots: &[(DVec2, Option<f64>)], boxes: &[[DVec3; 2]]) -> Outcome {
    let spots: &[(DVec2, Option<f64>)] =
        if spots.is_empty() && boxes.is_empty() { &[(DVec2::ZERO, None)] } else { spots };
    let mut rows: Vec<[String; 6]> = vec![["at", "height", "density", "biome", "water", "features"].map(str::to_owned)];
    let (mut points, mut intervals): (Vec<Value>, Vec<Value>) = Default::default();
    for &(place, y) in spots {
        let column: Column = field.column(place.x, place.y);
        let at: DVec3 = DVec3::new(place.x, y.unwrap_or(column.height), place.y);
        let (density, water): (f64, f64) = (field.density(at), field.water_depth(at.x, at.z));
        let biome: &str = recipe.biome_name(column.biome).unwrap_or_default();
        let features: Vec<Feature> = field.features_over([place; 2]);
        let listed = features.iter().map(|it| {
            let bounds: Value = json!({ "min": it.bounds[0].to_array(), "max": it.bounds[1].to_array() });
            json!({ "id": format!("{:016x}", it.id), "kind": it.kind(), "anchor": it.anchor.to_array(), "bounds": bounds })
        });
        points.push(json!({
            "at": at.to_array(), "height": column.height, "density": density, "biome": biome, "water_depth": water,
            "features": listed.collect::<Value>(),
        }));
        let names: Vec<String> = features.iter().map(|it| format!("{} {:016x}", it.kind(), it.id)).collect();
        let [height, density, water] = [column.height, density, water].map(|it| format!("{it:.3}"));
        rows.push([format!("{at:.3}"), height, density, biome.to_owned(), water, names.join(", ")]);
    }
    let mut text: String = if spots.is_empty() { String::new() } else { table(&rows) };
    for &[low, high] in boxes {
        let [least, most] = field.interval([low, high]);
        let proved: Option<&str> = (most < 0.0).then_some("empty").or((least > 0.0).then_some("solid"));
        let verdict: &str = proved.unwrap_or("may hold a surface");
        text += &format!("{low} to {high}: density from {least:.3} to {most:.3}; {verdict}\n");
        intervals.push(
            json!({ "min": low.to_array(), "max": high.to_array(), "interval": [least, most], "proved": proved }),
        );
    }
    Outcome::new(json!({ "points": points, "boxes": intervals }), text)
}

/// The first one's keys are also at the top.
fn routes(routes: &[Route]) -> Outcome {
    let (each, texts): (Vec<_>, Vec<_>) = routes.iter().map(route).unzip();
    let (mut json, failure) = (each[0].clone(), routes.iter().find_map(Route::failure));
    (json["routes"], json["passed"]) = (each.into(), failure.is_none().into());
    Outcome::new(json, texts.join("\n")).failing(failure)
}

fn route(route: &Route) -> (Value, String) {
    let object = |it: &Sweep| json!({ "stations": it.stations, "blocked": it.blocked, "unsupported": it.unsupported });
    let (from, to): (DVec3, DVec3) = (route.feet[0], route.feet[route.feet.len() - 1]);
    let (length, climb, steepest, max_slope) = (route.length(), route.climb(), route.steepest(), route.max_slope);
    let mut json: Value = json!({
        "passed": route.failure().is_none(), "from": from.to_array(), "to": to.to_array(), "length": length,
        "climb": climb, "steepest": steepest, "max_slope": max_slope,
        "capsule": { "radius": CAPSULE_RADIUS, "height": CAPSULE_HEIGHT },
        "name": route.name, "drawn": object(&route.drawn), "sweep": object(&route.sweep), "control": object(&route.control),
        "points": route.feet.iter().map(|foot| json!(foot.to_array())).collect::<Value>(),
    });
    json["control"]["caught"] = (route.control.unsupported > 0).into();
    let row = |name: &str, it: &Sweep| {
        let [stations, blocked, unsupported] = [it.stations, it.blocked, it.unsupported].map(|it| count(it as u64));
        [name.to_owned(), stations, blocked, unsupported]
    };
    let rows: [[String; 4]; 4] = [
        [&route.name, "stations", "blocked", "unsupported"].map(str::to_owned),
        row("the walk", &route.sweep),
        row("in the drawn mesh", &route.drawn),
        row("the control, in the air", &route.control),
    ];
    let text: String = format!(
        "From {from:.1} to {to:.1}: {length:.0} m long, climbing {climb:.0} m, at most {steepest:.1}° of {max_slope}°.\n\n{}",
        table(&rows)
    );
    (json, text)
}
