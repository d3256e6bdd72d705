//! What terrain looks like: against a ray tracer, in flight, and under the horizon cull.

use fastrand::Rng;
use glam::{DVec2, DVec3};
use vgeo_scene::{Camera, Mode, Projection, Survey, TerrainPart};

use crate::land::{self, ALPS, over};
use crate::rays::{Eye, agreement};
use crate::rig::{Rig, covered, differing};

const SURVEY: Survey = Survey { spacing: Some(0.3), height_range: Some([-4.0, 14.0]), sea_level: None };

fn hills(x: u32, z: u32) -> Option<u16> {
    let (x, z) = (f64::from(x), f64::from(z));
    Some((30_000.0 + 18_000.0 * (x / 23.0).sin() * (z / 17.0).cos() + 1500.0 * (x * 0.9 + z * 0.6).sin()) as u16)
}

#[test]
fn a_raster_matches_a_ray_tracer_and_has_nothing_where_it_has_no_data() {
    let holed =
        |x: u32, z: u32| hills(x, z).filter(|_| x.abs_diff(90).pow(2) + z.abs_diff(50).pow(2) > 300 && x + z > 25);
    let (mut rig, triangles) = land::raster("holed", [203, 131], SURVEY, holed);
    let middle = DVec3::new(30.0, 4.0, 20.0);
    let plan = Camera {
        up: DVec3::NEG_Z,
        projection: Projection::Orthographic { height: 43.0 },
        ..Camera::looking_at(middle.with_y(60.0), middle)
    };
    for camera in [
        Camera::looking_at(DVec3::new(-12.0, 35.0, 60.0), middle),
        Camera::looking_at(DVec3::new(8.0, 12.0, 30.0), middle),
        plan,
    ] {
        let traced = Eye::new(&camera, rig.view.options.size).trace(&triangles, false);
        let exact = agreement(&rig.set("lod.threshold=0").look(camera).settle().depth(), &traced, 0.01);
        let all = rig.counters().triangles_drawn;
        let coarse = agreement(&rig.set("lod.threshold=2").settle().depth(), &traced, 1.0);
        assert!(exact > 0.998 && coarse > 0.97, "{exact} {coarse}");
        assert!(camera.eye.y < 20.0 || rig.counters().triangles_drawn < all);
    }
}

#[test]
fn water_is_flat_and_lies_wherever_the_ground_is_under_it() {
    let survey = Survey { sea_level: Some(3.0), ..SURVEY };
    let (mut rig, mut triangles) = land::raster("flooded", [129, 97], survey, hills);
    let corner = |x: f64, z: f64| DVec3::new(x * 128.0 * 0.3, 3.0, z * 96.0 * 0.3);
    triangles.extend([
        [corner(0.0, 0.0), corner(0.0, 1.0), corner(1.0, 0.0)],
        [corner(1.0, 0.0), corner(0.0, 1.0), corner(1.0, 1.0)],
    ]);
    let camera = Camera::looking_at(DVec3::new(19.0, 30.0, 16.0), DVec3::new(19.0, 0.0, 14.0));
    let traced = Eye::new(&camera, rig.view.options.size).trace(&triangles, false);
    assert!(agreement(&rig.set("lod.threshold=0").look(camera).settle().depth(), &traced, 0.01) > 0.995);
    for threshold in [4, 16] {
        let depth = rig.set(&format!("lod.threshold={threshold}")).settle().depth();
        let ray = |at: u32| camera.ray([256, 160], [f64::from(at % 256) + 0.5, f64::from(at / 256) + 0.5]);
        let heights = (0..)
            .zip(depth)
            .filter(|(_, depth)| *depth > 0.0)
            .map(|(at, depth)| (ray(at).0 + ray(at).1 * f64::from(depth)).y);
        let (under, level) = heights.fold((0, 0), |(under, level), y| {
            (under + usize::from(y < 2.9), level + usize::from((y - 3.0).abs() < 0.002))
        });
        assert!(under == 0 && level > 3000, "{under} {level}");
    }
}

fn upright(camera: Camera) -> Camera {
    Camera { target: camera.target.with_y(camera.eye.y), ..camera }
}

