//! Writes a container in one pass: textures, pages, then the index.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::codec::encode_page;
use crate::header::{HEADER_BYTES, Header, MAX_INDEX_BYTES};
use crate::index::{Index, TileEntry};
use crate::output::{FileKind, Readers, StagedFile};
use crate::usage::Tally;
use crate::{Cause, Codec, ContainerError, PAGE_BYTES, PageDraft, Tables, TextureInfo};

/// A container being written. Nothing appears at its path, or beside it, before [`finish`](Self::finish).
pub struct Writer {
    path: PathBuf,
    staged: StagedFile,
    codec: Codec,
    index: Index,
    written: u64,
    tally: Tally,
}

impl Writer {
    /// Starts a container that will replace `path`. A file there must be a container, and not read-only.
    pub fn create(path: &Path, codec: Codec) -> Result<Self, ContainerError> {
        let staged = FileKind::Container.check(path).and_then(|()| StagedFile::create(path, Readers::AsBefore));
        let staged = staged.map_err(|e| ContainerError::new(path.display(), Cause::write(e)))?;
        let mut writer =
            Self { path: path.to_owned(), staged, codec, index: Index::default(), written: 0, tally: Tally::default() };
        writer.append(&[0; HEADER_BYTES])?;
        Ok(writer)
    }

    /// An error about this container.
    pub fn error(&self, cause: Cause) -> ContainerError {
        ContainerError::new(self.path.display(), cause)
    }

    /// A nameless file on the container's own disk, which goes when it is closed.
    pub fn scratch_file(&self) -> Result<File, ContainerError> {
        self.written_or(tempfile::tempfile_in(self.staged.folder()))
    }

    /// Adds a texture, with its last mip. Its tiles come next, and textures come before all pages.
    pub fn add_texture(&mut self, texture: TextureInfo, mean: [u8; 4]) {
        self.index.textures.push(texture);
        self.index.means.push(mean);
    }

    /// Adds the next tile, as [`Tile::encode`](crate::Tile::encode) gave it.
    pub fn add_tile(&mut self, frame: &[u8]) -> Result<(), ContainerError> {
        self.index.tiles.push(TileEntry::of(frame));
        self.append(frame).map(drop)
    }

    /// Adds the next pages, in the order of their ids. They are encoded in parallel.
    pub fn add_pages(&mut self, pages: &[PageDraft]) -> Result<(), ContainerError> {
        for (id, page) in (self.index.directory.len()..).zip(pages) {
            if page.id.0 as usize != id || page.header().size as usize > PAGE_BYTES {
                return Err(self.error(Cause::Unfit(format!("page {id} is out of order or over {PAGE_BYTES} bytes"))));
            }
        }
        let frames: io::Result<Vec<_>> = pages.par_iter().map(|page| encode_page(page, self.codec)).collect();
        for (page, frame) in pages.iter().zip(self.written_or(frames)?) {
            let offset = self.append(&frame)?;
            self.index.add_page(page, &frame, offset);
            self.tally.add(page, frame.len() as u64);
        }
        Ok(())
    }

    /// Writes the index and puts the container in place, unless a reader would refuse to open it.
    pub fn finish(mut self, tables: Tables) -> Result<(), ContainerError> {
        self.index.usage = self.tally.by_material(&tables);
        self.index.tables = tables;
        self.index.check(self.written).map_err(|defect| self.error(Cause::Unfit(defect.detail)))?;
        let index = self.index.to_bytes();
        if index.len() as u64 > MAX_INDEX_BYTES {
            return Err(self.error(Cause::Unfit(format!("its index would be over {MAX_INDEX_BYTES} bytes"))));
        }
        let header = Header::new(self.append(&index)?, &index);
        let file = &mut self.staged.file;
        let written = file.rewind().and_then(|()| file.write_all(bytemuck::bytes_of(&header)));
        let committed = written.and_then(|()| self.staged.commit());
        self.written_or(committed)
    }

    /// Returns where the bytes start.
    fn append(&mut self, bytes: &[u8]) -> Result<u64, ContainerError> {
        let written = self.staged.file.write_all(bytes);
        self.written_or(written)?;
        self.written += bytes.len() as u64;
        Ok(self.written - bytes.len() as u64)
    }

    fn written_or<T>(&self, result: io::Result<T>) -> Result<T, ContainerError> {
        result.map_err(|error| self.error(Cause::write(error)))
    }
}
