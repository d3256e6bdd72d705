//! Records a frame's commands, each behind the barrier that it needs.

use std::ffi::CStr;

use ash::vk;

use crate::barrier::{Access, Barrier};
use crate::descriptors::MAX_BOUND;
use crate::frames::Slot;
use crate::pipeline::PUSH_BYTES;
use crate::staging::CHUNK_BYTES;
use crate::{Buffer, GpuError, Memory, Pipeline, Route, lock};

/// How many workgroups a dispatch has.
#[derive(Clone, Copy)]
pub enum Groups<'a> {
    /// Along x and y.
    Direct(u32, u32),
    /// As three words at this offset in a buffer say.
    Indirect(&'a Buffer, u64),
}

/// One frame, being recorded. Frames that share a buffer must be submitted in the order that they were recorded.
///
/// Dropping it submits what was recorded, since each buffer's history already counts those commands.
pub struct Recorder<'a> {
    pub(crate) slot: &'a mut Slot,
    barrier: Barrier,
    ended: bool,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(slot: &'a mut Slot) -> Self {
        Self { slot, barrier: Barrier::default(), ended: false }
    }

    pub(crate) fn device(&self) -> &ash::Device {
        &self.slot.gpu.0.raw
    }

    /// This frame's number.
    pub fn number(&self) -> u64 {
        self.slot.number
    }

    /// Starts a pass, which is labelled and timed until the next one. Passes of one name are added up.
    pub fn pass(&mut self, name: &'static CStr) {
        self.slot.timers.mark(self.slot.commands, Some(name));
    }

    /// Notes what the next command does to a buffer.
    pub(crate) fn touch(&mut self, buffer: &Buffer, access: Access) {
        self.barrier.require(&mut lock(&buffer.0.history), access);
        self.slot.held.push(buffer.0.clone());
        if buffer.0.memory == Memory::Host {
            self.slot.read_back.push(buffer.clone());
        }
    }

    /// Records the barrier for all that was touched since the last one.
    pub(crate) fn flush(&mut self) {
        if let Some(barrier) = std::mem::take(&mut self.barrier).describe() {
            let barriers: [vk::MemoryBarrier2<'_>; 1] = [barrier];
            let info = vk::DependencyInfo::default().memory_barriers(&barriers);
            // SAFETY: the command buffer is recording, outside any rendering.
            unsafe { self.device().cmd_pipeline_barrier2(self.slot.commands, &info) };
        }
    }

    /// Sets every word of a buffer.
    pub fn fill(&mut self, buffer: &Buffer, word: u32) {
        self.touch(buffer, Access::COPY_TO);
        self.flush();
        // SAFETY: the buffer is held, and its size is a multiple of four.
        unsafe { self.device().cmd_fill_buffer(self.slot.commands, buffer.0.raw, 0, vk::WHOLE_SIZE, word) };
    }

    /// Writes bytes at offsets of a buffer. The pieces of one call must not overlap.
    pub fn upload<'b>(
        &mut self,
        to: &Buffer,
        pieces: impl IntoIterator<Item = (u64, &'b [u8])>,
    ) -> Result<(), GpuError> {
        let mut pieces = pieces.into_iter().filter(|(_, bytes)| !bytes.is_empty()).peekable();
        if pieces.peek().is_some() {
            self.touch(to, Access::COPY_TO);
            self.flush();
        }
        for (offset, bytes) in pieces {
            assert!(offset + bytes.len() as u64 <= to.size(), "an upload lies inside its buffer");
            for (dst_offset, part) in (offset..).step_by(CHUNK_BYTES).zip(bytes.chunks(CHUNK_BYTES)) {
                let (from, src_offset) = self.slot.staging.put(&self.slot.gpu, part)?;
                let region = vk::BufferCopy { src_offset, dst_offset, size: part.len() as u64 };
                // SAFETY: both buffers are held and the region is inside each; submitting makes the host's write visible.
                unsafe { self.slot.gpu.0.raw.cmd_copy_buffer(self.slot.commands, from.0.raw, to.0.raw, &[region]) };
            }
        }
        Ok(())
    }

    /// Copies bytes between two different buffers, each given with an offset.
    pub fn copy(&mut self, (from, src_offset): (&Buffer, u64), (to, dst_offset): (&Buffer, u64), size: u64) {
        assert!(src_offset + size <= from.size() && dst_offset + size <= to.size(), "a copy lies inside its buffers");
        if size > 0 {
            self.touch(from, Access::COPY_FROM);
            self.touch(to, Access::COPY_TO);
            self.flush();
            let region = vk::BufferCopy { src_offset, dst_offset, size };
            // SAFETY: both buffers are held, and the region is inside each.
            unsafe { self.device().cmd_copy_buffer(self.slot.commands, from.0.raw, to.0.raw, &[region]) };
        }
    }

    /// Runs a compute pipeline. `buffers` is indexed by [`Use::binding`](crate::Use::binding).
    pub fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        buffers: &[Option<&Buffer>],
        parameters: [u32; 4],
        groups: Groups<'_>,
    ) -> Result<(), GpuError> {
        let arguments: Option<&Buffer> = if let Groups::Indirect(buffer, _) = groups { Some(buffer) } else { None };
        self.bind(pipeline, buffers, parameters, arguments)?;
        // SAFETY: the pipeline and all its buffers are bound and held.
        unsafe {
            match groups {
                Groups::Direct(x, y) => self.device().cmd_dispatch(self.slot.commands, x, y, 1),
                Groups::Indirect(buffer, offset) => {
                    self.device().cmd_dispatch_indirect(self.slot.commands, buffer.0.raw, offset)
                }
            }
        }
        Ok(())
    }

    /// Runs a graphics pipeline over a picture of `size`, drawing as four words at an offset in a buffer say.
    pub fn draw(
        &mut self,
        pipeline: &Pipeline,
        buffers: &[Option<&Buffer>],
        parameters: [u32; 4],
        [width, height]: [u32; 2],
        (arguments, offset): (&Buffer, u64),
    ) -> Result<(), GpuError> {
        self.bind(pipeline, buffers, parameters, Some(arguments))?;
        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0);
        let (device, commands): (&ash::Device, vk::CommandBuffer) = (self.device(), self.slot.commands);
        // SAFETY: the pipeline and all its buffers are bound and held.
        unsafe {
            device.cmd_begin_rendering(commands, &vk::RenderingInfo::default().render_area(area).layer_count(1));
            device.cmd_set_viewport(commands, 0, &[viewport]);
            device.cmd_set_scissor(commands, 0, &[area]);
            device.cmd_draw_indirect(commands, arguments.0.raw, offset, 1, 0);
            device.cmd_end_rendering(commands);
        }
        Ok(())
    }

    fn bind(
        &mut self,
        pipeline: &Pipeline,
        buffers: &[Option<&Buffer>],
        parameters: [u32; 4],
        mut arguments: Option<&Buffer>,
    ) -> Result<(), GpuError> {
        let pipeline = &pipeline.0;
        let set: vk::DescriptorSet = self.slot.descriptors.take(pipeline.set_layout)?;
        let mut push: [u64; PUSH_BYTES / 8] = [0; PUSH_BYTES / 8];
        push[..2].copy_from_slice(&bytemuck::cast::<[u32; 4], [u64; 2]>(parameters));
        let mut ranges = [vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE); MAX_BOUND];
        let mut writes = [vk::WriteDescriptorSet::default(); MAX_BOUND];
        let mut free_ranges = ranges.iter_mut();
        let mut bound: usize = 0;
        for used in &pipeline.uses {
            let buffer: &Buffer = buffers[used.binding as usize].expect("a pass is given each buffer that it declares");
            // A buffer may hold the command's arguments too, and its history must see both uses as one.
            let also: Option<&Buffer> = arguments.take_if(|arguments| arguments.0.raw == buffer.0.raw);
            self.touch(buffer, used.access(pipeline.stages).and(also.map_or(Access::default(), |_| Access::ARGUMENTS)));
            if let Route::Address(index) = used.route {
                push[2 + index as usize] = buffer.0.address;
            } else if let (Some(ty), Some(range)) = (used.descriptor_type(), free_ranges.next()) {
                range.buffer = buffer.0.raw;
                let write =
                    vk::WriteDescriptorSet::default().dst_set(set).dst_binding(used.binding).descriptor_type(ty);
                writes[bound] = write.buffer_info(std::slice::from_ref(range));
                bound += 1;
            }
        }
        if let Some(arguments) = arguments {
            self.touch(arguments, Access::ARGUMENTS);
        }
        self.flush();
        self.slot.held.push(pipeline.clone());
        let (device, commands): (&ash::Device, vk::CommandBuffer) = (self.device(), self.slot.commands);
        // SAFETY: the set is new and has the pipeline's layout, and all that it names is held.
        unsafe {
            device.update_descriptor_sets(&writes[..bound], &[]);
            device.cmd_bind_pipeline(commands, pipeline.bind_point, pipeline.raw);
            device.cmd_bind_descriptor_sets(commands, pipeline.bind_point, pipeline.layout, 0, &[set], &[]);
            device.cmd_push_constants(commands, pipeline.layout, pipeline.shader_stages, 0, bytemuck::bytes_of(&push));
        }
        Ok(())
    }

    /// Sends the frame to the GPU, and gives its number. Once it has finished, the host buffers that it wrote can be read.
    pub fn submit(mut self) -> Result<u64, GpuError> {
        self.end(&[], &[]).map(|()| self.number())
    }

    /// Submits the frame, to run after the semaphores of `waits` and to signal those of `signals`.
    pub(crate) fn end(
        &mut self,
        waits: &[vk::SemaphoreSubmitInfo<'_>],
        signals: &[vk::SemaphoreSubmitInfo<'_>],
    ) -> Result<(), GpuError> {
        self.ended = true;
        for buffer in self.slot.read_back.drain(..) {
            self.barrier.require(&mut lock(&buffer.0.history), Access::HOST_READ);
        }
        self.flush();
        self.slot.timers.mark(self.slot.commands, None);
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(self.slot.commands)];
        let info = vk::SubmitInfo2::default().command_buffer_infos(&commands);
        let info = info.wait_semaphore_infos(waits).signal_semaphore_infos(signals);
        // SAFETY: the command buffer is recording, the fence is reset, and the lock guards the queue.
        unsafe {
            self.device().end_command_buffer(self.slot.commands)?;
            self.device().queue_submit2(*lock(&self.slot.gpu.0.queue), &[info], self.slot.fence)?;
        }
        self.slot.submitted = true;
        Ok(())
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        if !self.ended {
            // This happens only while another error is being returned, which is the one to report.
            let _ = self.end(&[], &[]);
        }
    }
}
