//! One mip while it is built: in memory if it is small, and otherwise in a nameless file.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use bytemuck::{Pod, Zeroable};
use tempfile::SpooledTempFile;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Texel {
    pub rgba: [u8; 4],
    /// How much of it passes the material's mask at full detail, out of 255.
    pub kept: u8,
    /// How much of it a surface shows, out of 255.
    pub used: u8,
}

/// Where what one texture needs on its way is put.
#[derive(Clone, Copy)]
pub(crate) struct Scratch<'a> {
    pub folder: &'a Path,
    /// All its planes and frames together keep under this in memory.
    pub memory_bytes: u64,
}

impl Scratch<'_> {
    pub(super) fn file(&self) -> SpooledTempFile {
        tempfile::spooled_tempfile_in((self.memory_bytes / 4) as usize, self.folder)
    }
}

pub(super) struct Plane {
    pub size: [u32; 2],
    file: SpooledTempFile,
}

impl Plane {
    pub fn new(size: [u32; 2], scratch: Scratch) -> io::Result<Self> {
        let mut plane = Self { size, file: scratch.file() };
        plane.file.set_len(plane.start_of(size[1]))?;
        Ok(plane)
    }

    pub fn width(&self) -> usize {
        self.size[0] as usize
    }

    /// Its rows, so many at a time.
    pub fn bands(&self, rows: u32) -> impl Iterator<Item = Range<u32>> + use<> {
        let height = self.size[1];
        (0..height).step_by(rows as usize).map(move |top| top..height.min(top + rows))
    }

    pub fn read(&mut self, rows: Range<u32>) -> io::Result<Vec<Texel>> {
        let mut texels = bytemuck::zeroed_vec(rows.len() * self.width());
        self.file.seek(SeekFrom::Start(self.start_of(rows.start)))?;
        self.file.read_exact(bytemuck::cast_slice_mut(&mut texels)).map(|()| texels)
    }

    pub fn write(&mut self, top: u32, texels: &[Texel]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.start_of(top)))?;
        self.file.write_all(bytemuck::cast_slice(texels))
    }

    fn start_of(&self, row: u32) -> u64 {
        u64::from(row) * (self.width() * size_of::<Texel>()) as u64
    }
}
