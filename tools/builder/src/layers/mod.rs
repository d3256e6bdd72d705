//! Finds the layers of a whole model: surfaces that look different, and lie close over each other or in one plane.
//!
//! A layer that cuts through its cover shows at any distance, so no error can stand for it. Each triangle of a layer is
//! told its clearance instead, which simplification then keeps to. Faces in one plane are ranked, and the renderer draws
//! each behind those that it gives way to.

mod model;
mod ranks;
mod search;
mod sheets;

use std::io;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use vgeo_container::Placement;

use crate::error::Result;
use crate::leaves::Drawn;
use crate::patch::{self, StoredPatch};
use crate::pipeline::Context;
use crate::surface::Surface;
use model::{Gap, Marks, MeshMarks};
use ranks::Ranks;
pub(crate) use ranks::Recesses;

/// A mesh's place in the world, from the steps of its grid.
pub(crate) struct Placed {
    pub mesh: usize,
    pub world_from_grid: DAffine3,
    pub colour: [u8; 4],
}

impl Placed {
    pub fn new(placement: &Placement, mesh: &Drawn) -> Self {
        let world_from_grid = placement.world_from_mesh * DAffine3::from_scale(DVec3::splat(mesh.grid.step));
        Self { mesh: placement.mesh as usize, world_from_grid, colour: placement.colour }
    }
}

/// Gives the meshes' triangles their clearances and ranks.
pub(crate) fn separate(context: &Context, meshes: &mut [Drawn], placed: &[Placed]) -> Result<Vec<Recesses>> {
    if look_alike(context, meshes, placed) {
        return Ok(vec![Recesses::default(); meshes.len()]);
    }
    let (marks, contacts) = search::search(context, meshes, placed)?;
    let ranks = Ranks::new(context, meshes, placed, &contacts)?;
    mark(context, meshes, marks, Some(&ranks))?;
    Ok(ranks.recesses)
}

/// Gives their clearances to triangles that have their ranks from an earlier build.
pub(crate) fn keep_apart(context: &Context, meshes: &mut [Drawn], placed: &[Placed]) -> Result<()> {
    if look_alike(context, meshes, placed) {
        return Ok(());
    }
    let (marks, _) = search::search(context, meshes, placed)?;
    Ok(mark(context, meshes, marks, None)?)
}

fn look_alike(context: &Context, meshes: &[Drawn], placed: &[Placed]) -> bool {
    let mut looks = meshes.iter().flat_map(|mesh| &mesh.patches).map(|patch| patch.plain_look(&context.looks));
    let is_one_colour = placed.windows(2).all(|pair| pair[0].colour == pair[1].colour);
    is_one_colour && looks.next().flatten().is_some_and(|first| looks.all(|look| look == Some(first)))
}

fn mark(context: &Context, meshes: &mut [Drawn], marks: Vec<MeshMarks>, ranks: Option<&Ranks>) -> io::Result<()> {
    for (index, (mesh, marks)) in meshes.iter_mut().zip(marks).enumerate() {
        let (rounding, patches) = (mesh.grid.rounding(), std::mem::take(&mut mesh.patches));
        let redone = patches.into_par_iter().zip(marks).enumerate().map(|(nth, (patch, marks))| {
            let marks = marks.into_inner();
            if marks.is_none() && !ranks.is_some_and(|ranks| ranks.has_any(index)) {
                return Ok(vec![patch]);
            }
            let (child, patch) = (patch.child, patch.load()?);
            let ranks: Vec<_> = match ranks {
                Some(ranks) => sheets::pieces(index, nth, &patch).iter().map(|piece| ranks.of(piece)).collect(),
                None => (0..patch.len()).map(|triangle| patch.wedges(triangle)[0].rank()).collect(),
            };
            let mut surface = patch::weld(&[patch]);
            apply(&mut surface, marks.as_deref(), ranks.into_iter(), rounding);
            let cut = patch::cut_and_store(&surface, 1 << 31 | nth as u64, &context.store)?;
            Ok(cut.into_iter().map(|patch| patch.with_child(child)).collect())
        });
        mesh.patches = redone.collect::<io::Result<Vec<Vec<StoredPatch>>>>()?.into_iter().flatten().collect();
    }
    Ok(())
}

fn apply(surface: &mut Surface, marks: Option<&Marks>, ranks: impl Iterator<Item = u8>, rounding: f32) {
    let mut ranked = FxHashMap::default();
    for (index, (triangle, rank)) in surface.triangles.iter_mut().zip(ranks).enumerate() {
        for (side, gap) in marks.into_iter().flat_map(|marks| marks.gaps(index)).enumerate() {
            match gap {
                Gap::None => {}
                // Each layer keeps to its own side of the middle, with a little to spare.
                Gap::Steps(steps) => triangle.bound.clearance[side] = triangle.bound.clearance[side].min(0.4 * steps),
                Gap::Flush => triangle.bound.clearance[usize::from(rank == 0)] = rounding / 4.0,
            }
        }
        triangle.bound.layered = f32::from(triangle.bound.clearance != [f32::INFINITY; 2]);
        for wedge in triangle.wedges.iter_mut().filter(|_| rank > 0) {
            *wedge = *ranked.entry((*wedge, rank)).or_insert_with(|| {
                surface.wedges.push(surface.wedges[*wedge as usize].with_rank(rank));
                surface.wedges.len() as u32 - 1
            });
        }
    }
}
