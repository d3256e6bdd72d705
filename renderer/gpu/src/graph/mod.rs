//! Collects a frame's commands, and records them with the barriers that their declared uses need.

mod bind;
mod command;
mod descriptors;
mod frame;
mod record;
mod schedule;
mod staging;
mod timers;
mod transfer;

use std::collections::{HashMap, VecDeque};
use std::ffi::CStr;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk::{self, AccessFlags2 as Flags, Handle, ImageLayout as Layout, PipelineStageFlags2 as Stages};

use crate::{Access, Buffer, FRAMES_IN_FLIGHT, Gpu, GpuError, Image};
pub use bind::{Attachments, Draw, Groups, Primitives};
use command::{Command, Operation, Scope, Transition};
use frame::{Frame, Held};
pub use record::{CommandBuffer, InFlight, Recorded};
use schedule::{Schedule, Touch};
pub use transfer::Patch;

/// The commands of the next frame, and what the frames in flight must keep. It neither submits nor waits.
///
/// Commands take effect as if they ran in the order that they were added.
pub struct Graph {
    gpu: Gpu,
    /// What the next frame's commands have been given so far.
    frame: Frame,
    commands: Vec<Command>,
    transitions: Vec<Transition>,
    schedule: Schedule,
    /// The layout that the commands so far leave each image in.
    layouts: HashMap<vk::Image, (Image, Layout)>,
    pass: &'static CStr,
    rename: fn(&'static CStr) -> &'static CStr,
    /// Of the command that is being added.
    touches: Vec<Touch>,
    scope: Scope,
    placed_transitions: usize,
    /// The oldest first, in both.
    in_flight: VecDeque<Frame>,
    spare: VecDeque<Frame>,
    /// The number of the last frame that is known to have finished.
    finished: Arc<AtomicU64>,
    barriers: Vec<vk::ImageMemoryBarrier2<'static>>,
}

// SAFETY: only `barriers` holds pointers, and those are null.
unsafe impl Send for Graph {}
// SAFETY: as above.
unsafe impl Sync for Graph {}

impl Graph {
    /// A graph with no commands, whose first frame has the number 1.
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        Ok(Self {
            gpu: gpu.clone(),
            frame: Frame::new(gpu, 1)?,
            commands: Vec::new(),
            transitions: Vec::new(),
            schedule: Schedule::default(),
            layouts: HashMap::new(),
            pass: c"upload",
            rename: std::convert::identity,
            touches: Vec::new(),
            scope: Scope::default(),
            placed_transitions: 0,
            in_flight: VecDeque::with_capacity(FRAMES_IN_FLIGHT + 1),
            spare: (0..FRAMES_IN_FLIGHT).map(|_| Frame::new(gpu, 0)).collect::<Result<_, _>>()?,
            finished: Arc::default(),
            barriers: Vec::new(),
        })
    }

    /// Its device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The number of the frame that commands are being added to.
    pub fn number(&self) -> u64 {
        self.frame.number
    }

    /// Names the commands from here on, for labels and times. Passes of one name are added up.
    pub fn pass(&mut self, name: &'static CStr) {
        self.pass = (self.rename)(name);
    }

    /// Has `add` add commands whose passes go by other names.
    pub fn renamed<T>(&mut self, rename: fn(&'static CStr) -> &'static CStr, add: impl FnOnce(&mut Self) -> T) -> T {
        let usual = std::mem::replace(&mut self.rename, rename);
        let added = add(self);
        self.rename = usual;
        added
    }

    /// Whether the GPU is known to have run a frame.
    pub fn is_finished(&self, frame: u64) -> bool {
        frame <= self.finished.load(Ordering::Acquire)
    }

    /// Lets go of all that finished frames held.
    pub fn retire(&mut self) {
        let finished = self.finished.load(Ordering::Acquire);
        while let Some(mut frame) = self.in_flight.pop_front_if(|frame| frame.number <= finished) {
            frame.held.clear();
            self.spare.push_back(frame);
        }
    }

    /// Gives the milliseconds of each pass of a frame that has just finished, and does nothing for any other.
    pub fn pass_times(&self, number: u64, passes: &mut Vec<(&'static str, f32)>) -> Result<(), GpuError> {
        let mut frames = self.in_flight.iter().chain(&self.spare);
        let frame = frames.find(|frame| frame.number == number && self.is_finished(number));
        frame.map_or(Ok(()), |frame| frame.timers.read(passes))
    }

    /// Drops the commands that have not been recorded.
    pub fn discard(&mut self) -> Result<(), GpuError> {
        self.clear();
        self.frame.restart(self.frame.number)
    }

    fn clear(&mut self) {
        self.commands.clear();
        self.transitions.clear();
        self.schedule.clear();
        self.layouts.clear();
        self.touches.clear();
        (self.scope, self.placed_transitions, self.pass) = (Scope::default(), 0, c"upload");
    }

    /// Notes what the command that is being added does to a buffer.
    fn touch(&mut self, buffer: &Buffer, access: Access, scope: Scope, bytes: Option<Range<u64>>) {
        self.touches.push(Touch { resource: Arc::as_ptr(&buffer.0) as u64, access, bytes });
        self.scope = self.scope.and(scope);
        self.frame.held.push(Held::Buffer(buffer.clone()));
    }

    /// The same for an image. A change of layout is a write.
    fn touch_image(&mut self, image: &Image, access: Access, scope: Scope, layout: Layout) {
        let known = self.layouts.insert(image.0.raw, (image.clone(), layout)).map(|(_, known)| known);
        let from = known.unwrap_or_else(|| *crate::lock(&image.0.layout));
        if from != layout {
            self.transitions.push(Transition { level: 0, image: image.clone(), from, to: layout });
        }
        let access = if from == layout { access } else { Access::Write };
        self.touches.push(Touch { resource: image.0.raw.as_raw(), access, bytes: None });
        self.scope = self.scope.and(scope);
        self.frame.held.push(Held::Image(image.clone()));
    }

    /// Adds a command that does what has been noted since the last one.
    fn add(&mut self, operation: Operation) {
        let level = self.schedule.place(&self.touches);
        self.touches.clear();
        self.transitions[self.placed_transitions..].iter_mut().for_each(|transition| transition.level = level);
        self.placed_transitions = self.transitions.len();
        let (order, scope) = (self.commands.len(), std::mem::take(&mut self.scope));
        self.commands.push(Command { level, order, pass: self.pass, scope, operation });
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        self.retire();
        if !self.in_flight.is_empty() {
            self.gpu.wait_idle();
        }
    }
}

const COPY_FROM: Scope = Scope { stages: Stages::ALL_TRANSFER, flags: Flags::TRANSFER_READ };
const COPY_TO: Scope = Scope { stages: Stages::ALL_TRANSFER, flags: Flags::TRANSFER_WRITE };
