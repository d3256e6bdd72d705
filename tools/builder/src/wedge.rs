//! What a corner has besides its position.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3A, Vec4};

const NORMAL_ONE: f32 = i16::MAX as f32;

/// The attributes that corners at one point share. A point on a seam, a hard edge or a material border has several.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct Wedge {
    /// All zero where the triangle is flat-shaded, or in the source where it has none.
    pub normal: [i16; 3],
    pub material: u16,
    pub uvs: [[f32; 2]; 2],
    pub colour: [u8; 4],
}

impl Wedge {
    /// What a corner has when the source gives it nothing.
    pub const PLAIN: Self = Self { normal: [0; 3], material: 0, uvs: [[0.0; 2]; 2], colour: [255; 4] };

    /// Packs a direction of any length; zero if it has none.
    pub fn pack_normal(direction: Vec3A) -> [i16; 3] {
        (direction.normalize_or_zero() * NORMAL_ONE).to_array().map(|part| part as i16)
    }

    pub fn direction(&self) -> Vec3A {
        Vec3A::from(self.normal.map(f32::from)) * NORMAL_ONE.recip()
    }

    /// Adds to its normal, unless that would leave it none.
    pub fn turn(&mut self, by: Vec3A) {
        let normal = Self::pack_normal(self.direction() + by);
        self.normal = if normal == [0; 3] { self.normal } else { normal };
    }

    pub fn is_flat(&self) -> bool {
        self.normal == [0; 3]
    }

    /// What all the triangles of a cluster have in common.
    pub fn kind(&self) -> (u16, bool) {
        (self.material, self.is_flat())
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

    /// Whether the two differ in nothing but their normals, and those by at most `chord` on the unit sphere.
    pub fn matches(&self, other: &Self, chord: f32) -> bool {
        self.kind() == other.kind()
            && self.colour == other.colour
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
        }
    }
}
