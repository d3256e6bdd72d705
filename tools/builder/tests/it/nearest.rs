//! The true distance from a point to a set of triangles, in `f64`. It shares no code with the builder.

use glam::DVec3;

pub type Triangle = [DVec3; 3];

pub fn area([a, b, c]: &Triangle) -> f64 {
    (b - a).cross(c - a).length() / 2.0
}

pub fn to_triangle(point: DVec3, triangle: &Triangle) -> f64 {
    let edges = [0, 1, 2].map(|k| (triangle[k], triangle[(k + 1) % 3] - triangle[k]));
    if let Some(normal) = edges[0].1.cross(edges[1].1).try_normalize()
        && edges.iter().all(|&(start, edge)| edge.cross(point - start).dot(normal) >= 0.0)
    {
        return (point - triangle[0]).dot(normal).abs();
    }
    let to_edge = |(start, edge): (DVec3, DVec3)| {
        point.distance(start + edge * ((point - start).dot(edge) / edge.length_squared().max(1e-300)).clamp(0.0, 1.0))
    };
    edges.map(to_edge).into_iter().fold(f64::INFINITY, f64::min)
}

/// Tries every triangle but those whose box is farther than the best so far.
pub struct Tree {
    low: DVec3,
    high: DVec3,
    triangles: Vec<Triangle>,
    halves: Option<Box<[Tree; 2]>>,
}

impl Tree {
    pub fn new(triangles: &[Triangle]) -> Self {
        Self::of(&mut triangles.to_vec())
    }

    fn of(triangles: &mut [Triangle]) -> Self {
        let corners = triangles.as_flattened().iter();
        let (low, high) = corners.fold((DVec3::MAX, DVec3::MIN), |(low, high), &p| (low.min(p), high.max(p)));
        if triangles.len() <= 8 {
            return Self { low, high, triangles: triangles.to_vec(), halves: None };
        }
        let (axis, half) = ((high - low).max_position(), triangles.len() / 2);
        let key = |[a, b, c]: &Triangle| a[axis] + b[axis] + c[axis];
        triangles.select_nth_unstable_by(half, |a, b| key(a).total_cmp(&key(b)));
        let (first, second) = triangles.split_at_mut(half);
        Self { low, high, triangles: Vec::new(), halves: Some(Box::new([Self::of(first), Self::of(second)])) }
    }

    pub fn distance(&self, point: DVec3) -> f64 {
        self.nearer(point, f64::INFINITY)
    }

    fn gap(&self, point: DVec3) -> f64 {
        point.distance(point.max(self.low).min(self.high))
    }

    fn nearer(&self, point: DVec3, best: f64) -> f64 {
        if self.gap(point) >= best {
            return best;
        }
        match self.halves.as_deref() {
            Some([a, b]) if a.gap(point) < b.gap(point) => b.nearer(point, a.nearer(point, best)),
            Some([a, b]) => a.nearer(point, b.nearer(point, best)),
            None => self.triangles.iter().map(|triangle| to_triangle(point, triangle)).fold(best, f64::min),
        }
    }
}

/// A triangle's corners, and a lattice of points over it with `steps` steps along each edge.
pub fn lattice(&[a, b, c]: &Triangle, steps: u32) -> impl Iterator<Item = DVec3> + use<> {
    let along = move |edge: DVec3, step: u32| edge * f64::from(step) / f64::from(steps);
    (0..=steps).flat_map(move |i| (0..=steps - i).map(move |j| a + along(b - a, i) + along(c - a, j)))
}
