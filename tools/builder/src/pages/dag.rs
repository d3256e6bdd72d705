//! The groups of a build and the links between them, without their clusters' records and payloads.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use vgeo_container::{Aabb, Sphere};

/// A group that an [`Assembler`](super::Assembler) has taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GroupId(pub u32);

impl GroupId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// What the cut projects to decide between a group and its parents.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Lod {
    pub sphere: Sphere,
    pub error: f32,
    pub distance: f32,
}

/// What stays in memory of a group.
pub(super) struct Group {
    pub mesh: u32,
    pub level: u16,
    pub parent: Lod,
    /// The least `self_error` and `self_distance` of its clusters.
    pub least: [f32; 2],
    /// Round its own clusters.
    pub aabb: Aabb,
    /// Round its own clusters and their parents.
    pub reach: Aabb,
    /// Round its own clusters and all below them.
    pub subtree: Aabb,
    pub triangles: u32,
    /// Its run of [`Dag::children`].
    pub clusters: Range<usize>,
    /// Where its cluster records, and after them its payloads, lie in the log.
    pub spilled: Range<u64>,
}

impl Group {
    /// Of its cluster records and payloads.
    pub fn bytes(&self) -> usize {
        (self.spilled.end - self.spilled.start) as usize
    }
}

/// The groups, children before parents, and the links between them.
#[derive(Default)]
pub(super) struct Dag {
    pub groups: Vec<Group>,
    /// Each cluster's child group.
    pub children: Vec<Option<GroupId>>,
}

impl Dag {
    pub fn group(&self, id: GroupId) -> &Group {
        &self.groups[id.index()]
    }

    pub fn ids(&self) -> impl Iterator<Item = GroupId> + use<> {
        (0..self.groups.len() as u32).map(GroupId)
    }

    /// The child group of each of a group's clusters.
    pub fn children_of(&self, id: GroupId) -> &[Option<GroupId>] {
        &self.children[self.group(id).clusters.clone()]
    }

    /// A leaf is of level 0, and any other cluster is one level above its child group.
    pub fn cluster_level(&self, child: Option<GroupId>) -> usize {
        child.map_or(0, |child| usize::from(self.group(child).level) + 1)
    }
}
