//! Every kernel, and the sources that it is compiled from.

/// One way to compile a kernel.
pub struct Source {
    /// Its name among the kernel's; empty if it is the only one.
    #[allow(dead_code, reason = "only the build script reads it")]
    pub name: &'static str,
    /// A compute shader, or a fragment shader and the stage before it.
    pub files: &'static [&'static str],
    /// The macros that are defined, with spaces between them.
    pub macros: &'static str,
}

macro_rules! kernels {
    ($($kernel:literal: $($name:literal [$($file:literal),+] $macros:literal),+;)+) => {
        /// Each kernel's name, and its sources, which share one input struct.
        pub const KERNELS: &[(&str, &[Source])] =
            &[$(($kernel, &[$(Source { name: $name, files: &[$($file),+], macros: $macros }),+])),+];
    };
}

kernels! {
    "cull_cells": "" ["cull/cells.comp"] "";
    "cull_instances": "" ["cull/instances.comp"] "";
    "carry": "" ["cut/carry.comp"] "";
    "seed":
        "Bvh" ["cut/seed.comp"] "BVH",
        "Descent" ["cut/seed.comp"] "",
        "Frontier" ["cut/seed.comp"] "FRONTIER";
    "walk":
        "Bvh" ["cut/walk.comp"] "BVH",
        "Descent" ["cut/walk.comp"] "",
        "Frontier" ["cut/walk.comp"] "FRONTIER";
    "select": "" ["cut/select.comp"] "";
    "retest": "" ["cut/retest.comp"] "";
    "rescue_count": "" ["cut/rescue.comp"] "COUNTS";
    "rescue_emit": "" ["cut/rescue.comp"] "";
    "rebin": "" ["cut/rebin.comp"] "";
    "clear":
        "Empty" ["raster/clear.comp"] "",
        "Occluders" ["raster/clear.comp"] "OCCLUDERS";
    "raster_compute":
        "Gpu" ["raster/compute.comp"] "ATOMICS_64",
        "Software" ["raster/compute.comp"] "ATOMICS_64 SOFTWARE";
    "close_caps": "" ["raster/caps.comp"] "";
    "paint_caps": "" ["shade/caps.comp"] "";
    "write_indices": "" ["raster/indices.comp"] "";
    "raster_hardware":
        "Indexed" ["raster/hardware.vert", "raster/hardware.frag"] "ATOMICS_64",
        "IndexedInTwoPasses" ["raster/hardware.vert", "raster/hardware.frag"] "",
        "Mesh" ["raster/hardware.mesh", "raster/hardware.frag"] "MESH ATOMICS_64",
        "MeshInTwoPasses" ["raster/hardware.mesh", "raster/hardware.frag"] "MESH";
    "build_hzb":
        "Gpu" ["hzb/reduce.comp"] "",
        "Software" ["hzb/reduce.comp"] "SOFTWARE";
    "sort_far_cells": "" ["far/sort.comp"] "";
    "trace_far_cells": "" ["far/cells.comp"] "ATOMICS_64";
    "draw_impostors": "" ["far/instances.comp"] "ATOMICS_64";
    "paint_backdrop": "" ["shade/backdrop.comp"] "";
    "find_tiles": "" ["shade/tiles.comp"] "";
    "measure_depths": "" ["feedback/depths.comp"] "";
    "find_occlusion": "" ["shade/occlusion.comp"] "";
    "blur_occlusion": "" ["shade/occlusion_blur.comp"] "";
    "shade":
        "Plain" ["shade/shade.comp"] "",
        "Tiled" ["shade/shade.comp"] "TILED",
        "TiledToneMapped" ["shade/shade.comp"] "TILED TONE_MAPS";
    "shade_fragments": "" ["shade/shade.comp"] "FRAGMENTS";
    "blend_fragments":
        "Plain" ["shade/blend.comp"] "",
        "Tiled" ["shade/blend.comp"] "TILED";
    "overlay":
        "Plain" ["shade/overlay.comp"] "",
        "Tiled" ["shade/overlay.comp"] "TILED";
    "tone_map":
        "Plain" ["post/tone_map.comp"] "",
        "Tiled" ["post/tone_map.comp"] "TILED";
    "fxaa":
        "Plain" ["post/fxaa.comp"] "",
        "Tiled" ["post/fxaa.comp"] "TILED";
    "accumulate":
        "Still" ["post/accumulate.comp"] "",
        "Moving" ["post/accumulate.comp"] "MOVING";
    "outline": "" ["post/outline.comp"] "";
    "write_colour":
        "Picture" ["post/full_screen.vert", "post/colour.frag"] "",
        "Hdr" ["post/full_screen.vert", "post/colour.frag"] "HDR";
    "write_depth": "" ["post/full_screen.vert", "post/depth.frag"] "";
    "list_requests": "" ["feedback/requests.comp"] "";
    "pick": "" ["feedback/pick.comp"] "";
    "probe": "" ["feedback/probe.comp"] "";
}
