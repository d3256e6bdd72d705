//! The passes of one view, in their order.

mod cut;
mod far;
mod raster;
mod shade;

use std::time::Instant;

use vgeo_gpu::{Buffer, Gpu, GpuError, Groups, Memory, Recorder};
use vgeo_scene::Mode;
use vgeo_shaders::Shader;
use vgeo_shaders::constants::*;
use vgeo_shaders::layout::Launch;
use vgeo_shaders::resources::Resource;

use crate::feedback::Mailbox;
use crate::pipelines::{Pipelines, Variant};
use crate::setup::Setup;
use crate::stock::Stock;
use crate::store::Store;
use crate::targets::Targets;

/// What recording needs, whatever the world.
pub(crate) struct Tools {
    pub gpu: Gpu,
    pub pipelines: Pipelines,
    pub started: Instant,
    /// Stands in for each buffer that a shader declares and that this frame gives it no cause to touch.
    spare: Buffer,
}

impl Tools {
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let spare = Buffer::new(gpu, "unused bindings", 256, Memory::Device)?;
        Ok(Self { gpu: gpu.clone(), pipelines: Pipelines::new(gpu), started: Instant::now(), spare })
    }

    /// Seconds since the renderer started.
    pub fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }
}

pub(crate) struct Passes<'a, 'frame> {
    frame: &'a mut Recorder<'frame>,
    pipelines: &'a mut Pipelines,
    spare: &'a Buffer,
    targets: &'a Targets,
    setup: &'a Setup,
    bound: [Option<&'a Buffer>; Resource::ALL.len()],
}

impl<'a, 'frame> Passes<'a, 'frame> {
    pub fn new(
        frame: &'a mut Recorder<'frame>,
        tools: &'a mut Tools,
        stock: &'a Stock,
        targets: &'a Targets,
        setup: &'a Setup,
    ) -> Self {
        let bound: [Option<&Buffer>; Resource::ALL.len()] = [Some(&tools.spare); Resource::ALL.len()];
        let mut passes = Self { frame, pipelines: &mut tools.pipelines, spare: &tools.spare, targets, setup, bound };
        for (resource, store) in [
            (Resource::Pool, stock.residency.pool()),
            (Resource::PageTable, &stock.residency.page_table),
            (Resource::SlotTimes, &stock.residency.slot_times),
            (Resource::Demand, &stock.residency.demand),
            (Resource::Nodes, &stock.models.nodes),
            (Resource::Meshes, &stock.models.meshes),
            (Resource::Materials, &stock.models.materials),
            (Resource::StandIns, &stock.instances.far.stand_ins),
            (Resource::Sprites, &stock.instances.far.sprites),
            (Resource::Texels, &stock.textures.texels),
            (Resource::Textures, &stock.textures.table),
            (Resource::Instances, &stock.instances.instances),
            (Resource::Members, &stock.instances.members),
            (Resource::Blocks, &stock.instances.blocks),
            (Resource::Objects, &stock.instances.objects),
            (Resource::View, &targets.view),
            (Resource::Lens, if setup.is_frozen { &targets.culling_lens } else { &targets.lens }),
            (Resource::Look, &targets.look),
            (Resource::State, &targets.state),
            (Resource::LiveBlocks, &targets.live_blocks),
            (Resource::FarCells, &targets.far_cells),
            (Resource::TracedCells, &targets.traced_cells),
            (Resource::FarInstances, &targets.far_instances),
            (Resource::Sunk, &targets.sunk),
            (Resource::Placed, &targets.placed),
            (Resource::Memory, &targets.memory),
            (Resource::Vetoed, &targets.vetoed),
            (Resource::Outlined, &targets.outlined),
            (Resource::Seen, &targets.seen),
            (Resource::Claims, &targets.claims),
            (Resource::LastFrontier, &targets.frontiers[0]),
            (Resource::Frontier, &targets.frontiers[1]),
            (Resource::Deferred, &targets.deferred),
            (Resource::DeferredClusters, &targets.deferred_clusters),
            (Resource::Groups, &targets.groups),
            (Resource::Visible, &targets.visible),
            (Resource::OpaqueBins, &targets.bins[CLASS_OPAQUE as usize]),
            (Resource::MaskedBins, &targets.bins[CLASS_MASKED as usize]),
            (Resource::BlendedBins, &targets.bins[CLASS_BLENDED as usize]),
            (Resource::Layer, &targets.opaque),
            (Resource::Overdraw, &targets.overdraw),
            (Resource::Pyramid, &targets.pyramid),
            (Resource::Tiles, &targets.tiles),
            (Resource::Shaded, if setup.antialiases { &targets.shaded } else { &targets.picture }),
            (Resource::Picture, &targets.picture),
        ] {
            passes.bind(resource, store);
        }
        passes
    }

    /// Records the cut and what it tells the host, and with `is_shown` the picture.
    pub fn record(mut self, mailbox: &'a Mailbox, is_shown: bool) -> Result<(), GpuError> {
        self.cull_instances()?;
        self.cut(STAGE_EARLY)?;
        if self.setup.has_occlusion {
            self.clear();
            self.draw_solids()?;
            self.build_pyramid()?;
            self.cut(STAGE_LATE)?;
        }
        (STAGE_RESCUE..=STAGE_ROOTS).try_for_each(|stage| self.cut(stage))?;
        if self.setup.has_stand_ins() {
            self.sort_far_cells()?;
        }
        self.gather(mailbox)?;
        mailbox.post(self.frame, self.targets);
        if !is_shown {
            return Ok(());
        }

        if self.setup.is_frozen {
            self.bind(Resource::Lens, &self.targets.lens);
            self.rebin(false)?;
        }
        if self.setup.is_frozen || !self.setup.has_occlusion {
            self.clear();
        } else {
            self.frame.pass(c"raster");
            self.launch((Shader::ClearLayer, [0; 3]), [0; 4], LAUNCH_PIXELS)?;
        }
        self.draw_solids()?;
        if self.setup.has_stand_ins() {
            self.draw_stand_ins()?;
            mailbox.post_seen(self.frame, self.targets);
        }
        if self.setup.mode == Mode::Hzb && !self.setup.has_occlusion {
            self.build_pyramid()?;
        }
        self.draw_blended()?;
        if self.setup.has_culled_layer() {
            self.rebin(true)?;
            self.bind(Resource::Layer, &self.targets.culled);
            self.clear();
            self.draw_solids()?;
        }
        self.shade()
    }

    fn bind(&mut self, resource: Resource, store: &'a Store) {
        self.bound[resource as usize] = store.get().or(Some(self.spare));
    }

    fn dispatch(&mut self, variant: Variant, parameters: [u32; 4], groups: Groups<'_>) -> Result<(), GpuError> {
        self.frame.dispatch(self.pipelines.get(variant)?, &self.bound, parameters, groups)
    }

    /// Runs a kernel over one of the launches in the state.
    fn launch(&mut self, variant: Variant, parameters: [u32; 4], launch: u32) -> Result<(), GpuError> {
        self.dispatch(variant, parameters, Groups::Indirect(self.targets.state.buffer(), launch_offset(launch)))
    }
}

fn launch_offset(launch: u32) -> u64 {
    (std::mem::offset_of!(vgeo_shaders::layout::State, launches) + launch as usize * size_of::<Launch>()) as u64
}

/// Enough workgroups for an invocation for each item.
fn over(items: u32) -> Groups<'static> {
    let workgroups: u32 = items.div_ceil(WORKGROUP);
    Groups::Direct(workgroups.min(LAUNCH_WIDTH), workgroups.div_ceil(LAUNCH_WIDTH))
}
