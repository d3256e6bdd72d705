//! A run of a mesh's triangles with just the vertices that they use, gathered in one sweep over the store.

use std::io;
use std::ops::Range;

use glam::DVec3;

use super::sink::{BLOCK_TRIANGLES, BLOCK_VERTICES, SourceMesh, SourceTriangle};
use crate::store::item;
use crate::wedge::Wedge;

pub(crate) struct Batch {
    /// The number in the mesh of its first triangle.
    pub first: u64,
    /// Their vertices index `positions`.
    pub triangles: Vec<SourceTriangle>,
    pub positions: Vec<DVec3>,
    /// Empty if they are all plain, or were not asked for.
    pub wedges: Vec<Wedge>,
}

/// Cuts a mesh's triangle blocks into batches of at most `limit_bytes`. No result depends on where the cuts fall.
pub(crate) fn spans(mesh: &SourceMesh, limit_bytes: u64) -> Vec<Range<usize>> {
    /// Of a batch and what is made from it, if no vertices are shared.
    const BLOCK_BYTES: u64 = 256 * BLOCK_TRIANGLES as u64;
    // Triangles in no order make every batch read every vertex block, so more vertices call for larger batches.
    let blocks = (mesh.vertices >> 22).min(limit_bytes / BLOCK_BYTES).max(1) as usize;
    let count = mesh.triangle_blocks.len();
    (0..count).step_by(blocks).map(|start| start..count.min(start + blocks)).collect()
}

impl Batch {
    pub fn gather(mesh: &SourceMesh, blocks: Range<usize>, with_wedges: bool) -> io::Result<Self> {
        let first = (blocks.start * BLOCK_TRIANGLES) as u64;
        let mut triangles: Vec<SourceTriangle> = Vec::with_capacity(blocks.len() * BLOCK_TRIANGLES);
        for block in &mesh.triangle_blocks[blocks] {
            let bytes = block.read()?;
            triangles.extend((0..bytes.len() / size_of::<SourceTriangle>()).map(|t| item::<SourceTriangle>(&bytes, t)));
        }
        if let Some(materials) = &mesh.materials {
            for [.., look] in &mut triangles {
                *look = *look & !0xFFFF | u32::from(materials[*look as u16 as usize]);
            }
        }
        let (low, high) = triangles
            .iter()
            .fold((u32::MAX, 0), |(l, h), &[a, b, c, _]| (l.min(a).min(b).min(c), h.max(a).max(b).max(c)));
        let base = low as usize / BLOCK_VERTICES * BLOCK_VERTICES;

        // A bit for each vertex in use; its rank among them is its number in the batch.
        let mut used = vec![0_u64; (high as usize - base) / 64 + 1];
        for &vertex in triangles.iter().flat_map(|triangle| &triangle[..3]) {
            used[(vertex as usize - base) / 64] |= 1 << (vertex % 64);
        }
        let ranks: Vec<u32> =
            used.iter().scan(0, |rank, word| Some(std::mem::replace(rank, *rank + word.count_ones()))).collect();
        for vertex in triangles.iter_mut().flat_map(|triangle| &mut triangle[..3]) {
            let word = (*vertex as usize - base) / 64;
            *vertex = ranks[word] + (used[word] & ((1 << (*vertex % 64)) - 1)).count_ones();
        }

        let (mut positions, mut wedges) = (Vec::new(), Vec::new());
        for (words, block) in used.chunks(BLOCK_VERTICES / 64).zip(&mesh.vertex_blocks[base / BLOCK_VERTICES..]) {
            if words.iter().all(|&word| word == 0) {
                continue;
            }
            if let Some(blob) = block.wedges.as_ref().filter(|_| with_wedges) {
                let bytes = blob.read()?;
                wedges.resize(positions.len(), Wedge::PLAIN);
                wedges.extend(set_bits(words).map(|index| item::<Wedge>(&bytes, index)));
            }
            let bytes = block.positions.read()?;
            positions.extend(set_bits(words).map(|index| item::<DVec3>(&bytes, index)));
        }
        if !wedges.is_empty() {
            wedges.resize(positions.len(), Wedge::PLAIN);
        }
        Ok(Self { first, triangles, positions, wedges })
    }
}

fn set_bits(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
            .take_while(|&rest| rest != 0)
            .map(move |rest| index * 64 + rest.trailing_zeros() as usize)
    })
}
