//! From the tiles that the views sampled to those that the pools should hold.

use std::cmp::Reverse;

use vgeo_scene::ModelId;

use super::TexelFormat;
use crate::scene::models::{Model, Models};

/// The rank of a tail that stays whatever is in view.
const PINNED: u8 = u8::MAX;

#[derive(Clone, Copy)]
pub(super) struct Wanted {
    /// Among the tiles of all models.
    pub tile: u32,
    pub model: ModelId,
    pub format: TexelFormat,
}

#[derive(Default)]
pub(super) struct Plan {
    /// Counts the plans.
    pub number: u64,
    /// What fits, the most urgent first.
    pub tiles: Vec<Wanted>,
    /// For each tile: 0 if it is not in the plan, 1 if it was only sampled, and one more for each mip that it lies above
    /// one that was. Taking the highest first makes all textures coarser together when the pool is short.
    ranks: Vec<u8>,
    /// The tiles that were sampled and those above them, whether they fit or not, ascending.
    pub in_view: Vec<u32>,
    /// What those would take of each pool.
    pub bytes_in_view: [u64; 2],
    pub is_short: bool,
}

impl Plan {
    pub fn has(&self, tile: u32) -> bool {
        self.ranks.get(tile as usize).is_some_and(|&rank| rank > 0)
    }

    /// `sampled` has a bit for each tile, and `room` the slots of each format.
    pub fn make(&mut self, models: &Models, sampled: &[u32], room: [usize; 2]) {
        self.number += 1;
        self.tiles.drain(..).for_each(|wanted| self.ranks[wanted.tile as usize] = 0);
        self.ranks.resize(models.tile_count() as usize, 0);
        let has_blocks = room[TexelFormat::Blocks as usize] > 0;
        for model in models.textured() {
            let tiles = model.tiles();
            for (word, &bits) in
                (0..).zip(sampled).take(tiles.end.div_ceil(32) as usize).skip(tiles.start as usize / 32)
            {
                let set =
                    (0..u32::BITS - bits.leading_zeros()).filter(|bit| bits >> bit & 1 != 0).map(|bit| 32 * word + bit);
                set.filter(|tile| tiles.contains(tile))
                    .for_each(|tile| self.add_with_those_above(model, tile, has_blocks));
            }
        }
        self.in_view.clear();
        self.in_view.extend(self.tiles.iter().map(|wanted| wanted.tile));
        self.in_view.sort_unstable();
        self.bytes_in_view = TexelFormat::ALL.map(|format| {
            format.slot_bytes() * self.tiles.iter().filter(|wanted| wanted.format == format).count() as u64
        });
        // Thousands of small textures would leave no room for the few that are near.
        if 2 * models.textured().map(|model| model.container.textures().len()).sum::<usize>() <= room[0] + 1 {
            for model in models.textured() {
                for texture in 0..model.container.textures().len() as u32 {
                    self.raise(model, model.container.first_tile(texture), PINNED, has_blocks);
                }
            }
        }

        let (Self { tiles, ranks, .. }, mut left) = (&mut *self, room);
        tiles.sort_unstable_by_key(|wanted| (Reverse(ranks[wanted.tile as usize]), wanted.tile));
        let mut is_short = false;
        tiles.retain(|wanted| {
            let is_held =
                models.get(wanted.model).is_some_and(|it| it.container.holds_tile(wanted.tile - it.tiles().start));
            let fits = is_held && left[wanted.format as usize] > 0;
            left[wanted.format as usize] -= usize::from(fits);
            ranks[wanted.tile as usize] *= u8::from(fits);
            is_short |= is_held && !fits;
            fits
        });
        self.is_short = is_short;
    }

    fn add_with_those_above(&mut self, model: &Model, tile: u32, has_blocks: bool) {
        let (texture, nth) = model.container.texture_of(tile - model.tiles().start);
        let (info, first) = (model.container.textures()[texture as usize], model.container.first_tile(texture));
        let upwards = std::iter::successors(Some(nth), |&nth| info.tile_above(nth));
        upwards.zip(1..).all(|(nth, rank)| self.raise(model, first + nth, rank, has_blocks));
    }

    /// False if the tile, which is numbered within its model, had that rank already.
    fn raise(&mut self, model: &Model, own: u32, rank: u8, has_blocks: bool) -> bool {
        let tile = model.tiles().start + own;
        let before = self.ranks[tile as usize];
        if before == 0 {
            let is_blocks = has_blocks && model.container.is_compressible(own);
            self.tiles.push(Wanted { tile, model: model.id, format: TexelFormat::ALL[usize::from(is_blocks)] });
        }
        self.ranks[tile as usize] = before.max(rank);
        before < rank
    }
}
