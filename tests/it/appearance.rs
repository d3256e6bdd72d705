//! The default cut looks like the source: its shading, its layers and its thin things.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3, dvec3};
use image::{Rgb, RgbImage};
use serde_json::json;

use crate::model::{Drawn, FULL, Gltf, Part, RED, WHITE, globe, is_red, paint, unlit};
use crate::support::Folder;

#[test]
fn a_liner_stays_inside_its_tank_in_one_mesh_or_two() {
    let folder = Folder::new();
    let tank = Part::sheet([160, 80], |u, v| globe(u, v) * dvec3(1.4, 1.0, 1.0));
    let liner = Part::sheet([130, 90], |u, v| globe(u, v) * dvec3(1.397, 0.997, 0.997)).of(1);
    let both = [tank, liner];
    for meshes in [&[&both[..]][..], &[&both[..1], &both[1..]]] {
        Gltf::new(meshes, &[paint(WHITE), paint(RED)]).write(&folder);
        let [full, cut] = Drawn::both(&folder, "model.gltf --eye 2,1,7 --target 0,0,0");
        assert!(full.red() == 0.0 && cut.red() <= 0.01 * cut.covered, "{} of {}", cut.red(), cut.covered);
    }
}

#[test]
fn a_liner_stays_behind_a_corrugated_wall() {
    let folder = Folder::new();
    let wall = |depth: f64| {
        Part::sheet([400, 60], |u, v| dvec3(8.0 * u - 4.0, 4.0 * v - 2.0, 0.03 * (u * 25.0 * TAU).sin() - depth))
    };
    Gltf::new(&[&[wall(0.0), wall(0.004).of(1)]], &[paint(WHITE), paint(RED)]).write(&folder);
    for eye in ["2,1,14", "-6,3,25"] {
        let [full, cut] = Drawn::both(&folder, &format!("model.gltf --eye {eye} --target 0,0,0"));
        assert!(cut.red() <= full.red() + 0.01 * cut.covered, "{eye}: {} of {}", cut.red(), cut.covered);
    }
}

#[test]
fn a_few_layered_triangles_do_not_keep_a_whole_model_fine() {
    let folder = Folder::new();
    // The urn's only layers are where its handles meet its body.
    let [by_look, by_distance] = ["appearance", "distance"]
        .map(|metric| Drawn::of(&folder, &format!("demo --eye 0,2,50 --target 0,1.7,0 --set lod.metric={metric}")));
    assert!(by_look.covered > 30.0 && by_look.triangles <= 3 * by_distance.triangles, "{}", by_look.triangles);
}

#[test]
fn a_liner_that_differs_only_in_its_instances_colour_stays_inside() {
    let folder = Folder::new();
    let mut file = Gltf::new(&[&[Part::sheet([160, 80], globe)]], &[paint([1.0; 3])]);
    let scales = file.floats(3, [[1.0; 3], [0.997; 3]].as_flattened());
    let turns = file.floats(4, &[0.0, 0.0, 0.0, 1.0, 0.6, 0.0, 0.0, 0.8]);
    let colours = file.floats(3, [WHITE, RED].as_flattened());
    let attributes = json!({ "SCALE": scales, "ROTATION": turns, "_COLOR_0": colours });
    file.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    file.write(&folder);
    let [full, cut] = Drawn::both(&folder, "model.gltf --eye 0,0,6 --target 0,0,0");
    assert!(full.red() == 0.0 && cut.red() <= 0.01 * cut.covered, "{} of {}", cut.red(), cut.covered);
}

#[test]
fn markings_stay_on_top_of_rolling_ground() {
    let folder = Folder::new();
    let ground = |u: f64, v: f64| dvec3(60.0 * u - 30.0, 1.2 * (5.0 * u).sin() * (4.0 * v).cos(), 30.0 - 60.0 * v);
    let stripe = |nth: u32| {
        Part::sheet([160, 6], |u, v| ground(u, (f64::from(20 * nth + 7) + 6.0 * v) / 160.0) + DVec3::Y * 0.004)
    };
    let parts = [Part::sheet([160, 160], ground), Part::join((0..8).map(stripe)).of(1)];
    Gltf::new(&[&parts], &[paint([0.1; 3]), paint(RED)]).write(&folder);
    let [full, cut] = Drawn::both(&folder, "model.gltf --eye 10,60,50 --target 0,0,0");
    assert!(full.red() > 1000.0 && cut.red() >= 0.95 * full.red(), "{} of {}", cut.red(), full.red());
}

