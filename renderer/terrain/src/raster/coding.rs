//! Unpacks a TIFF's strips and tiles. The `tiff` crate reads only the tags: it takes some sound LZW tiles to be cut
//! short, and reads neither masks nor LERC.

use std::io::{self, Read};

use weezl::{BitOrder, LzwStatus};

use super::{CUT_SHORT, Cause};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Compression {
    None,
    Lzw,
    Deflate,
    Zstandard,
    PackBits,
}

impl Compression {
    pub fn numbered(code: u64) -> Result<Self, Cause> {
        let name = match code {
            1 => return Ok(Self::None),
            5 => return Ok(Self::Lzw),
            8 | 32946 => return Ok(Self::Deflate),
            50000 => return Ok(Self::Zstandard),
            32773 => return Ok(Self::PackBits),
            6 | 7 => "JPEG".into(),
            34925 => "LZMA".into(),
            50001 => "WebP".into(),
            code => format!("method {code}"),
        };
        Err(format!(
            "it is compressed with {name}, and only LZW, deflate, Zstandard, LERC and PackBits are read, \
             so write it again with one of those"
        ))
    }

    /// The first `most` bytes, or all if there are fewer.
    fn unpack(self, mut packed: Vec<u8>, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self {
            Self::None => bytes = std::mem::take(&mut packed),
            Self::Deflate => {
                _ = flate2::bufread::ZlibDecoder::new(&packed[..]).take(most as u64).read_to_end(&mut bytes)?
            }
            Self::Zstandard => {
                _ = zstd::Decoder::with_buffer(&packed[..])?.take(most as u64).read_to_end(&mut bytes)?
            }
            Self::Lzw => bytes = unpack_lzw(&packed, most)?,
            Self::PackBits => {
                let mut rest = &packed[..];
                while let Some((&header, body)) = rest.split_first().filter(|_| bytes.len() < most) {
                    let (taken, copies) = match header {
                        ..128 => (usize::from(header) + 1, 1),
                        128 => (0, 0),
                        _ => (1, 257 - usize::from(header)),
                    };
                    let run;
                    (run, rest) = body.split_at(taken.min(body.len()));
                    (0..copies).for_each(|_| bytes.extend(run));
                }
            }
        }
        bytes.truncate(most);
        Ok(bytes)
    }
}

