//! The container's records and the modes, as the shaders know them. Shaders load only the words that they need, so a
//! record is a set of byte offsets. A test holds each number against its own crate, which the build then need not compile.

/// The name and the offset of each field that a shader reads.
pub type Fields = &'static [(&'static str, usize)];

/// For each record: its prefix in GLSL, its bytes, and its fields.
pub const RECORDS: &[(&str, usize, Fields)] = &[
    (
        "HEADER",
        32,
        &[("id", 0), ("group_count", 6), ("groups_offset", 8), ("children_offset", 12), ("parents_offset", 20)],
    ),
    (
        "GROUP",
        40,
        &[
            ("first_cluster", 0),
            ("cluster_count", 2),
            ("first_parent", 4),
            ("parent_count", 6),
            ("level", 12),
            ("bounds", 16),
        ],
    ),
    ("PARENT", 8, &[("page", 0), ("group", 4)]),
    (
        "NODE",
        64,
        &[
            ("aabb", 0),
            ("sphere", 24),
            ("error", 40),
            ("distance", 44),
            ("least_error", 48),
            ("least_distance", 52),
            ("link", 56),
            ("count_or_group", 60),
            ("child_mask", 62),
        ],
    ),
    (
        "CLUSTER",
        128,
        &[
            ("self_sphere", 0),
            ("self_error", 16),
            ("parent_error", 20),
            ("parent_sphere", 24),
            ("subtree_aabb", 40),
            ("aabb", 64),
            ("child_ref", 88),
            ("child_group", 90),
            ("encoding_flags", 92),
            ("payload_offset", 96),
            ("payload_size", 100),
            ("vertex_count", 104),
            ("triangle_count", 105),
            ("material", 106),
            ("normal_cone", 108),
            ("self_distance", 112),
            ("parent_distance", 116),
            ("extras", 120),
            ("rank", 121),
            ("recess", 124),
        ],
    ),
];

/// The container's limits and flags.
pub const FORMAT: &[(&str, u32)] = &[
    ("PAGE_BYTES", 65_536),
    ("MAX_CLUSTER_TRIANGLES", 128),
    ("MAX_CLUSTER_VERTICES", 255),
    ("MAX_NODE_CHILDREN", 8),
    ("NORMAL_BITS", 10),
    ("LEAF_NODE", 0x8000),
    ("LEAF_CLUSTER", 0xFFFF),
    ("SAME_PAGE", 0xFFFE),
    ("WIDTH_BITS", 5),
    ("HAS_NORMALS", 1 << 15),
    ("HAS_UV0", 1 << 16),
    ("HAS_UV1", 1 << 17),
    ("HAS_COLOURS", 1 << 18),
    ("HAS_TANGENTS", 1),
    ("HAS_PARTS", 2),
    ("LONGEST_EDGE_SHIFT", 19),
    ("STEP_SHIFT", 24),
    ("TEXTURE_TILE_SIDE", 128),
    ("TEXTURE_BORDER", 8),
    ("TEXTURE_TAIL_MIPS", 6),
];

/// The word of each mode, in order.
pub const MODES: &str = "shaded triangles wireframe clusters groups pages level instances materials normals depth error \
    triangle-size overdraw rasteriser phase clamped page-age hzb culled tile-level ownership horizon uv texture-mip \
    shadow ambient-occlusion base-colour roughness";
