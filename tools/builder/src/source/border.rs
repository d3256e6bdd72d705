//! The points at which a source mesh may meet another.

use glam::{DAffine3, DVec3};

use super::batch::{Batch, spans};
use super::sink::{BLOCK_TRIANGLES, SourceMesh};
use crate::bounds::Bounds;
use crate::error::Result;
use crate::gather::IsNear;
use crate::pipeline::Context;
use crate::progress::CLUSTERING;
use crate::seams::{edges_of, open};

/// Bounds the memory for a large mesh whose triangles are in no order.
const MOST_POINTS: usize = 1 << 21;

/// The near ends of its open edges, in the world. Edges between two blocks of its triangles count as open.
pub(crate) fn border(context: &Context, mesh: &SourceMesh, placed: &DAffine3, is_near: IsNear) -> Result<Vec<DVec3>> {
    let mut points = Vec::new();
    for span in spans(mesh, context.batch_bytes) {
        context.reporter.report(CLUSTERING, 0.0)?;
        let batch = Batch::gather(mesh, span, false)?;
        let near = |&position: &DVec3| {
            let at = placed.transform_point3(position) + 0.0;
            (at.is_finite() && is_near(Bounds { min: at, max: at })).then(|| at.to_array().map(f64::to_bits))
        };
        let near: Vec<_> = batch.positions.iter().map(near).collect();
        for block in batch.triangles.chunks(BLOCK_TRIANGLES) {
            let edges = block.iter().flat_map(|&[a, b, c, _]| edges_of([a, b, c].map(|it| near[it as usize])));
            let edges = edges.filter_map(|[from, to]| Some([from?, to?])).collect();
            points.extend(open(edges).into_iter().flatten().map(|bits| DVec3::from(bits.map(f64::from_bits))));
            points.truncate(MOST_POINTS);
        }
    }
    Ok(points)
}
