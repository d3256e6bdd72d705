//! The parts of a model: the source's instances, whether each is a placement or was merged with others into one mesh.

use crate::{Aabb, Container, Page};

/// A payload numbers a part in 24 bits.
pub const MAX_PARTS: usize = 1 << 24;

/// One of the source's instances, which can be named, hidden and moved by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part<'a> {
    /// Its name in the source, or empty.
    pub name: &'a str,
    /// The placement that draws it.
    pub placement: u32,
    /// Whether that draws other parts too. Each of its vertices then has the index of its part.
    pub is_merged: bool,
    /// Round it, in the space of that placement's mesh.
    pub aabb: Aabb,
    /// Round its triangles of all levels, which may have grown to stand for their neighbours.
    pub reach: Aabb,
    /// Its triangles in the source.
    pub triangles: u64,
}

/// A part that shares its mesh with others. The placements of such meshes come before all others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MergedPart {
    /// Its name in the source, or empty.
    pub name: String,
    /// Its place among all parts. The other placements take the places that are left, in their order.
    pub index: u32,
    /// See [`Part::placement`].
    pub placement: u32,
    /// See [`Part::aabb`].
    pub aabb: Aabb,
    /// See [`Part::reach`].
    pub reach: Aabb,
    /// See [`Part::triangles`].
    pub triangles: u64,
}

impl Container {
    /// How many parts it has.
    pub fn part_count(&self) -> u32 {
        self.summary().instances as u32
    }

    /// Its parts, in the source's order.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = Part<'_>> {
        (0..self.part_count()).map(|index| self.part(index))
    }

    /// One of them.
    ///
    /// # Panics
    /// If the index is not below [`Self::part_count`].
    pub fn part(&self, index: u32) -> Part<'_> {
        let merged = &self.index.tables.merged;
        match merged.binary_search_by_key(&index, |part| part.index) {
            Ok(nth) => {
                let &MergedPart { ref name, placement, aabb, reach, triangles, .. } = &merged[nth];
                Part { name, placement, is_merged: true, aabb, reach, triangles }
            }
            Err(before) => {
                let placement = self.merged_placements() + index - before as u32;
                let placed = &self.placements()[placement as usize];
                let crate::Mesh { aabb, triangles, .. } = self.meshes()[placed.mesh as usize];
                Part { name: &placed.name, placement, is_merged: false, aabb, reach: aabb, triangles }
            }
        }
    }

    /// The part that a placement is, unless it is several.
    pub fn part_of(&self, placement: u32) -> Option<u32> {
        let nth =
            placement.checked_sub(self.merged_placements()).filter(|_| placement < self.placements().len() as u32)?;
        let merged = &self.index.tables.merged;
        let before = |part: &MergedPart| merged.element_offset(part).is_some_and(|at| part.index - at as u32 <= nth);
        Some(nth + merged.partition_point(before) as u32)
    }

    /// The part that a placement draws with one triangle of a page's cluster.
    pub fn part_at(&self, placement: u32, page: &Page, cluster: u16, triangle: u8) -> Option<u32> {
        self.part_of(placement).or_else(|| {
            let geometry = (usize::from(cluster) < page.clusters().len()).then(|| page.geometry(cluster.into()))?;
            geometry.part_of(*geometry.triangles.get(usize::from(triangle))?)
        })
    }

    /// The parts that have a name, ascending.
    pub fn parts_named(&self, name: &str) -> &[u32] {
        let sorted = self.parts_by_name.get_or_init(|| {
            let mut all: Vec<_> = self.parts().map(|part| part.name).zip(0..).collect();
            all.sort_unstable();
            all.into_iter().map(|(_, index)| index).collect()
        });
        let rest = &sorted[sorted.partition_point(|&index| self.part(index).name < name)..];
        &rest[..rest.partition_point(|&index| self.part(index).name == name)]
    }

    /// How many placements, from the first, are of merged meshes.
    fn merged_placements(&self) -> u32 {
        (self.placements().len() + self.index.tables.merged.len()) as u32 - self.part_count()
    }
}
