//! What a container says of itself outside its pages.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3};

use crate::{Aabb, BvhNode, Codec, Material, MergedPart, PageId, Sphere, TextureStorage};

/// One DAG of clusters on one grid.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Its name in the source, or empty.
    pub name: String,
    /// The smallest box round its clusters of all levels.
    pub aabb: Aabb,
    /// Its finest grid step, a power of two.
    pub step: f32,
    /// The farthest that a vertex of its finest level may be from the source's.
    pub rounding: f32,
    /// The page of its one root group.
    #[doc(hidden)]
    pub root_page: PageId,
    /// That group's index in the page.
    #[doc(hidden)]
    pub root_group: u16,
    /// The clusters in that group.
    #[doc(hidden)]
    pub root_clusters: u32,
    /// The index of its BVH's root, which is an inner node.
    #[doc(hidden)]
    pub bvh_root: u32,
    /// The most nodes on a path from that root to a leaf, both included.
    #[doc(hidden)]
    pub bvh_depth: u32,
    /// One more than its root group's level.
    pub levels: u16,
    /// Its triangles in the source.
    pub triangles: u64,
}

/// An instance of a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    /// Its name in the source, or empty.
    pub name: String,
    /// An index into the meshes.
    pub mesh: u32,
    /// Takes the mesh's positions to the source's world.
    pub world_from_mesh: DAffine3,
    /// Multiplies the base colour of its materials: sRGB, with a linear alpha.
    pub colour: [u8; 4],
}

impl Default for Placement {
    /// The first mesh, as it is.
    fn default() -> Self {
        Self { name: String::new(), mesh: 0, world_from_mesh: DAffine3::IDENTITY, colour: [u8::MAX; 4] }
    }
}

/// The options of a build that change its container.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BuiltWith {
    /// How pages and exact tiles are packed.
    pub codec: Codec,
    /// How textures are stored.
    pub textures: TextureStorage,
    /// The most that a vertex was allowed to move, if that was given.
    pub precision: Option<f64>,
}

/// Where a page is stored, and what it holds.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct DirectoryEntry {
    /// Where its frame starts in the file.
    pub offset: u64,
    /// The hash of its frame.
    pub hash: u64,
    /// Bytes in its frame.
    pub fetch_size: u32,
    /// Bytes in the decoded page.
    pub decoded_size: u32,
    /// The least level of its groups.
    pub lowest_level: u16,
    /// The greatest level of its groups.
    pub highest_level: u16,
    /// Its groups.
    pub group_count: u16,
    /// Its clusters.
    pub cluster_count: u16,
}

/// A row of the level table. A leaf is of level 0, and any other cluster is one level above its child group.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Level {
    /// The clusters of this level.
    pub clusters: u64,
    /// Their triangles.
    pub triangles: u64,
    /// The pages that hold any of them.
    pub pages: u64,
}

/// A group that the builder could not simplify as far as it should.
#[derive(Clone, Debug, PartialEq)]
pub struct Stuck {
    /// An index into the meshes.
    pub mesh: u32,
    /// The group's level.
    pub level: u16,
    /// Where it lies in the mesh's own space.
    pub sphere: Sphere,
    /// Its triangles.
    pub triangles: u32,
    /// Why it stuck.
    pub reason: String,
}

/// A container's counts, and the report of its build.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// The source's triangles, zero-area ones included, with each instance counted.
    pub source_triangles: u64,
    /// The same, with each mesh counted once.
    pub unique_triangles: u64,
    /// Triangles dropped for a position that is not finite.
    pub non_finite_triangles: u64,
    /// Parts: the source's instances, merged or not.
    pub instances: u64,
    /// The least and greatest corner, in the source's world, of the vertices that triangles use.
    pub bounds: [DVec3; 2],
    /// What a view should frame in place of `bounds`, where a stray lies far from all else.
    pub focus: Option<[DVec3; 2]>,
    /// Bytes in the file.
    pub bytes: u64,
    /// Pages.
    pub pages: u64,
    /// Textures.
    pub textures: u64,
    /// What they take of `bytes`.
    pub texture_bytes: u64,
    /// Clusters of all levels.
    pub clusters: u64,
    /// Groups of all levels.
    pub groups: u64,
    /// Triangles in the root groups, with each mesh counted once.
    pub root_triangles: u64,
    /// The level table, finest first.
    pub levels: Vec<Level>,
    /// The groups that stuck.
    pub stuck: Vec<Stuck>,
    /// What the build warned of.
    pub warnings: Vec<String>,
    /// Version 1 does not say.
    pub build_options: Option<BuiltWith>,
}

/// All that a [`Writer`](crate::Writer) needs besides pages and textures.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tables {
    /// Its `instances`, `bytes`, `pages`, `textures`, `texture_bytes`, `clusters` and `groups` are not stored: a reader
    /// counts them.
    pub summary: Summary,
    /// The meshes.
    pub meshes: Vec<Mesh>,
    /// Their instances.
    pub placements: Vec<Placement>,
    /// The parts that share a mesh, by ascending index.
    pub merged: Vec<MergedPart>,
    /// The materials that clusters name.
    pub materials: Vec<Material>,
    /// Each mesh's BVH in turn, breadth first.
    pub nodes: Vec<BvhNode>,
    /// How many pages, from the first, are root pages.
    pub root_pages: u32,
}

impl Tables {
    /// How many placements, from the first, are of merged meshes.
    pub(crate) fn merged_placements(&self) -> usize {
        self.merged.iter().map(|part| part.placement as usize + 1).max().unwrap_or(0)
    }
}
