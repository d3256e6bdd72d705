//! Buffer views packed by `EXT_meshopt_compression` or `KHR_meshopt_compression`.
//!
//! The C++ decoders check their input bytes but assert on their arguments, so those are all checked here.

use bytemuck::{Pod, Zeroable, pod_collect_to_vec};

use super::schema::Meshopt;
use crate::error::{Result, malformed, quoted};
use crate::limits;

pub(super) fn decode(view: &Meshopt, encoded: &[u8]) -> Result<Vec<u8>> {
    if view.count.saturating_mul(view.byte_stride.max(1)) > encoded.len() as u64 * limits::MESHOPT_RATIO {
        return Err(malformed!(
            "{} elements are claimed, more than {} packed bytes can hold",
            view.count,
            encoded.len()
        ));
    }
    let (count, stride) = (view.count as usize, view.byte_stride);
    let whole_triangles = count.is_multiple_of(3);
    let decoded = match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => decode_attributes(encoded, count, stride / 4),
        ("TRIANGLES", 2) if whole_triangles => meshopt::decode_index_buffer::<u16>(encoded, count).ok().map(to_bytes),
        ("TRIANGLES", 4) if whole_triangles => meshopt::decode_index_buffer::<u32>(encoded, count).ok().map(to_bytes),
        ("INDICES", 2) => meshopt::decode_index_sequence::<u16>(encoded, count).ok().map(to_bytes),
        ("INDICES", 4) => meshopt::decode_index_sequence::<u32>(encoded, count).ok().map(to_bytes),
        (mode, _) => {
            return Err(malformed!("meshopt mode {} cannot hold {count} elements of {stride} bytes", quoted(mode)));
        }
    };
    let decoded = decoded.ok_or_else(|| malformed!("the meshopt data is damaged"))?;
    Ok(match (view.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => decoded,
        ("OCTAHEDRAL", 4) => filtered(decoded, meshopt::decode_filter_oct::<i8>),
        ("OCTAHEDRAL", 8) => filtered(decoded, meshopt::decode_filter_oct::<i16>),
        ("QUATERNION", 8) => filtered(decoded, meshopt::decode_filter_quat),
        ("EXPONENTIAL", 4..) => filtered(decoded, meshopt::decode_filter_exp::<1>),
        ("COLOR", 4) => filtered(decoded, meshopt::decode_filter_color::<u8>),
        ("COLOR", 8) => filtered(decoded, meshopt::decode_filter_color::<u16>),
        (filter, _) => return Err(malformed!("meshopt filter {} does not apply to {stride} bytes", quoted(filter))),
    })
}

fn to_bytes<T: Pod>(items: Vec<T>) -> Vec<u8> {
    pod_collect_to_vec(&items)
}

fn filtered<T: Pod>(bytes: Vec<u8>, filter: fn(&mut [T])) -> Vec<u8> {
    let mut items = pod_collect_to_vec(&bytes);
    filter(&mut items);
    to_bytes(items)
}

/// The crate's safe decoder takes the stride from a type with a `Default`, which long arrays lack.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Element<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Element<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn decode_attributes(encoded: &[u8], count: usize, words: u64) -> Option<Vec<u8>> {
    macro_rules! by_size {
        ($($words:literal)*) => {
            match words {
                $($words => meshopt::decode_vertex_buffer::<Element<$words>>(encoded, count).ok().map(to_bytes),)*
                _ => None,
            }
        };
    }
    by_size!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64)
}
