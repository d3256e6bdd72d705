//! At full detail, a model has the shape and the surface that its maker gave it.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3, dvec3};
use image::{Rgb, RgbImage};
use serde_json::json;

use crate::mesh::Mesh;
use crate::model::{Drawn, FULL, Gltf, Part, RED, WHITE, globe, is_red, paint, unlit};
use crate::support::{Folder, number};

/// 80 pixels to the unit, with the origin in the middle.
const FRONT: &str = "--eye 0,0,5 --target 0,0,0 --ortho 2";

fn site(side: f64) -> Part {
    Part::sheet([60, 60], |u, v| dvec3(side * (u - 0.5), 3.0 * (9.0 * u).sin() * (7.0 * v).sin(), side * (0.5 - v)))
}

#[test]
fn a_survey_keeps_its_millimetres_and_a_bolt_on_it_keeps_its_shape() {
    let folder = Folder::new();
    let at = dvec3(301.7, 9.0, -120.3);
    let whole = Part::join([site(1000.0), Part::sheet([24, 12], |u, v| at + globe(u, v) * 0.02)]);
    folder.write("site.ply", whole.ply());
    folder.json(&format!("export site.ply {FULL} --set cull.enabled=off -o kept.ply"));
    let kept = Mesh::from_ply(&folder.read("kept.ply"));
    for point in whole.points.iter().step_by(7) {
        let limit = if point.distance(at) < 0.1 { 0.0003 } else { 0.001 };
        assert!(kept.distance(*point) < limit, "{point} has moved by {}", kept.distance(*point));
    }
}

#[test]
fn a_sign_a_millimetre_off_a_long_wall_shows_whole() {
    let folder = Folder::new();
    let turn = DQuat::from_rotation_y(0.4);
    let wall = Part::sheet([40, 4], |u, v| turn * dvec3(300.0 * u - 150.0, 20.0 * v - 10.0, 0.0));
    let shown = [0.001, 0.02].map(|gap| {
        let sign = Part::sheet([1, 1], |u, v| turn * dvec3(5.0 * u - 2.1, 3.0 * v - 1.3, gap)).of(1);
        Gltf::new(&[&[wall.clone(), sign]], &[paint(WHITE), paint(RED)]).write(&folder);
        Drawn::of(&folder, &format!("model.gltf --eye 3,1,8 --target 0,0,0 {FULL}")).red()
    });
    assert!(shown[1] > 2000.0 && shown[0] > 0.98 * shown[1], "{shown:?}");
}

#[test]
fn a_far_stray_costs_neither_detail_nor_the_default_view() {
    let folder = Folder::new();
    let relief =
        Part::sheet([80, 80], |u, v| dvec3(400_000.0 + u, 5_000_000.0 + v, 0.01 * (30.0 * u).sin() * (20.0 * v).sin()));
    folder.write("clean.ply", relief.ply());
    folder.write("stray.ply", Part::join([relief, Part::quad(DVec3::ZERO, DVec3::X * 0.01, DVec3::Y * 0.01)]).ply());
    assert_eq!(folder.json("info stray.ply")["levels"][0]["triangles"], 12_802);
    let [clean, stray] = ["clean.ply", "stray.ply"].map(|name| Drawn::of(&folder, name));
    assert!(stray.covered > 0.7 * clean.covered && clean.covered > 3000.0, "{} of {}", stray.covered, clean.covered);
}

#[test]
fn a_small_model_is_framed_without_its_stray() {
    let folder = Folder::new();
    let stray = |away: f64| Part::quad(DVec3::X * away, DVec3::X * 0.01, DVec3::Y * 0.01);
    for (model, away) in [(Part::block(DVec3::ZERO, DVec3::ONE), 900.0), (Part::sheet([40, 20], globe), 35.0)] {
        folder.write("clean.ply", model.ply());
        folder.write("stray.ply", Part::join([model, stray(away)]).ply());
        let [clean, stray] = ["clean.ply", "stray.ply"].map(|name| Drawn::of(&folder, name).covered);
        assert!(stray > 0.7 * clean && clean > 3000.0, "{stray} of {clean}");
    }
}

