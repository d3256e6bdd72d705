//! Sorts a mesh's triangles into spatial chunks that can each be welded alone.
//!
//! A triangle is owned by the chunk that holds its centroid. Any other chunk that uses one of its points gets it as a
//! ghost, so that each chunk sees the whole fan round each of its points: for normals, and to know what is shared.

use std::io;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::IVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::batch::{Batch, spans};
use super::grid::Grid;
use super::sink::SourceMesh;
use super::survey::Survey;
use crate::bounds::{Bounds, grid_extent};
use crate::error::Result;
use crate::pipeline::Context;
use crate::progress::{Pass, ROUTED, SURVEYED};
use crate::store::{Blob, put_array};
use crate::surface::NONE;
use crate::wedge::Wedge;

/// About the most triangles in a chunk: few enough that welding it stays in the processor's cache.
const CHUNK_TRIANGLES: u64 = 1 << 16;

/// A point that so many chunks use is a hub. Ghosts of its fan would take the square of its size, so it has none.
const HUB_USERS: usize = 6;

/// The chunks that use each hub.
pub(crate) type Hubs = FxHashMap<[i32; 3], Vec<u32>>;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct RoutedVertex {
    pub position: [i32; 3],
    /// See [`Grid::snap`]. Normals use it, so that the grid does not roughen them.
    pub residue: [i8; 3],
    is_inside: u8,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct RoutedTriangle {
    pub vertices: [u32; 3],
    pub material: u32,
    pub owner: u32,
}

/// A chunk's triangles in the file's order. Each blob holds arrays of vertices, wedges (or none) and triangles,
/// and for a merged mesh the runs of those that are of one part, each as its length and that part.
pub(crate) type Chunk = Vec<Blob>;

/// A k-d tree over the grid, whose leaves are the chunks.
enum Cells {
    Chunk(u32),
    Split { axis: usize, at: i32, sides: Box<[Cells; 2]> },
}

impl Cells {
    fn new(sample: &mut [IVec3], most: usize, count: &mut u32) -> Self {
        if sample.len() > most {
            let (low, high) = grid_extent(sample.iter().copied());
            let axis = (high - low).max_position();
            if high[axis] > low[axis] {
                sample.sort_unstable_by_key(|point| point[axis]);
                let at = sample[sample.len() / 2][axis].max(low[axis] + 1);
                let (below, above) = sample.split_at_mut(sample.partition_point(|point| point[axis] < at));
                let sides = Box::new([Self::new(below, most, count), Self::new(above, most, count)]);
                return Self::Split { axis, at, sides };
            }
        }
        *count += 1;
        Self::Chunk(*count - 1)
    }

    fn chunk_at(&self, position: [i32; 3]) -> u32 {
        let mut cell = self;
        loop {
            match cell {
                Self::Chunk(chunk) => return *chunk,
                Self::Split { axis, at, sides } => cell = &sides[usize::from(position[*axis] >= *at)],
            }
        }
    }
}

/// A batch on the grid, less the triangles that leave its bounds, as all that are not finite do, or have two corners
/// in one cell.
struct Snapped {
    vertices: Vec<RoutedVertex>,
    /// The chunk that each vertex lies in.
    homes: Vec<u32>,
    wedges: Vec<Wedge>,
    triangles: Vec<RoutedTriangle>,
    /// Of each triangle, in a merged mesh.
    parts: Vec<u32>,
}

impl Snapped {
    fn new(mesh: &SourceMesh, batch: Batch, bounds: Bounds, grid: &Grid, cells: &Cells) -> Self {
        let snap = |&position| {
            let (snapped, residue) = grid.snap(position);
            RoutedVertex { position: snapped.into(), residue, is_inside: bounds.holds(position).into() }
        };
        let vertices: Vec<RoutedVertex> = batch.positions.iter().map(snap).collect();
        let homes: Vec<u32> = vertices.iter().map(|vertex| cells.chunk_at(vertex.position)).collect();
        let (mut triangles, mut parts) = (Vec::with_capacity(batch.triangles.len()), Vec::new());
        for (number, &[a, b, c, material]) in (batch.first..).zip(&batch.triangles) {
            let [p, q, r] = [a, b, c].map(|vertex| &vertices[vertex as usize]);
            let distinct = p.position != q.position && q.position != r.position && r.position != p.position;
            if distinct && p.is_inside & q.is_inside & r.is_inside == 1 {
                let mut owner = homes[a as usize];
                if owner != homes[b as usize] || owner != homes[c as usize] {
                    owner = cells.chunk_at([0, 1, 2].map(|k| (p.position[k] + q.position[k] + r.position[k]) / 3));
                }
                triangles.push(RoutedTriangle { vertices: [a, b, c], material, owner });
                parts.extend((!mesh.parts.is_empty()).then(|| mesh.part_of(number)));
            }
        }
        Self { vertices, homes, wedges: batch.wedges, triangles, parts }
    }

    /// Each use of a position by a chunk other than the one that it lies in, and by that one.
    fn visits(&self) -> Vec<([i32; 3], u32)> {
        let mut visits = Vec::new();
        for triangle in &self.triangles {
            for vertex in triangle.vertices.map(|vertex| vertex as usize) {
                if self.homes[vertex] != triangle.owner {
                    let position = self.vertices[vertex].position;
                    visits.extend([(position, triangle.owner), (position, self.homes[vertex])]);
                }
            }
        }
        visits.sort_unstable();
        visits.dedup();
        visits
    }

    fn deal(
        &self,
        context: &Context,
        users: &FxHashMap<[i32; 3], &[([i32; 3], u32)]>,
        count: u32,
    ) -> io::Result<Vec<(usize, Blob)>> {
        let shared: Vec<_> =
            self.vertices.iter().map(|vertex| users.get(&vertex.position).copied().unwrap_or_default()).collect();
        let mut hands: Vec<Vec<u32>> = vec![Vec::new(); count as usize];
        for (index, triangle) in (0..).zip(&self.triangles) {
            hands[triangle.owner as usize].push(index);
            for &(_, chunk) in triangle.vertices.iter().flat_map(|&vertex| shared[vertex as usize]) {
                if hands[chunk as usize].last() != Some(&index) {
                    hands[chunk as usize].push(index);
                }
            }
        }
        let mut renumbered = vec![NONE; self.vertices.len()];
        let mut blobs = Vec::new();
        for (chunk, hand) in hands.iter().enumerate().filter(|(_, hand)| !hand.is_empty()) {
            let mut triangles: Vec<_> = hand.iter().map(|&index| self.triangles[index as usize]).collect();
            let mut used = Vec::new();
            for vertex in triangles.iter_mut().flat_map(|triangle| &mut triangle.vertices) {
                if renumbered[*vertex as usize] == NONE {
                    renumbered[*vertex as usize] = used.len() as u32;
                    used.push(*vertex as usize);
                }
                *vertex = renumbered[*vertex as usize];
            }
            let mut bytes = Vec::new();
            put_array(&mut bytes, &used.iter().map(|&vertex| self.vertices[vertex]).collect::<Vec<_>>());
            put_array(&mut bytes, &used.iter().filter_map(|&v| self.wedges.get(v).copied()).collect::<Vec<_>>());
            put_array(&mut bytes, &triangles);
            let parts: Vec<_> = hand.iter().filter_map(|&index| self.parts.get(index as usize).copied()).collect();
            put_array(&mut bytes, &parts.chunk_by(u32::eq).map(|run| [run.len() as u32, run[0]]).collect::<Vec<_>>());
            blobs.push((chunk, context.store.put(&bytes)?));
            used.iter().for_each(|&vertex| renumbered[vertex] = NONE);
        }
        Ok(blobs)
    }
}

pub(crate) fn route(context: &Context, mesh: &SourceMesh, survey: &Survey, grid: &Grid) -> Result<(Vec<Chunk>, Hubs)> {
    let mut sample: Vec<IVec3> = survey.sample.iter().map(|&centroid| grid.snap(centroid).0).collect();
    let mut count = 0;
    let cells = Cells::new(&mut sample, (CHUNK_TRIANGLES / survey.stride).max(8) as usize, &mut count);
    let spans = spans(mesh, context.batch_bytes).into_par_iter();
    let snapped = |span: Range<usize>, pass: Pass, with_wedges| -> Result<Snapped> {
        context.tally.count(context.reporter, pass, mesh.triangles_in(&span))?;
        Ok(Snapped::new(mesh, Batch::gather(mesh, span, with_wedges)?, survey.bounds, grid, &cells))
    };

    let mut visits = Vec::new();
    if count > 1 {
        let of_spans = spans.clone().map(|span| Ok(snapped(span, SURVEYED, false)?.visits()));
        of_spans.collect::<Result<Vec<_>>>()?.into_iter().for_each(|of_span| visits.extend(of_span));
        visits.par_sort_unstable();
        visits.dedup();
    }
    let points = visits.chunk_by(|a, b| a.0 == b.0);
    let users = points.clone().filter(|run| run.len() < HUB_USERS).map(|run| (run[0].0, run)).collect();
    let hubs = points.filter(|run| run.len() >= HUB_USERS).map(|run| (run[0].0, run.iter().map(|it| it.1).collect()));

    let dealt: Vec<_> =
        spans.map(|span| Ok(snapped(span, ROUTED, true)?.deal(context, &users, count)?)).collect::<Result<_>>()?;
    let mut chunks: Vec<Chunk> = (0..count).map(|_| Vec::new()).collect();
    for (chunk, blob) in dealt.into_iter().flatten() {
        chunks[chunk].push(blob);
    }
    Ok((chunks, hubs.collect()))
}
