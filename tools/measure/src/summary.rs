//! The counts and bounds of a whole world.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat3, DVec3};
use serde_json::{Value, json};
use vgeo_container::{Container, Level, Summary};
use vgeo_scene::surface::{Triangle, least};
use vgeo_scene::{ModelId, ObjectId, World, transformed, union};

use crate::MeasureError;

/// Sums the containers that a world's objects show. Source triangles and instances count every copy; all else counts
/// each container once. Stuck groups keep their own container's mesh numbers. A terrain adds only its bounds. With no geometry, the bounds are zero.
pub fn summarise(world: &World) -> Result<Summary, MeasureError> {
    let mut total = Summary::default();
    let mut counted: BTreeSet<ModelId> = BTreeSet::new();
    let mut bounds: [DVec3; 2] = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    for (id, object) in world.objects() {
        let Some((model, container)) = object.model.and_then(|model| Some((model, world.model(model)?))) else {
            bounds = world.object_extent(id).map_or(bounds, |terrain| union(bounds, terrain));
            add(&mut total.instances, world.instances_of(id).len() as u64);
            continue;
        };
        let own: &Summary = container.summary();
        add(&mut total.source_triangles, own.source_triangles.saturating_mul(object.copies() as u64));
        add(&mut total.instances, own.instances.saturating_mul(object.copies() as u64));
        bounds = widen(bounds, container, world, id)?;
        if !counted.insert(model) {
            continue;
        }
        add(&mut total.unique_triangles, own.unique_triangles);
        add(&mut total.non_finite_triangles, own.non_finite_triangles);
        add(&mut total.bytes, own.bytes);
        add(&mut total.pages, own.pages);
        add(&mut total.textures, own.textures);
        add(&mut total.texture_bytes, own.texture_bytes);
        add(&mut total.clusters, own.clusters);
        add(&mut total.groups, own.groups);
        add(&mut total.root_triangles, own.root_triangles);
        total.levels.resize(total.levels.len().max(own.levels.len()), Level::default());
        for (sum, level) in total.levels.iter_mut().zip(&own.levels) {
            add(&mut sum.clusters, level.clusters);
            add(&mut sum.triangles, level.triangles);
            add(&mut sum.pages, level.pages);
        }
        total.build_options =
            own.build_options.filter(|_| counted.len() == 1 || total.build_options == own.build_options);
        total.stuck.extend_from_slice(&own.stuck);
        total.warnings.extend_from_slice(&own.warnings);
    }
    total.bounds = if bounds[0].is_finite() { bounds } else { [DVec3::ZERO; 2] };
    Ok(total)
}

/// The object that `vgeo info --json` prints.
pub fn summary_json(summary: &Summary) -> Value {
    let level =
        |level: &Level| json!({ "clusters": level.clusters, "triangles": level.triangles, "pages": level.pages });
    let stuck = summary.stuck.iter().map(|stuck| {
        json!({
            "mesh": stuck.mesh, "level": stuck.level, "triangles": stuck.triangles,
            "centre": stuck.sphere.centre, "radius": stuck.sphere.radius, "reason": stuck.reason,
        })
    });
    let [min, max] = summary.bounds.map(|corner| corner.to_array());
    json!({
        "source_triangles": summary.source_triangles,
        "unique_triangles": summary.unique_triangles,
        "non_finite_triangles": summary.non_finite_triangles,
        "instances": summary.instances,
        "bounds": (summary.instances > 0 || min != max).then(|| json!({ "min": min, "max": max })),
        "bytes": summary.bytes,
        "textures": summary.textures,
        "texture_bytes": summary.texture_bytes,
        "pages": summary.pages,
        "clusters": summary.clusters,
        "groups": summary.groups,
        "root_triangles": summary.root_triangles,
        "levels": summary.levels.iter().map(level).collect::<Value>(),
        "stuck": stuck.collect::<Value>(),
        "warnings": summary.warnings,
        "build_options": summary.build_options.map(|built| json!({
            "textures": format!("{:?}", built.textures).to_lowercase(),
            "codec": format!("{:?}", built.codec).to_lowercase(),
            "precision": built.precision,
        })),
    })
}

fn add(sum: &mut u64, more: u64) {
    *sum = sum.saturating_add(more);
}

/// Widens a box to just hold an object's vertices.
fn widen(
    mut bounds: [DVec3; 2],
    container: &Container,
    world: &World,
    id: ObjectId,
) -> Result<[DVec3; 2], MeasureError> {
    let object = world.object(id).expect("it was listed");
    let world_from_model = object.world_from_model(world.time());
    let (linear, span): (DMat3, DVec3) = (world_from_model.matrix3, object.grid.half_span());
    let is_along_an_axis = |row: DVec3| row.abs().element_sum() <= row.abs().max_element() * (1.0 + 1e-12);
    if object.parts.is_empty() && (0..3).all(|axis| is_along_an_axis(linear.row(axis))) {
        let [min, max] =
            transformed(linear, container.summary().bounds).map(|corner| corner + world_from_model.translation);
        let exact: bool = world_from_model == DAffine3::IDENTITY;
        let [min, max] = if exact { container.summary().bounds } else { [min, max] };
        return Ok(union(bounds, [min - span, max + span]));
    }
    // A turned box is larger than what it holds, so the farthest vertex on each side is looked up.
    let all = world.instances_of(id);
    let of_one_copy = all[..all.len() / object.copies() as usize].iter();
    for instance in of_one_copy.flat_map(|&index| &world.instances()[index as usize]) {
        let world_from_mesh = world_from_model * world.model_from_mesh(instance).expect("it is of a container");
        let shows = &|part| world.shows(instance, part);
        for (side, sign) in bounds.iter_mut().zip([1.0, -1.0]) {
            for axis in 0..3 {
                let inward: DVec3 = world_from_mesh.matrix3.row(axis) * sign;
                let start: f64 = world_from_mesh.translation[axis] * sign - span[axis];
                let bound = |[min, max]: [DVec3; 2]| start + (inward * min).min(inward * max).element_sum();
                let value =
                    |corners: &Triangle| start + corners.iter().map(|at| inward.dot(*at)).fold(f64::MAX, f64::min);
                side[axis] = sign * least(container, instance.mesh, shows, side[axis] * sign, bound, value)?;
            }
        }
    }
    Ok(bounds)
}
