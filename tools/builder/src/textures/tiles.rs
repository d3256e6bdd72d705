//! One texture, from its image to the frames of its tiles.

use std::io::{self, Read, Seek, Write};
use std::sync::Mutex;

use rayon::prelude::*;
use tempfile::SpooledTempFile;
use vgeo_container::{Codec, TILE_BORDER, TILE_SIDE, TextureInfo, TextureStorage, Tolerance};
use vgeo_import::{Content, ImportError, Texture};

use super::plane::{Plane, Scratch, Texel};
use super::{Coordinates, mips};
use crate::error::Result;

/// About 41 dB, which leaves room for the GPU's own compression.
const FOR_COLOURS: Tolerance = Tolerance { typical: 2.3, worst: 24 };
/// A normal is then off by under a degree on average.
const FOR_DATA: Tolerance = Tolerance { typical: 1.5, worst: 12 };
/// A texture of no more texels takes few bytes, and may be a palette, in which each one counts.
const MOST_EXACT_TEXELS: u32 = 256 * 256;
const MOST_RAMP_TEXELS: u32 = 64 * 64;

/// What all the textures of a build share.
pub(super) struct Tiler<'a> {
    pub coordinates: &'a Coordinates,
    pub storage: TextureStorage,
    pub codec: Codec,
    pub scratch: Scratch<'a>,
    /// Held while an image is in memory whole.
    pub turn: Mutex<()>,
}

/// A texture that waits for its turn to be written.
pub(super) struct Tiled {
    pub info: TextureInfo,
    pub mean: [u8; 4],
    sizes: Vec<usize>,
    frames: SpooledTempFile,
}

impl Tiled {
    /// Gives `each` the frame of every tile, in order.
    pub fn each_frame(&mut self, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.frames.rewind()?;
        for &size in &self.sizes {
            let mut frame = vec![0; size];
            self.frames.read_exact(&mut frame)?;
            each(&frame)?;
        }
        Ok(())
    }
}

/// Hears how much of a texture is done, and fails once the build is cancelled.
pub(super) type Report<'a> = &'a (dyn Fn(f32) -> io::Result<()> + Sync);

impl Tiler<'_> {
    /// The inner error is that of an image that cannot be decoded.
    pub fn tile(
        &self,
        index: u32,
        texture: &Texture,
        report: Report,
    ) -> io::Result<std::result::Result<Tiled, ImportError>> {
        let content = texture.content();
        let (mut finest, mut used, mut top, mut outcome) = (None, None, 0, Ok(()));
        let least_kept = mips::least_kept(content);
        let mut take = |size: [u32; 2], rows: &[[u8; 4]]| {
            let plane = match &mut finest {
                Some(plane) => plane,
                None => {
                    used = self.coordinates.used_texels(index, size)?;
                    finest.insert(Plane::new(size, self.scratch)?)
                }
            };
            let texel = |(at, &rgba): (usize, &[u8; 4])| {
                let [kept, used] = [rgba[3] >= least_kept, used.as_ref().is_none_or(|used| used.has(at))];
                Texel { rgba, kept: u8::from(kept) * u8::MAX, used: u8::from(used) * u8::MAX }
            };
            plane.write(top, &(top as usize * plane.width()..).zip(rows).map(texel).collect::<Vec<_>>())?;
            top += rows.len() as u32 / size[0];
            report(0.2 * top as f32 / size[1] as f32)
        };
        let read = texture.read_rows(&self.turn, &mut |size, rows| {
            outcome = take(size, rows);
            outcome.is_ok()
        });
        outcome?;
        if let Err(error) = read {
            return Ok(Err(error));
        }
        let (finest, has_gutters) = (finest.expect("an image has a row"), used.take().is_some());
        let is_exact = self.storage == TextureStorage::Lossless
            || self.coordinates.shows_texels(index)
            || finest.size.iter().product::<u32>() <= MOST_EXACT_TEXELS;
        let tolerance = (!is_exact).then_some(if content == Content::Data { FOR_DATA } else { FOR_COLOURS });
        // In a ramp or a palette, the filter is meant to read past the texels that a triangle covers.
        let keeps_finest =
            self.storage == TextureStorage::Lossless || finest.size.iter().product::<u32>() <= MOST_RAMP_TEXELS;
        let mips =
            mips::chain(finest, content, has_gutters.then_some(usize::from(keeps_finest)), self.scratch, &|| {
                report(0.2)
            })?;
        self.cut(mips, content.has_alpha(), tolerance, report).map(Ok)
    }

    /// What stands in the place of an image that cannot be decoded.
    pub fn white(&self) -> io::Result<Tiled> {
        let mut plane = Plane::new([1, 1], self.scratch)?;
        plane.write(0, &[Texel { rgba: [u8::MAX; 4], kept: u8::MAX, used: u8::MAX }])?;
        self.cut(vec![plane], false, None, &|_| Ok(()))
    }

    fn cut(
        &self,
        mut mips: Vec<Plane>,
        has_alpha: bool,
        tolerance: Option<Tolerance>,
        report: Report,
    ) -> io::Result<Tiled> {
        let info = TextureInfo::of_size(mips[0].size);
        let rgba = |texels: Vec<Texel>| -> Vec<[u8; 4]> {
            let of = |&Texel { rgba: [red, green, blue, alpha], .. }| {
                [red, green, blue, if has_alpha { alpha } else { u8::MAX }]
            };
            texels.iter().map(of).collect()
        };
        let tail = mips.drain(info.tail() as usize..).map(|mut mip| mip.read(0..mip.size[1]).map(rgba));
        let tail: Vec<_> = tail.collect::<io::Result<_>>()?;
        let mut tiled = Tiled { info, mean: tail[tail.len() - 1][0], sizes: Vec::new(), frames: self.scratch.file() };
        let mut add = |frame: Vec<u8>| {
            tiled.sizes.push(frame.len());
            tiled.frames.write_all(&frame)?;
            report(0.3 + 0.7 * tiled.sizes.len() as f32 / info.tiles(0).end as f32)
        };
        let row = |mip: u32, y: u32| {
            let width = info.mip_size(mip)[0] as usize;
            &tail[(mip - info.tail()) as usize][y as usize * width..][..width]
        };
        add(info.cut_tile(0, row).encode(None, self.codec)?)?;

        while let Some(mut mip) = mips.pop() {
            let (level, height) = (mips.len() as u32, mip.size[1]);
            let columns = info.tile_grid(level)[0];
            for (band, first) in mip.bands(TILE_SIDE).zip(info.tiles(level).step_by(columns as usize)) {
                let top = band.start + height * TILE_BORDER - TILE_BORDER;
                let rows = (top..top + info.tile_size(first)[1].min(height))
                    .map(|y| mip.read(y % height..y % height + 1).map(rgba));
                let rows: Vec<_> = rows.collect::<io::Result<_>>()?;
                let row = |_, y: u32| &rows[((y + height - top % height) % height) as usize][..];
                let frames = (first..first + columns)
                    .into_par_iter()
                    .map(|tile| info.cut_tile(tile, row).encode(tolerance, self.codec));
                frames.collect::<io::Result<Vec<_>>>()?.into_iter().try_for_each(&mut add)?;
            }
        }
        Ok(tiled)
    }
}