#[test]
fn of_two_flush_faces_the_smaller_shows_from_every_eye() {
    let folder = Folder::new();
    let wall = Part::block(dvec3(-3.0, -2.0, -0.4), dvec3(6.0, 4.0, 0.4));
    let door = Part::block(dvec3(-0.7, -1.9, -0.1), dvec3(1.7, 2.6, 0.1)).of(1);
    let views = ["1,1,6", "1.03,1,6", "-5,2,3"].map(|eye| format!("model.gltf --eye {eye} --target 0,0,0"));
    let materials = [paint(WHITE), paint(RED)];
    let face = Part::quad(dvec3(-0.7, -1.9, 0.0), DVec3::X * 1.7, DVec3::Y * 2.6).of(1);
    Gltf::new(&[&[face]], &materials).write(&folder);
    let alone = views.each_ref().map(|view| Drawn::of(&folder, view).covered);
    let both = [door, wall];
    for meshes in [&[&both[..]][..], &[&both[..1], &both[1..]]] {
        Gltf::new(meshes, &materials).write(&folder);
        for ((view, alone), raster) in views.iter().zip(alone).zip(["compute", "hardware", "auto"]) {
            let shown =
                Drawn::of(&folder, &format!("{view} --set shade.antialias=off --set raster.mode={raster}")).red();
            assert!((shown / alone - 1.0).abs() < 0.02, "{view}: {shown} of {alone}");
        }
    }
}

#[test]
fn a_flush_sign_shows_whatever_else_has_its_material() {
    let folder = Folder::new();
    let turn = DQuat::from_rotation_y(0.3);
    let face = |cells, [x, y]: [f64; 2], size: f64| {
        Part::sheet([cells; 2], |u, v| turn * dvec3(x + size * u, y + size * v, 0.0))
    };
    let (wall, sign) = (face(30, [-3.0, -3.0], 6.0), face(3, [-0.73, -0.61], 1.57));
    let far_floor = Part::quad(dvec3(-20.0, -40.0, -20.0), DVec3::Z * 40.0, DVec3::X * 40.0);
    let atlas = RgbImage::from_fn(16, 16, |x, _| Rgb(if x < 8 { [240; 3] } else { [230, 20, 20] }));
    let textured = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
    let mapped = |part: &Part, left: f64| part.clone().with("TEXCOORD_0", |u, v| [left + 0.1 * u, v]).of(2);
    let mottled =
        |part: &Part, colour: [f64; 3]| part.clone().with("COLOR_0", |u, v| colour.map(|it| it * (1.0 - 0.2 * u * v)));
    let shown = |parts: &[Part]| {
        Gltf::new(&[parts], &[paint([1.0; 3]), paint(RED), textured.clone()].map(unlit))
            .textured(&folder, &atlas)
            .write(&folder);
        ["1,1,6", "-3,1,5"].map(|eye| {
            Drawn::of(&folder, &format!("model.gltf --eye {eye} --target 0,0,0 --set shade.antialias=off")).red()
        })
    };
    let alone = shown(&[sign.clone().of(1)]);
    for (nth, parts) in [
        vec![mapped(&sign, 0.7), mapped(&wall, 0.2)],
        vec![mottled(&wall, WHITE), mottled(&sign, RED)],
        vec![wall.clone(), sign.clone().of(1), far_floor.of(1)],
    ]
    .iter()
    .enumerate()
    {
        let found = shown(parts);
        assert!((0..2).all(|eye| (found[eye] / alone[eye] - 1.0).abs() < 0.02), "{nth}: {found:?} of {alone:?}");
    }
}

#[test]
fn a_line_shows_over_slabs_that_are_each_smaller() {
    let folder = Folder::new();
    let turn = DQuat::from_rotation_y(0.3);
    let face = |corner: DVec3, size: DVec3| Part::sheet([1, 1], |u, v| turn * (corner + size * dvec3(u, v, 0.0)));
    let slab = |nth: u32| {
        face(dvec3(f64::from(nth % 12), f64::from(nth / 12), 0.0) / 2.0 - dvec3(3.0, 3.0, 0.0), DVec3::splat(0.49))
    };
    let parts = [face(dvec3(-2.9, 0.13, 0.0), dvec3(5.8, 0.25, 0.0)).of(1), Part::join((0..144).map(slab))];
    let [alone, paved] = [&parts[..1], &parts].map(|parts| {
        Gltf::new(&[parts], &[paint(WHITE), paint(RED)]).write(&folder);
        Drawn::of(&folder, "model.gltf --eye 1,1,6 --target 0,0,0 --set shade.antialias=off").red()
    });
    assert!(alone > 500.0 && paved > 0.98 * alone, "{paved} of {alone}");
}

