//! Environments, the sky and ambient occlusion.

use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::{Arc, LazyLock};

use glam::{DQuat, DVec3};
use vgeo_container::Material;
use vgeo_scene::{Camera, Environment, Mode, Projection};

use crate::materials::srgb;
use crate::models::{Made, WALL, sheet};
use crate::rays::{Eye, Triangle};
use crate::rig::{Rig, from};

static SPHERE: LazyLock<Vec<Triangle>> = LazyLock::new(|| {
    let turns = [0.0, 1.0, 2.0, 3.0].map(|it| DQuat::from_rotation_y(it * FRAC_PI_2));
    let turns = turns.into_iter().chain([1.0, -1.0].map(|it| DQuat::from_rotation_x(it * FRAC_PI_2)));
    turns.flat_map(|turn| sheet(16, move |at| ((turn * at.extend(1.0).normalize()) * 1e6).round() / 1e6)).collect()
});

fn white_ball(metallic: f32, roughness: f32) -> Made {
    let material = Material { base_colour: [1.0; 4], metallic, roughness, ..Material::default() };
    Made::new(&format!("white-{metallic}-{roughness}"), SPHERE.clone(), material)
}

/// The directions and solid angles of a panorama's pixels.
fn sphere_of_pixels() -> impl Iterator<Item = (DVec3, f64)> {
    (0..256 * 128).map(|at| {
        let (round, down) = ((f64::from(at % 256) + 0.5) / 128.0 * PI, (f64::from(at / 256) + 0.5) / 128.0 * PI);
        (DVec3::new(-round.sin() * down.sin(), down.cos(), round.cos() * down.sin()), down.sin() * (PI / 128.0).powi(2))
    })
}

fn panorama(light: impl Fn(DVec3) -> f64) -> Option<Arc<Environment>> {
    let pixels = sphere_of_pixels().flat_map(|(direction, _)| [light(direction) as f32; 3]).collect();
    Some(Arc::new(Environment::new("made", [256, 128], pixels).unwrap()))
}

/// Undoes sRGB and, for a grey under its knee, the tone map.
fn light_of(byte: u8) -> f64 {
    ((f64::from(byte) / 255.0 + 0.055) / 1.055).powf(2.4) + 0.04
}

#[test]
fn a_white_furnace_keeps_its_energy_at_every_roughness() {
    let mut rig = Rig::new();
    rig.world.set_environment(panorama(|_| 0.5));
    rig.set("shade.shadows=on shade.ambient_occlusion=on shade.panorama=on shade.antialias=off");
    for (metallic, roughness) in
        [0.0, 0.5, 1.0].into_iter().flat_map(|it| [0.0, 0.1, 0.3, 0.55, 0.8, 1.0].map(|rough| (it, rough)))
    {
        let ball = rig.add(&white_ball(metallic, roughness).container, |_| {});
        let worst = rig.settle().picture().iter().map(|it| (light_of(it[1]) / 0.5 - 1.0).abs()).fold(0.0, f64::max);
        assert!(worst < 0.02 && rig.counters().triangles_drawn > 100, "{worst} at {metallic}, {roughness}");
        rig.world.remove(ball).unwrap();
    }
    let grey = Material { base_colour: [0.9, 0.9, 0.9, 1.0], ..Material::default() };
    rig.add(&Made::new("nearly-white", SPHERE.clone(), grey).container, |_| {});
    assert!(light_of(rig.settle().picture()[80 * 256 + 128][1]) < 0.47, "it tells a loss");
}

#[test]
fn a_matt_ball_gets_what_the_panorama_sends_and_its_sun_casts() {
    let sun = DVec3::new(0.6, 0.7, 0.4).normalize();
    let light = |way: DVec3| 0.2 + 0.15 * way.x.max(0.0) + 0.1 * way.y + if way.dot(sun) > 0.998 { 90.0 } else { 0.0 };
    let mut rig = Rig::with(&white_ball(0.0, 1.0).container);
    rig.world.set_environment(panorama(light));
    for turn in [0.0_f64, 70.0] {
        rig.set(&format!("shade.antialias=off shade.environment_turn={turn}"));
        let (picture, depth, eye) =
            (rig.settle().picture(), rig.depth(), Eye::new(&rig.view.options.camera, [256, 160]));
        for at in [(128, 80), (98, 80), (158, 70), (128, 50), (120, 112)].map(|(x, y)| y * 256 + x) {
            let normal = DQuat::from_rotation_y(-turn.to_radians()) * eye.point(at, depth[at].into()).normalize();
            let due =
                sphere_of_pixels().map(|(way, angle)| light(way) * way.dot(normal).max(0.0) * angle / PI).sum::<f64>();
            assert!((light_of(picture[at][1]) / due - 1.0).abs() < 0.05, "{} against {due}", light_of(picture[at][1]));
        }
    }
    let behind = DQuat::from_rotation_y(70_f64.to_radians()) * sun * -3.0;
    rig.add(&WALL.container, |it| (it.position, it.scale) = (behind, DVec3::splat(4.0)));
    rig.set("shade.shadows=on").look(Camera::looking_at(behind + DVec3::new(-2.0, 0.0, 4.0), behind));
    rig.view.options.mode = Mode::Shadow;
    let picture = rig.settle().picture();
    assert!(picture[80 * 256 + 128][1] == 0);
}

