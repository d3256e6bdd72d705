//! The table of settings. The command line, scene files, the editor and the manual all come from it.

use super::{Kind, Setting, Value};
use crate::choice::choice;

choice! {
    /// Which of a cluster's two errors the cut holds under the threshold.
    pub enum Metric {
        /// An estimate that weighs shape, normals, texture coordinates and colours.
        Appearance = "appearance",
        /// The bound on the distance from the source.
        Distance = "distance",
    }
}

choice! {
    /// How the cut finds its clusters. All select the same ones.
    pub enum Traversal {
        /// Through a tree over the groups of every level.
        Bvh = "bvh",
        /// Down the DAG from the roots.
        Descent = "descent",
        /// Up and down the DAG from the last frame's groups.
        Frontier = "frontier",
    }
}

choice! {
    /// Which rasteriser draws a cluster.
    pub enum RasterMode {
        /// Whichever is faster on this device for the size of its triangles.
        Auto = "auto",
        /// The graphics pipeline.
        Hardware = "hardware",
        /// The compute rasteriser, unless an edge may pass 64 pixels or cross the near plane.
        Compute = "compute",
    }
}

choice! {
    /// Which unwanted page gives up its slot first.
    pub enum Eviction {
        /// The one least recently wanted.
        Lru = "lru",
        /// The one with the most bytes.
        Largest = "largest",
    }
}

choice! {
    /// What lights the picture.
    pub enum Lighting {
        /// Key, fill and rim lights that move with the camera, on a neutral background.
        Studio = "studio",
        /// A sun and a sky that stay where they are, with +Y up.
        Sun = "sun",
    }
}

choice! {
    /// Which kind of device the kernels, and the editor's way to the screen, are chosen for.
    pub enum DeviceTuning {
        /// The kind that the device is.
        Auto = "auto",
        /// A GPU. It works on a software driver too.
        Gpu = "gpu",
        /// A driver that runs on the CPU.
        Software = "software",
    }
}

macro_rules! in_range {
    ($value:expr, Number($least:expr, $most:expr)) => {
        ($least..=$most).contains(&$value)
    };
    ($value:expr, Count($least:expr, $most:expr)) => {
        ($least..=$most).contains(&$value)
    };
    ($value:expr, $($any:tt)*) => {
        true
    };
}

macro_rules! settings {
    ($(#[doc = $meaning:literal] $key:literal $field:ident: $type:ty = $default:expr, $kind:ident $(($($range:tt)*))?;)+) => {
        /// A value for every setting.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Settings { $(#[doc = $meaning] pub $field: $type,)+ }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl Settings {
            /// Every setting, grouped by the first part of its key.
            pub const TABLE: &[Setting] = &[$(Setting {
                key: $key,
                kind: Kind::$kind $(($($range)*))?,
                meaning: $meaning.trim_ascii_start(),
                read: |settings, text| Value::read(text, Kind::$kind $(($($range)*))?).map(|value| settings.$field = value),
                write: |settings| settings.$field.write(),
                in_range: |_settings| in_range!(_settings.$field, $kind $(($($range)*))?),
            },)+];
        }
    };
}

