//! The fixtures of format version 1, which every release must read the same. Their README lists the other tests.

use serde_json::json;

use crate::support::{Folder, counter, number};

/// Quoted for the shell.
fn fixture(name: &str) -> String {
    format!("'{}/tests/fixtures/version-1/{name}'", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn a_container_of_version_1_is_valid_and_is_still_a_unit_sphere() {
    let (folder, ball) = (Folder::new(), fixture("ball.vgeo"));
    assert_eq!(folder.json(&format!("validate {ball}"))["valid"], true);
    let info = folder.json(&format!("info {ball}"));
    let levels: Vec<_> = info["levels"].as_array().unwrap().iter().map(|level| &level["triangles"]).collect();
    assert!(info["source_triangles"] == 1024 && levels == [960, 480, 240, 120], "{info}");
    let view = "--eye 0,0,5 --target 0,0,0 --ortho 2 --size 32x32 --set lod.threshold=0";
    for (pixel, depth) in folder.render(&format!("{ball} {view}")).1.into_iter().enumerate() {
        let [x, y] = [pixel % 32, pixel / 32].map(|at| (at as f32 + 0.5) / 16.0 - 1.0);
        let radius = (x * x + y * y + (5.0 - depth).powi(2)).sqrt();
        assert!(if depth == 0.0 { x.hypot(y) > 0.985 } else { (0.985..1.001).contains(&radius) }, "{x},{y}: {depth}");
    }
}

#[test]
fn a_scene_of_version_1_still_draws_three_balls_over_a_ramp() {
    let (report, depth) = Folder::new().render(&format!("{} --camera plan --size 32x32", fixture("scene.toml")));
    assert_eq!(report["threshold_used"], 0.5);
    for (column, row) in (0..32).flat_map(|column| [(column, 3), (column, 16)]) {
        let ramp = 100.0 + (column as f32 + 4.5);
        let height = 200.0 - depth[row * 32 + column];
        match (column % 10, row) {
            (6, 16) => assert!((height - 151.0).abs() < 0.2, "{column}: {height}"),
            (5 | 7, 16) => {}
            _ => assert!((height - ramp).abs() < 0.01, "{column},{row}: {height}"),
        }
    }
}

#[test]
fn a_recipe_of_version_1_still_describes_the_same_world() {
    let (folder, recipe) = (Folder::new(), fixture("recipe.toml"));
    let hashes = &folder.json(&format!("terrain hash {recipe}"))["hashes"];
    let recorded = ["1d102ab265571d0a", "cbb448e24aadd551", "e71109e6a6ef9b45"];
    assert_eq!([&hashes["recipe"], &hashes["plan"], &hashes["field"]], recorded);
    let points = &folder.json(&format!("terrain query {recipe} --at -100,-50 --at 5000,0"))["points"];
    assert!(points[0]["biome"] == "moor" && points[0]["features"][0]["anchor"] == json!([-100.0, -50.0]), "{points}");
    assert!(points[1]["height"] == 2.0 - 4.0 - 30.0 && points[1]["water_depth"] == 4.0 + 30.0, "{points}");
    let (report, _) = folder.render(&format!("{recipe} --camera air --size 32x32"));
    assert!(counter(&report, "instances_total") > counter(&report, "tiles_shown"), "nothing is scattered: {report}");
}

#[test]
fn a_capture_of_version_1_still_replays_from_its_bundle() {
    let shot = &Folder::new().run(&format!("replay {} --json", fixture("capture"))).json()["shots"][0];
    assert!(shot["name"] == "framed" && shot["settled"] == true, "{shot}");
    assert_eq!(shot["camera"]["eye"][0], 0.7873964294985136);
    // Another driver, or new lighting, changes colours; the cut stays.
    assert_eq!([counter(shot, "clusters_drawn"), counter(shot, "triangles_drawn")], [3, 320]);
    assert!(number(&shot["flip_mean"]) < 0.02, "{shot}");
}
