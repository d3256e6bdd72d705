//! A cluster's triangles, to and from their packed form.

use glam::{DVec3, I64Vec3, IVec3, Vec2, Vec3};

use crate::payload::{MAX_WIDTH, Packing, Quantised, STEP_EXPONENTS, step_of};
use crate::{ClusterRecord, MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES, NORMAL_BITS, encoding};

/// The stored value of an octahedral coordinate of 0.
const NORMAL_ZERO: f32 = ((1 << (NORMAL_BITS - 1)) - 1) as f32;
/// Texture coordinates are held to this size, for which some allowed step is coarse enough.
const MAX_UV: f32 = 1e30;
/// The cutoff of a cone that promises nothing.
pub(crate) const OPEN_CONE: i8 = 127;
const OPEN: [i8; 4] = [0, 0, 127, OPEN_CONE];

/// The triangles of one cluster. An attribute is empty, or has a value for each position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Geometry {
    /// Its grid step: a power of two, and no finer than its mesh's.
    pub step: f32,
    /// In grid steps: at most 2^23 from the origin, and less than 2^24 from each other on each axis.
    pub positions: Vec<[i32; 3]>,
    /// Indices of vertices, anticlockwise from the front.
    pub triangles: Vec<[u8; 3]>,
    /// Unit normals; with none, each triangle is shaded with its own.
    pub normals: Vec<[f32; 3]>,
    /// Two sets of texture coordinates.
    pub uvs: [Vec<[f32; 2]>; 2],
    /// The grid step of texture coordinates, a power of two. It is coarsened for a cluster that needs it.
    pub uv_step: f32,
    /// sRGB, with a linear alpha.
    pub colours: Vec<[u8; 4]>,
    /// glTF's four numbers, times 127.
    pub tangents: Vec<[i8; 4]>,
    /// In a mesh of merged parts: the index of each vertex's part.
    pub parts: Vec<u32>,
}

impl Geometry {
    /// A vertex in the mesh's own space, with the bits that the GPU decodes.
    pub fn position(&self, vertex: usize) -> Vec3 {
        IVec3::from(self.positions[vertex]).as_vec3() * self.step
    }

    /// The part of a triangle, if it is of a merged mesh.
    pub fn part_of(&self, triangle: [u8; 3]) -> Option<u32> {
        self.parts.get(usize::from(triangle[0])).copied()
    }

    fn quantise(&self) -> Quantised {
        let [first, second] = self.uvs.each_ref().map(|set| quantise_uvs(set, self.uv_step));
        Quantised {
            step_exponent: self.step.to_bits() >> 23,
            positions: self.positions.clone(),
            triangles: self.triangles.clone(),
            normals: self.normals.iter().map(|&normal| fold(normal.into())).collect(),
            uvs: [first.0, second.0],
            uv_exponents: [first.1, second.1],
            colours: self.colours.clone(),
            tangents: self.tangents.clone(),
            parts: bytemuck::cast_slice(&self.parts).to_vec(),
        }
    }

    pub(crate) fn from_quantised(stored: Quantised) -> Self {
        let steps = stored.uv_exponents.map(step_of);
        Self {
            step: step_of(stored.step_exponent),
            normals: stored.normals.iter().map(|&normal| unfold(normal).into()).collect(),
            uvs: [0, 1].map(|set| stored.uvs[set].iter().map(|uv| uv.map(|v| v as f32 * steps[set])).collect()),
            uv_step: steps[0].max(steps[1]),
            positions: stored.positions,
            triangles: stored.triangles,
            colours: stored.colours,
            tangents: stored.tangents,
            parts: bytemuck::cast_vec(stored.parts),
        }
    }

    /// The unit normals of the triangles that have an area.
    pub(crate) fn face_normals(&self) -> impl Iterator<Item = DVec3> {
        let normals = corners(&self.positions, &self.triangles).map(|[a, b, c]| (b - a).cross(c - a));
        normals.filter_map(|normal| normal.as_dvec3().try_normalize())
    }

    fn normal_cone(&self) -> [i8; 4] {
        let normals: Vec<DVec3> = self.face_normals().collect();
        let (least, most) = normals.iter().fold((DVec3::ONE, DVec3::NEG_ONE), |(a, b), &n| (a.min(n), b.max(n)));
        let Some(middle) = (least + most).try_normalize() else { return OPEN };
        // The spread is measured from the axis as it is stored.
        let stored = (middle * 127.0).round();
        let axis = stored.normalize();
        let cosine = normals.iter().map(|normal| normal.dot(axis)).fold(1.0, f64::min);
        if cosine <= 0.0 {
            return OPEN;
        }
        let cutoff = ((1.0 - cosine * cosine).sqrt() * 127.0 + 0.01).ceil();
        [stored.x as i8, stored.y as i8, stored.z as i8, cutoff as i8]
    }
}

/// A cluster's payload, with the fields of its record that follow from its triangles alone.
#[derive(Clone, Debug, PartialEq)]
pub struct PackedCluster {
    /// `aabb`, `encoding_flags`, `extras`, `payload_size`, the counts and `normal_cone` are set, and the rest is zero.
    pub record: ClusterRecord,
    /// The bytes that [`encoding`] describes.
    pub payload: Vec<u8>,
}

