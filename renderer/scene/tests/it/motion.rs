//! Moving objects and flying cameras.

use glam::{DVec3, Vec3};
use vgeo_scene::{Camera, Changes, Circuit, Motion, Object, Projection, Spin, fly};

use crate::models::{live, world_with};

#[test]
fn a_spin_turns_the_instance_and_leaves_the_object_as_it_was_set() {
    let (mut world, model) = world_with(1.0);
    world.add(Object::new(model)).unwrap();
    let motion = Motion { spin: Some(Spin { axis: DVec3::Y * 3.0, degrees_per_second: 45.0 }), path: None };
    let object = Object { motion, ..Object::new(model) };
    let id = world.add(object.clone()).unwrap();
    let mut changes = Changes::default();
    world.take_changes(&mut changes);
    (0..20).for_each(|_| world.advance(0.1));
    world.take_changes(&mut changes);
    assert!((live(&world).nth(1).unwrap().linear * Vec3::X).distance(Vec3::NEG_Z) < 1e-6);
    assert_eq!((changes.instances, world.object(id)), (vec![1], Some(&object)));
    world.remove(id);
    assert!(!world.is_moving());
}

#[test]
fn an_object_passes_through_each_point_of_its_path_without_a_jump() {
    let points = vec![DVec3::ZERO, DVec3::X * 10.0, DVec3::Z * 10.0];
    let motion = Motion { spin: None, path: Some(Circuit { points: points.clone(), seconds: 3.0 }) };
    let object = Object { position: DVec3::Y, motion, ..Object::default() };
    let at = |seconds: f64| object.world_from_model(seconds).translation;
    for second in -3..7_i32 {
        assert!(at(f64::from(second)).distance(DVec3::Y + points[second.rem_euclid(3) as usize]) < 1e-9);
    }
    assert!((-400..400).all(|step| at(f64::from(step) / 100.0).distance(at(f64::from(step + 1) / 100.0)) < 0.25));
}

#[test]
fn a_flight_meets_its_stops_and_can_turn_right_round() {
    let ortho = Projection::Orthographic { height: 2.0 };
    let stops = [
        Camera::looking_at(DVec3::Z, DVec3::ZERO),
        Camera::looking_at(DVec3::NEG_Z, DVec3::ZERO),
        Camera { projection: ortho, ..Camera::looking_at(DVec3::Y, DVec3::ZERO) },
    ];
    assert_eq!([-1.0, 1.0, 9.0].map(|along| fly(&stops, along).unwrap()), stops);
    assert_eq!(fly(&[], 0.0), None);
    for step in 0..200 {
        let [one, next] = [step, step + 1].map(|step| fly(&stops, f64::from(step) / 100.0).unwrap());
        assert_eq!(one.check(), Ok(()));
        assert!(one.eye.distance(next.eye) < 0.05 && one.basis().abs_diff_eq(next.basis(), 0.05));
    }
}

#[test]
fn a_flight_stays_between_stops_however_uneven_its_legs() {
    let eyes = [[0.0, 2.0, 10.0], [3.0, 2.0, 10.0], [0.0, 500.0, 1000.0]].map(DVec3::from);
    // Round a shared target the short leg is an arc, which bulges by an eighth.
    for (shares_target, slack) in [(false, 1e-9), (true, 0.25)] {
        let stops = eyes.map(|eye| Camera::looking_at(eye, if shares_target { DVec3::ZERO } else { eye - DVec3::Z }));
        for step in 0..200 {
            let (camera, leg) = (fly(&stops, step as f64 / 100.0).unwrap(), &eyes[step / 100..]);
            let inside = camera.eye.clamp(leg[0].min(leg[1]), leg[0].max(leg[1]));
            assert!(camera.eye.distance(inside) < slack, "{step}: {}", camera.eye);
            assert!(!shares_target || camera.target == DVec3::ZERO);
        }
    }
}

#[test]
fn a_flight_round_one_target_keeps_its_aim_its_distance_and_its_pace() {
    let target = DVec3::new(5.0, 1.0, -2.0);
    let on_circle = |quarters: f64| {
        target + glam::DQuat::from_rotation_y(quarters * std::f64::consts::FRAC_PI_2) * DVec3::new(0.0, 3.0, 10.0)
    };
    let stops = [0.0, 1.0, 2.0, 3.0].map(|quarters| Camera::looking_at(on_circle(quarters), target));
    for along in (0..=300).map(|step| f64::from(step) / 100.0) {
        let camera = fly(&stops, along).unwrap();
        assert!(camera.target.abs_diff_eq(target, 1e-9) && camera.eye.abs_diff_eq(on_circle(along), 1e-6), "{along}");
        assert!(camera.basis().x_axis.y.abs() < 1e-9);
    }
}
