//! Writes a graph into a command buffer, level by level, and hears when the GPU has run it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stages};

use super::Graph;
use super::command::{Operation, Scope, Transition};
use super::frame::Frame;
use crate::{GpuError, lock};

/// Whatever comes before or after a frame on its queue.
const ANYTHING: Scope = Scope {
    stages: Stages::ALL_COMMANDS,
    flags: Flags::from_raw(Flags::MEMORY_READ.as_raw() | Flags::MEMORY_WRITE.as_raw()),
};
const HOST: Scope = Scope { stages: Stages::HOST, flags: Flags::HOST_READ };

/// A command buffer that one frame can be recorded into.
pub struct CommandBuffer(vk::CommandBuffer);

impl CommandBuffer {
    /// Lends a command buffer of the caller's.
    ///
    /// # Safety
    /// It is a primary command buffer of the device and its queue's family, and is recording, outside any rendering.
    /// If a frame is recorded into it, it is submitted once, to the device's queue, before any later frame is, and
    /// before any call of the renderer that submits or waits.
    pub unsafe fn from_raw(commands: vk::CommandBuffer) -> Self {
        Self(commands)
    }
}

/// A frame that has been recorded. vgeo keeps all that it uses until it, or a later one, is said to have finished.
#[must_use = "until a frame is said to have finished, no page is requested and no memory is reused"]
pub struct InFlight {
    number: u64,
    finished: Arc<AtomicU64>,
}

impl InFlight {
    /// Says that the frame has finished. It can be called from any thread, and does not wait.
    ///
    /// # Safety
    /// The host has seen a fence or a semaphore signal that the frame's command buffer has run.
    pub unsafe fn finished(self) {
        self.finished.fetch_max(self.number, Ordering::Release);
    }
}

/// What a frame's commands came to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Recorded {
    /// Compute dispatches, even empty ones.
    pub dispatches: u32,
    /// Pipeline barriers.
    pub barriers: u32,
}

impl Graph {
    /// Records the commands, and starts the next frame. An error leaves the command buffer as it was.
    pub fn record(&mut self, CommandBuffer(commands): CommandBuffer) -> Result<(InFlight, Recorded), GpuError> {
        self.retire();
        let number = self.frame.number;
        let next = match self.spare.pop_front() {
            Some(mut spare) => spare.restart(number + 1).map(|()| spare)?,
            None => Frame::new(&self.gpu, number + 1)?,
        };
        let mut frame = std::mem::replace(&mut self.frame, next);
        let mut all = std::mem::take(&mut self.commands);
        all.sort_unstable_by_key(|command| (command.level, command.order));
        let end = all.last().map_or(0, |last| last.level + 1);
        for (image, from) in self.layouts.values() {
            let to = image.0.rests_in.unwrap_or(*from);
            *lock(&image.0.layout) = to;
            self.transitions.extend((to != *from).then(|| Transition {
                level: end,
                image: image.clone(),
                from: *from,
                to,
            }));
        }

        frame.timers.start(commands);
        let (mut before, mut recorded) = (ANYTHING, Recorded { dispatches: 0, barriers: end + 1 });
        for level in all.chunk_by(|one, next| one.level == next.level) {
            let scope = level.iter().fold(Scope::default(), |scope, command| scope.and(command.scope));
            frame.timers.mark(commands, Some(level[0].pass));
            self.record_barrier(commands, level[0].level, [std::mem::replace(&mut before, scope), scope]);
            for command in level {
                frame.timers.mark(commands, Some(command.pass));
                // SAFETY: the command buffer is recording, and the frame holds all that the command names.
                unsafe { command.operation.record(&self.gpu, commands) };
                let is_dispatch =
                    matches!(command.operation, Operation::Dispatch(..) | Operation::DispatchIndirect(..));
                recorded.dispatches += u32::from(is_dispatch);
            }
        }
        frame.timers.mark(commands, None);
        self.record_barrier(commands, end, [ANYTHING, ANYTHING.and(HOST)]);

        self.commands = all;
        self.clear();
        self.in_flight.push_back(frame);
        Ok((InFlight { number, finished: self.finished.clone() }, recorded))
    }

    /// Each barrier waits for the level before it, so the chain of them orders a level after all earlier ones.
    fn record_barrier(&mut self, commands: vk::CommandBuffer, level: u32, [from, to]: [Scope; 2]) {
        self.barriers.clear();
        self.barriers.extend(self.transitions.iter().filter(|change| change.level == level).map(|change| {
            vk::ImageMemoryBarrier2::default()
                .src_stage_mask(from.stages)
                .src_access_mask(from.flags)
                .dst_stage_mask(to.stages)
                .dst_access_mask(to.flags)
                .old_layout(change.from)
                .new_layout(change.to)
                .image(change.image.0.raw)
                .subresource_range(change.image.0.whole())
        }));
        let memory = [vk::MemoryBarrier2::default()
            .src_stage_mask(from.stages)
            .src_access_mask(from.flags)
            .dst_stage_mask(to.stages)
            .dst_access_mask(to.flags)];
        let info = vk::DependencyInfo::default().memory_barriers(&memory).image_memory_barriers(&self.barriers);
        // SAFETY: the command buffer is recording, outside any rendering.
        unsafe { self.gpu.0.raw.cmd_pipeline_barrier2(commands, &info) };
    }
}
