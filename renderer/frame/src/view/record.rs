//! Records a view's frame.

use vgeo_gpu::{GpuError, Recorder};
use vgeo_scene::{Horizon, Traversal, World};

use super::{Backdrop, Last, Memory, View};
use crate::feedback::{TerrainCounts, Ticket};
use crate::floor::STEP;
use crate::passes::{Passes, Tools};
use crate::projector::Projector;
use crate::setup::Setup;
use crate::stock::Stock;
use crate::store::room_for;
use crate::targets::Targets;
use crate::uniforms::{self, Circumstances};
use crate::{RenderError, ViewOptions};

impl View {
    /// Records a frame. With `may_skip`, one that cannot be the settled one is not shaded.
    pub(crate) fn record(
        &mut self,
        frame: &mut Recorder<'_>,
        tools: &mut Tools,
        (world, stock): (&World, &Stock),
        may_skip: bool,
    ) -> Result<(), RenderError> {
        let mut is_repeat: bool = !self.is_changed(world);
        let (options, memory): (&ViewOptions, &mut Memory) = (&self.options, &mut self.memory);
        if !is_repeat {
            memory.floor.unlock();
        }
        // The last rescue draws the roots, so the lists always have room for those.
        let roots: u32 = u32::try_from(world.root_clusters()).expect("the stock has checked their limit");
        // Terrain changes their number on most frames, and the lists should not follow each time.
        let least: u32 = if world.has_terrain() { room_for(roots as usize) as u32 } else { roots };
        let capacity: u32 =
            options.settings.cut_list_size.max(memory.grown).min(options.settings.cut_list_limit).max(least);
        let setup = Setup::new(
            options,
            world,
            tools.gpu.info(),
            (stock.features(), stock.residency.page_count() as u32),
            capacity,
        );
        memory.targets.fit(&tools.gpu, frame, &setup)?;
        memory.targets.frontiers.swap(0, 1);
        is_repeat &= !memory.upload_object_bits(frame, options, world)?;

        memory.find_horizon(frame, options, world, setup.instances)?;

        let mut ticket = Ticket {
            frame: frame.number(),
            layout: stock.layout,
            revision: stock.revision,
            pool_floor: if options.streams { stock.floor.px } else { 0.0 },
            list_floor: memory.floor.px,
            asked: options.settings.lod_threshold,
            capacity,
            instances: world.instance_count(),
            terrain: TerrainCounts::of(world, memory.horizon.tiles),
            has_converged: false,
        };
        let last: Option<Last> = memory.last.take();
        let is_alike = |last: &&Last| {
            last.setup == setup
                && last.ticket.revision == stock.revision
                && last.ticket.threshold() == ticket.threshold()
        };
        let repeats: u32 =
            last.as_ref().filter(|last| is_repeat && is_alike(last)).map_or(0, |last| last.repeats.saturating_add(1));
        let may_be_last: bool = (ticket.terrain.pending == 0 || stock.residency.is_frozen)
            && repeats >= setup.frames_to_converge()
            && (!may_skip || last.is_some() && stock.backlog().coming == 0);
        ticket.has_converged = may_be_last;

        let culled_through = Projector::new(options.culling_camera(), options.size, world);
        let seen_through = Projector::new(&options.camera, options.size, world);
        let threshold: f32 = ticket.threshold();
        let now = (options.camera, world.time());
        memory.has_moved |= *memory.first.get_or_insert(now) != now;
        let given = Circumstances {
            threshold,
            probe: Ticket { pool_floor: ticket.pool_floor / STEP, ..ticket }.threshold(),
            history: last
                .as_ref()
                .filter(|last| last.setup.has_occlusion && last.setup.size == setup.size)
                .map(|last| last.culled_through),
            has_frontier: setup.traversal == Traversal::Frontier
                && last.as_ref().is_some_and(|last| {
                    (last.setup.traversal, last.setup.capacity, last.topology_version, last.ticket.layout)
                        == (Traversal::Frontier, capacity, world.topology_version(), stock.layout)
                }),
            has_moved: memory.has_moved,
            has_horizon: memory.horizon.tiles > 0,
            has_vetoes: world.has_callbacks(),
            widest_preload: stock.instances.widest_preload,
        };
        let targets: &Targets = &memory.targets;
        targets.view.write(frame, 0, &[uniforms::view(options, &setup, &culled_through, &given)])?;
        targets.lens.write(frame, 0, &[uniforms::lens(options, &setup, &seen_through)])?;
        if setup.is_frozen {
            targets.culling_lens.write(frame, 0, &[uniforms::lens(options, &setup, &culled_through)])?;
        }
        targets.look.write(
            frame,
            0,
            &[uniforms::look(options, &setup, &seen_through, (threshold, tools.now()), (world, &memory.horizon))],
        )?;
        targets.state.write(frame, 0, &[uniforms::first_state()])?;
        if options.track_seen {
            frame.fill(targets.seen.buffer(), 0);
        }
        let seen_bytes: u64 = if options.track_seen { targets.seen.buffer().size() } else { 0 };
        let mailbox = memory.feedback.open(&tools.gpu, ticket, &setup, seen_bytes)?;
        let tools_version: u32 = tools.pipelines.reloads;
        let mut passes = Passes::new(frame, tools, stock, targets, &setup);
        let backdrop: Backdrop = (
            options.size,
            setup.is_outdoors().then_some((options.camera, options.settings.shade_exposure, setup.sky)),
            tools_version,
        );
        if memory.backdrop.replace(backdrop) != Some(backdrop) {
            passes.paint_backdrop()?;
        }
        passes.record(mailbox, may_be_last || !may_skip)?;

        let options: ViewOptions =
            last.map(|last| last.options).filter(|same| same == options).unwrap_or_else(|| options.clone());
        let (world_version, topology_version): (u64, u64) = (world.version(), world.topology_version());
        memory.last = Some(Last {
            options,
            setup,
            ticket,
            seen_through,
            culled_through,
            world_version,
            topology_version,
            repeats,
        });
        Ok(())
    }
}

