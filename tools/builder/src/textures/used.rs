//! Which texels of each texture the model's surface shows.

use std::io;

use glam::{Mat2, Vec2};
use rustc_hash::FxHashMap;
use vgeo_container::{Material, TextureUse, Wrap};

use crate::source::batch::{Batch, spans};
use crate::source::sink::SourceMesh;
use crate::store::{Blob, Store, item};
use crate::wedge::Wedge;

/// Triangles of one material in a blob.
const BLOB_TRIANGLES: usize = 4096;
/// A texture whose triangles cover it this many times over tiles, and is taken to be all in use.
const MOST_LAYERS: usize = 8;

/// Both sets of coordinates, at each corner.
type Corners = [[[f32; 2]; 2]; 3];

/// A bit for each texel, row by row.
pub(crate) struct Used {
    width: usize,
    height: usize,
    bits: Vec<u64>,
}

impl Used {
    pub fn has(&self, texel: usize) -> bool {
        self.bits[texel / 64] >> (texel % 64) & 1 != 0
    }
}

/// The texture coordinates of all triangles, by material.
pub(crate) struct Coordinates {
    of_materials: Vec<Vec<Blob>>,
    /// For each texture, the materials that use it, and how.
    uses: FxHashMap<u32, Vec<(usize, TextureUse)>>,
}

impl Coordinates {
    pub fn gather(meshes: &[SourceMesh], materials: &[Material], store: &Store) -> io::Result<Self> {
        let mut uses: FxHashMap<u32, Vec<_>> = FxHashMap::default();
        for (index, material) in materials.iter().enumerate() {
            material
                .textures
                .iter()
                .flatten()
                .for_each(|&used| uses.entry(used.texture).or_default().push((index, used)));
        }
        uses.values_mut().for_each(Vec::dedup);
        let is_textured = |material: usize| materials.get(material).is_some_and(|it| it.textures != [None; 5]);
        let mut of_materials: Vec<Vec<Blob>> = materials.iter().map(|_| Vec::new()).collect();
        for mesh in meshes.iter().filter(|_| !uses.is_empty()) {
            for span in spans(mesh, 0) {
                let mut batch = Batch::gather(mesh, span, true)?;
                batch.triangles.sort_by_key(|triangle| triangle[3] as u16);
                let uvs = |vertex: u32| batch.wedges.get(vertex as usize).unwrap_or(&Wedge::PLAIN).uvs;
                for same in batch.triangles.chunk_by(|one, other| one[3] as u16 == other[3] as u16) {
                    let material = usize::from(same[0][3] as u16);
                    for run in same.chunks(BLOB_TRIANGLES).filter(|_| is_textured(material)) {
                        let corners: Vec<Corners> = run.iter().map(|&[a, b, c, _]| [a, b, c].map(uvs)).collect();
                        of_materials[material].push(store.put(bytemuck::cast_slice(&corners))?);
                    }
                }
            }
        }
        Ok(Self { of_materials, uses })
    }

    /// Whether a material shows a texture's texels as flat squares.
    pub fn shows_texels(&self, texture: u32) -> bool {
        self.uses.get(&texture).is_some_and(|uses| uses.iter().any(|(_, how)| how.nearest))
    }

    /// The texels that a triangle touches. `None` if all or none are touched.
    pub fn used_texels(&self, texture: u32, size: [u32; 2]) -> io::Result<Option<Used>> {
        let [width, height] = size.map(|side| side as usize);
        let (mut used, mut allowed) =
            (Used { width, height, bits: vec![0; (width * height).div_ceil(64)] }, MOST_LAYERS * width * height);
        for (material, how) in self.uses.get(&texture).into_iter().flatten() {
            let [[a, b, u], [c, d, v]] = how.transform;
            let (linear, scale) = (Mat2::from_cols_array(&[a, c, b, d]), glam::UVec2::from(size).as_vec2());
            for blob in &self.of_materials[*material] {
                let bytes = blob.read()?;
                for corners in (0..bytes.len() / size_of::<Corners>()).map(|nth| item::<Corners>(&bytes, nth)) {
                    let texels = corners
                        .map(|sets| (linear * Vec2::from(sets[usize::from(how.uv_set)]) + Vec2::new(u, v)) * scale);
                    // Even a triangle of no size touches a few.
                    allowed += 4;
                    if mark(texels, how.wrap, &mut used, &mut allowed).is_none() {
                        return Ok(None);
                    }
                }
            }
        }
        let count: usize = used.bits.iter().map(|word| word.count_ones() as usize).sum();
        Ok((1..width * height).contains(&count).then_some(used))
    }
}

/// Marks the texels that a triangle touches. `None` if that is more than are still `allowed`.
fn mark(corners: [Vec2; 3], wrap: [Wrap; 2], used: &mut Used, allowed: &mut usize) -> Option<()> {
    /// An edge that lies on a texel's border does not touch the next.
    const INSET: f32 = 1.0 / 64.0;
    let span = |low: f32, high: f32| {
        let first = (low + INSET).min(low.midpoint(high)).floor() as i64;
        first..=((high - INSET).floor() as i64).max(first)
    };
    let (width, height, [a, b, c]) = (used.width, used.height, corners);
    let (low, high) = (a.min(b).min(c), a.max(b).max(c));
    (low.is_finite() && high.is_finite()).then_some(())?;
    for row in span(low.y, high.y) {
        let (mut left, mut right) = (high.x, low.x);
        let [top, bottom] = [row as f32, row as f32 + 1.0].map(|y| y.clamp(low.y, high.y));
        for (from, to) in
            [(a, b), (b, c), (c, a)].into_iter().filter(|(p, q)| p.y.min(q.y) <= bottom && p.y.max(q.y) >= top)
        {
            let ends = if from.y == to.y { [0.0, 1.0] } else { [top, bottom].map(|y| (y - from.y) / (to.y - from.y)) };
            for x in ends.map(|along| from.x + (to.x - from.x) * along.clamp(0.0, 1.0)) {
                (left, right) = (left.min(x), right.max(x));
            }
        }
        let first = wrapped(row, height, wrap[1]) * width;
        *allowed = allowed.checked_sub(((right - left) as usize).saturating_add(1))?;
        span(left, right)
            .map(|column| first + wrapped(column, width, wrap[0]))
            .for_each(|at| used.bits[at / 64] |= 1 << (at % 64));
    }
    Some(())
}

fn wrapped(texel: i64, side: usize, wrap: Wrap) -> usize {
    let side = side as i64;
    (match wrap {
        _ if (0..side).contains(&texel) => texel,
        Wrap::Repeat => texel.rem_euclid(side),
        Wrap::Clamp => texel.clamp(0, side - 1),
        Wrap::Mirror => texel.rem_euclid(2 * side).min(2 * side - 1 - texel.rem_euclid(2 * side)),
    }) as usize
}
