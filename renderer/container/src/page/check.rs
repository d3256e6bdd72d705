//! The checks that make a page safe to give to a shader.

use super::Page;
use crate::bounds::is_length;
use crate::error::require;
use crate::index::Index;
use crate::{ClusterRecord, Defect, GroupRecord, PageHeader, PageId, ParentRecord};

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
        require!(
            cluster.reserved == [0; 2] && cluster.extras <= ClusterRecord::TANGENTS | ClusterRecord::PARTS,
            "reserved",
            "its reserved bytes are set"
        );
        let errors = [cluster.self_error, cluster.parent_error, cluster.self_distance, cluster.parent_distance];
        let sound = errors.into_iter().chain([cluster.recess]).all(is_length)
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
        let payload = page.payload(cluster)?;
        require!(payload.step >= step, "payload", "it is not on its mesh's grid");
        let mut parts = payload.parts.iter().flat_map(|section| section.values());
        let count = self.index.tables.summary.instances;
        require!(parts.all(|[part]| (part as u64) < count), "part", "a vertex names a part that does not exist");
        Ok(())
    }
}
