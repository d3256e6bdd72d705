//! A view's part of an update: all that its next frame needs is decided, compiled, allocated and uploaded.

use vgeo_gpu::{DeviceInfo, GpuError, Graph};
use vgeo_scene::{Camera, Horizon, Lighting, Mode, RasterMode, Traversal, World};
use vgeo_shaders::constants::*;
use vgeo_shaders::flags;

use super::feedback::{FrameRecord, TerrainCounts};
use super::picks::Drawn;
use super::projector::Projector;
use super::uniforms::{self, Circumstances, Surroundings};
use super::{Output, Target, View, ViewOptions};
use crate::RenderError;
use crate::passes::{Kernels, Pipelines, Setup, Tuning, Uniforms, ViewBuffers};
use crate::scene::GpuScene;
use crate::scene::store::room_for;
use crate::streaming::Streaming;
use crate::streaming::floor::STEP;

/// Clusters that each bin's indices have room for at first, in 1.5 MiB.
const FIRST_INDEXED: u32 = 1024;

/// What the views of one update share.
pub(crate) struct Update<'a> {
    /// Counts the renderer's updates.
    pub number: u64,
    pub world: &'a World,
    pub scene: &'a GpuScene,
    pub streaming: &'a Streaming,
    pub view_count: usize,
    /// Seconds since the renderer started.
    pub now: f64,
    /// A frame that cannot be the settled one need not be shaded.
    pub may_skip: bool,
}

/// A frame of a view, as it was planned.
pub(super) struct Frame {
    pub update: u64,
    pub options: ViewOptions,
    pub setup: Setup,
    pub kernels: Kernels,
    pub uniforms: Uniforms,
    pub record: FrameRecord,
    pub seen_through: Projector,
    pub culled_through: Projector,
    pub world_version: u64,
    topology_version: u64,
    /// Frames in a row before it that had the same inputs.
    pub repeats: u32,
    pub is_shown: bool,
    /// What the backdrop's image holds after it.
    backdrop: Option<Backdrop>,
    pub is_backdrop_stale: bool,
}

impl Frame {
    pub fn drawn(&self) -> Drawn {
        Drawn { frame: self.record.frame, seen_through: self.seen_through }
    }
}

/// All that a backdrop's pixels depend on.
#[derive(Clone, Copy, PartialEq)]
struct Backdrop {
    size: [u32; 2],
    is_painted: bool,
    /// The camera, the exposure and the kind of sky.
    sky: Option<(Camera, f32, u32)>,
    shader_reloads: u32,
}

/// What planning keeps between frames.
#[derive(Default)]
pub(super) struct Planner {
    pub horizon: Horizon,
    /// A bit for each object.
    vetoed: Vec<u32>,
    bits: Vec<u32>,
    /// The camera and the world's time of the first frame.
    first: Option<(Camera, f64)>,
    has_moved: bool,
}

