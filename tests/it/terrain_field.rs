//! `vgeo terrain`.

use crate::support::{Folder, number};

const SMALL: &str = "[world]\nsea_level = 0\nview_distance = 1000\nstep = 1\n[coast]\nradius = 300\nraggedness = 0\n\
    [cliffs]\nshare = 0\n[[feature]]\nkind = 'arch'\nposition = [-100, -50]\n";

fn with_small() -> Folder {
    let folder = Folder::new();
    folder.write("small.toml", SMALL);
    folder
}

#[test]
fn the_island_passes_its_audit_and_its_route() {
    let audit = Folder::new().json("terrain audit demo:island");
    assert!(audit["passed"] == true && audit["violations"] == 0 && audit["control"]["caught"] == true);
    assert!(audit["categories"].as_object().unwrap().values().all(|it| number(&it["boxes"]) > 400.0));
    let route = Folder::new().json("terrain route demo:island");
    assert!(route["passed"] == true && route["sweep"]["blocked"] == 0 && route["control"]["caught"] == true);
    assert!(number(&route["length"]) > 500.0 && number(&route["steepest"]) <= number(&route["max_slope"]));
}

#[test]
fn hashes_are_the_same_on_any_number_of_threads() {
    let folder = with_small();
    let [one, eight, sixteen] = [1, 8, 16].map(|it| folder.json(&format!("terrain hash small.toml --threads {it}")));
    assert!(one == eight && one == sixteen);
    for name in ["recipe", "plan", "field", "meshes"] {
        assert!(u64::from_str_radix(one["hashes"][name].as_str().unwrap(), 16).is_ok());
    }
}

#[test]
fn a_query_answers_for_points_and_boxes() {
    let folder = with_small();
    let found = folder.json("terrain query small.toml --at -100,-50 --at -2000,5,0 --box -9,900,-9:9,950,9");
    let [land, sea] = [&found["points"][0], &found["points"][1]];
    assert!(land["biome"] == "grass" && land["water_depth"] == 0.0 && land["features"][0]["kind"] == "arch");
    assert!(sea["height"] == -45.0 && sea["water_depth"] == 45.0 && sea["density"] == -50.0);
    assert_eq!(found["boxes"][0]["proved"], "empty");
    assert!(folder.run("terrain query small.toml").out.contains("grass"));
}

#[test]
fn bad_recipes_and_calls_are_refused() {
    let folder = with_small();
    folder.write("bad.toml", SMALL.replace("radius", "radios"));
    folder.write("new.toml", format!("version = 7\n{SMALL}"));
    folder.run("terrain hash bad.toml").failed(1, &["bad.toml, line 6", "'radios'", "'radius'"]);
    folder.run("terrain audit new.toml").failed(1, &["'version' is 7"]);
    folder.run("terrain query absent.toml").failed(1, &["absent.toml"]);
    folder.run("terrain route small.toml").failed(1, &["no [route]"]);
    folder.run("terrain route small.toml --from 0,0 --to -900,0").failed(1, &["no walk", "under water"]);
    folder.run("terrain route small.toml --max-slope 90").failed(2, &["from 1 to 60"]);
    folder.run("terrain query small.toml --at 1").failed(2, &["X,Y,Z or X,Z"]);
    folder.run("terrain hash small.toml --threads 0").failed(2, &["--threads"]);
}
