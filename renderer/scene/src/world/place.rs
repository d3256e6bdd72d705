//! From an object to its instances.

use glam::{DAffine3, DMat3, DVec3};
use vgeo_container::{Aabb, Container, Mesh};

use super::bounds::{corners, largest_stretch, round_outward, transformed, union};
use super::{CustomBounds, Instance, ModelId, ObjectId};

/// The error of three f32 products and their sum, with the matrix's own rounding, relative to the terms' size.
const F32_SLACK: f64 = 4.0 * f32::EPSILON as f64;

/// Appends an instance for each placement of a model, in no block yet, and returns the box round their geometry.
pub(super) fn place(
    (object, model): (ObjectId, ModelId),
    container: &Container,
    world_from_model: DAffine3,
    custom: Option<CustomBounds>,
    instances: &mut Vec<Instance>,
) -> Option<[DVec3; 2]> {
    let custom: Option<[DVec3; 2]> = custom.map(|custom| custom_box(world_from_model.matrix3, custom));
    let boxes = container.placements().iter().zip(0..).map(|(placement, index)| {
        let world_from_mesh: DAffine3 = world_from_model * placement.world_from_mesh;
        let mesh: &Mesh = &container.meshes()[placement.mesh as usize];
        let (instance, geometry) = place_mesh((object, model, placement.mesh), mesh, world_from_mesh, 0.0);
        let offset: DVec3 = world_from_model.matrix3 * placement.world_from_mesh.translation;
        let reach: Aabb = custom.map_or(instance.reach, |custom| round_outward(custom.map(|corner| corner - offset)));
        instances.push(Instance { placement: index, reach, ..instance });
        geometry
    });
    boxes.reduce(union)
}

/// An instance in no block yet, whose bounds are wider than its geometry by `margin`, and the box round that geometry.
pub(super) fn place_mesh(
    (object, model, mesh): (ObjectId, ModelId, u32),
    record: &Mesh,
    DAffine3 { matrix3: linear, translation: position }: DAffine3,
    margin: f64,
) -> (Instance, [DVec3; 2]) {
    let [min, max] = corners(&record.aabb);
    let geometry: [DVec3; 2] = transformed(linear, [min, max]);
    let slack: DVec3 = linear.abs() * min.abs().max(max.abs()) * F32_SLACK + margin;
    let instance = Instance {
        object,
        model,
        mesh,
        placement: 0,
        part: None,
        linear: linear.as_mat3(),
        position,
        scale: largest_stretch(linear),
        bounds: Aabb::default(),
        block: 0,
        reach: round_outward([geometry[0] - slack, geometry[1] + slack]),
    };
    (instance, geometry.map(|corner| corner + position))
}

/// A bound on every number that placing a model at unit scale gives.
pub(super) fn magnitude(container: &Container) -> f64 {
    let placements = container.placements().iter().map(|placement| {
        let [min, max] = corners(&container.meshes()[placement.mesh as usize].aabb);
        let farthest: DVec3 = min.abs().max(max.abs()).max(DVec3::ONE);
        (placement.world_from_mesh.matrix3.abs() * farthest + placement.world_from_mesh.translation.abs()).length()
    });
    placements.fold(0.0, f64::max)
}

fn custom_box(linear: DMat3, custom: CustomBounds) -> [DVec3; 2] {
    match custom {
        CustomBounds::Box { min, max } => transformed(linear, [min, max]),
        CustomBounds::Sphere { centre, radius } => {
            let half: DVec3 = DVec3::from_array([0, 1, 2].map(|axis| linear.row(axis).length())) * radius;
            [linear * centre - half, linear * centre + half]
        }
    }
}
