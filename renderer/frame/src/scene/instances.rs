//! The GPU's copy of the world's instances, blocks and rules. Only what changed is uploaded.

use std::collections::BTreeSet;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use vgeo_gpu::{GpuError, Graph};
use vgeo_scene::{BLOCK_INSTANCES, Changes, ObjectId, Rules, Shown, TerrainPart, World, frustum};
use vgeo_shaders::constants::*;
use vgeo_shaders::layout::{Block, Instance, Object, Split};

use crate::RenderError;
use crate::scene::impostors::Impostors;
use crate::scene::models::Models;
use crate::scene::store::Store;
use crate::scene::touched::Touched;
use vgeo_shaders::flags;

/// Elements packed at once, which bounds the memory that an upload takes beside its staging.
const BATCH: usize = 16_384;

#[derive(Default)]
pub(crate) struct Instances {
    pub instances: Store,
    pub blocks: Store,
    pub members: Store,
    pub objects: Store,
    pub edited_parts: Store,
    /// What that holds after its count.
    pub edited: Vec<[u32; 4]>,
    pub impostors: Impostors,
    /// The sine of the widest preload margin that any object has had.
    pub widest_preload: f32,
    /// The indices of the objects that have a least or a greatest distance.
    pub with_distances: BTreeSet<u32>,
    pub touched: Touched,
    /// Since the start.
    pub uploaded: u64,
    /// The world's version and count of takes after the last update.
    last: Option<(u64, u64)>,
    changes: Changes,
    packed: Vec<u8>,
}

impl Instances {
    pub fn update(&mut self, graph: &mut Graph, world: &mut World, models: &mut Models) -> Result<(), RenderError> {
        if self.last.is_some_and(|(version, _)| version == world.version()) {
            return Ok(());
        }
        let is_current: bool = self.last.is_some_and(|(_, takes)| takes == world.takes());
        world.take_changes(&mut self.changes);
        self.last = Some((world.version(), world.takes()));
        let counts: [usize; 3] = [world.instances().len(), world.blocks().len(), world.object_slots() as usize];
        if !is_current {
            let [instances, blocks, objects]: [Vec<u32>; 3] = counts.map(|count| (0..count as u32).collect());
            self.changes = Changes { instances, blocks, objects };
        }
        self.instances.reserve::<Instance>(graph, "instances", counts[0])?;
        self.blocks.reserve::<Block>(graph, "blocks", counts[1])?;
        self.members.reserve::<[u32; BLOCK_INSTANCES]>(graph, "block members", counts[1])?;
        self.objects.reserve::<Object>(graph, "objects", counts[2])?;

        self.list_edited(graph, world)?;
        if self.impostors.update(graph, (world, models), &self.changes.instances)? {
            self.changes.blocks = (0..counts[1] as u32).collect();
        }
        self.touched.take(world, &self.changes);
        self.uploaded += self.changes.instances.len() as u64;
        upload(graph, &self.instances, &self.changes.instances, &mut self.packed, |index| {
            world.instances()[index].map_or(Instance::zeroed(), |instance| Instance {
                position: split(instance.position),
                linear: instance.linear.to_cols_array_2d(),
                scale: instance.scale,
                lower: instance.bounds.min,
                upper: instance.bounds.max,
                mesh: models.mesh_of(&instance),
                object: instance.object.index() as u32,
                colour: colour_of(world, &instance),
                ..of_kind(world, &instance)
            })
        })?;
        upload(graph, &self.blocks, &self.changes.blocks, &mut self.packed, |index| {
            let block: &vgeo_scene::Block = &world.blocks()[index];
            Block {
                origin: split(block.origin),
                lower: block.bounds.min,
                upper: block.bounds.max,
                mask: block.mask,
                count: block.members().len() as u32,
                always: block.always.into(),
                ..self.impostors.describe(world, models, block)
            }
        })?;
        upload(graph, &self.members, &self.changes.blocks, &mut self.packed, |index| -> [u32; BLOCK_INSTANCES] {
            std::array::from_fn(|nth| world.blocks()[index].members().get(nth).copied().unwrap_or(0))
        })?;
        let edited =
            self.changes.objects.iter().map(|&index| models.edit_materials(graph, world, ObjectId::from_index(index)));
        let mut first_materials = edited.collect::<Result<Vec<_>, _>>()?.into_iter();
        upload(graph, &self.objects, &self.changes.objects, &mut self.packed, |index| {
            let rules = world.rules(ObjectId::from_index(index as u32));
            let object = packed_rules(rules, first_materials.next().unwrap_or(NONE));
            self.widest_preload = self.widest_preload.max(object.preload);
            if object.min_distance > 0.0 || object.max_distance < f32::MAX {
                self.with_distances.insert(index as u32);
            } else {
                self.with_distances.remove(&(index as u32));
            }
            object
        })?;
        Ok(())
    }

