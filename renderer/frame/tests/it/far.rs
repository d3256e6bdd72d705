//! Impostors, against the meshes that they stand for.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::{DQuat, DVec3};
use vgeo_container::{Alpha, Material};
use vgeo_frame::Section;
use vgeo_scene::{Camera, Grid, Mode, Projection};

use crate::models::{BALL, Made, PEBBLE, WALL, sheet, wall};
use crate::rig::{Rig, any_turn, covered, differing, from};

fn crowd(made: &Made, side: u32, spacing: f64, edit: impl FnOnce(&mut vgeo_scene::Object)) -> Rig {
    let mut rig = Rig::new();
    rig.add(&made.container, |object| {
        object.grid = Grid { count: [side, 1, side], spacing: DVec3::splat(spacing) };
        edit(object);
    });
    rig.set("shade.antialias=off");
    rig
}

/// The pixels covered, and their mean colour.
fn measure(rig: &mut Rig) -> (f64, DVec3) {
    let (depth, picture) = (rig.settle().depth(), rig.picture());
    let colours = picture.iter().zip(&depth).filter(|(_, depth)| **depth > 0.0);
    let sum: DVec3 = colours.map(|([r, g, b, _], _)| DVec3::new((*r).into(), (*g).into(), (*b).into())).sum();
    (covered(&depth) as f64, sum / covered(&depth) as f64)
}

#[test]
fn impostors_keep_the_coverage_and_colour_of_their_meshes() {
    let red = Material { base_colour: [0.8, 0.1, 0.05, 1.0], two_sided: false, ..Material::default() };
    let bent = Made::new("bent", sheet(12, |at| at.extend(0.6 * (2.5 * at.x).sin())), red);
    let mut rng = Rng::with_seed(4);
    let shapes =
        [(&*BALL, DVec3::ONE), (&*PEBBLE, DVec3::new(0.3, 2.0, -0.3)), (&*WALL, DVec3::ONE), (&bent, DVec3::ONE)];
    for (made, scale) in shapes {
        let rotation = if made.triangles.len() > 1000 { any_turn(&mut rng) } else { DQuat::from_rotation_x(-0.7) };
        let mut rig = crowd(made, 130, 5.37, |object| (object.scale, object.rotation) = (scale, rotation));
        let plan = Camera { projection: Projection::Orthographic { height: 500.0 }, ..from([100.0, 900.0, 400.0]) };
        for camera in [from([90.0, 25.0, 620.0]), from([130.0, 600.0, 500.0]), from([700.0, 3000.0, 2000.0]), plan] {
            let (real, colour) = measure(rig.look(camera).set("far.enabled=off"));
            assert_eq!(rig.counters().instances_far, 0);
            let (stood, tint) = measure(rig.set("far.enabled=on"));
            assert!(rig.counters().instances_far > 5000 && rig.counters().instances_drawn == 0, "{:?}", rig.counters());
            assert!((0.85..1.25).contains(&(stood / real)), "{stood} of {real} from {camera:?}");
            assert!((tint - colour).abs().max_element() < 10.0, "{tint} {colour} from {camera:?}");
        }
    }
}

/// A tangle of 2,048 loose triangles, which its root stands for badly.
fn tangle() -> Made {
    let mut rng = Rng::with_seed(9);
    let mut near = |reach: f64| DVec3::from([(); 3].map(|()| (rng.f64() - 0.5) * reach));
    let triangles =
        (0..2048).map(|_| near(2.0)).collect::<Vec<_>>().into_iter().map(|at| [(); 3].map(|()| at + near(0.25)));
    Made::new("tangle", triangles.collect(), Material::default())
}

#[test]
fn a_mesh_whose_root_is_too_coarse_gets_an_impostor_of_a_finer_level() {
    let made = tangle();
    let (mesh, page) =
        (&made.container.meshes()[0], made.container.read_page(made.container.meshes()[0].root_page).unwrap());
    let roots = page.groups()[usize::from(mesh.root_group)].clusters();
    let error = f64::from(page.clusters()[roots.start].self_error);
    let span = f64::from(glam::Vec3::from(mesh.aabb.max).distance(mesh.aabb.min.into()));
    assert!(error > span / 5.0, "{error} {span}");

    // The root's error is just over a pixel, and every instance is in the picture.
    let mut rig = crowd(&made, 32, 4.3 * error, |_| {});
    let height = f64::from(rig.view.options.size[1]) * error / 1.05;
    rig.look(Camera { projection: Projection::Orthographic { height }, ..from([1.0, 900.0, 30.0]) });
    let (real, colour) = measure(rig.set("far.enabled=off lod.threshold=0"));
    let (stood, tint) = measure(rig.set("far.enabled=on lod.threshold=1"));
    assert_eq!((rig.counters().instances_far, rig.counters().instances_drawn), (1024, 0));
    assert!(
        (0.8..1.25).contains(&(stood / real)) && (tint - colour).abs().max_element() < 10.0,
        "{stood} {real} {tint} {colour}"
    );
    // None went without for lack of entries, and each shows clusters under the root.
    let picks = rig.renderer.read_impostors(&rig.view).unwrap();
    assert!(picks.iter().all(|(_, pick)| !roots.contains(&usize::from(pick.cluster.cluster))));
    assert_eq!(picks.iter().map(|(_, pick)| pick.cluster.instance).collect::<BTreeSet<_>>().len(), 1024);
}

