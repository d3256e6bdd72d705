//! Which passes a frame of a view has, and how large their lists are.

use vgeo_gpu::ash::vk::Format;
use vgeo_scene::{Mode, Traversal};
use vgeo_shaders::constants::*;

use super::Tuning;

/// The format of the HDR image, and of a target that takes light before its tone map.
pub(crate) const HDR_FORMAT: Format = Format::R16G16B16A16_SFLOAT;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Setup {
    pub size: [u32; 2],
    /// Of the picture that the cut is made for, and its HZB is of.
    pub cut_size: [u32; 2],
    /// Its buffers have room for this size, so that a shadow view changes size with no new ones; or 0.
    pub room_size: [u32; 2],
    /// The cut is a shadow view's.
    pub casts: bool,
    pub mode: Mode,
    pub tuning: Tuning,
    /// Its cut may share its dispatches with other views'.
    pub is_one_of_several: bool,
    pub traversal: Traversal,
    pub dispatches: u32,
    /// Entries in each list.
    pub capacity: u32,
    pub has_occlusion: bool,
    pub has_masks: bool,
    /// Section planes, or parts that are hidden or moved, leave out some of what is in the cut.
    pub has_sections: bool,
    /// The planes leave a cap in each solid that they cut.
    pub has_caps: bool,
    pub has_textures: bool,
    /// `TEXTURING_` bits.
    pub texturing: u32,
    pub has_one_sided: bool,
    pub has_two_sided: bool,
    pub has_blending: bool,
    /// Entries for the blended surfaces of all pixels; 0 if only the nearest is wanted.
    pub fragment_room: u32,
    /// The picture is seen through another camera than the cut was made for.
    pub is_frozen: bool,
    pub tracks_seen: bool,
    /// Entries in the visible list for impostors, after the cut's; 0 if there are none.
    pub impostor_room: u32,
    pub has_atomics_64: bool,
    pub has_mesh_shaders: bool,
    /// The longest edge that the compute rasteriser takes, in pixels; 0 if it is not used.
    pub compute_edge_px: f64,
    pub has_colour: bool,
    pub has_backdrop: bool,
    /// `SKY_` bits.
    pub sky: u32,
    pub has_shadows: bool,
    /// The backdrop takes shadows, as if it were a floor.
    pub has_ground: bool,
    pub has_ambient_occlusion: bool,
    /// Each frame is a sample, which is added to those before it.
    pub accumulates: bool,
    pub antialiases: bool,
    pub outlines: bool,
    /// The formats of the caller's images.
    pub colour_target: Option<Format>,
    pub depth_target: Option<Format>,
    pub instances: u32,
    /// The most of them that can pass the culls.
    pub instance_room: u32,
    pub blocks: u32,
    pub objects: u32,
    pub pages: u32,
    pub texture_tiles: u32,
}

impl Setup {
    /// Whether one dispatch can serve both cuts.
    pub fn shares_cut_with(&self, other: &Self) -> bool {
        let shape = |setup: &Self| (setup.traversal, setup.dispatches, setup.has_occlusion);
        shape(self) == shape(other)
    }

    pub fn pixels(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    /// The samples that the opaque layer holds while it is drawn, through either camera.
    pub fn samples(&self) -> u64 {
        self.pixels().max(self.cut_size.map(u64::from).iter().product())
    }

    /// Whether the mode is a term of the shading, which the shading itself shows.
    fn shows_term(&self) -> bool {
        matches!(self.mode, Mode::Shadow | Mode::AmbientOcclusion | Mode::BaseColour | Mode::Roughness)
    }

    /// Whether it is a shadow view itself, and not a picture of one's cut. Nothing reads which triangle a sample is of.
    pub fn is_shadow(&self) -> bool {
        self.casts && !self.has_colour
    }

    pub fn has_overlay(&self) -> bool {
        self.mode != Mode::Shaded && !self.shows_term()
    }

    pub fn has_effects(&self) -> bool {
        self.has_shadows || self.has_ambient_occlusion || self.shows_term()
    }

    pub fn has_impostors(&self) -> bool {
        self.impostor_room > 0
    }

    pub fn visible_room(&self) -> u32 {
        (self.capacity + self.impostor_room).min(MAX_LIST)
    }

    pub fn tiles(&self) -> [u32; 2] {
        self.size.map(|side| side.div_ceil(TILE))
    }

    /// Entries in the set of claimed groups; 0 for a traversal that meets each group once by itself.
    pub fn claims(&self) -> u32 {
        if self.traversal == Traversal::Bvh { 0 } else { self.capacity.next_power_of_two() }
    }

    pub fn has_class(&self, class: u32) -> bool {
        [true, self.has_masks, self.has_blending][class as usize]
    }

    /// The graphics pipeline's bins that can have clusters.
    pub fn hardware_bins(&self) -> impl Iterator<Item = u32> {
        let sides = [false, self.has_one_sided, self.has_two_sided];
        (0..BINS).filter(move |bin| self.has_class(bin / BINS_IN_CLASS) && sides[(bin % BINS_IN_CLASS) as usize])
    }

    pub fn has_hzb(&self) -> bool {
        self.has_occlusion || self.mode == Mode::Hzb
    }

    /// The culled clusters lie behind or beside the drawn ones, so from the cut's own camera they get a layer in front.
    pub fn has_culled_layer(&self) -> bool {
        self.mode == Mode::Culled && !self.is_frozen
    }

    /// Whether light is turned into bytes; the caller does that itself for a target of floats.
    pub fn has_picture(&self) -> bool {
        self.has_colour && self.colour_target != Some(HDR_FORMAT)
    }

    /// Whether shading starts from a copy of the backdrop, and visits only the tiles with something in them.
    pub fn is_tiled(&self) -> bool {
        self.tuning == Tuning::Software && self.has_picture()
    }

    /// Whether light passes through the HDR image. With one plain layer, lavapipe is spared that.
    pub fn has_hdr(&self) -> bool {
        self.has_colour && !(self.is_tiled() && !self.has_overlay() && !self.has_blending && !self.has_caps)
    }

    /// Whether the tiles with nothing opaque or blended in them must be visited too.
    pub fn covers_all_tiles(&self) -> bool {
        matches!(self.mode, Mode::Hzb | Mode::Horizon) || self.has_culled_layer() || self.has_ground
    }

    /// An even number, since they are built in pairs.
    pub fn mips(&self) -> u32 {
        self.cut_size[0].max(self.cut_size[1]).next_power_of_two().ilog2().max(1).next_multiple_of(2)
    }

    pub fn mip_size(&self, mip: u32) -> [u32; 2] {
        self.cut_size.map(|side| ((side - 1) >> (mip + 1)) + 1)
    }

    pub fn texels_before(&self, mip: u32) -> u32 {
        (0..mip).map(|finer| self.mip_size(finer).into_iter().product::<u32>()).sum()
    }

    /// Frames with the same inputs that must go before one whose counters no longer change.
    pub fn frames_to_converge(&self) -> u32 {
        // The first may defer what is visible, the second then builds the true HZB, and the third tests against it.
        if self.has_occlusion { 2 } else { u32::from(self.traversal == Traversal::Frontier) }
    }
}
