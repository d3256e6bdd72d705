//! The index: everything that is read when a container opens.

mod check;
mod stored;

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

use crate::{DirectoryEntry, PageDraft, PageId, Tables, TextureInfo};

/// Where a mip is stored.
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
    /// Each texture's in turn, finest first.
    pub mips: Vec<MipEntry>,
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
        let summary = &mut self.tables.summary;
        summary.bytes = bytes;
        summary.instances = self.tables.placements.len() as u64;
        summary.pages = self.directory.len() as u64;
        summary.clusters = self.directory.iter().map(|entry| u64::from(entry.cluster_count)).sum();
        summary.groups = self.directory.iter().map(|entry| u64::from(entry.group_count)).sum();
    }

    /// For each page, how many groups the pages before it hold; then how many there are in all.
    pub fn first_groups(&self) -> Vec<usize> {
        running_totals(self.directory.iter().map(|entry| entry.group_count.into()))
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
