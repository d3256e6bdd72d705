//! No cull changes the depth buffer. The oracle is a second view of the same frame with every cull off.

use fastrand::Rng;
use glam::{DQuat, DVec3};
use vgeo_frame::View;
use vgeo_scene::{Camera, Grid, ObjectId};

use crate::cut::TRAVERSALS;
use crate::models::{BALL, PEBBLE, WALL};
use crate::rig::{Rig, any_camera, any_turn, differing, from, in_cube, set};

struct Pair {
    rig: Rig,
    plain: View,
    occluded: u64,
    late: u64,
    pixels: usize,
}

impl Pair {
    fn new(mut rig: Rig) -> Self {
        let plain = View::new(rig.set("cull.backface=off").view.options.clone());
        Self { rig, plain, occluded: 0, late: 0, pixels: 0 }
    }

    /// Draws one frame, and counts the pixels that differ.
    fn frame(&mut self) -> usize {
        self.plain.options = self.rig.view.options.clone();
        self.plain.options.streams = false;
        set(&mut self.plain.options, "cull.enabled=off");
        self.rig.frame_with(&mut self.plain);
        assert_eq!(self.rig.view.report().threshold_used, self.plain.report().threshold_used);
        self.occluded += self.rig.counters().culled_occlusion;
        self.late += self.rig.counters().drawn_late;
        let depth = self.rig.depth();
        self.pixels += depth.len();
        differing(&depth, &self.rig.renderer.read_depth(&self.plain).unwrap())
    }
}

fn crowd(rng: &mut Rng) -> (Pair, Vec<ObjectId>) {
    let mut rig = Rig::new();
    let ids = (0..14).map(|nth| {
        let (position, rotation, scale) =
            (in_cube(rng) * 2.0, any_turn(rng), in_cube(rng).map(|side| side * 0.7 + side.signum() * 0.4));
        rig.add(&[&BALL, &PEBBLE, &WALL][nth % 3].container, |object| {
            (object.position, object.rotation, object.scale) = (position, rotation, scale)
        })
    });
    let ids = ids.collect();
    (Pair::new(rig), ids)
}

#[test]
fn random_scenes_cameras_and_sizes_lose_no_pixel() {
    for (seed, traversal) in (10..).zip(TRAVERSALS) {
        let mut rng = Rng::with_seed(seed);
        let (mut pair, _) = crowd(&mut rng);
        for case in 0..14 {
            let any_size = [rng.u32(1..300), rng.u32(1..300)];
            pair.rig.view.options.size = *[[1, 1], [333, 777], [1025, 513], [129, 65]].get(case).unwrap_or(&any_size);
            pair.rig
                .set(traversal)
                .set(["raster.mode=auto", "raster.mode=hardware"][case / 7])
                .look(any_camera(&mut rng, 3.0));
            for frame in 0..3 {
                assert_eq!(pair.frame(), 0, "{traversal} case {case} frame {frame}");
            }
        }
        assert!(pair.occluded > 500, "{}", pair.occluded);
    }
}

#[test]
fn no_frame_loses_a_pixel_while_the_camera_and_objects_move() {
    for (seed, traversal) in (20..).zip(TRAVERSALS) {
        let mut rng = Rng::with_seed(seed);
        let (mut pair, ids) = crowd(&mut rng);
        pair.rig.set(traversal);
        for frame in 0..40 {
            for &id in ids.iter().step_by(2) {
                pair.rig.edit(id, |object| {
                    (object.position, object.rotation) =
                        (object.position + in_cube(&mut rng) * 0.15, object.rotation * DQuat::from_rotation_x(0.1))
                });
            }
            let eye =
                DQuat::from_rotation_y(f64::from(frame) * 0.08) * DVec3::new(0.0, 0.5, 5.0 - f64::from(frame) * 0.11);
            pair.rig.look(if frame % 13 == 12 {
                any_camera(&mut rng, 3.0)
            } else {
                Camera::looking_at(eye, DVec3::ZERO)
            });
            assert_eq!(pair.frame(), 0, "{traversal} frame {frame}");
        }
        assert!(pair.occluded > 500 && pair.late > 100, "{} {}", pair.occluded, pair.late);
    }
}

