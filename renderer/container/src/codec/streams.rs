//! The streams of a predicted page. Like goes with like, so that Zstandard fits a code to each.

use std::io;

use super::front::MOVES;
use crate::Defect;
use crate::bits::{field, width_of};
use crate::error::require;

/// No page needs a longer stream.
const MAX_STREAM_BYTES: usize = 1 << 20;
/// Residuals under this are their own tokens.
const SMALL: u32 = 16;

#[derive(Clone, Copy)]
pub(super) enum Stream {
    Tables,
    Records,
    Shapes,
    Moves,
    Given,
    X,
    Y,
    Z,
    Normals,
    Uvs,
    Colours,
    LowBits,
}

const STREAMS: usize = Stream::LowBits as usize + 1;

#[derive(Default)]
pub(super) struct StreamWriter {
    streams: [Vec<u8>; STREAMS],
    low_bits: u64,
    low_count: u32,
}

impl StreamWriter {
    pub fn bytes(&mut self, stream: Stream) -> &mut Vec<u8> {
        &mut self.streams[stream as usize]
    }

    /// Codes a residual as a token, which holds its width and top three bits, and its low bits, which are noise.
    #[inline]
    pub fn residual(&mut self, stream: Stream, residual: i32) {
        let value = zigzag(residual);
        if value < SMALL {
            return self.bytes(stream).push(value as u8);
        }
        let low = width_of(value) - 3;
        self.bytes(stream).push((4 + 4 * low + (value >> low)) as u8);
        self.low_bits |= u64::from(value & !(u32::MAX << low)) << self.low_count;
        self.low_count += low;
        if self.low_count >= 32 {
            self.streams[Stream::LowBits as usize].extend_from_slice(&(self.low_bits as u32).to_le_bytes());
            self.low_bits >>= 32;
            self.low_count -= 32;
        }
    }

    /// The stored and decoded length of each stream, then the streams. None if one is too long.
    pub fn finish(mut self) -> io::Result<Option<Vec<u8>>> {
        self.streams[Stream::LowBits as usize].extend_from_slice(&(self.low_bits as u32).to_le_bytes());
        // Three moves to a byte let the code see how each follows from the last.
        let moves = self.bytes(Stream::Moves);
        *moves = moves.chunks(3).map(|three| three.iter().rev().fold(0, |byte, one| byte * MOVES + one)).collect();
        if self.streams.iter().any(|stream| stream.len() > MAX_STREAM_BYTES) {
            return Ok(None);
        }
        let mut compressor = zstd::bulk::Compressor::new(super::ZSTD_LEVEL)?;
        let mut body = vec![0; STREAMS * 8];
        for (index, plain) in self.streams.iter().enumerate() {
            let packed = compressor.compress(plain)?;
            let stored = if packed.len() < plain.len() { &packed } else { plain };
            body[index * 8..][..8].copy_from_slice(bytemuck::bytes_of(&[stored.len() as u32, plain.len() as u32]));
            body.extend_from_slice(stored);
        }
        Ok(Some(body))
    }
}

/// Interleaves the signs, so that small residuals are small numbers.
pub(super) fn zigzag(residual: i32) -> u32 {
    (residual << 1 ^ residual >> 31).cast_unsigned()
}

/// Decompresses the streams of a frame's body.
pub(super) fn inflate(body: &[u8]) -> Result<[Vec<u8>; STREAMS], Defect> {
    let failed = |error: io::Error| Defect::new("frame", format!("a stream does not decompress: {error}"));
    let mut rest = body;
    let lengths: [[u32; 2]; STREAMS] = bytemuck::pod_read_unaligned(take(&mut rest, STREAMS * 8)?);
    let mut decompressor = zstd::bulk::Decompressor::new().map_err(failed)?;
    let mut streams: [Vec<u8>; STREAMS] = Default::default();
    for (stream, [stored, plain]) in streams.iter_mut().zip(lengths.map(|pair| pair.map(|length| length as usize))) {
        require!(plain <= MAX_STREAM_BYTES, "frame", "a stream claims {plain} bytes");
        let bytes = take(&mut rest, stored)?;
        *stream =
            if stored == plain { bytes.to_vec() } else { decompressor.decompress(bytes, plain).map_err(failed)? };
        require!(stream.len() == plain, "frame", "a stream is shorter than it claims");
    }
    require!(rest.is_empty(), "frame", "bytes follow its last stream");
    let moves = &mut streams[Stream::Moves as usize];
    *moves = moves.iter().flat_map(|byte| [byte % MOVES, byte / MOVES % MOVES, byte / (MOVES * MOVES)]).collect();
    Ok(streams)
}

/// What is left of each stream.
pub(super) struct StreamReader<'a> {
    streams: [&'a [u8]; STREAMS],
    low_bits_read: usize,
}

impl<'a> StreamReader<'a> {
    pub fn new(streams: &'a [Vec<u8>; STREAMS]) -> Self {
        Self { streams: streams.each_ref().map(Vec::as_slice), low_bits_read: 0 }
    }

    pub fn take(&mut self, stream: Stream, count: usize) -> Result<&'a [u8], Defect> {
        take(&mut self.streams[stream as usize], count)
    }

    pub fn take_all(&mut self, stream: Stream) -> &'a [u8] {
        std::mem::take(&mut self.streams[stream as usize])
    }

    /// The next `count` residuals of a stream.
    pub fn residuals(&mut self, stream: Stream, count: usize) -> Result<impl Iterator<Item = i32>, Defect> {
        let (tokens, low_bits) = (self.take(stream, count)?, self.streams[Stream::LowBits as usize]);
        require!(tokens.iter().copied().max() < Some(128), "frame", "a token stands for no residual");
        let read = &mut self.low_bits_read;
        Ok(tokens.iter().map(move |&token| {
            let mut value = u32::from(token);
            if value >= SMALL {
                let low = value / 4 - 2;
                value = (4 + value % 4) << low | field(low_bits, *read, low);
                *read += low as usize;
            }
            (value >> 1).cast_signed() ^ -(value & 1).cast_signed()
        }))
    }
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> Result<&'a [u8], Defect> {
    rest.split_off(..count).ok_or_else(|| Defect::new("frame", "a stream ends early"))
}
