//! Adding, moving and removing.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use vgeo_scene::{Changes, Grid, MAX_INSTANCES, Object, SceneError, World};

use crate::models::{live, random_point, random_turn, tetrahedra, vertices, world_with};

#[test]
fn a_grid_is_centred_on_its_position_with_an_instance_for_each_copy_and_placement() {
    let mut world = World::new();
    let container = tetrahedra(1.0, &[DAffine3::IDENTITY, DAffine3::from_translation(DVec3::Y * 7.0)]);
    let origins: Vec<DVec3> = container.placements().iter().map(|each| each.world_from_mesh.translation).collect();
    let model = world.add_model(container);
    let grid = Grid { count: [3, 1, 2], spacing: DVec3::new(10.0, 99.0, 4.0) };
    world.add(Object { position: DVec3::X * 100.0, scale: DVec3::splat(2.0), grid, ..Object::new(model) }).unwrap();
    let copies = [-2.0, 2.0].into_iter().flat_map(|z| [90.0, 100.0, 110.0].map(|x| DVec3::new(x, 0.0, z)));
    let expected: Vec<DVec3> = copies.flat_map(|copy| origins.iter().map(move |origin| copy + origin * 2.0)).collect();
    assert_eq!(world.instance_count(), 12);
    assert!(live(&world).zip(expected).all(|(instance, position)| instance.position.distance(position) < 1e-12));
    let [min, max] = world.bounds().unwrap();
    assert!(min.distance(DVec3::new(89.0, -0.8, -2.4)) < 1e-3 && max.distance(DVec3::new(111.0, 15.0, 2.9)) < 1e-3);
}

#[test]
fn moving_one_object_changes_only_its_instance_and_blocks() {
    let (mut world, model) = world_with(1.0);
    let add = |index: u32| world.add(Object { position: DVec3::X * f64::from(index), ..Object::new(model) }).unwrap();
    let ids: Vec<_> = (0..1000).map(add).collect();
    let mut changes = Changes::default();
    world.take_changes(&mut changes);
    let (version, topology, old_block) =
        (world.version(), world.topology_version(), live(&world).nth(999).unwrap().block);
    world.advance(1.0);
    world.take_changes(&mut changes);
    assert_eq!((&changes, world.version()), (&Changes::default(), version));

    assert!(world.bounds().unwrap()[1].x > 999.0);
    world.set_transform(ids[999], DVec3::ZERO, DQuat::IDENTITY, DVec3::ONE).unwrap();
    world.take_changes(&mut changes);
    assert_eq!((changes.instances, changes.objects, changes.blocks.len()), (vec![999], vec![], 2));
    assert!(changes.blocks.contains(&old_block) && world.version() > version && world.topology_version() == topology);
    assert!(world.bounds().unwrap()[1].x < 999.0);
}

#[test]
fn scale_bounds_the_stretch_of_a_sheared_instance_tightly() {
    let mut random = fastrand::Rng::with_seed(3);
    let shear = |_| DAffine3::from_mat3(DMat3::from_cols_array(&[(); 9].map(|()| random.f64() * 2.0 - 1.0)));
    let mut world = World::new();
    let model = world.add_model(tetrahedra(1.0, &[vec![DAffine3::IDENTITY], (0..50).map(shear).collect()].concat()));
    for scale in [DVec3::ONE, DVec3::splat(0.01), DVec3::new(100.0, 100.0, -1.0), random_point(&mut random, 5.0)] {
        world.add(Object { scale, rotation: random_turn(&mut random), ..Object::new(model) }).unwrap();
    }
    for instance in live(&world) {
        let linear = instance.linear.as_dmat3();
        let iterate = |direction: DVec3, _| (linear.transpose() * (linear * direction)).normalize();
        let stretch = (linear * (0..2000).fold(DVec3::new(0.3, 0.5, 0.7), iterate)).length();
        assert!((1.0..1.000_01).contains(&(f64::from(instance.scale) / stretch)), "{} for {stretch}", instance.scale);
    }
}

