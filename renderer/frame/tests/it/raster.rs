//! Both rasterisers, against the ray tracer and against each other.

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3};
use vgeo_container::Material;
use vgeo_frame::{RenderError, Section};
use vgeo_scene::{Camera, Mode};

use crate::models::{BALL, Made, PEBBLE, WALL, sheet};
use crate::rays::{Eye, agreement};
use crate::rig::{Rig, any_camera, covered, differing, from};

/// A rig for each tuning's compute rasteriser, the pipeline, and the indexed draws of a device without 64-bit atomics.
pub fn each_rasteriser(mut test: impl FnMut(&mut Rig, &str)) {
    for (name, without_atomics_64) in [
        ("raster.mode=compute", false),
        ("device.tuning=gpu raster.mode=compute", false),
        ("device.tuning=gpu raster.mode=hardware", false),
        ("raster.mesh_shaders=off", true),
    ] {
        test(Rig::on(|options| options.without_atomics_64 = without_atomics_64).set(name), name);
    }
}

#[test]
fn depth_matches_the_ray_tracer() {
    each_rasteriser(|rig, name| {
        let mut rng = Rng::with_seed(4);
        rig.add(&BALL.container, |_| {});
        // SwiftShader snaps vertices to a sixteenth of a pixel, where others have 256 steps.
        let (tolerance, least) =
            if rig.gpu.info().name.contains("SwiftShader") { (16.0 * 2e-3, 0.99) } else { (2e-3, 0.997) };
        for case in 0..6 {
            let camera = Camera { target: DVec3::ZERO, ..any_camera(&mut rng, 2.2) };
            let drawn = rig.set("lod.threshold=0").look(camera).settle().depth();
            let part = agreement(&drawn, &Eye::new(&camera, [256, 160]).trace(&BALL.triangles, true), tolerance);
            assert!(part >= least, "{name} case {case}: {part}");
            assert_eq!(rig.counters().clusters_compute > 0, name.ends_with("compute") && rig.gpu.info().atomics_64);
        }
    });
}

#[test]
fn a_floor_across_the_near_plane_has_no_gap_where_the_rasterisers_meet() {
    let floor = Made::new(
        "floor",
        sheet(150, |at| DVec3::new(at.x * 20.0, 0.02 * (at.x * 90.0).sin() * (at.y * 70.0).cos(), at.y * -20.0)),
        Material::default(),
    );
    let mut rig = Rig::with(&floor.container);
    rig.view.options.size = [501, 333];
    for turn in 0..5 {
        let eye = DVec3::new(0.3, 0.1 + 0.1 * f64::from(turn), 0.2);
        let camera = Camera::looking_at(eye, eye + DQuat::from_rotation_y(turn.into()) * DVec3::new(0.0, -0.25, 1.0));
        let mixed = rig.set("lod.threshold=0 raster.mode=compute").look(camera).settle().depth();
        assert!(rig.counters().clusters_compute > 0 && rig.counters().clusters_hardware > 0);
        let traced = Eye::new(&camera, [501, 333]).trace(&floor.triangles, false);
        assert!(agreement(&mixed, &traced, 0.05) > 0.995);
        let coverage = |depth: &[f32]| depth.iter().map(|&depth| depth > 0.0).collect::<Vec<_>>();
        assert!(coverage(&mixed[501 * 120..]).iter().all(|&is_covered| is_covered), "turn {turn}");
        assert_eq!(differing(&coverage(&mixed), &coverage(&rig.set("raster.mode=hardware").settle().depth())), 0);
    }
}

#[test]
fn a_triangle_that_fills_the_screen_is_drawn() {
    each_rasteriser(|rig, name| {
        rig.add(&WALL.container, |object| object.scale = DVec3::splat(1000.0));
        let depth = rig.settle().depth();
        assert!(depth.iter().all(|depth| (depth - 3.0).abs() < 1e-3), "{name}");
    });
}

#[test]
fn coincident_faces_have_the_same_winner_on_every_run() {
    each_rasteriser(|rig, name| {
        (0..5).for_each(|_| _ = rig.add(&PEBBLE.container, |_| {}));
        rig.view.options.mode = Mode::Instances;
        let five = rig.settle().picture();
        assert!((0..4).all(|_| rig.frame().picture() == five), "{name}");
        let later: Vec<_> = rig.world.objects().map(|(id, _)| id).skip(1).collect();
        later.into_iter().for_each(|id| _ = rig.world.remove(id));
        assert_eq!(differing(&rig.settle().picture(), &five), 0, "{name}");
    });
}

