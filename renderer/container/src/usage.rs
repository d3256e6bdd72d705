//! How much of a container each material takes. It is counted as pages are written, so that no reader has to fetch them all.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};

use crate::{ClusterRecord, PageDraft, Tables};

/// What one material takes of a container.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Usage {
    /// Of the source, with each instance counted, but not those that have no area.
    pub triangles: u64,
    /// Its share of the stored pages, by its clusters' decoded sizes.
    pub bytes: u64,
}

/// The usage so far, by mesh and material.
#[derive(Default)]
pub(crate) struct Tally(BTreeMap<(u32, u16), Usage>);

impl Tally {
    pub fn add(&mut self, page: &PageDraft, stored_bytes: u64) {
        let weight = |cluster: &ClusterRecord| u64::from(cluster.payload_size) + size_of::<ClusterRecord>() as u64;
        let whole = page.clusters.iter().map(weight).sum::<u64>();
        let meshes = page.groups.iter().flat_map(|group| std::iter::repeat_n(group.mesh, group.cluster_count.into()));
        for (cluster, mesh) in page.clusters.iter().zip(meshes) {
            let usage = self.0.entry((mesh, cluster.material)).or_default();
            usage.bytes += stored_bytes * weight(cluster) / whole;
            usage.triangles += if cluster.child_ref == ClusterRecord::LEAF { cluster.triangle_count.into() } else { 0 };
        }
    }

    /// For each of the tables' materials.
    pub fn by_material(&self, tables: &Tables) -> Vec<Usage> {
        let mut copies = BTreeMap::<u32, u64>::new();
        tables.placements.iter().for_each(|placement| *copies.entry(placement.mesh).or_default() += 1);
        let mut all = vec![Usage::default(); tables.materials.len()];
        for (&(mesh, material), usage) in &self.0 {
            if let Some(sum) = all.get_mut(usize::from(material)) {
                sum.triangles += usage.triangles * copies.get(&mesh).unwrap_or(&0);
                sum.bytes += usage.bytes;
            }
        }
        all
    }
}
