//! The first pass over a mesh: its bounds, the sizes of its triangles and a sample of where they lie.

use std::sync::Mutex;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::batch::{Batch, spans};
use super::sink::SourceMesh;
use crate::bounds::Bounds;
use crate::error::Result;
use crate::pipeline::Context;
use crate::progress::SURVEYED;

/// Fewer triangles than this are no detail, however small they are.
const FEWEST_OF_DETAIL: u64 = 8;

/// Counts lengths or areas by their squares' powers of two. Unlike a sum, it does not depend on their order.
struct Histogram(Box<[u64; 2048]>);

impl Histogram {
    fn new() -> Self {
        Self(Box::new([0; 2048]))
    }

    fn count(&mut self, square: f64) {
        self.0[(square.to_bits() >> 52) as usize % 2048] += 1;
    }

    fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&*other.0).for_each(|(own, other)| *own += other);
    }

    /// Each size that occurs, from the least, with its count.
    fn sizes(&self) -> impl Iterator<Item = (f64, u64)> {
        let bins = (0..2047).zip(*self.0).filter(|&(_, count)| count > 0);
        bins.map(|(bin, count)| (f64::from_bits(bin << 52).sqrt(), count))
    }

    fn smallest_detail(&self) -> f64 {
        let mut smaller = 0;
        let is_enough = |&(_, count): &(f64, u64)| {
            smaller += count;
            smaller >= FEWEST_OF_DETAIL
        };
        self.sizes().find(is_enough).map_or(f64::INFINITY, |(size, _)| size)
    }
}

pub(crate) struct Survey {
    /// Of the finite triangles that have an area, in the mesh's own space.
    pub bounds: Bounds,
    /// Of all finite triangles, over all of the mesh's placements.
    pub world: Bounds,
    pub non_finite: u64,
    /// To within a fifth.
    pub area: f64,
    /// The median of the sample's edges that have any length.
    pub typical_edge: Option<f64>,
    /// A few triangles have an edge this short.
    pub shortest_edge: f64,
    /// A few triangles have no edge longer than this.
    pub smallest_triangle: f64,
    /// Whether its coordinates were rounded to a good part of an edge, as a compressed scan's are, so that some of its
    /// triangles lie along two axes by chance.
    pub is_quantised: bool,
    /// The centroids of about one triangle in `stride`.
    pub sample: Vec<DVec3>,
    pub stride: u64,
}

/// What some batches hold.
struct Found {
    bounds: Bounds,
    world: Bounds,
    non_finite: u64,
    sample: Vec<DVec3>,
    edges: Vec<f64>,
    /// Of each triangle's shortest edge, its longest, and twice its area.
    sizes: [Histogram; 3],
    /// The least that two corners differ along an axis, if they do.
    quantum: f64,
    /// Triangles that lie along two axes.
    aligned: u64,
}

impl Found {
    fn new() -> Self {
        let (empty, sizes) = (Bounds::EMPTY, [(); 3].map(|()| Histogram::new()));
        Self {
            bounds: empty,
            world: empty,
            non_finite: 0,
            sample: Vec::new(),
            edges: Vec::new(),
            sizes,
            quantum: f64::INFINITY,
            aligned: 0,
        }
    }

