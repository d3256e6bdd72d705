use glam::{DVec2, DVec3, Vec3Swizzles};
use vgeo_terrain::Field;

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

/// Along a line of some length that is no multiple of a batch.
fn assert_columns_agree(field: &Field, from: DVec2, to: DVec2, count: u32) {
    let places: Vec<_> = (0..count).map(|nth| from.lerp(to, f64::from(nth) / f64::from(count))).collect();
    // A term that one column skips adds a zero of either sign in a batch. Nothing reads that sign.
    let bits = |column| format!("{column:?}").replace("-0.0,", "0.0,");
    let alone: Vec<_> = places.iter().map(|at| bits(field.column(at.x, at.y))).collect();
    assert_eq!(field.columns(&places).into_iter().map(bits).collect::<Vec<_>>(), alone);
}

#[test]
fn columns_that_are_found_together_have_the_bits_of_each_alone() {
    let mut random = fastrand::Rng::with_seed(6);
    for text in [ISLAND, CONTINENTS, PLATEAUS, vgeo_assets::CAVES] {
        let field = world(text).1;
        for count in [0, 1, 15, 17, 300, 1500, 1500] {
            let [from, to] = [0.3, 3.0].map(|reach| inside(&mut random, HOME).xz() * reach);
            assert_columns_agree(&field, from, to, count);
        }
    }
}

#[test]
fn recipes_at_the_ends_of_their_ranges_keep_their_intervals() {
    const ENDS: &str = "world = { sea_level = <-10000|0|10000> }
        coast = { <radius = 50|radius = 100000|land = 0|land = 1|land = 0.5>, wavelength = <50|100000>, \
            raggedness = <0|1>, shelf_width = <1|10000>, shelf_depth = <0.1|1000>, depth = <0|5000> }
        beach = { width = <1|1000>, height = <0.1|100> }
        cliffs = { share = <0|0.5|1>, height = <0|500>, width = <2|500> }
        relief = { wavelength = <10|100000>, detail = <4|1000>, rise = <1|100000> }
        mountains = { height = <0|9000>, wavelength = <50|100000>, inland = <[0, 1]|[0, 100000]>, \
            cover = <0|0.5|1>, erosion = <0|1> }
        climate = { cell = <20|100000>, warp = <0|1>, blend = <0.02|1>, wavelength = <20|1000000> }
        biome = [{ name = 'a', moisture = 0, lift = <-2000|2000>, hills = <0|2000>, roughness = <0|50> }, \
            { name = 'b', moisture = 1 }]
        feature = [{ kind = '<arch|ledge|stack>', size = <4|40>, spacing = <64|100000>, chance = 1, \
            height = [-20000, 20000] }, { kind = 'arch', spacing = 64, shore = <0|10000> }]";
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..200 {
        let choose = |(nth, part): (usize, &'static str)| match nth % 2 {
            0 => part,
            _ => random.choice(part.split('|').collect::<Vec<&str>>()).unwrap(),
        };
        let text: String = ENDS.split(['<', '>']).enumerate().map(choose).collect();
        let field = world(&text).1;
        assert_columns_agree(&field, DVec2::ZERO, DVec2::splat(2_f64.powi(random.i32(5..18))), 50);
        for nth in 0..60 {
            let mut low = inside(&mut random, HOME) * [0.02, 1.0, 35.0, 3000.0][nth % 4];
            low.y = field.height(low.x, low.z);
            let bounds = [low, low + DVec3::new(1.0, 0.0, 1.0) * 2_f64.powi(random.i32(-10..12))];
            let [least, most] = field.interval(bounds);
            let mut points = bounds.into_iter().chain((0..6).map(|_| inside(&mut random, bounds)));
            assert!(points.all(|at| (least..=most).contains(&field.density(at))), "{bounds:?} in {text}");
        }
    }
}
