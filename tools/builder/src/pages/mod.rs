//! Assembles groups of clusters into a container: pages, links, subtree boxes, the BVH and the level table.
//!
//! Records and payloads wait in a log until every group is known. Memory holds a few words for each cluster.

mod annealing;
mod bvh;
mod links;
mod packing;
mod seen;
mod tiling;

use std::io;
use std::ops::Range;
use std::path::Path;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use rayon::prelude::*;
use vgeo_container::{
    Aabb, ClusterRecord, Codec, Level, Material, MergedPart, Mesh, PackedCluster, PageDraft, PageId, Placement, Sphere,
    Stuck, Summary, Tables, Writer,
};

use crate::error::Result;
use crate::log::Log;
use crate::progress::{Reporter, WRITING};
use crate::store::{put_array, take_array};
use crate::surface::NONE;
use links::Links;
use seen::Seen;

/// The most that a group's cluster records and payloads may come to. The rest of a page is for its links.
pub(crate) const MAX_GROUP_BYTES: usize = 60 * 1024;
/// Pages that are encoded together: work for many threads in 8 MiB.
const BATCH_PAGES: usize = 128;
/// The most stuck groups that a container lists.
const STUCK_LISTED: usize = 1000;

/// A group that an [`Assembler`] has taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GroupId(pub u32);

impl GroupId {
    fn index(self) -> usize {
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

/// A cluster on its way into a group.
#[derive(Clone, Debug)]
pub(crate) struct ClusterDraft {
    pub packed: PackedCluster,
    pub material: u16,
    /// The group that it was simplified from, whose parent [`Lod`] becomes its own.
    pub child: Option<GroupId>,
    /// Read only where `child` is none.
    pub leaf_sphere: Sphere,
}

/// A group on its way to the assembler.
pub(crate) struct GroupDraft {
    pub mesh: u32,
    pub level: u16,
    /// That of the clusters made from it.
    pub lod: Lod,
    pub clusters: Vec<ClusterDraft>,
    /// Why it did not halve, if it did not.
    pub stuck: Option<String>,
}

/// What the assembler cannot learn of a mesh from its groups.
#[derive(Clone, Debug)]
pub(crate) struct MeshDraft {
    pub name: String,
    pub step: f32,
    pub rounding: f32,
    pub triangles: u64,
}

/// All of a container but its groups and textures.
#[derive(Clone, Debug, Default)]
pub(crate) struct Contents {
    pub meshes: Vec<MeshDraft>,
    pub placements: Vec<Placement>,
    /// Their boxes are the assembler's to find.
    pub merged: Vec<MergedPart>,
    pub materials: Vec<Material>,
    /// How many of those, from the last, are kept only if a cluster has them.
    pub spare_materials: usize,
    pub source_triangles: u64,
    pub unique_triangles: u64,
    pub non_finite_triangles: u64,
    pub bounds: [DVec3; 2],
    pub focus: Option<[DVec3; 2]>,
    pub warnings: Vec<String>,
    pub built_with: vgeo_container::BuiltWith,
}

/// What stays in memory of a group.
struct Group {
    mesh: u32,
    level: u16,
    parent: Lod,
    /// The least `self_error` and `self_distance` of its clusters.
    least: [f32; 2],
    /// Round its own clusters.
    aabb: Aabb,
    /// Round its own clusters and their parents.
    reach: Aabb,
    /// Round its own clusters and all below them.
    subtree: Aabb,
    triangles: u32,
    /// Its run of [`Dag::children`].
    clusters: Range<usize>,
    /// Where its cluster records, and after them its payloads, lie in the log.
    spilled: Range<u64>,
}

/// The groups, children before parents, and the links between them.
#[derive(Default)]
struct Dag {
    groups: Vec<Group>,
    /// Each cluster's child group.
    children: Vec<Option<GroupId>>,
}

impl Dag {
    fn group(&self, id: GroupId) -> &Group {
        &self.groups[id.index()]
    }

    fn ids(&self) -> impl Iterator<Item = GroupId> + use<> {
        (0..self.groups.len() as u32).map(GroupId)
    }

    /// The child group of each of a group's clusters.
    fn children_of(&self, id: GroupId) -> &[Option<GroupId>] {
        &self.children[self.group(id).clusters.clone()]
    }

    /// A leaf is of level 0, and any other cluster is one level above its child group.
    fn cluster_level(&self, child: Option<GroupId>) -> usize {
        child.map_or(0, |child| usize::from(self.group(child).level) + 1)
    }
}

/// What a group's record in the log starts with. Arrays of its children, of its cluster records and of why it stuck
/// follow, and then its payloads.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct GroupHead {
    mesh: u32,
    level: u32,
    parent: Lod,
}

/// Takes a build's groups and textures, and writes its container.
pub(crate) struct Assembler {
    writer: Writer,
    log: Log,
    dag: Dag,
    levels: Vec<Level>,
    stuck: Vec<Stuck>,
}

impl Assembler {
    pub fn create(output: &Path, codec: Codec) -> Result<Self> {
        let writer = Writer::create(output, codec)?;
        let log = Log::new(writer.scratch_file()?)?;
        Ok(Self { writer, log, dag: Dag::default(), levels: Vec::new(), stuck: Vec::new() })
    }

