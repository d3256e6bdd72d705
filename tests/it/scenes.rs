//! Scene files as inputs.

use glam::{DQuat, DVec3};

use crate::mesh::Mesh;
use crate::support::{Folder, WHOLE, agreement, counter, covered, number};

#[test]
fn a_mirrored_uneven_object_matches_a_ray_tracer_at_the_origin_and_a_billion_units_out() {
    let folder = Folder::with_ring();
    let turn = DQuat::from_xyzw(0.2, 0.1, 0.3, 1.0).normalize();
    let placed = Mesh::ring().mapped(|at| turn * (at * DVec3::new(-1.0, 2.0, 0.5)));
    let traced = placed.trace(DVec3::new(0.5, 1.5, 3.0), DVec3::ZERO, [320, 200]);
    for far in [0.0, 1e9] {
        let scene = format!(
            "[[object]]\nsource = '../ring.vgeo'\nposition = [{far}, -{far}, 0]\nrotation = [0.2, 0.1, 0.3, 1]\n\
             scale = [-1, 2, 0.5]\n[[camera]]\nname = 'near'\neye = [{}, {}, 3]\ntarget = [{far}, -{far}, 0]\n\
             [settings]\n'lod.threshold' = 0",
            far + 0.5,
            1.5 - far
        );
        folder.write("scenes/one.toml", scene);
        let (_, depth) = folder.render("scenes/one.toml --camera near --size 320x200");
        assert!(agreement(&depth, &traced, 1e-3) >= 0.997, "{far}: {}", agreement(&depth, &traced, 1e-3));

        folder.json("export scenes/one.toml --camera near --set cull.enabled=off --set lod.threshold=1 -o cut.ply");
        let cut = Mesh::from_ply(&folder.read("cut.ply"));
        assert!(cut.open_edges() == 0 && (cut.volume() / placed.volume() + 1.0).abs() < 0.02);
        let least = placed.bounds()[0] + DVec3::new(far, -far, 0.0);
        let bounds = &folder.json("info scenes/one.toml")["bounds"];
        assert!(cut.bounds()[0].distance(least) < 0.02);
        assert!((0..3).all(|axis| (number(&bounds["min"][axis]) - least[axis]).abs() < 1e-3), "{bounds}");
    }
}

#[test]
fn culling_a_grid_removes_triangles_and_changes_no_depth() {
    let folder = Folder::with_ring();
    folder.write("grid.toml", "[[object]]\nsource = 'ring.vgeo'\ngrid = { count = [6, 9, 6], spacing = [2, 0.5, 2] }");
    let info = folder.json("info grid.toml");
    assert_eq!([&info["instances"], &info["source_triangles"]], [324, 324 * Mesh::RING_TRIANGLES]);
    let view = "grid.toml --eye 0.3,0.2,9 --target 0,0,0 --size 200x120";
    let (culled, depth) = folder.render(view);
    let (whole, same) = folder.render(&format!("{view} --set cull.enabled=off"));
    assert!(depth == same && counter(&whole, "instances_drawn") == 324);
    assert!(counter(&culled, "triangles_drawn") < counter(&whole, "triangles_drawn") / 2);
}

#[test]
fn layers_categories_distances_and_time_decide_what_is_drawn() {
    let folder = Folder::with_ring();
    folder.write(
        "scene.toml",
        "[[layer]]\nname = 'near'\noverrides = { max_distance = 1 }\n\
         [[object]]\nsource = 'ring.vgeo'\nlayer = 'near'\n\
         [[object]]\nsource = 'ring.vgeo'\ncategory = 2\npath = { points = [[0, 0, 0], [0, 90, 0]], seconds = 2 }",
    );
    for (flags, drawn) in [("", 1), ("--set cull.distance=off", 2), ("--categories 1", 0), ("--time 1", 0)] {
        let (report, _) = folder.render(&format!("scene.toml {WHOLE} --set cull.occlusion=off {flags}"));
        assert_eq!(counter(&report, "instances_drawn"), drawn, "{flags}");
    }
}

#[test]
fn a_missing_source_is_named_and_the_rest_is_drawn_if_that_is_allowed() {
    let folder = Folder::with_ring();
    folder.write("scene.toml", "[[object]]\nsource = 'gone.vgeo'\n[[object]]\nsource = 'ring.vgeo'");
    let ran = folder.run(&format!("render scene.toml {WHOLE} --allow-missing -o out.png --depth out.exr"));
    assert!(ran.status == Some(0) && ran.err.contains("gone.vgeo") && ran.err.contains("missing"), "{}", ran.err);
    assert!(covered(&folder.depth("out.exr")) > 5000);

    let mut scene = vgeo_measure::Scene::open(&[folder.at("scene.toml").to_str().unwrap()], &|_| true).unwrap();
    scene.save(&folder.at("saved.toml")).unwrap();
    assert!(String::from_utf8(folder.read("saved.toml")).unwrap().contains("source = \"gone.vgeo\""));
}

#[test]
fn no_check_passes_with_a_source_missing_and_no_picture_is_drawn_of_none() {
    let folder = Folder::with_ring();
    folder.write("some.toml", "object = [{ source = 'gone.vgeo' }, { source = 'ring.vgeo' }]");
    folder.write("none.toml", "object = [{ source = 'gone.vgeo' }]");
    for call in ["info some.toml", "render some.toml --size 64x64 --allow-missing -o some.png"] {
        assert!(folder.json(call)["warnings"][0].as_str().unwrap().contains("gone.vgeo"), "{call}");
    }
    let check = "--size 64x64 --frames 1 --allow-missing --max-flip 1";
    folder.run(&format!("compare ring.vgeo some.toml {check} -o a")).failed(1, &["--max-flip", "gone.vgeo"]);
    folder.run(&format!("compare ring.vgeo none.toml {check} -o b")).failed(1, &["every source is missing"]);
    folder.run("render none.toml --allow-missing -o none.png").failed(1, &["none.toml", "every source is missing"]);
    assert!(!folder.at("none.png").exists());
}

#[test]
fn a_source_may_be_typed_with_backslashes() {
    let folder = Folder::with_ring();
    folder.write("scenes/one.toml", r"object = [{ source = '..\ring.vgeo' }]");
    assert_eq!(folder.json("info scenes/one.toml")["source_triangles"], Mesh::RING_TRIANGLES);
    folder.write("two.toml", r#"object = [{ source = "models\statue.vgeo" }]"#);
    folder.run("info two.toml").failed(1, &["two.toml, line 1", "single quotes"]);
}

#[test]
fn a_fault_in_a_scene_is_named_by_file_line_and_key() {
    let folder = Folder::with_ring();
    for (line, words) in [
        ("postion = [0, 0, 0]", "did you mean 'position'?"),
        ("scale = [1, 0, 1]", "'scale' cannot be zero"),
        ("position = [nan, 0, 0]", "'position'"),
        ("grid = { count = [999, 999, 999], spacing = 1 }", "the limit is 16777216"),
    ] {
        folder.write("scene.toml", format!("[[object]]\nsource = 'ring.vgeo'\n{line}"));
        folder.run("render scene.toml -o out.png").failed(1, &["scene.toml, line 3", words]);
    }
    folder.write("scene.toml", "[[camera]]\nname = 'close'\neye = [0, 0, 1]\ntarget = [0, 0, 0]");
    folder.run("render scene.toml --camera clsoe -o out.png").failed(1, &["did you mean 'close'?"]);
    folder.run("tour scene.toml --path walk").failed(1, &["no path 'walk'"]);
    folder.run("tour scene.toml").failed(1, &["scene.toml", "no visible surface"]);
}
