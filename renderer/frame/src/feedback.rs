//! Carries each frame's counters and page requests to the host, with no wait.

use bytemuck::Zeroable;
use vgeo_gpu::{FRAMES_IN_FLIGHT, Frames, Gpu, GpuError, Memory, Recorder};
use vgeo_scene::World;
use vgeo_shaders::layout::{State, Wanted};

use crate::setup::Setup;
use crate::store::{Store, room_for};
use crate::targets::Targets;

/// What the host knew of a frame when it recorded it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ticket {
    pub frame: u64,
    /// Of the stock, then.
    pub layout: u64,
    pub revision: u64,
    pub pool_floor: f32,
    pub list_floor: f32,
    pub asked: f32,
    pub capacity: u32,
    pub instances: u32,
    pub terrain: TerrainCounts,
    /// It was shaded, and the frames before it had the same inputs for long enough.
    pub has_converged: bool,
}

/// Of all the world's terrains together.
#[derive(Clone, Copy, Default)]
pub(crate) struct TerrainCounts {
    pub shown: u32,
    pub pending: u32,
    pub sunk: u32,
    pub built: u64,
    pub cancelled: u64,
    pub bytes: u64,
    pub starved_by: Option<&'static str>,
}

impl TerrainCounts {
    pub fn of(world: &World, sunk: u32) -> Self {
        world.terrain_reports().fold(Self { sunk, ..Self::default() }, |sum, (_, report)| Self {
            shown: sum.shown + report.shown,
            pending: sum.pending + report.pending,
            sunk,
            built: sum.built + report.built,
            cancelled: sum.cancelled + report.cancelled,
            bytes: sum.bytes + report.bytes,
            starved_by: sum.starved_by.or(report.starved_by),
        })
    }
}

impl Ticket {
    pub fn threshold(&self) -> f32 {
        self.asked.max(self.pool_floor).max(self.list_floor)
    }
}

#[derive(Default)]
pub(crate) struct Mailbox {
    ticket: Option<Ticket>,
    state: Store,
    seen: Store,
    pub wanted: Store,
}

impl Mailbox {
    /// Has the frame leave its state here, once its passes have been recorded.
    pub fn post(&self, frame: &mut Recorder<'_>, targets: &Targets) {
        frame.copy((targets.state.buffer(), 0), (self.state.buffer(), 0), self.state.buffer().size());
        self.post_seen(frame, targets);
    }

    pub fn post_seen(&self, frame: &mut Recorder<'_>, targets: &Targets) {
        if let Some(seen) = self.seen.get() {
            frame.copy((targets.seen.buffer(), 0), (seen, 0), seen.size());
        }
    }
}

pub(crate) struct Feedback {
    /// The oldest first.
    mailboxes: [Mailbox; FRAMES_IN_FLIGHT],
    /// Of the newest finished frame, as are the rest.
    pub ticket: Option<Ticket>,
    pub state: State,
    pub wanted: Vec<Wanted>,
    pub seen: Vec<u32>,
}

impl Default for Feedback {
    fn default() -> Self {
        Self {
            mailboxes: Default::default(),
            ticket: None,
            state: State::zeroed(),
            wanted: Vec::new(),
            seen: Vec::new(),
        }
    }
}

impl Feedback {
    /// Gives a new frame the oldest mailbox, whose own frame has finished.
    pub fn open(&mut self, gpu: &Gpu, ticket: Ticket, setup: &Setup, seen_bytes: u64) -> Result<&Mailbox, GpuError> {
        self.mailboxes.rotate_left(1);
        let [.., mailbox] = &mut self.mailboxes;
        mailbox.state.fit(gpu, "counters", size_of::<State>() as u64, Memory::Host)?;
        mailbox.seen.fit(gpu, "seen objects", seen_bytes, Memory::Host)?;
        mailbox.wanted.fit(
            gpu,
            "page requests",
            (room_for(setup.pages as usize) * size_of::<Wanted>()) as u64,
            Memory::Host,
        )?;
        mailbox.ticket = Some(ticket);
        Ok(mailbox)
    }

    /// Reads the frames that have finished since the last call. True if there was one.
    pub fn collect(&mut self, frames: &Frames) -> Result<bool, GpuError> {
        let mut newest: Option<&Mailbox> = None;
        for mailbox in &mut self.mailboxes {
            if let Some(ticket) = mailbox.ticket
                && frames.is_finished(ticket.frame)?
            {
                self.ticket = mailbox.ticket.take();
                newest = Some(mailbox);
            }
        }
        let Some(mailbox) = newest else { return Ok(false) };
        self.state = mailbox.state.buffer().read(|bytes| bytemuck::pod_read_unaligned(&bytes[..size_of::<State>()]));
        self.wanted.clear();
        let length: usize = self.state.wanted_count as usize * size_of::<Wanted>();
        mailbox.wanted.buffer().read(|bytes| self.wanted.extend_from_slice(bytemuck::cast_slice(&bytes[..length])));
        self.seen.clear();
        if let Some(seen) = mailbox.seen.get() {
            seen.read(|bytes| self.seen.extend_from_slice(bytemuck::cast_slice(bytes)));
        }
        Ok(true)
    }
}
