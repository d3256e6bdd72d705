//! A ray tracer in `f64`, which shares nothing with the renderer but the camera's fields.

use glam::{DVec2, DVec3};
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
