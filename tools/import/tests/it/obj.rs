use std::collections::HashMap;

use vgeo_container::{Alpha, Material, Wrap};
use vgeo_import::Smoothing;

use crate::support::*;

pub const SQUARE: &str = "# a square\nv 0 0 0\nv 1 0 0\nv 1 1 0 # a remark\nv 0 1 0\nvt 0 0\nvt 0.5 0.25\nvn 0 0 1\ng one\n\
    f 1/1/1 2/1/1 \\\n3/1/1\nf -4/-1/-1 -2//1 -1\n";

#[test]
fn corners_take_their_own_attributes_through_negative_indices_and_continued_lines() {
    let square = read("a.obj", SQUARE);
    assert_eq!((square.triangles().len(), square.area_facing_z()), (2, 1.0));
    assert_eq!(square.corners(0)[0].uvs[0], Some([0.0, 1.0]));
    assert_eq!(square.corners(1).map(|corner| corner.uvs[0]), [Some([0.5, 0.75]), None, None]);
    assert_eq!(square.corners(1).map(|corner| corner.normal.is_some()), [true, true, false]);
    assert_eq!(square.model.materials, [Material::default()]);
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    for bytes in respellings(SQUARE) {
        assert_eq!(read("a.obj", bytes).meshes, read("a.obj", SQUARE).meshes);
    }
}

#[test]
fn vertex_colours_are_read_in_each_spelling() {
    for points in [
        "v 0 0 0 1 0.2 0\nv 1 0 0 0 0 0\nv 0 1 0 1 1 1",
        "v 0 0 0 255 51 0\nv 1 0 0 0 0 0\nv 0 1 0 255 255 255",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\n#MRGB ffff3300ff000000\n#MRGB 00ffffff",
    ] {
        let loaded = read("a.obj", format!("{points}\nf 1 2 3"));
        assert_eq!(
            loaded.corners(0).map(|corner| corner.colour.unwrap()),
            [[255, 51, 0, 255], [0, 0, 0, 255], [255; 4]]
        );
        assert_eq!(loaded.model.materials[0].base_colour, [1.0; 4]);
    }
}

/// Skylines on a grid are concave, and full of corners that lie in line.
#[test]
fn a_polygon_keeps_its_area_its_winding_and_every_edge() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        let heights: Vec<i32> = (0..random.usize(1..12)).map(|_| random.i32(1..4)).collect();
        let mut outline: Vec<(usize, i32)> = (0..=heights.len()).map(|x| (x, 0)).collect();
        outline.extend(heights.iter().enumerate().rev().flat_map(|(x, &height)| [(x + 1, height), (x, height)]));
        let (count, is_reversed) = (outline.len(), random.bool());
        outline.rotate_left(random.usize(..count));
        if is_reversed {
            outline.reverse();
        }
        let points: String = outline.iter().map(|(x, y)| format!("v {x} {y} 7\n")).collect();
        let face: String = (1..=count).map(|corner| format!(" {corner}")).collect();
        let loaded = read("a.obj", format!("{points}f{face}"));

        let area = f64::from(heights.iter().sum::<i32>());
        assert_eq!(loaded.triangles().len(), count - 2);
        assert_eq!(
            (loaded.area(), loaded.area_facing_z()),
            (area, if is_reversed { -area } else { area }),
            "{outline:?}"
        );
        let mut balance = HashMap::new();
        let inner = loaded.meshes[0].triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        for (from, to) in inner.chain((0..count as u32).map(|corner| ((corner + 1) % count as u32, corner))) {
            *balance.entry((from.min(to), from.max(to))).or_insert(0) += if from < to { 1 } else { -1 };
        }
        assert!(balance.values().all(|&uses| uses == 0), "{outline:?}");
    }
}

fn with_materials(library: &str, names: &[&str]) -> String {
    let faces: String = names.iter().map(|name| format!("usemtl {name}\nf 1/1 2/1 3/1\n")).collect();
    format!("mtllib {library}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n{faces}")
}

