//! Questions about the finest triangles, answered on the CPU from the BVH and only the pages that matter.

use glam::{DAffine3, DMat3, DVec3};
use vgeo_container::{Aabb, BvhNode, Container, ContainerError, Geometry, Page, PageId};

pub use crate::world::corners;
use crate::{Instance, World};

pub type Triangle = [DVec3; 3];

/// An instance's container, and its transform with none of the rounding that the GPU's copy has.
pub fn placed<'a>(world: &'a World, instance: &Instance) -> (&'a Container, DAffine3) {
    let container: &Container = world.model(instance.model).expect("a live instance has a model");
    if let Some(place) = instance.place_in_terrain() {
        return (container, place);
    }
    let object = world.object(instance.object).expect("a live instance has an object");
    let model_from_mesh = world.model_from_mesh(instance).expect("it is of a container").matrix3;
    let linear: DMat3 = object.world_from_model(world.time()).matrix3 * model_from_mesh;
    (container, DAffine3::from_mat3_translation(linear, instance.position))
}

pub fn children<'a>(container: &'a Container, node: &BvhNode) -> &'a [BvhNode] {
    let inner: bool = node.count_or_group & BvhNode::LEAF == 0;
    if inner { &container.nodes()[node.link as usize..][..usize::from(node.count_or_group)] } else { &[] }
}

/// The BVH leaves of a mesh whose groups hold any of the source's own triangles, neighbours near each other.
pub fn finest_groups(container: &Container, mesh: u32) -> Vec<&BvhNode> {
    let mut stack: Vec<&BvhNode> = vec![&container.nodes()[container.meshes()[mesh as usize].bvh_root as usize]];
    let mut groups: Vec<&BvhNode> = Vec::new();
    while let Some(node) = stack.pop() {
        stack.extend(children(container, node));
        groups.extend(is_finest(node).then_some(node));
    }
    groups
}

pub fn is_finest(node: &BvhNode) -> bool {
    node.count_or_group & BvhNode::LEAF != 0 && node.least_error == 0.0
}

/// Whether a triangle counts, given its part if it has one.
pub type Shows<'a> = &'a dyn Fn(Option<u32>) -> bool;

/// The source's own triangles in a BVH leaf's group, in the mesh's space.
pub fn finest_triangles(container: &Container, leaf: &BvhNode, shows: Shows) -> Result<Vec<Triangle>, ContainerError> {
    let page: Page = container.read_page(PageId(leaf.link))?;
    let clusters = page.groups()[usize::from(leaf.count_or_group & !BvhNode::LEAF)].clusters();
    let leaves = clusters.filter(|&cluster| page.child_of(&page.clusters()[cluster]).is_none());
    Ok(leaves.flat_map(|cluster| triangles_of(&page, cluster, shows)).collect())
}

pub fn triangles_of(page: &Page, cluster: usize, shows: Shows) -> impl Iterator<Item = Triangle> + use<> {
    let geometry = shown_geometry(page, cluster, shows);
    (0..geometry.triangles.len())
        .map(move |nth| geometry.triangles[nth].map(|corner| geometry.position(corner.into()).as_dvec3()))
}

pub fn shown_geometry(page: &Page, cluster: usize, shows: Shows) -> Geometry {
    let mut geometry = page.geometry(cluster);
    let all = std::mem::take(&mut geometry.triangles);
    geometry.triangles = all.into_iter().filter(|&triangle| shows(geometry.part_of(triangle))).collect();
    geometry
}

/// The instances whose bounds a ray crosses, hidden or not, by where it enters them, and with their indices.
pub fn instances_along(world: &World, origin: DVec3, direction: DVec3) -> Vec<(f64, u32, &Instance)> {
    let mut crossed: Vec<(f64, u32, &Instance)> = Vec::new();
    for block in world.blocks() {
        let entry = |bounds: &Aabb| enter(corners(bounds), origin - block.origin, direction);
        if entry(&block.bounds).is_finite() {
            let members =
                block.members().iter().filter_map(|&index| Some((index, world.instances()[index as usize].as_ref()?)));
            crossed.extend(members.map(|(index, it)| (entry(&it.bounds), index, it)).filter(|(at, ..)| at.is_finite()));
        }
    }
    crossed.sort_by(|one, other| one.0.total_cmp(&other.0));
    crossed
}

