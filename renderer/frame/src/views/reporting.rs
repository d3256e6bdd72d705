//! Acts on a view's finished frames, and reports them.

use vgeo_gpu::{GpuError, Graph};
use vgeo_shaders::constants::*;

use super::feedback::FrameRecord;
use super::report::{Counters, Shortages};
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
        let (feedback, room) = (&mut self.state.feedback, &mut self.state.room);
        let Some(record) = feedback.collect(graph) else { return Ok(false) };
        graph.pass_times(record.frame, &mut self.report.passes)?;
        let bytes_read_back = feedback.bytes() + record.pick_bytes;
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
            ..counters_of(&feedback.counts)
        };
        Ok(true)
    }

    /// Adds to the report what the scene and its streaming know, and says whether anything is still to change.
    pub(crate) fn conclude(&mut self, scene: &GpuScene, streaming: &Streaming) {
        let (Some(record), Some(last)) = (self.state.feedback.record, &self.state.last) else { return };
        let (backlog, totals, cut) =
            (streaming.backlog(), &streaming.residency.totals, &self.state.feedback.counts.cut);
        let will_grow: bool = self.state.room.clusters.min(self.options.settings.cut_list_limit) > record.capacity;
        let next = FrameRecord {
            pool_floor: if self.options.streams { streaming.floor.px } else { 0.0 },
            list_floor: self.state.room.floor.px,
            ..record
        };
        self.report.settled = record.has_converged
            && u64::from(last.repeats) >= last.record.frame - record.frame
            && record.revision == streaming.revision
            && next.threshold() == record.threshold()
            && !will_grow
            && !(1..self.state.room.fragments).contains(&record.fragment_room)
            && backlog.coming == 0
            && !backlog.has_hope;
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
            ..self.report.counters
        };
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