#[test]
fn materials_and_their_textures_are_found_as_windows_names_them() {
    let folder = Folder::new();
    let leaf = folder.write("maps/green leaf.png", png(2, 1, |_, _| [0, 200, 0, 255]));
    folder.write("mask.png", png(2, 1, |x, _| if x == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    let library = "newmtl Red  glass\r\n\tKD 1 0 0\r\nd 0.5\r\nNs 30\r\nnewmtl unused\r\nnewmtl leaf\r\nTr 1\r\n\
        map_Kd -s 2 4 1 -clamp on .\\Maps\\Green Leaf.PNG #from the scan\r\nmap_d C:\\Users\\me\\mask.png\r\n";
    let library = folder.write("my things.mtl", library);
    let loaded = folder.load("a.obj", with_materials("my things.mtl", &["red glass", "leaf", "red glass"]));
    assert_eq!((&loaded.meshes[0].materials[..], &loaded.model.warnings[..]), (&[0, 1, 0][..], &[][..]));
    let [glass, foliage] = &loaded.model.materials[..] else { panic!("two materials are used") };
    assert_eq!((glass.base_colour, glass.alpha, glass.roughness), ([1.0, 0.0, 0.0, 0.5], Alpha::Blend, 0.5));
    assert_eq!((foliage.base_colour, foliage.alpha, foliage.two_sided), ([1.0; 4], Alpha::Mask(0.5), true));
    let used = foliage.textures[0].unwrap();
    assert_eq!((used.wrap, used.transform), ([Wrap::Clamp; 2], [[2.0, 0.0, 0.0], [0.0, 4.0, -3.0]]));
    assert_eq!(decoded(&loaded.model.textures[0]).unwrap().as_flattened(), [0, 200, 0, 255, 0, 200, 0, 0]);
    assert!(loaded.model.companions.contains(&leaf) && loaded.model.companions.contains(&library));
}

#[test]
fn a_missing_library_or_texture_is_a_warning() {
    let folder = Folder::new();
    let loaded = folder.load("a.obj", with_materials("gone.mtl", &["a"]));
    assert!(loaded.warns("\"gone.mtl\" is missing") && loaded.model.companions[0].ends_with("gone.mtl"));
    folder.write("a.mtl", "newmtl a\nKd red\nmap_Kd gone.png\n");
    let loaded = folder.load("a.obj", with_materials("a.mtl", &["a", "b"]));
    assert!(loaded.warns("\"gone.png\" is missing") && loaded.warns("a.mtl, line 2") && loaded.warns("defines \"b\""));
    assert_eq!((loaded.triangles().len(), loaded.model.textures.len()), (2, 0));
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let points = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    assert_refused("a.obj", format!("{points}f 1 2 4"), &["line 4", "vertex index 4 is out of range"]);
    assert_refused("a.obj", format!("{points}\nf 0 1 2"), &["line 5", "vertex index 0"]);
    assert_refused("a.obj", format!("{points}f 1 2 -4"), &["line 4", "vertex index -4"]);
    assert_refused("a.obj", format!("{points}vn 0 0 1\nf 1//1 2//2 3//1"), &["line 5", "normal index 2"]);
    assert_refused("a.obj", format!("{points}l 1 2 3\np 1"), &["only points or lines"]);
    assert_refused("a.obj", format!("{points}f{}", " 1".repeat(70_000)), &["line 4", "limit of 65536 corners"]);
    assert_refused("a.obj", "v 0 0\n", &["line 1", "a number is missing"]);
    assert_refused("a.fbx", points, &[".glb"]);
}

#[test]
fn positions_that_are_not_finite_are_passed_on() {
    let loaded = read("a.obj", "v nan 0 0\nv -1.#IND00 0 0\nv inf 1 0\nv 0 0 0\nv 1 1 1\nf 1 2 3 4 5");
    assert_eq!(loaded.meshes[0].triangles.len(), 3);
    assert!(loaded.meshes[0].vertices[..3].iter().all(|vertex| !vertex.position[0].is_finite()));
}

#[test]
fn each_face_is_in_the_smoothing_group_before_it() {
    let faces = ["", "s 7", "S OFF # hard", "s on", "s 0"].map(|statement| format!("{statement}\nf 1 2 3\n")).concat();
    let loaded = read("a.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{faces}"));
    let (flat, group) = (Smoothing::Flat, Smoothing::Group);
    assert_eq!(loaded.meshes[0].smoothings, [group(0), group(7), flat, group(1), flat]);
}

#[test]
fn objects_and_groups_are_parts_that_keep_their_own_faces() {
    // Each statement, and the part that a face after it is in.
    let statements = [
        ("s 3", "a"),
        ("g wall", "wall"),
        ("g left\t door", "left door"),
        ("s off\ng wall", "wall"),
        ("g unused\ng", "a"),
        ("g layer\no pipe", "pipe/layer"),
        ("usemtl red\ng bend", "pipe/bend"),
        ("o \"roof\"", "roof"),
        ("g roof", "roof"),
        ("s 2\no\ng default", "a"),
        ("g left door", "left door"),
    ];
    let face = |nth: usize, statement: &str| format!("v {nth} 1 0\nvt {nth} 0\n{statement}\nf 1/1 2/-1 -1/-1\n");
    let text = |keeps: fn(&str) -> bool| {
        let kept = |all: &str| all.lines().filter(|line| keeps(line)).collect::<Vec<_>>().join("\n");
        let faces: String = statements.iter().enumerate().map(|(nth, it)| face(nth, &kept(it.0))).collect();
        format!("v 0 0 0\nv 1 0 0\n{faces}")
    };
    let faces = |mesh: &Mesh| -> Vec<_> {
        let corners = mesh.triangles.iter().map(|triangle| triangle.map(|at| mesh.vertices[at as usize]));
        corners.zip(mesh.materials.clone()).zip(mesh.smoothings.clone()).collect()
    };
    let whole = faces(&read("a.obj", text(|line| !line.starts_with(['o', 'g']))).meshes[0]);
    for bytes in respellings(&text(|_| true)).into_iter().filter(|bytes| !bytes.starts_with(b"V")) {
        let loaded = read("a.obj", bytes);
        let names: Vec<_> = loaded.model.placements.iter().map(|placement| placement.name.as_str()).collect();
        assert_eq!(names, ["a", "wall", "left door", "pipe/layer", "pipe/bend", "roof"]);
        for placement in &loaded.model.placements {
            let own = whole.iter().zip(statements).filter(|(_, it)| it.1 == placement.name).map(|(&face, _)| face);
            assert_eq!(faces(&loaded.meshes[placement.mesh as usize]), Vec::from_iter(own), "{}", placement.name);
        }
    }
    assert_eq!(read("a.obj", SQUARE).model.placements[0].name, "a", "a group that is alone");
}

#[test]
fn groups_past_the_limit_are_one_part_and_lose_no_face() {
    let faces: String = (0..300_000).map(|nth| format!("g {nth}\nf 1 2 3\n")).collect();
    let loaded = read("a.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{faces}"));
    assert_eq!((loaded.meshes.len(), loaded.triangles().len()), (262_144, 300_000));
    assert!(loaded.warns("over 262144 objects and groups"));
}
