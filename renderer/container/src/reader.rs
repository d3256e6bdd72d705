//! An open container: its index in memory, and pages and tiles on request.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use crate::codec::decode_page;
use crate::error::require;
use crate::excerpt::LEFT_OUT;
use crate::header::{HEADER_BYTES, Header};
use crate::index::{Index, PageLists};
use crate::page::Expected;
use crate::source::{FileSource, PageSource, SourceError, open_url};
use crate::texture::DecodedMips;
use crate::{BvhNode, Cause, ContainerError, Defect, DirectoryEntry, Material, Mesh, Page, PageId, Placement};
use crate::{Location, Summary, TextureInfo, Usage};

/// The most bytes of pages in one read: enough to hide a round trip, and little to lose when the read fails.
const MAX_JOINED_BYTES: u64 = 2 << 20;

/// An open container. Its index has been checked, and each page is checked as it is read.
pub struct Container {
    location: Location,
    source: Box<dyn PageSource>,
    pub(crate) content_hash: u64,
    pub(crate) index: Index,
    children: PageLists,
    pub(crate) first_mips: Vec<usize>,
    pub(crate) first_tiles: Vec<usize>,
    /// Those that a material reads as numbers.
    pub(crate) data_textures: BTreeSet<u32>,
    pub(crate) decoded_mips: DecodedMips,
    pub(crate) parts_by_name: OnceLock<Vec<u32>>,
    bytes_read: AtomicU64,
    pub(crate) is_excerpt: bool,
}

impl Container {
    /// Opens a path or, with the feature `http`, an http(s) URL.
    pub fn open(location: &str) -> Result<Self, ContainerError> {
        let location = Location::new(location);
        location.as_path().map_or_else(|| Self::open_url(&location, None, &|| true), Self::open_path)
    }

    /// Opens an http(s) URL, with the feature `http`. `keep_waiting` is asked every 50 ms, and cancels with `false`.
    ///
    /// The opening, and each later read, ends within `timeout`, or within a second if that is less. With none, a read
    /// has a minute, and a second more for each 8 KiB that arrives.
    pub fn open_url(
        url: &Location,
        timeout: Option<Duration>,
        keep_waiting: &dyn Fn() -> bool,
    ) -> Result<Self, ContainerError> {
        open_url(url, timeout, keep_waiting).map_err(|cause| ContainerError::new(url, cause))
    }

    /// Opens a file.
    pub fn open_path(path: &Path) -> Result<Self, ContainerError> {
        let source = FileSource::open(path).map_err(|error| ContainerError::new(path.display(), error))?;
        Self::from_source(&path.display().to_string(), Box::new(source))
    }

    /// Opens any source of bytes with two reads: the header and the index. Errors call it `name`.
    pub fn from_source(name: &str, source: Box<dyn PageSource>) -> Result<Self, ContainerError> {
        Self::read(name.into(), source).map_err(|cause| ContainerError::new(name, cause))
    }

    pub(crate) fn read(location: Location, source: Box<dyn PageSource>) -> Result<Self, Cause> {
        let (header, index) = read_index(&*source)?;
        let bytes_read = AtomicU64::new(HEADER_BYTES as u64 + header.index_bytes);
        Ok(Self { location, bytes_read, ..Self::assemble("", source, header.hash, index) })
    }

    pub(crate) fn assemble(name: &str, source: Box<dyn PageSource>, content_hash: u64, index: Index) -> Self {
        Self {
            location: name.into(),
            source,
            content_hash,
            children: index.parents.inverted(),
            first_mips: index.first_mips(),
            first_tiles: index.first_tiles(),
            data_textures: index.tables.materials.iter().flat_map(Material::data_maps).map(|map| map.texture).collect(),
            decoded_mips: DecodedMips::default(),
            parts_by_name: OnceLock::new(),
            index,
            bytes_read: AtomicU64::new(0),
            is_excerpt: false,
        }
    }

    /// Its path, or its URL without secrets.
    pub fn name(&self) -> &str {
        self.location.public()
    }

    /// What it was opened by.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// A hash that follows from every byte of the file.
    pub fn content_hash(&self) -> u64 {
        self.content_hash
    }

    /// The size of the file.
    pub fn bytes(&self) -> u64 {
        self.summary().bytes
    }

