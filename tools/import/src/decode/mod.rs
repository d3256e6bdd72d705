//! An encoded image to texels, after the checks that the decoders do not make.

mod ktx;
mod rows;

use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::sync::{Mutex, MutexGuard, PoisonError};

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use vgeo_container::linear_to_srgb;

use crate::colour::unit_to_byte;
use crate::error::{Fault, Result, malformed};
use crate::limits;

const ROWS_AT_ONCE: usize = 32;

/// Is given an image's size and its next rows. It stops the decoding with false.
pub(crate) type RowSink<'a> = &'a mut dyn FnMut([u32; 2], &[[u8; 4]]) -> bool;

/// Every source of an image is read through this one type, since all the decoders are compiled again for each type.
pub(crate) trait Encoded: Read + Seek {}

impl<T: Read + Seek> Encoded for T {}

pub(crate) struct Decoding<'a> {
    pub sink: RowSink<'a>,
    /// Floating-point texels are linear, and become sRGB if they are colours.
    pub is_colour: bool,
    /// Held while an image is in memory whole.
    pub turn: &'a Mutex<()>,
}

impl<'a> Decoding<'a> {
    pub fn turn(&self) -> MutexGuard<'a, ()> {
        self.turn.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends rows of grey, grey with alpha, RGB or RGBA.
    fn send(&mut self, size: [u32; 2], bytes: &[u8], channels: usize) -> bool {
        let texels: Vec<_> = match channels {
            1 => bytes.iter().map(|&grey| [grey, grey, grey, u8::MAX]).collect(),
            2 => bytes.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect(),
            3 => bytes.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, u8::MAX]).collect(),
            _ => return (self.sink)(size, bytes.as_chunks().0),
        };
        (self.sink)(size, &texels)
    }
}

fn undecodable(error: impl ToString) -> Fault {
    let reason = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    malformed!(
        "it cannot be decoded as a PNG, JPEG, WebP, KTX2, BMP, TGA, TIFF or EXR image ({}), so save it as an RGB PNG",
        reason.trim_end_matches('.')
    )
}

/// `bytes` are those of its file, if they bound its texels.
fn check_size([width, height]: [u32; 2], bytes: Option<u64>) -> Result<()> {
    limits::TEXTURE_SIDE.check(width.max(height).into())?;
    if width.min(height) == 0 {
        return Err(malformed!("the image has no texels"));
    }
    match bytes.filter(|bytes| u64::from(width) * u64::from(height) > bytes * limits::TEXELS_PER_BYTE) {
        Some(bytes) => Err(malformed!("it claims {width} by {height} texels, more than its {bytes} bytes can hold")),
        None => Ok(()),
    }
}

/// `format` is for TGA, which has no signature.
pub(crate) fn decode(encoded: &mut dyn Encoded, format: Option<ImageFormat>, decoding: &mut Decoding) -> Result<()> {
    let (mut encoded, mut whole) = (BufReader::new(encoded), Vec::new());
    if encoded.fill_buf()?.starts_with(ktx::SIGNATURE) {
        encoded.read_to_end(&mut whole)?;
        return ktx::decode(&whole, decoding);
    }
    if has_broken_palette(&mut encoded) {
        return Err(malformed!("it is a PNG whose palette is not 1 to 256 whole colours"));
    }
    let bytes = encoded.seek(SeekFrom::End(0))?;
    let header = reader(&mut encoded, format)?;
    let format = header.format();
    let size = header.into_decoder().map_err(undecodable)?.dimensions().into();
    check_size(size, (format != Some(ImageFormat::WebP)).then_some(bytes))?;
    encoded.rewind()?;
    if format == Some(ImageFormat::Jpeg) {
        encoded.read_to_end(&mut whole)?;
        // Some programs leave out the marker that ends the image, and a second one does no harm.
        whole.extend([0xFF, 0xD9]);
        return rows::jpeg(&whole, decoding);
    }
    if format == Some(ImageFormat::Png) && rows::png(&mut encoded, decoding)? {
        return Ok(());
    }
    let (_alone, is_premultiplied) = (decoding.turn(), format == Some(ImageFormat::OpenExr));
    let image = reader(&mut encoded, format)?.decode().map_err(undecodable)?;
    (0..size[1]).step_by(ROWS_AT_ONCE).all(|top| {
        let band = to_bytes(image.crop_imm(0, top, size[0], ROWS_AT_ONCE as u32), decoding.is_colour, is_premultiplied);
        decoding.send(size, &band, 4)
    });
    Ok(())
}

fn reader<R: BufRead + Seek>(mut encoded: R, format: Option<ImageFormat>) -> Result<ImageReader<R>> {
    encoded.rewind()?;
    let mut reader = ImageReader::new(encoded);
    if let Some(format) = format {
        reader.set_format(format);
    }
    // Four channels of 16 bits at the largest size, and as much again for the decoder.
    let mut allowance = image::Limits::no_limits();
    allowance.max_alloc = Some(limits::TEXTURE_SIDE.0.pow(2) * 16);
    reader.limits(allowance);
    Ok(reader.with_guessed_format()?)
}

fn to_bytes(image: DynamicImage, is_colour: bool, is_premultiplied: bool) -> RgbaImage {
    let (width, height) = (image.width(), image.height());
    match image {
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
    }
}

/// The PNG decoder panics on one.
fn has_broken_palette(encoded: impl BufRead + Seek) -> bool {
    let bytes: Option<usize> =
        png::Decoder::new(encoded).read_info().ok().and_then(|reader| Some(reader.info().palette.as_ref()?.len()));
    bytes.is_some_and(|bytes| !bytes.is_multiple_of(3) || bytes > 3 * 256)
}
