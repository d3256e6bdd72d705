//! The limits, flags and indices that the host and the shaders share.

crate::glsl::constants! {
    /// No index.
    NONE = u32::MAX;
    /// The low half of a page-table entry whose page is in no slot. The high half has bit `i % 16` set while entry `i`
    /// of the page's child table is in no slot.
    NO_SLOT = 0xFFFF;
    /// An entry of `texture_slots` is 0, or this bit above the slot's row and column, of 8 bits each.
    TEXTURE_SLOT_IS_FILLED = 1 << 16;
    /// The slot is in the pool of blocks.
    TEXTURE_SLOT_IS_BLOCKS = 1 << 17;
    /// Some tiles are compressed.
    TEXTURING_BLOCKS = 1;
    /// The sampler is anisotropic.
    TEXTURING_PROBES = 2;
    /// A material has a normal map.
    TEXTURING_NORMAL_MAPS = 4;
    /// A map reads the second set of coordinates.
    TEXTURING_SECOND_SET = 8;
    /// A material has a map that is no colour.
    TEXTURING_DATA_MAPS = 16;
    /// The most probes of an anisotropic lookup. They stay within a tile's border.
    TEXTURE_ANISOTROPY = 8;
    /// The most mips of a texture that start a tile.
    TEXTURE_TILED_MIPS = 11;
    /// Bits that name a cluster or a group within its page.
    IN_PAGE_BITS = 9;
    /// The low bits of a visibility sample, which number a triangle in its cluster.
    TRIANGLE_BITS = 7;
    /// Bits that name a visible instance in a visible cluster; the `TAG_` bits lie above them.
    INSTANCE_BITS = 25;
    /// The longest list: at eight bytes an entry, it is the least range that every device can bind.
    MAX_LIST = 1 << 24;
    /// The most blended fragments in a picture, which take 1 GiB.
    MAX_FRAGMENTS = 1 << 26;
    /// Workgroups along x, past which a dispatch grows by whole rows. Devices need only take 65,535 along each axis.
    DISPATCH_WIDTH = 4096;
    /// Workgroups that follow each other both in a list and in a row. It divides the width.
    DISPATCH_RUN = 64;
    /// Invocations in a workgroup of the kernels that work through a list.
    WORKGROUP = 64;
    /// Views that one dispatch can serve.
    VIEWS_IN_DISPATCH = 16;
    /// Buffers that one program can reach by address.
    ADDRESS_COLUMNS = 32;
    /// Instances in a block.
    BLOCK_INSTANCES = 64;
    /// Dispatches that a traversal has to finish in.
    MAX_DISPATCHES = 8;
    /// The side of a tile, in pixels.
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
    /// A ray through a far cell costs about as much as this many single impostors.
    RAY_COST = 12;
    /// The most pixels in a far cell that is worth tracing.
    MOST_TRACED_PIXELS = (BLOCK_INSTANCES - 1) / RAY_COST;
    /// Texels along each side of an impostor's picture: finer than the pixels that it is drawn on. 14 is no nearer to the source.
    SPRITE_SIDE = 10;
    /// Its pictures along each side of each face of a cube; an odd number, so that one looks straight at the face.
    SPRITE_VIEWS = 7;

    /// The picture is lit by the studio's lights.
    SKY_NONE = 0;
    /// It is lit by the sun.
    SKY_PLAIN = 1;
    /// It is lit by the sun, and has terrain in it.
    SKY_HAZY = 2;
    /// It is lit by a panorama. This goes alone, or with terrain.
    SKY_PANORAMA = 4;
    /// Texels along each side of an environment's map for a mirror.
    MIRROR_SIDE = 512;
    /// The same for its roughest maps.
    MATT_SIDE = 32;
    /// Its maps for even steps of roughness from 0 to 1. The one for matt surfaces follows them.
    GLOSSY_MAPS = 6;
    /// Shadow views of one picture. Each serves depths twice as great as the one before.
    MAX_SHADOW_VIEWS = 20;
    /// The hundredths of its greatest depth from which a shadow view fades into the next.
    SHADOW_FADE_PERCENT = 80;

    /// The first occlusion phase, or the only one.
    PHASE_EARLY = 0;
    /// The second occlusion phase.
    PHASE_LATE = 1;
    /// The first of two coarser cuts, one of which stands in for a cut that overflowed or did not finish.
    PHASE_RESCUE = 2;
    /// The last resort: only the roots.
    PHASE_ROOTS = 4;

    /// The set of bins that is drawn before the HZB is built.
    DRAW_EARLY = 0;
    /// The rest of the cut.
    DRAW_FINAL = 1;
    /// A finished cut, binned again for another camera or for its culled clusters.
    DRAW_REBINNED = 2;
    /// What is drawn in place of the final set after a rescue.
    DRAW_RESCUE = 3;
    /// A class's bin for the compute rasteriser.
    BIN_COMPUTE = 0;
    /// Its bin for the graphics pipeline, with back faces culled.
    BIN_ONE_SIDED = 1;
    /// The same with no culling.
    BIN_TWO_SIDED = 2;
    /// Bins in each class.
    BINS_IN_CLASS = 3;
    /// Bins in each set.
    BINS = 3 * BINS_IN_CLASS;

    /// In `cut_args`: over the blocks that passed.
    ARGS_BLOCKS = 0;
    /// For each phase, over what it starts from.
    ARGS_SEED = 1;
    /// For each phase, over the groups that it reached.
    ARGS_GROUPS = 3;
    /// Over the deferred clusters.
    ARGS_RETEST = 5;
    /// Over the visible instances, with no layers unless a cut has failed.
    ARGS_RESCUE = 6;
    /// For each phase, over each of its queues.
    ARGS_QUEUE = 7;
    /// Queues in a phase, one for each dispatch.
    QUEUES = MAX_DISPATCHES;
    /// The length of `cut_args`.
    CUT_ARGS = ARGS_QUEUE + 2 * QUEUES;
    /// In `draw_args`, after each bin of each set but the rescue's: over the pixels, with no layers unless the cut failed.
    ARGS_CLEAR = DRAW_RESCUE * BINS;
    /// The length of `draw_args`.
    DRAW_ARGS = ARGS_CLEAR + 1;
    /// In `far_args`: over the blocks whose members all have impostors.
    ARGS_FAR_CELLS = 0;
    /// Over the pixels of those that are drawn as one.
    ARGS_TRACED_PIXELS = 1;
    /// Over the impostors that are drawn singly.
    ARGS_FAR_INSTANCES = 2;
    /// The length of `far_args`.
    FAR_ARGS = 3;

    /// The low bits of an index, which name a vertex or a triangle of a cluster.
    INDEX_BITS = 9;
    /// The index names a triangle, and stands for its first corner.
    INDEX_OF_TRIANGLE = 1 << (INDEX_BITS - 1);
    /// The most clusters in an indexed draw: every device takes indices of 24 bits.
    MAX_INDEXED = 1 << (24 - INDEX_BITS);

    /// Clusters whose every fragment exists.
    CLASS_OPAQUE = 0;
    /// Clusters whose fragments an alpha mask or a section plane may remove.
    CLASS_MASKED = 1;
    /// Clusters that are blended over the rest.
    CLASS_BLENDED = 2;

    /// Of a view or an instance: test spheres against the frustum.
    CULL_SPHERE = 1 << 0;
    /// Of a view or an instance: test boxes against the frustum.
    CULL_BOX = 1 << 1;
    /// Of a view or an instance: test normal cones.
    CULL_BACKFACE = 1 << 2;
    /// Of a view or an instance: test against the HZB.
    CULL_OCCLUSION = 1 << 3;
    /// Of a view or an instance: test the least and greatest distance.
    CULL_DISTANCE = 1 << 4;
    /// All the culls.
    CULL_ALL = (1 << 5) - 1;

    /// Select by the distance bound.
    VIEW_BY_DISTANCE = 1 << 5;
    /// Keep culled clusters in the visible list, tagged with the test that failed.
    VIEW_KEEPS_CULLED = 1 << 6;
    /// The HZB holds the last frame's depth.
    VIEW_HAS_HISTORY = 1 << 7;
    /// The last frame's frontier still names the same instances.
    VIEW_HAS_FRONTIER = 1 << 8;
    /// `vetoed` has a bit for each object.
    VIEW_HAS_VETOES = 1 << 9;
    /// `seen` has a bit for each object.
    VIEW_TRACKS_SEEN = 1 << 10;
    /// Detail is chosen for an orthographic camera.
    VIEW_LOD_ORTHOGRAPHIC = 1 << 11;
    /// Distant instances take their impostors.
    VIEW_HAS_IMPOSTORS = 1 << 12;
    /// `horizon_culled` has a bit for each instance.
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
    INSTANCE_MIRRORED = 1 << 5;
    /// It asks for no pages.
    INSTANCE_NO_STREAMING = 1 << 6;
    /// It waits for the second phase.
    INSTANCE_DEFERRED = 1 << 7;
    /// The last frontier covers it, so it need not start from its root.
    INSTANCE_CARRIED = 1 << 8;
    /// A cluster of it was drawn; the next bit says the same of a rescue.
    INSTANCE_DRAWN = 1 << 9;
    /// It is a solid that a section cuts, so all its faces are rasterised, and counted in `windings`.
    INSTANCE_CAPPED = 1 << 11;
    /// It leaves out the parts that its object hides or moves.
    INSTANCE_WITHOUT_EDITED = 1 << 12;
    /// It draws only some parts that move alike, and its bounds are theirs.
    INSTANCE_ONLY_MOVED = 1 << 13;
    /// It is a terrain's tile.
    INSTANCE_TILE = 1 << 14;
    /// The tile is meshed from the 3D field.
    INSTANCE_NEAR = 1 << 15;
    /// The tile is shaded with detail finer than its vertices.
    INSTANCE_GRAINY = 1 << 16;
    /// The tile is below the horizon, and listed only to be shown as culled.
    INSTANCE_HORIZON_CULLED = 1 << 17;
    /// It stands on a tile.
    INSTANCE_SCATTER = 1 << 18;
    /// From this bit: the tile's level.
    INSTANCE_LEVEL_SHIFT = 19;

    /// The cluster was drawn in the second phase.
    TAG_LATE = 1 << INSTANCE_BITS;
    /// It was drawn only because a page is missing.
    TAG_CLAMPED = 2 << INSTANCE_BITS;
    /// It went to the graphics pipeline.
    TAG_HARDWARE = 4 << INSTANCE_BITS;
    /// From this bit: the `CULL_` bit of the test that removed it, if one did.
    TAG_CULLED_SHIFT = INSTANCE_BITS + 3;
    /// What stands there for the horizon, which has no bit of its own.
    CULLED_BY_HORIZON = CULL_SPHERE | CULL_BOX;
    /// The tags of an impostor, which no cluster of a cut can have.
    TAG_IMPOSTOR = TAG_HARDWARE | 15 << TAG_CULLED_SHIFT;

    /// A want's rank lies from this bit, above its error in pixels as an `f32` shifted right by one.
    WANT_RANK_SHIFT = 30;
    /// The page is just outside the frustum.
    WANT_PRELOAD = 0;
    /// A shadow view needs the page. The host gives this rank, so that no shadow takes a slot from the picture.
    WANT_SHADOW = 1;
    /// The page would be needed if pressure eased.
    WANT_PROBE = 2;
    /// The cut needs the page.
    WANT_NEEDED = 3;

    /// Back faces are drawn.
    MATERIAL_TWO_SIDED = 1 << 2;
    /// No lighting.
    MATERIAL_UNLIT = 1 << 3;
    /// Back faces are drawn in a shadow view.
    MATERIAL_BACK_CASTS = 1 << 4;
    /// The bits of a material's flags that hold its class.
    MATERIAL_CLASS = 3;
    /// From this bit of a material's flags, one for each map that it has.
    MATERIAL_MAPS_SHIFT = 5;
    /// The bits of a map's word that hold its texture.
    MAP_TEXTURE = (1 << 20) - 1;
    /// It reads the second set of coordinates.
    MAP_SECOND_SET = 1 << 20;
    /// A magnified texel is a flat square.
    MAP_NEAREST = 1 << 21;
    /// Its rows are not those of the identity.
    MAP_TRANSFORMED = 1 << 22;
    /// From this bit, two for u and two for v: 0 repeats, 1 clamps, 2 mirrors.
    MAP_WRAP_SHIFT = 24;
}

const _: () = assert!(INSTANCE_CAPPED > INSTANCE_DRAWN << 1, "a rescue takes the bit after `INSTANCE_DRAWN`");
