//! The limits, flags and indices that the host and the shaders share.

crate::glsl::constants! {
    /// No index.
    NONE = u32::MAX;
    /// The low half of a page-table entry whose page is in no slot. The high half has bit `i % 16` set while entry `i`
    /// of the page's child table is in no slot.
    NO_SLOT = 0xFFFF;
    /// Bits that name a cluster or a group within its page.
    IN_PAGE_BITS = 9;
    /// The low bits of a visibility sample, which number a triangle in its cluster.
    TRIANGLE_BITS = 7;
    /// Bits that name a placed instance in a visible cluster; the `TAG_` bits lie above them.
    PLACED_BITS = 25;
    /// The longest list: at eight bytes an entry, it is the least range that every device can bind.
    MAX_LIST = 1 << 24;
    /// Workgroups along x, past which a launch grows along y; devices need only take 65,535.
    LAUNCH_WIDTH = 32_768;
    /// Invocations in a workgroup of the kernels that work through a list.
    WORKGROUP = 64;
    /// Instances in a block.
    BLOCK_INSTANCES = 64;
    /// Dispatches that a traversal has to finish in.
    MAX_DISPATCHES = 8;
    /// The side of a tile, in pixels. Shading skips the tiles with nothing in them.
    TILE = 8;
    /// The longest edge, in pixels, that the compute rasteriser takes: its edge functions must fit 32 bits.
    MAX_COMPUTE_EDGE = 64;
    /// Section planes in a view.
    MAX_SECTIONS = 8;
    /// Azimuths at which the horizon is kept.
    HORIZON_BINS = 256;
    /// The distance, in world units, after which the grain of the ground repeats.
    GRAIN_PERIOD = 1024;
    /// Slices of a far cell along each axis, by which a ray finds the few members that it may meet.
    SLABS = 8;
    /// Texels along each side of a stand-in's picture: finer than the pixels that it is drawn on.
    SPRITE_SIDE = 10;
    /// Its pictures along each side of each face of a cube; an odd number, so that one looks straight at the face.
    SPRITE_VIEWS = 7;

    /// The picture is lit by the studio's lights.
    SKY_NONE = 0;
    /// It is lit by the sun.
    SKY_PLAIN = 1;
    /// It is lit by the sun, and has terrain in it.
    SKY_HAZY = 2;

    /// The first occlusion phase, or the only one.
    STAGE_EARLY = 0;
    /// The second occlusion phase.
    STAGE_LATE = 1;
    /// The first of two coarser cuts, each run only if the one before it overflowed or did not finish.
    STAGE_RESCUE = 2;
    /// The last resort: only the roots.
    STAGE_ROOTS = 4;
    /// Not a cut: makes ready to draw what has been binned since the last draw.
    STEP_DRAW = 5;
    /// Not a cut: empties the bins, so that the cut can be binned again for another lens.
    STEP_REBIN = 6;

    /// Launch over the blocks that passed.
    LAUNCH_BLOCKS = 0;
    /// Launch over the placed instances.
    LAUNCH_PLACED = 1;
    /// The same, or nothing while a stage is not needed.
    LAUNCH_STARTS = 2;
    /// Launch over what a stage takes up again: the last frontier, or the items that were deferred.
    LAUNCH_RESUME = 3;
    /// Launch over the deferred clusters.
    LAUNCH_RETEST = 4;
    /// Launch over the groups reached.
    LAUNCH_GROUPS = 5;
    /// Launch over the claims, to clear them.
    LAUNCH_CLAIMS = 6;
    /// Launch over the pixels, to clear them after a cut that failed.
    LAUNCH_PIXELS = 7;
    /// Launch over the visible clusters.
    LAUNCH_VISIBLE = 8;
    /// Launch over the tiles that have something in them.
    LAUNCH_TILES = 9;
    /// The first of three launches of the compute rasteriser, one for each class.
    LAUNCH_RASTER = 10;
    /// Launch over the blocks whose members all have stand-ins.
    LAUNCH_FAR_CELLS = 13;
    /// Launch over those of them that are drawn as one.
    LAUNCH_TRACED_CELLS = 14;
    /// Launch over the stand-ins that are drawn singly.
    LAUNCH_FAR_INSTANCES = 15;
    /// The first of the launches over the queue, one for each dispatch and one for what is left.
    LAUNCH_QUEUE = 16;
    /// How many launches there are.
    LAUNCHES = LAUNCH_QUEUE + MAX_DISPATCHES + 1;

    /// Clusters whose every fragment exists.
    CLASS_OPAQUE = 0;
    /// Clusters whose fragments an alpha mask or a section plane may remove.
    CLASS_MASKED = 1;
    /// Clusters that are blended over the rest.
    CLASS_BLENDED = 2;

    /// The rasterisers count the fragments at each pixel.
    RASTER_COUNTS_OVERDRAW = 1;
    /// They test fragments against the section planes.
    RASTER_HAS_SECTIONS = 2;

    /// Of a view or an instance: test spheres against the frustum.
    CULL_SPHERE = 1 << 0;
    /// Of a view or an instance: test boxes against the frustum.
    CULL_BOX = 1 << 1;
    /// Of a view or an instance: test normal cones.
    CULL_BACKFACE = 1 << 2;
    /// Of a view or an instance: test against the pyramid.
    CULL_OCCLUSION = 1 << 3;
    /// Of a view or an instance: test the least and greatest distance.
    CULL_DISTANCE = 1 << 4;
    /// All the culls.
    CULL_ALL = (1 << 5) - 1;

    /// Select by the distance bound.
    VIEW_BY_DISTANCE = 1 << 5;
    /// Keep culled clusters in the visible list, tagged with the test that failed.
    VIEW_KEEPS_CULLED = 1 << 6;
    /// The pyramid holds the last frame's depth.
    VIEW_HAS_HISTORY = 1 << 7;
    /// The last frame's frontier still names the same instances.
    VIEW_HAS_FRONTIER = 1 << 8;
    /// `vetoed` has a bit for each object.
    VIEW_HAS_VETOES = 1 << 9;
    /// `seen` has a bit for each object.
    VIEW_TRACKS_SEEN = 1 << 10;
    /// Detail is chosen for an orthographic camera.
    VIEW_LOD_ORTHOGRAPHIC = 1 << 11;
    /// Distant instances take their stand-ins.
    VIEW_HAS_STAND_INS = 1 << 12;
    /// `sunk` has a bit for each instance.
    VIEW_HAS_HORIZON = 1 << 13;

    /// The object is not drawn.
    OBJECT_HIDDEN = 1 << 0;
    /// Its instances pass every test of whole instances.
    OBJECT_ALWAYS_VISIBLE = 1 << 1;
    /// Nothing of it is culled.
    OBJECT_NO_CULLING = 1 << 2;
    /// It asks for no pages.
    OBJECT_NO_STREAMING = 1 << 3;

    /// The instance's transform turns triangles over.
    PLACED_MIRRORED = 1 << 5;
    /// It asks for no pages.
    PLACED_NO_STREAMING = 1 << 6;
    /// It waits for the second phase.
    PLACED_DEFERRED = 1 << 7;
    /// The last frontier covers it, so it need not start from its root.
    PLACED_CARRIED = 1 << 8;
    /// The first of a bit for each stage: a cluster of it was drawn.
    PLACED_DRAWN = 1 << 9;
    /// It is a terrain's tile.
    PLACED_TILE = 1 << 14;
    /// The tile is meshed from the 3D field.
    PLACED_NEAR = 1 << 15;
    /// The tile is shaded with detail finer than its vertices.
    PLACED_GRAINY = 1 << 16;
    /// The tile is below the horizon, and placed only to be shown as culled.
    PLACED_SUNK = 1 << 17;
    /// It stands on a tile.
    PLACED_SCATTER = 1 << 18;
    /// From this bit: the tile's level.
    PLACED_LEVEL_SHIFT = 19;

    /// The cluster was drawn in the second phase.
    TAG_LATE = 1 << PLACED_BITS;
    /// It was drawn only because a page is missing.
    TAG_CLAMPED = 2 << PLACED_BITS;
    /// It went to the graphics pipeline.
    TAG_HARDWARE = 4 << PLACED_BITS;
    /// From this bit: the `CULL_` bit of the test that removed it, if one did.
    TAG_CULLED_SHIFT = PLACED_BITS + 3;
    /// What stands there for the horizon, which has no bit of its own.
    CULLED_BY_HORIZON = CULL_SPHERE | CULL_BOX;
    /// The tags of a stand-in, which no cluster of a cut can have.
    TAG_STAND_IN = TAG_HARDWARE | 15 << TAG_CULLED_SHIFT;

    /// A want's rank lies from this bit, above its error in pixels as an `f32` shifted right by one.
    WANT_RANK_SHIFT = 30;
    /// The page is just outside the frustum.
    WANT_PRELOAD = 1;
    /// The page would be needed if pressure eased.
    WANT_PROBE = 2;
    /// The cut needs the page.
    WANT_NEEDED = 3;

    /// Back faces are drawn.
    MATERIAL_TWO_SIDED = 1 << 2;
    /// No lighting.
    MATERIAL_UNLIT = 1 << 3;
    /// The bits of a material's flags that hold its class.
    MATERIAL_CLASS = 3;
    /// From this bit of a material's flags, one for each map that it has.
    MATERIAL_MAPS_SHIFT = 4;
}
