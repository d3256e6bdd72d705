//! Tells the flat faces of a modelled surface from the strips of a curved one. The angle alone cannot: a ramp may bend by
//! less than the sides of a pipe do.
//!
//! A facet is a connected set of triangles in one plane. Along a curve, facets of like size follow each other, and each
//! one's normal lies between those of its neighbours.

use glam::Vec3A;

use crate::surface::NONE;
use crate::topology::Sets;

/// The cosine of half a degree, under which an edge is inside a facet.
const COPLANAR: f32 = 0.999_96;
/// The cosine of 3 degrees, under which no crease is worth a seam.
const SLIGHT: f32 = 0.998_6;
/// A facet is not curved by neighbours that are this many times smaller.
const MUCH_SMALLER: f32 = 6.0;
/// The first and last strip of a curve are within this factor of the next.
const LIKE_SIZE: f32 = 3.0;
/// The most neighbours of a facet that are compared with each other.
const MOST_NEIGHBOURS: usize = 16;

/// For each edge, whether it is a crease between two flat faces. `smooth` is the cosine past which every edge is hard.
pub(super) fn shallow_creases(vectors: &[Vec3A], normals: &[Vec3A], twins: &[u32], smooth: f32) -> Vec<bool> {
    let sides = |edge: usize| [edge / 3, twins[edge] as usize / 3];
    let bend = |edge: usize| if twins[edge] == NONE { -1.0 } else { normals[edge / 3].dot(normals[sides(edge)[1]]) };
    let mut sets = Sets::new(normals.len());
    for edge in (0..twins.len()).filter(|&edge| bend(edge) > COPLANAR) {
        sets.join(edge as u32 / 3, twins[edge] / 3);
    }
    let facet_of: Vec<usize> = (0..normals.len() as u32).map(|triangle| sets.find(triangle) as usize).collect();
    let mut areas = vec![0.0; normals.len()];
    facet_of.iter().zip(vectors).for_each(|(&facet, vector)| areas[facet] += vector.length());

    // Each facet's neighbours across soft edges, with the way that the normal turns there.
    let soft = (0..twins.len()).filter(|&edge| smooth < bend(edge) && bend(edge) <= COPLANAR).map(sides);
    let mut links: Vec<([usize; 2], Vec3A)> =
        soft.map(|[own, other]| ([facet_of[own], facet_of[other]], normals[other] - normals[own])).collect();
    links.sort_by_key(|link| link.0);
    links.dedup_by_key(|link| link.0);
    let mut lies_between = vec![false; normals.len()];
    for around in links.chunk_by(|one, other| one.0[0] == other.0[0]) {
        let sizeable = around.iter().filter(|([own, other], _)| areas[*other] * MUCH_SMALLER >= areas[*own]);
        let turns = sizeable.take(MOST_NEIGHBOURS).map(|(_, turn)| turn.normalize());
        lies_between[around[0].0[0]] = turns.clone().any(|one| turns.clone().any(|other| one.dot(other) < -0.3));
    }
    let mut is_in_run = vec![false; normals.len()];
    links.iter().for_each(|&([own, other], _)| is_in_run[own] |= lies_between[own] && lies_between[other]);
    let mut is_curved = is_in_run.clone();
    links
        .iter()
        .for_each(|&([own, other], _)| is_curved[own] |= is_in_run[other] && areas[own] <= LIKE_SIZE * areas[other]);

    let is_crease =
        |edge| smooth < bend(edge) && bend(edge) < SLIGHT && sides(edge).iter().all(|&it| !is_curved[facet_of[it]]);
    (0..twins.len()).map(is_crease).collect()
}
