//! Which passes a frame of a view has, and how large their lists are.

use vgeo_gpu::DeviceInfo;
use vgeo_scene::{Lighting, Mode, RasterMode, Traversal, World};
use vgeo_shaders::constants::{MAX_COMPUTE_EDGE, MAX_DISPATCHES, MAX_LIST, SKY_HAZY, SKY_NONE, SKY_PLAIN, TILE};

use crate::ViewOptions;
use crate::models::Features;
use crate::store::room_for;
use crate::tuning::Tuning;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Setup {
    pub size: [u32; 2],
    pub mode: Mode,
    pub traversal: Traversal,
    pub dispatches: u32,
    /// Entries in each list.
    pub capacity: u32,
    pub has_occlusion: bool,
    pub has_masks: bool,
    pub has_sections: bool,
    pub has_textures: bool,
    pub blend_layers: u32,
    /// The picture is seen through another camera than the cut was made for.
    pub is_frozen: bool,
    /// One of the `SKY_` constants.
    pub sky: u32,
    /// Entries in the visible list for stand-ins, after the cut's; 0 if there are none.
    pub stand_in_room: u32,
    pub antialiases: bool,
    pub outlines: bool,
    pub has_atomics_64: bool,
    /// The longest edge that the compute rasteriser takes, in pixels; 0 if it is not used.
    pub compute_edge_px: f64,
    pub instances: u32,
    pub blocks: u32,
    pub objects: u32,
    pub pages: u32,
}

impl Setup {
    pub fn new(
        options: &ViewOptions,
        world: &World,
        device: &DeviceInfo,
        (features, pages): (Features, u32),
        capacity: u32,
    ) -> Self {
        let settings = &options.settings;
        let compute_edge_px: f64 = match settings.raster_mode {
            _ if !device.atomics_64 => 0.0,
            RasterMode::Hardware => 0.0,
            RasterMode::Compute => f64::from(MAX_COMPUTE_EDGE),
            _ => f64::from(Tuning::of(device).compute_edge_px),
        };
        let dispatches: u32 = match settings.cut_traversal {
            Traversal::Bvh => features.bvh_depth.saturating_sub(1).div_ceil(settings.cut_steps.min(2)),
            _ => MAX_DISPATCHES,
        };
        // A stand-in is right only from the eye that it was chosen for, and has no clusters to show as culled.
        let has_stand_ins: bool = settings.far_enabled
            && features.stand_ins
            && device.atomics_64
            && options.mode != Mode::Culled
            && [options.culling_camera(), options.detail_camera()] == [&options.camera; 2];
        Self {
            size: options.size,
            mode: options.mode,
            traversal: settings.cut_traversal,
            dispatches: dispatches.clamp(1, MAX_DISPATCHES),
            capacity,
            has_occlusion: settings.cull_enabled && settings.cull_occlusion,
            has_masks: features.masks || !options.sections.is_empty(),
            has_sections: !options.sections.is_empty(),
            has_textures: features.textures,
            blend_layers: if features.blending { settings.raster_blend_layers } else { 0 },
            is_frozen: *options.culling_camera() != options.camera,
            sky: match (settings.shade_lighting, world.has_terrain()) {
                (Lighting::Sun, true) => SKY_HAZY,
                (Lighting::Sun, false) => SKY_PLAIN,
                _ => SKY_NONE,
            },
            stand_in_room: if has_stand_ins { room_for(world.root_clusters() as usize) as u32 } else { 0 },
            antialiases: settings.shade_antialias,
            outlines: !options.outlined.is_empty(),
            has_atomics_64: device.atomics_64,
            compute_edge_px,
            instances: world.instances().len() as u32,
            blocks: world.blocks().len() as u32,
            objects: world.object_slots(),
            pages,
        }
    }

    pub fn pixels(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    pub fn is_outdoors(&self) -> bool {
        self.sky != SKY_NONE
    }

    pub fn has_stand_ins(&self) -> bool {
        self.stand_in_room > 0
    }

    pub fn visible_room(&self) -> u32 {
        (self.capacity + self.stand_in_room).min(MAX_LIST)
    }

    pub fn tiles(&self) -> u32 {
        self.size.map(|side| side.div_ceil(TILE)).into_iter().product()
    }

    /// Entries in the set of claimed groups; 0 for a traversal that meets each group once by itself.
    pub fn claims(&self) -> u32 {
        if self.traversal == Traversal::Bvh { 0 } else { self.capacity.next_power_of_two() }
    }

    pub fn has_pyramid(&self) -> bool {
        self.has_occlusion || self.mode == Mode::Hzb
    }

    /// The culled clusters lie behind or beside the drawn ones, so from the cut's own camera they get a layer in front.
    pub fn has_culled_layer(&self) -> bool {
        self.mode == Mode::Culled && !self.is_frozen
    }

    /// An even number, since they are built in pairs.
    pub fn mips(&self) -> u32 {
        self.size[0].max(self.size[1]).next_power_of_two().ilog2().max(1).next_multiple_of(2)
    }

    pub fn mip_size(&self, mip: u32) -> [u32; 2] {
        self.size.map(|side| ((side - 1) >> (mip + 1)) + 1)
    }

    pub fn texels_before(&self, mip: u32) -> u32 {
        (0..mip).map(|finer| self.mip_size(finer).into_iter().product::<u32>()).sum()
    }

    /// Frames with the same inputs that must go before one whose counters no longer change.
    pub fn frames_to_converge(&self) -> u32 {
        // The first may defer what is visible, the second then builds the true pyramid, and the third tests against it.
        if self.has_occlusion { 2 } else { u32::from(self.traversal == Traversal::Frontier) }
    }
}
