//! Carries each frame's counters and page requests to the host, with no wait.

use std::collections::VecDeque;

use bytemuck::Zeroable;
use vgeo_gpu::{FRAMES_IN_FLIGHT, Gpu, GpuError, Graph, Recorded};
use vgeo_scene::World;
use vgeo_shaders::constants::{WANT_NEEDED, WANT_RANK_SHIFT, WANT_SHADOW};
use vgeo_shaders::layout::Wanted;

use super::projector::Projector;
use super::shadows::Fitted;
use crate::passes::feedback::{Counts, ReadBack};
use crate::passes::{Setup, ViewBuffers};

/// What the host knew of a frame when it recorded it.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameRecord {
    pub frame: u64,
    /// Of the streaming, then.
    pub layout: u64,
    pub revision: u64,
    pub pool_floor: f32,
    pub list_floor: f32,
    pub asked: f32,
    pub capacity: u32,
    /// 0 if it listed no blended fragments.
    pub fragment_room: u32,
    /// Whether it has textures and was drawn to the end, so that it says which tiles it sampled.
    pub has_sampled: bool,
    pub instances: u32,
    pub terrain: TerrainCounts,
    /// It was shaded, and the frames before it had the same inputs for long enough.
    pub has_converged: bool,
    /// It is one of the samples of a view that rests.
    pub is_still_sample: bool,
    /// More samples of the view are due after it.
    pub lacks_samples: bool,
    /// What the range of its depths was measured through, if it was.
    pub measured_through: Option<Projector>,
    pub shadows: Fitted,
    pub shadow_views_drawn: u32,
    pub recorded: Recorded,
    pub pick_bytes: u64,
}

/// Of all the world's terrains together.
#[derive(Clone, Copy, Default)]
pub(crate) struct TerrainCounts {
    pub shown: u32,
    pub pending: u32,
    pub horizon_culled: u32,
    pub built: u64,
    pub cancelled: u64,
    pub bytes: u64,
    pub starved_by: Option<&'static str>,
}

impl TerrainCounts {
    pub fn of(world: &World, horizon_culled: u32) -> Self {
        world.terrain_reports().fold(Self { horizon_culled, ..Self::default() }, |sum, (_, report)| Self {
            shown: sum.shown + report.shown,
            pending: sum.pending + report.pending,
            horizon_culled,
            built: sum.built + report.built,
            cancelled: sum.cancelled + report.cancelled,
            bytes: sum.bytes + report.bytes,
            starved_by: sum.starved_by.or(report.starved_by),
        })
    }
}

impl FrameRecord {
    pub fn threshold(&self) -> f32 {
        self.asked.max(self.pool_floor).max(self.list_floor)
    }
}

/// A ring of read-backs, as long as the frames in flight need.
pub(crate) struct Feedback {
    /// The oldest first.
    in_flight: VecDeque<(FrameRecord, ReadBack)>,
    /// The first is for the next frame.
    spare: VecDeque<ReadBack>,
    /// Of the newest finished frame, as are the rest.
    pub record: Option<FrameRecord>,
    pub counts: Counts,
    pub wanted: Vec<Wanted>,
    pub seen: Vec<u32>,
    /// A bit for each tile of a texture, of the newest frame that says.
    pub sampled: Vec<u32>,
}

impl Default for Feedback {
    fn default() -> Self {
        Self {
            in_flight: VecDeque::with_capacity(FRAMES_IN_FLIGHT + 1),
            spare: (0..FRAMES_IN_FLIGHT).map(|_| ReadBack::default()).collect(),
            record: None,
            counts: Counts::zeroed(),
            wanted: Vec::new(),
            seen: Vec::new(),
            sampled: Vec::new(),
        }
    }
}

impl Feedback {
    /// Makes the read-backs that are free ready for the next frames.
    pub(super) fn prepare(&mut self, gpu: &Gpu, setup: &Setup, buffers: &ViewBuffers) -> Result<(), GpuError> {
        if self.spare.is_empty() {
            self.spare.push_back(ReadBack::default());
        }
        self.spare.iter_mut().try_for_each(|read_back| read_back.fit(gpu, setup, buffers))
    }

    pub(super) fn next(&self) -> &ReadBack {
        &self.spare[0]
    }

    /// Notes that the frame that was given [`Self::next`] has been recorded.
    pub(super) fn send(&mut self, record: FrameRecord) {
        self.in_flight.extend(self.spare.pop_front().map(|read_back| (record, read_back)));
    }

    /// Reads the newest of the frames that have finished since the last call, and gives its record.
    pub(super) fn collect(&mut self, graph: &Graph) -> Option<FrameRecord> {
        let mut newest = None;
        while let Some((record, read_back)) = self.in_flight.pop_front_if(|(record, _)| graph.is_finished(record.frame))
        {
            newest = Some(record);
            self.spare.push_back(read_back);
        }
        let (record, read_back) = newest.zip(self.spare.back())?;
        self.counts =
            read_back.counts.buffer().read(|bytes| bytemuck::pod_read_unaligned(&bytes[..size_of::<Counts>()]));
        self.wanted.clear();
        let length = self.counts.walk.wanted_count as usize * size_of::<Wanted>();
        read_back.wanted.buffer().read(|bytes| self.wanted.extend_from_slice(bytemuck::cast_slice(&bytes[..length])));
        self.seen.clear();
        if let Some(seen) = read_back.seen.get() {
            seen.read(|bytes| self.seen.extend_from_slice(bytemuck::cast_slice(bytes)));
        }
        if let Some(sampled) = read_back.sampled.get().filter(|_| record.has_sampled) {
            self.sampled.clear();
            sampled.read(|bytes| self.sampled.extend_from_slice(bytemuck::cast_slice(bytes)));
        }
        self.record = Some(record);
        self.record
    }

    /// Ranks what a shadow view needs under all that a picture does.
    pub(super) fn demote_to_shadow(&mut self) {
        let needed = self.wanted.iter_mut().filter(|it| it.demand.want >> WANT_RANK_SHIFT == WANT_NEEDED);
        needed.for_each(|it| it.demand.want -= (WANT_NEEDED - WANT_SHADOW) << WANT_RANK_SHIFT);
    }

    /// What that frame wrote for the host, apart from picks.
    pub(super) fn bytes(&self) -> u64 {
        let sampled = if self.record.is_some_and(|it| it.has_sampled) { size_of_val(&self.sampled[..]) } else { 0 };
        (size_of::<Counts>() + size_of_val(&self.wanted[..]) + size_of_val(&self.seen[..]) + sampled) as u64
    }
}
