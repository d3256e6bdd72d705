//! Small real containers, and an oracle for where their vertices lie.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use vgeo_builder::{BuildOptions, MeshSink, Model, Placement, Vertices, build_with};
use vgeo_container::{Container, Material, PageId};
use vgeo_scene::{Instance, ModelId, World};

/// A lopsided tetrahedron about `width` wide, placed once for each transform.
pub fn tetrahedra(width: f64, placements: &[DAffine3]) -> Arc<Container> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tetrahedra.vgeo");
    let positions = [[-0.5, -0.3, -0.2], [0.5, -0.4, -0.1], [0.1, 0.5, 0.0], [0.0, 0.1, 0.45]];
    let positions = positions.map(|position| position.map(|coordinate| coordinate * width));
    let produce = |sink: &mut dyn MeshSink| {
        sink.begin_mesh("tetrahedron")?;
        sink.vertices(Vertices { positions: &positions, ..Vertices::default() })?;
        sink.triangles(0, &[[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]])?;
        sink.end_mesh()?;
        let place = |&world_from_mesh: &DAffine3| Placement { mesh: 0, world_from_mesh, ..Placement::default() };
        let placements = placements.iter().map(place).collect();
        Ok(Model { materials: vec![Material::default()], placements, ..Model::default() })
    };
    build_with("tetrahedra", produce, &path, &BuildOptions::default(), &|_| true).unwrap();
    Arc::new(Container::open_path(&path).unwrap())
}

pub fn world_with(width: f64) -> (World, ModelId) {
    let mut world = World::new();
    let model = world.add_model(tetrahedra(width, &[DAffine3::IDENTITY]));
    (world, model)
}

/// The decoded vertices of a container's one mesh.
pub fn vertices(container: &Container) -> Vec<DVec3> {
    let geometry = container.read_page(PageId(0)).unwrap().geometry(0);
    (0..geometry.positions.len()).map(|vertex| geometry.position(vertex).as_dvec3()).collect()
}

pub fn live(world: &World) -> impl Iterator<Item = &Instance> {
    world.instances().iter().flatten()
}

pub fn random_point(random: &mut fastrand::Rng, reach: f64) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| (random.f64() * 2.0 - 1.0) * reach))
}

pub fn random_turn(random: &mut fastrand::Rng) -> DQuat {
    DQuat::from_scaled_axis(random_point(random, 3.0))
}