#[test]
fn a_cell_drawn_as_one_gives_the_picture_of_its_members() {
    let mut rig = crowd(&PEBBLE, 300, 2.3, |_| {});
    for camera in [from([40.0, 150.0, 1300.0]), from([500.0, 2500.0, 900.0])] {
        let id = rig.world.objects().next().unwrap().0;
        let whole = rig.look(camera).settle().depth();
        assert!(rig.counters().cells_far > 100 && covered(&whole) > 500, "{:?} {}", rig.counters(), covered(&whole));
        // The instances of an object that is never culled are looked at one by one.
        rig.edit(id, |object| object.overrides.culling = Some(false));
        assert!(differing(&whole, &rig.settle().depth()) < covered(&whole) / 100 && rig.counters().cells_far == 0);
        rig.edit(id, |object| object.overrides.culling = None);
    }
}

#[test]
fn the_switch_has_hysteresis_and_never_comes_at_threshold_0() {
    let mut rig = crowd(&PEBBLE, 6, 0.01, |_| {});
    let mut is_far_at = |range: f64| rig.look(from([0.0, 0.0, range])).settle().counters().instances_far > 0;
    let out = (40..400).step_by(2).find(|&range| is_far_at(range.into())).unwrap();
    let back = (40..out).rev().step_by(2).find(|&range| !is_far_at(range.into())).unwrap();
    assert!((1.1..1.25).contains(&(f64::from(out) / f64::from(back))), "{out} {back}");
    rig.set("lod.threshold=0").look(from([0.0, 0.0, 5000.0])).settle();
    assert!(rig.counters().instances_far == 0 && rig.counters().instances_drawn > 0);
}

#[test]
fn impostors_are_occluded_picked_sectioned_and_ruled_as_meshes_are() {
    let mut rig = crowd(&PEBBLE, 100, 3.0, |_| {});
    let id = rig.world.objects().next().unwrap().0;
    let screen = rig.add(&WALL.container, |object| {
        (object.position, object.scale) = (DVec3::new(-10.0, 180.0, 360.0), DVec3::splat(10.0))
    });
    rig.view.options.track_seen = true;
    let depth = rig.look(from([0.0, 200.0, 400.0])).settle().depth();
    assert!(rig.counters().instances_occluded > 1000 && rig.view.seen(id));
    assert_eq!(differing(&depth, &rig.set("cull.enabled=off").settle().depth()), 0);
    rig.set("cull.enabled=on").world.remove(screen);
    for mode in [Mode::Overdraw, Mode::Rasteriser] {
        rig.view.options.mode = mode;
        assert!(covered(&rig.settle().depth()) > 1000);
    }
    let picks = rig.renderer.read_impostors(&rig.view).unwrap();
    assert_eq!(picks.len(), covered(&rig.depth()));
    assert!(picks.iter().all(|(_, pick)| {
        pick.position.distance(rig.world.instances()[pick.cluster.instance as usize].unwrap().position) < 1.8
    }));
    assert_eq!(rig.renderer.pick(&rig.view, picks[7].0).unwrap(), Some(picks[7].1));

    rig.view.options.sections = vec![Section { point: DVec3::ZERO, normal: glam::Vec3::X }];
    rig.edit(id, |object| object.overrides.max_distance = Some(450.0));
    rig.settle();
    let (kept, eye) = (rig.renderer.read_impostors(&rig.view).unwrap(), rig.view.options.camera.eye);
    assert!(
        kept.len() > 200 && kept.iter().all(|(_, pick)| pick.position.x > -0.01 && pick.position.distance(eye) < 480.0)
    );
    rig.edit(id, |object| object.hidden = true);
    assert_eq!((covered(&rig.settle().depth()), rig.counters().instances_masked), (0, 10_000));
}

#[test]
fn a_mask_is_kept_and_glass_has_no_impostor() {
    let pane = |name: &str, alpha: Alpha, opacity: f32| {
        let made = wall(name, Material { alpha, base_colour: [1.0, 1.0, 1.0, opacity], ..Material::default() });
        let mut rig = crowd(&made, 40, 3.0, |_| {});
        (covered(&rig.look(from([0.0, 200.0, 400.0])).settle().depth()) > 0, rig.counters().instances_far > 0)
    };
    assert_eq!(pane("kept", Alpha::Mask(0.5), 0.9), (true, true));
    assert_eq!(pane("cut", Alpha::Mask(0.5), 0.1), (false, true));
    assert_eq!(pane("far-glass", Alpha::Blend, 0.5), (true, false));
}
