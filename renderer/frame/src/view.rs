//! One picture of the world, with its own cut and counters.

use vgeo_gpu::{Frames, GpuError, Recorder};
use vgeo_scene::{Camera, ObjectId, Traversal, World};
use vgeo_shaders::constants::{MAX_LIST, STAGE_LATE};
use vgeo_shaders::layout::State;

use crate::feedback::{Feedback, Ticket};
use crate::floor::{Floor, STEP};
use crate::passes::{Passes, Tools};
use crate::projector::Projector;
use crate::recipe::Recipe;
use crate::report::{Counters, Shortages};
use crate::stock::Stock;
use crate::targets::Targets;
use crate::uniforms::{self, Circumstances};
use crate::{RenderError, Report, ViewOptions};

/// A picture that a [`Renderer`](crate::Renderer) draws. It owns its buffers, and remembers its last frame.
pub struct View {
    /// May be changed between frames.
    pub options: ViewOptions,
    report: Report,
    pub(crate) memory: Memory,
}

/// All that a view keeps from frame to frame, which means something only with one stock.
#[derive(Default)]
pub(crate) struct Memory {
    pub stock: u64,
    pub targets: Targets,
    pub feedback: Feedback,
    pub last: Option<Last>,
    /// The length that the lists have grown to.
    grown: u32,
    /// The threshold at which the cut fits lists that can grow no more.
    floor: Floor,
    /// A bit for each object.
    vetoed: Vec<u32>,
    bits: Vec<u32>,
    backdrop: Option<Backdrop>,
}

/// What the backdrop was painted for: a size, under the sky a camera and an exposure, and a version of the shaders.
type Backdrop = ([u32; 2], Option<(Camera, f32)>, u32);

/// The last frame that was recorded.
pub(crate) struct Last {
    options: ViewOptions,
    pub recipe: Recipe,
    pub ticket: Ticket,
    pub seen_through: Projector,
    pub culled_through: Projector,
    pub world_version: u64,
    topology_version: u64,
    /// Frames in a row before it that had the same inputs.
    repeats: u32,
}

/// Sets a bit for each object that `list` names.
fn object_bits(bits: &mut Vec<u32>, objects: u32, list: impl FnOnce(&mut dyn FnMut(ObjectId))) {
    bits.clear();
    bits.resize(objects.div_ceil(32) as usize, 0);
    list(&mut |id| bits.get_mut(id.index() / 32).into_iter().for_each(|word| *word |= 1 << (id.index() % 32)));
}

impl View {
    /// A view that has not been drawn.
    pub fn new(options: ViewOptions) -> Self {
        Self { options, report: Report::default(), memory: Memory::default() }
    }

    /// Of the last frame that is known to have finished: see [`Renderer::finish`](crate::Renderer::finish).
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Whether that frame drew any cluster of an object. Always false without [`ViewOptions::track_seen`].
    pub fn seen(&self, object: ObjectId) -> bool {
        self.memory.feedback.seen.get(object.index() / 32).is_some_and(|word| word >> (object.index() % 32) & 1 != 0)
    }

    /// Forgets all that it knew of another stock.
    pub(crate) fn join(&mut self, stock: &Stock) {
        if self.memory.stock != stock.id {
            (self.memory, self.report) = (Memory { stock: stock.id, ..Memory::default() }, Report::default());
        }
    }

    /// Whether the user has changed the view or the world since its last frame.
    pub(crate) fn is_changed(&self, world: &World) -> bool {
        self.memory
            .last
            .as_ref()
            .is_none_or(|last| last.options != self.options || last.world_version != world.version())
    }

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
        let roots: u32 = u32::try_from(world.root_clusters())
            .ok()
            .filter(|&roots| roots <= MAX_LIST)
            .ok_or(RenderError::TooMany("root clusters"))?;
        let capacity: u32 =
            options.settings.cut_list_size.max(memory.grown).min(options.settings.cut_list_limit).max(roots);
        let recipe = Recipe::new(
            options,
            world,
            tools.gpu.info(),
            (stock.models.features, stock.residency.page_count() as u32),
            capacity,
        );
        memory.targets.fit(&tools.gpu, frame, &recipe)?;
        memory.targets.frontiers.swap(0, 1);
        is_repeat &= !memory.upload_object_bits(frame, options, world)?;

