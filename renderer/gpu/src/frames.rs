//! Frames in flight, and all that each must keep until the GPU has run it.

use std::any::Any;
use std::sync::Arc;

use ash::vk;

use crate::descriptors::Descriptors;
use crate::staging::Staging;
use crate::timers::Timers;
use crate::{Buffer, Gpu, GpuError, Recorder};

/// Frames that may be submitted and unfinished at once.
pub const FRAMES_IN_FLIGHT: usize = 2;

/// A ring of frames, numbered from 1 in the order that they are begun.
pub struct Frames {
    slots: Vec<Slot>,
    begun: u64,
}

pub(crate) struct Slot {
    pub gpu: Gpu,
    pool: vk::CommandPool,
    pub commands: vk::CommandBuffer,
    pub fence: vk::Fence,
    pub number: u64,
    pub submitted: bool,
    pub descriptors: Descriptors,
    pub staging: Staging,
    pub timers: Timers,
    /// What the commands touch.
    pub held: Vec<Arc<dyn Any + Send + Sync>>,
    /// Host buffers that the commands write.
    pub read_back: Vec<Buffer>,
}

impl Frames {
    /// Makes the ring.
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        Ok(Self { slots: (0..FRAMES_IN_FLIGHT).map(|_| Slot::new(gpu)).collect::<Result<_, _>>()?, begun: 0 })
    }

    /// The number that the next frame will have.
    pub fn next_number(&self) -> u64 {
        self.begun + 1
    }

    /// Starts the next frame, first waiting for the one whose place it takes.
    pub fn begin(&mut self) -> Result<Recorder<'_>, GpuError> {
        self.begun += 1;
        let slot: &mut Slot = &mut self.slots[self.begun as usize % FRAMES_IN_FLIGHT];
        slot.restart(self.begun)?;
        Ok(Recorder::new(slot))
    }

    fn submitted(&self, frame: u64) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.number == frame && slot.submitted)
    }

    /// Whether the GPU has nothing left to do for a frame. It never waits.
    pub fn is_finished(&self, frame: u64) -> Result<bool, GpuError> {
        // SAFETY: the fence is live.
        Ok(self.submitted(frame).map_or(Ok(true), |slot| unsafe { slot.gpu.0.raw.get_fence_status(slot.fence) })?)
    }

    /// Waits until the GPU has run a frame.
    pub fn wait(&self, frame: u64) -> Result<(), GpuError> {
        self.submitted(frame).map_or(Ok(()), Slot::wait)
    }

    /// Waits for every frame, and lets go of all that they held.
    pub fn wait_all(&mut self) -> Result<(), GpuError> {
        self.slots.iter_mut().try_for_each(|slot| slot.wait().map(|()| slot.held.clear()))
    }

    /// Gives the milliseconds of each pass of a finished frame, if it is one of the last [`FRAMES_IN_FLIGHT`].
    pub fn pass_times(&self, frame: u64, passes: &mut Vec<(&'static str, f32)>) -> Result<(), GpuError> {
        self.submitted(frame).map_or(Ok(()), |slot| slot.timers.read(passes))
    }
}

impl Slot {
    fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let device: &ash::Device = &gpu.0.raw;
        let mut slot = Self {
            gpu: gpu.clone(),
            pool: vk::CommandPool::null(),
            commands: vk::CommandBuffer::null(),
            fence: vk::Fence::null(),
            number: 0,
            submitted: false,
            descriptors: Descriptors::new(gpu),
            staging: Staging::default(),
            timers: Timers::new(gpu)?,
            held: Vec::new(),
            read_back: Vec::new(),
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

    fn wait(&self) -> Result<(), GpuError> {
        if self.submitted {
            // SAFETY: the fence is live, and was submitted.
            unsafe { self.gpu.0.raw.wait_for_fences(&[self.fence], true, u64::MAX) }?;
        }
        Ok(())
    }

    fn restart(&mut self, number: u64) -> Result<(), GpuError> {
        self.wait()?;
        (self.number, self.submitted) = (number, false);
        let device: &ash::Device = &self.gpu.0.raw;
        // SAFETY: the slot's last frame has finished.
        unsafe {
            device.reset_fences(&[self.fence])?;
            device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            device.begin_command_buffer(self.commands, &once)?;
        }
        self.descriptors.reset()?;
        self.staging.reset();
        self.held.clear();
        self.read_back.clear();
        self.timers.start(self.commands);
        Ok(())
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // A lost device runs nothing more, so a failed wait leaves it just as safe to go on.
        let _ = self.wait();
        // SAFETY: the slot's frame has finished.
        unsafe {
            self.gpu.0.raw.destroy_fence(self.fence, None);
            self.gpu.0.raw.destroy_command_pool(self.pool, None);
        }
    }
}
