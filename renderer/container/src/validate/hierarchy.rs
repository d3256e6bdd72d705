//! The rules that tie clusters, groups, the BVH and the index together.

use super::Findings;
use crate::{Aabb, BvhNode, ClusterRecord, Container, Defect, Level, Page, PageId, ParentRecord, ROOT_ERROR, Sphere};

/// A sphere, an error and a distance, to be compared bit for bit.
type LodBits = [u32; 6];

fn lod_bits(sphere: Sphere, error: f32, distance: f32) -> LodBits {
    let [x, y, z] = sphere.centre;
    [x, y, z, sphere.radius, error, distance].map(f32::to_bits)
}

fn parent_lod(cluster: &ClusterRecord) -> LodBits {
    lod_bits(cluster.parent_sphere, cluster.parent_error, cluster.parent_distance)
}

/// What is kept of a group once its page has gone.
struct Group {
    mesh: u32,
    level: u16,
    parent_lod: LodBits,
    /// The true box round all below it, unless a page down there could not be read.
    subtree: Option<Aabb>,
    /// Round its clusters and the parents met so far.
    leaf_box: Aabb,
    least: [f32; 2],
    child_mask: u16,
    /// The entries of its parent table that no cluster has yet answered.
    awaited: Vec<ParentRecord>,
}

pub(super) struct Hierarchy<'a> {
    container: &'a Container,
    first_groups: Vec<usize>,
    groups: Vec<Option<Group>>,
    levels: Vec<Level>,
    root_triangles: u64,
    pages: u32,
}

impl<'a> Hierarchy<'a> {
    pub fn new(container: &'a Container) -> Self {
        let groups = std::iter::repeat_with(|| None).take(container.summary().groups as usize).collect();
        let first_groups = container.index.first_groups();
        Self { container, first_groups, groups, levels: Vec::new(), root_triangles: 0, pages: 0 }
    }

    fn place(&self, page: PageId, group: u16) -> usize {
        self.first_groups[page.0 as usize] + usize::from(group)
    }

    /// Takes in a page, after all the readable pages with greater ids.
    pub fn add(&mut self, page: &Page, defects: &mut Vec<Defect>) {
        let id = page.header().id;
        let mut findings = Findings { defects, page: Some(id), cluster: None };
        let mut levels = Vec::new();
        for index in (0..page.header().group_count).rev() {
            let place = self.place(id, index);
            self.groups[place] = Some(self.check_group(page, index, &mut levels, &mut findings));
        }
        levels.sort_unstable();
        for run in levels.chunk_by(|a, b| a.0 == b.0) {
            let level = run[0].0;
            self.levels.resize(self.levels.len().max(level + 1), Level::default());
            self.levels[level].clusters += run.len() as u64;
            self.levels[level].triangles += run.iter().map(|&(_, triangles)| u64::from(triangles)).sum::<u64>();
            self.levels[level].pages += 1;
        }
        self.pages += 1;

        let entry = self.container.entry(id);
        let held = |level| page.groups().iter().any(|group| group.level == level);
        findings.require(held(entry.lowest_level) && held(entry.highest_level), "directory", "it lacks a listed level");
        let named = |&listed: &PageId| page.parents().iter().any(|parent| parent.page == listed);
        findings.require(self.container.parents(id).iter().all(named), "directory", "a listed parent page is none");
    }

