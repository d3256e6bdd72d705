//! Assembles groups of clusters into a container: pages, links, subtree boxes, the BVH and the level table.
//!
//! Records and payloads wait in a nameless file until every group is known. Memory holds a few words for each cluster.

mod annealing;
mod bvh;
mod links;
mod packing;
mod tiling;

use std::fs::File;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use glam::DVec3;
use vgeo_container::{
    Aabb, Cause, ClusterRecord, Codec, ContainerError, Level, Material, Mesh, PackedCluster, PageDraft, PageId,
    Placement, Sphere, Stuck, Summary, Tables, Writer,
};

use links::Links;

/// The most that a group's cluster records and payloads may come to. The rest of a page is for its links.
pub(crate) const MAX_GROUP_BYTES: usize = 60 * 1024;
/// Pages that are encoded together: work for many threads in 8 MiB.
const BATCH_PAGES: usize = 128;

/// A group that an [`Assembler`] has taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GroupId(u32);

impl GroupId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// What the cut projects to decide between a group and its parents.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
    pub materials: Vec<Material>,
    pub source_triangles: u64,
    pub unique_triangles: u64,
    pub non_finite_triangles: u64,
    pub bounds: [DVec3; 2],
    pub focus: Option<[DVec3; 2]>,
    pub warnings: Vec<String>,
    pub stuck: Vec<Stuck>,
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
    /// Where its cluster records, and after them its payloads, lie in the spill.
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

/// Takes a build's groups and textures, and writes its container.
pub(crate) struct Assembler {
    writer: Writer,
    spill: BufWriter<File>,
    dag: Dag,
    levels: Vec<Level>,
}

impl Assembler {
    pub fn create(output: &Path, codec: Codec) -> Result<Self, ContainerError> {
        let writer = Writer::create(output, codec)?;
        let spill = BufWriter::with_capacity(1 << 20, writer.scratch_file()?);
        Ok(Self { writer, spill, dag: Dag::default(), levels: Vec::new() })
    }

    /// Takes a group, after the child groups of all its clusters. `parent` is the [`Lod`] of the clusters made from it.
    pub fn add_group(
        &mut self,
        mesh: u32,
        level: u16,
        parent: Lod,
        mut clusters: Vec<ClusterDraft>,
    ) -> Result<GroupId, ContainerError> {
        let below = |child: GroupId| self.dag.group(child).mesh == mesh && self.dag.group(child).level < level;
        assert!(!clusters.is_empty(), "a group has clusters");
        assert!(clusters.iter().filter_map(|cluster| cluster.child).all(below), "child groups are of lower levels");
        // Clusters with one child group share their self_ values, which compress best side by side.
        clusters.sort_by_key(|cluster| cluster.child);
        let records: Vec<ClusterRecord> = clusters.iter().map(|cluster| self.link(cluster, parent)).collect();
        let payloads = clusters.iter().map(|cluster| &cluster.packed.payload[..]);
        let start = self.dag.groups.last().map_or(0, |last| last.spilled.end);
        let mut end = start;
        for bytes in std::iter::once(bytemuck::cast_slice(&records)).chain(payloads) {
            self.spill.write_all(bytes).map_err(|error| self.writer.error(Cause::write(error)))?;
            end += bytes.len() as u64;
        }
        let least = |of: fn(&ClusterRecord) -> f32| records.iter().map(of).fold(f32::MAX, f32::min);
        let aabb = Aabb::round(records.iter().map(|record| record.aabb));
        self.dag.groups.push(Group {
            mesh,
            level,
            parent,
            least: [least(|record| record.self_error), least(|record| record.self_distance)],
            aabb,
            reach: aabb,
            subtree: Aabb::round(records.iter().map(|record| record.subtree_aabb)),
            triangles: records.iter().map(|record| u32::from(record.triangle_count)).sum(),
            clusters: self.dag.children.len() - clusters.len()..self.dag.children.len(),
            spilled: start..end,
        });
        Ok(GroupId(self.dag.groups.len() as u32 - 1))
    }

    /// Enters a cluster in the DAG and the level table. Returns its record, but for what depends on the pages.
    fn link(&mut self, cluster: &ClusterDraft, parent: Lod) -> ClusterRecord {
        let packed = cluster.packed.record;
        let level = self.dag.cluster_level(cluster.child);
        self.levels.resize(self.levels.len().max(level + 1), Level::default());
        self.levels[level].clusters += 1;
        self.levels[level].triangles += u64::from(packed.triangle_count);
        self.dag.children.push(cluster.child);
        let (own, subtree_aabb) = match cluster.child {
            None => (Lod { sphere: cluster.leaf_sphere, error: 0.0, distance: 0.0 }, packed.aabb),
            Some(child) => {
                let child = &mut self.dag.groups[child.index()];
                child.reach = child.reach.union(&packed.aabb);
                (child.parent, child.subtree.union(&packed.aabb))
            }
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

    /// For the textures, which come before any page.
    pub fn writer(&mut self) -> &mut Writer {
        &mut self.writer
    }

    /// Writes the container and puts it in place. `progress` hears the fraction done, and cancels by returning false.
    pub fn finish(self, contents: Contents, progress: &(dyn Fn(f32) -> bool + Sync)) -> Result<(), ContainerError> {
        let Self { mut writer, spill, dag, mut levels } = self;
        let mut spill = spill.into_inner().map_err(|error| writer.error(Cause::write(error.into_error())))?;
        let links = Links::new(&dag, contents.meshes.len()).map_err(|cause| writer.error(cause))?;

        let ids: Vec<PageId> = (0..links.pages.len() as u32).map(PageId).collect();
        for batch in ids.chunks(BATCH_PAGES) {
            let drafts = batch.iter().map(|&id| links.draft(id, |group, page| read_group(&mut spill, group, page)));
            let drafts: Result<Vec<_>, _> = drafts.collect();
            writer.add_pages(&drafts.map_err(|error| writer.error(Cause::write(error)))?)?;
            if !progress((batch[0].0 as usize + batch.len()) as f32 / ids.len() as f32) {
                return Err(writer.error(Cause::Cancelled));
            }
        }
        for page in &links.pages {
            let children = page.iter().flat_map(|&group| dag.children_of(group));
            for level in distinct(children.map(|&child| dag.cluster_level(child))) {
                levels[level].pages += 1;
            }
        }
        writer.finish(tables(&dag, &links, levels, contents))
    }
}

/// Appends a group's records and payloads to a page.
fn read_group(spill: &mut File, group: &Group, page: &mut PageDraft) -> std::io::Result<()> {
    let (first_cluster, first_byte) = (page.clusters.len(), page.payloads.len());
    let payload_bytes = group.bytes() - group.clusters.len() * size_of::<ClusterRecord>();
    page.clusters.resize(first_cluster + group.clusters.len(), ClusterRecord::default());
    page.payloads.resize(first_byte + payload_bytes, 0);
    spill.seek(SeekFrom::Start(group.spilled.start))?;
    spill.read_exact(bytemuck::cast_slice_mut(&mut page.clusters[first_cluster..]))?;
    spill.read_exact(&mut page.payloads[first_byte..])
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
        stuck: contents.stuck,
        warnings: contents.warnings,
        build_options: Some(contents.built_with),
        ..Summary::default()
    };
    let Contents { placements, materials, .. } = contents;
    Tables { summary, meshes, placements, materials, nodes, root_pages: links.root_pages }
}

/// Each value once, ascending.
fn distinct<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut values: Vec<T> = values.collect();
    values.sort_unstable();
    values.dedup();
    values
}
