//! `audit`, on sound containers and on ones with planted faults.

use glam::DVec3;

use crate::mesh::Mesh;
use crate::model::{Drawn, FULL, Gltf, Part, RED, WHITE, paint};
use crate::planted::{plant, scale_errors, shrink};
use crate::support::{CLOSE, Folder, WHOLE, number};

#[test]
fn the_true_error_is_what_brute_force_finds() {
    let (folder, source) = (Folder::new(), Mesh::torus(150, 60));
    folder.write("torus.ply", source.ply());
    folder.write("scene.toml", "[[object]]\nsource = 'torus.ply'\nscale = [-1, 1.5, 0.8]");
    let view = "scene.toml --eye 0.4,1.6,3 --target 0,0,0 --size 96x60 --set lod.threshold=2 --set lod.off_axis=off";
    let audit = folder.json(&format!("audit {view} -o audit"));
    assert!(audit["passed"] == true && audit["wrongly_culled_pixels"] == 0);
    assert_eq!(folder.list("audit"), ["audit.json", "difference.png", "error.png", "picture.png", "source.png"]);

    folder.json(&format!("export {view} --set cull.enabled=off -o cut.ply"));
    let (cut, source) = (Mesh::from_ply(&folder.read("cut.ply")), source.mapped(|at| at * DVec3::new(-1.0, 1.5, 0.8)));
    let (eye, focal) = (DVec3::new(0.4, 1.6, 3.0), 30.0 / 25_f64.to_radians().tan());
    let (forward, mut errors) = (-eye.normalize(), Vec::new());
    let right = forward.cross(DVec3::Y).normalize();
    for (from, to) in [(&cut, &source), (&source, &cut)] {
        for (at, &depth) in from.trace(eye, DVec3::ZERO, [96, 60]).iter().enumerate().filter(|(_, depth)| **depth > 0.0)
        {
            let across = right * ((at % 96) as f64 - 47.5) + forward.cross(right) * ((at / 96) as f64 - 29.5);
            let point = eye + (forward + across / focal) * f64::from(depth);
            errors.push(to.distance(point) * focal / point.distance(eye));
        }
    }
    errors.sort_by(f64::total_cmp);
    for (key, share) in [("median", 0.5), ("p99", 0.99), ("max", 1.0)] {
        let (found, expected) = (number(&audit["error_px"][key]), errors[((errors.len() - 1) as f64 * share) as usize]);
        assert!(expected > 0.01 && (found / expected - 1.0).abs() < 0.03, "{key}: {found}, not {expected}");
    }
}

#[test]
fn a_sound_container_keeps_its_distance_bound_and_has_no_error_at_threshold_0() {
    let folder = Folder::with_ring();
    for view in [WHOLE, CLOSE, "--ortho 3 --size 160x100 --section 0,0,0:0,0,-1"] {
        let audit = folder.json(&format!("audit ring.vgeo {view} --set lod.metric=distance"));
        assert!((0.1..=1.0).contains(&number(&audit["error_px"]["max"])), "{audit}");
    }
    let audit = folder.json(&format!("audit ring.vgeo {WHOLE} --set lod.threshold=0"));
    assert!(number(&audit["error_px"]["max"]) < 1e-6 && number(&audit["error_px"]["samples"]) > 20_000.0);
}

