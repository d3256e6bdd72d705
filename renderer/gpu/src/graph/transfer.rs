//! Fills, uploads and copies.

use ash::vk::{self, ImageLayout as Layout};

use super::command::Operation;
use super::frame::UPLOAD_CHUNK_BYTES;
use super::{COPY_FROM, COPY_TO, Graph};
use crate::image::{COLOUR, extent};
use crate::{Access, Buffer, GpuError, Image};

/// A rectangle of an image, with its texels.
pub struct Patch<'a> {
    /// Its top left.
    pub corner: [u32; 2],
    /// Its width and height.
    pub size: [u32; 2],
    /// Its rows of texels or of blocks.
    pub bytes: &'a [u8],
}

impl Graph {
    /// Sets every word of a buffer.
    pub fn fill(&mut self, buffer: &Buffer, word: u32) {
        self.fill_start(buffer, buffer.size(), word);
    }

    /// Sets the words of a buffer's first bytes.
    pub fn fill_start(&mut self, buffer: &Buffer, size: u64, word: u32) {
        assert!(size <= buffer.size(), "a fill lies inside its buffer");
        self.touch(buffer, Access::Write, COPY_TO, None);
        self.add(Operation::Fill { buffer: buffer.0.raw, size, word });
    }

    /// Writes bytes at an offset of a buffer. Uploads in ascending order need no barriers between them.
    pub fn upload(&mut self, to: &Buffer, offset: u64, bytes: &[u8]) -> Result<(), GpuError> {
        assert!(offset + bytes.len() as u64 <= to.size(), "an upload lies inside its buffer");
        for (dst_offset, part) in (offset..).step_by(UPLOAD_CHUNK_BYTES).zip(bytes.chunks(UPLOAD_CHUNK_BYTES)) {
            let (staged, src_offset) = self.frame.uploads.take(&self.gpu, part.len())?;
            staged.write(src_offset, part);
            let (from, size) = (staged.0.raw, part.len() as u64);
            self.touch(to, Access::Write, COPY_TO.and(COPY_FROM), Some(dst_offset..dst_offset + size));
            self.add(Operation::Copy { from, to: to.0.raw, region: vk::BufferCopy { src_offset, dst_offset, size } });
        }
        Ok(())
    }

    /// Copies bytes between two different buffers, each given with an offset.
    pub fn copy(&mut self, (from, src_offset): (&Buffer, u64), (to, dst_offset): (&Buffer, u64), size: u64) {
        assert!(src_offset + size <= from.size() && dst_offset + size <= to.size(), "a copy lies inside its buffers");
        if size > 0 {
            self.touch(from, Access::Read, COPY_FROM, None);
            self.touch(to, Access::Write, COPY_TO, Some(dst_offset..dst_offset + size));
            let region = vk::BufferCopy { src_offset, dst_offset, size };
            self.add(Operation::Copy { from: from.0.raw, to: to.0.raw, region });
        }
    }

    /// Writes rectangles of an image of BC7, or of four bytes a texel. They must not overlap, since many share one command.
    pub fn upload_image<'a>(&mut self, to: &Image, patches: impl Iterator<Item = Patch<'a>>) -> Result<(), GpuError> {
        let texel_bytes = if to.format() == vk::Format::BC7_SRGB_BLOCK { 1 } else { 4 };
        let mut staged_regions = Vec::new();
        for Patch { corner, size, bytes } in patches {
            let is_inside = |axis: usize| corner[axis] + size[axis] <= to.size()[axis];
            assert!(is_inside(0) && is_inside(1), "an upload lies inside its image");
            assert!(bytes.len() as u32 == size[0] * size[1] * texel_bytes && bytes.len() <= UPLOAD_CHUNK_BYTES);
            let (staged, offset) = self.frame.uploads.take(&self.gpu, bytes.len())?;
            staged.write(offset, bytes);
            let region = vk::BufferImageCopy::default().buffer_offset(offset).image_subresource(COLOUR);
            let corner = vk::Offset3D { x: corner[0] as i32, y: corner[1] as i32, z: 0 };
            staged_regions.push((staged.0.raw, region.image_offset(corner).image_extent(extent(&size))));
        }
        for run in staged_regions.chunk_by(|one, next| one.0 == next.0) {
            self.touch_image(to, Access::Write, COPY_TO.and(COPY_FROM), Layout::TRANSFER_DST_OPTIMAL);
            self.add(Operation::WriteImage {
                from: run[0].0,
                to: to.0.raw,
                regions: run.iter().map(|it| it.1).collect(),
            });
        }
        Ok(())
    }

    /// Copies a colour image into another of its size and format.
    pub fn copy_image(&mut self, from: &Image, to: &Image) {
        assert!((from.size(), from.format()) == (to.size(), to.format()), "the images are alike");
        self.touch_image(from, Access::Read, COPY_FROM, Layout::TRANSFER_SRC_OPTIMAL);
        self.touch_image(to, Access::Write, COPY_TO, Layout::TRANSFER_DST_OPTIMAL);
        self.add(Operation::CopyImage { from: from.0.raw, to: to.0.raw, size: from.size() });
    }

    /// Copies an image of four bytes for each pixel into a buffer, row by row.
    pub fn read_image(&mut self, from: &Image, to: &Buffer) {
        assert!(from.size().map(u64::from).iter().product::<u64>() * 4 <= to.size(), "the buffer holds the image");
        self.touch_image(from, Access::Read, COPY_FROM, Layout::TRANSFER_SRC_OPTIMAL);
        self.touch(to, Access::Write, COPY_TO, None);
        self.add(Operation::ReadImage { from: from.0.raw, to: to.0.raw, size: from.size() });
    }
}
