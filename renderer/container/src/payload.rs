//! Where the sections of a cluster's payload lie: see [`crate::encoding`].

use std::ops::RangeInclusive;

use crate::bits::{BitWriter, field, width_of};
use crate::error::require;
use crate::{ClusterRecord, Defect, MAX_CLUSTER_TRIANGLES, NORMAL_BITS, encoding};

/// The widest field of a position or a texture coordinate: `f32` holds it exactly.
pub(crate) const MAX_WIDTH: u32 = 24;
/// The farthest that a position may be from the origin, in grid steps.
pub(crate) const MAX_STEPS: u32 = 1 << 23;
/// The biased exponents that a step may have: any 32-bit number of steps is a finite `f32`.
pub(crate) const STEP_EXPONENTS: RangeInclusive<u32> = 1..=222;
/// The flag of each set of texture coordinates.
pub(crate) const UV_FLAGS: [u32; 2] = [encoding::UV0, encoding::UV1];

/// The power of two with this biased exponent.
pub(crate) fn step_of(exponent: u32) -> f32 {
    f32::from_bits(exponent << 23)
}

/// How `N` integers for each vertex are packed: less a base, at a fixed width.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packing<const N: usize> {
    pub base: [i32; N],
    pub widths: [u32; N],
}

impl<const N: usize> Packing<N> {
    /// The narrowest packing of `values`, and their greatest.
    pub fn fit(values: &[[i32; N]]) -> (Self, [i32; N]) {
        let (mut base, mut top) = ([i32::MAX; N], [i32::MIN; N]);
        for value in values {
            for axis in 0..N {
                base[axis] = base[axis].min(value[axis]);
                top[axis] = top[axis].max(value[axis]);
            }
        }
        (Self { base, widths: std::array::from_fn(|axis| width_of(top[axis].abs_diff(base[axis]))) }, top)
    }

    /// Appends `values`, which it must fit, padded to a word.
    pub fn write(&self, values: &[[i32; N]], out: &mut Vec<u8>) {
        let mut bits = BitWriter::new(out);
        for value in values {
            for ((value, base), width) in value.iter().zip(self.base).zip(self.widths) {
                bits.put(value.abs_diff(base), width);
            }
        }
        bits.finish();
    }

    fn bits(&self, vertices: usize) -> usize {
        self.widths.iter().sum::<u32>() as usize * vertices
    }
}

/// A packed section of a payload.
#[derive(Clone, Copy)]
pub(crate) struct Section<'a, const N: usize> {
    pub packing: Packing<N>,
    vertices: usize,
    /// From the section's start to the payload's end.
    bytes: &'a [u8],
}

impl<const N: usize> Section<'_, N> {
    pub fn values(&self) -> impl Iterator<Item = [i32; N]> {
        let mut at = 0;
        (0..self.vertices).map(move |_| {
            std::array::from_fn(|axis| {
                let width = self.packing.widths[axis];
                at += width as usize;
                self.packing.base[axis].wrapping_add_unsigned(field(self.bytes, at - width as usize, width))
            })
        })
    }
}

