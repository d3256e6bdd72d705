//! Takes one source mesh to the patches of its finest level.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::DAffine3;
use rayon::prelude::*;

use crate::error::{Fault, Result};
use crate::patch::{StoredPatch, cut_and_store};
use crate::pipeline::Context;
use crate::progress::CLUSTERING;
use crate::source::grid::Grid;
use crate::source::sink::SourceMesh;
use crate::source::survey::{Bounds, Survey, survey};
use crate::source::{apart, chunk, route};

/// The part of this stage that is over when the triangles are in their chunks.
const ROUTED: f32 = 0.3;

pub(crate) struct Leaves {
    pub name: String,
    /// In the source, drawable or not.
    pub triangles: u64,
    pub non_finite: u64,
    pub world: Bounds,
    /// The container's meshes that it becomes: none if nothing of it can be drawn, and mostly one.
    pub drawn: Vec<Drawn>,
}

/// The finest level of one of the container's meshes.
pub(crate) struct Drawn {
    pub grid: Grid,
    /// In the source's space.
    pub bounds: Bounds,
    pub area: f64,
    pub triangles: u64,
    pub patches: Vec<StoredPatch>,
}

/// Counts the triangles of all meshes as their chunks are finished.
pub(crate) struct Tally {
    pub done: AtomicU64,
    pub all: u64,
}

pub(crate) fn leaves(context: &Context, mesh: SourceMesh, placements: &[DAffine3], tally: &Tally) -> Result<Leaves> {
    let survey = survey(context, &mesh, placements)?;
    let (name, triangles) = (mesh.name.clone(), mesh.triangles);
    let mut leaves = Leaves { name, triangles, non_finite: survey.non_finite, world: survey.world, drawn: Vec::new() };
    if survey.has_area() {
        let parts = apart::divide(context, mesh, survey)?.into_par_iter();
        leaves.drawn = parts.map(|(mesh, survey)| draw(context, mesh, &survey, tally)).collect::<Result<_>>()?;
        leaves.drawn.retain(|drawn| !drawn.patches.is_empty());
    }
    Ok(leaves)
}

fn draw(context: &Context, mesh: SourceMesh, survey: &Survey, tally: &Tally) -> Result<Drawn> {
    let (triangles, may_have_layers) = (mesh.triangles, context.looks.iter().any(|look| look.id != 0));
    let grid = Grid::choose(survey, triangles, context.precision, may_have_layers).ok_or_else(|| {
        let size = (survey.bounds.max - survey.bounds.min).max_element();
        Fault::Unbuildable(format!("a mesh is {size:e} units wide, which 32-bit floats cannot draw"))
    })?;
    let chunks = route::route(context, &mesh, survey, &grid)?;
    drop(mesh);

    let patches = chunks.into_par_iter().with_max_len(1).enumerate().map(|(index, chunk)| {
        let surface = chunk::weld(chunk, index as u32, &grid, &context.looks)?;
        let done = tally.done.fetch_add(surface.triangles.len() as u64, Ordering::Relaxed);
        context.reporter.report(CLUSTERING, ROUTED + (1.0 - ROUTED) * done as f32 / tally.all as f32)?;
        Ok(cut_and_store(&surface, index as u64, &context.store)?)
    });
    let patches = patches.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    Ok(Drawn { grid, bounds: survey.bounds, area: survey.area, triangles, patches })
}
