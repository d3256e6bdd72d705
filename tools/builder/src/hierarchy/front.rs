//! The coarsest level so far of one mesh, and how it is grouped.

use std::io;

use vgeo_container::MAX_CLUSTER_TRIANGLES;

use crate::error::{Fault, Result};
use crate::group::{Fate, Job};
use crate::layers::Recesses;
use crate::pages::{Assembler, MAX_GROUP_BYTES};
use crate::partition::{page_bytes, partition_by_part};
use crate::patch::StoredPatch;
use crate::source::grid::Grid;

/// The patches to aim for in a group. Fewer lock too much of it, and more make the cut coarse-grained.
const GROUP_PATCHES: usize = 12;
/// After so many levels in a row that hardly shrink, a build fails rather than going on for ever.
const MOST_STALLS: u32 = 32;
/// Fewer triangles than this wait for coarser patches to join them, rather than being worn away by themselves.
const FEWEST_DUE: u64 = 512;

/// Where a mesh stops being simplified.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Root {
    /// At a cluster for each material.
    Usual,
    /// Where little is left but its seams with other containers, which stay locked in every level that a cut chooses.
    Sewn,
}

pub(crate) struct Front {
    pub grid: Grid,
    pub recesses: Recesses,
    pub root: Root,
    /// Those that are in no group yet. A patch is due one level above its child group.
    pub patches: Vec<StoredPatch>,
    /// How many of its levels in a row have hardly shrunk.
    pub stalls: u32,
    /// Its triangles before this level, if all of them were due.
    before: Option<u64>,
}

fn triangles(patches: &[StoredPatch]) -> u64 {
    patches.iter().map(|patch| u64::from(patch.triangles)).sum()
}

impl Front {
    pub fn new(grid: Grid, recesses: Recesses, root: Root, patches: Vec<StoredPatch>) -> Self {
        Self { grid, recesses, root, patches, stalls: 0, before: None }
    }

    pub fn triangles(&self) -> u64 {
        triangles(&self.patches)
    }

    fn is_root(&self) -> io::Result<bool> {
        if page_bytes(&self.patches) > MAX_GROUP_BYTES {
            return Ok(false);
        }
        if self.root == Root::Sewn && self.stalls > 0 {
            return Ok(true);
        }
        let mut materials = Vec::new();
        for patch in &self.patches {
            materials.extend(patch.load()?.materials());
        }
        materials.sort_unstable();
        Ok(materials.chunk_by(|a, b| a == b).all(|same| same.len() <= MAX_CLUSTER_TRIANGLES))
    }

    /// Takes the patches that are due at a level, as groups.
    pub fn jobs(&mut self, mesh: usize, level: u16, assembler: &Assembler) -> io::Result<Vec<Job>> {
        let is_early = |patch: &StoredPatch| patch.child.is_some_and(|child| assembler.level(child) >= level);
        let (all, early) = (self.triangles(), self.patches.iter().filter(|patch| is_early(patch)));
        let due = all - early.map(|patch| u64::from(patch.triangles)).sum::<u64>();
        self.before = (due == all).then_some(all);
        if due == 0 || due < all.min(FEWEST_DUE) {
            return Ok(Vec::new());
        }
        let (fate, groups) = if due == all && self.is_root()? {
            (Fate::Root, vec![std::mem::take(&mut self.patches)])
        } else {
            let early = self.patches.extract_if(.., |patch| is_early(patch)).collect();
            // Larger groups lock less.
            let size = GROUP_PATCHES << self.stalls.min(2);
            let fate = if self.stalls >= 4 { Fate::Tear } else { Fate::Simplify };
            (fate, partition_by_part(std::mem::replace(&mut self.patches, early), size, level)?)
        };
        let seeds = (u64::from(level) + 1) << 32..;
        Ok(groups.into_iter().zip(seeds).map(|(patches, seed)| Job { mesh, level, fate, patches, seed }).collect())
    }

    pub fn end_level(&mut self) -> Result<()> {
        let Some(before) = self.before else { return Ok(()) };
        self.stalls = match 100 * self.triangles() / before.max(1) {
            ..=54 => 0,
            55..=89 => self.stalls.clamp(1, 2),
            _ => self.stalls + 1,
        };
        if self.stalls > MOST_STALLS {
            return Err(Fault::Unbuildable(format!("a mesh does not simplify below {before} triangles")));
        }
        Ok(())
    }
}
