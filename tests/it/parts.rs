//! Models of many parts: merged from afar, and each itself near by.

use glam::{DVec3, dvec3};
use serde_json::json;

use crate::mesh::Mesh;
use crate::model::{Drawn, FULL, Gltf, Part, RED, WHITE, globe, paint, unlit};
use crate::support::{Folder, agreement, counter};

/// Three balls along x, named left, middle and right, and two blocks over them that share a mesh.
fn row(folder: &Folder) -> [Part; 3] {
    let balls = [-2.5, 0.0, 2.5].map(|x| Part::sheet([24, 12], |u, v| globe(u, v) + DVec3::X * x));
    let block = [Part::block(dvec3(-0.5, 1.5, 0.0), DVec3::splat(0.5))];
    let mut gltf = Gltf::new(&[&balls[..1], &balls[1..2], &balls[2..], &block], &[paint(WHITE)]);
    gltf.json["nodes"] = json!([
        { "mesh": 0, "name": "left" }, { "mesh": 3, "name": "block" }, { "mesh": 1, "name": "middle" },
        { "mesh": 2, "name": "right" }, { "mesh": 3, "name": "block", "translation": [1, 0, 0] },
    ]);
    gltf.json["scenes"][0]["nodes"] = json!([0, 1, 2, 3, 4]);
    gltf.write(folder);
    balls
}

#[test]
fn a_merged_part_is_named_hidden_and_moved_by_itself() {
    let folder = Folder::new();
    let [_, _, right] = row(&folder);
    let edits = "[[object.part]]\nname = 'middle'\nhidden = true\n[[object.part]]\nname = 'right'\noffset = [-2, -1.5, 1]\n\
                 [[object.part]]\nname = 'left'\noffset = [-2, -1.5, 1]\n\
                 [[object.part]]\nname = 'block'\nnth = 2\nhidden = true\n[[object.part]]\nname = 'gone'\nhidden = true";
    folder.write("scene.toml", format!("[[object]]\nsource = 'model.gltf'\n{edits}"));
    let view = format!("--eye 0,0,9 --target 0,0,0 --size 240x160 {FULL}");
    assert_eq!(folder.json("info model.gltf")["instances"], 5);
    assert_eq!(
        counter(&folder.render(&format!("model.gltf {view}")).0, "instances_drawn"),
        3,
        "the blocks stay instances"
    );
    let summary = &folder.json(&format!("explain model.gltf {view} --pixel 168,80"))["summary"];
    assert!(summary.as_str().unwrap().contains("the part 'right'"), "{summary}");

    let [left, moved] = [-4.5, 0.5].map(|x| Part::sheet([24, 12], |u, v| globe(u, v) + dvec3(x, -1.5, 1.0)));
    let shown = Part::join([left, moved, Part::block(dvec3(-0.5, 1.5, 0.0), DVec3::splat(0.5))]);
    let expected = Mesh { positions: shown.points, triangles: shown.triangles };
    let traced = expected.trace(dvec3(0.0, 0.0, 9.0), DVec3::ZERO, [240, 160]);
    for raster in ["hardware", "compute"] {
        let (report, depth) = folder.render(&format!("scene.toml {view} --set raster.mode={raster}"));
        assert_eq!(counter(&report, "instances_total"), 3, "the rest, a block, and the two that move alike");
        assert!(agreement(&depth, &traced, 1e-3) > 0.99, "{raster}");
    }
    let audited = folder.run(&format!("audit scene.toml {view}"));
    assert!(audited.status == Some(0) && audited.err.contains("has no part 'gone'"), "{}{}", audited.out, audited.err);
    folder.json(&format!("export scene.toml {view} --set cull.enabled=off -o cut.ply"));
    let exported = Mesh::from_ply(&folder.read("cut.ply"));
    assert!(agreement(&exported.trace(dvec3(0.0, 0.0, 9.0), DVec3::ZERO, [240, 160]), &traced, 1e-3) > 0.99);
    assert!(exported.triangles.len() <= 2 * right.triangles.len() + 12);
}