impl View {
    pub(crate) fn plan(
        &mut self,
        graph: &mut Graph,
        pipelines: &mut Pipelines,
        update: &Update<'_>,
    ) -> Result<(), RenderError> {
        let &Update { world, streaming, may_skip, .. } = update;
        if self.state.planned.take().is_some() {
            // A plan that was never recorded may have replaced the buffers of the last frame.
            self.state.last = None;
        }
        let mut is_repeat = !self.is_changed(world);
        let setup = self.setup(graph.gpu().info(), update);
        let (options, state) = (&self.options, &mut self.state);
        if !is_repeat {
            state.room.floor.unlock();
        }
        let index_room = state.room.indexed_clusters.next_power_of_two().clamp(FIRST_INDEXED, MAX_INDEXED);
        state.buffers.fit(graph, &setup, index_room)?;
        state.feedback.prepare(graph.gpu(), &setup, &state.buffers)?;
        state.picks.prepare(graph)?;
        is_repeat &= !state.planner.upload_object_bits(graph, options, world, &state.buffers)?;
        state.planner.find_horizon(graph, options, world, &state.buffers)?;

        let mut record = FrameRecord {
            layout: streaming.layout,
            revision: streaming.revision,
            pool_floor: if options.streams { streaming.floor.px } else { 0.0 },
            list_floor: state.room.floor.px,
            asked: options.settings.lod_threshold,
            capacity: setup.capacity,
            instances: world.instance_count(),
            terrain: TerrainCounts::of(world, state.planner.horizon.tiles),
            ..FrameRecord::default()
        };
        let (last, threshold) = (state.last.as_ref(), record.threshold());
        let is_alike = |last: &&Frame| {
            (last.setup, last.record.revision, last.record.threshold()) == (setup, record.revision, threshold)
        };
        let repeats = last.filter(|last| is_repeat && is_alike(last)).map_or(0, |last| last.repeats.saturating_add(1));
        record.has_converged = (record.terrain.pending == 0 || streaming.residency.is_frozen)
            && repeats >= setup.frames_to_converge()
            && (!may_skip || last.is_some() && streaming.backlog().coming == 0);

        let culled_through = Projector::new(options.culling_camera(), options.size, world);
        let seen_through = Projector::new(&options.camera, options.size, world);
        let pose = (options.camera, world.time());
        state.planner.has_moved |= *state.planner.first.get_or_insert(pose) != pose;
        let keeps_frontier = |last: &Frame| {
            (last.setup.traversal, last.setup.capacity, last.topology_version, last.record.layout)
                == (Traversal::Frontier, setup.capacity, world.topology_version(), streaming.layout)
        };
        let given = Circumstances {
            threshold,
            probe: FrameRecord { pool_floor: record.pool_floor / STEP, ..record }.threshold(),
            history: last
                .filter(|it| it.setup.has_occlusion && it.setup.size == setup.size)
                .map(|it| it.culled_through),
            has_frontier: setup.traversal == Traversal::Frontier && last.is_some_and(keeps_frontier),
            has_moved: state.planner.has_moved,
            has_horizon: state.planner.horizon.tiles > 0,
            has_vetoes: world.has_callbacks(),
            widest_preload: update.scene.instances.widest_preload,
        };
        let around = Surroundings { world, horizon: &state.planner.horizon, threshold, now: update.now };
        let depth = self.target.as_ref().and_then(|target| target.depth.as_ref());
        let uniforms = Uniforms {
            cut: uniforms::cut(options, &setup, &culled_through, &given),
            culling: uniforms::view(options, &setup, &culled_through, None),
            seeing: uniforms::view(options, &setup, &seen_through, depth),
            shading: uniforms::shading(options, &setup, &seen_through, around),
        };

        let is_shown = record.has_converged || !may_skip;
        record.fragment_room = if is_shown { setup.fragment_room } else { 0 };
        record.has_sampled = is_shown && setup.has_textures;
        let backdrop = Backdrop {
            size: setup.size,
            is_painted: setup.has_backdrop,
            sky: setup.is_outdoors().then_some((options.camera, options.settings.shade_exposure, setup.sky)),
            shader_reloads: pipelines.reloads,
        };
        let is_backdrop_stale = last.and_then(|last| last.backdrop) != Some(backdrop);
        state.planned = Some(Frame {
            update: update.number,
            options: options.clone(),
            kernels: Kernels::new(pipelines, &setup)?,
            world_version: world.version(),
            topology_version: world.topology_version(),
            backdrop: setup.is_tiled().then_some(backdrop),
            setup,
            uniforms,
            record,
            seen_through,
            culled_through,
            repeats,
            is_shown,
            is_backdrop_stale,
        });
        Ok(())
    }

