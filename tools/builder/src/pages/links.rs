//! Gives each group its place in a page, and turns the DAG's links into the pages' tables.

use std::cmp::Reverse;

use vgeo_container::{BvhNode, Cause, ClusterRecord, GroupRecord, PageDraft, PageId, ParentRecord};

use super::packing::{self, PAGE_ROOM};
use super::{Dag, Group, GroupId, MAX_GROUP_BYTES, distinct};

/// Where a group lies.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub page: PageId,
    pub group: u16,
    first_cluster: u16,
}

pub(super) struct Links<'a> {
    dag: &'a Dag,
    /// Each mesh's groups, by falling level: its root comes first.
    pub meshes: Vec<Vec<GroupId>>,
    /// Each page's groups.
    pub pages: Vec<Vec<GroupId>>,
    pub root_pages: u32,
    places: Vec<Place>,
    /// Each group's parents, as a group and a cluster's index in it.
    parents: Vec<Vec<(GroupId, u16)>>,
    /// Each page's child-page table.
    child_pages: Vec<Vec<PageId>>,
}

impl<'a> Links<'a> {
    pub fn new(dag: &'a Dag, mesh_count: usize) -> Result<Self, Cause> {
        let mut parents = vec![Vec::new(); dag.groups.len()];
        let mut meshes = vec![Vec::new(); mesh_count];
        for id in dag.ids() {
            meshes[dag.group(id).mesh as usize].push(id);
            for (cluster, child) in (0..).zip(dag.children_of(id)) {
                if let Some(child) = child {
                    parents[child.index()].push((id, cluster));
                }
            }
        }
        for groups in &mut meshes {
            let roots = groups.iter().filter(|group| parents[group.index()].is_empty()).count();
            assert_eq!(roots, 1, "a mesh has one root group");
            groups.sort_by_key(|&group| Reverse(dag.group(group).level));
        }
        let sizes: Vec<usize> = dag.ids().map(|id| size_in_page(dag, id, parents[id.index()].len())).collect();
        if let Some(size) = sizes.iter().find(|&&size| size > PAGE_ROOM) {
            return Err(Cause::Unfit(format!(
                "a group needs {size} bytes, and only {MAX_GROUP_BYTES} are sure to fit"
            )));
        }

        let (pages, root_pages) = packing::pack(dag, &meshes, &sizes);
        let mut places = vec![Place::default(); dag.groups.len()];
        for (page, groups) in (0..).map(PageId).zip(&pages) {
            let mut first_cluster = 0;
            for (group, &id) in (0..).zip(groups) {
                places[id.index()] = Place { page, group, first_cluster };
                first_cluster += dag.group(id).clusters.len() as u16;
            }
        }
        let child_pages = (0..).map(PageId).zip(&pages).map(|(page, groups)| {
            let children = groups.iter().flat_map(|&group| dag.children_of(group)).flatten();
            distinct(children.map(|child| places[child.index()].page).filter(|&other| other != page))
        });
        let child_pages = child_pages.collect();
        Ok(Self { dag, meshes, pages, root_pages, places, parents, child_pages })
    }

    pub fn place(&self, group: GroupId) -> Place {
        self.places[group.index()]
    }

    /// The `child_ref` and `child_group` of a cluster in `page`.
    fn reference(&self, page: PageId, child: Option<GroupId>) -> (u16, u16) {
        let Some(place) = child.map(|child| self.place(child)) else { return (ClusterRecord::LEAF, 0) };
        let listed = self.child_pages[page.0 as usize].binary_search(&place.page);
        (listed.map_or(ClusterRecord::SAME_PAGE, |at| at as u16), place.group)
    }

    /// Puts a page together. `load` appends a group's cluster records and payloads to it.
    pub fn draft<E>(
        &self,
        id: PageId,
        mut load: impl FnMut(&Group, &mut PageDraft) -> Result<(), E>,
    ) -> Result<PageDraft, E> {
        let mut page = PageDraft { id, children: self.child_pages[id.0 as usize].clone(), ..PageDraft::default() };
        for &member in &self.pages[id.0 as usize] {
            let (group, parents) = (self.dag.group(member), &self.parents[member.index()]);
            let record = GroupRecord {
                first_cluster: page.clusters.len() as u16,
                cluster_count: group.clusters.len() as u16,
                first_parent: page.parents.len() as u16,
                parent_count: parents.len() as u16,
                mesh: group.mesh,
                level: group.level,
                reserved: 0,
                bounds: group.subtree,
            };
            load(group, &mut page)?;
            for (cluster, &child) in page.clusters[record.clusters()].iter_mut().zip(self.dag.children_of(member)) {
                (cluster.child_ref, cluster.child_group) = self.reference(id, child);
            }
            page.parents.extend(parents.iter().map(|&(parent, cluster)| {
                let Place { page, group, first_cluster } = self.place(parent);
                ParentRecord { page, group, cluster: first_cluster + cluster }
            }));
            page.groups.push(record);
        }
        Ok(page)
    }

    /// A group's leaf in its mesh's BVH.
    pub fn leaf(&self, id: GroupId) -> BvhNode {
        let (group, place) = (self.dag.group(id), self.place(id));
        let references = self.dag.children_of(id).iter().map(|&child| self.reference(place.page, child).0);
        let elsewhere = references.filter(|&child_ref| child_ref < ClusterRecord::SAME_PAGE);
        BvhNode {
            aabb: group.reach,
            sphere: group.parent.sphere,
            error: group.parent.error,
            distance: group.parent.distance,
            least_error: group.least[0],
            least_distance: group.least[1],
            link: place.page.0,
            count_or_group: BvhNode::LEAF | place.group,
            child_mask: elsewhere.fold(0, |mask, child_ref| mask | 1 << (child_ref % 16)),
        }
    }
}

/// The most that a group adds to a page: each of its child groups may be in a page of its own.
fn size_in_page(dag: &Dag, id: GroupId, parents: usize) -> usize {
    let children = dag.children_of(id).chunk_by(|a, b| a == b).filter(|run| run[0].is_some()).count();
    size_of::<GroupRecord>()
        + dag.group(id).bytes()
        + parents * size_of::<ParentRecord>()
        + children * size_of::<PageId>()
}
