//! A welded piece of a mesh, small enough to work on in memory: a chunk of the source, or a group.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3A};
use rustc_hash::FxHashMap;

use crate::wedge::{Kind, Wedge};

/// No index.
pub(crate) const NONE: u32 = u32::MAX;
/// Normals this near, about half a degree, differ only by an exporter's rounding.
const SAME_NORMAL: f32 = 0.01;
/// How many of a point's latest wedges a new one is compared with. A duplicate costs only bytes.
const WEDGES_SEARCHED: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct Point {
    /// In grid steps.
    pub position: IVec3,
    /// This surface's share in the point. The shares of all who use a point are random numbers whose exclusive or is
    /// zero, so the share is zero just when nothing outside uses it. That finds a group's border with no global table,
    /// even where it is not manifold.
    pub share: u64,
}

/// How far a triangle is from the source as it lies on the grid, and may yet go. Lengths are in grid steps.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct Bound {
    /// Every point of the triangle has a point of the source this near.
    pub to_source: f32,
    /// Every point of the source that the triangle stands for is this near to it.
    pub from_source: f32,
    /// How far its shading is off on average, in the tolerances of a [`Look`](crate::look::Look).
    pub deviation: f32,
    /// How far its texture has moved on average.
    pub slide: f32,
    /// How far it may move to its front, and to its back, before it meets another layer.
    pub clearance: [f32; 2],
    /// The share of its area that has such a layer near.
    pub layered: f32,
}

impl Default for Bound {
    fn default() -> Self {
        Self { clearance: [f32::INFINITY; 2], ..Self::zeroed() }
    }
}

impl Bound {
    pub fn two_sided(self) -> f32 {
        self.to_source.max(self.from_source)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    /// Three different points.
    pub points: [u32; 3],
    pub wedges: [u32; 3],
    pub bound: Bound,
}

/// Points and wedges may be unused. A wedge belongs to one point.
#[derive(Default)]
pub(crate) struct Surface {
    pub points: Vec<Point>,
    pub wedges: Vec<Wedge>,
    pub triangles: Vec<Triangle>,
}

impl Surface {
    pub fn corners(&self, triangle: &Triangle) -> [Vec3A; 3] {
        triangle.points.map(|point| self.points[point as usize].position.as_vec3a())
    }

    pub fn kind(&self, triangle: &Triangle) -> Kind {
        self.wedges[triangle.wedges[0] as usize].kind()
    }
}

/// Makes a [`Surface`] with one point for each grid position, and one wedge for each value at a point.
#[derive(Default)]
pub(crate) struct Welder {
    pub surface: Surface,
    point_at: FxHashMap<[i32; 3], u32>,
    latest_wedge: Vec<u32>,
    earlier_wedge: Vec<u32>,
}

impl Welder {
    pub fn with_capacity(points: usize) -> Self {
        let mut welder = Self::default();
        welder.point_at.reserve(points);
        welder.latest_wedge.reserve(points);
        welder.earlier_wedge.reserve(points);
        welder.surface.points.reserve(points);
        welder.surface.wedges.reserve(points);
        welder.surface.triangles.reserve(2 * points);
        welder
    }

    pub fn point(&mut self, position: [i32; 3]) -> u32 {
        *self.point_at.entry(position).or_insert_with(|| {
            self.surface.points.push(Point { position: position.into(), share: 0 });
            self.latest_wedge.push(NONE);
            self.surface.points.len() as u32 - 1
        })
    }

    pub fn wedge(&mut self, point: u32, wedge: &Wedge) -> u32 {
        let latest = self.latest_wedge[point as usize];
        let mut known = latest;
        for _ in 0..WEDGES_SEARCHED {
            if known == NONE {
                break;
            }
            if self.surface.wedges[known as usize].matches(wedge, SAME_NORMAL) {
                return known;
            }
            known = self.earlier_wedge[known as usize];
        }
        let new = self.surface.wedges.len() as u32;
        self.surface.wedges.push(*wedge);
        self.earlier_wedge.push(latest);
        self.latest_wedge[point as usize] = new;
        new
    }
}