#[test]
fn a_mirror_and_the_backdrop_show_the_panorama_the_right_way_round() {
    let light = |way: DVec3| 0.4 + 0.2 * way.x + 0.1 * way.y + 0.05 * way.z;
    let mut rig = Rig::with(&white_ball(1.0, 0.0).container);
    rig.world.set_environment(panorama(light));
    assert!(rig.set("shade.antialias=off").settle().picture()[0][1] < 64, "it is not shown unless asked for");
    for from_where in [[0.0, 0.0, 3.0], [-2.0, -1.0, -2.0]] {
        let (picture, depth) = (rig.set("shade.panorama=on").look(from(from_where)).settle().picture(), rig.depth());
        let eye = Eye::new(&rig.view.options.camera, [256, 160]);
        for at in [(128, 80), (100, 80), (150, 60), (5, 5), (250, 150)].map(|(x, y)| y * 256 + x) {
            let ray = (eye.point(at, 1.0) - DVec3::from(from_where)).normalize();
            let way = if depth[at] > 0.0 { ray.reflect(eye.point(at, depth[at].into()).normalize()) } else { ray };
            assert!(picture[at][1].abs_diff(srgb(light(way) - 0.04)) <= 2, "{:?} along {way}", picture[at]);
        }
    }
}

#[test]
fn the_sky_glows_towards_the_sun_and_reddens_as_it_sets() {
    let mut rig = Rig::new();
    let mut sky = |azimuth: i32, elevation: i32| {
        rig.set(&format!("shade.lighting=sun shade.light_azimuth={azimuth} shade.light_elevation={elevation}"));
        rig.look(Camera::looking_at(DVec3::ZERO, DVec3::new(0.3, 0.1, 1.0))).settle().picture()[80 * 256 + 128]
            .map(i32::from)
    };
    let (noon, sunset, behind) = (sky(0, 70), sky(0, 3), sky(180, 3));
    assert!(
        noon[2] > noon[0] + 20 && sunset[0] > sunset[2] + 20 && sunset[0] > behind[0] + 50,
        "{noon:?} {sunset:?} {behind:?}"
    );
}

#[test]
fn a_corner_is_occluded_and_a_wall_behind_a_ball_has_no_halo() {
    let ball = white_ball(0.0, 0.7);
    for projection in [Projection::default(), Projection::Orthographic { height: 5.0 }] {
        let mut rig = Rig::new();
        rig.add(&WALL.container, |it| it.scale = DVec3::splat(9.0));
        let floor = (DVec3::Y * -1.5, DQuat::from_rotation_x(-FRAC_PI_2), DVec3::splat(9.0));
        rig.add(&WALL.container, |it| (it.position, it.rotation, it.scale) = floor);
        rig.add(&ball.container, |it| (it.position, it.scale) = (DVec3::new(0.3, 1.0, 1.5), DVec3::splat(0.5)));
        (rig.view.options.mode, rig.view.options.size) = (Mode::AmbientOcclusion, [400, 300]);
        rig.set("shade.ambient_occlusion=on shade.antialias=off").look(Camera { projection, ..from([1.0, 2.5, 5.0]) });
        let (picture, depth, eye) =
            (rig.settle().picture(), rig.depth(), Eye::new(&rig.view.options.camera, [400, 300]));
        let from_corner = |at: usize| (eye.point(at, depth[at].into()) + DVec3::Y * 1.5).with_x(0.0).length();
        let values = |range: std::ops::Range<f64>| {
            let within = (0..depth.len()).filter(|&at| depth[at] > 0.0 && range.contains(&from_corner(at)));
            within.map(|at| f64::from(picture[at][1])).collect::<Vec<_>>()
        };
        let (corner, open) = (values(0.0..0.04), values(0.7..9.0));
        let mean = corner.iter().sum::<f64>() / corner.len() as f64;
        assert!((90.0..200.0).contains(&mean), "{mean}: half of the sky is hidden there");
        assert!(
            open.len() > 50_000 && open.iter().all(|&value| value >= 250.0),
            "{:?}",
            open.iter().copied().reduce(f64::min)
        );
    }
}

#[test]
fn two_modes_show_the_base_colour_and_the_roughness() {
    let material = Material { base_colour: [0.2, 0.5, 0.9, 1.0], roughness: 0.4, ..Material::default() };
    let mut rig = Rig::with(&crate::models::wall("blue-wall", material).container);
    for (mode, due) in
        [(Mode::BaseColour, [srgb(0.2), srgb(0.5), srgb(0.9), 255]), (Mode::Roughness, [102, 102, 102, 255])]
    {
        rig.view.options.mode = mode;
        assert_eq!(rig.settle().picture()[80 * 256 + 128], due);
    }
}