        let mut ticket = Ticket {
            frame: frame.number(),
            layout: stock.layout,
            revision: stock.revision,
            pool_floor: if options.streams { stock.floor.px } else { 0.0 },
            list_floor: memory.floor.px,
            asked: options.settings.lod_threshold,
            capacity,
            instances: world.instance_count(),
            has_converged: false,
        };
        let last: Option<Last> = memory.last.take();
        let is_alike = |last: &&Last| {
            last.recipe == recipe
                && last.ticket.revision == stock.revision
                && last.ticket.threshold() == ticket.threshold()
        };
        let repeats: u32 =
            last.as_ref().filter(|last| is_repeat && is_alike(last)).map_or(0, |last| last.repeats.saturating_add(1));
        let may_be_last: bool =
            repeats >= recipe.frames_to_converge() && (!may_skip || last.is_some() && stock.backlog().coming == 0);
        ticket.has_converged = may_be_last;

        let culled_through = Projector::new(options.culling_camera(), options.size, world);
        let seen_through = Projector::new(&options.camera, options.size, world);
        let threshold: f32 = ticket.threshold();
        let given = Circumstances {
            threshold,
            probe: Ticket { pool_floor: ticket.pool_floor / STEP, ..ticket }.threshold(),
            history: last
                .as_ref()
                .filter(|last| last.recipe.has_occlusion && last.recipe.size == recipe.size)
                .map(|last| last.culled_through),
            has_frontier: recipe.traversal == Traversal::Frontier
                && last.as_ref().is_some_and(|last| {
                    (last.recipe.traversal, last.recipe.capacity, last.topology_version, last.ticket.layout)
                        == (Traversal::Frontier, capacity, world.topology_version(), stock.layout)
                }),
            has_vetoes: world.has_callbacks(),
            widest_preload: stock.instances.widest_preload,
        };
        let targets: &Targets = &memory.targets;
        targets.view.write(frame, 0, &[uniforms::view(options, &recipe, &culled_through, &given)])?;
        targets.lens.write(frame, 0, &[uniforms::lens(options, &recipe, &seen_through)])?;
        if recipe.is_frozen {
            targets.culling_lens.write(frame, 0, &[uniforms::lens(options, &recipe, &culled_through)])?;
        }
        targets.look.write(frame, 0, &[uniforms::look(options, &recipe, &seen_through, threshold, tools.now())])?;
        targets.state.write(frame, 0, &[uniforms::first_state()])?;
        if options.track_seen {
            frame.fill(targets.seen.buffer(), 0);
        }
        let seen_bytes: u64 = if options.track_seen { targets.seen.buffer().size() } else { 0 };
        let mailbox = memory.feedback.open(&tools.gpu, ticket, &recipe, seen_bytes)?;
        let tools_version: u32 = tools.pipelines.reloads;
        let mut passes = Passes::new(frame, tools, stock, targets, &recipe);
        let backdrop: Backdrop = (
            options.size,
            recipe.is_outdoors.then_some((options.camera, options.settings.shade_exposure)),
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
            recipe,
            ticket,
            seen_through,
            culled_through,
            world_version,
            topology_version,
            repeats,
        });
        Ok(())
    }

    /// Takes in the newest finished frame, if there is one, and makes room for a cut that overflowed.
    pub(crate) fn listen(&mut self, frames: &Frames, stock: &mut Stock) -> Result<bool, GpuError> {
        let memory: &mut Memory = &mut self.memory;
        let Some(ticket) = memory.feedback.collect(frames)?.then_some(memory.feedback.ticket).flatten() else {
            return Ok(false);
        };
        frames.pass_times(ticket.frame, &mut self.report.passes)?;
        if ticket.layout != stock.layout {
            memory.feedback.wanted.clear();
        }
        let state: &State = &memory.feedback.state;
        let is_at_limit: bool = ticket.capacity >= self.options.settings.cut_list_limit;
        if state.ever_overflowed != 0 && !is_at_limit {
            memory.grown = memory.grown.max(ticket.capacity * 4);
        } else if state.ever_overflowed != 0 {
            memory.floor.rise_to(ticket.threshold().max(0.1) * 1.5);
        } else if ticket.list_floor == memory.floor.px && (!is_at_limit || state.visible_count < ticket.capacity / 4) {
            memory.floor.fall_to(ticket.list_floor / 1.5, ticket.asked.max(0.1));
        }
        self.report.threshold_used = uniforms::stage_threshold(ticket.threshold(), state.stage);
        self.report.counters = Counters {
            pages_visited: memory.feedback.wanted.iter().filter(|wanted| wanted.demand.visited != 0).count() as u64,
            pages_needed: stock.residency.count_needed(&stock.models, &memory.feedback.wanted),
            instances_total: ticket.instances.into(),
            ..counters_of(state)
        };
        Ok(true)
    }

    /// Adds to the report what the stock knows, and says whether anything is still to change.
    pub(crate) fn conclude(&mut self, stock: &Stock) {
        let (Some(ticket), Some(last)) = (self.memory.feedback.ticket, &self.memory.last) else { return };
        let (backlog, totals, state) = (stock.backlog(), &stock.residency.totals, &self.memory.feedback.state);
        let will_grow: bool = self.memory.grown.min(self.options.settings.cut_list_limit) > ticket.capacity;
        let next = Ticket {
            pool_floor: if self.options.streams { stock.floor.px } else { 0.0 },
            list_floor: self.memory.floor.px,
            ..ticket
        };
        self.report.settled = ticket.has_converged
            && u64::from(last.repeats) >= last.ticket.frame - ticket.frame
            && ticket.revision == stock.revision
            && next.threshold() == ticket.threshold()
            && !will_grow
            && backlog.coming == 0
            && !backlog.has_hope;
        self.report.shortages = Shortages {
            slots: ticket.pool_floor > ticket.asked.max(ticket.list_floor),
            lists: ticket.list_floor > ticket.asked.max(ticket.pool_floor) || state.ever_overflowed != 0 && !will_grow,
            pins: stock.residency.pins_overflow(),
            textures: stock.textures.is_short,
            failed: backlog.failed,
        };
        self.report.counters = Counters {
            pages_resident: stock.residency.resident() as u64,
            pages_fetched: totals.fetched,
            pages_evicted: totals.evicted,
            installs_refused: totals.refused,
            instances_uploaded: stock.instances.uploaded,
            pages_loading: stock.loading as u64,
            pages_failed: totals.failed,
            pages_installed: totals.installed,
            bytes_uploaded: totals.bytes_uploaded,
            requests_cancelled: totals.cancelled,
            texture_bytes: stock.textures.bytes,
            ..self.report.counters
        };
    }
}

