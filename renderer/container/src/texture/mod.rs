//! Textures, and how their mips are cut into tiles. A texture's tiles are numbered from its coarsest, row by row.

mod read;
mod whole_mips;

use bytemuck::{Pod, Zeroable};

pub use read::Tile;
pub(crate) use whole_mips::DecodedMips;

/// Texels along a side of what a tile owns.
pub const TILE_SIDE: u32 = 128;
/// Texels of its neighbours that it has on each side. That is as far as a filter of 8 probes reaches, and a whole block of
/// either codec, so that two tiles code what they share alike.
pub const TILE_BORDER: u32 = 8;
/// The last mips share one tile, the tail.
pub const TAIL_MIPS: u32 = 6;

/// The size of a texture. Mip `n` is `max(1, width >> n)` by `max(1, height >> n)` texels of RGBA8.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct TextureInfo {
    /// Texels across mip 0.
    pub width: u32,
    /// Texels down mip 0.
    pub height: u32,
    /// Its mips, of which the last is one texel.
    pub mips: u32,
}

/// A rectangle of a mip that a tile holds, apart from its border.
#[derive(Clone, Copy)]
struct Piece {
    mip: u32,
    in_mip: [u32; 2],
    /// Where its border starts in the tile.
    in_tile: [u32; 2],
    size: [u32; 2],
}

impl TextureInfo {
    /// The width and height of a mip.
    pub fn mip_size(&self, mip: u32) -> [u32; 2] {
        [self.width, self.height].map(|side| side.unbounded_shr(mip).max(1))
    }

    pub(crate) fn mip_bytes(&self, mip: u32) -> u64 {
        let [width, height] = self.mip_size(mip).map(u64::from);
        (width * height).saturating_mul(4)
    }
}

#[doc(hidden)]
impl TextureInfo {
    /// With all its mips.
    pub fn of_size([width, height]: [u32; 2]) -> Self {
        Self { width, height, mips: width.max(height).max(1).ilog2() + 1 }
    }

    /// The finest mip of its tail.
    pub fn tail(&self) -> u32 {
        self.mips.saturating_sub(TAIL_MIPS)
    }

    /// The columns and rows of a mip's tiles.
    pub fn tile_grid(&self, mip: u32) -> [u32; 2] {
        self.mip_size(mip).map(|side| side.div_ceil(TILE_SIDE))
    }

    /// The tiles that hold a mip.
    pub fn tiles(&self, mip: u32) -> std::ops::Range<u32> {
        let count = |mip: u32| self.tile_grid(mip).into_iter().product::<u32>();
        let first = (mip + 1..=self.tail()).map(count).sum();
        first..first + count(mip)
    }

    /// The finest mip in a tile, and the tile's column and row.
    pub fn place_of(&self, mut tile: u32) -> (u32, [u32; 2]) {
        for mip in (0..=self.tail()).rev() {
            let [columns, rows] = self.tile_grid(mip);
            if tile < columns * rows {
                return (mip, [tile % columns, tile / columns]);
            }
            tile -= columns * rows;
        }
        panic!("the texture has the tile")
    }

    /// The tile of the next mip that lies over a tile, unless that is the tail.
    pub fn tile_above(&self, tile: u32) -> Option<u32> {
        let (mip, [x, y]) = self.place_of(tile);
        let [columns, rows] = self.tile_grid(mip + 1);
        (tile > 0).then(|| self.tiles(mip + 1).start + (y / 2).min(rows - 1) * columns + (x / 2).min(columns - 1))
    }

    /// The texels that a tile is stored with: whole blocks of 8, unless it is the tail.
    pub fn tile_size(&self, tile: u32) -> [u32; 2] {
        let end = |axis: usize| self.pieces(tile).map(|it| it.in_tile[axis] + it.size[axis] + 2 * TILE_BORDER).max();
        [0, 1].map(|axis| end(axis).unwrap_or(0).next_multiple_of(if tile == 0 { 1 } else { 8 }))
    }

    /// Cuts a tile out of the mips. `row` is given a mip and one of its rows. A border repeats the texture.
    pub fn cut_tile<'a>(&self, tile: u32, row: impl Fn(u32, u32) -> &'a [[u8; 4]]) -> Tile {
        let size = self.tile_size(tile);
        let mut texels = vec![[0, 0, 0, u8::MAX]; (size[0] * size[1]) as usize];
        for Piece { mip, in_mip, in_tile, size: own } in self.pieces(tile) {
            let [width, height] = if tile == 0 { own.map(|side| side + 2 * TILE_BORDER) } else { size };
            let sides = self.mip_size(mip);
            let [left, top] = [0, 1].map(|axis| (in_mip[axis] + sides[axis] * TILE_BORDER - TILE_BORDER) % sides[axis]);
            for y in 0..height {
                let from = row(mip, (top + y) % sides[1]);
                let into = &mut texels[((in_tile[1] + y) * size[0] + in_tile[0]) as usize..][..width as usize];
                into.iter_mut()
                    .zip(from[left as usize..].iter().chain(from.iter().cycle()))
                    .for_each(|(to, it)| *to = *it);
            }
        }
        Tile { size, texels }
    }

    fn pieces(&self, tile: u32) -> impl Iterator<Item = Piece> {
        let (finest, place) = self.place_of(tile);
        (finest..if tile == 0 { self.mips } else { finest + 1 }).map(move |mip| {
            let (in_mip, sides) = (place.map(|at| at * TILE_SIDE), self.mip_size(mip));
            // The five last mips lie in a row from the smallest, and the one before them under that.
            let in_tile = match self.mips - 1 - mip {
                _ if tile > 0 => [0, 0],
                5 => [0, 15 + 2 * TILE_BORDER],
                from_last => [(2 << from_last) - 2 + (2 * TILE_BORDER - 1) * from_last, 0],
            };
            Piece { mip, in_mip, in_tile, size: [0, 1].map(|axis| TILE_SIDE.min(sides[axis] - in_mip[axis])) }
        })
    }
}
