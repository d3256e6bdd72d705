//! Acts on a view's finished frames, and reports them.

use vgeo_gpu::{GpuError, Graph};
use vgeo_shaders::constants::*;

use super::feedback::FrameRecord;
use super::projector::Projector;
use super::report::{Counters, ShadowReport, Shortages};
use super::shadows::Fitted;
use super::{View, uniforms};
use crate::passes::feedback::Counts;
use crate::scene::GpuScene;
use crate::streaming::Streaming;

impl View {
    /// Takes in the newest finished frame, if there is one, and makes room for a cut that overflowed.
    pub(crate) fn collect(
        &mut self,
        graph: &Graph,
        scene: &GpuScene,
        streaming: &mut Streaming,
    ) -> Result<bool, GpuError> {
        self.state.picks.collect(graph, scene, streaming);
        let mut bytes_read_back = 0;
        for shadow in self.state.shadows.all_mut() {
            bytes_read_back += u64::from(shadow.collect(graph, scene, streaming)?) * shadow.state.feedback.bytes();
        }
        let (feedback, room) = (&mut self.state.feedback, &mut self.state.room);
        let Some(record) = feedback.collect(graph) else { return Ok(false) };
        bytes_read_back += feedback.bytes() + record.pick_bytes;
        if self.options.caster.is_none() {
            graph.pass_times(record.frame, &mut self.report.passes)?;
        }
        if let Some(range) = record.measured_through.as_ref().map(Projector::ranges) {
            let [farthest, nearest] = feedback.counts.depth_range;
            self.state.shadows.seen = Some(if nearest == 0 { [f64::MAX; 2] } else { [nearest, !farthest].map(range) });
        }
        if record.layout != streaming.layout {
            feedback.wanted.clear();
            feedback.sampled.clear();
        }
        let cut = &feedback.counts.cut;
        let is_at_limit = record.capacity >= self.options.settings.cut_list_limit;
        let length = cut.cluster_counts.0[cut.failed as usize];
        if cut.overflowed != 0 && !is_at_limit {
            room.clusters = room.clusters.max(record.capacity * 4);
        } else if cut.overflowed != 0 {
            room.floor.rise_to(record.threshold().max(0.1) * 1.5);
        } else if record.list_floor == room.floor.px && (!is_at_limit || length < record.capacity / 4) {
            room.floor.fall_to(record.list_floor / 1.5, record.asked.max(0.1));
        }
        let fragments = feedback.counts.fragments.count;
        if (1..fragments).contains(&record.fragment_room) {
            room.fragments = room.fragments.max(fragments.saturating_add(fragments / 2)).min(MAX_FRAGMENTS);
        }
        let hardware = (0..).zip(cut.bin_counts.0).filter(|(bin, _)| bin % BINS_IN_CLASS != BIN_COMPUTE);
        room.indexed_clusters = hardware.map(|(_, count)| count).fold(room.indexed_clusters, u32::max);
        self.report.threshold_used = uniforms::phase_threshold(record.threshold(), cut.phase);
        self.report.counters = Counters {
            pages_visited: feedback.wanted.iter().filter(|wanted| wanted.demand.visited != 0).count() as u64,
            pages_needed: streaming.residency.count_needed(&scene.models, &feedback.wanted),
            instances_total: record.instances.into(),
            culled_horizon: record.terrain.horizon_culled.into(),
            tiles_shown: record.terrain.shown.into(),
            tiles_pending: record.terrain.pending.into(),
            tiles_built: record.terrain.built,
            tiles_cancelled: record.terrain.cancelled,
            terrain_bytes: record.terrain.bytes,
            dispatches: record.recorded.dispatches.into(),
            barriers: record.recorded.barriers.into(),
            bytes_read_back,
            shadow_views_drawn: record.shadow_views_drawn.into(),
            ..counters_of(&feedback.counts)
        };
        if self.options.caster.is_some() {
            feedback.demote_to_shadow();
        }
        Ok(true)
    }

