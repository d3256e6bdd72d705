//! Which sample a frame is, and how it joins those before it.

use glam::{DVec2, Mat4};
use vgeo_shaders::layout::TemporalUniforms;

use super::projector::Projector;

/// The least share of a frame while the camera moves.
const LEAST_WEIGHT: f32 = 0.125;
/// A mean of fewer samples is smoothed by FXAA too.
const ENOUGH_FOR_EDGES: u32 = 4;
/// How much nearer another surface must have been to have hidden one, in the widths of a pixel.
const HIDING_PX: f64 = 8.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sample {
    /// A frame by itself, with no jitter.
    Plain,
    /// One more after so many, of which the last was taken through another camera.
    Moving(u32),
    /// One of the samples of a view that rests and has all that it needs. The last has no jitter, so the depth, the cut
    /// and the picks of a finished picture are those of a plain frame.
    Still { nth: u32, count: u32 },
}

impl Sample {
    /// The samples that the frame is added to.
    fn earlier(self) -> u32 {
        match self {
            Self::Plain => 0,
            Self::Moving(count) | Self::Still { nth: count, .. } => count,
        }
    }

    /// The one after this, for a camera that has moved.
    pub fn moved(self) -> Self {
        Self::Moving(self.earlier().wrapping_add(1).max(1))
    }

    /// The one after this, for a view that rests. The last repeats.
    pub fn next(self, count: u32) -> Self {
        let nth = if let Self::Still { nth, .. } = self { (nth + 1).min(count - 1) } else { 0 };
        Self::Still { nth, count }
    }

    pub fn is_still(self) -> bool {
        matches!(self, Self::Still { .. })
    }

    pub fn is_last(self) -> bool {
        matches!(self, Self::Still { nth, count } if nth + 1 == count)
    }

    pub fn needs_fxaa(self) -> bool {
        self.earlier() < ENOUGH_FOR_EDGES - 1
    }

    /// In pixels, and under a half, so that what the frustum culls could not have shown.
    pub fn jitter(self) -> DVec2 {
        let unwrapped = match self {
            Self::Plain => DVec2::ZERO,
            // By the plastic number, any run of frames is spread evenly.
            Self::Moving(count) => DVec2::new(0.754_877_666, 0.569_840_291) * f64::from(count),
            // A lattice with one sample in each row and column of the pixel.
            Self::Still { nth, count } => {
                let is_coprime =
                    |step: &u32| (2..=*step).all(|by| !step.is_multiple_of(by) || !count.is_multiple_of(by));
                let step = ((f64::from(count) * 0.382).round() as u32..).find(is_coprime).unwrap_or(1);
                DVec2::new((nth + 1).into(), ((nth + 1) * step).into()) / f64::from(count)
            }
        };
        (unwrapped - (unwrapped + 0.5).floor()) * 0.99
    }

    /// From 0 to 1: how far it turns the pattern of ambient occlusion.
    pub fn phase(self) -> f32 {
        (f64::from(self.earlier()) * 0.618_034).fract() as f32
    }

    pub fn uniforms(self, through: &Projector, last: Option<&Projector>) -> TemporalUniforms {
        let (share, origin) = (1.0 / (self.earlier() as f32 + 1.0), through.camera.eye);
        let centred = |projector: &Projector| Projector { jitter: DVec2::ZERO, ..*projector }.exact_matrix(origin);
        let last = last.filter(|_| matches!(self, Self::Moving(_)));
        let last_from_pixel = last.map(|last| (centred(last) * centred(through).inverse()).as_mat4());
        let tolerance = match through.camera.is_orthographic() {
            true => [0.0, HIDING_PX / (through.focal() * through.depth_scale())],
            false => [HIDING_PX / through.focal(), 0.0],
        };
        TemporalUniforms {
            last_from_pixel: last_from_pixel.unwrap_or(Mat4::IDENTITY).to_cols_array_2d(),
            weight: if last.is_some() { share.max(LEAST_WEIGHT) } else { share },
            tolerance: tolerance.map(|term| term as f32),
        }
    }
}