#[test]
fn no_sky_shows_through_the_ground_in_a_fast_flight_or_after_a_jump() {
    let ((mut rig, field), mut rng) = (land::recipe(ALPS), Rng::with_seed(8));
    let (mut at, mut bearing) = (DVec2::new(-300.0, 200.0), 0.3);
    for frame in 0..150 {
        let jump = if frame % 15 == 14 { 10_f64.powi(rng.i32(3..7)) } else { 0.0 };
        (at, bearing) = (at + DVec2::from_angle(bearing) * (45.0 + jump), bearing + rng.f64() - 0.5);
        rig.look(upright(over(&field, at, 2.0 + 150.0 * rng.f64().powi(3), bearing))).frame();
        assert_eq!((rig.sky_under_ground(), rig.sky_in_ground(&field, 2900.0)), (0, 0), "frame {frame}");
        assert!(covered(&rig.depth()) > 15_000);
    }
    assert!(rig.terrain().1.cancelled > 0);
}

#[test]
fn no_budget_leaves_an_eye_under_the_ground() {
    let ((mut rig, field), mut rng) = (land::recipe(ALPS), Rng::with_seed(3));
    for _ in 0..12 {
        let camera = upright(over(&field, DVec2::new(rng.f64(), rng.f64()) * 5000.0, 1.7, rng.f64() * 6.3));
        assert_eq!(rig.set("terrain.memory_mib=2").look(camera).settle().sky_under_ground(), 0);
    }
}

#[test]
fn a_terrain_that_is_moved_keeps_its_tiles_and_its_picture() {
    let (mut rig, field) = land::recipe(&format!("{ALPS}[[scatter]]\nsource = 'pebble'\nspacing = 20"));
    let (camera, by) = (over(&field, DVec2::ZERO, 30.0, 1.0), DVec3::new(4096.0, -512.0, 8192.0));
    let (before, built, id) = (rig.look(camera).settle().depth(), rig.counters().tiles_built, rig.terrain().0);
    rig.edit(id, |object| object.position = by);
    let after = rig.look(Camera::looking_at(camera.eye + by, camera.target + by)).frame().depth();
    let same = before.iter().zip(after).filter(|(before, after)| (*before - after).abs() <= 1e-3 * after).count();
    // Impostors round by their place, so a few of their pixels change.
    assert!(same > before.len() * 998 / 1000 && rig.counters().tiles_built == built, "{same}");
}

#[test]
fn no_crack_opens_between_tiles_on_land_or_sea_even_far_from_the_origin() {
    let ((mut rig, field, _), mut rng) = (land::island(), Rng::with_seed(2));
    let (id, offset) = (rig.world.objects().next().unwrap().0, DVec3::new(1e9 + 0.3, -77.7, -3e8));
    rig.edit(id, |object| object.position = offset);
    rig.view.options.size = [800, 500];
    for _ in 0..5 {
        let at = DVec2::new(rng.f64() - 0.5, rng.f64() - 0.5) * 4400.0;
        let eye = over(&field, at, 45.0 + 200.0 * rng.f64(), 0.0).eye + offset;
        let camera =
            Camera::looking_at(eye, eye + DVec2::from_angle(rng.f64() * 6.3).extend(0.0).with_z(0.3).with_y(-1.5));
        assert_eq!(covered(&rig.set("lod.threshold=2").look(camera).settle().depth()), 400_000);
    }
}

/// The tiles that the horizon removes, which must change no pixel.
fn below_horizon(rig: &mut Rig, camera: Camera) -> u64 {
    let whole =
        (rig.set("cull.occlusion=off cull.horizon=off").look(camera).settle().depth(), rig.picture(), rig.counters());
    rig.set("cull.horizon=on").settle();
    assert_eq!((differing(&whole.0, &rig.depth()), differing(&whole.1, &rig.picture())), (0, 0), "{camera:?}");
    assert!(
        whole.2.culled_horizon == 0
            && (rig.counters().culled_horizon == 0 || rig.counters().instances_drawn <= whole.2.instances_drawn)
    );
    rig.counters().culled_horizon
}

