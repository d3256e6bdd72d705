//! Takes one of the container's meshes from its source to the patches of its finest level.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::bounds::Bounds;
use crate::error::{Fault, Result};
use crate::patch::{StoredPatch, store_runs};
use crate::pipeline::Context;
use crate::plan::Source;
use crate::progress::WELDED;
use crate::source::grid::Grid;
use crate::source::merge::{Member, merge};
use crate::source::survey::survey;
use crate::source::{chunk, route};
use crate::split::split_by_part;

/// Chunks that are welded between two hand-overs of their patches.
const CHUNKS_AT_ONCE: usize = 1024;

/// The finest level of one of the container's meshes.
pub(crate) struct Drawn {
    pub grid: Grid,
    /// In the source's space.
    pub bounds: Bounds,
    pub triangles: u64,
    /// Empty unless it is merged.
    pub parts: FxHashMap<u32, PartSize>,
    /// Empty if nothing is left of it on its grid.
    pub patches: Vec<StoredPatch>,
}

pub(crate) struct PartSize {
    /// In the source's space.
    pub diagonal: f64,
    pub triangles: u64,
}

pub(crate) fn leaves(context: &Context, source: Source) -> Result<Drawn> {
    let (mut parts, mut precision) = (FxHashMap::default(), context.precision);
    let (mesh, survey) = match source {
        Source::One(one) => *one,
        Source::Merged { members, frame } => {
            for member @ Member { mesh, part, bounds, .. } in &members {
                let placed = member.frame_from_mesh(frame);
                parts
                    .insert(*part, PartSize { diagonal: bounds.placed(&placed).diagonal(), triangles: mesh.triangles });
                let own = context.precision.map(|precision| precision * placed.matrix3.determinant().abs().cbrt());
                precision = precision.zip(own).map(|(all, own)| all.min(own));
            }
            let mesh = merge(context, members, frame)?;
            let survey = survey(context, &mesh, &[])?;
            (mesh, survey)
        }
    };
    let (triangles, may_have_layers) = (mesh.triangles, context.looks.iter().any(|look| look.id != 0));
    let of_a_part = triangles / parts.len().max(1) as u64;
    let grid = Grid::choose(&survey, of_a_part, precision, may_have_layers).ok_or_else(|| {
        let size = (survey.bounds.max - survey.bounds.min).max_element();
        Fault::Unbuildable(format!("a mesh is {size:e} units wide, which 32-bit floats cannot draw"))
    })?;
    let (chunks, hubs) = route::route(context, &mesh, &survey, &grid)?;
    let mut chunks = chunks.into_iter().zip(0..).peekable();
    drop(mesh);

    let mut patches = Vec::new();
    while chunks.peek().is_some() {
        let some: Vec<_> = chunks.by_ref().take(CHUNKS_AT_ONCE).collect();
        let cut = some.into_par_iter().with_max_len(1).map(|(chunk, index)| {
            let surface = chunk::weld(chunk, index, &hubs, &grid, &context.looks)?;
            context.tally.count(context.reporter, WELDED, surface.triangles.len() as u64)?;
            Ok(store_runs(&surface, split_by_part(&surface), index.into(), &context.store)?)
        });
        cut.collect::<Result<Vec<_>>>()?.into_iter().for_each(|of_chunk| patches.extend(of_chunk));
    }
    Ok(Drawn { grid, bounds: survey.bounds, triangles, parts, patches })
}
