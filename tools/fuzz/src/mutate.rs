//! Changes that keep a file well formed, beside libFuzzer's own, which seldom do.

use std::ops::Range;

use fastrand::Rng;

const NUMBERS: &str = "0 1 2 3 4 -1 -0.0 0.5 0.0625 0.001 7 16 40 50 90 255 256 500 2000 9000 10000 20000 65535 65536 \
    100000 16777216 2147483648 4294967295 4294967296 9223372036854775807 -9223372036854775808 18446744073709551615 \
    1e-12 1e-30 1e-320 1e9 -1e9 1e12 1e15 -1e15 1e30 3.4e38 1e308 -1e308 nan inf -inf 5120 5121 5123 5125 5126";
const SINGLES: [f32; 9] = [0.0, -1.0, 1e-45, 1e-30, 1e9, 9e29, f32::MAX, f32::INFINITY, f32::NAN];
const DOUBLES: [f64; 8] = [0.0, -1.0, 5e-324, 1e-30, 1e15, 1e40, f64::MAX, f64::NAN];

/// A run of bytes of one class, at or after a random place.
fn run_of(bytes: &[u8], random: &mut Rng, is_in: fn(&u8) -> bool) -> Option<Range<usize>> {
    let from: usize = random.usize(..=bytes.len());
    let inside: usize = from + bytes[from..].iter().position(is_in)?;
    let before: usize = bytes[..inside].iter().rev().take_while(|byte| is_in(byte)).count();
    Some(inside - before..inside + bytes[inside..].iter().take_while(|byte| is_in(byte)).count())
}

/// A range, and what takes its place.
fn edit(bytes: &[u8], random: &mut Rng) -> Option<(Range<usize>, Vec<u8>)> {
    let is_number = |byte: &u8| byte.is_ascii_digit() || b"-.".contains(byte);
    let is_word = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'_';
    let is_line = |byte: &u8| *byte != b'\n';
    let over = |random: &mut Rng, new: &[u8]| {
        let at: usize = random.usize(..=bytes.len().checked_sub(new.len())?);
        let at: usize = if random.bool() { at & !3 } else { at };
        Some((at..at + new.len(), new.to_vec()))
    };
    match random.u8(..16) {
        0..4 => {
            let numbers: Vec<&str> = NUMBERS.split_whitespace().collect();
            Some((run_of(bytes, random, is_number)?, random.choice(numbers)?.into()))
        }
        4 => Some((run_of(bytes, random, is_word)?, bytes[run_of(bytes, random, is_word)?].to_vec())),
        5 => {
            let (at, line): (usize, &[u8]) =
                (run_of(bytes, random, is_line)?.start, &bytes[run_of(bytes, random, is_line)?]);
            Some((at..at, [line, b"\n"].concat()))
        }
        6 => Some((run_of(bytes, random, is_line)?, Vec::new())),
        7 => {
            let new: [u8; 4] = random.choice(SINGLES)?.to_le_bytes();
            over(random, &new)
        }
        8 => {
            let new: [u8; 8] = random.choice(DOUBLES)?.to_le_bytes();
            over(random, &new)
        }
        _ => None,
    }
}

pub fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    match edit(&data[..size], &mut Rng::with_seed(seed.into())) {
        Some((old, new)) if size - old.len() + new.len() <= most.min(data.len()) => {
            data.copy_within(old.end..size, old.start + new.len());
            data[old.start..][..new.len()].copy_from_slice(&new);
            size - old.len() + new.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
}