#[test]
fn a_full_cluster_of_the_largest_triangles_is_drawn_whole_through_ties_and_sections() {
    let grid = Made::new("coarse-grid", sheet(8, |at| at.extend(0.0)), Material::default());
    let mut rig = Rig::with(&grid.container);
    rig.add(&grid.container, |_| {});
    (rig.view.options.size, rig.view.options.mode) = ([330, 330], Mode::Instances);
    rig.look(Camera { projection: vgeo_scene::Projection::Orthographic { height: 2.05 }, ..from([0.0, 0.0, 3.0]) });
    for sections in [0, 8] {
        rig.view.options.sections = vec![Section { point: DVec3::X * 0.99, normal: glam::Vec3::NEG_X }; sections];
        let piped = rig.set("lod.threshold=0 raster.mode=hardware").settle().picture();
        let computed = rig.set("raster.mode=compute").settle().picture();
        assert_eq!((rig.counters().clusters_compute, rig.counters().triangles_drawn), (2, 256));
        assert!(covered(&rig.depth()) >= 320 * 320);
        assert_eq!(differing(&computed, &piped), 0, "{sections} sections");
    }
}

#[test]
fn a_mirrored_uneven_one_sided_model_matches_the_ray_tracer_at_the_origin_and_at_1e9() {
    let (scale, rotation) = (DVec3::new(-1.4, 0.6, 1.0), DQuat::from_rotation_z(0.4));
    // Mirroring turns the corners round, and the outside is still the front.
    let mut triangles = BALL.moved(DAffine3::from_scale_rotation_translation(scale, rotation, DVec3::ZERO));
    triangles.iter_mut().for_each(|triangle| triangle.swap(0, 1));
    let camera = from([0.75, 1.0, 2.5]);
    let traced = Eye::new(&camera, [256, 160]).trace(&triangles, true);
    each_rasteriser(|rig, name| {
        let id = rig.add(&BALL.container, |_| {});
        for place in [DVec3::ZERO, DVec3::new(1e9, -1e9, 1e9) + 0.3] {
            rig.world.set_transform(id, place, rotation, scale).unwrap();
            let drawn = rig.set("lod.threshold=0").look(Camera::looking_at(camera.eye + place, place)).settle().depth();
            assert!(agreement(&drawn, &traced, 2e-3) >= 0.997, "{name} at {place}");
            assert!(rig.counters().culled_backface > 0);
        }
    });
}

#[test]
fn a_section_caps_a_solid_or_opens_it() {
    let kept: Vec<_> = PEBBLE
        .triangles
        .iter()
        .copied()
        .filter(|triangle| triangle.iter().map(|corner| corner.z).sum::<f64>() < 0.6)
        .collect();
    let traced = Eye::new(&from([0.0, 0.0, 3.0]), [256, 160]).trace(&kept, false);
    // The ball is nearly convex, so a ray that meets what is kept of its inside has passed through the cap.
    let capped: Vec<_> = traced.iter().map(|&depth| if depth > 0.0 { 2.8 } else { 0.0 }).collect();
    each_rasteriser(|rig, name| {
        let ball = rig.add(&PEBBLE.container, |_| {});
        rig.view.options.sections.push(Section { point: DVec3::Z * 0.2, normal: glam::Vec3::NEG_Z });
        assert!(agreement(&rig.set("lod.threshold=0 shade.caps=off").settle().depth(), &traced, 2e-3) > 0.97, "{name}");
        assert!(agreement(&rig.set("shade.caps=on").settle().depth(), &capped, 1e-4) > 0.95, "{name}");
        rig.edit(ball, |ball| ball.scale.x = -1.0);
        let mirrored: Vec<_> = rig.settle().depth().chunks(256).flat_map(|row| row.iter().rev().copied()).collect();
        assert!(agreement(&mirrored, &capped, 1e-4) > 0.95, "{name}, mirrored");
    });
}

#[test]
fn straight_up_and_down_are_views_like_any_other() {
    let mut rig = Rig::with(&PEBBLE.container);
    for height in [3.0, -3.0] {
        assert!((10_000..13_000).contains(&covered(&rig.look(from([0.0, height, 0.0])).settle().depth())));
    }
}

#[test]
fn a_view_that_cannot_be_drawn_is_refused_and_costs_nothing() {
    let mut rig = Rig::with(&BALL.container);
    let (good, resident) = (rig.settle().view.options.clone(), rig.resident());
    let mut refusal = |spoil: &dyn Fn(&mut vgeo_frame::ViewOptions)| {
        rig.view.options = good.clone();
        spoil(&mut rig.view.options);
        rig.renderer.render(&mut rig.world, &mut [&mut rig.view]).unwrap_err()
    };
    assert!(matches!(refusal(&|options| options.size = [0, 0]), RenderError::Size { .. }));
    assert!(matches!(refusal(&|options| options.size = [1 << 30, 1 << 30]), RenderError::Size { .. }));
    assert!(matches!(refusal(&|options| options.camera.eye = DVec3::ZERO), RenderError::Camera(_)));
    assert!(matches!(refusal(&|options| options.lod_camera = Some(from([f64::NAN; 3]))), RenderError::Camera(_)));
    assert!(matches!(refusal(&|options| options.settings.lod_threshold = f32::NAN), RenderError::Setting(_)));
    let flat = Section { point: DVec3::ZERO, normal: glam::Vec3::ZERO };
    assert!(matches!(refusal(&|options| options.sections = vec![flat]), RenderError::Sections));
    assert_eq!(rig.resident(), resident);
}
