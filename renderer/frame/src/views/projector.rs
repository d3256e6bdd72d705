//! A camera's projection onto a picture, and the way back from a depth.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4};
use vgeo_scene::{Camera, World, frustum};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Projector {
    pub camera: Camera,
    pub size: [u32; 2],
    pub near: f64,
    /// The range of the world's bounds along the view axis.
    pub front: f64,
    pub back: f64,
    /// Moves the picture by part of a pixel.
    pub jitter: DVec2,
    /// Of a shadow view: the height over its eye at a depth of 1.
    pub height: Option<f64>,
}

impl Projector {
    pub fn new(camera: &Camera, size: [u32; 2], world: &World) -> Self {
        let [lower, upper]: [DVec3; 2] = world.bounds().unwrap_or([camera.target; 2]);
        let ahead: DVec3 = -camera.basis().z_axis;
        let (middle, reach): (f64, f64) =
            (ahead.dot(lower.midpoint(upper) - camera.eye), ahead.abs().dot(upper - lower) / 2.0);
        let front: f64 = (middle - reach).max(0.0);
        let back: f64 = (middle + reach).max(front * 1.000_01).max(1e-30);
        Self {
            camera: *camera,
            size,
            near: frustum::near(camera, world),
            front,
            back,
            jitter: DVec2::ZERO,
            height: None,
        }
    }

    /// The near plane's range or, for parallel rays, the far plane's: a power of two, so that it seldom moves.
    pub fn depth_scale(&self) -> f64 {
        let own = if self.camera.is_orthographic() { (self.back * 1.01).log2().ceil().exp2() } else { self.near };
        self.height.unwrap_or(own)
    }

    pub fn focal(&self) -> f64 {
        self.camera.focal_px(self.size[1])
    }

    /// `ViewUniforms::pixel_from_view`, for points that are given from `origin`.
    pub fn matrix(&self, origin: DVec3) -> [[f32; 4]; 4] {
        self.exact_matrix(origin).as_mat4().to_cols_array_2d()
    }

    pub fn exact_matrix(&self, origin: DVec3) -> DMat4 {
        let basis: DMat3 = self.camera.basis();
        let along = |axis: DVec3| axis.extend(axis.dot(origin - self.camera.eye));
        let range: DVec4 = along(-basis.z_axis);
        let (depth, w): (DVec4, DVec4) = match self.camera.is_orthographic() {
            true => (self.eye_depth() * DVec4::W - range / self.depth_scale(), DVec4::W),
            false => (DVec4::W * self.depth_scale(), range),
        };
        let x: DVec4 = along(basis.x_axis) * self.focal() + w * self.centre().x;
        let y: DVec4 = along(-basis.y_axis) * self.focal() + w * self.centre().y;
        DMat4::from_cols(x, y, depth, w).transpose()
    }

    /// Where the view axis meets the picture.
    pub fn centre(&self) -> DVec2 {
        DVec2::from(self.size.map(f64::from)) / 2.0 + self.jitter
    }

    /// For parallel rays, the depth at the eye.
    fn eye_depth(&self) -> f64 {
        f64::from(self.height.is_none())
    }

    /// Gives the distance along the view axis from the bits of a sample's depth, and 0 for an empty sample.
    pub fn ranges(&self) -> impl Fn(u32) -> f64 + use<> {
        let (scale, is_parallel): (f64, bool) = (self.depth_scale(), self.camera.is_orthographic());
        let eye_depth = self.eye_depth();
        move |bits| match f64::from(f32::from_bits(bits)) {
            0.0 => 0.0,
            depth if is_parallel => (eye_depth - depth) * scale,
            depth => scale / depth,
        }
    }
}