/// A payload whose widths, sizes and corners are all in range.
pub(crate) struct Payload<'a> {
    pub step: f32,
    pub positions: Section<'a, 3>,
    pub triangles: &'a [[u8; 3]],
    pub normals: Option<Section<'a, 2>>,
    /// Each with its step's biased exponent.
    pub uvs: [Option<(Section<'a, 2>, u32)>; 2],
    pub colours: &'a [[u8; 4]],
    pub tangents: &'a [[u8; 4]],
    pub parts: Option<Section<'a, 1>>,
}

impl<'a> Payload<'a> {
    pub fn parse(record: &ClusterRecord, bytes: &'a [u8]) -> Result<Self, Defect> {
        let flags = record.encoding_flags;
        let (vertices, triangles) = (usize::from(record.vertex_count), usize::from(record.triangle_count));
        require!((1..=MAX_CLUSTER_TRIANGLES).contains(&triangles), "payload", "it has {triangles} triangles");
        let step = step_of(checked_exponent(flags >> encoding::STEP_SHIFT)?);
        let on_grid = |value: &f32| {
            let steps = (value / step) as i32;
            steps.unsigned_abs() <= MAX_STEPS && steps as f32 * step == *value
        };
        require!(record.aabb.min.iter().chain(&record.aabb.max).all(on_grid), "aabb", "its box is off the grid");

        let mut rest = Rest { bytes, vertices };
        let base = record.aabb.min.map(|value| (value / step) as i32);
        let widths = [0, 1, 2].map(|axis| (flags >> (axis * encoding::WIDTH_BITS)) & 31);
        let positions = rest.section(Packing { base, widths }, MAX_WIDTH)?;
        let corners = rest.take(triangles * 24)?;
        let last = corners.iter().copied().max().unwrap_or(0);
        require!(usize::from(last) < vertices, "payload", "a triangle names vertex {last} of {vertices}");

        let mut normals = None;
        if flags & encoding::NORMALS != 0 {
            let word = rest.word()?;
            let base = [word & 0xFFF, (word >> 12) & 0xFFF].map(u32::cast_signed);
            normals = Some(rest.section(Packing { base, widths: [(word >> 24) & 15, word >> 28] }, NORMAL_BITS)?);
        }
        let mut uvs = [None; 2];
        for (set, _) in uvs.iter_mut().zip(UV_FLAGS).filter(|(_, flag)| flags & flag != 0) {
            let base = [rest.word()?, rest.word()?].map(u32::cast_signed);
            let [width_u, width_v, exponent, reserved] = rest.word()?.to_le_bytes().map(u32::from);
            require!(reserved == 0, "reserved", "a reserved byte of its texture coordinates is set");
            let section = rest.section(Packing { base, widths: [width_u, width_v] }, MAX_WIDTH)?;
            *set = Some((section, checked_exponent(exponent)?));
        }
        let colours = if flags & encoding::COLOURS != 0 { rest.take(vertices * 32)? } else { &[] };
        let tangents = if record.extras & ClusterRecord::TANGENTS != 0 { rest.take(vertices * 32)? } else { &[] };
        let mut parts = None;
        if record.extras & ClusterRecord::PARTS != 0 {
            let word = rest.bytes.last_chunk().map_or(0, |&last| u32::from_le_bytes(last));
            parts = Some(rest.section(Packing { base: [(word & 0xFF_FFFF) as i32], widths: [word >> 24] }, MAX_WIDTH)?);
            rest.word()?;
        }
        require!(rest.bytes.is_empty(), "payload", "its payload has {} bytes too many", rest.bytes.len());
        let [colours, tangents] = [colours, tangents].map(|bytes| bytes.as_chunks().0);
        Ok(Self { step, positions, triangles: corners.as_chunks().0, normals, uvs, colours, tangents, parts })
    }
}

fn checked_exponent(exponent: u32) -> Result<u32, Defect> {
    require!(STEP_EXPONENTS.contains(&exponent), "payload", "a step has the biased exponent {exponent}");
    Ok(exponent)
}

/// What is left of a payload.
struct Rest<'a> {
    bytes: &'a [u8],
    vertices: usize,
}

impl<'a> Rest<'a> {
    /// The next `bits`, in whole bytes. The padding after them is skipped.
    fn take(&mut self, bits: usize) -> Result<&'a [u8], Defect> {
        let padded = bits.next_multiple_of(32);
        require!(padded / 8 <= self.bytes.len(), "payload", "its payload is too short for its counts");
        require!(field(self.bytes, bits, (padded - bits) as u32) == 0, "reserved", "its payload's padding is set");
        let taken = &self.bytes[..bits.div_ceil(8)];
        self.bytes = &self.bytes[padded / 8..];
        Ok(taken)
    }

    fn word(&mut self) -> Result<u32, Defect> {
        self.take(32).map(bytemuck::pod_read_unaligned)
    }

    fn section<const N: usize>(&mut self, packing: Packing<N>, widest: u32) -> Result<Section<'a, N>, Defect> {
        require!(packing.widths.iter().all(|&width| width <= widest), "payload", "a field is over {widest} bits wide");
        let section = Section { packing, vertices: self.vertices, bytes: self.bytes };
        self.take(packing.bits(self.vertices))?;
        Ok(section)
    }
}

