//! What an image holds, where a format leaves its meaning to that. Each image is decoded once for it.

use image::RgbaImage;

use crate::mix::Channel;
use crate::texture::Image;

/// How an opacity map is best drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cover {
    Whole,
    /// Its texels are there or not, but for soft edges.
    CutOut,
    Translucent,
}

#[derive(Clone, Copy)]
pub(crate) struct Traits {
    /// Whether any texel's alpha is less than full. A grey mask is often saved with an alpha that says nothing.
    pub has_alpha: bool,
    pub is_normal_map: bool,
    /// The least, the mean and the greatest red.
    pub red: [u8; 3],
    covers: [Cover; 5],
}

impl Traits {
    pub fn cover(&self, channel: Channel) -> Cover {
        self.covers[channel as usize]
    }

    fn of(image: &RgbaImage) -> Self {
        let (texels, _) = image.as_raw().as_chunks::<4>();
        let reds = || texels.iter().map(|texel| texel[0]);
        let mean = reds().map(u64::from).sum::<u64>() / texels.len() as u64;
        // A million texels tell a share well enough.
        let step = (texels.len() >> 20) | 1;
        let channels = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha, Channel::Luminance];
        Self {
            has_alpha: texels.iter().any(|texel| texel[3] < u8::MAX),
            is_normal_map: is_normal_map(texels.iter().step_by(step)),
            red: [reds().min().unwrap_or(0), mean as u8, reds().max().unwrap_or(0)],
            covers: channels.map(|channel| cover(texels, image.width() as usize, step, channel)),
        }
    }
}

/// Remembers the images that it has seen.
#[derive(Default)]
pub(crate) struct Inspector(Vec<(Image, Option<Traits>)>);

impl Inspector {
    /// Nothing for a damaged image.
    pub fn traits(&mut self, image: &Image) -> Option<Traits> {
        if let Some((_, traits)) = self.0.iter().find(|(known, _)| known == image) {
            return *traits;
        }
        let traits = image.decode(false).ok().map(|texels| Traits::of(&texels));
        self.0.push((image.clone(), traits));
        traits
    }
}

/// Heights are grey, and normals are of about unit length and lean towards blue. Unused parts of an atlas may be grey too.
fn is_normal_map<'a>(texels: impl Iterator<Item = &'a [u8; 4]>) -> bool {
    let (mut coloured, mut normals) = (0, 0);
    for &[red, green, blue, _] in texels {
        if red.max(green).max(blue) - red.min(green).min(blue) > 16 {
            let normal = glam::Vec3::from([red, green, blue].map(f32::from)) / 127.5 - 1.0;
            coloured += 1;
            normals += usize::from(normal.z > 0.0 && (0.8..1.25).contains(&normal.length()));
        }
    }
    2 * normals > coloured
}

/// The soft edge of a cut-out changes quickly from texel to texel, and glass does not.
fn cover(texels: &[[u8; 4]], width: usize, step: usize, channel: Channel) -> Cover {
    const PARTIAL: std::ops::Range<u8> = 16..240;
    let amount = |at: usize| channel.of(texels[at.min(texels.len() - 1)]);
    let (mut visible, mut partial, mut level) = (0, 0, 0);
    for at in (0..texels.len()).step_by(step) {
        let here = amount(at);
        visible += usize::from(here >= PARTIAL.start);
        if PARTIAL.contains(&here) {
            partial += 1;
            level += usize::from([1, width].iter().all(|apart| amount(at + apart).abs_diff(here) <= 4));
        }
    }
    let has_holes = (0..texels.len()).any(|at| amount(at) < PARTIAL.start);
    match has_holes {
        true if 10 * level <= visible => Cover::CutOut,
        false if partial == 0 => Cover::Whole,
        _ => Cover::Translucent,
    }
}