#[test]
fn rounding_opens_no_t_junction() {
    let folder = Folder::new();
    let turn = DQuat::from_euler(glam::EulerRot::XYZ, 0.3, 0.7, 0.2);
    let brick = |nth: u32| {
        let (column, row) = (f64::from(nth % 40) - 20.0, f64::from(nth / 40) - 10.0);
        Part::sheet([1, 1], |u, v| turn * dvec3((column + u + (0.43 * row).fract()) * 1.5, (row + v) * 0.25, 0.0))
    };
    folder.write("wall.ply", Part::join((0..800).map(brick)).ply());
    let DVec3 { x, y, z } = turn * dvec3(0.1, 0.2, 1.2);
    let holes =
        240.0 * 160.0 - Drawn::of(&folder, &format!("wall.ply --eye {x},{y},{z} --target 0,0,0 {FULL}")).covered;
    assert!(holes <= 3.0, "{holes}");
}

#[test]
fn a_clip_box_of_the_models_own_bounds_cuts_nothing() {
    let folder = Folder::new();
    folder.write("room.ply", Part::block(dvec3(0.13, -0.7, 2.9), dvec3(5.77, 3.01, 4.39)).ply());
    let bounds = &folder.json("info room.ply")["bounds"];
    let [low, high] = ["min", "max"].map(|end| [0, 1, 2].map(|axis| number(&bounds[end][axis]).to_string()).join(","));
    for eye in ["11,6,13", "-7,-5,-4"] {
        let view = format!("room.ply --eye {eye} --target 3,1,5");
        let off = Drawn::of(&folder, &view).off(&Drawn::of(&folder, &format!("{view} --clip-box {low}:{high}")), 16);
        assert!(off < 0.01, "{off}");
    }
}

#[test]
fn the_black_between_an_atlass_islands_never_shows() {
    let folder = Folder::new();
    // Each quad has an island of 9 texels in a cell of 16, with one texel of padding.
    let atlas = RgbImage::from_fn(512, 512, |x, y| {
        Rgb([if (2..13).contains(&(x % 16)) && (2..13).contains(&(y % 16)) { 200 } else { 0 }; 3])
    });
    let quad = |nth: u32| {
        let [x, y] = [nth % 32, nth / 32].map(f64::from);
        let quad = Part::quad(dvec3(x / 16.0 - 1.0, y / 16.0 - 1.0, 0.0), DVec3::X / 16.0, DVec3::Y / 16.0);
        quad.with("TEXCOORD_0", |u, v| [(16.0 * y + 3.0 + 9.0 * u) / 512.0, (16.0 * x + 3.0 + 9.0 * v) / 512.0])
    };
    let material = unlit(json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }));
    Gltf::new(&[&[Part::join((0..1024).map(quad))]], &[material]).textured(&folder, &atlas).write(&folder);
    let picture = Drawn::of(&folder, "model.gltf --eye 0,0,5 --target 0,0,0 --ortho 12").picture;
    assert!((110..130).all(|x| (70..90).all(|y| picture[(x, y)][0].abs_diff(200) <= 4)), "{:?}", picture[(120, 80)]);
}

#[test]
fn an_stl_keeps_a_shallow_crease_flat_and_a_pipe_round() {
    let folder = Folder::new();
    let slope = 20_f64.to_radians().tan();
    folder.write(
        "roof.stl",
        Part::sheet([2, 1], |u, v| dvec3(2.0 * u - 1.0, 2.0 * v - 1.0, (u - 0.5).max(0.0) * -2.0 * slope)).stl(),
    );
    let roof = Drawn::of(&folder, &format!("roof.stl {FRONT} --mode normals"));
    for (x, normal) in [(50, DVec3::Z), (116, DVec3::Z), (124, dvec3(slope, 0.0, 1.0)), (190, dvec3(slope, 0.0, 1.0))] {
        assert!(roof.degrees_off([x, 80], normal) < 1.5, "{x}");
    }
    folder.write("pipe.stl", Part::sheet([18, 1], |u, v| dvec3((u * TAU).sin(), 2.0 * v - 1.0, (u * TAU).cos())).stl());
    let pipe = Drawn::of(&folder, &format!("pipe.stl {FRONT} --mode normals"));
    for x in 60..180 {
        let across = (f64::from(x) - 119.5) / 80.0;
        assert!(pipe.degrees_off([x, 80], dvec3(across, 0.0, (1.0 - across * across).sqrt())) < 3.0, "{x}");
    }
}

