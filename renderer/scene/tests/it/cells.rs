//! The spatial hash.

use glam::{DAffine3, DVec3};
use vgeo_container::Aabb;
use vgeo_scene::{BLOCK_INSTANCES, Changes, Grid, Object, ObjectId, World};

use crate::models::{live, random_point, random_turn, tetrahedra, vertices, world_with};

fn corners(aabb: &Aabb) -> [DVec3; 2] {
    [aabb.min, aabb.max].map(|corner| DVec3::from_array(corner.map(f64::from)))
}

fn holds([min, max]: [DVec3; 2], point: DVec3) -> bool {
    min.cmple(point).all() && point.cmple(max).all()
}

/// Each instance is in just one block, whose box, mask and origin fit its members.
fn assert_filed(world: &World) {
    let mut listed = vec![0; world.instances().len()];
    for (index, block) in world.blocks().iter().enumerate().filter(|(_, block)| !block.members().is_empty()) {
        assert!(block.members().len() <= BLOCK_INSTANCES);
        let (mut mask, mut bounds) = (0, [DVec3::INFINITY, DVec3::NEG_INFINITY]);
        for &member in block.members() {
            let instance = world.instances()[member as usize].unwrap();
            let [min, max] = corners(&instance.bounds);
            assert_eq!(instance.block as usize, index);
            assert!(((min + max) / 2.0).abs().max_element() <= block.cell_size() * 0.501, "it was not rebased");
            listed[member as usize] += 1;
            mask |= world.object(instance.object).unwrap().category;
            bounds = [bounds[0].min(min), bounds[1].max(max)];
        }
        assert_eq!((block.mask, corners(&block.bounds)), (mask, bounds));
    }
    assert!(listed.iter().zip(world.instances()).all(|(&count, instance)| count == i32::from(instance.is_some())));
}

fn used_blocks(world: &World) -> usize {
    world.blocks().iter().filter(|block| !block.members().is_empty()).count()
}

#[test]
fn bounds_hold_every_vertex_a_billion_units_out_where_plain_rounding_does_not() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut world, model) = world_with(0.2);
    let container = world.model(model).unwrap().clone();
    let (vertices, world_from_mesh) = (vertices(&container), container.placements()[0].world_from_mesh);
    let mut far = |index: usize| {
        let corner = DVec3::from_array([1, 2, 4].map(|bit| if index & bit == 0 { -1e9 } else { 1e9 }));
        (corner + random_point(&mut random, 40.0), random_turn(&mut random), random_point(&mut random, 3.0))
    };
    let ids: Vec<ObjectId> = (0..2000).map(|_| world.add(Object::new(model)).unwrap()).collect();
    let (mut lost_by_plain_rounding, mut lost_in_cell) = (0, 0);
    for round in 0..3 {
        for (index, &id) in ids.iter().enumerate() {
            let (position, rotation, scale) = far(index + round);
            world.set_transform(id, position, rotation, scale).unwrap();
        }
        assert_filed(&world);
        for instance in live(&world) {
            let object = world.object(instance.object).unwrap();
            let origin = world.blocks()[instance.block as usize].origin;
            let turned = |vertex: &DVec3| object.rotation * (object.scale * world_from_mesh.transform_point3(*vertex));
            // Relative to the cell the sum is exact to 1e-14; the instance's position is rounded to 1.2e-7.
            let placed = object.position + turned(&DVec3::ZERO);
            assert!(placed.distance(instance.position) < 3e-7);
            let in_cell = |vertex: &DVec3| instance.position - origin + (turned(vertex) - turned(&DVec3::ZERO));
            let points: Vec<DVec3> = vertices.iter().map(in_cell).collect();
            let [min, max] = corners(&instance.bounds);
            assert!(points.iter().all(|&point| holds([min, max], point)));
            assert!(min.distance(max) < 0.6 * object.scale.abs().max_element() + 1e-3, "the bounds are loose");

            let tight = [DVec3::min, DVec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap());
            let nearest = |offset: DVec3| tight.map(|corner| (corner + offset).as_vec3().as_dvec3() - offset);
            lost_by_plain_rounding += usize::from(!points.iter().all(|&point| holds(nearest(origin), point)));
            lost_in_cell += usize::from(!points.iter().all(|&point| holds(nearest(DVec3::ZERO), point)));
        }
    }
    assert!(lost_by_plain_rounding > 5900 && lost_in_cell > 5000, "{lost_by_plain_rounding}, {lost_in_cell}");
}

