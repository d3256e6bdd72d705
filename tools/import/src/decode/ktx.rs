//! The finest mip of a KTX2 file: Basis Universal, bytes, or BC blocks.

use std::borrow::Cow;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use block_compression::decode::decompress_blocks_as_rgba8;
use block_compression::{BC7Settings, CompressionVariant};
use ktx2::{Format, Reader, SupercompressionScheme};

use super::{Decoding, ROWS_AT_ONCE, check_size};
use crate::error::{Fault, Result, malformed};

pub(super) const SIGNATURE: &[u8] = b"\xABKTX 20\xBB";

fn undecodable(reason: impl std::fmt::Debug) -> Fault {
    malformed!("it cannot be decoded as a KTX2 image ({reason:?}), so save it as Basis Universal or as an RGB PNG")
}

pub(super) fn decode(encoded: &[u8], decoding: &mut Decoding) -> Result<()> {
    let reader = Reader::new(encoded).map_err(undecodable)?;
    let header = reader.header();
    let size @ [width, height] = [header.pixel_width, header.pixel_height.max(1)];
    check_size(size, None)?;
    if header.pixel_depth > 1 || header.layer_count > 1 || header.face_count > 1 {
        return Err(malformed!("it is a KTX2 volume, array or cube map, and a texture must be one flat image"));
    }
    let level = reader.levels().next().ok_or_else(|| undecodable("no mip"))?;
    if level.uncompressed_byte_length > 4 * u64::from(width + 16) * u64::from(height + 16) {
        return Err(undecodable(header.format));
    }
    let _alone = decoding.turn();
    let stored = || match header.supercompression_scheme {
        None => Ok(Cow::Borrowed(level.data)),
        Some(SupercompressionScheme::Zstandard) => {
            zstd::bulk::decompress(level.data, level.uncompressed_byte_length as usize)
                .map(Cow::Owned)
                .map_err(undecodable)
        }
        Some(other) => Err(undecodable(other)),
    };
    let from_blocks = |variant: CompressionVariant| {
        let (blocks, [across, down]) = (stored()?, size.map(|side| side.next_multiple_of(4)));
        if blocks.len() != variant.blocks_byte_size(across, down) {
            return Err(undecodable("a mip of the wrong size"));
        }
        let mut padded = vec![0; 4 * across as usize * down as usize];
        decompress_blocks_as_rgba8(variant, across, down, &blocks, &mut padded);
        let rows = padded.chunks(4 * across as usize).take(height as usize);
        Ok((rows.flat_map(|row| &row[..4 * width as usize]).copied().collect(), 4))
    };
    let (texels, channels): (Cow<[u8]>, usize) = match header.format {
        Some(Format::R8_UNORM | Format::R8_SRGB) => (stored()?, 1),
        Some(Format::R8G8B8_UNORM | Format::R8G8B8_SRGB) => (stored()?, 3),
        Some(Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB) => (stored()?, 4),
        Some(Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK) => from_blocks(CompressionVariant::BC1)?,
        Some(Format::BC3_UNORM_BLOCK | Format::BC3_SRGB_BLOCK) => from_blocks(CompressionVariant::BC3)?,
        Some(Format::BC7_UNORM_BLOCK | Format::BC7_SRGB_BLOCK) => {
            from_blocks(CompressionVariant::BC7(BC7Settings::alpha_fast()))?
        }
        None => {
            let transcoder = Transcoder::new(encoded).map_err(undecodable)?;
            (transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(undecodable)?.into(), 4)
        }
        Some(other) => return Err(undecodable(other)),
    };
    if texels.len() != channels * width as usize * height as usize {
        return Err(undecodable("a mip of the wrong size"));
    }
    texels.chunks(channels * width as usize * ROWS_AT_ONCE).all(|band| decoding.send(size, band, channels));
    Ok(())
}
