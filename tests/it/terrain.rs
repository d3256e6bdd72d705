//! Terrain through the command: scenes, audits, explanations and captures.

use crate::support::{Folder, counter, covered, number};

const ISLET: &str = r#"
[world]
sea_level = 0
view_distance = 1500
[coast]
radius = 400
[mountains]
height = 150
inland = [40, 300]
wavelength = 400
[[scatter]]
source = "../ring.vgeo"
scale = 3
[[camera]]
name = "low"
eye = [0, 6, 620]
target = [0, 30, 0]
"#;
const LOW: &str = "land/islet.toml --camera low --size 320x200";

fn with_islet() -> Folder {
    let folder = Folder::with_ring();
    folder.write("land/islet.toml", ISLET);
    folder
}

fn write_ramp(folder: &Folder) {
    let ramp = image::ImageBuffer::from_fn(70, 40, |x, _| image::Luma([x as u16 * 900]));
    ramp.save(folder.at("ramp.png")).unwrap();
}

#[test]
fn a_rasters_samples_lie_where_the_scene_says() {
    let folder = Folder::new();
    write_ramp(&folder);
    folder.write("s.toml", "[[terrain]]\r\nSource = 'ramp.png'\r\nspacing = 30\r\nheight_range = [100, 755.35]\r\n");
    let bounds = &folder.json("info s.toml")["bounds"];
    assert!(bounds["min"][1] == 100.0 && bounds["max"][0] == 2070.0 && bounds["max"][2] == 1170.0, "{bounds}");
    let (_, depth) = folder.render("s.toml --eye 600,2000,300 --target 600,0,300 --ortho 10 --size 1x1");
    assert!((depth[0] - (2000.0 - 100.0 - 20.0 * 9.0)).abs() < 0.1, "{depth:?}");
    let alone = folder.run("render ramp.png --size 64x64 -o out.png");
    assert!(alone.status == Some(0) && alone.err.contains("height_range"), "{}", alone.err);
}

#[test]
fn a_recipe_is_drawn_audited_explained_toured_and_exported() {
    let folder = with_islet();
    let (report, depth) = folder.render(LOW);
    assert!(
        covered(&depth) > 25_000 && counter(&report, "instances_far") > 0 && counter(&report, "culled_horizon") > 0
    );
    let times = &report["terrain"][0];
    assert!(
        times["levels"].as_array().unwrap().len() >= 9 && number(&times["covered_ms"]) <= number(&times["complete_ms"])
    );

    let error = |threshold: u32| {
        let audit = folder.json(&format!("audit {LOW} --set lod.threshold={threshold}"));
        assert!(audit["wrongly_culled_pixels"] == 0 && number(&audit["stand_in_pixels"]) > 0.0, "{audit}");
        number(&audit["error_px"]["p99"])
    };
    assert!(error(1) < 1.0 && error(8) > 1.5 * error(1));
    let summary = folder.json(&format!("explain {LOW} --object islet"))["summary"].to_string();
    assert!(summary.contains("below the horizon") && summary.contains("impostor"), "{summary}");
    assert!(counter(&folder.json(&format!("export {LOW} -o cut.ply")), "triangles_drawn") > 10_000);
    assert!(folder.json("tour land/islet.toml --size 64x40")["stops"].as_array().unwrap().len() > 10);
}

#[test]
fn a_bundle_of_terrain_replays_with_its_inputs_gone() {
    let folder = with_islet();
    write_ramp(&folder);
    let entry = |kind: &str, source: &str| format!("[[{kind}]]\nsource = '{source}'\nposition = [0, 0, -620]\n");
    folder.write(
        "s.toml",
        entry("terrain", "land/islet.toml") + &entry("object", "ring.vgeo") + &entry("terrain", "ramp.png"),
    );
    folder.json("capture s.toml --eye 0,60,0 --target 0,30,-600 --size 320x200 --bundle -o shot");
    ["land/islet.toml", "ring.vgeo", "ramp.png"]
        .into_iter()
        .for_each(|name| std::fs::remove_file(folder.at(name)).unwrap());
    let replay = folder.json("replay shot");
    assert_eq!(replay["differences"], serde_json::json!([]), "{replay}");
}

#[test]
fn what_is_wrong_with_a_terrain_is_named() {
    let folder = with_islet();
    let render = |scene: &str| {
        folder.write("s.toml", scene);
        folder.run("render s.toml --size 32x32 -o out.png")
    };
    render("[world]\n\nsteep = 1").failed(1, &["s.toml", "line 3", "steep"]);
    render("version = 7\n[world]").failed(1, &["version", "7"]);
    render("[[terrain]]\nsource = 'ring.vgeo'").failed(1, &["line 1", ".vox or an elevation raster"]);
    render("[[terrain]]\nsource = 'land/islet.toml'\nspacing = 3").failed(1, &["'spacing' is for rasters"]);
    render("[[terrain]]\nsource = 'a.png'\nheight_range = [1, 1]").failed(1, &["line 3", "height_range"]);
    render("[[object]]\nsource = 'land/islet.toml'\nscale = 2").failed(1, &["cannot scale a terrain"]);
    render("[world]\nview_distance = 100\n[[scatter]]\nsource = 's.toml'").failed(1, &["can be scattered"]);
    render("[wrld]\n[coast]").failed(1, &["did you mean 'world'"]);
    folder.run("info demo:elm").failed(1, &["demo:pine"]);
}
