//! meshoptimizer's simplifier in place of ours, to measure ours against. `docs/performance.md` has the method.
//!
//! It is driven as meshoptimizer's own cluster LOD example drives it, and its own error steers the cut. That error is no
//! bound, so a build with this feature keeps no bound on the distance from the source.

use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};

use crate::pipeline::Context;
use crate::simplify::Simplified;
use crate::surface::{Surface, Triangle};

/// Of the normal, the colour and the first texture coordinates.
const WEIGHTS: [f32; 8] = [0.5, 0.5, 0.5, 1.0, 1.0, 1.0, 1.0, 1.0];

pub(crate) fn simplify(mut surface: Surface, target: usize, _: &Context, _: u32) -> Simplified {
    let mut point_of = vec![0; surface.wedges.len()];
    let mut first_wedge = vec![None; surface.points.len()];
    let mut flags = vec![SimplifyVertex::None; surface.points.len()];
    for (point, wedge) in surface.triangles.iter().flat_map(|it| it.points.into_iter().zip(it.wedges)) {
        point_of[wedge as usize] = point;
        let (point, wedge) = (point as usize, &surface.wedges[wedge as usize]);
        let first = *first_wedge[point].get_or_insert(wedge);
        if surface.points[point].share != 0 {
            flags[point] |= SimplifyVertex::Lock;
        }
        if (first.kind(), first.uvs) != (wedge.kind(), wedge.uvs) {
            flags[point] |= SimplifyVertex::Protect;
        }
    }
    let place =
        |point: &u32| (surface.points[*point as usize].position - surface.points[0].position).as_vec3().to_array();
    let positions: Vec<[f32; 3]> = point_of.iter().map(place).collect();
    let attributes = surface.wedges.iter().flat_map(|wedge| {
        let (normal, colour, uv) = (wedge.direction(), wedge.rgba() / 255.0, wedge.uv(0));
        [normal.x, normal.y, normal.z, colour.x, colour.y, colour.z, uv.x, uv.y]
    });
    let indices: Vec<_> = surface.triangles.iter().flat_map(|triangle| triangle.wedges).collect();
    let vertices = VertexDataAdapter::new(bytemuck::cast_slice(&positions), 12, 0).expect("three floats are 12 bytes");
    let flags: Vec<_> = point_of.iter().map(|&point| flags[point as usize]).collect();
    let mut error = 0.0;
    let mut kept = meshopt::simplify_with_attributes_and_locks(
        &indices,
        &vertices,
        &attributes.collect::<Vec<_>>(),
        &WEIGHTS,
        size_of_val(&WEIGHTS),
        &flags,
        3 * target,
        f32::MAX,
        SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive | SimplifyOptions::ErrorClamped,
        Some(&mut error),
    );
    if kept.len() > 4 * target {
        // Its topology is in the way. This one ignores topology and attributes, so its error counts twice.
        let locks: Vec<_> = flags.iter().map(|flags| flags.contains(SimplifyVertex::Lock)).collect();
        kept = meshopt::simplify_sloppy_with_locks(&indices, &vertices, &locks, 3 * target, f32::MAX, Some(&mut error));
        error *= 2.0 * meshopt::simplify_scale(&vertices);
    }
    let triangle = |&wedges: &[u32; 3]| Triangle {
        points: wedges.map(|wedge| point_of[wedge as usize]),
        wedges,
        bound: Default::default(),
    };
    if !kept.is_empty() {
        surface.triangles = kept.as_chunks().0.iter().map(triangle).collect();
    }
    Simplified { surface, error }
}
