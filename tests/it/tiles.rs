//! Surveys of many files: built into one container, joined, or shown side by side.

use std::fs::{self, File};

use glam::{DQuat, DVec3, dvec3};
use image::RgbImage;

use crate::mesh::Mesh;
use crate::model::{Drawn, Gltf, Part, paint, unlit};
use crate::server::{Reply, serve};
use crate::support::{Folder, Ran, counter, covered};

/// The ground fills this picture.
const ABOVE: &str = "--eye 1,50,5 --target 0,0,0 --size 480x320";

/// How the files of a survey lie.
#[derive(Clone, Copy, PartialEq)]
enum Lie {
    InPlace,
    /// Askew, each about an origin of its own.
    Moved,
    /// Each with a turn and a scale of its own too, some of which mirror or stretch it.
    Turned,
}

/// Writes `tiles/N.ply` for one rough ground, and gives a scene that puts them in place.
fn survey(folder: &Folder, across: u32, quads: u32, lie: Lie) -> String {
    let local = lie != Lie::InPlace;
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
        let scales = [DVec3::ONE, DVec3::splat(0.001), dvec3(-1.0, 1.0, 1.0), dvec3(2.0, 0.5, 1.0)];
        let (degrees, scale) = if lie == Lie::Turned { (37 * nth, scales[nth as usize % 4]) } else { (0, DVec3::ONE) };
        let turn = DQuat::from_rotation_y(f64::from(degrees).to_radians());
        let (own, rotation) = (|point: DVec3| turn.inverse() * (point - origin) / scale, turn.to_array());
        let sheet = Part::sheet([quads; 2], |u, v| own(point(first[0] + at(u), first[1] + at(v))));
        folder.write(&format!("tiles/{nth}.ply"), Mesh { positions: sheet.points, triangles: sheet.triangles }.ply());
        let [position, scale] = [origin, scale].map(|it| it.to_array());
        format!(
            "[[object]]\nsource = 'tiles/{nth}.ply'\nposition = {position:?}\nrotation = {rotation:?}\nscale = {scale:?}\n"
        )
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
    folder.write("survey.toml", survey(&folder, 3, 64, Lie::InPlace));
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
    for lie in [Lie::Moved, Lie::Turned] {
        let folder = Folder::new();
        folder.write("survey.toml", survey(&folder, 3, 64, lie));
        assert_closed(&folder, "survey.toml");
    }
}

#[test]
fn a_border_too_long_for_a_page_stays_closed_at_any_threshold() {
    let (folder, ring) = (Folder::new(), Mesh::torus(8000, 6));
    for half in 0..2 {
        let triangles = ring.triangles.chunks(6).skip(half).step_by(2).flatten().copied().collect();
        folder.write(&format!("{half}.ply"), Mesh { triangles, ..ring.clone() }.ply());
    }
    for threshold in [2, 1000] {
        let view = format!("--eye 0,30,40 --target 0,0,0 --size 64x64 --set lod.threshold={threshold}");
        folder.json(&format!("export 0.ply 1.ply {view} --set cull.enabled=off -o cut.ply"));
        let cut = Mesh::from_ply(&folder.read("cut.ply"));
        assert!(cut.open_edges() == 0 && cut.triangles.len() < 40_000, "{} {}", cut.open_edges(), cut.triangles.len());
    }
}

#[test]
fn tiles_on_a_server_meet_or_are_named_without_their_secrets() {
    let folder = Folder::new();
    survey(&folder, 2, 96, Lie::InPlace);
    let url = |nth: u32| {
        folder.json(&format!("build tiles/{nth}.ply -o tile.vgeo"));
        format!("'{}?key=hush' ", serve(folder.read("tile.vgeo"), |_| Reply::Range))
    };
    let inputs = (0..3).map(url).collect::<String>() + "tiles/3.ply";
    assert_closed(&folder, &inputs);
    let script = format!("VGEO_CACHE_LIMIT_MIB=8 vgeo render {inputs} {ABOVE} -o out.png");
    let Ran { status, err, .. } = folder.shell(&script).output().unwrap().into();
    assert!(status == Some(0) && err.matches("/ring.vgeo").count() >= 3 && !err.contains("hush"), "{err}");
    assert!(err.contains("may crack") && err.contains("join the tiles"), "{err}");
}

#[test]
fn containers_among_a_folders_meshes_are_named_unless_they_are_the_output() {
    let folder = Folder::new();
    survey(&folder, 2, 4, Lie::InPlace);
    let first = (folder.json("build tiles -o tiles/all.vgeo"), folder.read("tiles/all.vgeo")).1;
    assert_eq!(folder.json("build tiles -o ./tiles/all.vgeo")["warnings"], serde_json::json!([]));
    assert!(folder.read("tiles/all.vgeo") == first);
    let ran = folder.run("build tiles -o other.vgeo --json");
    assert!(ran.err.contains("left out (all.vgeo)") && ran.json()["source_triangles"] == 4 * 32, "{}", ran.err);
}

#[test]
fn a_full_disk_harms_no_container_and_the_build_resumes_to_the_same_bytes() {
    let folder = Folder::new();
    // So many textures make it a long build.
    let (mut obj, mut mtl) = (String::from("mtllib a.mtl\nvt 0 0\nvt 1 0\nvt 0 1\n"), String::new());
    for nth in 0..14 {
        RgbImage::from_pixel(4, 4, [nth; 3].into()).save(folder.at(&format!("{nth}.png"))).unwrap();
        mtl += &format!("newmtl {nth}\nmap_Kd {nth}.png\n");
        obj += &format!("usemtl {nth}\nv 0 0 {nth}\nv 1 0 {nth}\nv 0 1 {nth}\nf -3/1 -2/2 -1/3\n");
    }
    folder.write("a.obj", obj);
    folder.write("a.mtl", mtl);
    folder.write("ring.ply", Mesh::torus(160, 80).ply());
    folder.json("build a.obj ring.ply -o whole.vgeo");
    folder.json("build a.obj -o out.vgeo");
    let (before, earlier) = (folder.list(""), folder.read("out.vgeo"));
    // A limit on the size of files fails writes as a full disk does: in the textures' log, and in that of the leaves.
    for blocks in [1, 200] {
        folder.write("out.vgeo", &earlier);
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; vgeo build a.obj ring.ply -o out.vgeo");
        Ran::from(folder.shell(&script).output().unwrap()).failed(1, &["cannot be written", "out.vgeo.resume"]);
        assert!(folder.read("out.vgeo") == earlier && folder.list("").len() == before.len() + 1);
        assert_eq!(folder.json("build a.obj ring.ply -o out.vgeo")["resumed"], true);
        assert!(folder.read("out.vgeo") == folder.read("whole.vgeo") && folder.list("") == before);
    }
}

#[test]
fn a_scene_has_more_files_than_may_be_open_at_once() {
    let folder = Folder::new();
    folder.write("survey.toml", survey(&folder, 15, 2, Lie::InPlace));
    let script = format!("ulimit -n 200 && vgeo render survey.toml {ABOVE} -o out.png --json");
    let report = Ran::from(folder.shell(&script).output().unwrap()).json();
    assert!(counter(&report, "instances_total") == 225 && report["covered_pixels"] == 480 * 320, "{report}");
}

#[test]
fn one_bad_file_among_many_is_named_and_the_earlier_container_stays() {
    let folder = Folder::new();
    survey(&folder, 2, 4, Lie::InPlace);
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
