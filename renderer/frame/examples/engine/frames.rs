//! A ring of command buffers, which tells vgeo when each of its frames has finished.

use std::rc::Rc;

use ash::prelude::VkResult;
use ash::vk;
use vgeo_gpu::InFlight;

use super::device::Device;

pub struct Frames {
    /// The oldest first; the last is the one being recorded.
    slots: Vec<Slot>,
    pool: vk::CommandPool,
    device: Rc<Device>,
}

pub struct Slot {
    pub commands: vk::CommandBuffer,
    /// For the swapchain to signal when the frame's image is free.
    pub acquired: vk::Semaphore,
    fence: vk::Fence,
    in_flight: Option<InFlight>,
}

impl Frames {
    pub fn new(device: &Rc<Device>, count: u32) -> VkResult<Self> {
        let pool = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        let fence = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        // SAFETY: the infos point to nothing.
        unsafe {
            let pool = device.raw.create_command_pool(&pool.queue_family_index(device.queue_family), None)?;
            let buffers = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(count);
            let slots = device.raw.allocate_command_buffers(&buffers)?.into_iter().map(|commands| {
                let acquired = device.raw.create_semaphore(&Default::default(), None)?;
                Ok(Slot { commands, acquired, fence: device.raw.create_fence(&fence, None)?, in_flight: None })
            });
            Ok(Self { slots: slots.collect::<VkResult<_>>()?, pool, device: device.clone() })
        }
    }

    /// Waits for the oldest frame, and begins a new one in its place.
    pub fn begin(&mut self) -> VkResult<&Slot> {
        self.slots.rotate_left(1);
        let slot = self.slots.last_mut().expect("there is a slot");
        slot.wait(&self.device)?;
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: its last commands have run.
        unsafe {
            self.device.raw.reset_command_buffer(slot.commands, Default::default())?;
            self.device.raw.begin_command_buffer(slot.commands, &once)?;
        }
        Ok(slot)
    }

    /// Submits the frame that was begun last, with what vgeo recorded into it.
    pub fn submit(
        &mut self,
        in_flight: Option<InFlight>,
        waits: &[vk::SemaphoreSubmitInfo<'_>],
        signals: &[vk::SemaphoreSubmitInfo<'_>],
    ) -> VkResult<()> {
        let (device, slot) = (&self.device.raw, self.slots.last_mut().expect("there is a slot"));
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(slot.commands)];
        let info = vk::SubmitInfo2::default().wait_semaphore_infos(waits).signal_semaphore_infos(signals);
        slot.in_flight = in_flight;
        // SAFETY: the command buffer is recording, and `begin` has waited for the fence.
        unsafe {
            device.end_command_buffer(slot.commands)?;
            device.reset_fences(&[slot.fence])?;
            device.queue_submit2(self.device.queue, &[info.command_buffer_infos(&buffers)], slot.fence)
        }
    }

    /// Waits until the queue has nothing left to run or to present.
    pub fn wait_idle(&mut self) -> VkResult<()> {
        // SAFETY: one thread uses the queue.
        unsafe { self.device.raw.queue_wait_idle(self.device.queue) }?;
        self.slots.iter_mut().try_for_each(|slot| slot.wait(&self.device))
    }
}

impl Slot {
    fn wait(&mut self, device: &Device) -> VkResult<()> {
        // SAFETY: once the fence has signalled, the frame's commands have run.
        unsafe {
            device.raw.wait_for_fences(&[self.fence], true, u64::MAX)?;
            if let Some(frame) = self.in_flight.take() {
                frame.finished();
            }
        }
        Ok(())
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // SAFETY: nothing runs after the wait, even if that failed for a lost device.
        unsafe {
            let _ = self.device.raw.queue_wait_idle(self.device.queue);
            for slot in &self.slots {
                self.device.raw.destroy_semaphore(slot.acquired, None);
                self.device.raw.destroy_fence(slot.fence, None);
            }
            self.device.raw.destroy_command_pool(self.pool, None);
        }
    }
}
