//! An image that holds tiles of one format, each in a slot.

use block_compression::encode::compress_rgba8;
use block_compression::{BC7Settings, CompressionVariant};
use vgeo_container::{TILE_BORDER, TILE_SIDE, Tile};
use vgeo_gpu::ash::vk::{Format, ImageUsageFlags as Usage};
use vgeo_gpu::{DeviceInfo, Gpu, GpuError, Graph, Image, Patch};
use vgeo_shaders::constants::{TEXTURE_SLOT_IS_BLOCKS, TEXTURE_SLOT_IS_FILLED};

const SLOT_SIDE: u32 = TILE_SIDE + 2 * TILE_BORDER;
/// Past this, lavapipe's offsets overflow. It is many screens of texels in either format.
const MOST_IMAGE_BYTES: u64 = 1 << 30;

/// How a pool holds its texels. Both are sRGB, so that colours are filtered as light. Data is never blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TexelFormat {
    Bytes,
    /// BC7.
    Blocks,
}

impl TexelFormat {
    pub(super) const ALL: [Self; 2] = [Self::Bytes, Self::Blocks];

    pub(super) fn slot_bytes(self) -> u64 {
        u64::from(SLOT_SIDE * SLOT_SIDE) * if self == Self::Bytes { 4 } else { 1 }
    }

    /// A square of slots that holds so many tiles, with room to spare so that another model seldom needs a new pool.
    pub(super) fn bytes_for(self, tiles: u64, device: &DeviceInfo) -> u64 {
        let side = if tiles == 0 { 0 } else { (tiles.next_power_of_two() - 1).isqrt() + 1 };
        let side = side.min((device.max_picture_side / SLOT_SIDE).min(256).into());
        (side * side * self.slot_bytes()).min(MOST_IMAGE_BYTES).min(device.max_allocation_bytes)
    }

    /// The columns and rows of slots that fit in so many bytes.
    pub(super) fn grid_within(self, bytes: u64) -> [u32; 2] {
        let slots = (bytes / self.slot_bytes()) as u32;
        [slots.isqrt(), slots / slots.isqrt().max(1)]
    }

    /// It takes milliseconds for blocks, so the loader's threads do it.
    pub fn pack(self, Tile { size: size @ [width, height], texels }: Tile) -> PackedTile {
        let mut bytes = texels.into_flattened();
        if self == Self::Blocks {
            let variant = CompressionVariant::BC7(BC7Settings::opaque_very_fast());
            let mut blocks = vec![0; variant.blocks_byte_size(width, height)];
            compress_rgba8(variant, &bytes, &mut blocks, width, height, 4 * width);
            bytes = blocks;
        }
        PackedTile { format: self, size, bytes }
    }
}

/// A tile as a pool takes it.
pub(crate) struct PackedTile {
    pub format: TexelFormat,
    size: [u32; 2],
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub tile: u32,
    /// The number of the last plan that had it.
    pub planned_at: u64,
}

pub(super) struct Pool {
    pub format: TexelFormat,
    pub grid: [u32; 2],
    pub image: Image,
    pub slots: Vec<Option<Slot>>,
}

impl Pool {
    pub fn new(gpu: &Gpu, format: TexelFormat, grid: [u32; 2]) -> Result<Self, GpuError> {
        let texels = if format == TexelFormat::Bytes { Format::R8G8B8A8_SRGB } else { Format::BC7_SRGB_BLOCK };
        let size = grid.map(|slots| (slots * SLOT_SIDE).max(4));
        let image = Image::new(gpu, "texture tiles", size, texels, Usage::SAMPLED | Usage::TRANSFER_DST, None)?;
        Ok(Self { format, grid, image, slots: vec![None; (grid[0] * grid[1]) as usize] })
    }

    /// What `texture_slots` says of a tile that is in a slot.
    pub fn entry(&self, slot: u32) -> u32 {
        let ([x, y], is_blocks) = (self.place_of(slot), self.format == TexelFormat::Blocks);
        TEXTURE_SLOT_IS_FILLED | if is_blocks { TEXTURE_SLOT_IS_BLOCKS } else { 0 } | y << 8 | x
    }

    /// Each tile comes with its slot.
    pub fn upload(&self, graph: &mut Graph, tiles: &[(u32, PackedTile)]) -> Result<(), GpuError> {
        let patches = tiles.iter().map(|(slot, PackedTile { size, bytes, .. })| Patch {
            corner: self.place_of(*slot).map(|at| at * SLOT_SIDE),
            size: *size,
            bytes,
        });
        graph.upload_image(&self.image, patches)
    }

    fn place_of(&self, slot: u32) -> [u32; 2] {
        [slot % self.grid[0], slot / self.grid[0]]
    }
}
