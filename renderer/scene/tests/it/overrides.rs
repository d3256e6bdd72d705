//! Overrides, layers and the update policy.

use glam::DVec3;
use vgeo_scene::{
    Camera, Changes, CustomBounds, Hold, Layer, Level, Object, Overrides, UpdatePolicy, VisibilityCallback,
};

use crate::models::{live, world_with};

#[test]
fn the_first_of_object_layer_scene_and_global_wins_and_says_so() {
    let (mut world, model) = world_with(1.0);
    let id = world.add(Object::new(model)).unwrap();
    let levels = [Level::Object, Level::Layer, Level::Scene, Level::Global];
    for set in 0..16_usize {
        let at = |level: usize| Overrides {
            max_distance: (set >> level & 1 == 1).then_some(level as f32),
            ..Default::default()
        };
        world.replace(id, Object { layer: "props".into(), overrides: at(0), ..Object::new(model) }).unwrap();
        world.set_layer("props", Some(Layer { hidden: false, overrides: at(1) })).unwrap();
        world.set_scene_overrides(at(2)).unwrap();
        world.set_global_overrides(at(3)).unwrap();
        let winner = levels.get(set.trailing_zeros() as usize).map(|&level| (set.trailing_zeros() as f32, level));
        assert_eq!(world.resolve(id, |overrides| overrides.max_distance), winner);
        assert_eq!(world.rules(id).max_distance, winner.map_or(f32::INFINITY, |(distance, _)| distance));
    }
}

#[test]
fn a_layer_changes_only_the_rules_and_blocks_of_its_own_objects() {
    let (mut world, model) = world_with(1.0);
    world.add(Object::new(model)).unwrap();
    let prop = world.add(Object { layer: "props".into(), position: DVec3::X * 99.0, ..Object::new(model) }).unwrap();
    let mut changes = Changes::default();
    world.take_changes(&mut changes);
    let overrides = Overrides { culling: Some(false), ..Overrides::default() };
    world.set_layer("props", Some(Layer { hidden: true, overrides })).unwrap();
    world.take_changes(&mut changes);
    let block = live(&world).nth(1).unwrap().block;
    assert_eq!(changes, Changes { instances: vec![], blocks: vec![block], objects: vec![1] });
    assert!(world.rules(prop).hidden && world.blocks()[block as usize].always);
    world.set_layer("props", None).unwrap();
    assert!(!world.rules(prop).hidden && !world.blocks()[block as usize].always);
}

#[test]
fn a_model_is_held_as_strongly_as_any_of_its_objects_asks() {
    let (mut world, model) = world_with(1.0);
    let mut add = |overrides| world.add(Object { overrides, ..Object::new(model) }).unwrap();
    let pinned = add(Overrides { pinned: Some(true), ..Overrides::default() });
    let kept = add(Overrides { never_unload: Some(true), ..Overrides::default() });
    assert_eq!(world.held_models(), [(model, Hold::Pinned)]);
    world.remove(pinned);
    assert_eq!(world.held_models(), [(model, Hold::NeverUnload)]);
    world.set_global_overrides(Overrides { pinned: Some(true), ..Overrides::default() }).unwrap();
    world.remove(kept);
    assert_eq!(world.held_models(), []);
}

#[test]
fn custom_bounds_stand_for_the_geometry_in_culling_but_not_in_framing() {
    let (mut world, model) = world_with(1.0);
    world.add(Object { position: DVec3::Y * 1e9, scale: DVec3::new(2.0, 1.0, -1.0), ..Object::new(model) }).unwrap();
    let framed = world.bounds();
    let sphere = CustomBounds::Sphere { centre: DVec3::X, radius: 5.0 };
    for bounds in [sphere, CustomBounds::Box { min: DVec3::new(-4.0, -5.0, -5.0), max: DVec3::new(6.0, 5.0, 5.0) }] {
        world.set_scene_overrides(Overrides { bounds: Some(bounds), ..Overrides::default() }).unwrap();
        let instance = live(&world).next().unwrap();
        let origin = world.blocks()[instance.block as usize].origin - DVec3::Y * 1e9;
        let [min, max] = [instance.bounds.min, instance.bounds.max].map(|at| origin + glam::Vec3::from(at).as_dvec3());
        assert!(min.distance(DVec3::new(-8.0, -5.0, -5.0)) < 1e-3 && max.distance(DVec3::new(12.0, 5.0, 5.0)) < 1e-3);
        assert_eq!(world.bounds(), framed);
    }
}

#[test]
fn a_callback_vetoes_unless_an_earlier_level_has_its_own() {
    let (mut world, model) = world_with(1.0);
    let calling = |callback| Overrides { visible_if: Some(callback), ..Overrides::default() };
    let plain = world.add(Object::new(model)).unwrap();
    assert!(!world.has_callbacks());
    world.add(Object { overrides: calling(VisibilityCallback::new(|_, _, _| true)), ..Object::new(model) }).unwrap();
    let from_above = VisibilityCallback::new(|_, object, camera| camera.eye.y > object.position.y);
    world.set_global_overrides(calling(from_above)).unwrap();
    for (eye, expected) in [(DVec3::ONE, vec![]), (-DVec3::ONE, vec![plain])] {
        let mut vetoed = Vec::new();
        world.vetoed(&Camera::looking_at(eye, DVec3::ZERO), |id| vetoed.push(id));
        assert_eq!(vetoed, expected);
    }
}

#[test]
fn only_unseen_unprotected_objects_skip_updates_and_only_when_asked() {
    let (mut world, model) = world_with(1.0);
    let plain = world.add(Object::new(model)).unwrap();
    let overrides = Overrides { protected: Some(true), ..Overrides::default() };
    let protected = world.add(Object { overrides, ..Object::new(model) }).unwrap();
    let fourth = UpdatePolicy::Every(4.try_into().unwrap());
    for (policy, unseen) in [(None, 12), (Some(fourth), 3), (Some(UpdatePolicy::Never), 0)] {
        policy.into_iter().for_each(|policy| world.set_update_policy(policy));
        let ticks = |id, seen| (0..12).filter(|&tick| world.needs_update(id, seen, tick)).count();
        assert_eq!([ticks(plain, false), ticks(plain, true), ticks(protected, false)], [unseen, 12, 12]);
    }
}
