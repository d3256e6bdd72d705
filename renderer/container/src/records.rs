//! The fixed-size records that the file, the host and the shaders all read. `docs/format.md` gives their meaning.

use bytemuck::{Pod, Zeroable};

/// The most bytes in a decoded page, and the size of a slot on the GPU.
pub const PAGE_BYTES: usize = 64 * 1024;
/// The most triangles in a cluster: a visibility sample names one in seven bits.
pub const MAX_CLUSTER_TRIANGLES: usize = 128;
/// The most vertices in a cluster: a corner is one byte.
pub const MAX_CLUSTER_VERTICES: usize = 255;
/// The most clusters in a page: a drawn cluster is named by its slot and nine more bits.
pub(crate) const MAX_PAGE_CLUSTERS: usize = 512;
/// The most children of a BVH node: the cut gives each of them a lane.
pub const MAX_NODE_CHILDREN: usize = 8;
/// The most nodes on a path from a BVH's root to a leaf, both included.
pub const MAX_BVH_DEPTH: u32 = 14;
/// Bits on each axis of the octahedral map that holds normals.
pub const NORMAL_BITS: u32 = 10;
/// The `parent_error` and `parent_distance` of a root, which nothing replaces.
pub const ROOT_ERROR: f32 = f32::MAX;

/// A page's place in the directory. A page's parents all have smaller ids than it.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct PageId(pub u32);

/// A sphere in a mesh's own space.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Sphere {
    /// Its centre.
    pub centre: [f32; 3],
    /// Its radius.
    pub radius: f32,
}

/// An axis-aligned box in a mesh's own space.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Aabb {
    /// The least corner.
    pub min: [f32; 3],
    /// The greatest corner.
    pub max: [f32; 3],
}

/// The start of a decoded page. Offsets are in bytes from the start of the page, and multiples of four.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PageHeader {
    /// The page's own id.
    pub id: PageId,
    /// How many [`ClusterRecord`]s follow this header directly.
    pub cluster_count: u16,
    /// How many [`GroupRecord`]s lie at `groups_offset`.
    pub group_count: u16,
    /// Where the group records start.
    pub groups_offset: u32,
    /// Where the child-page table starts: the ids of the other pages that hold child groups, ascending.
    pub children_offset: u32,
    /// Entries in the child-page table.
    pub child_count: u32,
    /// Where the parent table of [`ParentRecord`]s starts.
    pub parents_offset: u32,
    /// Entries in the parent table.
    pub parent_count: u32,
    /// Bytes in the decoded page.
    pub size: u32,
}

/// Clusters that are replaced together. They share their `parent_` values.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct GroupRecord {
    /// The first of its run of clusters in the page.
    pub first_cluster: u16,
    /// The length of that run, at least 1.
    pub cluster_count: u16,
    /// The first of its run of entries in the parent table.
    pub first_parent: u16,
    /// The length of that run; 0 for a root.
    pub parent_count: u16,
    /// The mesh that it belongs to.
    pub mesh: u32,
    /// 0 where it holds only the source's triangles; above the level of each of its child groups.
    pub level: u16,
    /// Zero.
    pub reserved: u16,
    /// The smallest box round its clusters' `subtree_aabb`s, to reject them all with one test.
    pub bounds: Aabb,
}

/// One of the clusters that a group was simplified into.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct ParentRecord {
    /// The page that holds it.
    pub page: PageId,
    /// Its group in that page.
    pub group: u16,
    /// Its index in that page.
    pub cluster: u16,
}

/// Up to 128 triangles of one material, with all that the cut needs to decide on them.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct ClusterRecord {
    /// Where `self_error` and `self_distance` are projected from; it holds this cluster and all below it.
    pub self_sphere: Sphere,
    /// How far its appearance is from the source's; 0 for a leaf.
    pub self_error: f32,
    /// The `self_error` of its group's parents, or [`ROOT_ERROR`].
    pub parent_error: f32,
    /// The `self_sphere` of its group's parents; for a root, a sphere round the group's `self_sphere`s.
    pub parent_sphere: Sphere,
    /// The smallest box round `aabb` and the child group's `subtree_aabb`s.
    pub subtree_aabb: Aabb,
    /// The smallest box round its decoded vertices. Positions are stored as grid steps from its least corner.
    pub aabb: Aabb,
    /// An index into the child-page table, [`Self::SAME_PAGE`] or [`Self::LEAF`].
    pub child_ref: u16,
    /// The child group's index in its page. Within one page it is greater than the index of this cluster's group.
    pub child_group: u16,
    /// How the payload is packed: see [`encoding`].
    pub encoding_flags: u32,
    /// Where the payload starts, in bytes from the start of the page.
    pub payload_offset: u32,
    /// Bytes in the payload, a multiple of four.
    pub payload_size: u32,
    /// Vertices in the payload.
    pub vertex_count: u8,
    /// Triangles in the payload, 1 to 128.
    pub triangle_count: u8,
    /// An index into the container's materials.
    pub material: u16,
    /// Axis (x, y, z) and cutoff c, all over 127. Every face normal n has dot(n, normalize(axis)) >= sqrt(1 - c * c);
    /// a cutoff of 127 promises nothing.
    pub normal_cone: [i8; 4],
    /// A two-sided bound on its distance from the source; 0 for a leaf.
    pub self_distance: f32,
    /// The `self_distance` of its group's parents, or [`ROOT_ERROR`].
    pub parent_distance: f32,
    /// [`Self::TANGENTS`] and [`Self::PARTS`], where they apply.
    pub extras: u8,
    /// How many faces in its own plane it gives way to, one over another.
    pub rank: u8,
    /// Zero.
    pub reserved: [u8; 2],
    /// How far behind itself it is drawn, so that those faces show wherever rounding has put them.
    pub recess: f32,
}

