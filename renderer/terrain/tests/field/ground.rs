use glam::DVec3;

use crate::{CONTINENTS, ISLAND, PLATEAUS, inside, world};

const HOME: [DVec3; 2] = [DVec3::splat(-3000.0), DVec3::splat(3000.0)];

#[test]
fn intervals_hold_every_density_in_boxes_of_every_size_near_and_far() {
    let mut random = fastrand::Rng::with_seed(1);
    for text in [ISLAND, CONTINENTS, PLATEAUS] {
        let (field, mut proved) = (world(text).1, 0);
        for nth in 0..3000 {
            let mut centre = inside(&mut random, HOME) + [0.0, 0.0, 0.0, -1e7, 1e7][nth % 5];
            let side = 2_f64.powi(random.i32(-8..16));
            centre.y = field.height(centre.x, centre.z) + side * (random.f64() - 0.5) * 20.0;
            let bounds = [centre - side, centre + inside(&mut random, [DVec3::ZERO, DVec3::splat(side)])];
            let [least, most] = field.interval(bounds);
            proved += usize::from(least > 0.0 || most < 0.0);
            for _ in 0..8 {
                let at = inside(&mut random, bounds);
                assert!((least..=most).contains(&field.density(at)), "{bounds:?} {at}");
            }
            // A box with no height leaves the bound on the ground nothing to hide behind.
            let [least, most] = field.interval(bounds.map(|corner| corner.with_y(-9000.0)));
            for _ in 0..16 {
                let at = inside(&mut random, bounds);
                assert!((least..=most).contains(&(field.height(at.x, at.z) + 9000.0)), "{bounds:?} {at}");
            }
        }
        assert!(proved > 1000, "{proved}");
    }
}

#[test]
fn the_interval_of_all_space_is_found_at_once() {
    let field = world(CONTINENTS).1;
    let [least, most] = field.interval([DVec3::new(-1e300, 600.0, -1e300), DVec3::new(1e300, 700.0, 1e300)]);
    assert!(least.is_finite() && least <= most && most < 0.0, "{least} {most}");
}

/// Halving towards the larger change ends on a step, if there is one.
#[test]
fn the_ground_has_no_steps() {
    let mut random = fastrand::Rng::with_seed(2);
    for text in [ISLAND, CONTINENTS, PLATEAUS] {
        let field = world(text).1;
        let height = |at: DVec3| field.height(at.x, at.z);
        for _ in 0..4000 {
            let mut from = inside(&mut random, HOME);
            let mut to = from + inside(&mut random, HOME) / 100.0;
            for _ in 0..30 {
                let middle = from.midpoint(to);
                let first = (height(middle) - height(from)).abs() > (height(to) - height(middle)).abs();
                *(if first { &mut to } else { &mut from }) = middle;
            }
            assert!((height(to) - height(from)).abs() < 1e-4, "{from}");
        }
    }
}

#[test]
fn biomes_blend_their_heights_and_the_strongest_is_named() {
    let (recipe, field) = world(PLATEAUS);
    let columns: Vec<_> = (0..20_000).map(|nth| field.column(f64::from(nth) * 0.5 - 5000.0, -77.0)).collect();
    assert!(columns.iter().all(|it| (0.0..100.001).contains(&it.height)));
    assert!(columns.iter().any(|it| (40.0..60.0).contains(&it.height)));
    for (name, height) in [("low", 0.0), ("high", 100.0)] {
        let pure: Vec<_> = columns.iter().filter(|it| (it.height - height).abs() < 1.0).collect();
        assert!(pure.len() > 100 && pure.iter().all(|it| recipe.biome_name(it.biome) == Some(name)));
    }
    assert_eq!((field.sea_level(), field.water_depth(0.0, 0.0)), (None, 0.0));
}

#[test]
fn nothing_rises_above_the_ceiling() {
    let (field, mut random, mut capped) = (world(CONTINENTS).1, fastrand::Rng::with_seed(3), 0);
    for _ in 0..20_000 {
        let at = inside(&mut random, HOME).with_y(420.01) * DVec3::new(4.0, 1.0, 4.0);
        assert!(field.density(at) < 0.0, "{at}");
        capped += usize::from(field.height(at.x, at.z) == 420.0);
    }
    assert!(capped > 100, "{capped}");
}

#[test]
fn the_island_stands_in_open_sea_and_its_cameras_in_the_air() {
    let (recipe, field) = world(ISLAND);
    assert!((500.0..700.0).contains(&recipe.home()[1].y));
    for turn in 0..360 {
        let (sine, cosine) = f64::from(turn).to_radians().sin_cos();
        assert!(field.water_depth(3200.0 * sine, 3200.0 * cosine) > 1.0);
    }
    let names: Vec<&str> = recipe.cameras().iter().map(|it| it.name.as_str()).collect();
    assert_eq!(names[..4], ["shore", "air", "arch", "valley"]);
    assert!(recipe.cameras().iter().all(|it| it.camera.eye.y > 1.0 && field.density(it.camera.eye) < -1.5));
    let eye = recipe.cameras()[0].camera.eye;
    assert!(field.water_depth(eye.x, eye.z) == 0.0 && (field.density(eye) + 2.0).abs() < 0.2);
}
