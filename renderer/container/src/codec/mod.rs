//! Frames: pages and mips as they are stored.

use std::borrow::Cow;

use crate::error::require;
use crate::{Defect, PageDraft};

/// The method, and the count of the padding at the end: 32 bits each.
pub(crate) const FRAME_HEADER_BYTES: usize = 8;
pub(crate) const FRAME_ALIGNMENT: usize = 8;
/// Zstandard at best stores a block of 128 KiB in four bytes.
pub(crate) const MAX_RATIO: u64 = 32 * 1024;

const PLAIN: u32 = 0;
const ZSTD: u32 = 1;

/// How pages and textures are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Codec {
    /// As they are decoded.
    None,
    /// Predicted, then compressed with Zstandard.
    #[default]
    Zstd,
}

pub(crate) fn encode_page(page: &PageDraft, codec: Codec) -> std::io::Result<Vec<u8>> {
    encode_mip(&page.lay_out(), codec)
}

pub(crate) fn encode_mip(plain: &[u8], codec: Codec) -> std::io::Result<Vec<u8>> {
    if codec == Codec::Zstd {
        let packed = zstd::bulk::compress(plain, 1)?;
        if packed.len() < plain.len() {
            return Ok(frame(ZSTD, &packed));
        }
    }
    Ok(frame(PLAIN, plain))
}

pub(crate) fn decode_page(frame: &[u8], size: usize) -> Result<Cow<'_, [u8]>, Defect> {
    decode_mip(frame, size)
}

pub(crate) fn decode_mip(frame: &[u8], size: usize) -> Result<Cow<'_, [u8]>, Defect> {
    let decoded = match open(frame)? {
        (PLAIN, body) => Cow::Borrowed(body),
        (ZSTD, body) => zstd::bulk::decompress(body, size).map_err(|e| Defect::new("frame", e.to_string()))?.into(),
        (method, _) => return Err(Defect::new("frame", format!("there is no method {method}"))),
    };
    require!(decoded.len() == size, "frame", "it decodes to {} bytes, not {size}", decoded.len());
    Ok(decoded)
}

fn frame(method: u32, body: &[u8]) -> Vec<u8> {
    let padding = body.len().next_multiple_of(FRAME_ALIGNMENT) - body.len();
    [&method.to_le_bytes(), &(padding as u32).to_le_bytes(), body, &[0; FRAME_ALIGNMENT][..padding]].concat()
}

/// The method and body of a frame whose size the index has checked.
fn open(frame: &[u8]) -> Result<(u32, &[u8]), Defect> {
    let (header, rest) = frame.split_at(FRAME_HEADER_BYTES);
    let [method, padding]: [u32; 2] = bytemuck::pod_read_unaligned(header);
    require!((padding as usize) < FRAME_ALIGNMENT, "frame", "it claims {padding} bytes of padding");
    let (body, padding) = rest.split_at(rest.len() - padding as usize);
    require!(padding.iter().all(|&byte| byte == 0), "reserved", "the frame's padding is set");
    Ok((method, body))
}
