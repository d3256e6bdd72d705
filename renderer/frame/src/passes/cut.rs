//! From the world's blocks to the list of visible clusters.

use vgeo_gpu::{GpuError, Groups};
use vgeo_scene::Traversal;
use vgeo_shaders::Shader;
use vgeo_shaders::constants::*;
use vgeo_shaders::resources::Resource;

use super::{Passes, over};
use crate::feedback::Mailbox;
use crate::store::Store;

impl<'a> Passes<'a, '_> {
    pub(super) fn cull_instances(&mut self) -> Result<(), GpuError> {
        self.frame.pass(c"instances");
        self.dispatch((Shader::CullBlocks, [0; 3]), [self.setup.blocks, 0, 0, 0], over(self.setup.blocks))?;
        self.launch((Shader::CullInstances, [0; 3]), [0; 4], LAUNCH_BLOCKS)
    }

    /// Makes ready for a stage or a step.
    pub(super) fn control(&mut self, next: u32) -> Result<(), GpuError> {
        self.dispatch((Shader::Control, [0; 3]), [next, 0, 0, 0], Groups::Direct(1, 1))
    }

    pub(super) fn cut(&mut self, stage: u32) -> Result<(), GpuError> {
        self.frame.pass(if stage < STAGE_RESCUE { c"cut" } else { c"rescue" });
        let (seed, walk): (Shader, Shader) = match self.setup.traversal {
            Traversal::Descent => (Shader::SeedDescent, Shader::WalkDescent),
            Traversal::Frontier => (Shader::SeedFrontier, Shader::WalkFrontier),
            _ => (Shader::SeedBvh, Shader::WalkBvh),
        };
        self.control(stage)?;
        if self.setup.claims() > 0 && stage != STAGE_LATE && stage != STAGE_ROOTS {
            self.launch((Shader::ClearClaims, [0; 3]), [0; 4], LAUNCH_CLAIMS)?;
        }
        let queues = &self.targets.queues;
        self.bind(Resource::QueueOut, &queues[0]);
        if stage == STAGE_LATE || stage == STAGE_EARLY && self.setup.traversal == Traversal::Frontier {
            self.launch((seed, [0; 3]), [stage, 0, LAUNCH_RESUME, 0], LAUNCH_RESUME)?;
        }
        self.launch((seed, [0; 3]), [stage, 0, LAUNCH_STARTS, 0], LAUNCH_STARTS)?;
        for queue in (0..self.setup.dispatches).filter(|_| stage != STAGE_ROOTS) {
            self.bind(Resource::QueueIn, &queues[queue as usize % 2]);
            self.bind(Resource::QueueOut, &queues[(queue as usize + 1) % 2]);
            self.launch((walk, [0; 3]), [stage, queue + 1, 0, 0], LAUNCH_QUEUE + queue)?;
        }
        self.launch((Shader::Select, [0; 3]), [stage, 0, 0, 0], LAUNCH_GROUPS)?;
        if stage == STAGE_LATE {
            self.launch((Shader::Retest, [0; 3]), [stage, 0, 0, 0], LAUNCH_RETEST)?;
        }
        Ok(())
    }

    /// Lists the pages that the cut asked for.
    pub(super) fn gather(&mut self, mailbox: &'a Mailbox) -> Result<(), GpuError> {
        self.frame.pass(c"requests");
        self.bind(Resource::Wanted, &mailbox.wanted);
        self.dispatch((Shader::Gather, [0; 3]), [self.setup.pages, 0, 0, 0], over(self.setup.pages))
    }

    /// Answers questions about a frame that has finished.
    pub fn probe(mut self, [questions, answers]: [&'a Store; 2], count: u32) -> Result<(), GpuError> {
        self.bind(Resource::Questions, questions);
        self.bind(Resource::Answers, answers);
        self.dispatch((Shader::Probe, [0; 3]), [count, 0, 0, 0], over(count))
    }

    /// Bins the finished cut again, for the lens that is bound.
    pub(super) fn rebin(&mut self, only_culled: bool) -> Result<(), GpuError> {
        self.frame.pass(c"raster");
        self.control(STEP_REBIN)?;
        self.launch((Shader::Rebin, [0; 3]), [only_culled.into(), 0, 0, 0], LAUNCH_VISIBLE)
    }
}
