//! Frames: pages and texels as they are stored.

mod front;
mod predicted;
mod streams;
mod tile;
mod vertices;

use std::borrow::Cow;
use std::io;

pub(crate) use front::reorder;
pub(crate) use tile::decode_tile;
pub use tile::{TextureStorage, Tolerance};

use crate::error::require;
use crate::{Defect, PageDraft};

/// The method, and the count of the padding at the end: 32 bits each.
pub(crate) const FRAME_HEADER_BYTES: usize = 8;
pub(crate) const FRAME_ALIGNMENT: usize = 8;
/// Zstandard at best stores a block of 128 KiB in four bytes.
pub(crate) const MAX_RATIO: u64 = 32 * 1024;
/// Prediction leaves few repeats for the higher levels to find.
const ZSTD_LEVEL: i32 = 1;
const TEXEL_BYTES: usize = 4;

/// The methods that a frame may name.
const PLAIN: u32 = 0;
const PREDICTED_PAGE: u32 = 1;
const PREDICTED_TEXELS: u32 = 2;
pub(crate) const JPEG: u32 = 3;
const JPEG_WITH_ALPHA: u32 = 4;

/// How pages and exact tiles of textures are packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Codec {
    /// As they are decoded.
    None,
    /// Predicted, then compressed with Zstandard.
    #[default]
    Zstd,
}

pub(crate) fn encode_page(page: &PageDraft, codec: Codec) -> io::Result<Vec<u8>> {
    let plain = page.lay_out();
    let body = match codec {
        Codec::None => None,
        Codec::Zstd => predicted::encode(&plain, page.clusters.len(), plain.len() - page.payloads.len())?,
    };
    Ok(smaller_frame(&plain, PREDICTED_PAGE, body))
}

fn encode_texels(texels: &[u8], codec: Codec) -> io::Result<Vec<u8>> {
    let body = (codec == Codec::Zstd).then(|| {
        let mut residuals = texels.to_vec();
        for (residual, before) in residuals.iter_mut().skip(TEXEL_BYTES).zip(texels) {
            *residual = residual.wrapping_sub(*before);
        }
        zstd::bulk::compress(&residuals, ZSTD_LEVEL)
    });
    Ok(smaller_frame(texels, PREDICTED_TEXELS, body.transpose()?))
}

pub(crate) fn decode_page(frame: &[u8], size: usize) -> Result<Cow<'_, [u8]>, Defect> {
    decode(frame, size, PREDICTED_PAGE, predicted::decode)
}

pub(crate) fn decode_texels(frame: &[u8], size: usize) -> Result<Cow<'_, [u8]>, Defect> {
    decode(frame, size, PREDICTED_TEXELS, |body, size| {
        let failed = |error| Defect::new("frame", format!("it does not decompress: {error}"));
        let mut texels = zstd::bulk::decompress(body, size).map_err(failed)?;
        let mut before = [0; TEXEL_BYTES];
        for texel in texels.as_chunks_mut::<TEXEL_BYTES>().0 {
            before = std::array::from_fn(|channel| texel[channel].wrapping_add(before[channel]));
            *texel = before;
        }
        Ok(texels)
    })
}

/// A frame of `body`, or a plain one where that is no larger.
fn smaller_frame(plain: &[u8], method: u32, body: Option<Vec<u8>>) -> Vec<u8> {
    body.filter(|body| body.len() < plain.len()).map_or_else(|| frame(PLAIN, plain), |body| frame(method, &body))
}

fn frame(method: u32, body: &[u8]) -> Vec<u8> {
    let padding = body.len().next_multiple_of(FRAME_ALIGNMENT) - body.len();
    [&method.to_le_bytes(), &(padding as u32).to_le_bytes(), body, &[0; FRAME_ALIGNMENT][..padding]].concat()
}

/// The method and the body of a frame whose size the index has checked.
fn split_frame(frame: &[u8]) -> Result<(u32, &[u8]), Defect> {
    let (header, rest) = frame.split_at(FRAME_HEADER_BYTES);
    let [method, padding]: [u32; 2] = bytemuck::pod_read_unaligned(header);
    require!((padding as usize) < FRAME_ALIGNMENT, "frame", "it claims {padding} bytes of padding");
    let (body, padding) = rest.split_at(rest.len() - padding as usize);
    require!(padding.iter().all(|&byte| byte == 0), "reserved", "the frame's padding is set");
    Ok((method, body))
}

/// Decodes a frame that is plain or of the one `allowed` method.
fn decode(
    frame: &[u8],
    size: usize,
    allowed: u32,
    unpack: fn(&[u8], usize) -> Result<Vec<u8>, Defect>,
) -> Result<Cow<'_, [u8]>, Defect> {
    let (method, body) = split_frame(frame)?;
    require!(method == PLAIN || method == allowed, "frame", "it names method {method}");
    let decoded = if method == PLAIN { Cow::Borrowed(body) } else { Cow::Owned(unpack(body, size)?) };
    require!(decoded.len() == size, "frame", "it decodes to {} bytes, not {size}", decoded.len());
    Ok(decoded)
}
