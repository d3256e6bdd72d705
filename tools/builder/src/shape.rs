//! Bare triangles in floating point, and the nearest points on them.

use glam::{IVec3, Mat3A, Vec3A};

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
    let lanes = |a: Vec3A, b: Vec3A, c: Vec3A| Mat3A::from_cols(a, b, c).transpose();
    let (edge, offset) = (lanes(b - a, c - b, a - c), lanes(point - a, point - b, point - c));
    let dot = |p: Mat3A, q: Mat3A| p.x_axis * q.x_axis + p.y_axis * q.y_axis + p.z_axis * q.z_axis;
    let t = (dot(edge, offset) / dot(edge, edge).max(Vec3A::splat(1e-20))).clamp(Vec3A::ZERO, Vec3A::ONE);
    let gap = Mat3A::from_cols(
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

/// The square of the distance from a triangle. It is that of a point of the triangle, and so never too small.
#[inline]
pub(crate) fn squared_distance(point: Vec3A, [a, b, c]: [Vec3A; 3]) -> f32 {
    // From a needle's tip its two edges are nearly one, and rounding would put the foot far along them.
    let widest = Vec3A::new(b.distance_squared(c), c.distance_squared(a), a.distance_squared(b)).max_position();
    let triangle = [[a, b, c], [b, c, a], [c, a, b]][widest];
    let ([a, b, c], to_edges) = (triangle, || nearest_on_edges(point, triangle).squared);
    // So would it where that corner is nearly straight.
    let is_cap = || (b - a).dot(c - a) < -0.99 * (b.distance(a) * c.distance(a));
    foot(point, triangle)
        .map_or_else(to_edges, |foot| if is_cap() { foot.squared.min(to_edges()) } else { foot.squared })
}

/// Gives the weights of a triangle's corners at the foot of any point, held to the triangle.
pub(crate) struct Barycentric {
    first: Vec3A,
    /// Each row is the slope of one weight.
    slopes: Mat3A,
}

impl Barycentric {
    pub fn new([a, b, c]: [Vec3A; 3]) -> Self {
        let normal = (b - a).cross(c - a);
        let normal = normal / normal.length_squared().max(1e-20);
        let [second, third] = [(c - a).cross(normal), normal.cross(b - a)];
        Self { first: a, slopes: Mat3A::from_cols(-second - third, second, third).transpose() }
    }

    #[inline]
    pub fn of(&self, point: Vec3A) -> Vec3A {
        let weights = (self.slopes * (point - self.first) + Vec3A::X).max(Vec3A::ZERO);
        weights / weights.element_sum()
    }
}