#[test]
fn a_picture_that_is_off_fails_though_its_surface_is_in_place() {
    let folder = Folder::new();
    let is_line = |u: f64, v: f64| (3.0 * u + 0.5 * (7.0 * v).sin()).rem_euclid(1.0) < 0.3;
    let wall = Part::sheet([150, 150], |u, v| DVec3::new(2.0 * u - 1.0, 2.0 * v - 1.0, 0.0));
    let wall = wall.with("COLOR_0", |u, v| if is_line(u, v) { RED } else { WHITE });
    Gltf::new(&[&[wall]], &[paint([1.0; 3])]).write(&folder);
    let view = "model.gltf --eye 0,0,3 --target 0,0,0";
    let sound = folder.json(&format!("audit {view} --size 240x160"));
    assert!(sound["passed"] == true && number(&sound["picture"]["off_share"]) < 0.02, "{sound}");

    // A flat wall is within any distance of its coarsest level, which has lost the lines.
    let blind = format!("{view} --set lod.metric=distance");
    let audit =
        folder.run(&format!("audit {blind} --size 240x160 --max-off-share 0.04 --json")).failed(1, &["off"]).json();
    let off = Drawn::of(&folder, &format!("{view} {FULL}")).off(&Drawn::of(&folder, &blind), 16);
    assert!(off > 0.1 && (number(&audit["picture"]["off_share"]) / off - 1.0).abs() < 0.2, "{off}: {audit}");
    assert!(number(&audit["picture"]["flip_covered"]) > 3.0 * number(&sound["picture"]["flip_covered"]));
    assert!(number(&audit["error_px"]["max"]) < 1.0);
}

#[test]
fn sound_wires_pass_though_every_pixel_is_on_an_outline() {
    let folder = Folder::new();
    let wire = |nth: u32| {
        let (around, height) = (|u: f64| u * std::f64::consts::TAU, 0.2 * f64::from(nth) - 3.0);
        Part::sheet([6, 80], move |u, v| {
            DVec3::new(
                16.0 * v - 8.0,
                height + 2.0 * (v - 0.5).powi(2) + 0.006 * around(u).cos(),
                0.006 * around(u).sin(),
            )
        })
    };
    folder.write("wires.ply", Part::join((0..30).map(wire)).ply());
    let audit = folder.json("audit wires.ply --eye 3,2,16 --target 0,0,0 --size 240x160");
    assert!(audit["passed"] == true && number(&audit["picture"]["off_share"]) > 0.04, "{audit}");
}

#[test]
fn each_planted_bound_is_found_and_laid_to_its_cull() {
    let folder = Folder::with_ring();
    Mesh::ring().write_gltf(&folder, "sided");
    folder.json("build sided.gltf -o sided.vgeo");
    assert_eq!(folder.json(&format!("audit sided.vgeo {CLOSE}"))["wrongly_culled_pixels"], 0);
    plant(&folder, ["ring.vgeo", "box.vgeo"], |_| {}, |node| shrink(&mut node.aabb));
    plant(&folder, ["ring.vgeo", "sphere.vgeo"], |cluster| cluster.self_sphere.radius *= 0.05, |_| {});
    plant(&folder, ["sided.vgeo", "backface.vgeo"], |cluster| cluster.normal_cone = [0, 0, -127, 0], |_| {});
    for cull in ["box", "sphere", "backface"] {
        let ran = folder.run(&format!("audit {cull}.vgeo {CLOSE} --set cull.occlusion=off --json"));
        let audit = ran.failed(1, &["wrongly culled", &format!("cull.{cull}")]).json();
        assert_eq!(audit["at_fault"].as_object().unwrap().len(), 1, "{audit}");
        assert_eq!(audit["at_fault"][format!("cull.{cull}")], audit["wrongly_culled_pixels"]);
        assert!(audit["tightest_bound"]["broken"] != true, "{audit}");

        let depth = |setting: &str| folder.render(&format!("{cull}.vgeo {CLOSE} --set cull.occlusion=off {setting}")).1;
        let differing =
            depth("").iter().zip(depth("--set cull.enabled=off")).filter(|(one, other)| *one != other).count();
        assert_eq!(audit["wrongly_culled_pixels"], differing);
    }
    // Boxes that claim to lie at the middle of a large ring, where a small one covers them.
    plant(&folder, ["ring.vgeo", "inside.vgeo"], |_| {}, |node| node.aabb = Default::default());
    folder.write("two.toml", "object = [{ source = 'ring.vgeo' }, { source = 'inside.vgeo', scale = [0.5, 4, 0.5] }]");
    let ran = folder.run("audit two.toml --eye 0,0,3 --target 0,0,0 --size 320x200 --json");
    let audit = ran.failed(1, &["cull.occlusion"]).json();
    assert!(audit["tightest_bound"]["broken"] != true, "{audit}");
    assert_eq!(audit["at_fault"].as_object().unwrap().len(), 1, "{audit}");
}