#[test]
fn the_horizon_removes_tiles_in_a_valley_and_changes_no_pixel() {
    let ((mut rig, field, recipe), mut rng) = (land::island(), Rng::with_seed(5));
    let named = |name: &str| recipe.cameras().iter().find(|named| named.name == name).unwrap().camera;
    assert!(below_horizon(&mut rig, named("valley")) > 20);
    let drawn = rig.counters().triangles_drawn;
    assert!(rig.set("cull.horizon=off").settle().counters().triangles_drawn > drawn);
    // The land behind the arch is seen under it.
    below_horizon(&mut rig, named("arch"));
    assert!(!rig.parts(|part| matches!(part, TerrainPart::Tile { is_near: true, .. })).is_empty());
    let mut anywhere = || {
        over(
            &field,
            DVec2::new(rng.f64() - 0.5, rng.f64() - 0.5) * 3500.0,
            1.5 + 40.0 * rng.f64().powi(2),
            rng.f64() * 6.3,
        )
    };
    assert!((0..12).map(|_| below_horizon(&mut rig, anywhere())).sum::<u64>() > 200);
}

#[test]
fn a_taller_peak_behind_a_ridge_stays_and_a_lower_one_goes() {
    let survey = Survey { spacing: Some(4.0), height_range: Some([0.0, 655.35]), sea_level: None };
    let ridge_and_peak = |peak: u16| {
        move |x: u32, z: u32| {
            Some(if (40..90).contains(&x) {
                3000
            } else if (x, z) == (400, 141) {
                peak
            } else {
                0
            })
        }
    };
    let camera = Camera::looking_at(DVec3::new(10.0, 2.0, 564.0), DVec3::new(200.0, 30.0, 564.0));
    let top_row = |peak: u16| {
        let (mut rig, _) = land::raster(&format!("peak-{peak}"), [513, 257], survey, ridge_and_peak(peak));
        rig.view.options.size = [900, 300];
        let below_horizon = below_horizon(
            rig.set("lod.threshold=0"),
            Camera { projection: Projection::Perspective { fov_degrees: 20.0 }, ..camera },
        );
        (below_horizon, rig.depth().iter().any(|&depth| depth > 1000.0))
    };
    let ((without, is_low_seen), (with, is_tall_seen)) = (top_row(10_000), top_row(60_000));
    assert!(is_tall_seen && !is_low_seen && with > 20 && with < without, "{with} {without}");
}

#[test]
fn an_arch_has_sky_under_it_and_rock_where_the_field_says() {
    let (mut rig, field) = land::recipe(
        "[world]\n[[biome]]\nname = 'flat'\nhills = 0\n[[feature]]\nkind = 'arch'\nposition = [8, 0]\nsize = 30\nheading = 90",
    );
    let camera = Camera::looking_at(DVec3::new(8.0, 2.0, 45.0), DVec3::new(8.0, 2.0, 0.0));
    assert!(rig.look(camera).settle().sky_under_ground() > 15);
    let ray = |at: u32| camera.ray([256, 160], [f64::from(at % 256) + 0.5, f64::from(at / 256) + 0.5]);
    let points: Vec<_> = (0..)
        .zip(rig.depth())
        .map(|(at, depth)| ray(at).0 + ray(at).1 * f64::from(depth))
        .filter(|at| at.y > 4.0 && at.z > -30.0)
        .collect();
    assert!(points.len() > 1000 && points.iter().all(|&point| field.density(point).abs() < 0.4));
}

#[test]
fn the_overlays_of_terrain_show_levels_owners_and_the_horizon() {
    let (mut rig, _, recipe) = land::island();
    rig.look(recipe.cameras()[0].camera).set("shade.lighting=sun");
    let mut count = |mode: Mode, is_it: fn([u8; 4]) -> bool| {
        rig.view.options.mode = mode;
        rig.settle().picture().into_iter().filter(|&pixel| is_it(pixel)).count()
    };
    let [orange, red, green]: [fn([u8; 4]) -> bool; 3] = [
        |[r, g, b, _]| r > 90 && b < r / 4 && g > r / 2,
        |[r, g, b, _]| r > 180 && g < 90 && b < 90,
        |[r, g, b, _]| g > 100 && r < g / 2 && b < g / 2,
    ];
    assert!(
        count(Mode::Ownership, orange) > 300 && count(Mode::TileLevel, green) > 300 && count(Mode::Culled, green) > 100
    );
    assert!(count(Mode::Horizon, red) > 100 && count(Mode::Shaded, red) == 0);
}
