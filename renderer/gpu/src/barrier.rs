//! Works out the barrier that a command needs from what was last done to each thing that it touches.

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stages};

/// What a command does to one resource.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Access {
    pub stages: Stages,
    pub flags: Flags,
}

impl Access {
    pub const COPY_FROM: Self = Self { stages: Stages::ALL_TRANSFER, flags: Flags::TRANSFER_READ };
    pub const COPY_TO: Self = Self { stages: Stages::ALL_TRANSFER, flags: Flags::TRANSFER_WRITE };
    pub const ARGUMENTS: Self = Self { stages: Stages::DRAW_INDIRECT, flags: Flags::INDIRECT_COMMAND_READ };
    pub const HOST_READ: Self = Self { stages: Stages::HOST, flags: Flags::HOST_READ };

    fn writes(self) -> bool {
        self.flags.intersects(Flags::TRANSFER_WRITE | Flags::SHADER_STORAGE_WRITE)
    }

    pub fn and(self, other: Self) -> Self {
        Self { stages: self.stages | other.stages, flags: self.flags | other.flags }
    }
}

/// A resource's last write, and the reads that have been ordered after it. It carries over from one submission to the
/// next, since there is one queue.
#[derive(Debug, Default)]
pub(crate) struct History {
    write: Access,
    reads: Access,
}

/// One memory barrier that covers all the resources of a command.
#[derive(Debug, Default)]
pub(crate) struct Barrier {
    from: Access,
    to: Access,
}

impl Barrier {
    /// Widens this barrier so that `access` is safe after `history`, and adds the access to the history.
    pub fn require(&mut self, history: &mut History, access: Access) {
        if access.writes() {
            self.from = self.from.and(history.write).and(Access { stages: history.reads.stages, flags: Flags::NONE });
            self.to = self.to.and(access);
            *history = History { write: access, reads: Access::default() };
        } else if !(history.reads.stages.contains(access.stages) && history.reads.flags.contains(access.flags)) {
            // All the reads so far are named again, so that each of their stages is covered for each of their flags.
            history.reads = history.reads.and(access);
            self.from = self.from.and(history.write);
            self.to = self.to.and(history.reads);
        }
    }

    pub fn describe(&self) -> Option<vk::MemoryBarrier2<'static>> {
        (!self.from.stages.is_empty()).then(|| {
            vk::MemoryBarrier2::default()
                .src_stage_mask(self.from.stages)
                .src_access_mask(self.from.flags)
                .dst_stage_mask(self.to.stages)
                .dst_access_mask(self.to.flags)
        })
    }
}
