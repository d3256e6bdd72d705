//! The start of the file: what it is, and where its index lies.

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::require;
use crate::{Cause, PAGE_BYTES};

/// The version that is written, and the newest that can be read.
pub(crate) const FORMAT_VERSION: u32 = 2;
pub(crate) const HEADER_BYTES: usize = size_of::<Header>();
/// The index is read whole. A billion triangles need about a tenth of this.
pub(crate) const MAX_INDEX_BYTES: u64 = 1 << 30;
/// The high bit and the line end show a transfer that took the file for text.
pub(crate) const MAGIC: [u8; 8] = *b"\x89vGeoC\r\n";

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Header {
    magic: [u8; 8],
    pub format_version: u32,
    min_reader_version: u32,
    required_features: u32,
    ignorable_features: u32,
    page_bytes: u32,
    reserved: u32,
    pub index_offset: u64,
    pub index_bytes: u64,
    pub index_hash: u64,
    /// Of the bytes before it, and so, through the index, of the whole file.
    pub hash: u64,
}

impl Header {
    pub fn new(index_offset: u64, index: &[u8]) -> Self {
        let header = Self {
            magic: MAGIC,
            format_version: FORMAT_VERSION,
            min_reader_version: FORMAT_VERSION,
            page_bytes: PAGE_BYTES as u32,
            index_offset,
            index_bytes: index.len() as u64,
            index_hash: xxh3_64(index),
            ..Self::zeroed()
        };
        Self { hash: header.true_hash(), ..header }
    }

    /// Reads the header from `start`: the first [`HEADER_BYTES`] of a file of `size` bytes, or all of a shorter one.
    pub fn parse(start: &[u8], size: u64) -> Result<Self, Cause> {
        if start.is_empty() {
            return Err(Cause::Empty);
        }
        if !Self::has_magic(start) {
            return Err(Cause::Foreign);
        }
        let header: Self = bytemuck::try_pod_read_unaligned(start)
            .map_err(|_| Cause::Truncated { found: size, expected: HEADER_BYTES as u64 })?;
        // A later version may lay out everything after the versions differently, the hash included.
        if header.min_reader_version > FORMAT_VERSION && header.format_version >= header.min_reader_version {
            return Err(Cause::Newer(header.min_reader_version));
        }
        require!(header.hash == header.true_hash(), "hash", "the header does not match its hash");
        require!((1..=header.format_version).contains(&header.min_reader_version), "header", "its versions disagree");
        if header.required_features != 0 {
            return Err(Cause::Features(header.required_features));
        }
        require!(header.page_bytes as usize == PAGE_BYTES, "header", "its pages are of {} bytes", header.page_bytes);
        require!(header.reserved == 0, "reserved", "the header's reserved bytes are set");
        require!(header.index_bytes <= MAX_INDEX_BYTES, "header", "its index is over {MAX_INDEX_BYTES} bytes");
        require!(header.index_offset >= HEADER_BYTES as u64, "header", "its index starts inside the header");
        let expected = header.index_offset.saturating_add(header.index_bytes);
        if size < expected {
            return Err(Cause::Truncated { found: size, expected });
        }
        require!(size == expected, "header", "{} bytes follow its end", size - expected);
        Ok(header)
    }

    /// Whether a file that starts with these bytes, however few, may be a container.
    pub fn has_magic(start: &[u8]) -> bool {
        start.iter().zip(&MAGIC).all(|(found, magic)| found == magic)
    }

    /// The size of the file that a sound header belongs to.
    #[cfg(feature = "http")]
    pub fn stated_size(start: &[u8]) -> Option<u64> {
        let header: Self = bytemuck::try_pod_read_unaligned(start).ok()?;
        let size = header.index_offset.checked_add(header.index_bytes)?;
        Self::parse(start, size).is_ok().then_some(size)
    }

    /// Whether the index may end in tables that this version does not know.
    pub fn is_extended(&self) -> bool {
        self.format_version > FORMAT_VERSION || self.ignorable_features != 0
    }

    fn true_hash(&self) -> u64 {
        xxh3_64(&bytemuck::bytes_of(self)[..HEADER_BYTES - 8])
    }
}