    fn list_edited(&mut self, graph: &mut Graph, world: &World) -> Result<(), GpuError> {
        let of_object = |id: ObjectId| {
            world.edited_parts(id).map(move |(part, first)| [id.index() as u32, part, first.unwrap_or(u32::MAX), 0])
        };
        if world.with_edited_parts().flat_map(of_object).eq(self.edited.iter().copied()) {
            return Ok(());
        }
        self.edited = world.with_edited_parts().flat_map(of_object).collect();
        self.edited_parts.reserve::<[u32; 4]>(graph, "edited parts", self.edited.len() + 1)?;
        self.edited_parts.write(graph, 0, &[&[[self.edited.len() as u32, 0, 0, 0]], &self.edited[..]].concat())
    }
}

pub(crate) fn split(position: DVec3) -> Split {
    let [high, middle, low] = frustum::split(position).map(|term| term.to_array());
    Split { high, middle, low }
}

fn colour_of(world: &World, instance: &vgeo_scene::Instance) -> u32 {
    let placement = world.model(instance.model).and_then(|it| it.placements().get(instance.placement as usize));
    placement.map_or(u32::MAX, |placement| u32::from_le_bytes(placement.colour))
}

/// The fields that an ordinary instance leaves at zero.
fn of_kind(world: &World, instance: &vgeo_scene::Instance) -> Instance {
    match instance.shown {
        Shown::Whole => {}
        Shown::Only(parts) => return Instance { flags: INSTANCE_ONLY_MOVED, parts, ..Instance::zeroed() },
        Shown::Rest => {
            let edited = || world.edited_parts(instance.object).map(|(part, _)| part);
            let parts = [edited().next(), edited().next_back()].map(Option::unwrap_or_default);
            return Instance { flags: INSTANCE_WITHOUT_EDITED, parts, ..Instance::zeroed() };
        }
    }
    let Some(TerrainPart::Tile { level, is_near, has_grain }) = instance.in_terrain else {
        return Instance { flags: flags([(instance.in_terrain.is_some(), INSTANCE_SCATTER)]), ..Instance::zeroed() };
    };
    let marks: u32 = INSTANCE_TILE | flags([(is_near, INSTANCE_NEAR), (has_grain, INSTANCE_GRAINY)]);
    let grid_step: f32 = world.model(instance.model).map_or(0.0, |container| container.meshes()[0].step);
    Instance { flags: marks | u32::from(level) << INSTANCE_LEVEL_SHIFT, grid_step, ..Instance::zeroed() }
}

fn packed_rules(rules: Rules, first_material: u32) -> Object {
    Object {
        first_material,
        flags: flags([
            (rules.hidden, OBJECT_HIDDEN),
            (rules.always_visible, OBJECT_ALWAYS_VISIBLE),
            (!rules.culling, OBJECT_NO_CULLING),
            (!rules.streaming, OBJECT_NO_STREAMING),
        ]),
        category: rules.category,
        min_distance: rules.min_distance,
        max_distance: rules.max_distance.min(f32::MAX),
        preload: rules.preload_degrees.map_or(-1.0, |degrees| degrees.to_radians().sin()),
    }
}

/// Uploads the elements with these ascending indices, a copy for each run of them.
fn upload<T: Pod>(
    graph: &mut Graph,
    store: &Store,
    indices: &[u32],
    packed: &mut Vec<u8>,
    mut element: impl FnMut(usize) -> T,
) -> Result<(), GpuError> {
    for batch in indices.chunks(BATCH) {
        packed.clear();
        batch.iter().for_each(|&index| packed.extend_from_slice(bytemuck::bytes_of(&element(index as usize))));
        let mut rest: &[u8] = packed;
        for run in batch.chunk_by(|one, next| one + 1 == *next) {
            let bytes = rest.split_off(..run.len() * size_of::<T>()).expect("each index was packed");
            graph.upload(store.buffer(), u64::from(run[0]) * size_of::<T>() as u64, bytes)?;
        }
    }
    Ok(())
}
