//! Caves, the cavern, their routes, and saved plans.

use glam::{DVec3, Vec3Swizzles};
use vgeo_scene::{Edits, Shape, Stroke};
use vgeo_terrain::Recipe;
use vgeo_terrain::survey::{Plan, audit, hashes, routes, with_threads};

use crate::{inside, plain, world};

/// A cave into a hillside, over a cavern, among many stacks.
fn hollow_hills(seed: u32) -> String {
    format!(
        "world = {{ seed = {seed}, step = 0.5 }}\nbiome = [{{ name = 'hills', hills = 50 }}]\n\
         cave = [{{ position = [0, 0], length = 160, depth = 35, shafts = 3 }}]\n\
         cavern = {{ floor = -22, roof = -4, radius = 200 }}\n\
         feature = [{{ kind = 'stack', spacing = 64, chance = 1 }}]"
    )
}

#[test]
fn intervals_hold_and_prune_and_each_route_is_open_in_the_field_and_the_mesh() {
    for seed in 0..4 {
        let (recipe, field) = world(&hollow_hills(seed));
        let [route] = &routes(&recipe, &Edits::default(), None, None).unwrap()[..] else { panic!("it has one route") };
        assert_eq!((route.failure(), route.drawn.stations), (None, route.feet.len()), "seed {seed}");
        let end = route.feet[route.feet.len() - 1];
        assert!(field.height(end.x, end.z) > end.y + 10.0 && route.length() > 155.0);
        let (mut random, mut proved) = (fastrand::Rng::with_seed(seed.into()), [0; 2]);
        for _ in 0..3000 {
            let low = route.feet[random.usize(..route.feet.len())]
                + inside(&mut random, [DVec3::splat(-9.0), DVec3::splat(9.0)]);
            let bounds = [low, low + random.f64() * random.f64() * 4.0];
            let [least, most] = field.interval(bounds);
            assert!((0..4).all(|_| (least..=most).contains(&field.density(inside(&mut random, bounds)))), "{bounds:?}");
            let is_under = field.height(low.x, low.z) > bounds[1].y + 4.0;
            proved = [proved[0] + u32::from(is_under && most < 0.0), proved[1] + u32::from(least > 0.0)];
        }
        assert!(proved[0] > 50 && proved[1] > 200, "{proved:?}");
    }
}

#[test]
fn a_cave_finds_a_heading_that_can_be_walked_or_is_refused() {
    let ridges = |seed: u32, more: &str| {
        format!(
            "world = {{ seed = {seed}, sea_level = 0, step = 0.5 }}\ncoast = {{ radius = 700 }}\nrelief = {{ rise = 150 }}\n\
             mountains = {{ height = 120, wavelength = 600, inland = [60, 500] }}\n{more}"
        )
    };
    // Straight uphill, it would come out behind a ridge.
    let (recipe, _) = world(&ridges(17, "cave = [{ position = [-200, -40], length = 150 }]"));
    assert_eq!(routes(&recipe, &Edits::default(), None, None).unwrap()[0].failure(), None);
    for (more, says) in [
        ("lake = [{ position = [-100, -80], radius = 40 }]\ncave = [{ position = [-100, -80] }]", "would meet water"),
        ("lake = [{ position = [0, 0], level = 200 }]\ncave = [{ position = [95, 0], heading = 90 }]", "would leave"),
    ] {
        let refusal = Recipe::parse(&ridges(21, more), "ridges.toml".as_ref()).unwrap_err().to_string();
        assert!(refusal.contains(says) && refusal.contains("line 6"), "{refusal}");
    }
}

#[test]
fn caves_that_cross_keep_their_floors_or_are_refused() {
    let (mut walked, mut refused) = (0, 0);
    for depth in [14, 20, 24, 28, 34, 60] {
        let text = format!(
            "world = {{ step = 0.5 }}\nbiome = [{{ name = 'plain', hills = 0 }}]\n\
             [[cave]]\nposition = [-110, 0]\nheading = 90\nlength = 240\ndepth = 24\nchambers = 0\n\
             [[cave]]\nposition = [0, -110]\nheading = 0\nlength = 240\ndepth = {depth}\nchambers = 0\n"
        );
        match Recipe::parse(&text, "cross.toml".as_ref()) {
            Ok(recipe) => {
                let routes = routes(&recipe, &Edits::default(), None, None).unwrap();
                assert!(routes.len() == 2 && routes.iter().all(|route| route.failure().is_none()), "{depth}");
                walked += 1;
            }
            Err(refusal) => {
                assert!(refusal.to_string().contains("would cross cave 1"), "{refusal}");
                refused += 1;
            }
        }
    }
    assert!(walked > 0 && refused > 0, "{walked} and {refused}");
}

#[test]
fn water_and_its_banks_keep_under_the_ceiling() {
    let plateau =
        "world = { ceiling = -40 }\nriver = [{ points = [[300, 0], [300, 90]] }]\n[[lake]]\nposition = [0, 0]\n";
    let (_, field) = world(plateau);
    assert!((0..800).all(|nth| field.height(f64::from(nth) / 2.0, 20.0) <= -40.0 + 1e-9));
    assert!(
        Recipe::parse(&format!("{plateau}level = -30"), "plateau.toml".as_ref())
            .unwrap_err()
            .to_string()
            .contains("'ceiling'")
    );
}

