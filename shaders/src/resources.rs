//! Every buffer that a shader can use.
//!
//! A shader declares a use with `#include "reads/NAME"` or `#include "writes/NAME"`. That one line gives it the GLSL
//! declaration, and gives the host the binding and the barrier.

/// How a buffer reaches shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// One struct in a uniform block.
    Uniform,
    /// One struct in a storage block.
    Single,
    /// An array in a storage block.
    Array,
    /// An array behind the device address with this index, since it may be larger than a device can bind.
    Address(u32),
}

macro_rules! resources {
    ($($(#[$doc:meta])* $variant:ident $name:literal: $reach:ident $(($index:literal))? of $element:literal;)+) => {
        /// A buffer's role, and its binding number.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Resource { $($(#[$doc])* $variant,)+ }

        impl Resource {
            /// All of them, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// Its name in GLSL, how it gets there, and the GLSL type of its elements.
            pub fn declaration(self) -> (&'static str, Reach, &'static str) {
                match self { $(Self::$variant => ($name, Reach::$reach $(($index))?, $element),)+ }
            }
        }
    };
}

resources! {
    /// The slots of resident pages.
    Pool "pool": Address(0) of "uint";
    /// The BVH nodes of all containers, as stored.
    Nodes "nodes": Address(1) of "uint";
    /// The resident mips of all textures.
    Texels "texels": Address(2) of "uint";
    /// The world's instances.
    Instances "instances": Address(3) of "Instance";
    /// The instances that passed culling.
    Placed "placed": Address(4) of "Placed";
    /// The instances of each block.
    Members "members": Address(5) of "uint";
    /// The world's blocks.
    Blocks "blocks": Address(6) of "Block";
    /// The world's objects.
    Objects "objects": Address(7) of "Object";
    /// The meshes of all containers.
    Meshes "meshes": Array of "Mesh";
    /// Their materials.
    Materials "materials": Array of "Material";
    /// The stand-in of each mesh.
    StandIns "stand_ins": Array of "StandIn";
    /// Their texels: 16 bits of depth, above a cluster of the root group, above a triangle; 0 where nothing is.
    Sprites "sprites": Array of "uint";
    /// The textures of all containers.
    Textures "textures": Array of "Texture";
    /// The slot of each of their pages: see `NO_SLOT`.
    PageTable "page_table": Array of "uint";
    /// When each slot was filled.
    SlotTimes "slot_times": Array of "float";
    /// What decides the cut.
    View "view": Uniform of "View";
    /// The projection of the pass at hand.
    Lens "lens": Uniform of "Lens";
    /// The lighting and overlay.
    Look "look": Uniform of "Look";
    /// Counts, launches and counters.
    State "state": Single of "State";
    /// The blocks that passed.
    LiveBlocks "live_blocks": Array of "uint";
    /// Those that passed and whose members all have stand-ins.
    FarCells "far_cells": Array of "uint";
    /// Those of them that are drawn as one.
    TracedCells "traced_cells": Array of "uint";
    /// The stand-ins that are drawn singly, each as its place in `members`.
    FarInstances "far_instances": Array of "uint";
    /// A bit for each instance that is below the horizon.
    Sunk "sunk": Array of "uint";
    /// For each instance: where it was last placed, and in the top bits whether it was in range and was a stand-in.
    Memory "memory": Array of "uint";
    /// A bit for each object that a visibility callback refused.
    Vetoed "vetoed": Array of "uint";
    /// A bit for each object that gets an outline.
    Outlined "outlined": Array of "uint";
    /// A bit for each object that was drawn.
    Seen "seen": Array of "uint";
    /// The items that this dispatch walks from.
    QueueIn "queue_in": Array of "uvec2";
    /// The items that it leaves for the next.
    QueueOut "queue_out": Array of "uvec2";
    /// A hash set of the groups that have been queued.
    Claims "claims": Array of "uvec2";
    /// The groups at which the last frame's cut stopped, after their count.
    LastFrontier "last_frontier": Array of "uvec2";
    /// The same for this frame.
    Frontier "frontier": Array of "uvec2";
    /// The nodes or clusters at which the first phase stopped walking, because they looked hidden.
    Deferred "deferred": Array of "uvec2";
    /// The selected clusters that looked hidden to it.
    DeferredClusters "deferred_clusters": Array of "uvec2";
    /// The groups whose clusters are to be tested.
    Groups "groups": Array of "uvec2";
    /// The cut: a placed instance with `TAG_` bits, and a slot above `IN_PAGE_BITS` of cluster.
    Visible "visible": Array of "uvec2";
    /// Indices into `visible`: the compute rasteriser's from the front, the graphics pipeline's from the back.
    OpaqueBins "opaque_bins": Array of "uint";
    /// The same for masked clusters.
    MaskedBins "masked_bins": Array of "uint";
    /// The same for blended clusters.
    BlendedBins "blended_bins": Array of "uint";
    /// Whichever of those is being drawn.
    Bins "bins": Array of "uint";
    /// What the frame asks of each page.
    Demand "demand": Array of "Demand";
    /// The same, as a list that the host reads.
    Wanted "wanted": Array of "Wanted";
    /// What the host asks of a finished frame.
    Questions "questions": Array of "Question";
    /// An answer to each.
    Answers "answers": Array of "Answer";
    /// The visibility buffer at hand. A sample is an index into `visible` above seven bits of triangle, then a depth.
    Layer "layer": Array of "SAMPLE";
    /// The visibility buffer of the opaque surfaces, while a blended layer is drawn.
    Opaque "opaque": Array of "uvec2";
    /// The blended layer in front of the one being drawn.
    Nearer "nearer": Array of "uvec2";
    /// The fragments rasterised at each pixel.
    Overdraw "overdraw": Array of "uint";
    /// The farthest depth in each texel of each mip.
    Pyramid "pyramid": Array of "float";
    /// The tiles with something in them.
    Tiles "tiles": Array of "uint";
    /// The picture before its edges are smoothed, as sRGB bytes.
    Shaded "shaded": Array of "uint";
    /// The picture.
    Picture "picture": Array of "uint";
}
