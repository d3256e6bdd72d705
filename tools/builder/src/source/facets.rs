//! Tells the flat faces of a modelled surface from the strips of a curved one. The angle alone cannot: a ramp may bend by
//! less than the sides of a pipe do.
//!
//! A facet is a connected set of triangles in one plane. Along a curve, facets of like size follow each other, and each
//! one's normal lies between those of its neighbours. A facet is curved only the ways that this holds, so a cone may meet
//! a cylinder at a crease.

use glam::{Mat3A, Vec3A};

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

/// Directions, each of which stands for its opposite too, as the sum of their outer products.
#[derive(Clone, Copy)]
struct Ways(Mat3A);

impl Ways {
    fn add(&mut self, way: Vec3A) {
        self.0 += Mat3A::from_cols(way * way.x, way * way.y, way * way.z);
    }

    /// Whether any is within some 70 degrees of this one.
    fn has(&self, way: Vec3A) -> bool {
        way.dot(self.0 * way) > 0.1
    }
}

/// For each edge, whether it is a crease that no curve runs across. `smooth` is the cosine past which every edge is hard.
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
    let turn = |[own, other]: [usize; 2]| (normals[other] - normals[own]).normalize();
    let mut links: Vec<_> = soft.map(|sides| (sides.map(|it| facet_of[it]), turn(sides))).collect();
    links.sort_by_key(|link| link.0);
    links.dedup_by_key(|link| link.0);
    let [mut between, mut runs] = [(); 2].map(|()| vec![Ways(Mat3A::ZERO); normals.len()]);
    for around in links.chunk_by(|one, other| one.0[0] == other.0[0]) {
        let sizeable = around.iter().filter(|([own, other], _)| areas[*other] * MUCH_SMALLER >= areas[*own]);
        let turns = sizeable.take(MOST_NEIGHBOURS).map(|link| link.1);
        let opposed = turns.clone().filter(|one| turns.clone().any(|other| one.dot(other) < -0.3));
        opposed.for_each(|turn| between[around[0].0[0]].add(turn));
    }
    for &([own, other], turn) in &links {
        if between[own].has(turn) && between[other].has(turn) {
            runs[own].add(turn);
        }
    }
    let mut curves = runs.clone();
    for &([own, other], turn) in &links {
        if runs[other].has(turn) && areas[own] <= LIKE_SIZE * areas[other] {
            curves[own].add(turn);
        }
    }

    let is_curved = |sides: [usize; 2]| sides.iter().any(|&it| curves[facet_of[it]].has(turn(sides)));
    let is_crease = |edge| smooth < bend(edge) && bend(edge) < SLIGHT && !is_curved(sides(edge));
    (0..twins.len()).map(is_crease).collect()
}
