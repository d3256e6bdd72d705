//! A tile's frame: exact, or a JPEG that was checked against the texels, with any alpha kept exactly beside it.

use std::io;

use jpeg_encoder::{ColorType, Encoder, QuantizationTableType, SamplingFactor};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Codec, JPEG, JPEG_WITH_ALPHA, decode_texels, encode_texels, frame, split_frame};
use crate::error::require;
use crate::{Defect, Tile};

/// Steps of quantisation. The first that keeps within the tolerance is taken.
const STEPS: [u16; 7] = [18, 14, 11, 9, 7, 5, 3];
/// An exact frame is preferred even if it is this many times as large.
const WORTH_OF_EXACTNESS: f32 = 1.25;

/// How textures are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureStorage {
    /// With as much loss as is hard to see. Alpha is exact.
    #[default]
    Compact,
    /// Exactly.
    Lossless,
}

/// How far the red, green and blue of a tile may be off, in steps of a byte.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    /// As a root mean square.
    pub typical: f32,
    /// At the worst texel.
    pub worst: u8,
}

impl Tolerance {
    /// How many times over it is exceeded.
    fn excess(self, texels: &[[u8; 4]], decoded: &[[u8; 4]]) -> f32 {
        let (mut squares, mut worst) = (0, 0);
        for (one, other) in texels.iter().zip(decoded) {
            for error in [0, 1, 2].map(|channel| one[channel].abs_diff(other[channel])) {
                (squares, worst) = (squares + u64::from(error).pow(2), worst.max(error));
            }
        }
        let typical = (squares as f32 / (3 * texels.len()) as f32).sqrt();
        (typical / self.typical).max(f32::from(worst) / f32::from(self.worst))
    }
}

/// A texture is magnified, so fine detail counts as much as coarse. One step for all takes a quarter fewer bytes than
/// JPEG's own tables for the same error. Only the lowest frequencies get less, so that gradients show no blocks.
fn quantisation(step: u16) -> QuantizationTableType {
    QuantizationTableType::Custom(Box::new(std::array::from_fn(|at| step.min(6 + 3 * (at / 8 + at % 8) as u16))))
}

impl Tile {
    /// Its frame, which is exact unless there is a `tolerance` and that makes it much smaller.
    pub fn encode(&self, tolerance: Option<Tolerance>, codec: Codec) -> io::Result<Vec<u8>> {
        let exact = || encode_texels(self.texels.as_flattened(), codec);
        let Some(lossy) = tolerance.map(|it| self.lossy_frame(it)).transpose()?.flatten() else { return exact() };
        let is_worth = |bytes: usize| bytes as f32 <= WORTH_OF_EXACTNESS * lossy.len() as f32;
        // A photograph has few repeats, and never packs under a byte for each texel.
        let repeats = self.texels.windows(2).filter(|pair| pair[0] == pair[1]).count();
        let rival = (2 * repeats > self.texels.len() || is_worth(self.texels.len())).then(exact).transpose()?;
        Ok(rival.filter(|exact| is_worth(exact.len())).unwrap_or(lossy))
    }

    fn lossy_frame(&self, tolerance: Tolerance) -> io::Result<Option<Vec<u8>>> {
        let [width, height] = self.size.map(|side| side as u16);
        // The error falls no faster than the step, so a trial rules out the steps above this.
        let mut largest = f32::INFINITY;
        for step in STEPS {
            if f32::from(step) > largest {
                continue;
            }
            let mut jpeg = Vec::new();
            let mut encoder = Encoder::new(&mut jpeg, 100);
            encoder.set_quantization_tables(quantisation(step), quantisation(step));
            encoder.set_sampling_factor(SamplingFactor::F_1_1);
            encoder.set_optimized_huffman_tables(true);
            encoder.encode(self.texels.as_flattened(), width, height, ColorType::Rgba).map_err(io::Error::other)?;
            let decoded = decode_jpeg(&jpeg, self.size).map_err(io::Error::other)?;
            let excess = tolerance.excess(&self.texels, &decoded);
            if excess > 1.0 {
                largest = f32::from(step) / excess;
                continue;
            }
            let alphas: Vec<_> = self.texels.iter().map(|texel| texel[3]).collect();
            if alphas.iter().all(|&alpha| alpha == u8::MAX) {
                return Ok(Some(frame(JPEG, &jpeg)));
            }
            let length = (jpeg.len() as u32).to_le_bytes();
            return Ok(Some(frame(
                JPEG_WITH_ALPHA,
                &[&length[..], &jpeg, &zstd::bulk::compress(&alphas, 9)?].concat(),
            )));
        }
        Ok(None)
    }
}

pub(crate) fn decode_tile(frame: &[u8], size: [u32; 2]) -> Result<Tile, Defect> {
    let count = (size[0] * size[1]) as usize;
    let texels = match split_frame(frame)? {
        (JPEG, jpeg) => decode_jpeg(jpeg, size)?,
        (JPEG_WITH_ALPHA, body) => {
            let parts = body
                .split_first_chunk()
                .and_then(|(length, rest)| rest.split_at_checked(u32::from_le_bytes(*length) as usize));
            let (jpeg, packed) = parts.ok_or_else(|| Defect::new("frame", "its JPEG is longer than itself"))?;
            let (mut texels, alphas) =
                (decode_jpeg(jpeg, size)?, zstd::bulk::decompress(packed, count).unwrap_or_default());
            require!(alphas.len() == count, "frame", "its alpha does not decompress");
            texels.iter_mut().zip(alphas).for_each(|(texel, alpha)| texel[3] = alpha);
            texels
        }
        _ => decode_texels(frame, 4 * count)?.as_chunks().0.to_vec(),
    };
    Ok(Tile { size, texels })
}

fn decode_jpeg(jpeg: &[u8], size: [u32; 2]) -> Result<Vec<[u8; 4]>, Defect> {
    let [width, height] = size.map(|side| side as usize);
    let options = DecoderOptions::default().set_max_width(width).set_max_height(height);
    let mut decoder =
        JpegDecoder::new_with_options(ZCursor::new(jpeg), options.jpeg_set_out_colorspace(ColorSpace::RGBA));
    let bytes = decoder.decode().map_err(|error| Defect::new("frame", format!("its JPEG does not decode: {error}")))?;
    require!(bytes.len() == 4 * width * height, "frame", "its JPEG is not {width}x{height}");
    Ok(bytes.as_chunks().0.to_vec())
}
