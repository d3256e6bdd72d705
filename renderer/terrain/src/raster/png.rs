//! Reads the samples of a PNG.

use std::io::{BufRead, Seek};

use png::{BitDepth, ColorType, Decoder, DecodingError, Reader, Transformations};

use super::grid::{Channel, Grid, Storage, check_size};
use super::{CUT_SHORT, Cause, unreadable};

/// Deflate at best stores 258 bytes in two bits.
const MAX_RATIO: u64 = 1032;

pub(super) fn read<R: BufRead + Seek>(file: R, file_bytes: u64) -> Result<Grid, Cause> {
    let mut decoder: Decoder<R> = Decoder::new(file);
    // A palette becomes its colours, a transparent key becomes alpha, and fewer than 8 bits become 8.
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    let size: [u32; 2] = decoder.read_header_info().map_err(cause)?.size().into();
    check_size(size, file_bytes)?;
    let mut reader: Reader<R> = decoder.read_info().map_err(cause)?;
    // The decoder would panic.
    if reader.info().palette.as_ref().is_some_and(|bytes| !bytes.len().is_multiple_of(3) || bytes.len() > 3 * 256) {
        return Err("it is a damaged PNG: its palette is not 1 to 256 whole colours".into());
    }
    if reader.info().raw_bytes() as u64 > file_bytes.saturating_mul(MAX_RATIO) {
        return Err(CUT_SHORT.into());
    }
    let mut bytes: Vec<u8> = vec![0; reader.output_buffer_size().ok_or("it is too large for this machine")?];
    reader.next_frame(&mut bytes).map_err(cause)?;

    let (colour, depth): (ColorType, BitDepth) = reader.output_color_type();
    let channels: &[Channel] = match colour {
        ColorType::Grayscale | ColorType::Indexed => &[Channel::Height],
        ColorType::GrayscaleAlpha => &[Channel::Height, Channel::Alpha],
        ColorType::Rgb => &[Channel::Height, Channel::Echo, Channel::Echo],
        ColorType::Rgba => &[Channel::Height, Channel::Echo, Channel::Echo, Channel::Alpha],
    };
    let mut grid: Grid = Grid::new(size, Storage::Unsigned { bits: depth as u8 }, channels);
    grid.note_depth(reader.info().bit_depth as u8);
    let sample_bytes: usize = depth as usize / 8;
    for (index, pixel) in bytes.chunks_exact(sample_bytes * channels.len()).enumerate() {
        for (&channel, sample) in channels.iter().zip(pixel.chunks_exact(sample_bytes)) {
            let stored: u32 = sample.iter().fold(0, |high, &low| high << 8 | u32::from(low));
            grid.put(index, channel, stored.into(), false);
        }
    }
    Ok(grid)
}

fn cause(error: DecodingError) -> Cause {
    match error {
        DecodingError::IoError(error) => unreadable(error),
        error => format!("it is a damaged PNG: {error}"),
    }
}
