//! Bare triangles in floating point, and the nearest points on them.

use glam::{IVec3, Vec3A};

use crate::surface::Surface;
use crate::topology::Fans;

/// The geometry of a [`Surface`], in grid steps from a grid point near it, so that every coordinate is exact.
pub(crate) struct Shape {
    pub positions: Vec<Vec3A>,
    pub triangles: Vec<[u32; 3]>,
    /// Unit length, or zero for a triangle with no area.
    pub normals: Vec<Vec3A>,
    pub areas: Vec<f32>,
    /// See [`Fans::twins`].
    pub twins: Vec<u32>,
}

impl Shape {
    pub fn new(surface: &Surface, origin: IVec3) -> Self {
        let positions: Vec<Vec3A> = surface.points.iter().map(|point| (point.position - origin).as_vec3a()).collect();
        let triangles: Vec<[u32; 3]> = surface.triangles.iter().map(|triangle| triangle.points).collect();
        let (normals, areas): (Vec<Vec3A>, Vec<f32>) = triangles
            .iter()
            .map(|triangle| {
                // In f64 the cross product of grid vectors is exact, however thin the triangle.
                let [a, b, c] = triangle.map(|point| positions[point as usize].as_dvec3());
                let (normal, length) = (b - a).cross(c - a).as_vec3a().normalize_and_length();
                if length > 0.0 { (normal, length / 2.0) } else { (Vec3A::ZERO, 0.0) }
            })
            .unzip();
        let corner_points = triangles.as_flattened();
        let twins = Fans::new(positions.len(), corner_points).twins(corner_points, &normals);
        Self { positions, triangles, normals, areas, twins }
    }

    pub fn corners(&self, triangle: usize) -> [Vec3A; 3] {
        self.triangles[triangle].map(|point| self.positions[point as usize])
    }
}

/// A point on a triangle, and its squared distance from the point that was asked about.
#[derive(Clone, Copy)]
pub(crate) struct Nearest {
    pub squared: f32,
    /// Barycentric coordinates.
    pub weights: Vec3A,
}

/// The foot of the perpendicular from `point`, if it lies in the triangle.
#[inline]
pub(crate) fn foot(point: Vec3A, [a, b, c]: [Vec3A; 3]) -> Option<Nearest> {
    let (ab, ac, ap) = (b - a, c - a, point - a);
    let normal = ab.cross(ac);
    let (whole, across) = (normal.length_squared(), normal.cross(ap));
    let (v, w) = (across.dot(ac), -across.dot(ab));
    (v.min(w).min(whole - v - w) >= 0.0 && whole > 0.0).then(|| {
        let (v, w) = (v / whole, w / whole);
        Nearest { squared: (ap - ab * v - ac * w).length_squared(), weights: Vec3A::new(1.0 - v - w, v, w) }
    })
}

/// The nearest point on a triangle's three edges.
#[inline]
pub(crate) fn nearest_on_edges(point: Vec3A, [a, b, c]: [Vec3A; 3]) -> Nearest {
    // One edge to a lane.
    let lanes = |a: Vec3A, b: Vec3A, c: Vec3A| glam::Mat3A::from_cols(a, b, c).transpose();
    let (edge, offset) = (lanes(b - a, c - b, a - c), lanes(point - a, point - b, point - c));
    let dot = |p: glam::Mat3A, q: glam::Mat3A| p.x_axis * q.x_axis + p.y_axis * q.y_axis + p.z_axis * q.z_axis;
    let t = (dot(edge, offset) / dot(edge, edge).max(Vec3A::splat(1e-20))).clamp(Vec3A::ZERO, Vec3A::ONE);
    let gap = glam::Mat3A::from_cols(
        offset.x_axis - edge.x_axis * t,
        offset.y_axis - edge.y_axis * t,
        offset.z_axis - edge.z_axis * t,
    );
    let squares = dot(gap, gap);
    let squared = squares.min_element();
    let weights = if squares.x == squared {
        Vec3A::new(1.0 - t.x, t.x, 0.0)
    } else if squares.y == squared {
        Vec3A::new(0.0, 1.0 - t.y, t.y)
    } else {
        Vec3A::new(t.z, 0.0, 1.0 - t.z)
    };
    Nearest { squared, weights }
}

/// The nearest point on a triangle. It is always a point of the triangle, so the distance is never too small.
#[inline]
pub(crate) fn nearest(point: Vec3A, triangle: [Vec3A; 3]) -> Nearest {
    foot(point, triangle).unwrap_or_else(|| nearest_on_edges(point, triangle))
}

/// Gives the weights of a triangle's corners at the foot of any point, held to the triangle.
pub(crate) struct Barycentric {
    first: Vec3A,
    /// The slopes of the second and third weight.
    slopes: [Vec3A; 2],
}

impl Barycentric {
    pub fn new([a, b, c]: [Vec3A; 3]) -> Self {
        let normal = (b - a).cross(c - a);
        let normal = normal / normal.length_squared().max(1e-20);
        Self { first: a, slopes: [(c - a).cross(normal), normal.cross(b - a)] }
    }

    pub fn of(&self, point: Vec3A) -> Vec3A {
        let [v, w] = self.slopes.map(|slope| slope.dot(point - self.first));
        let weights = Vec3A::new(1.0 - v - w, v, w).max(Vec3A::ZERO);
        weights / weights.element_sum()
    }
}
