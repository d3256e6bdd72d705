//! An excerpt: the parts of a container that some views need, as a small file that opens in its place.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::path::Path;

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

use crate::codec::{FRAME_ALIGNMENT, FRAME_HEADER_BYTES};
use crate::error::require;
use crate::header::{FORMAT_VERSION, HEADER_BYTES, MAX_INDEX_BYTES};
use crate::index::{Index, TileEntry};
use crate::{BvhNode, Cause, Container, ContainerError, DirectoryEntry, FileSource, PageId, PageSource};

const MAGIC: [u8; 8] = *b"\x89vGeoX\r\n";
/// The hash in the index of a frame that is left out.
pub(crate) const LEFT_OUT: u64 = 0;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Head {
    magic: [u8; 8],
    /// That of the container format which its index is in.
    version: u64,
    /// Of the container.
    file_bytes: u64,
    packed_index_bytes: u64,
    index_bytes: u64,
    index_hash: u64,
    reserved: u64,
    /// Last, as in a container's header.
    content_hash: u64,
}

const _: () = assert!(size_of::<Head>() == HEADER_BYTES);

/// The offset, size and hash of every frame but the tiles, in their order in a file.
fn frames(index: &mut Index) -> impl Iterator<Item = (&mut u64, u64, u64)> {
    let mips = index.mips.iter_mut().map(|mip| (&mut mip.offset, mip.fetch_size, mip.hash));
    mips.chain(index.directory.iter_mut().map(|page| (&mut page.offset, page.fetch_size.into(), page.hash)))
}

/// Puts frames one after another from `start`, and gives where they end.
fn lay_out<'a>(frames: impl Iterator<Item = (&'a mut u64, u64, u64)>, start: u64) -> u64 {
    frames.fold(start, |end, (offset, size, _)| {
        *offset = end;
        end.saturating_add(size)
    })
}

impl Container {
    /// Writes an excerpt with the chosen pages and tiles. A BVH node that is not chosen keeps its links and loses its
    /// bounds, so that no cut goes into it.
    #[doc(hidden)]
    pub fn write_excerpt(
        &self,
        out: &mut impl Write,
        has_page: impl Fn(PageId) -> bool,
        has_tile: impl Fn(u32) -> bool,
        has_node: impl Fn(usize) -> bool,
    ) -> io::Result<()> {
        let mut index: Index = Index::parse(&self.index.to_bytes(), FORMAT_VERSION, false).map_err(io::Error::other)?;
        // An excerpt is passed on, and a warning may name a folder of whoever built the container.
        index.tables.summary.warnings.clear();
        let tiles: Vec<_> =
            (0..self.tile_count() as u32).filter(|&tile| has_tile(tile) && self.holds_tile(tile)).collect();
        let mips: BTreeSet<_> = tiles.iter().flat_map(|&tile| self.mips_of(tile)).collect();
        index.mips.iter_mut().enumerate().filter(|(at, _)| !mips.contains(at)).for_each(|(_, mip)| mip.hash = LEFT_OUT);
        // What is left out is made alike, and so packs into almost nothing.
        let fetch_size: u32 = (FRAME_HEADER_BYTES + FRAME_ALIGNMENT) as u32;
        for (_, entry) in (0..).zip(&mut index.tiles).filter(|(tile, _)| tiles.binary_search(tile).is_err()) {
            *entry = TileEntry { hash: LEFT_OUT as u32, size_and_kind: fetch_size | u32::from(entry.is_opaque_jpeg()) };
        }
        for (_, entry) in (0..).zip(&mut index.directory).filter(|&(page, _)| !has_page(PageId(page))) {
            *entry = DirectoryEntry { hash: LEFT_OUT, fetch_size, decoded_size: 0, ..*entry };
        }
        for (_, node) in index.tables.nodes.iter_mut().enumerate().filter(|&(at, _)| !has_node(at)) {
            *node = BvhNode { link: node.link, count_or_group: node.count_or_group, ..BvhNode::default() };
        }
        let taken = frames(&mut index).map(|(offset, size, hash)| (std::mem::take(offset), size, hash));
        let span = |&tile: &u32| {
            Some((*self.index.tile_offsets.get(tile as usize)?, self.index.tiles[tile as usize].fetch_size()))
        };
        let others = taken.filter(|&(.., hash)| hash != LEFT_OUT).map(|(offset, size, _)| (offset, size));
        let kept: Vec<_> = tiles.iter().filter_map(span).chain(others).collect();

        let plain: Vec<u8> = index.to_bytes();
        let packed: Vec<u8> = zstd::bulk::compress(&plain, 12)?;
        let head = Head {
            magic: MAGIC,
            version: FORMAT_VERSION.into(),
            file_bytes: self.bytes(),
            packed_index_bytes: packed.len() as u64,
            index_bytes: plain.len() as u64,
            index_hash: xxh3_64(&plain),
            reserved: 0,
            content_hash: self.content_hash(),
        };
        out.write_all(bytemuck::bytes_of(&head))?;
        out.write_all(&packed)?;
        let failed = |cause: Cause| io::Error::other(ContainerError::new(self.name(), cause));
        kept.into_iter().try_for_each(|(offset, size)| out.write_all(&self.fetch(offset, size).map_err(failed)?))
    }

