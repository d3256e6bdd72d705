//! Pictures and depth as files. Each is written through a temporary file.

use std::io;
use std::path::Path;

use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use vgeo_scene::replace_file;

use crate::MeasureError;

/// Writes RGBA8 in sRGB, top row first, as a PNG with no alpha.
pub fn save_png(path: &Path, size: [u32; 2], rgba: &[u8]) -> Result<(), MeasureError> {
    let rgb: Vec<u8> = rgba.chunks_exact(4).flat_map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect();
    let saved = replace_file(path, |out| {
        check_size(size, rgb.len() / 3)?;
        PngEncoder::new(out).write_image(&rgb, size[0], size[1], ExtendedColorType::Rgb8).map_err(io::Error::other)
    });
    saved.map_err(MeasureError::writing(path))
}

/// Writes depths, top row first, as an OpenEXR file of scan lines with one f32 channel, `Z`.
pub fn save_depth(path: &Path, size: [u32; 2], depth: Vec<f32>) -> Result<(), MeasureError> {
    let saved = replace_file(path, |out| {
        check_size(size, depth.len())?;
        let channels = AnyChannels::sort([AnyChannel::new("Z", FlatSamples::F32(depth))].into_iter().collect());
        let image = Image::from_encoded_channels((size[0] as usize, size[1] as usize), exr::image::Encoding::SMALL_LOSSLESS, channels);
        image.write().to_buffered(out).map_err(io::Error::other)
    });
    saved.map_err(MeasureError::writing(path))
}

fn check_size([width, height]: [u32; 2], pixels: usize) -> io::Result<()> {
    if u64::from(width) * u64::from(height) == pixels as u64 {
        Ok(())
    } else {
        Err(io::Error::other(format!("{pixels} pixels do not make a picture of {width}x{height}")))
    }
}
