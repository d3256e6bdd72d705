//! Divides a mesh that is too wide for its detail into meshes that each have a grid of their own.

use std::collections::BTreeMap;

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

use super::batch::{Batch, spans};
use super::grid::finest_exponent;
use super::sink::{BLOCK_TRIANGLES, SourceMesh, SourceTriangle};
use super::survey::{Survey, survey};
use crate::bounds::Bounds;
use crate::error::Result;
use crate::focus::{FAR, is_speck, most_strays};
use crate::pipeline::Context;
use crate::progress::CLUSTERING;
use crate::store::item;
use crate::topology::Sets;

/// A triangle that is under this many steps long loses its shape.
pub(crate) const FEWEST_STEPS: f64 = 16.0;
/// Fewer triangles than this are not worth a mesh.
const FEWEST_TRIANGLES: u64 = 8;
/// The most meshes that one is divided into.
const MOST_MESHES: usize = 4096;

/// The meshes to build in a mesh's place, each with its survey. Mostly that is itself.
pub(crate) fn divide(context: &Context, mesh: SourceMesh, surveyed: Survey) -> Result<Vec<(SourceMesh, Survey)>> {
    let mut all = Vec::with_capacity(1);
    for (mesh, surveyed) in without_strays(context, mesh, surveyed)? {
        all.extend(by_detail(context, mesh, surveyed)?);
    }
    Ok(all)
}

/// Parts the triangles that reach far from all others, if there is next to nothing of them.
fn without_strays(context: &Context, mesh: SourceMesh, surveyed: Survey) -> Result<Vec<(SourceMesh, Survey)>> {
    let mut sample = surveyed.sample.clone();
    let (outer, mut core) = (most_strays(sample.len() as u64, 200) as usize, Bounds::EMPTY);
    for axis in (0..3).filter(|_| surveyed.sample.len() >= FEWEST_TRIANGLES as usize) {
        sample.sort_unstable_by(|one, other| one[axis].total_cmp(&other[axis]));
        (core.min[axis], core.max[axis]) = (sample[outer][axis], sample[sample.len() - 1 - outer][axis]);
    }
    let (size, whole) = (core.diagonal() + surveyed.typical_edge.unwrap_or(0.0), surveyed.bounds.diagonal());
    if whole > FAR * size {
        let near = core.widened(2.0 * size);
        let parts = deal(context, &mesh, &surveyed, |corners| usize::from(!corners.iter().all(|&it| near.holds(it))))?;
        if matches!(&parts[..], [_, (_, strays)] if is_speck(strays.area, whole)) {
            return Ok(parts);
        }
    }
    Ok(vec![(mesh, surveyed)])
}

/// What is known of a connected part.
#[derive(Clone, Copy)]
struct Part {
    bounds: Bounds,
    triangles: u64,
    /// Those that are too small for the whole mesh's grid.
    fine: u64,
}

