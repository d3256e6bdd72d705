//! PNG and JPEG, which large textures come in, are decoded a few rows at a time.

use std::io::{BufRead, Seek};

use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

use super::{Decoding, ROWS_AT_ONCE, undecodable};
use crate::error::Result;

/// False if it is interlaced, and nothing has been read.
pub(super) fn png(encoded: impl BufRead + Seek, decoding: &mut Decoding) -> Result<bool> {
    let mut decoder = png::Decoder::new(encoded);
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(undecodable)?;
    let (size, channels) = (reader.info().size().into(), reader.output_color_type().0.samples());
    if reader.info().interlaced {
        return Ok(false);
    }
    while let Some(row) = reader.next_row().map_err(undecodable)?
        && decoding.send(size, row.data(), channels)
    {}
    Ok(true)
}

pub(super) fn jpeg(encoded: &[u8], decoding: &mut Decoding) -> Result<()> {
    let options = DecoderOptions::default().set_strict_mode(false);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(encoded), options);
    decoder.decode_headers().map_err(undecodable)?;
    let (colours, channels) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (ColorSpace::Luma, 1),
        _ => (ColorSpace::RGB, 3),
    };
    decoder.set_options(options.jpeg_set_out_colorspace(colours));
    let _alone = (decoder.buffers_all_coefficients() == Some(true)).then(|| decoding.turn());
    let (width, height) = decoder.output_dimensions().unwrap_or_default();
    let (mut session, mut band) = (decoder.scanline_output(), vec![0; width * channels * ROWS_AT_ONCE]);
    while session.output_scanline() < height {
        match session.read_scanlines(&mut band, width * channels).map_err(undecodable)? {
            ScanlineReadStatus::RowsProcessed { rows: rows @ 1.. } => {
                if !decoding.send([width as u32, height as u32], &band[..rows * width * channels], channels) {
                    break;
                }
            }
            _ => return Err(undecodable("it ends early")),
        }
    }
    Ok(())
}
