//! Version 1 stores each mip whole. Its tiles are cut as they are asked for.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::Tile;
use crate::codec::decode_texels;
use crate::reader::check_hash;
use crate::{Cause, Container, Defect};

/// Of decoded mips that a container keeps for their other tiles, beside the last one.
const KEPT_BYTES: usize = 128 << 20;

/// Each with its place in the index, the oldest first.
#[derive(Default)]
pub(crate) struct DecodedMips(Mutex<VecDeque<(usize, Arc<Vec<u8>>)>>);

impl Container {
    /// The entries in the index of the mips that a tile is cut from.
    pub(crate) fn mips_of(&self, tile: u32) -> Range<usize> {
        let (texture, nth) = self.texture_of(tile);
        let (info, first) = (self.textures()[texture as usize], self.first_mips[texture as usize]);
        let finest = info.place_of(nth).0;
        first + finest as usize..first + if nth == 0 { info.mips } else { finest + 1 } as usize
    }

    pub(super) fn holds_mips_of(&self, tile: u32) -> bool {
        !self.is_excerpt || self.index.mips[self.mips_of(tile)].iter().all(|mip| !self.left_out(mip.hash))
    }

    pub(super) fn cut_from_mips(&self, tile: u32) -> Result<Tile, Cause> {
        let (texture, nth) = self.texture_of(tile);
        let info = self.textures()[texture as usize];
        let finest = info.place_of(nth).0;
        let mips = (finest..).zip(self.mips_of(tile)).map(|(mip, entry)| self.decoded_mip(entry, texture, mip));
        let mips: Vec<_> = mips.collect::<Result<_, _>>()?;
        Ok(info.cut_tile(nth, |mip, y| {
            let width = info.mip_size(mip)[0] as usize;
            &mips[(mip - finest) as usize].as_chunks().0[y as usize * width..][..width]
        }))
    }

    /// The lock is held throughout, so that no two threads decode the same mip.
    fn decoded_mip(&self, at: usize, texture: u32, mip: u32) -> Result<Arc<Vec<u8>>, Cause> {
        let mut kept = self.decoded_mips.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, texels)) = kept.iter().find(|(known, _)| *known == at) {
            return Ok(texels.clone());
        }
        while kept.len() > 256 || kept.iter().map(|(_, texels)| texels.len()).sum::<usize>() > KEPT_BYTES {
            kept.pop_front();
        }
        let (entry, bytes) = (&self.index.mips[at], self.textures()[texture as usize].mip_bytes(mip) as usize);
        let frame = self.fetch(entry.offset, entry.fetch_size)?;
        let named =
            |defect: Defect| Defect { detail: format!("mip {mip} of texture {texture}: {}", defect.detail), ..defect };
        let texels = check_hash(&frame, entry.hash).and_then(|()| decode_texels(&frame, bytes)).map_err(named)?;
        let texels = Arc::new(texels.into_owned());
        kept.push_back((at, texels.clone()));
        Ok(texels)
    }
}