    /// Keeps the groups in a log that may have some already. It has none itself yet.
    pub fn keep_groups_in(&mut self, log: Log) {
        self.log = log;
    }

    pub fn group_count(&self) -> u32 {
        self.dag.groups.len() as u32
    }

    /// In all its groups.
    pub fn triangles(&self) -> u64 {
        self.levels.iter().map(|level| level.triangles).sum()
    }

    pub fn level(&self, group: GroupId) -> u16 {
        self.dag.group(group).level
    }

    /// That of the clusters made from a group.
    pub fn lod(&self, group: GroupId) -> Lod {
        self.dag.group(group).parent
    }

    /// Takes a group, after the child groups of all its clusters.
    pub fn add_group(
        &mut self,
        GroupDraft { mesh, level, lod, mut clusters, stuck }: GroupDraft,
    ) -> io::Result<GroupId> {
        let below = |child: GroupId| self.dag.group(child).mesh == mesh && self.dag.group(child).level < level;
        assert!(!clusters.is_empty(), "a group has clusters");
        assert!(clusters.iter().filter_map(|cluster| cluster.child).all(below), "child groups are of lower levels");
        // Clusters with one child group share their self_ values, which compress best side by side.
        clusters.sort_by_key(|cluster| cluster.child);
        let mut record = Vec::with_capacity(1 << 15);
        put_array(&mut record, &[GroupHead { mesh, level: level.into(), parent: lod }]);
        put_array(&mut record, &clusters.iter().map(|it| it.child.map_or(NONE, |child| child.0)).collect::<Vec<_>>());
        put_array(&mut record, stuck.unwrap_or_default().as_bytes());
        put_array(&mut record, &clusters.iter().map(|cluster| self.record_of(cluster, lod)).collect::<Vec<_>>());
        clusters.iter().for_each(|cluster| record.extend_from_slice(&cluster.packed.payload));
        let start = self.log.append(&record)?;
        self.enter(start, &record);
        Ok(GroupId(self.group_count() - 1))
    }

    /// Takes the next group that its log has from an earlier build, if there is one.
    pub fn replay(&mut self) -> io::Result<bool> {
        Ok(self.log.next()?.map(|(start, record)| self.enter(start, &record)).is_some())
    }

    pub fn forget_groups(&mut self) {
        (self.dag, self.levels, self.stuck) = Default::default();
        self.log.rewind();
    }

    /// A cluster's record, but for what depends on the pages.
    fn record_of(&self, cluster: &ClusterDraft, parent: Lod) -> ClusterRecord {
        let packed = cluster.packed.record;
        let (own, subtree_aabb) = match cluster.child.map(|child| self.dag.group(child)) {
            None => (Lod { sphere: cluster.leaf_sphere, error: 0.0, distance: 0.0 }, packed.aabb),
            Some(child) => (child.parent, child.subtree.union(&packed.aabb)),
        };
        ClusterRecord {
            self_sphere: own.sphere,
            self_error: own.error,
            self_distance: own.distance,
            parent_sphere: parent.sphere,
            parent_error: parent.error,
            parent_distance: parent.distance,
            subtree_aabb,
            material: cluster.material,
            ..packed
        }
    }

    /// Enters the group whose record starts here in the DAG and the level table.
    fn enter(&mut self, start: u64, record: &[u8]) {
        let rest = &mut &record[..];
        let GroupHead { mesh, level, parent } = take_array(rest)[0];
        let (children, reason) = (take_array::<u32>(rest), take_array::<u8>(rest));
        let records = take_array::<ClusterRecord>(rest);
        for (record, &child) in records.iter().zip(&children) {
            let child = (child != NONE).then_some(GroupId(child));
            let level = self.dag.cluster_level(child);
            self.levels.resize(self.levels.len().max(level + 1), Level::default());
            self.levels[level].clusters += 1;
            self.levels[level].triangles += u64::from(record.triangle_count);
            self.dag.children.push(child);
            if let Some(child) = child.map(|child| &mut self.dag.groups[child.index()]) {
                child.reach = child.reach.union(&record.aabb);
            }
        }
        let least = |of: fn(&ClusterRecord) -> f32| records.iter().map(of).fold(f32::MAX, f32::min);
        let (aabb, end) = (Aabb::round(records.iter().map(|record| record.aabb)), start + record.len() as u64);
        let (level, triangles) = (level as u16, records.iter().map(|record| u32::from(record.triangle_count)).sum());
        if !reason.is_empty() && self.stuck.len() < STUCK_LISTED {
            let reason = String::from_utf8_lossy(&reason).into_owned();
            self.stuck.push(Stuck { mesh, level, sphere: parent.sphere, triangles, reason });
        }
        self.dag.groups.push(Group {
            mesh,
            level,
            parent,
            least: [least(|record| record.self_error), least(|record| record.self_distance)],
            aabb,
            reach: aabb,
            subtree: Aabb::round(records.iter().map(|record| record.subtree_aabb)),
            triangles,
            clusters: self.dag.children.len() - records.len()..self.dag.children.len(),
            spilled: end - (size_of_val(&records[..]) + rest.len()) as u64..end,
        });
    }

