//! Garland and Heckbert's quadrics: a weighted sum of squared distances to planes.

use std::ops::{Add, AddAssign};

use glam::{DVec3, Vec3A};

use crate::shape::Shape;
use crate::surface::{NONE, Surface};
use crate::topology::next;

/// The pull towards an edge's middle, as a share of the planes' own.
const PULL_BACK: f64 = 1e-3;
/// Of the plane on an open border, where that on a full fold has 1.
const BORDER_WEIGHT: f32 = 2.0;
/// Of the plane on a seam or a material border, from each of its sides.
const SEAM_WEIGHT: f32 = 0.5;

/// `p A p + 2 b p + c`. It is in `f64`, as its value is a small difference of large terms.
#[derive(Clone, Copy, Default)]
pub(super) struct Quadric {
    /// xx, yy and zz of `A`.
    diagonal: DVec3,
    /// xy, yz and zx of `A`.
    mixed: DVec3,
    b: DVec3,
    c: f64,
    /// Of the faces alone.
    weight: f64,
}

impl Quadric {
    fn plane(normal: Vec3A, through: Vec3A, weight: f32) -> Self {
        let (normal, weight) = (normal.as_dvec3(), f64::from(weight));
        let (offset, weighted) = (-normal.dot(through.as_dvec3()), normal * weight);
        let mixed = weighted * DVec3::new(normal.y, normal.z, normal.x);
        Self { diagonal: weighted * normal, mixed, b: weighted * offset, c: weight * offset * offset, weight }
    }

    fn times(&self, p: DVec3) -> DVec3 {
        let m = self.mixed;
        self.diagonal * p + DVec3::new(m.x * p.y + m.z * p.z, m.x * p.x + m.y * p.z, m.z * p.x + m.y * p.y)
    }

    /// The root mean square distance from a point to the planes.
    pub fn error(&self, point: Vec3A) -> f32 {
        let p = point.as_dvec3();
        (((self.times(p) + 2.0 * self.b).dot(p) + self.c).max(0.0) as f32 / (self.weight as f32).max(1e-20)).sqrt()
    }

    /// The way from `start` to the point of least error. A weak pull back keeps it short where the planes are parallel.
    pub fn descent(&self, start: Vec3A) -> Vec3A {
        let slope = self.times(start.as_dvec3()) + self.b;
        let (d, m) = (self.diagonal + (self.diagonal.element_sum() * PULL_BACK + 1e-20), self.mixed);
        let rows = [DVec3::new(d.x, m.x, m.z), DVec3::new(m.x, d.y, m.y), DVec3::new(m.z, m.y, d.z)];
        let inverse = [rows[1].cross(rows[2]), rows[2].cross(rows[0]), rows[0].cross(rows[1])];
        (DVec3::from(inverse.map(|row| row.dot(slope))) * (-1.0 / rows[0].dot(inverse[0]))).as_vec3a()
    }
}

impl Add for Quadric {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            diagonal: self.diagonal + other.diagonal,
            mixed: self.mixed + other.mixed,
            b: self.b + other.b,
            c: self.c + other.c,
            weight: self.weight + other.weight,
        }
    }
}

impl AddAssign for Quadric {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Each point's quadric: its faces' planes, and a plane standing on each of its edges that is an outline, which the
/// faces alone would let slide: an open border, a fold, a seam or a material border.
pub(super) fn of_points(surface: &Surface, shape: &Shape) -> Vec<Quadric> {
    let mut quadrics = vec![Quadric::default(); shape.positions.len()];
    let wedge = |corner: usize| surface.triangles[corner / 3].wedges[corner % 3] as usize;
    for (triangle, points) in shape.triangles.iter().enumerate() {
        let (normal, corners) = (shape.normals[triangle], shape.corners(triangle));
        let weight = (shape.areas[triangle] + 1.0).sqrt();
        let face = Quadric::plane(normal, corners[0], weight);
        for k in 0..3 {
            quadrics[points[k] as usize] += face;
            let (edge, end) = (3 * triangle + k, next(k));
            let outline = match shape.twins[edge] {
                NONE if surface.points[points[k] as usize].share != 0
                    && surface.points[points[end] as usize].share != 0 =>
                {
                    0.0
                }
                NONE => BORDER_WEIGHT,
                twin => {
                    let twin = twin as usize;
                    let fold = (-normal.dot(shape.normals[twin / 3])).max(0.0);
                    let differ = |a: usize, b: usize| a != b && !surface.wedges[a].matches(&surface.wedges[b], 2.0);
                    let seam = differ(wedge(edge), wedge(next(twin))) || differ(wedge(next(edge)), wedge(twin));
                    fold + if seam { SEAM_WEIGHT } else { 0.0 }
                }
            };
            if outline > 0.0 {
                let (across, length) = (corners[end] - corners[k]).cross(normal).normalize_and_length();
                let wall =
                    Quadric { weight: 0.0, ..Quadric::plane(across, corners[k], outline * length.min(8.0 * weight)) };
                quadrics[points[k] as usize] += wall;
                quadrics[points[end] as usize] += wall;
            }
        }
    }
    quadrics
}
