//! Tiles that stay containers of their own. Each keeps every point of its seams at every level, so any two levels meet.

use std::collections::BTreeMap;
use std::path::Path;

use glam::DVec3;
use vgeo_container::Container;
use xxhash_rust::xxh3::Xxh3;

use super::layout::Layout;
use super::sets::{Set, sets};
use crate::error::BuildError;
use crate::progress::{Reporter, Watcher};
use crate::seams::neighbours;
use crate::source::survey::Bounds;
use crate::topology::Sets;
use crate::{BuildOptions, Built};

/// Two boxes whose corners differ by less than this share of their diagonal are of two versions of one thing.
const SAME_BOX: f64 = 0.02;
/// With more near one tile, they lie in a heap and not side by side.
const MOST_NEIGHBOURS: usize = 64;

/// A container in a scene.
#[derive(Clone, Copy)]
pub struct Tile<'a> {
    /// What it shows.
    pub container: &'a Container,
    /// How far the scene moves it, along its own axes.
    pub shift: DVec3,
}

/// Sets of two or more tiles whose boxes touch or overlap, each ascending.
pub fn adjoining(tiles: &[Tile]) -> Vec<Vec<usize>> {
    let boxes = tiles.iter().map(|tile| Bounds::of(tile.container.summary().bounds.map(|corner| corner + tile.shift)));
    let boxes: Vec<_> = boxes.map(|bounds| bounds.widened(1e-4 * bounds.diagonal())).collect();
    let mut sets = Sets::new(tiles.len());
    for (tile, near) in neighbours(&boxes, MOST_NEIGHBOURS).into_iter().enumerate() {
        for other in near {
            let (one, two) = (boxes[tile], boxes[other]);
            if one.min.distance(two.min).max(one.max.distance(two.max)) > SAME_BOX * one.diagonal() {
                sets.join(tile as u32, other as u32);
            }
        }
    }
    let mut all = BTreeMap::<u32, Vec<usize>>::new();
    (0..tiles.len()).for_each(|tile| all.entry(sets.find(tile as u32)).or_default().push(tile));
    all.into_values().filter(|set| set.len() > 1).collect()
}

/// The seams of some tiles.
pub(crate) struct Sewing<'a> {
    tiles: &'a [Tile<'a>],
    sets: Vec<Set<'a>>,
    /// For each tile, its meshes that have a seam, as a set and a member of that.
    members: Vec<Vec<(usize, usize)>>,
}

impl<'a> Sewing<'a> {
    pub fn new(tiles: &'a [Tile<'a>], watcher: Watcher) -> Result<Self, BuildError> {
        let (reporter, mut members) = (Reporter::new(watcher), vec![Vec::new(); tiles.len()]);
        let sets =
            sets(tiles, &reporter).map_err(|fault| fault.named(tiles[0].container.name(), Path::new(""), &reporter))?;
        for (index, set) in sets.iter().enumerate() {
            for (nth, member) in set.members.iter().enumerate().filter(|(_, member)| !member.seam.is_empty()) {
                members[member.input].push((index, nth));
            }
        }
        Ok(Self { tiles, sets, members })
    }

    /// Equal for two tiles only if [`Self::write`] makes the same of them. Nothing if it has no seam.
    pub fn key(&self, tile: usize) -> Option<u64> {
        let (Tile { container, shift }, mut hasher) = (self.tiles[tile], Xxh3::new());
        hasher.update(&container.content_hash().to_le_bytes());
        for &(set, nth) in &self.members[tile] {
            let (Set { grid, .. }, member) = (&self.sets[set], &self.sets[set].members[nth]);
            let mut seam: Vec<_> = member.seam.iter().map(|(&spot, shared)| (spot, shared.position)).collect();
            seam.sort_unstable();
            hasher.update(
                format!("{:?}", (grid.origin, grid.step, grid.usual_bits, shift, member.placement, seam)).as_bytes(),
            );
        }
        (!self.members[tile].is_empty()).then(|| hasher.digest())
    }

    pub fn write(&self, tile: usize, output: &Path, watcher: Watcher) -> Result<Built, BuildError> {
        let members = self.members[tile].iter().map(|&(set, nth)| (&self.sets[set], &self.sets[set].members[nth]));
        let (layout, reporter) = (Layout::sewn(self.tiles[tile], &members.collect::<Vec<_>>()), Reporter::new(watcher));
        let written = super::write(layout, output, &BuildOptions::default(), &reporter);
        written.map_err(|fault| fault.named(self.tiles[tile].container.name(), output, &reporter))
    }
}
