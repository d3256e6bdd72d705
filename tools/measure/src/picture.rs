//! Pictures and depth as files.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Write};
use std::path::Path;

use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, MetaData, WritableImage};
use image::codecs::png::{PngDecoder, PngEncoder};
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, Limits};
use vgeo_container::output::replace_file;

use crate::MeasureError;

/// Writes RGBA8 in sRGB, multiplied by its alpha and top row first, as a PNG. That has no alpha if it needs none.
pub fn save_png(path: &Path, size: [u32; 2], rgba: &[u8]) -> Result<(), MeasureError> {
    replace_file(path, |out| write_png(out, size, rgba)).map_err(MeasureError::writing(path))
}

/// Writes depths, top row first, as an OpenEXR file of scan lines with one f32 channel, `Z`.
pub fn save_depth(path: &Path, size: [u32; 2], depth: Vec<f32>) -> Result<(), MeasureError> {
    replace_file(path, |out| write_depth(out, size, depth)).map_err(MeasureError::writing(path))
}

pub(crate) fn without_alpha(rgba: &[u8]) -> Vec<u8> {
    let pixels = rgba.as_chunks::<4>().0.iter();
    pixels.map(|&[red, green, blue, _]| [red, green, blue]).collect::<Vec<_>>().into_flattened()
}

pub(crate) fn write_png(out: impl Write, size: [u32; 2], rgba: &[u8]) -> io::Result<()> {
    check_size(size, rgba.len() / 4)?;
    let pixels = rgba.as_chunks::<4>().0;
    let divided = |&[red, green, blue, alpha]: &[u8; 4]| {
        let [red, green, blue] = [red, green, blue].map(|it| (255.0 * f32::from(it) / f32::from(alpha)).round() as u8);
        [red, green, blue, alpha]
    };
    let (bytes, kind) = match pixels.iter().all(|pixel| pixel[3] == u8::MAX) {
        true => (without_alpha(rgba), ExtendedColorType::Rgb8),
        false => (pixels.iter().flat_map(divided).collect(), ExtendedColorType::Rgba8),
    };
    PngEncoder::new(out).write_image(&bytes, size[0], size[1], kind).map_err(io::Error::other)
}

pub(crate) fn write_depth(mut out: impl Write, size: [u32; 2], depth: Vec<f32>) -> io::Result<()> {
    check_size(size, depth.len())?;
    let channels = AnyChannels::sort([AnyChannel::new("Z", FlatSamples::F32(depth))].into_iter().collect());
    let image = Image::from_encoded_channels((size[0] as usize, size[1] as usize), Encoding::SMALL_LOSSLESS, channels);
    // The encoder goes back to fill in its table of offsets, which a stream does not allow.
    let mut encoded = Cursor::new(Vec::new());
    image.write().to_buffered(&mut encoded).map_err(io::Error::other)?;
    out.write_all(encoded.get_ref())
}

/// Reads a capture's picture as RGBA8, multiplied by its alpha. One of another size is refused before it is decoded.
pub(crate) fn read_png(path: &Path, size: [u32; 2]) -> Result<Vec<u8>, MeasureError> {
    let file = BufReader::new(File::open(path).map_err(MeasureError::unreadable(path))?);
    let decoder = PngDecoder::with_limits(file, Limits::default()).map_err(MeasureError::unreadable(path))?;
    expect_size(path, decoder.dimensions().into(), size)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(MeasureError::unreadable(path))?.into_rgba8();
    for image::Rgba([colour @ .., alpha]) in image.pixels_mut() {
        *colour = colour.map(|it| (f32::from(it) * f32::from(*alpha) / 255.0).round() as u8);
    }
    Ok(image.into_raw())
}

/// The same for its depth.
pub(crate) fn read_depth(path: &Path, size: [u32; 2]) -> Result<Vec<f32>, MeasureError> {
    for header in MetaData::read_from_file(path, false).map_err(MeasureError::unreadable(path))?.headers {
        expect_size(path, [header.layer_size.0 as u32, header.layer_size.1 as u32], size)?;
    }
    let image = exr::prelude::read_first_flat_layer_from_file(path).map_err(MeasureError::unreadable(path))?;
    let depth = image.layer_data.channel_data.list.into_iter().find(|channel| channel.name.eq("Z"));
    let depth = depth.ok_or("it has no channel Z").map_err(MeasureError::unreadable(path))?;
    Ok(depth.sample_data.values_as_f32().collect())
}

fn expect_size(path: &Path, found: [u32; 2], recorded: [u32; 2]) -> Result<(), MeasureError> {
    let cause = || format!("it is {}x{}, and the record says {}x{}", found[0], found[1], recorded[0], recorded[1]);
    (found == recorded).then_some(()).ok_or_else(|| MeasureError::unreadable(path)(cause()))
}

fn check_size([width, height]: [u32; 2], pixels: usize) -> io::Result<()> {
    if u64::from(width) * u64::from(height) == pixels as u64 {
        Ok(())
    } else {
        Err(io::Error::other(format!("{pixels} pixels do not make a picture of {width}x{height}")))
    }
}
