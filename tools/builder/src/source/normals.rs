//! Computes the normals that a source lacks, and drops those that only repeat their triangle's own.

use glam::Vec3A;
use rustc_hash::FxHashMap;

use super::facets;
use super::sink::FLAT_GROUP;
use crate::surface::NONE;
use crate::topology::{Fans, Sets, next};
use crate::wedge::Wedge;

/// On a clean surface, an edge that bends by more is hard.
const CLEAN_CREASE_DEGREES: f32 = 32.0;
/// A surface whose noise leaves the crease under this was modelled, and has flat faces.
const MODELLED_CREASE_DEGREES: f32 = 32.5;
/// On any surface, an edge that bends by more is hard.
const NOISY_CREASE_DEGREES: f32 = 85.0;
/// Fewer edges than this are a shape that someone meant, and no measure of noise.
const FEWEST_NOISY_EDGES: usize = 1024;
/// The cosine of 3 degrees.
const FLAT: f32 = 0.9986;

pub(super) struct Faces<'a> {
    /// Across each triangle, as long as twice its area.
    vectors: &'a [Vec3A],
    normals: Vec<Vec3A>,
    corner_points: &'a [u32],
    fans: &'a Fans,
}

impl<'a> Faces<'a> {
    pub fn new(vectors: &'a [Vec3A], corner_points: &'a [u32], fans: &'a Fans) -> Self {
        Self {
            vectors,
            normals: vectors.iter().map(|vector| vector.normalize_or_zero()).collect(),
            corner_points,
            fans,
        }
    }

    /// The cosine of the bend at an edge. A triangle with no area has no direction, and must join no two that have.
    fn bend(&self, edge: usize, twin: u32) -> f32 {
        self.normals[edge / 3].dot(self.normals[twin as usize / 3])
    }

    /// The cosine of the bend past which an edge is hard. On a modelled surface a quarter of the edges hardly bend,
    /// being diagonals of faces; on a scan even those do, and the crease widens with them.
    fn crease(&self, twins: &[u32]) -> f32 {
        let sample = twins.iter().enumerate().step_by(1 + twins.len() / 16384 * 3);
        let mut bends: Vec<f32> =
            sample.filter(|&(_, &twin)| twin != NONE).map(|(edge, &twin)| self.bend(edge, twin)).collect();
        let mut degrees = CLEAN_CREASE_DEGREES;
        if bends.len() >= FEWEST_NOISY_EDGES {
            let quartile = bends.len() * 3 / 4;
            degrees +=
                8.0 * bends.select_nth_unstable_by(quartile, f32::total_cmp).1.clamp(-1.0, 1.0).acos().to_degrees();
        }
        degrees.min(NOISY_CREASE_DEGREES).to_radians().cos()
    }
}

/// Gives each corner with no normal the area-weighted mean of the faces that it reaches without crossing a hard edge
/// or leaving its smoothing group. A triangle of the flat group that has no normals at all stays without.
pub(super) fn fill_missing(faces: &Faces, groups: &[u16], wedges: &mut [Wedge]) {
    let stays_flat = |(corners, &group): (&[Wedge], &u16)| group == FLAT_GROUP && corners.iter().all(Wedge::is_flat);
    let stays_flat: Vec<bool> = wedges.chunks_exact(3).zip(groups).map(stays_flat).collect();
    let lacks = |corner: usize, wedge: &Wedge| wedge.is_flat() && !stays_flat[corner / 3];
    if !wedges.iter().enumerate().any(|(corner, wedge)| lacks(corner, wedge)) {
        return;
    }
    let twins = faces.fans.twins(faces.corner_points, &faces.normals);
    let crease = faces.crease(&twins);
    let is_modelled = crease > MODELLED_CREASE_DEGREES.to_radians().cos();
    let creases = is_modelled.then(|| facets::shallow_creases(faces.vectors, &faces.normals, &twins, crease));
    let mut smooth = Sets::new(wedges.len());
    for (edge, &twin) in twins.iter().enumerate().filter(|(edge, _)| creases.as_ref().is_none_or(|it| !it[*edge])) {
        if twin != NONE && groups[edge / 3] == groups[twin as usize / 3] && faces.bend(edge, twin) > crease {
            smooth.join(edge as u32, next(twin as usize) as u32);
        }
    }
    let mut sums = vec![Vec3A::ZERO; wedges.len()];
    for corner in 0..wedges.len() {
        sums[smooth.find(corner as u32) as usize] += faces.vectors[corner / 3];
    }
    let normals: Vec<[i16; 3]> =
        sums.iter().map(|&sum| if sum == Vec3A::ZERO { [0; 3] } else { Wedge::pack_normal(sum) }).collect();
    for (corner, wedge) in wedges.iter_mut().enumerate().filter(|(corner, wedge)| lacks(*corner, wedge)) {
        wedge.normal = normals[smooth.find(corner as u32) as usize];
        if wedge.is_flat() {
            // Its triangle has no area, so any normal will do, and a neighbour's makes no seam.
            let fan = faces.fans.at(faces.corner_points[corner] as usize).iter().take(8);
            let mut others = fan.map(|&other| normals[smooth.find(other) as usize]);
            wedge.normal = others.find(|&normal| normal != [0; 3]).unwrap_or(Wedge::pack_normal(Vec3A::Z));
        }
    }
}

/// Drops the normals of each material that is flat-shaded, since splitting its vertices for them would only cost.
pub(super) fn drop_where_flat(faces: &Faces, wedges: &mut [Wedge]) {
    #[derive(Default)]
    struct Tally {
        area: f32,
        curved_area: f32,
        corners: usize,
        split_corners: usize,
    }
    let mut tallies: FxHashMap<u16, Tally> = FxHashMap::default();
    for (triangle, corners) in wedges.as_chunks::<3>().0.iter().enumerate() {
        let tally = tallies.entry(corners[0].material).or_default();
        let area = faces.vectors[triangle].dot(faces.normals[triangle]);
        tally.area += area;
        tally.corners += 3;
        let even = corners[0].normal == corners[1].normal && corners[0].normal == corners[2].normal;
        if !even || corners[0].direction().dot(faces.normals[triangle]) < FLAT {
            tally.curved_area += area;
            continue;
        }
        for corner in 3 * triangle..3 * triangle + 3 {
            let first = faces.fans.at(faces.corner_points[corner] as usize)[0];
            tally.split_corners += usize::from(wedges[first as usize].normal != wedges[corner].normal);
        }
    }
    // A plane with shared normals keeps them: they cost next to nothing, and hide the grid's roughness.
    tallies.retain(|_, tally| tally.curved_area <= 0.002 * tally.area && tally.split_corners * 4 > tally.corners);
    for wedge in wedges.iter_mut().filter(|wedge| tallies.contains_key(&wedge.material)) {
        wedge.normal = [0; 3];
    }
}
