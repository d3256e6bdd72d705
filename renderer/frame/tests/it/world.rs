//! Instances: their rules, their changes, and a world a billion units wide.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::{DQuat, DVec3};
use vgeo_scene::{Camera, Grid, VisibilityCallback, World};

use crate::cut::TRAVERSALS;
use crate::models::{BALL, PEBBLE, WALL};
use crate::rays::{Eye, agreement};
use crate::rig::{COARSEST, Rig, covered, differing, from};

#[test]
fn a_scene_at_1e9_has_the_picture_of_the_origin_and_plain_rounding_has_not() {
    let mut rig = Rig::new();
    let id = rig.add(&PEBBLE.container, |object| object.grid = Grid { count: [3, 2, 2], spacing: DVec3::splat(2.25) });
    let mut picture = |place: DVec3, step: f64, round: fn(DVec3) -> DVec3| {
        rig.world.set_transform(id, round(place), DQuat::IDENTITY, DVec3::ONE).unwrap();
        rig.look(Camera::looking_at(round(place + DVec3::new(step / 1024.0, 1.5, 40.0)), round(place)))
            .settle()
            .picture()
    };
    for step in [0.0, 1.0, 2.0] {
        let home = picture(DVec3::ZERO, step, |exact| exact);
        for place in [DVec3::splat(1e9) + 0.375, DVec3::splat(-1e9) + 7.5] {
            assert_eq!(differing(&picture(place, step, |exact| exact), &home), 0);
            assert!(differing(&picture(place, step, |exact| exact.as_vec3().as_dvec3()), &home) > 200);
        }
    }
}

#[test]
fn only_what_changed_is_uploaded() {
    let mut rig = Rig::new();
    rig.add(&WALL.container, |object| object.grid = Grid { count: [20; 3], spacing: DVec3::splat(5.0) });
    let moved = rig.add(&PEBBLE.container, |_| {});
    assert_eq!(rig.settle().counters().instances_uploaded, 8001);
    assert_eq!(rig.look(from([1.0, 0.0, 3.0])).frame().counters().instances_uploaded, 8001);
    rig.edit(moved, |object| object.position.x = 1e5);
    assert_eq!(rig.frame().counters().instances_uploaded, 8002);
}

#[test]
fn models_come_and_go_while_frames_are_in_flight() {
    let mut rig = Rig::new();
    assert_eq!(covered(&rig.settle().depth()), 0);
    for (round, made) in [&BALL, &PEBBLE, &WALL, &BALL, &PEBBLE].into_iter().enumerate() {
        let id = rig.set(TRAVERSALS[round % 3]).set("lod.threshold=0").add(&made.container, |_| {});
        let traced = Eye::new(&rig.view.options.camera, [256, 160]).trace(&made.triangles, false);
        assert!(agreement(&rig.settle().depth(), &traced, 2e-3) > 0.995, "round {round}");
        (0..2).for_each(|_| rig.renderer.render(&mut rig.world, &mut [&mut rig.view]).unwrap());
        let model = rig.world.remove(id).unwrap().model.unwrap();
        rig.world.remove_model(model);
        if round == 3 {
            rig.world = World::new();
        }
    }
    assert_eq!((covered(&rig.settle().depth()), rig.counters().pages_resident), (0, 0));
}

#[test]
fn distances_cull_with_hysteresis() {
    let mut rig = Rig::new();
    rig.add(&WALL.container, |object| {
        (object.overrides.min_distance, object.overrides.max_distance) = (Some(2.0), Some(10.0))
    });
    rig.set("cull.hysteresis=0.1");
    let steps = [(10.5, 0), (9.9, 1), (10.5, 1), (11.1, 0), (10.5, 0), (2.1, 1), (1.9, 1), (1.7, 0), (1.9, 0)];
    for (range, drawn) in steps {
        let counters = rig.look(from([0.0, 0.0, range])).frame().counters();
        assert_eq!((counters.instances_drawn, counters.culled_distance), (drawn, 1 - drawn), "at {range}");
    }
    assert_eq!(rig.set("cull.distance=off").frame().counters().instances_drawn, 1);
}

#[test]
fn masks_callbacks_and_overrides_decide_what_is_seen() {
    let (mut rig, allowed) = (Rig::new(), Arc::new(AtomicBool::new(true)));
    let ids = [1, 2, 4].map(|category| {
        rig.add(&WALL.container, |object| {
            (object.category, object.position.x, object.scale) =
                (category, f64::from(category) / 2.0 - 1.0, DVec3::splat(0.2))
        })
    });
    rig.view.options.track_seen = true;
    let seen = |rig: &mut Rig| ids.map(|id| rig.frame().view.seen(id));
    assert_eq!(seen(&mut rig), [true; 3]);
    rig.view.options.category_mask = 5;
    assert_eq!((seen(&mut rig), rig.counters().instances_masked), ([true, false, true], 1));

    let asked = allowed.clone();
    rig.edit(ids[0], |object| {
        object.overrides.visible_if = Some(VisibilityCallback::new(move |_, _, _| asked.load(Ordering::Relaxed)))
    });
    rig.edit(ids[1], |object| object.overrides.always_visible = Some(true));
    assert_eq!(seen(&mut rig), [true; 3]);
    allowed.store(false, Ordering::Relaxed);
    assert_eq!(seen(&mut rig), [false, true, true]);

    rig.look(Camera::looking_at(DVec3::Z, DVec3::Z * 2.0));
    assert_eq!(seen(&mut rig), [false; 3]);
    rig.edit(ids[2], |object| object.overrides.culling = Some(false));
    assert_eq!(seen(&mut rig), [false, false, true]);
}

#[test]
fn streaming_overrides_stop_and_keep_pages() {
    let mut rig = Rig::new();
    let id = rig.add(&BALL.container, |object| object.overrides.streaming = Some(false));
    let roots = u64::from(BALL.container.root_pages());
    assert_eq!(rig.set("lod.threshold=0 stream.grace=0").settle().counters().pages_resident, roots);
    rig.edit(id, |object| (object.overrides.streaming, object.overrides.never_unload) = (None, Some(true)));
    let loaded = rig.settle().counters().pages_resident;
    assert!(loaded > roots);
    assert_eq!(rig.set(COARSEST).settle().frame().counters().pages_resident, loaded);
    rig.edit(id, |object| object.overrides.never_unload = None);
    assert_eq!(rig.settle().frame().counters().pages_resident, roots);
}
