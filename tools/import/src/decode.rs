//! An encoded image to texels, after the checks that the decoders do not make.

use std::io::{BufRead, Seek, SeekFrom};

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage};
use vgeo_container::linear_to_srgb;

use crate::colour::unit_to_byte;
use crate::error::{Result, malformed};
use crate::limits;

/// `format` is for TGA, which has no signature. Floating-point texels are linear, and become sRGB if `is_colour`.
pub(crate) fn decode(
    mut encoded: impl BufRead + Seek,
    format: Option<ImageFormat>,
    is_colour: bool,
) -> Result<RgbaImage> {
    let undecodable = |error: ImageError| {
        let reason = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        malformed!(
            "it cannot be decoded as a PNG, JPEG, WebP, BMP, TGA, TIFF or EXR image ({}), so save it as an RGB PNG",
            reason.trim_end_matches('.')
        )
    };
    if has_broken_palette(&mut encoded) {
        return Err(malformed!("it is a PNG whose palette is not 1 to 256 whole colours"));
    }
    let bytes: u64 = encoded.seek(SeekFrom::End(0))?;
    encoded.rewind()?;
    let mut reader = ImageReader::new(encoded);
    if let Some(format) = format {
        reader.set_format(format);
    }
    // Four channels of 16 bits at the largest size, and as much again for the decoder.
    let mut allowance = image::Limits::no_limits();
    allowance.max_alloc = Some(limits::TEXTURE_SIDE.0.pow(2) * 16);
    reader.limits(allowance);
    reader = reader.with_guessed_format()?;
    let is_webp: bool = reader.format() == Some(ImageFormat::WebP);
    let is_premultiplied = reader.format() == Some(ImageFormat::OpenExr);
    let decoder = reader.into_decoder().map_err(undecodable)?;
    let (width, height) = decoder.dimensions();
    limits::TEXTURE_SIDE.check(width.max(height).into())?;
    if width.min(height) == 0 {
        return Err(malformed!("the image has no texels"));
    }
    if !is_webp && u64::from(width) * u64::from(height) > bytes * limits::TEXELS_PER_BYTE {
        return Err(malformed!("it claims {width} by {height} texels, more than its {bytes} bytes can hold"));
    }
    Ok(match DynamicImage::from_decoder(decoder).map_err(undecodable)? {
        DynamicImage::ImageRgb32F(light) if is_colour => RgbaImage::from_fn(width, height, |x, y| {
            let [red, green, blue] = light[(x, y)].0.map(linear_to_srgb);
            [red, green, blue, u8::MAX].into()
        }),
        DynamicImage::ImageRgba32F(light) if is_colour => RgbaImage::from_fn(width, height, |x, y| {
            let [colour @ .., alpha] = light[(x, y)].0;
            let cover = if is_premultiplied && alpha > 0.0 { alpha } else { 1.0 };
            let [red, green, blue] = colour.map(|part| linear_to_srgb(part / cover));
            [red, green, blue, unit_to_byte(alpha)].into()
        }),
        image => image.into_rgba8(),
    })
}

/// The PNG decoder panics on one.
fn has_broken_palette(encoded: impl BufRead + Seek) -> bool {
    let bytes: Option<usize> =
        png::Decoder::new(encoded).read_info().ok().and_then(|reader| Some(reader.info().palette.as_ref()?.len()));
    bytes.is_some_and(|bytes| !bytes.is_multiple_of(3) || bytes > 3 * 256)
}