#[test]
fn a_slit_of_one_pixel_is_seen_through_wherever_it_falls() {
    let mut rig = Rig::new();
    let walls = [(); 2].map(|()| rig.add(&WALL.container, |_| {}));
    let behind = rig.add(&WALL.container, |_| {});
    rig.look(Camera { projection: vgeo_scene::Projection::Orthographic { height: 160.0 }, ..from([0.0, 0.0, 10.0]) });
    let mut pair = Pair::new(rig);
    // A unit is a pixel. The box behind spans 2ⁿ + 1 pixels, and only its last column shows.
    for (span, left) in [3.0, 5.0, 9.0, 17.0, 33.0, 65.0]
        .into_iter()
        .flat_map(|span| [-64.0, -33.0, -1.0, 7.0].map(|left| (span, left)))
    {
        let slit = left + span - 1.0;
        for (id, centre) in walls.into_iter().zip([slit - 500.0, slit + 501.0]) {
            pair.rig.world.set_transform(id, DVec3::X * centre, DQuat::IDENTITY, DVec3::splat(500.0)).unwrap();
        }
        pair.rig
            .world
            .set_transform(behind, DVec3::new(left + span / 2.0, 0.0, -5.0), DQuat::IDENTITY, DVec3::splat(span / 2.0))
            .unwrap();
        assert_eq!([pair.frame(), pair.frame()], [0, 0], "{span} from {left}");
        assert_eq!(pair.rig.counters().instances_drawn, 3);
    }
}

#[test]
fn a_box_across_the_near_plane_is_kept_though_all_its_corners_are_hidden_or_behind_the_eye() {
    let mut rig = Rig::new();
    rig.add(&WALL.container, |wall| wall.scale = DVec3::splat(50.0));
    rig.add(&WALL.container, |floor| {
        (floor.position.y, floor.rotation, floor.scale) = (-0.2, DQuat::from_rotation_x(1.57), DVec3::splat(20.0))
    });
    let mut pair = Pair::new(rig);
    for _ in 0..3 {
        assert_eq!((pair.frame(), pair.rig.counters().instances_drawn), (0, 2));
    }
    assert!(pair.rig.depth()[256 * 159] < 1.0);
}

#[test]
fn what_a_moving_occluder_uncovers_is_drawn_in_that_frame() {
    let mut rig = Rig::with(&PEBBLE.container);
    let wall = rig.add(&WALL.container, |object| (object.position, object.scale) = (DVec3::Z * 1.5, DVec3::splat(3.0)));
    let mut pair = Pair::new(rig);
    assert_eq!([pair.frame(), pair.frame(), pair.frame()], [0; 3]);
    assert_eq!((pair.rig.counters().instances_occluded, pair.rig.counters().instances_drawn), (1, 1));
    pair.rig.edit(wall, |object| object.position.x = 20.0);
    assert_eq!(pair.frame(), 0);
    assert!(pair.rig.counters().drawn_late > 0 && pair.rig.counters().drawn_late == pair.rig.counters().clusters_drawn);
}

#[test]
fn hidden_geometry_needs_no_pages() {
    for traversal in TRAVERSALS {
        let mut rig = Rig::new();
        rig.add(&WALL.container, |object| (object.position, object.scale) = (DVec3::Z * 1.5, DVec3::splat(3.0)));
        rig.set(traversal).set("lod.threshold=0").settle().add(&BALL.container, |_| {});
        let roots = u64::from(WALL.container.root_pages() + BALL.container.root_pages());
        assert_eq!(rig.settle().counters().pages_fetched, roots, "{traversal}");
    }
}

#[test]
fn back_face_culling_changes_under_one_pixel_in_100_000() {
    let (mut rng, mut rig) = (Rng::with_seed(30), Rig::new());
    rig.add(&BALL.container, |object| {
        (object.scale, object.grid) = (DVec3::new(1.0, -0.5, 0.8), Grid { count: [2; 3], spacing: DVec3::splat(2.5) })
    });
    let mut pair = Pair::new(rig);
    pair.rig.set("cull.backface=on cull.occlusion=off lod.threshold=0.3").view.options.size = [400, 300];
    let (mut changed, mut culled) = (0, 0);
    for _ in 0..20 {
        pair.rig.look(any_camera(&mut rng, 3.0));
        changed += pair.frame();
        culled += pair.rig.counters().culled_backface;
    }
    assert!(changed * 100_000 < pair.pixels && culled > 1000, "{changed} of {}, {culled}", pair.pixels);
}