#[test]
fn what_cannot_be_drawn_is_refused_by_name_and_changes_nothing() {
    let (mut world, model) = world_with(1.0);
    let id = world.add(Object::new(model)).unwrap();
    let version = world.version();
    let grid = |count: [u32; 3], spacing: f64| Grid { count, spacing: DVec3::splat(spacing) };
    for (object, words) in [
        (Object { scale: DVec3::new(1.0, 0.0, 1.0), ..Object::new(model) }, "'scale' cannot be zero"),
        (Object { scale: DVec3::new(1.0, f64::NAN, 1.0), ..Object::new(model) }, "'scale'"),
        (Object { position: DVec3::new(0.0, f64::NAN, 0.0), ..Object::new(model) }, "'position'"),
        (Object { rotation: DQuat::from_array([0.0; 4]), ..Object::new(model) }, "'rotation'"),
        (Object { grid: grid([1, 0, 1], 1.0), ..Object::new(model) }, "'count'"),
        (Object { grid: grid([1; 3], f64::INFINITY), ..Object::new(model) }, "'spacing'"),
        (Object { grid: grid([u32::MAX; 3], 1.0), ..Object::new(model) }, "the limit is 16777216"),
    ] {
        for error in [world.add(object.clone()).unwrap_err(), world.replace(id, object).unwrap_err()] {
            assert!(error.to_string().contains(words), "{error}");
        }
    }
    assert!(world.set_transform(id, DVec3::NAN, DQuat::IDENTITY, DVec3::ONE).is_err());
    let one_too_many = world.add(Object { grid: grid([256; 3], 1.0), ..Object::new(model) });
    assert_eq!(one_too_many, Err(SceneError::TooManyInstances(u128::from(MAX_INSTANCES) + 1)));
    assert_eq!((world.version(), world.instance_count(), world.object_count()), (version, 1, 1));
}

#[test]
fn a_million_instances_are_held() {
    let (mut world, model) = world_with(0.2);
    let grid = Grid { count: [100; 3], spacing: DVec3::splat(0.15) };
    let id = world.add(Object { grid, ..Object::new(model) }).unwrap();
    assert_eq!(world.blocks().iter().map(|block| block.members().len()).sum::<usize>(), 1_000_000);
    world.remove(id);
    assert_eq!((world.instance_count(), world.bounds(), world.typical_size()), (0, None, 1.0));
}

#[test]
fn objects_outlive_their_model_as_missing_and_follow_its_replacement() {
    let (mut world, model) = world_with(1.0);
    let id = world.add(Object { name: "kept".into(), ..Object::new(model) }).unwrap();
    let topology = world.topology_version();
    let newer = world.replace_model(model, tetrahedra(9.0, &[DAffine3::IDENTITY])).unwrap();
    assert!(live(&world).all(|instance| instance.model == newer) && world.topology_version() > topology);
    assert!(world.typical_size() > 9.0 && world.model(model).is_none());
    assert_eq!(world.add(Object::new(model)), Err(SceneError::NoModel(model)));
    world.remove_model(newer);
    assert_eq!(world.object(id), Some(&Object { name: "kept".into(), ..Object::default() }));
    assert_eq!((world.instance_count(), world.root_clusters(), world.models().count()), (0, 0, 0));
}

#[test]
fn a_removed_object_is_restored_under_its_id() {
    let (mut world, model) = world_with(1.0);
    let ids = [(); 3].map(|()| world.add(Object::new(model)).unwrap());
    let removed = ids.map(|id| world.remove(id).unwrap());
    assert_eq!(world.remove(ids[0]), None);
    world.restore(ids[2], removed[2].clone()).unwrap();
    assert_eq!(world.restore(ids[2], removed[2].clone()), Err(SceneError::IdInUse(ids[2])));
    assert_eq!(live(&world).map(|instance| instance.object).collect::<Vec<_>>(), [ids[2]]);
}

#[test]
fn the_extent_of_a_turned_mesh_is_that_of_its_vertices() {
    let mut world = World::new();
    let container = tetrahedra(1.0, &[DAffine3::from_quat(DQuat::from_scaled_axis(DVec3::splat(0.5)))]);
    let placed = |at: DVec3| container.placements()[0].world_from_mesh.transform_point3(at) * -2.0 + DVec3::X;
    let corners =
        [DVec3::min, DVec3::max].map(|pick| vertices(&container).into_iter().map(placed).reduce(pick).unwrap());
    let model = world.add_model(container.clone());
    world.add(Object { position: DVec3::X, scale: DVec3::splat(-2.0), ..Object::new(model) }).unwrap();
    assert!(world.extent().unwrap().iter().zip(corners).all(|(found, corner)| found.distance(corner) < 1e-3));
    assert!(world.bounds().unwrap().iter().zip(corners).all(|(found, corner)| found.distance(corner) > 0.1));
}
