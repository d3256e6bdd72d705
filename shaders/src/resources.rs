//! Every input that a shader can take.
//!
//! A shader declares one with an include, and that line gives it the GLSL declaration, and gives the host a field of
//! the kernel's input struct, the binding and the barrier.
//!
//! | Include | Declares |
//! |---|---|
//! | `reads/NAME` | A resource that it only reads. |
//! | `atomics/NAME` | One that it changes only by atomics, and in the places that they hand out. |
//! | `writes/NAME` | One that it changes in any other way. Reads and atomics together count as this. |
//! | Any of those, and `?` | A buffer that may be absent; `NAME_address` is then 0. |
//! | `parameter/NAME`, `constant/NAME` | A word of the push constants, or a specialisation constant, in capitals. |
//! | `shared/several_views` | That one dispatch serves several views, a layer of workgroups for each. |

/// What an input is, with its type in GLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A word that changes from one command to the next.
    Parameter,
    /// A specialisation constant that is on or off.
    Switch,
    /// One that is a number.
    Number,
    /// One that is a workgroup's size. It declares only `NAME_ID`.
    Size,
    /// One struct in a uniform block.
    Uniform(&'static str),
    /// One struct in a buffer.
    Single(&'static str),
    /// An array in a buffer.
    Array(&'static str),
    /// An array that may be larger than a device can bind.
    Large(&'static str),
    /// Up to `MAX_SHADOW_VIEWS` arrays, each in a buffer of its own. `NAME(nth)` gives one.
    Several(&'static str),
    /// A storage image of this format.
    Image(&'static str),
    /// An image with a sampler.
    Sampled,
}

/// An input.
#[derive(Clone, Copy, Debug)]
pub struct Resource {
    /// Its name, in GLSL and in Rust.
    pub name: &'static str,
    /// What it is.
    pub kind: Kind,
    /// Whether each view has its own.
    pub is_of_view: bool,
    /// What it holds.
    pub meaning: &'static str,
}

/// What a shader does to an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// See `reads/`.
    Reads,
    /// See `atomics/`.
    Atomics,
    /// See `writes/`.
    Writes,
}

/// One input of a compiled program.
#[derive(Clone, Copy, Debug)]
pub struct Declared {
    /// An index into [`RESOURCES`]. A descriptor's binding number is one more, and a constant's id is the same.
    pub resource: usize,
    /// What the program does to it.
    pub usage: Usage,
    /// Whether it may be absent.
    pub is_optional: bool,
    /// A parameter's word, or the column of a buffer that goes by address.
    pub slot: Option<u32>,
}

macro_rules! resources {
    ($($scope:ident { $(#[doc = $meaning:literal] $name:ident: $kind:expr;)+ })+) => {
        /// All of them. The specialisation constants come first.
        pub const RESOURCES: &[Resource] = {
            use Kind::*;
            &[$($(Resource { name: stringify!($name), kind: $kind, is_of_view: $scope, meaning: $meaning },)+)+]
        };
    };
}

const SHARED: bool = false;
const OF_VIEW: bool = true;
/// How many of the resources are specialisation constants.
pub const CONSTANT_COUNT: usize = 13;

resources! {
    SHARED {
        /// The dispatch serves more than one view.
        several_views: Switch;
        /// One of the `CLASS_` constants.
        class: Number;
        /// The fragments at each pixel are counted.
        counts_overdraw: Switch;
        /// Fragments are tested against the section planes, and for parts that are hidden or moved.
        has_sections: Switch;
        /// Invocations in a workgroup.
        workgroup_size: Size;
        /// It reads the visibility buffer, and not a mip.
        from_pixels: Switch;
        /// The nearest blended layer counts too.
        with_nearer: Switch;
        /// The layer is the one behind all others.
        is_opaque: Switch;
        /// A material may have maps.
        has_textures: Switch;
        /// `TEXTURING_` bits: what those maps need.
        texturing: Number;
        /// `SKY_` bits.
        sky: Number;
        /// The view may have shadows or ambient occlusion, or show a term of its shading.
        has_effects: Switch;
        /// The attachment encodes what it is given as sRGB.
        is_srgb: Switch;

        /// How many things the dispatch is over.
        item_count: Parameter;
        /// `PHASE_EARLY` or `PHASE_LATE`.
        phase: Parameter;
        /// The queue that the dispatch fills.
        queue: Parameter;
        /// One of the `DRAW_` constants.
        draw_set: Parameter;
        /// A bin of that set.
        bin: Parameter;
        /// Clusters that a bin's indices have room for.
        index_room: Parameter;
        /// The first cluster of a draw with no indices, or `NONE` for the indexed draw.
        first_unindexed: Parameter;
        /// Pixels by which the viewport passes the picture on each side.
        guard_band: Parameter;
        /// Entries in `fragments`; 0 if the view keeps only the nearest.
        fragment_room: Parameter;
        /// Not 0 in the second of two draws.
        names_triangles: Parameter;
        /// Not 0 to take only the clusters that a test removed.
        only_culled: Parameter;
        /// The finest mip that the dispatch builds.
        mip: Parameter;
        /// Not 0 if even the tiles with nothing in them count.
        takes_all: Parameter;
        /// A pixel, counted row by row.
        pixel_index: Parameter;
        /// Where the answer goes.
        slot: Parameter;

        /// The slots of resident pages.
        pool: Large("uint");
        /// The BVH nodes of all containers, as stored.
        nodes: Large("uint");
        /// The tiles of textures that are held as bytes.
        byte_pool: Sampled;
        /// Those that are held as blocks.
        block_pool: Sampled;
        /// The pool of bytes again, with no sRGB decoding.
        data_pool: Sampled;
        /// The environment's light, blurred for each roughness: see `environment.glsl`.
        radiance: Sampled;
        /// The environment as it is seen, by longitude and latitude.
        panorama: Sampled;
        /// The world's instances.
        instances: Large("Instance");
        /// The instances of each block.
        members: Large("uint");
        /// The world's blocks.
        blocks: Large("Block");
        /// The world's objects.
        objects: Large("Object");
        /// A count; then for each part that is hidden or moved, ascending: its object, itself, and the first that moves with it.
        edited_parts: Array("uvec4");
        /// The meshes of all containers.
        meshes: Array("Mesh");
        /// Not 0 for each mesh that encloses a volume.
        solids: Array("uint");
        /// Their materials.
        materials: Array("Material");
        /// The impostor of each mesh.
        impostors: Array("Impostor");
        /// Their texels: 16 bits of depth, above a cluster of the impostor, above a triangle; 0 where nothing is.
        sprites: Array("uint");
        /// The textures of all containers.
        textures: Array("Texture");
        /// The slot of each of their tiles: see `TEXTURE_SLOT_IS_FILLED`.
        texture_slots: Array("uint");
        /// The slot of each page of the containers: see `NO_SLOT`.
        page_table: Array("uint");
        /// When each slot was filled.
        slot_times: Array("float");
        /// The sizes of the cut's dispatches, by `ARGS_` index.
        cut_args: Array("DispatchArgs");
    }
    OF_VIEW {
        /// What decides the cut.
        cut: Uniform("CutUniforms");
        /// The projection of the pass at hand.
        view: Uniform("ViewUniforms");
        /// The lighting and overlay.
        shading: Uniform("ShadingUniforms");
        /// Where the shadow views lie.
        shadows: Uniform("ShadowUniforms");
        /// How the frame joins those before it.
        temporal: Uniform("TemporalUniforms");
        /// What culling the instances counts.
        cull_counts: Single("CullCounts");
        /// What the traversal counts.
        walk_counts: Single("WalkCounts");
        /// What selecting the clusters counts.
        cut_counts: Single("CutCounts");
        /// The sizes of the dispatches over each bin of each set.
        draw_args: Array("DispatchArgs");
        /// The sizes of the dispatches over the impostors' lists.
        far_args: Array("DispatchArgs");
        /// The draws of each bin of each set.
        index_args: Array("IndexArgs");
        /// The size of a dispatch over `tiles`, and their count.
        tile_args: Single("DispatchArgs");
        /// The blocks that passed.
        live_blocks: Array("uint");
        /// The instances that passed.
        visible_instances: Large("VisibleInstance");
        /// The blocks that passed and whose members all have impostors.
        far_cells: Array("uint");
        /// The pixels of those that are drawn as one: a block times `MOST_TRACED_PIXELS`, plus a pixel of its cover.
        traced_pixels: Array("uint");
        /// The impostors that are drawn singly, each as its place in `members`.
        far_instances: Array("uint");
        /// A bit for each instance that is below the horizon.
        horizon_culled: Array("uint");
        /// For each instance: where it was last listed, and in the top bits whether it was in range and an impostor.
        history: Array("uint");
        /// A bit for each object that a visibility callback refused.
        vetoed: Array("uint");
        /// A bit for each object that gets an outline.
        outlined: Array("uint");
        /// A bit for each object that was drawn.
        seen: Array("uint");
        /// The items that this dispatch walks from.
        queue_in: Array("uvec2");
        /// The items that it leaves for the next.
        queue_out: Array("uvec2");
        /// A hash set of the groups that have been queued.
        claims: Array("uvec2");
        /// The groups at which the last frame's cut stopped, after their count.
        last_frontier: Array("uvec2");
        /// The same for this frame.
        frontier: Array("uvec2");
        /// The nodes or clusters at which the first phase stopped walking, because they looked hidden.
        deferred: Array("uvec2");
        /// The selected clusters that looked hidden to it.
        deferred_clusters: Array("uvec2");
        /// The groups whose clusters are to be tested.
        groups: Array("uvec2");
        /// The cut: a visible instance with `TAG_` bits, and a slot above `IN_PAGE_BITS` of cluster.
        visible_clusters: Array("uvec2");
        /// Indices into `visible_clusters`, by class and rasteriser.
        bins: Large("uint");
        /// The index buffer of the graphics pipeline.
        indices: Large("uint");
        /// What the frame asks of each page.
        demand: Array("Demand");
        /// The same, as a list that the host reads.
        wanted: Array("Wanted");
        /// A bit for each tile of a texture that the frame sampled, or would have.
        texture_demand: Array("uint");
        /// What the host asks of a finished frame.
        questions: Array("Question");
        /// An answer to each.
        answers: Array("Answer");
        /// What lies at the pixels that the host asked about.
        picks: Array("PickedSample");
        /// The visibility buffer at hand. A sample is an index into `visible_clusters` above a triangle, then a depth.
        visibility: Array("SAMPLE");
        /// The visibility buffer of the opaque surfaces, while the blended ones are drawn.
        opaque: Array("uvec2");
        /// That of the nearest blended surfaces.
        nearer: Array("uvec2");
        /// The blended surfaces at all pixels.
        fragments: Large("Fragment");
        /// For each pixel: one more than the index of its first fragment, and the depth of its nearest solid one.
        fragment_lists: Array("uvec2");
        /// The size of a dispatch over `fragments`, and their count.
        fragment_args: Single("DispatchArgs");
        /// The fragments rasterised at each pixel.
        overdraw: Array("uint");
        /// For each pixel: how often solids wind round the point where its ray passes the sections, and a cluster of one.
        windings: Array("uvec2");
        /// The farthest depth in each texel of each mip.
        hzb: Array("float");
        /// The tiles with something in them.
        tiles: Array("uint");
        /// The visibility buffer of each shadow view, from the finest.
        shadow_maps: Several("uvec2");
        /// The complement of the least depth in the picture, and the greatest depth.
        depth_range: Array("uint");
        /// For each square of four pixels: the top 24 bits of its first one's depth, above how open that is to the sky.
        ambient: Array("uint");
        /// The same before its blur.
        noisy_ambient: Array("uint");
        /// The mean of the samples before this frame.
        past: Large("Accumulated");
        /// The same with this frame's.
        accumulated: Large("Accumulated");
        /// The caller's depth.
        occluders: Sampled;
        /// Linear light.
        hdr: Image("rgba16f");
        /// The picture before anti-aliasing.
        aliased: Image("rgba8");
        /// The picture, in sRGB.
        picture: Image("rgba8");
    }
}

impl Kind {
    /// Whether it is a specialisation constant.
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Switch | Self::Number | Self::Size)
    }
}