    /// Adds to the report what the scene and its streaming know, and says whether anything is still to change.
    pub(crate) fn conclude(&mut self, scene: &GpuScene, streaming: &Streaming) {
        let (Some(record), Some(last)) = (self.state.feedback.record, &self.state.last) else { return };
        let (backlog, totals, cut) =
            (streaming.backlog(), &streaming.residency.totals, &self.state.feedback.counts.cut);
        let (will_grow, shadows) = (self.will_grow(&record), &self.state.shadows);
        let has_its_shadows = record.shadows == Fitted::To(shadows.seen) && shadows.are_steady(streaming);
        self.state.is_steady = record.has_converged
            && u64::from(last.repeats) >= last.record.frame - record.frame
            && record.revision == streaming.revision
            && !self.would_cut_otherwise(&record, streaming)
            && (has_its_shadows || !last.setup.has_shadows)
            && !(1..self.state.room.fragments).contains(&record.fragment_room)
            && backlog.coming == 0
            && !backlog.has_hope;
        self.report.settled = self.state.is_steady && !record.lacks_samples;
        self.report.shadow_views.clear();
        self.report.shadow_views.extend(shadows.reports());
        let of_shadows = |count: fn(&ShadowReport) -> u64| self.report.shadow_views.iter().map(count).sum::<u64>();
        let is_coarser = |it: &ShadowReport| it.threshold_used > self.options.settings.shadow_threshold;
        self.report.shortages = Shortages {
            slots: record.pool_floor > record.asked.max(record.list_floor),
            starved: self.report.settled
                && self.report.counters.clamped > 0
                && streaming.residency.first_refused_px().is_some_and(|px| px > record.threshold()),
            lists: record.list_floor > record.asked.max(record.pool_floor) || cut.overflowed != 0 && !will_grow,
            fragments: (1..self.state.feedback.counts.fragments.count).contains(&record.fragment_room)
                && record.fragment_room == MAX_FRAGMENTS,
            pins: streaming.residency.pins_overflow(),
            textures: streaming.textures.is_short(),
            shadows: self.state.is_steady
                && backlog.failed == 0
                && self.options.streams
                && !streaming.residency.is_frozen
                && (of_shadows(|it| it.counters.clamped) > 0 && streaming.residency.is_full()
                    || self.report.shadow_views.iter().any(is_coarser)),
            terrain: record.terrain.starved_by,
            failed: backlog.failed,
        };
        self.report.counters = Counters {
            pages_resident: streaming.residency.resident() as u64,
            pages_fetched: totals.fetched,
            pages_evicted: totals.evicted,
            installs_refused: totals.refused,
            instances_uploaded: scene.instances.uploaded,
            pages_loading: streaming.loading as u64,
            pages_failed: totals.failed,
            pages_installed: totals.installed,
            bytes_uploaded: totals.bytes_uploaded,
            requests_cancelled: totals.cancelled,
            pages_idle: streaming.residency.idle() as u64,
            pages_preloaded: streaming.residency.preloaded() as u64,
            texture_bytes: streaming.textures.resident_bytes(),
            texture_tiles_wanted: streaming.textures.wanted(),
            texture_tiles_resident: streaming.textures.resident(),
            texture_tiles_fetched: streaming.textures.fetched,
            texture_tiles_failed: streaming.textures.failed,
            shadow_views: of_shadows(|_| 1),
            shadow_texels: of_shadows(|it| it.size.map(u64::from).iter().product()),
            shadow_clusters: of_shadows(|it| it.counters.clusters_drawn),
            shadow_triangles: of_shadows(|it| it.counters.triangles_drawn),
            shadow_clamped: of_shadows(|it| it.counters.clamped),
            ..self.report.counters
        };
    }

    /// Whether a shadow view would now draw more than it did of the same world; `None` until its frame has finished.
    pub(super) fn is_outdated(&self, streaming: &Streaming) -> Option<bool> {
        let last = self.state.last.as_ref()?;
        let record = self.state.feedback.record.filter(|record| record.frame == last.record.frame)?;
        let has_masks = last.setup.has_masks && last.setup.has_textures;
        let may_gain = self.report.counters.clamped > 0 || has_masks || streaming.residency.totals.failed > 0;
        let has_streamed = (record.revision, record.layout) != (streaming.revision, streaming.layout);
        Some(may_gain && has_streamed || self.would_cut_otherwise(&record, streaming))
    }

    fn will_grow(&self, record: &FrameRecord) -> bool {
        self.state.room.clusters.min(self.options.settings.cut_list_limit) > record.capacity
    }

    /// Whether the next frame would have longer lists, or another threshold.
    fn would_cut_otherwise(&self, record: &FrameRecord, streaming: &Streaming) -> bool {
        let pool_floor = if self.options.feels_pressure() { streaming.floor.px } else { 0.0 };
        let next = FrameRecord { pool_floor, list_floor: self.state.room.floor.px, ..*record };
        self.will_grow(record) || next.threshold() != record.threshold()
    }
}

fn counters_of(Counts { cull, walk, cut, .. }: &Counts) -> Counters {
    let tally = &cut.tallies.0[cut.failed as usize];
    let instances_occluded = u64::from(tally.instances_occluded) + u64::from(cull.far_occluded);
    let sets: &[u32] = if cut.failed == 0 { &[DRAW_EARLY, DRAW_FINAL] } else { &[DRAW_RESCUE] };
    let binned = |is_compute: bool| {
        let bins = sets.iter().flat_map(|set| set * BINS..(set + 1) * BINS);
        let bins = bins.filter(|bin| (bin % BINS_IN_CLASS == BIN_COMPUTE) == is_compute);
        bins.map(|bin| u64::from(cut.bin_counts.0[bin as usize])).sum()
    };
    Counters {
        clusters_drawn: tally.clusters.into(),
        triangles_drawn: tally.triangles.into(),
        instances_drawn: tally.drawn_instances.into(),
        clamped: tally.clamped.into(),
        culled_sphere: tally.sphere.into(),
        culled_box: tally.aabb.into(),
        culled_backface: tally.backface.into(),
        culled_occlusion: u64::from(tally.occlusion) + instances_occluded,
        culled_distance: cull.instances_distant.into(),
        drawn_late: tally.late.into(),
        queue_remaining: if cut.overflowed == 0 { walk.left_over.into() } else { 0 },
        instances_masked: cull.instances_masked.into(),
        instances_outside: cull.instances_outside.into(),
        instances_occluded,
        instances_far: cull.instances_far.into(),
        cells_far: cull.traced_cell_count.into(),
        clusters_compute: binned(true),
        clusters_hardware: binned(false),
        rescues: cut.phase.saturating_sub(PHASE_LATE).into(),
        ..Counters::default()
    }
}
