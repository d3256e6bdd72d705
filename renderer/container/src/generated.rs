//! Containers that a program makes in memory, of clusters that have no coarser levels.

use glam::Vec3;
use xxhash_rust::xxh3::xxh3_64;

use crate::codec::encode_page;
use crate::header::HEADER_BYTES;
use crate::index::Index;
use crate::{Aabb, BvhNode, ClusterRecord, Codec, Container, GroupRecord, Material, Mesh, PAGE_BYTES, PackedCluster};
use crate::{Level, MAX_PAGE_CLUSTERS, PageDraft, PageHeader, PageId, PageSource, ROOT_ERROR, SourceError, Sphere};

struct InMemory(Vec<u8>);

impl PageSource for InMemory {
    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<(), SourceError> {
        into.copy_from_slice(&self.0[offset as usize..][..into.len()]);
        Ok(())
    }
}

impl Container {
    /// A container with no placements, each of whose meshes is one root group. Each cluster's record names its material.
    ///
    /// # Panics
    /// If there is no mesh, or a mesh is empty or does not fit a page.
    #[doc(hidden)]
    pub fn generated(name: &str, step: f32, meshes: &[Vec<PackedCluster>], materials: Vec<Material>) -> Self {
        let (mut index, mut pages): (Index, Vec<PageDraft>) = (Index::default(), vec![PageDraft::default()]);
        for clusters in meshes {
            let payloads: usize = clusters.iter().map(|cluster| cluster.payload.len()).sum();
            let bytes: usize = payloads + clusters.len() * size_of::<ClusterRecord>() + size_of::<GroupRecord>();
            assert!(!clusters.is_empty() && bytes + size_of::<PageHeader>() <= PAGE_BYTES, "a mesh fits a page");
            let last: &PageDraft = &pages[pages.len() - 1];
            if last.header().size as usize + bytes > PAGE_BYTES
                || last.clusters.len() + clusters.len() > MAX_PAGE_CLUSTERS
            {
                pages.push(PageDraft { id: PageId(pages.len() as u32), ..PageDraft::default() });
            }
            add_mesh(&mut index, pages.last_mut().expect("there is a page"), clusters, step);
        }
        let mut file: Vec<u8> = vec![0; HEADER_BYTES];
        for page in &pages {
            let frame: Vec<u8> = encode_page(page, Codec::None).expect("storing a page as it is cannot fail");
            index.add_page(page, &frame, file.len() as u64);
            file.extend(frame);
        }
        let aabb: Aabb = Aabb::round(index.tables.meshes.iter().map(|mesh| mesh.aabb));
        let triangles: u64 = index.tables.meshes.iter().map(|mesh| mesh.triangles).sum();
        (index.tables.materials, index.tables.root_pages) = (materials, pages.len() as u32);
        index.summarise(file.len() as u64);
        let summary = &mut index.tables.summary;
        summary.bounds = [aabb.min, aabb.max].map(|corner| Vec3::from(corner).as_dvec3());
        summary.levels = vec![Level { clusters: summary.clusters, triangles, pages: summary.pages }];
        let hash: u64 = xxh3_64(bytemuck::cast_slice(&index.directory));
        Self::assemble(name, Box::new(InMemory(file)), hash, index)
    }
}

fn sphere_round(aabb: &Aabb, margin: f32) -> Sphere {
    let farthest: Vec3 = Vec3::from(aabb.min).abs().max(Vec3::from(aabb.max).abs());
    let radius: f32 = Vec3::from(aabb.max).distance(aabb.min.into()) * margin + farthest.length() * margin * 2e-6;
    Sphere { centre: aabb.centre().into(), radius }
}

fn add_mesh(index: &mut Index, page: &mut PageDraft, clusters: &[PackedCluster], step: f32) {
    let aabb: Aabb = Aabb::round(clusters.iter().map(|cluster| cluster.record.aabb));
    // A cluster's sphere may reach out of the box, by less than the box's own radius.
    let (sphere, tables) = (sphere_round(&aabb, 1.0), &mut index.tables);
    let (group, first_node): (u16, u32) = (page.groups.len() as u16, tables.nodes.len() as u32);
    page.groups.push(GroupRecord {
        first_cluster: page.clusters.len() as u16,
        cluster_count: clusters.len() as u16,
        mesh: tables.meshes.len() as u32,
        bounds: aabb,
        ..GroupRecord::default()
    });
    for PackedCluster { record, payload } in clusters {
        page.payloads.extend(payload);
        page.clusters.push(ClusterRecord {
            self_sphere: sphere_round(&record.aabb, 0.5),
            parent_sphere: sphere,
            parent_error: ROOT_ERROR,
            parent_distance: ROOT_ERROR,
            subtree_aabb: record.aabb,
            child_ref: ClusterRecord::LEAF,
            ..*record
        });
    }
    let node = BvhNode { aabb, sphere, error: ROOT_ERROR, distance: ROOT_ERROR, ..BvhNode::default() };
    tables.nodes.push(BvhNode { link: first_node + 1, count_or_group: 1, ..node });
    tables.nodes.push(BvhNode { link: page.id.0, count_or_group: BvhNode::LEAF | group, ..node });
    tables.meshes.push(Mesh {
        name: String::new(),
        aabb,
        step,
        rounding: step,
        root_page: page.id,
        root_group: group,
        root_clusters: clusters.len() as u32,
        bvh_root: first_node,
        bvh_depth: 2,
        levels: 1,
        triangles: clusters.iter().map(|cluster| u64::from(cluster.record.triangle_count)).sum(),
    });
}
