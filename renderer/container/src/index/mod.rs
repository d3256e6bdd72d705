//! The index: everything that is read when a container opens.

mod check;
mod stored;

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

use crate::codec::JPEG;
use crate::{DirectoryEntry, PageDraft, PageId, Tables, TextureInfo, Usage};

/// A tile's frame. It starts where the one before ends.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub(crate) struct TileEntry {
    /// The low half of the frame's hash, or 1 in place of 0.
    pub hash: u32,
    /// Its bytes, which are even, plus 1 for a JPEG with no alpha.
    pub size_and_kind: u32,
}

impl TileEntry {
    pub fn of(frame: &[u8]) -> Self {
        let kind = u32::from(frame.starts_with(&JPEG.to_le_bytes()));
        Self { hash: (xxh3_64(frame) as u32).max(1), size_and_kind: frame.len() as u32 | kind }
    }

    pub fn fetch_size(&self) -> u64 {
        (self.size_and_kind & !1).into()
    }

    pub fn is_opaque_jpeg(&self) -> bool {
        self.size_and_kind & 1 != 0
    }
}

/// Where a whole mip is stored.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct MipEntry {
    pub offset: u64,
    pub hash: u64,
    pub fetch_size: u64,
}

/// A list of pages for each page.
#[derive(Debug, Default)]
pub(crate) struct PageLists {
    /// Where each list ends in `pages`, and the next starts.
    ends: Vec<u32>,
    pages: Vec<PageId>,
}

impl PageLists {
    pub fn push(&mut self, list: &[PageId]) {
        self.pages.extend_from_slice(list);
        self.ends.push(self.pages.len() as u32);
    }

    pub fn of(&self, page: PageId) -> &[PageId] {
        let page = page.0 as usize;
        let start = page.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.pages[start as usize..self.ends[page] as usize]
    }

    /// For each page, ascending, the pages whose lists name it.
    pub fn inverted(&self) -> Self {
        let mut ends = vec![0; self.ends.len()];
        for page in &self.pages {
            ends[page.0 as usize] += 1;
        }
        // Each entry becomes its list's start, and moves on to the end as the list fills.
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut pages = vec![PageId(0); self.pages.len()];
        for from in (0..self.ends.len() as u32).map(PageId) {
            for to in self.of(from) {
                let end = &mut ends[to.0 as usize];
                pages[*end as usize] = from;
                *end += 1;
            }
        }
        Self { ends, pages }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Index {
    pub tables: Tables,
    pub directory: Vec<DirectoryEntry>,
    pub parents: PageLists,
    pub textures: Vec<TextureInfo>,
    /// Each texture's in turn, finest first; none if there are `tiles`.
    pub mips: Vec<MipEntry>,
    pub tiles: Vec<TileEntry>,
    /// Where each tile starts, and where the last ends. It is not stored.
    pub tile_offsets: Vec<u64>,
    /// The last mip of each texture that has tiles.
    pub means: Vec<[u8; 4]>,
    /// For each material, or for none if the container does not say.
    pub usage: Vec<Usage>,
}

impl Index {
    /// Lists the next page, which is stored as `frame` at `offset`.
    pub fn add_page(&mut self, page: &PageDraft, frame: &[u8], offset: u64) {
        let (header, levels) = (page.header(), page.groups.iter().map(|group| group.level));
        self.directory.push(DirectoryEntry {
            offset,
            hash: xxh3_64(frame),
            fetch_size: frame.len() as u32,
            decoded_size: header.size,
            lowest_level: levels.clone().min().unwrap_or(0),
            highest_level: levels.max().unwrap_or(0),
            group_count: header.group_count,
            cluster_count: header.cluster_count,
        });
        let mut parents: Vec<PageId> = page.parents.iter().map(|parent| parent.page).collect();
        parents.retain(|&parent| parent != page.id);
        parents.sort_unstable();
        parents.dedup();
        self.parents.push(&parents);
    }

    /// Sets the counts that are not stored.
    pub fn summarise(&mut self, bytes: u64) {
        let parts = self.tables.placements.len() - self.tables.merged_placements() + self.tables.merged.len();
        let summary = &mut self.tables.summary;
        summary.bytes = bytes;
        summary.instances = parts as u64;
        summary.pages = self.directory.len() as u64;
        summary.textures = self.textures.len() as u64;
        summary.texture_bytes =
            self.tiles.iter().map(TileEntry::fetch_size).chain(self.mips.iter().map(|mip| mip.fetch_size)).sum();
        summary.clusters = self.directory.iter().map(|entry| u64::from(entry.cluster_count)).sum();
        summary.groups = self.directory.iter().map(|entry| u64::from(entry.group_count)).sum();
    }

    /// For each page, how many groups the pages before it hold; then how many there are in all.
    pub fn first_groups(&self) -> Vec<usize> {
        running_totals(self.directory.iter().map(|entry| entry.group_count.into()))
    }

    /// Puts the tiles that are `present` one after another from `start`, and gives where they end.
    pub fn place_tiles(&mut self, start: u64, present: impl Fn(&TileEntry) -> bool) -> u64 {
        let mut end = start;
        let sizes = self.tiles.iter().map(|tile| if present(tile) { tile.fetch_size() } else { 0 });
        let starts = sizes.chain((!self.tiles.is_empty()).then_some(0)).map(|size| {
            end += size;
            end - size
        });
        self.tile_offsets = starts.collect();
        end
    }

    /// For each texture, the number of its first tile; then how many there are in all.
    pub fn first_tiles(&self) -> Vec<usize> {
        running_totals(self.textures.iter().map(|texture| texture.tiles(0).end as usize))
    }

    /// For each texture, where its mips start in `mips`; then how many there are in all.
    pub fn first_mips(&self) -> Vec<usize> {
        running_totals(self.textures.iter().map(|texture| texture.mips as usize))
    }
}

fn running_totals(counts: impl Iterator<Item = usize>) -> Vec<usize> {
    let totals = counts.scan(0, |total, count| {
        *total += count;
        Some(*total)
    });
    std::iter::once(0).chain(totals).collect()
}
