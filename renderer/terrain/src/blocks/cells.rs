//! A box of cells in memory.

use std::ops::Range;

use glam::{I64Vec2, I64Vec3, IVec3, Vec3Swizzles};
use vgeo_scene::{Edits, Voxel};

/// How far over or under a volume's own layers a cell can be changed.
pub(super) const EDIT_LAYERS: i64 = 1024;

/// Over its layers is air.
pub(crate) struct Cells {
    pub(super) first: I64Vec3,
    pub(super) size: IVec3,
    /// What lies under its layers.
    under: Voxel,
    /// Column by column, with x changing faster than z.
    pub(super) voxels: Vec<Voxel>,
}

impl Cells {
    pub(super) fn of_air([low, high]: [I64Vec2; 2], layers: Range<i64>, under: Voxel) -> Self {
        let first = low.extend(layers.start).xzy();
        let size = (high.extend(layers.end).xzy() - first).as_ivec3();
        Self { first, size, under, voxels: vec![Voxel::AIR; size.element_product() as usize] }
    }

    pub(super) fn layers(&self) -> Range<i64> {
        self.first.y..self.first.y + i64::from(self.size.y)
    }

    /// Of a cell that is given from the first.
    pub(super) fn index(&self, cell: IVec3) -> usize {
        ((cell.z * self.size.x + cell.x) * self.size.y + cell.y) as usize
    }

    pub(super) fn column(&self, at: I64Vec2) -> &[Voxel] {
        &self.voxels[self.index((at - self.first.xz()).extend(0).xzy().as_ivec3())..][..self.size.y as usize]
    }

    pub(super) fn column_mut(&mut self, at: I64Vec2) -> &mut [Voxel] {
        let start = self.index((at - self.first.xz()).extend(0).xzy().as_ivec3());
        &mut self.voxels[start..][..self.size.y as usize]
    }

    pub(super) fn places(&self) -> impl Iterator<Item = I64Vec2> + use<> {
        let (first, size) = (self.first.xz(), self.size.as_i64vec3());
        (0..size.z).flat_map(move |z| (0..size.x).map(move |x| first + I64Vec2::new(x, z)))
    }

    /// A cell at any height over its area.
    pub(super) fn get(&self, cell: I64Vec3) -> Voxel {
        let layer = usize::try_from(cell.y - self.first.y);
        layer.map_or(self.under, |layer| self.column(cell.xz()).get(layer).copied().unwrap_or(Voxel::AIR))
    }

    /// Does nothing to a cell that it lacks.
    pub(super) fn set(&mut self, cell: I64Vec3, voxel: Voxel) {
        if cell.cmpge(self.first).all() && cell.cmplt(self.first + self.size.as_i64vec3()).all() {
            let index = self.index((cell - self.first).as_ivec3());
            self.voxels[index] = voxel;
        }
    }

    /// The y of the top of a column's highest block.
    pub fn top(&self, at: I64Vec2) -> Option<i64> {
        self.column(at).iter().rposition(|voxel| voxel.is_solid()).map(|layer| self.first.y + layer as i64 + 1)
    }

    /// With the changed cells of its area, and as many more layers as those need.
    pub(super) fn edited(mut self, edits: &Edits) -> Self {
        let (area, own) = ([self.first.xz(), self.first.xz() + self.size.xz().as_i64vec2()], self.layers());
        let reach = own.start - EDIT_LAYERS..own.end + EDIT_LAYERS;
        let changes: Vec<_> = edits.cells_over(area).filter(|(cell, _)| reach.contains(&cell.y)).collect();
        let layers =
            changes.iter().fold(own.clone(), |all, (cell, _)| all.start.min(cell.y - 2)..all.end.max(cell.y + 3));
        if layers != own {
            let (mut grown, below) =
                (Self::of_air(area, layers.clone(), self.under), (own.start - layers.start) as usize);
            for at in self.places() {
                let (under, rest) = grown.column_mut(at).split_at_mut(below);
                under.fill(self.under);
                rest[..self.size.y as usize].copy_from_slice(self.column(at));
            }
            self = grown;
        }
        changes.into_iter().for_each(|(cell, voxel)| self.set(cell, voxel));
        self
    }
}