    fn setup(&self, device: &DeviceInfo, update: &Update<'_>) -> Setup {
        let (options, settings, world) = (&self.options, &self.options.settings, update.world);
        let (features, tuning) = (update.scene.features(), Tuning::of(settings.device_tuning, device));
        // The last rescue draws the roots, so the lists always have room for those.
        let roots = u32::try_from(world.root_clusters()).expect("the scene has checked their limit");
        // Terrain changes their number on most frames, and the lists should not follow each time.
        let least = if world.has_terrain() { room_for(roots as usize) as u32 } else { roots };
        let capacity = settings.cut_list_size.max(self.state.room.clusters).min(settings.cut_list_limit).max(least);
        let compute_edge_px = match settings.raster_mode {
            _ if !device.atomics_64 => 0,
            RasterMode::Hardware => 0,
            RasterMode::Compute => MAX_COMPUTE_EDGE,
            _ if settings.raster_compute_edge > 0 => settings.raster_compute_edge,
            _ => tuning.compute_edge_px(),
        };
        let dispatches = match settings.cut_traversal {
            Traversal::Bvh => features.bvh_depth.saturating_sub(1).div_ceil(settings.cut_steps.min(2)),
            _ => MAX_DISPATCHES,
        };
        let has_colour = options.output == Output::Picture;
        let mode = if has_colour { options.mode } else { Mode::Shaded };
        // An impostor is right only from the eye that it was chosen for, and has no clusters to show as culled.
        let has_impostors = settings.far_enabled
            && features.impostors
            && (update.world.has_terrain() || update.world.instance_count() >= settings.far_instances)
            && device.atomics_64
            && options.mode != Mode::Culled
            && [options.culling_camera(), options.detail_camera()] == [&options.camera; 2];
        let has_sections = features.edited_parts || !options.sections.is_empty();
        let pixels = options.size[0] * options.size[1];
        let fragments = pixels.saturating_mul(settings.raster_blend_layers).max(self.state.room.fragments);
        let [colour_target, depth_target] = Target::formats(self.target.as_ref());
        Setup {
            size: options.size,
            mode,
            tuning,
            is_one_of_several: update.view_count > 1,
            traversal: settings.cut_traversal,
            dispatches: dispatches.clamp(1, MAX_DISPATCHES),
            capacity,
            has_occlusion: settings.cull_enabled && settings.cull_occlusion,
            has_masks: features.masks || has_sections,
            has_sections,
            has_textures: features.textures,
            texturing: features.texturing
                | flags([
                    (update.streaming.textures.has_blocks(), TEXTURING_BLOCKS),
                    (features.textures && device.anisotropy, TEXTURING_PROBES),
                ]),
            has_one_sided: features.one_sided,
            has_two_sided: features.two_sided,
            has_blending: features.blending,
            fragment_room: if features.blending && has_colour { fragments.min(MAX_FRAGMENTS) } else { 0 },
            is_frozen: *options.culling_camera() != options.camera,
            tracks_seen: options.track_seen,
            impostor_room: if has_impostors { room_for(roots as usize) as u32 } else { 0 },
            has_atomics_64: device.atomics_64,
            has_mesh_shaders: settings.raster_mesh_shaders
                && tuning.uses_mesh_shaders(device)
                && capacity.next_multiple_of(DISPATCH_WIDTH) <= device.max_mesh_workgroups,
            compute_edge_px: compute_edge_px.into(),
            has_colour,
            has_backdrop: self.target.as_ref().is_none_or(|target| target.backdrop || target.colour.is_none()),
            sky: match (settings.shade_lighting, world.has_terrain()) {
                (Lighting::Sun, true) => SKY_HAZY,
                (Lighting::Sun, false) => SKY_PLAIN,
                _ => SKY_NONE,
            },
            antialiases: settings.shade_antialias,
            outlines: !options.outlined.is_empty(),
            colour_target,
            depth_target,
            instances: world.instances().len() as u32,
            blocks: world.blocks().len() as u32,
            objects: world.object_slots(),
            pages: update.streaming.residency.page_count() as u32,
            texture_tiles: if features.textures { update.scene.models.tile_count() } else { 0 },
        }
    }
}

impl Planner {
    /// Finds the tiles that the ground hides, and uploads which instances those are.
    fn find_horizon(
        &mut self,
        graph: &mut Graph,
        options: &ViewOptions,
        world: &World,
        buffers: &ViewBuffers,
    ) -> Result<(), GpuError> {
        self.horizon = Horizon::default();
        // A section may cut away the very ground that hides a tile.
        if options.settings.cull_enabled && options.settings.cull_horizon && options.sections.is_empty() {
            world.find_horizon(options.culling_camera(), options.size, &mut self.horizon);
        }
        if self.horizon.tiles == 0 {
            return Ok(());
        }
        let instances = world.instances().len() as u32;
        set_bits(&mut self.bits, instances, |add| self.horizon.instances.iter().for_each(|&at| add(at as usize)));
        buffers.cull.horizon_culled.write(graph, 0, &self.bits)
    }

    /// Uploads which objects are vetoed and which are outlined. True if the vetoes are not those of the last frame.
    fn upload_object_bits(
        &mut self,
        graph: &mut Graph,
        options: &ViewOptions,
        world: &World,
        buffers: &ViewBuffers,
    ) -> Result<bool, GpuError> {
        if !options.outlined.is_empty() {
            set_bits(&mut self.bits, world.object_slots(), |add| {
                options.outlined.iter().for_each(|id| add(id.index()))
            });
            buffers.colour.outlined.write(graph, 0, &self.bits)?;
        }
        if !world.has_callbacks() {
            return Ok(false);
        }
        set_bits(&mut self.bits, world.object_slots(), |add| {
            world.vetoed(options.culling_camera(), |id| add(id.index()))
        });
        std::mem::swap(&mut self.bits, &mut self.vetoed);
        buffers.cull.vetoed.write(graph, 0, &self.vetoed)?;
        Ok(self.bits != self.vetoed)
    }
}

/// Makes `count` bits, and sets those that `list` names.
fn set_bits(bits: &mut Vec<u32>, count: u32, list: impl FnOnce(&mut dyn FnMut(usize))) {
    bits.clear();
    bits.resize(count.div_ceil(32) as usize, 0);
    list(&mut |at| bits.get_mut(at / 32).into_iter().for_each(|word| *word |= 1 << (at % 32)));
}