    /// For the textures, which come before any page.
    pub fn writer(&mut self) -> &mut Writer {
        &mut self.writer
    }

    /// Writes the container and puts it in place.
    pub fn finish(self, mut contents: Contents, reporter: &Reporter) -> Result<()> {
        let Self { mut writer, log, dag, mut levels, stuck } = self;
        let links = Links::new(&dag, contents.meshes.len()).map_err(|cause| writer.error(cause))?;
        let mut seen = Seen::new(&contents.merged);

        let ids: Vec<PageId> = (0..links.pages.len() as u32).map(PageId).collect();
        for batch in ids.chunks(BATCH_PAGES) {
            let drafts = batch.par_iter().map(|&id| links.draft(id, |group, page| read_group(&log, group, page)));
            let drafts = drafts.collect::<io::Result<Vec<_>>>()?;
            drafts.iter().for_each(|page| seen.add(page, &contents.merged));
            writer.add_pages(&drafts)?;
            reporter.report(WRITING, (batch[0].0 as usize + batch.len()) as f32 / ids.len() as f32)?;
        }
        for page in &links.pages {
            let children = page.iter().flat_map(|&group| dag.children_of(group));
            for level in distinct(children.map(|&child| dag.cluster_level(child))) {
                levels[level].pages += 1;
            }
        }
        seen.tell(&mut contents);
        let mut tables = tables(&dag, &links, levels, contents);
        tables.summary.stuck = stuck;
        drop(links);
        drop(dag);
        Ok(writer.finish(tables)?)
    }
}

/// Appends a group's records and payloads to a page.
fn read_group(log: &Log, group: &Group, page: &mut PageDraft) -> io::Result<()> {
    let bytes = log.read(group.spilled.start, group.bytes())?;
    let (records, payloads) = bytes.split_at(group.clusters.len() * size_of::<ClusterRecord>());
    page.clusters.extend(bytemuck::pod_collect_to_vec::<_, ClusterRecord>(records));
    page.payloads.extend_from_slice(payloads);
    Ok(())
}

impl Group {
    /// Of its cluster records and payloads.
    fn bytes(&self) -> usize {
        (self.spilled.end - self.spilled.start) as usize
    }
}

fn tables(dag: &Dag, links: &Links, levels: Vec<Level>, contents: Contents) -> Tables {
    let mut nodes = Vec::new();
    let mut meshes = Vec::new();
    let mut root_triangles = 0;
    for (MeshDraft { name, step, rounding, triangles }, groups) in contents.meshes.into_iter().zip(&links.meshes) {
        let (root, place) = (dag.group(groups[0]), links.place(groups[0]));
        root_triangles += u64::from(root.triangles);
        let bvh_root = nodes.len() as u32;
        let by_level = groups.chunk_by(|&a, &b| dag.group(a).level == dag.group(b).level);
        let leaves = by_level.map(|level| level.iter().map(|&group| links.leaf(group)).collect());
        meshes.push(Mesh {
            name,
            aabb: root.subtree,
            step,
            rounding,
            root_page: place.page,
            root_group: place.group,
            root_clusters: root.clusters.len() as u32,
            bvh_root,
            bvh_depth: bvh::append(leaves, &mut nodes),
            levels: root.level + 1,
            triangles,
        });
    }
    let summary = Summary {
        source_triangles: contents.source_triangles,
        unique_triangles: contents.unique_triangles,
        non_finite_triangles: contents.non_finite_triangles,
        bounds: contents.bounds,
        focus: contents.focus,
        root_triangles,
        levels,
        warnings: contents.warnings,
        build_options: Some(contents.built_with),
        ..Summary::default()
    };
    let Contents { placements, merged, materials, .. } = contents;
    Tables { summary, meshes, placements, merged, materials, nodes, root_pages: links.root_pages }
}

/// Each value once, ascending.
fn distinct<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut values: Vec<T> = values.collect();
    values.sort_unstable();
    values.dedup();
    values
}
