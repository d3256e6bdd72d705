//! What an image holds, where a format leaves its meaning to that. Each image is decoded once for it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Mutex;

use crate::decode::Decoding;
use crate::mix::Channel;
use crate::texture::Image;

const CHANNELS: [Channel; 5] = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha, Channel::Luminance];
const PARTIAL: Range<u8> = 16..240;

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
}

/// Remembers the images that it has seen.
#[derive(Default)]
pub(crate) struct Inspector(HashMap<Image, Option<Traits>>);

impl Inspector {
    /// Nothing for a damaged image.
    pub fn traits(&mut self, image: &Image) -> Option<Traits> {
        if let Some(traits) = self.0.get(image) {
            return *traits;
        }
        let mut tally = Tally { least: [u8::MAX; 5], ..Tally::default() };
        let sink = &mut |size: [u32; 2], rows: &[[u8; 4]]| {
            rows.chunks(size[0] as usize).for_each(|row| tally.add(row, size));
            true
        };
        let read = image.read_rows(&mut Decoding { sink, is_colour: false, turn: &Mutex::default() });
        let traits = read.ok().map(|()| tally.traits());
        self.0.insert(image.clone(), traits);
        traits
    }
}

/// Counts over the rows of an image so far. Arrays of five are by channel.
#[derive(Default)]
struct Tally {
    texels: usize,
    least: [u8; 5],
    red_sum: u64,
    most_red: u8,
    row_above: Vec<[u8; 4]>,
    /// The rest count a sample of the texels.
    coloured: usize,
    normals: usize,
    visible: [usize; 5],
    partial: [usize; 5],
    /// Partial, and much like its neighbours.
    level: [usize; 5],
}

impl Tally {
    fn add(&mut self, row: &[[u8; 4]], [width, height]: [u32; 2]) {
        for (least, channel) in self.least.iter_mut().zip(CHANNELS) {
            *least = row.iter().map(|&texel| channel.of(texel)).fold(*least, u8::min);
        }
        self.red_sum += row.iter().map(|texel| u64::from(texel[0])).sum::<u64>();
        self.most_red = row.iter().map(|texel| texel[0]).fold(self.most_red, u8::max);
        // A million texels tell a share well enough.
        let step = (width as usize * height as usize) >> 20 | 1;
        for x in (self.texels.next_multiple_of(step) - self.texels..row.len()).step_by(step) {
            self.sample(row[x], [row[x.saturating_sub(1)], *self.row_above.get(x).unwrap_or(&row[x])]);
        }
        self.texels += row.len();
        row.clone_into(&mut self.row_above);
    }

    fn sample(&mut self, texel @ [red, green, blue, _]: [u8; 4], neighbours: [[u8; 4]; 2]) {
        // Heights are grey, and normals are of about unit length and lean towards blue. Unused parts of an atlas may be grey too.
        if red.max(green).max(blue) - red.min(green).min(blue) > 16 {
            let normal = glam::Vec3::from([red, green, blue].map(f32::from)) / 127.5 - 1.0;
            self.coloured += 1;
            self.normals += usize::from(normal.z > 0.0 && (0.8..1.25).contains(&normal.length()));
        }
        for (nth, channel) in CHANNELS.into_iter().enumerate() {
            let here = channel.of(texel);
            self.visible[nth] += usize::from(here >= PARTIAL.start);
            if PARTIAL.contains(&here) {
                self.partial[nth] += 1;
                self.level[nth] += usize::from(neighbours.iter().all(|&near| channel.of(near).abs_diff(here) <= 4));
            }
        }
    }

    fn traits(&self) -> Traits {
        // The soft edge of a cut-out changes quickly from texel to texel, and glass does not.
        let cover = |nth: usize| match self.least[nth] < PARTIAL.start {
            true if 10 * self.level[nth] <= self.visible[nth] => Cover::CutOut,
            false if self.partial[nth] == 0 => Cover::Whole,
            _ => Cover::Translucent,
        };
        Traits {
            has_alpha: self.least[Channel::Alpha as usize] < u8::MAX,
            is_normal_map: 2 * self.normals > self.coloured,
            red: [self.least[Channel::Red as usize], (self.red_sum / self.texels as u64) as u8, self.most_red],
            covers: std::array::from_fn(cover),
        }
    }
}