#[test]
fn an_stl_keeps_the_crease_between_a_pipe_and_its_reducer() {
    let folder = Folder::new();
    let radius = |v: f64| 0.9 - 0.6 * (v - 0.5).max(0.0);
    let reducer =
        Part::sheet([24, 2], |u, v| dvec3(radius(v) * (u * TAU).sin(), 2.0 * v - 1.0, radius(v) * (u * TAU).cos()));
    folder.write("reducer.stl", reducer.stl());
    let drawn = Drawn::of(&folder, &format!("reducer.stl {FRONT} --mode normals"));
    for (y, rise) in [(20, 0.3), (76, 0.3), (84, 0.0), (140, 0.0)] {
        for x in 90..150 {
            let across = (f64::from(x) - 119.5) / 80.0 / radius(1.0 - f64::from(y) / 160.0);
            let off = drawn.degrees_off([x, y], dvec3(across, rise, (1.0 - across * across).sqrt()));
            assert!(off < 3.0, "{x},{y}: {off}");
        }
    }
}

#[test]
fn faces_wound_the_other_way_do_not_stop_simplification() {
    let folder = Folder::new();
    let mut sheet = site(60.0);
    folder.write("clean.ply", sheet.ply());
    sheet.triangles.iter_mut().step_by(7).for_each(|triangle| triangle.reverse());
    folder.write("mixed.ply", sheet.ply());
    let [clean, mixed] = ["clean", "mixed"]
        .map(|name| Drawn::of(&folder, &format!("{name}.ply --eye 0,200,100 --target 0,0,0")).triangles);
    assert!(mixed <= clean * 5 / 4 && clean < 3600, "{mixed}, {clean}");
}

#[test]
fn a_files_own_tangents_turn_its_normal_map() {
    let folder = Folder::new();
    let leaning = RgbImage::from_pixel(4, 4, Rgb([204, 128, 230]));
    let material = json!({ "normalTexture": { "index": 0 } });
    let quad = Part::quad(dvec3(-1.0, -1.0, 0.0), DVec3::X * 2.0, DVec3::Y * 2.0)
        .with("NORMAL", |_, _| [0.0, 0.0, 1.0])
        .with("TEXCOORD_0", |u, v| [u, 1.0 - v]);
    let turned = quad.clone().with("TANGENT", |_, _| [0.0, 1.0, 0.0, 1.0]);
    for (part, normal) in [(quad, dvec3(0.6, 0.0, 0.8)), (turned, dvec3(0.0, 0.6, 0.8))] {
        Gltf::new(&[&[part]], std::slice::from_ref(&material)).textured(&folder, &leaning).write(&folder);
        assert!(Drawn::of(&folder, &format!("model.gltf {FRONT} --mode normals")).degrees_off([100, 70], normal) < 1.5);
    }
}

#[test]
fn instances_have_their_own_colours() {
    let folder = Folder::new();
    let mut file = Gltf::new(&[&[Part::block(DVec3::splat(-0.3), DVec3::splat(0.6))]], &[unlit(paint([1.0; 3]))]);
    let places = file.floats(3, &[-1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    let colours = file.floats(3, [RED, [0.0, 0.216, 1.0], RED].as_flattened());
    file.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places, "_COLOR_0": colours } } });
    file.write(&folder);
    let picture = Drawn::of(&folder, &format!("model.gltf {FRONT}")).picture;
    assert!(is_red(&picture[(40, 80)]) && is_red(&picture[(200, 80)]));
    assert_eq!(picture[(120, 80)].0, [0, 128, 255]);
}

#[test]
fn normals_survive_an_uneven_scale() {
    let folder = Folder::new();
    let stretch = dvec3(1.0, 300.0, 0.2);
    let ball = Part::sheet([64, 32], |u, v| globe(u, v) * stretch)
        .with("NORMAL", |u, v| (globe(u, v) / stretch).normalize().to_array());
    let mut file = Gltf::new(&[&[ball]], &[paint(WHITE)]);
    file.json["nodes"][0]["scale"] = json!(stretch.recip().to_array());
    file.write(&folder);
    let drawn = Drawn::of(&folder, &format!("model.gltf {FRONT} --mode normals"));
    for (x, y) in (70..170).step_by(9).flat_map(|x| (35..125).step_by(9).map(move |y| (x, y))) {
        let [across, up] = [f64::from(x) - 119.5, 79.5 - f64::from(y)].map(|pixels| pixels / 80.0);
        assert!(
            drawn.degrees_off([x, y], dvec3(across, up, (1.0 - across * across - up * up).sqrt())) < 2.0,
            "{x},{y}"
        );
    }
}