#[test]
fn a_mirror_kept_by_changes_alone_stays_equal_through_random_edits() {
    let mut random = fastrand::Rng::with_seed(2);
    let (mut world, small) = world_with(0.2);
    let placements = [DAffine3::IDENTITY, DAffine3::from_translation(DVec3::X * 900.0)];
    let large = world.add_model(tetrahedra(300.0, &placements));
    let (mut ids, mut changes) = (Vec::new(), Changes::default());
    let (mut instances, mut blocks, mut rules) = (Vec::new(), Vec::new(), Vec::new());
    for step in 0..1500 {
        let object = Object {
            position: random_point(&mut random, [0.5, 30.0, 1e9][step / 100 % 3]),
            rotation: random_turn(&mut random),
            grid: Grid { count: [(); 3].map(|()| random.u32(1..4)), spacing: random_point(&mut random, 2.0) },
            category: 1 << random.u32(..32),
            ..Object::new(if random.u32(..10) < [1, 9][step / 750] { large } else { small })
        };
        let at = random.usize(..ids.len().max(1));
        match random.u32(..5) {
            0 if !ids.is_empty() => assert!(world.remove(ids.swap_remove(at)).is_some()),
            1 if !ids.is_empty() => drop(world.replace(ids[at], object).unwrap()),
            2 if !ids.is_empty() => world.set_transform(ids[at], object.position, object.rotation, DVec3::ONE).unwrap(),
            _ => ids.push(world.add(object).unwrap()),
        }
        if step % 7 != 0 {
            continue;
        }
        assert_filed(&world);
        world.take_changes(&mut changes);
        let block = |index: usize| {
            let block = &world.blocks()[index];
            Some((block.origin, block.bounds, block.mask, block.always, block.members().to_vec()))
        };
        instances.resize(world.instances().len(), None);
        blocks.resize(world.blocks().len(), None);
        rules.resize(world.object_slots() as usize, None);
        changes.instances.iter().for_each(|&at| instances[at as usize] = world.instances()[at as usize]);
        changes.blocks.iter().for_each(|&at| blocks[at as usize] = block(at as usize));
        changes.objects.iter().for_each(|&at| rules[at as usize] = Some(world.rules(ObjectId::from_index(at))));
        assert!([&changes.instances, &changes.blocks].iter().all(|list| list.is_sorted_by(|one, next| one < next)));
        assert!(instances == world.instances());
        assert!(blocks.iter().enumerate().all(|(index, kept)| *kept == block(index)));
        assert!(rules.iter().zip(0..).all(|(kept, index)| *kept == Some(world.rules(ObjectId::from_index(index)))));
        assert_eq!(world.root_clusters(), live(&world).count() as u64);
    }
}

#[test]
fn cells_fit_the_size_and_spacing_of_the_instances() {
    for (width, spacing) in [(0.2, 0.15), (0.2, 25.0), (14_000.0, 14_000.0), (1e-4, 1e-3)] {
        let (mut world, model) = world_with(width);
        let grid = Grid { count: [40, 10, 40], spacing: DVec3::splat(spacing) };
        world.add(Object { grid, ..Object::new(model) }).unwrap();
        assert_filed(&world);
        assert!((width..2.0 * width).contains(&world.typical_size()));
        assert!((spacing..20.0 * spacing).contains(&world.cell_size()), "{width}: {}", world.cell_size());
        assert!(used_blocks(&world) < 16_000 / 3, "{width}: {} blocks", used_blocks(&world));
        assert!(world.blocks().iter().all(|block| !block.always));
    }
}

#[test]
fn terrain_among_small_things_is_oversized_and_always_considered() {
    let (mut world, small) = world_with(0.2);
    let terrain = world.add_model(tetrahedra(14_000.0, &[DAffine3::IDENTITY]));
    let terrain = world.add(Object::new(terrain)).unwrap();
    world.add(Object { grid: Grid { count: [20; 3], spacing: DVec3::splat(0.3) }, ..Object::new(small) }).unwrap();
    assert_filed(&world);
    for instance in live(&world) {
        let block = &world.blocks()[instance.block as usize];
        assert_eq!([block.oversized, block.always], [instance.object == terrain; 2]);
    }
    assert!(world.cell_size() < 10.0);
}

#[test]
fn no_widening_is_lost_between_threads() {
    let (mut world, model) = world_with(1.0);
    let centre = DVec3::splat(-1e9);
    world.add(Object { position: centre, ..Object::new(model) }).unwrap();
    world.take_changes(&mut Changes::default());
    let (version, shared) = (world.version(), &world);
    let directions = [DVec3::AXES, DVec3::AXES.map(|axis| -axis)].concat();
    std::thread::scope(|scope| {
        for &direction in &directions {
            let reach = move |step: u32| [centre + direction * f64::from(step) / 1000.0; 2];
            scope.spawn(move || (1..=20_000).for_each(|step| shared.widen(0, reach(step)).unwrap()));
        }
    });
    assert!(world.version() > version && world.widen(1, [centre; 2]).is_err());
    let mut changes = Changes::default();
    world.take_changes(&mut changes);
    assert_eq!(changes.instances, [0]);
    assert_filed(&world);
    let block = &world.blocks()[live(&world).next().unwrap().block as usize];
    let [min, max] = corners(&block.bounds).map(|corner| corner + (block.origin - centre));
    assert!(holds([min, max], DVec3::splat(20.0)) && holds([min, max], DVec3::splat(-20.0)));
    assert!((max - min).max_element() < 40.001);
}