#[test]
fn a_polished_surface_keeps_its_highlights_and_a_matt_one_takes_fewer_triangles() {
    let folder = Folder::new();
    // Ripples far under a pixel high, which only the normals show.
    let sheet = Part::sheet([200, 200], |u, v| {
        dvec3(2.0 * u - 1.0, 2.0 * v - 1.0, 0.004 * (40.0 * u).sin() * (30.0 * v).sin())
    })
    .with("NORMAL", |u, v| {
        let (x, y) = (40.0 * u, 30.0 * v);
        dvec3(-0.08 * x.cos() * y.sin(), -0.06 * x.sin() * y.cos(), 1.0).normalize().to_array()
    });
    let polished = json!({ "pbrMetallicRoughness": { "metallicFactor": 1, "roughnessFactor": 0.25 } });
    let triangles = [polished, paint(WHITE)].map(|material| {
        Gltf::new(&[std::slice::from_ref(&sheet)], &[material]).write(&folder);
        let [full, cut] = Drawn::both(&folder, "model.gltf --eye 0.5,0.8,2.5 --target 0,0,0");
        assert!(full.off(&cut, 16) < 0.03, "{}", full.off(&cut, 16));
        cut.triangles
    });
    assert!(triangles[1] < triangles[0], "{triangles:?}");
}

#[test]
fn colours_and_textures_stay_in_place_on_a_flat_wall() {
    let folder = Folder::new();
    let wall = Part::sheet([200, 200], |u, v| dvec3(2.0 * u - 1.0, 2.0 * v - 1.0, 0.0));
    let is_line = |u: f64, v: f64| (9.0 * u + (7.0 * v).sin()).rem_euclid(1.0) < 0.2;
    let painted = wall.clone().with("COLOR_0", |u, v| if is_line(u, v) { RED } else { WHITE });
    let warped = wall.with("TEXCOORD_0", |u, v| [u + 0.03 * (14.0 * v).sin(), v + 0.03 * (11.0 * u).sin()]);
    let squares =
        RgbImage::from_fn(128, 128, |x, y| Rgb(if (x / 16 + y / 16) % 2 == 0 { [230, 20, 20] } else { [240; 3] }));
    let textured = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
    for (part, material) in [(painted, paint([1.0; 3])), (warped, textured)] {
        Gltf::new(&[&[part]], &[unlit(material)]).textured(&folder, &squares).write(&folder);
        let [full, cut] = Drawn::both(&folder, "model.gltf --eye 0,0,2.4 --target 0,0,0");
        let is_near_red = |x: u32, y: u32| {
            (0..9).any(|at| {
                full.picture.get_pixel_checked((x + at % 3).max(1) - 1, (y + at / 3).max(1) - 1).is_some_and(is_red)
            })
        };
        let strays =
            cut.picture.enumerate_pixels().filter(|&(x, y, pixel)| is_red(pixel) && !is_near_red(x, y)).count();
        assert!(
            strays <= 10 && (cut.red() / full.red() - 1.0).abs() < 0.1,
            "{strays}, {} of {}",
            cut.red(),
            full.red()
        );
    }
}

