//! The faces of a cube's blocks that can be seen, merged greedily into rectangles.

use glam::IVec3;
use vgeo_scene::{CUBE, Voxel};

use super::Cells;
use super::light::{FULL, WAYS};

const SIDE: usize = CUBE as usize;

/// The light at a corner of a face.
#[derive(Clone, Copy, PartialEq, Default)]
pub(super) struct Corner {
    /// How many of the three other cells before it are free of blocks. Two that shut it in count as all.
    pub open: u8,
    /// Skylight and block light, times four.
    pub light: [u8; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Face {
    pub voxel: Voxel,
    /// At 0,0; 1,0; 0,1 and 1,1 of its two axes.
    pub corners: [Corner; 4],
    /// Of water: the cells of it from this one down.
    pub depth: u8,
    /// Of water: the sixteenths of its cell that its face starts and ends at.
    pub span: [u8; 2],
}

pub(super) struct Rectangle {
    /// An index into [`WAYS`].
    pub way: usize,
    /// Its first cell.
    pub cell: IVec3,
    pub size: [i32; 2],
    pub face: Face,
}

/// The two axes of a face that looks some way. Their cross product is the positive axis of that way.
pub(super) fn axes(way: usize) -> [IVec3; 2] {
    [[IVec3::Y, IVec3::Z], [IVec3::X, IVec3::Y], [IVec3::Z, IVec3::X]][way / 2]
}

pub(super) struct Lit<'a> {
    pub cells: &'a Cells,
    /// Empty if all the air is under the open sky.
    pub light: &'a [[u8; 2]],
}

impl Lit<'_> {
    fn voxel(&self, cell: IVec3) -> Voxel {
        self.cells.voxels[self.cells.index(cell)]
    }

    fn light(&self, cell: IVec3) -> [u8; 2] {
        self.light.get(self.cells.index(cell)).copied().unwrap_or([FULL, 0])
    }

    /// The sixteenths of a cell that water fills.
    fn water(&self, cell: IVec3) -> u8 {
        match self.voxel(cell) {
            voxel if voxel.level() == 0 => 0,
            voxel if voxel == Voxel::FALLING || self.voxel(cell + IVec3::Y).level() > 0 => 16,
            voxel => (2 * voxel.level() as u8 - 1).min(15),
        }
    }

    fn corner(&self, before: IVec3, [across, up]: [IVec3; 2]) -> Corner {
        let [one, other, mut diagonal] =
            [across, up, across + up].map(|by| Some(before + by).filter(|&it| !self.voxel(it).is_solid()));
        diagonal.take_if(|_| one.is_none() && other.is_none());
        let free = || [Some(before), one, other, diagonal].into_iter().flatten();
        let count = free().count() as u8;
        Corner {
            open: count - 1,
            light: [0, 1].map(|kind| 4 * free().map(|cell| self.light(cell)[kind]).sum::<u8>() / count),
        }
    }

    /// What shows of a cell from some way.
    pub fn face(&self, cell: IVec3, way: usize) -> Option<Face> {
        let (voxel, before) = (self.voxel(cell), cell + WAYS[way]);
        if voxel == Voxel::AIR || self.voxel(before).is_solid() && (voxel.is_solid() || way != 5) {
            return None;
        }
        if voxel.is_solid() {
            let [across, up] = axes(way);
            let corners =
                [[-across, -up], [across, -up], [-across, up], [across, up]].map(|ways| self.corner(before, ways));
            return Some(Face { voxel, corners, depth: 0, span: [0, 16] });
        }
        let span = match way {
            4 => [if self.voxel(before) == Voxel::AIR { 0 } else { 16 }, 16],
            5 => [if self.voxel(before).level() == 0 { 0 } else { 16 }, self.water(cell)],
            _ => [self.water(before), self.water(cell)],
        };
        (span[0] < span[1]).then(|| self.of_water(cell, span))
    }

    fn of_water(&self, cell: IVec3, span: [u8; 2]) -> Face {
        let depth = (0..=cell.y).rev().take(24).take_while(|&y| self.voxel(cell.with_y(y)).level() > 0).count() as u8;
        let corners = [Corner { open: 3, light: self.light(cell).map(|light| 4 * light) }; 4];
        Face { voxel: self.voxel(cell), corners, depth, span }
    }

    /// The face that closes a cell against a neighbour which is not drawn as blocks of this size.
    pub fn cap(&self, cell: IVec3, way: usize) -> Option<Face> {
        let (voxel, beyond) = (self.voxel(cell), self.voxel(cell + WAYS[way]));
        if voxel.level() > 0 && beyond != Voxel::AIR {
            return Some(self.of_water(cell, [0, self.water(cell)]));
        }
        // It takes the light of the nearest air over or under it.
        let near = (1..6).flat_map(|by| [cell.y + by, cell.y - by]).filter(|y| (0..self.cells.size.y).contains(y));
        let air = near.map(|y| cell.with_y(y)).find(|&it| !self.voxel(it).is_solid());
        let corners = [Corner { open: 2, light: air.map_or([0; 2], |air| self.light(air).map(|light| 4 * light)) }; 4];
        (voxel.is_solid() && beyond.is_solid()).then_some(Face { voxel, corners, depth: 0, span: [0, 16] })
    }
}

/// Merges the faces of one slice of a cube, which starts at a cell. Light that changes along an axis keeps faces apart on it.
pub(super) fn merge(first: IVec3, way: usize, face: impl Fn(IVec3) -> Option<Face>, out: &mut Vec<Rectangle>) {
    let [across, up] = axes(way);
    let cell = |at: usize| first + across * (at % SIDE) as i32 + up * (at / SIDE) as i32;
    let mut faces: [Option<Face>; SIDE * SIDE] = std::array::from_fn(|at| face(cell(at)));
    for at in 0..SIDE * SIDE {
        let Some(face @ Face { corners: [a, b, c, d], span, .. }) = faces[at] else { continue };
        let may_grow = |axis: IVec3, is_even: bool| is_even && (axis != IVec3::Y || span == [0, 16]);
        let room = |is_free: bool, used: usize| if is_free { SIDE - used } else { 1 };
        let width = (0..room(may_grow(across, (a, c) == (b, d)), at % SIDE))
            .take_while(|by| faces[at + by] == Some(face))
            .count();
        let is_alike = |row: &usize| faces[at + row * SIDE..][..width].iter().all(|other| *other == Some(face));
        let height = (0..room(may_grow(up, (a, b) == (c, d)), at / SIDE)).take_while(is_alike).count();
        (0..height).for_each(|row| faces[at + row * SIDE..][..width].fill(None));
        out.push(Rectangle { way, cell: cell(at), size: [width as i32, height as i32], face });
    }
}