    /// `known` lies inside the mesh's bounds in the world.
    fn of(batch: &Batch, stride: u64, placements: &[DAffine3], known: Bounds) -> Self {
        let finite: Vec<bool> = batch.positions.iter().map(|position| position.is_finite()).collect();
        let (mut found, mut used, mut drawn) = (Self::new(), vec![false; finite.len()], vec![false; finite.len()]);
        for (number, &[a, b, c, _]) in (batch.first..).zip(&batch.triangles) {
            let vertices = [a as usize, b as usize, c as usize];
            if !vertices.iter().all(|&vertex| finite[vertex]) {
                found.non_finite += 1;
                continue;
            }
            vertices.iter().for_each(|&vertex| used[vertex] = true);
            let [a, b, c] = vertices.map(|vertex| batch.positions[vertex]);
            let across = (b - a).cross(c - a);
            if across == DVec3::ZERO {
                continue;
            }
            vertices.iter().for_each(|&vertex| drawn[vertex] = true);
            let squares = DVec3::new(a.distance_squared(b), b.distance_squared(c), c.distance_squared(a));
            let sizes = [squares.min_element(), squares.max_element(), across.length_squared()];
            found.sizes.iter_mut().zip(sizes).for_each(|(histogram, square)| histogram.count(square));
            let [one, other] = [b - a, c - a].map(DVec3::abs);
            found.quantum =
                found.quantum.min(DVec3::select(one.cmpeq(DVec3::ZERO), DVec3::INFINITY, one).min_element());
            found.aligned += u64::from((one + other).cmpeq(DVec3::ZERO).any());
            // The golden ratio spreads the sample evenly, in step with no pattern of the file.
            if number.wrapping_mul(0x9E37_79B9_7F4A_7C15) <= u64::MAX / stride {
                found.sample.push((a + b + c) / 3.0);
                found.edges.extend(squares.to_array().map(f64::sqrt));
            }
        }
        let points =
            |marks| batch.positions.iter().zip(marks).filter(|&(_, &mark)| mark).map(|(&position, _)| position);
        let all = Bounds::of(points(&used));
        (found.bounds, found.world) = (Bounds::of(points(&drawn)), known);
        for placement in placements.iter().filter(|_| all.min.is_finite()) {
            // Most placements of a crowd lie inside what is already known, and need no look at their vertices.
            let loose = all.placed(placement);
            let loose = loose.widened(1e-12 * loose.min.abs().max(loose.max.abs()).max_element());
            if !(found.world.holds(loose.min) && found.world.holds(loose.max)) {
                found.world = found.world.union(Bounds::of(points(&used).map(|it| placement.transform_point3(it))));
            }
        }
        found
    }

    fn add(&mut self, mut other: Self) {
        (self.bounds, self.world) = (self.bounds.union(other.bounds), self.world.union(other.world));
        self.non_finite += other.non_finite;
        (self.quantum, self.aligned) = (self.quantum.min(other.quantum), self.aligned + other.aligned);
        self.sample.append(&mut other.sample);
        self.edges.append(&mut other.edges);
        self.sizes.iter_mut().zip(&other.sizes).for_each(|(own, other)| own.add(other));
    }
}

pub(crate) fn survey(context: &Context, mesh: &SourceMesh, placements: &[DAffine3]) -> Result<Survey> {
    let stride = (mesh.triangles >> 12).clamp(1, 64).max(mesh.triangles >> 19);
    // Batches finish in any order, and nothing that is made from the survey depends on it.
    let all = Mutex::new(Found::new());
    let lock = || all.lock().expect("a survey does not panic");
    spans(mesh, context.batch_bytes).into_par_iter().try_for_each(|span| -> Result<()> {
        context.tally.count(context.reporter, SURVEYED, mesh.triangles_in(&span))?;
        let known = lock().world;
        let found = Found::of(&Batch::gather(mesh, span, false)?, stride, placements, known);
        lock().add(found);
        Ok(())
    })?;
    let Found { bounds, world, non_finite, sample, mut edges, sizes: [shortest, longest, areas], quantum, aligned } =
        all.into_inner().expect("a survey does not panic");
    let middle = edges.len() / 2;
    let typical_edge = (!edges.is_empty()).then(|| *edges.select_nth_unstable_by(middle, f64::total_cmp).1);
    Ok(Survey {
        bounds,
        // Adding zero turns -0 into 0: which of the two a minimum keeps does depend on the order.
        world: Bounds { min: world.min + 0.0, max: world.max + 0.0 },
        non_finite,
        area: areas.sizes().map(|(twice, count)| 0.6 * twice * count as f64).sum(),
        typical_edge,
        is_quantised: 4 * aligned < mesh.triangles && typical_edge.is_some_and(|edge| 64.0 * quantum >= edge),
        shortest_edge: shortest.smallest_detail(),
        smallest_triangle: longest.smallest_detail(),
        sample,
        stride,
    })
}

impl Survey {
    pub fn has_area(&self) -> bool {
        self.bounds.min.is_finite()
    }
}
