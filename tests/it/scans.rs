//! Caps, outlines, alignment, and measurements in pictures.

use std::f64::consts::PI;

use glam::{DQuat, DVec3, dvec3};

use crate::mesh::Mesh;
use crate::model::Part;
use crate::support::{Folder, number};

/// From above, a square of side 4 in 80×80 pixels, cut at y = 0.
const PLAN: &str = "--eye 0,5,0 --target 0,0,0 --up 0,0,-1 --ortho 4 --size 80x80 --section 0,0,0:0,-1,0";

#[test]
fn a_cap_fills_just_what_is_solid() {
    let folder = Folder::new();
    let block = |low: f64, size: f64| Part::block(DVec3::splat(low), DVec3::splat(size));
    let edited = |mut part: Part, edit: fn(&mut Vec<[u32; 3]>)| {
        edit(&mut part.triangles);
        part
    };
    let inwards = |part| edited(part, |triangles| triangles.iter_mut().for_each(|it| it.reverse()));
    let post = Part::block(dvec3(-0.25, -1.5, -0.25), dvec3(0.5, 3.0, 0.5));
    for (name, part, area) in [
        ("hollow", Part::join([block(-1.0, 2.0), inwards(block(-0.5, 1.0))]), 3.0),
        ("overlapping", Part::join([block(-1.0, 1.5), block(-0.5, 1.5)]), 3.5),
        ("open at its foot", edited(post, |triangles| drop(triangles.drain(10..))), 0.25),
        ("a room", inwards(block(-1.0, 2.0)), 0.0),
        (
            "a sheet",
            Part::sheet([8, 8], |u, v| dvec3(2.0 * u - 1.0, (2.0 * u - 1.0).powi(2) - 0.5, 1.0 - 2.0 * v)),
            0.0,
        ),
    ] {
        folder.write("cut.ply", part.ply());
        let depth = folder.render(&format!("cut.ply {PLAN} --set shade.shadows=off")).1;
        let capped = depth.iter().filter(|depth| (**depth - 5.0).abs() < 1e-3).count();
        assert_eq!(capped as f64 / 400.0, area, "{name}");
    }
}

#[test]
fn outlines_are_where_the_planes_meet_the_source() {
    let folder = Folder::new();
    let torus = Part::sheet([200, 40], |u, v| {
        let (u, v) = (2.0 * PI * (u % 1.0), 2.0 * PI * (v % 1.0) + 1e-4);
        DQuat::from_rotation_y(u) * dvec3(1.0 + 0.3 * v.cos(), 0.3 * v.sin(), 0.0)
    });
    folder.write("torus.ply", torus.ply());
    folder.write("scene.toml", "unit = 'cm'\n[[object]]\nsource = 'torus.ply'\nscale = 2\nposition = [1e6, 0, 0]");
    let found = folder.json("export scene.toml --section 0,0,0:0,-1,0 -o plan.dxf");
    let lines = found["outlines"].as_array().unwrap();
    assert_eq!(lines.len(), 2);
    for (line, radius) in lines.iter().zip([2.6, 1.4]) {
        let shares = [number(&line["length"]) / (2.0 * PI * radius), number(&line["area"]) / (PI * radius * radius)];
        assert!(shares.iter().all(|share| (share - 1.0).abs() < 1e-3), "{line}");
    }
    let text = String::from_utf8(folder.read("plan.dxf")).unwrap();
    for vertex in text.split("\nVERTEX\n").skip(1) {
        let [x, y, z] = [3, 5, 7].map(|nth| vertex.lines().nth(nth).unwrap().parse::<f64>().unwrap());
        assert!(y.abs() < 1e-9 && (((x - 1e6).hypot(z) - 2.0).abs() - 0.6).abs() < 2e-3, "{vertex}");
    }
    let halves = folder.json("export scene.toml --section 0,0,0:0,-1,0 --section 1e6,0,0:1,0,0 -o plan.svg");
    assert_eq!(halves["outlines"].as_array().unwrap().iter().filter(|line| line["area"].is_null()).count(), 4);
    folder.run("export scene.toml -o plan.svg").failed(1, &["no section plane"]);
    folder.run("export scene.toml --section 0,9,0:0,1,0 -o plan.svg").failed(1, &["meet no mesh"]);
}

#[test]
fn aligning_finds_a_known_motion_and_the_summary_repeats_it() {
    let folder = Folder::new();
    let design = Mesh::torus(120, 40).mapped(|at| at * dvec3(1.5, 1.0 + 0.5 * at.x, 1.0 + 0.2 * at.x + 0.1 * at.z));
    let (turn, shift) = (DQuat::from_scaled_axis(dvec3(1.0, 2.0, -0.5)), dvec3(40.0, -7.0, 3.0));
    folder.write("design.ply", design.ply());
    folder.write("scan.ply", design.mapped(|at| turn.inverse() * (at - shift)).ply());
    let found = folder.json("compare design.ply scan.ply --align --deviation --size 120x80 --frames 1 -o out");
    let part = |key: &str, nth: usize| number(&found["alignment"][key][nth]);
    assert!(DQuat::from_array([0, 1, 2, 3].map(|nth| part("rotation", nth))).angle_between(turn) < 1e-4, "{found}");
    assert!(DVec3::from([0, 1, 2].map(|nth| part("position", nth))).distance(shift) < 5e-3);
    assert!(["min", "max"].iter().all(|key| number(&found["deviation"][key]).abs() < 5e-4));
    let summary = String::from_utf8(folder.read("out/summary.md")).unwrap();
    folder.json(summary.lines().find_map(|line| line.strip_prefix("vgeo ")).unwrap());
    assert!(folder.picture("out/b.png") == folder.picture("again/b.png"));
}

#[test]
fn a_picture_has_the_measurements_only_if_asked() {
    let folder = Folder::with_ring();
    let points = "[{ object = 'ring', at = [-0.25, 0, -0.25] }, { object = 'ring', at = [-0.25, 0, 0.25] }]";
    let object = "[[object]]\nname = 'ring'\nsource = 'ring.vgeo'\nscale = 2";
    folder.write("scene.toml", format!("{object}\n[[measurement]]\nkind = 'length'\npoints = {points}"));
    let [plain, labelled] = ["", "--measurements"].map(|flag| {
        folder.render(&format!("scene.toml --eye 0,5,0 --target 0,0,0 --up 0,0,-1 --ortho 2 --size 400x400 {flag}"));
        folder.picture("out.png")
    });
    let amber = |picture: &image::RgbImage| {
        [[100, 110], [100, 290], [100, 320]].map(|[x, y]| picture[(x, y)][0] / 2 > picture[(x, y)][2])
    };
    assert_eq!([amber(&plain), amber(&labelled)], [[false; 3], [true, true, false]]);
}
