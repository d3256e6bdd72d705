//! Tiles that stay containers of their own. Each keeps every point of its seams at every level, so any two levels meet.

use std::path::Path;

use glam::DAffine3;
use vgeo_container::Container;
use xxhash_rust::xxh3::Xxh3;

use super::layout::Layout;
use super::sets::{Meeting, Member, Set, sets};
use crate::bounds::Bounds;
use crate::error::BuildError;
use crate::progress::{Reporter, Watcher};
use crate::seams::neighbours;
use crate::topology::Sets;
use crate::{BuildOptions, Built};

/// Two boxes whose corners differ by less than this share of their diagonal are of two versions of one thing.
const SAME_BOX: f64 = 0.02;
/// With more near one tile, they lie in a heap and not side by side.
const MOST_NEIGHBOURS: usize = 64;

/// A container in a scene.
#[derive(Clone, Copy)]
pub struct Tile<'a> {
    /// What messages call it.
    pub name: &'a str,
    /// What it shows.
    pub container: &'a Container,
    /// Where the scene puts it.
    pub world_from_model: DAffine3,
}

/// Sets of two or more tiles whose boxes touch or overlap, each ascending.
pub fn adjoining(tiles: &[Tile]) -> Vec<Vec<usize>> {
    let boxes = tiles.iter().map(|tile| Bounds::of(tile.container.summary().bounds).placed(&tile.world_from_model));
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
    sets.into_members().into_iter().filter(|set| set.len() > 1).collect()
}

/// The seams of some tiles.
pub(crate) struct Sewing<'a> {
    tiles: &'a [Tile<'a>],
    meeting: Meeting<'a>,
    /// For each tile, its meshes that have a seam, as a set and a member of that.
    members: Vec<Vec<(usize, usize)>>,
}

impl<'a> Sewing<'a> {
    pub fn new(tiles: &'a [Tile<'a>], watcher: Watcher) -> Result<Self, BuildError> {
        let (reporter, mut members) = (Reporter::new(watcher), vec![Vec::new(); tiles.len()]);
        let meeting = sets(tiles, &reporter).map_err(|fault| fault.named(tiles[0].name, Path::new(""), &reporter))?;
        for (index, set) in meeting.sets.iter().enumerate() {
            for (nth, member) in set.members.iter().enumerate().filter(|(_, member)| !member.seam.is_empty()) {
                members[member.input].push((index, nth));
            }
        }
        Ok(Self { tiles, meeting, members })
    }

    /// A tile's meshes that have a seam.
    fn members(&self, tile: usize) -> impl Iterator<Item = (&Set<'a>, &Member<'a>)> {
        self.members[tile].iter().map(|&(set, nth)| (&self.meeting.sets[set], &self.meeting.sets[set].members[nth]))
    }

    /// Whether a tile has a border that stays open.
    pub fn is_apart(&self, tile: usize) -> bool {
        self.meeting.apart.contains(&tile)
    }

    /// Equal for two tiles only if [`Self::write`] makes the same of them. Nothing if it has no seam.
    pub fn key(&self, tile: usize) -> Option<u64> {
        let mut hasher = Xxh3::new();
        hasher.update(&self.tiles[tile].container.content_hash().to_le_bytes());
        for (Set { grid, .. }, Member { pose, placement, seam, .. }) in self.members(tile) {
            let mut seam: Vec<_> = seam.iter().map(|(&spot, shared)| (spot, shared.position)).collect();
            seam.sort_unstable();
            hasher.update(format!("{:?}", (grid.origin, grid.step, grid.usual_bits, pose, placement, seam)).as_bytes());
        }
        (!self.members[tile].is_empty()).then(|| hasher.digest())
    }

    pub fn write(&self, tile: usize, output: &Path, watcher: Watcher) -> Result<Built, BuildError> {
        let (Tile { name, container, .. }, reporter) = (self.tiles[tile], Reporter::new(watcher));
        let layout = Layout::sewn(container, &Vec::from_iter(self.members(tile)));
        let written = super::write(layout, output, &BuildOptions::default(), &reporter);
        written.map_err(|fault| fault.named(name, output, &reporter))
    }
}