fn unpack_lzw(mut packed: &[u8], most: usize) -> io::Result<Vec<u8>> {
    /// No code stands for more, so the decoder never has to hold part of one back.
    const LONGEST_CODE: usize = 4096;
    let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(BitOrder::Msb, 8);
    let (mut bytes, mut filled) = (vec![0; most + LONGEST_CODE], 0);
    while filled < most {
        let step = decoder.decode_bytes(packed, &mut bytes[filled..]);
        (packed, filled) = (&packed[step.consumed_in..], filled + step.consumed_out);
        if filled < most && !matches!(step.status.map_err(io::Error::other)?, LzwStatus::Ok) {
            break;
        }
    }
    bytes.truncate(filled);
    Ok(bytes)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Number {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Predictor {
    None,
    /// Each sample is stored less that of the pixel before.
    Samples,
    /// A row's bytes are sorted by significance, and each is stored less that of the pixel before.
    Bytes,
}

/// How the samples of an image's chunks are stored.
pub(super) struct Coding {
    pub compression: Compression,
    /// Whether what that gives is a LERC blob.
    pub is_lerc: bool,
    pub predictor: Predictor,
    pub is_big_endian: bool,
    pub number: Number,
    /// 1, 8, 16, 32 or 64.
    pub bits: u8,
    /// The columns of a chunk and its rows, with any padding.
    pub size: [usize; 2],
    /// The samples of a pixel.
    pub depth: usize,
}

impl Coding {
    /// Gives `take` the samples of each of a chunk's first `rows` rows.
    pub fn decode(&self, packed: Vec<u8>, rows: usize, mut take: impl FnMut(usize, &[f64])) -> Result<(), Cause> {
        if self.is_lerc {
            return self.decode_lerc(packed, rows, take);
        }
        let mut words = vec![0; self.size[0] * self.depth];
        let row_bytes = (words.len() * usize::from(self.bits)).div_ceil(8);
        let mut bytes = self.compression.unpack(packed, row_bytes * rows).map_err(damaged)?;
        if bytes.len() < row_bytes * rows {
            return Err(CUT_SHORT.into());
        }
        let mut samples = Vec::with_capacity(words.len());
        for (row, bytes) in bytes.chunks_exact_mut(row_bytes).enumerate() {
            self.read_words(bytes, &mut words);
            samples.clear();
            samples.extend(words.iter().map(|&word| self.value(word)));
            take(row, &samples);
        }
        Ok(())
    }

    /// The bits of a row's samples. Those above `self.bits` mean nothing.
    fn read_words(&self, bytes: &mut [u8], words: &mut [u64]) {
        let (size, count) = (usize::from(self.bits / 8), words.len());
        let append = |word: u64, byte: &u8| word << 8 | u64::from(*byte);
        if self.predictor == Predictor::Bytes {
            (self.depth..bytes.len()).for_each(|at| bytes[at] = bytes[at].wrapping_add(bytes[at - self.depth]));
        }
        for (at, word) in words.iter_mut().enumerate() {
            *word = match self.predictor {
                _ if self.bits == 1 => u64::from(bytes[at / 8] >> (7 - at % 8)),
                Predictor::Bytes => bytes[at..].iter().step_by(count).fold(0, append),
                _ if self.is_big_endian => bytes[at * size..][..size].iter().fold(0, append),
                _ => bytes[at * size..][..size].iter().rev().fold(0, append),
            };
        }
        if self.predictor == Predictor::Samples {
            (self.depth..count).for_each(|at| words[at] = words[at].wrapping_add(words[at - self.depth]));
        }
    }

    fn value(&self, word: u64) -> f64 {
        let spare = 64 - self.bits;
        match (self.number, self.bits) {
            (Number::Unsigned, _) => (word << spare >> spare) as f64,
            (Number::Signed, _) => ((word << spare).cast_signed() >> spare) as f64,
            (Number::Float, 16) => half::f16::from_bits(word as u16).into(),
            (Number::Float, 32) => f32::from_bits(word as u32).into(),
            (Number::Float, _) => f64::from_bits(word),
        }
    }

    fn decode_lerc(&self, packed: Vec<u8>, rows: usize, mut take: impl FnMut(usize, &[f64])) -> Result<(), Cause> {
        let [columns, most_rows] = self.size;
        // A blob at its worst holds each sample as it is, with a mask and some headers.
        let most_bytes = (columns * self.depth * 9).saturating_mul(most_rows).saturating_add(1 << 16);
        let blob = self.compression.unpack(packed, most_bytes).map_err(damaged)?;
        let options = lerc_reader::InspectOptions::default().with_compute_value_range(false);
        let info = lerc_reader::inspect_first_with_options(&blob, options).map_err(damaged)?;
        let [width, height, depth] = [info.width, info.height, info.depth].map(|count| count as usize);
        if width != columns || !(rows..=most_rows).contains(&height) || !(1..=self.depth).contains(&depth) {
            return Err(damaged("a LERC blob is not of the size of its strip or tile"));
        }
        let decoded = lerc_reader::decode_first_to_f64(&blob).map_err(damaged)?;
        let mut samples = Vec::with_capacity(columns * self.depth);
        for (row, pixels) in decoded.pixels.chunks_exact(columns * depth).take(rows).enumerate() {
            samples.clear();
            for (at, pixel) in (row * columns..).zip(pixels.chunks_exact(depth)) {
                let is_data = decoded.mask.as_ref().is_none_or(|mask| mask[at] != 0);
                // The mask may stand for an alpha band, which is then not stored.
                let bands = pixel.iter().copied().chain(std::iter::repeat(1.0)).take(self.depth);
                samples.extend(bands.map(|sample| if is_data { sample } else { f64::NAN }));
            }
            take(row, &samples);
        }
        Ok(())
    }
}

fn damaged(error: impl std::fmt::Display) -> Cause {
    format!("it is a damaged TIFF: {error}")
}
