//! A decoded page: how it is laid out, and the checks that make it safe to give to a shader.

use bytemuck::Pod;

use crate::bounds::is_length;
use crate::error::require;
use crate::geometry::Geometry;
use crate::index::Index;
use crate::payload::{Payload, Quantised};
use crate::{ClusterRecord, Defect, GroupRecord, PageHeader, PageId, ParentRecord};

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

/// What the index says that a page must hold.
pub(crate) struct Expected<'a> {
    pub id: PageId,
    pub index: &'a Index,
    pub children: &'a [PageId],
}

impl Expected<'_> {
    pub fn check(&self, bytes: &[u8]) -> Result<Page, Defect> {
        require!(bytes.len() >= size_of::<PageHeader>(), "layout", "it is shorter than a header");
        let page = Page { words: bytemuck::pod_collect_to_vec(bytes) };
        self.check_layout(&page)?;
        require!(page.children() == self.children, "links", "its child pages are not those of the directory");
        let (mut clusters, mut parents) = (0, 0);
        for (index, group) in (0..).zip(page.groups()) {
            let follows = usize::from(group.first_cluster) == clusters && usize::from(group.first_parent) == parents;
            clusters += usize::from(group.cluster_count);
            parents += usize::from(group.parent_count);
            let inside =
                group.cluster_count > 0 && clusters <= page.clusters().len() && parents <= page.parents().len();
            require!(follows && inside, "layout", "the clusters or parents of group {index} are out of place");
            self.check_group(&page, index)?;
            for at in group.clusters() {
                self.check_cluster(&page, index, &page.clusters()[at]).map_err(|defect| defect.in_cluster(at))?;
            }
        }
        let used = clusters == page.clusters().len() && parents == page.parents().len();
        require!(used, "layout", "a cluster or parent belongs to no group");
        Ok(page)
    }

    /// The tables and payloads follow each other with no gap.
    fn check_layout(&self, page: &Page) -> Result<(), Defect> {
        let (header, entry) = (page.header(), &self.index.directory[self.id.0 as usize]);
        let listed = (self.id, entry.decoded_size, entry.cluster_count, entry.group_count);
        let found = (header.id, header.size, header.cluster_count, header.group_count);
        require!(found == listed, "layout", "its header disagrees with the directory");
        let after = |offset: u32, count: u32, each: usize| u64::from(offset) + u64::from(count) * each as u64;
        let ends = [
            after(size_of::<PageHeader>() as u32, header.cluster_count.into(), size_of::<ClusterRecord>()),
            after(header.groups_offset, header.group_count.into(), size_of::<GroupRecord>()),
            after(header.children_offset, header.child_count, size_of::<PageId>()),
        ];
        let starts = [header.groups_offset, header.children_offset, header.parents_offset].map(u64::from);
        let mut end = after(header.parents_offset, header.parent_count, size_of::<ParentRecord>());
        require!(ends == starts && end <= header.size.into(), "layout", "its tables are out of place");
        for (at, cluster) in page.clusters().iter().enumerate() {
            let follows = u64::from(cluster.payload_offset) == end;
            end += u64::from(cluster.payload_size);
            if !follows || end > header.size.into() {
                return Err(Defect::new("layout", "its payload is out of place").in_cluster(at));
            }
        }
        require!(end == header.size.into(), "layout", "bytes follow its last payload");
        Ok(())
    }

    fn check_group(&self, page: &Page, index: u16) -> Result<(), Defect> {
        let (group, entry) = (&page.groups()[usize::from(index)], &self.index.directory[self.id.0 as usize]);
        require!(group.reserved == 0, "reserved", "the reserved bytes of group {index} are set");
        require!(group.bounds.is_sound(), "finite", "the bounds of group {index} are no box");
        let levels = entry.lowest_level..=entry.highest_level;
        require!(levels.contains(&group.level), "levels", "the level of group {index} is not one of its page's");
        let Some(mesh) = self.index.tables.meshes.get(group.mesh as usize) else {
            return Err(Defect::new("links", format!("group {index} names a mesh that does not exist")));
        };
        let is_root = (mesh.root_page, mesh.root_group) == (self.id, index);
        require!(
            is_root == (group.parent_count == 0),
            "links",
            "group {index} must have parents or be its mesh's root"
        );
        let counted = !is_root || mesh.root_clusters == group.cluster_count.into();
        require!(counted, "mesh", "its mesh miscounts the clusters of root group {index}");
        for parent in &page.parents()[group.parents()] {
            let above = match parent.page == self.id {
                true => parent.group < index,
                false => self.index.parents.of(self.id).binary_search(&parent.page).is_ok(),
            };
            let exists = above && {
                let entry = &self.index.directory[parent.page.0 as usize];
                parent.group < entry.group_count && parent.cluster < entry.cluster_count
            };
            require!(exists, "links", "a parent of group {index} does not exist, or does not come before it");
        }
        Ok(())
    }

    fn check_cluster(&self, page: &Page, group: u16, cluster: &ClusterRecord) -> Result<(), Defect> {
        require!(cluster.reserved == [0; 8], "reserved", "its reserved bytes are set");
        let errors = [cluster.self_error, cluster.parent_error, cluster.self_distance, cluster.parent_distance];
        let sound = errors.into_iter().all(is_length)
            && [cluster.self_sphere, cluster.parent_sphere].iter().all(|sphere| sphere.is_sound())
            && [cluster.aabb, cluster.subtree_aabb].iter().all(|aabb| aabb.is_sound());
        require!(sound, "finite", "one of its bounds or errors is negative or not finite");
        let material = cluster.material;
        require!(usize::from(material) < self.index.tables.materials.len(), "links", "there is no material {material}");
        let linked = match cluster.child_ref {
            ClusterRecord::LEAF => cluster.child_group == 0,
            ClusterRecord::SAME_PAGE => (group + 1..page.header().group_count).contains(&cluster.child_group),
            other => (self.children.get(usize::from(other)))
                .is_some_and(|child| cluster.child_group < self.index.directory[child.0 as usize].group_count),
        };
        require!(linked, "links", "its child group does not exist, or does not come after it");
        let step = self.index.tables.meshes[page.groups()[usize::from(group)].mesh as usize].step;
        require!(page.payload(cluster)?.step == step, "payload", "it is not on its mesh's grid");
        Ok(())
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
