//! The cut, against the reference cut and against decoded vertices.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::{DQuat, DVec3};
use vgeo_scene::{Camera, Grid, Projection, reference_cut};

use crate::models::{BALL, PEBBLE, WALL};
use crate::rays::Eye;
use crate::rig::{Decoded, Rig, any_camera, any_turn, covered, from, in_cube};

pub const TRAVERSALS: [&str; 3] = ["cut.traversal=bvh", "cut.traversal=descent", "cut.traversal=frontier"];

pub fn assert_is_reference(rig: &mut Rig, what: &str) -> usize {
    let (resident, options) = (rig.resident(), &rig.view.options);
    let mut settings = options.settings;
    settings.lod_threshold = rig.view.report().threshold_used;
    let expected = reference_cut(&rig.world, &options.camera, options.size, &settings, |model, page| {
        resident.contains(&(model, page))
    });
    let expected: BTreeSet<_> =
        expected.unwrap().iter().map(|cut| (cut.instance, cut.page, cut.cluster, cut.clamped)).collect();
    let drawn: Vec<_> = rig.cut().iter().map(|cut| (cut.instance, cut.page, cut.cluster, cut.clamped)).collect();
    assert_eq!(rig.counters().clusters_drawn, drawn.len() as u64);
    assert_eq!(rig.counters().clamped, drawn.iter().filter(|cut| cut.3).count() as u64);
    let (count, drawn) = (drawn.len(), BTreeSet::from_iter(drawn));
    assert_eq!(count, drawn.len(), "{what}: a cluster is drawn twice");
    let (extra, missing): (Vec<_>, Vec<_>) =
        (drawn.difference(&expected).collect(), expected.difference(&drawn).collect());
    assert!(extra.is_empty() && missing.is_empty(), "{what}: of {count}, extra {extra:?}, missing {missing:?}");
    count
}

fn three_objects(rng: &mut Rng) -> Rig {
    let mut rig = Rig::with(&BALL.container);
    for made in [&BALL, &PEBBLE] {
        let (position, rotation, scale) =
            (in_cube(rng) * 2.0, any_turn(rng), in_cube(rng).map(|side| side + side.signum() * 0.2));
        rig.add(&made.container, |object| {
            (object.position, object.rotation, object.scale) = (position, rotation, scale)
        });
    }
    rig.set("cull.occlusion=off cull.backface=off");
    rig
}

fn compare_traversals(rig: &mut Rig, rng: &mut Rng) -> (usize, u64) {
    let (mut clusters, mut clamped) = (0, 0);
    for traversal in TRAVERSALS {
        for case in 0..30 {
            let threshold = [0.0, 0.2, 0.5, 1.0, 3.0, 30.0][rng.usize(..6)];
            let (metric, culls) = (["appearance", "distance"][case % 2], ["on", "on", "off"][case % 3]);
            rig.set(&format!("{traversal} lod.threshold={threshold} lod.metric={metric} cull.enabled={culls}"));
            rig.look(any_camera(rng, 1.6)).frame();
            assert_eq!((rig.counters().queue_remaining, rig.counters().rescues), (0, 0));
            clusters += assert_is_reference(rig, &format!("{traversal} case {case}"));
            clamped += rig.counters().clamped;
        }
    }
    (clusters, clamped)
}

#[test]
fn every_traversal_selects_the_reference_cut() {
    let mut rng = Rng::with_seed(1);
    let mut rig = three_objects(&mut rng);
    let (clusters, clamped) = compare_traversals(rig.pin_all(), &mut rng);
    assert!(clusters > 10_000 && clamped == 0, "{clusters} {clamped}");
}

#[test]
fn starved_traversals_select_the_reference_cut() {
    let mut rng = Rng::with_seed(2);
    let mut rig = three_objects(&mut rng);
    rig.look(Camera::looking_at(DVec3::new(0.0, 0.0, 1.3), DVec3::ZERO)).settle().renderer.freeze_streaming(true);
    let (clusters, clamped) = compare_traversals(&mut rig, &mut rng);
    assert!(clusters > 5_000 && clamped > 500, "{clusters} {clamped}");
}

#[test]
fn no_culled_cluster_has_a_vertex_in_view() {
    let (mut rng, decoded) = (Rng::with_seed(3), Decoded::new(&BALL.container));
    let mut rig = Rig::new();
    let id = rig.add(&BALL.container, |_| {});
    rig.set("cull.occlusion=off cull.backface=off lod.threshold=0.3").pin_all();
    let mut removed = [0; 3];
    for case in 0..45 {
        rig.world
            .set_transform(id, in_cube(&mut rng) * 0.3, any_turn(&mut rng), 1.0 + in_cube(&mut rng) * 0.6)
            .unwrap();
        let (camera, world_from_mesh) =
            (any_camera(&mut rng, 1.2), rig.world.object(id).unwrap().world_from_model(0.0));
        let all = rig.look(camera).set(TRAVERSALS[case / 3 % 3]).set("cull.enabled=off").frame().cut();
        decoded.assert_closed(&all, BALL.volume());
        rig.set("cull.enabled=on")
            .set(["cull.sphere=on cull.box=on", "cull.box=off", "cull.sphere=off cull.box=on"][case % 3]);
        let (kept, eye) = (rig.frame().cut(), Eye::new(&camera, rig.view.options.size));
        assert!(kept.iter().all(|cluster| all.binary_search(cluster).is_ok()));
        let origin = BALL.container.placements()[0].world_from_mesh.translation;
        for culled in all.iter().filter(|cluster| kept.binary_search(cluster).is_err()) {
            let geometry = &decoded.0[&(culled.page, culled.cluster)];
            let mut vertices = (0..geometry.positions.len()).map(|nth| geometry.position(nth).as_dvec3() + origin);
            assert!(!vertices.any(|vertex| eye.sees(world_from_mesh.transform_point3(vertex))), "case {case}");
            removed[case % 3] += 1;
        }
    }
    assert!(removed.iter().all(|&count| count > 200), "{removed:?}");
}

