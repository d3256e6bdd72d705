//! Submits graphs to the device's queue, for programs with no command buffers of their own.

use ash::vk;

use crate::{CommandBuffer, Gpu, GpuError, Graph, InFlight, Recorded, lock};

/// Frames that a [`Submitter`] may have submitted and unfinished at once.
pub const FRAMES_IN_FLIGHT: usize = 2;

/// A ring of command buffers.
pub struct Submitter {
    /// The oldest first.
    slots: [Submission; FRAMES_IN_FLIGHT],
}

impl Submitter {
    /// Makes the ring.
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        Ok(Self { slots: [Submission::new(gpu)?, Submission::new(gpu)?] })
    }

    /// Records a graph and sends it to the GPU, first waiting for the frame whose place it takes.
    pub fn submit(&mut self, graph: &mut Graph) -> Result<Recorded, GpuError> {
        self.slots.rotate_left(1);
        let [.., slot] = &mut self.slots;
        // SAFETY: the command buffer has just been begun, and is submitted next.
        let (frame, recorded) = graph.record(unsafe { CommandBuffer::from_raw(slot.begin()?) })?;
        slot.submit(&[], &[])?;
        slot.frame = Some(frame);
        Ok(recorded)
    }

    /// Tells the graph of the frames that have finished. It never waits.
    pub fn poll(&mut self) -> Result<(), GpuError> {
        self.slots.iter_mut().try_for_each(|slot| slot.wait(0))
    }

    /// Waits until another frame could be submitted at once.
    pub fn wait_for_room(&mut self) -> Result<(), GpuError> {
        self.slots[0].wait(u64::MAX)
    }

    /// Waits for every frame.
    pub fn wait_all(&mut self) -> Result<(), GpuError> {
        self.slots.iter_mut().try_for_each(|slot| slot.wait(u64::MAX))
    }
}

/// A command buffer with its fence.
pub(crate) struct Submission {
    gpu: Gpu,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
    is_pending: bool,
    frame: Option<InFlight>,
}

impl Submission {
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let device = &gpu.0.raw;
        let mut slot = Self {
            gpu: gpu.clone(),
            pool: vk::CommandPool::null(),
            commands: vk::CommandBuffer::null(),
            fence: vk::Fence::null(),
            is_pending: false,
            frame: None,
        };
        // SAFETY: the infos point to nothing, and the queue family is the device's.
        unsafe {
            let pool = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.info().queue_family);
            slot.pool = device.create_command_pool(&pool, None)?;
            let commands = vk::CommandBufferAllocateInfo::default().command_pool(slot.pool).command_buffer_count(1);
            slot.commands = device.allocate_command_buffers(&commands)?[0];
            slot.fence = device.create_fence(&vk::FenceCreateInfo::default(), None)?;
        }
        gpu.label(slot.pool, "frame commands");
        gpu.label(slot.fence, "frame finished");
        Ok(slot)
    }

    /// Waits for its last commands, for at most so long.
    pub fn wait(&mut self, nanoseconds: u64) -> Result<(), GpuError> {
        if !self.is_pending {
            return Ok(());
        }
        // SAFETY: the fence was submitted with the frame.
        unsafe {
            match self.gpu.0.raw.wait_for_fences(&[self.fence], true, nanoseconds) {
                Err(vk::Result::TIMEOUT) => return Ok(()),
                result => result?,
            }
            self.frame.take().into_iter().for_each(|frame| frame.finished());
        }
        self.is_pending = false;
        Ok(())
    }

    /// Waits for its last commands, and starts recording.
    pub fn begin(&mut self) -> Result<vk::CommandBuffer, GpuError> {
        self.wait(u64::MAX)?;
        let device = &self.gpu.0.raw;
        // SAFETY: its last commands have finished.
        unsafe {
            device.reset_fences(&[self.fence])?;
            device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            device.begin_command_buffer(self.commands, &once)?;
        }
        Ok(self.commands)
    }

    /// Submits what was recorded, to run after the semaphores of `waits` and to signal those of `signals`.
    pub fn submit(
        &mut self,
        waits: &[vk::SemaphoreSubmitInfo<'_>],
        signals: &[vk::SemaphoreSubmitInfo<'_>],
    ) -> Result<(), GpuError> {
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(self.commands)];
        let info = vk::SubmitInfo2::default().command_buffer_infos(&commands);
        let info = info.wait_semaphore_infos(waits).signal_semaphore_infos(signals);
        // SAFETY: the command buffer is recording, the fence is reset, and the lock guards the queue.
        unsafe {
            self.gpu.0.raw.end_command_buffer(self.commands)?;
            self.gpu.0.raw.queue_submit2(*lock(&self.gpu.0.queue), &[info], self.fence)?;
        }
        self.is_pending = true;
        Ok(())
    }
}

impl Drop for Submission {
    fn drop(&mut self) {
        // A lost device runs nothing more, so a failed wait leaves it just as safe to go on.
        let _ = self.wait(u64::MAX);
        // SAFETY: its commands have finished.
        unsafe {
            self.gpu.0.raw.destroy_fence(self.fence, None);
            self.gpu.0.raw.destroy_command_pool(self.pool, None);
        }
    }
}
