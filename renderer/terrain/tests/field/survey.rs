use glam::{DVec2, DVec3, Vec3Swizzles};
use vgeo_terrain::survey::{audit, hashes, route, sweep, with_threads};

use crate::{CONTINENTS, ISLAND, PLATEAUS, plain, world};

const STACK: &str = "[[feature]]\nkind = 'stack'\nposition = [0, 0]\nsize = 30";

#[test]
fn the_audit_passes_in_every_category_and_catches_its_control() {
    let (recipe, field) = world(CONTINENTS);
    let mut found = audit(&field, &recipe);
    assert_eq!(found.failure(), None);
    assert!(found.categories.iter().all(|(_, tally)| tally.boxes > 400), "{found:?}");
    assert!(found.total().empty > 100 && found.total().solid > 100 && found.control.violations > 0);
    found.categories.push(("false", found.control));
    assert!(found.failure().unwrap().contains("outside their intervals"));
}

#[test]
fn hashes_follow_the_world_and_not_the_threads() {
    let of = |text: &str, threads: usize| {
        let (recipe, field) = world(text);
        with_threads(Some(threads), || hashes(&field, &recipe)).unwrap()
    };
    let one = of(ISLAND, 1);
    assert!(one == of(ISLAND, 8) && one == of(ISLAND, 16));
    let same = |text: String| of(&text, 2).iter().zip(&one).map(|(new, old)| new == old).collect::<Vec<bool>>();
    assert_eq!(same(ISLAND.replace("seed = ", "seed = 1")), [false; 4]);
    assert_eq!(same(ISLAND.replace("sand = \"#e", "sand = \"#d")), [false, true, false, false]);
    assert_eq!(same(ISLAND.replace("demo:palm", "demo:oak")), [false, true, true, true]);
}

#[test]
fn a_walk_keeps_under_its_slope_by_going_round() {
    let (recipe, field) = world(ISLAND);
    let ends = Some([DVec2::new(-1050.0, 1975.0), DVec2::new(-760.0, 1350.0)]);
    let direct = route(&field, &recipe, ends, Some(45.0)).unwrap();
    let gentle = route(&field, &recipe, ends, Some(8.0)).unwrap();
    assert!(direct.steepest() > 8.0 && gentle.length() > direct.length());
    assert_eq!((gentle.failure(), gentle.control.unsupported), (None, gentle.feet.len()));
    for pair in gentle.feet.windows(2) {
        let [from, to] = [pair[0], pair[1]].map(|foot| field.height(foot.x, foot.z));
        let run = pair[0].xz().distance(pair[1].xz());
        assert!(run <= 0.3401 && to >= 0.0 && (to - from).abs() <= run * 8.001_f64.to_radians().tan());
    }
}

#[test]
fn a_walk_goes_round_a_stack_and_the_sweep_rejects_one_that_goes_through() {
    let (recipe, field) = plain(STACK);
    let ends = [DVec2::new(-30.0, 0.0), DVec2::new(30.0, 0.0)];
    let found = route(&field, &recipe, Some(ends), None).unwrap();
    assert_eq!([found.feet[0].xz(), found.feet.last().unwrap().xz()], ends);
    assert!(found.failure().is_none() && (61.0..80.0).contains(&found.length()));

    let line = |y: f64| (-100..100).map(|nth| DVec3::new(f64::from(nth) * 0.3, y, 0.0)).collect::<Vec<DVec3>>();
    let through = sweep(&field, &line(0.0), 35.0);
    assert!((20..70).contains(&through.blocked) && through.unsupported == 0, "{through:?}");
    assert_eq!(sweep(&field, &line(-0.3), 35.0).blocked, 200);
    assert_eq!(sweep(&plain("").1, &line(0.1), 35.0).unsupported, 200);
}

#[test]
fn where_there_is_no_walk_the_reason_is_given() {
    let why = |(recipe, field), ends: [[f64; 2]; 2], slope| {
        route(&field, &recipe, Some(ends.map(DVec2::from)), Some(slope)).unwrap_err()
    };
    assert!(why(world(ISLAND), [[-700.0, 1500.0], [5000.0, 0.0]], 35.0).contains("its end is under water"));
    assert!(why(plain(STACK), [[0.0, 0.0], [50.0, 0.0]], 35.0).contains("its start is against"));
    assert!(why(plain(""), [[0.0, 0.0], [1e6, 0.0]], 35.0).contains("apart"));
    assert!(why(plain(""), [[0.0, 0.0], [9.0, 2e9]], 35.0).contains("within ±1e9"));
    assert!(why(plain(""), [[0.0, 0.0], [9.0, 0.0]], 90.0).contains("from 1 to 60"));
    assert!(plain("").0.walk().unwrap_err().contains("no [route]"));

    let field = world(PLATEAUS).1;
    let level = |height: f64| {
        let flat = |x: &f64| [-1.0, 0.0, 1.0].iter().all(|by| (field.height(x + by, *by) - height).abs() < 1e-6);
        [(0..5000).map(f64::from).find(flat).unwrap(), 0.0]
    };
    let error = why(world(PLATEAUS), [level(0.0), level(100.0)], 5.0);
    assert!(error.contains("closes in") || error.contains("had time for"), "{error}");
}

#[test]
fn a_flight_through_the_cameras_of_a_walk_stays_above_the_ground() {
    let (recipe, field) = world(ISLAND);
    let cameras = recipe.walk().unwrap();
    assert!((50..=200).contains(&cameras.len()) && cameras.iter().all(|it| it.check().is_ok()));
    for nth in 0..cameras.len() * 23 {
        let eye = vgeo_scene::fly(&cameras, nth as f64 / 23.0).unwrap().eye;
        assert!((0.8..3.5).contains(&-field.density(eye)), "{eye}");
    }
}

#[test]
fn a_walk_finds_its_way_round_the_mountain() {
    let (recipe, field) = world(ISLAND);
    let found = route(&field, &recipe, Some([DVec2::new(-1500.0, 0.0), DVec2::new(1500.0, 500.0)]), None).unwrap();
    assert!(found.failure().is_none() && found.feet.iter().all(|foot| foot.y < 400.0) && found.length() > 3300.0);
}
