//! Reads tiles. Here they are numbered through all the textures of a container.

use std::ops::Range;

use super::{Piece, TILE_BORDER};
use crate::codec::decode_tile;
use crate::error::require;
use crate::index::TileEntry;
use crate::{Cause, Container, ContainerError, Defect};

/// Part of a mip with its border, or the tail of a texture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tile {
    /// Its width and height.
    pub size: [u32; 2],
    /// RGBA, in rows from the top.
    pub texels: Vec<[u8; 4]>,
}

#[doc(hidden)]
impl Container {
    /// The tiles of all its textures.
    pub fn tile_count(&self) -> usize {
        self.first_tiles[self.textures().len()]
    }

    /// The tail of a texture, which its other tiles follow.
    pub fn first_tile(&self, texture: u32) -> u32 {
        self.first_tiles[texture as usize] as u32
    }

    /// A tile's texture, and its number in that.
    pub fn texture_of(&self, tile: u32) -> (u32, u32) {
        let texture = self.first_tiles.partition_point(|&first| first <= tile as usize) as u32 - 1;
        (texture, tile - self.first_tile(texture))
    }

    /// The last mip of a texture, unless that has to be read.
    pub fn mean_texel(&self, texture: u32) -> Option<[u8; 4]> {
        self.index.means.get(texture as usize).copied()
    }

    /// Whether a tile is of an opaque colour and was stored with loss, so that a GPU may compress it too. That would
    /// more than double the error of a normal.
    pub fn is_compressible(&self, tile: u32) -> bool {
        self.index.tiles.get(tile as usize).is_some_and(TileEntry::is_opaque_jpeg)
            && !self.data_textures.contains(&self.texture_of(tile).0)
    }

    /// False for a tile that an excerpt left out.
    pub fn holds_tile(&self, tile: u32) -> bool {
        match self.index.tiles.get(tile as usize) {
            Some(entry) => !self.left_out(entry.hash.into()),
            None => self.holds_mips_of(tile),
        }
    }

    /// Reads, checks and decodes a run of tiles, with one read.
    pub fn read_tiles(&self, tiles: Range<u32>) -> Vec<Result<Tile, ContainerError>> {
        let offsets = self.index.tile_offsets.get(tiles.start as usize..=tiles.end as usize);
        let frames = offsets.map(|all| (all[0], self.fetch(all[0], all[all.len() - 1] - all[0])));
        let read = |tile: u32| match &frames {
            _ if tile as usize >= self.tile_count() || !self.holds_tile(tile) => {
                Err(Cause::Absent(format!("tile {tile}")))
            }
            Some((start, frames)) => {
                let [from, to] = [tile, tile + 1].map(|it| (self.index.tile_offsets[it as usize] - start) as usize);
                let frame = &frames.as_ref().map_err(Cause::clone)?[from..to];
                self.decode_tile(tile, frame).map_err(|defect| self.blame(self.in_tile(tile, defect)))
            }
            None if self.index.tiles.is_empty() => self.cut_from_mips(tile),
            None => Err(Cause::Absent(format!("tile {}", tiles.end - 1))),
        };
        tiles.clone().map(|tile| read(tile).map_err(|cause| ContainerError::new(self.location(), cause))).collect()
    }

    /// A tile's frame as it is stored, to be copied into another container. Version 1 has no tiles.
    pub fn read_tile_frame(&self, tile: u32) -> Result<Vec<u8>, ContainerError> {
        let read = || {
            let entry = self.index.tiles.get(tile as usize).ok_or_else(|| Cause::Absent(format!("tile {tile}")))?;
            let frame = self.fetch(self.index.tile_offsets[tile as usize], entry.fetch_size())?;
            self.check_tile(tile, &frame).map(|()| frame).map_err(|defect| self.blame(self.in_tile(tile, defect)))
        };
        read().map_err(|cause| ContainerError::new(self.location(), cause))
    }

    /// Reads one mip as rows of RGBA8, top row first. What an excerpt left out is zeros.
    pub fn read_mip(&self, texture: u32, mip: u32) -> Result<Vec<u8>, ContainerError> {
        let absent = || ContainerError::new(self.location(), Cause::Absent(format!("mip {mip} of texture {texture}")));
        let info = self.textures().get(texture as usize).filter(|info| mip < info.mips).ok_or_else(absent)?;
        let ([width, height], first) = (info.mip_size(mip), self.first_tile(texture));
        let mut texels = vec![[0; 4]; width as usize * height as usize];
        for nth in info.tiles(mip).filter(|nth| self.holds_tile(first + nth)) {
            let tile = self.read_tiles(first + nth..first + nth + 1).swap_remove(0)?;
            for Piece { in_mip, in_tile, size, .. } in info.pieces(nth).filter(|piece| piece.mip == mip) {
                for y in 0..size[1] {
                    let from = (in_tile[1] + TILE_BORDER + y) * tile.size[0] + in_tile[0] + TILE_BORDER;
                    let into = &mut texels[((in_mip[1] + y) * width + in_mip[0]) as usize..][..size[0] as usize];
                    into.copy_from_slice(&tile.texels[from as usize..][..into.len()]);
                }
            }
        }
        Ok(texels.into_flattened())
    }

    fn check_tile(&self, tile: u32, frame: &[u8]) -> Result<(), Defect> {
        let is_listed = TileEntry::of(frame) == self.index.tiles[tile as usize];
        require!(is_listed, "hash", "its bytes are not those that the index lists");
        Ok(())
    }

    fn decode_tile(&self, tile: u32, frame: &[u8]) -> Result<Tile, Defect> {
        self.check_tile(tile, frame)?;
        let (texture, nth) = self.texture_of(tile);
        decode_tile(frame, self.textures()[texture as usize].tile_size(nth))
    }

    fn in_tile(&self, tile: u32, defect: Defect) -> Defect {
        let (texture, nth) = self.texture_of(tile);
        let (mip, [x, y]) = self.textures()[texture as usize].place_of(nth);
        Defect { detail: format!("tile {x},{y} of mip {mip} of texture {texture}: {}", defect.detail), ..defect }
    }
}