settings! {
    /// Error allowed, in pixels; 0 draws the source's own triangles.
    "lod.threshold" lod_threshold: f32 = 1.0, Number(0.0, 10_000.0);
    /// Whether clusters are chosen by how they look, or by the bound on their distance from the source.
    "lod.metric" lod_metric: Metric = Metric::Appearance, Choice(Metric::WORDS);
    /// Counts how much a perspective magnifies away from its axis, so that the error holds at the edge of a wide view.
    "lod.off_axis" lod_off_axis: bool = true, Switch;
    /// How the cut finds its clusters; all three ways select the same ones.
    "cut.traversal" cut_traversal: Traversal = Traversal::Bvh, Choice(Traversal::WORDS);
    /// Steps that each of the cut's eight dispatches may descend; too few give a coarser picture.
    "cut.steps" cut_steps: u32 = 24, Count(1, 64);
    /// Clusters that the cut's lists hold at first; they grow when a cut overflows them.
    "cut.list_size" cut_list_size: u32 = 131_072, Count(64, 16_777_216);
    /// Clusters that the lists may grow to hold; past that the threshold rises.
    "cut.list_limit" cut_list_limit: u32 = 4_194_304, Count(64, 16_777_216);
    /// Off switches every cull off; one-sided materials stay one-sided.
    "cull.enabled" cull_enabled: bool = true, Switch;
    /// Removes what has its bounding sphere outside the frustum.
    "cull.sphere" cull_sphere: bool = true, Switch;
    /// Removes what has its bounding box outside the frustum.
    "cull.box" cull_box: bool = true, Switch;
    /// Removes clusters of one-sided materials whose triangles all face away.
    "cull.backface" cull_backface: bool = true, Switch;
    /// Removes what lies behind nearer surfaces, in two phases.
    "cull.occlusion" cull_occlusion: bool = true, Switch;
    /// Removes instances outside their least and greatest distance.
    "cull.distance" cull_distance: bool = true, Switch;
    /// Removes terrain tiles that lie wholly behind nearer ground.
    "cull.horizon" cull_horizon: bool = true, Switch;
    /// The fraction by which an instance that is shown may pass its least or greatest distance before it goes.
    "cull.hysteresis" cull_hysteresis: f32 = 0.05, Number(0.0, 0.9);
    /// Draws distant instances of repeated meshes by impostors.
    "far.enabled" far_enabled: bool = true, Switch;
    /// The instances that a scene with no terrain must have to use impostors. The roots of fewer cost little, and are exact.
    "far.instances" far_instances: u32 = 4096, Count(0, 16_777_216);
    /// The diagonal, in pixels, under which an instance takes its impostor; it shrinks with a threshold under 1.
    "far.size" far_size: f32 = 6.0, Number(0.0, 16.0);
    /// The fraction by which an impostor may grow past far.size before its mesh comes back.
    "far.hysteresis" far_hysteresis: f32 = 0.15, Number(0.0, 0.9);
    /// The widest that a terrain's quads get on screen, in thresholds, however flat it is; this keeps its shading sharp.
    "terrain.quad" terrain_quad: f32 = 6.0, Number(1.0, 64.0);
    /// The fraction by which a tile's error must fall under the threshold before its finer tiles go.
    "terrain.hysteresis" terrain_hysteresis: f32 = 0.25, Number(0.0, 0.9);
    /// Tiles that are being split at once, at most.
    "terrain.transitions" terrain_transitions: u32 = 64, Count(1, 4096);
    /// Tiles given to the GPU in one frame, at most.
    "terrain.uploads" terrain_uploads: u32 = 256, Count(4, 16_384);
    /// MiB for the tiles of each terrain, on the host and the GPU together; the farthest detail goes first.
    "terrain.memory_mib" terrain_memory_mib: f32 = 768.0, Number(1.0, 4096.0);
    /// Which rasteriser draws; large and near-clipped triangles always go to the graphics pipeline.
    "raster.mode" raster_mode: RasterMode = RasterMode::Auto, Choice(RasterMode::WORDS);
    /// The longest edge, in pixels, that raster.mode=auto gives the compute rasteriser; 0 leaves that to device.tuning.
    "raster.compute_edge" raster_compute_edge: u32 = 0, Count(0, 64);
    /// Lets the graphics pipeline use mesh shaders, on a GPU that has them; otherwise it makes indexed draws.
    "raster.mesh_shaders" raster_mesh_shaders: bool = true, Switch;
    /// Blended layers over the whole picture that there is room for at first; it grows, so every layer shows.
    "raster.blend_layers" raster_blend_layers: u32 = 2, Count(1, 8);
    /// Pages of 64 KiB that the GPU holds.
    "stream.slots" stream_slots: u32 = 4096, Count(1, 65_535);
    /// Which unwanted page goes first when a slot is needed: the least recently used, or the largest.
    "stream.eviction" stream_eviction: Eviction = Eviction::Lru, Choice(Eviction::WORDS);
    /// Reads that run at once.
    "stream.loads" stream_loads: u32 = 8, Count(1, 64);
    /// Pages installed in one frame, at most.
    "stream.installs" stream_installs: u32 = 512, Count(1, 65_535);
    /// MiB uploaded in one frame, at most; one page always goes.
    "stream.upload_mib" stream_upload_mib: f32 = 32.0, Number(0.0, 1024.0);
    /// Pages evicted in one frame, at most.
    "stream.evictions" stream_evictions: u32 = 512, Count(1, 65_535);
    /// Seconds that a page stays after it was last wanted, unless its slot is needed.
    "stream.grace" stream_grace: f32 = 10.0, Number(0.0, 86_400.0);
    /// Degrees round the frustum in which pages are loaded early, into slots that the view does not need.
    "stream.preload" stream_preload: f32 = 0.0, Number(0.0, 90.0);
    /// MiB that the GPU holds of the tiles of textures, up to 1 GiB in each of two pools; a view that wants more gets coarser mips.
    "stream.texture_mib" stream_texture_mib: f32 = 512.0, Number(0.0, 16_000.0);
    /// Smooths edges in the picture; it never changes the depth.
    "shade.antialias" shade_antialias: bool = true, Switch;
    /// Lets the main light cast shadows.
    "shade.shadows" shade_shadows: bool = true, Switch;
    /// Lets a model cast its shadow on an unseen floor under it.
    "shade.ground" shade_ground: bool = false, Switch;
    /// Fills the cut that a section makes through a solid.
    "shade.caps" shade_caps: bool = true, Switch;
    /// Darkens creases and contacts, by what the picture shows round each pixel.
    "shade.ambient_occlusion" shade_ambient_occlusion: bool = true, Switch;
    /// How far ambient occlusion reaches, as a share of the picture's height.
    "shade.occlusion_radius" shade_occlusion_radius: f32 = 0.06, Number(0.005, 0.5);
    /// In the editor, anti-aliases by the frames before, and adds samples while the camera rests.
    "shade.temporal" shade_temporal: bool = true, Switch;
    /// Studio lights that move with the camera, or a fixed sun and sky; an environment takes the place of either.
    "shade.lighting" shade_lighting: Lighting = Lighting::Studio, Choice(Lighting::WORDS);
    /// Degrees from the front (+Z for the sun, the eye in the studio) round to the main light, towards the right.
    "shade.light_azimuth" shade_light_azimuth: f32 = -40.0, Number(-180.0, 180.0);
    /// Degrees from the horizontal up to the main light.
    "shade.light_elevation" shade_light_elevation: f32 = 40.0, Number(-90.0, 90.0);
    /// Degrees by which the environment is turned about +Y.
    "shade.environment_turn" shade_environment_turn: f32 = 0.0, Number(-180.0, 180.0);
    /// Shows the environment behind the scene.
    "shade.panorama" shade_panorama: bool = false, Switch;
    /// Brightens the picture by this many stops, before the tone map.
    "shade.exposure" shade_exposure: f32 = 0.0, Number(-16.0, 16.0);
    /// How thick the haze over terrain is, under the sun; 0 is none.
    "shade.haze" shade_haze: f32 = 1.0, Number(0.0, 16.0);
    /// The most pixels that a shadow's texel spans; the least is half of that.
    "shadow.texel" shadow_texel: f32 = 2.0, Number(0.25, 64.0);
    /// Error allowed in a shadow view, in its texels; 0 casts from the source's own triangles.
    "shadow.threshold" shadow_threshold: f32 = 1.0, Number(0.0, 64.0);
    /// The most texels along a side of a shadow view; one that needs more gets larger texels.
    "shadow.size" shadow_size: u32 = 2048, Count(256, 8192);
    /// Keeps a shadow view while nothing in it changes; off draws them all in every frame.
    "shadow.cache" shadow_cache: bool = true, Switch;
    /// How much a mode's overlay covers the shaded picture.
    "overlay.opacity" overlay_opacity: f32 = 1.0, Number(0.0, 1.0);
    /// The mip that the hzb mode shows; a texel of mip 0 is two pixels wide.
    "overlay.hzb_mip" overlay_hzb_mip: u32 = 2, Count(0, 13);
    /// Shows the cut of this shadow view in place of the camera's own, counted from the farthest; 0 shows none.
    "overlay.shadow_view" overlay_shadow_view: u32 = 0, Count(0, 20);
    /// Which kind of device the kernels and the editor's way to the screen are chosen for; the depth is the same.
    "device.tuning" device_tuning: DeviceTuning = DeviceTuning::Auto, Choice(DeviceTuning::WORDS);
}
