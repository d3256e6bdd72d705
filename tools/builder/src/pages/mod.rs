//! Assembles groups of clusters into a container: pages, links, subtree boxes, the BVH and the level table.
//!
//! Records and payloads wait in a log until every group is known. Memory holds a few words for each cluster.

mod annealing;
mod bvh;
mod contents;
mod dag;
mod links;
mod packing;
mod seen;
mod tiling;

use std::io;
use std::path::Path;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use vgeo_container::{Aabb, ClusterRecord, Codec, Level, PackedCluster, PageDraft, PageId, Sphere, Stuck, Writer};

use crate::error::Result;
use crate::log::Log;
use crate::progress::{Reporter, WRITING};
use crate::store::{put_array, take_array};
use crate::surface::NONE;
use contents::tables;
pub(crate) use contents::{Contents, MeshDraft};
use dag::{Dag, Group};
pub(crate) use dag::{GroupId, Lod};
use links::Links;
use seen::Seen;

/// The most that a group's cluster records and payloads may come to. The rest of a page is for its links.
pub(crate) const MAX_GROUP_BYTES: usize = 60 * 1024;
/// Pages that are encoded together: work for many threads in 8 MiB.
const BATCH_PAGES: usize = 128;
/// The most stuck groups that a container lists.
const STUCK_LISTED: usize = 1000;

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

/// Each value once, ascending.
fn distinct<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut values: Vec<T> = values.collect();
    values.sort_unstable();
    values.dedup();
    values
}
