//! Surveys of many files: built into one container, joined, or shown side by side.

use std::fs::{self, File};

use glam::{DVec3, dvec3};
use image::RgbImage;

use crate::mesh::Mesh;
use crate::model::{Drawn, Gltf, Part, paint, unlit};
use crate::support::{Folder, Ran, counter, covered};

/// The ground fills this picture.
const ABOVE: &str = "--eye 1,50,5 --target 0,0,0 --size 480x320";

/// Writes `tiles/N.ply` for one rough ground, and gives a scene of them. `local` tiles lie askew, and are placed by the scene.
fn survey(folder: &Folder, across: u32, quads: u32, local: bool) -> String {
    let point = |column: u32, row: u32| {
        let noise = |seed: f64| ((f64::from(column) * 12.9898 + f64::from(row) * seed).sin() * 43758.5).fract() * 0.05;
        let [x, z] = [column, row].map(|at| f64::from(at) * 100.0 / f64::from(across * quads) - 50.0);
        let height = 3.0 * (x / 9.0).sin() * (z / 7.0).cos() + 0.4 * (1.1 * x + 0.8 * z).sin();
        let point = dvec3(x + noise(78.2), height + noise(31.7) / 4.0, noise(55.1) - z);
        if local { point.rotate_y(0.6) * 1.3 } else { point }
    };
    let tile = |nth: u32| {
        let first = [nth % across, nth / across].map(|at| at * quads);
        let origin = if local { point(first[0], first[1]) } else { DVec3::ZERO };
        let at = |share: f64| (share * f64::from(quads)).round() as u32;
        let sheet = Part::sheet([quads; 2], |u, v| point(first[0] + at(u), first[1] + at(v)) - origin);
        folder.write(&format!("tiles/{nth}.ply"), Mesh { positions: sheet.points, triangles: sheet.triangles }.ply());
        format!("[[object]]\nsource = 'tiles/{nth}.ply'\nposition = {:?}\n", origin.to_array())
    };
    (0..across * across).map(tile).collect()
}

#[track_caller]
fn assert_closed(folder: &Folder, input: &str) {
    let (report, depth) = folder.render(&format!("{input} {ABOVE} --set lod.threshold=3"));
    assert!(counter(&report, "triangles_drawn") < 20_000, "{report}");
    assert_eq!(covered(&depth), depth.len(), "{input}");
}

#[test]
fn tiles_meet_when_built_together_when_joined_and_side_by_side() {
    let folder = Folder::new();
    folder.write("survey.toml", survey(&folder, 3, 64, false));
    folder.write("tiles/notes.txt", "not a mesh");
    // The middle one has a stray, as scans do.
    let mut middle = Mesh::from_ply(&folder.read("tiles/4.ply"));
    middle.triangles.push([0, 1, 2].map(|corner| middle.positions.len() as u32 + corner));
    middle.positions.extend(DVec3::AXES.map(|axis| axis + 1e5));
    folder.write("tiles/4.ply", middle.ply());
    folder.write("tiles/empty.ply", Mesh { positions: Vec::new(), triangles: Vec::new() }.ply());
    assert!(folder.json("build tiles -o survey.vgeo")["warnings"].to_string().contains("empty is left out"));
    let script = "mkdir apart && for n in 0 1 2 3 4 5 6 7 8; do vgeo build tiles/$n.ply -o apart/$n.vgeo; done";
    assert!(folder.shell(script).output().unwrap().status.success());
    assert_eq!(folder.json("build apart -o joined.vgeo")["source_triangles"], 9 * 2 * 64 * 64 + 1);
    folder.run("build apart -o apart/0.vgeo").failed(1, &["overwrite"]);
    for input in ["survey.vgeo", "joined.vgeo", "survey.toml", "apart/*.vgeo"] {
        assert_closed(&folder, input);
    }
    folder.json(&format!("capture survey.toml {ABOVE} -o shot"));
    fs::remove_dir_all(folder.at("cache")).unwrap();
    let replayed = folder.run("replay shot");
    assert!(replayed.status == Some(0) && !(replayed.out + &replayed.err).contains("has changed"), "{}", replayed.err);
}

#[test]
fn tiles_that_a_scene_puts_in_place_meet() {
    let folder = Folder::new();
    folder.write("survey.toml", survey(&folder, 3, 64, true));
    assert_closed(&folder, "survey.toml");
}

#[test]
fn a_scene_has_more_files_than_may_be_open_at_once() {
    let folder = Folder::new();
    folder.write("survey.toml", survey(&folder, 15, 2, false));
    let script = format!("ulimit -n 200 && vgeo render survey.toml {ABOVE} -o out.png --json");
    let report = Ran::from(folder.shell(&script).output().unwrap()).json();
    assert!(counter(&report, "instances_total") == 225 && report["covered_pixels"] == 480 * 320, "{report}");
}

#[test]
fn one_bad_file_among_many_is_named_and_the_earlier_container_stays() {
    let folder = Folder::new();
    survey(&folder, 2, 4, false);
    folder.json("build tiles -o survey.vgeo");
    let before = folder.read("survey.vgeo");
    folder.write("tiles/2.ply", &folder.read("tiles/2.ply")[..300]);
    folder.run("build tiles -o survey.vgeo").failed(1, &["2.ply"]);
    folder.run("build tiles/0.ply tiles/7.ply -o survey.vgeo").failed(1, &["7.ply"]);
    folder.write("cut.vgeo", &before[..before.len() / 2]);
    folder.run("build survey.vgeo cut.vgeo -o joined.vgeo").failed(1, &["cut.vgeo"]);
    folder.run("build survey.vgeo tiles/0.ply -o joined.vgeo").failed(1, &["survey.vgeo", "container"]);
    folder.run("build cut.vgeo survey.vgeo -o survey.vgeo").failed(1, &["overwrite"]);

    File::create(folder.at("tiles/2.ply")).unwrap().set_len(15 << 40).unwrap();
    folder.run("build tiles -o survey.vgeo").failed(1, &["needs about", "free"]);
    assert!(folder.read("survey.vgeo") == before && folder.list("") == ["cut.vgeo", "survey.vgeo", "tiles"]);
}

#[test]
fn files_keep_their_own_textures_and_materials_when_built_together_and_when_joined() {
    let folder = Folder::new();
    let colours = [[250, 10, 10], [10, 250, 10]];
    for (nth, colour) in colours.into_iter().enumerate() {
        let (own, corner) = (Folder::new(), dvec3(nth as f64 - 1.0, -0.5, 0.0));
        let sheet = Part::sheet([20, 20], |u, v| corner + dvec3(u, v, 0.0)).with("TEXCOORD_0", |u, v| [u, v]);
        let mut material = unlit(paint([1.0; 3]));
        material["pbrMetallicRoughness"]["baseColorTexture"] = serde_json::json!({ "index": 0 });
        Gltf::new(&[&[sheet]], &[material]).textured(&own, &RgbImage::from_pixel(8, 8, colour.into())).write(&own);
        own.contents("")
            .into_iter()
            .for_each(|(name, bytes)| folder.write(&format!("in/{nth}/{}", name.display()), bytes));
        folder.json(&format!("build in/{nth}/model.gltf -o {nth}.vgeo"));
    }
    for inputs in ["in", "0.vgeo 1.vgeo"] {
        folder.json(&format!("build {inputs} -o both.vgeo"));
        let picture = Drawn::of(&folder, "both.vgeo --eye 0,0,3 --target 0,0,0").picture;
        assert_eq!([picture[(100, 80)].0, picture[(140, 80)].0], colours, "{inputs}");
    }
}
