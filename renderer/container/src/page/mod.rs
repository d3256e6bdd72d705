//! A decoded page: how it is laid out.

mod check;

use bytemuck::Pod;

pub(crate) use check::Expected;

use crate::geometry::Geometry;
use crate::payload::{Payload, Quantised};
use crate::{Aabb, ClusterRecord, Defect, GroupRecord, PageHeader, PageId, ParentRecord};

/// The parts of a page, before they are laid out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PageDraft {
    /// The page's id.
    pub id: PageId,
    /// Its clusters, group by group. Each `payload_offset` is set when the page is laid out.
    pub clusters: Vec<ClusterRecord>,
    /// Its groups, parents before children.
    pub groups: Vec<GroupRecord>,
    /// Its child-page table.
    pub children: Vec<PageId>,
    /// Its parent table, group by group.
    pub parents: Vec<ParentRecord>,
    /// The payloads of its clusters, in their order.
    pub payloads: Vec<u8>,
}

impl PageDraft {
    pub(crate) fn header(&self) -> PageHeader {
        let groups_offset = size_of::<PageHeader>() + size_of_val(&self.clusters[..]);
        let children_offset = groups_offset + size_of_val(&self.groups[..]);
        let parents_offset = children_offset + size_of_val(&self.children[..]);
        PageHeader {
            id: self.id,
            cluster_count: self.clusters.len() as u16,
            group_count: self.groups.len() as u16,
            groups_offset: groups_offset as u32,
            children_offset: children_offset as u32,
            child_count: self.children.len() as u32,
            parents_offset: parents_offset as u32,
            parent_count: self.parents.len() as u32,
            size: (parents_offset + size_of_val(&self.parents[..]) + self.payloads.len()) as u32,
        }
    }

    /// Calls `each` with the clusters that have parts, for each of those parts with the box round its vertices there.
    pub fn each_part(&self, mut each: impl FnMut(&ClusterRecord, u32, Aabb)) {
        let mut rest = &self.payloads[..];
        for record in &self.clusters {
            let bytes = rest.split_off(..record.payload_size as usize).unwrap_or_default();
            if record.extras & ClusterRecord::PARTS == 0 {
                continue;
            }
            let Ok(Payload { parts: Some(parts), positions, step, .. }) = Payload::parse(record, bytes) else {
                continue;
            };
            if parts.packing.widths == [0] {
                each(record, parts.packing.base[0] as u32, record.aabb);
                continue;
            }
            for ([part], position) in parts.values().zip(positions.values()) {
                let point = position.map(|steps| steps as f32 * step);
                each(record, part as u32, Aabb { min: point, max: point });
            }
        }
    }

    pub(crate) fn lay_out(&self) -> Vec<u8> {
        let header = self.header();
        let mut bytes = Vec::with_capacity(header.size as usize);
        bytes.extend_from_slice(bytemuck::bytes_of(&header));
        let mut payload_offset = header.size - self.payloads.len() as u32;
        for cluster in &self.clusters {
            bytes.extend_from_slice(bytemuck::bytes_of(&ClusterRecord { payload_offset, ..*cluster }));
            payload_offset = payload_offset.saturating_add(cluster.payload_size);
        }
        bytes.extend_from_slice(bytemuck::cast_slice(&self.groups));
        bytes.extend_from_slice(bytemuck::cast_slice(&self.children));
        bytes.extend_from_slice(bytemuck::cast_slice(&self.parents));
        bytes.extend_from_slice(&self.payloads);
        bytes
    }
}

/// A decoded page in which every count, offset, width and reference is in range and every number is finite.
/// It goes to the GPU as it is.
#[derive(Clone, PartialEq)]
pub struct Page {
    words: Vec<u32>,
}

impl Page {
    /// The whole page.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    /// Its header.
    pub fn header(&self) -> &PageHeader {
        &self.table(0, 1)[0]
    }

    /// Its clusters, group by group.
    pub fn clusters(&self) -> &[ClusterRecord] {
        self.table(size_of::<PageHeader>() as u32, self.header().cluster_count.into())
    }

    /// Its groups, parents before children.
    pub fn groups(&self) -> &[GroupRecord] {
        self.table(self.header().groups_offset, self.header().group_count.into())
    }

    /// The other pages that hold its clusters' child groups, ascending.
    pub fn children(&self) -> &[PageId] {
        self.table(self.header().children_offset, self.header().child_count)
    }

    /// Its parent table, group by group.
    pub fn parents(&self) -> &[ParentRecord] {
        self.table(self.header().parents_offset, self.header().parent_count)
    }

    /// The page and index of the child group of one of this page's clusters, unless that is a leaf.
    pub fn child_of(&self, cluster: &ClusterRecord) -> Option<(PageId, u16)> {
        match cluster.child_ref {
            ClusterRecord::LEAF => None,
            ClusterRecord::SAME_PAGE => Some((self.header().id, cluster.child_group)),
            other => Some((self.children()[usize::from(other)], cluster.child_group)),
        }
    }

    /// Unpacks the cluster with this index.
    pub fn geometry(&self, cluster: usize) -> Geometry {
        let payload = self.payload(&self.clusters()[cluster]).expect("payloads are checked when a page is read");
        Geometry::from_quantised(Quantised::from(&payload))
    }

    fn payload(&self, cluster: &ClusterRecord) -> Result<Payload<'_>, Defect> {
        Payload::parse(cluster, self.table(cluster.payload_offset, cluster.payload_size))
    }

    fn table<T: Pod>(&self, offset: u32, count: u32) -> &[T] {
        bytemuck::cast_slice(&self.bytes()[offset as usize..][..count as usize * size_of::<T>()])
    }
}

impl std::fmt::Debug for Page {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Page").field(self.header()).finish()
    }
}

impl GroupRecord {
    /// Its run of the page's clusters.
    pub fn clusters(&self) -> std::ops::Range<usize> {
        let first = usize::from(self.first_cluster);
        first..first + usize::from(self.cluster_count)
    }

    /// Its run of the page's parent table.
    pub fn parents(&self) -> std::ops::Range<usize> {
        let first = usize::from(self.first_parent);
        first..first + usize::from(self.parent_count)
    }
}
