//! How different two pictures look.

use flip_rs::{DEFAULT_PPD, FlipError, MAGMA, RgbImage, ldr_flip};

use crate::MeasureError;
use crate::picture::without_alpha;

/// The difference between two pictures of one size.
#[derive(Clone, Debug)]
pub struct Difference {
    /// NVIDIA's FLIP at each pixel, from 0 to 1, for a viewer who sees 67 pixels in a degree.
    pub flip: Vec<f32>,
    /// Its mean over the whole picture.
    pub flip_mean: f64,
    /// The pixels whose colours are not equal.
    pub changed_pixels: usize,
}

impl Difference {
    /// Compares two pictures of RGBA8 in sRGB. Their order does not matter, nor does their alpha.
    pub fn between([width, height]: [u32; 2], one: &[u8], other: &[u8]) -> Result<Self, MeasureError> {
        let image = |rgba: &[u8]| RgbImage::new(width as usize, height as usize, without_alpha(rgba));
        let compare = || -> Result<Vec<f32>, FlipError> {
            Ok(ldr_flip(&image(one)?, &image(other)?, DEFAULT_PPD)?.into_pixels())
        };
        let flip: Vec<f32> =
            compare().map_err(|cause| MeasureError::Impossible(format!("FLIP cannot be taken: {cause}")))?;
        let flip_mean: f64 = flip.iter().copied().map(f64::from).sum::<f64>() / flip.len() as f64;
        Ok(Self { flip, flip_mean, changed_pixels: changed(one, other).filter(|&changed| changed).count() })
    }

    /// Its mean over some pixels, so that a wide sky does not dilute a fault; 0 over none.
    pub(crate) fn mean_over(&self, counts: impl Iterator<Item = bool>) -> f64 {
        let counted = self.flip.iter().zip(counts).filter(|(_, counts)| *counts);
        let (sum, pixels) = counted.fold((0.0, 0_u32), |(sum, pixels), (&flip, _)| (sum + f64::from(flip), pixels + 1));
        sum / f64::from(pixels.max(1))
    }

    /// Its mean over the pixels at which either of two depth buffers has a surface.
    pub fn flip_covered(&self, [one, other]: [&[f32]; 2]) -> f64 {
        self.mean_over(one.iter().zip(other).map(|(&one, &other)| one != 0.0 || other != 0.0))
    }

    /// RGBA8, from black for no difference to pale yellow for the greatest.
    pub fn heat_map(&self) -> Vec<u8> {
        self.flip.iter().copied().flat_map(heat).collect()
    }
}

/// Whether each pixel's colour differs.
pub(crate) fn changed<'a>(one: &'a [u8], other: &'a [u8]) -> impl Iterator<Item = bool> + 'a {
    one.as_chunks::<4>().0.iter().zip(other.as_chunks::<4>().0).map(|(one, other)| one[..3] != other[..3])
}

/// The RGBA8 of a value from 0 to 1 in a heat map.
pub fn heat(value: f32) -> [u8; 4] {
    let [red, green, blue] = MAGMA[usize::from((value * 255.0).round() as u8)].map(|part| (part * 255.0).round() as u8);
    [red, green, blue, u8::MAX]
}
