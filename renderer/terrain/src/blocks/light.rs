//! Skylight and block light. Each runs from 15 to 0, and loses one for each cell that it passes; skylight falls with no loss.

use std::collections::VecDeque;

use glam::IVec3;
use vgeo_scene::BlockKind;

use super::Cells;

pub(super) const FULL: u8 = 15;
pub(super) const WAYS: [IVec3; 6] = [IVec3::NEG_X, IVec3::X, IVec3::NEG_Z, IVec3::Z, IVec3::NEG_Y, IVec3::Y];

/// Of each cell: its skylight and its block light. They are right for cells that are 14 or more from the box's sides.
pub(super) fn spread(cells: &Cells, palette: &[BlockKind]) -> Vec<[u8; 2]> {
    let (mut light, tall) = (vec![[0; 2]; cells.voxels.len()], cells.size.y as usize);
    let roofs: Vec<_> = cells
        .voxels
        .chunks(tall)
        .map(|column| column.iter().rposition(|it| it.is_solid()).map_or(0, |top| top + 1))
        .collect();
    let mut waiting = [VecDeque::new(), VecDeque::new()];
    for first in (0..cells.size.z).flat_map(|z| (0..cells.size.x).map(move |x| IVec3::new(x, 0, z))) {
        let roof = |at: IVec3| roofs[cells.index(at.clamp(IVec3::ZERO, cells.size - 1)) / tall];
        let (start, beside) = (cells.index(first), WAYS[..4].iter().map(|way| roof(first + way)).max().unwrap_or(0));
        light[start + roof(first)..start + tall].fill([FULL, 0]);
        waiting[0].extend((roof(first)..beside).map(|y| first.with_y(y as i32)));
        for (y, voxel) in (0..).zip(&cells.voxels[start..][..roof(first)]) {
            if let Some(kind) = palette.get(usize::from(voxel.0).wrapping_sub(1)).filter(|kind| kind.light > 0) {
                light[start + y as usize][1] = kind.light;
                waiting[1].push_back(first.with_y(y));
            }
        }
    }
    for (kind, mut waiting) in waiting.into_iter().enumerate() {
        while let Some(cell) = waiting.pop_front() {
            let passed = light[cells.index(cell)][kind].saturating_sub(1);
            for next in
                WAYS.map(|way| cell + way).into_iter().filter(|it| it.min_element() >= 0 && it.cmplt(cells.size).all())
            {
                let index = cells.index(next);
                if light[index][kind] < passed && !cells.voxels[index].is_solid() {
                    light[index][kind] = passed;
                    waiting.push_back(next);
                }
            }
        }
    }
    light
}
