//! `vgeo info`.

use std::collections::BTreeSet;
use std::time::Duration;

use clap::Args;
use glam::DVec3;
use indicatif::HumanBytes;
use vgeo_container::{Level, Stuck, Summary};
use vgeo_measure::{Scene, summarise, summary_json};

use crate::options::{Inputs, values};
use crate::output::{Outcome, warn};
use crate::progress::open_scene;
use crate::text::{count, facts, plain, table};

/// Stuck groups that the text lists; the JSON has them all.
const STUCK_LISTED: usize = 10;

/// Show counts, bounds and the table of levels
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo info statue.vgeo
  vgeo info demo:scene --json")]
pub struct Info {
    #[command(flatten)]
    inputs: Inputs,
    /// The longest wait for a server [default: 60, and longer while bytes arrive]
    #[arg(long, value_name = "SECONDS", value_parser = values::duration)]
    timeout: Option<Duration>,
}

impl Info {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let scene: Scene = open_scene(&self.inputs.each, self.timeout)?;
        scene.warnings().iter().for_each(|warning| warn(warning));
        let (mut summary, missing): (Summary, Vec<String>) = (summarise(&scene.world)?, scene.missing());
        let notes = summary.warnings.iter().map(|warning| format!("The build warned: {}\n", plain(warning)));
        let notes = notes.chain(missing.iter().map(|missing| format!("Not counted, as {}\n", plain(missing))));
        let terrains: Vec<String> = scene.describe_terrains();
        let notes = notes.chain(terrains.iter().map(|terrain| format!("The terrain {}.\n", plain(terrain))));
        let parts: [String; 4] = match summary.pages == 0 && !terrains.is_empty() {
            true => [
                format!("Bounds  {}\n", summary.bounds.map(point).join(" to ")),
                notes.collect(),
                String::new(),
                String::new(),
            ],
            false => [counts(&summary), levels(&summary.levels), stuck(&summary.stuck), notes.collect()],
        };
        let text: String = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<String>>().join("\n");
        // The summary has the warnings of the sources' own builds already, without their names.
        let known: BTreeSet<&str> = summary.warnings.iter().map(String::as_str).collect();
        let is_new = |warning: &String| !warning.match_indices(": ").any(|(at, _)| known.contains(&warning[at + 2..]));
        let others: Vec<String> = scene.warnings().into_iter().filter(is_new).collect();
        summary.warnings.extend(others);
        Ok(Outcome::new(summary_json(&summary), text))
    }
}

fn point(point: DVec3) -> String {
    point.to_array().map(|coordinate| ((coordinate * 1e6).round() / 1e6 + 0.0).to_string()).join(",")
}

fn counts(summary: &Summary) -> String {
    let per_triangle: f64 = summary.bytes as f64 / summary.unique_triangles.max(1) as f64;
    let rows: [(&str, String); 9] = [
        ("Source triangles", count(summary.source_triangles)),
        ("Unique triangles", count(summary.unique_triangles)),
        ("Root triangles", count(summary.root_triangles)),
        ("Instances", count(summary.instances)),
        ("Bounds", summary.bounds.map(point).join(" to ")),
        ("Size", format!("{} ({per_triangle:.2} bytes for each unique triangle)", HumanBytes(summary.bytes))),
        ("Pages", count(summary.pages)),
        ("Groups", count(summary.groups)),
        ("Clusters", count(summary.clusters)),
    ];
    let options = summary.build_options.map(|built| {
        let precision = built.precision.map(|length| format!(" --precision {length}")).unwrap_or_default();
        ("Built with", format!("--textures {:?} --codec {:?}{precision}", built.textures, built.codec).to_lowercase())
    });
    let textures = (summary.textures > 0)
        .then(|| ("Textures", format!("{}, in {}", count(summary.textures), HumanBytes(summary.texture_bytes))));
    facts(rows.into_iter().chain(textures).chain(options))
}

fn levels(levels: &[Level]) -> String {
    let mut rows: Vec<[String; 5]> = vec![["Level", "Triangles", "Ratio", "Clusters", "Pages"].map(String::from)];
    for (number, level) in levels.iter().enumerate() {
        let below: Option<u64> = levels[..number].last().map(|below| below.triangles).filter(|&below| below > 0);
        let ratio: String =
            below.map(|below| format!("{:.2}", level.triangles as f64 / below as f64)).unwrap_or_default();
        rows.push([number.to_string(), count(level.triangles), ratio, count(level.clusters), count(level.pages)]);
    }
    if levels.is_empty() { String::new() } else { table(&rows) }
}

fn stuck(groups: &[Stuck]) -> String {
    if groups.is_empty() {
        return "No group stuck.\n".into();
    }
    let mut rows: Vec<[String; 5]> =
        vec![["Mesh", "Level", "Triangles", "Centre, in the mesh", "Reason"].map(String::from)];
    rows.extend(groups.iter().take(STUCK_LISTED).map(|Stuck { mesh, level, sphere, triangles, reason }| {
        let centre: String = point(DVec3::from_array(sphere.centre.map(f64::from)));
        [mesh.to_string(), level.to_string(), count(u64::from(*triangles)), centre, reason.clone()]
    }));
    let rest: &str = if groups.len() > STUCK_LISTED { "--json lists them all.\n" } else { "" };
    format!("Groups that could not be simplified as far as they should: {}\n{}{rest}", groups.len(), table(&rows))
}