#[test]
fn the_cap_closes_the_cavern_however_low_the_ground_is() {
    let (_, field) = world("world = {}\ncavern = { floor = -10, roof = 60, cap = 5, open = 0.8 }");
    let (mut random, mut hollow) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..5000 {
        let at = inside(&mut random, [DVec3::new(-3000.0, 0.01, -3000.0), DVec3::new(3000.0, 10.0, 3000.0)]);
        let density = field.density(at.with_y(field.height(at.x, at.z) - at.y));
        assert!(at.y > 5.0 || density > 0.0, "{at}");
        hollow += u32::from(density < 0.0);
    }
    assert!((1500..2450).contains(&hollow), "{hollow}");
}

#[test]
fn an_edit_that_closes_a_route_is_found_in_the_drawn_mesh() {
    let (recipe, _) = plain("route = { from = [0, 0], to = [30, 0] }");
    for (at, radius, fills, is_open) in [
        ([15.0, 0.0, 0.0], 1.5, true, false),
        ([15.0, 1.8, 0.0], 0.4, true, false),
        ([15.0, 0.0, 0.0], 3.0, false, false),
        ([15.0, 0.0, 3.0], 2.0, true, true),
        ([15.0, -4.0, 0.0], 3.0, false, true),
    ] {
        let edits =
            Edits { strokes: vec![Stroke { at: at.into(), shape: Shape::Sphere(radius), fills }], ..Edits::default() };
        let route = routes(&recipe, &edits, None, None).unwrap().remove(0);
        assert!(
            route.drawn.first.map_or(is_open, |first| !is_open && first.xz().distance([15.0, 0.0].into()) < 3.5),
            "{at:?}"
        );
        let terrain = vgeo_terrain::open_recipe("plain", recipe.clone(), |_, _| unreachable!());
        assert_eq!(terrain.blocked_routes(&edits, [DVec3::MIN, DVec3::MAX]).is_empty(), is_open);
    }
}

#[test]
fn the_audit_names_what_is_thinner_than_the_step() {
    let things = "cave = [{ position = [0, 0], pillars = 0 }]\nriver = [{ points = [[500, 0], [500, 90]], width = 1.5 }]\n\
        feature = [{ kind = 'arch', position = [-300, 0], size = 8 }]";
    for (step, thin) in [
        ("0.5", &[][..]),
        ("2", &["the arch at [-300, 0]", "river 1"]),
        ("8", &["the arch at [-300, 0]", "cave 1", "river 1"]),
    ] {
        let (recipe, field) = world(&format!("world = {{ step = {step} }}\n{things}"));
        let found = audit(&field, &recipe);
        assert_eq!((found.failure(), found.thin.iter().map(|it| &*it.0).collect::<Vec<_>>()), (None, thin.to_vec()));
        assert_eq!(found.categories.last().map(|(name, tally)| (*name, tally.boxes)), Some(("caves_and_water", 600)));
    }
}

#[test]
fn the_demos_have_the_same_hashes_on_any_number_of_threads() {
    for name in ["demo:caves", "demo:blocks"] {
        let recipe = Recipe::open(name.as_ref()).unwrap();
        let field = vgeo_terrain::Field::new(&recipe);
        let [one, eight, sixteen] =
            [1, 8, 16].map(|threads| with_threads(Some(threads), || hashes(&field, &recipe)).unwrap());
        assert!(one == eight && one == sixteen, "{name}");
    }
}

#[test]
fn a_plan_opens_as_its_world_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let [source, path] = ["hills.toml", "saved.plan"].map(|name| folder.path().join(name));
    let text = hollow_hills(1);
    std::fs::write(&source, &text).unwrap();
    let recipe = Recipe::load(&source).unwrap();
    let saved = Plan::text(&recipe, source.to_str().unwrap(), &path).unwrap();
    let open = |plan: &str| {
        std::fs::write(&path, plan).unwrap();
        Recipe::open(&path).map_err(|error| error.to_string())
    };
    let retyped = format!("\u{feff}{}", saved.replace("kind =", "KIND\t=").replace('\n', "\r\n\r\n"));
    assert_eq!(Plan::text(&open(&retyped).unwrap(), source.to_str().unwrap(), &path).unwrap(), saved);
    for (damaged, words) in [
        (saved.replacen("stack", "ledge", 1), "is damaged"),
        (saved[..saved.find("[[route]]").unwrap()].to_owned(), "is damaged"),
        (saved[..saved.len() - 40].to_owned(), "line"),
        (saved.replace("version = 1", "version = 2"), "reads version 1"),
        (saved.replace("hills.toml", "saved.plan"), "names a plan"),
        (saved.replace("hills.toml", "gone.toml"), "gone.toml"),
    ] {
        let error = open(&damaged).unwrap_err();
        assert!(error.contains("saved.plan") && error.contains(words), "{error}");
    }
    std::fs::write(&source, text.replace("depth = 35", "depth = 36")).unwrap();
    assert!(open(&saved).unwrap_err().contains("does not match"));
}
