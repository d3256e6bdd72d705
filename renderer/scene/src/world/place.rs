//! From an object to its instances.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat3, DVec3};
use vgeo_container::{Aabb, Container};

use super::bounds::{corners, largest_stretch, round_outward, transformed, union};
use super::parts::Edited;
use super::{CustomBounds, Instance, ModelId, ObjectId, Shown};

/// The error of three f32 products and their sum, with the matrix's own rounding, relative to the terms' size.
const F32_SLACK: f64 = 4.0 * f32::EPSILON as f64;

/// An object of a container, as it now stands.
pub(super) struct Standing<'a> {
    pub ids: (ObjectId, ModelId),
    pub container: &'a Container,
    pub world_from_model: DAffine3,
    pub custom: Option<CustomBounds>,
    pub edited: &'a Edited,
}

/// Appends the instances of one copy, in no block yet, and returns the box round their geometry.
pub(super) fn place(standing: &Standing<'_>, instances: &mut Vec<Instance>) -> Option<[DVec3; 2]> {
    let &Standing { ids: (object, model), container, world_from_model, custom, edited } = standing;
    let custom = custom.map(|custom| custom_box(world_from_model.matrix3, custom));
    let touched: BTreeSet<_> = edited.firsts.keys().map(|&part| container.part(part).placement).collect();
    let in_place = container.placements().iter().zip(0..).filter_map(|(placement, index)| {
        let shown = if touched.contains(&index) { Shown::Rest } else { Shown::Whole };
        let aabb = container.meshes()[placement.mesh as usize].aabb;
        (shown == Shown::Whole || container.part_of(index).is_none()).then_some((
            index,
            shown,
            aabb,
            placement.world_from_mesh,
        ))
    });
    let moved = edited.moved.iter().map(|(&first, moved)| {
        (container.part(first).placement, Shown::Only([first, moved.last]), moved.reach, moved.model_from_mesh)
    });
    let boxes = in_place.chain(moved).map(|(placement, shown, aabb, model_from_mesh)| {
        let ids = (object, model, container.placements()[placement as usize].mesh);
        let (instance, geometry) = place_mesh(ids, &aabb, world_from_model * model_from_mesh, 0.0);
        let offset = world_from_model.matrix3 * model_from_mesh.translation;
        // A moved part may have left the custom bounds, and its own are what finds its clusters.
        let custom = custom.filter(|_| !matches!(shown, Shown::Only(_)));
        let reach = custom.map_or(instance.reach, |custom| round_outward(custom.map(|corner| corner - offset)));
        instances.push(Instance { placement, shown, reach, ..instance });
        geometry
    });
    boxes.reduce(union)
}

/// An instance in no block yet, whose bounds are wider than its geometry by `margin`, and the box round that geometry.
pub(super) fn place_mesh(
    (object, model, mesh): (ObjectId, ModelId, u32),
    aabb: &Aabb,
    DAffine3 { matrix3: linear, translation: position }: DAffine3,
    margin: f64,
) -> (Instance, [DVec3; 2]) {
    let [min, max] = corners(aabb);
    let geometry: [DVec3; 2] = transformed(linear, [min, max]);
    let slack: DVec3 = linear.abs() * min.abs().max(max.abs()) * F32_SLACK + margin;
    let instance = Instance {
        object,
        model,
        mesh,
        placement: 0,
        shown: Shown::Whole,
        in_terrain: None,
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
