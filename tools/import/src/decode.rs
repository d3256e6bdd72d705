//! An encoded image to texels, after the checks that the decoders do not make.

use std::io::{BufRead, Seek, SeekFrom};

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use crate::error::{Result, malformed};
use crate::limits;

/// `format` is for TGA, which has no signature.
pub(crate) fn decode(mut encoded: impl BufRead + Seek, format: Option<ImageFormat>) -> Result<DynamicImage> {
    let undecodable = |error: ImageError| {
        let reason = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        malformed!("it cannot be decoded as a PNG, JPEG, WebP, BMP or TGA image ({})", reason.trim_end_matches('.'))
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
    let decoder = reader.into_decoder().map_err(undecodable)?;
    let (width, height) = decoder.dimensions();
    limits::TEXTURE_SIDE.check(width.max(height).into())?;
    if width.min(height) == 0 {
        return Err(malformed!("the image has no texels"));
    }
    if !is_webp && u64::from(width) * u64::from(height) > bytes * limits::TEXELS_PER_BYTE {
        return Err(malformed!("it claims {width} by {height} texels, more than its {bytes} bytes can hold"));
    }
    DynamicImage::from_decoder(decoder).map_err(undecodable)
}

/// The PNG decoder panics on one.
fn has_broken_palette(encoded: impl BufRead + Seek) -> bool {
    let bytes: Option<usize> =
        png::Decoder::new(encoded).read_info().ok().and_then(|reader| Some(reader.info().palette.as_ref()?.len()));
    bytes.is_some_and(|bytes| !bytes.is_multiple_of(3) || bytes > 3 * 256)
}
