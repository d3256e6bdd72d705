//! Where a view looks from, and through what lens.

use glam::{DAffine3, DMat3, DVec3};
use thiserror::Error;

/// How a camera maps the world to its picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Things shrink with distance.
    Perspective {
        /// The vertical field of view.
        fov_degrees: f64,
    },
    /// Things keep their size.
    Orthographic {
        /// The height of the picture, in world units.
        height: f64,
    },
}

impl Default for Projection {
    fn default() -> Self {
        Self::Perspective { fov_degrees: 50.0 }
    }
}

/// A point of view, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it stands.
    pub eye: DVec3,
    /// A point at the centre of its picture.
    pub target: DVec3,
    /// Which way is up in its picture. It may lie along the line of sight.
    pub up: DVec3,
    /// Its lens.
    pub projection: Projection,
}

/// Why a camera cannot give a picture.
#[derive(Clone, Copy, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum CameraError {
    /// A coordinate is NaN, infinite or too large.
    #[error("the camera's {0} must be finite numbers within ±1e15")]
    OutOfRange(&'static str),
    /// There is no line of sight.
    #[error("the camera's eye is on its target, so it looks in no direction")]
    EyeOnTarget,
    /// `up` has no direction.
    #[error("the camera's up is zero")]
    ZeroUp,
    /// The field of view is too narrow or too wide.
    #[error("the camera's fov is {0}, and must be from 0.01 to 179 degrees")]
    Fov(f64),
    /// The orthographic height is not a usable length.
    #[error("the camera's ortho height is {0}, and must be from 1e-12 to 1e15")]
    Height(f64),
}

impl Camera {
    /// The direction from the middle of a framed model to the eye: in front, a little above and to the right.
    const FRAMING_DIRECTION: DVec3 = DVec3::new(0.25, 0.3, 1.0);

    /// A camera with +Y up and the default lens.
    pub fn looking_at(eye: DVec3, target: DVec3) -> Self {
        Self { eye, target, up: DVec3::Y, projection: Projection::default() }
    }

    /// A camera that shows all of a box in a picture whose width over height is `aspect`.
    pub fn framing(bounds: [DVec3; 2], aspect: f64) -> Self {
        Self::looking_at(Self::FRAMING_DIRECTION, DVec3::ZERO).framed(bounds, aspect)
    }

    /// This camera, with its direction and kind of lens kept, moved to show all of a box.
    pub fn framed(&self, [min, max]: [DVec3; 2], aspect: f64) -> Self {
        const MARGIN: f64 = 1.06;
        let target: DVec3 = (min + max) / 2.0;
        let half: DVec3 = if min == max { DVec3::ONE } else { (max - min) / 2.0 };
        let basis: DMat3 = self.basis();
        let corners: [DVec3; 8] = std::array::from_fn(|corner| {
            basis.transpose()
                * (half * DVec3::from_array([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 })))
        });
        let half_height = |corner: &DVec3| MARGIN * corner.y.abs().max(corner.x.abs() / aspect);
        let (distance, projection): (f64, Projection) = match self.projection {
            Projection::Perspective { fov_degrees } => {
                let tangent: f64 = (fov_degrees.to_radians() / 2.0).tan();
                let fits = corners.iter().map(|corner| corner.z + half_height(corner) / tangent);
                (fits.fold(half.length() * 0.01, f64::max), self.projection)
            }
            Projection::Orthographic { .. } => {
                let height: f64 = 2.0 * corners.iter().map(half_height).fold(half.length() * 0.01, f64::max);
                (2.0 * half.length(), Projection::Orthographic { height })
            }
        };
        Self { eye: target + basis.z_axis * distance, target, up: self.up, projection }
    }

    /// Says what, if anything, keeps this camera from giving a picture.
    pub fn check(&self) -> Result<(), CameraError> {
        for (name, value) in [("eye", self.eye), ("target", self.target), ("up", self.up)] {
            if !value.is_finite() || value.abs().max_element() > 1e15 {
                return Err(CameraError::OutOfRange(name));
            }
        }
        (self.eye - self.target).try_normalize().ok_or(CameraError::EyeOnTarget)?;
        self.up.try_normalize().ok_or(CameraError::ZeroUp)?;
        match self.projection {
            Projection::Perspective { fov_degrees } if !(0.01..=179.0).contains(&fov_degrees) => {
                Err(CameraError::Fov(fov_degrees))
            }
            Projection::Orthographic { height } if !(1e-12..=1e15).contains(&height) => {
                Err(CameraError::Height(height))
            }
            _ => Ok(()),
        }
    }

    /// The picture's right, up and back as columns. Looking straight down, up is -Z; looking straight up, +Z.
    pub fn basis(&self) -> DMat3 {
        let back: DVec3 = (self.eye - self.target).normalize_or(DVec3::Z);
        let right: DVec3 = [self.up.normalize_or_zero(), DVec3::NEG_Z * back.y.signum(), DVec3::Y]
            .map(|up| up.cross(back))
            .into_iter()
            .find(|right| right.length() > 1e-9)
            .unwrap_or(DVec3::X)
            .normalize();
        DMat3::from_cols(right, back.cross(right), back)
    }

    /// Pixels for each world unit: at a depth of 1 in perspective, and at any depth otherwise.
    #[doc(hidden)]
    pub fn focal_px(&self, height_px: u32) -> f64 {
        match self.projection {
            Projection::Perspective { fov_degrees } => {
                f64::from(height_px) / 2.0 / (fov_degrees.to_radians() / 2.0).tan()
            }
            Projection::Orthographic { height } => f64::from(height_px) / height,
        }
    }

    /// The camera that sees a world that has been moved, turned and scaled as this one saw it before.
    pub fn carried(&self, by: DAffine3) -> Self {
        let (eye, target) = (by.transform_point3(self.eye), by.transform_point3(self.target));
        let projection = match self.projection {
            Projection::Orthographic { height } => {
                Projection::Orthographic { height: height * (eye.distance(target) / self.eye.distance(self.target)) }
            }
            perspective => perspective,
        };
        Self { eye, target, up: by.transform_vector3(self.up).normalize(), projection }
    }

    /// Whether things keep their size with distance.
    pub fn is_orthographic(&self) -> bool {
        matches!(self.projection, Projection::Orthographic { .. })
    }

    /// The origin and direction of the ray through a point of the picture, measured in pixels from its top left corner.
    /// A step of one along the direction is a step of one in depth.
    pub fn ray(&self, size: [u32; 2], [x, y]: [f64; 2]) -> (DVec3, DVec3) {
        let basis: DMat3 = self.basis();
        let across: DVec3 = basis * DVec3::new(x - f64::from(size[0]) / 2.0, f64::from(size[1]) / 2.0 - y, 0.0);
        let across: DVec3 = across / self.focal_px(size[1]);
        if self.is_orthographic() { (self.eye + across, -basis.z_axis) } else { (self.eye, across - basis.z_axis) }
    }
}
