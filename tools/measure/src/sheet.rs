//! A picture that is put together from other pictures and text.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use image::imageops::{self, FilterType};
use image::{Pixel, Rgba, RgbaImage};

pub(crate) const PAPER: [u8; 4] = [24, 25, 28, 255];
pub(crate) const INK: [u8; 4] = [232, 232, 232, 255];

/// Left, top, width and height.
pub(crate) type Area = [u32; 4];

pub(crate) struct Sheet {
    pub image: RgbaImage,
    font: FontRef<'static>,
    /// The height of a line of text.
    pub line: u32,
}

impl Sheet {
    pub fn new([width, height]: [u32; 2], line: u32) -> Self {
        let font = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("it is a font");
        Self { image: RgbaImage::from_pixel(width, height, Rgba(PAPER)), font, line }
    }

    /// The width of every letter.
    pub fn pitch(&self) -> f32 {
        self.font.as_scaled(self.line as f32 * 0.85).h_advance(self.font.glyph_id('0'))
    }

    /// Writes one line. What does not fit is left out.
    pub fn write(&mut self, [left, top, width]: [u32; 3], text: &str, colour: [u8; 4]) {
        let (pitch, size) = (self.pitch(), self.line as f32 * 0.85);
        let room = (width as f32 / pitch) as usize;
        let is_cut = text.chars().count() > room;
        let letters = text.chars().take(room.saturating_sub(is_cut.into())).chain(is_cut.then_some('…'));
        for (nth, letter) in letters.enumerate().filter(|(_, letter)| !letter.is_control()) {
            let at = point(left as f32 + nth as f32 * pitch, (top as f32 + size * 0.9).round());
            let Some(glyph) = self.font.outline_glyph(self.font.glyph_id(letter).with_scale_and_position(size, at))
            else {
                continue;
            };
            let corner = glyph.px_bounds().min;
            glyph.draw(|x, y, cover| {
                let ink = Rgba([colour[0], colour[1], colour[2], (cover * 255.0) as u8]);
                if let Some(pixel) = self.image.get_pixel_mut_checked(corner.x as u32 + x, corner.y as u32 + y) {
                    pixel.blend(&ink);
                    pixel[3] = u8::MAX;
                }
            });
        }
    }

    pub fn fill(&mut self, [left, top, width, height]: Area, colour: [u8; 4]) {
        imageops::replace(
            &mut self.image,
            &RgbaImage::from_pixel(width, height, Rgba(colour)),
            left.into(),
            top.into(),
        );
    }

    /// Fits a picture into an area, and gives the area that it took. One that is magnified keeps its pixels square.
    pub fn place(&mut self, [left, top, width, height]: Area, picture: &RgbaImage) -> Area {
        let scale =
            (f64::from(width) / f64::from(picture.width())).min(f64::from(height) / f64::from(picture.height()));
        let [wide, high] = [picture.width(), picture.height()].map(|side| ((f64::from(side) * scale) as u32).max(1));
        let filter = if scale >= 2.0 { FilterType::Nearest } else { FilterType::Triangle };
        let mut fitted = imageops::resize(picture, wide, high, filter);
        fitted.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
        imageops::replace(&mut self.image, &fitted, left.into(), top.into());
        [left, top, wide, high]
    }
}

pub(crate) fn picture([width, height]: [u32; 2], rgba: &[u8]) -> RgbaImage {
    RgbaImage::from_raw(width, height, rgba.to_vec()).expect("it has a pixel for each place")
}
