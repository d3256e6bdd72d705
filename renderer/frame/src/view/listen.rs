//! Acts on a view's finished frames, and reports them.

use vgeo_gpu::{Frames, GpuError};
use vgeo_shaders::constants::{LAUNCH_TRACED_CELLS, STAGE_LATE};
use vgeo_shaders::layout::State;

use super::{Memory, View};
use crate::feedback::Ticket;
use crate::report::{Counters, Shortages};
use crate::stock::Stock;
use crate::uniforms;

impl View {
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
            culled_horizon: ticket.terrain.sunk.into(),
            tiles_shown: ticket.terrain.shown.into(),
            tiles_pending: ticket.terrain.pending.into(),
            tiles_built: ticket.terrain.built,
            tiles_cancelled: ticket.terrain.cancelled,
            terrain_bytes: ticket.terrain.bytes,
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
            starved: self.report.settled
                && self.report.counters.clamped > 0
                && stock.residency.first_refused_px().is_some_and(|px| px > ticket.threshold()),
            lists: ticket.list_floor > ticket.asked.max(ticket.pool_floor) || state.ever_overflowed != 0 && !will_grow,
            pins: stock.residency.pins_overflow(),
            textures: stock.textures.is_short,
            terrain: ticket.terrain.starved_by,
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
            pages_idle: stock.residency.idle() as u64,
            pages_preloaded: stock.residency.preloaded() as u64,
            texture_bytes: stock.textures.bytes,
            ..self.report.counters
        };
    }
}

fn counters_of(state: &State) -> Counters {
    let tally = &state.tally;
    let instances_occluded: u64 = u64::from(tally.instances_occluded) + u64::from(state.far_occluded);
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
        culled_occlusion: u64::from(tally.occlusion) + instances_occluded,
        culled_distance: state.instances_distant.into(),
        drawn_late: tally.late.into(),
        queue_remaining: state.queue_remaining.into(),
        instances_masked: state.instances_masked.into(),
        instances_outside: state.instances_outside.into(),
        instances_occluded,
        instances_far: state.instances_far.into(),
        cells_far: state.launches.0[LAUNCH_TRACED_CELLS as usize].count.into(),
        clusters_compute: binned(0),
        clusters_hardware: binned(1),
        rescues: state.stage.saturating_sub(STAGE_LATE).into(),
        ..Counters::default()
    }
}