/// The least `value` of any of a mesh's finest triangles, or `best` if that is less.
/// `bound` gives a number that no triangle in a box is under.
pub fn least(
    container: &Container,
    mesh: u32,
    shows: Shows,
    mut best: f64,
    bound: impl Fn([DVec3; 2]) -> f64,
    value: impl Fn(&Triangle) -> f64,
) -> Result<f64, ContainerError> {
    let root: &BvhNode = &container.nodes()[container.meshes()[mesh as usize].bvh_root as usize];
    let mut stack: Vec<(f64, &BvhNode)> = vec![(bound(corners(&root.aabb)), root)];
    while let Some((at_least, node)) = stack.pop() {
        if at_least >= best {
            continue;
        }
        if is_finest(node) {
            best = finest_triangles(container, node, shows)?.iter().map(&value).fold(best, f64::min);
        }
        let first: usize = stack.len();
        stack.extend(children(container, node).iter().map(|child| (bound(corners(&child.aabb)), child)));
        stack[first..].sort_by(|one, other| other.0.total_cmp(&one.0));
    }
    Ok(best)
}

/// Where a ray enters a box; infinite if it does not.
pub fn enter([min, max]: [DVec3; 2], origin: DVec3, direction: DVec3) -> f64 {
    let (mut near, mut far): (f64, f64) = (0.0, f64::INFINITY);
    for axis in 0..3 {
        let faces: [f64; 2] = [min, max].map(|corner| (corner[axis] - origin[axis]) / direction[axis]);
        // A NaN, from a ray that runs in a face, rules nothing out.
        if !faces[0].is_nan() && !faces[1].is_nan() {
            (near, far) = (near.max(faces[0].min(faces[1])), far.min(faces[0].max(faces[1])));
        }
    }
    if near <= far * (1.0 + 1e-12) { near } else { f64::INFINITY }
}

/// Where a ray meets either side of a triangle; infinite if it does not.
pub fn hit([a, b, c]: &Triangle, origin: DVec3, direction: DVec3) -> f64 {
    let (normal, from_a): (DVec3, DVec3) = ((b - a).cross(c - a), origin - a);
    let (facing, across): (f64, DVec3) = (-direction.dot(normal), from_a.cross(direction));
    let (u, v, steps) = ((c - a).dot(across) / facing, -(b - a).dot(across) / facing, from_a.dot(normal) / facing);
    if u >= -1e-9 && v >= -1e-9 && u + v <= 1.0 + 1e-9 && steps >= 0.0 { steps } else { f64::INFINITY }
}

/// The square of a triangle's distance from the origin.
pub fn squared_from_origin(triangle: Triangle) -> f64 {
    nearest_to_origin(triangle).length_squared()
}

/// The point of a triangle that is nearest the origin.
pub fn nearest_to_origin([a, b, c]: Triangle) -> DVec3 {
    let (normal, edges): (DVec3, [(DVec3, DVec3); 3]) = ((b - a).cross(c - a), [(a, b), (b, c), (c, a)]);
    if edges.iter().all(|(from, to)| from.cross(*to).dot(normal) > 0.0) {
        return normal * (a.dot(normal) / normal.length_squared());
    }
    let to_edge = |(from, to): (DVec3, DVec3)| {
        let along: f64 = -from.dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
        from.lerp(to, along.clamp(0.0, 1.0))
    };
    edges
        .map(to_edge)
        .into_iter()
        .fold(a, |best, next| if next.length_squared() < best.length_squared() { next } else { best })
}