impl Memory {
    /// Finds the tiles that the ground hides, and uploads which instances those are.
    fn find_horizon(
        &mut self,
        frame: &mut Recorder<'_>,
        options: &ViewOptions,
        world: &World,
        instances: u32,
    ) -> Result<(), GpuError> {
        self.horizon = Horizon::default();
        // A section may cut away the very ground that hides a tile.
        if options.settings.cull_enabled && options.settings.cull_horizon && options.sections.is_empty() {
            world.find_horizon(options.culling_camera(), options.size, &mut self.horizon);
        }
        if self.horizon.tiles == 0 {
            return Ok(());
        }
        set_bits(&mut self.bits, instances, |add| self.horizon.instances.iter().for_each(|&at| add(at as usize)));
        self.targets.sunk.write(frame, 0, &self.bits)
    }

    /// Uploads which objects are vetoed and which are outlined. True if the vetoes are not those of the last frame.
    fn upload_object_bits(
        &mut self,
        frame: &mut Recorder<'_>,
        options: &ViewOptions,
        world: &World,
    ) -> Result<bool, GpuError> {
        if !options.outlined.is_empty() {
            set_bits(&mut self.bits, world.object_slots(), |add| {
                options.outlined.iter().for_each(|id| add(id.index()))
            });
            self.targets.outlined.write(frame, 0, &self.bits)?;
        }
        if !world.has_callbacks() {
            return Ok(false);
        }
        set_bits(&mut self.bits, world.object_slots(), |add| {
            world.vetoed(options.culling_camera(), |id| add(id.index()))
        });
        std::mem::swap(&mut self.bits, &mut self.vetoed);
        self.targets.vetoed.write(frame, 0, &self.vetoed)?;
        Ok(self.bits != self.vetoed)
    }
}

/// Makes `count` bits, and sets those that `list` names.
fn set_bits(bits: &mut Vec<u32>, count: u32, list: impl FnOnce(&mut dyn FnMut(usize))) {
    bits.clear();
    bits.resize(count.div_ceil(32) as usize, 0);
    list(&mut |at| bits.get_mut(at / 32).into_iter().for_each(|word| *word |= 1 << (at % 32)));
}
