//! What a frame of a view did.

macro_rules! counters {
    ($(#[doc = $meaning:literal] $name:ident,)+) => {
        /// What a frame drew, culled and streamed. Those of textures and of pages, other than visited and needed, are the renderer's.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Counters { $(#[doc = $meaning] pub $name: u64,)+ }

        impl Counters {
            /// Each counter's name and meaning.
            pub const MEANINGS: &[(&str, &str)] = &[$((stringify!($name), $meaning.trim_ascii()),)+];

            /// Each counter's name and value, in the order of [`Self::MEANINGS`].
            pub fn entries(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
                [$((stringify!($name), self.$name),)+].into_iter()
            }
        }
    };
}

counters! {
    /// Clusters given to a rasteriser.
    clusters_drawn,
    /// Their triangles.
    triangles_drawn,
    /// Instances with a cluster drawn.
    instances_drawn,
    /// Clusters drawn only because a page is missing.
    clamped,
    /// Subtrees and clusters whose sphere is outside the frustum.
    culled_sphere,
    /// Subtrees and clusters whose sphere reaches into the frustum, and whose box does not.
    culled_box,
    /// Clusters of one-sided materials that face away.
    culled_backface,
    /// Instances, subtrees and clusters that the second phase found hidden.
    culled_occlusion,
    /// Instances nearer or farther than their distances.
    culled_distance,
    /// Terrain tiles in the frustum that lie below the horizon.
    culled_horizon,
    /// Clusters drawn in the second occlusion phase.
    drawn_late,
    /// Items that the traversal had no steps left for; if any, the picture is coarser.
    queue_remaining,
    /// Pages that the cut read.
    pages_visited,
    /// Those, the pages that it waits for, and all that must stay resident for them.
    pages_needed,
    /// Pages in the pool.
    pages_resident,
    /// Pages read and checked, since the start.
    pages_fetched,
    /// Pages that left the pool, since the start.
    pages_evicted,
    /// Times that a page found no slot, since the start.
    installs_refused,
    /// Instances in the world.
    instances_total,
    /// Instances that are hidden, or in no category of the view.
    instances_masked,
    /// Instances outside the frustum.
    instances_outside,
    /// Instances that the second phase found hidden.
    instances_occluded,
    /// Instances sent to the GPU, since the start.
    instances_uploaded,
    /// Clusters drawn by the compute rasteriser.
    clusters_compute,
    /// Clusters drawn by the graphics pipeline.
    clusters_hardware,
    /// Reads that are running.
    pages_loading,
    /// Reads of a page that failed, since the start.
    pages_failed,
    /// Pages put in the pool, since the start.
    pages_installed,
    /// Bytes of pages and textures sent to the GPU, since the start.
    bytes_uploaded,
    /// Requests dropped because no view wanted the page any more, since the start.
    requests_cancelled,
    /// Pages in the pool that nothing wants, and that stay for stream.grace.
    pages_idle,
    /// Pages in the pool that only the margin of stream.preload wants.
    pages_preloaded,
    /// Times that this frame's cut was run again, coarser.
    rescues,
    /// Bytes of the GPU that the resident tiles of textures take.
    texture_bytes,
    /// Tiles of textures that the views sample, with the coarser ones over them.
    texture_tiles_wanted,
    /// Tiles of textures in the pool.
    texture_tiles_resident,
    /// Tiles of textures read and checked, since the start.
    texture_tiles_fetched,
    /// Reads of a tile that failed, since the start.
    texture_tiles_failed,
    /// Instances given to impostors, which are not among those drawn.
    instances_far,
    /// Cells of them that were drawn as one.
    cells_far,
    /// Terrain tiles that own ground, in view or not.
    tiles_shown,
    /// Splits of tiles, and lists of scatter, that are still to come.
    tiles_pending,
    /// Tiles made, since the start.
    tiles_built,
    /// Jobs for tiles dropped because no view wanted them any more, since the start.
    tiles_cancelled,
    /// Bytes that count against terrain.memory_mib.
    terrain_bytes,
    /// Shadow views that the picture reads.
    shadow_views,
    /// Those that were drawn in this frame; the rest were kept.
    shadow_views_drawn,
    /// Their texels, in all.
    shadow_texels,
    /// Their clusters, as each was last drawn.
    shadow_clusters,
    /// The triangles of those.
    shadow_triangles,
    /// Those of the clusters that were drawn only because a page is missing.
    shadow_clamped,
    /// Compute dispatches in the frame, for all its views, even the empty ones.
    dispatches,
    /// Pipeline barriers in the frame, for all its views.
    barriers,
    /// Bytes that the frame sent to the host for this view.
    bytes_read_back,
}

/// The last finished frame of a view.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Drawing the same view of the same world again would change nothing.
    pub settled: bool,
    /// The threshold of the cut that was drawn, in pixels; `f32::MAX` if only the roots were.
    pub threshold_used: f32,
    /// What it drew, culled and streamed.
    pub counters: Counters,
    /// The GPU's milliseconds for each pass, over all the views of the frame.
    pub passes: Vec<(&'static str, f32)>,
    /// From the nearest.
    pub shadow_views: Vec<ShadowReport>,
    pub(crate) shortages: Shortages,
}

/// A shadow view, as it was last drawn.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ShadowReport {
    /// Its width and height.
    pub size: [u32; 2],
    /// The width of a texel in the world.
    pub texel: f64,
    /// The threshold of its cut, in texels.
    pub threshold_used: f32,
    /// What it drew and culled.
    pub counters: Counters,
}

/// What kept a picture from being the one that was asked for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shortages {
    pub slots: bool,
    /// Needed pages have no slot, and no threshold makes room for them.
    pub starved: bool,
    pub lists: bool,
    pub fragments: bool,
    pub pins: bool,
    pub textures: bool,
    pub shadows: bool,
    /// The setting that keeps a tile from being split.
    pub terrain: Option<&'static str>,
    /// Pages and tiles that are needed and would not load.
    pub failed: u32,
}

impl Report {
    /// A sentence for each reason why the picture is coarser than was asked.
    pub fn warnings(&self) -> Vec<String> {
        let short: &Shortages = &self.shortages;
        let outcome: String = match self.threshold_used {
            f32::MAX => "only the roots are drawn".to_owned(),
            px => format!("the threshold is {px:.2} px"),
        };
        let failed: u32 = short.failed;
        [
            (short.slots, format!("the view needs more pages than stream.slots holds, so {outcome}")),
            (
                short.starved,
                "stream.slots cannot hold the pages nearest the eye, so some clusters are coarser than the threshold"
                    .to_owned(),
            ),
            (short.lists, format!("the cut is longer than cut.list_limit, so {outcome}")),
            (self.counters.queue_remaining > 0, format!("cut.steps is too small to finish the cut, so {outcome}")),
            (
                short.fragments,
                "there are too many blended surfaces to list, so some do not show: draw a smaller picture".to_owned(),
            ),
            (short.pins, "more pages are pinned than stream.slots holds".to_owned()),
            (
                short.textures,
                "the view needs more tiles than stream.texture_mib holds, so some textures are blurred".to_owned(),
            ),
            (
                short.shadows,
                "stream.slots or cut.list_limit has no room for the shadows' casters, so some are coarse".to_owned(),
            ),
            (failed > 0, format!("{failed} of the pages or tiles in view did not load, so coarser ones are drawn")),
        ]
        .into_iter()
        .filter_map(|(holds, sentence)| holds.then_some(sentence))
        .chain(short.terrain.map(|key| {
            format!("the terrain needs more than {key} holds, so some tiles are coarser than the threshold")
        }))
        .collect()
    }
}
