//! The structs that the host and the shaders share. "View space" has the world's axes and its origin at the cut's eye.

use crate::constants::{HORIZON_BINS, LAUNCHES, MAX_SECTIONS, SLABS};
use crate::glsl::Array;

crate::glsl::structs! {
    /// An `f64` position as three terms that add up to it exactly, so that a difference of two keeps its precision.
    pub struct Split {
        /// The nearest `f32`.
        high: [f32; 3],
        /// The nearest `f32` to the rest.
        middle: [f32; 3],
        /// What is left.
        low: [f32; 3],
    }

    /// Up to 64 instances of one cell of the world.
    pub struct Block {
        /// What its bounds, and those of its instances, are relative to.
        origin: Split,
        /// The least corner of its bounds.
        lower: [f32; 3],
        /// The greatest corner.
        upper: [f32; 3],
        /// The OR of its instances' categories.
        mask: u32,
        /// How many instances it has.
        count: u32,
        /// Not 0 if it is never culled as a whole.
        always: u32,
        /// The longest diagonal of a member's mesh, scaled; 0 if it cannot be drawn as one far cell.
        span: f32,
        /// The greatest error of a member's root, scaled.
        error: f32,
        /// All its members may be drawn from this distance...
        min_distance: f32,
        /// ...to this one.
        max_distance: f32,
        /// Its bounds are cut in `SLABS` along each axis. For each, a bit for each member that starts in it or before.
        started: Array<[u32; 2], { 3 * SLABS as usize }>,
        /// The same for each member that ends in it or after.
        unended: Array<[u32; 2], { 3 * SLABS as usize }>,
    }

    /// Small pictures of a mesh's root from all round, in the space where its box runs from -1 to 1.
    pub struct StandIn {
        /// Where they start in `sprites`.
        first_texel: u32,
        /// The diagonal of the box; 0 if the mesh has no stand-in.
        span: f32,
        /// The greatest error of a root cluster, by either metric.
        error: f32,
        /// The middle of the box.
        centre: [f32; 3],
        /// One over half its size.
        shrink: [f32; 3],
        /// The root group's first cluster in its page.
        first_cluster: u32,
        /// How many it has.
        clusters: u32,
    }

    /// A mesh, somewhere in the world.
    pub struct Instance {
        /// Where its origin is.
        position: Split,
        /// Its rotation and scale.
        linear: [[f32; 3]; 3],
        /// The most that it stretches any length.
        scale: f32,
        /// The least corner of its bounds, from its block's origin.
        lower: [f32; 3],
        /// The greatest corner.
        upper: [f32; 3],
        /// An index into `meshes`.
        mesh: u32,
        /// An index into `objects`.
        object: u32,
        /// The `PLACED_` bits of a part of a terrain.
        flags: u32,
        /// The grid step of a tile, on which its place in view space must lie too; 0 for all else.
        grid_step: f32,
    }

    /// The rules that an object's instances follow.
    pub struct Object {
        /// `OBJECT_` bits.
        flags: u32,
        /// It is drawn by views whose mask shares a bit with this.
        category: u32,
        /// It is culled nearer than this.
        min_distance: f32,
        /// It is culled farther than this.
        max_distance: f32,
        /// The sine of its preload margin, or negative for the view's.
        preload: f32,
    }

    /// Where a mesh's parts lie among those of all containers.
    pub struct Mesh {
        /// Its container's first entry in `page_table`.
        first_page: u32,
        /// Its container's first entry in `nodes`.
        first_node: u32,
        /// Its container's first entry in `materials`.
        first_material: u32,
        /// The root of its BVH, from `first_node`.
        root_node: u32,
        /// Its root group: the page, from `first_page`, above `IN_PAGE_BITS` of group.
        root_group: u32,
    }

    /// An instance that passed culling, in view space.
    pub struct Placed {
        /// Its rotation and scale.
        linear: [[f32; 3]; 3],
        /// Where its origin is.
        position: [f32; 3],
        /// The most that it stretches any length.
        scale: f32,
        /// `CULL_` and `PLACED_` bits.
        flags: u32,
        /// The sine of its preload margin.
        preload: f32,
        /// Its mesh.
        mesh: Mesh,
        /// An index into `instances`.
        instance: u32,
        /// An index into `objects`.
        object: u32,
        /// The least corner of its bounds.
        lower: [f32; 3],
        /// The greatest corner.
        upper: [f32; 3],
    }

    /// A material's use of a texture.
    pub struct TextureUse {
        /// An index into `textures`, or `NONE`.
        index: u32,
        /// Which set of coordinates it reads.
        uv_set: u32,
        /// Along u and v: 0 repeats, 1 clamps, 2 mirrors.
        wrap: [u32; 2],
        /// Gives u from (u, v, 1).
        row_u: [f32; 3],
        /// Gives v from (u, v, 1).
        row_v: [f32; 3],
    }

    /// How a surface looks.
    pub struct Material {
        /// `MATERIAL_` bits.
        flags: u32,
        /// Linear, with alpha.
        base_colour: [f32; 4],
        /// Linear.
        emissive: [f32; 3],
        /// From 0 to 1.
        metallic: f32,
        /// From 0 to 1.
        roughness: f32,
        /// Scales x and y of the normal texture.
        normal_scale: f32,
        /// How much of the occlusion texture applies.
        occlusion_strength: f32,
        /// The least alpha at which the surface exists; 0 without a mask.
        cutoff: f32,
        /// Base colour, metallic-roughness, normal, occlusion and emissive.
        maps: Array<TextureUse, 5>,
    }

    /// The mips of a texture that the GPU holds.
    pub struct Texture {
        /// Of mip 0.
        size: [u32; 2],
        /// The finest mip held; greater than `coarsest` while none is.
        finest: u32,
        /// The last mip.
        coarsest: u32,
        /// Where each mip starts in `texels`.
        offsets: Array<u32, 16>,
    }

    /// A projection onto a picture.
    pub struct Lens {
        /// Gives pixel x, pixel y and depth, each times w, and w. Depth is 1 at the near plane and falls towards 0.
        pixel_from_view: [[f32; 4]; 4],
        /// The picture's width and height.
        size: [u32; 2],
        /// Where the eye is.
        eye: [f32; 3],
        /// The picture's right, up and back.
        basis: [[f32; 3]; 3],
        /// Not 0 if rays are parallel.
        orthographic: u32,
        /// Pixels for each unit of length, at a w of 1.
        focal: f32,
        /// The compute rasteriser takes a cluster if its longest edge over its least w is less than this.
        compute_edge: f32,
        /// Only what lies on the positive side of each of these planes is drawn.
        sections: Array<[f32; 4], { MAX_SECTIONS as usize }>,
        /// How many of them there are.
        section_count: u32,
    }

    /// All that decides a cut.
    pub struct View {
        /// The origin of view space.
        eye: Split,
        /// Left, right, top, bottom and near, with unit normals that point inwards.
        planes: Array<[f32; 4], 5>,
        /// The eye for which detail is chosen.
        lod_eye: [f32; 3],
        /// Its pixels for each unit of length.
        lod_focal: f32,
        /// For each stage, `lod_focal` over the threshold: the range at which an error of 1 is just allowed.
        reach: Array<f32, 5>,
        /// The same for a threshold a little lower, under pressure; otherwise the same as the first stage's.
        probe_reach: f32,
        /// `lod_focal` over the size under which an instance takes its stand-in.
        far_reach: f32,
        /// The fraction by which a stand-in may grow past that size.
        far_hysteresis: f32,
        /// Entries in `visible`, with the room that stand-ins have after the cut.
        visible_room: u32,
        /// `CULL_` and `VIEW_` bits.
        flags: u32,
        /// The categories that are drawn.
        mask: u32,
        /// The fraction by which a shown instance may pass its distances.
        hysteresis: f32,
        /// The sine of the preload margin.
        preload: f32,
        /// The largest such sine of any object.
        widest_preload: f32,
        /// Steps for each dispatch.
        steps: u32,
        /// Dispatches for each traversal.
        dispatches: u32,
        /// Entries in each list.
        capacity: u32,
        /// Entries in `claims`, a power of two.
        claim_count: u32,
        /// The last frame's `pixel_from_view`, from this frame's view space.
        last_pixel_from_view: [[f32; 4]; 4],
        /// Where each mip starts in `pyramid`. A texel of mip m is 2 << m pixels wide.
        mip_offsets: Array<u32, 16>,
    }

    /// How a picture is lit and overlaid.
    pub struct Look {
        /// Towards the main light.
        light: [f32; 3],
        /// Multiplies all light.
        exposure: f32,
        /// The index of the mode.
        mode: u32,
        /// Of the overlay.
        opacity: f32,
        /// In pixels, as used.
        threshold: f32,
        /// The depths of the front and back of the scene, in its own units.
        front: f32,
        /// See `front`.
        back: f32,
        /// Of the lens: the depth of its near plane, or of its far plane if it is orthographic.
        depth_scale: f32,
        /// Seconds, on the clock of `slot_times`.
        now: f32,
        /// The mip that the `hzb` mode shows.
        mip: u32,
        /// One over the range at which the haze hides all; 0 with none.
        haze_fade: f32,
        /// How thick it is on the way there.
        haze: f32,
        /// Where view space starts, within the period of the ground's grain.
        grain_origin: [f32; 3],
        /// The slope of the horizon in each bin.
        horizon: Array<[f32; 4], { HORIZON_BINS as usize / 4 }>,
    }

    /// The arguments of an indirect dispatch, and the items that it is over.
    pub struct Launch {
        /// Workgroups along x.
        x: u32,
        /// Along y.
        y: u32,
        /// Along z.
        z: u32,
        /// Items offered, which may be more than their list holds.
        count: u32,
    }

    /// The arguments of an indirect draw.
    pub struct Draw {
        /// For each cluster.
        vertices: u32,
        /// Clusters.
        instances: u32,
        /// 0.
        first_vertex: u32,
        /// 0.
        first_instance: u32,
    }

    /// What a cut drew and removed. A rescue starts it again.
    pub struct Tally {
        /// Clusters drawn.
        clusters: u32,
        /// Triangles drawn.
        triangles: u32,
        /// Instances with a cluster drawn.
        instances: u32,
        /// Clusters drawn only because a page is missing.
        clamped: u32,
        /// Clusters drawn in the second phase.
        late: u32,
        /// Nodes and clusters removed by their sphere.
        sphere: u32,
        /// Nodes, groups and clusters removed by their box.
        aabb: u32,
        /// Clusters removed by their normal cone.
        backface: u32,
        /// Nodes and clusters that the second phase found hidden.
        occlusion: u32,
        /// Instances that it found hidden.
        instances_occluded: u32,
    }

    /// All that one view's kernels tell each other in a frame, and the host afterwards.
    pub struct State {
        /// By `LAUNCH_` index.
        launches: Array<Launch, { LAUNCHES as usize }>,
        /// The graphics pipeline's draw of each class.
        draws: Array<Draw, 3>,
        /// Clusters in each bin: for each class, the compute rasteriser's and then the graphics pipeline's.
        bin_counts: Array<u32, 6>,
        /// Where the next draw of each bin starts.
        bin_starts: Array<u32, 6>,
        /// Where it ends.
        bin_ends: Array<u32, 6>,
        /// Entries offered to `visible`.
        visible_count: u32,
        /// Entries offered to `deferred`.
        deferred_count: u32,
        /// Entries offered to `deferred_clusters`.
        deferred_cluster_count: u32,
        /// Not 0 if a list of the present cut overflowed.
        overflowed: u32,
        /// Not 0 if one of any of this frame's cuts did.
        ever_overflowed: u32,
        /// What the last dispatch of the first cut that failed left in its queue.
        queue_remaining: u32,
        /// The stage whose cut stands.
        stage: u32,
        /// Instances that are hidden, vetoed or in no category of the view.
        instances_masked: u32,
        /// Instances outside their distances.
        instances_distant: u32,
        /// Instances outside the frustum.
        instances_outside: u32,
        /// Instances that are given to stand-ins.
        instances_far: u32,
        /// Far instances that the pyramid hides.
        far_occluded: u32,
        /// Entries that stand-ins have taken in `visible`, after those of the cut.
        stand_in_count: u32,
        /// Of the cut that stands.
        tally: Tally,
        /// Entries in `wanted`.
        wanted_count: u32,
    }

    /// What a frame asks of one page.
    pub struct Demand {
        /// The greatest want: see `WANT_RANK_SHIFT`. 0 if none.
        want: u32,
        /// Not 0 if the cut read the page.
        visited: u32,
    }

    /// A page that a frame asked something of.
    pub struct Wanted {
        /// An index into `page_table`.
        page: u32,
        /// What it asked.
        demand: Demand,
    }

    /// Bounds of part of an instance, to be tested again.
    pub struct Question {
        /// An index into `instances`.
        instance: u32,
        /// The block that lists it.
        block: u32,
        /// In its mesh's space.
        sphere: [f32; 4],
        /// The least corner of a box there.
        lower: [f32; 3],
        /// The greatest corner.
        upper: [f32; 3],
        /// Projected from `sphere`.
        error: f32,
        /// As a cluster's record holds it.
        cone: u32,
    }

    /// The numbers of an occlusion test.
    pub struct Occlusion {
        /// Not 0 if it culls.
        hidden: u32,
        /// The mip that it read, or `NONE`.
        mip: u32,
        /// The box's nearest depth.
        nearest: f32,
        /// The farthest in the texels that it covers.
        farthest: f32,
    }

    /// What each test makes of a question. Each truth is 0 or 1.
    pub struct Answer {
        /// The `CULL_` bits that apply to the instance's clusters.
        culls: u32,
        /// Those that apply to the instance itself.
        own_culls: u32,
        /// Whether it is masked.
        masked: u32,
        /// Whether it is small enough for its stand-in.
        far: u32,
        /// From the eye to its bounds.
        range: f32,
        /// Whether that is within its distances.
        in_range: u32,
        /// Whether its bounds are outside the frustum.
        outside: u32,
        /// How far they reach past each plane.
        own_heights: Array<f32, 5>,
        /// Of its bounds.
        own_occlusion: Occlusion,
        /// Of the sphere.
        sphere_clearance: f32,
        /// How far its centre is past each plane.
        sphere_heights: Array<f32, 5>,
        /// Of the box.
        box_clearance: f32,
        /// How far it reaches past each plane.
        box_heights: Array<f32, 5>,
        /// As `facing` gives it.
        facing: [f32; 3],
        /// Whether the cone faces away.
        faces_away: u32,
        /// Of the box.
        occlusion: Occlusion,
        /// The error, projected.
        error_px: f32,
        /// Whether that is over the threshold.
        too_coarse: u32,
    }
}
