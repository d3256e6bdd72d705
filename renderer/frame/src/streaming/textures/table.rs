//! What the shaders know of each texture, and of where each tile is.

use std::collections::BTreeSet;

use vgeo_gpu::{GpuError, Graph};
use vgeo_shaders::glsl::Array;
use vgeo_shaders::layout::Texture;

use crate::scene::materials::NORMAL_MAP;
use crate::scene::models::Models;
use crate::scene::store::Store;

/// A normal map that bends nothing.
const FLAT: [u8; 4] = [128, 128, 255, 255];

#[derive(Default)]
pub(crate) struct Table {
    pub textures: Store,
    pub slots: Store,
    /// The host's copy of `slots`.
    entries: Vec<u32>,
    changed: Vec<u32>,
}

impl Table {
    pub(super) fn describe(&mut self, graph: &mut Graph, models: &Models) -> Result<(), GpuError> {
        self.entries.resize(models.tile_count() as usize, 0);
        for model in models.textured() {
            let maps = model.container.materials().iter().filter_map(|material| material.textures[NORMAL_MAP]);
            let normal_maps: BTreeSet<_> = maps.map(|map| map.texture).collect();
            let described = (0..).zip(model.container.textures()).map(|(texture, info)| {
                let first = model.tiles().start + model.container.first_tile(texture);
                let neutral = if normal_maps.contains(&texture) { FLAT } else { [u8::MAX; 4] };
                Texture {
                    mean: u32::from_le_bytes(model.container.mean_texel(texture).unwrap_or(neutral)),
                    first_tiles: Array(std::array::from_fn(|mip| first + info.tiles(mip as u32).start)),
                }
            });
            let (first, described): (_, Vec<_>) = (model.first_texture() as usize, described.collect());
            self.textures.reserve::<Texture>(graph, "the texture table", first + described.len())?;
            self.textures.write(graph, first, &described)?;
            self.slots.reserve::<u32>(graph, "the texture table", self.entries.len())?;
        }
        Ok(())
    }

    pub(super) fn empty(&mut self, graph: &mut Graph) {
        self.entries.fill(0);
        self.slots.get().into_iter().for_each(|slots| graph.fill(slots, 0));
    }

    pub(super) fn has(&self, tile: u32) -> bool {
        self.entries[tile as usize] != 0
    }

    pub(super) fn set(&mut self, tile: u32, entry: u32) {
        self.entries[tile as usize] = entry;
        self.changed.push(tile);
    }

    /// In ascending order, so that they share one barrier.
    pub(super) fn upload_changes(&mut self, graph: &mut Graph) -> Result<(), GpuError> {
        self.changed.sort_unstable();
        for run in self.changed.chunk_by(|one, next| next - one <= 64) {
            self.slots.write(graph, run[0] as usize, &self.entries[run[0] as usize..=run[run.len() - 1] as usize])?;
        }
        self.changed.clear();
        Ok(())
    }
}