    /// The bytes read from it so far, the header and index included.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Relaxed)
    }

    /// Its counts and its build report.
    pub fn summary(&self) -> &Summary {
        &self.index.tables.summary
    }

    /// Its meshes, at least one.
    pub fn meshes(&self) -> &[Mesh] {
        &self.index.tables.meshes
    }

    /// Where those meshes are drawn. A mesh of merged [parts](Self::parts) has one placement for them all.
    pub fn placements(&self) -> &[Placement] {
        &self.index.tables.placements
    }

    /// Its materials, at least one.
    pub fn materials(&self) -> &[Material] {
        &self.index.tables.materials
    }

    /// What a material takes. A container of version 1 does not say.
    pub fn usage(&self, material: usize) -> Option<Usage> {
        self.index.usage.get(material).copied()
    }

    /// Its textures.
    pub fn textures(&self) -> &[TextureInfo] {
        &self.index.textures
    }

    /// The BVH nodes of all its meshes.
    #[doc(hidden)]
    pub fn nodes(&self) -> &[BvhNode] {
        &self.index.tables.nodes
    }

    /// How many pages it has. [`entry`](Self::entry), [`parents`](Self::parents) and [`children`](Self::children)
    /// panic on an id that is not below this.
    #[doc(hidden)]
    pub fn page_count(&self) -> u32 {
        self.index.directory.len() as u32
    }

    /// How many pages, from the first, it takes to hold every root group.
    #[doc(hidden)]
    pub fn root_pages(&self) -> u32 {
        self.index.tables.root_pages
    }

    /// What the directory says of a page.
    #[doc(hidden)]
    pub fn entry(&self, page: PageId) -> &DirectoryEntry {
        &self.index.directory[page.0 as usize]
    }

    /// The other pages that hold a parent of any of its groups, ascending.
    #[doc(hidden)]
    pub fn parents(&self, page: PageId) -> &[PageId] {
        self.index.parents.of(page)
    }

    /// The other pages that hold a child group of any of its clusters, ascending: the page's own child-page table.
    #[doc(hidden)]
    pub fn children(&self, page: PageId) -> &[PageId] {
        self.children.of(page)
    }

    /// Reads, decodes and checks a page.
    #[doc(hidden)]
    pub fn read_page(&self, page: PageId) -> Result<Page, ContainerError> {
        self.read_pages(&[page]).swap_remove(0)
    }

    /// Reads pages, giving them in the order asked. Pages that are neighbours in the file share one read.
    #[doc(hidden)]
    pub fn read_pages(&self, pages: &[PageId]) -> Vec<Result<Page, ContainerError>> {
        let mut results: Vec<Option<Result<Page, Cause>>> = vec![None; pages.len()];
        let is_held = |page: PageId| page.0 < self.page_count() && !self.left_out(self.entry(page).hash);
        let mut order: Vec<usize> = (0..pages.len()).filter(|&at| is_held(pages[at])).collect();
        order.sort_by_key(|&at| pages[at]);
        let mut rest = &order[..];
        while let Some(&first) = rest.first() {
            let start = self.entry(pages[first]).offset;
            let span = |at: usize| {
                let entry = self.entry(pages[at]);
                entry.offset - start..entry.offset - start + u64::from(entry.fetch_size)
            };
            let joins =
                |pair: &&[usize]| span(pair[1]).start <= span(pair[0]).end && span(pair[1]).end <= MAX_JOINED_BYTES;
            let (run, later) = rest.split_at(1 + rest.windows(2).take_while(joins).count());
            let frames = self.fetch(start, span(run[run.len() - 1]).end);
            for &at in run {
                results[at] = Some(frames.as_ref().map_err(Cause::clone).and_then(|frames| {
                    let frame = &frames[span(at).start as usize..span(at).end as usize];
                    self.decode(pages[at], frame).map_err(|defect| self.blame(defect.in_page(pages[at])))
                }));
            }
            rest = later;
        }
        let why = if self.is_excerpt { ", as it is a capture's excerpt: open the original for this" } else { "" };
        let absent = |page: &PageId| Err(Cause::Absent(format!("page {}{why}", page.0)));
        let results = results.into_iter().zip(pages).map(|(result, page)| result.unwrap_or_else(|| absent(page)));
        results.map(|result| result.map_err(|cause| ContainerError::new(&self.location, cause))).collect()
    }

    pub(crate) fn left_out(&self, hash: u64) -> bool {
        self.is_excerpt && hash == LEFT_OUT
    }

    pub(crate) fn fetch(&self, offset: u64, size: u64) -> Result<Vec<u8>, Cause> {
        let bytes = read_range(&*self.source, offset, size)?;
        self.bytes_read.fetch_add(size, Relaxed);
        Ok(bytes)
    }

    /// A frame that fails in a file that now has another header is not damaged: the file was rewritten in place.
    pub(crate) fn blame(&self, defect: Defect) -> Cause {
        match read_range(&*self.source, 0, HEADER_BYTES as u64) {
            Ok(header) if !header.ends_with(&self.content_hash.to_le_bytes()) => SourceError::Changed.into(),
            _ => defect.into(),
        }
    }

    fn decode(&self, id: PageId, frame: &[u8]) -> Result<Page, Defect> {
        let entry = self.entry(id);
        check_hash(frame, entry.hash)?;
        let bytes = decode_page(frame, entry.decoded_size as usize)?;
        Expected { id, index: &self.index, children: self.children(id) }.check(&bytes)
    }
}

impl std::fmt::Debug for Container {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Container").field("name", &self.location).finish_non_exhaustive()
    }
}

/// The hash is the index's, so a whole frame from another file fails too.
pub(crate) fn check_hash(frame: &[u8], hash: u64) -> Result<(), Defect> {
    require!(xxh3_64(frame) == hash, "hash", "its bytes are not those that the index lists");
    Ok(())
}

fn read_range(source: &dyn PageSource, offset: u64, size: u64) -> Result<Vec<u8>, SourceError> {
    let mut bytes = vec![0; size as usize];
    if size > 0 {
        source.read(offset, &mut bytes)?;
    }
    Ok(bytes)
}

fn read_index(source: &dyn PageSource) -> Result<(Header, Index), Cause> {
    let size = source.size();
    let header = Header::parse(&read_range(source, 0, size.min(HEADER_BYTES as u64))?, size)?;
    let bytes = read_range(source, header.index_offset, header.index_bytes)?;
    require!(xxh3_64(&bytes) == header.index_hash, "hash", "the index does not match its hash");
    let mut index = Index::parse(&bytes, header.format_version, header.is_extended())?;
    index.check(header.index_offset)?;
    index.summarise(size);
    index.place_tiles(HEADER_BYTES as u64, |_| true);
    Ok((header, index))
}