/// A cluster's vertices as the integers that are stored. An attribute that is absent is empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Quantised {
    pub step_exponent: u32,
    pub positions: Vec<[i32; 3]>,
    pub triangles: Vec<[u8; 3]>,
    pub normals: Vec<[i32; 2]>,
    pub uvs: [Vec<[i32; 2]>; 2],
    pub uv_exponents: [u32; 2],
    pub colours: Vec<[u8; 4]>,
    pub tangents: Vec<[i8; 4]>,
    pub parts: Vec<[i32; 1]>,
}

impl Quantised {
    /// Appends the payload. Returns a record with the fields that follow from it: `aabb`, the counts, `payload_size`,
    /// `extras`, and `encoding_flags` but for the longest edge.
    pub fn pack(&self, out: &mut Vec<u8>) -> ClusterRecord {
        let start = out.len();
        let (positions, top) = Packing::fit(&self.positions);
        positions.write(&self.positions, out);
        let mut flags = self.step_exponent << encoding::STEP_SHIFT;
        for (axis, width) in (0..).zip(positions.widths) {
            flags |= width.min(31) << (axis * encoding::WIDTH_BITS);
        }
        out.extend_from_slice(self.triangles.as_flattened());
        out.resize(out.len().next_multiple_of(4), 0);
        if !self.normals.is_empty() {
            flags |= encoding::NORMALS;
            let (packing, _) = Packing::fit(&self.normals);
            let ([u, v], [width_u, width_v]) = (packing.base.map(i32::cast_unsigned), packing.widths);
            out.extend_from_slice(&(u | v << 12 | width_u << 24 | width_v << 28).to_le_bytes());
            packing.write(&self.normals, out);
        }
        for set in (0..2).filter(|&set| !self.uvs[set].is_empty()) {
            flags |= UV_FLAGS[set];
            let (packing, _) = Packing::fit(&self.uvs[set]);
            out.extend_from_slice(bytemuck::bytes_of(&packing.base));
            out.extend([packing.widths[0], packing.widths[1], self.uv_exponents[set], 0].map(|byte| byte as u8));
            packing.write(&self.uvs[set], out);
        }
        if !self.colours.is_empty() {
            flags |= encoding::COLOURS;
            out.extend_from_slice(self.colours.as_flattened());
        }
        out.extend_from_slice(bytemuck::cast_slice(&self.tangents));
        if !self.parts.is_empty() {
            let (packing, _) = Packing::fit(&self.parts);
            packing.write(&self.parts, out);
            out.extend_from_slice(&(packing.base[0].cast_unsigned() | packing.widths[0] << 24).to_le_bytes());
        }
        let bit = |is_absent: bool, bit: u8| if is_absent { 0 } else { bit };
        let decode = |corner: [i32; 3]| corner.map(|steps| steps as f32 * step_of(self.step_exponent));
        ClusterRecord {
            aabb: crate::Aabb { min: decode(positions.base), max: decode(top) },
            encoding_flags: flags,
            extras: bit(self.tangents.is_empty(), ClusterRecord::TANGENTS)
                | bit(self.parts.is_empty(), ClusterRecord::PARTS),
            payload_size: (out.len() - start) as u32,
            vertex_count: self.positions.len() as u8,
            triangle_count: self.triangles.len() as u8,
            ..ClusterRecord::default()
        }
    }
}

impl From<&Payload<'_>> for Quantised {
    fn from(payload: &Payload) -> Self {
        let values = |section: Option<Section<2>>| section.map_or_else(Vec::new, |section| section.values().collect());
        Self {
            step_exponent: payload.step.to_bits() >> 23,
            positions: payload.positions.values().collect(),
            triangles: payload.triangles.to_vec(),
            normals: values(payload.normals),
            uvs: payload.uvs.map(|set| values(set.map(|(section, _)| section))),
            uv_exponents: payload.uvs.map(|set| set.map_or(0, |(_, exponent)| exponent)),
            colours: payload.colours.to_vec(),
            tangents: bytemuck::cast_slice(payload.tangents).to_vec(),
            parts: payload.parts.iter().flat_map(Section::values).collect(),
        }
    }
}