impl PackedCluster {
    /// Packs `geometry`. Triangles and vertices are reordered, keeping windings, and unused vertices are dropped.
    ///
    /// # Panics
    /// If `geometry` has no triangles, has more triangles or vertices than a cluster may, or breaks what its fields say.
    pub fn new(geometry: &Geometry) -> Self {
        let mut cluster: Self = Self::pack(geometry, crate::codec::reorder);
        cluster.record.normal_cone = geometry.normal_cone();
        cluster
    }

    /// The same, sooner, for a cluster that is never compressed or culled as facing away: it keeps its
    /// order, and its cone promises nothing.
    #[doc(hidden)]
    pub fn plain(geometry: &Geometry) -> Self {
        Self::pack(geometry, |_| ())
    }

    fn pack(geometry: &Geometry, reorder: impl Fn(&mut Quantised)) -> Self {
        let vertices = geometry.positions.len();
        assert!((1..=MAX_CLUSTER_TRIANGLES).contains(&geometry.triangles.len()) && vertices <= MAX_CLUSTER_VERTICES);
        let Geometry { normals, uvs, colours, tangents, parts, .. } = geometry;
        let attributes = [normals.len(), uvs[0].len(), uvs[1].len(), colours.len(), tangents.len(), parts.len()];
        assert!(attributes.iter().all(|&count| count == 0 || count == vertices), "an attribute misses vertices");
        let mut payload = Vec::with_capacity(vertices * 8 + geometry.triangles.len() * 3);
        let mut quantised = geometry.quantise();
        reorder(&mut quantised);
        let mut record = quantised.pack(&mut payload);
        record.encoding_flags |=
            longest_edge_code(&quantised.positions, &quantised.triangles) << encoding::LONGEST_EDGE_SHIFT;
        record.normal_cone = OPEN;
        Self { record, payload }
    }
}

fn corners(positions: &[[i32; 3]], triangles: &[[u8; 3]]) -> impl Iterator<Item = [I64Vec3; 3]> {
    triangles.iter().map(|triangle| triangle.map(|vertex| IVec3::from(positions[usize::from(vertex)]).as_i64vec3()))
}

/// The largest e, up to 31, for which no edge is longer than 2^(-e / 4) diagonals of the box round the positions.
pub(crate) fn longest_edge_code(positions: &[[i32; 3]], triangles: &[[u8; 3]]) -> u32 {
    let (packing, top) = Packing::fit(positions);
    let diagonal = (IVec3::from(top) - IVec3::from(packing.base)).as_i64vec3().length_squared();
    // An edge is under 2^24 on each axis, so its square is exact.
    let longest = triangles.iter().fold(0.0, |longest, triangle| {
        let [a, b, c] = triangle.map(|vertex| IVec3::from(positions[usize::from(vertex)]).as_dvec3());
        let squares = [a.distance_squared(b), b.distance_squared(c), c.distance_squared(a)];
        squares.into_iter().fold(longest, |most, it| if it > most { it } else { most })
    }) as i64;
    // Fourth powers make the comparison exact.
    let [diagonal, longest] = [diagonal, longest].map(|squared| i128::from(squared).pow(2));
    (1..32).take_while(|code| longest <= diagonal >> code).count() as u32
}

/// The octahedral map: the lower half of the octahedron folds out over the corners of the square.
fn fold(normal: Vec3) -> [i32; 2] {
    let point = normal / normal.abs().element_sum();
    let point = if point.is_finite() { point } else { Vec3::Z };
    let flat = point.truncate();
    let flat = if point.z < 0.0 { (1.0 - Vec2::new(flat.y, flat.x).abs()).copysign(flat) } else { flat };
    flat.to_array().map(|value| ((value + 1.0) * NORMAL_ZERO + 0.5) as i32)
}

fn unfold(stored: [i32; 2]) -> Vec3 {
    let flat = Vec2::from(stored.map(|value| value as f32 / NORMAL_ZERO - 1.0));
    let z = 1.0 - flat.abs().element_sum();
    (flat - flat.signum() * (-z).max(0.0)).extend(z).normalize_or(Vec3::Z)
}

/// Texture coordinates in steps, and the biased exponent of the finest step from `wanted` up at which they fit.
fn quantise_uvs(uvs: &[[f32; 2]], wanted: f32) -> (Vec<[i32; 2]>, u32) {
    if uvs.is_empty() {
        return (Vec::new(), 0);
    }
    let finest = (wanted.to_bits() >> 23).clamp(*STEP_EXPONENTS.start(), *STEP_EXPONENTS.end());
    (finest..=*STEP_EXPONENTS.end())
        .find_map(|exponent| {
            let steps = |value: f32| (value.clamp(-MAX_UV, MAX_UV) / step_of(exponent)).round() as i32;
            let values: Vec<[i32; 2]> = uvs.iter().map(|uv| uv.map(steps)).collect();
            let in_range = values.as_flattened().iter().all(|value| value.unsigned_abs() < 1 << 30);
            let narrow = Packing::fit(&values).0.widths.iter().all(|&width| width <= MAX_WIDTH);
            (in_range && narrow).then_some((values, exponent))
        })
        .expect("the coarsest step holds any clamped coordinate")
}