#[test]
fn a_camera_on_the_surface_gets_the_finest_level() {
    let mut rig = Rig::with(&BALL.container);
    let touched = BALL.triangles[5000][0];
    for traversal in TRAVERSALS {
        rig.set(traversal).set("lod.threshold=8").look(Camera::looking_at(touched * 1.001, DVec3::ZERO)).settle();
        let pick = rig.renderer.pick(&rig.view, [128, 80]).unwrap().unwrap();
        let page = BALL.container.read_page(pick.cluster.page).unwrap();
        assert_eq!(page.child_of(&page.clusters()[usize::from(pick.cluster.cluster)]), None);
        assert!(pick.position.distance(touched) < 5e-4);
        assert_eq!(covered(&rig.depth()), 256 * 160);
    }
}

#[test]
fn orthographic_detail_follows_the_zoom_and_not_the_distance() {
    let mut rig = Rig::with(&BALL.container);
    rig.set("cull.enabled=off");
    let mut cut = |range, height| {
        rig.look(Camera { projection: Projection::Orthographic { height }, ..from([0.0, 0.0, range]) }).settle().cut()
    };
    assert_eq!(cut(3.0, 2.5), cut(3000.0, 2.5));
    assert!(cut(3.0, 0.5).len() > 2 * cut(3.0, 2.5).len());
}

#[test]
fn scale_does_not_change_the_error_in_pixels() {
    let mut rig = Rig::new();
    let id = rig.add(&BALL.container, |_| {});
    rig.set("cull.enabled=off");
    let mut triangles = |scale: DVec3| {
        rig.world.set_transform(id, DVec3::ZERO, DQuat::IDENTITY, scale).unwrap();
        rig.look(from([0.0, 0.0, 4.0 * scale.max_element()])).settle().counters().triangles_drawn as f64
    };
    let plain = triangles(DVec3::ONE);
    for scale in [DVec3::splat(0.01), DVec3::splat(100.0), DVec3::new(100.0, 60.0, 100.0)] {
        assert!((triangles(scale) / plain - 1.0).abs() < 0.1, "{scale}");
    }
}

#[test]
fn too_few_steps_give_a_coarser_whole_cut() {
    let decoded = Decoded::new(&BALL.container);
    let mut rig = Rig::with(&BALL.container);
    rig.set("cull.enabled=off lod.threshold=0 cut.traversal=descent").settle();
    let finest = rig.counters();
    assert_eq!((finest.triangles_drawn, finest.queue_remaining), (BALL.triangles.len() as u64, 0));
    rig.set("cut.steps=1").settle();
    assert!(rig.counters().queue_remaining > 0 && rig.counters().triangles_drawn < finest.triangles_drawn);
    assert!(rig.view.report().threshold_used > 0.0 && rig.view.report().warnings()[0].contains("cut.steps"));
    decoded.assert_closed(&rig.cut(), BALL.volume());
}

#[test]
fn an_overflow_is_redrawn_coarser_in_its_frame_and_then_the_lists_grow() {
    let decoded = Decoded::new(&BALL.container);
    for traversal in TRAVERSALS {
        let mut rig = Rig::with(&BALL.container);
        rig.set(traversal).set("cull.enabled=off cut.list_size=64 lod.threshold=1000").pin_all();
        rig.set("lod.threshold=0").frame();
        assert!(rig.counters().rescues > 0 && rig.view.report().threshold_used > 0.0, "{traversal}");
        let mut least = usize::MAX;
        while !rig.view.report().settled {
            decoded.assert_closed(&rig.cut(), BALL.volume());
            least = least.min(covered(&rig.depth()));
            rig.frame();
        }
        assert!(least * 100 > covered(&rig.depth()) * 90, "{traversal}: only {least} pixels were covered");
        assert_eq!(rig.counters().triangles_drawn, BALL.triangles.len() as u64);

        let limited = rig.set("cut.list_limit=256").settle().cut();
        decoded.assert_closed(&limited, BALL.volume());
        assert!(rig.view.report().warnings()[0].contains("cut.list_limit") && rig.counters().rescues == 0);
        assert!((0..5).all(|_| rig.frame().cut() == limited), "it flickers");
        assert_eq!(rig.set("cut.list_limit=100000").settle().view.report().threshold_used, 0.0);
    }
}

#[test]
fn a_million_clusters_take_more_than_65535_workgroups() {
    let mut rig = Rig::new();
    rig.add(&WALL.container, |object| object.grid = Grid { count: [1100, 1000, 1], spacing: DVec3::splat(2.0) });
    rig.look(Camera { projection: Projection::Orthographic { height: 2000.0 }, ..from([0.0, 0.0, 10.0]) });
    rig.view.options.size = [550, 500];
    rig.set("cull.occlusion=off raster.mode=compute far.enabled=off").frame();
    assert_eq!((rig.counters().clusters_drawn, rig.counters().rescues), (1_100_000, 0));
    assert_eq!(covered(&rig.depth()), 550 * 500);
    // Their impostors leave no gap in the wall either.
    assert_eq!(
        (covered(&rig.set("far.enabled=on").frame().depth()), rig.counters().instances_far),
        (550 * 500, 1_100_000)
    );
}
