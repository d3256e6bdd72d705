//! The structs that the host and the shaders share. "View space" has the world's axes and its origin at the cut's eye.

use crate::constants::{BINS, HORIZON_BINS, MAX_SECTIONS, MAX_SHADOW_VIEWS, QUEUES, SLABS};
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
    pub struct Impostor {
        /// Where they start in `sprites`.
        first_texel: u32,
        /// The diagonal of the box; 0 if the mesh has no impostor.
        span: f32,
        /// The greatest error of its clusters, by either metric.
        error: f32,
        /// The middle of the box.
        centre: [f32; 3],
        /// One over half its size.
        shrink: [f32; 3],
        /// Its first cluster, in the root's page.
        first_cluster: u32,
        /// How many there are from that to its last.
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
        /// The `INSTANCE_` bits that say what it is.
        flags: u32,
        /// The grid step of a tile, on which its place in view space must lie too; 0 for all else.
        grid_step: f32,
        /// Multiplies its base colours: sRGB bytes, and a linear alpha.
        colour: u32,
        /// The least and the greatest of the parts that it leaves out, or of the moved ones that it draws.
        parts: [u32; 2],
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
        /// Where its own copy of its model's materials starts in `materials`; `NONE` if it edits none.
        first_material: u32,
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
        /// The farthest that a vertex may be from the source's.
        rounding: f32,
    }

    /// An instance that passed culling, in view space.
    pub struct VisibleInstance {
        /// Its rotation and scale.
        linear: [[f32; 3]; 3],
        /// Where its origin is.
        position: [f32; 3],
        /// The most that it stretches any length.
        scale: f32,
        /// `CULL_` and `INSTANCE_` bits.
        flags: u32,
        /// The sine of its preload margin.
        preload: f32,
        /// Its mesh.
        mesh: Mesh,
        /// An index into `instances`.
        instance: u32,
        /// An index into `objects`.
        object: u32,
        /// Multiplies its base colours.
        colour: u32,
        /// As in `Instance`.
        parts: [u32; 2],
        /// The least corner of its bounds.
        lower: [f32; 3],
        /// The greatest corner.
        upper: [f32; 3],
    }

    /// A material's use of a texture.
    pub struct TextureUse {
        /// An index into `textures` under the `MAP_` bits, or `NONE`.
        word: u32,
        /// The width of mip 0 in the low half, and its height in the high.
        size: u32,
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

    /// A texture, as tiles.
    pub struct Texture {
        /// What is drawn while it has no tile, as RGBA8.
        mean: u32,
        /// Where the tiles of each mip start in `texture_slots`.
        first_tiles: Array<u32, { crate::constants::TEXTURE_TILED_MIPS as usize }>,
    }

    /// A projection onto a picture.
    pub struct ViewUniforms {
        /// Gives pixel x, pixel y and depth, each times w, and w. Depth is 1 at the near plane and falls towards 0.
        pixel_from_view: [[f32; 4]; 4],
        /// The picture's width and height.
        size: [u32; 2],
        /// Where the view axis meets it: its middle, and the frame's jitter.
        centre: [f32; 2],
        /// Not 0 for the cut of a shadow view, in which back faces and blended ones cast.
        casts: u32,
        /// Not 0 if that cut is drawn as a shadow, and not to be looked at: a surface gives way by its error, and ties stand.
        is_shadow: u32,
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
        /// Not 0 if they leave a cap in each solid that they cut.
        has_caps: u32,
        /// The caller's depth is the first plus the second times a sample's, and is the third where nothing was drawn.
        target_depth: [f32; 3],
    }

    /// All that decides a cut.
    pub struct CutUniforms {
        /// The origin of view space.
        eye: Split,
        /// Left, right, top, bottom, and near or for a shadow view far, with unit normals that point inwards.
        planes: Array<[f32; 4], 5>,
        /// The eye from which an object's least and greatest distance count.
        range_eye: [f32; 3],
        /// The eye for which detail is chosen.
        lod_eye: [f32; 3],
        /// Its pixels for each unit of length.
        lod_focal: f32,
        /// The way that it looks.
        lod_ahead: [f32; 3],
        /// `Foreshortening::terms`.
        lod_terms: [f32; 4],
        /// Their squares, which a kernel that took them itself would keep in vector registers.
        lod_squares: [f32; 4],
        /// For each phase, `lod_focal` over the threshold: the range at which an error of 1 is just allowed.
        lod_scales: Array<f32, 5>,
        /// The same for a threshold a little lower, under pressure; otherwise the same as the first phase's.
        probe_scale: f32,
        /// `lod_focal` over the size under which an instance takes its impostor.
        far_scale: f32,
        /// The fraction by which an impostor may grow past that size.
        far_hysteresis: f32,
        /// Entries in `visible_clusters`, with the room that impostors have after the cut.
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
        /// For each phase, the `pixel_from_view` that its HZB was drawn with, from this frame's view space.
        hzb_from_view: Array<[[f32; 4]; 4], 2>,
        /// Where each mip starts in `hzb`. A texel of mip m is 2 << m pixels wide.
        mip_offsets: Array<u32, 16>,
        /// How many mips it has.
        mip_count: u32,
    }

    /// How a picture is lit and overlaid.
    pub struct ShadingUniforms {
        /// Towards the main light.
        light: [f32; 3],
        /// What it gives a surface that faces it.
        light_colour: [f32; 3],
        /// The sky overhead.
        zenith: [f32; 3],
        /// The sky at the horizon, which is the colour of the haze.
        skyline: [f32; 3],
        /// What the sky gains towards the sun.
        glow: [f32; 3],
        /// The light from below the horizon.
        ground: [f32; 3],
        /// The share of the studio's main light that its shadows keep.
        bounce: f32,
        /// The cosine and sine of the environment's turn.
        turn: [f32; 2],
        /// Not 0 if the environment is the backdrop.
        shows_panorama: u32,
        /// How far ambient occlusion reaches, in pixels.
        occlusion_radius: f32,
        /// From 0 to 1: how far this frame turns the pattern of its directions.
        occlusion_phase: f32,
        /// Multiplies all light.
        exposure: f32,
        /// 1 to paint the backdrop, or 0 to leave it clear.
        backdrop: f32,
        /// A colour for it in sRGB, and 1; or 0.
        background: [f32; 4],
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
        /// Of the camera: the depth of its near plane, or of its far plane if it is orthographic.
        depth_scale: f32,
        /// Seconds, on the clock of `slot_times`.
        now: f32,
        /// The mip that the `hzb` mode shows.
        mip: u32,
        /// The width and height of the picture that the HZB is of.
        cut_size: [u32; 2],
        /// One over the range at which the haze hides all; 0 with none.
        haze_fade: f32,
        /// How thick it is on the way there.
        haze: f32,
        /// Where view space starts, within the period of the ground's grain.
        grain_origin: [f32; 3],
        /// The slope of the horizon in each bin.
        horizon: Array<[f32; 4], { HORIZON_BINS as usize / 4 }>,
    }

    /// A shadow view, in light space: x and y run as its texels do, z points to the light, and the origin is view space's.
    pub struct Cascade {
        /// The corner of its first texel, at a depth of 0.
        corner: [f32; 3],
        /// Texels for each unit of length.
        density: f32,
        /// Its width in the low half, and its height in the high.
        size: u32,
        /// How many texels over the corner a depth of 1 lies.
        height: f32,
    }

    /// The shadow views of a picture.
    pub struct ShadowUniforms {
        /// How many there are.
        count: u32,
        /// The axes of light space.
        basis: [[f32; 3]; 3],
        /// The logarithm of a point's dot product with this is the view that serves it, from the finest.
        ahead: [f32; 3],
        /// Not 0 if the backdrop takes shadows as a floor would.
        has_floor: u32,
        /// The height of that floor.
        floor: f32,
        /// From the finest.
        cascades: Array<Cascade, { MAX_SHADOW_VIEWS as usize }>,
    }

    /// How a frame joins those before it.
    pub struct TemporalUniforms {
        /// From a pixel and its depth to the last frame's, each times w, and w.
        last_from_pixel: [[f32; 4]; 4],
        /// The share that this frame gets.
        weight: f32,
        /// A surface has just come into sight if one was nearer by more than the first times its depth, plus the second.
        tolerance: [f32; 2],
    }

    /// The mean of a pixel's samples.
    pub struct Accumulated {
        /// The square roots of its linear colour times its coverage, and of that coverage, in 16 bits each.
        colour: [u32; 2],
        /// Of the last sample.
        depth: f32,
    }

    /// The arguments of an indirect dispatch, or of a draw of mesh shaders.
    pub struct DispatchArgs {
        /// Workgroups along x.
        x: u32,
        /// Along y.
        y: u32,
        /// Along z.
        z: u32,
        /// The items that it is over, where no other struct counts them.
        count: u32,
    }

    /// The arguments of a bin's indexed draw, and of the draw of the clusters that the indices have no room for.
    pub struct IndexArgs {
        /// Indices written.
        index_count: u32,
        /// 1.
        instance_count: u32,
        /// Where the bin's indices start.
        first_index: u32,
        /// The vertex offset and the first instance: 0.
        indexed_offsets: [u32; 2],
        /// Three for each triangle of a full cluster.
        unindexed_vertices: u32,
        /// The second draw's instances.
        unindexed_clusters: u32,
        /// Its first vertex and instance: 0.
        unindexed_offsets: [u32; 2],
    }

    /// A blended surface at a pixel, in that pixel's list.
    pub struct Fragment {
        /// Its sample's id and its pixel's index, until shading replaces them with its light, as four halves.
        words: [u32; 2],
        /// As the visibility buffer holds it; 0 once it is known not to show, or to be the nearest.
        depth: u32,
        /// One more than the index of the next in the list; 0 ends it.
        next: u32,
    }

    /// What a cut drew and removed.
    pub struct Tally {
        /// Clusters drawn.
        clusters: u32,
        /// Triangles drawn.
        triangles: u32,
        /// Instances with a cluster drawn.
        drawn_instances: u32,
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

    /// What culling the instances, and drawing the far ones, counts. A list's count may pass its room.
    pub struct CullCounts {
        /// Entries in `live_blocks`.
        block_count: u32,
        /// Entries in `visible_instances`.
        instance_count: u32,
        /// Entries in `far_cells`.
        far_cell_count: u32,
        /// Far cells that are drawn as one.
        traced_cell_count: u32,
        /// Entries in `traced_pixels`.
        traced_pixel_count: u32,
        /// Entries in `far_instances`.
        far_instance_count: u32,
        /// Entries that impostors have taken in `visible_clusters`, after those of the cut.
        impostor_entries: u32,
        /// Instances that are hidden, vetoed or in no category of the view.
        instances_masked: u32,
        /// Instances outside their distances.
        instances_distant: u32,
        /// Instances outside the frustum.
        instances_outside: u32,
        /// Instances that are given to impostors.
        instances_far: u32,
        /// Far instances that the HZB hides.
        far_occluded: u32,
    }

    /// What a traversal counts.
    pub struct WalkCounts {
        /// Entries in each queue of each phase.
        queue_counts: Array<u32, { 2 * QUEUES as usize }>,
        /// Entries in `groups`, in each phase.
        group_counts: Array<u32, 2>,
        /// Entries in `deferred`.
        deferred_count: u32,
        /// Items that the last dispatch of a phase had no steps for.
        left_over: u32,
        /// Entries in `wanted`.
        wanted_count: u32,
    }

    /// What selecting the clusters counts. Each pair is of the first cut and of its rescue.
    pub struct CutCounts {
        /// 1 if the first cut overflowed or did not finish.
        failed: u32,
        /// 1 if it overflowed.
        overflowed: u32,
        /// The phase whose threshold the cut that stands has.
        phase: u32,
        /// Entries in `deferred_clusters`.
        deferred_cluster_count: u32,
        /// Clusters that the rescue would list at each of its thresholds.
        rescue_counts: Array<u32, 2>,
        /// For each of those thresholds, 1 if its cut does not fit.
        is_too_long: Array<u32, 2>,
        /// Entries in `visible_clusters`.
        cluster_counts: Array<u32, 2>,
        /// What each drew and removed.
        tallies: Array<Tally, 2>,
        /// Clusters in each bin of each set.
        bin_counts: Array<u32, { 4 * BINS as usize }>,
    }

    /// The nearest surface at a pixel.
    pub struct PickedSample {
        /// Its visibility sample; 0 if there is none.
        found: [u32; 2],
        /// Its entry in `visible_clusters`.
        entry: [u32; 2],
        /// An index into `instances`.
        instance: u32,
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
        /// Whether it is small enough for its impostor.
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