#[test]
fn the_groups_of_an_obj_are_parts_that_stay_closed_and_smooth() {
    let (folder, ring) = (Folder::new(), Mesh::torus(120, 40));
    let points: String = ring.positions.iter().map(|at| format!("v {} {} {}\r\n", at.x, at.y, at.z)).collect();
    // Its triangles go round the ring, and it returns to each group.
    let group = |nth: usize| ["north", "east", "south"][nth / 1600 % 3];
    let face = |[a, b, c]: [u32; 3]| format!("f {} {} {}\r\n", a + 1, b + 1, c + 1);
    let faces = || ring.triangles.iter().copied().enumerate();
    folder.write("one.obj", points.clone() + &faces().map(|(_, it)| face(it)).collect::<String>());
    folder.write(
        "ring.obj",
        points + &faces().map(|(nth, it)| format!("g\t{}\r\n{}", group(nth), face(it))).collect::<String>(),
    );
    assert_eq!(folder.json("info ring.obj")["instances"], 3);

    let view = "--eye 0.4,3,2 --target 0,0,0";
    let [one, parts] =
        ["one", "ring"].map(|it| Drawn::of(&folder, &format!("{it}.obj {view} {FULL} --mode normals")).picture);
    assert!(one.iter().zip(parts.iter()).filter(|(one, other)| one.abs_diff(**other) > 2).count() < 30);
    let cut = |input: &str, detail: &str| {
        folder.json(&format!("export {input} {view} --size 240x160 {detail} --set cull.enabled=off -o cut.ply"));
        Mesh::from_ply(&folder.read("cut.ply"))
    };
    let coarse = cut("ring.obj", "--set lod.threshold=8");
    assert!(coarse.open_edges() == 0 && coarse.triangles.len() < ring.triangles.len() / 2);

    folder.write("scene.toml", "[[object]]\nsource = 'ring.obj'\n[[object.part]]\nname = 'east'\nhidden = true");
    let rest = Mesh { triangles: faces().filter(|it| group(it.0) != "east").map(|it| it.1).collect(), ..ring.clone() };
    let [expected, found] =
        [rest, cut("scene.toml", FULL)].map(|it| it.trace(dvec3(0.4, 3.0, 2.0), DVec3::ZERO, [96, 64]));
    assert!(agreement(&found, &expected, 1e-3) > 0.99);
}

#[test]
fn from_afar_parts_of_many_materials_merge_and_keep_their_coverage_and_colour() {
    let folder = Folder::new();
    let block = |nth: usize| {
        let jitter = dvec3(0.618, 0.755, 0.57).map(|step| (step * nth as f64).fract());
        let at = dvec3((nth % 20) as f64, (nth / 20 % 20) as f64, (nth / 400) as f64);
        [Part::block(at + jitter / 2.0, DVec3::splat(0.25)).of(nth % 500)]
    };
    let blocks: Vec<_> = (0..4000).map(block).collect();
    // A quarter are red, and the rest blue.
    let colour =
        |nth: usize| if nth.is_multiple_of(4) { RED } else { [0.02, 0.02, 0.8] }.map(|it| it + nth as f64 * 1e-5);
    let materials: Vec<_> = (0..500).map(|nth| unlit(paint(colour(nth)))).collect();
    Gltf::new(&blocks.iter().map(|it| &it[..]).collect::<Vec<_>>(), &materials).write(&folder);
    // A threshold of many pixels shows large what a far view draws small.
    let view = "model.gltf --eye 30,25,60 --target 10,10,5 --ortho 30 --set shade.antialias=off";
    let [full, far] = [FULL, "--set lod.threshold=60"].map(|detail| Drawn::of(&folder, &format!("{view} {detail}")));
    assert!(far.triangles < full.triangles / 8 && (far.covered / full.covered - 1.0).abs() < 0.15, "{}", far.triangles);
    let redness = |drawn: &Drawn| {
        let linear = |byte: u8| ((f64::from(byte) / 255.0 + 0.055) / 1.055).powf(2.4);
        let parts = drawn.picture.pixels().filter(|pixel| pixel[0].max(pixel[2]) > 100);
        let (red, blue) =
            parts.fold((0.0, 0.0), |(red, blue), pixel| (red + linear(pixel[0]), blue + linear(pixel[2])));
        red / (red + blue)
    };
    assert!((redness(&far) - redness(&full)).abs() < 0.04, "{} {}", redness(&far), redness(&full));
}