    /// Notes each cluster's level and triangles in `levels`.
    fn check_group(
        &mut self,
        page: &Page,
        index: u16,
        levels: &mut Vec<(usize, u8)>,
        findings: &mut Findings,
    ) -> Group {
        let record = &page.groups()[usize::from(index)];
        let clusters = &page.clusters()[record.clusters()];
        let mut group = Group {
            mesh: record.mesh,
            level: record.level,
            parent_lod: parent_lod(&clusters[0]),
            subtree: Some(Aabb::EMPTY),
            leaf_box: Aabb::round(clusters.iter().map(|cluster| cluster.aabb)),
            least: [f32::MAX; 2],
            child_mask: 0,
            awaited: page.parents()[record.parents()].to_vec(),
        };
        for (at, cluster) in (record.first_cluster..).zip(clusters) {
            findings.cluster = Some(at);
            findings.require(
                parent_lod(cluster) == group.parent_lod,
                "agreement",
                "its parent values are not its group's",
            );
            group.least = [group.least[0].min(cluster.self_error), group.least[1].min(cluster.self_distance)];
            if cluster.child_ref < ClusterRecord::SAME_PAGE {
                group.child_mask |= 1 << (cluster.child_ref % 16);
            }
            let (mut subtree, mut level) = (Some(cluster.aabb), 0);
            if let Some((child_page, child_group)) = page.child_of(cluster) {
                let place = self.place(child_page, child_group);
                subtree = self.groups[place].as_mut().and_then(|child| {
                    let entry = ParentRecord { page: page.header().id, group: index, cluster: at };
                    child.meet_parent(&group, cluster, entry, findings);
                    level = usize::from(child.level) + 1;
                    Some(child.subtree?.union(&cluster.aabb))
                });
            }
            let exact = subtree.is_none_or(|subtree| subtree == cluster.subtree_aabb);
            findings.require(exact, "subtree", "its subtree_aabb is not the smallest box round it and all below it");
            group.subtree = group.subtree.zip(subtree).map(|(all, one)| all.union(&one));
            levels.push((level, cluster.triangle_count));
        }
        findings.cluster = None;
        let exact = group.subtree.is_none_or(|subtree| subtree == record.bounds);
        findings.require(exact, "subtree", format_args!("the bounds of group {index} are not the smallest"));
        if record.parent_count == 0 {
            self.root_triangles += clusters.iter().map(|cluster| u64::from(cluster.triangle_count)).sum::<u64>();
            let unreplaced = [clusters[0].parent_error, clusters[0].parent_distance] == [ROOT_ERROR; 2];
            findings.require(unreplaced, "error", format_args!("root group {index} has a parent's error or distance"));
            let mesh = &self.container.meshes()[record.mesh as usize];
            let true_to = mesh.levels - 1 == record.level && group.subtree.is_none_or(|all| all == mesh.aabb);
            findings.require(true_to, "mesh", format_args!("mesh {} has the wrong box or levels", record.mesh));
        }
        group
    }

    /// Checks what needs every page. With a page unread, that would only repeat its defect.
    pub fn finish(&self, defects: &mut Vec<Defect>) {
        if self.pages < self.container.page_count() {
            return;
        }
        let mut findings = Findings { defects, page: None, cluster: None };
        let summary = self.container.summary();
        findings.require(
            summary.levels == self.levels,
            "summary",
            "the level table does not count the pages' clusters",
        );
        findings.require(summary.root_triangles == self.root_triangles, "summary", "the root triangles are miscounted");
        let (meshes, nodes) = (self.container.meshes(), self.container.nodes());
        for (at, node) in nodes.iter().enumerate() {
            if node.count_or_group & BvhNode::LEAF == 0 {
                findings.page = None;
                check_inner(at, node, &nodes[node.link as usize..][..node.count_or_group.into()], &mut findings);
                continue;
            }
            let (page, index) = (PageId(node.link), node.count_or_group & !BvhNode::LEAF);
            let group = self.groups[self.place(page, index)].as_ref().expect("every page was read");
            findings.page = Some(page);
            let answered = group.awaited.is_empty();
            findings.require(answered, "links", format_args!("group {index} lists a parent that is not its own"));
            let matches = meshes.partition_point(|mesh| mesh.bvh_root as usize <= at) - 1 == group.mesh as usize
                && node.aabb == group.leaf_box
                && lod_bits(node.sphere, node.error, node.distance) == group.parent_lod
                && [node.least_error, node.least_distance] == group.least
                && node.child_mask == group.child_mask;
            findings.require(matches, "bvh", format_args!("leaf {at} does not describe group {index}"));
        }
    }
}

impl Group {
    /// Checks `cluster`, of the group `above`, which names this group as its child and should be listed as `entry`.
    fn meet_parent(&mut self, above: &Group, cluster: &ClusterRecord, entry: ParentRecord, findings: &mut Findings) {
        let own = lod_bits(cluster.self_sphere, cluster.self_error, cluster.self_distance);
        findings.require(
            own == self.parent_lod,
            "agreement",
            "its self values are not its child group's parent values",
        );
        findings.require(self.level < above.level, "levels", "its child group is not of a lower level than its own");
        findings.require(self.mesh == above.mesh, "links", "its child group is of another mesh");
        let listed = self.awaited.iter().position(|awaited| *awaited == entry).map(|at| self.awaited.swap_remove(at));
        findings.require(listed.is_some(), "links", "its child group does not list it as a parent");
        self.leaf_box = self.leaf_box.union(&cluster.aabb);
    }
}

fn check_inner(at: usize, node: &BvhNode, children: &[BvhNode], findings: &mut Findings) {
    let covers = |child: &BvhNode| {
        node.aabb.union(&child.aabb) == node.aabb
            && node.sphere.contains(&child.sphere)
            && node.error >= child.error
            && node.distance >= child.distance
    };
    findings.require(children.iter().all(covers), "bvh", format_args!("node {at} does not cover its children"));
    let blank = [node.least_error, node.least_distance] == [0.0; 2] && node.child_mask == 0;
    findings.require(blank, "reserved", format_args!("inner node {at} has a leaf's fields set"));
}
