//! A timestamp and a debug label for each pass of a frame.

use std::ffi::CStr;

use ash::vk;

use crate::{Gpu, GpuError};

/// Passes past this many in a frame are timed with the one before them.
const MAX_STAMPS: usize = 512;

pub(super) struct Timers {
    gpu: Gpu,
    pool: vk::QueryPool,
    /// The pass that starts at each timestamp, if any.
    stamps: Vec<Option<&'static CStr>>,
    open: Option<&'static CStr>,
}

impl Timers {
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(MAX_STAMPS as u32);
        // SAFETY: `info` points to nothing.
        let pool: vk::QueryPool = unsafe { gpu.0.raw.create_query_pool(&info, None) }?;
        gpu.label(pool, "pass timers");
        Ok(Self { gpu: gpu.clone(), pool, stamps: Vec::new(), open: None })
    }

    pub fn start(&mut self, commands: vk::CommandBuffer) {
        self.stamps.clear();
        self.open = None;
        // SAFETY: `commands` is recording, and the pool's last frame has finished.
        unsafe { self.gpu.0.raw.cmd_reset_query_pool(commands, self.pool, 0, MAX_STAMPS as u32) };
    }

    /// Ends the pass that is open, and starts `next`, unless they are the same.
    pub fn mark(&mut self, commands: vk::CommandBuffer, next: Option<&'static CStr>) {
        let open = std::mem::replace(&mut self.open, next);
        if open == next {
            return;
        }
        let device = &self.gpu.0;
        // lavapipe takes a timestamp only when it next flushes its work, which a second one makes it do.
        let stamps = usize::from(device.info.timestamp_bits > 0) << u8::from(device.info.is_lavapipe);
        let has_room = self.stamps.len() + stamps * (1 + usize::from(next.is_some())) <= MAX_STAMPS;
        // SAFETY: `commands` is recording, each query is written once after its reset, and labels are balanced.
        unsafe {
            if let Some(debug) = &device.debug {
                if open.is_some() {
                    debug.cmd_end_debug_utils_label(commands);
                }
                if let Some(name) = next {
                    debug.cmd_begin_debug_utils_label(commands, &vk::DebugUtilsLabelEXT::default().label_name(name));
                }
            }
            for _ in 0..if has_room { stamps } else { 0 } {
                let query: u32 = self.stamps.len() as u32;
                device.raw.cmd_write_timestamp2(commands, vk::PipelineStageFlags2::ALL_COMMANDS, self.pool, query);
                self.stamps.push(next);
            }
        }
    }

    /// Adds up the milliseconds of each name, in order of first use, once the frame has finished.
    pub fn read(&self, passes: &mut Vec<(&'static str, f32)>) -> Result<(), GpuError> {
        passes.clear();
        if self.stamps.is_empty() {
            return Ok(());
        }
        let device = &self.gpu.0;
        let mut ticks: [u64; MAX_STAMPS] = [0; MAX_STAMPS];
        let ticks: &mut [u64] = &mut ticks[..self.stamps.len()];
        let flags: vk::QueryResultFlags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: each of these queries was written by a frame that was submitted.
        unsafe { device.raw.get_query_pool_results(self.pool, 0, ticks, flags) }?;
        for (name, pair) in std::iter::zip(&self.stamps, ticks.windows(2)) {
            let Some(name) = name.and_then(|name| name.to_str().ok()) else { continue };
            let elapsed: u64 = pair[1].wrapping_sub(pair[0]) & (u64::MAX >> (64 - device.info.timestamp_bits));
            let ms: f32 = elapsed as f32 * device.info.timestamp_ns * 1e-6;
            match passes.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += ms,
                None => passes.push((name, ms)),
            }
        }
        Ok(())
    }
}

impl Drop for Timers {
    fn drop(&mut self) {
        // SAFETY: the owner waits for its frame before it drops this.
        unsafe { self.gpu.0.raw.destroy_query_pool(self.pool, None) };
    }
}
