//! The fronts of each level in a journal. A level's log has its patches, and ends with the state of each mesh.
//!
//! The patches are read from there by the next level, so they take no memory, and nothing is written twice.

use std::io;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::{Front, Root};
use crate::error::Result;
use crate::journal::Journal;
use crate::layers::Recesses;
use crate::log::Log;
use crate::pages::{Assembler, GroupId};
use crate::patch::{PatchEntry, StoredPatch};
use crate::source::grid::Grid;
use crate::store::{put_array, take_array};
use crate::surface::NONE;

const NAME: &str = "front-";
/// Leaves in one record.
const LEAVES_AT_ONCE: usize = 256;

/// A record starts with a mesh and its patches' child group, or with [`NONE`] and how many groups there are.
type Head = [u32; 2];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SavedFront {
    origin: DVec3,
    step: f64,
    recesses: Recesses,
    usual_bits: u32,
    stalls: u16,
    is_coarsened: u16,
}

pub(crate) struct FrontLog<'a> {
    journal: &'a Journal,
    level: u16,
    log: Log,
}

impl<'a> FrontLog<'a> {
    pub fn open(journal: &'a Journal, level: u16) -> io::Result<Self> {
        Ok(Self { journal, level, log: journal.log(&format!("{NAME}{level}"))? })
    }

    /// Moves patches that have one child group into the log.
    pub fn keep(&mut self, mesh: usize, patches: &mut [StoredPatch]) -> io::Result<()> {
        let (child, mut record) = (patches.first().and_then(|patch| patch.child), Vec::new());
        put_array::<Head>(&mut record, &[[mesh as u32, child.map_or(NONE, |child| child.0)]]);
        put_array(&mut record, &patches.iter().map(StoredPatch::entry).collect::<Vec<_>>());
        let mut at = record.len() as u64;
        patches.iter().try_for_each(|patch| patch.blob.read().map(|bytes| record.extend_from_slice(&bytes)))?;
        at += self.log.append(&record)?;
        for patch in patches {
            patch.blob = self.log.blob(at, patch.blob.len());
            at += patch.blob.len() as u64;
        }
        Ok(())
    }

    /// Says that the level is whole, after which that below is not needed.
    pub fn close(mut self, fronts: &[Front], assembler: &Assembler) -> io::Result<()> {
        let saved = |&Front { grid, recesses, stalls, .. }: &Front| SavedFront {
            origin: grid.origin,
            step: grid.step,
            recesses,
            usual_bits: grid.usual_bits,
            stalls: stalls as u16,
            is_coarsened: grid.coarsened.into(),
        };
        let mut record = Vec::new();
        put_array::<Head>(&mut record, &[[NONE, assembler.group_count()]]);
        put_array(&mut record, &fronts.iter().map(saved).collect::<Vec<_>>());
        self.log.append(&record)?;
        self.level.checked_sub(1).inspect(|below| self.journal.discard(&format!("{NAME}{below}")));
        Ok(())
    }

    /// The patches of a record that starts here, whose head has been taken off.
    fn patches(&self, (start, length): (u64, usize), child: u32, mut rest: &[u8]) -> Vec<StoredPatch> {
        let entries = take_array::<PatchEntry>(&mut rest);
        let mut at = start + (length - rest.len()) as u64;
        let patch = |entry: PatchEntry| {
            at += u64::from(entry.bytes);
            let blob = self.log.blob(at - u64::from(entry.bytes), entry.bytes as usize);
            StoredPatch::of_entry(entry, blob, (child != NONE).then_some(GroupId(child)))
        };
        entries.into_iter().map(patch).collect()
    }

    /// Takes up the next group of the level below, if an earlier build finished it, and gives its mesh and parents.
    pub fn replay(&mut self, assembler: &mut Assembler) -> Result<Option<(usize, Vec<StoredPatch>)>> {
        let Some((start, record)) = self.log.next()? else { return Ok(None) };
        let rest = &mut &record[..];
        let [mesh, child] = take_array::<Head>(rest)[0];
        if mesh == NONE || !assembler.replay()? {
            self.log.unread(start);
            return Ok(None);
        }
        Ok(Some((mesh as usize, self.patches((start, record.len()), child, rest))))
    }

    /// The level's fronts and how many groups lie below them, if it is whole.
    fn read(mut self) -> io::Result<Option<(Vec<Front>, u32)>> {
        let mut patches: Vec<Vec<StoredPatch>> = Vec::new();
        while let Some((start, record)) = self.log.next()? {
            let rest = &mut &record[..];
            let [mesh, number] = take_array::<Head>(rest)[0];
            if mesh != NONE {
                patches.resize_with(patches.len().max(mesh as usize + 1), Vec::new);
                patches[mesh as usize].extend(self.patches((start, record.len()), number, rest));
                continue;
            }
            let mut patches = patches.into_iter();
            let front = |saved: SavedFront| {
                let mut grid = Grid::of_steps(saved.origin, saved.step, saved.usual_bits);
                grid.coarsened = saved.is_coarsened != 0;
                let mut front = Front::new(grid, saved.recesses, Root::Usual, patches.next().unwrap_or_default());
                front.stalls = saved.stalls.into();
                front
            };
            return Ok(Some((take_array(rest).into_iter().map(front).collect(), number)));
        }
        Ok(None)
    }
}

/// Starts a journal's levels afresh with the leaves. `is_drawn` says which of the plan's meshes have a front.
pub(crate) fn save_leaves(
    journal: &Journal,
    fronts: &mut [Front],
    is_drawn: &[u8],
    assembler: &Assembler,
) -> io::Result<()> {
    journal.names().filter(|name| name.starts_with(NAME)).for_each(|name| journal.discard(&name));
    journal.log("meshes")?.append(is_drawn)?;
    let mut log = FrontLog::open(journal, 0)?;
    for (mesh, front) in fronts.iter_mut().enumerate() {
        front.patches.chunks_mut(LEAVES_AT_ONCE).try_for_each(|some| log.keep(mesh, some))?;
    }
    log.close(fronts, assembler)
}

/// The highest level that an earlier build finished.
pub(crate) struct Resumed {
    pub level: u16,
    pub fronts: Vec<Front>,
    pub is_drawn: Vec<u8>,
}

/// Finds it, and gives the assembler all groups below it.
pub(crate) fn resume(journal: &Journal, assembler: &mut Assembler) -> Result<Option<Resumed>> {
    let Some((_, is_drawn)) = journal.log("meshes")?.next()? else { return Ok(None) };
    let mut levels: Vec<u16> = journal.names().filter_map(|name| name.strip_prefix(NAME)?.parse().ok()).collect();
    levels.sort_unstable();
    for level in levels.into_iter().rev() {
        if let Some((fronts, groups)) = FrontLog::open(journal, level)?.read()? {
            while assembler.group_count() < groups && assembler.replay()? {}
            if assembler.group_count() == groups {
                return Ok(Some(Resumed { level, fronts, is_drawn }));
            }
            assembler.forget_groups();
        }
    }
    Ok(None)
}
