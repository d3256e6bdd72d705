//! What each job of `vgeo terrain` prints.

use glam::{DVec2, DVec3};
use serde_json::{Map, Value, json};
use vgeo_terrain::survey::{Audit, CAPSULE_HEIGHT, CAPSULE_RADIUS, Route, Sweep, Tally};
use vgeo_terrain::{Column, Feature, Field, Recipe};

use crate::output::Outcome;
use crate::text::{count, table};

pub fn audit(audit: &Audit) -> Outcome {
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

pub fn hash(hashes: &[(&str, u64)]) -> Outcome {
    let rows: Vec<[String; 2]> = hashes.iter().map(|(name, hash)| [name.to_string(), format!("{hash:016x}")]).collect();
    let hashes: Map<String, Value> = rows.iter().map(|[name, hash]| (name.clone(), hash.as_str().into())).collect();
    Outcome::new(json!({ "hashes": hashes }), table(&rows))
}

pub fn query(field: &Field, recipe: &Recipe, spots: &[(DVec2, Option<f64>)], boxes: &[[DVec3; 2]]) -> Outcome {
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
pub fn routes(routes: &[Route]) -> Outcome {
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