    /// Opens an excerpt. It has its container's content hash and counts. A page or a tile that it left out cannot be read.
    #[doc(hidden)]
    pub fn open_excerpt(path: &Path) -> Result<Self, ContainerError> {
        let open = || -> Result<Self, Cause> {
            let source: FileSource = FileSource::open(path)?;
            let (head, index): (Head, Index) = read_index(&source)?;
            let mut excerpt: Self =
                Self::assemble(&path.display().to_string(), Box::new(source), head.content_hash, index);
            excerpt.is_excerpt = true;
            Ok(excerpt)
        };
        open().map_err(|cause| ContainerError::new(path.display(), cause))
    }
}

fn read_index(source: &FileSource) -> Result<(Head, Index), Cause> {
    let (mut head, size): (Head, u64) = (Head::zeroed(), source.size());
    let holds = |expected: u64| (expected <= size).then_some(()).ok_or(Cause::Truncated { found: size, expected });
    holds(HEADER_BYTES as u64)?;
    source.read(0, bytemuck::bytes_of_mut(&mut head))?;
    require!(head.magic == MAGIC && head.reserved == 0, "header", "it is not an excerpt of a container");
    let is_known = (1..=FORMAT_VERSION.into()).contains(&head.version);
    require!(is_known, "header", "it is an excerpt of version {}, not 1 to {FORMAT_VERSION}", head.version);
    let fits: bool = head.index_bytes.max(head.packed_index_bytes) <= MAX_INDEX_BYTES;
    require!(fits, "header", "its index is over {MAX_INDEX_BYTES} bytes");
    let first_frame: u64 = HEADER_BYTES as u64 + head.packed_index_bytes;
    holds(first_frame)?;

    let (mut packed, mut plain): (Vec<u8>, Vec<u8>) = (vec![0; head.packed_index_bytes as usize], Vec::new());
    source.read(HEADER_BYTES as u64, &mut packed)?;
    let unpacked =
        zstd::Decoder::new(&packed[..]).and_then(|decoder| decoder.take(head.index_bytes).read_to_end(&mut plain));
    require!(unpacked.is_ok() && xxh3_64(&plain) == head.index_hash, "hash", "the index does not match its hash");
    let mut index: Index = Index::parse(&plain, head.version as u32, false)?;
    // It is checked as the index of a whole container, and then pointed at the frames that are here.
    let after_tiles = index.place_tiles(HEADER_BYTES as u64, |_| true);
    let end = lay_out(frames(&mut index), after_tiles);
    index.check(end)?;
    index.summarise(head.file_bytes);
    let after_tiles = index.place_tiles(first_frame, |tile| u64::from(tile.hash) != LEFT_OUT);
    holds(lay_out(frames(&mut index).filter(|&(.., hash)| hash != LEFT_OUT), after_tiles))?;
    Ok((head, index))
}
