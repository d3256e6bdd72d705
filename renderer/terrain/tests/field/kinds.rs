//! A terrain as one kind of a world's models.

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use vgeo_container::Container;
use vgeo_scene::{Camera, Object, Settings, Viewer, World};
use vgeo_terrain::{Recipe, open_recipe};

#[test]
fn an_object_that_changes_kind_keeps_nothing_of_the_other() {
    let ball = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/version-1/ball.vgeo");
    let ball = Arc::new(Container::open(ball).unwrap());
    let recipe = Recipe::parse("[world]\nview_distance = 100\n", Path::new("flat.toml")).unwrap();
    let terrain = Arc::new(open_recipe("flat", recipe, |_, _| unreachable!()));
    let camera = Camera::looking_at(DVec3::Y * 2000.0, DVec3::ZERO);
    let viewers = [Viewer { camera, size: [16; 2], threshold_px: 64.0, quad_px: 64.0 }];
    let totals = |world: &World| {
        let counts = (world.kinds().count(), world.models().count(), world.instance_count(), world.root_clusters());
        (counts, world.bounds(), world.has_terrain())
    };

    let mut world = World::new();
    let model = world.add_model(ball.clone());
    let object = world.add(Object::new(model)).unwrap();
    let as_a_ball = totals(&world);
    let model = world.replace_model(model, terrain.clone()).unwrap();
    assert!(world.model(model).is_none() && world.kind(model) == Some(&terrain.into()));
    assert_eq!(totals(&world).0, (1, 0, 0, 0));

    world.follow_terrain(&viewers, &Settings::default(), true, false);
    let tiles: Vec<_> = world.instances().iter().flatten().collect();
    assert!(!tiles.is_empty() && tiles.len() == world.instances_of(object).len() && world.root_clusters() > 0);
    assert!(tiles.iter().all(|tile| tile.in_terrain.is_some() && world.is_generated(tile.model)));
    let tile = tiles[0].model;
    assert!(world.add(Object::new(tile)).is_err(), "a tile is the terrain's own");

    world.replace_model(model, ball).unwrap();
    assert_eq!(totals(&world), as_a_ball);
}
