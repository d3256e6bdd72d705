//! The spatial hash: instances filed by cell, in blocks that one workgroup culls.

use glam::{DVec3, Mat3};
use rustc_hash::FxHashMap;
use vgeo_container::Aabb;

use super::bounds::{corners, round_outward};
use super::changes::Marks;
use super::sizes::{Sizes, diagonal, exponent};
use super::{Changes, ModelId, Object, ObjectId, Rules, Shown};

/// The most instances in a [`Block`].
pub const BLOCK_INSTANCES: usize = 64;
/// No cell is more than 2^this times as wide as an instance in it, which leaves the instance 12 bits of an f32.
const MAX_SPREAD: i32 = 12;
/// Cells grow while they hold fewer instances than this on average...
const SPARSE: usize = 6;
/// ...and shrink while they hold more than this. One step changes the average eightfold at most, so it cannot swing.
const CROWDED: usize = 256;
/// So few cells cost nothing, however empty they are.
const FEW_CELLS: usize = 64;

/// One mesh, placed once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// What it is part of.
    pub object: ObjectId,
    /// The container that holds its mesh.
    pub model: ModelId,
    /// The mesh's index there.
    pub mesh: u32,
    /// The index there of the placement that it comes from; for part of a terrain, its place among the object's instances.
    pub placement: u32,
    /// What it draws of that placement.
    pub shown: Shown,
    /// What it is of a terrain, if its object is one.
    pub in_terrain: Option<crate::TerrainPart>,
    /// Turns and scales the mesh's decoded positions into the world's axes.
    pub linear: Mat3,
    /// Where the mesh's origin lies.
    pub position: DVec3,
    /// The most that `linear` lengthens any vector, rounded up.
    #[doc(hidden)]
    pub scale: f32,
    /// Along the world's axes, relative to its block's origin, and rounded outward.
    #[doc(hidden)]
    pub bounds: Aabb,
    /// The block that lists it.
    #[doc(hidden)]
    pub block: u32,
    /// Its bounds relative to `position`, from which `bounds` is rebased with no loss building up.
    pub(super) reach: Aabb,
}

/// A cube of the lattice whose edge is 2^`exponent`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct CellKey {
    /// The bits of its centre's coordinates, which need more range than an integer gives.
    centre: [u64; 3],
    exponent: i32,
}

/// Up to [`BLOCK_INSTANCES`] instances of one cell. A freed block has no members.
#[derive(Clone, Debug)]
pub struct Block {
    /// The centre of its cell.
    pub origin: DVec3,
    /// Round its members' bounds, relative to `origin`.
    pub bounds: Aabb,
    /// The OR of its members' categories.
    pub mask: u32,
    /// It is never culled as a whole: it is oversized, or a member is always visible or has culling off.
    pub always: bool,
    /// Its members are wider than a cell.
    pub oversized: bool,
    key: CellKey,
    members: [u32; BLOCK_INSTANCES],
    count: usize,
}

impl Block {
    const FREE: Self = Self {
        origin: DVec3::ZERO,
        bounds: Aabb { min: [0.0; 3], max: [0.0; 3] },
        mask: 0,
        always: false,
        oversized: false,
        key: CellKey { centre: [0; 3], exponent: 0 },
        members: [0; BLOCK_INSTANCES],
        count: 0,
    };

    /// Indices into [`World::instances`](super::World::instances).
    pub fn members(&self) -> &[u32] {
        &self.members[..self.count]
    }

    /// The edge of its cell. Each member's centre lies in that cell, and its bounds may reach outside.
    pub fn cell_size(&self) -> f64 {
        power_of_two(self.key.exponent)
    }
}

#[derive(Default)]
struct Cell {
    blocks: u32,
    with_room: Vec<u32>,
}

/// Every instance and block. After any change, [`Self::refit`] makes the blocks true again.
#[derive(Default)]
pub(super) struct Cells {
    instances: Vec<Option<Instance>>,
    blocks: Vec<Block>,
    sizes: Sizes,
    changed_instances: Marks,
    changed_blocks: Marks,
    cells: FxHashMap<CellKey, Cell>,
    /// Cells that are not oversized, and the instances in them.
    ordinary: [usize; 2],
    free_instances: Vec<u32>,
    free_blocks: Vec<u32>,
    stale_blocks: Marks,
    exponent: i32,
    /// Changes left before the cell size is looked at again, so that refiling costs a constant for each change.
    credit: usize,
    topology_version: u64,
}

impl Cells {
    pub(super) fn count(&self) -> usize {
        self.instances.len() - self.free_instances.len()
    }

