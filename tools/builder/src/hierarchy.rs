//! Builds every mesh's DAG, a level at a time: group, simplify, cut into patches, and again until a root is left.

use std::io;

use rayon::prelude::*;
use vgeo_container::{MAX_CLUSTER_TRIANGLES, Stuck};

use crate::error::{Fault, Result};
use crate::group::{Fate, Job, process};
use crate::layers::Recesses;
use crate::leaves::Drawn;
use crate::pages::{Assembler, GroupId, Lod, MAX_GROUP_BYTES};
use crate::partition::{page_bytes, partition};
use crate::patch::StoredPatch;
use crate::pipeline::Context;
use crate::progress::SIMPLIFYING;
use crate::source::grid::Grid;

/// The patches to aim for in a group. Fewer lock too much of it, and more make the cut coarse-grained.
const GROUP_PATCHES: usize = 12;
/// Groups for each thread between two hand-overs to the assembler, which takes them in order.
const GROUPS_AT_ONCE: usize = 96;
/// After so many levels in a row that hardly shrink, a build fails rather than going on for ever.
const MOST_STALLS: u32 = 32;
/// The most stuck groups that a container lists.
const STUCK_LISTED: usize = 1000;

/// The group that a patch was simplified from.
#[derive(Clone, Copy)]
pub(crate) struct Child {
    pub group: GroupId,
    pub lod: Lod,
}

/// A patch that is in no group yet.
pub(crate) struct Waiting {
    pub patch: StoredPatch,
    pub child: Option<Child>,
}

/// The coarsest level so far of one mesh.
pub(crate) struct Front {
    grid: Grid,
    recesses: Recesses,
    patches: Vec<Waiting>,
    /// How many of its levels in a row have hardly shrunk.
    stalls: u32,
}

impl Front {
    pub fn of_leaves(Drawn { grid, patches, .. }: Drawn, recesses: Recesses) -> Self {
        let patches = patches.into_iter().map(|patch| Waiting { patch, child: None }).collect();
        Self { grid, recesses, patches, stalls: 0 }
    }

    pub fn triangles(&self) -> u64 {
        self.patches.iter().map(|waiting| u64::from(waiting.patch.triangles)).sum()
    }

    fn is_root(&self) -> io::Result<bool> {
        if page_bytes(&self.patches) > MAX_GROUP_BYTES {
            return Ok(false);
        }
        let mut materials = Vec::new();
        for waiting in &self.patches {
            materials.extend(waiting.patch.load()?.materials());
        }
        materials.sort_unstable();
        Ok(materials.chunk_by(|a, b| a == b).all(|same| same.len() <= MAX_CLUSTER_TRIANGLES))
    }

    /// Takes all its patches, as groups.
    fn jobs(&mut self, mesh: usize, level: u16) -> io::Result<Vec<Job>> {
        if self.patches.is_empty() {
            return Ok(Vec::new());
        }
        let (fate, groups) = if self.is_root()? {
            (Fate::Root, vec![std::mem::take(&mut self.patches)])
        } else {
            // Larger groups lock less.
            let size = GROUP_PATCHES << self.stalls.min(2);
            let fate = if self.stalls >= 4 { Fate::Tear } else { Fate::Simplify };
            (fate, partition(std::mem::take(&mut self.patches), size, level)?)
        };
        let seeds = (u64::from(level) + 1) << 32..;
        Ok(groups
            .into_iter()
            .zip(seeds)
            .map(|(patches, seed)| Job { mesh, grid: self.grid, recesses: self.recesses, fate, patches, seed })
            .collect())
    }
}

/// Hands every group of every mesh to the assembler, in an order that the number of threads does not change.
pub(crate) fn build(context: &Context, mut fronts: Vec<Front>, assembler: &mut Assembler) -> Result<Vec<Stuck>> {
    let work = 2 * fronts.iter().map(Front::triangles).sum::<u64>();
    let (mut done, mut stuck) = (0, Vec::new());
    for level in 0.. {
        let before: Vec<u64> = fronts.iter().map(Front::triangles).collect();
        let jobs = fronts.par_iter_mut().enumerate().map(|(mesh, front)| front.jobs(mesh, level));
        let mut jobs = jobs.collect::<io::Result<Vec<_>>>()?.into_iter().flatten().peekable();
        if jobs.peek().is_none() {
            break;
        }
        while jobs.peek().is_some() {
            context.reporter.report(SIMPLIFYING, done as f32 / work as f32)?;
            let batch: Vec<Job> = jobs.by_ref().take(GROUPS_AT_ONCE * rayon::current_num_threads()).collect();
            let outcomes = batch.into_par_iter().with_max_len(1).map(|job| Ok((job.mesh, process(context, job)?)));
            for (mesh, outcome) in outcomes.collect::<io::Result<Vec<_>>>()? {
                let (lod, triangles) = (outcome.lod, outcome.triangles);
                let child = Some(Child { group: assembler.add_group(mesh as u32, level, lod, outcome.clusters)?, lod });
                fronts[mesh].patches.extend(outcome.parents.into_iter().map(|patch| Waiting { patch, child }));
                if let Some(reason) = outcome.stuck.filter(|_| stuck.len() < STUCK_LISTED) {
                    stuck.push(Stuck { mesh: mesh as u32, level, sphere: lod.sphere, triangles, reason });
                }
                done += u64::from(triangles);
            }
        }
        for (front, before) in fronts.iter_mut().zip(before) {
            front.stalls = match 100 * front.triangles() / before.max(1) {
                ..=54 => 0,
                55..=89 => front.stalls.clamp(1, 2),
                _ => front.stalls + 1,
            };
            if front.stalls > MOST_STALLS {
                return Err(Fault::Unbuildable(format!("a mesh does not simplify below {before} triangles")));
            }
        }
    }
    Ok(stuck)
}
