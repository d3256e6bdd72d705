//! What only the finished pages can tell: where each merged part lies, and which materials are used.

use vgeo_container::{Aabb, ClusterRecord, MergedPart, PageDraft};

use super::Contents;

pub(super) struct Seen {
    /// For each merged part, round its leaves and round all its levels.
    boxes: Vec<[Aabb; 2]>,
    materials: usize,
}

impl Seen {
    pub fn new(merged: &[MergedPart]) -> Self {
        Self { boxes: vec![[Aabb::EMPTY; 2]; merged.len()], materials: 0 }
    }

    pub fn add(&mut self, page: &PageDraft, merged: &[MergedPart]) {
        let highest = page.clusters.iter().map(|cluster| usize::from(cluster.material) + 1).max();
        self.materials = self.materials.max(highest.unwrap_or(0));
        let mut nth = 0;
        page.each_part(|cluster, part, aabb| {
            if merged[nth].index != part {
                nth = merged.partition_point(|known| known.index < part);
            }
            let [leaves, all] = &mut self.boxes[nth];
            *all = all.union(&aabb);
            if cluster.child_ref == ClusterRecord::LEAF {
                *leaves = leaves.union(&aabb);
            }
        });
    }

    pub fn tell(self, contents: &mut Contents) {
        for (part, boxes) in contents.merged.iter_mut().zip(self.boxes) {
            [part.aabb, part.reach] = boxes.map(|aabb| if aabb == Aabb::EMPTY { Aabb::default() } else { aabb });
        }
        contents.materials.truncate(self.materials.max(contents.materials.len() - contents.spare_materials));
    }
}
