//! The impostors of the meshes that are repeated, and what a block needs to be drawn as one far cell.

mod bake;
mod mask;

use std::collections::HashMap;

use bytemuck::Zeroable;
use glam::Vec3;
use vgeo_gpu::{GpuError, Graph};
use vgeo_scene::{Instance, Rules, Shown, TerrainPart, World};
use vgeo_shaders::constants::SLABS;
use vgeo_shaders::layout::{Block, Impostor};

use crate::scene::models::{Model, Models};
use crate::scene::store::Store;

/// Instances from which a mesh gets an impostor. Fewer cost less to draw than it would to make.
const LEAST_USES: u32 = 32;
/// Each takes 115 KiB.
const MOST_IMPOSTORS: u32 = 512;

#[derive(Default)]
pub(crate) struct Impostors {
    pub table: Store,
    pub sprites: Store,
    /// The mesh of each instance that is counted in `uses`, and what it counts for.
    counted: Vec<(u32, u32)>,
    uses: Vec<u32>,
    /// By mesh; `None` if it cannot have one.
    made: HashMap<u32, Option<Impostor>>,
    free_texels: Vec<u32>,
    /// Impostors that `sprites` has had room for.
    room: u32,
    /// The most clusters that one has had for each of its mesh's roots.
    growth: u32,
}

impl Impostors {
    /// The entries that impostors may take in a visible list for each root cluster; 0 if there are none.
    pub fn entries_for_a_root(&self) -> u32 {
        if self.room as usize > self.free_texels.len() { self.growth } else { 0 }
    }

    pub fn remove_model(&mut self, graph: &mut Graph, model: &Model) -> Result<(), GpuError> {
        for mesh in model.first_mesh()..model.first_mesh() + model.container.meshes().len() as u32 {
            if let Some(Some(impostor)) = self.made.remove(&mesh) {
                self.free_texels.push(impostor.first_texel);
                self.table.write(graph, mesh as usize, &[Impostor::zeroed()])?;
            }
        }
        Ok(())
    }

    /// Counts the instances that changed, and makes the impostors that are now due. True if it made any.
    pub fn update(
        &mut self,
        graph: &mut Graph,
        (world, models): (&World, &Models),
        changed: &[u32],
    ) -> Result<bool, GpuError> {
        self.table.reserve::<Impostor>(graph, "impostors", models.mesh_count())?;
        self.uses.resize(models.mesh_count().max(1), 0);
        self.counted.resize(world.instances().len(), (0, 0));
        let instance = |index: u32| world.instances()[index as usize].as_ref();
        for &index in changed {
            // Scatter comes and goes with the view, and its impostor must not depend on what has been seen.
            let weight = |it: &Instance| {
                it.in_terrain.map_or((it.shown == Shown::Whole).into(), |part| {
                    if part == TerrainPart::Scatter { LEAST_USES } else { 0 }
                })
            };
            let now: (u32, u32) = instance(index).map_or((0, 0), |it| (models.mesh_of(it), weight(it)));
            let before: (u32, u32) = std::mem::replace(&mut self.counted[index as usize], now);
            self.uses[before.0 as usize] -= before.1;
            self.uses[now.0 as usize] += now.1;
        }
        let (mut has_made, mut last): (bool, Option<u32>) = (false, None);
        for instance in changed.iter().filter_map(|&index| instance(index)) {
            let mesh: u32 = models.mesh_of(instance);
            if last.replace(mesh) != last && self.uses[mesh as usize] >= LEAST_USES && !self.made.contains_key(&mesh) {
                let impostor: Option<Impostor> = self.make(graph, world, instance)?;
                self.table.write(graph, mesh as usize, &[impostor.unwrap_or(Impostor::zeroed())])?;
                self.made.insert(mesh, impostor);
                has_made |= impostor.is_some();
            }
        }
        Ok(has_made)
    }

    fn make(&mut self, graph: &mut Graph, world: &World, instance: &Instance) -> Result<Option<Impostor>, GpuError> {
        let has_room = self.room < MOST_IMPOSTORS || !self.free_texels.is_empty();
        let Some(container) = world.model(instance.model).filter(|_| has_room) else { return Ok(None) };
        let Some((impostor, texels)) = bake::bake(container, instance.mesh) else { return Ok(None) };
        let roots = container.meshes()[instance.mesh as usize].root_clusters;
        self.growth = self.growth.max(impostor.clusters.div_ceil(roots));
        let first_texel: u32 = self.free_texels.pop().unwrap_or_else(|| {
            self.room += 1;
            (self.room - 1) * texels.len() as u32
        });
        self.sprites.reserve::<u32>(graph, "impostors' pictures", self.room as usize * texels.len())?;
        self.sprites.write(graph, first_texel as usize, &texels)?;
        Ok(Some(Impostor { first_texel, ..impostor }))
    }

    /// The fields of a block that say whether, and how, it is drawn as a far cell.
    pub fn describe(&self, world: &World, models: &Models, block: &vgeo_scene::Block) -> Block {
        let mut packed = Block { max_distance: f32::MAX, ..Block::zeroed() };
        let (lower, upper): (Vec3, Vec3) = (block.bounds.min.into(), block.bounds.max.into());
        // A member is also listed in a slab that it misses by less than the shader's rounding could be.
        let slab = |corner: [f32; 3], margin: f32| {
            let at: Vec3 = (Vec3::from(corner) - lower) / (upper - lower) * SLABS as f32 + margin;
            at.as_uvec3().min(glam::UVec3::splat(SLABS - 1)).to_array()
        };
        let mut last: Option<(u32, Option<Impostor>)> = None;
        for (nth, instance) in block.members().iter().flat_map(|&index| &world.instances()[index as usize]).enumerate()
        {
            let (mesh, rules): (u32, Rules) = (models.mesh_of(instance), world.rules(instance.object));
            last = last.filter(|&(known, _)| known == mesh).or_else(|| Some((mesh, *self.made.get(&mesh)?)));
            let is_plain = !rules.hidden && rules.category == block.mask && instance.shown == Shown::Whole;
            let Some((_, Some(impostor))) = last.filter(|_| is_plain) else {
                return Block::zeroed();
            };
            packed.span = packed.span.max(impostor.span * instance.scale);
            packed.error = packed.error.max(impostor.error * instance.scale);
            packed.min_distance = packed.min_distance.max(rules.min_distance);
            packed.max_distance = packed.max_distance.min(rules.max_distance);
            let (first, end): ([u32; 3], [u32; 3]) =
                (slab(instance.bounds.min, -0.01), slab(instance.bounds.max, 0.01));
            for axis in 0..3 {
                packed.started.0[axis * SLABS as usize + first[axis] as usize][nth / 32] |= 1 << (nth % 32);
                packed.unended.0[axis * SLABS as usize + end[axis] as usize][nth / 32] |= 1 << (nth % 32);
            }
        }
        packed.started.0.chunks_mut(SLABS as usize).for_each(|slabs| accumulate(slabs.iter_mut()));
        packed.unended.0.chunks_mut(SLABS as usize).for_each(|slabs| accumulate(slabs.iter_mut().rev()));
        packed
    }
}

/// Gives each mask the bits of all before it.
fn accumulate<'a>(masks: impl Iterator<Item = &'a mut [u32; 2]>) {
    masks.fold([0; 2], |[low, high], mask| {
        *mask = [mask[0] | low, mask[1] | high];
        *mask
    });
}