impl Memory {
    /// Uploads which objects are vetoed and which are outlined. True if the vetoes are not those of the last frame.
    fn upload_object_bits(
        &mut self,
        frame: &mut Recorder<'_>,
        options: &ViewOptions,
        world: &World,
    ) -> Result<bool, GpuError> {
        if !options.outlined.is_empty() {
            object_bits(&mut self.bits, world.object_slots(), |add| options.outlined.iter().copied().for_each(add));
            self.targets.outlined.write(frame, 0, &self.bits)?;
        }
        if !world.has_callbacks() {
            return Ok(false);
        }
        object_bits(&mut self.bits, world.object_slots(), |add| world.vetoed(options.culling_camera(), add));
        std::mem::swap(&mut self.bits, &mut self.vetoed);
        self.targets.vetoed.write(frame, 0, &self.vetoed)?;
        Ok(self.bits != self.vetoed)
    }
}

fn counters_of(state: &State) -> Counters {
    let tally = &state.tally;
    let binned =
        |rasteriser: usize| state.bin_counts.0.iter().skip(rasteriser).step_by(2).copied().map(u64::from).sum();
    Counters {
        clusters_drawn: tally.clusters.into(),
        triangles_drawn: tally.triangles.into(),
        instances_drawn: tally.instances.into(),
        clamped: tally.clamped.into(),
        culled_sphere: tally.sphere.into(),
        culled_box: tally.aabb.into(),
        culled_backface: tally.backface.into(),
        culled_occlusion: u64::from(tally.occlusion) + u64::from(tally.instances_occluded),
        culled_distance: state.instances_distant.into(),
        drawn_late: tally.late.into(),
        queue_remaining: state.queue_remaining.into(),
        instances_masked: state.instances_masked.into(),
        instances_outside: state.instances_outside.into(),
        instances_occluded: tally.instances_occluded.into(),
        clusters_compute: binned(0),
        clusters_hardware: binned(1),
        rescues: state.stage.saturating_sub(STAGE_LATE).into(),
        ..Counters::default()
    }
}