    pub(super) fn instances(&self) -> &[Option<Instance>] {
        &self.instances
    }

    /// The instance at an index that is known to be live.
    pub(super) fn live(&self, index: u32) -> Instance {
        self.instances[index as usize].expect("objects list only live instances")
    }

    pub(super) fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub(super) fn topology_version(&self) -> u64 {
        self.topology_version
    }

    pub(super) fn typical_size(&self) -> f32 {
        self.sizes.typical()
    }

    pub(super) fn cell_size(&self) -> f64 {
        power_of_two(self.exponent)
    }

    pub(super) fn insert(&mut self, instance: Instance) -> u32 {
        let index: u32 = self.free_instances.pop().unwrap_or_else(|| {
            self.instances.push(None);
            self.instances.len() as u32 - 1
        });
        self.sizes.add(diagonal(&instance.reach));
        self.file(index, instance);
        self.spend();
        self.topology_version += 1;
        index
    }

    /// Changes an instance, which keeps its block while its centre stays in the same cell.
    pub(super) fn update(&mut self, index: u32, instance: Instance) {
        let old = self.live(index);
        self.topology_version += u64::from(old.model != instance.model);
        self.sizes.remove(diagonal(&old.reach));
        self.sizes.add(diagonal(&instance.reach));
        if self.blocks[old.block as usize].key == self.key(&instance) {
            self.store(index, instance, old.block);
            self.stale_blocks.mark(old.block);
        } else {
            self.unfile(index, old.block);
            self.file(index, instance);
        }
        self.spend();
    }

    pub(super) fn remove(&mut self, index: u32) {
        let old: Instance = self.instances[index as usize].take().expect("objects list only live instances");
        self.sizes.remove(diagonal(&old.reach));
        self.unfile(index, old.block);
        self.free_instances.push(index);
        self.changed_instances.mark(index);
        self.credit = self.credit.min(self.count());
        self.topology_version += 1;
    }

    /// Removes all but the first `count` of an object's instances.
    pub(super) fn truncate(&mut self, listed: &mut Vec<u32>, count: usize) {
        listed.drain(count.min(listed.len())..).rev().for_each(|index| self.remove(index));
    }

    /// Gives each copy of a grid the instances of `one_copy`, under the indices that are `listed` as far as they go.
    pub(super) fn fill_grid(&mut self, listed: &mut Vec<u32>, object: &Object, one_copy: &[Instance]) {
        let wanted = object.copies() as usize * one_copy.len();
        self.truncate(listed, wanted);
        if wanted == 0 {
            return;
        }
        listed.reserve_exact(wanted - listed.len());
        let copy =
            |offset: DVec3| one_copy.iter().map(move |part| Instance { position: part.position + offset, ..*part });
        object.steps().map(|step| object.grid.offset(step)).flat_map(copy).enumerate().for_each(|(nth, instance)| {
            match listed.get(nth) {
                Some(&index) => self.update(index, instance),
                None => listed.push(self.insert(instance)),
            }
        });
    }

    /// Gives part of a terrain another place among its object's instances, of which the GPU knows nothing.
    pub(super) fn renumber(&mut self, index: u32, placement: u32) {
        self.instances[index as usize] = Some(Instance { placement, ..self.live(index) });
    }

    pub(super) fn take_changes(&mut self, into: &mut Changes) {
        self.changed_instances.take(&mut into.instances);
        self.changed_blocks.take(&mut into.blocks);
    }

    /// Notes that the rules of an instance's object changed.
    pub(super) fn touch(&mut self, index: u32) {
        self.stale_blocks.mark(self.live(index).block);
    }

    /// Gives each block that changed its bounds, mask and flag.
    pub(super) fn refit(&mut self, rules: &[Rules]) {
        while let Some(index) = self.stale_blocks.pop() {
            let block: &mut Block = &mut self.blocks[index as usize];
            self.changed_blocks.mark(index);
            if block.count == 0 {
                continue;
            }
            let (mut bounds, mut mask, mut always) = (Aabb::EMPTY, 0, block.oversized);
            for instance in block.members().iter().flat_map(|&member| &self.instances[member as usize]) {
                let rules: &Rules = &rules[instance.object.index()];
                bounds = bounds.union(&instance.bounds);
                mask |= rules.category;
                always |= rules.escapes_culling();
            }
            (block.bounds, block.mask, block.always) = (bounds, mask, always);
        }
    }

