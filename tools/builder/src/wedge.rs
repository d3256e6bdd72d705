//! What a corner has besides its position.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3A, Vec2, Vec3A, Vec4};
use vgeo_container::Geometry;

use crate::surface::NONE;

const NORMAL_ONE: f32 = i16::MAX as f32;
/// The most faces in one plane that one can give way to. It is also the mask of the rank in a wedge's marks.
pub(crate) const MAX_RANK: u8 = 15;
const MIRRORED: u8 = 0x80;
/// Tangents whose bytes are this near differ only by rounding.
const SAME_TANGENT: u8 = 1;

/// What all the triangles of a cluster have in common: a material, whether they are flat-shaded, and a rank.
pub(crate) type Kind = (u16, bool, u8);

/// The attributes that corners at one point share. A point on a seam, a hard edge or a border of materials or parts has several.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct Wedge {
    /// All zero where the triangle is flat-shaded, or in the source where it has none.
    pub normal: [i16; 3],
    pub material: u16,
    pub uvs: [[f32; 2]; 2],
    pub colour: [u8; 4],
    /// Times 127; zero where the source gives none.
    pub tangent: [i8; 3],
    /// Its rank among faces in one plane, and whether its bitangent is mirrored.
    pub marks: u8,
    /// Its part in a merged mesh, and [`NONE`] in any other.
    pub part: u32,
}

impl Wedge {
    /// What a corner has when the source gives it nothing.
    pub const PLAIN: Self = Self {
        normal: [0; 3],
        material: 0,
        uvs: [[0.0; 2]; 2],
        colour: [255; 4],
        tangent: [0; 3],
        marks: 0,
        part: NONE,
    };

    /// A plain wedge with one of glTF's tangents.
    pub fn of_tangent([x, y, z, sign]: [f32; 4]) -> Self {
        Self { tangent: pack_tangent(Vec3A::new(x, y, z)), marks: if sign < 0.0 { MIRRORED } else { 0 }, ..Self::PLAIN }
    }

    /// What a cluster has of a vertex's wedge.
    pub fn of_vertex(geometry: &Geometry, vertex: usize) -> Self {
        Self {
            normal: geometry.normals.get(vertex).map_or([0; 3], |&normal| Self::pack_normal(normal.into())),
            uvs: geometry.uvs.each_ref().map(|set| set.get(vertex).copied().unwrap_or_default()),
            colour: geometry.colours.get(vertex).copied().unwrap_or(Self::PLAIN.colour),
            ..geometry.tangents.get(vertex).map_or(Self::PLAIN, |tangent| Self::of_tangent(tangent.map(f32::from)))
        }
    }

    /// As a cluster stores it.
    pub fn signed_tangent(&self) -> [i8; 4] {
        let [x, y, z] = self.tangent;
        [x, y, z, if self.marks & MIRRORED == 0 { i8::MAX } else { -i8::MAX }]
    }

    /// The same corner after a transform, given the matrix for its normals.
    pub fn turned(self, linear: Mat3A, for_normals: Mat3A) -> Self {
        Self {
            normal: Self::pack_normal(for_normals * self.direction()),
            tangent: pack_tangent(linear * Vec3A::from(self.tangent.map(f32::from))),
            marks: self.marks ^ if linear.determinant() < 0.0 && self.tangent != [0; 3] { MIRRORED } else { 0 },
            ..self
        }
    }

    pub fn rank(&self) -> u8 {
        self.marks & MAX_RANK
    }

    pub fn with_rank(self, rank: u8) -> Self {
        Self { marks: self.marks & !MAX_RANK | rank, ..self }
    }

    /// Packs a direction of any length; zero if it has none.
    pub fn pack_normal(direction: Vec3A) -> [i16; 3] {
        (direction.normalize_or_zero() * NORMAL_ONE).to_array().map(|part| part as i16)
    }

    pub fn direction(&self) -> Vec3A {
        Vec3A::from(self.normal.map(f32::from)) * NORMAL_ONE.recip()
    }

    /// Takes a colour out of 255 and, unless it is flat-shaded, a normal of any length but 0.
    pub fn set_shading(&mut self, normal: Vec3A, colour: Vec4) {
        // Packing again what was unpacked would round it down a little further each time.
        if !self.is_flat() && normal != Vec3A::ZERO && normal.distance_squared(self.direction()) > 1e-7 {
            self.normal = Self::pack_normal(normal);
        }
        self.colour = (colour + 0.5).to_array().map(|part| part as u8);
    }

    pub fn is_flat(&self) -> bool {
        self.normal == [0; 3]
    }

    pub fn kind(&self) -> Kind {
        (self.material, self.is_flat(), self.rank())
    }

    pub fn uv(&self, set: usize) -> Vec2 {
        self.uvs[set].into()
    }

    /// Both sets of texture coordinates.
    pub fn all_uvs(&self) -> Vec4 {
        bytemuck::cast::<_, [f32; 4]>(self.uvs).into()
    }

    /// From 0 to 255.
    pub fn rgba(&self) -> Vec4 {
        self.colour.map(f32::from).into()
    }

    /// Whether the two differ in nothing but their frames, and their normals by at most `chord` on the unit sphere.
    pub fn matches(&self, other: &Self, chord: f32) -> bool {
        self.kind() == other.kind()
            && self.part == other.part
            && self.colour == other.colour
            && self.marks == other.marks
            && (chord > 0.1 || (0..3).all(|k| self.tangent[k].abs_diff(other.tangent[k]) <= SAME_TANGENT))
            && self.all_uvs().abs_diff_eq(other.all_uvs(), 1e-6)
            && (self.normal == other.normal || self.direction().distance_squared(other.direction()) <= chord * chord)
    }

    /// The weighted mean of three wedges of one kind.
    pub fn mix(wedges: [&Self; 3], weights: Vec3A) -> Self {
        let [a, b, c] = wedges;
        let normal =
            Self::pack_normal(a.direction() * weights.x + b.direction() * weights.y + c.direction() * weights.z);
        // Taken from the first, so that equal values stay exactly equal.
        let uvs = a.all_uvs() + (b.all_uvs() - a.all_uvs()) * weights.y + (c.all_uvs() - a.all_uvs()) * weights.z;
        let colour = if a.colour == b.colour && a.colour == c.colour {
            a.colour
        } else {
            (a.rgba() * weights.x + b.rgba() * weights.y + c.rgba() * weights.z + 0.5).to_array().map(|part| part as u8)
        };
        Self {
            normal: if normal == [0; 3] { a.normal } else { normal },
            material: a.material,
            uvs: bytemuck::cast(uvs.to_array()),
            colour,
            tangent: if a.tangent == b.tangent && a.tangent == c.tangent {
                a.tangent
            } else {
                pack_tangent((0..3).map(|k| Vec3A::from(wedges[k].tangent.map(f32::from)) * weights[k]).sum())
            },
            marks: a.marks,
            part: a.part,
        }
    }
}

fn pack_tangent(direction: Vec3A) -> [i8; 3] {
    (direction.normalize_or_zero() * 127.0).round().to_array().map(|part| part as i8)
}
