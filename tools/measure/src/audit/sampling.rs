//! Points that are spread by area over the finest level of a world's meshes.

use glam::DVec3;
use vgeo_container::BvhNode;
use vgeo_scene::surface::{finest_groups, finest_triangles, placed};
use vgeo_scene::{Instance, World};

use crate::MeasureError;

const MOST_GROUPS: usize = 4096;

/// Refuses a world that shows no mesh, or a terrain. `job` is the start of the sentence.
pub(super) fn require_meshes(worlds: [&World; 2], job: &str) -> Result<(), MeasureError> {
    let shows_terrain = |world: &World| world.objects().any(|(id, it)| it.terrain.is_some() && !world.rules(id).hidden);
    match worlds.iter().any(|world| shows_terrain(world) || shown(world).next().is_none()) {
        true => Err(MeasureError::Impossible(format!("{job} needs a mesh on each side, and no terrain"))),
        false => Ok(()),
    }
}

pub(super) fn shown(world: &World) -> impl Iterator<Item = &Instance> {
    world.instances().iter().flatten().filter(|instance| !world.rules(instance.object).hidden)
}

/// The finest groups of a world, or an even choice of them.
pub(super) fn groups_of(world: &World) -> Vec<(&Instance, &BvhNode)> {
    let mut of_meshes = std::collections::BTreeMap::new();
    for it in shown(world) {
        of_meshes.entry((it.model, it.mesh)).or_insert_with(|| finest_groups(placed(world, it).0, it.mesh));
    }
    let all = || shown(world).flat_map(|it| of_meshes[&(it.model, it.mesh)].iter().map(move |&group| (it, group)));
    let stride = shown(world).map(|it| of_meshes[&(it.model, it.mesh)].len()).sum::<usize>().div_ceil(MOST_GROUPS);
    all().step_by(stride.max(1)).collect()
}

/// Points that are spread by area over a group, from its instance's origin and each with its normal; and the area of each.
pub(super) fn points_on(
    world: &World,
    instance: &Instance,
    group: &BvhNode,
    count: usize,
) -> Result<(Vec<[DVec3; 2]>, f64), MeasureError> {
    let (container, world_from_mesh) = placed(world, instance);
    let triangles = finest_triangles(container, group, &|part| world.shows(instance, part))?;
    let triangles: Vec<_> = triangles.into_iter().map(|it| it.map(|corner| world_from_mesh.matrix3 * corner)).collect();
    let normal = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a) * world_from_mesh.matrix3.determinant().signum();
    let area = triangles.iter().map(|it| normal(it).length()).sum::<f64>() / count as f64;
    let (mut points, mut passed) = (Vec::new(), 0.0);
    for triangle @ [a, b, c] in &triangles {
        passed += normal(triangle).length();
        while (points.len() as f64 + 0.5) * area < passed {
            let [u, v] = [0.754_877_666, 0.569_840_291].map(|step| (0.3 + step * points.len() as f64).fract());
            let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
            points.push([a + (b - a) * u + (c - a) * v, normal(triangle)]);
        }
    }
    Ok((points, area))
}