    fn key(&self, instance: &Instance) -> CellKey {
        let own: i32 = exponent(diagonal(&instance.reach));
        // The oversized are filed by a coarser lattice only to give their f32 bounds an origin nearby.
        let exponent: i32 = if own > self.exponent { own + 4 } else { self.exponent.min(own + MAX_SPREAD) };
        let [min, max] = corners(&instance.reach);
        let centre: DVec3 = instance.position + (min + max) / 2.0;
        // Adding zero makes -0 and 0 one key.
        let centre: DVec3 = (centre * power_of_two(-exponent)).round() * power_of_two(exponent) + 0.0;
        CellKey { centre: centre.to_array().map(f64::to_bits), exponent }
    }

    fn file(&mut self, index: u32, instance: Instance) {
        let key: CellKey = self.key(&instance);
        let oversized: bool = key.exponent > self.exponent;
        let cell: &mut Cell = self.cells.entry(key).or_default();
        if !oversized {
            self.ordinary = [self.ordinary[0] + usize::from(cell.blocks == 0), self.ordinary[1] + 1];
        }
        let place: u32 = cell.with_room.last().copied().unwrap_or_else(|| {
            let place: u32 = self.free_blocks.pop().unwrap_or_else(|| {
                self.blocks.push(Block::FREE);
                self.blocks.len() as u32 - 1
            });
            let origin: DVec3 = DVec3::from_array(key.centre.map(f64::from_bits));
            self.blocks[place as usize] = Block { origin, oversized, key, ..Block::FREE };
            cell.blocks += 1;
            cell.with_room.push(place);
            place
        });
        let block: &mut Block = &mut self.blocks[place as usize];
        block.members[block.count] = index;
        block.count += 1;
        if block.count == BLOCK_INSTANCES {
            cell.with_room.pop();
        }
        self.stale_blocks.mark(place);
        self.store(index, instance, place);
    }

    fn store(&mut self, index: u32, instance: Instance, block: u32) {
        let offset: DVec3 = instance.position - self.blocks[block as usize].origin;
        let bounds: Aabb = round_outward(corners(&instance.reach).map(|corner| corner + offset));
        self.instances[index as usize] = Some(Instance { bounds, block, ..instance });
        self.changed_instances.mark(index);
    }

    fn unfile(&mut self, index: u32, place: u32) {
        let block: &mut Block = &mut self.blocks[place as usize];
        let cell: &mut Cell = self.cells.get_mut(&block.key).expect("a block with members has a cell");
        let at: usize = block.members().iter().position(|&member| member == index).expect("its block lists it");
        if block.count == BLOCK_INSTANCES {
            cell.with_room.push(place);
        }
        block.count -= 1;
        block.members[at] = block.members[block.count];
        let (key, oversized) = (block.key, block.oversized);
        if block.count == 0 {
            *block = Block::FREE;
            cell.with_room.retain(|&other| other != place);
            cell.blocks -= 1;
            self.free_blocks.push(place);
        }
        if !oversized {
            self.ordinary = [self.ordinary[0] - usize::from(cell.blocks == 0), self.ordinary[1] - 1];
        }
        if cell.blocks == 0 {
            self.cells.remove(&key);
        }
        self.stale_blocks.mark(place);
    }

    /// Counts one change, and now and then fits the cell size to the instances' size and spacing.
    fn spend(&mut self) {
        if self.credit > 0 {
            self.credit -= 1;
            return;
        }
        self.credit = self.count() / 2;
        let typical: i32 = exponent(self.sizes.typical());
        let (least, most) = (typical + 1, typical + MAX_SPREAD);
        // The band is wider than a step, so that an instance that grows and shrinks as it turns refiles nothing.
        if self.exponent < least || self.exponent > most + 1 || self.count() == 1 && self.exponent > least + 2 {
            self.refile(least + 1);
        }
        while self.exponent < most && self.ordinary[0] > FEW_CELLS && self.ordinary[1] < SPARSE * self.ordinary[0] {
            self.refile(self.exponent + 1);
        }
        while self.exponent > least + 1 && self.ordinary[1] > CROWDED * self.ordinary[0] {
            self.refile(self.exponent - 1);
        }
    }

    fn refile(&mut self, exponent: i32) {
        (self.exponent, self.ordinary) = (exponent, [0; 2]);
        self.cells.clear();
        self.blocks.fill(Block::FREE);
        self.free_blocks = (0..self.blocks.len() as u32).rev().collect();
        self.free_blocks.iter().for_each(|&block| self.stale_blocks.mark(block));
        for index in 0..self.instances.len() {
            if let Some(instance) = self.instances[index] {
                self.file(index as u32, instance);
            }
        }
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
