//! A view's part of an update: all that its next frame needs is decided, compiled, allocated and uploaded.

use vgeo_gpu::{GpuError, Graph};
use vgeo_scene::{Camera, Traversal, World};
use vgeo_shaders::constants::*;

use super::feedback::{FrameRecord, TerrainCounts};
use super::light::Light;
use super::picks::Drawn;
use super::projector::Projector;
use super::setup::instances_in_reach;
use super::shadows::{self, Shadows};
use super::temporal::Sample;
use super::uniforms::{self, Circumstances, Surroundings};
use super::{Background, View, ViewOptions, ViewState};
use crate::RenderError;
use crate::passes::{Kernels, Pipelines, Setup, Steps, Uniforms};
use crate::scene::GpuScene;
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
    /// What those became, if it showed the cut of a shadow view.
    pub looked_at: Option<ViewOptions>,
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
    pub steps: Steps,
    sample: Sample,
    /// What the backdrop's image holds after it.
    backdrop: Option<Backdrop>,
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
    background: Background,
    /// The camera, the exposure, the kind of sky and its sun.
    sky: Option<(Camera, f32, u32, Light)>,
    /// Its hash, and its turn.
    panorama: Option<(u64, f32)>,
    shader_reloads: u32,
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
        let looked_at = self.state.shadows.looked_at(&self.options, update, graph.gpu().info());
        let instances = instances_in_reach(looked_at.as_ref().unwrap_or(&self.options), update);
        self.state.room.instances = self.state.room.instances.max(instances).min(world.instances().len() as u32);
        let setup = self.setup(looked_at.as_ref().unwrap_or(&self.options), graph.gpu().info(), update);
        self.state.make_room(graph, &setup)?;
        let has_new_vetoes = self.state.host_bits.upload_object_bits(
            graph,
            looked_at.as_ref().unwrap_or(&self.options),
            world,
            &self.state.buffers,
        )?;
        is_repeat &= !has_new_vetoes;
        let sample = self.next_sample(is_repeat, &setup, update);
        let (options, state) = (looked_at.as_ref().unwrap_or(&self.options), &mut self.state);
        if !is_repeat {
            state.room.floor.unlock();
        }
        state.host_bits.find_horizon(graph, options, world, &state.buffers)?;

        let mut record = FrameRecord {
            layout: streaming.layout,
            revision: streaming.revision,
            pool_floor: if options.feels_pressure() { streaming.floor.px } else { 0.0 },
            list_floor: state.room.floor.px,
            asked: options.settings.lod_threshold,
            capacity: setup.capacity,
            instances: world.instance_count(),
            terrain: TerrainCounts::of(world, state.host_bits.horizon.tiles),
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

        let height = options.caster.map(|caster| caster.height);
        let culled_through = Projector { height, ..Projector::new(options.culling_camera(), setup.cut_size, world) };
        let unjittered =
            if setup.is_frozen { Projector::new(&options.camera, options.size, world) } else { culled_through };
        let seen_through = Projector { jitter: sample.jitter(), ..unjittered };
        let culled_through = if setup.is_frozen { culled_through } else { seen_through };

        let light = Light::new(
            &options.settings,
            if setup.has_shadows { options.culling_camera() } else { &options.camera },
            world,
        );
        let is_shown = record.has_converged || !may_skip;
        let can_measure = setup.has_shadows && !setup.is_frozen && !sample.is_still();
        let measures_depths = can_measure && (is_shown || setup.has_occlusion && !state.shadows.has_been_shown);
        let has_its_pages = record.terrain.pending == 0 && streaming.backlog().coming == 0;
        let mut shadows = shadows::Planned::default();
        if !setup.has_shadows {
            state.shadows = Shadows::default();
        } else if !may_skip || (is_shown || has_its_pages) && (state.shadows.seen.is_some() || setup.is_frozen) {
            shadows = state.shadows.plan(graph, pipelines, update, options, &light, has_new_vetoes)?;
        }
        state.shadows.has_been_shown |= is_shown;
        record.measured_through = measures_depths.then_some(seen_through);
        (record.shadow_views_drawn, record.shadows) = (shadows.views_drawn, shadows.fitted);
        record.is_still_sample = sample.is_still();
        record.lacks_samples = setup.accumulates && !sample.is_last();

        let pose = (options.camera, world.time());
        state.has_moved |= *state.first_pose.get_or_insert(pose) != pose;
        let keeps_frontier = |last: &Frame| {
            (last.setup.traversal, last.setup.capacity, last.topology_version, last.record.layout)
                == (Traversal::Frontier, setup.capacity, world.topology_version(), streaming.layout)
        };
        let given = Circumstances {
            threshold,
            probe: FrameRecord { pool_floor: record.pool_floor / STEP, ..record }.threshold(),
            history: last
                .filter(|it| it.setup.has_occlusion && it.setup.cut_size == setup.cut_size)
                .map(|it| it.culled_through),
            has_frontier: setup.traversal == Traversal::Frontier && last.is_some_and(keeps_frontier),
            has_moved: state.has_moved,
            has_horizon: state.host_bits.horizon.tiles > 0,
            has_vetoes: world.has_callbacks(),
            widest_preload: update.scene.instances.widest_preload,
        };
        let around = Surroundings {
            world,
            horizon: &state.host_bits.horizon,
            light: &light,
            threshold,
            phase: sample.phase(),
            now: update.now,
        };
        let depth = self.target.as_ref().and_then(|target| target.depth.as_ref());
        let uniforms = Uniforms {
            cut: uniforms::cut(options, &setup, &culled_through, &given),
            culling: uniforms::view(options, &setup, &culled_through, None),
            seeing: uniforms::view(options, &setup, &seen_through, depth),
            shading: uniforms::shading(options, &setup, &seen_through, around),
            shadows: shadows.uniforms,
            temporal: sample.uniforms(&seen_through, last.map(|last| &last.seen_through)),
        };

        record.fragment_room = if is_shown { setup.fragment_room } else { 0 };
        record.has_sampled = is_shown && setup.has_textures;
        let shown = world.environment().filter(|_| options.settings.shade_panorama);
        let backdrop = Backdrop {
            size: setup.size,
            is_painted: setup.has_backdrop,
            background: options.background,
            sky: (setup.sky != SKY_NONE).then_some((options.camera, options.settings.shade_exposure, setup.sky, light)),
            panorama: shown.map(|it| (it.content_hash(), options.settings.shade_environment_turn)),
            shader_reloads: pipelines.reloads,
        };
        let steps = Steps {
            is_shown,
            paints_backdrop: last.and_then(|last| last.backdrop) != Some(backdrop),
            measures_depths,
            reprojects: matches!(sample, Sample::Moving(_)),
            has_fxaa: sample.needs_fxaa(),
        };
        state.planned = Some(Frame {
            update: update.number,
            options: self.options.clone(),
            looked_at,
            kernels: Kernels::new(pipelines, &setup),
            world_version: world.version(),
            topology_version: world.topology_version(),
            backdrop: setup.is_tiled().then_some(backdrop),
            setup,
            uniforms,
            record,
            seen_through,
            culled_through,
            repeats,
            steps,
            sample,
        });
        Ok(())
    }

    /// Which sample the next frame is. It starts from the mean that the last frame made, if that frame stands.
    fn next_sample(&mut self, is_repeat: bool, setup: &Setup, update: &Update<'_>) -> Sample {
        let (options, state) = (&self.options, &mut self.state);
        let Some(last) = state.last.as_ref().filter(|last| setup.accumulates && last.setup.accumulates) else {
            return Sample::Plain;
        };
        let is_heard = state.feedback.record.is_some_and(|record| record.frame == last.record.frame);
        let has_only_moved = || {
            ViewOptions { camera: options.camera, ..last.options.clone() } == *options
                && last.options.camera.is_orthographic() == options.camera.is_orthographic()
                && !update.scene.instances.touched.has_moved(last.world_version)
        };
        let sample = match last.sample {
            // A sample that lacked pages or tiles is taken again.
            sample if is_repeat && sample.is_still() && (!last.steps.is_shown || is_heard && !state.is_steady) => {
                sample
            }
            sample if is_repeat && (sample.is_still() || state.is_steady) => sample.next(options.samples),
            sample if !is_repeat && options.settings.shade_temporal && last.steps.is_shown && has_only_moved() => {
                sample.moved()
            }
            _ => Sample::Plain,
        };
        if sample != last.sample {
            std::mem::swap(&mut state.buffers.colour.past, &mut state.buffers.colour.accumulated);
        }
        sample
    }
}

impl ViewState {
    /// Gives its buffers the sizes that a frame needs.
    pub(super) fn make_room(&mut self, graph: &mut Graph, setup: &Setup) -> Result<(), GpuError> {
        let index_room = self.room.indexed_clusters.next_power_of_two().clamp(FIRST_INDEXED, MAX_INDEXED);
        self.buffers.fit(graph, setup, index_room)?;
        self.feedback.prepare(graph.gpu(), setup, &self.buffers)?;
        self.picks.prepare(graph)
    }
}