#[test]
fn sagging_cables_and_ribbons_cover_as_much_from_afar() {
    let folder = Folder::new();
    let centre = |nth: u32, along: f64| {
        dvec3(
            20.0 * along - 10.0,
            0.07 * f64::from(nth) - 3.0 + (along - 0.5).powi(2) * 3.0,
            0.013 * f64::from(nth % 7),
        )
    };
    let cable = |sides: u32| {
        move |nth| {
            Part::sheet([sides, 60], |u, v| centre(nth, v) + dvec3(0.0, (u * TAU).cos(), (u * TAU).sin()) * 0.005)
        }
    };
    let ribbon = |nth| Part::sheet([1, 200], |u, v| centre(nth, v) + DVec3::Y * 0.01 * u);
    let wavy = |nth: u32| {
        let middle = move |v: f64| {
            dvec3(0.15 * f64::from(nth) - 9.0 + 5.0 * v, 5.0 * v - 2.5, 0.03 * (60.0 * v + f64::from(nth)).sin())
        };
        Part::sheet([5, 80], |u, v| {
            middle(v) + dvec3((u * TAU).cos() * 0.7, (u * TAU).cos() * -0.7, (u * TAU).sin()) * 0.005
        })
    };
    let kinds: [&dyn Fn(u32) -> Part; 4] = [&cable(5), &cable(8), &ribbon, &wavy];
    for parts in kinds.map(|kind| Part::join((0..90).map(kind))) {
        folder.write("thin.ply", parts.ply());
        let views = [0.0, 0.13, 0.29]
            .map(|shift| format!("thin.ply --eye 6,{},40 --target 0,{shift},0 --up 0.2,1,0", 3.0 + shift));
        let [full, cut] = views
            .iter()
            .map(|view| Drawn::both(&folder, view))
            .fold([0.0; 2], |sum, [full, cut]| [sum[0] + full.covered, sum[1] + cut.covered]);
        assert!((cut / full - 1.0).abs() < 0.15, "{cut} of {full}");
    }
}

#[test]
fn a_railing_of_square_bars_thins_out_and_covers_as_much() {
    let folder = Folder::new();
    let bar = |nth: u32| Part::block(dvec3(0.02 * f64::from(nth) - 15.0, -2.0, 0.0), dvec3(0.004, 4.0, 0.004));
    folder.write("bars.ply", Part::join((0..1500).map(bar)).ply());
    let [full, cut] = Drawn::both(&folder, "bars.ply --eye 9,6,70 --target 0,0,0 --up 0.2,1,0");
    assert!((cut.covered / full.covered - 1.0).abs() < 0.15, "{} of {}", cut.covered, full.covered);
}

#[test]
fn the_edge_of_a_wide_view_gets_the_detail_that_its_stretch_needs() {
    let folder = Folder::new();
    let lumpy = |u, v| globe(u, v) * (1.0 + 0.03 * (globe(u, v) * 17.0).map(f64::sin).element_sum());
    Gltf::new(&[&[Part::sheet([240, 120], lumpy)]], &[unlit(paint(RED))]).write(&folder);
    let view = "model.gltf --eye 11,0,3 --target 11,0,0 --fov 150 --set shade.antialias=off";
    let [full, cut] = [FULL, ""].map(|detail| {
        let picture = Drawn::of(&folder, &format!("{view} {detail}")).picture;
        let red = picture.enumerate_pixels().filter(|(.., pixel)| is_red(pixel));
        red.map(|(x, y, _)| [x, y]).collect::<Vec<_>>()
    });
    for (these, those) in [(&full, &cut), (&cut, &full)] {
        let has_neighbour = |a: &[u32; 2]| those.iter().any(|b| a[0].abs_diff(b[0]) <= 1 && a[1].abs_diff(b[1]) <= 1);
        assert!(these.len() > 100 && these.iter().all(has_neighbour));
    }
    let [on, off] = ["on", "off"].map(|it| Drawn::of(&folder, &format!("{view} --set lod.off_axis={it}")).triangles);
    assert!(on > 2 * off, "{on}, {off}");
}

#[test]
fn every_one_of_many_blended_layers_counts() {
    let folder = Folder::new();
    let card = |depth: f64| Part::quad(dvec3(-1.0, -1.0, depth), DVec3::X * 2.0, DVec3::Y * 2.0);
    let glass = |colour: [f64; 4]| {
        unlit(json!({ "pbrMetallicRoughness": { "baseColorFactor": colour }, "alphaMode": "BLEND" }))
    };
    // Thirty smoked panes, in no order, before a white one that is solid.
    let panes = Part::join((0..30).map(|nth| card(0.01 + f64::from(nth * 7 % 30) / 100.0)));
    Gltf::new(&[&[panes, card(0.0).of(1)]], &[glass([0.0, 0.0, 0.0, 0.04]), glass([1.0; 4])]).write(&folder);
    let expected = 255.0 * (1.055 * 0.96_f64.powi(30).powf(1.0 / 2.4) - 0.055);
    for tuning in ["software", "gpu"] {
        let view = format!("model.gltf --eye 0,0,5 --target 0,0,0 --ortho 2.5 {FULL} --set device.tuning={tuning}");
        let found = Drawn::of(&folder, &view).picture[(110, 60)];
        assert!(
            found.0.iter().all(|&channel| (f64::from(channel) - expected).abs() < 4.0),
            "{found:?}, not {expected}"
        );
    }
}