#[test]
fn an_error_of_half_the_true_one_is_found_and_laid_to_its_cluster() {
    let folder = Folder::with_ring();
    let share = |bound: &serde_json::Value| number(&bound["measured"]) / number(&bound["promised"]);
    // A stored bound has room to spare, so it is first made as tight as this view allows, and then halved.
    let sound = folder.json(&format!("audit ring.vgeo {WHOLE} --set lod.metric=distance --set lod.threshold=4"));
    let by = share(&sound["tightest_bound"]) / 2.0;
    scale_errors(&folder, ["ring.vgeo", "halved.vgeo"], by as f32);
    let view = format!("halved.vgeo {WHOLE} --set lod.metric=distance --set lod.threshold={}", 4.0 * by);
    let ran = folder.run(&format!("audit {view} --json"));
    let audit = ran.failed(1, &["a stored error is too small", "self_distance"]).json();
    let broken = &audit["tightest_bound"];
    assert!(audit["wrongly_culled_pixels"] == 0 && (share(broken) - 2.0).abs() < 0.1, "{audit}");
    scale_errors(&folder, ["ring.vgeo", "tiny.vgeo"], 0.05);
    let over = format!("audit tiny.vgeo {WHOLE} --set lod.threshold=0.2");
    folder.run(&format!("{over} --set lod.metric=distance")).failed(1, &["lod.metric=distance are too small"]);
    assert_eq!(folder.run(&format!("{over} --json")).json()["within_threshold"], false);
    let named = format!("{},{},{}", broken["instance"], broken["page"], broken["cluster"]);
    assert_eq!(folder.json(&format!("explain {view} --cluster {named}"))["drawn"], true);
}

#[test]
fn what_a_distance_removes_is_counted_apart() {
    let audit = Folder::with_yard().json("audit yard.toml --camera front --size 320x200");
    assert!(audit["wrongly_culled_pixels"] == 0 && number(&audit["lossy_pixels"]) > 300.0, "{audit}");
}

#[test]
fn a_view_that_fits_only_when_culled_does_not_pass() {
    let ran = Folder::with_ring()
        .run(&format!("audit ring.vgeo {CLOSE} --set lod.threshold=0 --fov 5 --set stream.slots=16 --json"));
    let audit = ran.failed(1, &["cannot be drawn at one threshold"]).json();
    assert!(audit["passed"] == false && audit["wrongly_culled_pixels"].is_null());
}

#[test]
fn an_empty_picture_does_not_pass() {
    let ran = Folder::with_ring().run("audit ring.vgeo --eye 5,0,0 --target 9,0,0 --size 64x64 --json");
    assert_eq!(ran.failed(1, &["nothing to audit", "no surface is in view"]).json()["passed"], false);
}

#[test]
fn a_pass_at_a_threshold_that_pressure_raised_says_so() {
    let folder = Folder::with_ring();
    let call = format!("audit ring.vgeo {WHOLE} --set lod.threshold=0 --set stream.slots=8 --set cull.enabled=off");
    let (audit, ran) = (folder.json(&call), folder.run(&call));
    assert!(audit["threshold_raised"] == true && number(&audit["threshold_used"]) > 0.0, "{audit}");
    assert!(ran.out.contains("only at the raised threshold") && ran.err.contains("from the 0 px"), "{}", ran.out);
    assert_eq!(folder.json(&format!("audit ring.vgeo {WHOLE}"))["threshold_raised"], false);
}
