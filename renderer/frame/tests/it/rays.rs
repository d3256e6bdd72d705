//! A ray tracer in `f64`, which shares nothing with the renderer but the camera's fields.

use std::collections::HashMap;

use glam::{DMat3, DVec2, DVec3, IVec2};
use vgeo_scene::{Camera, Projection};

pub type Triangle = [DVec3; 3];

pub struct Eye {
    camera: Camera,
    size: DVec2,
    axes: [DVec3; 3],
    /// The width of a pixel, at a range of 1 unless rays are parallel.
    pitch: f64,
    is_parallel: bool,
}

impl Eye {
    pub fn new(camera: &Camera, size: [u32; 2]) -> Self {
        let ahead = (camera.target - camera.eye).normalize();
        let right = ahead.cross(camera.up).normalize();
        let (height, is_parallel) = match camera.projection {
            Projection::Perspective { fov_degrees } => (2.0 * (fov_degrees.to_radians() / 2.0).tan(), false),
            Projection::Orthographic { height } => (height, true),
        };
        let size = DVec2::from(size.map(f64::from));
        Self { camera: *camera, size, axes: [right, ahead.cross(right), ahead], pitch: height / size.y, is_parallel }
    }

    /// Along the picture's right, down and ahead.
    fn local(&self, point: DVec3) -> DVec3 {
        self.axes.map(|axis| axis.dot(point - self.camera.eye)).into()
    }

    /// Where in the picture's plane a point falls; `None` behind the eye.
    pub fn pixel(&self, point: DVec3) -> Option<DVec2> {
        let local = self.local(point);
        let pitch = if self.is_parallel { self.pitch } else { self.pitch * local.z };
        (local.z > 0.0).then(|| local.truncate() / pitch + self.size / 2.0)
    }

    /// The point at a range behind the centre of a pixel, counted row by row.
    pub fn point(&self, at: usize, range: f64) -> DVec3 {
        let pixel = DVec2::new((at % self.size.x as usize) as f64, (at / self.size.x as usize) as f64);
        let across = (pixel + 0.5 - self.size / 2.0) * self.pitch * if self.is_parallel { 1.0 } else { range };
        self.camera.eye + self.axes[0] * across.x + self.axes[1] * across.y + self.axes[2] * range
    }

    pub fn sees(&self, point: DVec3) -> bool {
        self.pixel(point).is_some_and(|at| at.cmpgt(DVec2::splat(0.01)).all() && at.cmplt(self.size - 0.01).all())
    }

    /// The range of the nearest hit at each pixel's centre, or 0. With `one_sided`, only counter-clockwise faces are hit.
    pub fn trace(&self, triangles: &[Triangle], one_sided: bool) -> Vec<f64> {
        let mut ranges = vec![0.0; self.size.element_product() as usize];
        for triangle in triangles {
            let (lower, upper) = match triangle.map(|corner| self.pixel(corner)) {
                [None, None, None] => continue,
                [Some(a), Some(b), Some(c)] => (a.min(b).min(c).max(DVec2::ZERO), a.max(b).max(c).min(self.size)),
                _ => (DVec2::ZERO, self.size),
            };
            let [a, b, c] = triangle.map(|corner| self.local(corner));
            for (x, y) in (lower.y as u32..upper.y.ceil() as u32)
                .flat_map(|y| (lower.x as u32..upper.x.ceil() as u32).map(move |x| (x, y)))
            {
                let across = (DVec2::new(x.into(), y.into()) + 0.5 - self.size / 2.0) * self.pitch;
                let (origin, ray) =
                    if self.is_parallel { (across.extend(0.0), DVec3::Z) } else { (DVec3::ZERO, across.extend(1.0)) };
                let sides =
                    DVec3::from([(a, b), (b, c), (c, a)].map(|(from, to)| (from - origin).cross(to - origin).dot(ray)));
                let normal = (b - a).cross(c - a);
                let range = normal.dot(a - origin) / normal.dot(ray);
                let nearest = &mut ranges[(y * self.size.x as u32 + x) as usize];
                let is_hit = sides.max_element() <= 0.0 || !one_sided && sides.min_element() >= 0.0;
                if is_hit && range > 0.0 && (*nearest == 0.0 || range < *nearest) {
                    *nearest = range;
                }
            }
        }
        ranges
    }
}

/// Triangles as parallel rays from a light meet them, filed by where they lie across it.
pub struct Sun {
    axes: DMat3,
    cells: HashMap<IVec2, Vec<Triangle>>,
    large: Vec<Triangle>,
}

impl Sun {
    const CELL: f64 = 0.05;

    pub fn new(toward: DVec3, triangles: &[Triangle]) -> Self {
        let (across, up) = toward.any_orthonormal_pair();
        let axes = DMat3::from_cols(across, up, toward).transpose();
        let mut sun = Self { axes, cells: HashMap::new(), large: Vec::new() };
        for triangle in triangles.iter().map(|triangle| triangle.map(|corner| axes * corner)) {
            let [a, b, c] = triangle.map(Self::cell_of);
            let (lower, upper) = (a.min(b).min(c), a.max(b).max(c));
            if (upper - lower).max_element() > 16 {
                sun.large.push(triangle);
                continue;
            }
            for (x, y) in (lower.x..=upper.x).flat_map(|x| (lower.y..=upper.y).map(move |y| (x, y))) {
                sun.cells.entry(IVec2::new(x, y)).or_default().push(triangle);
            }
        }
        sun
    }

    fn cell_of(point: DVec3) -> IVec2 {
        (point.truncate() / Self::CELL).floor().as_ivec2()
    }

    /// Whether the light reaches a point of one of the triangles; `None` if that one is turned from it.
    pub fn reaches(&self, point: DVec3) -> Option<bool> {
        let (point, mut faces, mut is_open) = (self.axes * point, false, true);
        for [a, b, c] in self.cells.get(&Self::cell_of(point)).into_iter().flatten().chain(&self.large) {
            let weights = DVec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (*from - point).cross(*to - point).z));
            let area = weights.element_sum();
            let above = weights.dot(DVec3::new(a.z, b.z, c.z)) / area - point.z;
            if (weights / area).min_element() >= 0.0 {
                faces |= above.abs() <= 1e-7 && area > 0.0;
                is_open &= above <= 1e-7;
            }
        }
        faces.then_some(is_open)
    }
}

/// The part of the pixels that either covers in which the two agree to within `tolerance`.
pub fn agreement(drawn: &[f32], traced: &[f64], tolerance: f64) -> f64 {
    let covered: Vec<_> = drawn
        .iter()
        .map(|&depth| f64::from(depth))
        .zip(traced)
        .filter(|(drawn, traced)| drawn + *traced > 0.0)
        .collect();
    assert!(covered.len() > 100, "the picture is almost empty");
    let agrees = |(drawn, traced): &&(f64, &f64)| drawn * *traced > 0.0 && (drawn - *traced).abs() <= tolerance;
    covered.iter().filter(agrees).count() as f64 / covered.len() as f64
}