/// Parts the small, finely detailed pieces that touch nothing else, and gathers those that are near each other.
fn by_detail(context: &Context, mesh: SourceMesh, surveyed: Survey) -> Result<Vec<(SourceMesh, Survey)>> {
    let (corner, size) = (surveyed.bounds.min, (surveyed.bounds.max - surveyed.bounds.min).max_element());
    let least = FEWEST_STEPS * 2.0_f64.powi(finest_exponent(size));
    if surveyed.smallest_triangle >= least {
        return Ok(vec![(mesh, surveyed)]);
    }
    // Triangles are connected through the cells that their corners lie in. Coarser cells bound the memory.
    let cells_across = if mesh.triangles < 1 << 21 { 1_048_576.0 } else { 1024.0 };
    let cell_of = |position: DVec3| ((position - corner) * (cells_across / size)).as_uvec3();
    let (mut numbers, mut sets) = (FxHashMap::default(), Sets::new(0));
    each_triangle(context, &mesh, &surveyed, |_, corners| {
        let [a, b, c] = corners.map(|at| *numbers.entry(cell_of(at)).or_insert_with(|| sets.add()));
        sets.join(a, b);
        sets.join(a, c);
        Ok(())
    })?;
    numbers.values_mut().for_each(|number| *number = sets.find(*number));
    let mut parts = BTreeMap::new();
    each_triangle(context, &mesh, &surveyed, |_, corners @ [a, b, c]| {
        let part = parts.entry(numbers[&cell_of(a)]).or_insert(Part { bounds: Bounds::EMPTY, triangles: 0, fine: 0 });
        part.bounds = part.bounds.union(Bounds::of(corners));
        part.triangles += 1;
        part.fine += u64::from(a != b && a.distance(b).max(b.distance(c)).max(c.distance(a)) < least);
        Ok(())
    })?;
    parts.retain(|_, part| {
        part.fine >= FEWEST_TRIANGLES.max(part.triangles / 8) && part.bounds.diagonal() < size / FEWEST_STEPS
    });
    if parts.is_empty() {
        return Ok(vec![(mesh, surveyed)]);
    }
    let gathered = |least_side: f64| {
        let (mut meshes, mut mesh_of) = (FxHashMap::default(), FxHashMap::default());
        for (&number, Part { bounds, .. }) in &parts {
            let side = least_side.max((2.0 * bounds.diagonal()).log2().ceil().exp2());
            let (key, fresh): ((u64, I64Vec3), _) =
                ((side.to_bits(), ((bounds.min - corner) / side).as_i64vec3()), meshes.len() + 1);
            mesh_of.insert(number, *meshes.entry(key).or_insert(fresh));
        }
        (meshes.len() < MOST_MESHES).then_some(mesh_of)
    };
    let finest_side = (surveyed.smallest_triangle / FEWEST_STEPS * 1_048_576.0).max(size * 1e-12);
    let mut sides = std::iter::successors(Some(finest_side), |side| Some(2.0 * side));
    let mesh_of = sides.find_map(gathered).expect("at last all share one");
    deal(context, &mesh, &surveyed, |[first, ..]| mesh_of.get(&numbers[&cell_of(first)]).copied().unwrap_or(0))
}

/// Visits the triangles that lie within the survey's bounds, in the file's order.
fn each_triangle(
    context: &Context,
    mesh: &SourceMesh,
    surveyed: &Survey,
    mut visit: impl FnMut(SourceTriangle, [DVec3; 3]) -> Result<()>,
) -> Result<()> {
    for span in spans(mesh, context.batch_bytes) {
        context.reporter.report(CLUSTERING, 0.0)?;
        let batch = Batch::gather(mesh, span.clone(), false)?;
        for (block, triangles) in mesh.triangle_blocks[span].iter().zip(batch.triangles.chunks(BLOCK_TRIANGLES)) {
            let bytes = block.read()?;
            for (nth, &[a, b, c, _]) in triangles.iter().enumerate() {
                let corners = [a, b, c].map(|vertex| batch.positions[vertex as usize]);
                if corners.iter().all(|&corner| surveyed.bounds.holds(corner)) {
                    visit(item(&bytes, nth), corners)?;
                }
            }
        }
    }
    Ok(())
}

/// Gives each triangle to the mesh that `choose` numbers, and returns those that have any area.
fn deal(
    context: &Context,
    mesh: &SourceMesh,
    surveyed: &Survey,
    choose: impl Fn([DVec3; 3]) -> usize,
) -> Result<Vec<(SourceMesh, Survey)>> {
    let mut hands = BTreeMap::new();
    let flush = |(part, waiting): &mut (SourceMesh, Vec<SourceTriangle>)| -> Result<()> {
        part.triangles += waiting.len() as u64;
        part.triangle_blocks.push(context.store.put(bytemuck::cast_slice(&std::mem::take(waiting)))?);
        Ok(())
    };
    each_triangle(context, mesh, surveyed, |triangle, corners| {
        let hand = hands.entry(choose(corners)).or_insert_with(|| (mesh.without_triangles(), Vec::new()));
        hand.1.push(triangle);
        if hand.1.len() == BLOCK_TRIANGLES { flush(hand) } else { Ok(()) }
    })?;
    let mut parts = Vec::new();
    for mut hand in hands.into_values() {
        if !hand.1.is_empty() {
            flush(&mut hand)?;
        }
        let surveyed = survey(context, &hand.0, &[])?;
        parts.extend(surveyed.has_area().then_some((hand.0, surveyed)));
    }
    Ok(parts)
}
