//! The first pass over a mesh: its bounds, its typical edge and a sample of where its triangles lie.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use std::sync::Mutex;

use super::batch::{Batch, spans};
use super::sink::SourceMesh;
use crate::error::Result;
use crate::pipeline::Context;
use crate::progress::CLUSTERING;

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    fn of(points: impl Iterator<Item = DVec3>) -> Self {
        points.fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn corners(self) -> impl Iterator<Item = DVec3> {
        (0..8).map(move |bits| {
            DVec3::select(glam::BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.max, self.min)
        })
    }
}

pub(crate) struct Survey {
    /// Of the vertices of finite triangles, in the mesh's own space.
    pub bounds: Bounds,
    /// The same, over all of the mesh's placements.
    pub world: Bounds,
    pub non_finite: u64,
    pub has_area: bool,
    /// The median of the sample's edges that have any length.
    pub typical_edge: Option<f64>,
    /// The centroids of about one triangle in `stride`.
    pub sample: Vec<DVec3>,
    pub stride: u64,
}

pub(crate) fn survey(context: &Context, mesh: &SourceMesh, placements: &[DAffine3]) -> Result<Survey> {
    let stride = (mesh.triangles >> 12).clamp(1, 64).max(mesh.triangles >> 19);
    let empty = Bounds::EMPTY;
    let survey = Survey {
        bounds: empty,
        world: empty,
        non_finite: 0,
        has_area: false,
        typical_edge: None,
        sample: vec![],
        stride,
    };
    // Batches finish in any order, and nothing that is made from the survey depends on it.
    let found = Mutex::new((survey, Vec::new()));
    let lock = || found.lock().expect("a survey does not panic");
    spans(mesh, context.batch_bytes).into_par_iter().try_for_each(|span| -> Result<()> {
        context.reporter.report(CLUSTERING, 0.0)?;
        let batch = Batch::gather(mesh, span, false)?;
        let finite: Vec<bool> = batch.positions.iter().map(|position| position.is_finite()).collect();
        let mut used = vec![false; finite.len()];
        let (mut non_finite, mut has_area, mut sample, mut edges) = (0, false, Vec::new(), Vec::new());
        for (number, &[a, b, c, _]) in (batch.first..).zip(&batch.triangles) {
            let vertices = [a as usize, b as usize, c as usize];
            if !vertices.iter().all(|&vertex| finite[vertex]) {
                non_finite += 1;
                continue;
            }
            vertices.iter().for_each(|&vertex| used[vertex] = true);
            let [a, b, c] = vertices.map(|vertex| batch.positions[vertex]);
            has_area = has_area || (b - a).cross(c - a) != DVec3::ZERO;
            // The golden ratio spreads the sample evenly, in step with no pattern of the file.
            if number.wrapping_mul(0x9E37_79B9_7F4A_7C15) <= u64::MAX / stride {
                sample.push((a + b + c) / 3.0);
                edges.extend([a.distance(b), b.distance(c), c.distance(a)].into_iter().filter(|&edge| edge > 0.0));
            }
        }
        let points = || batch.positions.iter().zip(&used).filter(|&(_, &used)| used).map(|(&position, _)| position);
        let bounds = Bounds::of(points());
        let mut world = lock().0.world;
        for placement in placements.iter().filter(|_| bounds.min.is_finite()) {
            // Most placements of a crowd lie inside what is already known, and need no look at their vertices.
            let loose = Bounds::of(bounds.corners().map(|corner| placement.transform_point3(corner)));
            if loose.min.cmplt(world.min).any() || loose.max.cmpgt(world.max).any() {
                world = world.union(Bounds::of(points().map(|point| placement.transform_point3(point))));
            }
        }
        let (survey, all_edges) = &mut *lock();
        survey.bounds = survey.bounds.union(bounds);
        survey.world = survey.world.union(world);
        survey.non_finite += non_finite;
        survey.has_area |= has_area;
        survey.sample.append(&mut sample);
        all_edges.append(&mut edges);
        Ok(())
    })?;
    let (mut survey, mut edges) = found.into_inner().expect("a survey does not panic");
    let middle = edges.len() / 2;
    survey.typical_edge = (!edges.is_empty()).then(|| *edges.select_nth_unstable_by(middle, f64::total_cmp).1);
    // Adding zero turns -0 into 0: which of the two a minimum keeps does depend on the order.
    survey.world = Bounds { min: survey.world.min + 0.0, max: survey.world.max + 0.0 };
    Ok(survey)
}