impl ClusterRecord {
    /// The `child_ref` of a cluster of the source's own triangles.
    pub const LEAF: u16 = 0xFFFF;
    /// The `child_ref` of a cluster whose child group is in its own page.
    pub const SAME_PAGE: u16 = 0xFFFE;
    /// The bit of `extras` that says that the payload has tangents.
    pub const TANGENTS: u8 = 1;
    /// The bit that says that it ends with the part of each vertex.
    pub const PARTS: u8 = 2;
}

/// The fields of [`ClusterRecord::encoding_flags`], and the payload that they describe.
///
/// A payload is these sections in order, each padded to a whole 32-bit word. Bits fill each word from its low end.
///
/// 1. Positions: for each vertex x, y and z, in grid steps from `aabb.min`, at the widths that the flags give.
/// 2. Triangles: three bytes each.
/// 3. With [`NORMALS`](encoding::NORMALS): one word (base u in bits 0-11, base v in 12-23, width of u in 24-27, width
///    of v in 28-31), then u and v less their bases for each vertex. The octahedral coordinate is `u / 511 - 1`, and
///    z is the axis that folds. Without normals, each triangle is shaded with its own.
/// 4. With [`UV0`](encoding::UV0), and again with [`UV1`](encoding::UV1): base u and base v as `i32`, one word (width
///    of u in bits 0-7, width of v in 8-15, both at most 24; the step's biased `f32` exponent in 16-23), then u and v
///    less their bases for each vertex.
/// 5. With [`COLOURS`](encoding::COLOURS): red, green and blue in sRGB and a linear alpha, a byte each, for each vertex.
/// 6. With [`ClusterRecord::TANGENTS`]: glTF's x, y, z and w, each an `i8` over 127, for each vertex.
/// 7. With [`ClusterRecord::PARTS`]: its part less a base, for each vertex; then one word (that base in bits 0-23, and
///    the width in 24-31, at most 24). A triangle's corners are of one part.
pub mod encoding {
    /// The widths of x, y and z are the three lowest fields of this many bits. Each is at most 24.
    pub const WIDTH_BITS: u32 = 5;
    /// The payload has normals.
    pub const NORMALS: u32 = 1 << 15;
    /// The payload has the first set of texture coordinates.
    pub const UV0: u32 = 1 << 16;
    /// The payload has the second set of texture coordinates.
    pub const UV1: u32 = 1 << 17;
    /// The payload has colours.
    pub const COLOURS: u32 = 1 << 18;
    /// Five bits e from here: no edge is longer than 2^(-e / 4) times the diagonal of `aabb`.
    pub const LONGEST_EDGE_SHIFT: u32 = 19;
    /// Eight bits from here: the biased `f32` exponent of the grid step, which is a power of two.
    pub const STEP_SHIFT: u32 = 24;
}

/// A node of a mesh's BVH. A leaf stands for one group, and is all that the cut needs to want that group's page.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct BvhNode {
    /// Of a leaf: round the `aabb`s of the group's clusters and of its parents, so that a group is in view whenever a
    /// cluster that waits for it is. Of an inner node: round its children's boxes.
    pub aabb: Aabb,
    /// Of a leaf: the group's `parent_sphere`, bit for bit. Of an inner node: round its children's spheres.
    pub sphere: Sphere,
    /// The largest `parent_error` below.
    pub error: f32,
    /// The largest `parent_distance` below.
    pub distance: f32,
    /// Of a leaf: the least `self_error` in the group. Of an inner node: 0.
    pub least_error: f32,
    /// Of a leaf: the least `self_distance` in the group. Of an inner node: 0.
    pub least_distance: f32,
    /// Of a leaf: the page id. Of an inner node: the index of its first child among all the container's nodes, which
    /// is greater than its own; the others follow it.
    pub link: u32,
    /// Of a leaf: [`Self::LEAF`] plus the group's index in its page. Of an inner node: how many children it has.
    pub count_or_group: u16,
    /// Of a leaf: bit `child_ref % 16` for each of the group's clusters whose child group is in another page.
    pub child_mask: u16,
}

impl BvhNode {
    /// The bit of `count_or_group` that marks a leaf.
    pub const LEAF: u16 = 0x8000;
}

const _: () = assert!(size_of::<ClusterRecord>() == 128 && size_of::<BvhNode>() == 64);
